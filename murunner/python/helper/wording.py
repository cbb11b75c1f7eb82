"""Putting a change of state into words that are the same in another process only if the change is."""

from __future__ import annotations

import gc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Container

PLAIN = (str, bytes, int, float, complex, bool, type(None))
CONTAINERS = (tuple, list, dict, set, frozenset)
MOST_VALUES = 2000


class Untold(Exception):
    """The change involves an object that cannot be told from another by its content."""


class Wording:
    def __init__(self, known: Container[int], labels: dict[int, str]) -> None:
        """`known`: the objects that were there before the change. `labels` has names for some of them."""
        self._known, self._labels, self._room = known, labels, MOST_VALUES

    def name(self, value: object) -> str:
        if id(value) not in self._labels:
            raise Untold
        return self._labels[id(value)]

    def value(self, value: Any) -> object:
        self._room -= 1
        if type(value) in PLAIN and self._room > 0:
            return repr(value)
        if id(value) in self._known and type(value) is not tuple:
            return ("the", self.name(value))
        if type(value) not in CONTAINERS or self._room <= 0:
            raise Untold
        return self.content(value)

    def content(self, holder: Any) -> object:
        parts = [part for part in gc.get_referents(holder) if part is not type(holder)]
        if isinstance(holder, dict):  # The collector leaves out keys that are strings.
            parts += dict.keys(holder)
        return type(holder).__name__, [self.value(part) for part in parts]
