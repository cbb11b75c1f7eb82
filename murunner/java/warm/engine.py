"""Setting the warm engine up for one build: instrumented classes, schemata, the survey, and benches."""

import contextlib
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from murunner.engine.options import RunOptions
from murunner.engine.protocol import Progress
from murunner.engine.scratch import Scratch
from murunner.engine.worker import WorkerDied, WorkerFailed
from murunner.files import digest
from murunner.java.build import Build
from murunner.java.builder import SURVEYED, Built
from murunner.java.generation import Generations
from murunner.java.jdk import OLDEST_FOR_JPYPE, Jdk, jdk_at
from murunner.java.maven_run import MavenRun
from murunner.java.warm.bench import Bench, Layout, Mode
from murunner.java.warm.compiler import Compilers
from murunner.java.warm.evidence import Registrar
from murunner.java.warm.image import Probed
from murunner.java.warm.judge import Court, WarmJudge
from murunner.java.warm.launch import Launch, Unsupported, plan_launch
from murunner.java.warm.messages import Trial
from murunner.java.warm.resurvey import resurvey
from murunner.java.warm.survey import Survey, survey
from murunner.java.warm.trials import Knowledge
from murunner.model import Mutant


def check_supported(build: Build, jdk: Jdk) -> None:
    for home in {suite.home for suite in build.suites}:
        if (version := jdk_at(Path(home)).version) < OLDEST_FOR_JPYPE:
            raise Unsupported(
                f"its tests run on JDK {version}, and workers need JDK {OLDEST_FOR_JPYPE} or later"
            )
    if not build.steps:
        raise Unsupported("it does not compile with maven-compiler-plugin 2 or 3")
    for step in build.steps:
        if step.compiler != "javac":
            raise Unsupported(f"it compiles with {step.compiler}, not javac")
        if step.executable not in ("", "javac") and Path(step.executable).resolve().parent.parent != jdk.home:
            raise Unsupported(
                f"it compiles with another JDK than Maven's; point JAVA_HOME at that of {step.executable}"
            )
    if build.rewritten:
        raise Unsupported(f"a plugin changes {build.rewritten[0]} after javac has written it")


@dataclass(frozen=True)
class Prepared:
    probed: Probed
    survey: Survey


def _prepared_in(folder: Path) -> Prepared:
    return msgspec.msgpack.decode((folder / "prepared").read_bytes(), type=Prepared)


class WarmEngine:
    def __init__(
        self,
        run: MavenRun,
        built: Built,
        build: Build,
        scratch: Scratch,
        compilers: Compilers,
        options: RunOptions,
    ) -> None:
        self._run, self._built, self._build, self._scratch = run, built, build, scratch
        self._compilers, self._options = compilers, options
        self._spare: list[Bench] = []
        self._launches: tuple[Launch, ...] = ()
        self._lock = threading.Lock()

    def prepare(
        self,
        mutants: Sequence[Mutant],
        generations: Generations | None,
        knowledge: Knowledge,
        progress: Progress,
    ) -> None:
        ids = [mutant.id for mutant in mutants] if generations else []
        self._folder = self._built.folder / f"{SURVEYED}{digest(*ids)}"
        if not self._folder.exists():
            progress.stage("Measuring coverage")
            with tempfile.TemporaryDirectory(dir=self._built.folder) as temporary:
                draft = Path(temporary, "draft")
                draft.mkdir()
                try:
                    prepared = self._measure(draft, generations, mutants if generations else ())
                except (WorkerDied, WorkerFailed) as failure:
                    raise Unsupported(
                        f"a worker cannot run it: {str(failure).strip().splitlines()[-1]}"
                    ) from failure
                (draft / "prepared").write_bytes(msgspec.msgpack.encode(prepared))
                with contextlib.suppress(OSError):  # Another run got there first.
                    draft.rename(self._folder)
        self._prepared = prepared = _prepared_in(self._folder)
        self._compilers.open(self._build, self._built.tree, prepared.probed.image)
        knowledge.flaky |= prepared.survey.flaky
        knowledge.failing |= prepared.survey.failing
        self.court = Court(prepared.probed, prepared.survey.coverage, knowledge, self._options)
        self.registrar = Registrar(self.court)
        for bench in self._spare:
            bench.carry_on(self._layout(prepared.probed, self._folder), tuple(self.court.coverage.watched))

    def _measure(self, folder: Path, generations: Generations | None, mutants: Sequence[Mutant]) -> Prepared:
        numbers = {mutant.id: number for number, mutant in enumerate(mutants)}
        self._compilers.start_one()
        self._plan_launches()
        with self._compilers.borrow() as compiler:
            image = compiler.call("read_image")
            schemata, switched = generations.schemata(compiler, numbers) if generations else ({}, frozenset())
            compiler.call("write_archives", folder, schemata)
        pins = {id_: pin for id_, pin in generations.pins.items() if id_ in switched} if generations else {}
        probed = Probed(image, {id_: number for id_, number in numbers.items() if id_ in switched}, pins)
        modes = [Mode() for _ in self._build.suites]
        bench = self._bench(self._layout(probed, folder), modes, tuple(range(len(image.probes))))
        self._spare.append(bench)
        found = None
        if earlier := self._built.earlier():
            then = _prepared_in(earlier[0])
            trials = msgspec.msgpack.decode((earlier[0] / "trials").read_bytes(), type=list[Trial])
            found = resurvey(bench, self._build, mutants, probed, then.probed, then.survey, trials)
        if not found and self._built.is_unconfirmed:
            raise Unsupported("its tests have other outcomes since the last edit")
        result, trials = found or survey(bench, self._build, image)
        (folder / "trials").write_bytes(msgspec.msgpack.encode([replace(t, encoded=b"") for t in trials]))
        return Prepared(probed, result)

    def _plan_launches(self) -> tuple[Launch, ...]:
        run, build = self._run, self._build
        with self._lock:
            verify = run.project.compiled_tests is not None
            self._launches = self._launches or tuple(
                plan_launch(s, build, run.maven, run.named, verify) for s in build.suites
            )
            return self._launches

    def _layout(self, probed: Probed, archives: Path) -> Layout:
        return Layout(
            self._build,
            self._built.tree,
            probed.image,
            archives,
            self._plan_launches(),
            max(probed.switches.values(), default=-1) + 1,
        )

    def _bench(self, layout: Layout, modes: list[Mode], watched: tuple[int, ...]) -> Bench:
        return Bench(layout, self._scratch.workspace(self._run.project.root.name), modes, watched)

    def notes(self) -> Iterator[str]:
        for mode in self._prepared.survey.modes:
            if mode.system_loader:
                yield "Each mutant gets a new JVM, as the tests need the module path or the system loader."
            if mode.one_launch:
                yield "A mutant meets all tests or none, as they pass only when they are launched together."
            if mode.confinement.note:
                yield mode.confinement.note

    def judge(self) -> WarmJudge:
        if not self._prepared.probed.switches:
            self._compilers.start_one()
        try:
            bench = self._spare.pop()
        except IndexError:
            layout = self._layout(self._prepared.probed, self._folder)
            bench = self._bench(layout, self._prepared.survey.modes, tuple(self.court.coverage.watched))
            bench.host(0)
        return WarmJudge(self.court, bench, self._compilers)

    def close(self) -> None:
        for bench in self._spare:
            bench.close()
