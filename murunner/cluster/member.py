"""One Dask worker, as the client sees it: how it is made ready, and how it is called."""

import asyncio
import operator
import pickle
import pkgutil
import uuid
from collections import defaultdict
from collections.abc import Awaitable
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, Future, KilledWorker

from murunner.cluster.messages import Arrival, Lost, Portable, edition
from murunner.errors import UsageError
from murunner.model import Run

ENTRY = "murunner.cluster.post:serve"


class Cargo:
    """What every worker of a run needs."""

    def __init__(self, packed: bytes, request: Portable, jobs: int | None) -> None:
        self.packed, self.request, self.jobs = packed, request, jobs
        self.run = uuid.uuid4().hex
        self.machines: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._uploading = asyncio.Lock()
        self._uploaded: Future[bytes] | None = None

    async def uploaded(self, client: Client, address: str) -> "Future[bytes]":
        """It leaves the client once. The other machines get it from a worker."""
        async with self._uploading:
            if not (self._uploaded and self._uploaded.status == "finished"):
                self._uploaded = await client.scatter(self.packed, [address], direct=False, hash=False)
            assert self._uploaded
            return self._uploaded


class Member:
    def __init__(self, client: Client, address: str, cargo: Cargo) -> None:
        self.address = address
        self.host = address.rpartition(":")[0]
        self.arrival: Arrival | None = None
        self.description: Run | None = None  # Once it is prepared.
        self._client, self._cargo = client, cargo
        self._gone: asyncio.Future[None] = asyncio.Future()
        self._name = f"murunner-lease-{uuid.uuid4().hex}"
        # Only the standard library is named in tasks. The worker serves us while it holds this result.
        self._lease = self._submit(pkgutil.resolve_name, ENTRY, key=self._name)
        self._opening = _in_background(self._open())
        self._preparing: tuple[tuple[int, ...], asyncio.Future[None]] | None = None

    def _submit(self, *call: Any, key: str) -> "Future[Any]":
        return self._client.submit(*call, key=key, workers=[self.address], allow_other_workers=False)

    async def _unless_gone(self, work: Awaitable[Any]) -> Any:
        """Dask would wait for ever for a worker of this address."""
        task = _in_background(work)
        try:
            await asyncio.wait([task, self._gone], return_when=asyncio.FIRST_COMPLETED)
            if self._gone.done() or task.cancelled():
                raise Lost
            return task.result()
        except (KilledWorker, CancelledError, OSError):
            raise Lost from None
        finally:
            task.cancel()

    async def _send(self, method: str, message: object = b"", slot: int = 0) -> Any:
        if self._gone.done():
            raise Lost
        key = f"murunner-{method}-{uuid.uuid4().hex}"
        task = self._submit(operator.call, self._lease, self._name, method, message, slot, key=key)
        try:
            answer = await self._unless_gone(task)
        finally:
            task.release()
        if method == "edition":
            return answer.decode()
        if isinstance(answer := pickle.loads(answer), Exception):
            raise answer
        return answer

    async def call(self, method: str, *arguments: object, slot: int = 0) -> Any:
        """A method of its Host."""
        return await self._send(method, pickle.dumps((method, arguments)), slot)

    async def _open(self) -> str:
        try:
            theirs = await self._send("edition")
        except ImportError:
            theirs = "no murunner"
        if theirs != edition():
            raise UsageError(
                f"It has {theirs}, and this is {edition()}. Install the same there, and start it again."
            )
        cargo = self._cargo
        self.arrival = arrival = await self._send("arrive", pickle.dumps((cargo.run, cargo.jobs)))
        async with cargo.machines[arrival.machine]:
            if not await self._send("has_copy"):
                await self._send(
                    "unpack", await self._unless_gone(cargo.uploaded(self._client, self.address))
                )
        return str(await self.call("open", cargo.request))

    async def opened(self) -> str:
        """Gives a digest of its mutants."""
        return str(await asyncio.shield(self._opening))

    async def prepared(self, positions: tuple[int, ...]) -> None:
        async def prepare() -> None:
            self.description = await self.call("prepare", positions)

        await self._settled()
        if not self._preparing or self._preparing[0] is not positions:
            self._preparing = positions, _in_background(prepare())
        await self._settled()

    async def _settled(self) -> None:
        await self.opened()
        if self._preparing:
            await asyncio.shield(self._preparing[1])

    def dismiss(self) -> None:
        if not self._gone.done():
            self._gone.set_result(None)
            self._lease.release()


def _in_background(work: Awaitable[Any]) -> "asyncio.Future[Any]":
    """Nobody may be waiting any more when it fails."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
