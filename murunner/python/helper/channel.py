"""Lines of JSON between a worker and murunner, on a socket that the tests know nothing of."""

from __future__ import annotations

import contextlib
import os
import sys
from json import JSONDecoder, JSONEncoder

# Bound now, since a test may replace them.
from os import _exit, getpid, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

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

    def send(self, kind: str, **fields: object) -> None:
        if getpid() != self.owner:  # A test's own fork has run on into our code.
            _exit(1)
        # The first line end closes whatever a killed process left half written.
        data = ("\n" + _encode({"kind": kind, **fields}) + "\n").encode()
        while data:
            data = data[write(self.descriptor, data) :]

    def receive(self) -> Any:
        """One request is answered before the next is sent, so nothing is read ahead."""
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(read(self.descriptor, 1 << 16))
            if not chunks[-1]:
                _exit(0)
        return _decode(b"".join(chunks).decode())
