"""Keeping chance from killing: a test that samples must fail three times, and pass without the mutant."""

import re
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from murunner.engine.baseline import Reliability
from murunner.python.project import Layout

REPEATS = 2
MOST_CONTROLS = 12
SAMPLING = rb"(?i)rand(?:om|int|range|n\b|\()|\brng\b|\bsecrets\.|uuid[14]|@given|faker"
SAMPLING += rb"|\btime\.\w+\(|\.(?:utc)?now\(|thread"
TAKEN = re.compile(rb"^[ \t]*from (?:numpy\.)?(?:random|secrets|uuid|time) import (\([^)]*|.*)", re.M)
# Comments and strings. Group 1 tells of an f-string, which may hold code.
PROSE = re.compile(rb"""#.*|(\bf)?(?:("{3}|'{3})[\s\S]*?\2|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""")
IMPORT = re.compile(rb"[ \t]*(?:import|from) ")
TEST = re.compile(rb"([ \t]*)(?:async )?def (test\w*)")


@dataclass
class Knowledge(Reliability):
    steady: set[str] = field(default_factory=set)  # They passed all their controls.


class Chance:
    def __init__(self, project: Layout, is_quantum: bool) -> None:
        self._project, self._is_quantum = project, is_quantum
        self._sampling = cache(self._read)
        self._of_tests = cache(self._own_code_samples)

    def _read(self, path: str) -> dict[int, str]:
        """The lines that use random numbers, the clock or threads, each with the test that it is in."""
        snapshot = self._project.snapshot
        text = snapshot.read(path) if path in snapshot.files else b""
        text = PROSE.sub(lambda found: found[0] if found[1] else b"\n" * found[0].count(b"\n"), text)
        taken = {name for names in TAKEN.findall(text) for name in re.findall(rb"\w+", names)} - {b"as"}
        sign = re.compile(b"|".join([SAMPLING, *(rb"\b%s\(" % name for name in taken)]))
        found, test, depth = {}, "", 0
        for number, line in enumerate(text.splitlines(), 1):
            code = line.lstrip()
            if begun := TEST.match(line):
                test, depth = begun[2].decode(), len(begun[1])
            elif code and len(line) - len(code) <= depth and not code.startswith(b")"):
                test = ""
            if sign.search(code) and not IMPORT.match(line):
                found[number] = test
        return found

    def _own_code_samples(self, test: str) -> bool:
        """That of the test itself, or code round it that is of no other test."""
        files = [path for path in self._project.test_files if is_within(test, path)]
        files += [
            f"{folder}/conftest.py".removeprefix("./") for f in files for folder in PurePosixPath(f).parents
        ]
        names = {"", re.split("::|[.]", test)[-1]}
        return any(names.intersection(self._sampling(path).values()) for path in files)

    def touches(self, test: str, lines: Mapping[str, Collection[int] | None]) -> bool:
        """Whether a test that runs these lines, or any of a file, may fail by chance."""
        if self._is_quantum:
            return True
        for path, numbers in lines.items():
            if self._sampling(path) and (numbers is None or self._sampling(path).keys() & numbers):
                return True
        return self._of_tests(test.partition("[")[0])


def is_within(test: str, place: str) -> bool:
    """Whether a test, as pytest or unittest names it, is in this file or folder. The empty one holds all."""
    if "::" in test or not place:
        return not place or test.startswith((f"{place}::", f"{place}/"))
    return place.rpartition("/")[2].removesuffix(".py") in test.split(".")


def runs_within(seconds: float, each: float) -> int:
    """How often a test is run without a mutant."""
    return max(REPEATS, int(seconds / max(each, seconds / MOST_CONTROLS)))


def flaky_among(
    tests: Collection[str], failing: Callable[[], set[str]], seconds: float, effort: int = 1
) -> set[str]:
    """Those that both pass and fail in runs without a mutant. Quick runs are repeated more often."""
    began, runs = time.monotonic(), [failing() for _ in range(REPEATS)]
    while len(runs) < effort * MOST_CONTROLS and time.monotonic() - began < effort * seconds:
        runs.append(failing())
    return {test for test in tests if 0 < sum(test in failed for failed in runs) < len(runs)}
