"""What passes between the client and a worker. It goes as bytes, so the scheduler needs no murunner."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from murunner.engine.protocol import Judgement, Progress, Subject
from murunner.files import own_version


class Portable(Protocol):
    def open_at(self, folder: Path, progress: Progress) -> Subject:
        """The subject whose parcel is unpacked in `folder`."""


class Lost(Exception):
    """The worker, or the process that held its subject, is gone."""


@dataclass(frozen=True)
class Arrival:
    folder: str  # Where the parcel is unpacked.
    machine: str  # The same for all workers that share that folder.
    slots: int


@dataclass(frozen=True)
class Batch:
    """Mutants are named by their positions in the subject's list, which is the same on every worker."""

    positions: tuple[int, ...]
    alone: bool
    reference: bool
    flaky: frozenset[str]


@dataclass(frozen=True)
class Answers:
    """For the first mutants of a batch, as many as there was time for."""

    judgements: list[tuple[str, Judgement | None]]  # Each with its key. None: the machine was too crowded.
    seconds: float
    flaky: frozenset[str]
    notes: tuple[str, ...]


def edition() -> str:
    """Both ends must agree in this before anything else is unpickled."""
    return f"murunner {own_version()} on Python {sys.version_info[0]}.{sys.version_info[1]}"
