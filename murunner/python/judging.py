"""The judge of Python mutants: warm where that can be trusted, and cold where it cannot."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import msgspec

from murunner.engine.judging import Terms
from murunner.engine.protocol import Crowded, Judgement
from murunner.model import Cause, Mutant, Status, Verdict, packed
from murunner.python.baseline import Baseline
from murunner.python.bench import Bench, Unfit
from murunner.python.chance import REPEATS, Chance, Knowledge, flaky_among, is_within, runs_within
from murunner.python.cold import clean_run
from murunner.python.court import Court
from murunner.python.evidence import Evidence
from murunner.python.grounds import Grounds
from murunner.python.trials import Trials
from murunner.python.warm import Hearing
from murunner.python.worker import Outcome

# Two workers wanted the same port. That says nothing about the mutant.
CLASH = re.compile(r"Address already in use|error while attempting to bind", re.IGNORECASE)
UNCOMPILED = re.compile(r"SyntaxError|IndentationError|TabError")
WARM_CONTROLS, COLD_CONTROLS = 0.5, 5.0  # Seconds.


@dataclass(frozen=True)
class Context(Terms):
    grounds: Grounds
    baseline: Baseline
    knowledge: Knowledge
    chance: Chance
    timeout: float | None


class PythonJudge:
    def __init__(self, context: Context, court: Court | None) -> None:
        self._context, self._court = context, court
        self._bench: Bench | None = None

    def judge(self, mutant: Mutant, alone: bool) -> Judgement:
        def attempt() -> Judgement:
            verdict, evidence = self._judge(mutant, mutant.apply(self._context.sources))
            return Judgement(verdict, msgspec.msgpack.encode(evidence) if self._is_reusable else None)

        self._is_alone, self._is_reusable = alone, True
        return self._context.conclude(attempt, self.close)

    def _judge(self, mutant: Mutant, files: Mapping[str, bytes]) -> tuple[Verdict, Evidence]:
        note = ""
        if self._court:
            try:
                return self._warm(self._court, mutant, files)
            except Unfit as reason:
                note = f"Some mutants went to the cold engine, because {reason}"
                if self._bench and not self._bench.imports_write_files:
                    self.close()
        verdict = self._cold(files)
        self._context.note(note)  # Not before: workers also end when the run is interrupted.
        return verdict, Evidence(self._context.project_digest)

    def _sound_bench(self) -> Bench:
        assert self._court
        if self._bench and self._bench.is_spoilt:
            self.close()
        self._bench = self._bench or self._court.bench()
        return self._bench

    def _warm(self, court: Court, mutant: Mutant, files: Mapping[str, bytes]) -> tuple[Verdict, Evidence]:
        context, trials = self._context, Trials(court, self._sound_bench, mutant, files)
        everything = Evidence(context.project_digest)
        if problem := trials.problem:
            return Verdict(Status.COMPILE_ERROR, reason=problem, log=problem, engine="warm"), everything

        def is_flaky(test: str) -> bool:
            seconds = court.coverage.seconds(court.coverage.bits([test]))[1]
            outcome = trials.in_one_fork(test, runs_within(WARM_CONTROLS, seconds))
            if outcome.was_repeated and not outcome.failures:
                return False
            # It may have failed for being repeated. If it was chance, more forks must find that again.
            effort = 3 if outcome.repeats and not outcome.left_files else 1
            return bool(flaky_among([test], lambda: trials.failing_alone(test), WARM_CONTROLS, effort))

        outcome, ignored = self._beyond_chance(
            Hearing(court, mutant, trials).hear,
            trials.again,
            court.sampling.__contains__,
            lambda tests: {*filter(is_flaky, tests)},
        )
        verdict = self._verdict(outcome, ignored, files) if outcome else Verdict(Status.LIVE)
        if UNCOMPILED.search(verdict.log) and (problem := trials.syntax_problem()):
            return Verdict(Status.COMPILE_ERROR, reason=problem, log=verdict.log, engine="warm"), everything
        reach = trials.bearing.reach
        if verdict.status is Status.LIVE and not reach.is_seen and context.are_generated:
            verdict = Verdict(Status.NO_COVERAGE)
        if verdict.killers or verdict.status is Status.LIVE:
            court.ranking.learn(mutant, next(iter(verdict.killers), ""))
        verdict = replace(
            verdict,
            covering=packed(court.coverage.everyone if reach.is_general else reach.tests),
            engine="warm",
            executed=len(trials.executed),
            load_seconds=trials.loading,
        )
        decider = verdict.killers[0] if verdict.killers and not context.counts_failures else ""
        entered = outcome.said.get("finished", {}).get("entered") if outcome else []
        # Which tests mention a definition, or run it at all, may change with any function.
        is_chosen_by_name = (trials.bearing.is_by_mentions or trials.bearing.is_rebound) and not decider
        if verdict.status is Status.TIMEOUT or is_chosen_by_name or trials.bearing.is_unrun:
            entered = None
        ran = court.coverage.bits(outcome.started if outcome else ())
        is_untraced = ran & (court.coverage.unseeing | court.coverage.parents)
        if entered is None or len(mutant.edits) > 1 or is_untraced:
            return verdict, everything
        edit = mutant.edits[0]
        content = context.sources[edit.path].content
        return verdict, court.registrar.evidence(
            edit, content, trials.bearing.lines[edit.path], entered, decider
        )

    def _cold(self, files: Mapping[str, bytes]) -> Verdict:
        context, baseline = self._context, self._context.baseline
        limits = baseline.limits(context.timeout)

        def run(ignored: frozenset[str]) -> Outcome:
            stop = not context.counts_failures
            return clean_run(context.grounds, baseline.confinement, limits, files, stop, ignored)

        def again(tests: set[str]) -> set[str]:
            outcome = run(context.knowledge.ignored | (frozenset(baseline.tests) - tests))
            failed = {failure.test for failure in outcome.failures}
            return tests if outcome.timeout or outcome.crash else tests & failed

        def failing() -> set[str]:
            outcome = clean_run(context.grounds, baseline.confinement, baseline.limits(None), {})
            return {failure.test for failure in outcome.failures}

        def flaky(_tests: set[str]) -> set[str]:
            found = flaky_among(baseline.tests, failing, COLD_CONTROLS)
            context.knowledge.steady.update(baseline.tests)
            return found

        def may_be_chance(test: str) -> bool:
            return test in baseline.tests and context.chance.touches(
                test, dict.fromkeys(context.grounds.project.modules)
            )

        outcome, ignored = self._beyond_chance(run, again, may_be_chance, flaky)
        assert outcome
        if unsound := outcome.said.get("unsound"):
            return Verdict(
                Status.COMPILE_ERROR, reason=unsound["reason"], log=unsound["reason"], engine="cold"
            )
        verdict = self._verdict(outcome, ignored, files)
        return replace(verdict, engine="cold", executed=len(outcome.started), load_seconds=outcome.loading)

    def _beyond_chance(
        self,
        run: Callable[[frozenset[str]], Outcome | None],
        again: Callable[[set[str]], set[str]],
        may_be_chance: Callable[[str], bool],
        flaky: Callable[[set[str]], set[str]],
    ) -> tuple[Outcome | None, frozenset[str]]:
        """A run whose failures are the mutant's doing, and the tests that do not count in it."""
        knowledge = self._context.knowledge
        ignored = knowledge.ignored
        while outcome := run(ignored):
            failed = {failure.test for failure in outcome.failures} - ignored
            is_shared = self._context.baseline.confinement.writable
            if (
                failed
                and not self._is_alone
                and (is_shared or any(CLASH.search(f.log) for f in outcome.failures))
            ):
                raise Crowded
            doubtful = sure = set(filter(may_be_chance, failed))
            for _ in range(REPEATS):
                sure = sure and again(sure)
            if untried := doubtful - knowledge.steady:
                knowledge.flaky |= flaky(untried)
                knowledge.steady |= untried
            if not (by_chance := doubtful - (sure - knowledge.flaky)):
                break
            knowledge.unsteady |= by_chance
            ignored, self._is_reusable = ignored | by_chance | knowledge.flaky, False
        return outcome, ignored

    def _verdict(self, outcome: Outcome, ignored: frozenset[str], files: Mapping[str, bytes]) -> Verdict:
        failures = [failure for failure in outcome.failures if failure.test not in ignored]
        log = "\n\n".join(f"{failure.test}\n{failure.log}" for failure in failures[:5]) or outcome.output
        log, where = log.replace(f"{outcome.root}/", ""), f"{outcome.last}: " * bool(outcome.last)
        if outcome.timeout:
            return Verdict(Status.TIMEOUT, fails=1, reason=where + outcome.timeout, log=log)
        if outcome.crash and (outcome.last or not failures):
            killers = (outcome.last,) * bool(outcome.last)
            return Verdict(Status.KILLED, 0, 1, where + outcome.crash, killers, log=log, cause=Cause.ERROR)
        if not failures:
            return Verdict(Status.LIVE)
        first, known = failures[0], self._context.baseline.tests
        cause = Cause.ASSERTION if first.is_assertion else Cause.ERROR
        if any(f"{outcome.root}/{path}" in first.importing for path in files):
            cause = Cause.IMPORT
        failed = dict.fromkeys(failure.test for failure in failures)
        killers = tuple(name for name in failed if name in outcome.started)
        # A file that cannot be imported counts as all its tests.
        lost = failed.keys() - killers
        fails = len(killers) + sum(
            any(is_within(test, name) for name in lost) for test in (known if lost else ())
        )
        reason = f"{first.test or 'importing the tests'}: {first.summary}".replace(f"{outcome.root}/", "")
        return Verdict(Status.KILLED, 0, max(1, fails), reason, killers, log=log, cause=cause)

    def close(self) -> None:
        if self._bench:
            self._bench.close()
        self._bench = None
