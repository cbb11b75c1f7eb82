"""Timing a whole command, with the memory of all its processes."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

MURUNNER = str(Path(sys.executable).with_name("murunner"))
OBSERVER = str(Path(sys.executable).with_name("observer"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak: int  # Megabytes, all processes together.
    largest: int  # Megabytes, the largest process.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak} MB in all, {self.largest} MB in the largest process"


def megabytes(process: psutil.Process) -> list[int]:
    """The resident memory of the process and of each that descends from it."""
    sizes = []
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                sizes.append(each.memory_info().rss >> 20)
    return sizes or [0]


def measure(command: list[str], cwd: Path, allowed: tuple[int, ...] = (0,), every: float = 0.25) -> Measured:
    """`every`: seconds between two looks at the memory."""
    with tempfile.TemporaryFile("w+") as log:
        began, peak, largest = time.monotonic(), 0, 0
        process = psutil.Popen(command, cwd=cwd, stdout=log, stderr=subprocess.STDOUT)
        while True:
            with contextlib.suppress(psutil.TimeoutExpired):
                code = process.wait(every)
                break
            sizes = megabytes(process)
            peak, largest = max(peak, sum(sizes)), max(largest, *sizes)
        seconds = time.monotonic() - began
        log.seek(0)
        output = log.read()
    if code not in allowed:
        sys.exit(f"{' '.join(command)} ended with {code}:\n{output[-3000:]}")
    return Measured(seconds, peak, largest, output)
