"""What shared fixtures, plugins and the state of real projects do to the warm engine."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import plugins_python, project_of, pytest_python

CALC = "def add(a, b):\n    return a + b\n"
# So that leaving tests out is worth the while.
LAST = "import time, calc\ndef test_slow(): time.sleep(0.3)"
KILLERS = {
    "subprocess": """
        import subprocess, sys, pytest

        @pytest.fixture(scope="module")
        def printed():
            return subprocess.check_output([sys.executable, "-c", "import calc; print(calc.add(2, 1))"])

        def test_first(printed): pass
        def test_second(printed): assert int(printed) == 3
    """,
    "folder": """
        import pytest, calc

        @pytest.fixture(scope="module")
        def file(tmp_path_factory):
            return str(tmp_path_factory.mktemp("data") / "sum")

        def test_save(file):
            with open(file, "w") as stream:
                stream.write(str(calc.add(2, 1)))

        def test_load(file):
            with open(file) as stream:
                assert stream.read() == "3"
    """,
    "teardown": """
        import pytest, calc

        @pytest.fixture(scope="session")
        def checked():
            yield
            assert calc.add(2, 1) == 3

        def test_it(checked): pass
    """,
}


def verdict_of(folder, files, *options, python=pytest_python):
    project = project_of(folder, {"calc.py": CALC, "test_z.py": LAST, **files}, python())
    outcome = project.run("mutate", "--target", "calc", "--operators", "AOR", *options).succeeded()
    (verdict,) = outcome.results.verdicts.values()
    assert verdict.engine == "warm"
    return verdict


@pytest.mark.parametrize("way", KILLERS)
def test_a_mutant_is_killed_through_a_shared_fixture(tmp_path, way):
    assert verdict_of(tmp_path, {"test_calc.py": KILLERS[way]}).status is Status.KILLED


def test_watching_much_data_is_not_the_mutants_time(tmp_path):
    tests = """
        import pytest, calc
        TABLE = [[n] for n in range(100_000)]

        @pytest.mark.parametrize("n", range(100))
        def test_it(n): calc.add(n, 0)
    """
    files = {"test_calc.py": tests, "test_z.py": LAST.replace("0.3", "0")}
    assert verdict_of(tmp_path, files, "--timeout", "0.4").status is Status.LIVE


def test_a_frozen_clock_leaves_the_time_limit(tmp_path):
    tests = """
        import freezegun, pytest, calc

        @pytest.fixture(scope="module")
        def frozen():
            with freezegun.freeze_time("2024-01-01"):
                yield

        def test_it(frozen):
            while calc.add(2, 1) != 3:
                pass
    """
    assert verdict_of(tmp_path, {"test_calc.py": tests}, python=plugins_python).status is Status.TIMEOUT


def test_the_limit_of_pytest_timeout_is_for_each_test(tmp_path):
    tests = """
        import time, pytest, calc

        @pytest.mark.parametrize("n", range(4))
        def test_it(n):
            time.sleep(0.3)
            calc.add(n, 0)
    """
    files = {"test_calc.py": tests, "pytest.ini": "[pytest]\ntimeout = 1"}
    project = project_of(tmp_path, {"calc.py": CALC, **files}, plugins_python())
    outcome = project.run("mutate", "--operators", "AOR").succeeded()
    assert [verdict.status for verdict in outcome.results.verdicts.values()] == [Status.LIVE]
    assert not outcome.results.run.notes


def test_a_target_may_need_the_set_up_of_the_tests_and_a_main_module_may_be_at_the_top(tmp_path):
    files = {
        "calc.py": "import os\nclass Failed(Exception): mode = os.environ['MODE']\n" + CALC,
        "conftest.py": "import os\nos.environ['MODE'] = 'test'",
        "__main__.py": "import calc",
        "test_calc.py": "import calc\ndef test_it(): assert calc.add(2, 1) == 3",
    }
    options = ("--target", "__main__.py", "--operators", "IOD")
    assert verdict_of(tmp_path, files, *options).status is Status.KILLED


def test_a_log_that_is_opened_at_import_is_put_back_for_each_mutant(tmp_path):
    tests = """
        import logging, calc
        log = logging.Logger("calc")
        log.addHandler(logging.FileHandler("calc.log"))

        def test_it():
            log.error(calc.add(1, 0) and "once")
            assert open("calc.log").read() == "once\\n"
    """
    project = project_of(
        tmp_path, {"calc.py": CALC.replace("a + b", "a + b + b + b"), "test_calc.py": tests}, pytest_python()
    )
    results = project.run("mutate", "--operators", "AOR", "--jobs", "1").results
    assert [verdict.status for verdict in results.verdicts.values()] == [Status.LIVE] * 3
