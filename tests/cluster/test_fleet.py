"""What the cluster does whatever the language, with a real scheduler and real workers."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from murunner.cluster.subject import ClusterSubject
from murunner.engine.options import RunOptions
from murunner.engine.parcel import Parcel
from murunner.engine.run import choose, run
from murunner.engine.snapshot import Snapshot
from murunner.errors import BaselineError, MurunnerError
from murunner.model import Status
from tests.cluster.scripted import Script
from tests.clusters import Cluster

pytestmark = pytest.mark.xdist_group("fleet")
IMPORTABLE = {"PYTHONPATH": str(Path(__file__).parents[2])}
MANY = ("passes",) * 60


@dataclass
class Watcher:
    folder: Path
    notes: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)
    reused: int = 0
    on_verdict: object = None

    def stage(self, text): ...

    def note(self, text):
        self.notes.append(text)

    def start(self, total, reused):
        self.reused = reused

    def judged(self, mutant, verdict):
        self.verdicts.append(mutant.id)
        if self.on_verdict:
            self.on_verdict()

    def diary(self, word):
        path = self.folder / "diary"
        lines = [line.split() for line in path.read_text().splitlines()] if path.exists() else []
        return [line[1:] for line in lines if line[0] == word]

    def run(self, cluster, operators, verify=0, **script):
        project = self.folder / "project"
        project.mkdir(exist_ok=True)
        (project / "code").write_text("code")
        parcel, options = Parcel(project), RunOptions(scheduler=cluster.address, verify=verify)
        parcel.add_project(Snapshot.of(project, lambda _: False))
        (self.folder / "diary").unlink(missing_ok=True)
        request = Script(tuple(operators), self.folder / "diary", **script)
        with closing(ClusterSubject(parcel, request, options, self)) as subject:
            return run(subject, choose(subject, options), self.folder, options, self)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Machine a has one worker, and machine b has two."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"), **IMPORTABLE)) as cluster:
        cluster.staff = cluster.workers("a", "b", "b")
        yield cluster


@pytest.fixture
def watcher(tmp_path):
    return Watcher(tmp_path)


def test_workers_stay_warm_share_their_machines_copy_and_judge_each_mutant_once(shared, watcher):
    results = watcher.run(shared, MANY, ready=3)
    assert Counter(line[0] for line in watcher.diary("judging")) == Counter(m.id for m in results.mutants)
    assert len(watcher.diary("warming")) == len(watcher.diary("prepared")) == 3
    assert len({copy for _, copy in watcher.diary("prepared")}) == 2
    assert {verdict.reason for verdict in results.verdicts.values()} == {"a", "b"}
    assert {tuple(results.covering_tests(verdict)) for verdict in results.verdicts.values()} == {("first",)}
    assert results.run.project == str(watcher.folder / "project")
    for worker in shared.staff:
        worker.assert_is_left_clean()

    again = watcher.run(shared, MANY, verify=2)
    assert watcher.reused == len(MANY) and len(watcher.diary("judging")) == 2
    assert {tuple(again.covering_tests(verdict)) for verdict in again.verdicts.values()} == {("first",)}


def test_crowded_mutants_come_alone_and_a_flaky_test_is_distrusted_everywhere(shared, watcher):
    results = watcher.run(shared, ["by-chance"] * 12 + ["crowds"] * 6 + [*MANY, "exposes"], ready=3)
    assert results.complete and results.score.counts == {Status.LIVE: len(results.mutants)}
    assert sum(line[0].startswith("by-chance") for line in watcher.diary("judging")) == 24
    lines = [line.split()[:2] for line in (watcher.folder / "diary").read_text().splitlines()]
    leaving = [at for at, line in enumerate(lines) if line[0] == "leaving"]
    assert len(leaving) == 6
    assert all(lines[at - 1] == ["judging", lines[at][1]] for at in leaving)


def test_a_verdict_is_reused_only_in_the_setting_that_it_was_judged_in(shared, watcher):
    first = watcher.run(shared, MANY, ready=3, setting="b")
    assert any("differ from the first" in note for note in watcher.notes)
    assert {verdict.reason for verdict in first.verdicts.values()} == {"a", "b"}
    only_a = watcher.run(shared, MANY, setting="b", red="b")
    assert {verdict.reason for verdict in only_a.verdicts.values()} == {"a"}


def test_a_mutant_that_always_ends_its_host_is_an_error_and_harms_no_other(shared, watcher):
    results = watcher.run(shared, ["passes"] * 10 + ["ends-host"] + ["passes"] * 10)
    assert results.verdicts["ends-host-10"].status is Status.ERROR
    assert results.score.counts == {Status.LIVE: 20, Status.ERROR: 1}
    assert len(watcher.verdicts) == 21
    for worker in shared.staff:
        worker.assert_is_left_clean()


def test_tests_that_fail_on_every_worker_give_one_error_in_the_users_paths(shared, watcher):
    with pytest.raises(BaselineError, match=f"The tests of {watcher.folder}/project fail"):
        watcher.run(shared, MANY, red="a b")
    assert not watcher.notes


def test_a_worker_that_joins_takes_over_from_one_that_a_mutant_killed(start_cluster, watcher):
    cluster = start_cluster(**IMPORTABLE)
    (doomed,) = cluster.workers("doomed")
    joined = []
    watcher.on_verdict = lambda: joined or joined.append(cluster.worker("a"))
    results = watcher.run(cluster, ["passes", "ends-worker", *MANY])
    assert doomed.process.poll() == -9
    assert results.score.counts == {Status.LIVE: 62} and len(watcher.verdicts) == 62
    assert Counter(verdict.reason for verdict in results.verdicts.values()) == {"doomed": 1, "a": 61}
    doomed.assert_is_left_clean()

    watcher.on_verdict = cluster.scheduler.terminate
    with pytest.raises(MurunnerError, match="connection to the scheduler broke"):
        watcher.run(cluster, ["other"] * 2000)
    joined[0].assert_is_left_clean()
