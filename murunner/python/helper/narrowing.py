"""After a new import, collecting no more tests than an order needs. Collecting is most of what it costs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable


def _holders(tests: Iterable[str]) -> set[str]:
    """These tests with their files, classes and functions, by pytest's ids."""
    found = set(tests)
    parted = (test.partition("::") for test in found)
    functions = {(path, rest.partition("[")[0]) for path, _, rest in parted}  # Cases share all above them.
    for path, rest in functions:
        steps = [path, *rest.split("::")]
        found.update("::".join(steps[:depth]) for depth in range(1, len(steps) + 1))
    return found


class Narrowing:
    """Leaves nothing out until it is aimed."""

    def __init__(self, known: list[str], tell: Callable[[], None]) -> None:
        """`tell` is called before the first thing is left out."""
        self._known, self._tell = _holders(known), tell
        self._wanted: set[str] | None = None
        self._imports: list[str] | None = None
        self._has_told = False

    def aim(self, order: dict[str, Any]) -> None:
        if order["tests"] is not None:
            self._wanted, self._imports = _holders(order["tests"]), order["imports"]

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

    def ignores(self, path: str) -> bool:
        """A file that is not imported, and holds no test that is wanted."""
        return self._noting(self._wanted is not None and path not in self._wanted)

    def _noting(self, is_left_out: bool) -> bool:
        if is_left_out and not self._has_told:
            self._has_told = True
            self._tell()
        return is_left_out
