"""After a new import, the cases of a parametrised test are made by us, and are as pytest would make them."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import newer_python, oldest_python, project_of, pytest_python

# The call makes every test one that could notice these.
APP = "LIMITS = []\nLIMITS.append(2)\nLIMITS.append(7)\n"
BARE = """
    import os, pytest, app

    @pytest.mark.parametrize("name, number", [("a", 0), ("b]", 1), ("b]", 2), ("é", 3)])
    def test_bare(name, number):
        assert os.environ["PYTEST_CURRENT_TEST"].endswith(f"-{number}] (call)")
        assert (number > app.LIMITS[0]) == (name == "é")
"""
WITH_FIXTURE = """
    import pytest, app

    @pytest.fixture
    def twice(number, request):
        assert request.node.name == f"test_it[{number}]" and len(request.session.items) == 3
        assert request.node in request.session.items
        return number + number

    class TestCases:
        @pytest.mark.parametrize("number", [0, 1, 2])
        def test_it(self, number, twice, tmpdir):
            assert twice == 2 * number and (number < 2 or number == app.LIMITS[0])
"""


def verdicts_of(folder, files, python=pytest_python, *options):
    project = project_of(folder, {"app.py": APP, **files}, python())
    results = project.run("mutate", "--operators", "CRP", "--verify", "99", *options).results
    assert {verdict.engine for verdict in results.verdicts.values()} == {"warm"}
    return {mutant.place.line: verdict for mutant, verdict in results.judged()}


@pytest.mark.parametrize("python", [pytest_python, oldest_python, newer_python])
@pytest.mark.parametrize(
    ("tests", "killer"),
    [(BARE, r"test_bare[\xe9-3]"), (WITH_FIXTURE, "TestCases::test_it[2]")],
    ids=["bare", "fixture"],
)
def test_the_last_case_kills_under_its_own_name(tmp_path, tests, killer, python):
    verdicts = verdicts_of(tmp_path, {"test_app.py": tests}, python, "--no-fail-fast")
    assert verdicts[2].killers == (f"test_app.py::{killer}",)
    assert (verdicts[3].status, verdicts[3].executed) == (Status.LIVE, 4 if tests is BARE else 3)


def test_rows_that_a_mutant_changes_are_collected_by_pytest(tmp_path):
    tests = """
        import pytest, app

        @pytest.mark.parametrize("number", [0, 1, app.LIMITS[1]])
        def test_it(number):
            assert number < 8
    """
    assert verdicts_of(tmp_path, {"test_app.py": tests})[3].killers == ("test_app.py::test_it[8]",)


def test_a_hook_sees_every_case(tmp_path):
    hook = """
        import pytest, app

        def pytest_collection_modifyitems(items):
            if app.LIMITS[0] > 2:
                items[3].add_marker(pytest.mark.skip)
    """
    assert verdicts_of(tmp_path, {"test_app.py": BARE, "conftest.py": hook})[2].status is Status.LIVE


def test_cases_that_are_named_one_by_one_are_all_found(tmp_path):
    names = [f"test_app.py::TestCases::test_it[{number}]" for number in range(3)]
    verdicts = verdicts_of(tmp_path, {"test_app.py": WITH_FIXTURE}, pytest_python, *names)
    assert (verdicts[2].status, verdicts[3].status) == (Status.KILLED, Status.LIVE)
