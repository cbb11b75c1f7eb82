"""Forks that each begin as the process was at one moment."""

from __future__ import annotations

import contextlib
import os
import random
import signal
import stat
import sys
import threading
import warnings
import zlib

from .channel import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def has_children() -> bool:
    try:
        if hasattr(os, "waitid"):
            os.waitid(os.P_ALL, 0, os.WNOHANG | os.WNOWAIT | os.WEXITED)
        else:
            os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def obstacle() -> str:
    """Why a fork of this process would not behave as the process itself."""
    if not hasattr(os, "fork"):
        return "this system cannot fork"
    if threading.active_count() > 1:
        return "importing the tests starts a thread, which a fork would lose"
    return "importing the tests starts a process, which forks would share" if has_children() else ""


class Dice:
    """The global random generators. One that was seeded goes on in a fork; any other starts anew."""

    def __init__(self) -> None:
        self._seeded, seed = False, random.seed

        def noting(a: Any = None, *arguments: Any, **named: Any) -> None:
            self._seeded = a is not None
            seed(a, *arguments, **named)

        random.seed = noting

    @staticmethod
    def _numpy() -> Any:
        return getattr(sys.modules.get("numpy.random.mtrand"), "_rand", None)

    def _numpy_is_seeded(self) -> bool:
        return getattr(getattr(self._numpy(), "_bit_generator", None), "_seed_seq", None) is None

    def seeded_state(self) -> int:
        """Tells apart the states from which a test's draws are foregone."""
        found = hash(random.getstate()[1]) if self._seeded else 0
        if self._numpy() and self._numpy_is_seeded():
            state = self._numpy().get_state()
            found += zlib.crc32(state[1].tobytes()) + state[2]
        return found

    def fork(self) -> int:
        state = random.getstate() if self._seeded else None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of native threads. The unmutated tests show if they matter.
            child = os.fork()
        if not child and state:
            random.setstate(state)
        if not child and self._numpy() and not self._numpy_is_seeded():
            generator = self._numpy()._bit_generator
            generator.state = type(generator)().state
        return child


class ForkPoint:
    def __init__(self, channel: Channel, dice: Dice) -> None:
        self._channel, self._dice = channel, dice
        self._files: list[tuple[int, int, int | None]] = []
        for descriptor in map(int, os.listdir("/dev/fd")):
            with contextlib.suppress(OSError):
                found = os.fstat(descriptor)
                if stat.S_ISREG(found.st_mode):
                    size = None if found.st_nlink else found.st_size
                    self._files.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR), size))

    def rewind(self) -> None:
        """Forks share their open files, positions included."""
        for descriptor, position, size in self._files:
            with contextlib.suppress(OSError):
                os.lseek(descriptor, position, os.SEEK_SET)
                if size is not None:
                    os.ftruncate(descriptor, size)

    def branch(self) -> bool:
        """True in the fork. False here, once the fork and all that it started have ended."""
        self.rewind()
        child = self._dice.fork()
        if not child:
            os.setpgid(0, 0)
            self._channel.owner = os.getpid()
            self._channel.send("forked", pid=os.getpid())
            return True
        status = os.waitpid(child, 0)[1]
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        self._channel.send("ended", pid=child, code=code)
        return False
