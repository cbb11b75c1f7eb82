"""Values that are kept in the cache folder by content, until no run has used them for a while."""

import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from murunner.files import cache_folder, write_atomically

SECONDS_KEPT = 14 * 24 * 3600

Value = TypeVar("Value")


class Entry(Generic[Value]):
    def __init__(self, shelf: str, key: str, kind: type[Value]) -> None:
        self._path, self._kind = cache_folder(shelf) / key, kind

    def read(self) -> Value | None:
        """What is missing or damaged is made again."""
        with suppress(OSError, msgspec.DecodeError):
            os.utime(self._path)
            return msgspec.msgpack.decode(self._path.read_bytes(), type=self._kind)
        return None

    def write(self, value: Value) -> None:
        _clear(self._path.parent)
        write_atomically(self._path, msgspec.msgpack.encode(value))


@cache  # Once in a process, since a project has an entry for each of its files.
def _clear(shelf: Path) -> None:
    for path in shelf.iterdir():
        with suppress(FileNotFoundError):  # Another run is clearing it too.
            if time.time() - path.stat().st_mtime > SECONDS_KEPT:
                path.unlink()
