"""Lines of JSON between a worker and murunner, on a socket that the tests know nothing of."""

from __future__ import annotations

import contextlib
import mmap
import os
import sys
from json import JSONDecoder, JSONEncoder

# Bound now, since a test may replace them.
from os import _exit, getpid, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

ROOM = 1 << 14
_encode, _decode = JSONEncoder().encode, JSONDecoder().decode


def leave(code: int = 0) -> NoReturn:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
    _exit(code)


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.owner = descriptor, getpid()
        os.set_inheritable(descriptor, False)
        # All forks share these, so that what a killed one has put off goes out with its parent's message.
        self._put_off, self._filled = mmap.mmap(-1, ROOM), memoryview(mmap.mmap(-1, 4)).cast("I")

    def _line(self, kind: str, fields: dict[str, object]) -> bytes:
        if getpid() != self.owner:  # A test's own fork has run on into our code.
            _exit(1)
        # The first line end closes whatever a killed process left half written.
        return ("\n" + _encode({"kind": kind, **fields}) + "\n").encode()

    def send(self, kind: str, **fields: object) -> None:
        data = self._put_off[: self._filled[0]] + self._line(kind, fields)
        while data:
            data = data[write(self.descriptor, data) :]
        self._filled[0] = 0

    def send_later(self, kind: str, **fields: object) -> None:
        """To wake murunner costs more than a quick test does."""
        line, start = self._line(kind, fields), self._filled[0]
        if start + len(line) > ROOM:
            self.send(kind, **fields)
        else:
            self._put_off[start : start + len(line)] = line
            self._filled[0] = start + len(line)

    def receive(self) -> Any:
        """One request is answered before the next is sent, so nothing is read ahead."""
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(read(self.descriptor, 1 << 16))
            if not chunks[-1]:
                _exit(0)
        return _decode(b"".join(chunks).decode())
