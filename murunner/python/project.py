"""A Python project on disk: its modules, its tests, and what --target and TESTS name among them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from murunner.engine.snapshot import Snapshot
from murunner.errors import UsageError
from murunner.phrases import did_you_mean
from murunner.python.interpreter import Interpreter, find_interpreter
from murunner.python.options import PythonOptions

TOOLS_FOLDERS = {"__pycache__", ".tox", ".nox", ".eggs", ".hypothesis", "node_modules", "htmlcov"}
TOOLS_FOLDERS |= {".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints"}
TEST_FOLDERS = {"test", "tests", "unittests", "unit_tests"}
TEST_FILES = ("test_*.py", "*_test.py")
LOOSER_TEST_FILES = ("test*.py", "*_tests.py")
SOURCE_FOLDERS = ("src", "lib", "python")
# At the top of a project, these are no part of what it ships.
ASIDE = {"doc", "docs", "example", "examples", "benchmark", "benchmarks", "bench", "scripts", "tools", "bin"}
ASIDE |= {"build", "dist", "mutants", "testing", "ci", "demo", "samples", "tutorials", "notebooks"}
ASIDE |= {"setup.py", "noxfile.py", "fabfile.py", "tasks.py", "manage.py", "versioneer.py", "hatch_build.py"}


def snapshot_of(project: Path, leave_out: Sequence[Path] = ()) -> Snapshot:
    root, ours = project.resolve(), {folder.resolve() for folder in leave_out}
    if not root.is_dir():
        raise UsageError(f"There is no folder {project}. Name the project's folder with -project.")

    def is_left_out(folder: Path) -> bool:
        is_built = folder == root / "build" and any(folder.glob("lib*"))
        return is_built or folder.name in TOOLS_FOLDERS or folder in ours or (folder / "conda-meta").is_dir()

    return Snapshot.of(root, is_left_out)


def relative_to_project(root: Path, text: str) -> str:
    """A path in the project, given from there or from the current folder. Other text stays as it is."""
    for base in (root, Path.cwd()):
        if os.path.exists(path := base / text) and path.resolve().is_relative_to(root):
            inside = path if path.is_relative_to(root) and ".." not in text else path.resolve()
            return inside.relative_to(root).as_posix()
    return text


def _is_named(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(path.rpartition("/")[2], pattern) for pattern in patterns)


@dataclass(frozen=True)
class Layout:
    snapshot: Snapshot

    @property
    def root(self) -> Path:
        return self.snapshot.root

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self.snapshot.files if path.endswith(".py") and "/." not in f"/{path}"]

    @cached_property
    def test_files(self) -> list[str]:
        """Those that pytest takes unasked; if there are none, those that unittest would."""
        shipped = [path for path in self._files if path.partition("/")[0] not in ASIDE - {"testing"}]
        usual = [path for path in shipped if _is_named(path, TEST_FILES)]
        return usual or [path for path in shipped if _is_named(path, LOOSER_TEST_FILES)]

    @cached_property
    def import_roots(self) -> tuple[str, ...]:
        """Relative to the project, whose own folder is the empty one."""
        tops = {path.partition("/")[0] for path in self._files if "/" in path}
        return (*(top for top in SOURCE_FOLDERS if top in tops and not self._is_package(top)), "")

    def _is_package(self, folder: str) -> bool:
        return f"{folder}/__init__.py" in self.snapshot.files

    def _inside(self, path: str) -> tuple[str, list[str]]:
        root = next(root for root in self.import_roots if not root or path.startswith(f"{root}/"))
        return root, path.removeprefix(f"{root}/").split("/")

    def name_of(self, path: str) -> str:
        parts = self._inside(path.removesuffix(".py"))[1]
        # A folder that cannot be a package, such as `my-app/`, is where imports start.
        start = max(
            (index + 1 for index, part in enumerate(parts[:-1]) if not part.isidentifier()), default=0
        )
        return ".".join(parts[start:]).removesuffix(".__init__")

    @cached_property
    def modules(self) -> dict[str, str]:
        """The dotted name of each file that is not of the tests."""
        tests = {*self.test_files}
        return {
            path: self.name_of(path)
            for path in self._files
            if path not in tests
            and not _is_named(path, ("conftest.py", "tests.py", *TEST_FILES))
            and not TEST_FOLDERS.intersection(path.split("/")[:-1])
        }

    @cached_property
    def namespaced(self) -> dict[str, str]:
        """For each module or package directly inside a namespace package, the folder that it is in."""
        found = {}
        for path in self._shipped:
            root, parts = self._inside(path)
            for depth in range(1, len(parts)):
                folder = PurePosixPath(root, *parts[:depth])
                if self._is_package(str(folder)):
                    break
                if depth == len(parts) - 1 or self._is_package(str(folder / parts[depth])):
                    found[".".join(parts[: depth + 1]).removesuffix(".py")] = str(folder)
        return found

    @cached_property
    def _shipped(self) -> list[str]:
        paths = [path for path in self.modules if path.partition("/")[0] not in ASIDE]
        in_sources = [path for path in paths if self._inside(path)[0]]
        packaged = [path for path in paths if self._is_package(path.partition("/")[0])]
        is_whole = "src" in self.import_roots
        return (in_sources + packaged if is_whole else paths) or paths

    def choose(self, targets: Sequence[str], excludes: Sequence[str]) -> dict[str, str]:
        """The modules to mutate. Either list holds dotted names, paths and globs."""
        chosen = {path for pattern in targets for path in self._matching(pattern, "--target")}
        chosen = chosen if targets else set(self._shipped)
        if not chosen:
            raise UsageError(f"{self.root} has no Python modules beside its tests. Name some with --target.")
        chosen -= {path for pattern in excludes for path in self._matching(pattern, "--exclude")}
        return {path: self.modules[path] for path in sorted(chosen)}

    def _matching(self, pattern: str, option: str) -> list[str]:
        place = relative_to_project(self.root, pattern)
        found = [
            path
            for path, name in self.modules.items()
            if any(fnmatchcase(name, form) for form in (pattern, f"{pattern}.*"))
            or any(fnmatchcase(path, form) for form in (place, f"{place}/*"))
        ]
        found = found or [path for path, name in self.modules.items() if fnmatchcase(name, f"*.{pattern}")]
        if not found:
            hint = did_you_mean(pattern, [*self.modules, *self.modules.values()])
            raise UsageError(
                f"{option} {pattern} names no module of the project, tests aside."
                + (hint or " Give a dotted name, a path or a glob.")
            )
        return found

    def test_arguments(self, names: Sequence[str]) -> list[str]:
        """As pytest takes them. Without names it finds the tests itself, unless their names are unusual."""
        if not names:
            return [path for path in self.test_files if not _is_named(path, TEST_FILES)]
        return list(dict.fromkeys(argument for name in names for argument in self._arguments_of(name)))

    def _arguments_of(self, name: str) -> list[str]:
        text, separator, inner = name.partition("::")
        place, files = relative_to_project(self.root, text), self.snapshot.files
        if place in files or place in self.snapshot.folders or place == ".":
            return [place + separator + inner]
        parts = text.split(".")
        for length in range(len(parts), 0, -1):
            stem, rest = "/".join(parts[:length]), [*parts[length:], *filter(None, [inner])]
            paths = [f"{stem}.py"] if f"{stem}.py" in files else []
            if paths := paths or [path for path in self._files if path.endswith(f"/{stem}.py")]:
                return ["::".join([path, *rest]) for path in paths]
            if not rest and stem in self.snapshot.folders:
                return [stem]
        if paths := [
            p for p in self.test_files if fnmatchcase(p, text) or _is_named(p, [text, f"{text}.py"])
        ]:
            return paths
        definition = re.compile(rb"^(?:class|(?:async )?def) %s\b" % re.escape(parts[0].encode()), re.M)
        if paths := [path for path in self.test_files if definition.search(self.snapshot.read(path))]:
            return ["::".join([path, *parts, *filter(None, [inner])]) for path in paths]
        hint = did_you_mean(name, [*self.test_files, *map(self.name_of, self.test_files)])
        raise UsageError(
            f"The project has no tests named {name}." + (hint or " Give a path, a node id or a dotted name.")
        )

    def unittest_arguments(self, arguments: Sequence[str]) -> list[str]:
        """The same as files, since unittest is not asked to search."""
        found = []
        for argument in arguments or ["."]:
            if argument == "." or argument in self.snapshot.folders:
                found += [p for p in self.test_files if argument == "." or p.startswith(f"{argument}/")]
            else:
                found.append(argument)
        return found

    def contents(self, paths: Iterable[str]) -> Mapping[str, bytes]:
        return {path: self.snapshot.read(path) for path in paths}


@dataclass(frozen=True)
class Project(Layout):
    python: Interpreter

    @property
    def interpreter(self) -> Path:
        return Path(self.python.executable)


def open_project(options: PythonOptions, leave_out: Sequence[Path] = ()) -> Project:
    snapshot = snapshot_of(options.project, leave_out)
    return Project(snapshot, find_interpreter(snapshot.root, options.interpreter))
