"""The observer's time and memory on Commons Lang 3.7, and on ten copies of it.

python -m benchmarks.observer_speed mutations.csv     # PIT's report on that release, plain or gzipped
"""

import gzip
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import OBSERVER, measure
from benchmarks.subjects import fetch

RUNS = 3
FOLDERS = ("src/main/java", "src/test/java", "target/classes", "target/test-classes")


def multiply(project: Path, copy: Path) -> None:
    """Ten copies in packages whose names are as long as the first, so that class files stay valid."""
    copy.mkdir()
    shutil.copy(project / "pom.xml", copy)
    report = b""
    for digit in range(10):
        package = f"lang{digit}"
        for folder in FOLDERS:
            for file in (project / folder).rglob("*.*"):
                target = copy / str(file.relative_to(project)).replace("lang3", package)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(file.read_bytes().replace(b"lang3", package.encode()))
        report += (project / "mutations.csv").read_bytes().replace(b"lang3", package.encode())
    (copy / "mutations.csv").write_bytes(report)


def row(title: str, project: Path, cache: Path, forget: str = "", *options: str, runs: int = RUNS) -> None:
    results, command = [], [f"MURUNNER_CACHE={cache}", OBSERVER, "lang", ".", "mutations.csv", "out.csv"]
    for _ in range(runs):
        if forget:
            shutil.rmtree(cache / forget, ignore_errors=True)
        results.append(measure(["env", *command, *options], project, every=0.05))
    rows = (project / "out.csv").read_bytes().count(b"\n") - 1
    seconds, memory = statistics.median(each.seconds for each in results), max(each.peak for each in results)
    print(f"| {title} | {rows:,} | {seconds:.1f} s | {memory:.0f} MB |", flush=True)


def main(report: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        one, ten, cache = (Path(folder, name) for name in ("one", "ten", "cache"))
        shutil.copytree(fetch("commons-lang3-3.7"), one)
        subprocess.run(["mvn", "-B", "-q", "test-compile"], cwd=one, check=True, stdout=sys.stderr)
        content = report.read_bytes()
        (one / "mutations.csv").write_bytes(gzip.decompress(content) if report.suffix == ".gz" else content)
        multiply(one, ten)
        row("First run after installing", one, cache, "../cache", runs=1)
        row("A project not seen before", one, cache, "observer")
        row("The same again", one, cache)
        row("Ten times the code, not seen before", ten, cache, "observer", runs=1)
        row("The same again", ten, cache, runs=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
