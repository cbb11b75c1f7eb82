"""What the unmutated tests of a build must be like before anything is judged."""

from dataclasses import dataclass

from murunner.engine.baseline import no_tests, red_tests
from murunner.errors import BaselineError
from murunner.java.build import Build
from murunner.java.failures import root_cause
from murunner.java.surefire import Outcome
from murunner.java.test_choice import Named, check_all_ran


@dataclass(frozen=True)
class Baseline:
    tests: int
    failing: frozenset[str]
    flaky: frozenset[str]


def check_baseline(build: Build, named: tuple[Named, ...], skip_failing: bool) -> Baseline:
    check_all_ran(named, ((case.class_name, case.method) for case in build.cases) if named else ())
    failed = {case.test: case.failure for case in build.cases if case.outcome is Outcome.FAILED}
    if failed and not skip_failing:
        raise BaselineError(red_tests({test: root_cause(failure) for test, failure in failed.items()}))
    ran = [case for case in build.cases if case.outcome is not Outcome.SKIPPED]
    tests = sum(case.test not in failed for case in ran) if failed else len(ran)
    if not tests:
        raise no_tests(bool(failed), "Check that `mvn test` runs some.")
    return Baseline(
        tests, frozenset(failed), frozenset(c.test for c in build.cases if c.outcome is Outcome.FLAKY)
    )
