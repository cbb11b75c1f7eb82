"""Python mutants beside mutmut, and the same command again.

python -m benchmarks.python_speed FOLDER inflection ... [--no-peer] [--again]     # FOLDER keeps the results
"""

import json
import os
import random
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.measure import Measured, measure
from benchmarks.python_subjects import ENVIRONMENT, SUBJECTS, fetch, mutate
from murunner.engine.pool import default_jobs
from murunner.engine.store import load_results


def copy_of(name: str, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    return Path(shutil.copytree(fetch(name), target))


def mutmut(name: str, project: Path) -> tuple[Measured, int]:
    subject = SUBJECTS[name]
    only = ["only_mutate=" + "\n ".join(subject.targets)] * bool(subject.targets)
    with (project / "setup.cfg").open("a") as file:
        file.write(
            "\n".join(["", "[mutmut]", f"source_paths={subject.sources}", *only, *subject.for_mutmut, ""])
        )
    measured = measure([str(ENVIRONMENT / "bin/mutmut"), "run", f"--max-children={default_jobs()}"], project)
    files = [json.loads(path.read_text()) for path in (project / "mutants").rglob("*.meta")]
    return measured, sum(code is not None for file in files for code in file["exit_code_by_key"].values())


def after_one_change(name: str, project: Path, out: Path) -> float:
    """The median of five reruns, each after a change to what a random function returns, in form only."""
    results, times = load_results(out), []
    places = sorted({(m.edits[0].path, m.place.line) for m in results.mutants if m.place.method})
    lines = {path: source.content.splitlines(keepends=True) for path, source in results.sources.items()}
    returns = [(path, n - 1) for path, n in places if lines[path][n - 1].lstrip().startswith(b"return ")]
    for path, index in random.Random(0).sample(returns, 5):
        lines[path][index] = lines[path][index].replace(b"return ", b"pass; return ", 1)
        (project / path).write_bytes(b"".join(lines[path]))
        times.append(measure(mutate(name, project, out), project).seconds)
    return statistics.median(times)


def from_nothing(name: str, project: Path, out: Path) -> Measured:
    for old in (out, os.environ["MURUNNER_CACHE"]):
        shutil.rmtree(old, ignore_errors=True)
    measured = measure(mutate(name, project, out), project)
    print(f"{name}: murunner, {len(load_results(out).mutants)} mutants, {measured}", flush=True)
    return measured


def main(folder: Path, words: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in (word for word in words if not word.startswith("--")):
        project, out = copy_of(name, folder / name), folder / f"{name}-out"
        os.environ["MURUNNER_CACHE"] = str(folder / f"{name}-cache")
        before = from_nothing(name, project, out)
        if "--no-peer" not in words:
            theirs, their_count = mutmut(name, copy_of(name, folder / f"{name}-mutmut"))
            # Once on each side of the peer, since a shared machine's speed drifts.
            seconds = (before.seconds + from_nothing(name, project, out).seconds) / 2
            ratio = theirs.seconds / their_count / (seconds / len(load_results(out).mutants))
            print(
                f"{name}: mutmut, {their_count} mutants, {theirs}; ratio per mutant {ratio:.2f}", flush=True
            )
        print(
            f"{name}: nothing changed, {measure(mutate(name, project, out), project).seconds:.1f} s",
            flush=True,
        )
        if "--again" in words:
            print(f"{name}: one function changed, {after_one_change(name, project, out):.1f} s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
