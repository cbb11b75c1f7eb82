"""What each step of a study takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from murunner.cli.arguments import Clustered
from murunner.engine.options import Engine
from murunner.errors import UsageError
from murunner.python.options import Gates


@dataclass(frozen=True, kw_only=True)
class StudyArguments:
    """All but the folder are settings, which the study remembers."""

    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="The study's folder. Default: murunner-study, in target/ of a Maven project."
        ),
    ] = None
    project: Annotated[
        Path | None,
        Option("-project", "--project", metavar="DIR", help="The project. Default: the current folder."),
    ] = None
    target: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Take subjects only from these folders, packages or globs."),
    ] = None
    exclude: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Take no subjects from these folders, packages or globs."),
    ] = None
    operators: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Operators and groups. Default: classic,quantum; for Java, default."),
    ] = None
    gates: Annotated[
        Gates | None,
        Option(help="Class gates by their angles and qubits (the default), or as the QMutPy study did."),
    ] = None
    python: Annotated[
        Path | None,
        Option(metavar="EXE", help="The project's interpreter. Default: its virtual environment's."),
    ] = None
    maven_home: Annotated[
        Path | None, Option("-maven", "--maven-home", metavar="DIR", help="Maven's home.")
    ] = None
    maven_arg: Annotated[
        list[str] | None, Option(metavar="ARG", help="An argument for Maven. Repeatable.")
    ] = None
    engine: Annotated[Engine | None, Option(help="As in 'murunner mutate'. Default: auto.")] = None
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="Time limit of a mutant's tests. 0, the default: 3 x their baseline + 4 s.",
        ),
    ] = None
    skip_failing: Annotated[
        bool | None,
        Option(
            "--skip-failing/--no-skip-failing", help="Go on without tests that fail on the unmutated project."
        ),
    ] = None
    sample: Annotated[
        int | None,
        Option(metavar="N", help="Only N mutants of each subject, drawn at random. 0, the default: all."),
    ] = None
    seed: Annotated[int | None, Option(metavar="N", help="Seed of --sample.")] = None
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print no progress.")] = False
    verbose: Annotated[bool, Option("-v", "--verbose", help="Print every verdict as it arrives.")] = False

    def __post_init__(self) -> None:
        for name, value in (("timeout", self.timeout), ("sample", self.sample)):
            if value is not None and not 0 <= value < float("inf"):
                raise UsageError(f"--{name} must be 0 or more, not {value:g}.")


@dataclass(frozen=True, kw_only=True)
class SubjectArguments(StudyArguments):
    subject: Annotated[
        list[str] | None, Option(metavar="NAMES", help="This time, only these subjects of the study.")
    ] = None
    cache: Annotated[bool, Option("--cache/--no-cache", help="Reuse stored results that still hold.")] = True


@dataclass(frozen=True, kw_only=True)
class WorkArguments(Clustered, SubjectArguments):
    only: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="This time, only these operators or groups of the study."),
    ] = None
    jobs: Annotated[
        int | None,
        Option(
            "-j",
            "--jobs",
            metavar="N",
            min=1,
            help="Mutants judged at once. Default: what cores and memory allow.",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class CollectArguments(StudyArguments):
    reports: Annotated[
        list[Path] | None, Argument(metavar="YAML...", help="Reports of MutPy or QMutPy, or folders of them.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class AnalyseArguments(StudyArguments):
    data: Annotated[
        Path | None, Option(metavar="CSV", help="Collected data. Default: the study's data.csv.")
    ] = None
    coverage: Annotated[
        Path | None, Option(metavar="CSV", help="Line coverage. Default: the study's tests-coverage.csv.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class CompareArguments(WorkArguments):
    patch: Annotated[
        Path, Argument(metavar="PATCH", help="A change to the tests, from 'git diff' or 'diff -u'.")
    ]
