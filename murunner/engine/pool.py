"""Spreading mutants over judges, about one to a core."""

import math
import os
import queue
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from murunner.engine import company, processes
from murunner.engine.limits import TICK
from murunner.engine.protocol import Crowded, Judge, Judgement
from murunner.model import Mutant

MEMORY_PER_JOB = 1 << 30
HOLD_UP, LEAST_HOLD_UP = 30, 0.6  # Times the usual time of a mutant; seconds.
CGROUP = Path("/sys/fs/cgroup")


def default_jobs(tests_wait: bool = False) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees the cores and the memory of its host.
    if len(quota := _cgroup_numbers("cpu.max")) == 2:
        cores = min(cores, -(-quota[0] // quota[1]))
    allowed = [cores + cores // 2 * tests_wait, psutil.virtual_memory().available // MEMORY_PER_JOB]
    allowed += [memory // MEMORY_PER_JOB for memory in _cgroup_numbers("memory.max")]
    return max(1, min(allowed))


def _cgroup_numbers(name: str) -> list[int]:
    return (
        [int(word) for word in (CGROUP / name).read_text().split() if word.isdigit()]
        if (CGROUP / name).exists()
        else []
    )


def judge_all(
    mutants: Sequence[Mutant], new_judge: Callable[[], Judge], jobs: int, relief: int = 0
) -> Generator[tuple[Mutant, Judgement], None, None]:
    """Judgements as they arrive. Mutants that found the machine too crowded come last, one at a time.

    `relief`: further judges, each of which works only while another is held up, as by a mutant that hangs.
    """
    crowded, jobs = [], min(jobs, len(mutants))
    if jobs == 1:
        company.wait_until_alone()
    with closing(_in_parallel(mutants, new_judge, jobs, relief * (jobs > 1))) as judgements:
        for mutant, judgement in judgements:
            if judgement:
                yield mutant, judgement
            else:
                crowded.append(mutant)
    if crowded:
        yield from judge_all(crowded, new_judge, 1)


class _Pace:
    """How long judges take, and how many are taking far longer."""

    def __init__(self) -> None:
        self._began: dict[int, float] = {}
        self._latest = deque[float](maxlen=50)

    @contextmanager
    def timing(self) -> Iterator[None]:
        self._began[threading.get_ident()] = time.monotonic()
        try:
            yield
        finally:
            self._latest.append(time.monotonic() - self._began.pop(threading.get_ident()))

    def held_up(self) -> int:
        latest = self._latest.copy()
        usual = max(LEAST_HOLD_UP, HOLD_UP * statistics.median(latest)) if len(latest) >= 10 else math.inf
        return sum(time.monotonic() - began > usual for began in [*self._began.values()])


def _in_parallel(
    mutants: Sequence[Mutant], new_judge: Callable[[], Judge], jobs: int, relief: int
) -> Generator[tuple[Mutant, Judgement | None], None, None]:
    waiting = deque(mutants)
    done: queue.SimpleQueue[tuple[Mutant, Judgement | None] | Exception] = queue.SimpleQueue()

    pace = _Pace()

    def take(number: int) -> Mutant | None:
        while number >= jobs and waiting and pace.held_up() <= number - jobs:
            time.sleep(TICK)
        return _take(waiting)

    def work(number: int) -> None:
        judge = None
        try:
            while mutant := take(number):
                judge = judge or new_judge()
                try:
                    with pace.timing():
                        done.put((mutant, judge.judge(mutant, alone=jobs == 1)))
                except Crowded:
                    done.put((mutant, None))
        except Exception as error:
            done.put(error)
        finally:
            if judge:
                judge.close()

    threads = [threading.Thread(target=work, args=[n], daemon=True) for n in range(jobs + relief)]
    try:
        for thread in threads:
            thread.start()
        for _ in mutants:
            if isinstance(arrived := done.get(), Exception):
                raise arrived
            yield arrived
    except BaseException:
        waiting.clear()
        with processes.halted():  # What the judges make of their dying workers is never read.
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        raise
    for thread in threads:
        thread.join()


def _take(waiting: deque[Mutant]) -> Mutant | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
