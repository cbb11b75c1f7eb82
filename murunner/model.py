"""What every part speaks of: mutants, verdicts and scores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    KILLED = "killed"
    TIMEOUT = "timeout"
    LIVE = "live"
    NO_COVERAGE = "no-coverage"
    COMPILE_ERROR = "compile-error"
    ERROR = "error"

    @property
    def detected(self) -> bool:
        return self in (Status.KILLED, Status.TIMEOUT)

    @property
    def undetected(self) -> bool:
        return self in (Status.LIVE, Status.NO_COVERAGE)

    def agrees_with(self, other: "Status") -> bool:
        """A mutant that fails one test and hangs another may be either; a clean build knows no coverage."""
        return self is other or (self.detected and other.detected) or (self.undetected and other.undetected)


class Cause(StrEnum):
    """How a mutant was killed."""

    ASSERTION = "assertion"
    ERROR = "error"  # Any other exception, an exit or a crash.
    IMPORT = "import"  # The mutated module itself no longer imports.


@dataclass(frozen=True, slots=True)
class Source:
    """An unmutated file. Its content is empty if a mutant adds it."""

    content: bytes
    encoding: str


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces bytes `start:end` of the file at `path`, which is relative to the project, with slashes."""

    path: str
    start: int
    end: int
    replacement: bytes


@dataclass(frozen=True, slots=True)
class Place:
    """Where a mutant is, in the terms of the compiled program. A supplied mutant names no method."""

    class_name: str
    line: int
    method: str = ""
    descriptor: str = ""


@dataclass(frozen=True, slots=True)
class Mutant:
    """The id is unique in a run and is also the name shown. There is at least one edit, and none overlap."""

    id: str
    operator: str
    edits: tuple[Edit, ...]
    place: Place
    description: str = ""

    def apply(self, sources: Mapping[str, Source]) -> dict[str, bytes]:
        """The content of each file that this mutant touches."""
        files: dict[str, bytes] = {}
        for edit in sorted(self.edits, key=lambda edit: (edit.start, edit.end), reverse=True):
            content = files.get(edit.path, sources[edit.path].content)
            files[edit.path] = content[: edit.start] + edit.replacement + content[edit.end :]
        return files


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    tests: int = 0
    fails: int = 0
    reason: str = ""
    killers: tuple[str, ...] = ()
    covering: bytes = b""  # Little-endian bit set over `Run.tests`; empty from the cold engine.
    log: str = ""
    seconds: float = 0.0
    engine: str = ""
    cause: Cause | None = None
    executed: int = 0  # The tests that ran until the verdict, each counted once.
    load_seconds: float = 0.0  # Putting the mutant in place, before any test.


@dataclass(frozen=True, slots=True)
class Score:
    counts: Mapping[Status, int]

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Score":
        return cls(Counter(verdict.status for verdict in verdicts))

    @property
    def detected(self) -> int:
        return sum(count for status, count in self.counts.items() if status.detected)

    @property
    def total(self) -> int:
        return self.detected + sum(count for status, count in self.counts.items() if status.undetected)

    @property
    def percent(self) -> float | None:
        return 100 * self.detected / self.total if self.total else None


@dataclass(frozen=True, slots=True)
class Shard:
    """Which part of a whole run this is, and what the other parts must have in common with it."""

    number: int
    count: int
    version: str
    commit: str
    content: dict[str, str]  # A digest of each file or folder at the top of the project.
    options: dict[str, str]  # A digest of each.
    whole: str  # A digest of the ids in all shards.
    positions: dict[str, int]  # Of its own mutants among those.
    flaky: tuple[str, ...] = ()
    finished: bool = False


@dataclass(frozen=True, slots=True)
class Run:
    """What holds for all mutants of one command."""

    command: str  # "run" or "mutate"
    language: str
    project: str  # The folder that the paths of edits start from.
    tests: tuple[str, ...] = ()  # `pkg.Class#method`, or `pkg.Class` where a class runs as a whole.
    matrix: bool = False
    notes: tuple[str, ...] = ()  # What the user should know: flaky tests, why the run went cold.
    baseline_tests: int = 0
    baseline_seconds: float = 0.0
    shard: Shard | None = None
    # By operator. The empty name has what they all share, such as parsing.
    generation_seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    run: Run
    sources: Mapping[str, Source]
    mutants: tuple[Mutant, ...]
    verdicts: Mapping[str, Verdict]  # By mutant id. An interrupted run lacks some.

    @property
    def complete(self) -> bool:
        return len(self.verdicts) == len(self.mutants)

    @property
    def score(self) -> Score:
        return Score.of(self.verdicts.values())

    def judged(self) -> list[tuple[Mutant, Verdict]]:
        return [(mutant, self.verdicts[mutant.id]) for mutant in self.mutants if mutant.id in self.verdicts]

    def covering_tests(self, verdict: Verdict) -> list[str]:
        return [self.run.tests[index] for index in members(int.from_bytes(verdict.covering, "little"))]


def members(bits: int) -> Iterator[int]:
    """The positions of the ones in a bit set, lowest first."""
    lowest = max((bits & -bits).bit_length() - 1, 0)  # In a large suite, the zeros below it are most digits.
    digits = bin(bits >> lowest)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield lowest + position
        position = digits.find("1", position + 1)


def packed(bits: int) -> bytes:
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")
