"""The judge of Java mutants: warm where that can be trusted, and cold for the odd mutant where it cannot."""

import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from murunner.engine.processes import KEPT_OUTPUT
from murunner.engine.protocol import Crowded, Judgement
from murunner.engine.scratch import Workspace
from murunner.errors import BaselineError, MurunnerError
from murunner.java.cold import ColdEngine
from murunner.java.failures import cause_of
from murunner.java.warm.engine import WarmEngine
from murunner.java.warm.evidence import Evidence
from murunner.java.warm.judge import WarmJudge
from murunner.java.warm.launch import Unsupported
from murunner.model import Mutant, Source, Status, Verdict


@dataclass(frozen=True)
class Context:
    sources: Mapping[str, Source]
    cold: ColdEngine
    tests: int
    are_generated: bool
    counts_failures: bool
    project_digest: str
    redact: Callable[[str], str]
    note: Callable[[str], None]


class JavaJudge:
    def __init__(self, context: Context, engine: WarmEngine | None) -> None:
        self._context, self._engine = context, engine
        self._warm: WarmJudge | None = None
        self._workspace: Workspace | None = None

    def judge(self, mutant: Mutant, alone: bool) -> Judgement:
        began = time.monotonic()
        try:
            judgement = self._judge(mutant, alone)
        except BaselineError as error:
            raise BaselineError(self._context.redact(str(error))) from None
        except (Crowded, OSError):
            raise
        except Exception as error:  # One mutant never ends the run.
            self.close()
            log = str(error) if isinstance(error, MurunnerError) else traceback.format_exc()
            judgement = Judgement(Verdict(Status.ERROR, reason=log.strip().splitlines()[-1], log=log))
        return replace(judgement, verdict=self._finished(judgement.verdict, time.monotonic() - began))

    def _judge(self, mutant: Mutant, alone: bool) -> Judgement:
        context = self._context
        files, everything = mutant.apply(context.sources), Evidence(context.project_digest).encoded()
        if self._engine:
            self._warm = self._warm or self._engine.judge()
            try:
                ruling = self._warm.rule(mutant, files, alone)
            except Unsupported as reason:
                context.note(f"{mutant.id} went to the cold engine, because {reason}")
            else:
                registrar = self._engine.registrar
                evidence = (
                    everything if ruling.rests_on_everything else registrar.evidence(mutant, ruling).encoded()
                )
                verdict, void = (
                    replace(ruling.verdict, engine="warm"),
                    ruling.is_original and context.are_generated,
                )
                return Judgement(verdict, evidence if ruling.reusable else None, void)
        self._workspace = self._workspace or context.cold.workspace()
        verdict = replace(context.cold.judge(self._workspace, files, alone), engine="cold")
        return Judgement(verdict, None if verdict.status is Status.ERROR else everything)

    def _finished(self, verdict: Verdict, seconds: float) -> Verdict:
        context, status = self._context, verdict.status
        log, half = context.redact(verdict.log).strip(), KEPT_OUTPUT // 2
        return replace(
            verdict,
            status=Status.LIVE if status is Status.NO_COVERAGE and not context.are_generated else status,
            tests=context.tests if status.detected or status.undetected else 0,
            fails=verdict.fails if context.counts_failures else min(verdict.fails, 1),
            reason=context.redact(verdict.reason),
            log=log if len(log) <= KEPT_OUTPUT else f"{log[:half]}\n[...]\n{log[-half:]}",
            seconds=seconds,
            cause=cause_of(verdict.reason) if status is Status.KILLED else None,
        )

    def close(self) -> None:
        if self._warm:
            self._warm.close()
        if self._workspace:
            self._workspace.discard()
        self._warm = self._workspace = None
