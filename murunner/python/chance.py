"""Keeping chance from killing: a test that samples must fail three times, and pass without the mutant."""

import re
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache

from murunner.python.project import Project

REPEATS = 2
MOST_CONTROLS = 12
SAMPLING = re.compile(
    rb"\b(?:import|from)\b[^\n#]*\b(?:random|secrets|uuid|time|hypothesis|faker|threading)\b"
    rb"|\.random\b|urandom|\.rand[a-z]*\(|\.(?:utc)?now\("
)


@dataclass
class Knowledge:
    """Shared by all judges. A set is replaced, never changed, so that other threads may go through it."""

    failing: frozenset[str] = frozenset()
    flaky: frozenset[str] = frozenset()  # They fail now and then without any mutant.
    unsteady: frozenset[str] = frozenset()  # They fail now and then with some mutant.
    steady: set[str] = field(default_factory=set)  # They passed all their controls.

    @property
    def ignored(self) -> frozenset[str]:
        return self.failing | self.flaky


class Chance:
    def __init__(self, project: Project, is_quantum: bool) -> None:
        self._project, self._is_quantum = project, is_quantum
        self._samples = cache(self._read)

    def _read(self, path: str) -> bool:
        snapshot = self._project.snapshot
        return path in snapshot.files and bool(SAMPLING.search(snapshot.read(path)))

    def touches(self, test: str, paths: Iterable[str]) -> bool:
        """Whether a test that runs code of these files may fail by chance."""
        files = [path for path in self._project.test_files if is_within(test, path)]
        return self._is_quantum or any(map(self._samples, [*files, *paths]))


def is_within(test: str, place: str) -> bool:
    """Whether a test, as pytest or unittest names it, is in this file or folder. The empty one holds all."""
    if "::" in test or not place:
        return not place or test.startswith((f"{place}::", f"{place}/"))
    return place.rpartition("/")[2].removesuffix(".py") in test.split(".")


def flaky_among(tests: Collection[str], failing: Callable[[], set[str]], seconds: float) -> set[str]:
    """Those that both pass and fail in runs without a mutant. Quick runs are repeated more often."""
    began, runs = time.monotonic(), [failing() for _ in range(REPEATS)]
    while len(runs) < MOST_CONTROLS and time.monotonic() - began < seconds:
        runs.append(failing())
    return {test for test in tests if 0 < sum(test in failed for failed in runs) < len(runs)}
