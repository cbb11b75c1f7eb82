"""The mutants of one pass: which wait, which are out with a worker, and which must be judged alone."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable, Sequence

LOSSES_IN_COMPANY = 2  # A mutant that was on so many dying workers may be what kills them.

Stretch = deque[int]


class Docket:
    """Each judge works through a stretch of neighbours, which share their tests, so it warms up on few.

    One that has none left takes the far half of the longest stretch.
    """

    def __init__(self, positions: Iterable[int], losses: Counter[int]) -> None:
        self.finished = asyncio.Event()
        self._stretches, self._losses = [deque(positions)], losses
        self._unclaimed = self._stretches[0]
        self._suspects: Stretch = deque()
        self._open = len(self._unclaimed)
        self._refilled = asyncio.Event()

    def stretch(self) -> Stretch:
        self._stretches.append(deque())
        return self._stretches[-1]

    async def take(self, own: Stretch, most: int) -> tuple[int, ...]:
        """Fewer towards the end, so that all finish together. Those that were lost come last, one by one."""
        while not own:
            if longest := max(self._stretches, key=len):
                count = len(longest) if longest is self._unclaimed else (len(longest) + 1) // 2
                own.extendleft(longest.pop() for _ in range(count))
            elif self._suspects:
                return (self._suspects.popleft(),)
            else:
                self._refilled.clear()
                await self._refilled.wait()
        return tuple(own.popleft() for _ in range(max(1, min(most, len(own) // 3))))

    def give_back(self, own: Stretch, positions: Sequence[int]) -> None:
        if positions:
            own.extendleft(reversed(positions))
            self._refilled.set()

    def lose(self, positions: Sequence[int], allowed: int) -> list[int]:
        """Gives those that were lost too often to be tried again in this pass."""
        self._losses.update(positions)
        self._suspects.extend(position for position in positions if self._losses[position] < allowed)
        self._refilled.set()
        return [position for position in positions if self._losses[position] >= allowed]

    def settle(self) -> None:
        """One mutant needs nothing more in this pass."""
        self._open -= 1
        if not self._open:
            self.finished.set()
