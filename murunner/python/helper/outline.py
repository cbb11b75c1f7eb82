"""Reading Python's trees: where a file's functions are, a nested one counting as part of its outer one."""

from __future__ import annotations

import ast
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Function:
    """Lines count from 1. `body` is the first line after the signature and the docstring."""

    def __init__(self, node: Any, classes: tuple[Any, ...], last: int) -> None:
        self.classes, self.indent = tuple(each.name for each in classes), node.col_offset
        self.is_in_decorated = any(each.decorator_list or each.keywords for each in classes[-1:])
        self.name = ".".join((*self.classes, node.name))
        self.first, self.last = first_line(node), getattr(node, "end_lineno", last)
        code = node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body
        self.body = max(first_line(code[0]), node.lineno + 1) if code else self.last + 1


def first_line(node: Any) -> int:
    return int(min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))]))


def lines_of(nodes: list[Any]) -> set[int]:
    if hasattr(nodes[0], "end_lineno"):
        return set(range(first_line(nodes[0]), nodes[-1].end_lineno + 1))
    return {part.lineno for node in nodes for part in ast.walk(node) if hasattr(part, "lineno")}


def blocks(node: Any) -> list[list[Any]]:
    """The lists of statements directly under a statement, in the order of the text."""
    parts = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    found = [getattr(node, "body", None), *(part.body for part in parts)]
    found += (getattr(node, "orelse", None), getattr(node, "finalbody", None))
    return [block for block in found if block is not None]


def same(old: Any, new: Any, ignored: tuple[str, ...] = ()) -> bool:
    if type(old) is not type(new):
        return False
    if isinstance(old, list):
        return len(old) == len(new) and all(same(a, b, ignored) for a, b in zip(old, new))
    if not isinstance(old, ast.AST):
        return bool(old == new)
    for field in old._fields:
        # Handlers and cases are no statements, and their bodies belong to the statement that has them.
        inner = ignored if field in ("handlers", "cases") else ()
        if field not in ignored and not same(getattr(old, field, None), getattr(new, field, None), inner):
            return False
    return True


def nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested(constant)


def functions(source: bytes) -> list[Function]:
    return list(_within(ast.parse(source), (), len(source.splitlines())))


def _within(parent: Any, classes: tuple[Any, ...], last: int) -> Iterator[Function]:
    nodes = [node for block in blocks(parent) for node in block]
    # Python 3.7 does not tell where a statement ends.
    for node, end in zip(nodes, [*(first_line(following) - 1 for following in nodes[1:]), last]):
        if isinstance(node, FUNCTIONS):
            yield Function(node, classes, end)
        else:
            yield from _within(node, (*classes, node) if isinstance(node, ast.ClassDef) else classes, end)
