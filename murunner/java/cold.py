"""The cold engine, which is the reference: a fresh copy and a whole Maven build for each mutant."""

import re
import threading
from collections.abc import Callable, Iterable, Mapping

from murunner.engine.baseline import Reliability
from murunner.engine.confinement import Confinement, least_confinement
from murunner.engine.limits import Limit
from murunner.engine.protocol import Crowded
from murunner.engine.scratch import Scratch, Workspace, place
from murunner.errors import BaselineError
from murunner.java.build import Build
from murunner.java.failures import CLASH, EXHAUSTED, kill_reason
from murunner.java.maven import error_lines
from murunner.java.maven_run import MavenOutcome, MavenRun
from murunner.java.surefire import Case, FailureCounter, Outcome
from murunner.model import Status, Verdict

# A kill by tests with this in their source counts only if it comes again, REPEATS times.
CHANCE = re.compile(
    rb"new (Secure)?Random\(\)|ThreadLocalRandom|Math\.random|randomUUID|nanoTime|currentTimeMillis"
)
REPEATS = 4


class ColdEngine:
    def __init__(
        self,
        run: MavenRun,
        build: Build,
        scratch: Scratch,
        timeout: float | None,
        reliability: Reliability,
        note: Callable[[str], None],
    ) -> None:
        self._run, self._build, self._scratch, self._note = run, build, scratch, note
        self._limit = Limit.after(build.cpu, build.wall, timeout)
        self._patience = Limit.after(
            2 * build.cpu, 2 * build.wall, None
        )  # For the control, whatever --timeout says.
        self._confinement: Confinement | None = None
        self._settling = threading.Lock()
        self._counter = FailureCounter(build.cases)
        self._reliability = reliability

    def workspace(self) -> Workspace:
        return self._scratch.workspace(self._run.project.root.name)

    def _attempt(
        self, workspace: Workspace, files: Mapping[str, bytes], confinement: Confinement, goal: str = "test"
    ) -> MavenOutcome:
        workspace.empty()
        self._run.project.copy_to(workspace.root)
        self._run.add_history(workspace, self._build.needs_git)
        place(workspace.root, files)
        outcome = self._run.run(workspace, goal, self._limit if files else self._patience, confinement)
        outcome.output = outcome.output.replace(f"{workspace.root}/", "")
        return outcome

    def _failed(self, outcome: MavenOutcome) -> list[Case]:
        ignored = self._reliability.ignored
        return [
            c for c in outcome.cases if c.outcome is Outcome.FAILED and not {c.test, c.class_name} & ignored
        ]

    def settle(self, workspace: Workspace) -> Confinement:
        """The unchanged control: finds the least freedom with which the unmutated tests pass."""
        with self._settling:
            if self._confinement is None:
                self._confinement = self._least_confinement(workspace)
            return self._confinement

    def _passes(self, cases: Iterable[Case]) -> int:
        ignored = self._reliability.ignored
        return sum(case.outcome is Outcome.PASSED and case.test not in ignored for case in cases)

    def _least_confinement(self, workspace: Workspace) -> Confinement:
        outcomes: list[MavenOutcome] = []

        def attempt(confinement: Confinement) -> str | None:
            outcomes.append(outcome := self._attempt(workspace, {}, confinement))
            failed = self._failed(outcome)
            if (
                outcome.code == 0
                and not failed
                and self._passes(outcome.cases) >= self._passes(self._build.cases)
            ):
                return None
            return "\n".join([*(case.failure for case in failed), error_lines(outcome.output)])

        if not (confinement := least_confinement(attempt)):
            raise BaselineError(
                "The unmutated tests passed once, but not in a second build. Make them pass every time:\n"
                + (outcomes[-1].timeout or error_lines(outcomes[-1].output))
            )
        if confinement.note:
            self._note(confinement.note)
        return confinement

    def judge(self, workspace: Workspace, files: Mapping[str, bytes], alone: bool) -> tuple[Verdict, bool]:
        """Also whether chance had a part in the verdict."""
        confinement = self.settle(workspace)
        outcome = self._attempt(workspace, files, confinement)
        at_first = failed = self._failed(outcome)
        if not alone and (outcome.code or failed) and (confinement.writable or CLASH.search(outcome.output)):
            raise Crowded
        if outcome.code == 0 and failed and all(map(self._may_fail_by_chance, failed)):
            for _ in range(REPEATS):
                again = {case.test for case in self._failed(self._attempt(workspace, files, confinement))}
                if not (failed := [case for case in failed if case.test in again]):
                    break
        ended_early = bool(outcome.timeout) or "surefire" in outcome.failed_plugin
        if ended_early and len(self._build.suites) > 1:
            # Later modules were not reached, and they may not compile.
            compiled = self._attempt(workspace, files, confinement, "test-compile")
            outcome = compiled if compiled.code else outcome
        by_chance = {case.test for case in at_first} - {case.test for case in failed}
        self._reliability.unsteady |= by_chance
        return self._verdict(outcome, failed), bool(by_chance)

    def _verdict(self, outcome: MavenOutcome, failed: list[Case]) -> Verdict:
        log = "\n".join(case.failure for case in failed[:5]) + "\n" + outcome.output
        if outcome.timeout:
            return Verdict(Status.TIMEOUT, fails=1, reason=outcome.timeout, log=log)
        if outcome.code and "surefire" not in outcome.failed_plugin:
            return self._broken(outcome)
        if outcome.code or any(EXHAUSTED.match(case.failure) for case in failed):
            return Verdict(Status.KILLED, fails=1, reason=_crash_reason(log), log=log)
        if failed:
            killers = tuple(dict.fromkeys(case.test for case in failed))
            fails = self._counter.count(self._counter.distinct(failed))
            return Verdict(
                Status.KILLED, 0, fails, kill_reason(killers[0], failed[0].failure), killers, log=log
            )
        return Verdict(Status.LIVE, log=log)

    def _may_fail_by_chance(self, case: Case) -> bool:
        project = self._run.project
        paths = project.files_of(case.class_name.partition("$")[0])
        return any(CHANCE.search(project.snapshot.read(path)) for path in paths)

    @staticmethod
    def _broken(outcome: MavenOutcome) -> Verdict:
        errors = error_lines(outcome.output)
        compiling = re.search(r"compiler|kotlin|groovy|scala|aspectj", outcome.failed_plugin)
        first = re.search(r"\S+\.(java|kt|groovy):.*", errors)
        reason = first[0] if first else errors.strip().partition("\n")[0]
        return Verdict(Status.COMPILE_ERROR if compiling else Status.ERROR, reason=reason, log=outcome.output)


def _crash_reason(log: str) -> str:
    if exhausted := EXHAUSTED.search(log):
        return exhausted[0]
    code = re.search(r"Process Exit Code: (\d+)", log)
    return "the JVM of the tests exited" + (f" with code {code[1]}" if code else "")
