"""MutPy's and QMutPy's YAML reports, read as plain data: nothing that they name is imported or built."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import yaml

from murunner.errors import UsageError
from murunner.saved import read_text
from murunner.study.records import Fate, MutantRow
from murunner.study.tracebacks import traceback_cell


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    pass


_Loader.add_multi_constructor("tag:yaml.org,2002:python/module:", lambda _loader, name, _node: name)
_Loader.add_multi_constructor("tag:yaml.org,2002:python/", lambda *_: None)


@dataclass(frozen=True)
class _Change:
    operator: str
    lineno: int | None = None


@dataclass(frozen=True)
class _Mutation:
    number: int
    status: Fate
    mutations: list[_Change]
    module: str | None = None
    killer: str | None = None
    exception_traceback: str | None = None
    tests_run: int | None = None
    time: float | None = None


@dataclass(frozen=True)
class _Test:
    name: str
    time: float | None = None


@dataclass(frozen=True)
class _Report:
    targets: list[str]
    tests: list[_Test]
    mutations: list[_Mutation]
    number_of_tests: int  # It follows the mutations, so a file that was cut short lacks it.
    total_time: float | None = None
    time_stats: dict[str, float] = field(default_factory=dict)


def read_report(path: Path, operators: Collection[str]) -> list[MutantRow]:
    """A report with no mutants names no operator, so one of `operators` is looked for in its path."""
    report = _load(path)
    stats = report.time_stats
    parts = [stats.get(key) for key in ("create_target_ast", "create_mutant_module", "run_tests_with_mutant")]
    whole = stats.get("mutate_module")
    times = [test.time for test in report.tests if test.time is not None]
    job = MutantRow(
        " ".join(map(_module_name, report.targets)),
        " ".join(test.name for test in report.tests),
        report.number_of_tests,
        sum(times) if times else None,
        parts[0],
        parts[1],
        parts[2],
        None if whole is None else max(0.0, whole - sum(filter(None, parts))),
        whole,
        report.total_time,
    )
    if not report.mutations:
        words = re.findall(r"[A-Z]+", f"{path.absolute().parent.name} {path.stem}".upper())
        return [replace(job, operator=next((word for word in reversed(words) if word in operators), None))]
    return [
        replace(
            job,
            target=mutation.module or job.target,
            mutation_id=str(mutation.number),
            line_number=mutation.mutations[0].lineno,
            operator="+".join(change.operator for change in mutation.mutations),  # Several under --order.
            status=mutation.status,
            killer=mutation.killer,
            exception_traceback=traceback_cell(mutation.exception_traceback),
            number_of_tests_executed=mutation.tests_run,
            time_to_run_tests_on_mutated_module=mutation.time,
        )
        for mutation in report.mutations
    ]


def _module_name(target: str) -> str:
    """MutPy also takes a target by its path."""
    return target.removeprefix("./").removesuffix(".py").strip("/").replace("/", ".")


def _load(path: Path) -> _Report:
    text, remedy = read_text(path), "Give a file that 'mut.py --report FILE' wrote."
    try:
        report = msgspec.convert(yaml.load(text, _Loader), _Report, strict=False)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise UsageError(f"{path} is not valid YAML: {cause}. {remedy}") from None
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a whole report of MutPy: {error}. {remedy}") from None
    if not (report.targets and report.tests and all(each.mutations for each in report.mutations)):
        raise UsageError(f"{path} names no target, no test, or no operator of a mutant. {remedy}")
    return report
