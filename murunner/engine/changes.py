"""Finding out what changed in a folder, without walking it where the system can tell us (Linux's inotify)."""

import contextlib
import os
import stat
import sys
from pathlib import Path
from typing import Any

MOVED_HERE = 0x80  # inotify's IN_MOVED_TO
Facts = tuple[int, int, int]
State = dict[str, Facts]


def facts_of(found: os.stat_result) -> Facts:
    if stat.S_ISDIR(found.st_mode):
        return found.st_mode, 0, 0
    return found.st_mode, found.st_size, found.st_mtime_ns


def scan(root: Path) -> State:
    """Mode, size and time of all that is under `root`, parents first. Links are not followed."""
    state: State = {}
    pending = [""]
    while pending:
        prefix = pending.pop()
        folder = f"{root}/{prefix}"
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            with contextlib.suppress(FileNotFoundError):
                os.chmod(folder, 0o755)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    state[prefix + entry.name] = found = facts_of(entry.stat(follow_symlinks=False))
                    if stat.S_ISDIR(found[0]):
                        pending.append(f"{prefix}{entry.name}/")
    return state


class Changes:
    """Compares a folder with `state`, which starts as what it holds now."""

    def __init__(self, root: Path) -> None:
        self._root, self.state = root, scan(root)
        self._suspects: set[str] = set()
        self._prefixes: dict[int, str] = {}
        self._events: Any = None
        self.watch()

    def is_folder(self, name: str) -> bool:
        return name in self.state and stat.S_ISDIR(self.state[name][0])

    def watch(self) -> None:
        """Call this again when folders have been made anew."""
        self.close()
        if sys.platform == "linux":
            from inotify_simple import INotify, flags

            wanted = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
            wanted |= flags.MOVED_FROM | flags.MOVED_TO
            try:
                self._events = events = INotify()
                prefixes = ["", *(f"{name}/" for name in self.state if self.is_folder(name))]
                self._prefixes = {
                    events.add_watch(self._root / prefix, wanted): prefix for prefix in prefixes
                }
            except OSError:  # The user's share of watches is used up.
                self.close()

    def stale(self) -> set[str]:
        for event in self._events.read(timeout=0) if self._events else list[Any]():
            name = self._prefixes.get(event.wd, "") + event.name
            if not event.name or self.is_folder(name):  # An overflow, or a folder that we watch.
                self.close()
                break
            if event.mask & MOVED_HERE and name in self.state:  # It may have the same size and time.
                self.state[name] = self.state[name][0], -1, 0
            self._suspects.add(name)
        if self._events is None:
            return {name for name, _ in scan(self._root).items() ^ self.state.items()}
        self._suspects = {name for name in self._suspects if self._facts(name) != self.state.get(name)}
        return set(self._suspects)

    def catch_up(self) -> bool:
        """Compare with what the folder holds now from here on. Tells whether that differed."""
        if differed := bool(self.stale()):
            self.state, self._suspects = scan(self._root), set()
            self.watch()
        return differed

    def _facts(self, name: str) -> Facts | None:
        try:
            return facts_of(os.lstat(f"{self._root}/{name}"))
        except OSError:
            return None

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None
