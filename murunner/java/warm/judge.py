"""Judging one mutant on a bench: behind its switch if it has one, else compiled alone."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from murunner.engine.options import RunOptions
from murunner.java.failures import kill_reason
from murunner.java.surefire import Case, FailureCounter, Outcome
from murunner.java.warm.bench import Bench
from murunner.java.warm.compiler import Compilers
from murunner.java.warm.controls import Retry
from murunner.java.warm.coverage import Coverage
from murunner.java.warm.effects import Effect
from murunner.java.warm.hearing import Detection, hear
from murunner.java.warm.image import Probed
from murunner.java.warm.launch import Unsupported
from murunner.java.warm.recompile import Change
from murunner.java.warm.shortcut import Ranking, hear_quickly
from murunner.java.warm.trials import Knowledge, Trials, Variant
from murunner.model import Mutant, Status, Verdict, packed

MOST_ATTEMPTS = 20


@dataclass
class Ruling:
    verdict: Verdict
    seeds: set[int] = field(default_factory=set)  # The probes whose tests were selected.
    reached: set[int] = field(default_factory=set)
    rests_on_everything: bool = False
    reusable: bool = True
    is_original: bool = False


class Court:
    """What the judges of a run share."""

    def __init__(self, probed: Probed, coverage: Coverage, knowledge: Knowledge, options: RunOptions) -> None:
        self.image, self.switches, self.switch_probes = probed.image, probed.switches, probed.switch_probes
        self.pins, self.coverage, self.knowledge = probed.pins, coverage, knowledge
        self.timeout, self.fail_fast = options.timeout, not options.counts_failures
        self.ranking = Ranking(coverage)
        cases = [_case(test, False) for test, count in coverage.passed.items() for _ in range(count)]
        skipped = [_case(test, False, Outcome.SKIPPED) for test in coverage.passed]
        self.counter = FailureCounter([*cases, *skipped])

    def selection(self, mutant: Mutant) -> tuple[int, int]:
        """The units that reach a switched mutant, and those of them that it can affect."""
        same, differs = map(self.coverage.of, self.switch_probes(mutant.id))
        # A test that runs differently each time may meet other values the next time.
        return same | differs, differs | (same & self.coverage.of(Effect.CHANCE))

    def reading_class_of(self, mutant: Mutant) -> int:
        return self.coverage.reading_files(self.image, [mutant.place.class_name.replace(".", "/")])


def _case(test: str, is_container: bool, outcome: Outcome = Outcome.PASSED) -> Case:
    class_name, _, method = test.partition("#")
    return Case(class_name, method if is_container else f"{method or 'test'}[]", outcome)


class WarmJudge:
    def __init__(self, court: Court, bench: Bench, compilers: Compilers) -> None:
        self._court, self._bench, self._compilers = court, bench, compilers

    def rule(self, mutant: Mutant, files: Mapping[str, bytes], alone: bool) -> Ruling:
        """Raises Unsupported where only the cold engine can tell."""
        for attempt in range(MOST_ATTEMPTS):
            try:
                ruling = (
                    self._by_switch(mutant, alone, attempt > 0) if mutant.id in self._court.switches else None
                )
                return ruling or self._by_compiling(mutant, files, alone, attempt > 0)
            except Retry:
                pass
            finally:
                self._bench.workspace.restore()
        raise Unsupported("its tests do not behave the same way twice in a worker")

    def _by_switch(self, mutant: Mutant, alone: bool, careful: bool) -> Ruling | None:
        court = self._court
        reaching, affected = court.selection(mutant)
        variant = Variant(court.switches[mutant.id])
        quick = court.fail_fast and not court.coverage.in_initialisers.intersection(
            court.switch_probes(mutant.id)
        )
        on_disk = court.reading_class_of(mutant)
        if on_disk and not court.fail_fast:
            return None
        ruling = self._hear(mutant, variant, affected & ~on_disk, quick, alone, careful, reaching)
        return None if on_disk and not ruling.verdict.status.detected else ruling

    def _by_compiling(self, mutant: Mutant, files: Mapping[str, bytes], alone: bool, careful: bool) -> Ruling:
        court, workspace = self._court, self._bench.workspace
        workspace.hold(files)
        with self._compilers.borrow() as compiler:
            began = time.monotonic()
            change: Change = compiler.call("compile", workspace.root, list(files))
            workspace.adopt(change.files, thoroughly=change.ran_processors)
            seconds = time.monotonic() - began
            if change.error:
                workspace.restore()
                if not compiler.call("compiles_unchanged", workspace.root, list(files)):
                    raise Unsupported("the unmutated file does not compile in a worker")
                workspace.adopt({}, thoroughly=change.ran_processors)
                verdict = Verdict(
                    Status.COMPILE_ERROR, reason=change.error.partition("\n")[0], log=change.error
                )
                return Ruling(verdict, rests_on_everything=True)
        if change.doubt:
            raise Unsupported(change.doubt)
        on_disk = court.coverage.reading_files(court.image, [name for _, name in change.overrides])
        units = court.coverage.of(*change.probes) | on_disk
        variant = Variant(overrides=change.overrides, files=workspace.held)
        ruling = self._hear(mutant, variant, units, False, alone, careful, units)
        ruling.verdict = replace(ruling.verdict, load_seconds=seconds)
        ruling.seeds |= change.probes
        ruling.rests_on_everything |= change.reshapes or bool(on_disk)
        ruling.is_original = not change.overrides
        return ruling

    def _hear(
        self,
        mutant: Mutant,
        variant: Variant,
        units: int,
        quick: bool,
        alone: bool,
        careful: bool,
        reaching: int,
    ) -> Ruling:
        court, hearings, detections = self._court, [], []
        for suite, its_units in court.coverage.suites.items():
            if not units & its_units:
                continue
            hearing = Trials(
                self._bench,
                court.coverage,
                court.knowledge,
                suite,
                variant,
                court.timeout,
                court.fail_fast,
                alone,
                careful,
            )
            hearings.append(hearing)
            ranked = court.ranking.order(mutant.place, units & its_units) if court.fail_fast else []
            if quick and hearing.shares_loader:
                detection = hear_quickly(hearing, ranked)
            else:
                likeliest = sum(1 << number for number in ranked[:3]) if hearing.shares_loader else 0
                detection = hear(hearing, units & its_units, first=likeliest)
            if detection:
                detections.append(detection)
                if court.fail_fast or detection.timeout or detection.crash:
                    break
        verdict = self._verdict(detections, reaching, "\n".join(hearing.log for hearing in hearings))
        for test in verdict.killers[:1]:
            court.ranking.learn(mutant.place, test)
        return Ruling(
            replace(verdict, executed=sum(len(hearing.executed) for hearing in hearings)),
            seeds={probe for hearing in hearings for probe in hearing.consulted},
            reached={probe for hearing in hearings for probe in hearing.hits},
            rests_on_everything=not all(hearing.knows_all_hits for hearing in hearings),
            reusable=not any(hearing.by_chance for hearing in hearings),
        )

    def _verdict(self, detections: Sequence[Detection], reaching: int, output: str) -> Verdict:
        covering = packed(reaching)
        failures = [failure for detection in detections for failure in detection.failures]
        killers = tuple(dict.fromkeys(failure.test for failure in failures))
        log = "\n".join([*(f"{failure.test}\n{failure.trace}" for failure in failures[:5]), output])
        if not detections:
            return Verdict(Status.LIVE if reaching else Status.NO_COVERAGE, covering=covering, log=log)
        last = detections[-1]
        if last.timeout or last.crash:
            status = Status.TIMEOUT if last.timeout else Status.KILLED
            return Verdict(status, 0, 1, last.timeout or last.crash, killers, covering, log)
        fails = self._court.counter.count([_case(f.test, f.is_container, Outcome.FAILED) for f in failures])
        return Verdict(
            Status.KILLED, 0, fails, kill_reason(failures[0].test, failures[0].trace), killers, covering, log
        )

    def close(self) -> None:
        self._bench.discard()
