"""The warm hearing of one mutant: the fewest tests, in forks, that give the verdict of a clean run."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from murunner.engine.limits import FACTOR, Limit
from murunner.model import Mutant, members
from murunner.python.bench import Bench, Order, Unfit
from murunner.python.chance import REPEATS
from murunner.python.court import Control, Court
from murunner.python.coverage import Reach
from murunner.python.survey import course_of, merged
from murunner.python.worker import Outcome

GUESS_SHARE = 0.15  # Of the time of an orderly run, which follows if guessing finds no killer.
CHEAP_FIXTURES = 0.05  # Seconds. Dearer ones are not set up again and again for the sake of a good order.
GRACE = 0.05
MOST_STALLS = 2
MOST_FILES = 2  # Of tests, that a new import takes for a guess.
QUICK_SUITE = 0.1  # Seconds. Collecting and running it in order costs less than a guess.
COLLECTING, IMPORTING = 0.0001, 0.002  # Seconds, for each test and for each file of tests.
SLOW_SUITE = 1.0  # Seconds. From here on, what the tracer has added to the times matters for the limits.


class Misfit(Unfit):
    """An import for some of the tests did not go as in the survey. One for all of them will tell."""


class Hearing:
    def __init__(self, court: Court, bench: Callable[[], Bench], mutant: Mutant, files: Mapping[str, bytes]):
        self._court, self._coverage, self._bench = court, court.coverage, bench
        self._mutant, self._files = mutant, files
        self._stop = not court.options.counts_failures
        self._ignored: frozenset[str] = frozenset()
        self._last = Order(None), court.baseline.limits(court.options.timeout)[1]
        self.executed: set[str] = set()
        self.loading = 0.0
        self.is_unrun = False  # The change is outside functions, in a statement that never ran.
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
        place = self._place() if None in self.lines.values() else None
        if place and (unrun := self._court.mentions.unrun(*place)):
            self.lines, self.is_unrun = {place[0]: unrun}, True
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
        # Then no import of other tests can touch what has changed.
        self._imports_few = self._is_fresh and self.reach.at_import and not self.reach.is_general
        self._controls = self._court.lone_controls if self._imports_few else self._court.controls
        return str(studied.get("reason", ""))

    def _noticing(self) -> int | None:
        survey, place = self._coverage.survey, self._place()
        if not place or survey.is_blind or survey.is_entangled or survey.read_at_import:
            return None
        return self._court.mentions.noticing(*place)

    def _place(self) -> tuple[str, int, int] | None:
        """The file and lines of a generated change. A supplied one may bind any name."""
        edit = self._mutant.edits[0]
        if not self._court.are_generated:
            return None
        before = self._original(edit.path)[: edit.start]
        text = self._original(edit.path)[edit.start : edit.end]
        first = len((before + text[: len(text) - len(text.lstrip())] + b".").splitlines())
        return edit.path, first, first + text.strip().count(b"\n")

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
        self._confirmed: set[str] = set()  # These have failed as often as chance calls for.
        self._doubted: set[str] = set()  # A repeat of these has gone another way.
        outcome, controls = self._hear(ignored), self._controls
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
        with suppress(Misfit):
            if outcome := self._hear_some(covering, chosen):
                return outcome
        outcome = self._run(Order(None), coverage.everyone)
        if self.counted(outcome) and coverage.survey.libraries:
            self._control_all()  # Unlike the survey, this bench has imported them early.
        return outcome

    def _hear_some(self, covering: int, chosen: int) -> Outcome | None:
        """None if it takes all tests."""
        coverage = self._coverage
        spared = IMPORTING * len(self._court.grounds.project.test_files) * self._imports_few
        is_hopeless = self._cost(chosen) + spared < QUICK_SUITE or self._court.ranking.may_survive(
            self._mutant.place
        )
        may_guess = self._stop and not (self._is_fresh and is_hopeless)  # A new import is dear.
        if may_guess and (outcome := self._guess(covering, chosen)):
            return outcome
        if SLOW_SUITE < self._court.baseline.cpu < 4 * coverage.seconds(chosen)[0]:
            self._control_all()
        if self._is_worth_watching(covering, chosen):
            writers = (coverage.tests[position] for position in members(covering & coverage.writers))
            expected = {test.name: test.change for test in writers}
            order = Order(
                coverage.names(chosen), watched=coverage.names(covering), until_leak=True, expected=expected
            )
            outcome = self._run(order, chosen)
            if self._holds_for_all(outcome):
                return outcome
        return None

    def _is_worth_watching(self, covering: int, chosen: int) -> bool:
        """Where the project holds much, a look after each test may cost more than the other tests would."""
        others = self._coverage.everyone & ~chosen
        return bool(others) and self._scans(covering.bit_count()) < self._coverage.cost(others) + QUICK_SUITE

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
        is_whole &= self._scans(covering.bit_count()) < coverage.cost(coverage.everyone) + QUICK_SUITE
        names = self._likeliest(
            None if is_whole else GUESS_SHARE * max(self._cost(chosen), QUICK_SUITE * self._imports_few)
        )
        for _ in range(MOST_STALLS):
            if not names or (chosen.bit_count() == 1 and not self._imports_few):
                break
            outcome = self._run(self._out_of_order(names, REPEATS), coverage.bits(names), self._patience)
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
                lone = [outcome.last]
                self._confirmed.clear()
                outcome = self._run(self._out_of_order(lone, REPEATS), coverage.bits(lone), self._patience)
            if not (self.counted(outcome) or outcome.crash):
                return None
            self._suspect = outcome.last
            self._last = replace(self._last[0], tests=[outcome.last]), self._last[1]
            return outcome if self.control(outcome.last).is_independent else None
        return None

    def _out_of_order(self, names: list[str], repeats: int) -> Order:
        if self._is_fresh:
            return Order(names, imports=self._court.mentions.needed_by(names) if self._imports_few else None)
        return Order(
            names,
            watched=names,
            repeats=dict.fromkeys(self._court.sampling.intersection(names) if repeats else (), repeats),
        )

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
        files: set[tuple[str, ...]] = set()
        for position in self._court.ranking.ranked(self._mutant.place, bits):
            test, control = coverage.tests[position], self._controls.get(coverage.tests[position].name)
            if seconds is not None:
                if control and not control.is_alike:
                    continue
                if self._is_fresh:
                    if (own := self._court.mentions.files_of(test.name)) not in files and len(
                        files
                    ) == MOST_FILES:
                        continue
                    files.add(own)
                if (
                    seconds := seconds - self._cost(1 << position) - self._scans(not self._is_fresh)
                ) < 0 and names:
                    break
            names.append(test.name)
        return names

    def _patience(self, name: str) -> float:
        test = self._coverage.tests[self._coverage.positions[name]]
        return FACTOR * (test.wall + self._coverage.survey.shared_seconds + self._scans(1)) + GRACE

    def _cost(self, tests: int) -> float:
        return self._coverage.cost(tests) + COLLECTING * tests.bit_count() * self._is_fresh

    def _scans(self, count: int) -> float:
        return count * self._coverage.survey.scan_seconds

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
        watching = FACTOR * self._scans(2 * len(order.watched))
        limit = Limit(limit.cpu + watching, limit.waiting + watching)
        # All tests together enter nearly every function, so that knowing which would seldom save a verdict.
        calls = order.tests is not None
        # A guess of several tests, or of one that samples, may be followed by another trial.
        at_once = not patience or (
            len(order.tests or ()) == 1 and self._court.sampling.isdisjoint(order.tests or ())
        )
        order = replace(
            order,
            at_once=at_once,
            stop=self._stop,
            ignored=self._ignored,
            swap=not self._is_fresh,
            calls=calls,
        )
        self._last = order, limit
        return self._carry_out(order, limit, patience)

    def again(self, tests: set[str]) -> set[str]:
        """Those of these tests that fail again: alone if they can run so, else as in the last trial."""
        order, limit = self._last
        if len(tests) == 1 and self.control(*tests).passes:
            if tests <= self._confirmed:
                return tests
            # After a pass in a repeat it must fail twice as often in new forks, or chance would gain.
            is_doubted = tests <= self._doubted
            lone = self._out_of_order([*tests], 0 if is_doubted else REPEATS - 1)
            lone = replace(lone, stop=True, swap=order.swap)
            outcomes = (self._carry_out(lone, limit, None) for _ in range(1 + is_doubted))
            if all(self.counted(each) or each.timeout or each.crash for each in outcomes):
                return tests
            if order.tests == lone.tests:
                return set()
        others = self._ignored | (self._coverage.positions.keys() - tests)
        outcome = self._carry_out(
            replace(order, stop=len(tests) == 1, ignored=others, repeats={}), limit, None
        )
        return tests if outcome.timeout or outcome.crash else tests & self.counted(outcome)

    def _carry_out(self, order: Order, limit: Limit, patience: Callable[[str], float] | None) -> Outcome:
        bench = self._held()
        if not self._is_fresh:
            if self._studied_at is not bench:
                bench.study([*self._files], False)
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
        if self._is_fresh and self._imported:
            outcome.failures[:0] = self._imported.failures
        self.executed.update(outcome.started)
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
        """Alone, and with no mutant."""
        return self._unmutated(Order([test], watched=[test], repeats={test: runs - 1}))

    def _unmutated(self, order: Order) -> Outcome:
        bench = self._bench()
        bench.drop_fresh()
        bench.hold({})
        if order.imports is not None:
            imported = bench.import_afresh(order)
            if not bench.has_collected(order) or {f.test for f in imported.failures} - self._ignored:
                bench.drop_fresh()
                return Outcome()
        return bench.run(order, self._court.baseline.limits(None)[1])

    def control(self, test: str) -> Control:
        if test not in self._coverage.positions:
            return Control(False, False, False, 0.0)
        if test not in self._controls:
            outcome = self._unmutated(replace(self._out_of_order([test], 0), watched=(), lines=True))
            passes = "finished" in outcome.said and not outcome.failures
            surveyed = self._coverage.tests[self._coverage.positions[test]]
            lines = merged(outcome.reports[test]["lines"]) if passes else {}
            targets = self._court.grounds.targets
            is_alike = passes and all(lines.get(path) == surveyed.lines.get(path) for path in targets)
            is_independent = passes and course_of(outcome.reports[test]) == surveyed.course
            self._controls[test] = Control(passes, is_alike, is_independent, outcome.wall)
        return self._controls[test]


def _leaked(outcome: Outcome) -> bool:
    return outcome.left_files or any(report.get("writes") for report in outcome.reports.values())
