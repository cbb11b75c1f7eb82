"""The unchanged control: runs every test in a worker, as the build did, and measures coverage on the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from murunner.engine.confinement import DENIED, least_confinement
from murunner.engine.limits import Limit
from murunner.java.build import Build, Suite
from murunner.java.failures import kill_reason
from murunner.java.surefire import Outcome
from murunner.java.warm.bench import Bench, Mode
from murunner.java.warm.coverage import Coverage, measure
from murunner.java.warm.effects import Effect
from murunner.java.warm.image import Image
from murunner.java.warm.launch import Unsupported
from murunner.java.warm.messages import Loader, Order, Trial

RETRIES_FOR_CHANCE = 4


@dataclass(frozen=True)
class Survey:
    modes: list[Mode]
    coverage: Coverage
    flaky: frozenset[str]
    failing: frozenset[str]  # In the build too.


def survey(bench: Bench, build: Build, image: Image) -> tuple[Survey, list[Trial]]:
    trials, flaky, failing = [], set[str](), set[str]()
    for number, suite in enumerate(build.suites):
        trials.append(trial := _settle(bench, number, suite, build, flaky))
        failing |= _failing(trial)
    coverage = measure(image, trials)
    return Survey(list(bench.modes), coverage, frozenset(flaky), frozenset(failing - flaky)), trials


def survey_limit(build: Build) -> Limit:
    return Limit.after(4 * build.cpu, 2 * build.wall, None)  # Probes and a busy start slow it down.


def agrees_with_build(trial: Trial, suite: Suite, flaky: frozenset[str]) -> bool:
    tops = [top for segment in trial.segments if not segment.key for top in segment.top.split()]
    problem = _problem(trial, suite, _unexpected(trial, suite) - flaky, red_or_flaky(suite) | flaky)
    return tops == _tops(suite.classes) and not problem


def red_or_flaky(suite: Suite) -> set[str]:
    return {case.test for case in suite.cases if case.outcome in (Outcome.FAILED, Outcome.FLAKY)}


def _unexpected(trial: Trial, suite: Suite) -> set[str]:
    red = red_or_flaky(suite)
    return {test for test in _failing(trial) - red if test.partition("#")[0] not in red}


def _failing(trial: Trial) -> set[str]:
    return {failure.test for segment in trial.segments for failure in segment.failures}


def _tops(classes: Sequence[str]) -> list[str]:
    """Newer Surefires list a nested class beside its outer one, which runs it."""
    listed = set(classes)
    return [name for name in classes if "$" not in name or name.partition("$")[0] not in listed]


def _settle(bench: Bench, number: int, suite: Suite, build: Build, flaky: set[str]) -> Trial:
    """Gives the suite more of what the build gives it, step by step, until it behaves the same."""
    limit, red = survey_limit(build), red_or_flaky(suite)
    passed: dict[Mode, Trial] = {}
    problems: list[str] = []

    def attempt(mode: Mode) -> str | None:
        bench.set_mode(number, mode)
        tops = [" ".join(_tops(suite.classes))] if mode.one_launch else _tops(suite.classes)
        failed_before: set[str] = set()
        for _ in range(1 + RETRIES_FOR_CHANCE):
            trial = bench.run(number, Order([(top, {}) for top in tops], Loader.NEW, limit), new_jvm=True)
            unexpected = _unexpected(trial, suite)
            flaky.update(failed_before - unexpected if trial.segments else ())
            if not (problem := _problem(trial, suite, unexpected - flaky, red | flaky)):
                passed[mode] = trial
                return None
            failed = [s for s in trial.segments if any(failure.test in unexpected for failure in s.failures)]
            traces = "\n".join(failure.trace for segment in failed for failure in segment.failures)
            if (
                problems
                or not failed
                or DENIED.search(traces)
                or any(Effect.CHANCE not in s.effects for s in failed)
            ):
                break
            failed_before = unexpected
        problems.append(problem)
        return traces

    first = Mode(system_loader=suite.is_modular)
    if least := least_confinement(lambda confinement: attempt(replace(first, confinement=confinement))):
        mode = replace(first, confinement=least)
    else:
        others = [Mode(system_loader=True)] * (not suite.is_modular)
        others += [replace(each, one_launch=True) for each in (first, *others)] * suite.reuses_forks
        if not (found := next((each for each in others if attempt(each) is None), None)):
            raise Unsupported(problems[0])
        mode = found
    bench.set_mode(number, mode)
    return passed[mode]


def _problem(trial: Trial, suite: Suite, unexpected: set[str], unreliable: set[str]) -> str:
    if trial.timeout or trial.exit_code is not None:
        return f"in a worker, {trial.timeout or 'the tests end the JVM'}"
    for failure in (failure for segment in trial.segments for failure in segment.failures):
        if failure.test in unexpected:
            return (
                f"a test fails in a worker but not in the build: {kill_reason(failure.test, failure.trace)}"
            )
    ours: Counter[str] = Counter()
    for segment in trial.segments:
        ours.update({test: count for test, count in segment.passed.items() if test not in unreliable})
    theirs = Counter(c.test for c in suite.cases if c.outcome is Outcome.PASSED and c.test not in unreliable)
    if ours.total() == theirs.total():  # Surefire may report tests under their display names.
        return ""
    odd = min((theirs - ours) + (ours - theirs))
    return f"{theirs.total()} tests pass in the build, but {ours.total()} in a worker; see {odd}"
