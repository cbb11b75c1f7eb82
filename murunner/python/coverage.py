"""Which tests can notice a change, and which of them to try first. Sets of tests are bits of an integer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from murunner.model import Mutant, Place, members
from murunner.python.survey import Lines, Survey

REMEMBERED = 4
TRUST = 1.5  # What a wider kind of mutants says of survival counts as so many of a narrower kind.
SUMS_KEPT = 4096


@dataclass(frozen=True)
class Reach:
    tests: int  # These run the changed lines, or may do so unseen.
    is_seen: bool  # Some test surely does.
    at_import: bool  # The change takes effect before any test.
    is_general: bool  # Any test could notice it.


class Coverage:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.tests = survey, survey.tests
        self.positions = {test.name: position for position, test in enumerate(self.tests)}
        self.retime({})
        self.everyone = (1 << len(self.tests)) - 1
        self.writers = self.bits(test.name for test in self.tests if test.writes)
        self.untold = self.bits(test.name for test in self.tests if test.writes and not test.change)
        self._blind = self.bits(test.name for test in self.tests if test.is_blind)
        self.unseeing = self.bits(test.name for test in self.tests if test.is_blind or test.read)
        self.parents = self.bits(test.name for test in self.tests if test.children)
        self._by_line = _by_line(test.lines for test in self.tests)
        self._in_children = _by_line(test.children.lines if test.children else {} for test in self.tests)
        self._readers = defaultdict[str, int](int)
        for position, test in enumerate(self.tests):
            for path in test.read:
                self._readers[path] |= 1 << position

    def bits(self, names: Iterable[str]) -> int:
        return sum(1 << self.positions[name] for name in set(names) if name in self.positions)

    def names(self, bits: int) -> list[str]:
        return [self.tests[position].name for position in members(bits)]

    def seconds(self, bits: int) -> tuple[float, float]:
        """Of CPU time and of the clock, whichever test may have to set up the shared fixtures."""
        (cpu, wall, _), shared = self._sums(bits), self.survey.shared_seconds
        return cpu + shared, wall + shared

    def cost(self, bits: int) -> float:
        return self._sums(bits)[2]

    def _add_up(self, bits: int) -> tuple[float, float, float]:
        tests = [self.tests[position] for position in members(bits)]
        return sum(t.cpu for t in tests), sum(t.wall for t in tests), sum(t.cost for t in tests)

    def retime(self, reports: Mapping[str, Mapping[str, float]]) -> None:
        for test in self.tests:
            if report := reports.get(test.name):
                test.cpu, test.wall = report["cpu"], report["wall"]
        self._sums = lru_cache(SUMS_KEPT)(self._add_up)  # Neighbours among the mutants have the same tests.

    def is_imported(self, path: str) -> bool:
        """Before any test."""
        return path in self.survey.imported or path in self.survey.read_at_import or self.survey.is_blind

    def is_read(self, path: str) -> bool:
        return bool(self._readers[path])

    def running(self, path: str, numbers: Collection[int] | None, with_children: bool = True) -> int:
        bits = 0
        for lines in (self._by_line[path], self._in_children[path])[: 1 + with_children]:
            for number in lines if numbers is None else numbers:
                bits |= lines.get(number, 0)
        return bits

    def reach(self, lines: Mapping[str, list[int] | None]) -> Reach:
        """`lines`: for each changed file those that must run for the change to matter; None for any."""
        survey, seen, unseen = self.survey, 0, self._blind
        at_import, is_general = survey.is_blind, False
        for path, numbers in lines.items():
            seen |= self.running(path, numbers)
            unseen |= self._readers[path]
            at_import |= _meets(numbers, survey.imported.get(path)) or path in survey.read_at_import
            is_general |= _meets(numbers, survey.shared.get(path))
            is_general |= numbers is None and bool(self.running(path, None))
        is_general |= at_import or (survey.is_entangled and bool(seen | unseen))
        return Reach(seen | unseen, is_general or bool(seen | self._blind), at_import, is_general)


def _by_line(tests: Iterable[Lines]) -> Mapping[str, Mapping[int, int]]:
    found = defaultdict[str, defaultdict[int, int]](lambda: defaultdict(int))
    for position, test in enumerate(tests):
        bit = 1 << position
        for path, numbers in test.items():
            lines = found[path]
            for number in numbers:
                lines[number] |= bit
    return found


def _meets(wanted: list[int] | None, run: list[int] | None) -> bool:
    return run is not None and (wanted is None or not set(wanted).isdisjoint(run))


class Ranking:
    """Killers of a mutant's neighbours come first; then quick tests, with the cases of each spread out."""

    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        self._killers: dict[object, list[int]] = {}
        self._kills = Counter[int]()
        self._judged, self._survived = Counter[object](), Counter[object]()  # By kind of mutant.
        self._hits = self._misses = 0  # Of guesses that got to tests which had not killed before.
        cases = Counter[str]()
        self._cost = []
        for test in coverage.tests:
            cases[function := test.name.partition("[")[0]] += 1
            self._cost.append(test.cost * cases[function])

    @staticmethod
    def _neighbourhoods(place: Place) -> list[object]:
        return [(place.class_name, place.line), (place.class_name, place.method)]

    @staticmethod
    def _kinds(mutant: Mutant) -> list[object]:
        """From the widest to the narrowest."""
        place, operator = mutant.place, mutant.operator
        function, line = (place.class_name, place.method), (place.class_name, place.line)
        return [(place.class_name, not place.method, operator), function, (*function, operator), line]

    def odds(self, mutant: Mutant) -> float:
        """Of a kill against survival, going by mutants like it. At most 1."""
        share = 0.0
        for kind in self._kinds(mutant):
            share = (self._survived[kind] + TRUST * share) / (self._judged[kind] + TRUST)
        return (1 - share) / share if share > 0.5 else 1.0

    def learn(self, mutant: Mutant, killer: str) -> None:
        """`killer` is empty for a survivor."""
        place = mutant.place
        self._judged.update(self._kinds(mutant))
        self._survived.update(() if killer else self._kinds(mutant))
        if (position := self._coverage.positions.get(killer)) is not None:
            self._kills[position] += 1
            for key in self._neighbourhoods(place):
                others = (other for other in self._killers.get(key, ()) if other != position)
                self._killers[key] = [position, *others][:REMEMBERED]

    def guessed(self, tests: Sequence[str], has_killed: bool) -> None:
        """These have run in a guess."""
        telling = tests[-1:] if has_killed else tests
        if any(not self._kills[self._coverage.positions[test]] for test in telling):
            self._hits, self._misses = self._hits + has_killed, self._misses + (not has_killed)

    def promise(self, position: int) -> float:
        """Up to 1: how far it pays to try this test, after those that have killed before have passed."""
        return 1.0 if self._kills[position] else min(1.0, (self._hits + 1) / (self._misses + 1))

    def ranked(self, place: Place, bits: int) -> list[int]:
        known = [
            p for key in self._neighbourhoods(place) for p in self._killers.get(key, ()) if bits >> p & 1
        ]
        rest = sorted(members(bits), key=lambda p: self._cost[p] / (1 + self._kills[p]))
        return list(dict.fromkeys([*known, *rest]))
