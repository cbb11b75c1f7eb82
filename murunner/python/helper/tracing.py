"""Which of the project's lines and functions run, and what else a test does that they do not show."""

from __future__ import annotations

import builtins
import io
import linecache
import os
import resource
import sys
import threading
import tokenize

from .forking import has_children

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

# These read sources to import them or to quote them in a message, not to learn from them.
QUOTING = ("<frozen importlib", "warnings.py", "/doctest.py", "traceback.py", "_pytest/_code", "/logging/")


class ByFile(dict):  # type: ignore[type-arg]
    """Answers for any spelling of a path, and None for a file that is not traced."""

    def __missing__(self, filename: str) -> Any:
        self[filename] = found = self.get(os.path.realpath(filename))
        return found


def _install(trace: Any) -> None:
    threading.settrace(trace)
    sys.settrace(trace)


class Calls:
    """The functions that are entered, each as its file and first line."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files, self._lost = ByFile(files), False
        entered: set[tuple[str, int]] = set()
        known, add = self._files, entered.add

        def trace(frame: FrameType, event: str, argument: object) -> None:
            code = frame.f_code
            path = known[code.co_filename]
            if path:
                add((path, code.co_firstlineno))

        self._trace, self._entered = trace, entered

    def start(self) -> None:
        if sys.gettrace() is None:
            _install(self._trace)
        else:
            self._lost = self._lost or sys.gettrace() is not self._trace

    def stop(self) -> None:
        if sys.gettrace() is self._trace:
            _install(None)
        else:
            self._lost = True

    def entered(self) -> list[tuple[str, int]] | None:
        """None if the tests, or an overflow of the stack, put an end to the tracing."""
        return None if self._lost else sorted(self._entered)


class Lines:
    def __init__(self, files: dict[str, str]) -> None:
        self._seen: dict[str, set[int]] = {}
        tracers = ByFile({file: self._tracer(path) for file, path in files.items()})

        def trace(frame: FrameType, event: str, argument: object) -> Any:
            return tracers[frame.f_code.co_filename]

        self._trace = trace
        _install(trace)

    def _tracer(self, path: str) -> Any:
        add = self._seen.setdefault(path, set()).add

        def trace(frame: FrameType, event: str, argument: object) -> Any:
            add(frame.f_lineno)
            return trace

        return trace

    def has_seen(self, path: str) -> bool:
        return bool(self._seen[path])

    def take(self) -> dict[str, list[int]]:
        """The lines since the last call."""
        taken = {}
        for path, lines in self._seen.items():
            if lines:
                taken[path] = sorted(filter(None, lines.copy()))
                lines.clear()
        return taken

    def was_lost(self) -> bool:
        lost = sys.gettrace() is not self._trace
        _install(self._trace)
        return lost


class Dealings:
    """Reading a source as text, reading a variable of the environment, and starting a process."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = ByFile(files)
        self._read: set[str] = set()
        self._reaped = self._children()
        self.variables: set[str] = set()
        self.started_python = False
        self._note_variables()
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self._audit)
        else:
            builtins.open = io.open = tokenize._builtin_open = _Noting(open, self._opened)  # type: ignore

    def _note_variables(self) -> None:
        kind: Any = type(os.environ)
        read, add = kind.__getitem__, self.variables.add

        def noting(environment: Any, name: str) -> Any:
            if sys._getframe(1).f_code.co_name != "__iter__" and isinstance(name, str):  # Not a mere copy.
                add(name)
            return read(environment, name)

        kind.__getitem__ = noting

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._opened(arguments[0])
        elif event in ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"):
            words = repr(arguments[:2])
            ours = event == "os.fork" and sys._getframe(1).f_globals.get("__package__") == __package__
            self.started_python |= not ours and (event == "os.fork" or "python" in words or ".py" in words)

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

    @staticmethod
    def _children() -> int:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt

    def take_read(self) -> list[str]:
        read, self._read = sorted(self._read), set()
        linecache.clearcache()
        return read

    def had_process(self) -> bool:
        before, self._reaped = self._reaped, self._children()
        return before != self._reaped or has_children()


class _Noting:
    """Stands in for `open` on Python 3.7. Unlike a function, it does not become a method in a class."""

    def __init__(self, function: Callable[..., Any], note: Callable[[object], None]) -> None:
        self._function, self._note = function, note

    def __call__(self, file: object, *arguments: Any, **named: Any) -> Any:
        self._note(file)
        return self._function(file, *arguments, **named)
