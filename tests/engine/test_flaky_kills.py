"""A kill by a test that turns out to be flaky is never offered to a later run."""

from types import SimpleNamespace

import pytest

from murunner.cli.terminal import LogProgress
from murunner.engine.baseline import Reliability
from murunner.engine.options import RunOptions
from murunner.engine.protocol import Judgement
from murunner.engine.run import run
from murunner.engine.shards import merged
from murunner.engine.store import load_results, open_store
from murunner.model import Edit, Mutant, Place, Run, Shard, Source, Status, Verdict

MUTANTS = [Mutant(name, "X", (Edit("a", 0, 1, b"x"),), Place("A", 1)) for name in "abcd"]
KILLERS = {"a": "steady", "b": "wavering", "c": "steady"}


def judge(out, mutants, shard=None):
    reliability = Reliability()

    def rule(mutant, alone):
        if mutant.id == "c":
            reliability.flaky.add("wavering")
        if mutant.id == "d":
            raise OSError("No space left on device")
        return Judgement(Verdict(Status.KILLED, killers=(KILLERS[mutant.id],)), b"evidence")

    subject = SimpleNamespace(
        reliability=reliability,
        sources={"a": Source(b"a", "utf-8")},
        prepare=lambda mutants: None,
        tests_wait=lambda: False,
        key=lambda mutant: mutant.id,
        describe=lambda: Run("mutate", "java", "shop"),
        judge=lambda: SimpleNamespace(judge=rule, close=lambda: None),
    )
    out.mkdir()
    run(subject, mutants, out, RunOptions(jobs=1), LogProgress(quiet=True), shard)


def reusable(store):
    return [mutant.id for mutant in MUTANTS if store.lookup(mutant.id)]


def test_after_a_run_that_was_cut_short(tmp_path):
    with pytest.raises(OSError, match="No space"):
        judge(tmp_path / "out", MUTANTS)
    with open_store(tmp_path / "out") as store:
        assert reusable(store) == ["a", "c"]


def test_after_a_merge(tmp_path):
    folders = [tmp_path / "1", tmp_path / "2"]
    for number, mutants in enumerate([MUTANTS[:2], MUTANTS[2:3]]):
        positions = {mutant.id: MUTANTS.index(mutant) for mutant in mutants}
        judge(folders[number], mutants, Shard(number + 1, 2, "1", "", {}, {}, "", positions))
    with open_store(tmp_path) as store:
        store.adopt(merged({folder.name: load_results(folder) for folder in folders}), folders)
        assert reusable(store) == ["a", "c"]
