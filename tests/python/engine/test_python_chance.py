"""A test that samples must fail three times. The repeats share a fork only where they start anew in it."""

from pathlib import Path

import pytest

from murunner.model import Status
from tests.python.engine.projects import bare_python, project_of, pytest_python

# With a mutant, only the very first sample is bad. They are counted where all processes may write.
SAMPLING = """
    import os, random, time, unittest
    import calc

    kept = []

    def sample():
        if calc.add(2, 1) == 3:
            return True
        with open({counter!r}, "a") as file:
            file.write(f"{{os.getpid()}} ")
        return len(open({counter!r}).read().split()) > {bad} and random.random() < 2

    def on_disk():
        if not os.path.exists("bad") and not sample():
            os.mkdir("bad")
        return not os.path.exists("bad")

    class Test(unittest.TestCase):
        def test_slow(self):
            time.sleep(0.1)
            calc.add(2, 1)
"""
KEEPERS = {
    "nowhere": "def test_it(self): self.assertTrue(sample())",
    "module": "def test_it(self): kept or kept.append(sample()); self.assertTrue(kept[0])",
    "file": "def test_it(self): self.assertTrue(on_disk())",
    "instance": "def test_it(self): self.assertTrue(vars(self).setdefault('kept', sample()))",
}


@pytest.fixture
def counter(tmp_path):
    path = Path(f"/dev/shm/murunner-test-{tmp_path.parent.name}-{tmp_path.name}")
    yield path
    path.unlink(missing_ok=True)


def status_of(folder, python, counter, keeper, bad):
    tests = SAMPLING.format(counter=str(counter), bad=bad) + f"        {KEEPERS[keeper]}"
    project = project_of(
        folder, {"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests}, python
    )
    (verdict,) = project.run("mutate", "--operators", "AOR").results.verdicts.values()
    return verdict.status


@pytest.mark.parametrize("python", [bare_python, pytest_python])
@pytest.mark.parametrize("keeper", KEEPERS)
def test_one_bad_sample_kills_nothing_wherever_it_is_kept(tmp_path, counter, python, keeper):
    assert status_of(tmp_path, python(), counter, keeper, bad=1) is Status.LIVE


@pytest.mark.parametrize("python", [bare_python, pytest_python])
def test_three_bad_samples_kill_in_one_process(tmp_path, counter, python):
    assert status_of(tmp_path, python(), counter, "nowhere", bad=99) is Status.KILLED
    processes = counter.read_text().split()
    assert (len(processes), len(set(processes))) == (3, 1)


def test_a_case_that_binds_its_method_early_runs_as_it_is(tmp_path):
    tests = """
        import random, unittest
        import calc

        class Test(unittest.TestCase):
            def __init__(self, name):
                super().__init__(name)
                setattr(self, name, getattr(self, name))

            def setUp(self):
                self.value = random.random()

            def test_one(self): calc.add(self.value, 1)
            def test_two(self): calc.add(self.value, 2)
    """
    project = project_of(tmp_path, {"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests})
    (verdict,) = project.run("mutate", "--operators", "AOR").results.verdicts.values()
    assert verdict.status is Status.LIVE
