"""A stored verdict is taken again only while all that it rests on is unchanged."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import project_of

FILES = {
    "calc.py": """
        import os

        def add(a, b):
            return a + b

        def spare(a):
            return a

        def pick(a):
            return spare(a) if a < 0 else a

        def scale(a):
            return a * 1 if os.environ.get("SCALE") else a
    """,
    "test_calc.py": """
        import unittest
        import calc

        class Test(unittest.TestCase):
            def test_add(self):
                self.assertEqual(calc.add(2, 3), 5)

            def test_pick(self):
                self.assertEqual(calc.pick(1), 1)

            def test_scale(self):
                self.assertEqual(calc.scale(2), 2)
    """,
}


@pytest.fixture
def project(tmp_path):
    project = project_of(tmp_path, FILES)
    project.arguments += ["--operators", "AOR,ROR", "--jobs", "1"]
    assert project.run("mutate").reused == 0
    return project


def statuses(outcome, function):
    return {v.status for mutant, v in outcome.results.judged() if mutant.place.method == function}


def test_with_nothing_changed_nothing_is_judged(project):
    assert project.run("mutate", UNREAD="1").reused == 6


def test_a_change_to_one_function_voids_only_the_verdicts_that_entered_it(project):
    project.edit("calc.py", "return a + b", "total = a + b\n    return total")
    assert project.run("mutate").reused == 5


def test_so_does_a_change_to_code_that_only_the_mutant_reaches(project):
    project.edit("calc.py", "def spare(a):\n    return a", "def spare(a):\n    return None")
    outcome = project.run("mutate")
    assert outcome.reused == 5
    assert statuses(outcome, "pick") == {Status.KILLED, Status.LIVE}


def test_a_change_to_the_tests_voids_all(project):
    project.edit("test_calc.py", "add(2, 3), 5", "add(2, 0), 2")
    assert statuses(project.run("mutate"), "add") == {Status.LIVE}


def test_so_does_a_variable_that_the_tests_read(project):
    assert project.run("mutate", SCALE="1").reused == 0


def test_so_does_any_lasting_variable_if_the_tests_go_through_them_all(project):
    project.edit("calc.py", "import os", "import os\nsettings = dict(os.environ.items())")
    assert project.run("mutate").reused == 0
    assert project.run("mutate", GITHUB_RUN_ID="2").reused == 6
    assert project.run("mutate", STRICT="1").reused == 0


def test_so_does_a_change_to_a_library(project, tmp_path):
    (library := tmp_path / "libraries").mkdir()
    project.edit("calc.py", "import os", "import os, library")
    for content, reused in (("ONE = 1", 0), ("ONE = 1", 6), ("ONE = 2", 0)):
        (library / "library.py").write_text(content)
        assert project.run("mutate", PYTHONPATH=library).reused == reused


def test_a_function_that_a_mutant_moves_is_still_known_to_have_run(tmp_path):
    files = {
        "checks.py": "def refusing(function):\n    return lambda number: function(number) / (number > 0)",
        "calc.py": "from checks import refusing\n\n@refusing\ndef area(x):\n    return square(x)\n\n"
        "def square(number):\n    return number * number\n",
        "test_calc.py": "import unittest, calc\nclass Test(unittest.TestCase):\n"
        "    def test_it(self): self.assertRaises(ZeroDivisionError, calc.area, 0)\n"
        "    def test_slow(self): import time; time.sleep(0.2)",
    }
    project = project_of(tmp_path, files)
    project.arguments += ["--operators", "DDL"]
    assert {verdict.status for verdict in project.run("mutate").results.verdicts.values()} == {Status.KILLED}
    project.edit("calc.py", "number * number", "number / number")
    assert {verdict.status for verdict in project.run("mutate").results.verdicts.values()} == {Status.LIVE}
