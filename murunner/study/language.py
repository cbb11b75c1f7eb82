"""What a study needs from a language, beyond what the engine does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from murunner.engine.protocol import Progress
from murunner.engine.snapshot import Snapshot
from murunner.java.options import JavaOptions
from murunner.python.options import PythonOptions
from murunner.study.records import OperatorType, SubjectRow


@dataclass(frozen=True)
class Described:
    id: str
    name: str
    type: OperatorType
    summary: str
    before: str
    after: str


@dataclass(frozen=True)
class Measured:
    report: bytes  # Coverage.py's JSON.
    tests: int  # The skipped ones too.
    skipped: int
    last_lines: Mapping[int, int] = field(default_factory=dict)  # Of statements, by their first.


class Language(Protocol):
    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def names(self) -> Mapping[str, str]:
        """The module or class of each source file and test file, by path."""

    @property
    def operator_names(self) -> tuple[str, ...]:
        """The study's operators and groups."""

    def operators(self, names: Sequence[str]) -> list[Described]: ...

    def rivals(self, operator: str) -> list[str]:
        """The study's operators whose presence decides which mutants this one keeps."""

    def options(self, subject: SubjectRow) -> JavaOptions | PythonOptions: ...

    def target(self, subject: SubjectRow) -> str:
        """What --target would be for this subject alone."""

    def measure(self, subject: SubjectRow, progress: Progress) -> Measured: ...

    def copy_to(self, folder: Path) -> None: ...

    def tools(self) -> dict[str, Any]:
        """Settings by which a copy of the project finds the same interpreter or Maven."""
