"""A subject that is opened on the workers of a cluster. This machine builds nothing and runs no test."""

import asyncio
import logging
import queue
import threading
import warnings
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from distributed.versions import VersionMismatchWarning

from murunner.cluster.fleet import Fleet, connect
from murunner.cluster.member import Cargo, Member
from murunner.cluster.messages import Portable
from murunner.cluster.rounds import Rounds
from murunner.engine.numbering import renumbering
from murunner.engine.options import RunOptions
from murunner.engine.parcel import Parcel
from murunner.engine.protocol import Judgement, Progress
from murunner.errors import BaselineError, UsageError
from murunner.model import Mutant, Run, Source, Verdict

Result = TypeVar("Result")
IGNORED_NAMED = 5


class ClusterSubject:
    """The first worker that is ready speaks for all: its keys, its order of tests and its mutants count."""

    def __init__(self, parcel: Parcel, request: Portable, options: RunOptions, progress: Progress) -> None:
        assert options.scheduler
        self.root: Path = parcel.root
        self.sources: Mapping[str, Source] = {}
        self._ignored, self._progress = parcel.ignored, progress
        self._run: Run
        self._mutants: Sequence[Mutant] = ()
        self._digest: str | None = None
        self._positions: dict[str, int] = {}
        self._chosen: tuple[int, ...] = ()
        self._keys: dict[int, str] = {}
        self._flaky: set[str] = set()
        self._notes: dict[str, tuple[str, ...]] = {}
        self._renumberings: dict[Member, Callable[[Verdict], Verdict]] = {}

        # What goes wrong is told in our own words, once.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        warnings.filterwarnings("ignore", "Sending large graph")
        cargo = Cargo(parcel.packed(), request, options.jobs)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        client = self._await(connect(options.scheduler))
        self._fleet = Fleet(client, cargo, parcel.origins, options.worker_wait, progress.note)

    def _await(self, work: Coroutine[Any, Any, Result]) -> Result:
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return running.result()
        except BaselineError as error:
            names = ", ".join(self._ignored[:IGNORED_NAMED]) + ", ..." * (len(self._ignored) > IGNORED_NAMED)
            hint = f"\nWhat git ignores did not travel: {names}. If the tests need any, name it with --send."
            raise BaselineError(f"{error}{hint * bool(names)}") from None
        finally:
            running.cancel()

    def _ask(self, ready: Callable[[Member], Awaitable[Any]], *call: Any) -> tuple[Member, Any]:
        """All workers get ready, and the first answers."""

        async def ask() -> tuple[Member, Any]:
            answers: list[tuple[Member, Any]] = []
            finished, turn = asyncio.Event(), asyncio.Lock()

            async def work(member: Member) -> None:
                await ready(member)
                async with turn:
                    if not answers:
                        answers.append((member, await member.call(*call)))
                        finished.set()

            await self._fleet.perform(work, finished)
            self._fleet.put_first(answers[0][0])
            return answers[0]

        return self._await(ask())

    async def _opened(self, member: Member) -> None:
        theirs = await member.opened()
        self._digest = self._digest or theirs
        if theirs != self._digest:
            raise UsageError("It finds other mutants than the first worker. Give all workers the same tools.")

    async def _prepared(self, member: Member) -> None:
        await self._opened(member)
        await member.prepared(self._chosen)

    def mutants(self) -> Sequence[Mutant]:
        self._progress.stage("Opening the project on the cluster")
        _, (mutants, self.sources, self._run) = self._ask(self._opened, "catalogue")
        self._mutants = list(mutants)
        self._positions = {mutant.id: position for position, mutant in enumerate(self._mutants)}
        return self._mutants

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        self._progress.stage("Running the unmutated tests on the cluster")
        self._chosen = tuple(self._positions[mutant.id] for mutant in mutants)
        self._renumberings.clear()
        first, (keys, self.sources, flaky) = self._ask(self._prepared, "keys", self._chosen)
        assert first.description
        self._run, self._keys = first.description, dict(zip(self._chosen, keys, strict=True))
        self._flaky |= flaky
        self._notes = {first.address: self._run.notes}
        for note in self._run.notes:
            self._progress.note(note)

    def describe(self) -> Run:
        notes = [note for notes in list(self._notes.values()) or [self._run.notes] for note in notes]
        return replace(self._run, project=str(self.root), notes=tuple(dict.fromkeys(notes)))

    def key(self, mutant: Mutant) -> str:
        return self._keys[self._positions[mutant.id]]

    def flaky(self) -> frozenset[str]:
        return frozenset(self._flaky)

    def _renumbered(self, member: Member, verdict: Verdict) -> Verdict:
        if member not in self._renumberings:
            assert member.description
            self._renumberings[member] = renumbering(member.description.tests, self._run.tests)
        return self._renumberings[member](verdict)

    def reuse_all(self, stored: Sequence[tuple[Mutant, Judgement]]) -> list[Verdict | None]:
        asked = [(self._positions[mutant.id], self.key(mutant), judgement) for mutant, judgement in stored]
        member, verdicts = self._ask(self._prepared, "reuse", asked)
        return [verdict and self._renumbered(member, verdict) for verdict in verdicts]

    def judge_all(
        self, mutants: Sequence[Mutant], reference: bool
    ) -> Generator[tuple[Mutant, Judgement], None, None]:
        arrived: queue.SimpleQueue[tuple[Mutant, Judgement] | None] = queue.SimpleQueue()

        def deliver(position: int, judgement: Judgement, member: Member, key: str) -> None:
            verdict = self._renumbered(member, judgement.verdict)
            if key and key != self._keys[position]:
                self._progress.note(
                    f"The workers on {member.host} differ from the first in their tools, dependencies or "
                    "environment. Their verdicts count, but are not kept for the next run."
                )
            sound = key == self._keys[position]
            evidence = judgement.evidence if sound else None
            arrived.put((self._mutants[position], replace(judgement, verdict=verdict, evidence=evidence)))

        rounds = Rounds(self._fleet, self._prepared, deliver, self._flaky, self._notes, reference)
        positions = [self._positions[mutant.id] for mutant in mutants]
        running = asyncio.run_coroutine_threadsafe(rounds.judge(positions), self._loop)
        running.add_done_callback(lambda _: arrived.put(None))
        try:
            yield from iter(arrived.get, None)
            running.result()
        finally:
            running.cancel()

    def close(self) -> None:
        self._await(self._fleet.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
