"""What the engine needs from a language, and what it tells whoever watches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from murunner.engine.baseline import Reliability
from murunner.model import Mutant, Run, Source, Verdict


class Progress(Protocol):
    """May be called from any thread."""

    def stage(self, text: str) -> None:
        """A step begins, such as "Building the project"."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    def start(self, total: int, reused: int) -> None:
        """Judging begins; `reused` of the `total` verdicts came from the store."""

    def judged(self, mutant: Mutant, verdict: Verdict) -> None: ...


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    evidence: bytes | None = None  # What the verdict rests on. None: never reuse it.
    void: bool = False  # A generated mutant that turned out to be the original program, and so is none.


class Crowded(Exception):
    """Another judge may have spoilt this attempt, by taking a port or the memory. It is repeated alone."""


class Judge(Protocol):
    """Judges one mutant at a time, in a scratch copy of its own."""

    def judge(self, mutant: Mutant, alone: bool) -> Judgement:
        """`alone`: no other judge is at work. Otherwise this may raise Crowded."""

    def close(self) -> None: ...


class Subject(Protocol):
    """A project and its mutants."""

    @property
    def root(self) -> Path:
        """The folder that the paths of edits start from."""

    @property
    def sources(self) -> Mapping[str, Source]: ...

    @property
    def reliability(self) -> Reliability:
        """A cluster adds the tests that other machines found flaky, at any time and from any thread."""

    def mutants(self) -> Sequence[Mutant]: ...

    def anticipate(self) -> None:
        """Do what can be done of the baseline while the tests of other subjects run. It tells no progress."""

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        """Run the baseline. The methods below are called only after this one."""

    def tests_wait(self) -> bool:
        """Whether they leave their core idle for so long that further judges pay."""

    def judges_are_light(self) -> bool:
        """Whether it pays to start another just while one is held up by a mutant."""

    def describe(self) -> Run: ...

    def key(self, mutant: Mutant) -> str:
        """Names the mutant's content and all that any verdict on it depends on."""

    def reuse(self, mutant: Mutant, stored: Judgement) -> Verdict | None:
        """The stored verdict as it reads today, or None if its evidence no longer holds."""

    def judge(self) -> Judge: ...

    def reference(self) -> Judge:
        """A judge on the cold engine."""

    def close(self) -> None: ...
