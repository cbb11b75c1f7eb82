"""An order for some of the tests that gives each what the earlier ones leave for it in a clean run."""

import re
from dataclasses import dataclass
from functools import cache

from murunner.model import members
from murunner.python.bench import Order
from murunner.python.coverage import Coverage


@cache
def _scopes(test: str) -> frozenset[str]:
    """Its folders, file and classes, by pytest's name for it or by unittest's."""
    ends = re.finditer("::|/" if "::" in test else "[.]", test.partition("[")[0])
    return frozenset(test[: end.start()] for end in ends)


@dataclass(frozen=True)
class Arrangement:
    """Tests that leave nothing behind can trade places, as long as no writer stands between them."""

    coverage: Coverage
    covering: int
    chosen: int  # With the writers before them.
    first: tuple[str, ...] = ()  # Free tests that come straight after the lead.

    @property
    def lead(self) -> int:
        """The writers before any other."""
        plain = self.chosen & ~self.coverage.writers
        return self.chosen & (plain & -plain) - 1

    @property
    def free(self) -> int:
        """Those between the lead and the next writer."""
        rest = self.chosen & ~self.lead
        writers = rest & self.coverage.writers
        return rest & (writers & -writers) - 1

    @property
    def movable(self) -> int:
        """The free ones that can come first: to leave the lead's class or file would end its fixtures."""
        if not (self.lead and self.coverage.survey.shared_seconds):
            return self.free
        tests = self.coverage.tests
        home = _scopes(tests[self.lead.bit_length() - 1].name)
        depths = {at: len(home & _scopes(tests[at].name)) for at in members(self.free)}
        deepest = max(depths.values(), default=0)
        return sum(1 << at for at, depth in depths.items() if depth == deepest)

    @property
    def _unbroken(self) -> int:
        """What these leave reaches the next test as in a clean run. A writer's change must be seen alone."""
        plain = self.covering & ~self.coverage.writers & ~self.coverage.bits(self.first)
        return plain & plain >> 1

    @property
    def looks(self) -> int:
        """At what tests have left behind."""
        return (self.covering & ~self._unbroken).bit_count()

    def order(self) -> Order:
        coverage, lead = self.coverage, self.lead
        told = (coverage.tests[at] for at in members(self.covering & coverage.writers & ~coverage.untold))
        rest = self.chosen & ~lead & ~coverage.bits(self.first)
        return Order(
            [*coverage.names(lead), *self.first, *coverage.names(rest)],
            watched=coverage.names(self.covering),
            until_leak=True,
            expected={test.name: test.change for test in told},
            unbroken=coverage.names(self._unbroken),
        )
