"""A study of a Python project."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from glob import escape
from pathlib import Path

from murunner.engine.options import Engine
from murunner.engine.protocol import Progress
from murunner.engine.secrets import discreetly, redactor
from murunner.engine.snapshot import Snapshot
from murunner.errors import UsageError
from murunner.phrases import suggestion
from murunner.python.baseline import load_baseline
from murunner.python.grounds import Grounds
from murunner.python.interpreter import find_interpreter
from murunner.python.operators import select, unfiltered
from murunner.python.operators.table import QUANTUM
from murunner.python.options import PythonOptions
from murunner.python.project import Layout, Project, snapshot_of
from murunner.study import coverage_py
from murunner.study.folder import Study
from murunner.study.language import Described, Measured
from murunner.study.records import OperatorType, SubjectRow


class Python:
    def __init__(self, study: Study) -> None:
        settings, self._study = study.settings, study
        interpreter = study.located(settings.python) if settings.python else None
        self._options = PythonOptions(study.project, interpreter, gates=settings.gates)
        self.operator_names = settings.operators or ("classic", "quantum")

    @cached_property
    def _layout(self) -> Layout:
        return Layout(snapshot_of(self._options.project, self._study.left_out))

    @cached_property
    def _project(self) -> Project:
        """Apart from the layout, since a cluster's interpreter may not exist here."""
        return Project(self.snapshot, find_interpreter(self.snapshot.root, self._options.interpreter))

    @property
    def snapshot(self) -> Snapshot:
        return self._layout.snapshot

    @cached_property
    def names(self) -> Mapping[str, str]:
        project = self._layout
        tests = {path: path.removesuffix(".py").replace("/", ".") for path in project.test_files}
        return project.modules | tests

    def rivals(self, operator: str) -> list[str]:
        is_filtered = operator not in unfiltered(self.operator_names)
        return [each.id for each in select(self.operator_names) if is_filtered]

    def operators(self, names: Sequence[str]) -> list[Described]:
        types = {True: OperatorType.QUANTUM, False: OperatorType.CLASSIC}
        return [
            Described(
                each.id, each.name, types[each.type is QUANTUM], each.description, each.before, each.after
            )
            for each in select(names)
        ]

    def options(self, subject: SubjectRow) -> PythonOptions:
        return replace(self._options, tests=subject.tests)

    def _path(self, subject: SubjectRow) -> str:
        name, paths = (
            subject.algorithm_full_name,
            {name: path for path, name in self._layout.modules.items()},
        )
        if name not in paths:
            raise UsageError(f"The project has no module {name}{suggestion(name, list(paths)) or '.'}")
        return paths[name]

    def target(self, subject: SubjectRow) -> str:
        return escape(self._path(subject))  # The name of a package would take in all that is below it.

    def measure(self, subject: SubjectRow, progress: Progress) -> Measured:
        """The baseline says what is wrong with red tests, and the step `run` finds it stored."""
        settings = self._study.settings
        with closing(Grounds(self._project, subject.tests, [self._path(subject)])) as grounds:
            progress.stage("Running the unmutated tests")
            with discreetly(redactor()):
                baseline = load_baseline(
                    grounds, settings.engine is not Engine.COLD, True, settings.skip_failing
                )
            return coverage_py.measure(grounds, baseline, progress)

    def copy_to(self, folder: Path) -> None:
        self.snapshot.copy_to(folder)

    def tools(self) -> dict[str, str]:
        return {"python": str(self._project.interpreter)}
