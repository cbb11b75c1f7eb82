"""What a worker does at each step of a test run, whichever framework takes the steps.

A serving worker stops twice and waits for orders. At the *origin*, just before the first target is
imported, a fork goes on to import and collect, with or without a mutant on disk. Once the tests are
*collected*, a fork runs some of them.
"""

from __future__ import annotations

import _imp
import contextlib
import gc
import importlib
import linecache
import os
import re
import sys
import threading
import traceback
import warnings

from .channel import Channel, leave
from .dealings import Dealings
from .forking import Dice, ForkPoint, obstacle
from .imports import Lookout, setting
from .narrowing import Narrowing
from .observing import Describer, Observer, Surveyor, Watcher
from .state import State
from .swapping import Swapper, syntax_problem
from .tracing import ByFile, Calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable, NoReturn

PLUMBING = ("/_pytest/", "/pluggy/", "/unittest/", "<frozen importlib", os.path.dirname(__file__))


class Session:
    def __init__(self, plan: dict[str, Any], channels: list[Channel]) -> None:
        self.plan, self._channels, self.channel = plan, channels, channels[0]
        self.is_clean = plan["mode"] == "clean"
        self._targets = {path: os.path.join(plan["root"], path) for path in plan["targets"]}
        self._files = {os.path.join(plan["root"], path): path for path in plan["sources"]}
        self._order: dict[str, Any] = plan  # Says which failures count, and whether the first ends the run.
        self.is_mutated = self.is_clean
        self._lookout = Lookout(set(self._targets.values()), self._origin)
        self._calls: Calls | None = None
        self._is_importing = self._is_isolating = False
        self._aliases: dict[str, str] = {}
        self.observer = Observer()
        self.narrowing = Narrowing(plan["names"], lambda: self.channel.send("narrowed"))
        self.is_halted = False  # The framework is to run no further test.
        self.is_repeating = self._has_leaked = False
        self._latest = ""
        self._failure: tuple[object, ...] = ()  # How and where the latest test failed.

    def begin(self) -> None:
        if self.is_clean:
            for path, file in self._targets.items():
                with open(file, "rb") as stream:
                    problem = syntax_problem(stream.read(), path)
                if problem:
                    self.channel.send("unsound", reason=problem)
                    leave()
            if not self._targets:
                self.observer = Describer(Dealings({}))
            return
        self._dice = Dice()
        sys.meta_path.insert(0, self._lookout)
        if self.plan["mode"] == "survey":
            self.observer = Surveyor(self._files, self._dice, self._lookout, self.plan)
        if self.plan["early"]:
            self._origin()

    def _require(self, problem: str) -> None:
        if problem:
            self.channel.send("unfit", reason=problem)
            leave()

    def _preload(self, names: list[str]) -> None:
        locked = _imp.lock_held()
        if locked:
            _imp.release_lock()  # A library may import in a thread of its own.
        loaded = self._lookout.preload(names, self.plan["barred"])
        if locked:
            _imp.acquire_lock()
        self._require("" if loaded else "a library imports the project")

    def _origin(self) -> None:
        """Returns only in a fork."""
        self._lookout.waiting = False
        self._preload(self.plan["preload"])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for pattern, flags in self.plan["patterns"]:  # Else each fork would compile them again.
                re.compile(pattern, flags)
        self._require(obstacle())
        if isinstance(self.observer, Surveyor):
            self.observer.at_origin(self.plan["targets"])
            self._lookout.setting, self._lookout.later = setting(), []
        gc.freeze()  # Else each fork's collector would touch, and so copy, every page.
        point = ForkPoint(self.channel, self._dice)
        if not self._dice.fork():
            self.channel = self._channels[1]
            self.channel.owner = os.getpid()
            return
        os.close(self._channels[1].descriptor)
        while True:
            self._order = self.channel.receive()
            if point.branch():
                self.is_mutated = True
                self._forget_files()
                if not any("::" in argument for argument in self.plan["tests"]):  # pytest would miss them.
                    self.narrowing.aim(self._order)
                self._calls = Calls(self._files)
                self._calls.go_on(self._order["calls"])
                self.importing(True)
                return

    def isolated(self) -> None:
        self._is_isolating = True

    def importing(self, is_busy: bool) -> None:
        """Between imports the framework is at work, which a tracer would only slow down."""
        if self._calls and is_busy != self._is_importing:
            (self._calls.start if is_busy else self._calls.stop)()
            self._is_importing = is_busy

    def _forget_files(self) -> None:
        sys.dont_write_bytecode = self.plan["mode"] != "survey"  # That of a late import serves all workers.
        for file in self._targets.values():
            linecache.cache.pop(file, None)
        if self._order.get("adds_files"):
            importlib.invalidate_caches()

    def collected(self, names: list[str], run: Callable[[list[int]], None]) -> NoReturn:
        """Serve orders to run tests, which `run` takes by their positions."""
        if self._lookout.waiting:
            self._origin()
        self.importing(False)
        self._require(obstacle())
        swapper = None
        if isinstance(self.observer, Surveyor):
            self.channel.send("imported", **self.observer.imported())
        elif not self.is_mutated:
            gc.unfreeze()
            swapper = Swapper(self._targets, ByFile({file: path for path, file in self._targets.items()}))
        state = None if self.is_mutated else State(self.plan["root"], self._dice.seeded_state)
        names = self._aligned(names)
        positions = {name: index for index, name in enumerate(names)}
        gc.freeze()
        self.channel.send(
            "collected", tests=[] if self.is_mutated and self._order["tests"] is None else names
        )

        def carry_out(order: dict[str, Any]) -> NoReturn:
            is_new = order["watched"] and not state
            self._observe(order, State(self.plan["root"], self._dice.seeded_state) if is_new else state)
            wanted = names if order["tests"] is None else order["tests"]
            run([positions[name] for name in wanted if name in positions])
            is_whole = not self.is_halted
            if self._latest in order["repeats"] and (self.is_halted or not order["stop"]):
                self._repeat(lambda: run([positions[self._latest]]))
            self.finished(is_whole)

        if self.is_mutated and self._order["at_once"]:
            carry_out(self._order)
        point = ForkPoint(self.channel, self._dice)
        while True:
            order = self.channel.receive()
            if order["kind"] == "leave":
                leave()
            elif order["kind"] == "study":
                assert swapper
                self.channel.send(
                    "studied", **swapper.study(order["paths"], order["check"], order["binding"])
                )
            elif point.branch():
                self._order = order
                self._forget_files()
                if swapper and order["swap"] and swapper.swap(self._endless) and state and order["watched"]:
                    state.accept()
                carry_out(order)

    def _endless(self, line: int) -> None:
        self.channel.send("endless", line=line)
        leave()

    @property
    def may_repeat(self) -> bool:
        return bool(self._order.get("repeats"))

    def _repeat(self, run: Callable[[], None]) -> None:
        """Run the last test again while it ends alike and leaves nothing. A new fork would cost far more."""
        first, self.is_repeating = self._failure, True
        assert self._calls
        self._calls.rest()
        with contextlib.suppress(BaseException):  # Whatever goes wrong here, forks of their own will tell.
            for _ in range(self._order["repeats"][self._latest]):
                self.is_halted = False
                if self._has_leaked:
                    return
                self.channel.send("repeating")
                run()
                if self._failure != first:
                    return
            self.channel.send("repeated", test=self._latest)

    def _aligned(self, names: list[str]) -> list[str]:
        """Cases whose ids differ in each process, as with a time in them, get those of the survey."""
        known: list[str] = self.plan["names"]
        if self.is_mutated or set(names) == set(known):
            return names
        if [name.partition("[")[0] for name in names] == [name.partition("[")[0] for name in known]:
            self._aliases = dict(zip(names, known))
        return [self._aliases.get(name, name) for name in names]

    def _observe(self, order: dict[str, Any], state: State | None) -> None:
        if order["lines"] and not isinstance(self.observer, Surveyor):
            self.observer = Surveyor(self._files, self._dice, None, self.plan)
        if isinstance(self.observer, Surveyor):
            self.observer.resume(state)
        else:
            self._calls = self._calls or Calls(self._files)
            self._calls.go_on(order["calls"])
            self.observer = Watcher(state, order, self._calls, self.plan["quiet"])

    def started(self, name: str) -> None:
        name = self._aliases.get(name, name)
        self._latest, self._failure = name, ()
        if not self.is_repeating:
            tell = self.channel.send if self._order.get("followed", True) else self.channel.send_later
            tell("started", test=name)
        self.observer.started(name)

    def ended(self, name: str, skipped: bool) -> None:
        name = self._aliases.get(name, name)
        report = self.observer.ended(name)
        self._has_leaked |= bool(report.get("writes")) and not report.get("is_harmless")
        if (report or skipped) and not self.is_repeating:
            self.channel.send("ran", test=name, skipped=skipped, **report)
        if self._has_leaked and self._order.get("until_leak"):
            self.finished(whole=False)

    def failed(self, name: str, error: BaseException | None, text: str = "") -> None:
        """`name` is a test, a file that could not be collected, or empty for the run as a whole."""
        name = self._aliases.get(name, name)
        self._failure = self._failure or (type(error), *_frames(error))
        self.observer.failed(name)
        if self.is_repeating:
            return
        self.channel.send("failed", test=name, **_describe(error, text))
        if self._order["stop"] and name not in self._order["ignored"]:
            if not (name == self._latest and name in self._order.get("repeats", ())):
                self.finished(whole=False)
            self.is_halted = True

    def finished(self, whole: bool = True) -> NoReturn:
        if whole and threading.active_count() > 1:
            threading._shutdown()  # type: ignore[attr-defined]  # As the interpreter would wait for them.
        entered = self._calls.entered() if self._calls else None
        self.channel.send("finished", entered=entered, isolates=self._is_isolating, **self.observer.summary())
        leave()


def _frames(error: BaseException | None) -> list[tuple[CodeType, int]]:
    """Those of its traceback that are not the framework's."""
    steps = traceback.walk_tb(None if error is None else error.__traceback__)
    frames = [(frame.f_code, line) for frame, line in steps]
    return [frame for frame in frames if not any(part in frame[0].co_filename for part in PLUMBING)]


def _describe(error: BaseException | None, text: str) -> dict[str, object]:
    if error is None:
        return {"summary": text.strip().split("\n")[-1], "log": text, "is_assertion": True}
    is_assertion = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
    parts: list[str] = []
    importing: list[str] = []
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and len(chain) < 8:
        chain.append(cause)
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)
    # What pytest wraps round a failure to import says nothing more.
    chain = [e for e in chain if type(e).__name__ not in ("CollectError", "ConftestImportFailure")] or chain
    for link in reversed(chain):
        frames = _frames(link)
        importing += (code.co_filename for code, _ in frames if code.co_name == "<module>")
        parts.append("\nWhich led to:\n" * bool(parts) + "Traceback (most recent call last):")
        for code, line in frames if len(frames) <= 40 else frames[:20] + frames[-20:]:
            parts.append(f'  File "{code.co_filename}", line {line}, in {code.co_name}')
            parts.append("    " + linecache.getline(code.co_filename, line or 0).strip())
        parts.append(_headline(link))
    summary = parts[-1].split("\n")[0][:300]
    return {"summary": summary, "log": "\n".join(parts), "is_assertion": is_assertion, "importing": importing}


def _headline(error: BaseException) -> str:
    with contextlib.suppress(Exception):
        return (f"{type(error).__name__}: {str(error)[:20_000]}").rstrip(": ")
    return type(error).__name__
