"""Running tests on a bench for one mutant: with it, again to rule out chance, and without it."""

import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from murunner.engine.limits import FACTOR, Limit
from murunner.model import Mutant
from murunner.python.arrangement import Arrangement
from murunner.python.bearing import bearing_of, binding_of, original
from murunner.python.bench import Bench, Order, Unfit
from murunner.python.chance import REPEATS
from murunner.python.court import Control, Court
from murunner.python.survey import course_of, merged, truly_run
from murunner.python.worker import Outcome


class Misfit(Unfit):
    """An import for some of the tests did not go as in the survey. One for all of them will tell."""


class Trials:
    def __init__(self, court: Court, bench: Callable[[], Bench], mutant: Mutant, files: Mapping[str, bytes]):
        """It begins with a study of the mutant. `problem` is what keeps that from compiling, if anything."""
        self._court, self._coverage, self._bench, self._files = court, court.coverage, bench, files
        self.stops = not court.options.counts_failures
        self.executed: set[str] = set()
        self._last = Order(None), court.baseline.limits(court.options.timeout)[1]
        self._imported: Outcome | None = None
        self._left_by_failure: dict[str, str] = {}  # Footprints, by test.
        self.begin(frozenset())

        check = not (court.are_generated and all(map(self._coverage.is_imported, files)))
        self._studied_at, began = self._held(), time.monotonic()
        edit, self._binding = mutant.edits[0], binding_of(court, mutant)
        is_needed = check or self._binding or court.registrar.around(edit, original(court, edit.path))
        studied = self._studied_at.study(files, check, self._binding) if is_needed else {}
        self.loading, self.problem = time.monotonic() - began, str(studied.get("reason", ""))
        self.bearing = bearing_of(court, mutant, files, studied)
        self.controls = court.lone_controls if self.bearing.is_by_mentions else court.controls

    def begin(self, ignored: frozenset[str]) -> None:
        """A hearing in which these tests do not count."""
        self.ignored = ignored
        self._confirmed: set[str] = set()  # These have failed as often as chance calls for.
        self._doubted: set[str] = set()  # A repeat of these has gone another way.

    def syntax_problem(self) -> str:
        return str(self._held().study([*self._files], True).get("reason", ""))

    def _held(self) -> Bench:
        bench = self._bench()
        if bench.workspace.held != self._files:
            bench.drop_fresh()
            bench.hold(self._files)
        return bench

    def counted(self, outcome: Outcome) -> set[str]:
        return {failure.test for failure in outcome.failures} - self.ignored

    def out_of_order(self, names: list[str], repeats: int) -> Order:
        if self.bearing.is_fresh:
            few = self._court.mentions.needed_by(names) if self.bearing.is_by_mentions else None
            return Order(names, imports=few)
        sampling = self._court.sampling.intersection(names if repeats else ())
        harmless = {name: [*self._court.harmless] for name in sampling & {*names[:1]}}
        return Order(names, watched=names, repeats=dict.fromkeys(sampling, repeats), harmless=harmless)

    def arranged(self, arrangement: Arrangement) -> Order:
        court, order = self._court, arrangement.order()
        sampling = court.sampling.intersection(order.watched) - order.expected.keys()
        if not self._leave_no_sample(self._coverage.names(arrangement.chosen & self._coverage.writers)):
            sampling = frozenset()
        footprints = court.footprints.copy()  # Another judge may be adding one.
        usual = {test: [left, *court.harmless] for test, left in footprints.items() if left}
        return replace(order, repeats=dict.fromkeys(sampling, REPEATS), harmless=usual)

    def _leave_no_sample(self, writers: list[str]) -> bool:
        """If they may, each repeat of a later test in that fork would read the same one."""
        return all(self._court.footprints.get(test) for test in self._court.sampling.intersection(writers))

    def run(self, order: Order, tests: int, patience: Callable[[str], float] | None = None) -> Outcome:
        """With `patience` it is a guess."""
        limit = Limit.after(*self._coverage.seconds(tests), self._court.options.timeout)
        watching = FACTOR * 2 * len(order.watched) * self._coverage.survey.scan_seconds
        limit = Limit(limit.cpu + watching, limit.waiting + watching)
        names = order.tests or ()
        is_untraceable = not self._court.untraceable.isdisjoint([tuple(names[:1]), tuple(names[:2])])
        order = replace(
            order,
            # A guess of several tests, or of one that samples, may be followed by another trial.
            at_once=not patience or (len(names) == 1 and self._court.sampling.isdisjoint(names)),
            followed=bool(patience),
            stop=self.stops,
            ignored=self.ignored,
            swap=not self.bearing.is_fresh,
            # All tests together enter nearly every function, so knowing which would seldom save a verdict.
            calls=order.tests is not None and not is_untraceable,
        )
        self._last = order, limit
        self._confirmed.clear()
        outcome = self._carry_out(order, limit, patience)
        is_lost = order.calls and outcome.said.get("finished", {"entered": []})["entered"] is None
        if is_lost and 0 < len(outcome.started) <= 2 and not self.bearing.is_fresh:
            self._court.untraceable.add(tuple(outcome.started))
        return outcome

    def rest_on(self, *tests: str) -> None:
        """The last trial counts as one of these tests alone."""
        self._last = replace(self._last[0], tests=[*tests], until_leak=False), self._last[1]

    def again(self, tests: set[str]) -> set[str]:
        """Those of these tests that fail again: alone if they can run so, else as in the last trial."""
        order, limit = self._last
        if len(tests) == 1 and tests <= self._confirmed:
            return tests
        if len(tests) == 1 and self.control(*tests).passes:
            # After a pass in a repeat it must fail twice as often in new forks, or chance would gain.
            is_doubted = tests <= self._doubted
            lone = self.out_of_order([*tests], 0 if is_doubted else REPEATS - 1)
            lone = replace(lone, stop=True, swap=order.swap)
            outcomes = (self._carry_out(lone, limit, None) for _ in range(1 + is_doubted))
            if all(self.counted(each) or each.timeout or each.crash for each in outcomes):
                if order.tests is None or (order.until_leak and not order.followed):
                    self.bear_out(*tests)
                return tests
            if order.tests == lone.tests:
                return set()
        others = self.ignored | (self._coverage.positions.keys() - tests)
        outcome = self._carry_out(
            replace(order, stop=len(tests) == 1, ignored=others, repeats={}), limit, None
        )
        return tests if outcome.timeout or outcome.crash else tests & self.counted(outcome)

    def bear_out(self, test: str) -> None:
        """With this mutant it has failed both alone and in order."""
        if (control := self.controls.get(test)) and control.is_alike:
            self.controls[test] = replace(control, is_independent=True)

    def _carry_out(self, order: Order, limit: Limit, patience: Callable[[str], float] | None) -> Outcome:
        bench = self._held()
        if not self.bearing.is_fresh:
            if self._studied_at is not bench:
                bench.study([*self._files], False, self._binding)
        elif not bench.has_collected(order):
            if bench.imports_write_files:
                raise Unfit("importing the tests writes files")
            self._imported = imported = bench.import_afresh(order)
            self.loading = imported.wall
            if order.tests is not None and not self._is_as_surveyed(imported, order):
                raise Misfit("the tests are not collected alike each time")
            if not bench.is_fresh:
                bench.drop_fresh()
                return imported
        self._studied_at = bench
        outcome = bench.run(order, limit, patience)
        if outcome.code == -signal.SIGVTALRM:
            raise Unfit("the tests reset the signal with which we look for endless loops")
        if not self.bearing.is_fresh:
            self._court.quickest_trial = min(self._court.quickest_trial, outcome.wall)
        if self.bearing.is_fresh and self._imported:
            outcome.failures[:0] = self._imported.failures
        self.executed.update(outcome.started)
        self._left_by_failure |= {test: outcome.footprint(test) for test in self.counted(outcome)}
        if outcome.repeats:
            (self._confirmed if outcome.was_repeated else self._doubted).update(self.counted(outcome))
            # The limits were for one run, and that has failed.
            outcome = replace(outcome, timeout="", stalled=False, exhausted=False, code=None)
        return outcome

    def _is_as_surveyed(self, imported: Outcome, order: Order) -> bool:
        """A failure counts unless it may come from leaving things out. Mutants may change a test's cases."""
        if "collected" not in imported.said or self.counted(imported):
            in_module = order.imports is None and any(failure.importing for failure in imported.failures)
            return "collected" not in imported.said and (in_module or "narrowed" not in imported.said)
        return (
            {*(order.tests or ())}
            <= {*imported.said["collected"]["tests"]}
            <= self._coverage.positions.keys()
        )

    def failing_alone(self, test: str) -> set[str]:
        return {failure.test for failure in self._unmutated(Order([test])).failures}

    def in_one_fork(self, test: str, runs: int) -> Outcome:
        """With no mutant, and no other test but quick writers."""
        harmless, lead = self._court.harmless, self._court.leads.get(test) or []
        tests = [*lead, test] if self._leave_no_sample(lead) else [test]
        order = Order(tests, watched=[test], repeats={test: runs - 1}, harmless={test: [*harmless]})
        outcome = self._unmutated(order)
        left = "" if outcome.failures or outcome.was_repeated else outcome.footprint(test)
        if left and left == self._left_by_failure.get(test) and left not in order.harmless[test]:
            harmless.add(left)
            return self.in_one_fork(test, runs)
        return outcome

    def _unmutated(self, order: Order) -> Outcome:
        bench = self._bench()
        bench.drop_fresh()
        bench.hold({})
        if order.imports is not None:
            imported = bench.import_afresh(order)
            if not bench.has_collected(order) or {f.test for f in imported.failures} - self.ignored:
                bench.drop_fresh()
                return Outcome()
        return bench.run(order, self._court.baseline.limits(None)[1])

    def control(self, test: str) -> Control:
        if test not in self._coverage.positions:
            return Control(False, False, False, 0.0)
        if test not in self.controls:
            outcome = self._unmutated(replace(self.out_of_order([test], 0), watched=(), lines=True))
            passes = "finished" in outcome.said and not outcome.failures
            surveyed = self._coverage.tests[self._coverage.positions[test]]
            lines = merged(outcome.reports[test]["lines"]) if passes else {}
            targets = self._court.grounds.targets
            then = truly_run(surveyed.lines)
            is_alike = passes and all(lines.get(path) == then.get(path) for path in targets)
            is_independent = passes and course_of(outcome.reports[test]) == surveyed.course
            self.controls[test] = Control(passes, is_alike, is_independent, outcome.wall)
        return self.controls[test]

    def footprint_of(self, test: str) -> str:
        """Of what it leaves, alone and with no mutant. Empty if that cannot be told, or varies."""
        if test not in self._court.footprints:
            order = Order([test], watched=[test], harmless={test: []})
            first, second = (self._unmutated(order) for _ in range(2))
            is_steady = not first.failures and first.footprint(test) == second.footprint(test)
            self._court.footprints[test] = first.footprint(test) * is_steady
            if second.wall < self._coverage.cost(self._coverage.bits([test])):  # It loaded libraries, too.
                self._coverage.retime({test: {"cpu": second.wall, "wall": second.wall}})
        return self._court.footprints[test]

    def needs_only(self, lead: list[str], test: str) -> bool:
        """Whether it takes the survey's course after these writers, with no mutant."""
        if test not in self._court.leads:
            outcome = self._unmutated(Order([*lead, test], lines=True))
            surveyed = self._coverage.tests[self._coverage.positions[test]]
            passes = "finished" in outcome.said and not outcome.failures
            is_alike = passes and course_of(outcome.reports[test]) == surveyed.course
            self._court.leads[test] = lead if is_alike else None
        return self._court.leads[test] is not None

    def retime(self) -> None:
        if not self._court.controlling.locked():
            self.control_all()

    def control_all(self) -> None:
        """All tests with no mutant and no tracer: they must pass, and their times are the true ones."""
        court = self._court
        with court.controlling:  # No other judge may rely on it before it has passed.
            if court.is_controlled:
                return
            outcome = self._unmutated(Order(None, timed=True))
            if "finished" not in outcome.said or self.counted(outcome):
                court.preloads, self._bench().is_spoilt = False, True
                failed = min(self.counted(outcome), default=outcome.last)
                raise Unfit(f"{failed} failed in a fork with no mutant")
            self._coverage.retime(outcome.reports)
            court.is_controlled = True
