"""The operators that change Python source, and choosing among them."""

from collections.abc import Iterable
from difflib import get_close_matches

from murunner.errors import UsageError
from murunner.python.operators.table import GROUPS, OPERATORS, Operator

_MEANINGS = {
    **{name: {operator.id for operator in OPERATORS if operator.type in GROUPS[name]} for name in GROUPS},
    **{name: {operator.id} for operator in OPERATORS for name in (operator.id, operator.name)},
}
_SPELLINGS = {name.lower(): name for name in _MEANINGS}


def _names(given: Iterable[str]) -> list[str]:
    names = [part.strip() for joined in given for part in joined.split(",") if part.strip()]
    groups = f"The groups are {', '.join(GROUPS)}."
    if not names:
        raise UsageError(f"No operator is named. Give operators or groups. {groups}")
    for name in names:
        if name.lower() not in _SPELLINGS:
            hint = f"The operators are {', '.join(operator.id for operator in OPERATORS)}."
            for near in get_close_matches(name.lower(), _SPELLINGS, n=1):
                hint = f"Did you mean {_SPELLINGS[near]}?"
            raise UsageError(f"There is no Python operator or group {name!r}. {hint} {groups}")
    return [_SPELLINGS[name.lower()] for name in names]


def select(names: Iterable[str]) -> tuple[Operator, ...]:
    """Ids, long names and groups, in any case. The result is in the table's order."""
    chosen = {id_ for name in _names(names) for id_ in _MEANINGS[name]}
    return tuple(operator for operator in OPERATORS if operator.id in chosen)


def unfiltered(names: Iterable[str]) -> set[str]:
    """The ids of the operators that keep their noise and duplicates: those not chosen by `default` alone."""
    return {id_ for name in _names(names) if name != "default" for id_ in _MEANINGS[name]}
