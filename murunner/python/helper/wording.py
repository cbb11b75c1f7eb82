"""Putting a change of state into words that are the same in another process only if the change is."""

from __future__ import annotations

import gc
import sys
import types
from operator import attrgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Container

    Reader = Callable[[Any], Callable[[Any], object] | None]

PLAIN = (str, bytes, int, float, complex, bool, type(None))
CONTAINERS = (tuple, list, dict, set, frozenset)
MOST_VALUES = 2000
HEAP_TYPE, POINTER = 1 << 9, 8
# The collector sees all that these hold, as it does for a class that is written in Python on top of them.
TRANSPARENT = (object, types.SimpleNamespace, *CONTAINERS)
CLASS_PARTS = ("getset_descriptor", "member_descriptor", "_abc_data")
WRAPPERS = ("cell", "method", "property", "staticmethod", "classmethod")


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


class Likeness(Wording):
    """It also has words for new objects, such as those of a late import: alike ones get the same."""

    def __init__(self, known: Container[int], labels: dict[int, str], reader: Reader) -> None:
        """`reader` gives a way to read what the collector cannot see of an object, if there is one."""
        super().__init__(known, labels)
        self._reader = reader
        self._met: dict[int, tuple[int, object]] = {}

    def value(self, value: Any) -> object:
        kind = type(value)
        if kind in PLAIN or kind is tuple or id(value) in self._labels or self._room <= 0:
            return super().value(value)
        self._room -= 1
        if id(value) in self._met:
            return self._met[id(value)][0]
        self._met[id(value)] = len(self._met), value
        if kind is types.FunctionType:
            held = value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__
            code = value.__code__
            is_made = code.co_filename.startswith("<")  # From a string, so that its place says nothing.
            return value.__qualname__, code.co_firstlineno, is_made and repr(code.co_consts), self.value(held)
        if issubclass(kind, types.ModuleType):
            return "module", value.__name__
        if hasattr(kind, "__next__"):  # Of a stream or an iterator, only the position can be read.
            raise Untold
        if issubclass(kind, (type, types.BuiltinFunctionType)):
            if attrgetter(value.__qualname__)(sys.modules[value.__module__]) is not value:
                raise Untold
            # The project's classes have namespaces that tell more.
            return value.__module__, value.__qualname__
        if kind.__name__ in CLASS_PARTS or kind.__module__ == "typing":
            return kind.__name__
        read = self._reader(value)
        reading = read(value) if read else None
        if reading is not None:
            return kind.__name__, self.value(reading)
        if kind.__name__ in WRAPPERS or all(base in TRANSPARENT or _is_python(base) for base in kind.__mro__):
            return self.content(value)
        raise Untold


def _is_python(kind: type) -> bool:
    """A native class may be on the heap too, but then it has a size of its own."""
    assert kind.__base__
    added = kind.__basicsize__ - kind.__base__.__basicsize__
    usual = {"__dict__", "__weakref__"} & {*vars(kind)}
    return bool(kind.__flags__ & HEAP_TYPE) and added <= POINTER * len(usual)
