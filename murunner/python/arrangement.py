"""An order for some of the tests that gives each what the earlier ones leave for it in a clean run."""

from dataclasses import dataclass

from murunner.model import members
from murunner.python.bench import Order
from murunner.python.coverage import Coverage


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
