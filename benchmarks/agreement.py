"""Checks the shortcuts of the warm engine on a real project.

python -m benchmarks.agreement FOLDER SUBJECT GENERATED VARIED COLD

GENERATED random default mutants are judged by `mutate`. They are exported, joined by VARIED others
(class-level ones, constants, signatures, code that does not compile) and judged by `run`, and then again
with all tests and no selection. COLD of them, the likeliest to be wrong, are judged by clean builds.
With VARIED 0 only `mutate` is checked. It counts no failures, so all tests run only up to the first.
"""

import random
import re
import shutil
import sys
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.generated import mutate
from benchmarks.measure import MURUNNER, measure
from benchmarks.subjects import SUBJECTS, fetch
from murunner.engine.store import load_results
from murunner.model import Results, Verdict

WITH_ALL_TESTS = """
from unittest.mock import patch
from murunner.cli.main import main
from murunner.java.warm.coverage import Coverage
with patch.object(Coverage, "reading_files", lambda coverage, *_: (1 << len(coverage.units)) - 1):
    main()
"""
# Changes that no operator makes: a pattern, and what it becomes.
BY_HAND = {
    "CONSTANT": (rb"(static final (?:int|char) \w+ = [^;]+);", rb"\1 + 1;"),
    "TEXT-CONSTANT": (rb'(static final String \w+ = ")', rb"\1x"),
    "SIGNATURE": (rb"(public (?:static )?\w+ \w+\(final )int ", rb"\1long "),
    "RENAMED": (rb"(public (?:static )?\w+ \w+)\(", rb"\1Renamed("),
    "BROKEN": (rb"return (\w+);", rb"return \1 +;"),
}


def write_by_hand(results: Results, folder: Path, each: int) -> None:
    classes = {mutant.edits[0].path: mutant.place.class_name.partition("$")[0] for mutant in results.mutants}
    for kind, (pattern, replacement) in BY_HAND.items():
        sites = [
            (path, found) for path in classes for found in re.finditer(pattern, results.sources[path].content)
        ]
        for number, (path, found) in enumerate(random.Random(0).sample(sites, min(each, len(sites)))):
            content = found.string[: found.start()] + found.expand(replacement) + found.string[found.end() :]
            (folder / f"{classes[path]}_{kind}_{kind.replace('-', '')}{number}.java").write_bytes(content)


def number_of(name: str) -> str:
    return re.split(r"[-_]", name.removesuffix(".java"))[-1]


def verdicts(out: Path) -> dict[str, Verdict]:
    return {number_of(mutant.id): verdict for mutant, verdict in load_results(out).judged()}


def compare(title: str, ours: dict[str, Verdict], truth: dict[str, Verdict], counts: bool) -> None:
    shared = sorted(ours.keys() & truth.keys())
    differing = [
        name
        for name, a, b in ((name, ours[name], truth[name]) for name in shared)
        if not a.status.agrees_with(b.status)
        or (counts and a.status is b.status and (a.tests, a.fails) != (b.tests, b.fails))
    ]
    statuses = dict(Counter(truth[name].status.value for name in shared))
    print(f"{title}: {len(shared) - len(differing)} of {len(shared)} agree; {statuses}", flush=True)
    for name in differing:
        print(
            f"  {name}:",
            *(f"{v.status} {v.fails}/{v.tests} {v.reason[:120]};" for v in (ours[name], truth[name])),
        )


def doubtful(files: list[Path], judged: dict[str, Verdict], count: int) -> list[Path]:
    """Equally many of each status, and of hand-made, class-level and default mutants."""
    kinds = defaultdict(list)
    for file in random.Random(0).sample(files, len(files)):
        kinds[judged[number_of(file.name)].status, file.parent.name].append(file)
    return list(filter(None, chain(*zip_longest(*kinds.values()))))[:count]


def main(work: Path, name: str, generated: int, varied: int, cold: int) -> None:
    project, folder = fetch(name), work / "mutants"
    shutil.rmtree(work, ignore_errors=True)
    (folder / "by-hand").mkdir(parents=True)
    sampled = [*mutate(name, project, work / "switched"), f"--sample={generated}"]
    measure(sampled, work)
    measure([*sampled, f"--export={folder / 'default'}"], work)
    if varied:
        others = ["--operators=class", f"--sample={varied // 2}", f"--export={folder / 'class'}"]
        measure([*mutate(name, project, work / "switched"), *others], work)
        write_by_hand(load_results(work / "switched"), folder / "by-hand", varied // 2 // len(BY_HAND))

    def judge(command: list[str], mutants: Path, out: str, *options: str) -> dict[str, Verdict]:
        where = ["-m", str(mutants), "-project", str(project), "--out", str(work / out)]
        measure([*command, *where, *options, *SUBJECTS[name].tests], work, (0, 1))
        return verdicts(work / out)

    switched, warm = verdicts(work / "switched"), ["--engine=warm", *["--fail-fast"] * (not varied)]
    selected = judge([MURUNNER], folder, "selected", *warm) if varied else {}

    def check(truth: dict[str, Verdict], title: str) -> None:
        compare(f"mutate against {title}", switched, truth, counts=False)
        if selected:
            compare(f"run against {title}", selected, truth, counts=True)

    check(judge([sys.executable, "-c", WITH_ALL_TESTS], folder, "all-tests", *warm), "all tests")
    (work / "doubtful").mkdir()
    for file in doubtful([f for f in folder.glob("*/*") if f.name[0] != "."], selected or switched, cold):
        (shutil.copytree if file.is_dir() else shutil.copy)(file, work / "doubtful" / file.name)
    check(judge([MURUNNER], work / "doubtful", "cold", "--engine=cold"), "clean builds")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2], *map(int, sys.argv[3:]))
