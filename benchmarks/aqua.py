"""Qiskit Aqua 0.9.2 on Python 3.7, the subject of the QMutPy study. It needs micromamba.

python -m benchmarks.aqua     # prints the project's folder; its interpreter is ../env/bin/python
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from filelock import FileLock

from benchmarks.subjects import HOME

FOLDER = HOME / "aqua"
PROJECT = FOLDER / "qiskit-aqua-0.9.2"
PYTHON = FOLDER / "env" / "bin" / "python"
PINS = (
    "qiskit-terra==0.17.4",
    "qiskit-aer==0.8.2",
    "qiskit-ignis==0.6.0",
    "ddt==1.4.2",
    "pytest==7.4.4",
    # Aqua bounds few of its dependencies. These are of its time.
    "numpy==1.20.3",
    "scipy==1.6.3",
    "sympy==1.8",
    "retworkx==0.9.0",
    "scikit-learn==0.24.2",
    "pandas==1.2.4",
    "h5py==3.2.1",
    "docplex==2.20.204",
    "yfinance==0.1.55",
    "quandl==3.6.0",
)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def fetch() -> Path:
    """The project's folder, set up on first use. Treat it as read-only."""
    HOME.mkdir(parents=True, exist_ok=True)
    complete = FOLDER / "complete"
    with FileLock(f"{FOLDER}.lock"):
        if not complete.exists():
            shutil.rmtree(FOLDER, ignore_errors=True)  # An environment cannot be made elsewhere and moved.
            run("micromamba", "create", "-qy", "-p", FOLDER / "env", "-c", "conda-forge", "python=3.7", "pip")
            pip = (PYTHON, "-m", "pip", "-q")
            run(*pip, "download", "--no-deps", "--no-binary=qiskit-aqua", "-d", FOLDER, "qiskit-aqua==0.9.2")
            with tarfile.open(f"{PROJECT}.tar.gz") as archive:
                archive.extractall(FOLDER, filter="data")
            run(*pip, "install", "--prefer-binary", *PINS, "--editable", PROJECT)
            run(PYTHON, "-c", "import qiskit.aqua.algorithms, qiskit.providers.aer")
            complete.touch()
    return PROJECT


if __name__ == "__main__":
    print(fetch())
