"""The temporary files and folders that shared fixtures make, through which tests can pass things on."""

from __future__ import annotations

import contextlib
import os
from os import lstat, scandir  # Bound now, since a test may replace them.


def _inside(folder: str) -> list[str]:
    with contextlib.suppress(OSError), scandir(folder) as entries:
        return [entry.path for entry in entries if not entry.is_symlink()]
    return []


class Folders:
    def __init__(self) -> None:
        self._temporary = os.environ.get("TMPDIR", "")
        self._before: set[str] = set()
        self._listings: dict[str, object] = {}

    def _entries(self) -> set[str]:
        """pytest keeps its own two levels down."""
        found = _inside(self._temporary)
        homes = {path for path in found if path.startswith(self._temporary + "/pytest-of-")}
        deep = (path for home in homes for run in _inside(home) for path in _inside(run))
        return {*found, *deep} - homes

    def mark(self) -> None:
        """A shared fixture is about to be set up."""
        self._before = self._entries()

    def watch_new(self) -> None:
        self._listings.update(dict.fromkeys(self._entries() - self._before))

    @property
    def are_watched(self) -> bool:
        return bool(self._listings)

    def reading(self) -> object:
        """One that is gone stays as it was: its fixture has been torn down."""
        for top in self._listings:
            listing, pending = [], [top]
            with contextlib.suppress(OSError):
                for path in pending:
                    facts = lstat(path)
                    listing.append((path, facts.st_size, facts.st_mtime_ns))
                    pending += _inside(path)
                self._listings[top] = sorted(listing)
        return list(self._listings.values())
