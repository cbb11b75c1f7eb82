"""The step `coverage`: which lines of each subject its tests run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from murunner.engine.locking import locked
from murunner.engine.protocol import Progress
from murunner.errors import MurunnerError
from murunner.files import digest
from murunner.saved import read_rows, read_text
from murunner.study.folder import COVERAGE, Study
from murunner.study.language import Measured
from murunner.study.languages import language_of, project_digest
from murunner.study.records import LineRow, SubjectRow, as_csv
from murunner.study.stepping import Failures, Watch, for_each
from murunner.study.subjects import stored_subjects


@dataclass(frozen=True)
class _File:
    executed_lines: list[int]
    missing_lines: list[int]
    excluded_lines: list[int]


@dataclass(frozen=True)
class _Report:
    """What we need of Coverage.py's JSON."""

    files: dict[str, _File]


def measure_coverage(study: Study, subjects: Sequence[SubjectRow], again: bool, watch: Watch) -> Failures:
    """A subject is measured anew only after a change to the project or to its tests, or if asked `again`."""
    language = language_of(study)
    project, settings = project_digest(study), study.settings
    setting = repr((settings.python, settings.maven_arguments, settings.skip_failing))
    study.save()

    def measure(subject: SubjectRow, progress: Progress) -> None:
        lines, stamp = _path(study, subject, "csv"), _path(study, subject, "digest")
        key = f"{project} {digest(setting, repr(subject))}".encode()
        if not again and lines.is_file() and stamp.is_file() and stamp.read_bytes() == key:
            return progress.stage("Nothing has changed since it was measured.")
        stamp.unlink(missing_ok=True)
        try:
            measured = language.measure(subject, progress)
        except MurunnerError:
            lines.unlink(missing_ok=True)
            raise
        study.write(_path(study, subject, "json"), measured.report)
        study.write(lines, as_csv(LineRow, line_rows(subject, measured)))
        study.write(stamp, key)
        return None

    failures = for_each(subjects, "Measuring the coverage of", watch, measure)
    with watch("") as progress, locked(study.folder / "coverage", progress.note):
        rows = (row for subject in stored_subjects(study) for row in stored_lines(study, subject))
        study.write(COVERAGE, as_csv(LineRow, rows))
    return failures


def _path(study: Study, subject: SubjectRow, kind: str) -> Path:
    return study.folder / "coverage" / f"{subject.algorithm_name}.{kind}"


def measured_version(study: Study, subject: SubjectRow) -> str:
    """The digest of the project as it was measured, or nothing."""
    path = _path(study, subject, "digest")
    return read_text(path).partition(" ")[0] if path.is_file() else ""


def stored_lines(study: Study, subject: SubjectRow) -> list[LineRow]:
    path = _path(study, subject, "csv")
    return read_rows(path, LineRow) if path.is_file() else []


def line_rows(subject: SubjectRow, measured: Measured) -> Iterator[LineRow]:
    suite = subject.algorithm_full_name, subject.test_suite_full_name, measured.tests, measured.skipped
    for path, file in msgspec.json.decode(measured.report, type=_Report).files.items():
        executed, excluded, reached = set(file.executed_lines), set(file.excluded_lines), 0
        for first in sorted(executed | excluded | {*file.missing_lines}):
            if first > reached:  # Some versions list every line of an excluded statement.
                reached = measured.last_lines.get(first, first)
                for line in range(first, reached + 1):
                    yield LineRow(*suite, path, first, line, first in executed, first in excluded)
