"""What the unmutated build did, as our Maven extension recorded it. Paths are those of the copy it ran in."""

import codecs
import locale
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from murunner.java.maven_run import Record
from murunner.java.surefire import Case

# Surefire's own, or set anew by each JVM.
UNSHARED_PROPERTIES = re.compile(
    r"maven\.ext\.class\.path|style\.color|jacoco\.skip|env\..*|sun\.java\.command"
)
UNSHARED_OPTIONS = re.compile(r"-javaagent:.*(jacoco|/helpers/maven-).*|-Djdk\.module\.main.*")
UNSHARED_VARIABLES = re.compile(r"MURUNNER_(PROCESS|RECORDS)|MAVEN_OPTS|(OLD)?PWD|SHLVL|_")


@dataclass(frozen=True)
class Step:
    """One call of javac."""

    compiler: str
    for_tests: bool
    options: tuple[str, ...]
    sources: tuple[str, ...]  # Relative to the project.
    executable: str = ""

    def value(self, *names: str) -> str:
        return next((self.options[i + 1] for i, word in enumerate(self.options[:-1]) if word in names), "")

    @property
    def output(self) -> str:
        return os.path.normpath(self.value("-d"))

    @property
    def encoding(self) -> str:
        try:
            return codecs.lookup(self.value("-encoding") or locale.getpreferredencoding()).name
        except LookupError:  # Java knows a few names that Python does not; Latin-1 keeps every byte.
            return "iso8859-1"

    def without_sources_of(self, later: "Step") -> "Step":
        """Some builds compile everything twice, for module-info.java and then for an older Java."""
        overwritten = set(later.sources) if later.output == self.output else set()
        return replace(self, sources=tuple(path for path in self.sources if path not in overwritten))

    @classmethod
    def of(cls, record: Record, root: str) -> "Step":
        sources = set(record["source"])
        return cls(
            record["compiler"][0],
            record["tests"] == ["true"],
            tuple(word for word in record["word"] if word not in sources),
            tuple(sorted(os.path.relpath(source, root) for source in sources)),
            "".join(record["executable"]),
        )


@dataclass(frozen=True)
class Suite:
    """One execution of Surefire: the JVM that it started, and the classes that it gave it."""

    home: str
    folder: str
    options: tuple[str, ...]
    environment: dict[str, str]  # Only what differs from ours.
    properties: dict[str, str]
    classpath: tuple[str, ...]
    provider_classpath: tuple[str, ...]
    settings: dict[str, str]  # Surefire's: provider, groups, configuration parameters.
    classes: tuple[str, ...]
    test_output: str
    reuses_forks: bool
    cases: tuple[Case, ...] = ()

    @property
    def is_modular(self) -> bool:
        return any(option.startswith("--module-path") for option in self.options)

    @classmethod
    def of(cls, testing: Record, forks: Sequence[Record]) -> "Suite":
        fork = forks[0]
        settings = _section(fork, "surefire.")
        classes = [name for each in forks for name in _classes(_section(each, "surefire."))]
        variables = dict(entry.split("=", 1) for entry in fork["environment"])
        options = [option for option in fork["option"] if not UNSHARED_OPTIONS.fullmatch(option)]
        provider = _numbered(settings, "surefireClassPathUrl.")
        classpath = _numbered(settings, "classPathUrl.")
        if any(option.startswith("--module-path") for option in options):
            classpath = fork["classpath"][0].split(os.pathsep)
        return cls(
            home=fork["home"][0],
            folder=fork["folder"][0],
            options=tuple(options),
            environment={
                name: value
                for name, value in variables.items()
                if os.environ.get(name) != value and not UNSHARED_VARIABLES.fullmatch(name)
            },
            properties={
                k: v for k, v in _section(fork, "property.").items() if not UNSHARED_PROPERTIES.fullmatch(k)
            },
            classpath=tuple(map(os.path.normpath, classpath)),
            provider_classpath=tuple(provider),
            settings={key: value for key, value in settings.items() if not re.search(r"\.\d+$", key)},
            classes=tuple(dict.fromkeys(classes)),
            test_output=os.path.normpath(testing["classes"][0]),
            reuses_forks=testing["reuseForks"] != ["false"]
            and testing["forkMode"] not in (["always"], ["pertest"]),
        )


def _section(record: Record, prefix: str) -> dict[str, str]:
    return {key.removeprefix(prefix): values[0] for key, values in record.items() if key.startswith(prefix)}


def _numbered(settings: dict[str, str], prefix: str) -> list[str]:
    count = sum(key.startswith(prefix) for key in settings)
    return [settings[f"{prefix}{number}"] for number in range(count)]


def _classes(settings: dict[str, str]) -> Iterable[str]:
    if single := settings.get("forkTestSet"):
        return [single.rpartition("|")[2]]
    return _numbered(settings, "tc.")


@dataclass(frozen=True)
class Build:
    root: str
    steps: tuple[Step, ...]
    suites: tuple[Suite, ...]
    cases: tuple[Case, ...]
    cpu: float
    wall: float
    rewritten: tuple[str, ...]  # Class files that something changed after javac wrote them.
    outside: dict[str, tuple[int, int, str]]  # Size, time and digest of the jars and POMs that it used.
    variables: dict[str, str]  # A digest of each environment variable that the project names.
    files: dict[str, str] = field(default_factory=dict)  # The digests of the project that was built.
    needs_git: bool = False
    is_derived: bool = False  # From an earlier one, by the warm javac and without Maven.

    def edited(self, files: Mapping[str, str]) -> list[str]:
        """Of the same files, those that now have another digest."""
        return [path for path, now in files.items() if self.files[path] != now]

    def relative(self, path: str) -> str | None:
        return os.path.relpath(path, self.root) if f"{path}/".startswith(f"{self.root}/") else None
