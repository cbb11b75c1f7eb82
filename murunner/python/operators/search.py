"""One walk over a file, which finds the changes that are valid Python."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from time import perf_counter
from typing import TypeVar

from murunner.python.operators.change import Change
from murunner.python.operators.filters import NOISE, Noise, switched_off
from murunner.python.operators.table import Operator
from murunner.python.operators.tree import File, Node

# These delete or move statements, and so perhaps the binding or the order that a declaration needs.
_RESHAPING = ("EHD", "EXS", "IOP", "MCD", "SCI")
_Row = TypeVar("_Row", Operator, Noise)
_DECLARATION = re.compile(r"\b(?:global|nonlocal)\b")


def changes_in(
    file: File,
    operators: Sequence[Operator],
    failed: Callable[[Node, Operator, Exception], None],
    seconds: dict[str, float],
) -> Iterator[tuple[Operator, Change, bool]]:
    """Each change with its operator, and whether it is noise. Adds each operator's time to `seconds`."""
    by_kind, noises = _by_kind(operators), _by_kind(NOISE)
    off, noisy, pattern_ends = switched_off(file), bytearray(len(file.text) + 1), -1
    found: list[tuple[Operator, Change]] = []
    for node in file.nodes:
        if any(noise.covers(node) for noise in noises.get(node.kind, ())):
            noisy[node.start : node.end] = b"\1" * (node.end - node.start)
        if node.parent.kind == "MatchCase" and node.is_("pattern"):
            pattern_ends = node.last
        for operator in by_kind.get(node.kind, ()):
            if node.first > pattern_ends or _fits_a_pattern(operator, node):
                started = perf_counter()
                try:
                    found += [(operator, change) for change in operator.changes(node)]
                except Exception as error:
                    failed(node, operator, error)
                seconds[operator.id] += perf_counter() - started
    declares = cache(lambda function: bool(_DECLARATION.search(function.text)) and _compiles(function, None))
    for operator, change in found:
        if off and file.line_of(change.node.start) in off:
            continue
        if operator.id in _RESHAPING or file.text.find(":=", change.start, change.end) >= 0:
            functions = [scope for scope in change.node.scopes() if scope.kind == "FunctionDef"]
            if functions and declares(functions[-1]) and not _compiles(functions[-1], change):
                continue
        # `raise` for a handler that only logs changes more than the log.
        is_noise = noisy.find(0, change.start, max(change.end, change.start + 1)) < 0 and operator.id != "EHD"
        yield operator, change, is_noise


def _by_kind(rows: Sequence[_Row]) -> dict[str, list[_Row]]:
    found: dict[str, list[_Row]] = {}
    for row in rows:
        for kind in row.kinds.split():
            found.setdefault(kind, []).append(row)
    return found


def _fits_a_pattern(operator: Operator, node: Node) -> bool:
    """A pattern takes only literals, and a mapping's keys must differ."""
    if any(above.is_("key") for above in (node, node.parent, node.parent.parent)):
        return False
    return operator.id in ("AOD", "BLR", "CRP") and node.kind != "Imaginary"


def _compiles(function: Node, change: Change | None) -> bool:
    text, start = function.file.text, function.file.start_of_line(function.start)
    code = text[start : function.end]
    if change:
        code = text[start : change.start] + change.text + text[change.end : function.end]
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(f"if 1:\n{code}" if start < function.start else code, "", "exec", dont_inherit=True)
        except (SyntaxError, RecursionError):
            return False
    return True
