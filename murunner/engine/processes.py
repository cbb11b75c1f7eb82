"""Starting other programs so that none outlives us, and keeping the end of what they print."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import psutil

from murunner.engine.reaper import MARK, end_marked

KEPT_OUTPUT = 64 * 1024

_running: set["Process"] = set()


@cache
def _family() -> tuple[str, subprocess.Popen[bytes]]:
    """The mark of our descendants, and the process that ends them if we are killed."""
    mark = uuid.uuid4().hex
    command = [sys.executable, "-P", "-m", "murunner.engine.reaper", mark]
    silent = subprocess.DEVNULL
    return mark, subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True
    )


_starting = threading.Lock()
_halted = threading.Event()


class Process:
    """A program and all that it starts. Its standard input stays open and empty, as under Surefire."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: Path | None = None,
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        kept: int = KEPT_OUTPUT,
    ) -> None:
        with _starting:
            if _halted.is_set():
                raise InterruptedError("The run is ending.")
            self._mark = f"{_family()[0]}-{uuid.uuid4().hex}"
        self._popen = subprocess.Popen(
            command,
            cwd=cwd,
            env={**(os.environ if environment is None else environment), MARK: self._mark},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
            bufsize=0,
        )
        self.handle = psutil.Process(self._popen.pid)
        self._tail, self._kept = bytearray(), kept
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()
        _running.add(self)
        if _halted.is_set():
            self.kill()

    def _drain(self) -> None:
        assert self._popen.stdout
        with self._popen.stdout as stream:
            while chunk := stream.read(1 << 16):
                self._tail += chunk
                del self._tail[: -self._kept]

    @property
    def output(self) -> str:
        return bytes(self._tail).decode(errors="replace")

    @property
    def has_children(self) -> bool:
        with contextlib.suppress(psutil.Error):
            return bool(self.handle.children())
        return False

    def wait(self, seconds: float | None = None) -> int | None:
        """The exit code, or None if the program still runs after that long."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._popen.wait(seconds)
        return None

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)

    def end(self) -> None:
        """End the program and its descendants, and read the last of its output."""
        if self in _running:
            _running.discard(self)
            self.kill()
            self._popen.wait()
            end_marked(self._mark)
            self._reader.join(1)
            assert self._popen.stdin
            self._popen.stdin.close()


def run_to_end(
    command: Sequence[str], cwd: Path | None = None, environment: Mapping[str, str] | None = None
) -> tuple[int | None, str]:
    """Its exit code, and the end of what it printed."""
    process = Process(command, cwd, environment)
    try:
        code = process.wait()
    finally:
        process.end()
    return code, process.output


@contextlib.contextmanager
def halted() -> Iterator[None]:
    """Ends every program and lets none start, so that each thread that waits for one returns."""
    with _starting:
        _halted.set()
    try:
        for process in list(_running):
            process.kill()
        yield
    finally:
        _halted.clear()
