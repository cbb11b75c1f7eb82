import threading
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.engine import pool
from murunner.engine.protocol import Crowded, Judgement
from murunner.model import Mutant, Place, Status, Verdict


class Judge:
    """Does what the mutant's operator says."""

    def __init__(self, at_work):
        self._at_work = at_work
        at_work.add(self)

    def judge(self, mutant, alone):
        assert not alone or self._at_work == {self}
        if mutant.operator == "break":
            raise ValueError("broken")
        if mutant.operator == "crowd" and not alone:
            raise Crowded
        return Judgement(Verdict(Status.LIVE, reason=mutant.id))

    def close(self):
        self._at_work.remove(self)


def judged(operators, jobs, at_work):
    mutants = [Mutant(str(n), operator, (), Place("A", 1)) for n, operator in enumerate(operators)]
    return pool.judge_all(mutants, lambda: Judge(at_work), jobs)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["pass", "crowd"])), st.integers(1, 4))
def test_each_mutant_is_judged_once_and_each_judge_is_closed(operators, jobs):
    pairs = list(judged(operators, jobs, at_work := set()))
    assert sorted(int(mutant.id) for mutant, _ in pairs) == list(range(len(operators)))
    assert all(judgement.verdict.reason == mutant.id for mutant, judgement in pairs)
    assert not at_work


def test_a_failure_or_a_reader_that_stops_leaves_no_judge_at_work():
    threads, at_work = set(threading.enumerate()), set()
    with pytest.raises(ValueError, match="broken"):
        list(judged(["pass", "break", *["pass"] * 50], 3, at_work))
    next(judgements := judged(["pass"] * 50, 3, at_work))
    judgements.close()
    assert not at_work and set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    ("cpu", "memory", "jobs"),
    [("max 100000", "max", 8), ("150000 100000", "max", 2), ("max 100000", 3 << 30, 3), ("max 100000", 1, 1)],
)
def test_the_jobs_fit_a_container(tmp_path, monkeypatch, cpu, memory, jobs):
    (tmp_path / "cpu.max").write_text(f"{cpu}\n")
    (tmp_path / "memory.max").write_text(f"{memory}\n")
    monkeypatch.setattr(pool, "CGROUP", tmp_path)
    monkeypatch.setattr(pool.os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(pool.psutil, "virtual_memory", lambda: type("Memory", (), {"available": 64 << 30}))
    assert pool.default_jobs() == jobs
    assert pool.default_jobs(tests_wait=True) == (jobs * 3 // 2 if memory == "max" else jobs)


@pytest.mark.parametrize("hangs", [True, False])
def test_a_relief_judge_starts_only_while_another_is_held_up(hangs):
    started, relieved = [], threading.Event()

    def rule(mutant, alone):
        if hangs and mutant.id in ("20", "21"):
            assert relieved.wait(30)
        if mutant.id == "29":
            relieved.set()
        return Judgement(Verdict(Status.LIVE))

    def new_judge():
        started.append(1)
        return SimpleNamespace(judge=rule, close=lambda: None)

    mutants = [Mutant(str(n), "", (), Place("A", 1)) for n in range(30)]
    assert len(list(pool.judge_all(mutants, new_judge, 2, relief=1))) == 30
    assert (len(started) == 3) == hangs
