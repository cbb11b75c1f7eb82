"""The folders in which builds are kept, shared by all the runs on a machine."""

import contextlib
import os
import time
from pathlib import Path

from filelock import FileLock, Timeout

from murunner.engine.scratch import remove
from murunner.engine.shelf import SECONDS_KEPT
from murunner.files import cache_folder, write_atomically

BUILDS_KEPT = 12  # And more of the latest, while they are small and in use: a study has one for each subject.
BYTES_KEPT = 2 << 30
BUILD, SIZE = "build", "size"  # Files in each folder. One without the first is unfinished or given up.


class BuildShelf:
    def __init__(self, holder: str) -> None:
        """`holder`: a name that no other run has."""
        self.folder, self._holder, self._held = cache_folder("builds"), holder, contextlib.ExitStack()

    def read(self, folder: Path) -> bytes:
        self._hold(folder)
        return (folder / BUILD).read_bytes()

    def open(self, key: str) -> Path:
        self._clear()
        folder = self.folder / f"{key}-{self._holder}"
        folder.mkdir(exist_ok=True)
        self._hold(folder)
        return folder

    def give_up(self, key: str) -> None:
        for folder in self.folder.glob(f"{key}-*"):
            (folder / BUILD).unlink(missing_ok=True)

    def keep(self, folder: Path, build: bytes) -> None:
        write_atomically(folder / BUILD, build)
        self._held.callback(_weigh, folder)  # By then it holds the mutants and the survey too.

    def _hold(self, folder: Path) -> None:
        """A lock of our own in the folder tells other runs not to clear it away."""
        if not folder.is_dir():
            raise FileNotFoundError(folder)
        lock = folder / f"{self._holder}.lock"
        if not lock.exists():
            self._held.callback(lock.unlink, missing_ok=True)
            self._held.enter_context(FileLock(lock, thread_local=False))

    def _clear(self) -> None:
        with contextlib.suppress(FileNotFoundError):  # Another run is clearing it too.
            ages = sorted((time.time() - folder.stat().st_mtime, folder) for folder in self.folder.iterdir())
            total = 0
            for rank, (age, folder) in enumerate(ages):
                total += int((folder / SIZE).read_bytes()) if (folder / SIZE).exists() else 0
                is_surplus = rank >= BUILDS_KEPT and (total > BYTES_KEPT or age > SECONDS_KEPT)
                if is_surplus or (not (folder / BUILD).exists() and age > 10):
                    with contextlib.suppress(Timeout), contextlib.ExitStack() as locks:
                        for lock in folder.glob("*.lock"):
                            locks.enter_context(FileLock(lock, timeout=0))
                        (folder / BUILD).unlink(missing_ok=True)
                        remove(folder)

    def close(self) -> None:
        self._held.close()


def _weigh(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Another run is writing in it, or the cache has been deleted.
        sizes = (os.lstat(f"{path}/{name}").st_size for path, _, names in os.walk(folder) for name in names)
        write_atomically(folder / SIZE, b"%d" % sum(sizes))
