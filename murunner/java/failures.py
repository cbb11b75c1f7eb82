"""What the text of a Java failure tells, in either engine."""

import re

from murunner.model import Cause

# Two JVMs wanted the same port or lock. That says nothing about the mutant.
CLASH = re.compile(r"BindException|Address already in use|OverlappingFileLockException")
# A test's own time limit, which a busy machine can trip.
OVERDUE = re.compile(r"TimedOutException|TimeoutException|exceeded timeout|timed out after")
ASSERTED = re.compile(
    r"\S+: (org\.opentest4j\.|org\.mockito\.exceptions\.verification\.|[\w.$]*(Assertion|ComparisonFailure))"
)
EXHAUSTED = re.compile(r"(?:java\.lang\.OutOfMemoryError: |Java heap space|Requested array size exceeds).*")


def _headline(failure: str) -> str:
    return " ".join(failure.split("\n\tat ")[0].split())[:300]


def kill_reason(test: str, failure: str) -> str:
    return f"{test}: {_headline(failure)}"


def cause_of(reason: str) -> Cause:
    """From what `kill_reason` gives, or any other reason for a kill."""
    return Cause.ASSERTION if ASSERTED.match(reason) else Cause.ERROR


def root_cause(failure: str) -> str:
    return _headline(failure.rpartition("\nCaused by: ")[2])
