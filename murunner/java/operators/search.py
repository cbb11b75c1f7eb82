"""Walking a file's tree for the changes that the chosen operators make and that no filter drops."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from murunner.java.operators import filters
from murunner.java.operators.change import Change
from murunner.java.operators.table import Operator
from murunner.java.tree import CLASSES, Node, Unit


def changes_in(
    unit: Unit,
    classes: Collection[Node],
    operators: Sequence[Operator],
    failed: Callable[[Node, Operator, Exception], None],
    seconds: dict[str, float],
) -> list[tuple[Operator, Change]]:
    """In the order of the operators. A fault at one site is reported, and the search goes on.

    Each operator's time is added to `seconds`.
    """
    off = filters.switched_off_lines(unit)
    by_kind = defaultdict(list)
    for node in _sites(unit, classes, off):
        by_kind[node.kind].append(node)
    found = []
    for operator in operators:
        began = time.perf_counter()
        rules = [rule.applies for rule in filters.CHANGES if operator.id in rule.scope]
        for node in (node for kind in operator.kinds for node in by_kind[kind]):
            try:
                for change in operator.changes(node):
                    if change.line not in off and not any(applies(change) for applies in rules):
                        found.append((operator, change))
            except Exception as error:
                failed(node, operator, error)
        seconds[operator.id] += time.perf_counter() - began
    return found


def _sites(unit: Unit, classes: Collection[Node], off: set[int]) -> Iterator[Node]:
    pending = [(node, False) for node in reversed(unit.root.all("typeDecls"))]
    while pending:
        node, wanted = pending.pop()
        if any(applies(node) for applies in _regions(node.kind)):
            continue
        if off and node.written and filters.is_switched_off(node, off):
            continue
        if node.kind in CLASSES:
            wanted = node in classes
        # An annotation processor may have wrapped written code in its own.
        pending += [(child, wanted) for child in reversed(node.children)]
        if wanted and node.written:
            yield node


@cache
def _regions(kind: str) -> list[Callable[[Node], bool]]:
    return [rule.applies for rule in filters.REGIONS if rule.scope == filters.ANYWHERE or kind in rule.scope]
