"""Noticing when a test leaves something behind that a later test could read.

All that the project's modules can reach is walked once. From then on, one call of `gc.get_referents` lists
what every mutable object among it holds, and a change shows as a different list.
"""

from __future__ import annotations

import array
import contextlib
import gc
import hashlib
import io
import itertools
import logging
import operator
import os
import random
import re
import sys
import types
import zlib
from os import getcwd

from .folders import Folders
from .wording import Likeness, Wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator

ATOMS = frozenset({str, bytes, int, float, complex, bool, type(None), range, types.CodeType, types.FrameType})
FROZEN = frozenset({tuple, frozenset, types.MethodType, types.BuiltinFunctionType, property})
FROZEN |= {staticmethod, classmethod}
FRAMEWORK = ("_pytest", "pluggy", "_abc", "typing", __package__ or __name__)
PARAMETERS = ("Mark", "MarkDecorator", "ParameterSet")
# Qiskit's own simulators hold what is left of the last circuit, but start the next from these alone.
SIMULATOR = re.compile(r"qiskit\.providers\.(basicaer|basic_provider)\.\w+\.\w+Simulator(Py)?")
SETTINGS = ("_options", "_configuration", "_target")
# Python and unittest keep notes of their own in modules and classes.
NOT_STATE = {"__builtins__", "__warningregistry__", "__loader__", "__spec__", "__slotnames__"}
NOT_STATE |= {"tearDown_exceptions", "_classSetupFailed", "_class_cleanups", "__annotations_cache__"}
UNWORDED = NOT_STATE | {"__file__", "__cached__", "__path__"}  # Each worker has a copy of its own.


def _reader(value: Any) -> Callable[[Any], object] | None:
    """How to read an object whose content the collector cannot see."""
    kind = type(value)
    if issubclass(kind, (bytearray, array.array)):
        return zlib.crc32
    if kind.__name__ == "ndarray":
        return lambda found: (
            zlib.crc32(found.tobytes()),
            found.shape,
            found.dtype.str,
            found.flags.writeable,
        )
    if kind is itertools.count:
        return repr
    if kind is random.Random:
        return lambda found: hash(found.getstate()[1])
    if kind.__module__.startswith("numpy.random") and kind.__name__ in ("RandomState", "Generator"):
        return lambda found: repr(getattr(found, "bit_generator", None) and found.bit_generator.state)
    if issubclass(kind, io.IOBase):
        return operator.methodcaller("tell")
    if issubclass(kind, logging.Logger):
        return lambda found: (found.level, found.disabled, found.propagate, len(found.filters))
    if kind is types.GeneratorType:
        return lambda found: found.gi_frame and (found.gi_frame.f_lasti, dict(found.gi_frame.f_locals))
    if kind.__module__ == "builtins" and hasattr(kind, "__length_hint__"):
        return operator.length_hint
    if kind.__name__ in ("lock", "RLock"):
        return lambda found: repr(found).startswith("<locked")
    return None


def _reading(opaque: tuple[Callable[[Any], object], object]) -> object:
    with contextlib.suppress(Exception):
        return opaque[0](opaque[1])
    return None


class State:
    def __init__(self, root: str, extra: Callable[[], object]) -> None:
        self._root, self._extra = root + os.sep, extra
        self._seen: dict[int, object] = {id(sys.modules): sys.modules}
        self._seen[id(vars(random)["_inst"])] = None  # `extra` tells of it, if it is seeded.
        self._namespaces: list[dict[str, object]] = []
        self._holders: list[object] = []
        self._opaque: list[tuple[Callable[[Any], object], object]] = [(lambda _: getcwd(), None)]
        self.folders = Folders()
        self._opaque.append((Folders.reading, self.folders))
        self._modules: set[str] = set()
        self._known: set[str] = set()
        self._held: list[object] = []  # By the holders, and by the namespaces, at the last `accept`.
        self._named: list[object] = []
        self._labels: dict[int, str] = {}  # Names that another process would give the same objects.
        self.change = ""  # A digest of the last change; empty if that cannot be put into words.
        self.footprint = ""  # Another, which is the same for changes that bring alike objects.
        self._new_modules()
        for label, value in [("sys.path", sys.path), *self._entries()]:
            counts = len(self._holders), len(self._namespaces), len(self._opaque)
            self._walk([value])
            found = [*self._holders[counts[0] :], *self._namespaces[counts[1] :]]
            found += (opaque for _, opaque in self._opaque[counts[2] :])
            self._labels.update((id(each), f"{label} {number}") for number, each in enumerate(found))
        self.accept()

    def _entries(self) -> list[tuple[str, object]]:
        modules = sorted((str(names.get("__name__")), at) for at, names in enumerate(self._namespaces))
        self._labels.update((id(self._namespaces[at]), name) for name, at in modules)
        return [
            (f"{name}.{key}", value) for name, at in modules for key, value in self._namespaces[at].items()
        ]

    def _new_modules(self) -> list[object]:
        """What is in the project's modules that were imported since the last call."""
        found: list[object] = []
        for name in sys.modules.keys() - self._known if len(sys.modules) != len(self._known) else ():
            with contextlib.suppress(AttributeError):
                names = object.__getattribute__(sys.modules[name], "__dict__")
                if str(names.get("__file__")).startswith(self._root):
                    self._modules.add(name)
                    found += self._take_namespace(names)
        if len(sys.modules) != len(self._known):
            self._known = set(sys.modules)
        return found

    def _set_aside(self, names: dict[str, object]) -> None:
        for key in NOT_STATE.intersection(names):
            self._seen[id(names[key])] = names[key]

    def _take_namespace(self, names: dict[str, object]) -> list[object]:
        self._seen[id(names)] = names
        self._namespaces.append(names)
        self._set_aside(names)
        return list(names.values())

    def _walk(self, roots: Iterable[Any]) -> None:
        pending, seen = list(roots), self._seen
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in ATOMS or id(value) in seen:
                continue
            seen[id(value)] = value
            if kind is types.FunctionType:
                pending += (value.__dict__, value.__defaults__, value.__kwdefaults__, value.__closure__)
            elif kind in FROZEN:
                pending += gc.get_referents(value)
            elif issubclass(kind, type):
                if value.__dict__.get("__module__") in self._modules:
                    pending += (value.__bases__, *self._take_namespace(gc.get_referents(value.__dict__)[0]))
            elif kind is dict or kind is list:
                self._holders.append(value)
                pending += gc.get_referents(value)
            elif not issubclass(kind, types.ModuleType):
                self._take_object(value, pending)

    def _take_object(self, value: Any, pending: list[Any]) -> None:
        kind = type(value)
        if str(kind.__module__).startswith(FRAMEWORK) and kind.__name__ not in PARAMETERS:
            return
        if SIMULATOR.fullmatch(f"{kind.__module__}.{kind.__name__}") and kind.__module__ not in self._modules:
            self._opaque.append((lambda found: [id(vars(found).get(name)) for name in SETTINGS], value))
            pending += map(vars(value).get, SETTINGS)
            return
        reader = _reader(value) if isinstance(kind.__module__, str) else None
        if reader:
            self._opaque.append((reader, value))
        elif value is not os.environ and not issubclass(kind, logging.Handler):
            with contextlib.suppress(Exception):  # It is made on first use, which would look like a change.
                object.__getattribute__(value, "__dict__")
            self._holders.append(value)
            pending += gc.get_referents(value)

    def _readings(self) -> list[object]:
        variables = dict(os.environ._data)  # type: ignore[attr-defined]
        variables.pop(b"PYTEST_CURRENT_TEST", None)
        readings: list[object] = [variables, self._extra(), sys.getrecursionlimit()]
        readings += (logging.root.level, logging.root.manager.disable)
        readings.append(repr(sys.modules["decimal"].getcontext().prec) if "decimal" in sys.modules else "28")
        return [*readings, *map(_reading, self._opaque)]

    def watch(self, value: object) -> None:
        """Also this, the value of a fixture that tests share, and the temporary files that it made."""
        self._walk([value])
        self.folders.watch_new()
        self.accept()

    def add(self, value: object) -> None:
        """Like `watch`, with no look at the rest: a change there still shows at the next."""
        holders, namespaces, opaque = len(self._holders), len(self._namespaces), len(self._opaque)
        self._walk([value])
        self._held += gc.get_referents(*self._holders[holders:])
        self._sizes += map(len, map(gc.get_referents, self._holders[holders:]))
        self._named += gc.get_referents(*self._namespaces[namespaces:])
        self._copies += map(dict.copy, self._namespaces[namespaces:])
        self._read += map(_reading, self._opaque[opaque:])

    def accept(self) -> None:
        """Take the present state as the one to compare with."""
        self._walk(self._new_modules())
        held, named = gc.get_referents(*self._holders), gc.get_referents(*self._namespaces)
        others = itertools.chain(_differing(held, self._held), _differing(named, self._named))
        new = [value for value in others if type(value) not in ATOMS and id(value) not in self._seen]
        if new:
            for names in self._namespaces:
                self._set_aside(names)
            self._walk(new)
            held, named = gc.get_referents(*self._holders), gc.get_referents(*self._namespaces)
        self._held, self._named, self._read = held, named, self._readings()
        self._sizes = list(map(len, map(gc.get_referents, self._holders)))
        self._copies = list(map(dict.copy, self._namespaces))

    def changed(self, in_words: bool = False, with_footprint: bool = False) -> bool:
        """Since the last call, or since `accept`. The two ask for `change` and for `footprint`."""
        count = len(self._namespaces)
        self._walk(self._new_modules())
        same = count == len(self._namespaces) and _identical(gc.get_referents(*self._holders), self._held)
        try:
            same = same and self._readings() == self._read
        except Exception:
            same = False
        if same and _identical(gc.get_referents(*self._namespaces), self._named):
            return False
        same = same and all(map(_alike, self._namespaces, self._copies))
        self.change = self.footprint = ""
        if not same and in_words and count == len(self._namespaces):
            self.change = _digest(self._changes(Wording(self._seen, self._labels)))
        if not same and with_footprint:
            self.footprint = _digest(self._footprint(count))
        self.accept()
        return not same

    def _footprint(self, count: int) -> Iterator[object]:
        words = Likeness(self._seen, self._labels, _reader)
        yield from self._changes(words)
        self._walk(gc.get_referents(*self._holders, *self._namespaces))  # It may find further classes.
        for names in sorted(self._namespaces[count:], key=lambda names: ascii(sorted(map(str, names)))):
            yield [(key, words.value(value)) for key, value in names.items() if key not in UNWORDED]

    def _changes(self, words: Wording) -> Iterator[object]:
        start = 0
        for holder, size in zip(self._holders, self._sizes):
            if not _identical(gc.get_referents(holder), self._held[start : start + size]):
                yield words.name(holder), words.content(holder)
            start += size
        for now, before in zip(self._namespaces, self._copies):
            for key in sorted({*now, *before} - NOT_STATE, key=str):
                if now.get(key, now) is not before.get(key, before):
                    yield words.name(now), key, key in now and words.value(now[key])
        readings = self._readings()
        general = len(readings) - len(self._opaque)
        for at, (reading, earlier) in enumerate(zip(readings, self._read)):
            if reading != earlier:
                yield at if at <= general else words.name(self._opaque[at - general][1]), words.value(reading)


def _digest(parts: Iterator[object]) -> str:
    with contextlib.suppress(Exception):  # Untold, or whatever comparing two of the project's objects raises.
        return hashlib.sha256(ascii(sorted(map(ascii, parts))).encode()).hexdigest()
    return ""


def _identical(now: list[object], before: list[object]) -> bool:
    return len(now) == len(before) and all(map(operator.is_, now, before))


def _differing(now: list[object], before: list[object]) -> list[object]:
    """At least those that were not there before."""
    return [*itertools.compress(now, map(operator.is_not, now, before)), *now[len(before) :]]


def _alike(now: dict[str, object], before: dict[str, object]) -> bool:
    return all(now.get(key, now) is before.get(key, before) for key in {*now, *before} - NOT_STATE)
