"""Our mutants of the 24 Qiskit Aqua subjects, counted per operator beside those of the QMutPy study.

python -m benchmarks.aqua_counts     # fails on a difference that docs/python-operators.md does not explain
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter

from benchmarks.aqua import PYTHON, fetch

# Fortunato, Campos and Abreu, "Mutation Testing of Quantum Programs: A Case Study With Qiskit", 2022.
# fmt: off
PUBLISHED = {
    "AOD": 42, "AOR": 421, "ASR": 67, "BCR": 11, "COD": 63, "COI": 397, "CRP": 1860, "DDL": 147, "EHD": 2,
    "EXS": 4, "IHD": 0, "IOD": 100, "IOP": 31, "LCR": 38, "LOD": 1, "LOR": 1, "ROR": 185, "SCD": 31,
    "SCI": 69, "SIR": 57, "QGD": 28, "QGI": 328, "QGR": 300, "QMD": 12, "QMI": 28,
}
# fmt: on
REPEATED = Counter(QGI=3, QGR=3)  # By QMutPy, at line 115 of grover_optimizer.py.


def count() -> tuple[int, Counter[str]]:
    """The number of subjects, and the mutants per operator."""
    project = fetch()
    tested = {test.name.removeprefix("test_") for test in project.glob("test/**/test_*.py")}
    subjects = [
        file
        for file in project.glob("qiskit/**/algorithms/**/*.py")
        if file.name in tested and "utils" not in file.name
    ]
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "murunner", "mutate", "--list", f"--python={PYTHON}", f"--out={out}"]
        command += ["--operators=classic,quantum", "--gates=study"]
        command += [f"--target={file.relative_to(project)}" for file in subjects]
        listed = subprocess.run(command, cwd=project, check=True, text=True, stdout=subprocess.PIPE).stdout
    return len(subjects), Counter(re.findall(r"^\S+\.py-([A-Z]{3})-", listed, re.M))


if __name__ == "__main__":
    subjects, ours = count()
    print(f"{subjects} subjects\noperator  published  ours")
    for operator, published in PUBLISHED.items():
        print(f"{operator:8}  {published:9}  {ours[operator]:4}{'  differs' * (published != ours[operator])}")
    sys.exit(ours + REPEATED != Counter(PUBLISHED))
