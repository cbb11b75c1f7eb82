"""The warm hearing of one mutant: the fewest tests, in forks, that give the verdict of a clean run."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from murunner.engine.limits import FACTOR, Limit
from murunner.engine.options import RunOptions
from murunner.model import Mutant, members
from murunner.python.baseline import Baseline
from murunner.python.bench import Bench, Order, Unfit
from murunner.python.coverage import Coverage, Ranking, Reach
from murunner.python.evidence import Registrar
from murunner.python.grounds import Grounds
from murunner.python.mentions import Mentions
from murunner.python.survey import course_of, merged
from murunner.python.worker import Outcome

GUESS_SHARE = 0.15  # Of the time of an orderly run, which follows if guessing finds no killer.
CHEAP_FIXTURES = 0.05  # Seconds. Dearer ones are not set up again and again for the sake of a good order.
GRACE = 0.05
MOST_STALLS = 2
QUICK_SUITE = 0.25  # Seconds. Running it in order costs less than making sure of a guess.
SLOW_SUITE = 1.0  # Seconds. From here on, what the tracer has added to the times matters for the limits.


@dataclass(frozen=True)
class Control:
    """One test, alone and with no mutant."""

    passes: bool
    is_alike: bool  # It also runs the same lines of the targets as after all earlier tests.
    is_independent: bool  # Its whole course is the same, or a run in order has borne out a kill by it.
    seconds: float


@dataclass
class Court:
    """What the judges of one run share."""

    grounds: Grounds
    baseline: Baseline
    options: RunOptions
    coverage: Coverage
    ranking: Ranking
    registrar: Registrar
    are_generated: bool
    preloads: bool = True
    is_controlled: bool = False
    unfit: str = ""  # Why no bench starts.
    controls: dict[str, Control] = field(default_factory=dict)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.grounds.project, self.coverage)

    def bench(self) -> Bench:
        survey, preloads = self.coverage.survey, self.preloads
        if self.unfit:
            raise Unfit(self.unfit)
        bench = Bench(
            self.grounds,
            self.baseline.confinement,
            self.baseline.limits(None)[0],
            "serve",
            names=[test.name for test in survey.tests],
            batches=survey.batches,
            early=survey.is_late,
            preload=survey.libraries * preloads,
            patterns=survey.patterns,
        )
        try:
            if {*bench.start().said["collected"]["tests"]} != self.coverage.positions.keys():
                raise Unfit("the tests have other names each time that they are collected")
        except Unfit as reason:
            bench.close()
            self.unfit = "" if preloads else str(reason)
            self.preloads = False
            return self.bench()
        except BaseException:
            bench.close()
            raise
        return bench


class Hearing:
    def __init__(self, court: Court, bench: Callable[[], Bench], mutant: Mutant, files: Mapping[str, bytes]):
        self._court, self._coverage, self._bench = court, court.coverage, bench
        self._mutant, self._files = mutant, files
        self._stop = not court.options.counts_failures
        self._ignored: frozenset[str] = frozenset()
        self._last = Order(None), court.baseline.limits(court.options.timeout)[1]
        self.executed: set[str] = set()
        self.loading = 0.0
        self._imported: Outcome | None = None

    def study(self) -> str:
        """Find out what the mutant can reach. Gives what keeps it from compiling, if anything."""
        coverage, paths = self._coverage, [*self._files]
        imported = [path for path in paths if coverage.is_imported(path)]
        check = not self._court.are_generated or imported != paths
        self._studied_at, began = self._held(), time.monotonic()
        studied = self._studied_at.study(paths, check)
        self.loading = time.monotonic() - began
        self.lines: dict[str, list[int] | None] = studied.get("lines") or dict.fromkeys(paths)
        self.reach: Reach = coverage.reach(self.lines)
        # Code that stays in place would not match the lines of the new file.
        is_quoted = any(map(coverage.is_read, paths)) and any(
            edit.replacement.count(b"\n") != self._original(edit.path).count(b"\n", edit.start, edit.end)
            for edit in self._mutant.edits
        )
        is_added = any(path not in self._court.grounds.project.snapshot.files for path in paths)
        is_swapped = studied.get("swappable") and not is_quoted and not self.reach.at_import
        self._is_fresh = is_added or (bool(imported) and not is_swapped)
        if is_added:
            self.reach = replace(self.reach, is_general=True)
        elif self.reach.at_import and (noticing := self._noticing()) is not None:
            self.reach = replace(self.reach, tests=noticing | coverage.unseeing, is_general=False)
        return str(studied.get("reason", ""))

    def _noticing(self) -> int | None:
        """A supplied mutant may bind names that the original does not, so it is heard by all tests."""
        survey, edit = self._coverage.survey, self._mutant.edits[0]
        if not self._court.are_generated or survey.is_blind or survey.is_entangled or survey.read_at_import:
            return None
        before = self._original(edit.path)[: edit.start]
        text = self._original(edit.path)[edit.start : edit.end]
        first = len((before + text[: len(text) - len(text.lstrip())] + b".").splitlines())
        return self._court.mentions.noticing(edit.path, first, first + text.strip().count(b"\n"))

    def _original(self, path: str) -> bytes:
        snapshot = self._court.grounds.project.snapshot
        return snapshot.read(path) if path in snapshot.files else b""

    def syntax_problem(self) -> str:
        return str(self._held().study([*self._files], True).get("reason", ""))

    def _held(self) -> Bench:
        bench = self._bench()
        if bench.workspace.held != self._files:
            bench.drop_fresh()
            bench.hold(self._files)
        return bench

    def hear(self, ignored: frozenset[str]) -> Outcome | None:
        """The run that decides. None if no test has to run."""
        self._suspect = ""  # A test that fails out of order, but is not known to be independent.
        outcome, controls = self._hear(ignored), self._court.controls
        control = controls.get(self._suspect)
        if outcome and control and control.is_alike and self._suspect in self.counted(outcome):
            controls[self._suspect] = replace(control, is_independent=True)
        return outcome

    def _hear(self, ignored: frozenset[str]) -> Outcome | None:
        coverage, self._ignored = self._coverage, ignored
        covering = self.reach.tests
        if not covering and not self.reach.is_general and not self.reach.at_import:
            return None
        # Earlier tests that leave something behind may decide which way a later one goes.
        chosen = covering | coverage.writers & (1 << covering.bit_length()) - 1
        if self.reach.is_general or covering & coverage.untold:
            chosen = coverage.everyone
        may_guess = self._stop and not (self._is_fresh and coverage.cost(chosen) < QUICK_SUITE)
        if may_guess and (outcome := self._guess(covering, chosen)):
            return outcome
        if SLOW_SUITE < self._court.baseline.cpu < 4 * coverage.seconds(chosen)[0]:
            self._control_all()
        if chosen != coverage.everyone:
            writers = (coverage.tests[position] for position in members(covering & coverage.writers))
            expected = {test.name: test.change for test in writers}
            order = Order(
                coverage.names(chosen), watched=coverage.names(covering), until_leak=True, expected=expected
            )
            outcome = self._run(order, chosen)
            if self._holds_for_all(outcome):
                return outcome
        outcome = self._run(Order(None), coverage.everyone)
        if self.counted(outcome) and coverage.survey.libraries:
            self._control_all()  # Unlike the survey, this bench has imported them early.
        return outcome

    def _control_all(self) -> None:
        """All tests with no mutant and no tracer: they must pass, and their times are the true ones."""
        court = self._court
        if court.is_controlled:
            return
        court.is_controlled = True
        outcome = self._unmutated(Order(None, timed=True))
        if "finished" not in outcome.said or self.counted(outcome):
            court.preloads, court.is_controlled, self._bench().is_spoilt = False, False, True
            raise Unfit(f"{min(self.counted(outcome), default=outcome.last)} failed in a fork with no mutant")
        for test in self._coverage.tests:
            if report := outcome.reports.get(test.name):
                test.cpu, test.wall = report["cpu"], report["wall"]

    def _guess(self, covering: int, chosen: int) -> Outcome | None:
        """Try the likeliest killers first. None if that decides nothing."""
        coverage = self._coverage
        is_whole = chosen == covering and not self.reach.is_general and not covering & coverage.writers
        is_whole &= coverage.survey.shared_seconds < CHEAP_FIXTURES
        names = self._likeliest(None if is_whole else GUESS_SHARE * coverage.cost(chosen))
        for _ in range(MOST_STALLS):
            if not names or chosen.bit_count() == 1:
                break
            outcome = self._run(
                Order(names, watched=() if self._is_fresh else names), coverage.bits(names), self._patience
            )
            if not outcome.started:
                return outcome if self.counted(outcome) or outcome.crash or outcome.timeout else None
            if outcome.stalled or outcome.timeout:
                is_whole, family = False, outcome.last.partition("[")[0]
                names = [name for name in names[len(outcome.started) :] if not name.startswith(family)]
                continue
            is_clean = not _leaked(outcome) and not self._is_fresh
            if not (self.counted(outcome) or outcome.crash):
                return outcome if is_whole and is_clean else None
            if len(outcome.started) > 1 and not is_clean:
                outcome = self._run(Order([outcome.last]), coverage.bits([outcome.last]), self._patience)
            if not (self.counted(outcome) or outcome.crash):
                return None
            self._suspect = outcome.last
            self._last = replace(self._last[0], tests=[outcome.last], watched=()), self._last[1]
            return outcome if self.control(outcome.last).is_independent else None
        return None

    def _likeliest(self, seconds: float | None) -> list[str]:
        coverage, edit, bits = self._coverage, self._mutant.edits[0], self.reach.tests
        if body := self._court.registrar.around(edit, self._original(edit.path)):
            bits = (
                bits
                if self.lines[edit.path]
                else coverage.running(edit.path, range(body.start, body.last + 1))
            )
        bits = (bits or self.reach.tests or coverage.everyone) & ~coverage.bits(self._ignored)
        names: list[str] = []
        for position in self._court.ranking.ranked(self._mutant.place, bits):
            test, control = coverage.tests[position], self._court.controls.get(coverage.tests[position].name)
            if seconds is not None:
                if control and not control.is_alike:
                    continue
                if (seconds := seconds - test.cost) < 0 and names:
                    break
            names.append(test.name)
        return names

    def _patience(self, name: str) -> float:
        test = self._coverage.tests[self._coverage.positions[name]]
        return FACTOR * (test.wall + self._coverage.survey.shared_seconds) + GRACE

    def _holds_for_all(self, outcome: Outcome) -> bool:
        """Whether the tests that were left out would have changed nothing."""
        if outcome.timeout:  # The limit counted on other tests having warmed something up.
            if not outcome.started:
                return True
            control = self.control(outcome.last)
            return control.passes and control.seconds < self._patience(outcome.last) + 1
        if not outcome.started:  # The import has decided.
            return True
        failed = self.counted(outcome) | ({outcome.last} if outcome.crash else set())
        if _leaked(outcome) and not (failed and self._stop and len(outcome.started) == 1):
            return False
        return all(self.control(test).passes for test in failed & {*outcome.started})

    def counted(self, outcome: Outcome) -> set[str]:
        return {failure.test for failure in outcome.failures} - self._ignored

    def _run(self, order: Order, tests: int, patience: Callable[[str], float] | None = None) -> Outcome:
        limit = Limit.after(*self._coverage.seconds(tests), self._court.options.timeout)
        # All tests together enter nearly every function, so that knowing which would seldom save a verdict.
        calls = order.tests is not None
        order = replace(order, stop=self._stop, ignored=self._ignored, swap=not self._is_fresh, calls=calls)
        self._last = order, limit
        return self._carry_out(order, limit, patience)

    def again(self, tests: set[str]) -> set[str]:
        """Those of these tests that fail again: alone if they can run so, else as in the last trial."""
        order, limit = self._last
        if len(tests) == 1 and order.tests != [*tests] and self.control(*tests).passes:
            lone = replace(order, tests=[*tests], watched=(), until_leak=False)
            if tests <= self.counted(self._carry_out(lone, limit, None)):
                return tests
        others = self._ignored | (self._coverage.positions.keys() - tests)
        outcome = self._carry_out(replace(order, stop=len(tests) == 1, ignored=others), limit, None)
        return tests if outcome.timeout or outcome.crash else tests & self.counted(outcome)

    def _carry_out(self, order: Order, limit: Limit, patience: Callable[[str], float] | None) -> Outcome:
        bench = self._held()
        if not self._is_fresh:
            if self._studied_at is not bench:
                bench.study([*self._files], False)
        elif not bench.is_fresh:
            if bench.imports_write_files:
                raise Unfit("importing the tests writes files")
            self._imported = imported = bench.import_afresh(order)
            self.loading = imported.wall
            if not bench.is_fresh:
                bench.drop_fresh()
                return imported
        self._studied_at = bench
        outcome = bench.run(order, limit, patience)
        if self._is_fresh and self._imported:
            outcome.failures[:0] = self._imported.failures
        self.executed.update(outcome.started)
        return outcome

    def alone(self, test: str) -> Outcome:
        return self._unmutated(Order([test], lines=True))

    def _unmutated(self, order: Order) -> Outcome:
        bench = self._bench()
        bench.drop_fresh()
        bench.hold({})
        return bench.run(order, self._court.baseline.limits(None)[1])

    def control(self, test: str) -> Control:
        if test not in self._coverage.positions:
            return Control(False, False, False, 0.0)
        if test not in self._court.controls:
            outcome = self.alone(test)
            passes = "finished" in outcome.said and not outcome.failures
            surveyed = self._coverage.tests[self._coverage.positions[test]]
            lines = merged(outcome.reports[test]["lines"]) if passes else {}
            targets = self._court.grounds.targets
            is_alike = passes and all(lines.get(path) == surveyed.lines.get(path) for path in targets)
            is_independent = passes and course_of(outcome.reports[test]) == surveyed.course
            self._court.controls[test] = Control(passes, is_alike, is_independent, outcome.wall)
        return self._court.controls[test]


def _leaked(outcome: Outcome) -> bool:
    return outcome.left_files or any(report.get("writes") for report in outcome.reports.values())
