"""A random 200 Python mutants on the warm engine and on the cold one.

python -m benchmarks.python_agreement FOLDER inflection ...     # FOLDER keeps the results, and resumes
"""

import sys
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.python_subjects import fetch, mutate
from murunner.engine.store import load_results

SAMPLE = 200


def compare(name: str, warm_out: Path, cold_out: Path) -> None:
    warm, cold = load_results(warm_out).verdicts, load_results(cold_out).verdicts
    shared = sorted(warm.keys() & cold.keys())
    differing = [id_ for id_ in shared if not warm[id_].status.agrees_with(cold[id_].status)]
    print(f"{name}: {len(shared) - len(differing)} of {len(shared)} agree")
    for id_ in differing:
        print(
            f"  {id_}: warm {warm[id_].status} {warm[id_].reason}; cold {cold[id_].status} {cold[id_].reason}"
        )


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        outs = {engine: folder / f"{name}-{engine}" for engine in ("warm", "cold")}
        for engine, out in outs.items():
            measure([*mutate(name, fetch(name), out), f"--sample={SAMPLE}", f"--engine={engine}"], folder)
        compare(name, *outs.values())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
