"""Taking the baselines of a few subjects at once, since one alone leaves all cores but one idle."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress

from murunner.engine import company, processes
from murunner.engine.protocol import Progress, Subject
from murunner.engine.run import Opened
from murunner.model import Mutant, Verdict
from murunner.request import Request


class _Relay:
    """The progress of a subject that is opened before its turn."""

    def __init__(self) -> None:
        self._notes: list[str] = []
        self._shown: Progress | None = None

    def show_on(self, progress: Progress) -> None:
        self._shown = progress
        for text in self._notes:
            progress.note(text)

    def stage(self, text: str) -> None:
        if self._shown:
            self._shown.stage(text)

    def note(self, text: str) -> None:
        (self._shown.note if self._shown else self._notes.append)(text)

    def start(self, total: int, reused: int) -> None:
        assert self._shown
        self._shown.start(total, reused)

    def judged(self, mutant: Mutant, verdict: Verdict) -> None:
        assert self._shown
        self._shown.judged(mutant, verdict)


class Ahead:
    """Whatever fails before a subject's turn is done again in its turn, and reported then."""

    def __init__(self, requests: Mapping[str, Callable[[], Request]], at_once: int) -> None:
        self._requests, self._at_once = requests, at_once
        self._untried = [*requests]
        self._pool = ThreadPoolExecutor(at_once)
        self._begun: dict[str, Future[None]] = {}
        self._opened: dict[str, tuple[Subject, _Relay]] = {}

    def open(self, name: str, progress: Progress) -> Opened:
        if name in self._untried:
            later = self._untried[self._untried.index(name) :]
            group, self._untried = later[: self._at_once], later[self._at_once :]
            for each in group if len(group) > 1 else ():
                self._begun[each] = self._pool.submit(self._anticipate, each)
                company.join(self._begun[each])
        if name in self._begun and not self._begun[name].done():
            progress.stage("Running the unmutated tests, with those of the next subjects")
            self._begun[name].result()
        if name not in self._opened:
            company.wait_until_alone()
            return self._requests[name]().open(progress)
        subject, relay = self._opened.pop(name)
        relay.show_on(progress)
        return subject

    def _anticipate(self, name: str) -> None:
        with suppress(Exception):
            relay = _Relay()
            self._opened[name] = self._requests[name]().open_here(relay), relay
            self._opened[name][0].anticipate()

    def close(self) -> None:
        with processes.halted() if not all(work.done() for work in self._begun.values()) else nullcontext():
            self._pool.shutdown()
        while self._opened:
            self._opened.popitem()[1][0].close()
