"""What each command takes. A field is an option, and also a key of the configuration file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from murunner.engine.options import Engine, RunOptions
from murunner.errors import UsageError
from murunner.python.options import Gates
from murunner.reports.formats import Format


@dataclass(frozen=True, kw_only=True)
class Located:
    """Enough to find the configuration file and the results."""

    maven_project: Annotated[
        Path | None,
        Option(
            "-project",
            "--maven-project",
            metavar="DIR",
            help="The project. Default: 'project' if it exists, else the current folder.",
        ),
    ] = None
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Folder of the results. Default: target/murunner in a Maven project, else murunner-out.",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Clustered:
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Judge on the Dask cluster with this address or scheduler file."),
    ] = None
    send: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Send this to the cluster although git ignores it. Repeatable."),
    ] = None
    worker_wait: Annotated[
        float, Option(metavar="SECONDS", help="How long a scheduler may be without workers.")
    ] = RunOptions.worker_wait


@dataclass(frozen=True, kw_only=True)
class Judging(Clustered, Located):
    tests: Annotated[
        list[str] | None,
        Argument(
            metavar="TESTS",
            help="Java: test classes, in full or by simple name or glob, or Class#method. Python: paths, "
            "node ids or dotted names. Default: all that Surefire or pytest would run.",
        ),
    ] = None
    maven_module: Annotated[
        str | None, Option("-module", "--maven-module", metavar="PATH", help="A module of the project.")
    ] = None
    source_directory: Annotated[
        str | None,
        Option(
            "-src-dir",
            "--source-directory",
            metavar="PATH",
            help="Source folder in the module. Default: from the POM.",
        ),
    ] = None
    maven_home: Annotated[
        Path | None,
        Option(
            "-maven",
            "--maven-home",
            metavar="DIR",
            help="Maven's home. Default: the project's mvnw, else mvn on PATH.",
        ),
    ] = None
    maven_arg: Annotated[
        list[str] | None, Option(metavar="ARG", help="An argument for Maven, such as -Pfast. Repeatable.")
    ] = None
    compiled_tests: Annotated[
        Path | None,
        Option(
            "-tests",
            "--compiled-tests",
            metavar="DIR",
            help="Folder of compiled tests. Default: 'tests' if it holds class files, else the project's "
            "own. In the layout without Maven it starts a list of test classes.",
        ),
    ] = None
    test_dependencies_jars: Annotated[
        list[Path] | None,
        Option(
            "-jars",
            "--test-dependencies-jars",
            metavar="DIR",
            help="Folder of jars for the tests. Repeatable. Default: 'test-jars' if it exists.",
        ),
    ] = None
    python: Annotated[
        Path | None,
        Option(
            metavar="EXE", help="The interpreter of a Python project. Default: its virtual environment's."
        ),
    ] = None
    jobs: Annotated[
        int | None,
        Option(
            "-j", "--jobs", metavar="N", help="Mutants judged at once. Default: what cores and memory allow."
        ),
    ] = None
    engine: Annotated[
        Engine,
        Option(help="warm: long-lived workers. cold: a clean build each. auto: warm where it is right."),
    ] = Engine.AUTO
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Time limit of a mutant's tests. Default: 3 x their baseline + 4 s."),
    ] = None
    fail_fast: Annotated[
        bool | None,
        Option(
            "--fail-fast/--no-fail-fast",
            help="Stop at a mutant's first failing test. Default: only in mutate.",
        ),
    ] = None
    matrix: Annotated[
        bool, Option("--matrix/--no-matrix", help="Run every covering test and write the kill matrix.")
    ] = False
    skip_failing: Annotated[
        bool, Option("--skip-failing", help="Go on without the tests that fail on the unmutated project.")
    ] = False
    fail_under: Annotated[
        float | None, Option(metavar="PERCENT", help="Exit with 3 if the score is lower.")
    ] = None
    since: Annotated[
        str | None, Option(metavar="REF", help="Only mutants on lines changed since the merge base with REF.")
    ] = None
    sample: Annotated[int | None, Option(metavar="N", help="Only N mutants, drawn at random.")] = None
    shard: Annotated[
        str | None, Option(metavar="K/N", help="Only the Kth of N equal parts, for 'murunner merge' to join.")
    ] = None
    shuffle: Annotated[bool, Option("--shuffle", help="Judge the mutants in random order.")] = False
    seed: Annotated[int, Option(metavar="N", help="Seed of --sample, --shuffle and --verify.")] = 0
    verify: Annotated[
        int, Option(metavar="N", help="Judge N random mutants again by clean builds; fail on a difference.")
    ] = 0
    cache: Annotated[bool, Option("--cache/--no-cache", help="Reuse stored verdicts that still hold.")] = True
    list_only: Annotated[bool, Option("--list", help="Print the mutants and judge none.")] = False
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the closing line and errors.")] = False
    verbose: Annotated[bool, Option("-v", "--verbose", help="Print every verdict as it arrives.")] = False

    def __post_init__(self) -> None:
        for name, count, least in (
            ("jobs", self.jobs, 1),
            ("sample", self.sample, 1),
            ("verify", self.verify, 0),
        ):
            if count is not None and count < least:
                raise UsageError(f"--{name} must be {least} or more, not {count}.")
        if self.timeout is not None and not 0 < self.timeout < float("inf"):
            raise UsageError(f"--timeout must be a number of seconds above 0, not {self.timeout:g}.")
        _check_threshold(self.fail_under)
        if self.shard is not None:
            shard_numbers(self.shard)
        if self.since is not None and not self.since.strip():
            raise UsageError("--since is empty. Name a branch, tag or commit, such as origin/main.")


@dataclass(frozen=True, kw_only=True)
class RunArguments(Judging):
    mutants: Annotated[Path, Option("-m", "--mutants", metavar="DIR", help="Folder of mutant files.")] = Path(
        "mutants"
    )


@dataclass(frozen=True, kw_only=True)
class MutateArguments(Judging):
    operators: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="Operators and groups, joined by commas. Java: default, strong, class, all. "
            "Python: default, classic, quantum, extra, all.",
        ),
    ] = None
    target: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Mutate only these classes, modules, packages or globs. Repeatable."),
    ] = None
    exclude: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Leave out these classes, modules, packages or globs. Repeatable."),
    ] = None
    gates: Annotated[
        Gates | None,
        Option(
            help="Which quantum gates stand for each other: by angles and qubits (default), or as QMutPy."
        ),
    ] = None
    export: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the mutants as files that 'run' accepts, and judge none."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ShowArguments(Located):
    id: Annotated[str, Argument(metavar="ID", help="A mutant's name, or a part that only one name has.")]
    all_tests: Annotated[bool, Option("--all-tests", help="List every test, however many there are.")] = False


@dataclass(frozen=True, kw_only=True)
class ReportArguments(Located):
    format: Annotated[
        Format | None, Option(help="Print this one report, instead of writing all of them to their files.")
    ] = None
    # Under a name of its own, so that a configured threshold does not fail the step that prints a report.
    threshold: Annotated[
        float | None,
        Option("--fail-under", metavar="PERCENT", help="Exit with 3 if the stored score is lower."),
    ] = None

    def __post_init__(self) -> None:
        _check_threshold(self.threshold)


@dataclass(frozen=True, kw_only=True)
class MergeArguments(Located):
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="The --out folder of each shard.")]
    fail_under: Annotated[
        float | None, Option(metavar="PERCENT", help="Exit with 3 if the whole score is lower.")
    ] = None

    def __post_init__(self) -> None:
        _check_threshold(self.fail_under)


def shard_numbers(text: str) -> tuple[int, int]:
    found = re.fullmatch(r" *(\d{1,6}) */ *(\d{1,6}) *", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise UsageError(f"--shard takes K/N with K from 1 to N, such as 2/4, not {text}.")
    return int(found[1]), int(found[2])


def _check_threshold(percent: float | None) -> None:
    if percent is not None and not 0 <= percent <= 100:
        raise UsageError(f"--fail-under must be a percentage from 0 to 100, not {percent:g}.")
