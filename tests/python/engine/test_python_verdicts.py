"""The warm engine against what clean runs said of the fixtures."""

from functools import cache

import pytest

from murunner.model import Cause, Status
from tests.python.engine.projects import OPTIONS, copy_of, newer_python, oldest_python, recorded

pytestmark = pytest.mark.xdist_group("python-fixtures")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return cache(lambda name: copy_of(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="module")
def judged(project):
    return cache(lambda name: project(name).run("run", "--engine", "warm", "--jobs", "2"))


def statuses(rows):
    return {name: row.status for name, row in rows.items()}


@pytest.mark.parametrize("name", OPTIONS)
def test_verdicts_and_counts_are_those_of_clean_runs(judged, project, name):
    outcome = judged(name)
    assert outcome.rows == recorded(name)
    assert {verdict.engine for verdict in outcome.results.verdicts.values()} == {"warm"}
    assert not outcome.changed
    project(name).assert_no_process_is_left()


@pytest.mark.parametrize("name", OPTIONS)
def test_so_are_the_verdicts_when_the_likeliest_killer_comes_first(project, name):
    outcome = project(name).run("run", "--fail-fast", "--shuffle", "--jobs", "1")
    assert statuses(outcome.rows) == statuses(recorded(name))


def test_python_3_7_gives_the_same(tmp_path):
    project = copy_of("python-state", tmp_path, oldest_python())
    for path in (project.root / "store.py", *(project.root / "mutants").iterdir()):
        path.write_text(path.read_text().replace("functools.cache", "functools.lru_cache(None)"))
    assert project.run("run", "--engine", "warm").rows == recorded("python-state")


@pytest.mark.parametrize("name", ["python-imports", "python-state"])
def test_so_does_python_3_14(tmp_path, name):
    outcome = copy_of(name, tmp_path, newer_python()).run("run", "--engine", "warm", "--fail-fast")
    assert statuses(outcome.rows) == statuses(recorded(name))


@pytest.mark.parametrize(
    ("type_", "cause", "words"),
    [
        ("subtest", Cause.ASSERTION, "test_signs: AssertionError: -1 != 0"),
        ("type-error", Cause.ERROR, "TypeError"),
        ("segfault", Cause.ERROR, "Segmentation fault"),
        ("exit", Cause.ERROR, "exited with code 0"),
        ("recursion", Cause.ERROR, "RecursionError"),
    ],
)
def test_a_kill_has_its_reason(judged, type_, cause, words):
    verdict = judged("python-unruly").verdict(type_)
    assert (verdict.status, verdict.cause) == (Status.KILLED, cause)
    assert words in verdict.reason


def test_the_log_has_the_traceback_with_paths_in_the_project(judged):
    log = judged("python-unruly").verdict("type-error").log
    assert 'File "tool/work.py", line 13, in count\n    return len(None)' in log


def test_a_module_that_no_longer_imports_is_a_kill_of_its_own_kind(judged):
    outcome = judged("python-imports")
    assert outcome.verdict("import-error").cause is Cause.IMPORT
    assert outcome.verdict("constant").cause is Cause.ASSERTION
    assert "src/shop/prices.py" in outcome.verdict("syntax").reason


def test_a_test_that_leaves_what_it_always_leaves_does_not_bring_in_the_others(judged):
    outcome = judged("python-state")
    assert outcome.verdict("inserts-the-same").executed < 16
    assert outcome.verdict("lazy-harmless").executed == 16


def test_only_the_tests_that_can_notice_a_mutant_run(judged):
    outcome = judged("python-imports")
    assert outcome.results.run.baseline_tests == 18
    assert outcome.verdict("namespace").executed == 2  # With the test that imports a module late.
    assert outcome.verdict("unused-constant").executed == 19
