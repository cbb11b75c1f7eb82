"""One order of tests for verdicts from several baselines, each of which has its own."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from murunner.model import Verdict, members


def _told_apart(tests: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Two suites may run tests of the same name."""
    seen: Counter[str] = Counter()
    for test in tests:
        seen[test] += 1
        yield test, seen[test]


def joined(*orders: Sequence[str]) -> tuple[str, ...]:
    """The tests of the first order, then those that only others have."""
    return tuple(test for test, _ in dict.fromkeys(pair for tests in orders for pair in _told_apart(tests)))


def renumbering(theirs: Sequence[str], ours: Sequence[str]) -> Callable[[Verdict], Verdict]:
    """Turns a verdict whose covering set counts in their order into one that counts in ours."""
    if tuple(theirs) == tuple(ours[: len(theirs)]):
        return lambda verdict: verdict
    numbers = {pair: number for number, pair in enumerate(_told_apart(ours))}
    moves = [numbers.get(pair) for pair in _told_apart(theirs)]

    @cache
    def moved(covering: bytes) -> bytes:
        bits = bytearray(len(ours) // 8 + 1)
        for old in members(int.from_bytes(covering, "little")):
            if (new := moves[old]) is not None:
                bits[new // 8] |= 1 << new % 8
        return bytes(bits.rstrip(b"\0"))

    return lambda verdict: replace(verdict, covering=moved(verdict.covering))
