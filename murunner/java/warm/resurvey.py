"""Bringing an earlier survey up to date, by running only the test classes that an edit can concern.

The edit is treated as a mutant would be: the units that reach it run in a new class loader, after those that
they depend on, and together with any that may notice what they leave behind.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from murunner.java.build import Build
from murunner.java.warm.bench import Bench
from murunner.java.warm.coverage import Coverage, Unit, measure
from murunner.java.warm.image import Image, Probed
from murunner.java.warm.messages import Loader, Order, Segment, Trial
from murunner.java.warm.survey import Survey, agrees_with_build, red_or_flaky, survey_limit
from murunner.java.warm.trials import ORIGINAL, Knowledge, Trials
from murunner.model import Mutant, Place, members


def resurvey(
    bench: Bench,
    build: Build,
    mutants: Sequence[Mutant],
    now: Probed,
    then: Probed,
    earlier: Survey,
    trials: Sequence[Trial],
) -> tuple[Survey, list[Trial]] | None:
    """None if a declaration has changed, or a test may have another outcome."""
    if now.image.shapes != then.image.shapes or len(trials) != len(build.suites):
        return None
    kept = set(now.image.fingerprints)
    edited = {probe for probe, fingerprint in enumerate(then.image.fingerprints) if fingerprint not in kept}
    if _is_beyond_units(edited, earlier.coverage, trials):
        return None
    added = now.switches.keys() - now.shared_with(then)
    places = {mutant.place for mutant in mutants if mutant.id in added}
    stale = earlier.coverage.of(*edited, *_probes_at(places, then.image))
    stale |= earlier.coverage.reading_files(then.image, now.image.edited_since(then.image))
    numbers = _new_numbers(now, then)
    trials = [_renumbered(trial, numbers) for trial in trials]
    coverage = measure(now.image, trials)
    for number, suite in enumerate(build.suites):
        bench.set_mode(number, earlier.modes[number])
        if units := stale & coverage.suites.get(number, 0):
            again = _run_again(bench, build, coverage, number, units)
            unreliable = earlier.failing | earlier.flaky | red_or_flaky(suite)
            if not again.segments or (edited and _passes_any(again, unreliable)):
                return None
            trials[number] = _merged(trials[number], again)
        if not agrees_with_build(trials[number], suite, earlier.flaky):
            return None
    return replace(earlier, coverage=measure(now.image, trials) if stale else coverage), trials


def _is_beyond_units(edited: set[int], coverage: Coverage, trials: Sequence[Trial]) -> bool:
    """An initialiser runs in whichever test comes first, and a class whose set-up gave up has no units."""
    return not edited.isdisjoint(coverage.in_initialisers) or any(
        not edited.isdisjoint(segment.hits)
        for suite, trial in enumerate(trials)
        for segment in trial.segments
        if (suite, segment.top) not in coverage.classes
    )


def _passes_any(trial: Trial, tests: frozenset[str]) -> bool:
    """The edit may have mended a red or flaky test, which must then kill again."""
    passed = (test for segment in trial.segments for test, count in segment.passed.items() if count)
    return any(test in tests or test.partition("#")[0] in tests for test in passed)


def _probes_at(new_switches: set[Place], then: Image) -> Iterator[int]:
    for place in new_switches:
        owner = place.class_name.replace(".", "/")
        probe = then.probes.get(f"{owner}.{place.method}{place.descriptor}")
        # An initialiser is part of several constructors, and the number of a lambda may have changed.
        if probe is None or place.method.startswith(("<", "lambda$")):
            yield from then.probes_of.get(owner, ())
        else:
            yield probe


def _new_numbers(now: Probed, then: Probed) -> dict[int, int]:
    probes = now.image.probes
    numbers = {old: probes[key] for key, old in then.image.probes.items() if key in probes}
    for mutant_id in now.shared_with(then):
        numbers.update(zip(then.switch_probes(mutant_id), now.switch_probes(mutant_id), strict=True))
    return numbers


def _renumbered(trial: Trial, numbers: Mapping[int, int]) -> Trial:
    def anew(probes: list[int]) -> list[int]:
        return sorted(numbers[probe] for probe in probes if probe in numbers)

    for segment in trial.segments:
        segment.hits = anew(segment.hits)
        segment.state = [(numbers[field], before, after) for field, before, after in segment.state]
    return replace(trial, initialisers={numbers[p]: anew(hits) for p, hits in trial.initialisers.items()})


def _run_again(bench: Bench, build: Build, coverage: Coverage, suite: int, units: int) -> Trial:
    trials = Trials(bench, coverage, Knowledge(), suite, ORIGINAL, None, False, True, False)
    units |= trials.known_witnesses(units)
    while True:
        units = _whole_classes(trials, units)
        tops = dict.fromkeys(coverage.units[number].top for number in members(units))
        trial = bench.run(suite, Order([(top, {}) for top in tops], Loader.NEW, survey_limit(build)))
        wanted = {_name(coverage.units[number]) for number in members(units)}
        if {_name(segment) for segment in trial.segments if segment.key} != wanted:
            return Trial()
        witnesses = 0
        for segment in trial.segments:
            witnesses |= trials.witnesses(trial, _as_when_judging(segment, coverage))
        if not witnesses & ~units:
            return trial
        units |= witnesses


def _whole_classes(trials: Trials, units: int) -> int:
    """A survey runs whole classes, whose other units may need earlier ones in turn."""
    classes = trials.coverage.classes.values()
    while (wider := trials.closed(sum(each for each in classes if each & units))) != units:
        units = wider
    return units


def _name(part: Segment | Unit) -> tuple[str, str]:
    return part.top, part.key


def _as_when_judging(segment: Segment, coverage: Coverage) -> Segment:
    """A survey also reports the fields that nothing changes."""
    state = [each for each in segment.state if each[1] != each[2] or each[0] in coverage.watched]
    return msgspec.structs.replace(segment, state=state)


def _merged(earlier: Trial, again: Trial) -> Trial:
    new = {_name(segment): segment for segment in again.segments}
    initialisers = {
        probe: sorted({*earlier.initialisers.get(probe, ()), *again.initialisers.get(probe, ())})
        for probe in earlier.initialisers | again.initialisers
    }
    return Trial(
        segments=[new.get(_name(segment), segment) for segment in earlier.segments],
        escaped=tuple({*earlier.escaped, *again.escaped}),
        initialisers=initialisers,
    )
