"""Whether new code in live functions can load a mutant, and which lines must run for it to matter."""

from __future__ import annotations
import __future__

import ast
import contextlib
import dis
import gc
import io
import sys
import tokenize
import types
import warnings

from .endless import Watchdog, plain_loops
from .fragments import Fragment, maker_of
from .imports import loaded_files
from .outline import Function, blocks, functions, lines_of, same
from .rebinding import Closures, new_defaults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .rebinding import Setting

FUTURE = __future__.annotations.compiler_flag
BLOCKS = ("body", "orelse", "finalbody")
SUSPENDED = {
    types.GeneratorType: "gi_code",
    types.CoroutineType: "cr_code",
    types.AsyncGeneratorType: "ag_code",
}


def triggers(old: Any, new: Any, traced: set[int]) -> set[int]:
    """Two forms of a statement behave alike until one of these lines of the old form runs."""
    if not blocks(old) or not same(old, new, BLOCKS):
        return lines_of([old])
    found: set[int] = set()
    for before, after in zip(blocks(old), blocks(new)):
        start, most = 0, min(len(before), len(after))
        while start < most and same(before[start], after[start]):
            start += 1
        if start == len(before) == len(after):
            continue
        end = 0
        while end < most - start and same(before[-1 - end], after[-1 - end]):
            end += 1
        gone, come = before[start : len(before) - end], after[start : len(after) - end]
        if len(gone) == len(come) == 1 and blocks(gone[0]):
            lines = triggers(gone[0], come[0], traced)
        else:
            gone = gone or before[max(start - 1, 0) : start + 1]
            lines = lines_of(gone) if gone and not all(map(_is_traceless, gone)) else set()
        found |= lines if lines & traced else lines_of([old])
    return found


def _is_traceless(node: Any) -> bool:
    """The compiler may leave nothing of these, so that their line is never reported."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    if isinstance(node, (ast.Pass, ast.Break, ast.Continue)):
        return sys.version_info < (3, 10)
    constant = isinstance(node, ast.Expr) and not any(isinstance(n, ast.Name) for n in ast.walk(node))
    return constant or isinstance(node, (ast.Global, ast.Nonlocal))


def _face(code: types.CodeType) -> object:
    """What can be told of a function without running the lines that differ."""
    arguments = code.co_argcount + code.co_kwonlyargcount
    named = not code.co_name.startswith("<") and (sys.version_info < (3, 14) or code.co_flags & 0x4000000)
    doc = code.co_consts[0] if named and code.co_consts and isinstance(code.co_consts[0], str) else None
    names = (code.co_varnames[:arguments], {*code.co_varnames, *code.co_cellvars})
    return code.co_name, code.co_flags & 0x2AC, {*code.co_freevars} - {"__class__"}, doc, names


class Swapper:
    def __init__(self, files: dict[str, str], real: Any) -> None:
        """`files`: the targets, by their paths in the project. `real` gives that path for a filename."""
        self._originals = {path: _read(file) for path, file in files.items()}
        self._files = files
        self._outlines: dict[str, tuple[list[str], list[Function], int]] = {}
        self._fragments: dict[Function, tuple[Fragment, set[int]]] = {}
        self._live: dict[tuple[str, int, str], list[Any]] = {}
        for value in gc.get_objects():
            kind = type(value)
            if kind is types.FunctionType or kind in SUSPENDED:
                code = getattr(value, SUSPENDED.get(kind, "__code__"))
                if real[code.co_filename]:
                    key = real[code.co_filename], code.co_firstlineno, code.co_name
                    self._live.setdefault(key, []).append(value)
        self._modules: dict[str, list[str]] = {}
        for name, file in loaded_files().items():
            self._modules.setdefault(real[file], []).append(name)
        self.pending: list[Setting] = []
        self._is_definition = False
        self._loops: tuple[types.CodeType, list[Any]] | None = None

    def study(self, paths: list[str], check: bool, binding: list[int] | None) -> dict[str, object]:
        """Reads the mutated files. `lines` is None if any test could notice the mutant.

        `binding`: the first and last line of the changed statement, if it is safe to run that once more.
        """
        self.pending, self._is_definition, self._loops = [], False, None
        found: dict[str, object] = {}
        swappable = True
        for path in paths:
            source = _read(self._files[path])
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("error")  # What the compiler warns of is for a real import to show.
                    lines, has_place = (
                        self._rebind(path, source, *binding) if binding else self._study(path, source)
                    )
                found[path], swappable = sorted(lines), swappable and has_place
            except Exception:  # Such as whatever the changed statement raises.
                found[path], swappable = None, False
                problem = check and syntax_problem(source, path)
                if problem:
                    return {"reason": problem}
        lines_by_path = None if None in found.values() else found
        return {"lines": lines_by_path, "swappable": swappable, "is_definition": self._is_definition}

    def _outline(self, path: str) -> tuple[list[str], list[Function], int]:
        if path not in self._outlines:
            original = self._originals[path]
            flags = compile(original, path, "exec", dont_inherit=True).co_flags & FUTURE
            self._outlines[path] = _lines(original), functions(original), flags
        return self._outlines[path]

    def _rebind(self, path: str, source: bytes, first: int, last: int) -> tuple[set[int], bool]:
        (old, _, flags), new, self._is_definition = self._outline(path), _lines(source), True
        texts = (
            "".join(["\n" * (first - 1), *lines[first - 1 : last + len(lines) - len(old)]])
            for lines in (old, new)
        )
        (module,) = {sys.modules[name] for name in self._modules[path]}
        closures = Closures(vars(module), str(module.__file__), next(texts), next(texts), flags)
        self.pending = closures.settings
        return closures.lines, True

    def _study(self, path: str, source: bytes) -> tuple[set[int], bool]:
        (old, outline, flags), new = self._outline(path), _lines(source)
        growth = len(new) - len(old)
        first = next((n for n, (a, b) in enumerate(zip(old, new), 1) if a != b), min(len(old), len(new)))
        (function,) = (f for f in outline if f.first <= first <= f.last)
        if old[function.last :] != new[function.last + growth :]:
            raise LookupError("The change goes on past the function.")
        if function not in self._fragments:
            before = Fragment(old[function.first - 1 : function.last], function, self._files[path], flags)
            starts = {line for code in before.codes for _, line in dis.findlinestarts(code) if line}
            self._fragments[function] = before, starts
        before, traced = self._fragments[function]
        after = Fragment(new[function.first - 1 : function.last + growth], function, self._files[path], flags)
        if _face(before.code) != _face(after.code):
            raise LookupError("The function's callers could tell.")
        if not same(before.node, after.node, BLOCKS):
            self._is_definition, start = True, before.code.co_firstlineno
            self.pending += new_defaults(
                before.node, after.node, self._live[path, start, before.code.co_name]
            )
            return {*lines_of(before.node.body), -start}, self._pair(path, before, after, True)
        lines = triggers(before.node, after.node, traced)
        alike = list(map(_face, before.codes)) == list(map(_face, after.codes))
        if not alike and _definitions(before) != _definitions(after):
            lines = lines_of(before.node.body)
        if before.code.co_freevars != after.code.co_freevars:  # `super` came or went.
            with contextlib.suppress(Exception):  # Else it takes a new import.
                (method,) = self._live[path, before.code.co_firstlineno, before.code.co_name]
                if before.code.co_freevars:
                    after.keep_class_cell()
                else:
                    after.spell_out_super(maker_of(method, function, old))
        if any("while" in line for line in new[function.first - 1 : function.last + growth]):
            self._loops = after.code, plain_loops(after.node, "".join(function.classes[-1:]))
        return lines, self._pair(path, before, after, alike)

    def _pair(self, path: str, before: Fragment, after: Fragment, alike: bool) -> bool:
        keys = [(path, code.co_firstlineno, code.co_name) for code in before.codes]
        for index, key in enumerate(keys):
            for holder in self._live.get(key, ()):
                if type(holder) in SUSPENDED or (index and not alike) or keys.count(key) > 1:
                    return False
                if holder.__code__.co_freevars != after.codes[index].co_freevars:
                    return False
                if not _is_plain(holder.__code__, before.codes[index]):
                    return False
                self.pending.append((holder, "__code__", after.codes[index]))
        return keys[0] in self._live

    def swap(self, endless: Callable[[int], None]) -> bool:
        """True if values have changed, and not only code. `endless` is told of a loop that never ends."""
        if self._loops:
            Watchdog(*self._loops, endless).start()
        for setting in self.pending:
            setattr(*setting)
        return self._is_definition


def _definitions(fragment: Fragment) -> list[object]:
    return [_face(code) for code in fragment.codes if not code.co_name.startswith("<")]


def _is_plain(live: types.CodeType, compiled: types.CodeType) -> bool:
    """False if a decorator or an import hook has rewritten the function."""
    return _face(live) == _face(compiled) and live.co_names == compiled.co_names


def syntax_problem(source: bytes, path: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return "{}:{}: {}".format(path, getattr(error, "lineno", 0) or 1, getattr(error, "msg", error))
    return ""


def _read(file: str) -> bytes:
    try:
        with open(file, "rb") as stream:
            return stream.read()
    except FileNotFoundError:
        return b""


def _lines(source: bytes) -> list[str]:
    encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0]
    return io.TextIOWrapper(io.BytesIO(source), encoding).readlines()
