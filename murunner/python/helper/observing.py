"""What is noted while tests run: nothing in a clean run, everything in the survey, little with a mutant."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import warnings
from itertools import accumulate
from os import times
from time import perf_counter, process_time

from .dealings import Dealings
from .following import Follower
from .imports import Lookout, is_installed, loaded_files
from .outline import functions
from .tracing import Calls, Lines, untraced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .forking import Dice
    from .state import State


def _now(clock: Callable[[], float] = perf_counter) -> float:
    """freezegun replaces the clock wherever a module holds it, but not in a default."""
    return clock()


def _clocks() -> tuple[float, float]:
    return process_time() + sum(times()[2:4]), _now()


def _since(began: tuple[float, float]) -> dict[str, object]:
    return {name: now - then for name, now, then in zip(("cpu", "wall"), _clocks(), began)}


def _is_plain(kind: type, pattern: str, flags: int) -> bool:
    return kind is str and pattern.isascii() and not flags & re.DEBUG


class Observer:
    """The steps of a run. A shared fixture is one that outlasts a test, such as `setUpClass`."""

    def started(self, name: str) -> None: ...

    def ended(self, name: str) -> dict[str, object]:
        return {}

    def entering(self) -> None:
        """Code of the project may run from here until `leaving`."""

    def leaving(self) -> None: ...

    def acting(self) -> None:
        """The test's own code or fixtures begin."""

    def failed(self, name: str) -> None: ...

    def sharing(self) -> None: ...

    def shared(self, value: object, of_class: bool) -> None: ...

    def dismantling(self) -> None:
        """A shared fixture is torn down, after whichever test is the last in its scope."""

    def dismantled(self) -> None: ...

    def summary(self) -> dict[str, object]:
        return {}


class Describer(Observer):
    """Tells what an unmutated run depends on outside the project."""

    def __init__(self, dealings: Dealings | None) -> None:
        self._dealings = dealings

    def summary(self) -> dict[str, object]:
        return {
            "modules": loaded_files(),
            "variables": sorted(self._dealings.variables if self._dealings else ()),
            "path": [str(entry) for entry in sys.path],
            "standard": os.path.dirname(os.__file__),
        }


class Watcher(Observer):
    """Notes the functions that are entered, and whether a test that reaches the mutant leaves anything."""

    def __init__(self, state: State | None, order: dict[str, Any], calls: Calls, is_quiet: bool) -> None:
        """`is_quiet`: in the survey, no shared fixture changed anything or made a file."""
        self._is_quiet = is_quiet
        self._state, self._watched = state if order["watched"] else None, set(order["watched"])
        self._expected, self._is_timed = order["expected"], order["timed"]
        self._harmless, self._unbroken = order["harmless"], set(order["unbroken"])
        self._calls, self._depth = calls, 0
        self._is_stale = self._leaked = self._is_watched = self._has_acted = False

    def started(self, name: str) -> None:
        self._is_watched = name in self._watched
        if self._state and self._is_watched and self._is_stale:
            self._state.changed()
        self._is_stale = not self._is_watched
        self._began = _clocks() if self._is_timed else None

    def entering(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._calls.start()

    def leaving(self) -> None:
        self._depth -= 1
        if not self._depth:
            self._calls.stop()

    def acting(self) -> None:
        self._has_acted = True

    def failed(self, name: str) -> None:
        self._unbroken.discard(name)  # It may be repeated.

    def sharing(self) -> None:
        if self._state and not self._is_quiet:
            self._leaked |= self._is_watched and self._has_acted and self._state.changed()
            self._state.folders.mark()

    def shared(self, value: object, of_class: bool) -> None:
        if self._state:  # A mutant that a shared fixture reaches is not judged this way.
            (self._state.add if self._is_quiet else self._state.watch)(value)

    def ended(self, name: str) -> dict[str, object]:
        self._has_acted = name in self._unbroken
        if self._state and self._is_watched and name not in self._unbroken:
            has_changed = self._state.changed(name in self._expected, name in self._harmless)
            change = self._state.change if has_changed else None
            if self._leaked or change != self._expected.get(name):
                footprint = "" if self._leaked else self._state.footprint
                is_harmless = footprint in self._harmless.get(name, ())
                self._state = self._state if is_harmless else None
                return {"writes": True, "footprint": footprint, "is_harmless": is_harmless}
        return _since(self._began) if self._began else {}


class Surveyor(Describer):
    def __init__(self, files: dict[str, str], dice: Dice, lookout: Lookout | None, plan: dict[str, Any]):
        """Without a lookout it serves to run one test again, and only lines and draws are of interest."""
        self._files, self._dice, self._lookout, self._root = files, dice, lookout, plan["root"]
        self._lines = Lines(files, plan["targets"])
        super().__init__(Dealings(files, self._lines) if lookout else None)
        self._follower = None
        if self._dealings and plan["follows"]:
            self._follower = Follower(files, plan["targets"], self._dealings.excuse)
        self._state: State | None = None
        self._is_late = self._writes = self._had_process = self._is_entangled = False
        self._is_quiet = True
        self._own: list[dict[str, list[int]]] = []
        self._common: list[dict[str, list[int]]] = []
        self._read_in_common: list[str] = []
        self._run_by_children: set[str] = set()
        self._depth, self._shared_seconds, self._scan_seconds = 0, 0.0, 0.0

    def at_origin(self, targets: list[str]) -> None:
        assert self._dealings
        self._read = self._dealings.take_read()
        self._is_late = any(self._lines.has_seen(path) or path in self._read for path in targets)

    def imported(self) -> dict[str, object]:
        assert self._dealings and self._lookout
        later, self._lookout.later = self._lookout.later, []
        return {
            "lines": self._lines.take(),
            "read": self._read + self._dealings.take_read(),
            "is_blind": self._lines.was_lost() or self._dealings.started_python,
            "is_late": self._is_late,
            "libraries": self._libraries(later or []),
        }

    def _libraries(self, names: list[str]) -> list[str]:
        """Those that are in no package of the project. They may share its namespace."""
        files = loaded_files()
        ours = {name for name, file in files.items() if file.startswith(self._root + os.sep)}
        found = (name for name in dict.fromkeys(names) if name in files)
        return [name for name in found if ours.isdisjoint(accumulate(name.split("."), "{}.{}".format))]

    def resume(self, state: State | None) -> None:
        self._state = state if self._lookout else None
        self._lines.take()
        if self._dealings:
            self._dealings.had_process()

    def started(self, name: str) -> None:
        self._follow(True)
        self._drawn = self._dice.seeded_state()
        self._began = _clocks()

    def _follow(self, is_on: bool) -> None:
        """Not the processes of shared fixtures, which belong to no one test."""
        if self._follower:
            self._follower.is_on = is_on and not self._depth

    def sharing(self) -> None:
        self._depth += 1
        self._follow(False)
        if self._depth == 1:
            self._own.append(self._lines.take())
            self._shared_seconds -= _now()
            self._writes |= bool(self._state and self._state.changed())
            self._had_process |= bool(self._dealings and self._dealings.had_process())
            if self._state:
                self._state.folders.mark()

    def shared(self, value: object, of_class: bool) -> None:
        self._depth -= 1
        self._follow(True)
        self._shared_seconds += 0 if self._depth else _now()
        self._common.append(self._lines.take())
        if self._state:
            has_changed = self._state.changed()
            self._writes |= has_changed and not of_class
            self._state.watch(value)
            self._is_quiet &= not (has_changed or self._state.folders.are_watched)
        if self._dealings:
            had_process, read = self._dealings.had_process(), self._dealings.take_read()
            self._is_entangled |= had_process or bool(read)
            self._had_process |= had_process
            self._read_in_common += read

    def dismantling(self) -> None:
        self._follow(False)
        (self._common if self._depth else self._own).append(self._lines.take())

    def dismantled(self) -> None:
        self._common.append(self._lines.take())

    def ended(self, name: str) -> dict[str, object]:
        drawn = self._dice.seeded_state()
        report = {
            **_since(self._began),
            "is_blind": self._lines.was_lost() or self._had_process,
            "lines": [*self._own, self._lines.take()],
            "shared": self._common,
            "draws": drawn if drawn != self._drawn else 0,
        }
        if self._dealings and self._state:
            report["is_blind"] = self._dealings.had_process() or report["is_blind"]
            report["read"], self._read_in_common = self._read_in_common + self._dealings.take_read(), []
            report["children"] = children = self._follower.take() if self._follower else []
            for child in children:
                self._dealings.variables.update(child.pop("variables", ()))
                self._run_by_children.update(child.get("lines", ()))
            with untraced():
                began, has_changed = _now(), self._state.changed(in_words=True)
            self._scan_seconds += _now() - began
            report["writes"] = has_changed or self._writes
            report["change"] = self._state.change if has_changed and not self._writes else ""
        self._own, self._common, self._writes, self._had_process = [], [], False, False
        return report

    def summary(self) -> dict[str, object]:
        if not (self._dealings and self._lookout):
            return {}
        last = self._lines.take()
        sys.settrace(None)
        files = loaded_files()
        outlines = {}
        ours = {os.path.realpath(file) for file in files.values() if not is_installed(file)}
        for file in ours | {os.path.join(self._root, path) for path in self._run_by_children}:
            with contextlib.suppress(KeyError, OSError, SyntaxError, ValueError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                path = self._files[file]
                with open(file, "rb") as stream:
                    outlines[path] = [(f.name, f.first, f.body, f.last) for f in functions(stream.read())]
        return {
            "lines": last,
            "is_entangled": self._is_entangled,
            "is_quiet": self._is_quiet,
            "libraries": self._libraries(self._lookout.later or []),
            "outlines": outlines,
            "patterns": [key[1:] for key in list(getattr(re, "_cache", ())) if _is_plain(*key)],
            "shared_seconds": self._shared_seconds,
            "scan_seconds": self._scan_seconds,
            **super().summary(),
        }
