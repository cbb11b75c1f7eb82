"""Time limits that a busy machine cannot trip: they count CPU time, and time spent truly waiting."""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass

import psutil

TICK = 0.05
FACTOR, MARGIN = 3, 4.0
WARM_UP = 30.0
IDLE_SHARE = 0.25  # Of one core. Below it, a program that is not queued for a core counts as waiting.


@dataclass(frozen=True, slots=True)
class Limit:
    cpu: float
    waiting: float

    @classmethod
    def after(cls, cpu: float, wall: float, chosen: float | None) -> "Limit":
        """The limit for tests that took these times in the baseline."""
        allowed = FACTOR * cpu + MARGIN if chosen is None else chosen
        return cls(allowed, wall + allowed)


class TimedOut(Exception):
    """The message says which limit was passed."""


class Meter:
    """What a process and its descendants use from the first reading on."""

    def __init__(self, root: psutil.Process, limit: Limit | None = None) -> None:
        self._family, self._limit = [root], limit
        self._total: float | None = None
        self._read_at, self._listed_at = 0.0, time.monotonic()
        self.cpu = self.waiting = 0.0
        self._warm_up, self._is_busy = WARM_UP, False

    def pause(self) -> None:
        """What is used until the next reading does not count."""
        self._total = None

    def read(self, warming_up: bool = False) -> None:
        """Call this about once a tick. Up to WARM_UP is free, since the baseline charged that to one test."""
        now, total = time.monotonic(), 0.0
        # Listing descendants reads every process of the machine. While the known ones work, it can wait.
        if now - self._listed_at > (40 if self._is_busy else 10) * TICK:
            with contextlib.suppress(psutil.Error):
                self._family[1:], self._listed_at = self._family[0].children(recursive=True), now
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])  # With the children that have ended.
        if self._total is not None:
            spent = max(0.0, total - self._total)
            forgiven = min(spent, self._warm_up) if warming_up else 0.0
            self.cpu, self._warm_up = self.cpu + spent - forgiven, self._warm_up - forgiven
            # A long gap means that we were not running either: the machine slept, or is swamped.
            passed = min(now - self._read_at, 4 * TICK)
            self._is_busy = spent >= IDLE_SHARE * passed
            if not self._is_busy and not any(map(_wants_to_run, self._family)):
                self.waiting += passed
        self._total, self._read_at = max(total, self._total or 0.0), now
        if self._limit and self.cpu > self._limit.cpu:
            raise TimedOut(f"the tests used more than {self._limit.cpu:.1f} s of CPU time")
        if self._limit and self.waiting > self._limit.waiting:
            raise TimedOut(f"the tests waited for more than {self._limit.waiting:.1f} s with no progress")


def _wants_to_run(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        # Linux gives the state of each thread, under the thread's id; other systems sum them up.
        threads = [psutil.Process(t.id) for t in process.threads()] if sys.platform == "linux" else [process]
        others = (thread for thread in threads if thread.pid != threading.get_native_id())
        return any(thread.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for thread in others)
    return False
