"""The operators that change Java source, and choosing among them."""

from collections.abc import Iterable

from murunner.engine.generating import OperatorNames
from murunner.java.operators.table import GROUPS, OPERATORS, Operator

_BY_ID = {operator.id: operator for operator in OPERATORS}
_NAMES = OperatorNames(
    "Java",
    dict.fromkeys(_BY_ID, ()),
    {name: {operator.id for operator in OPERATORS if operator.group in GROUPS[name]} for name in GROUPS},
)


def select(names: Iterable[str]) -> tuple[Operator, ...]:
    """Operators and groups. The result is in the table's order."""
    chosen = _NAMES.ids(names)
    return tuple(operator for operator in OPERATORS if operator.id in chosen)


def pit_mutator(operator_id: str) -> str:
    """The class that PIT's reports name for this change; one of ours where PIT has none."""
    if operator_id in _BY_ID and (known := _BY_ID[operator_id].pit):
        return f"org.pitest.mutationtest.engine.gregor.mutators.{known}"
    return f"murunner.{operator_id.replace('-', '_')}"
