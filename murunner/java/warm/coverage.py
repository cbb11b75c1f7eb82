"""Which tests reach which code, and which are tied together by static state. Sets of units are bit sets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import TypeVar

import msgspec

from murunner.engine.limits import Limit
from murunner.java.warm.effects import Effect
from murunner.java.warm.image import Image
from murunner.java.warm.messages import Segment, Trial
from murunner.model import members, packed

Key = TypeVar("Key")
State = dict[int, tuple[int, int]]


def state_of(segment: Segment) -> State:
    state = {field: (before, after) for field, before, after in segment.state}
    return state | {Effect.SETTINGS.value: (0, segment.settings_change)} if segment.settings_change else state


class Unit(msgspec.Struct, array_like=True, frozen=True):
    """The least that is run alone: a test method with all its cases, or a class that must stay whole."""

    suite: int
    top: str  # The class that Surefire was given.
    key: str  # Empty for what that class does outside its units.
    name: str
    seconds: float
    cpu: float
    rounds: int
    state: State


@dataclass(frozen=True)
class Coverage:
    units: list[Unit]  # In the order of the build.
    fixtures: list[Unit]
    covering: dict[int, bytes]  # By probe.
    in_initialisers: frozenset[int]
    escaped: frozenset[str]
    in_container: bytes
    file_writers: bytes  # Units that changed a file, or whose fixture did.
    passed: dict[str, int]  # Cases, by test.

    def of(self, *probes: int) -> int:
        units = 0
        for probe in probes:
            units |= int.from_bytes(self.covering.get(probe, b""), "little")
        return units

    def reading_files(self, image: Image, classes: Sequence[str]) -> int:
        """The units that meet these classes on disk, where no probe tells what they do with them."""
        if self.escaped.intersection(classes):
            return (1 << len(self.units)) - 1
        probes = [image.probes[name] for name in classes if name in image.probes]
        scanning = self.of(Effect.CLASS_PATH) & self.of(Effect.FILES, Effect.LIBRARY)
        return self.of(Effect.PROCESS, Effect.INSPECTS, *probes) | scanning if classes else 0

    @cached_property
    def _fixtures(self) -> dict[tuple[int, str], Unit]:
        return {(fixture.suite, fixture.top): fixture for fixture in self.fixtures}

    @cached_property
    def numbers(self) -> dict[tuple[int, str, str], int]:
        return {(unit.suite, unit.top, unit.key): number for number, unit in enumerate(self.units)}

    @cached_property
    def suites(self) -> dict[int, int]:
        return self._grouped((unit.suite, number) for number, unit in enumerate(self.units))

    @cached_property
    def classes(self) -> dict[tuple[int, str], int]:
        return self._grouped(((unit.suite, unit.top), number) for number, unit in enumerate(self.units))

    @staticmethod
    def _grouped(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
        groups: dict[Key, int] = defaultdict(int)
        for key, number in pairs:
            groups[key] |= 1 << number
        return dict(groups)

    def fixture(self, unit: Unit) -> Unit:
        return self._fixtures[unit.suite, unit.top]

    def expected(self, suite: int, segment: Segment) -> State:
        if not segment.key:
            return self._fixtures[suite, segment.top].state
        return self.units[self.numbers[suite, segment.top, segment.key]].state

    def units_of(self, suite: int, segment: Segment) -> int:
        return (
            1 << self.numbers[suite, segment.top, segment.key]
            if segment.key
            else self.classes[suite, segment.top]
        )

    @cached_property
    def watched(self) -> frozenset[int]:
        """The fields that tests change."""
        return frozenset(field for part in (*self.units, *self.fixtures) for field in part.state)

    @cached_property
    def settled_values(self) -> dict[int, set[int]]:
        """The values of each field that takes only a few, such as a lazy singleton."""
        values = defaultdict[int, set[int]](set)
        for part in (*self.units, *self.fixtures):
            for field, pair in part.state.items():
                values[field].update(pair)
        return {field: seen for field, seen in values.items() if len(seen) <= 3 and 0 not in seen}

    @cached_property
    def writing_files(self) -> int:
        return int.from_bytes(self.file_writers, "little")

    @cached_property
    def hidden(self) -> int:
        """The units that use state which we cannot look into."""
        return int.from_bytes(self.in_container, "little") | self.of(Effect.HIDDEN_STATE)

    @cached_property
    def stateful(self) -> int:
        """The units that depend on what ran before them."""
        units = self.hidden
        for number, unit in enumerate(self.units):
            if any(before for part in (unit, self.fixture(unit)) for before, _ in part.state.values()):
                units |= 1 << number
        return units

    @cached_property
    def _predecessors(self) -> dict[int, int]:
        """Per unit, the earlier ones that gave the fields it reads their values, and theirs in turn."""
        found: dict[int, int] = {}
        for suite in self.suites:
            history = _History()
            for (its_suite, top), units in self.classes.items():
                if its_suite == suite and units:
                    fixture = self._fixtures[suite, top].state
                    for_all = history.sources(fixture)
                    history.hand_over(fixture)
                    for number in members(units):
                        state = self.units[number].state
                        found[number] = for_all | history.sources(state)
                        history.record(state, found[number] | 1 << number)
                    history.record(fixture, found[number] | 1 << number, always=True)
        return {number: earlier for number, earlier in found.items() if earlier}

    @cached_property
    def _dependent(self) -> int:
        return sum(1 << number for number in self._predecessors)

    def with_predecessors(self, units: int) -> int:
        """Adds the earlier units that set up the state which these find in the build."""
        container = int.from_bytes(self.in_container, "little")
        for suite in self.suites.values():
            units |= container & suite if units & suite & container else 0
        return reduce(or_, (self._predecessors[number] for number in members(units & self._dependent)), units)

    def seconds(self, units: int) -> float:
        return self._times(units)[1]

    @cached_property
    def _suite_times(self) -> dict[int, tuple[float, float]]:
        return {units: self._times(units) for units in self.suites.values()}

    def _times(self, units: int) -> tuple[float, float]:
        parts = [self.units[number] for number in members(units)]
        parts += {unit.top: self.fixture(unit) for unit in parts}.values()
        return sum(part.cpu for part in parts), sum(part.seconds for part in parts)

    def limit(self, units: int, start_up: float, chosen: float | None) -> Limit:
        cpu, wall = self._suite_times.get(units) or self._times(units)
        return Limit.after(cpu + start_up, wall + start_up, chosen)

    def classes_to_run(self, numbers: Iterable[int]) -> list[tuple[str, dict[str, int]]]:
        """With an allowance of loop rounds, past which a unit is suspected of running away."""
        classes: dict[str, dict[str, int]] = {}
        for unit in (self.units[number] for number in numbers):
            units = classes.setdefault(unit.top, {})
            for part in (self.fixture(unit), unit):
                units[part.key] = 3 * part.rounds + 100_000
        return list(classes.items())


class _History:
    """Follows the static state through one suite: each field's value, and the units that made it."""

    def __init__(self) -> None:
        self._values: dict[int, int] = {}
        self._makers: dict[int, int] = defaultdict(int)

    def sources(self, state: State) -> int:
        units = self._makers[Effect.SETTINGS]
        for field, (before, _) in state.items():
            if before and self._values.setdefault(field, before) != before:
                # Changed by way of another field that leads to the same object.
                self._values[field], self._makers[field] = before, reduce(or_, self._makers.values())
            units |= self._makers[field] if before else 0
        return units

    def hand_over(self, fixture: State) -> None:
        """What a class sets up for its units comes with any one of them."""
        for field, (before, after) in fixture.items():
            if before != after and field != Effect.SETTINGS:
                self._values.pop(field, None)
                self._makers[field] = 0

    def record(self, state: State, units: int, always: bool = False) -> None:
        for field, (before, after) in state.items():
            if before != after and (always or field == Effect.SETTINGS or self._values.get(field) != after):
                # A unit may have changed it since the set-up did, so no value is sure.
                self._values[field] = 0 if always and self._makers[field] else after
                self._makers[field] = units | (self._makers[field] if always else 0)


def measure(image: Image, surveys: Sequence[Trial]) -> Coverage:
    """From one survey per suite, in which every field was watched."""
    segments = [(suite, segment) for suite, trial in enumerate(surveys) for segment in trial.segments]
    changing = {
        field for _, s in segments for field, (before, after) in state_of(s).items() if before != after
    }
    units: list[Unit] = []
    fixtures: list[Unit] = []
    covering, passed = defaultdict[int, int](int), defaultdict[str, int](int)
    classes = defaultdict[tuple[int, str], int](int)
    writing = 0
    for suite, s in sorted(
        segments, key=lambda pair: not pair[1].key
    ):  # Fixtures last, when their units are known.
        state = {field: values for field, values in state_of(s).items() if field in changing}
        mask = 1 << len(units) if s.key else classes[suite, s.top]
        (units if s.key else fixtures).append(
            Unit(suite, s.top, s.key, s.name, s.seconds, s.cpu, s.rounds, state)
        )
        classes[suite, s.top] |= mask
        writing |= mask * s.changed_files
        for probe in s.hits:
            covering[probe] |= mask
        for test, count in s.passed.items():
            passed[test] += count
    initialisers = defaultdict[int, set[int]](set)
    for probe, hits in (item for trial in surveys for item in trial.initialisers.items()):
        initialisers[probe].update(hits)
    _credit_initialisers(image, initialisers, covering)
    contained = {name.replace("/", ".") for name in image.in_container}
    return Coverage(
        units,
        fixtures,
        {probe: packed(mask) for probe, mask in covering.items() if mask},
        frozenset(probe for hits in initialisers.values() for probe in hits),
        frozenset(name for trial in surveys for name in trial.escaped),
        packed(sum(mask for (_, top), mask in classes.items() if top in contained)),
        packed(writing),
        dict(passed),
    )


def _credit_initialisers(
    image: Image, initialisers: Mapping[int, set[int]], covering: dict[int, int]
) -> None:
    """An initialiser runs once, in whichever test comes first. Any that uses the class would have run it."""
    keys = list(image.probes)
    uses = {
        probe: [
            each
            for name in image.with_subtypes([keys[probe].partition(".")[0]])
            for each in image.probes_of[name]
        ]
        for probe in initialisers
    }
    credited: dict[int, int] = {}
    settled = False
    while not settled:  # One initialiser may use another class.
        settled = True
        for probe, hits in initialisers.items():
            users = 0
            for each in uses[probe]:
                users |= covering[each]
            if credited.get(probe) != users:
                credited[probe], settled = users, False
                for hit in hits:
                    covering[hit] |= users
