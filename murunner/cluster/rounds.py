"""Judging a list of mutants in batches, so that each gets one verdict whichever workers come and go."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from murunner.cluster.docket import LOSSES_IN_COMPANY, Docket
from murunner.cluster.fleet import Fleet
from murunner.cluster.host import BATCH_SECONDS
from murunner.cluster.member import Member
from murunner.cluster.messages import Answers, Batch, Lost
from murunner.engine.protocol import Judgement
from murunner.errors import MurunnerError
from murunner.model import Status, Verdict

DEADLY = Judgement(
    Verdict(
        Status.ERROR,
        reason=f"its worker ended each of the {LOSSES_IN_COMPANY + 1} times that it was judged",
        log="The mutant may end the worker, or take all its memory. Judge it without --scheduler.",
    )
)


@dataclass
class Rounds:
    fleet: Fleet
    ready: Callable[[Member], Awaitable[None]]
    deliver: Callable[[int, Judgement, Member, str], None]  # With its position, its worker and the key there.
    flaky: set[str]
    notes: dict[str, tuple[str, ...]]  # The latest of each worker.
    reference: bool
    _losses: Counter[int] = field(default_factory=Counter)
    _crowded: list[int] = field(default_factory=list)

    async def judge(self, positions: Sequence[int]) -> None:
        together = Docket(positions, self._losses)

        async def in_company(member: Member) -> None:
            await self.ready(member)
            slots = range(member.arrival.slots if member.arrival else 0)
            lanes = [asyncio.create_task(self._lane(together, member, slot, False)) for slot in slots]
            try:
                await asyncio.gather(*lanes)
            finally:
                for lane in lanes:
                    lane.cancel()

        await self.fleet.perform(in_company, together.finished)
        if not self._crowded:
            return
        apart, hosts = Docket(self._crowded, self._losses), defaultdict[str, asyncio.Lock](asyncio.Lock)

        async def rest(member: Member) -> None:
            await self.ready(member)
            await member.call("rest")

        async def alone(member: Member) -> None:
            async with hosts[member.host]:
                neighbours = [other for other in self.fleet.members.values() if other.host == member.host]
                await asyncio.gather(*map(rest, neighbours), return_exceptions=True)
                await self.ready(member)
                await self._lane(apart, member, 0, True)

        await self.fleet.perform(alone, apart.finished)

    async def _lane(self, docket: Docket, member: Member, slot: int, alone: bool) -> None:
        own, size = docket.stretch(), 1
        while True:
            positions = await docket.take(own, size)
            try:
                batch = Batch(positions, alone, self.reference, frozenset(self.flaky))
                answers: Answers = await member.call("judge", batch, slot=slot)
            except MurunnerError:
                docket.give_back(own, positions)
                raise
            except (Lost, asyncio.CancelledError):  # Cancelled: another lane saw the worker go first.
                for position in docket.lose(positions, LOSSES_IN_COMPANY + alone):
                    self._settle(docket, position, DEADLY if alone else None, member, "")
                raise
            self.flaky |= answers.flaky
            self.notes[member.address] = answers.notes
            done = len(answers.judgements)
            docket.give_back(own, positions[done:])
            for position, (key, judgement) in zip(positions, answers.judgements, strict=False):
                self._settle(docket, position, judgement, member, key)
            size = max(1, min(4 * size, int(BATCH_SECONDS * done / (answers.seconds + 1e-6))))

    def _settle(
        self, docket: Docket, position: int, judgement: Judgement | None, member: Member, key: str
    ) -> None:
        if judgement:
            self.deliver(position, judgement, member, key)
        else:
            self._crowded.append(position)
        docket.settle()
