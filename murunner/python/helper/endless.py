"""Proving that a loop in a mutated function never ends, so that nobody need wait for the time limit.

The proof holds for a `while` that touches only plain data, and calls only the methods of that data and a few
builtins. If such a loop comes round to the same data twice, and no thread, process or alarm could step in,
it will do so for ever.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import pickle
import resource
import signal
import sys
import types

from .forking import has_children
from .outline import lines_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

FIRST_LOOK = 0.05  # Seconds of CPU time. Each further look comes after twice as long.
MOST_STEPS, MOST_OBJECTS = 2000, 20_000  # In one look.
PLAIN = {str, bytes, int, float, bool, type(None), tuple, list, dict, frozenset, range, bytearray}
PURE = [len, min, max, abs, sum, ord, chr, divmod, isinstance, sorted, any, all, *PLAIN]
# The rest run other code, or keep state where we cannot see it, as `for` does.
STATEMENTS = (ast.While, ast.If, ast.Assign, ast.AugAssign, ast.Expr, ast.Pass, ast.Break, ast.Continue)
LEAVING = (ast.Return, ast.Raise)
BARRED = (ast.Lambda, ast.comprehension, ast.Await, ast.Yield, ast.YieldFrom, ast.Set)
HOOKS = ("__getattribute__", "__getattr__", "__setattr__")


def _paths(node: Any, owner: str) -> Iterator[tuple[str, ...]]:
    """The names that it uses, each with the attributes that follow. Raises LookupError if it does more."""
    if isinstance(node, LEAVING):  # With no `try` in the loop, a round that gets here is its last.
        return
    if isinstance(node, BARRED) or (isinstance(node, ast.stmt) and not isinstance(node, STATEMENTS)):
        raise LookupError
    words: list[str] = []
    while isinstance(node, ast.Attribute):
        words, node = [node.attr, *words], node.value
    if any(word.endswith("__") for word in words):
        raise LookupError
    if isinstance(node, ast.Name):
        private = "_" + owner.lstrip("_") if owner else ""
        yield tuple(private * word.startswith("__") + word for word in (node.id, *words))
    for child in ast.iter_child_nodes(node):
        yield from _paths(child, owner)


def plain_loops(function: Any, owner: str) -> list[tuple[set[int], list[tuple[str, ...]]]]:
    """The lines and paths of each loop that a proof may hold for, the outer first. `owner` is the class."""
    found, pending = [], [*function.body]
    for node in pending:
        if isinstance(node, ast.While):
            with contextlib.suppress(LookupError):
                parts = [node.test, *node.body]
                paths = {path for part in parts for path in _paths(part, owner)}
                found.append(({node.lineno, *lines_of(parts)}, sorted(paths)))
        if not isinstance(node, (ast.expr, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)
    return found


def _follow(frame: types.FrameType, path: tuple[str, ...]) -> object:
    """What a path leads to, or the plain value whose method it names. No code of the project runs."""
    code = frame.f_code
    is_local = path[0] in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    spaces = [frame.f_locals] if is_local else [frame.f_globals, vars(builtins)]
    if not any(path[0] in names for names in spaces):
        return None, path[0]
    value = next(names[path[0]] for names in spaces if path[0] in names)
    for word in path[1:]:
        if type(value) in PLAIN:
            break
        classes = [vars(each) for each in type(value).__mro__[:-1]]
        if any(hook in names for names in classes for hook in HOOKS):
            raise LookupError
        shared = next((names[word] for names in classes if word in names), None)
        if type(shared) not in (*PLAIN, types.MemberDescriptorType):
            raise LookupError
        value = getattr(value, word)
    return [repr(value)] if any(value is each for each in PURE) else value


class _Picture(pickle.Pickler):
    """Unlike a comparison, a pickle also tells which objects are one and the same."""

    room: int

    def persistent_id(self, value: object) -> None:
        self.room -= 1
        if type(value) not in PLAIN or self.room < 0:
            raise LookupError


def _is_alone() -> bool:
    has_alarm = any(signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF))
    has_limit = resource.getrlimit(resource.RLIMIT_CPU)[0] != resource.RLIM_INFINITY
    return len(sys._current_frames()) == 1 and not (has_alarm or has_limit or has_children())


class Watchdog:
    def __init__(self, code: types.CodeType, loops: list[Any], tell: Callable[[int], None]) -> None:
        """`tell` is called with the first line of a loop in this code that never ends."""
        self._code, self._loops, self._tell, self._wait = code, loops, tell, FIRST_LOOK

    def start(self) -> None:
        if self._loops and signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL:
            signal.signal(signal.SIGVTALRM, self._look)
            signal.setitimer(signal.ITIMER_VIRTUAL, self._wait)

    def _look(self, number: int, frame: Any) -> None:
        self._wait *= 2
        signal.setitimer(signal.ITIMER_VIRTUAL, self._wait)
        loop = next((each for each in self._loops if frame.f_lineno in each[0]), None)
        if frame.f_code is self._code and loop and _is_alone() and not frame.f_trace:
            self._lines, self._paths = loop
            self._seen: set[object] = set()
            self._steps, self._room, self._place = MOST_STEPS, MOST_OBJECTS, -1
            sys.settrace(lambda *_: None)
            frame.f_trace = self._step

    def _step(self, frame: Any, event: str, argument: object) -> Any:
        with contextlib.suppress(Exception):
            is_round, self._place = frame.f_lasti <= self._place, frame.f_lasti
            self._steps -= 1
            if event == "line" and frame.f_lineno in self._lines and self._steps:
                if is_round:
                    self._note(frame)
                return self._step
        frame.f_trace = None
        sys.settrace(None)
        return None

    def _note(self, frame: types.FrameType) -> None:
        stream = io.BytesIO()
        picture = _Picture(stream)
        picture.room = self._room
        picture.dump([frame.f_lasti, *(_follow(frame, path) for path in self._paths)])
        self._room = picture.room - stream.tell() // 100  # A long text is as dear as many objects.
        if stream.getvalue() in self._seen:
            self._tell(min(self._lines))
        self._seen.add(stream.getvalue())
