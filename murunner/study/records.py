"""The CSV files of a study. Each class is one row, and its fields are the columns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from murunner.reports.text import spreadsheet


@dataclass(frozen=True, slots=True)
class SubjectRow:
    algorithm_name: str
    algorithm_full_name: str
    test_suite_full_name: str  # Several are joined by spaces.

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(self.test_suite_full_name.split())


class OperatorType(StrEnum):
    CLASSIC = "classic"
    QUANTUM = "quantum"


@dataclass(frozen=True, slots=True)
class OperatorRow:
    mutation_operator_description: str
    mutation_operator_id: str
    mutation_operator_type: OperatorType


@dataclass(frozen=True, slots=True)
class GateRow:
    gate: str
    equivalent_gate: str


@dataclass(frozen=True, slots=True)
class LineRow:
    algorithm_full_name: str
    test_suite_full_name: str
    number_of_tests: int
    number_of_tests_skipped: int
    file: str
    statement: int  # Its first line.
    line: int
    covered: bool
    excluded: bool


class Fate(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    INCOMPETENT = "incompetent"
    TIMEOUT = "timeout"


@dataclass(frozen=True, slots=True)
class MutantRow:
    """The first ten fields describe the job. A job with no mutants has one row, with no status."""

    target: str
    test: str
    number_of_tests: int | None = None
    time_to_run_tests_on_non_mutated_code: float | None = None
    time_to_create_targets_ast: float | None = None
    time_to_create_mutated_modules: float | None = None
    time_to_run_tests_on_mutated_modules: float | None = None
    time_to_generate_mutated_asts: float | None = None
    time_to_mutate_module: float | None = None
    total_time: float | None = None
    mutation_id: str | None = None
    line_number: int | None = None
    operator: str | None = None
    status: Fate | None = None
    killer: str | None = None
    exception_traceback: str | None = None
    number_of_tests_executed: int | None = None
    time_to_run_tests_on_mutated_module: float | None = None

    def __post_init__(self) -> None:
        if self.mutation_id and not self.status:
            raise ValueError(f"mutant {self.mutation_id} has no status")
        if self.status and not self.operator:
            raise ValueError("the mutant has no operator")


def column_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def as_csv(kind: type, rows: Iterable[Any]) -> bytes:
    names = column_names(kind)
    return spreadsheet([names, *([cell(getattr(row, name)) for name in names] for row in rows)])


def cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return "NA" if value is None else int(value) if isinstance(value, bool) else value
