"""The operators that change Python source, and choosing among them."""

from collections.abc import Iterable

from murunner.engine.generating import OperatorNames
from murunner.python.operators.table import GROUPS, OPERATORS, Operator

_NAMES = OperatorNames(
    "Python",
    {operator.id: [operator.name] for operator in OPERATORS},
    {name: {operator.id for operator in OPERATORS if operator.type in GROUPS[name]} for name in GROUPS},
)


def select(names: Iterable[str]) -> tuple[Operator, ...]:
    """Ids, long names and groups. The result is in the table's order."""
    chosen = _NAMES.ids(names)
    return tuple(operator for operator in OPERATORS if operator.id in chosen)


def unfiltered(names: Iterable[str]) -> set[str]:
    """The ids of the operators that keep their noise and duplicates: those not chosen by `default` alone."""
    return _NAMES.ids(names, but="default")
