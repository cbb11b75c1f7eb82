"""The warm hearing of one mutant: the fewest tests, in forks, that give the verdict of a clean run."""

from contextlib import suppress
from dataclasses import replace

from murunner.engine.limits import FACTOR
from murunner.model import Mutant
from murunner.python.arrangement import Arrangement
from murunner.python.bearing import original
from murunner.python.bench import Order
from murunner.python.chance import REPEATS
from murunner.python.court import Court
from murunner.python.trials import Misfit, Trials
from murunner.python.worker import Outcome

GUESS_SHARE = 0.15  # Of the time of an orderly run, which follows if guessing finds no killer.
CHEAP_FIXTURES = 0.05  # Seconds. Dearer ones are not set up again and again for the sake of a good order.
GRACE = 0.05
MOST_STALLS = 2
MOST_FILES = 2  # Of tests, that a new import takes for a guess.
QUICK_SUITE = 0.1  # Seconds. Collecting and running it in order costs less than a guess.
COLLECTING, IMPORTING = 0.0001, 0.002  # Seconds, for each test and for each file of tests.
SLOW_SUITE = 1.0  # Seconds. From here on, what the tracer has added to the times matters for the limits.


class Hearing:
    def __init__(self, court: Court, mutant: Mutant, trials: Trials) -> None:
        self._court, self._coverage, self._mutant = court, court.coverage, mutant
        self._trials, self._bearing = trials, trials.bearing

    def hear(self, ignored: frozenset[str]) -> Outcome | None:
        """The run that decides. None if no test has to run."""
        self._suspect = ""  # A test that fails out of order, but is not known to be independent.
        self._led_suspect = "", list[str]()  # The same, for one that failed after these writers.
        self._trials.begin(ignored)
        outcome = self._hear()
        if outcome and self._suspect in self._trials.counted(outcome):
            self._trials.bear_out(self._suspect)
        test, lead = self._led_suspect
        if outcome and test in self._trials.counted(outcome) and self._trials.control(test).is_alike:
            self._court.leads[test] = lead
        return outcome

    def _hear(self) -> Outcome | None:
        coverage, reach = self._coverage, self._bearing.reach
        covering = reach.tests
        if not covering and not reach.is_general and not reach.at_import:
            return None
        # Earlier tests that leave something behind may decide which way a later one goes.
        chosen = covering | coverage.writers & (1 << covering.bit_length()) - 1
        with suppress(Misfit):
            if outcome := self._hear_some(covering, chosen):
                return outcome
        outcome = self._trials.run(Order(None), coverage.everyone)
        if self._trials.counted(outcome):
            self._trials.control_all()  # Unlike the survey, this bench began with libraries and bytecode.
        return outcome

    def _hear_some(self, covering: int, chosen: int) -> Outcome | None:
        """None if it takes all tests."""
        coverage = self._coverage
        may_guess, takes_all = True, bool(self._bearing.reach.is_general or covering & coverage.untold)
        if arrangement := self._arrangement(covering, chosen):
            whole = self._trials.run(self._trials.arranged(arrangement), chosen, self._patience)
            if not (whole.stalled or whole.timeout or whole.left_files):
                if self._is_decided(arrangement, whole):
                    return whole
                may_guess = not {*arrangement.first} <= {*whole.started}
                takes_all |= _leaked(whole)
        chosen = coverage.everyone if takes_all else chosen
        if may_guess and self._is_worth_guessing(chosen) and (outcome := self._guess(covering, chosen)):
            return outcome
        if SLOW_SUITE < self._court.baseline.cpu < 4 * coverage.seconds(chosen)[0]:
            self._trials.retime()
        if self._is_worth_watching(covering, chosen):
            outcome = self._trials.run(Arrangement(coverage, covering, chosen).order(), chosen)
            if self._holds_for_all(outcome):
                return outcome
        return None

    def _arrangement(self, covering: int, chosen: int) -> Arrangement | None:
        """One that finds a likely kill early, and proves survival too. With no writer, a guess does that."""
        coverage, bearing, earliest = self._coverage, self._bearing, chosen & -chosen
        if (
            not self._trials.stops
            or bearing.is_fresh
            or bearing.reach.is_general
            or not chosen & coverage.writers
        ):
            return None
        if self._court.sampling.intersection(coverage.names(earliest & coverage.untold)):
            covering |= earliest  # It is watched, so that no sample of its own gets into the repeats.
        plain, untold = Arrangement(coverage, covering, chosen), covering & coverage.untold
        if coverage.survey.shared_seconds >= CHEAP_FIXTURES or not self._is_worth_looks(plain):
            return None
        if untold and not (untold == earliest and self._trials.footprint_of(*coverage.names(untold))):
            return None
        # A kill pays for the lead, and a survivor is spared a fork.
        is_dear = plain.lead.bit_count() > 1 and self._court.ranking.odds(self._mutant) == 1
        if is_dear or coverage.cost(plain.lead) >= 2 * self._court.quickest_trial:
            return None
        likeliest, movable = self._likeliest(GUESS_SHARE * self._cost(chosen)), plain.movable
        if not coverage.bits(likeliest[:1]) & (plain.lead | movable):
            return None
        return replace(plain, first=tuple(name for name in likeliest if coverage.bits([name]) & movable))

    def _is_decided(self, arrangement: Arrangement, outcome: Outcome) -> bool:
        trials, last = self._trials, outcome.last
        has_failed = bool(trials.counted(outcome) or outcome.crash)
        untold = self._coverage.names(arrangement.covering & self._coverage.untold)
        usual = {test: self._court.footprints[test] for test in untold}
        left = {
            test: outcome.footprint(test) for test, report in outcome.reports.items() if report.get("writes")
        }
        if any(
            left.get(test) != usual.get(test) for test in {*left, *usual} - ({last} if has_failed else set())
        ):
            return False
        if not (has_failed and last):
            return not has_failed
        lead = self._coverage.names(arrangement.lead)
        if self._coverage.bits([last]) & arrangement.free and trials.needs_only(lead, last):
            # Else the test before it may have left what makes it fail, and a repeat needs that one too.
            if last in arrangement.first or last not in outcome.reports:
                trials.rest_on(*lead, last)
            return True
        if last in arrangement.first:
            self._led_suspect = last, lead
            return False
        return trials.control(last).passes

    def _is_worth_guessing(self, chosen: int) -> bool:
        if not (self._trials.stops and self._bearing.is_fresh):
            return self._trials.stops
        # A guess that misses has cost an import of its own.
        spared = IMPORTING * len(self._court.grounds.project.test_files) * self._bearing.is_by_mentions
        return self._cost(chosen) + spared >= QUICK_SUITE

    def _is_worth_watching(self, covering: int, chosen: int) -> bool:
        """Where the project holds much, a look after each test may cost more than the other tests would."""
        return chosen != self._coverage.everyone and self._is_worth_looks(
            Arrangement(self._coverage, covering, chosen)
        )

    def _is_worth_looks(self, arrangement: Arrangement) -> bool:
        others = self._coverage.everyone & ~arrangement.chosen
        return self._scans(arrangement.looks) < self._coverage.cost(others) + QUICK_SUITE

    def _guess(self, covering: int, chosen: int) -> Outcome | None:
        """Try the likeliest killers first. None if that decides nothing."""
        coverage = self._coverage
        is_whole = (
            chosen == covering and not self._bearing.reach.is_general and not covering & coverage.writers
        )
        is_whole &= coverage.survey.shared_seconds < CHEAP_FIXTURES
        is_whole &= self._scans(covering.bit_count()) < coverage.cost(coverage.everyone) + QUICK_SUITE
        share = GUESS_SHARE * max(self._cost(chosen), QUICK_SUITE * self._bearing.is_by_mentions)
        odds = self._court.ranking.odds(self._mutant)
        if odds < 1 and (
            self._bearing.is_fresh or (not is_whole and odds * share < self._court.quickest_trial)
        ):
            return None
        names = self._likeliest(None if is_whole else odds * share)
        for _ in range(MOST_STALLS):
            if not names or (chosen.bit_count() == 1 and not self._bearing.is_by_mentions):
                break
            outcome = self._trials.run(
                self._trials.out_of_order(names, REPEATS), coverage.bits(names), self._patience
            )
            if not outcome.started:
                return outcome if self._trials.counted(outcome) or outcome.crash or outcome.timeout else None
            if outcome.stalled or outcome.timeout:
                is_whole, family = False, outcome.last.partition("[")[0]
                names = [name for name in names[len(outcome.started) :] if not name.startswith(family)]
                continue
            self._court.ranking.guessed(outcome.started, bool(self._trials.counted(outcome)))
            is_clean = not _leaked(outcome) and not self._bearing.is_fresh
            if not (self._trials.counted(outcome) or outcome.crash):
                return outcome if is_whole and is_clean else None
            if len(outcome.started) > 1 and not is_clean:
                lone = [outcome.last]
                outcome = self._trials.run(
                    self._trials.out_of_order(lone, REPEATS), coverage.bits(lone), self._patience
                )
            if not (self._trials.counted(outcome) or outcome.crash):
                return None
            self._suspect = outcome.last
            self._trials.rest_on(outcome.last)
            return outcome if self._trials.control(outcome.last).is_independent else None
        return None

    def _likeliest(self, seconds: float | None) -> list[str]:
        coverage, edit, reaching = self._coverage, self._mutant.edits[0], self._bearing.reach.tests
        body, bits = self._court.registrar.around(edit, original(self._court, edit.path)), reaching
        if body and not self._bearing.lines[edit.path]:
            bits = coverage.running(edit.path, range(body.start, body.last + 1))
        bits = (bits or reaching or coverage.everyone) & ~coverage.bits(self._trials.ignored)
        ranked = self._court.ranking.ranked(self._mutant.place, bits)
        if seconds is None:
            return [coverage.tests[position].name for position in ranked]
        names: list[str] = []
        files: set[tuple[str, ...]] = set()
        for position in ranked:
            name = coverage.tests[position].name
            control = self._trials.controls.get(name)
            own = self._court.mentions.files_of(name) if self._bearing.is_fresh else ()
            if (control and not control.is_alike) or len(files | {own}) > MOST_FILES:
                continue
            cost = self._cost(1 << position) + self._scans(not self._bearing.is_fresh)
            seconds -= cost / self._court.ranking.promise(position)
            if seconds < 0 and names:
                break
            names.append(name)
            files.add(own)
        return names

    def _patience(self, name: str) -> float:
        test = self._coverage.tests[self._coverage.positions[name]]
        return FACTOR * (test.wall + self._coverage.survey.shared_seconds + self._scans(1)) + GRACE

    def _cost(self, tests: int) -> float:
        return self._coverage.cost(tests) + COLLECTING * tests.bit_count() * self._bearing.is_fresh

    def _scans(self, count: int) -> float:
        return count * self._coverage.survey.scan_seconds

    def _holds_for_all(self, outcome: Outcome) -> bool:
        """Whether the tests that were left out would have changed nothing."""
        if outcome.timeout:  # The limit counted on other tests having warmed something up.
            if not outcome.started:
                return True
            control = self._trials.control(outcome.last)
            return control.passes and control.seconds < self._patience(outcome.last) + 1
        if not outcome.started:  # The import has decided.
            return True
        failed = self._trials.counted(outcome) | ({outcome.last} if outcome.crash else set())
        if _leaked(outcome) and not (failed and self._trials.stops and len(outcome.started) == 1):
            return False
        return all(self._trials.control(test).passes for test in failed & {*outcome.started})


def _leaked(outcome: Outcome) -> bool:
    return outcome.left_files or any(report.get("writes") for report in outcome.reports.values())
