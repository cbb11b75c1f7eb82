"""Loading a change to a definition with no new import, where only values that functions hold would differ.

Those are default arguments, and what a decorator keeps in a closure. Until such a function runs, or is asked
for its defaults, nothing can tell the new values from the old.
"""

from __future__ import annotations

import ast
import dis
import sys
import types

from .outline import nested, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Setting = tuple[Any, str, object]  # The arguments of `setattr`.

ATOMS = (str, bytes, int, float, complex, bool, type(None))
FACE = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__")
# Elsewhere the survey cannot tell who reads a function's defaults.
SEES_READERS = hasattr(sys, "addaudithook") and sys.implementation.name == "cpython"


def _is_equal(old: object, new: object) -> bool:
    return type(old) is type(new) and type(old) in ATOMS and repr(old) == repr(new)


def new_defaults(old: Any, new: Any, functions: list[Any]) -> list[Setting]:
    """For two forms of a definition that differ in literal defaults alone. Raises LookupError for others."""
    bare = ("defaults", "kw_defaults")
    is_same = same(old, new, ("args",)) and same(old.args, new.args, bare)
    if not (SEES_READERS and is_same and len(old.args.defaults) == len(new.args.defaults)):
        raise LookupError("More than the defaults has changed.")
    keys = [*range(len(old.args.defaults)), *(each.arg for each in old.args.kwonlyargs)]
    pairs = zip(*([*node.args.defaults, *node.args.kw_defaults] for node in (old, new)))
    changed = {key: [*map(ast.literal_eval, pair)] for key, pair in zip(keys, pairs) if not same(*pair)}
    settings: list[Setting] = []
    for function in functions:
        placed, named = [*(function.__defaults__ or ())], {**(function.__kwdefaults__ or {})}
        for key, (before, after) in changed.items():
            values: Any = placed if isinstance(key, int) else named
            if not (_is_equal(values[key], before) and type(after) in ATOMS):
                raise LookupError("It is not the value that the source gives.")
            values[key] = after
        settings += [
            (function, "__defaults__", (*placed,) or None),
            (function, "__kwdefaults__", named or None),
        ]
    return settings


class Closures:
    """How a live function's closures must change. Raises LookupError if that would not be enough."""

    def __init__(self, names: dict[str, object], file: str, old: str, new: str, flags: int) -> None:
        """`old` and `new`: a statement that only binds one name, in the module with these `names`."""
        self._file = file
        trees = [compile(text, file, "exec", flags | ast.PyCF_ONLY_AST, True) for text in (old, new)]
        (before,), (after,) = (tree.body for tree in trees)
        if not (isinstance(before, ast.Assign) or same(before, after, ("decorator_list",))):
            raise LookupError("The function itself has changed.")
        bound: list[dict[str, object]] = [{}, {}]
        for tree, binding in zip(trees, bound):
            exec(compile(tree, file, "exec", flags, True), names, binding)
        ((name, original),), ((other, mutated),) = (each.items() for each in bound)
        if name != other or type(original) is not types.FunctionType:
            raise LookupError("It binds no function.")
        for made in (original, mutated):  # The first shows that the statement still gives what it gave.
            self.settings: list[Setting] = []
            self.lines: set[int] = set()  # Those that can read the cells.
            self._met: dict[int, object] = {}
            self._compare(names[name], made)
            if self.settings and made is original:
                raise LookupError("Its value has changed since.")

    def _compare(self, live: Any, made: Any) -> None:
        if live is made or _is_equal(live, made) or self._met.get(id(live), self) is made:
            return
        if type(live) is not type(made) or id(live) in self._met:
            raise LookupError("They differ in kind, or in what they share.")
        self._met[id(live)] = made
        if type(live) is types.FunctionType:
            self._compare_functions(live, made)
        elif type(live) in (tuple, list) and len(live) == len(made):
            for pair in zip(live, made):
                self._compare(*pair)
        elif type(live) is dict and [*live] == [*made]:
            for key in live:
                self._compare(live[key], made[key])
        else:
            raise LookupError("They differ, or cannot be compared.")

    def _compare_functions(self, live: Any, made: Any) -> None:
        code = live.__code__
        places = {(each.co_filename, each.co_firstlineno, each.co_name) for each in (code, made.__code__)}
        if len(places) > 1 or code.co_filename != self._file or code.co_name == "<lambda>":
            raise LookupError("Their code may differ.")
        if live.__annotations__ != made.__annotations__:
            raise LookupError("Their annotations differ.")
        for attribute in FACE:
            self._compare(getattr(live, attribute), getattr(made, attribute))
        for cell, other in zip(live.__closure__ or (), made.__closure__ or ()):
            values = cell.cell_contents, other.cell_contents
            if not all(type(value) in (*ATOMS, type) for value in values):
                self._compare(*values)
            elif values[0] is not values[1] and not _is_equal(*values):
                lines = {line for part in nested(code) for _, line in dis.findlinestarts(part) if line}
                # The line of its `def` runs when it is made. If it has no other, that must stand for it.
                self.lines |= lines - {code.co_firstlineno} or lines
                self.settings.append((cell, "cell_contents", values[1]))
