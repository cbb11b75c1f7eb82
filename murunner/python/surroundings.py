"""What a run of the tests depends on outside the project: libraries, and variables of the environment."""

import contextlib
import os
import re
from pathlib import Path

import msgspec

from murunner.files import digest
from murunner.python.worker import PER_USER, START, UNSET, Message

# We set these, or they only say how to print.
IGNORED = {*UNSET, *PER_USER, "HOME", "TMPDIR", "PWD", "PATH", "COLUMNS", "LINES", "TERM", "MURUNNER_PROCESS"}
READ_BY_PYTHON = ["PYTHONPATH", "PYTHONHASHSEED", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONUTF8", "TZ"]
READ_BY_PYTHON += ("LANG", "LC_ALL", "LC_CTYPE")
# What a shell or a CI service sets anew for each run. These count only where they are read by name.
FLEETING = re.compile(
    r"_|OLDPWD|SHLVL|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|(GITHUB|RUNNER|ACTIONS|CI|GITLAB|SSH)_.*"
)
DISTRIBUTIONS = (".dist-info", ".egg-info")


class Surroundings(msgspec.Struct, frozen=True):
    files: dict[str, tuple[int, int]]  # Size and time of each library file in use, and of their folders.
    variables: list[str]  # With "*" if the tests go through them all, as pydantic's settings do.
    values: str  # A digest of theirs.
    libraries: str  # A digest of their content, wherever they lie.
    is_quantum: bool

    def are_unchanged(self) -> bool:
        is_same = all(_facts(path) == facts for path, facts in self.files.items())
        return is_same and self.values == _values(self.variables)


def _facts(path: str) -> tuple[int, int]:
    with contextlib.suppress(OSError):
        return (found := os.stat(path)).st_size, found.st_mtime_ns
    return -1, 0


def _values(names: list[str]) -> str:
    if "*" in names:
        names = sorted({*names, *(name for name in os.environ if not FLEETING.fullmatch(name))} - IGNORED)
    return digest(repr([(name, os.environ[name]) for name in names if name in os.environ]))


def surroundings_of(summary: Message, root: str) -> Surroundings:
    def is_library(path: str) -> bool:
        is_standard = path.startswith(summary["standard"]) and "-packages" not in path
        return os.path.isabs(path) and not is_standard and not path.startswith((root, str(START.parent)))

    modules = sorted((name, file) for name, file in summary["modules"].items() if is_library(file))
    folders = [entry for entry in summary["path"] if is_library(entry) and os.path.isdir(entry)]
    parts: list[str] = sorted(name for f in folders for name in os.listdir(f) if name.endswith(DISTRIBUTIONS))
    for name, file in modules:
        with contextlib.suppress(OSError):
            parts.append(digest(name, Path(file).read_bytes()))
    variables = sorted({*summary["variables"], *READ_BY_PYTHON} - IGNORED)
    files = {path: _facts(path) for path in (*folders, *(file for _, file in modules))}
    return Surroundings(files, variables, _values(variables), digest(*parts), "qiskit" in summary["modules"])
