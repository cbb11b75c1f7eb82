"""Rows and files for the tests of studies."""

import csv
from pathlib import Path

from murunner.study.records import Fate, LineRow, MutantRow

ROOT = Path(__file__).parents[2]
# Written by MutPy 0.6.1 on Python 3.7, for a module `calc` with three tests.
MUTPY = Path(__file__).with_name("mutpy")
ASSERTED = "Traceback (most recent call last):\\n  File t.py\\nAssertionError: 1 != 2"
RAISED = "Traceback (most recent call last):\\n  File t.py\\nKeyError: 1"
FATES = {"k": Fate.KILLED, "e": Fate.KILLED, "s": Fate.SURVIVED, "t": Fate.TIMEOUT}


def job(target, operator, mutants, seconds=1.0):
    """`mutants` is like "k1 s2": a letter and a line.

    Killed by an assertion or an error, survived, timeout; incompetent on importing or on compiling.
    """
    times = (target, f"test_{target}", 3, 0.5, 0.01, 0.02, 0.3, 0.04, 0.4, seconds)
    rows = []
    for number, (letter, *line) in enumerate(mutants.split(), 1):
        killer = "test_it" if letter in "kei" else None
        traceback = {"k": ASSERTED, "e": RAISED}.get(letter)
        fate = FATES.get(letter, Fate.INCOMPETENT)
        rows.append(
            MutantRow(*times, str(number), int("".join(line)), operator, fate, killer, traceback, number, 0.1)
        )
    return rows or [MutantRow(*times, operator=operator)]


def lines(target, covered, missed=()):
    return [
        LineRow(target, f"test_{target}", 3, 0, f"{target}.py", line, line, line in covered, False)
        for line in sorted([*covered, *missed])
    ]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
