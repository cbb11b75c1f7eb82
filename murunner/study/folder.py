"""A study's folder: its settings, its format version, and where each file lies."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from murunner.engine.options import Engine
from murunner.engine.snapshot import OUR_MARK
from murunner.errors import UsageError
from murunner.files import write_atomically
from murunner.java.options import is_java_project
from murunner.python.options import Gates

FORMAT = 1
SETTINGS = "study.json"
SUBJECTS = "subjects.csv"
OPERATORS = "mutation-operators.csv"
GATES = "equivalent-gates.csv"
LISTING = "mutation-operators.md"
COVERAGE = "tests-coverage.csv"
JOBS = "jobs.txt"
DATA = "data.csv"  # Of the whole study, and of each job.
IMPORTED = "imported"
PAGE = "index.html"
_PATHS = ("project", "python", "maven_home")


@dataclass(frozen=True)
class Settings:
    """What any step was told holds for all later ones. Paths start from the study's folder."""

    format: int = FORMAT
    project: str = "."
    language: str = "python"  # Kept, since a study can be analysed where its project is not.
    python: str | None = None
    maven_home: str | None = None
    maven_arguments: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()  # Empty: the usual ones of the language.
    gates: Gates = Gates.SIGNATURE
    engine: Engine = Engine.AUTO
    timeout: float = 0  # 0: the engine's own limit.
    skip_failing: bool = False
    sample: int = 0  # 0: all mutants.
    seed: int = 0
    subjects_digest: str = ""  # Of subjects.csv as we wrote it. Once edited, the file is the user's.


@dataclass(frozen=True)
class _Version:
    format: int


@dataclass
class Study:
    folder: Path
    settings: Settings

    def located(self, stored: str) -> Path:
        # Not resolved: a virtual environment's interpreter is a link, and works only under its own name.
        return Path(os.path.normpath(self.folder / stored))

    @property
    def project(self) -> Path:
        return self.located(self.settings.project)

    @property
    def is_java(self) -> bool:
        return self.settings.language == "java"

    @property
    def left_out(self) -> tuple[Path, ...]:
        """Our folder is no part of the project, unless the project is a copy that we made in it."""
        return () if self.project.is_relative_to(self.folder) else (self.folder,)

    def results(self, subject: str, operator: str = "") -> Path:
        return self.folder / "results" / subject / operator

    def write(self, name: str | Path, content: bytes) -> Path:
        """Files that would not change are left alone, since many jobs may run at once."""
        self.save()
        return _put(self.folder / name, content)

    def save(self) -> None:
        _put(self.folder / SETTINGS, msgspec.json.format(msgspec.json.encode(self.settings)) + b"\n")
        # The mark keeps the folder out of a project's copies, and other commands' results out of the folder.
        _put(self.folder / OUR_MARK, b'{"option":"a study","files":{}}')


def _put(path: Path, content: bytes) -> Path:
    if not (path.is_file() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    return path


def open_study(folder: Path, usual_project: Path, **changes: Any) -> Study:
    """The study in `folder`, or a new one, which is not written until a step has something to write."""
    if (folder / SETTINGS).is_file():
        settings = _read(folder / SETTINGS)
    else:
        _check_unused(folder)
        settings, changes = Settings(), {"project": usual_project, **changes}
    # What lies near the study moves with it, as in a repository that holds both.
    for name in changes.keys() & _PATHS:
        is_near = len(Path(os.path.commonpath([changes[name], folder])).parts) > 1
        changes[name] = os.path.relpath(changes[name], folder) if is_near else str(changes[name])
    study = Study(folder, replace(settings, **changes))
    if study.project.is_relative_to(folder):
        raise UsageError(f"{folder} holds the project. Give --out a folder of its own.")
    if changes.keys() & _PATHS:  # A project in both languages is Java's, unless an interpreter is named.
        is_java = is_java_project(study.project) and not study.settings.python
        study.settings = replace(study.settings, language="java" if is_java else "python")
    return study


def _check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give --out a folder.")
    names = sorted(path.name for path in folder.glob("[!.]*") if path.name != SUBJECTS)
    if names:
        raise UsageError(f"{folder} is not a study, and holds {names[0]}. Give --out a new or empty folder.")


def _read(path: Path) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
            raise UsageError(f"{path} has format {version}, from a newer murunner. Upgrade to read it.")
        return msgspec.json.decode(text, type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is damaged: {error}. Mend it, or start a study in another --out.") from None
