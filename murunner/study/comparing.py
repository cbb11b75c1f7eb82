"""The step `compare`: what a patch to the tests does to coverage, scores and single mutants."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from murunner.engine.git import Git
from murunner.engine.locking import locked
from murunner.engine.options import RunOptions
from murunner.engine.parcel import withheld
from murunner.engine.protocol import Progress
from murunner.engine.scratch import remove
from murunner.engine.snapshot import Snapshot
from murunner.engine.store import load_results
from murunner.errors import UsageError
from murunner.reports.text import one_line, shortened
from murunner.study.coverage import measure_coverage, stored_lines
from murunner.study.folder import PAGE, SUBJECTS, Study
from murunner.study.languages import language_of, quantum_operators
from murunner.study.records import SubjectRow, as_csv
from murunner.study.results import Job
from murunner.study.running import run_jobs, store_folder
from murunner.study.scores import Counts, frame, line_coverage, percent, subject_scores
from murunner.study.stepping import Failures, Watch
from murunner.study.tables import COVERED, OURS, PAPER, SYMBOLS
from murunner.study.typeset import Column, Section, Table, Value, render, table_files

MEASURES = (
    ("tests", "Tests"),
    ("coverage", "Coverage (%)"),
    ("killed", "Killed"),
    ("survived", "Survived"),
    ("paper_score", f"{PAPER} (%)"),
    ("paper_score_on_covered_lines", f"{COVERED} (%)"),
    ("murunner_score", "murunner (%)"),
)


def compare(
    study: Study,
    patch: Path,
    subjects: Sequence[SubjectRow],
    operators: Sequence[str],
    work: RunOptions,
    watch: Watch,
) -> tuple[Path, list[Table], Failures]:
    """The patched copy is a study of its own, in compare/. Gives the page, its tables, and who failed."""
    if not patch.is_file():
        raise UsageError(f"There is no file {patch}. Name a patch, as 'git diff' or 'diff -u' writes it.")
    language, folder = language_of(study), study.folder / "compare" / (patch.stem.strip(".") or "patch")
    root = language.snapshot.root
    copy = folder / "project" / root.name
    study.save()
    with watch("") as progress, locked(folder, progress.note):
        try:
            remove(copy.parent)
            language.copy_to(copy)
            touched = _apply(patch, copy, language.snapshot)
            subjects = _affected(study, subjects, touched)
            # In the copy, git can no longer tell which files it ignores.
            private = (
                [copy / name for name in withheld(language.snapshot, work.send)] if work.scheduler else []
            )
            on_copy = replace(work, send=tuple(copy / os.path.relpath(path, root) for path in work.send))
            moved = {"project": str(copy / study.project.resolve().relative_to(root)), **language.tools()}
            patched = Study(folder, replace(study.settings, **moved))
            patched.write(SUBJECTS, as_csv(SubjectRow, subjects))
            failures: Failures = {}
            for each, when, how, gone in ((study, "Without", work, []), (patched, "With", on_copy, private)):
                failures |= _bring_up_to_date(
                    each, f"{when} the patch: ", subjects, operators, how, gone, watch
                )
                subjects = [subject for subject in subjects if subject.algorithm_name not in failures]
        finally:
            remove(copy.parent)
        tables = _tables(study, patched, subjects, operators)
        for name, content in (item for table in tables for item in table_files(table).items()):
            patched.write(f"tables/{name}", content)
        notes = [f"Left out, since it failed: {name}" for name in failures]
        page = render(
            "page.html", title=f"Before and after {patch.name}", notes=notes, tables=tables, figures=[]
        )
        return patched.write(PAGE, page), tables, failures


def _bring_up_to_date(
    study: Study,
    when: str,
    subjects: Sequence[SubjectRow],
    operators: Sequence[str],
    work: RunOptions,
    private: Sequence[Path],
    watch: Watch,
) -> Failures:
    """`private`: files to delete once the coverage is measured, which happens on this machine."""

    def labelled(heading: str) -> AbstractContextManager[Progress]:
        return watch(heading and when + heading[0].lower() + heading[1:])

    failures = measure_coverage(study, subjects, not work.use_cache, labelled)
    for path in private:
        path.unlink(missing_ok=True)
    sound = [subject for subject in subjects if subject.algorithm_name not in failures]
    failures |= run_jobs(study, sound, operators, work, labelled)
    return {name: type(error)(f"{when}{error}") for name, error in failures.items()}


def _apply(patch: Path, copy: Path, before: Snapshot) -> set[str]:
    """Gives the files that it changed."""
    complaints = []
    for strip in (1, 0, 2, 3, 4):  # A patch may start above the project, and with or without a/ and b/.
        if (output := Git(copy, "Applying a patch").apply(patch, strip)) is None:
            after = Snapshot.of(copy, lambda _: False).files
            return {path for path, _ in after.items() ^ before.files.items()}
        complaints.append(one_line(output))
    cause = next((text for text in complaints if "patch failed" in text), complaints[0])
    raise UsageError(
        f"{patch} does not apply to the project: {shortened(cause, 400)}. Make it anew with 'git diff'."
    )


def _affected(study: Study, subjects: Sequence[SubjectRow], touched: set[str]) -> Sequence[SubjectRow]:
    """The subjects whose tests the patch changes; all of them if it changes anything else."""
    names = {language_of(study).names.get(path) for path in touched}
    for subject in (subject for subject in subjects if subject.algorithm_full_name in names):
        raise UsageError(
            f"The patch changes {subject.algorithm_full_name} itself, so its mutants would not be the same. "
            "Keep it to the tests."
        )
    if not touched:
        raise UsageError("The patch changes nothing in the project. Check that it is the right file.")
    if names <= {test for subject in subjects for test in subject.tests}:
        return [subject for subject in subjects if names & {*subject.tests}]
    return subjects


def _state(study: Study, subject: SubjectRow, operators: Sequence[str]) -> tuple[list[Value], pd.DataFrame]:
    """The values of MEASURES, and the mutants by id."""
    lines = stored_lines(study, subject)
    coverage = line_coverage(lines)
    own = coverage.get(subject.algorithm_full_name, {})
    rows = [row for operator in operators for row in Job(study, subject, operator).rows()]
    data = frame(rows, coverage, quantum_operators())
    counts, scores = Counts.of(data), subject_scores(data)
    measured: list[Value] = [
        lines[0].number_of_tests if lines else None,
        percent(sum(own.values()), len(own)),
    ]
    measured += [counts.killed, counts.survived, scores.paper, scores.covered, scores.ours]
    return measured, data[data.status.notna()].set_index("mutation_id")


def _tables(
    before: Study, after: Study, subjects: Sequence[SubjectRow], operators: Sequence[str]
) -> list[Table]:
    summary: list[list[Value]] = []
    changed: list[list[Value]] = []
    for subject in subjects:
        (old, was), (new, now) = (_state(each, subject, operators) for each in (before, after))
        summary.append(
            [subject.algorithm_name, *(value for pair in zip(old, new, strict=True) for value in pair)]
        )
        for mutant, verdict in load_results(store_folder(after, subject, operators)).judged():
            fates = [str(each.status.get(mutant.id, "absent")) for each in (was, now)]
            if fates[0] != fates[1]:
                change = shortened(mutant.description, 60)
                killer = shortened(next(iter(verdict.killers), "").replace("#", "::").rpartition("::")[2], 50)
                changed.append(
                    [subject.algorithm_name, mutant.id, str(mutant.place.line), change, *fates, killer]
                )
    columns = [
        Column(f"{key}_{when}", when.capitalize(), above)
        for key, above in MEASURES
        for when in ("before", "after")
    ]
    headings = ("Subject", "Mutant", "Line", "Change", "Before", "After", "Killer")
    return [
        Table(
            "comparison",
            "Coverage and scores",
            f"{SYMBOLS}. {OURS}.",
            [Column("subject", "Subject", is_text=True), *columns],
            [Section("", summary)],
        ),
        Table(
            "changed-mutants",
            "Mutants that changed",
            "Each mutant whose status differs with the patch."
            if changed
            else "No mutant changed its status.",
            [Column(heading.lower(), heading, is_text=True) for heading in headings],
            [Section("", changed)],
        ),
    ]
