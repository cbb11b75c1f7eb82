"""A test that samples must fail three times. The repeats share a fork only where they start anew in it."""

from pathlib import Path

import pytest

from murunner.model import Status
from tests.python.engine.projects import bare_python, project_of, pytest_python
from tests.qiskits import qiskit_python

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


LATE = """
    import decimal, logging

    log, kept, seen = logging.getLogger("late"), [], set()

    class Box:
        @property
        def size(self): return 1
"""
# Each test imports `late` and leaves a note in it. Some also keep their sample there.
LATE_KEEPERS = {
    "nowhere": "self.assertTrue(sample())",
    "list": "late.kept or late.kept.append(sample()); self.assertTrue(late.kept[0])",
    "class": "late.Box.it = vars(late.Box).get('it') or [sample()]; self.assertTrue(late.Box.it[0])",
    "native": "late.kept or late.kept.append(late.decimal.Decimal(sample())); self.assertTrue(late.kept[0])",
    "closure": "late.kept or late.kept.append((lambda s: lambda: s)(sample())); assert late.kept[0]()",
    "iterator": "late.kept or late.kept.append(iter([sample()] * 99)); self.assertTrue(next(late.kept[0]))",
    "method": "late.kept or late.kept.append({1: sample()}.get); self.assertTrue(late.kept[0](1))",
    "eval": "late.kept or late.kept.append(eval(f'lambda: {sample()}')); self.assertTrue(late.kept[0]())",
    "choice": "late.kept or late.kept.append([min, max][sample()]); self.assertTrue(late.kept[0](0, 1))",
}


def late_run(folder, counter, keeper):
    """Three mutants: each sample is bad with the first two, and with the last only its first one."""
    tests = f"""
        import os, random, unittest
        import calc

        def sample():
            if calc.times(2, 3) == 6:
                return True
            with open({str(counter)!r}, "a") as file:
                file.write(f"{{calc.times(2, 3)}}:{{os.getpid()}} ")
            return open({str(counter)!r}).read().count("8:") > 1 and random.random() < 2

        class Test(unittest.TestCase):
            def test_it(self):
                import late
                late.seen.add("warned")
                {LATE_KEEPERS[keeper]}

            def test_other(self): calc.times(2, 3)
    """
    files = {"calc.py": "def times(a, b):\n    return a * b\n", "late.py": LATE, "test_calc.py": tests}
    outcome = project_of(folder, files).run("mutate", "--operators=AOR", "--jobs=1")
    return [verdict.status for _, verdict in outcome.results.judged()]


@pytest.mark.parametrize("keeper", LATE_KEEPERS)
def test_repeats_share_a_fork_only_if_a_pass_leaves_the_same_as_a_failure(tmp_path, counter, keeper):
    assert late_run(tmp_path, counter, keeper) == [Status.KILLED, Status.KILLED, Status.LIVE]
    second = [word for word in counter.read_text().split() if word.startswith("0:")]
    assert (len(set(second)) == 1) == (keeper == "nowhere")


@pytest.mark.parametrize(("also", "forks"), [("", 1), ("backend.set_options(shots=os.getpid() % 99 + 1)", 3)])
def test_a_simulator_keeps_its_options_and_nothing_of_the_last_circuit(tmp_path, counter, also, forks):
    tests = f"""
        import os, unittest
        from qiskit import QuantumCircuit
        from qiskit.providers.basic_provider import BasicSimulator
        import calc

        backend = BasicSimulator()
        backend.target

        class Test(unittest.TestCase):
            def test_it(self):
                circuit = QuantumCircuit(calc.add(2, 1))
                circuit.measure_all()
                (bits,) = backend.run(circuit).result().get_counts()
                if bits != "000":
                    {also}
                    with open({str(counter)!r}, "a") as file:
                        file.write(f"{{os.getpid()}} ")
                self.assertEqual(bits, "000")

            def test_other(self): calc.add(2, 1)
    """
    files = {"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests}
    outcome = project_of(tmp_path, files, qiskit_python()).run("mutate", "--operators=AOR")
    assert [verdict.status for _, verdict in outcome.results.judged()] == [Status.KILLED]
    assert len(set(counter.read_text().split()[-3:])) == forks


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
