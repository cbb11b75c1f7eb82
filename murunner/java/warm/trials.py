"""Running units of one suite with one mutant, and reading what they did to the state around them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from murunner.engine.baseline import Reliability
from murunner.engine.protocol import Crowded
from murunner.errors import MurunnerError
from murunner.java.warm.bench import Bench
from murunner.java.warm.coverage import Coverage, state_of
from murunner.java.warm.effects import Effect
from murunner.java.warm.messages import Failure, Loader, Order, Segment, Trial


@dataclass
class Knowledge(Reliability):
    """What the judges of a run learn about its tests."""

    needs_all_before: int = 0  # Units that depend on earlier ones in a way that we cannot see.
    controls: Counter[int] = field(default_factory=Counter)  # Unmutated passes, by unit.
    # Seconds that a set of units takes in a new loader beyond its baseline, as with a slow initialiser.
    start_up: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Variant:
    """The mutant, as a worker applies it."""

    switch: int = -1
    overrides: Mapping[tuple[str, str], bytes] = field(default_factory=dict)
    files: Mapping[str, bytes | None] = field(default_factory=dict)


ORIGINAL = Variant()


@dataclass
class Trials:
    bench: Bench
    coverage: Coverage
    knowledge: Knowledge
    suite: int
    variant: Variant
    timeout: float | None
    fail_fast: bool
    alone: bool
    careful: bool  # Each trial gets a new JVM, since something went wrong in a used one.
    hits: set[int] = field(default_factory=set)
    executed: set[str] = field(default_factory=set)
    knows_all_hits: bool = True
    consulted: set[int] = field(default_factory=set)  # Probes whose tests were added on the way.
    log: str = ""
    by_chance: bool = False  # A test took part that may go another way next time.

    @property
    def shares_loader(self) -> bool:
        return not (self.careful or self.bench.modes[self.suite].system_loader)

    @property
    def everything(self) -> int:
        return self.coverage.suites[self.suite]

    def run(
        self,
        numbers: list[int],
        loader: Loader,
        variant: Variant,
        counted: bool = False,
        patient: bool = False,
    ) -> Trial:
        """`counted`: stop a unit that loops suspiciously. `patient`: with the time of the whole suite."""
        timed = self.everything if patient else sum(1 << number for number in numbers)
        limit = self.coverage.limit(
            timed, self.knowledge.start_up.get(timed, 0.0), None if patient else self.timeout
        )
        classes = self.coverage.classes_to_run(numbers)
        self.bench.workspace.hold(variant.files)
        fail_fast = self.fail_fast and variant is not ORIGINAL
        order = Order(classes, loader, limit, variant.switch, variant.overrides, fail_fast, counted)
        trial = self.bench.run(self.suite, order, new_jvm=self.careful)
        if trial.short_of_memory:
            raise MurunnerError(trial.timeout or "The system killed the worker.") if self.alone else Crowded
        if variant is not ORIGINAL:
            self.log = trial.log or self.log
            self.knows_all_hits &= bool(trial.segments or trial.stopped_after)
            self.hits.update(trial.stopped_after, *(segment.hits for segment in trial.segments))
            for segment in trial.segments:
                self.executed.update(segment.passed, (failure.test for failure in segment.failures))
            self.by_chance |= not self.knowledge.flaky.isdisjoint(self.executed)
        return trial

    def units_of(self, *segments: Segment) -> int:
        units = 0
        for segment in segments:
            units |= self.coverage.units_of(self.suite, segment)
        return units

    def failures(self, segment: Segment) -> list[Failure]:
        return [failure for failure in segment.failures if failure.test not in self.knowledge.ignored]

    def closed(self, units: int) -> int:
        """With the units that have to run before them."""
        units = self.coverage.with_predecessors(units)
        return units | self.up_to(units & self.knowledge.needs_all_before)

    def up_to(self, units: int) -> int:
        return self.everything & ((1 << units.bit_length()) - 1)

    def known_witnesses(self, units: int) -> int:
        """Those that the baseline already points to, which saves a second trial."""
        coverage, found = self.coverage, 0
        for effect, sources in (
            (Effect.HIDDEN_STATE, coverage.hidden),
            (Effect.FILES, coverage.writing_files),
        ):
            if first := units & sources & -(units & sources):
                found |= coverage.of(effect) & -first
                self.consulted.add(effect.value)
        return found & self.everything

    def witnesses(self, trial: Trial, segment: Segment) -> int:
        """The units that may notice what this segment left behind, even if they never run the mutant."""
        coverage, effects, own = self.coverage, segment.effects, self.units_of(segment)
        later = -(own & -own) & ~own
        # What a fixture did in the baseline is credited to all its units, so one unit does not speak for it.
        channels = {
            Effect.HIDDEN_STATE: Effect.HIDDEN_STATE in effects or not own & ~coverage.hidden,
            Effect.FILES: (trial.left_files and segment.may_write) or not own & ~coverage.writing_files,
            Effect.SEES_THREADS: Effect.CHANCE in effects,
        }
        probes = [effect.value for effect, used in channels.items() if used]
        units = later if trial.left_threads else later & coverage.of(*probes)
        for probe in self._diverged(segment):
            probes.append(probe)
            units |= later if probe == Effect.SETTINGS else coverage.of(probe)
        self.consulted.update(probes)
        return units & self.everything

    def _diverged(self, segment: Segment) -> Iterator[int]:
        """The fields that this segment found or left other than it did in the baseline."""
        found, expected = state_of(segment), self.coverage.expected(self.suite, segment)
        if found != expected:
            for probe in found.keys() | expected.keys():
                ours, theirs = found.get(probe), expected.get(probe)
                if ours != theirs and (ours or (theirs and theirs[0] != theirs[1])):
                    yield probe

    def diverges(self, segment: Segment) -> bool:
        return next(self._diverged(segment), None) is not None

    def began_as_in_build(self, trial: Trial, segment: Segment) -> bool:
        """Whether the unit found the static state that the build gives it, and used none hidden from us."""
        coverage = self.coverage
        if self.units_of(segment) & coverage.hidden or Effect.HIDDEN_STATE in segment.effects:
            return False
        for part in trial.segments[: trial.segments.index(segment) + 1]:
            expected = coverage.expected(self.suite, part)
            is_own = part.top == segment.top and part.key in ("", segment.key)
            for probe, (before, after) in state_of(part).items():
                if probe not in coverage.watched or probe == Effect.SETTINGS:
                    # Nobody reports reading these, so any unusual change before it counts.
                    if part is not segment and expected.get(probe) != (before, after):
                        return False
                elif is_own and before and before != expected.get(probe, (0, 0))[0]:
                    return False
        return True
