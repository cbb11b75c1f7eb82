"""Real Python projects to measure on, from their source distributions.

python -m benchmarks.python_subjects inflection     # prints the folder
"""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import MURUNNER
from benchmarks.subjects import HOME

ENVIRONMENT = HOME / "python-environment"
PYTHON = ENVIRONMENT / "bin/python"


@dataclass(frozen=True)
class Subject:
    version: str
    sources: str
    delete: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    for_mutmut: tuple[str, ...] = ()  # Lines of its configuration. murunner gets none.


SUBJECTS = {
    "inflection": Subject(
        "0.6.1",
        "inflection",
        for_mutmut=("also_copy=test_inflection.py", "pytest_add_cli_args_test_selection=test_inflection.py"),
    ),
    "cachetools": Subject("8.0.5", "src"),
    "semver": Subject(
        "3.2.2",
        "src",
        for_mutmut=(
            *("also_copy=.pytest.ini", " docs", "pytest_add_cli_args=--no-cov"),
            " --deselect=tests/test_pysemver-cli.py::test_main_file_should_run_package_directly",
            " --deselect=tests/test_pysemver-cli.py::test_should_process_parsed_cli_arguments",
        ),
    ),
    "boltons": Subject(
        "26.2.0",
        "boltons",
        delete=("tests/test_socketutils.py",),  # It opens sockets.
        targets=("boltons/dictutils.py",),
    ),
    "toolz": Subject(
        "1.2.0",
        "toolz",
        targets=("toolz/itertoolz.py", "toolz/dicttoolz.py"),
        for_mutmut=("also_copy=toolz.egg-info", " tlz"),
    ),
}


def fetch(name: str) -> Path:
    """The subject's folder, downloaded on first use. Treat it as read-only."""
    subject, folder = SUBJECTS[name], HOME / name
    if not PYTHON.exists():
        subprocess.run(["uv", "venv", "-q", "-p", sys.executable, ENVIRONMENT], check=True)
        packages = ["pip", "pytest", "pytest-cov", "mutmut"]
        subprocess.run(
            ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", PYTHON, *packages], check=True
        )
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=HOME) as work:
            wanted = ["--no-deps", "--no-binary", name, f"{name}=={subject.version}"]
            subprocess.run([PYTHON, "-m", "pip", "download", "-q", "-d", work, *wanted], check=True)
            shutil.unpack_archive(next(Path(work).iterdir()), work, filter="data")
            project = Path(work) / f"{name}-{subject.version}"
            for path in subject.delete:
                (project / path).unlink()
            project.rename(folder)
    return folder


def mutate(name: str, project: Path, out: Path) -> list[str]:
    targets = [f"--target={target}" for target in SUBJECTS[name].targets]
    return [
        MURUNNER,
        "mutate",
        "-project",
        str(project),
        "--python",
        str(PYTHON),
        "--out",
        str(out),
        *targets,
    ]


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(fetch(argument))
