"""After a new import, collecting no more tests than an order needs. Collecting is most of what it costs."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def _holders(test: str) -> tuple[str, ...]:
    """A test with its file, classes and function, by pytest's ids."""
    path, _, rest = test.partition("::")
    steps = [path, *rest.partition("[")[0].split("::")]
    return (test, *(sys.intern("::".join(steps[:depth])) for depth in range(1, len(steps) + 1)))


class Narrowing:
    """Leaves nothing out until it is aimed."""

    def __init__(self, known: list[str], tell: Callable[[], None]) -> None:
        """`tell` is called before the first thing is left out."""
        self._of = {test: _holders(test) for test in known}  # Once, rather than in each fork.
        self._known, self._tell = set().union(*self._of.values()), tell
        self._wanted: set[str] | None = None
        self._imports: list[str] | None = None
        self._has_told = False

    def aim(self, order: dict[str, Any]) -> None:
        if order["tests"] is not None:
            self._wanted = set().union(*(self._of.get(test) or _holders(test) for test in order["tests"]))
            self._imports = order["imports"]

    @property
    def is_aimed(self) -> bool:
        return self._wanted is not None

    def spares(self, path: str) -> bool:
        """A file or folder that need not be imported."""
        if self._imports is None or path in ("", "."):
            return False
        return self._noting(not any((each + "/").startswith(path + "/") for each in self._imports))

    def omits(self, holder: str) -> bool:
        """One that had tests in the survey, none of which is wanted."""
        return self._noting(self._wanted is not None and holder in self._known and holder not in self._wanted)

    def _noting(self, is_left_out: bool) -> bool:
        if is_left_out and not self._has_told:
            self._has_told = True
            self._tell()
        return is_left_out
