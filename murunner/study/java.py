"""A study of a Maven project."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from murunner.engine.protocol import Progress
from murunner.engine.scratch import Scratch
from murunner.engine.snapshot import Snapshot
from murunner.errors import UsageError
from murunner.java.operators import select
from murunner.java.options import JavaOptions
from murunner.java.project import Project, open_project
from murunner.java.surefire import Outcome
from murunner.phrases import suggestion
from murunner.study import jacoco
from murunner.study.folder import Study
from murunner.study.language import Described, Measured
from murunner.study.records import OperatorType, SubjectRow


class Java:
    def __init__(self, study: Study) -> None:
        settings, self._study = study.settings, study
        home = study.located(settings.maven_home) if settings.maven_home else None
        self._options = JavaOptions(study.project, maven_home=home, maven_arguments=settings.maven_arguments)
        self.operator_names = settings.operators or ("default",)

    @cached_property
    def _project(self) -> Project:
        return open_project(self._options, self._study.left_out)

    @property
    def snapshot(self) -> Snapshot:
        return self._project.snapshot

    @cached_property
    def names(self) -> Mapping[str, str]:
        start = f"{self._project.start}/".lstrip("/")
        classes = self._project.classes.items()
        return {path: name for path, name in classes if path.startswith(start) and path.endswith(".java")}

    def rivals(self, operator: str) -> list[str]:
        """Of equal mutants, that of the operator that comes first in the table stays."""
        return [*takewhile(operator.__ne__, (each.id for each in select(self.operator_names)))]

    def operators(self, names: Sequence[str]) -> list[Described]:
        return [
            Described(each.id, each.summary, OperatorType.CLASSIC, each.summary, *each.example)
            for each in select(names)
        ]

    def options(self, subject: SubjectRow) -> JavaOptions:
        return replace(self._options, tests=subject.tests)

    def _path(self, subject: SubjectRow) -> str:
        name = subject.algorithm_full_name
        if not (paths := self._project.files_of(name)):
            raise UsageError(
                f"The project has no class {name}{suggestion(name, list(self.names.values())) or '.'}"
            )
        return paths[0]

    def target(self, subject: SubjectRow) -> str:
        return self._project.classes[self._path(subject)]

    def measure(self, subject: SubjectRow, progress: Progress) -> Measured:
        path, skip_failing = self._path(subject), self._study.settings.skip_failing
        progress.stage("Building the project and running the tests under JaCoCo")
        with closing(Scratch()) as scratch:
            workspace = scratch.workspace(self._project.root.name)
            report, cases = jacoco.measure(
                self._project, self.options(subject), path, workspace, skip_failing
            )
        return Measured(report, len(cases), sum(case.outcome is Outcome.SKIPPED for case in cases))

    def copy_to(self, folder: Path) -> None:
        self._project.copy_to(folder)

    def tools(self) -> dict[str, str]:
        return {"maven_home": str(self._options.maven_home)} if self._options.maven_home else {}
