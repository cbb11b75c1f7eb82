"""Spreading mutants over judges, about one to a core."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

import psutil

from murunner.engine import processes
from murunner.engine.protocol import Crowded, Judge, Judgement
from murunner.model import Mutant

MEMORY_PER_JOB = 1 << 30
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
    mutants: Sequence[Mutant], new_judge: Callable[[], Judge], jobs: int
) -> Generator[tuple[Mutant, Judgement], None, None]:
    """Judgements as they arrive. Mutants that found the machine too crowded come last, one at a time."""
    crowded = []
    with closing(_in_parallel(mutants, new_judge, min(jobs, len(mutants)))) as judgements:
        for mutant, judgement in judgements:
            if judgement:
                yield mutant, judgement
            else:
                crowded.append(mutant)
    if crowded:
        yield from judge_all(crowded, new_judge, 1)


def _in_parallel(
    mutants: Sequence[Mutant], new_judge: Callable[[], Judge], jobs: int
) -> Generator[tuple[Mutant, Judgement | None], None, None]:
    waiting = deque(mutants)
    done: queue.SimpleQueue[tuple[Mutant, Judgement | None] | Exception] = queue.SimpleQueue()

    def work() -> None:
        judge = None
        try:
            while mutant := _take(waiting):
                judge = judge or new_judge()
                try:
                    done.put((mutant, judge.judge(mutant, alone=jobs == 1)))
                except Crowded:
                    done.put((mutant, None))
        except Exception as error:
            done.put(error)
        finally:
            if judge:
                judge.close()

    threads = [threading.Thread(target=work, daemon=True) for _ in range(jobs)]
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
