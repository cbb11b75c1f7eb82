"""The column `exception_traceback`, which alone tells a kill by an assertion from one by an error."""

import re

from murunner.model import Cause

LONGEST = 4000
BREAK = "\\n"
PYTHON_START = "Traceback (most recent call last):"
# What JUnit, TestNG, Mockito, unittest and pytest raise for a failed check.
ASSERTION = re.compile(
    r"(?:E +)?(?:[\w$]+\.)*(?:\w*Assertion\w*Error|\w*Comparison(?:Compact)?Failure|\w*MultipleFailuresError"
    r"|Failed|verification\.[\w.]+)(?::|$)|E +assert "
)
VERDICTS = {"Killed by an AssertionError:": True, "Killed by an error:": False}


def traceback_cell(text: str | None, cause: Cause | None = None) -> str | None:
    """On one line. A long one keeps both ends, since Java names the exception first and Python last."""
    text, half = (text or "").strip(), LONGEST // 2
    if len(text) > LONGEST:
        text = f"{text[:half]}\n...\n{text[-half:]}"
    cell = BREAK.join(text.splitlines())
    # The engine saw the exception itself, whose name may hide that it is an assertion, or the reverse.
    if cause and is_assertion(cell) != (asserted := cause is Cause.ASSERTION):
        cell = next(line for line, means in VERDICTS.items() if means == asserted) + BREAK + cell
    return cell or None


def is_assertion(cell: str | None) -> bool:
    """By the exception that ended the test, and not by those that led to it."""
    lines = (cell or "").split(BREAK)
    if lines[0] in VERDICTS:
        return VERDICTS[lines[0]]
    if PYTHON_START in lines:
        last = lines[len(lines) - lines[::-1].index(PYTHON_START) :]
        lines = [line for line in last if not line.startswith((" ", "..."))][:1]
    elif frames := [number for number, line in enumerate(lines) if line.lstrip().startswith("at ")]:
        lines = lines[: frames[0]]
    return any(map(ASSERTION.match, lines))
