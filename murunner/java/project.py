"""A Java project as it lies on the user's disk, before anything is built."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from murunner.engine.scratch import place
from murunner.engine.snapshot import Snapshot
from murunner.errors import UsageError
from murunner.java.options import GRADLE_FILES, PLAIN_SOURCES, JavaOptions

PLAIN_TESTS = ("project-test-classes", "test-classes")
COMMENT = rb"//[^\r\n]*|/\*(?s:.*?)\*/"
GAP, WORD = rb"(?>\s|%s)" % COMMENT, rb"[\w$\x80-\xff]+"
# Annotations may stand before the package, and Kotlin ends it with no semicolon.
PACKAGE = re.compile(
    rb'%s|"(?:\\.|[^"\\\r\n])*"|\bpackage%s+(?P<name>%s(?:%s*\.%s*%s)*)'
    % (COMMENT, GAP, WORD, GAP, GAP, WORD)
    + rb"|(?<![\w.:])(?P<past>import|class|interface|enum|record)\s+\w"
)
PLAIN_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>murunner</groupId><artifactId>project</artifactId><version>1</version>
  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>${{java.specification.version}}</maven.compiler.source>
    <maven.compiler.target>${{java.specification.version}}</maven.compiler.target>
  </properties>
  <dependencies>%s</dependencies>
  <build>
    <sourceDirectory>{PLAIN_SOURCES}</sourceDirectory>
    <resources><resource>
      <directory>{PLAIN_SOURCES}</directory>
      <excludes><exclude>**/*.java</exclude><exclude>**/*.class</exclude></excludes>
    </resource></resources>
    <plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin></plugins>
  </build>
</project>"""
PLAIN_JAR = """<dependency>
  <groupId>jars</groupId><artifactId>jar{0}</artifactId><version>1</version>
  <scope>system</scope><systemPath>${{basedir}}/{1}/{0}.jar</systemPath>
</dependency>"""
ADDED = ".murunner-added"  # In a copy: the tests and jars that the user named.


def declared_class(path: str, content: bytes) -> str:
    package = b""
    for found in PACKAGE.finditer(content):
        if found.lastgroup:
            package = re.sub(GAP, b"", found["name"] or b"")
            break
    return ".".join(filter(None, [os.fsdecode(package), PurePosixPath(path).stem]))


@dataclass(frozen=True)
class Project:
    snapshot: Snapshot  # Of the whole reactor, which may be more than the folder that the user named.
    start: str  # That folder, relative to the root; empty for the root itself.
    has_pom: bool
    compiled_tests: Snapshot | None
    jars: tuple[Path, ...]
    parents: dict[str, bytes]  # POMs outside the root, by relative path.

    @property
    def root(self) -> Path:
        return self.snapshot.root

    def copy_to(self, target: Path) -> None:
        """A copy is always a Maven project: one that has no POM gets ours."""
        self.snapshot.copy_to(target)
        place(target, self.parents)
        if self.compiled_tests:
            self.compiled_tests.copy_to(target / ADDED / "tests")
        for number, jar in enumerate(self.jars):
            (target / ADDED).mkdir(exist_ok=True)
            (target / ADDED / f"{number}.jar").write_bytes(jar.read_bytes())
        if not self.has_pom:
            jars = "".join(PLAIN_JAR.format(number, ADDED) for number in range(len(self.jars)))
            (target / "pom.xml").write_text(PLAIN_POM % jars)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.snapshot.files:
            if path.endswith(".java"):
                paths[PurePosixPath(path).stem].append(path)
        return paths

    def files_of(self, class_name: str) -> list[str]:
        paths = self._by_stem.get(class_name.rpartition(".")[2], [])
        return [path for path in paths if declared_class(path, self.snapshot.read(path)) == class_name]

    @cached_property
    def classes(self) -> dict[str, str]:
        """The top-level class of each source file, by path."""
        sources = [
            path for path in self.snapshot.files if path.endswith((".java", ".kt", ".groovy", ".scala"))
        ]
        return {path: declared_class(path, self.snapshot.read(path)) for path in sources}

    @cached_property
    def started_modules(self) -> list[str]:
        """The folder that the user named, and the modules below it that it aggregates."""
        found, pending = [], [self.root / self.start]
        while pending:
            folder = pending.pop()
            found.append(folder.relative_to(self.root).as_posix())
            pending += [m for m in _modules(folder) if folder in m.parents and (m / "pom.xml").is_file()]
        return sorted(set(found))

    def module_of(self, path: str) -> str:
        folders = (folder.as_posix() for folder in PurePosixPath(path).parents[:-1])
        return next((folder for folder in folders if f"{folder}/pom.xml" in self.snapshot.files), "")


class Scope:
    """The files that -module and -src-dir leave to be mutated."""

    def __init__(self, project: Project, options: JavaOptions) -> None:
        self._project = project
        module, sources = (_relative(text) for text in (options.module, options.source_directory))
        self.module = _relative(f"{project.start}/{module}")
        if module and not (project.root / self.module / "pom.xml").is_file():
            raise UsageError(
                f"{project.root / self.module} has no pom.xml. Give -module a path in the project."
            )
        self._sources = sources or ("" if project.has_pom else PLAIN_SOURCES)
        if self._sources and not any(path in self for path in project.snapshot.files):
            raise UsageError(
                f"No module has files in {self._sources}. Check -src-dir, which is a path in the module."
            )

    def __contains__(self, path: str) -> bool:
        sources = _relative(f"{self._project.module_of(path)}/{self._sources}") if self._sources else ""
        return all(not folder or path.startswith(f"{folder}/") for folder in (self.module, sources))


def _relative(text: str | None) -> str:
    return "/".join(part for part in re.split(r"[/\\]", text or "") if part not in ("", "."))


def open_project(options: JavaOptions, leave_out: Sequence[Path]) -> Project:
    folder = options.project.resolve()
    has_pom = (folder / "pom.xml").is_file()
    if not folder.is_dir():
        raise UsageError(f"There is no folder {options.project}. Name the project's folder with -project.")
    if not has_pom and not (folder / PLAIN_SOURCES).is_dir():
        layout = f"{PLAIN_SOURCES}/ (sources), {PLAIN_TESTS[0]}/ (compiled tests) and jars/"
        if any((folder / name).exists() for name in GRADLE_FILES):
            raise UsageError(
                f"{folder} is a Gradle project. Use the layout without Maven: {layout} in one folder."
            )
        raise UsageError(
            f"{folder} has no pom.xml. Name a Maven project with -project, or lay out {layout} there."
        )
    tests, jar_folders = options.compiled_tests, list(options.jars)
    if not has_pom:
        tests = tests or next((folder / name for name in PLAIN_TESTS if (folder / name).is_dir()), None)
        if tests is None:
            raise UsageError(f"{folder} has no {PLAIN_TESTS[0]}/. Put the compiled tests there.")
        jar_folders += [folder / "jars"] * (folder / "jars").is_dir()
    for option, named in [("-tests", tests), *(("-jars", jars) for jars in jar_folders)]:
        if named and not named.is_dir():
            raise UsageError(f"There is no folder {named}. Check the value of {option}.")
    compiled = Snapshot.of(tests.resolve(), lambda _: False) if tests else None
    if compiled and not any(name.endswith(".class") for name in compiled.files):
        raise UsageError(f"{tests} holds no class files. Compile the tests into it, in folders by package.")

    root = _reactor_root(folder) if has_pom else folder
    unwanted = {path.resolve() for path in leave_out}
    snapshot = Snapshot.of(root, lambda path: path in unwanted or _is_build_output(path))
    files = (path for jars in jar_folders for path in jars.rglob("[!.]*"))  # macOS leaves `._name.jar`.
    jars = {path.resolve() for path in files if path.suffix.lower() == ".jar" and path.is_file()}
    start = "/".join(folder.relative_to(root).parts)
    return Project(snapshot, start, has_pom, compiled, tuple(sorted(jars)), _parents(root) if has_pom else {})


def _is_build_output(folder: Path) -> bool:
    if folder.name == "target" and folder.with_name("pom.xml").is_file():
        return folder not in _modules(folder.parent)
    # The compiler plugin leaves maven-status/ in a build folder of any name.
    return (folder / "maven-status").is_dir()


def _reactor_root(folder: Path) -> Path:
    """A module cannot be built alone: its parent and its siblings may never have been installed."""
    for above in folder.parents:
        if (above / "pom.xml").is_file() and folder in _modules(above):
            return _reactor_root(above)
    return folder


def _elements(pom: Path, *paths: str) -> list[str]:
    """The text of the elements at these paths."""
    from murunner.java.pom import read_pom

    root = read_pom(pom)
    found = [element for path in paths for element in root.iterfind(path)]
    return [os.fsdecode((element.text or "").strip().replace("\\", "/").encode()) for element in found]


def _parents(root: Path) -> dict[str, bytes]:
    """A parent that does not list the project is found by its path too, up to two folders above."""
    parents: dict[str, bytes] = {}
    pom = root / "pom.xml"
    while _elements(pom, "{*}parent"):
        (relative,) = _elements(pom, "{*}parent/{*}relativePath")[:1] or ["../pom.xml"]
        pom = Path(os.path.normpath(pom.parent / relative))
        pom = pom / "pom.xml" if pom.is_dir() else pom
        name = os.path.relpath(pom, root)
        if not relative or not pom.is_file() or name in parents or name.count("../") > 2:
            break
        parents[name] = pom.read_bytes()
    return parents


def _modules(folder: Path) -> set[Path]:
    """The folders that the POM in `folder` lists, in any profile."""
    names = _elements(folder / "pom.xml", ".//{*}module", ".//{*}subproject")
    paths = ((folder / name).resolve() for name in names if name)
    return {path.parent if path.is_file() else path for path in paths}
