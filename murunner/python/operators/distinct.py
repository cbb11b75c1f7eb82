"""Telling whether two changes give the same file, without making the file."""

from murunner.engine.generating import shared_start, shortest_splice
from murunner.python.operators.change import Change, Splice

_FURTHEST = 500  # Keeps the work linear in a file that repeats one line without end.


def essence(change: Change) -> Splice:
    """The shortest splice with this effect, and of those the last in the file."""
    source = change.node.file.text
    start, end, new = shortest_splice(source, change.start, change.end, change.text)
    if bool(new) == (start < end):
        return start, end, new
    following = source[end : end + _FURTHEST]
    moved = (new or source[start:end]) + following
    steps = shared_start(moved, following)
    return start + steps, end + steps, moved[steps : steps + len(new)]
