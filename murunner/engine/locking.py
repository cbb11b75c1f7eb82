"""Keeping other runs out of a folder of results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

LOCK = ".murunner.lock"


@contextmanager
def locked(folder: Path, note: Callable[[str], None], shown_as: str = "") -> Iterator[None]:
    """It makes the folder."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note(f"Another run is using {shown_as or folder}. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
