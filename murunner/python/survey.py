"""The survey: the unmutated tests, run in a fork with every line traced."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing

import msgspec

from murunner.engine.confinement import Confinement
from murunner.engine.limits import Limit
from murunner.files import digest
from murunner.python.bench import Bench, Order, Unfit
from murunner.python.grounds import Grounds
from murunner.python.worker import Message, Outcome

SHORT_WAIT = 0.08
Lines = dict[str, list[int]]


class Test(msgspec.Struct, array_like=True):
    name: str
    cpu: float  # Under the tracer, until a control has timed it without.
    wall: float
    lines: Lines  # Without those of shared fixtures.
    course: str  # Equal for two runs that took the same lines and drew the same numbers.
    writes: bool  # It leaves something that a later test could read.
    change: str  # A digest of that, if it can be put into words.
    is_blind: bool  # It may run lines that we do not see, as in a process of its own.
    read: list[str]  # Sources that it reads as text.

    @property
    def cost(self) -> float:
        """Seconds. A short wait is more likely a busy machine's doing than the test's."""
        return self.wall if self.wall > self.cpu + SHORT_WAIT else self.cpu


class Survey(msgspec.Struct, frozen=True):
    tests: list[Test]
    imported: Lines  # Run before any test.
    shared: Lines  # Run by fixtures that outlast a test.
    shared_seconds: float
    scan_seconds: float  # Of one look at what a test has left behind.
    read_at_import: list[str]
    is_blind: bool  # Importing the tests may run lines that we do not see.
    is_entangled: bool  # Tests may pass things on in ways that we do not follow, as through files.
    batches: bool  # Ordinary tests ran without pytest's hooks round each.
    is_late: bool  # A target was loaded before the origin.
    libraries: list[str]  # Imported after the origin.
    patterns: list[tuple[str, int]]  # The regular expressions that were compiled, with their flags.
    outlines: dict[str, list[tuple[str, int, int, int]]]  # Each function: name; first, body and last line.


def merged(parts: Iterable[Mapping[str, list[int]]]) -> Lines:
    lines = defaultdict[str, set[int]](set)
    for part in parts:
        for path, numbers in part.items():
            lines[path].update(numbers)
    return {path: sorted(numbers) for path, numbers in sorted(lines.items())}


def course_of(report: Message) -> str:
    return digest(repr((merged(report["lines"]), report["draws"])))


def take_survey(
    grounds: Grounds, confinement: Confinement, limit: Limit, batches: bool
) -> tuple[Survey | None, Outcome]:
    """No survey if the tests did not get to their end. The outcome includes that of collecting them."""
    with closing(Bench(grounds, confinement, limit, "survey", batches=batches)) as bench:
        try:
            began = bench.start()
        except Unfit as unfit:
            return None, Outcome(said={"unfit": {"reason": str(unfit)}})
        outcome = bench.run(Order(None, lines=True), limit)
    outcome.failures[:0] = began.failures
    outcome.said["collected"], outcome.loading = began.said["collected"], began.wall
    if "finished" not in outcome.said:
        return None, outcome
    before, after = began.said["imported"], outcome.said["finished"]
    tests = [
        Test(
            name,
            r["cpu"],
            r["wall"],
            merged(r["lines"]),
            course_of(r),
            r["writes"],
            r["change"],
            r["is_blind"],
            r["read"],
        )
        for name, r in outcome.reports.items()
    ]
    shared = (part for report in outcome.reports.values() for part in report["shared"])
    survey = Survey(
        tests=tests,
        imported=before["lines"],
        shared=merged([*shared, after["lines"]]),
        shared_seconds=after["shared_seconds"],
        scan_seconds=after["scan_seconds"] / max(1, len(tests)),
        read_at_import=before["read"],
        is_blind=before["is_blind"],
        is_entangled=after["is_entangled"] or outcome.left_files,
        batches=batches,
        is_late=before["is_late"],
        libraries=before["libraries"] + after["libraries"],
        patterns=[tuple(row) for row in after["patterns"]],
        outlines={path: [tuple(row) for row in rows] for path, rows in after["outlines"].items()},
    )
    return survey, outcome
