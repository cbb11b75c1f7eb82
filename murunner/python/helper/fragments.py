"""One function, compiled apart from its file, in a form that a live function can take."""

from __future__ import annotations

import abc
import ast
import re
import types

from .outline import Function, nested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STAND_IN = "\0the class"


class Fragment:
    """It keeps its own lines, and is in classes of the same names."""

    def __init__(self, lines: list[str], function: Function, filename: str, flags: int) -> None:
        margin = lines[0][: len(lines[0]) - len(lines[0].lstrip(" \t"))]
        heads = [f"class {name}:\n" for name in function.classes] or ["if 1:\n"] * bool(margin)
        heads = [margin[:depth] + head for depth, head in enumerate(heads)]
        text = "".join(["\n" * (function.first - 1 - len(heads)), *heads, *lines])
        self._first, self._filename, self._flags = function.first, filename, flags
        self._tree = self.node = compile(text, filename, "exec", flags | ast.PyCF_ONLY_AST, True)
        for _ in range(len(heads) + 1):
            (self.node,) = self.node.body
        self._compile()

    def _compile(self) -> None:
        module = compile(self._tree, self._filename, "exec", self._flags, True)
        named = (code for code in nested(module) if code.co_name == self.node.name)
        self.code: types.CodeType = next(code for code in named if code.co_firstlineno >= self._first)
        self.codes = list(nested(self.code))

    def keep_class_cell(self) -> None:
        """A live method cannot lose the cell that `super()` gave it."""
        idle = ast.parse("if 0: __class__").body[0]
        for part in ast.walk(idle):
            ast.copy_location(part, self.node.body[-1])
        self.node.body.append(idle)
        self._compile()

    def spell_out_super(self, maker: type) -> None:
        """Nor can one gain it. So the class becomes a constant of the code, in `super(Class, self)`."""
        parts = [part for statement in self.node.body for part in ast.walk(statement)]
        first = [*self.node.args.posonlyargs, *self.node.args.args][0].arg
        if len(self.codes) > 1 or any(isinstance(part, ast.comprehension) for part in parts):
            raise LookupError("`super()` means something else in an inner scope.")
        bare = [part.id for part in parts if isinstance(part, ast.Name) and part.id in ("super", "__class__")]
        calls = [
            part for part in parts if isinstance(part, ast.Call) and getattr(part.func, "id", "") == "super"
        ]
        if len(bare) > len(calls):
            raise LookupError("It has another use for the cell.")
        for call in calls:
            call.args = call.args or [ast.Constant(STAND_IN), ast.Name(first, ast.Load())]
        # The compiler gives a cell to any function in a class that names `super`, unless that is declared.
        self.node.body.insert(ast.get_docstring(self.node) is not None, ast.Global(["__class__"]))
        ast.fix_missing_locations(self.node)
        self._compile()
        constants = [maker if each == STAND_IN else each for each in self.code.co_consts]
        self.code = self.code.replace(co_consts=tuple(constants))
        self.codes = [self.code]


def maker_of(function: Any, place: Function, source: list[str]) -> type:
    """The class that `__class__` would be in this live method. Raises LookupError if that is in doubt."""
    names = function.__globals__
    for name in place.classes:
        maker: type = names[name]
        names = vars(maker)
    is_plain = type(maker) in (type, abc.ABCMeta) and not issubclass(maker, tuple)  # As NamedTuple makes one.
    is_remade = place.is_in_decorated or re.search(rf"(?m)^\s*{place.classes[-1]} *=", "".join(source))
    if not is_plain or is_remade or "super" in function.__globals__:
        raise LookupError("The class may not be the one that its statement made.")
    if names.get(function.__name__) is not function or maker.__qualname__ != ".".join(place.classes):
        raise LookupError("The method is not where its statement put it.")
    return maker
