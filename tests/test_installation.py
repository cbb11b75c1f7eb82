"""The built packages, installed outside the checkout with nothing but what they declare."""

import csv
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.end_to_end.catalogue import FIXTURES, REPOSITORY
from tests.end_to_end.harness import read_rows

pytestmark = pytest.mark.xdist_group("installation")
KINDS = {".py", ".typed", ".java", ".MF", ".Named", ".html", ".css", ".js", ".tex"}


def call(*command, cwd=None, code=0):
    outside = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=outside, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """uv builds the wheel from the source distribution."""
    folder = tmp_path_factory.mktemp("dist")
    call("uv", "build", "--out-dir", folder, REPOSITORY)
    return next(folder.glob("*.whl")), next(folder.glob("*.tar.gz"))


def installed(requirement, folder):
    call("uv", "venv", "--no-project", "--python", sys.executable, folder)
    call("uv", "pip", "install", "--no-config", "--python", folder, requirement, cwd=folder)
    return folder / "bin"


def test_the_packages_carry_every_helper_and_template_and_nothing_stray(built):
    paths = (path for package in ("murunner", "observer") for path in (REPOSITORY / package).rglob("*"))
    wanted = {path.relative_to(REPOSITORY).as_posix() for path in paths if path.suffix in KINDS}
    with zipfile.ZipFile(built[0]) as wheel, tarfile.open(built[1]) as source:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        assert any(name.endswith("licenses/LICENSE") for name in wheel.namelist())
        others = {name.split("/")[1] for name in source.getnames()} - {"murunner", "observer", "docs"}
    assert others == {"pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE", "PKG-INFO", ".gitignore"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_both_commands_do_their_job_when_installed(built, source, tmp_path):
    requirement = built[0]
    if source == "git":
        call("tar", "-xf", built[1], "--strip-components=1", "-C", tmp_path)
        git = ("git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for words in (["init"], ["add", "."], ["commit", "-m", "A release"]):
            call(*git, *words)
        requirement = f"git+{tmp_path.as_uri()}"
    commands = installed(requirement, tmp_path / "installed")
    fixture = FIXTURES["java-testproject"]
    project = fixture.copy(tmp_path)

    call(commands / "murunner", cwd=project.root)
    assert read_rows(project.out / "mutants-result.csv") == fixture.recorded()
    assert "<html" in (project.out / "index.html").read_text()
    assert "`cluster`" in call(commands / "murunner", "--scheduler=inproc://none", cwd=project.root, code=2)

    call("mvn", "-q", "test-compile", cwd=project.root)
    observe = ("app", ".", "pit/mutations.xml", "rows.csv", "--html", "page.html")
    call(commands / "observer", *observe, cwd=project.root)
    with (project.root / "rows.csv").open(newline="") as rows:
        assert len(list(csv.reader(rows, delimiter=";"))) > 3
    assert "<html" in (project.root / "page.html").read_text()
