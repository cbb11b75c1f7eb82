"""The Python in which a project's tests run."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from murunner.errors import UsageError

OLDEST = (3, 7)
USUAL_FOLDERS = (".venv", "venv", "env", ".env")
# Runs on any Python. A launcher, such as pyenv's, answers with the program behind it.
QUESTION = (
    "import sys, site, os\n"
    "print('\\n'.join(['', 'murunner', sys.executable, '%d.%d' % sys.version_info[:2],"
    " ' '.join(sys.version.split()), getattr(site, 'USER_BASE', '') or '']"
    " + [folder for folder in sys.path if folder.endswith('-packages') and os.path.isdir(folder)]))"
)
REMEDY = "Name the interpreter of the project's environment with --python."


@dataclass(frozen=True)
class Interpreter:
    executable: str
    version: str
    user_base: str  # Where `pip install --user` puts things, which a new home folder would hide.
    libraries: tuple[str, ...]


def _in_environment(folder: Path) -> Path:
    return folder / "bin" / "python"


def _candidates(root: Path) -> Iterator[Path]:
    marked = (marker.parent for marker in sorted(root.glob("*/pyvenv.cfg")))
    for folder in (*(root / name for name in USUAL_FOLDERS), *marked):
        if _in_environment(folder).is_symlink() or _in_environment(folder).exists():
            yield _in_environment(folder)
    if active := os.environ.get("VIRTUAL_ENV"):
        yield _in_environment(Path(active))
    for lock, command in (("poetry.lock", "poetry env info --path"), ("Pipfile", "pipenv --venv")):
        if (root / lock).exists() and shutil.which(command.split()[0]):
            asked = subprocess.run(command.split(), cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
            if not asked.returncode:
                yield _in_environment(Path(os.fsdecode(asked.stdout.strip())))
    yield Path(shutil.which("python3") or shutil.which("python") or sys.executable)


def find_interpreter(root: Path, named: Path | None) -> Interpreter:
    path = named or next(_candidates(root))
    path = _in_environment(path) if path.is_dir() else path
    try:
        asked = subprocess.run(
            [path, "-E", "-c", QUESTION], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = getattr(error, "strerror", "it does not answer")
        raise UsageError(f"Cannot start the Python {path}: {cause}. {REMEDY}") from None
    answer = os.fsdecode(asked.stdout).partition("\nmurunner\n")[2].splitlines()
    if asked.returncode or len(answer) < 4 or not answer[1].replace(".", "").isdigit():
        said = asked.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise UsageError(f"{path} is not a working Python{f' ({said})' if said else ''}. {REMEDY}")
    if tuple(map(int, answer[1].split("."))) < OLDEST:
        raise UsageError(f"{path} is Python {answer[1]}, and 3.7 or later is needed. {REMEDY}")
    return Interpreter(answer[0], answer[2], answer[3], tuple(answer[4:]))
