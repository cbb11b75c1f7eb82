"""The workers of a cluster as they come and go, and work that is given to each of them."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path

from distributed import Client

from murunner.cluster.member import Cargo, Member
from murunner.cluster.messages import Lost
from murunner.errors import BaselineError, MurunnerError, UsageError

CONNECT_SECONDS = 3
ANSWER_SECONDS = 120  # A scheduler that is silent for so long counts as gone.
ROLL_CALL = 0.25
REPLACEMENT_SECONDS = 60.0  # When the last worker goes, its nanny or the batch system gets this long.
FALSE_STARTS = 3


async def connect(address: str) -> Client:
    """TLS is set up by Dask's own configuration."""
    where = {"scheduler_file": address} if os.path.isfile(address) else {"address": address}
    client = None
    try:
        client = Client(**where, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
        await asyncio.wait_for(client, 2 * CONNECT_SECONDS)
        return client
    except Exception as error:  # A bad address, file or certificate each raise something else.
        cause = error.__cause__ or error
        if client:
            with suppress(Exception):
                await client.close(timeout=1)
        raise UsageError(
            f"Cannot reach a Dask scheduler at {address} ({str(cause).rpartition('>: ')[2] or 'no answer'}). "
            "Start one with `dask scheduler`, or check the address and, for tls://, Dask's TLS settings."
        ) from None


class Fleet:
    def __init__(
        self,
        client: Client,
        cargo: Cargo,
        origins: Mapping[str, Path],
        wait: float,
        note: Callable[[str], None],
    ) -> None:
        self.members: dict[str, Member] = {}
        self._client, self._cargo, self._origins, self._wait, self._note = client, cargo, origins, wait, note
        self._unfit: dict[str, MurunnerError] = {}
        self._told: set[str] = set()
        self._most = self._false_starts = 0
        self._lost: set[str] = set()

    async def perform(self, work: Callable[[Member], Awaitable[None]], finished: asyncio.Event) -> None:
        """Give every worker the work, also one that joins meanwhile, until it is finished."""
        tasks: dict[Member, asyncio.Task[None]] = {}
        end, staffed_at = asyncio.ensure_future(finished.wait()), time.monotonic()
        try:
            while not finished.is_set():
                present = await self._call_roll()
                for member in self.members.values():
                    if member not in tasks:
                        tasks[member] = asyncio.create_task(self._attempt(work, member))
                    elif tasks[member].done():
                        tasks[member].result()
                if self.members:
                    staffed_at = time.monotonic()
                elif not finished.is_set():
                    self._check_hope(present, time.monotonic() - staffed_at)
                await asyncio.wait([end], timeout=ROLL_CALL)
            self._false_starts = 0
            self._tell_of_unfit()
        finally:
            for task in (end, *tasks.values()):
                task.cancel()

    def put_first(self, member: Member) -> None:
        """Work is handed out in this order."""
        self.members = dict(sorted(self.members.items(), key=lambda pair: pair[1] is not member))

    async def _call_roll(self) -> set[str]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            present = set(await asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS))
        except (OSError, RuntimeError):
            raise MurunnerError(
                "The connection to the scheduler broke. The verdicts so far are stored, and the same "
                "command resumes."
            ) from None
        for member in [member for address, member in self.members.items() if address not in present]:
            self._lose(member)
        for address in sorted(present - self.members.keys() - self._unfit.keys()):
            self.members[address] = Member(self._client, address, self._cargo)
        self._most = max(self._most, len(present))
        if any(member.description for member in self.members.values()):
            self._false_starts = 0
            self._tell_of_unfit()
        elif self._false_starts > FALSE_STARTS * self._most:
            raise MurunnerError(
                "The workers keep ending before they have run the unmutated tests. Their logs may say why; "
                "too little memory is the usual cause."
            )
        return present

    def _check_hope(self, present: set[str], waited: float) -> None:
        if (unfit := [address for address in self._unfit if address in present]) and not self._lost:
            raise self._blamed(unfit[0])
        if not self._most and waited >= self._wait:
            raise UsageError(
                f"The scheduler has had no worker for {self._wait:g} s. Start some with "
                "`dask worker ADDRESS`, or give them longer with --worker-wait."
            )
        if self._most and waited >= max(self._wait, REPLACEMENT_SECONDS):
            if unfit:
                raise self._blamed(unfit[0])
            raise MurunnerError(
                "All workers have gone. The verdicts so far are stored: start workers, and the same command "
                "resumes."
            )

    async def _attempt(self, work: Callable[[Member], Awaitable[None]], member: Member) -> None:
        try:
            await work(member)
        except Lost:
            self._lose(member)
        except MurunnerError as error:
            machine = member.arrival and member.arrival.machine
            # The other workers of its machine would each take their turn to find the same.
            alike = [m for m in self.members.values() if m.arrival and m.arrival.machine == machine]
            for each in alike if isinstance(error, BaselineError) and not member.description else [member]:
                self._unfit[each.address] = type(error)(self._in_our_terms(str(error), member))
                self._drop(each)

    def _in_our_terms(self, text: str, member: Member) -> str:
        for name, origin in self._origins.items() if member.arrival else ():
            text = text.replace(f"{member.arrival and member.arrival.folder}/{name}", str(origin))
        return text

    def _lose(self, member: Member) -> None:
        if self.members.get(member.address) is member:
            self._false_starts += not member.description
            self._lost.add(member.address)
            self._note(f"Lost the worker {member.address}. What it had not reported is judged again.")
            self._drop(member)

    def _drop(self, member: Member) -> None:
        member.dismiss()
        if self.members.get(member.address) is member:
            del self.members[member.address]

    def _blamed(self, address: str) -> MurunnerError:
        error = self._unfit[address]
        return type(error)(f"The worker {address} cannot judge this project. {error}")

    def _tell_of_unfit(self) -> None:
        """Once for each cause, and only when another worker has done better."""
        for address, error in self._unfit.items():
            if str(error) not in self._told:
                self._told.add(str(error))
                self._note(f"Going on without the worker {address} and any like it. {error}")

    async def close(self) -> None:
        for member in self.members.values():
            member.dismiss()
        with suppress(OSError):
            await self._client.close(timeout=CONNECT_SECONDS)
