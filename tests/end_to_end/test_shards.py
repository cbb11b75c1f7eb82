"""Shards as a CI matrix runs them, and their merge."""

import shutil
import subprocess

from murunner.engine.store import load_results


def commit(project):
    git = ["git", "-C", project.root, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "A change", "--allow-empty"]):
        subprocess.run([*git, *words], check=True)


def test_merged_shards_equal_a_whole_run_and_those_of_two_commits_are_refused(small):
    commit(small)
    options, shards = ("mutate", "--matrix", "--jobs=2"), [small.root.parent / name for name in "ab"]
    whole = small.run(*options).results
    reports = {name: (small.out / name).read_bytes() for name in ("mutants-result.csv", "kill-matrix.csv")}
    assert whole.score.percent < 100
    for number, out in enumerate(shards, 1):
        small.run(*options, f"--shard={number}/2", "--out", out, "--fail-under=100").succeeded()
        assert abs(2 * len(load_results(out).mutants) - len(whole.mutants)) <= 1
    shutil.rmtree(small.out)

    small.run("merge", shards[0]).assert_one_message(2, "missing: 2/2")
    small.run("merge", *shards, "--out", shards[0]).assert_one_message(2, "another folder")
    small.run("merge", *shards, small.root).assert_one_message(2, "no murunner.db")
    assert small.run("merge", *shards, "--fail-under=100").code == 3
    merged = small.run("merge", *reversed(shards)).results
    assert (merged.run, merged.mutants, merged.sources) == (whole.run, whole.mutants, whole.sources)
    assert {name: (small.out / name).read_bytes() for name in reports} == reports
    assert small.run(*options).reused == len(whole.mutants)

    small.run(*options, "--shard=2/2", "--out", shards[1], "--skip-failing").succeeded()
    small.run("merge", *shards).assert_one_message(2, "options (skip-failing)")
    commit(small)
    small.run(*options, "--shard=2/2", "--out", shards[1]).succeeded()
    small.run("merge", *shards).assert_one_message(2, "different commits")
