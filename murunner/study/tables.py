"""What the tables of a study hold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from murunner.study.records import LineRow, OperatorType
from murunner.study.scores import Counts, Scores, line_coverage, mean, percent, subject_scores
from murunner.study.typeset import Column, Section, Table, Value

PAPER = "K/(N\N{MINUS SIGN}I)"
COVERED = "K/(N\N{MINUS SIGN}I\N{MINUS SIGN}U)"
SYMBOLS = (
    "N is the number of mutants, K the killed, I the incompetent, and U the survivors on lines that no test "
    f"runs. Timeouts are no kills in {PAPER} and {COVERED}, the scores of Fortunato, Campos and Abreu (2022)"
)
OURS = "murunner's score also counts timeouts and failed imports as detected"
COUNTS = (
    Column("mutants", "Mutants"),
    Column("mutated_lines", "Lines"),
    Column("killed", "Killed"),
    Column("survived", "All", "Survived"),
    Column("survived_covered", "Covered", "Survived"),
    Column("survived_not_covered", "Uncovered", "Survived"),
    Column("incompetent", "Incomp."),
    Column("timeout", "Timeout"),
    Column("paper_score", PAPER, "Score (%)"),
    Column("paper_score_on_covered_lines", COVERED, "Score (%)"),
    Column("murunner_score", "murunner", "Score (%)"),
    Column("seconds", "Time (s)"),
)


def count_cells(counts: Counts, scores: Scores) -> list[Value]:
    covered = None if counts.uncovered is None else counts.survived - counts.uncovered
    return [
        *(counts.mutants, counts.lines, counts.killed, counts.survived, covered, counts.uncovered),
        *(counts.incompetent, counts.timeout, scores.paper, scores.covered, scores.ours, counts.seconds),
    ]


def by_type(data: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """The rows of each type of operator that has mutants."""
    groups = [(str(kind), data[data.type == kind]) for kind in OperatorType]
    return [(kind, rows) for kind, rows in groups if rows.status.notna().any()]


def _average(rows: Sequence[Sequence[Value]]) -> list[Value]:
    columns = list(zip(*rows, strict=True))[1:]
    return ["Average", *(mean(value for value in each if not isinstance(value, str)) for each in columns)]


def subjects_table(data: pd.DataFrame, lines: Sequence[LineRow], names: Mapping[str, str]) -> Table:
    coverage = line_coverage(lines)
    tests = {row.algorithm_full_name: row.number_of_tests for row in lines}
    jobs = data.drop_duplicates(["target", "operator"]).groupby("target")
    counted = jobs.number_of_tests.max().dropna().astype(int).to_dict()
    seconds = jobs.time_to_run_tests_on_non_mutated_code.mean().dropna().to_dict()
    rows: list[list[Value]] = []
    for target, name in names.items():
        own = coverage.get(target, {})
        covered = percent(sum(own.values()), len(own))
        rows.append(
            [name, len(own) or None, tests.get(target, counted.get(target)), seconds.get(target), covered]
        )
    columns = [
        Column("subject", "Subject", is_text=True),
        Column("lines", "Lines"),
        Column("tests", "Tests"),
        Column("test_seconds", "Test time (s)", decimals=2),
        Column("coverage", "Coverage (%)", decimals=2),
    ]
    caption = (
        "Lines are the physical lines of statements, and coverage is the share of them that the tests run."
    )
    return Table("subjects", "Subjects", caption, columns, [Section("", rows, _average(rows))])


def per_subject(data: pd.DataFrame, names: Mapping[str, str]) -> Table:
    sections = []
    for kind, typed in by_type(data):
        groups = dict(list(typed.groupby("target")))
        rows: list[list[Value]] = [
            [name, *count_cells(Counts.of(groups[target]), subject_scores(groups[target]))]
            for target, name in names.items()
            if target in groups and groups[target].status.notna().any()
        ]
        sections.append(Section(kind, rows, _average(rows)))
    caption = (
        f"{SYMBOLS}; each is the plain mean over the operators that have mutants. {OURS}, over all mutants."
    )
    columns = [Column("subject", "Subject", is_text=True), *COUNTS]
    return Table("table2-subjects", "Mutants per subject", caption, columns, sections)


def per_operator(data: pd.DataFrame) -> Table:
    def row(name: str, rows: pd.DataFrame) -> list[Value]:
        counts = Counts.of(rows)
        return [name, *count_cells(counts, counts.scores)]

    sections = [
        Section(kind, [row(str(name), rows) for name, rows in typed.groupby("operator")], row("Total", typed))
        for kind, typed in by_type(data)
    ]
    caption = f"{SYMBOLS}, here over the mutants of all subjects. {OURS}."
    columns = [Column("operator", "Operator", is_text=True), *COUNTS]
    return Table("table3-operators", "Mutants per operator", caption, columns, sections)
