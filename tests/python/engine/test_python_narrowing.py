"""A mutant that needs a new import collects only some of the tests, and still gets a clean run's verdict."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import oldest_python, project_of, pytest_python

# Slow enough that guessing pays. It comes first, so that the target is imported before the other files.
BULK = """
    import time
    import app

    def test_slow():
        time.sleep(0.2)
"""


def verdicts_of(folder, files, *options, python=None):
    """By the line of the mutant. The cold engine checks each, and a difference is an `error`."""
    project = project_of(folder, {"test_a.py": BULK, **files}, python or pytest_python())
    results = project.run(
        "mutate", "--target", "app", "--operators", "CRP", "--verify", "99", *options
    ).results
    assert {verdict.engine for verdict in results.verdicts.values()} == {"warm"}
    return {mutant.place.line: verdict for mutant, verdict in results.judged()}


def statuses(verdicts):
    return {line: verdict.status for line, verdict in verdicts.items()}


@pytest.mark.parametrize("python", [pytest_python, oldest_python])
def test_cases_and_files_that_a_mutant_breaks_are_not_missed(tmp_path, python):
    files = {
        "app.py": "CASE = 1\nWIDTH = 2\nPLAIN = 3\nUNUSED = 4\n",
        "test_cases.py": """
            import pytest, app

            @pytest.mark.parametrize("value", [app.CASE, 0])
            def test_small(value):
                assert value < 2
        """,
        "test_import.py": """
            import app

            LEFT, RIGHT = range(app.WIDTH)

            def test_nothing():
                pass
        """,
        "deep/test_plain.py": "import app\nclass TestPlain:\n def test_it(self): assert app.PLAIN == 3",
    }
    verdicts = verdicts_of(tmp_path, files, python=python())
    assert statuses(verdicts) == {1: Status.KILLED, 2: Status.KILLED, 3: Status.KILLED, 4: Status.LIVE}
    assert (verdicts[3].executed, verdicts[4].executed) == (1, 0)


@pytest.mark.parametrize(
    "reset", ["app.RETRIES = 3", "import helpers", "x = app.reset()", "class A: app.RETRIES = 3"]
)
def test_a_file_that_resets_the_constant_is_imported_for_a_guess_too(tmp_path, reset):
    files = {
        "app.py": "RETRIES = 3\ndef reset():\n global RETRIES; RETRIES = len(bytes(True)) * len(b'abc')",
        "helpers.py": "import app\napp.RETRIES = 3",
        "test_b.py": "import app\ndef test_it(): assert app.RETRIES == 3",
        "test_c.py": f"import app, time\n{reset}\ndef test_slow(): time.sleep(0.2)",
    }
    assert statuses(verdicts_of(tmp_path, files)) == {1: Status.LIVE}


def test_a_hook_that_wants_all_tests_kills_nothing(tmp_path):
    files = {
        "app.py": "LOOSE = 1\nTIGHT = 2\n",
        "conftest.py": "def pytest_collection_modifyitems(items): assert len(items) == 3",
        "test_b.py": "import app\ndef test_1(): assert app.LOOSE\ndef test_2(): assert app.TIGHT == 2",
    }
    assert statuses(verdicts_of(tmp_path, files)) == {1: Status.LIVE, 2: Status.KILLED}


def test_a_statement_that_never_runs_has_no_coverage(tmp_path):
    source = """
        try:
            from os import sep
        except ImportError:
            sep = 1
        if 0:
            sep = None
    """
    files = {"app.py": source, "test_b.py": "import app\ndef test_it(): assert app.sep"}
    assert statuses(verdicts_of(tmp_path, files)) == {4: Status.NO_COVERAGE, 5: Status.KILLED}


def test_defaults_decorators_and_doctests_bring_in_the_tests_that_can_notice(tmp_path):
    source = """
        from functools import wraps

        known = []

        def scaled(by):
            def decorate(function):
                @wraps(function)
                def wrapper():
                    return by * function()
                return wrapper
            return decorate

        def listed(weight):
            def decorate(function):
                known.append(weight)
                return function
            return decorate

        @scaled(2)
        def tested():
            return True
        @scaled(2)
        def untested():
            return True
        @listed(2)
        def registered(): pass

        class Box:
            def fill(self, amount=2):
                return amount

            def drain(self, amount=2):
                return amount

        SHOWN = 2
    """
    tests = """
        import app

        def test_scaled(): assert app.tested() == 2
        def test_listed(): assert app.known == [2]
        def test_fill(): assert app.Box().fill() == 2
        def test_drain(): assert app.Box().drain()
    """
    files = {"app.py": source, "test_b.py": tests, "test_doc.txt": ">>> import app\n>>> app.SHOWN\n2\n"}
    verdicts = verdicts_of(tmp_path, files, "--no-fail-fast")
    assert {line for line, verdict in verdicts.items() if verdict.status is Status.KILLED} == {19, 25, 29, 35}
    assert {line: verdicts[line].executed for line in (19, 22, 32, 35)} == {19: 1, 22: 0, 32: 1, 35: 1}


ROUNDABOUT = {
    "returned": (
        """
        from functools import partial
        known = []
        def register(function, weight): known.append(weight)
        def listed(weight): return partial(register, weight=weight)
        @listed(2)
        def registered(): pass
        """,
        "assert app.known == [2]",
    ),
    "imported-late": ("WEIGHT = 2", "import plugins; assert plugins.known == [2]"),
    "reflected": (
        """
        import inspect
        class Shell:
            def run(self, retries=2):
                pass
            def usage(self, name):
                return str(inspect.signature(getattr(self, name.lower())))
        """,
        "assert app.Shell().usage('RUN') == '(retries=2)'",
    ),
    "test-helper": (
        "LIMIT = 2",
        "assert doubled() == 4\nfrom app import LIMIT as L\nX = L\ndef doubled(): return 2 * X",
    ),
    "test-set-up": ("LIMIT = 2", "pass\ndef setup_function(): assert app.LIMIT == 2"),
    "fetched": (
        "import sys\nLIMIT = 2\ndef find(name): return getattr(sys.modules[__name__], name.upper())",
        "assert app.find('limit') == 2",
    ),
    "first-line-doctest": ('LIMIT = 2\ndef show():\n    """>>> LIMIT\n2"""', "pass"),
}
PLUGINS = """
    import app
    known = []
    def listed(weight):
        def decorate(function):
            known.append(weight)
            return function
        return decorate
    @listed(app.WEIGHT)
    def registered(): pass
"""


@pytest.mark.parametrize("way", ROUNDABOUT)
def test_a_roundabout_way_to_a_definition_kills(tmp_path, way):
    source, check = ROUNDABOUT[way]
    files = {"app.py": source, "test_b.py": f"import app\ndef test_it(): {check}"}
    files |= (
        {"plugins.py": PLUGINS}
        if way == "imported-late"
        else {"pytest.ini": "[pytest]\naddopts = --doctest-modules"}
    )
    assert [*statuses(verdicts_of(tmp_path, files)).values()] == [Status.KILLED]


def test_cases_that_share_a_fixture_keep_the_order_that_pytest_gives_them(tmp_path):
    tests = """
        import pytest, calc
        order = []

        @pytest.fixture(scope="module", params=[1, 2])
        def n(request): return request.param

        def test_a(n): order.append(n)
        def test_b(n): order.append(n)
        def test_last(): assert order == [1, 1, 2, 2] and calc.LIMIT
    """
    project = project_of(tmp_path, {"calc.py": "LIMIT = 3\n", "test_calc.py": tests}, pytest_python())
    (verdict,) = project.run("mutate", "--operators=CRP").results.verdicts.values()
    assert (verdict.status, verdict.engine) == (Status.LIVE, "warm")


def test_a_late_import_runs_after_the_test_that_sets_it_up(tmp_path):
    tests = """
        import os, time

        def test_a():
            os.environ["SCALE"] = "1"
            import calc
            time.sleep(0.1)

        def test_b():
            import calc
            assert calc.scaled(3) == 3 * calc.SCALE
    """
    calc = 'import os\nSCALE = int(os.environ.get("SCALE", 2))\ndef scaled(x):\n    return x * SCALE\n'
    project = project_of(tmp_path, {"calc.py": calc, "test_calc.py": tests}, pytest_python())
    verdicts = project.run("mutate", "--operators=AOR").results.verdicts.values()
    assert [verdict.status for verdict in verdicts] == [Status.LIVE] * 3


def test_a_module_that_a_test_writes_is_compiled_anew(tmp_path):
    tests = """
        import os, calc

        def test_it():
            with open("made.py", "w") as file:
                file.write(f"VALUE = {calc.add(3, 1)}")
            os.utime("made.py", (1, 1))
            import made
            assert made.VALUE == 4
    """
    files = {"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests}
    (verdict,) = (
        project_of(tmp_path, files, pytest_python())
        .run("mutate", "--operators=AOR")
        .results.verdicts.values()
    )
    assert verdict.status is Status.KILLED
