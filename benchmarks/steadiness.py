"""Whether verdicts depend on the circumstances of a run, and whether a long run stays level.

python -m benchmarks.steadiness commons-cli
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.agreement import compare, verdicts
from benchmarks.generated import mutate
from benchmarks.measure import MURUNNER, measure, megabytes
from benchmarks.subjects import fetch
from murunner.engine.store import load_results
from murunner.errors import UsageError
from murunner.model import Status

SAMPLE, LONG_RUN, KILLS = 100, 5000, 5


def stored(out: Path) -> int:
    with contextlib.suppress(UsageError):
        return len(load_results(out).verdicts)
    return 0


def circumstances(project: Path, mutants: Path, work: Path) -> None:
    def command(out: str, *options: str) -> list[str]:
        return [MURUNNER, "-m", str(mutants), "-project", str(project), "--out", str(work / out), *options]

    measure(command("two jobs", "--jobs=2"), work)
    measure(command("one job", "--jobs=1"), work)
    measure(command("shuffled", "--shuffle"), work)
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(psutil.cpu_count())]
    try:
        measure(command("busy"), work)
    finally:
        for hog in hogs:
            hog.kill()
    for kill in range(1, KILLS + 1):
        run = subprocess.Popen(command("killed", "--quiet"), cwd=work)
        while run.poll() is None and stored(work / "killed") < kill * SAMPLE // (KILLS + 2):
            time.sleep(0.1)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        _, alive = psutil.wait_procs(family, 5)
        left = [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
        print(f"killed with {stored(work / 'killed')} verdicts stored; {len(left)} processes left")
    measure(command("killed"), work)
    for out in ("one job", "shuffled", "busy", "killed"):
        compare(out, verdicts(work / out), verdicts(work / "two jobs"), counts=True)


def long_run(project: Path, mutants: Path, work: Path) -> None:
    """The same mutants again and again, so that every fifth of the run has the same work to do."""
    ending = {
        number
        for number, verdict in verdicts(work / "two jobs").items()
        if verdict.status is not Status.TIMEOUT
    }
    files = [file for file in mutants.glob("*.java") if file.stem.rpartition("_")[2] in ending]
    many, out = work / "many", work / "long"
    many.mkdir()
    for number in range(LONG_RUN):
        file = files[number % len(files)]
        name = f"{file.name.split('_')[0]}_COPY_{number}.java"
        (many / name).write_bytes(file.read_bytes() + b"// %d\n" % number)
    options = [
        "-m",
        str(many),
        "-project",
        str(project),
        "--out",
        str(out),
        "--shuffle",
        "--fail-fast",
        "--quiet",
    ]
    run = psutil.Popen([MURUNNER, *options], cwd=work)
    began, peak, fifth = time.monotonic(), 0, 1
    while fifth <= 5:
        time.sleep(2)
        peak = max(peak, sum(megabytes(run)))
        if run.poll() is not None or stored(out) >= fifth * LONG_RUN // 5:
            print(f"fifth {fifth}: {time.monotonic() - began:.0f} s, at most {peak} MB in all", flush=True)
            began, peak, fifth = time.monotonic(), 0, fifth + 1
    run.wait()


def main(name: str) -> None:
    project = fetch(name)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        measure(
            [*mutate(name, project, work / "out"), f"--sample={SAMPLE}", f"--export={work / 'mutants'}"], work
        )
        circumstances(project, work / "mutants", work)
        long_run(project, work / "mutants", work)


if __name__ == "__main__":
    main(sys.argv[1])
