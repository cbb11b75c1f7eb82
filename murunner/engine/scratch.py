"""Scratch folders: where mutants may do their worst, and how that is undone."""

import contextlib
import fcntl
import itertools
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from murunner.engine.changes import Changes, State, facts_of, scan
from murunner.errors import MurunnerError


def remove(path: Path) -> None:
    """Whatever it is, and whatever permissions a mutant gave it."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        scan(path)
        shutil.rmtree(path, ignore_errors=True)


def mirror(source: Path, target: Path, wanted: State, found: State) -> list[str]:
    """Turn `target` from the state `found` into the state `wanted` of `source`. Gives what differed."""
    target.mkdir(exist_ok=True)
    stale = [name for name, facts in found.items() if wanted.get(name) != facts]
    for name in stale:
        if name in wanted and stat.S_ISDIR(wanted[name][0]) and stat.S_ISDIR(found[name][0]):
            (target / name).chmod(wanted[name][0])
        else:
            with contextlib.suppress(NotADirectoryError):
                remove(target / name)
    missing = [name for name, facts in wanted.items() if found.get(name) != facts]
    for name in missing:
        if stat.S_ISDIR(wanted[name][0]):
            (target / name).mkdir(parents=True, exist_ok=True)
        elif (source / name).is_file():
            shutil.copy2(source / name, target / name)
    return [*stale, *missing]


def _scratch_place() -> tuple[Path, str]:
    return Path(tempfile.gettempdir()).resolve(), f"murunner-{os.getuid()}-"


@contextlib.contextmanager
def shared_scratch(name: str) -> Iterator[Path]:
    """A folder that several processes hold. Once none does, the next `Scratch` sweeps it away."""
    temporary, prefix = _scratch_place()
    folder = temporary / f"{prefix}{name}"
    while True:
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise MurunnerError(f"{folder} belongs to another user. Give the worker a TMPDIR of its own.")
        with contextlib.suppress(FileNotFoundError), contextlib.ExitStack() as attempt:  # It was being swept.
            lock = attempt.enter_context((folder / "lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_SH)
            if os.path.samestat(os.fstat(lock.fileno()), (folder / "lock").stat()):
                (folder / "held").touch()
                held = attempt.pop_all()
                break
    with held:
        yield folder


class Scratch:
    """The scratch space of one run. What killed runs left behind goes when the next one starts."""

    def __init__(self) -> None:
        temporary, prefix = _scratch_place()
        for lock in temporary.glob(f"{prefix}*/held"):
            with contextlib.suppress(Timeout, OSError), FileLock(lock.with_name("lock"), timeout=0):
                remove(lock.parent)
        self.folder = Path(tempfile.mkdtemp(prefix=prefix, dir=temporary))
        self._lock = FileLock(self.folder / "lock", thread_local=False)
        self._lock.acquire()
        (self.folder / "held").touch()
        self._numbers = itertools.count()

    def workspace(self, name: str) -> "Workspace":
        # Names of one length, so that one copy's path can stand in for another's inside any file.
        return Workspace(self.folder / f"{next(self._numbers):05x}", name)

    def close(self) -> None:
        remove(self.folder)
        self._lock.release()


class Workspace:
    """A place for one copy of the project, with a home and a temporary folder of its own."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        # The levels between leave room for a mutant that climbs out of the project with `..`.
        self.root = folder / "a" / "b" / name
        self.home, self.temporary = folder / "home", folder / "tmp"
        self._inside = f"{self.root.relative_to(folder)}/"
        self._origin: Path | None = None
        self._moved: tuple[bytes, bytes] = (b"", b"")
        self._changes: Changes | None = None
        self.held: Mapping[str, bytes | None] = {}
        self._ever_held: set[str] = set()
        self.lost_folders = False
        self.empty()

    def empty(self) -> None:
        remove(self.folder)
        for folder in (self.root, self.home, self.temporary):
            folder.mkdir(parents=True)

    def fill(self, origin: Path, built_at: str) -> None:
        """Copy a built project. A build may write its own path into resources, which then get ours."""
        self._origin, self._moved = origin, (os.fsencode(built_at), os.fsencode(self.root))
        shutil.copytree(origin, self.root, dirs_exist_ok=True, copy_function=self._copy)
        self._changes = Changes(self.folder)

    @property
    def changes(self) -> Changes:
        assert self._changes, "The workspace was never filled."
        return self._changes

    def discard(self) -> None:
        if self._changes:
            self._changes.close()
        remove(self.folder)

    def _copy(self, source: str | Path, target: str | Path) -> None:
        content = Path(source).read_bytes()
        if len(self._moved[0]) == len(self._moved[1]) or b"\0" not in content:
            content = content.replace(*self._moved)
        Path(target).write_bytes(content)
        shutil.copystat(source, target)

    def hold(self, files: Mapping[str, bytes | None]) -> None:
        """Make the project the original with these files in it, or without those that are None."""
        if files is not self.held and (files or self.held):
            self._undo(self._inside + name for name in self.held if name not in files)
            place(self.root, files)
            self._ever_held.update(files)
            self.held = files

    def adopt(self, files: Mapping[str, bytes | None], thoroughly: bool) -> None:
        """Count files that another process has put in the project as held; thoroughly, any file at all."""
        found = {}
        for name in self.changes.stale() if thoroughly else ():
            if name.startswith(self._inside) and not (self.folder / name).is_dir():
                path = self.folder / name
                found[name.removeprefix(self._inside)] = path.read_bytes() if path.exists() else None
        self.held = {**self.held, **files, **found}

    def restore(self) -> None:
        self.hold({})

    def tidy(self) -> bool:
        """Undo whatever tests did, and hold nothing. Tells whether they had left anything."""
        ours = {self._inside + name for name in self.held}
        stale = self.changes.stale()
        self.lost_folders = any(map(self.changes.is_folder, stale))
        self._undo(stale | ours)
        self.held = {}
        if self.lost_folders:
            self.changes.watch()
        placed, self._ever_held = ours | {self._inside + name for name in self._ever_held}, set()
        return any(not any(own.startswith(f"{name}/") for own in placed) for name in stale - ours)

    def _undo(self, names: Iterable[str]) -> None:
        for name in sorted(names):  # Parents come first.
            self._put_back(name)

    def _put_back(self, name: str) -> None:
        path, wanted = self.folder / name, self.changes.state.get(name)
        if wanted and stat.S_ISDIR(wanted[0]):
            if path.is_symlink() or not path.is_dir():
                remove(path)
                path.mkdir()
            path.chmod(wanted[0])
            return
        with contextlib.suppress(NotADirectoryError):
            remove(path)
        if wanted and self._origin:
            self._copy(self._origin / name.removeprefix(self._inside), path)
            self.changes.state[name] = facts_of(path.stat())


def place(root: Path, files: Mapping[str, bytes | None]) -> None:
    for name, content in files.items():
        (root / name).unlink(missing_ok=True)
        if content is not None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
