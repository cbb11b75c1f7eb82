"""The mutants of one pass: which wait, which are out with a worker, and which must be judged alone."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable, Sequence

LOSSES_IN_COMPANY = 2  # A mutant that was on so many dying workers may be what kills them.


class Docket:
    def __init__(self, positions: Iterable[int], losses: Counter[int]) -> None:
        self.finished = asyncio.Event()
        self._waiting, self._losses = deque(positions), losses
        self._open = len(self._waiting)
        self._refilled = asyncio.Event()

    async def take(self, most: int, slots: int) -> tuple[int, ...]:
        """Neighbours, which share their killers; fewer towards the end, so that all finish together."""
        while not self._waiting:
            self._refilled.clear()
            await self._refilled.wait()
        size = min(most, len(self._waiting) // (2 * slots))
        batch = [self._waiting.popleft()]
        while len(batch) < size and not (self._losses[batch[0]] or self._losses[self._waiting[0]]):
            batch.append(self._waiting.popleft())
        return tuple(batch)

    def give_back(self, positions: Sequence[int]) -> None:
        self._waiting.extendleft(reversed(positions))
        self._refilled.set()

    def lose(self, positions: Sequence[int], allowed: int) -> list[int]:
        """They come again last, one by one. Gives those that were lost too often for that."""
        self._losses.update(positions)
        self._waiting.extend(position for position in positions if self._losses[position] < allowed)
        self._refilled.set()
        return [position for position in positions if self._losses[position] >= allowed]

    def settle(self) -> None:
        """One mutant needs nothing more in this pass."""
        self._open -= 1
        if not self._open:
            self.finished.set()
