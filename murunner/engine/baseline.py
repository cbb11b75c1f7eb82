"""What a run knows of its tests, and what it says when they are not fit to judge with."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from murunner.errors import BaselineError
from murunner.phrases import some_of

MOST_CAUSES = 20


@dataclass
class Reliability:
    """Shared by all judges. The sets only grow, and are copied before anyone goes through them."""

    failing: set[str] = field(default_factory=set)  # They fail without any mutant.
    flaky: set[str] = field(default_factory=set)  # They fail now and then without any mutant.
    unsteady: set[str] = field(default_factory=set)  # They fail now and then with some mutant.

    @property
    def ignored(self) -> frozenset[str]:
        """The tests that never kill."""
        return frozenset(self.failing | self.flaky)

    def notes(self) -> list[str]:
        kinds = {
            "Flaky, and so never counted as a kill": set(self.flaky),
            "Flaky with some mutants, where it did not count": self.unsteady - self.flaky,
        }
        return [f"{kind}: {', '.join(sorted(tests))}" for kind, tests in kinds.items() if tests]


def red_tests(causes: Mapping[str, str]) -> str:
    """The message for these tests, with a line for each cause."""
    by_cause = defaultdict(list)
    for test, cause in causes.items():
        by_cause[cause].append(test)
    lines = [f"  {some_of(tests)}: {cause}" for cause, tests in sorted(by_cause.items())]
    lines[MOST_CAUSES:] = [f"  and more, {len(causes)} in all"] * (len(lines) > MOST_CAUSES)
    heading = "These tests fail without any mutant. Fix them, or go on without them with --skip-failing:"
    return "\n".join([heading, *lines])


def no_tests(some_exist: bool, remedy: str) -> BaselineError:
    what = "No test passes" if some_exist else "No tests were found"
    return BaselineError(f"{what}, so there is nothing to judge mutants with. {remedy}")
