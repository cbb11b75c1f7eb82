"""Telling whether two changes give the same file, without making the file."""

from itertools import takewhile
from operator import eq

from murunner.python.operators.change import Change, Splice

_FURTHEST = 500  # Keeps the work linear in a file that repeats one line without end.


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def essence(change: Change) -> Splice:
    """The shortest splice with this effect, and of those the last in the file."""
    source, new = change.node.file.text, change.text
    old = source[change.start : change.end]
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start, end, new = change.start + head, change.end - tail, new[head : len(new) - tail]
    if bool(new) == (start < end):
        return start, end, new
    following = source[end : end + _FURTHEST]
    moved = (new or source[start:end]) + following
    steps = _shared(moved, following)
    return start + steps, end + steps, moved[steps : steps + len(new)]
