"""Two Dask workers, each pinned to one core, against one such worker; and the cost of a batch.

python -m benchmarks.cluster commons-cli strong
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.subjects import SUBJECTS, fetch
from murunner.cli.terminal import LogProgress
from murunner.engine.options import Generated, RunOptions
from murunner.engine.run import Remote, choose, run
from murunner.java.options import JavaOptions
from murunner.model import Mutant, Results, Status, Verdict
from murunner.request import Request
from tests.clusters import Cluster

BATCHES = 300


class Stopwatch(LogProgress):
    """From the start of judging to the last verdict."""

    def start(self, total: int, reused: int) -> None:
        self.began = time.monotonic()

    def judged(self, mutant: Mutant, verdict: Verdict) -> None:
        self.seconds = time.monotonic() - self.began


def judge(request: Request, out: Path) -> tuple[Results, float]:
    out.mkdir()
    with closing(request.open(watch := Stopwatch(quiet=True))) as subject:
        results = run(subject, choose(subject, request.options), out, request.options, watch)
    busy = sum(verdict.seconds for verdict in results.verdicts.values())
    print(
        f"{out.name}: {len(results.mutants)} mutants in {watch.seconds:.1f} s, judges busy for {busy:.1f} s"
    )
    return results, watch.seconds


def batch_cost(request: Request, results: Results, scheduler: psutil.Process) -> None:
    """Batches of one mutant that no test reaches, so that nearly all is the way there and back."""
    idle = next(mutant for mutant, verdict in results.judged() if verdict.status is Status.NO_COVERAGE)
    with closing(request.open(LogProgress(quiet=True))) as subject:
        assert isinstance(subject, Remote)
        subject.prepare(choose(subject, request.options))
        list(subject.judge_all([idle], reference=False))

        def clocks() -> tuple[float, ...]:
            return time.monotonic(), time.process_time(), sum(scheduler.cpu_times()[:2])

        before = clocks()
        for _ in range(BATCHES):
            list(subject.judge_all([idle], reference=False))
        costs = [1000 * (now - then) / BATCHES for then, now in zip(before, clocks(), strict=True)]
    print(
        "A batch: {:.1f} ms in all; CPU: {:.1f} ms in the client, {:.1f} ms in the scheduler".format(*costs)
    )


def main(name: str, operators: str) -> None:
    chosen, cores = SUBJECTS[name], sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as temporary, closing(Cluster(work := Path(temporary))) as cluster:
        options = RunOptions(fail_fast=True, scheduler=cluster.address)
        request = Request(
            JavaOptions(fetch(name), tests=chosen.tests), Generated((operators,), chosen.targets), options
        )

        # Both machines get the baseline beforehand, so that both judge from the first moment.
        (builder,) = cluster.workers("a")
        with closing(request.open(LogProgress())) as subject:
            subject.prepare(choose(subject, options))
        builder.assert_is_left_clean()
        builder.process.terminate()
        builder.process.wait()
        shutil.copytree(work / "a/cache", work / "b/cache")

        workers = cluster.workers("a", prefix=("taskset", "-c", cores[0]))
        first, one = judge(request, work / "one worker")
        batch_cost(request, first, cluster.scheduler)
        workers += cluster.workers("b", prefix=("taskset", "-c", cores[1]))
        second, two = judge(request, work / "two workers")
        for worker in workers:
            worker.assert_is_left_clean()
    same = sum(verdict.status.agrees_with(second.verdicts[m.id].status) for m, verdict in first.judged())
    print(f"{one / two:.2f}x; {same} of {len(first.mutants)} verdicts agree")


if __name__ == "__main__":
    main(*sys.argv[1:])
