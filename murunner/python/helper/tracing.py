"""Which of the project's lines and functions run."""

from __future__ import annotations

import contextlib
import dis
import os
import sys
import threading
from types import ModuleType

from .imports import is_installed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable, Iterator

TOOL = 4  # Of sys.monitoring's, one that no known tool takes.
MOST_CALLS = 20_000  # In one trial, or one test of the survey. Past that, tracing costs more than it saves.


class ByFile(dict):  # type: ignore[type-arg]
    """Answers for any spelling of a path, and None for a file that is not traced."""

    def __missing__(self, filename: str) -> Any:
        self[filename] = found = self.get(os.path.realpath(filename))
        return found


def _install(trace: Any) -> None:
    threading.settrace(trace)
    sys.settrace(trace)


def _monitor(event: str, callback: Callable[[CodeType, int], None]) -> bool:
    """From Python 3.12 on, an event can be had once for each place, at no cost after that."""
    monitoring: Any = getattr(sys, "monitoring", None)
    if not monitoring or monitoring.get_tool(TOOL) not in (None, "murunner"):
        return False
    if not monitoring.get_tool(TOOL):
        monitoring.use_tool_id(TOOL, "murunner")

    def once(code: CodeType, place: int) -> object:
        callback(code, place)
        return monitoring.DISABLE

    number = getattr(monitoring.events, event)
    monitoring.register_callback(TOOL, number, once)
    monitoring.set_events(TOOL, number)
    return True


class Calls:
    """The functions that are entered, each as its file and first line."""

    def __init__(self, files: dict[str, str]) -> None:
        self._entered: set[tuple[str, int]] = set()
        known, add, fuel = ByFile(files), self._entered.add, [MOST_CALLS]

        def note(code: CodeType, place: int) -> None:
            if known[code.co_filename]:
                add((known[code.co_filename], code.co_firstlineno))

        def trace(frame: FrameType, event: str, argument: object) -> None:
            code = frame.f_code
            if known[code.co_filename]:
                add((known[code.co_filename], code.co_firstlineno))
            fuel[0] -= 1
            if fuel[0] < 0:
                _install(None)

        self._trace, self._is_lost = trace, False
        self._is_monitored, self._is_resting = _monitor("PY_START", note), False

    def go_on(self, at_a_cost: bool) -> None:
        self._is_lost |= not (self._is_monitored or at_a_cost)

    def rest(self) -> None:
        """What runs from here on has run before."""
        self._is_resting = True

    def start(self) -> None:
        if not (self._is_monitored or self._is_lost or self._is_resting):
            self._is_lost = sys.gettrace() is not None
            if not self._is_lost:
                _install(self._trace)

    def stop(self) -> None:
        if sys.gettrace() is self._trace:
            _install(None)
        elif not (self._is_monitored or self._is_resting):
            self._is_lost = True

    def entered(self) -> list[tuple[str, int]] | None:
        """None if not all of them are known."""
        return None if self._is_lost else sorted(self._entered)


class Lines:
    """Outside the targets, a function that a long test enters late counts as run in full."""

    def __init__(self, files: dict[str, str], targets: list[str]) -> None:
        self._files, self._fuel = ByFile(files), [MOST_CALLS]
        self._late: dict[tuple[str, int, str], CodeType] = {}
        self._known: dict[object, Any] = {}
        is_exact = ByFile({file: path in targets for file, path in files.items()})
        fuel, late, known = self._fuel, self._late, self._known
        libraries: dict[object, object] = {}  # The globals of their modules, by file.
        self._seen: dict[str, set[int]] = {path: set() for path in files.values()}
        by_file = ByFile({file: self._seen[path] for file, path in files.items()})
        tracers = ByFile({file: _tracer(self._seen[path]) for file, path in files.items()})

        def note(code: CodeType, line: int) -> None:
            if by_file[code.co_filename] is not None:
                by_file[code.co_filename].add(line)

        def trace(frame: FrameType, event: str, argument: object) -> Any:
            names = frame.f_globals  # To read `f_code`, or to take an `id`, would call our audit hook.
            file = names.get("__file__")
            if libraries.get(file) is names:
                return None
            if fuel[0] > 0:
                fuel[0] -= 1
                tracer = tracers[frame.f_code.co_filename]
                if not tracer and _is_library(names):
                    libraries[file] = names
                return tracer
            place = file, frame.f_lineno
            if place in known:
                return known[place]
            code = frame.f_code
            tracer = tracers[code.co_filename]
            if tracer and not is_exact[code.co_filename]:
                late[code.co_filename, code.co_firstlineno, code.co_name] = code
                tracer = None
            if place[0] and "<" not in (code.co_filename[:1], code.co_name[:1]):  # These may share a place.
                known[place] = tracer
            return tracer

        self._trace = None if _monitor("LINE", note) else trace
        self.was_lost()

    def note_defaults(self, function: Any) -> None:
        """To read or set a function's default arguments counts as running a line: its first, negated."""
        code = function.__code__
        if self._files[code.co_filename]:
            self._seen[self._files[code.co_filename]].add(-code.co_firstlineno)

    def has_seen(self, path: str) -> bool:
        return bool(self._seen[path])

    def take(self) -> dict[str, list[int]]:
        """The lines since the last call."""
        taken, self._fuel[0] = {}, MOST_CALLS
        self._known.clear()
        while self._late:
            code = self._late.popitem()[1]
            self._seen[self._files[code.co_filename]].update(n for _, n in dis.findlinestarts(code) if n)
        for path, lines in self._seen.items():
            if lines:
                taken[path] = sorted(filter(None, lines.copy()))
                lines.clear()
        if taken and not self._trace:
            sys.monitoring.restart_events()  # type: ignore[attr-defined]
        return taken

    def was_lost(self) -> bool:
        """A test, or an overflow of the stack, may put an end to tracing. It then begins again."""
        if not self._trace or sys.gettrace() is self._trace:
            return False
        _install(self._trace)
        return True


def _is_library(names: dict[str, Any]) -> bool:
    name, file = names.get("__name__"), names.get("__file__")
    if type(name) is not str or type(file) is not str or type(sys.modules.get(name)) is not ModuleType:
        return False
    return vars(sys.modules[name]) is names and is_installed(file)


@contextlib.contextmanager
def untraced() -> Iterator[None]:
    """For work in which no code of the project runs."""
    trace = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(trace)


def _tracer(seen: set[int]) -> Any:
    add = seen.add

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        add(frame.f_lineno)
        return trace

    return trace
