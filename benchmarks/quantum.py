"""Whole studies of quantum programs. Each recipe sets up its own Qiskit, and works in the folder DIR.

python -m benchmarks.quantum fixture DIR       # fixtures/quantum, before and after stronger tests
python -m benchmarks.quantum aqua DIR          # three subjects of the QMutPy study, beside its kills
python -m benchmarks.quantum algorithms DIR    # one module of qiskit-algorithms
python -m benchmarks.quantum speed DIR         # Aqua's quantum mutants, beside a new interpreter for each
"""

import operator
import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from benchmarks import aqua
from benchmarks.measure import MURUNNER, measure
from benchmarks.subjects import HOME
from murunner.cli.terminal import LogProgress
from murunner.engine.options import Engine, Generated, RunOptions
from murunner.engine.pool import default_jobs
from murunner.engine.run import run
from murunner.engine.store import load_results
from murunner.model import Mutant, Results, Status
from murunner.python.options import Gates, PythonOptions
from murunner.request import Request
from tests.qiskits import PINS, qiskit_python

FIXTURE = Path(__file__).parents[1] / "fixtures" / "quantum"
ALGORITHMS = "qiskit_algorithms-0.4.0"
# Quantum mutants killed, from Fortunato, Campos and Abreu (2022).
PUBLISHED = {"bernstein_vazirani": 74, "deutsch_jozsa": 66, "simon": 32}


def study(step: str, out: Path, *words: object) -> None:
    subprocess.run([MURUNNER, "study", step, "--out", out, *map(str, words)], check=True)


def fixture(out: Path) -> None:
    study("all", out, "-project", FIXTURE, "--python", qiskit_python())
    study("compare", out, FIXTURE / "stronger-tests.patch")


def algorithms(out: Path) -> None:
    home = HOME / "qiskit-algorithms"
    python = home / "env" / "bin" / "python"
    if not (home / ALGORITHMS).exists():
        aqua.run("uv", "venv", "-q", "--clear", "--python", sys.executable, home / "env")
        aqua.run("uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, *PINS, "ddt", "pip")
        download = ("download", "-q", "--no-deps", "--no-binary=qiskit-algorithms", "-d", home)
        aqua.run(python, "-m", "pip", *download, ALGORITHMS.replace("-", "=="))
        with tarfile.open(home / f"{ALGORITHMS}.tar.gz") as archive:
            archive.extractall(home, filter="data")
    study("all", out, "-project", home / ALGORITHMS, "--python", python, "--target", "grover")


def _aqua_subjects(out: Path, *words: str) -> None:
    choice = ("--target", "algorithms", "--exclude", "*utils*", "--gates", "study")
    study("subjects", out, "-project", aqua.fetch(), "--python", aqua.PYTHON, *choice, *words)


def _quantum(results: Results) -> list[Mutant]:
    return [mutant for mutant in results.mutants if mutant.operator.startswith("Q")]


def aqua_study(out: Path) -> None:
    _aqua_subjects(out)
    study("all", out, "--subject", ",".join(PUBLISHED))
    for name, published in PUBLISHED.items():
        results = load_results(out / "results" / name)
        mutants = _quantum(results)
        killed = [mutant for mutant in mutants if results.verdicts[mutant.id].status is Status.KILLED]
        print(f"{name}: {len(killed)} of {len(mutants)} killed; published: {published}")
        print(f"  {dict(sorted(Counter(mutant.operator for mutant in killed).items()))}")
        doubted = _doubted(results, len(killed) - published)
        cold = _cold(name, doubted, out / "cold" / name)
        differing = [
            m.id for m in doubted if not cold.verdicts[m.id].status.agrees_with(results.verdicts[m.id].status)
        ]
        print(f"  The cold engine agrees on {len(doubted) - len(differing)} of {len(doubted)}.", *differing)


def _doubted(results: Results, surplus: int) -> list[Mutant]:
    """QMutPy's QMI makes other mutants than ours. Any further difference lies on the side that has more."""
    mutants = _quantum(results)
    return [
        m
        for m in mutants
        if m.operator == "QMI" or (surplus and results.verdicts[m.id].status.detected == (surplus > 0))
    ]


def _cold(name: str, mutants: list[Mutant], out: Path) -> Results:
    options, progress = RunOptions(engine=Engine.COLD, fail_fast=True), LogProgress()
    python = PythonOptions(aqua.PROJECT, aqua.PYTHON, (f"test.aqua.test_{name}",), Gates.STUDY)
    out.mkdir(parents=True, exist_ok=True)
    wanted = Generated(("quantum",), (f"qiskit.aqua.algorithms.education.{name}",))
    with closing(Request(python, wanted, options).open(progress)) as subject:
        return run(
            subject, [mutant for mutant in subject.mutants() if mutant in mutants], out, options, progress
        )


def _timed_study(folder: Path) -> float:
    os.environ["MURUNNER_CACHE"] = f"{folder}-cache"
    _aqua_subjects(folder, "--operators", "quantum")
    ours = measure([MURUNNER, "study", "run", f"--out={folder}", f"--subject={','.join(PUBLISHED)}"], folder)
    print(f"murunner: {ours}", flush=True)
    return ours.seconds


def speed(out: Path) -> None:
    """Once on each side of the peer, since a shared machine's speed drifts."""
    shutil.rmtree(out / "speed", ignore_errors=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    folder, jobs = out / "speed" / "before", default_jobs()
    before = _timed_study(folder)

    copies: SimpleQueue[Path] = SimpleQueue()
    for number in range(jobs):
        copies.put(copy := Path(shutil.copytree(aqua.PROJECT, out / "speed" / f"copy{number}")))
        _python(copy, "-m", "compileall", "-q", "qiskit", "test")
    total = 0.0
    for name in PUBLISHED:
        results, began = load_results(folder / "results" / name), time.monotonic()
        with ThreadPoolExecutor(jobs) as pool:
            failed = list(pool.map(partial(_fails, results, name, copies), results.mutants))
        total += (seconds := time.monotonic() - began)
        ours_too = [results.verdicts[mutant.id].status.detected for mutant in results.mutants]
        agreed = sum(map(operator.eq, failed, ours_too))
        print(f"{name}: the peer takes {seconds:.0f} s, and agrees on {agreed} of {len(failed)}", flush=True)
    ours = (before + _timed_study(out / "speed" / "after")) / 2
    print(f"The peer: {total:.0f} s. Ratio: {total / ours:.2f}")


def _python(copy: Path, *words: str) -> int:
    environment = {**os.environ, "PYTHONPATH": str(copy)}
    return subprocess.run([aqua.PYTHON, *words], cwd=copy, env=environment, capture_output=True).returncode


def _fails(results: Results, name: str, copies: SimpleQueue[Path], mutant: Mutant) -> bool:
    """The peer: a new interpreter, up to the first failure."""
    copy = copies.get()
    ((path, content),) = mutant.apply(results.sources).items()
    (copy / path).write_bytes(content)
    code = _python(copy, "-B", "-m", "unittest", "--failfast", f"test.aqua.test_{name}")
    (copy / path).write_bytes(results.sources[path].content)
    copies.put(copy)
    return code != 0


if __name__ == "__main__":
    recipes = {"fixture": fixture, "aqua": aqua_study, "algorithms": algorithms, "speed": speed}
    if len(sys.argv) != 3 or sys.argv[1] not in recipes:
        sys.exit(__doc__)
    recipes[sys.argv[1]](Path(sys.argv[2]).absolute())
