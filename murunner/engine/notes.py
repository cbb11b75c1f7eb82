"""What a subject tells the user beside its verdicts: each thing once, and with no secret in it."""

from collections.abc import Callable, Collection

from murunner.engine.options import Engine
from murunner.engine.protocol import Progress
from murunner.errors import UsageError
from murunner.phrases import some_of


class Notes:
    def __init__(self, progress: Progress, redact: Callable[[str], str]) -> None:
        self._progress, self._redact = progress, redact
        self.given: list[str] = []

    def add(self, text: str) -> None:
        if (text := self._redact(text)) and text not in self.given:
            self.given.append(text)
            self._progress.note(text)

    def leave_out(self, failing: Collection[str]) -> None:
        if failing:
            self.add(f"Left out, since they fail without any mutant: {some_of(failing)}")

    def go_cold(self, wanted: Engine, reason: str) -> None:
        if wanted is Engine.WARM:
            refusal = (
                f"The warm engine cannot judge this project, because {reason}. Use --engine auto or cold."
            )
            raise UsageError(self._redact(refusal)) from None
        self.add(f"Using the cold engine, which is slow, because {reason}")
