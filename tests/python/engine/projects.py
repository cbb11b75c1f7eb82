"""Python projects for the real command, and the interpreters that their tests run in.

python -m tests.python.engine.projects [FIXTURE...] records what clean runs say of the fixtures.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from textwrap import dedent

from filelock import FileLock
from platformdirs import user_cache_path

from murunner.python.project import Layout, snapshot_of
from tests.end_to_end.harness import Project, read_rows

FIXTURES = Path(__file__).parents[3] / "fixtures"
OPTIONS = {"python-imports": [], "python-state": [], "python-unruly": ["--timeout", "1"]}
HOME = user_cache_path("murunner-tests")


def _made(name, *commands):
    """An environment that is built on first use."""
    HOME.mkdir(parents=True, exist_ok=True)
    folder = HOME / name
    with FileLock(HOME / f"{name}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands:
                subprocess.run([word.format(folder) for word in command.split()], check=True)
            (folder / "complete").touch()
    return folder / "bin/python"


def _with(name, packages):
    install = f"uv pip install -q --compile-bytecode -p {{}} {packages}"
    return _made(name, f"uv venv -q -p {sys.executable} {{}}", *[install] * bool(packages))


def bare_python():
    return _with("bare", "")


def pytest_python():
    return _with("pytest", "pytest")


def plugins_python():
    return _with("add-ons", "pytest pytest-cov pytest-xdist pytest-randomly pytest-timeout freezegun numpy")


def oldest_python():
    return _made("python3.7", "micromamba create --yes --quiet -p {} -c conda-forge python=3.7 pytest")


def newer_python():
    """It has `sys.monitoring`, which takes the place of `sys.settrace`."""
    return _made("python3.14", "micromamba create --yes --quiet -p {} -c conda-forge python=3.14 pytest")


class PythonProject(Project):
    def add_mutant(self, module, type_, old, new, number=1):
        (path,) = [path for path, name in Layout(snapshot_of(self.root)).modules.items() if name == module]
        self.write(f"mutants/{module}_{type_}_{number}.py", self._replaced(path, old, new))


def project_of(folder, files, python=None):
    project = PythonProject(folder / "project", ["--python", str(python or bare_python())])
    for name, text in {"setup.cfg": "", **files}.items():
        project.write(name, dedent(text).lstrip("\n"))
    return project


def copy_of(name, folder, python=None):
    """With the mutants that the fixture's `mutants.toml` lists."""
    python = python or (pytest_python() if (FIXTURES / name / "pytest.ini").exists() else bare_python())
    project = PythonProject(folder / name, ["--python", str(python), *OPTIONS[name]])
    shutil.copytree(FIXTURES / name, project.root)
    for type_, (module, old, new) in tomllib.loads((project.root / "mutants.toml").read_text()).items():
        project.add_mutant(module, type_, old, new)
    return project


def recorded(name):
    return read_rows(FIXTURES / name / "verdicts.csv")


if __name__ == "__main__":
    for fixture in sys.argv[1:] or OPTIONS:
        with tempfile.TemporaryDirectory() as temporary:
            copy = copy_of(fixture, Path(temporary))
            print(copy.run("run", "--engine", "cold", "--no-cache").succeeded().output)
            shutil.copyfile(copy.out / "mutants-result.csv", FIXTURES / fixture / "verdicts.csv")
