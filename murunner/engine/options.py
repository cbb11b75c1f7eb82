"""Which mutants a run takes and how it is carried out, whatever the language."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Engine(StrEnum):
    AUTO = "auto"
    WARM = "warm"
    COLD = "cold"


@dataclass(frozen=True)
class Supplied:
    folder: Path


@dataclass(frozen=True)
class Generated:
    operators: tuple[str, ...] = ("default",)  # Names and groups.
    targets: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    only_listed: bool = False  # They will not be judged, so the build need not run the tests.


@dataclass(frozen=True)
class RunOptions:
    jobs: int | None = None  # None: what this process's cores and memory allow.
    engine: Engine = Engine.AUTO
    timeout: float | None = None  # Seconds for a mutant's tests. None: 3 x their baseline + 4 s.
    fail_fast: bool = False
    matrix: bool = False
    skip_failing: bool = False
    use_cache: bool = True
    since: str | None = None
    sample: int | None = None
    seed: int = 0
    shuffle: bool = False
    verify: int = 0
    scheduler: str | None = None  # The address of a Dask scheduler. None: judge on this machine.
    send: tuple[Path, ...] = ()  # What travels to the cluster although git ignores it.
    worker_wait: float = 5.0  # Seconds that a scheduler may be without workers at the start.

    @property
    def counts_failures(self) -> bool:
        """Whether a mutant's tests go on after the first one that fails."""
        return self.matrix or not self.fail_fast
