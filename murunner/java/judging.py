"""The judge of Java mutants: warm where that can be trusted, and cold for the odd mutant where it cannot."""

from dataclasses import dataclass, replace

from murunner.engine.judging import Terms
from murunner.engine.protocol import Judgement
from murunner.engine.scratch import Workspace
from murunner.java.cold import ColdEngine
from murunner.java.failures import cause_of
from murunner.java.warm.engine import WarmEngine
from murunner.java.warm.evidence import Evidence
from murunner.java.warm.judge import WarmJudge
from murunner.java.warm.launch import Unsupported
from murunner.model import Mutant, Status, Verdict


@dataclass(frozen=True)
class Context(Terms):
    cold: ColdEngine


def _labelled(verdict: Verdict, engine: str) -> Verdict:
    cause = cause_of(verdict.reason) if verdict.status is Status.KILLED else None
    return replace(verdict, engine=engine, cause=cause)


class JavaJudge:
    def __init__(self, context: Context, engine: WarmEngine | None) -> None:
        self._context, self._engine = context, engine
        self._warm: WarmJudge | None = None
        self._workspace: Workspace | None = None

    def judge(self, mutant: Mutant, alone: bool) -> Judgement:
        return self._context.conclude(lambda: self._judge(mutant, alone), self.close)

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
                    _labelled(ruling.verdict, "warm"),
                    ruling.is_original and context.are_generated,
                )
                return Judgement(verdict, evidence if ruling.reusable else None, void)
        self._workspace = self._workspace or context.cold.workspace()
        verdict, by_chance = context.cold.judge(self._workspace, files, alone)
        is_reusable = not by_chance and verdict.status is not Status.ERROR
        return Judgement(_labelled(verdict, "cold"), everything if is_reusable else None)

    def close(self) -> None:
        if self._warm:
            self._warm.close()
        if self._workspace:
            self._workspace.discard()
        self._warm = self._workspace = None
