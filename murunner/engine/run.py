"""The stages of a run: choose mutants, run the baseline, reuse what holds, judge the rest, verify."""

import random
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from murunner.engine.options import RunOptions
from murunner.engine.pool import default_jobs, judge_all
from murunner.engine.protocol import Judgement, Progress, Subject
from murunner.engine.store import open_store
from murunner.model import Mutant, Results, Run, Shard, Source, Status, Verdict

Judgements = Generator[tuple[Mutant, Judgement], None, None]


@runtime_checkable
class Remote(Protocol):
    """A subject on other machines, which is asked about many mutants at once. Otherwise as `Subject`."""

    root: Path
    sources: Mapping[str, Source]

    def mutants(self) -> Sequence[Mutant]: ...
    def prepare(self, mutants: Sequence[Mutant]) -> None: ...
    def describe(self) -> Run: ...
    def key(self, mutant: Mutant) -> str: ...
    def flaky(self) -> frozenset[str]: ...
    def reuse_all(self, stored: Sequence[tuple[Mutant, Judgement]]) -> list[Verdict | None]: ...
    def judge_all(self, mutants: Sequence[Mutant], reference: bool) -> Judgements: ...
    def close(self) -> None: ...


Opened = Subject | Remote


@dataclass(frozen=True)
class _Here:
    subject: Subject
    jobs: int | None

    def flaky(self) -> frozenset[str]:
        return frozenset(self.subject.reliability.flaky)

    def reuse_all(self, stored: Sequence[tuple[Mutant, Judgement]]) -> list[Verdict | None]:
        return [self.subject.reuse(mutant, judgement) for mutant, judgement in stored]

    def judge_all(self, mutants: Sequence[Mutant], reference: bool) -> Judgements:
        jobs = self.jobs or default_jobs(self.subject.tests_wait())
        has_relief = not (self.jobs or reference) and self.subject.judges_are_light()
        relief = max(0, default_jobs(tests_wait=True) - jobs) * has_relief
        return judge_all(mutants, self.subject.reference if reference else self.subject.judge, jobs, relief)


def choose(subject: Opened, options: RunOptions) -> list[Mutant]:
    mutants = list(subject.mutants())
    if options.since:
        from murunner.engine.since import changed_only

        mutants = list(changed_only(mutants, subject.sources, subject.root, options.since))
    return mutants if options.sample is None else _sample(mutants, options.sample, options.seed)


def _sample(mutants: Sequence[Mutant], size: int, seed: int) -> list[Mutant]:
    positions = random.Random(seed).sample(range(len(mutants)), min(size, len(mutants)))
    return [mutants[position] for position in sorted(positions)]


def run(
    subject: Opened,
    mutants: Sequence[Mutant],
    out: Path,
    options: RunOptions,
    progress: Progress,
    shard: Shard | None = None,
) -> Results:
    judges = subject if isinstance(subject, Remote) else _Here(subject, options.jobs)
    with open_store(out) as store:
        if mutants:
            subject.prepare(mutants)
        keys = {mutant.id: subject.key(mutant) for mutant in mutants}
        stored = [(m, found) for m in mutants if options.use_cache and (found := store.lookup(keys[m.id]))]
        reused = [
            (mutant, keys[mutant.id], replace(found, verdict=verdict))
            for (mutant, found), verdict in zip(
                stored, judges.reuse_all(stored) if stored else (), strict=True
            )
            if verdict
        ]
        store.begin(replace(subject.describe(), shard=shard), subject.sources, mutants)
        store.record(reused)
        verdicts = {mutant.id: judgement.verdict for mutant, _, judgement in reused}

        pending = [mutant for mutant in mutants if mutant.id not in verdicts]
        if options.shuffle:
            random.Random(options.seed).shuffle(pending)
        if mutants:
            progress.start(len(mutants), len(reused))
        flaky = judges.flaky() if pending else frozenset()
        while pending:
            with closing(judges.judge_all(pending, reference=False)) as judgements:
                for mutant, judgement in judgements:
                    store.record([(mutant, keys[mutant.id], judgement)])
                    # At once, since an interrupted run would forget that they are flaky.
                    if (known := judges.flaky()) != flaky or not known.isdisjoint(judgement.verdict.killers):
                        store.forget_kills(flaky := known)
                    if mutant.id not in verdicts:
                        progress.judged(mutant, judgement.verdict)
                    verdicts[mutant.id] = judgement.verdict
            # A test may turn out to be flaky only after it has killed.
            pending = [mutant for mutant in mutants if not flaky.isdisjoint(verdicts[mutant.id].killers)]

        results = store.results()
        assert results
        if checked := _sample(results.mutants, options.verify, options.seed):
            progress.stage(f"Verifying {len(checked)} verdicts on the cold engine")
            differing = 0
            with closing(judges.judge_all(checked, reference=True)) as judgements:
                for mutant, judgement in judgements:
                    if difference := _difference(verdicts[mutant.id], judgement.verdict):
                        store.record([(mutant, keys[mutant.id], Judgement(difference))])
                        progress.note(f"{mutant.id}: {difference.reason}")
                        differing += 1
            progress.note(f"The cold engine agrees on {len(checked) - differing} of {len(checked)} verdicts.")
        shard = shard and replace(shard, flaky=tuple(sorted(judges.flaky())), finished=True)
        store.describe(replace(subject.describe(), shard=shard))
        results = store.results()
        assert results
        return results


def _difference(ours: Verdict, clean: Verdict) -> Verdict | None:
    same_counts = ours.status is not clean.status or (ours.tests, ours.fails) == (clean.tests, clean.fails)
    if ours.status.agrees_with(clean.status) and same_counts:
        return None
    said = [f"{verdict.status} ({verdict.fails} of {verdict.tests} failed)" for verdict in (ours, clean)]
    reason = f"judged {said[0]}, but a clean build gives {said[1]}"
    return Verdict(Status.ERROR, reason=reason, log=f"{ours.log}\n--- the clean build ---\n{clean.log}")
