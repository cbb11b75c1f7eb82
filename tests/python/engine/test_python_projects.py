"""Projects that are awkward in some way, and input that is wrong."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from murunner.model import Cause, Status
from tests.browser import chromium, opened
from tests.end_to_end.harness import wait_until
from tests.python.engine.projects import bare_python, plugins_python, project_of, pytest_python

CALC = """
    def add(a, b):
        return a + b


    def unused(a):
        return a - 1
"""
TEST = """
    import unittest
    import calc

    class AddTest(unittest.TestCase):
        def test_add(self):
            self.assertEqual(calc.add(2, 3), 5)
"""
SMALL = {"calc.py": CALC, "test_calc.py": TEST}
JUDGED = {"add": Status.KILLED, "unused": Status.NO_COVERAGE}


def mutate(project, *words, **environment):
    return project.run("mutate", "--operators", "AOR", "--jobs", "1", *words, **environment)


def by_function(outcome):
    return {mutant.place.method: verdict.status for mutant, verdict in outcome.results.judged()}


def engines(outcome):
    return {verdict.engine for verdict in outcome.results.verdicts.values()}


def own_environment(project):
    """A virtual environment in the project, and the folder of its packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    project.arguments = []
    return next(project.root.glob(".venv/lib/*/site-packages"))


def test_a_project_needs_no_configuration(tmp_path):
    project = project_of(tmp_path, {"calc.py": CALC, "test_calc.py": "\n    import only_here" + TEST})
    (own_environment(project) / "only_here.py").touch()
    outcome = project.run("mutate", "--verify", "2")
    assert by_function(outcome) == JUDGED
    assert "agrees on 2 of 2" in outcome.output
    assert not outcome.changed
    assert not (project.out / "mutations.xml").exists()


@pytest.mark.parametrize("installed", ["editable", "copy", "part of a namespace"])
def test_the_tests_import_the_mutant_and_not_what_is_installed(tmp_path, installed):
    test = TEST.replace("import calc", "from acme import calc")
    project = project_of(tmp_path, {"src/acme/calc.py": CALC, "tests/test_calc.py": test})
    packages = own_environment(project)
    if installed == "editable":
        (packages / "acme.pth").write_text(f"import sys; sys.path.insert(0, {str(project.root / 'src')!r})")
    else:
        (packages / "acme").mkdir()
        (packages / "acme/__init__.py").touch()
        (packages / "acme/calc.py").write_text((project.root / "src/acme/calc.py").read_text())
    if installed == "copy":
        project.write("src/acme/__init__.py", "")
    assert by_function(mutate(project)) == JUDGED


def test_so_does_a_process_that_a_test_starts_with_an_empty_environment(tmp_path):
    tests = """
        import subprocess, sys, unittest

        class Test(unittest.TestCase):
            def test_add(self):
                check = "import calc; assert calc.add(2, 3) == 5"
                subprocess.run([sys.executable, "-c", check], env={}, check=True)
    """
    project = project_of(tmp_path, {"src/calc.py": CALC, "test_calc.py": tests})
    (own_environment(project) / "calc.pth").write_text(str(project.root / "src"))
    assert by_function(mutate(project)) == {"add": Status.KILLED, "unused": Status.NO_COVERAGE}
    project.edit("test_calc.py", '"-c"', '"-I", "-c"')
    assert "sees no mutant" in mutate(project).output


def test_tests_that_insist_on_another_copy_are_refused(tmp_path):
    test = f"\n    import sys; sys.path.insert(0, {str(tmp_path / 'project')!r})" + TEST
    outcome = mutate(project_of(tmp_path, {**SMALL, "test_calc.py": test}))
    outcome.assert_one_message(2, "not our copy of calc.py")


@pytest.mark.parametrize("start", [b"# coding: latin-1\r\n# caf\xe9\r\n", b"\xef\xbb\xbf# caf\xc3\xa9\r\n"])
def test_a_coding_line_a_byte_order_mark_and_crlf_change_nothing(tmp_path, start):
    project = project_of(tmp_path, SMALL)
    source = project.root / "calc.py"
    source.write_bytes(start + source.read_bytes().replace(b"\n", b"\r\n"))
    assert by_function(mutate(project)) == JUDGED


def test_plugins_decide_no_verdict_and_numpy_is_imported_once(tmp_path):
    files = {
        "pytest.ini": "[pytest]\naddopts = -n auto --cov=calc --cov-fail-under=100 -p randomly -x",
        "calc.py": "\n    import numpy\n    ONE = numpy.ones(1) + 0" + CALC,
        "test_calc.py": """
            import calc

            done = []

            def test_add():
                done.append(calc.add(2, 3))
        """
        + "".join(f"\n            def test_then_{n}(): assert done == [5]" for n in range(8)),
    }
    outcome = mutate(project_of(tmp_path, files, plugins_python()), "--engine", "warm")
    assert by_function(outcome) == {**JUDGED, "": Status.LIVE}


def test_a_hook_of_the_project_is_called_for_each_test(tmp_path):
    hook = "import calc\ndef pytest_runtest_teardown():\n    assert calc.unused(1) == 0"
    outcome = mutate(project_of(tmp_path, {**SMALL, "conftest.py": hook}, pytest_python()))
    assert by_function(outcome) == {"add": Status.KILLED, "unused": Status.KILLED}


def test_a_mutant_that_breaks_the_import_of_a_conftest_is_killed(tmp_path):
    project = project_of(tmp_path / "é $HOME", {**SMALL, "conftest.py": "import calc"}, pytest_python())
    project.add_mutant("calc", "IMPORT", "def unused", "1 / 0\ndef unused")
    verdict = project.run("run").verdict("IMPORT")
    assert (verdict.status, verdict.cause) == (Status.KILLED, Cause.IMPORT)


@pytest.mark.parametrize("python", [bare_python, pytest_python])
@pytest.mark.parametrize(
    "name", ["checks/test_calc.py::AddTest", "checks.test_calc.AddTest.test_add", "AddTest"]
)
def test_tests_are_named_by_node_id_or_dotted_name(tmp_path, python, name):
    red = TEST + "    class RedTest(unittest.TestCase):\n        def test_red(self): self.fail()"
    project = project_of(tmp_path, {"calc.py": CALC, "checks/test_calc.py": red}, python())
    assert by_function(mutate(project, "--target", "calc", name)) == JUDGED


def test_a_thread_that_starts_at_import_sends_the_run_cold(tmp_path):
    thread = "\n    import threading\n    threading.Thread(target=input, daemon=True).start()"
    project = project_of(tmp_path, {**SMALL, "calc.py": thread + CALC})
    outcome = mutate(project)
    assert by_function(outcome) == {"add": Status.KILLED, "unused": Status.LIVE}
    assert "cold engine, which is slow, because importing the tests starts a thread" in outcome.output
    mutate(project, "--engine", "warm").assert_one_message(2, "starts a thread", "--engine auto")


@pytest.mark.parametrize(
    "fault", ["os.register_at_fork(after_in_child=lambda: globals().clear())", "del os.fork"]
)
def test_where_forks_do_not_work_each_mutant_gets_a_new_process(tmp_path, fault):
    project = project_of(tmp_path, {**SMALL, "test_calc.py": f"\n    import os; {fault}" + TEST})
    outcome = mutate(project)
    assert by_function(outcome) == {"add": Status.KILLED, "unused": Status.LIVE}
    assert engines(outcome) == {"cold"}


def test_a_mutant_cannot_write_outside_its_copy(tmp_path):
    project = project_of(tmp_path, SMALL)
    project.add_mutant("calc", "OUT", "return a + b", f"open({str(tmp_path / 'victim')!r}, 'w')")
    project.add_mutant("calc", "HOME", "a + b", "__import__('pathlib').Path.home().rmdir() or a + b")
    outcome = project.run("run")
    assert "PermissionError" in outcome.verdict("OUT").reason
    assert outcome.verdict("HOME").status is Status.LIVE
    assert not (tmp_path / "victim").exists()


def test_what_one_test_writes_in_a_file_a_later_one_may_check(tmp_path):
    tests = """
        import pathlib, unittest
        import calc

        class Test(unittest.TestCase):
            def test_1_writes(self):
                pathlib.Path("sum").write_text(str(calc.add(2, 3)))

            def test_2_reads(self):
                self.assertEqual(pathlib.Path("sum").read_text(), "5")
                pathlib.Path("sum").unlink()
    """
    assert by_function(mutate(project_of(tmp_path, {**SMALL, "test_calc.py": tests}))) == JUDGED


def test_a_test_that_fails_by_chance_is_named_and_never_kills(tmp_path):
    # It passes on one run in five, by a count that it keeps where all processes may write.
    counter = f"/dev/shm/murunner-test-{tmp_path.parent.name}-{tmp_path.name}"
    tests = f"""
        import random, unittest
        import calc

        class Test(unittest.TestCase):
            def test_samples(self):
                calc.add(2, random.random())
                with open({counter!r}, "a") as file:
                    file.write(".")
                    self.assertIn(file.tell() % 5, (1,))
    """
    try:
        outcome = mutate(project_of(tmp_path, {**SMALL, "test_calc.py": tests}))
    finally:
        Path(counter).unlink()
    assert by_function(outcome)["add"] is Status.LIVE
    assert "Flaky, and so never counted as a kill: test_calc.Test.test_samples" in outcome.output


def test_a_killed_run_leaves_no_process(tmp_path):
    project = project_of(tmp_path, SMALL)
    project.add_mutant("calc", "LOOP", "return a + b", "while True: pass")
    with project.start("run", "--timeout", "500") as running:
        running.wait_for("Judging")
        wait_until(lambda: len(project.processes()) >= 5, "a fork ran the mutant")
    project.assert_no_process_is_left()


def test_no_value_of_the_environment_is_stored(tmp_path):
    project = project_of(tmp_path, SMALL)
    project.add_mutant("calc", "LEAK", "a + b", "__import__('os').environ['API_TOKEN']")
    verdict = project.run("run", API_TOKEN="hunter2-hunter2").verdict("LEAK")
    assert "[$API_TOKEN]" in verdict.reason
    assert not any(b"hunter2" in path.read_bytes() for path in project.out.rglob("*.*"))


def test_exported_mutants_get_the_same_verdicts_from_run(tmp_path):
    project = project_of(tmp_path, SMALL)
    mutate(project).succeeded()
    mutate(project, "--export", "mutants").succeeded()
    assert sorted(row.status for row in project.run("run").rows.values()) == ["killed", "live"]


def test_an_interpreter_without_pytest_is_named_as_the_cause(tmp_path):
    project = project_of(tmp_path, {**SMALL, "test_calc.py": "def test_it(): pass"})
    mutate(project).assert_one_message(4, "No tests were found", "has no pytest", "--python")


def test_red_tests_stop_the_run_unless_they_are_skipped(tmp_path):
    red = TEST + "        def test_red(self): self.assertEqual(calc.unused(1), 7)"
    project = project_of(tmp_path, {**SMALL, "test_calc.py": red})
    mutate(project).assert_one_message(
        4, "test_calc.AddTest.test_red: AssertionError: 0 != 7", "--skip-failing"
    )
    outcome = mutate(project, "--skip-failing")
    assert by_function(outcome) == {"add": Status.KILLED, "unused": Status.LIVE}
    assert outcome.results.run.baseline_tests == 1


@pytest.mark.parametrize(
    ("files", "words", "code", "said"),
    [
        ({"test_calc.py": ""}, [], 4, ["No tests were found"]),
        ({"calc.py": "\n    import absent" + CALC}, [], 4, ["No module named 'absent'", "--python"]),
        ({"b.py": "import absent\n1 + 1"}, ["--target", "b"], 4, ["b cannot be imported", "'absent'"]),
        ({"conftest.py": "import absent"}, [], 4, ["cannot be imported", "'absent'", "--python"]),
        ({"pytest.ini": "[pytest]\naddopts = --absent"}, [], 4, ["pytest does not start", "--absent"]),
        ({"b.py": "print 1"}, ["--target", "b"], 2, ["b.py was not mutated"]),
        ({}, ["--target", "calk"], 2, ["--target calk", "Did you mean calc?"]),
        ({}, ["test_calk"], 2, ["no tests named test_calk", "Did you mean test_calc?"]),
        ({}, ["test_calc.Absent"], 2, ["does not find the tests", "Absent"]),
        ({}, ["-module", "core"], 2, ["-module is for Java"]),
        ({"pom.xml": ""}, ["--maven-arg", "x"], 2, ["--maven-arg is for Java"]),
    ],
)
def test_what_cannot_be_judged_gets_one_message(tmp_path, files, words, code, said):
    outcome = mutate(project_of(tmp_path, SMALL | files, pytest_python()), *words)
    # The project's own traceback may be quoted.
    outcome = replace(outcome, output=outcome.output.replace("Traceback (most", "(most"))
    outcome.assert_one_message(code, *said)


@pytest.mark.parametrize(
    ("python", "said"), [("/bin/true", "not a working Python"), ("absent", "Cannot start")]
)
def test_a_wrong_interpreter_gets_one_message(tmp_path, python, said):
    mutate(project_of(tmp_path, SMALL, python)).assert_one_message(2, said, "--python")


def test_the_language_is_that_of_the_folder(tmp_path):
    project = project_of(tmp_path, {"notes.txt": ""})
    (project.root / "setup.cfg").unlink()
    project.run("mutate").assert_one_message(2, "no pom.xml", "no Python files")
    project.write("pom.xml", "")
    project.run("mutate").assert_one_message(2, "--python is for Python")


def test_the_report_colours_the_source_as_python(tmp_path):
    project = project_of(tmp_path, {**SMALL, "calc.py": CALC + "    # The end of a // b.\n"})
    mutate(project).succeeded()
    with (
        chromium() as browser,
        opened(browser, project.out / "index.html", "#view=source&file=calc.py") as page,
    ):
        assert page.locator(".line .keyword").all_text_contents() == ["def", "return", "def", "return"]
        assert page.locator(".line .comment").all_text_contents() == ["# The end of a // b."]
