"""What a test does that its lines do not show."""

from __future__ import annotations

import builtins
import io
import linecache
import os
import resource
import sys
import tokenize
from types import FunctionType

from .forking import has_children
from .tracing import ByFile, Lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

# These read sources to import them or to quote them in a message, not to learn from them.
QUOTING = ("<frozen importlib", "warnings.py", "/doctest.py", "traceback.py", "_pytest/_code", "/logging/")
# These go through the whole environment only to hand it on, to put it back, or to find proxies.
PASSING_ON = ("unittest.mock", "mock.", "subprocess", "urllib.", "_pytest", __package__ or __name__)
STARTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"}
ACCESSES = {"object.__getattr__", "object.__setattr__", "object.__delattr__"}
DEFAULTS = ("__defaults__", "__kwdefaults__")


def reaped() -> int:
    """Grows with each process that has ended and been waited for."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


class Dealings:
    """Reading a source as text, a variable or a function's defaults, and starting a process."""

    def __init__(self, files: dict[str, str], lines: Lines | None = None) -> None:
        self._files, self._lines = ByFile(files), lines
        self._read: set[str] = set()
        self._reaped = reaped()
        self.variables: set[str] = set()
        self.started_python = False
        self._note_variables()
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self._auditor())
        else:
            builtins.open = io.open = tokenize._builtin_open = _Noting(open, self._opened)  # type: ignore

    def _note_variables(self) -> None:
        kind: Any = type(os.environ)
        read, go_through, add = kind.__getitem__, kind.__iter__, self.variables.add

        def noting(environment: Any, name: str) -> Any:
            if isinstance(name, str) and sys._getframe(1).f_code.co_name not in ("__iter__", "copy"):
                add(name)
            return read(environment, name)

        def noting_all(environment: Any) -> Any:
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_globals.get("__name__") in ("os", "collections.abc"):
                frame = frame.f_back
            if frame and not str(frame.f_globals.get("__name__")).startswith(PASSING_ON):
                add("*")
            return go_through(environment)

        kind.__getitem__, kind.__iter__ = noting, noting_all

    def _auditor(self) -> Callable[[str, tuple[Any, ...]], None]:
        def is_ours() -> bool:
            return sys._getframe(2).f_globals.get("__package__") == __package__

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ACCESSES:
                if (
                    arguments[1] in DEFAULTS
                    and type(arguments[0]) is FunctionType
                    and self._lines
                    and not is_ours()
                ):
                    self._lines.note_defaults(arguments[0])
            elif event == "open":
                self._opened(arguments[0])
            elif event in STARTS and not (event == "os.fork" and is_ours()):
                words = repr(arguments[:2])
                self.started_python |= event == "os.fork" or "python" in words or ".py" in words

        return audit

    def _opened(self, file: object) -> None:
        name = str(file)
        if name.endswith(".py") and self._files[name]:
            frame: FrameType | None = sys._getframe(2)
            if frame and frame.f_code.co_filename.startswith(QUOTING[0]):
                return
            for _ in range(8):
                if frame and any(part in frame.f_code.co_filename for part in QUOTING[1:]):
                    return
                frame = frame and frame.f_back
            self._read.add(self._files[name])

    def take_read(self) -> list[str]:
        read, self._read = sorted(self._read), set()
        linecache.clearcache()
        return read

    def had_process(self) -> bool:
        before, self._reaped = self._reaped, reaped()
        return before != self._reaped or has_children()

    def excuse(self, growth: int) -> None:
        self._reaped += growth


class _Noting:
    """Stands in for `open` on Python 3.7. Unlike a function, it does not become a method in a class."""

    def __init__(self, function: Callable[..., Any], note: Callable[[object], None]) -> None:
        self._function, self._note = function, note

    def __call__(self, file: object, *arguments: Any, **named: Any) -> Any:
        self._note(file)
        return self._function(file, *arguments, **named)
