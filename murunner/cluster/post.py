"""What runs inside a Dask worker: it keeps the machine's copy of the project, and passes calls to a host."""

import os
import pickle
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from distributed import get_worker
from distributed.worker import WORKER_ANY_RUNNING
from filelock import FileLock

from murunner.cluster.host import PARTING_SECONDS, explained
from murunner.cluster.messages import Arrival, Lost, edition
from murunner.engine.parcel import unpack
from murunner.engine.pool import default_jobs
from murunner.engine.scratch import Scratch, remove, shared_scratch

LEASE_CHECK = 0.2

_posts: dict[str, "Post"] = {}


def serve(lease: str, method: str, message: bytes = b"", slot: int = 0) -> bytes:
    """The one task. Every version must answer "edition" in this way."""
    if method == "edition":
        return edition().encode()
    try:
        answer: object = None
        if method == "arrive":
            post = _posts[lease] = Post(lease, *pickle.loads(message))
            answer = post.arrival
        elif lease not in _posts:  # A new worker has taken the address.
            raise Lost
        elif method == "has_copy":
            answer = _posts[lease].copy.exists()
        elif method == "unpack":
            _posts[lease].unpack(message)
        else:
            return _posts[lease].relay(message, slot)
    except Lost as lost:
        answer = lost
    except Exception as error:
        answer = explained(error)
    return pickle.dumps(answer)


class Post:
    """Lasts while the worker holds the result named `lease`, which Dask drops when its client goes."""

    def __init__(self, lease: str, run: str, jobs: int | None) -> None:
        worker = get_worker()
        self._held = ExitStack()
        self.copy = self._held.enter_context(shared_scratch(run)) / "copy"
        with FileLock(self.copy.with_name("unpacking")):
            if not (token := self.copy.with_name("machine")).exists():
                token.write_text(uuid.uuid4().hex)
        slots = min(worker.state.nthreads, jobs or default_jobs())
        self.arrival = Arrival(str(self.copy), token.read_text(), slots)

        pairs = [socket.socketpair() for _ in range(slots)]
        theirs = [pair[1].fileno() for pair in pairs]
        self._host = subprocess.Popen(
            [sys.executable, "-P", "-m", "murunner.cluster.host", self.copy, *map(str, theirs)],
            stdin=subprocess.PIPE,
            pass_fds=theirs,
            start_new_session=True,  # Ctrl-C at the worker's terminal must leave it time to clear up.
        )
        for _, end in pairs:
            end.close()
        self._ends = [end for end, _ in pairs]
        self._lines = [(Connection(os.dup(end.fileno())), threading.Lock()) for end in self._ends]

        def watch() -> None:
            while lease in worker.data and worker.status in WORKER_ANY_RUNNING:
                time.sleep(LEASE_CHECK)
            del _posts[lease]
            self._close()

        threading.Thread(target=watch, daemon=True).start()

    def unpack(self, packed: bytes) -> None:
        with FileLock(self.copy.with_name("unpacking")):
            if not self.copy.exists():
                remove(draft := self.copy.with_name("draft"))
                unpack(packed, draft)
                draft.rename(self.copy)

    def relay(self, message: bytes, slot: int) -> bytes:
        connection, lock = self._lines[slot]
        try:
            with lock:
                connection.send_bytes(message)
                return connection.recv_bytes()
        except (EOFError, OSError):
            raise Lost from None

    def _close(self) -> None:
        self._held.close()  # First, so that the host sweeps up the copy even if this process is about to end.
        for end in self._ends:
            with end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        try:
            self._host.communicate(timeout=2 * PARTING_SECONDS)
        except subprocess.TimeoutExpired:
            self._host.kill()
            self._host.wait()
        Scratch().close()  # Sweeps up after a host that was killed.
