"""The one place that composes Maven commands."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from murunner.engine.processes import run_to_end
from murunner.engine.secrets import SECRET_NAME, secret_settings
from murunner.errors import UsageError
from murunner.files import cache_folder, digest, write_atomically

ASM = ("org.ow2.asm:asm:9.11.1",)
CLASSPATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
# Options that say where artifacts come from.
OFFLINE, SETTINGS_OPTIONS = ("-o", "--offline"), ("-s", "--settings", "-gs", "--global-settings")
REPOSITORY_VALUES = ("-Dmaven.repo.local=", "--settings=", "--global-settings=")
TEXTS = (".config", ".xml", ".properties")  # Of the files in .mvn/.


@dataclass(frozen=True)
class Maven:
    executable: Path
    arguments: tuple[str, ...] = ()

    def command(self, *words: str) -> list[str]:
        # A wrapper often loses its executable bit on the way through an archive.
        shell = [] if os.access(self.executable, os.X_OK) else ["sh"]
        return [*shell, str(self.executable), "-B", "-Dstyle.color=never", *self.arguments, *words]

    @staticmethod
    def environment() -> dict[str, str]:
        """Maven's own JVM lives too briefly to gain from the optimising compiler."""
        return {**os.environ, "MAVEN_OPTS": f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"}

    def libraries(self, folder: Path) -> list[Path]:
        """The jars of Maven itself. A wrapper has to be run, in `folder`, to learn where they are."""
        home = self.executable.resolve().parent.parent
        if not any(home.glob("lib/maven-core*.jar")):
            found = re.search(r"Maven home: (.*\S)", self.ask(folder, "--version"))
            home = Path(found[1]) if found else home
        return sorted(home.glob("lib/*.jar"))

    def settings_files(self) -> list[Path]:
        """The files outside a project that shape its build."""
        usual = [Path.home() / name for name in (".m2/settings.xml", ".m2/toolchains.xml", ".mavenrc")]
        named = [Path(word.rpartition("=")[2]) for word in self.arguments]
        own = self.executable.resolve().parent.parent / "conf/settings.xml"
        return [path for path in (*usual, own, *named) if os.path.isfile(path)]

    def credentials(self, project: Path) -> list[str]:
        files = [
            *self.settings_files(),
            *(path for path in project.glob(".mvn/**/*") if path.suffix in TEXTS),
        ]
        stored = [found for path in files for found in secret_settings(path.read_text(errors="replace"))]
        return stored + [value for _, value in given_credentials(self.arguments) if len(value) >= 4]

    def ask(self, folder: Path, *words: str) -> str:
        """Run goals that are expected to succeed."""
        code, output = run_to_end(self.command(*words), folder, self.environment())
        if code:
            raise UsageError(f"Maven failed:\n{error_lines(output)}")
        return output

    def jars(self, *coordinates: str) -> list[Path]:
        """Artifacts, written "group:name:version", and their dependencies, from the user's repositories."""
        located = located_words(self.arguments)
        options = tuple(word for words, path in located if path or words[0] in OFFLINE for word in words)
        known = cache_folder("artifacts") / digest(*coordinates, *options)
        if not (known.exists() and all(jar.exists() for jar in _paths(known))):
            dependencies = "".join(DEPENDENCY.format(*artifact.split(":")) for artifact in coordinates)
            with tempfile.TemporaryDirectory(dir=known.parent) as folder:
                Path(folder, "pom.xml").write_text(
                    "<project><modelVersion>4.0.0</modelVersion><groupId>murunner</groupId>"
                    f"<artifactId>jars</artifactId><version>1</version><dependencies>{dependencies}"
                    "</dependencies></project>"
                )
                try:
                    Maven(self.executable, options).ask(
                        Path(folder), CLASSPATH_GOAL, "-Dmdep.outputFile=jars"
                    )
                except UsageError as error:
                    wanted = ", ".join(coordinates)
                    raise UsageError(
                        f"Cannot get {wanted}. Run once with a repository in reach. {error}"
                    ) from None
                write_atomically(known, Path(folder, "jars").read_bytes())
        return _paths(known)


def located_words(arguments: Sequence[str]) -> Iterator[tuple[tuple[str, ...], Path | None]]:
    """Each option with its words, and the path if it names Maven's settings or its local repository."""
    words = iter(arguments)
    for word in words:
        if word in SETTINGS_OPTIONS:
            path = os.path.abspath(next(words, ""))
            yield (word, path), Path(path)
        elif word.startswith(REPOSITORY_VALUES):
            name, _, value = word.partition("=")
            yield (f"{name}={os.path.abspath(value)}",), Path(value).absolute()
        else:
            yield (word,), None


def given_credentials(arguments: Sequence[str]) -> list[tuple[str, str]]:
    """The properties that sound secret, with their values, however they are spelled or nested."""
    properties = []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        prefix = "" if previous in ("-D", "--define") else "(?:-D|--define=)"
        if found := re.fullmatch(f"(?s){prefix}([^=]+)=(.*)", word):
            properties += [(found[1].strip(), found[2]), *re.findall(r"-D([^\s=]+)=(\S+)", found[2])]
    named = [(n, v) for n, v in properties if SECRET_NAME.search(n) and v not in ("", "true", "false")]
    within = [(name, secret) for name, value in properties for secret in secret_settings(value)]
    return named + [pair for pair in within if pair[1] not in dict(named).values()]


def _paths(listing: Path) -> list[Path]:
    return [Path(entry) for entry in os.fsdecode(listing.read_bytes()).strip().split(os.pathsep)]


def find_maven(project: Path | None = None, home: Path | None = None, arguments: Sequence[str] = ()) -> Maven:
    """The Maven in `home`, else the project's wrapper, else `mvn` on PATH."""
    if home:
        found = shutil.which("mvn", path=os.pathsep.join([str(home / "bin"), str(home)]))
        if not found:
            raise UsageError(
                f"There is no bin/mvn in {home}. Give -maven the folder that Maven is installed in."
            )
    elif project and (project / "mvnw").is_file():
        found = str(project / "mvnw")
    elif not (found := shutil.which("mvn")):
        raise UsageError("Maven was not found. Install it and put mvn on PATH, or name its home with -maven.")
    # Maven runs in a copy of the project, where a relative path to its settings would lead nowhere.
    anchored = (word for words, _ in located_words(arguments) for word in words)
    return Maven(Path(found).absolute(), tuple(anchored))


def error_lines(output: str, most: int = 15) -> str:
    """The part of Maven's output that says what went wrong."""
    errors = re.findall(r"^\[(?:ERROR|FATAL)\] +(\S.*)", output.split("-> [Help 1]")[0], re.MULTILINE)
    return "\n".join(
        f"  {line}" for line in list(dict.fromkeys(errors))[:most] or output.splitlines()[-most:]
    )
