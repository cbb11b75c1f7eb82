"""A scratch copy with a worker in it that forks for each trial."""

import contextlib
import itertools
import os
import re
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from murunner.engine.changes import facts_of, scan
from murunner.engine.confinement import Confinement
from murunner.engine.limits import Limit
from murunner.python.grounds import Grounds
from murunner.python.worker import Line, Message, Outcome

# No test reads what another has left here.
INERT = re.compile(r"^tmp/pytest-of-|(^|/)(__pycache__|\.hypothesis)(/|$)")
LARGEST_KEPT = 1 << 20


class Unfit(Exception):
    """Forks cannot serve here. The message completes "because ..."."""


@dataclass(frozen=True)
class Order:
    tests: Sequence[str] | None  # None: all, in the order of a clean run.
    stop: bool = False  # At the first failure that counts.
    ignored: Collection[str] = ()
    swap: bool = False  # Give the live functions the code that was studied last.
    watched: Sequence[str] = ()  # Report the first of these that leaves something behind,
    until_leak: bool = False  # and stop there.
    expected: Mapping[str, str] = field(default_factory=dict)  # What tests may leave, as in the survey.
    unbroken: Sequence[str] = ()  # Watched tests whose next is watched too: one look serves both.
    lines: bool = False  # Report those that run,
    calls: bool = False  # the functions that are entered, even where that takes time,
    timed: bool = False  # or the time of each test.
    followed: bool = False  # Tell of each test as it starts, and not only with the next message.
    # How often a watched test is run again, if it is the one that stops the run, or the last without `stop`.
    repeats: Mapping[str, int] = field(default_factory=dict)
    # By repeated test, the footprints that it may leave all the same. Its own is reported.
    harmless: Mapping[str, Sequence[str]] = field(default_factory=dict)
    at_once: bool = False  # A new import runs it with no second fork, and serves no other.
    imports: Sequence[str] | None = None  # The files of tests that a new import must take. None: all.


class Bench:
    def __init__(self, grounds: Grounds, confinement: Confinement, limit: Limit, mode: str, **plan: object):
        """`limit` is for importing and collecting the tests."""
        self.workspace, self._limit = grounds.workspace(), limit
        self._grounds, self._is_survey = grounds, mode == "survey"
        self._worker = grounds.start(self.workspace, confinement, mode, **plan)
        self._origin, self._steady = self._worker.lines
        self._litter: set[str] = set()
        self._kept: dict[str, tuple[int, bytes]] = {}  # The inode and content of some, such as an open log.
        self._stamps = itertools.count(1_000_000_000, 2)
        self._adds_files = False
        self._imported_for = Order(None)
        self._collected: set[str] = set()
        self.is_spoilt = False  # A test has destroyed what the worker needs.

    def start(self) -> Outcome:
        """Wait until the unmutated tests are collected."""
        outcome = self._worker.listen(self._steady, "collected", self._limit)
        if "collected" not in outcome.said:
            self._worker.close()
            before = self._worker.listen(self._origin, "", self._limit)
            unfit = (outcome.said | before.said).get("unfit", {}).get("reason")
            raise Unfit(unfit or "the tests could not be collected in a worker")
        changes = self.workspace.changes
        found = scan(self.workspace.folder)
        self._litter = {name for name, _ in found.items() ^ changes.state.items()}
        for name in self._litter & found.keys():
            if stat.S_ISREG(found[name][0]) and found[name][1] < LARGEST_KEPT and not INERT.search(name):
                path = self.workspace.folder / name
                self._kept[name] = path.stat().st_ino, path.read_bytes()
        changes.state = found
        changes.watch()
        return outcome

    @property
    def imports_write_files(self) -> bool:
        """Then a second import would not find the project as the first did."""
        return any(name.startswith("a/") and not INERT.search(name) for name in self._litter)

    def hold(self, files: Mapping[str, bytes]) -> None:
        self._adds_files = any(self._name(path) not in self.workspace.changes.state for path in files)
        self.workspace.hold(files)
        for path in files:  # Bytecode is trusted if the size and the second of its source are the same.
            os.utime(self.workspace.root / path, (stamp := next(self._stamps), stamp))

    def _name(self, path: str) -> str:
        return f"a/b/{self.workspace.root.name}/{path}"

    def study(self, paths: Collection[str], check_syntax: bool, binding: range | None = None) -> Message:
        """`binding`: the lines of the changed statement, if it only binds names."""
        self._steady.send(
            "study", paths=[*paths], check=check_syntax, binding=binding and (binding[0], binding[-1])
        )
        outcome = self._worker.listen(self._steady, "studied", self._limit)
        if "studied" not in outcome.said:
            raise Unfit("the worker ended as it compiled the mutant")
        return outcome.said["studied"]

    @property
    def is_fresh(self) -> bool:
        """Trials now start from an import of what the workspace holds."""
        return bool(self._origin.forks)

    def has_collected(self, order: Order) -> bool:
        """Whether the latest import serves this order too."""
        if (
            not self.is_fresh
            or self._imported_for.at_once
            or order.tests is None
            or not self._collected.issuperset(order.tests)
        ):
            return False
        return self._imported_for.imports is None or order.imports is not None

    def import_afresh(self, order: Order) -> Outcome:
        """`run` must follow with the same order."""
        self.drop_fresh()
        self._send(self._origin, "import", order)
        outcome = self._worker.listen(self._origin, "collected", self._limit)
        self._imported_for, self._collected = order, {*outcome.said.get("collected", {}).get("tests", ())}
        if "unfit" in outcome.said:
            raise Unfit(outcome.said["unfit"]["reason"])
        return outcome

    def _send(self, line: Line, kind: str, order: Order) -> None:
        line.send(kind, **{**vars(order), "ignored": [*order.ignored]}, adds_files=self._adds_files)

    def drop_fresh(self) -> None:
        if self.is_fresh:
            if self._imported_for.at_once:  # It is running tests that nobody wants.
                self._worker.kill_fork(self._origin)
            else:
                self._origin.send("leave")
            self._worker.listen(self._origin, "ended", self._limit)
        self._tidy()

    def run(self, order: Order, limit: Limit, patience: Callable[[str], float] | None = None) -> Outcome:
        line: Line = self._origin if self.is_fresh else self._steady
        depth = len(line.forks) - (self.is_fresh and self._imported_for.at_once)
        if depth == len(line.forks):
            self._send(line, "run", order)
        outcome = self._worker.listen(line, "ended", limit, patience)
        if len(line.forks) != depth or "ended" not in outcome.said:
            raise Unfit("the worker ended with its tests")
        if self._is_survey:
            self._grounds.keep_bytecode(self.workspace, {self.workspace.folder / n for n in self._stale()})
        if self.is_fresh and self._stale():  # What the import wrote cannot be told from the rest.
            outcome.left_files = any(not INERT.search(name) for name in self._stale())
            self.drop_fresh()
        else:
            outcome.left_files = self._tidy()
        return outcome

    def _stale(self) -> set[str]:
        ours = {self._name(path) for path in self.workspace.held}
        stale = self.workspace.changes.stale() - ours
        changed = {name for name in ours if not self._is_held(name)}
        return {name for name in stale if not any(own.startswith(f"{name}/") for own in ours)} | changed

    def _is_held(self, name: str) -> bool:
        with contextlib.suppress(OSError):
            return os.lstat(f"{self.workspace.folder}/{name}").st_mtime < next(self._stamps)
        return False

    def _tidy(self) -> bool:
        """Undo what tests did to the files. Tells whether a later test could have read it."""
        if not (stale := self._stale()):
            return False
        for name in filter(self._is_lost, stale & self._litter):
            self.is_spoilt |= "__pycache__" not in name
            self.workspace.changes.state.pop(name, None)
        held = {path: content for path, content in self.workspace.held.items() if content is not None}
        self.workspace.tidy()
        self.is_spoilt |= self.workspace.lost_folders  # One of them may be the worker's current folder.
        self.hold(held)
        return any(not INERT.search(name) for name in stale)

    def _is_lost(self, name: str) -> bool:
        """Put back, in place, a file that importing the tests wrote, unless there is no way to."""
        path, (inode, content) = self.workspace.folder / name, self._kept.get(name, (None, b""))
        with contextlib.suppress(OSError):
            if (found := path.lstat()).st_ino == inode and found.st_mode == self.workspace.changes.state[
                name
            ][0]:
                path.write_bytes(content)
                self.workspace.changes.state[name] = facts_of(path.stat())
                return False
        return True

    def close(self) -> None:
        self._worker.discard()
        self.workspace.discard()
