"""A Java project and its mutants, as the engine sees them."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import msgspec

from murunner.engine.notes import Notes
from murunner.engine.options import Engine, Generated, RunOptions, Supplied
from murunner.engine.pool import default_jobs
from murunner.engine.protocol import Judge, Judgement, Progress
from murunner.engine.scratch import Scratch
from murunner.engine.secrets import discreetly, redactor
from murunner.errors import UsageError
from murunner.files import digest
from murunner.java.baseline import check_baseline
from murunner.java.build import Build
from murunner.java.builder import Built, setting_digest
from murunner.java.cold import ColdEngine
from murunner.java.derivation import derive_build
from murunner.java.generation import Generations
from murunner.java.jdk import find_jdk
from murunner.java.judging import Context, JavaJudge
from murunner.java.maven import ASM, find_maven
from murunner.java.maven_run import MavenRun
from murunner.java.mutant_files import read_mutants
from murunner.java.options import JavaOptions
from murunner.java.project import Scope, open_project
from murunner.java.test_choice import resolve
from murunner.java.warm.compiler import Compilers
from murunner.java.warm.engine import WarmEngine, check_supported
from murunner.java.warm.evidence import Evidence
from murunner.java.warm.launch import Unsupported
from murunner.java.warm.trials import Knowledge
from murunner.model import Mutant, Run, Source, Verdict, packed


class JavaSubject:
    def __init__(
        self,
        java: JavaOptions,
        mutants: Supplied | Generated,
        options: RunOptions,
        progress: Progress,
        leave_out: tuple[Path, ...] = (),
    ) -> None:
        self._wanted, self._options, self._progress = mutants, options, progress
        self._project = open_project(
            java, [*leave_out, *([mutants.folder] if isinstance(mutants, Supplied) else [])]
        )
        self._scope = Scope(self._project, java)
        self._sources: dict[str, Source] = {}
        self._supplied: list[Mutant] = []
        if isinstance(mutants, Supplied):
            self._supplied, originals = read_mutants(mutants.folder, self._project, self._scope)
            self._sources = {path: Source(content, "utf-8") for path, content in originals.items()}
        else:
            from murunner.java.operators import select

            select(mutants.operators)
        jdk, maven = find_jdk(), find_maven(self.root, java.maven_home, java.maven_arguments)
        self._run = MavenRun(
            self._project, maven, jdk, resolve(java.tests, self._project), self._tested_module(java)
        )
        self._redact = redactor(maven.credentials(self.root))
        self._closing = contextlib.ExitStack()
        self._notes = Notes(progress, self._redact)
        self.reliability = Knowledge()
        self._generations: Generations | None = None
        self._warm: WarmEngine | None = None
        self._baseline = 0, 0.0  # Its tests, and their seconds.

    def _tested_module(self, java: JavaOptions) -> str | None:
        """Precompiled tests run in one module: the one named, else that of the mutants."""
        if self._project.compiled_tests is None:
            return None
        modules = {self._project.module_of(path) for path in self._sources}
        if len(modules) > 1:
            raise UsageError(
                "The mutants are in several modules. Judge compiled tests one -module at a time."
            )
        return modules.pop() if modules else self._scope.module

    @property
    def root(self) -> Path:
        return self._project.root

    @property
    def sources(self) -> Mapping[str, Source]:
        return self._sources

    @cached_property
    def _scratch(self) -> Scratch:
        return self._closing.enter_context(contextlib.closing(Scratch()))

    @cached_property
    def _compilers(self) -> Compilers:
        most = ((self._options.jobs or default_jobs()) + 1) // 2
        needs_asm = self._options.engine is not Engine.COLD
        compilers = Compilers(
            self._run.jdk, lambda: self._run.maven.jars(*ASM) if needs_asm else [], most, self._scratch.folder
        )
        return self._closing.enter_context(contextlib.closing(compilers))

    def _build(self, with_tests: bool) -> tuple[Built, Build]:
        built = Built(self._run, self._scratch, with_tests, self._options)
        self._closing.callback(built.close)
        build = built.load()
        if not build and self._options.engine is not Engine.COLD:
            build = derive_build(built, self._project, self._scratch, self._compilers)
        build = build or self._ask_maven(built, with_tests)
        self._compilers.open(build, built.tree)
        return built, build

    def _ask_maven(self, built: Built, with_tests: bool) -> Build:
        self._progress.stage("Building the project" + " and running its tests" * with_tests)
        with discreetly(self._redact):
            return built.make()

    @cached_property
    def _tested(self) -> tuple[Built, Build]:
        return self._build(with_tests=True)

    def mutants(self) -> Sequence[Mutant]:
        if isinstance(self._wanted, Supplied):
            return self._supplied
        built, build = self._build(with_tests=False) if self._wanted.only_listed else self._tested
        self._progress.stage("Generating mutants")
        self._generations = Generations(
            self._project, built, build, self._scratch, replace(self._wanted, only_listed=False)
        )
        paths = [
            path for path in self._project.snapshot.files if path.endswith(".java") and path in self._scope
        ]
        mutants = self._generations.load(self._compilers, paths)
        self._sources = self._generations.sources
        for problem in self._generations.problems:
            self._notes.add(problem)
        return mutants

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        built, build = self._tested
        if built.is_unconfirmed:
            self._confirm(built, build, mutants)
            built, build = self._tested
        with discreetly(self._redact):
            baseline = check_baseline(build, self._run.named, self._options.skip_failing)
        self._baseline = baseline.tests, build.wall
        self._notes.leave_out(baseline.failing)
        self.reliability.flaky |= baseline.flaky
        self.reliability.failing |= baseline.failing
        for path, source in self._sources.items():
            steps = [step for step in build.steps if path in step.sources] or build.steps
            self._sources[path] = replace(source, encoding=steps[0].encoding if steps else source.encoding)
        cold = ColdEngine(
            self._run, build, self._scratch, self._options.timeout, self.reliability, self._notes.add
        )
        if self._options.engine is not Engine.COLD and not self._warm:
            self._go_warm(built, build, mutants)
        snapshot, options = self._project.snapshot, self._options
        self._context = Context(
            sources=self._sources,
            cold=cold,
            tests=baseline.tests,
            are_generated=isinstance(self._wanted, Generated),
            counts_failures=options.counts_failures,
            project_digest=digest(repr(snapshot.files)),
            redact=self._redact,
            note=self._notes.add,
        )
        compiled = {path for step in build.steps for path in step.sources}
        self._setting = digest(
            setting_digest(self._run),
            repr({path: value for path, value in snapshot.files.items() if path not in compiled}),
            repr(
                [
                    sorted(facts[2] for facts in build.outside.values()),
                    sorted(v for v in build.variables.items() if v[1]),
                ]
            ),
            repr((options.timeout, options.fail_fast, options.matrix, sorted(baseline.failing))),
            self._warm.registrar.shared_digest({build.relative(s.output) for s in build.steps if s.for_tests})
            if self._warm
            else "",
        )

    def _confirm(self, built: Built, build: Build, mutants: Sequence[Mutant]) -> None:
        """A derived build stands only if its tests have the outcomes that they had. Else Maven decides."""
        try:
            self._start_warm(built, build, mutants)
            built.confirm()
        except Unsupported:
            self._tested = built, self._ask_maven(built, with_tests=True)
            self._compilers.open(self._tested[1], built.tree)
            self.mutants()

    def _start_warm(self, built: Built, build: Build, mutants: Sequence[Mutant]) -> None:
        warm = WarmEngine(self._run, built, build, self._scratch, self._compilers, self._options)
        with contextlib.ExitStack() as closing:
            closing.callback(warm.close)
            check_supported(build, self._run.jdk)
            warm.prepare(mutants, self._generations, self.reliability, self._progress)
            self._closing.push(closing.pop_all())
        self._warm = warm
        for note in warm.notes():
            self._notes.add(note)

    def _go_warm(self, built: Built, build: Build, mutants: Sequence[Mutant]) -> None:
        try:
            self._start_warm(built, build, mutants)
        except (Unsupported, UsageError) as reason:
            self._notes.go_cold(self._options.engine, str(reason))

    def anticipate(self) -> None:
        """Nothing: Maven keeps the cores busy by itself."""

    def judges_are_light(self) -> bool:
        return False

    def tests_wait(self) -> bool:
        return False  # The build does not time the tests' waiting.

    def describe(self) -> Run:
        notes = (*self._notes.given, *self.reliability.notes())
        tests = tuple(unit.name for unit in self._warm.court.coverage.units) if self._warm else ()
        command = "run" if isinstance(self._wanted, Supplied) else "mutate"
        run = Run(command, "java", str(self.root), tests, self._options.matrix, notes, *self._baseline)
        return replace(run, generation_seconds=self._generations.seconds) if self._generations else run

    def key(self, mutant: Mutant) -> str:
        if pin := self._warm and self._warm.court.pins.get(mutant.id):
            # So it outlives changes elsewhere in its file.
            content = [mutant.id, pin, repr([edit.replacement for edit in mutant.edits])]
        else:
            files = self._project.snapshot.files
            content = [
                repr([(edit, files.get(edit.path)) for edit in mutant.edits]),
                type(self._wanted).__name__,
            ]
        return digest(self._setting, *content)

    def reuse(self, mutant: Mutant, stored: Judgement) -> Verdict | None:
        evidence, verdict = msgspec.msgpack.decode(stored.evidence or b"", type=Evidence), stored.verdict
        if not self.reliability.flaky.isdisjoint(verdict.killers):
            return None
        if evidence.project:
            return verdict if evidence.project == self._context.project_digest else None
        covering = self._warm.registrar.covering_if_valid(mutant, evidence) if self._warm else None
        if covering is None:
            if self._warm and verdict.killers:
                self._warm.court.ranking.learn(mutant.place, verdict.killers[0])
            return None
        return replace(verdict, tests=self._context.tests, covering=packed(covering))

    def judge(self) -> Judge:
        return JavaJudge(self._context, self._warm)

    def reference(self) -> Judge:
        return JavaJudge(self._context, None)

    def close(self) -> None:
        self._closing.close()
