"""The commands that judge nothing, on 10, 10,000 and 100,000 made-up mutants: CPU time and peak memory.

python -m benchmarks.stored
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import MURUNNER
from murunner.engine.store import open_store
from murunner.model import Results
from murunner.reports.formats import Format
from tests.reports.samples import many
from tests.shards import split

SIZES = ((1, 10), (100, 100), (1000, 100))  # Files, and mutants in each.
SHARDS = 4
OF_A_MATRIX = (Format.MATRIX, Format.TESTS)
# A small parent, since a child's peak starts from the size of the process that forked it.
TIMED = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, code, used = os.wait4(child.pid, 0)
print(code, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def store(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True)
    with open_store(folder) as opened:
        opened.adopt(results, ())


def cost(words: list[str], folder: Path) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-S", "-c", TIMED, MURUNNER, *words]
    code, seconds, kilobytes = subprocess.check_output(command, cwd=folder, env=environment).split()
    if int(code):
        sys.exit(f"murunner {' '.join(words)} failed")
    return f"{float(seconds):.2f} s, {int(kilobytes) >> 10} MB"


def main() -> None:
    commands = {
        "--help": ["--help"],
        "show ID": ["show", "Class0.java-MATH-1"],
        **{
            f"report --format {name}": [
                "report",
                f"--format={name}",
                *["--out=matrix"] * (name in OF_A_MATRIX),
            ]
            for name in Format
        },
        "report": ["report"],
        "report, again": ["report"],
        f"merge of {SHARDS}": ["merge", *(f"shard-{n + 1}" for n in range(SHARDS)), "--out=merged"],
    }
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(files)) for files, _ in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            results = many(*size)
            store(replace(results, run=replace(results.run, matrix=True)), folder / "matrix")
            for name, part in {"murunner-out": results, **split(results, SHARDS)}.items():
                store(part, folder / name)
        for title, words in commands.items():
            print(f"| `{title}` | {' | '.join(cost(words, folder) for folder in folders)} |", flush=True)


if __name__ == "__main__":
    main()
