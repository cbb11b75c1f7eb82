"""The counts and the scores of a study."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

import numpy as np
import pandas as pd

from murunner.study.records import Fate, LineRow, MutantRow, OperatorType, column_names
from murunner.study.tracebacks import is_assertion

JOB = column_names(MutantRow)[1:10]  # Less the target: one run of MutPy may have several.


@dataclass(frozen=True)
class Scores:
    """Percentages. None where there is nothing to divide by, or where coverage is unknown."""

    paper: float | None  # K / (N - I)
    covered: float | None  # K / (N - I - U)
    ours: float | None  # What `murunner mutate` prints.


@dataclass(frozen=True)
class Counts:
    mutants: int
    lines: int
    killed: int
    survived: int
    uncovered: int | None  # Survivors on lines that no test runs. None: coverage is unknown.
    incompetent: int
    unloadable: int  # Incompetent, but they compile, and the tests fail on importing them.
    timeout: int
    seconds: float | None

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Counts":
        mutants = rows[rows.status.notna()]
        survivors, incompetent = (mutants[mutants.status == f] for f in (Fate.SURVIVED, Fate.INCOMPETENT))
        return cls(
            len(mutants),
            len(mutants[["target", "line_number"]].dropna().drop_duplicates()),
            int((mutants.status == Fate.KILLED).sum()),
            len(survivors),
            None if survivors.covered.isna().any() else int((survivors.covered == 0).sum()),
            len(incompetent),
            int(incompetent.killer.notna().sum()),
            int((mutants.status == Fate.TIMEOUT).sum()),
            float(rows.seconds.sum()) if rows.seconds.notna().any() else None,
        )

    @property
    def scores(self) -> Scores:
        competent = self.mutants - self.incompetent
        return Scores(
            percent(self.killed, competent),
            None if self.uncovered is None else percent(self.killed, competent - self.uncovered),
            percent(self.killed + self.timeout + self.unloadable, competent + self.unloadable),
        )


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def subject_scores(rows: pd.DataFrame) -> Scores:
    """The paper's two are plain means over the operators that have mutants. Ours counts every mutant once."""
    each, whole = [Counts.of(group).scores for _, group in rows.groupby("operator")], Counts.of(rows)
    return Scores(
        mean(scores.paper for scores in each),
        None if whole.uncovered is None else mean(scores.covered for scores in each),
        whole.scores.ours,
    )


def line_coverage(lines: Iterable[LineRow]) -> dict[str, dict[int, bool]]:
    """For each subject, whether each line that counts is covered."""
    coverage: dict[str, dict[int, bool]] = {}
    for row in lines:
        own = coverage.setdefault(row.algorithm_full_name, {})
        if not row.excluded:
            own[row.line] = own.get(row.line, False) or row.covered
    return coverage


def frame(
    rows: Sequence[MutantRow], coverage: Mapping[str, Mapping[int, bool]], quantum: Collection[str]
) -> pd.DataFrame:
    """The collected columns, and `type`, `covered`, `by_assertion`, `job_size` and `seconds`."""
    names = column_names(MutantRow)
    data = pd.DataFrame(map(attrgetter(*names), rows), columns=names)
    numbers = [name for name in names if "time" in name or "number" in name]
    data[numbers] = data[numbers].astype(float)
    data["operator"] = [row.operator and row.operator.upper() for row in rows]
    data["type"] = np.where(data.operator.isin(quantum), OperatorType.QUANTUM, OperatorType.CLASSIC)
    # A line that belongs to no statement that counts is not known to be missed.
    data["covered"] = [
        float(coverage[row.target].get(row.line_number or 0, True)) if row.target in coverage else np.nan
        for row in rows
    ]
    data["by_assertion"] = [is_assertion(row.exception_traceback) for row in rows]
    # A job's times repeat on its rows, so each row takes its share.
    data["job_size"] = data.groupby(JOB, dropna=False).target.transform("size")
    data["seconds"] = data.total_time / data.job_size
    return data


def spearman(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    if len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    return float(pd.Series(xs).rank().corr(pd.Series(ys).rank()))


def kendall(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """Tau-b, which allows for ties. pandas would need SciPy for it."""
    across, up = (np.sign(np.subtract.outer(values, values)) for values in (xs, ys))
    untied = np.count_nonzero(across) * np.count_nonzero(up)
    return float((across * up).sum() / np.sqrt(untied)) if untied else None
