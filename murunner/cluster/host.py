"""The process that holds a subject for one Dask worker and one run, and ends when its input closes.

In the worker itself, a subject could not be stopped without harm to the runs of other users.
As a program: host FOLDER DESCRIPTOR...
"""

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from filelock import FileLock

from murunner.cluster.messages import Answers, Batch, Portable
from murunner.engine import processes
from murunner.engine.protocol import Crowded, Judge, Judgement, Subject
from murunner.engine.scratch import Scratch
from murunner.engine.secrets import redactor
from murunner.errors import MurunnerError
from murunner.files import digest
from murunner.model import Mutant, Run, Source, Verdict

BATCH_SECONDS = 1.0
PARTING_SECONDS = 5.0
SWEEPS = 20

_ending = threading.Event()


class _Unwatched:
    """Notes reach the client with the subject's description."""

    def stage(self, text: str) -> None: ...
    def note(self, text: str) -> None: ...
    def start(self, total: int, reused: int) -> None: ...
    def judged(self, mutant: Mutant, verdict: Verdict) -> None: ...


class Host:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The workers of a machine take turns, so that the rest find the first one's baseline in the cache.
        self._turn = FileLock(folder.with_name("turn"))
        self._subject: Subject | None = None
        self._mutants: Sequence[Mutant] = ()
        self._judges: dict[tuple[int, bool], Judge] = {}

    @property
    def subject(self) -> Subject:
        assert self._subject
        return self._subject

    def open(self, request: Portable) -> str:
        """Gives a digest of the mutants."""
        self._subject = request.open_at(self._folder, _Unwatched())
        self._turn.acquire()  # Until it is prepared: the baseline may start now.
        self._mutants = self.subject.mutants()
        return digest(*(repr((mutant.id, mutant.edits)) for mutant in self._mutants))

    def catalogue(self) -> tuple[Sequence[Mutant], Mapping[str, Source], Run]:
        return self._mutants, dict(self.subject.sources), self.subject.describe()

    def prepare(self, positions: Sequence[int]) -> Run:
        self.rest()
        self._turn.acquire()
        self.subject.prepare([self._mutants[position] for position in positions])
        self._turn.release(force=True)
        return self.subject.describe()

    def keys(self, positions: Sequence[int]) -> tuple[list[str], Mapping[str, Source], frozenset[str]]:
        keys = [self.subject.key(self._mutants[position]) for position in positions]
        return keys, dict(self.subject.sources), frozenset(self.subject.reliability.flaky)

    def reuse(self, stored: Sequence[tuple[int, str, Judgement]]) -> list[Verdict | None]:
        subject, mutants = self.subject, self._mutants
        return [
            subject.reuse(mutants[position], judgement) if subject.key(mutants[position]) == key else None
            for position, key, judgement in stored
        ]

    def judge(self, batch: Batch) -> Answers:
        subject, mine = self.subject, (threading.get_ident(), batch.reference)
        subject.reliability.flaky.update(batch.flaky)
        if mine not in self._judges:
            self._judges[mine] = subject.reference() if batch.reference else subject.judge()
        began, judgements = time.monotonic(), list[tuple[str, Judgement | None]]()
        for mutant in map(self._mutants.__getitem__, batch.positions):
            try:
                judgements.append((subject.key(mutant), self._judges[mine].judge(mutant, batch.alone)))
            except Crowded:
                judgements.append(("", None))
            if time.monotonic() - began > 2 * BATCH_SECONDS:
                break
        flaky = frozenset(subject.reliability.flaky)
        return Answers(judgements, time.monotonic() - began, flaky, subject.describe().notes)

    def rest(self) -> None:
        while self._judges:
            self._judges.popitem()[1].close()

    def close(self) -> None:
        self.rest()
        if self._subject:
            self._subject.close()


def explained(error: Exception) -> MurunnerError:
    """Call this while handling the error. The client can unpickle only what it has the classes for."""
    if isinstance(error, MurunnerError) and type(error).__module__ == MurunnerError.__module__:
        return error
    plain = isinstance(error, MurunnerError | OSError)
    return MurunnerError(redactor()(str(error) if plain else traceback.format_exc()))


def _serve(host: Host, connection: Connection) -> None:
    with suppress(EOFError, OSError):
        while True:
            method, arguments = pickle.loads(connection.recv_bytes())
            try:
                answer = getattr(host, method)(*arguments)
            except Exception as error:
                answer = explained(error)
            if _ending.is_set():  # What a judge makes of its dying workers is no verdict.
                return
            connection.send_bytes(pickle.dumps(answer))


def _sweep(copy: Path) -> None:
    """It goes unless another worker holds it. One that exits may let go after its pipe has closed."""
    for _ in range(SWEEPS):
        Scratch().close()
        if not copy.parent.exists():
            return
        time.sleep(0.1)


def main(folder: Path, descriptors: Sequence[int]) -> None:
    host, threads = Host(folder), []
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
        threads.append(threading.Thread(target=_serve, args=(host, Connection(descriptor)), daemon=True))
        threads[-1].start()
    while os.read(0, 1):
        pass
    _ending.set()
    with processes.halted():
        try:
            deadline = time.monotonic() + PARTING_SECONDS
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            host.close()
        finally:
            _sweep(folder)
            os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(word) for word in sys.argv[2:]])
