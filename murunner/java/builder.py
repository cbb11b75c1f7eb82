"""Building the unmutated project once, and keeping the result by content."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from murunner.engine.options import Engine, RunOptions
from murunner.engine.scratch import Scratch, Workspace, place, remove
from murunner.errors import BaselineError
from murunner.files import digest, own_digest
from murunner.java.build import Build
from murunner.java.build_shelf import BuildShelf
from murunner.java.maven import error_lines
from murunner.java.maven_run import MavenOutcome, MavenRun
from murunner.java.recorder import Recorder
from murunner.java.surefire import Outcome

SURVEYED = "warm-"  # Starts the name of each folder in which the warm engine keeps a survey.
ALWAYS_READ = (
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
    "MAVEN_OPTS",
    "MAVEN_ARGS",
    "LANG",
    "LC_ALL",
    "TZ",
)
VARIABLE = re.compile(rb'(?:\$\{|env\.|getenv\(\s*"|named\s*=\s*")(\w+)|"([A-Z][A-Z\d]*_[A-Z\d_]+)"')


def setting_digest(run: MavenRun) -> str:
    """All that shapes a build, but for the project's own files."""
    project, maven = run.project, run.maven
    wrapper = maven.executable.parent == project.root
    return digest(
        own_digest("java"),
        run.jdk.release,
        repr((project.root.name, project.start, run.named, run.tested_module, maven.arguments)),
        "" if wrapper else repr([(jar.name, jar.stat().st_size) for jar in maven.libraries(project.root)]),
        repr(project.parents),
        repr(project.compiled_tests and project.compiled_tests.files),
        *(path.read_bytes() for path in (*maven.settings_files(), *project.jars)),
    )


class Built:
    """A build, and the folder that holds its tree and whatever else is derived from it."""

    folder: Path  # Once it is loaded, derived or made.

    def __init__(self, run: MavenRun, scratch: Scratch, with_tests: bool, options: RunOptions) -> None:
        self._run, self._scratch, self._goal = run, scratch, "test" if with_tests else "test-compile"
        snapshot = run.project.snapshot
        rest = {path: not path.endswith(".java") and content for path, content in snapshot.files.items()}
        # The builds of one family differ only in what their Java files hold.
        self._family = digest(setting_digest(run), repr((rest, snapshot.folders)), self._goal)
        self._key = f"{self._family}-{digest(repr(snapshot.files))}"
        self._shelf, self._reuses = BuildShelf(scratch.folder.name), options.use_cache
        self._keeps_red = options.skip_failing
        self._wants_maven = options.engine is Engine.COLD
        self._unconfirmed: Build | None = None

    @property
    def tree(self) -> Path:
        return self.folder / "tree"

    def load(self) -> Build | None:
        for folder in self._shelf.folder.glob(f"{self._key}-*") if self._reuses else ():
            if build := self._usable(folder):
                os.utime(folder)
                self.folder = folder
                return build
        return None

    def _usable(self, folder: Path) -> Build | None:
        with contextlib.suppress(OSError):
            build = msgspec.msgpack.decode(self._shelf.read(folder), type=Build)
            unfit = (_is_red(build) and not self._keeps_red) or (build.is_derived and self._wants_maven)
            return build if not unfit and _is_current(build) else None
        return None

    def earlier(self) -> tuple[Path, Build] | None:
        """The folder of the latest survey of a build that differs only in what javac read, and that build."""
        with contextlib.suppress(FileNotFoundError):  # Another run is clearing the shelf.
            surveys = self._shelf.folder.glob(f"{self._family}-*/{SURVEYED}*") if self._reuses else ()
            for survey in sorted(surveys, key=lambda folder: -folder.stat().st_mtime):
                if build := self._usable(survey.parent):
                    compiled = {path for step in build.steps for path in step.sources}
                    if compiled.issuperset(build.edited(self._run.project.snapshot.files)):
                        return survey, build
        return None

    def derive(self, tree: Path, build: Build, files: Mapping[str, bytes | None]) -> Build:
        """An earlier build with these files in its tree. No test has run, so it is kept once confirmed."""
        self.folder = self._shelf.open(self._key)
        shutil.copytree(tree, self.tree, copy_function=os.link)
        place(self.tree, files)
        self._unconfirmed = replace(self._of_this_project(build), is_derived=True)
        return self._unconfirmed

    @property
    def is_unconfirmed(self) -> bool:
        return self._unconfirmed is not None

    def confirm(self) -> None:
        if self._unconfirmed:
            self._keep(self._unconfirmed)
        self._unconfirmed = None

    def _keep(self, build: Build) -> None:
        self._shelf.keep(self.folder, msgspec.msgpack.encode(build))

    def make(self) -> Build:
        self._unconfirmed = None
        if not self._reuses:  # Whatever made the user distrust them would mislead the next run too.
            self._shelf.give_up(self._family)
        self.folder = self._shelf.open(self._key)
        workspace = self._scratch.workspace(self._run.project.root.name)
        recorder, outcome = self._attempt(workspace, with_git=False)
        # Few builds look at the history, so it is copied only for those.
        if outcome.code and re.search(r"(?i)\bj?git", error_lines(outcome.output)) and shutil.which("git"):
            recorder, outcome = self._attempt(workspace, with_git=True)
        if outcome.code:
            what = (
                "tests do not run to their end"
                if "surefire" in outcome.failed_plugin
                else "project does not build"
            )
            lines = error_lines(outcome.output).replace(f"{workspace.root}/", "")
            raise BaselineError(f"The unmutated {what}. Make `mvn test` pass first:\n{lines}")
        build = recorder.finish(outcome)
        build = replace(self._of_this_project(build), outside=dict(_outside(build, recorder.poms)))
        build = replace(build, needs_git=(workspace.root / ".git").is_dir())
        remove(workspace.folder)
        # The remedy for red tests may lie outside the project, as with a database that is down.
        if self._keeps_red or not _is_red(build):
            self._keep(build)
        return build

    def _attempt(self, workspace: Workspace, with_git: bool) -> tuple[Recorder, MavenOutcome]:
        workspace.empty()
        remove(self.tree)
        self._run.project.copy_to(workspace.root)
        self._run.add_history(workspace, with_git)
        recorder = Recorder(workspace.root, self.tree)
        return recorder, self._run.run(workspace, self._goal, observe=recorder.observe)

    def _of_this_project(self, build: Build) -> Build:
        snapshot, names = self._run.project.snapshot, set(ALWAYS_READ)
        for path in snapshot.files:
            if path.endswith((".java", ".kt", ".groovy", ".xml", ".properties")) or "/resources/" in path:
                names.update((a or b).decode() for a, b in VARIABLE.findall(snapshot.read(path)))
        return replace(build, variables={name: _variable(name) for name in names}, files=dict(snapshot.files))

    def close(self) -> None:
        self._shelf.close()


def _variable(name: str) -> str:
    return digest(os.environ[name]) if name in os.environ else ""


def _stamp(path: str) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_size, found.st_ctime_ns  # Unlike the time of modification, a copy cannot keep this one.


def _is_red(build: Build) -> bool:
    return any(case.outcome is Outcome.FAILED for case in build.cases)


def _is_current(build: Build) -> bool:
    return all(_variable(name) == value for name, value in build.variables.items()) and all(
        _stamp(path) == facts[:2] for path, facts in build.outside.items()
    )


def _outside(build: Build, poms: list[str]) -> Iterator[tuple[str, tuple[int, int, str]]]:
    words = [*poms, *(word for step in build.steps for word in step.options)]
    for suite in build.suites:
        words += [*suite.classpath, *suite.provider_classpath, *suite.options]
    named = {part for word in words for part in re.split(f"[={os.pathsep}]", word) if os.path.isabs(part)}
    for path in sorted(named):
        if build.relative(path) is None and os.path.isfile(path):
            yield path, (*_stamp(path), digest(Path(path).read_bytes()))
