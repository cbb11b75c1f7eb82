"""What the judges of all languages do round each mutant."""

import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from murunner.engine.processes import KEPT_OUTPUT
from murunner.engine.protocol import Crowded, Judgement
from murunner.errors import BaselineError, MurunnerError
from murunner.model import Source, Status, Verdict


@dataclass(frozen=True)
class Terms:
    """What holds for every verdict of a run."""

    sources: Mapping[str, Source]
    tests: int
    are_generated: bool
    counts_failures: bool
    project_digest: str
    redact: Callable[[str], str]
    note: Callable[[str], None]

    def conclude(self, attempt: Callable[[], Judgement], start_afresh: Callable[[], None]) -> Judgement:
        """The attempt's judgement, timed and fit to be stored. One mutant never ends the run."""
        began = time.monotonic()
        try:
            judgement = attempt()
        except BaselineError as error:
            raise BaselineError(self.redact(str(error))) from None
        except (Crowded, OSError):
            raise
        except Exception as error:
            start_afresh()
            log = str(error) if isinstance(error, MurunnerError) else traceback.format_exc()
            judgement = Judgement(Verdict(Status.ERROR, reason=log.strip().splitlines()[-1], log=log))
        return replace(judgement, verdict=self._finished(judgement.verdict, time.monotonic() - began))

    def _finished(self, verdict: Verdict, seconds: float) -> Verdict:
        status, log, half = verdict.status, self.redact(verdict.log).strip(), KEPT_OUTPUT // 2
        return replace(
            verdict,
            status=Status.LIVE if status is Status.NO_COVERAGE and not self.are_generated else status,
            tests=self.tests if status.detected or status.undetected else 0,
            fails=verdict.fails if self.counts_failures else min(verdict.fails, 1),
            reason=self.redact(verdict.reason),
            log=log if len(log) <= KEPT_OUTPUT else f"{log[:half]}\n[...]\n{log[-half:]}",
            seconds=seconds,
        )
