"""Making sure that a failure is the mutant's doing, and not ours or chance's."""

from dataclasses import dataclass, replace

from murunner.engine.protocol import Crowded
from murunner.java.failures import CLASH, OVERDUE
from murunner.java.warm.effects import Effect
from murunner.java.warm.launch import Unsupported
from murunner.java.warm.messages import Loader, Segment, Trial
from murunner.java.warm.trials import ORIGINAL, Trials
from murunner.model import members

# What it takes for a test that uses chance, time or threads to kill: passes unmutated, and failures mutated.
CONTROLS_FOR_CHANCE, REPEATS_FOR_CHANCE = 8, 5
SECONDS_FOR_CHANCE = 2  # A slow test gets only as many of each as fit in this, and at least two.


class Retry(Exception):
    """The attempt says nothing about the mutant. The next one is made with new JVMs."""


@dataclass(frozen=True, eq=False)
class Failed:
    trial: Trial
    segment: Segment
    units: int  # All that ran in that trial.
    loader: Loader  # Where the mutant can be run again.


def _check_not_crowded(trials: Trials, units: int, text: str) -> None:
    shared = (Effect.FILES, Effect.LIBRARY) if trials.bench.modes[trials.suite].confinement.writable else ()
    if not trials.alone and (CLASH.search(text) or units & trials.coverage.of(Effect.PORT, *shared)):
        raise Crowded


def confirm_end(trials: Trials, trial: Trial, units: int) -> None:
    """Returns if a timeout or an exit stands."""
    _check_not_crowded(trials, units, trial.log)
    if trial.exit_code is not None and not trials.careful:
        raise Retry  # An earlier mutant may have doomed that JVM.
    taken = sum(segment.seconds for segment in control(trials, units, Loader.NEW).segments)
    if (
        trial.timeout
        and taken > 3 * trials.coverage.seconds(units) + 2
        and units not in trials.knowledge.start_up
    ):
        trials.knowledge.start_up[units] = taken
        raise Retry


def stands(trials: Trials, failed: Failed) -> bool:
    """A failure kills only if the unit passes unmutated and, where chance plays, fails again."""
    coverage, trial, segment = trials.coverage, failed.trial, failed.segment
    own = trials.units_of(segment) & failed.units
    traces = "\n".join(failure.trace for failure in segment.failures)
    _check_not_crowded(trials, own, traces + trial.log)
    unit = own & -own
    number = unit.bit_length() - 1
    chancy = Effect.CHANCE in segment.effects or bool(
        unit & coverage.of(Effect.CHANCE) or OVERDUE.search(traces)
    )
    affordable = 2 + int(SECONDS_FOR_CHANCE / (coverage.units[number].seconds + 1e-3))

    independent = bool(independent_of(trials, unit))
    only_reads = failed.loader is Loader.SHARED and all(
        a == b for a, b in coverage.units[number].state.values()
    )
    needed = (min(CONTROLS_FOR_CHANCE, affordable) if chancy else 1) - trials.knowledge.controls[number]
    for _ in range(max(needed, trials.shares_loader)):  # A used JVM is put to the test every time.
        control(trials, unit, Loader.SHARED if independent or only_reads else Loader.NEW)

    clean = not (trial.spoilt_jvm or trial.spoilt_loader or any(map(trials.diverges, trial.segments)))
    if independent and clean:
        company, loader = unit, failed.loader
    elif failed.loader is Loader.SHARED:
        company, loader = trials.closed(unit), Loader.NEW
    else:
        company, loader = failed.units & trials.up_to(unit), Loader.NEW
    for _ in range(min(REPEATS_FOR_CHANCE, affordable) if chancy else segment.may_write):
        again = trials.run(list(members(company)), loader, trials.variant)
        if again.segments and not any(map(trials.failures, again.segments)):
            if (
                not chancy
                and company != failed.units & trials.up_to(unit)
                and failed.loader is not Loader.SHARED
            ):
                # It may have failed on a file that an earlier unit wrote.
                return stands(trials, replace(failed, trial=replace(trial, spoilt_loader=True)))
            trials.by_chance = True
            trials.knowledge.unsteady.update(failure.test for failure in segment.failures)
            return False
    return True


def independent_of(trials: Trials, units: int) -> int:
    """Those that can run by themselves in the shared loader."""
    return (
        units & ~(trials.coverage.stateful | trials.knowledge.needs_all_before) if trials.shares_loader else 0
    )


def control_unseen(trials: Trials, units: int) -> None:
    """Each unit that counts among the fails must once have passed without the tests that we leave out."""
    unseen = sum(1 << number for number in members(units) if not trials.knowledge.controls[number])
    independent = independent_of(trials, unseen)
    for group, loader in ((independent, Loader.SHARED), (unseen & ~independent, Loader.NEW)):
        if group:
            control(trials, group, loader)


def _unmutated(trials: Trials, units: int, loader: Loader) -> tuple[Trial, int]:
    """Also gives the units that failed."""
    trial = trials.run(list(members(units)), loader, ORIGINAL, patient=True)
    return trial, units & trials.units_of(
        *filter(trials.failures, trial.segments)
    ) if trial.segments else units


def control(trials: Trials, units: int, loader: Loader) -> Trial:
    """Returns if the units pass with no mutant. Otherwise finds out why, and has the hearing repeated."""
    company = units if loader is Loader.SHARED else trials.closed(units)
    trial, failing = _unmutated(trials, company, loader)
    if not failing:
        trials.knowledge.controls.update(members(units))
        return trial
    if trials.careful:
        if not trials.alone:
            raise Crowded
        _explain(trials, failing & -failing, company)
    raise Retry


def _explain(trials: Trials, unit: int, company: int) -> None:
    """Why a unit that passed in the baseline fails unmutated in a new JVM."""
    knowledge, coverage = trials.knowledge, trials.coverage
    name, company = coverage.units[unit.bit_length() - 1].name, company & trials.up_to(unit)
    tries = CONTROLS_FOR_CHANCE if unit & coverage.of(Effect.CHANCE) else 2
    if any(not unit & _unmutated(trials, company, Loader.NEW)[1] for _ in range(tries)):
        tests = {name, *(test for test in coverage.passed if test.partition("#")[0] == name)}
        knowledge.flaky |= tests
    elif company != trials.up_to(unit) and not _unmutated(trials, trials.up_to(unit), Loader.NEW)[1]:
        knowledge.needs_all_before |= unit
    else:
        raise Unsupported(f"{name} does not pass reliably in a worker")
