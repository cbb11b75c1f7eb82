"""Which test kills which mutant, and which tests kill nothing that the others do not."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from murunner.model import Results, Status, Verdict
from murunner.reports.text import spreadsheet


@dataclass(frozen=True)
class Kills:
    """The part that one test plays. Leaving out all tests that are not `needed` loses no kill."""

    test: str
    covered: int
    killed: int
    killed_alone: int
    needed: bool


def all_tests(results: Results) -> list[str]:
    """The tests of the baseline, then any other name under which a kill was recorded."""
    killers = (name for verdict in results.verdicts.values() for name in verdict.killers)
    return list(dict.fromkeys([*results.run.tests, *killers]))


def pairs(results: Results) -> bytes:
    """One row for each mutant and test that reaches it: a full grid would grow with their product."""
    return spreadsheet(_pairs(results))


def _pairs(results: Results) -> Iterator[tuple[str, str, str, str]]:
    yield "mutant", "status", "test", "kills"
    for mutant, verdict in results.judged():
        killers = set(verdict.killers)
        # After a timeout or an exit, nobody knows what the other tests would have said.
        other = "unknown" if verdict.status.detected and _cut_short(verdict) else "false"
        tests = dict.fromkeys([*verdict.killers, *results.covering_tests(verdict)])
        for test in tests:
            yield mutant.id, verdict.status, test, "true" if test in killers else other
        if not tests:
            yield mutant.id, verdict.status, "", ""


def _cut_short(verdict: Verdict) -> bool:
    return verdict.status is Status.TIMEOUT or not verdict.killers


def by_test(results: Results) -> bytes:
    header = ("test", "covered", "killed", "killed_alone", "kills_nothing_new")
    rows = [(k.test, k.covered, k.killed, k.killed_alone, str(not k.needed).lower()) for k in kills(results)]
    return spreadsheet([header, *rows])


def kills(results: Results) -> list[Kills]:
    victims: dict[str, set[str]] = {test: set() for test in all_tests(results)}
    covered: Counter[str] = Counter()
    for id_, verdict in results.verdicts.items():
        covered.update({*results.covering_tests(verdict), *verdict.killers})
        for test in verdict.killers:
            victims[test].add(id_)
    killers = Counter(id_ for ids in victims.values() for id_ in ids)
    needed = _cover(victims)
    return [
        Kills(test, covered[test], len(ids), sum(killers[id_] == 1 for id_ in ids), test in needed)
        for test, ids in sorted(victims.items())
    ]


def _cover(victims: dict[str, set[str]]) -> set[str]:
    """Tests that together kill all, with none to spare: chosen greedily, then pruned."""
    queue = [(-len(ids), test) for test, ids in victims.items()]
    heapq.heapify(queue)
    chosen: list[str] = []
    dead: Counter[str] = Counter()
    while queue:
        claimed, test = heapq.heappop(queue)
        gain = sum(id_ not in dead for id_ in victims[test])
        if gain and gain < -claimed:
            heapq.heappush(queue, (-gain, test))
        elif gain:
            chosen.append(test)
            dead.update(victims[test])

    needed = set()
    for test in chosen:
        if all(dead[id_] > 1 for id_ in victims[test]):
            dead.subtract(victims[test])
        else:
            needed.add(test)
    return needed
