"""The step `subjects`: pairing each source file with its tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from murunner.errors import UsageError
from murunner.files import digest
from murunner.phrases import some_of, suggestion
from murunner.saved import read_rows
from murunner.study.folder import SUBJECTS, Study
from murunner.study.languages import language_of
from murunner.study.records import SubjectRow, as_csv

# The name of a test file, with that of the file that it tests as one of the groups.
TEST_NAME = re.compile(
    r"test_(\w+)\.py|(\w+)_tests?\.py|(\w+?)(?:Tests?|TestCase)\.java|Test([A-Z]\w*)\.java"
)
TEST_FOLDER = re.compile(r"(?:^|/)tests?/")


def find(study: Study) -> tuple[list[SubjectRow], list[str]]:
    """Writes subjects.csv, unless the user has edited it. Gives its rows, and what the user should know."""
    path = study.folder / SUBJECTS
    if path.is_file() and digest(path.read_bytes()) != study.settings.subjects_digest:
        rows = chosen_subjects(study)
        study.save()
        return rows, [f"{SUBJECTS} is yours, so it stays as it is. Delete it to find the subjects again."]
    rows, untested = pair(language_of(study).names, study.settings.targets, study.settings.excludes)
    content = as_csv(SubjectRow, rows)
    study.settings = replace(study.settings, subjects_digest=digest(content))
    study.write(SUBJECTS, content)
    return rows, [f"Left out, with no test file of their own: {some_of(untested)}"] * bool(untested)


def pair(
    names: Mapping[str, str], targets: Sequence[str], excludes: Sequence[str]
) -> tuple[list[SubjectRow], list[str]]:
    """`names` has the module or class of each file. Gives the subjects, and the sources with no tests."""
    tests, sources = defaultdict(list), []
    for path in names:
        file = PurePosixPath(path)
        if (found := TEST_NAME.fullmatch(file.name)) and "src/main/" not in path:
            tests[found[found.lastindex or 0]].append(path)
        elif not (TEST_FOLDER.search(path) or file.stem in ("__init__", "conftest") or "-" in file.stem):
            sources.append(path)
    for target in targets:
        if not any(_matches(target, path, names[path]) for path in sources):
            raise UsageError(f"--target {target} matches no source file. Give a folder, a package or a glob.")
    namesakes = defaultdict(list)
    for path in sources:
        namesakes[_stem(path)].append(path)

    paired, untested = {}, []
    for path in sources:
        wanted, unwanted = (any(_matches(p, path, names[path]) for p in each) for each in (targets, excludes))
        if unwanted or (targets and not wanted):
            continue
        # A test belongs to the nearest source of its name, and a source takes the nearest of those.
        own = [test for test in tests[_stem(path)] if path in _nearest(test, namesakes[_stem(path)])]
        if own:
            paired[names[path]] = " ".join(names[test] for test in _nearest(path, own))
        else:
            untested.append(names[path])
    if not paired:
        raise UsageError(
            "No source file has a test file of its own (x.py and test_x.py, or X.java and XTest.java). "
            f"Check -project and --target, or write {SUBJECTS} yourself."
        )
    short = short_names(paired)
    rows = [SubjectRow(short[name], name, test) for name, test in paired.items()]
    return sorted(rows, key=lambda row: row.algorithm_name.casefold()), sorted(untested)


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.lstrip("_")  # The tests of _x.py are in test_x.py.


def _nearest(path: str, others: Sequence[str]) -> list[str]:
    """Those that share the most folder names with `path`, and then have the fewest of their own."""
    folders = set(path.split("/")[:-1])

    def nearness(other: str) -> tuple[int, int]:
        theirs = set(other.split("/")[:-1])
        return len(folders & theirs), -len(theirs)

    best = max(map(nearness, others))
    return sorted(other for other in others if nearness(other) == best)


def _matches(pattern: str, path: str, name: str) -> bool:
    """By any run of whole parts of the file's path or of its dotted name."""
    pattern = pattern.removeprefix("./").strip("/")
    return fnmatchcase(f"/{path}/", f"*/{pattern}/*") or fnmatchcase(f".{name}.", f"*.{pattern}.*")


def short_names(full_names: Collection[str]) -> dict[str, str]:
    """The last part of each, or as many parts as tell it from the others."""
    short: dict[str, str] = {}
    for size in range(1, max((name.count(".") for name in full_names), default=0) + 2):
        ends = {name: ".".join(name.split(".")[-size:]) for name in full_names}
        uses = Counter(end.casefold() for end in ends.values())
        short = {name: end for name, end in ends.items() if uses[end.casefold()] == 1} | short
    return {name: short.get(name, name) for name in full_names}


def stored_subjects(study: Study) -> list[SubjectRow]:
    path = study.folder / SUBJECTS
    rows = list(dict.fromkeys(read_rows(path, SubjectRow))) if path.is_file() else []
    for row in rows:
        if not re.fullmatch(r"[^./\\\0][^/\\\0]{0,99}", row.algorithm_name):
            raise UsageError(
                f"{path}: {row.algorithm_name!r} cannot name a folder. "
                "Use a short name with no slash or leading dot."
            )
    names = (
        Counter(row.algorithm_name.casefold() for row in rows),
        Counter(r.algorithm_full_name for r in rows),
    )
    for name in (name for uses in names for name, count in uses.items() if count > 1):
        raise UsageError(f"{path} has {name} on two rows. Keep one, with its test suites joined by spaces.")
    return rows


def chosen_subjects(study: Study, names: Sequence[str] = ()) -> list[SubjectRow]:
    """Those that are named, or all. They are found first if that was never done."""
    rows = stored_subjects(study) if (study.folder / SUBJECTS).is_file() else find(study)[0]
    if not rows:
        raise UsageError(f"{study.folder / SUBJECTS} lists no subject. Add some, or delete it to find them.")
    known = {name: row for row in rows for name in (row.algorithm_full_name, row.algorithm_name)}
    for name in (name for name in names if name not in known):
        raise UsageError(
            f"The study has no subject {name}{suggestion(name, list(known)) or f'. See {SUBJECTS}.'}"
        )
    return list(dict.fromkeys(known[name] for name in names)) or rows
