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
Lines = dict[str, list[int]]  # By file. A negative one: the defaults of the function there were read.


class Children(msgspec.Struct, array_like=True):
    """The Pythons that a test has started, and that we have traced."""

    lines: Lines
    text: str | None  # What they ran besides the project's modules and libraries. None if we cannot tell.


class Test(msgspec.Struct, array_like=True):
    name: str
    cpu: float  # Under the tracer, until a control has timed it without.
    wall: float
    lines: Lines  # Without those of shared fixtures.
    course: str  # Equal for two runs that took the same lines and drew the same numbers.
    writes: bool  # It leaves something that a later test could read.
    change: str  # A digest of that, if it can be put into words.
    is_blind: bool  # It may run lines that we do not see, as in a process that was not traced.
    read: list[str]  # Sources that it reads as text.
    children: Children | None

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
    is_quiet: bool  # No shared fixture changes what was there, or makes a temporary file.
    batches: bool  # Ordinary tests ran without pytest's hooks round each.
    tables: dict[str, str]  # Parametrised tests whose cases we can make, with a digest of their rows.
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


def truly_run(lines: Lines) -> Lines:
    return {path: run for path, numbers in lines.items() if (run := [n for n in numbers if n > 0])}


def course_of(report: Message) -> str:
    return digest(repr((truly_run(merged(report["lines"])), report["draws"])))


def _test(name: str, report: Message) -> Test:
    started, children = report["children"], None
    is_blind = report["is_blind"] or any(child["is_blind"] for child in started)
    read = sorted({*report["read"], *(path for child in started for path in child.get("read", ()))})
    if started and not is_blind:
        texts = [child["text"] for child in started]
        text = None if None in texts else "\n".join(texts)
        children = Children(merged(child["lines"] for child in started), text)
    return Test(
        name=name,
        cpu=report["cpu"],
        wall=report["wall"],
        lines=merged(report["lines"]),
        course=course_of(report),
        writes=report["writes"],
        change=report["change"],
        is_blind=is_blind,
        read=read,
        children=children,
    )


def take_survey(
    grounds: Grounds, confinement: Confinement, limit: Limit, batches: bool, follows: bool
) -> tuple[Survey | None, Outcome]:
    """No survey if the tests did not get to their end. The outcome includes that of collecting them."""
    with closing(Bench(grounds, confinement, limit, "survey", batches=batches, follows=follows)) as bench:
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
    tests = [_test(name, report) for name, report in outcome.reports.items()]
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
        is_quiet=after["is_quiet"],
        batches=batches,
        tables=began.said.get("tables", {}).get("digests", {}),
        is_late=before["is_late"],
        libraries=before["libraries"] + after["libraries"],
        patterns=[tuple(row) for row in after["patterns"]],
        outlines={path: [tuple(row) for row in rows] for path, rows in after["outlines"].items()},
    )
    return survey, outcome
