"""The folder of one job: its rows, what it ran with, and why it last failed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from murunner.saved import read_rows, read_text
from murunner.study.folder import DATA, Study
from murunner.study.languages import language_of, quantum_operators
from murunner.study.records import MutantRow, SubjectRow, as_csv
from murunner.study.subjects import stored_subjects

STAMP = "job.json"
FAILURE = "failure.txt"


@dataclass(frozen=True)
class _Stamp:
    settings: dict[str, str]
    project: str  # A digest of its files.
    unjudged: int = 0  # Mutants with the status `error`, which have no row.
    # More settings, which a stamp may lack. It then says nothing of them.
    further: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    study: Study
    subject: SubjectRow
    operator: str

    @property
    def folder(self) -> Path:
        return self.study.results(self.subject.algorithm_name, self.operator)

    def _settings(self) -> dict[str, str]:
        """Those that decide which mutants there are, and their verdicts. Defaults are left out."""
        settings = self.study.settings
        values = {
            "target": self.subject.algorithm_full_name,
            "tests": self.subject.test_suite_full_name,
            "gates": self.operator in quantum_operators() and settings.gates,
            "sample": settings.sample
            and " ".join(map(str, [settings.sample, settings.seed, *settings.operators])),
            "timeout": settings.timeout,
            "python": settings.python,
            "maven-arg": " ".join(settings.maven_arguments),
        }
        return {name: str(value) for name, value in values.items() if value}

    def _further(self) -> dict[str, str]:
        rivals = language_of(self.study).rivals(self.operator)
        return {"operators": " ".join(rivals), "skip-failing": str(self.study.settings.skip_failing)}

    def _stamp(self) -> _Stamp | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode((self.folder / STAMP).read_bytes(), type=_Stamp)
        return None

    def finish(self, rows: Iterable[MutantRow], project: str, unjudged: int) -> None:
        (self.folder / STAMP).unlink(missing_ok=True)  # So that new rows never stand beside an old stamp.
        self.study.write(self.folder / DATA, as_csv(MutantRow, rows))
        stamp = _Stamp(self._settings(), project, unjudged, self._further())
        self.study.write(self.folder / STAMP, msgspec.json.encode(stamp))
        (self.folder / FAILURE).unlink(missing_ok=True)

    def fail(self, message: str) -> None:
        """Earlier rows stay on disk, but no longer count."""
        self.study.write(self.folder / FAILURE, f"{message}\n".encode(errors="replace"))

    @property
    def problem(self) -> str:
        """Why it has no rows that count, or nothing."""
        if (self.folder / FAILURE).exists():
            return f"failed: {' '.join(read_text(self.folder / FAILURE).split())[:300]}"
        if not (stamp := self._stamp()) or not (self.folder / DATA).is_file():
            return "did not run."
        differing = stamp.settings.items() ^ self._settings().items()
        changed = sorted({name for name, _ in differing | (stamp.further.items() - self._further().items())})
        return f"ran with other {' and '.join(changed)}. 'murunner study run' mends that." if changed else ""

    @property
    def project(self) -> str:
        return stamp.project if (stamp := self._stamp()) else ""

    @property
    def unjudged(self) -> int:
        return stamp.unjudged if (stamp := self._stamp()) else 0

    def rows(self) -> list[MutantRow]:
        return read_rows(self.folder / DATA, MutantRow)


def all_jobs(study: Study) -> Iterator[Job]:
    """Of the study as it is now. Subjects and operators that it once had are no part of it."""
    language = language_of(study)
    operators = language.operators(language.operator_names)
    return (Job(study, subject, operator.id) for subject in stored_subjects(study) for operator in operators)
