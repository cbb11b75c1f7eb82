"""Where a project's tests run: scratch copies, and the plan that a worker gets there."""

import shutil
import threading
from collections.abc import Collection, Sequence
from pathlib import Path

from murunner.engine.confinement import Confinement
from murunner.engine.scratch import Scratch, Workspace
from murunner.python.project import Project
from murunner.python.worker import Worker


class Grounds:
    def __init__(
        self, project: Project, tests: Sequence[str], targets: Sequence[str], launcher: Sequence[str] = ()
    ) -> None:
        """`launcher`: words for the interpreter, which come before the worker's script."""
        self.project, self.targets, self._launcher = project, list(targets), launcher
        self.tests = project.test_arguments(tests)
        self._lock = threading.RLock()
        self._scratch: Scratch | None = None
        self._origin: Path | None = None
        self._compiled_at = ""

    def empty_workspace(self) -> Workspace:
        with self._lock:
            self._scratch = self._scratch or Scratch()
            return self._scratch.workspace(self.project.root.name)

    def workspace(self) -> Workspace:
        """A copy that can be put back as it was."""
        with self._lock:
            if not self._origin:
                self._origin = self.empty_workspace().root
                self.project.snapshot.copy_to(self._origin)
            workspace = self.empty_workspace()
            workspace.fill(self._origin, self._compiled_at or str(self._origin))
            return workspace

    def keep_bytecode(self, workspace: Workspace, changed: Collection[Path]) -> None:
        """Later copies then start without compiling, and without pytest's rewriting of the tests.

        That of a source which the tests have written would hide what they write with a mutant.
        """
        snapshot = self.project.snapshot
        with self._lock:
            assert self._origin
            for folder in ("", *snapshot.folders) if not self._compiled_at else ():
                for compiled in (workspace.root / folder).glob("__pycache__/*.pyc"):
                    source = Path(folder, compiled.name.partition(".")[0] + ".py")
                    if source.as_posix() in snapshot.files and workspace.root / source not in changed:
                        (self._origin / folder / "__pycache__").mkdir(exist_ok=True)
                        shutil.copy2(compiled, self._origin / folder / "__pycache__")
            self._compiled_at = self._compiled_at or str(workspace.root)

    def start(
        self, workspace: Workspace, confinement: Confinement, mode: str, **particular: object
    ) -> Worker:
        names = [self.project.modules[path] for path in self.targets if path in self.project.modules]
        plan = {
            "mode": mode,
            "tests": self.tests,
            "unittests": self.project.unittest_arguments(self.tests),
            "targets": self.targets,
            "sources": [*{*self.project.modules, *self.targets}],
            "names": [],
            "batches": False,
            "follows": False,
            "quiet": False,
            "tables": {},
            "roots": [str(workspace.root / root) for root in self.project.import_roots],
            "tops": sorted({name.partition(".")[0] for name in names}),
            "early": False,
            "preload": [],
            "patterns": [],
            "barred": names,
            "stop": False,
            "ignored": [],
        }
        return Worker(self.project, workspace, confinement, plan | particular, self._launcher)

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()
