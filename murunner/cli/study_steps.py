"""The steps of `murunner study`: call the study, and print what came of it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murunner.cli import places, terminal
from murunner.cli import study_arguments as takes
from murunner.cli.arguments import Located
from murunner.engine.options import RunOptions
from murunner.engine.protocol import Progress
from murunner.errors import Exit, UsageError
from murunner.phrases import how_to_install
from murunner.study import folder
from murunner.study.folder import Study, open_study
from murunner.study.languages import check
from murunner.study.operators import chosen_operators, describe
from murunner.study.stepping import Failures, Watch
from murunner.study.subjects import chosen_subjects, find

if TYPE_CHECKING:
    from murunner.study.typeset import Table

USUAL_NAME = "murunner-study"
NEEDS_EXTRA = ("all", "coverage", "collect", "analyse", "compare")
EXTRA = ("matplotlib", "yaml", "coverage")


def take(step: str, arguments: takes.StudyArguments) -> Exit:
    if step in NEEDS_EXTRA and (missing := [name for name in EXTRA if not find_spec(name)]):
        raise UsageError(f"'murunner study {step}' needs {missing[0]}. {how_to_install('study')}")
    study = open_study(_folder(arguments), places.project_folder(None), **_settings(arguments))
    runs_here = not (isinstance(arguments, takes.WorkArguments) and arguments.scheduler)
    tools = bool(arguments.python) and runs_here
    check(study, project=bool(arguments.project), tools=tools, maven_arguments=bool(arguments.maven_arg))
    if step not in ("subjects", "all") and (arguments.target or arguments.exclude):
        _note(find(study)[1])
    failures = STEPS[step](study, arguments) or {}
    for name, error in failures.items():
        terminal.complain(f"{name}: {error}")
    codes = {error.exit_code for error in failures.values()} or {Exit.JUDGED}
    return codes.pop() if len(codes) == 1 else Exit.FAILURE


def _folder(arguments: takes.StudyArguments) -> Path:
    """By default beside the results of other commands, where no licence check of a build looks."""
    return (
        places.absolute(arguments.out)
        if arguments.out
        else places.out_folder(Located()).with_name(USUAL_NAME)
    )


def _settings(arguments: takes.StudyArguments) -> dict[str, Any]:
    """Those that were given."""
    python = places.interpreter(arguments.python)
    given = {
        "project": arguments.project and places.absolute(arguments.project),
        "python": python and Path(os.path.abspath(python)),
        "maven_home": arguments.maven_home and places.absolute(arguments.maven_home),
        "maven_arguments": arguments.maven_arg and tuple(arguments.maven_arg),
        "targets": arguments.target and places.split_at_commas(arguments.target),
        "excludes": arguments.exclude and places.split_at_commas(arguments.exclude),
        "operators": arguments.operators and places.split_at_commas(arguments.operators),
    }
    given |= {
        name: getattr(arguments, name)
        for name in ("gates", "engine", "timeout", "skip_failing", "sample", "seed")
    }
    return {name: value for name, value in given.items() if value is not None}


def _watch(arguments: takes.StudyArguments) -> Watch:
    @contextmanager
    def watch(heading: str) -> Iterator[Progress]:
        if heading and not arguments.quiet:
            terminal.remark(heading)
        with terminal.progress_display(arguments.quiet, arguments.verbose) as progress:
            yield progress

    return watch


def _work(arguments: takes.WorkArguments) -> RunOptions:
    return RunOptions(
        jobs=arguments.jobs,
        use_cache=arguments.cache,
        scheduler=arguments.scheduler,
        send=tuple(map(places.absolute, arguments.send or ())),
        worker_wait=arguments.worker_wait,
    )


def _wrote(count: int, what: str, path: Path) -> None:
    terminal.remark(f"Wrote {count:,} {what}{'s' * (count != 1)} to {places.shown(path)}")


def _note(notes: list[str]) -> None:
    for note in notes:
        terminal.remark(f"Note: {note}")


def _show(table: "Table") -> None:
    from murunner.study.typeset import as_text

    terminal.say(f"\n{as_text(table)}")


def _subjects(study: Study, arguments: takes.StudyArguments, listed: bool = True) -> None:
    rows, notes = find(study)
    for row in rows * listed:
        terminal.say(f"{row.algorithm_full_name}  {row.test_suite_full_name}")
    _note(notes)
    terminal.remark(
        f"{places.shown(study.folder / folder.SUBJECTS)} has {len(rows)} subject{'s' * (len(rows) != 1)}"
    )


def _operators(study: Study, arguments: takes.StudyArguments) -> None:
    terminal.say(describe(study))
    _wrote(len(chosen_operators(study)), "operator", study.folder / folder.OPERATORS)


def _coverage(study: Study, arguments: takes.SubjectArguments) -> Failures:
    from murunner.study.coverage import measure_coverage

    subjects = chosen_subjects(study, places.split_at_commas(arguments.subject))
    failures = measure_coverage(study, subjects, not arguments.cache, _watch(arguments))
    _wrote(len(subjects) - len(failures), "subject", study.folder / folder.COVERAGE)
    return failures


def _jobs(study: Study, arguments: takes.StudyArguments) -> None:
    from murunner.study.jobs import write_jobs

    _wrote(write_jobs(study), "job", study.folder / folder.JOBS)


def _run(study: Study, arguments: takes.WorkArguments) -> Failures:
    from murunner.study.running import run_jobs

    operators = chosen_operators(study, places.split_at_commas(arguments.only))
    subjects = chosen_subjects(study, places.split_at_commas(arguments.subject))
    return run_jobs(study, subjects, operators, _work(arguments), _watch(arguments))


def _collect(study: Study, arguments: takes.CollectArguments) -> None:
    from murunner.study.collecting import collect, gaps

    rows = collect(study, [path.expanduser() for path in arguments.reports or ()])
    _note(gaps(study))
    _wrote(sum(bool(row.status) for row in rows), "mutant", study.folder / folder.DATA)


def _analyse(study: Study, data: Path | None = None, coverage: Path | None = None) -> None:
    from murunner.study.analysis import analyse

    table, notes = analyse(study, data and data.expanduser(), coverage and coverage.expanduser())
    _note(notes)
    _show(table)
    terminal.remark(f"\nTables and figures: {places.shown(study.folder / folder.PAGE)}")


def _all(study: Study, arguments: takes.WorkArguments) -> Failures:
    from murunner.study.collecting import collect, has_results

    chosen_operators(study, places.split_at_commas(arguments.only))
    _subjects(study, arguments, listed=False)
    describe(study)
    _jobs(study, arguments)
    failures = _coverage(study, arguments) | _run(study, arguments)
    if has_results(study) and (any(row.status for row in collect(study)) or not failures):
        _analyse(study)
    return failures


def _compare(study: Study, arguments: takes.CompareArguments) -> Failures:
    from murunner.study.comparing import compare

    operators = chosen_operators(study, places.split_at_commas(arguments.only))
    subjects = chosen_subjects(study, places.split_at_commas(arguments.subject))
    patch = places.absolute(arguments.patch)
    page, tables, failures = compare(study, patch, subjects, operators, _work(arguments), _watch(arguments))
    for table in tables if tables[0].sections[0].rows else ():
        _show(table)
    terminal.remark(f"\nComparison: {places.shown(page)}")
    return failures


STEPS: dict[str, Callable[[Study, Any], Failures | None]] = {
    "all": _all,
    "subjects": _subjects,
    "operators": _operators,
    "coverage": _coverage,
    "jobs": _jobs,
    "run": _run,
    "collect": _collect,
    "analyse": lambda study, arguments: _analyse(study, arguments.data, arguments.coverage),
    "compare": _compare,
}
