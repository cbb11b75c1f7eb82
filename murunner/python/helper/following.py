"""Tracing the Python that a test starts in the survey, so that the test need not run for every mutant.

Only a plain command for this very interpreter is followed. Any other process leaves its test blind.
"""

from __future__ import annotations

import contextlib
import itertools
import marshal
import os
import re
import shutil
import subprocess
import sys
import threading

from .dealings import reaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

START = os.path.join(os.path.dirname(__file__), "start.py")
# These change nothing about what comes after them. The second kind takes the next word.
SWITCHES, SETTINGS = re.compile(r"-(?:[bBEIOPqsSu]+|[WX].+)"), ("-W", "-X")


def split(words: list[str]) -> tuple[list[str], list[str]] | None:
    """The interpreter's options, and the program with its arguments."""
    at = 0
    while at < len(words) and (words[at] in SETTINGS or SWITCHES.fullmatch(words[at])):
        at += 1 + (words[at] in SETTINGS)
    program = words[at:]
    if program and re.fullmatch(r"-m[\w.]+", program[0]):
        program[:1] = "-m", program[0][2:]
    is_plain = program and (len(program) > 1 if program[0] in ("-c", "-m") else program[0][:1] != "-")
    return (words[:at], program) if is_plain else None


def _for_this_python(words: Any, variables: Any) -> list[str]:
    """What follows the interpreter, if a command is for this one: by its name, or as a console script."""
    first, *rest = map(os.fsdecode, words)
    file = shutil.which(first, path=os.pathsep.join(os.get_exec_path(variables))) or ""
    if not os.path.isabs(file):
        return []
    if _is_this_python(file):
        return rest
    with open(file, "rb") as stream:
        head = os.fsdecode(stream.readline(1000))
    return [file, *rest] if head.startswith("#!") and _is_this_python(head[2:].strip()) else []


def _is_this_python(file: str, ours: str = sys.executable) -> bool:
    """The folder decides the virtual environment."""
    return os.path.dirname(file) == os.path.dirname(ours) and os.path.samefile(file, ours)


class Follower:
    def __init__(self, files: dict[str, str], targets: list[str], excuse: Callable[[int], None]) -> None:
        """`excuse` is told how much of `reaped()` was due to a process that we have followed."""
        self._plan, self._excuse = marshal.dumps({"files": files, "targets": targets}), excuse
        self._folder, self._numbers = os.path.dirname(os.environ["TMPDIR"]), itertools.count()
        self._reports: list[str] = []
        self.is_on = False
        kind: Any = subprocess.Popen
        execute = kind._execute_child

        def traced(process: Any, words: Any, *arguments: Any) -> Any:
            executable, variables, has_shell = arguments[0], arguments[5], arguments[8]
            if self.is_on and executable is None and not has_shell and isinstance(words, (list, tuple)):
                with contextlib.suppress(OSError, TypeError, ValueError):
                    words = self._rewritten(process, words, variables)
            return execute(process, words, *arguments)

        kind._execute_child = traced

    def _rewritten(self, process: Any, words: Any, variables: Any) -> Any:
        parts = split(_for_this_python(words, variables))
        if not parts:
            return words
        report = os.path.join(self._folder, f"child-{next(self._numbers)}")
        with open(report, "wb") as stream:
            stream.write(self._plan)
        self._reports.append(report)
        process.wait, process.poll = (self._excusing(reap, report) for reap in (process.wait, process.poll))
        return [sys.executable, *parts[0], START, "child", report, *parts[1]]

    def _excusing(self, reap: Callable[..., Any], report: str) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            before, is_alone = reaped(), threading.active_count() == 1  # Another thread may reap another.
            try:
                return reap(*arguments, **named)
            finally:
                if is_alone and report in self._reports:  # Else it has outlived the test that started it.
                    self._excuse(reaped() - before)

        return call

    def take(self) -> list[dict[str, Any]]:
        """What the processes since the last call have told. One that did not get to its end is blind."""
        found = []
        while self._reports:
            found.append({"is_blind": True})
            report = self._reports.pop()
            with contextlib.suppress(OSError, EOFError, ValueError), open(report, "rb") as stream:
                os.unlink(report)
                found[-1] = marshal.load(stream).get("report", found[-1])
        return found
