"""A Python project and its mutants, as the engine sees them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import msgspec

from murunner.engine import processes
from murunner.engine.notes import Notes
from murunner.engine.options import Engine, Generated, RunOptions, Supplied
from murunner.engine.protocol import Judge, Judgement, Progress
from murunner.engine.secrets import discreetly, redactor
from murunner.errors import BaselineError, UsageError
from murunner.files import digest, own_digest
from murunner.model import Mutant, Run, Source, Verdict, packed
from murunner.phrases import some_of
from murunner.python import generation, mutant_files
from murunner.python.baseline import Baseline, load_baseline, quick_baseline
from murunner.python.chance import Chance, Knowledge
from murunner.python.court import Court
from murunner.python.coverage import Coverage, Ranking
from murunner.python.evidence import Evidence, Registrar
from murunner.python.grounds import Grounds
from murunner.python.judging import Context, PythonJudge
from murunner.python.operators import select
from murunner.python.options import PythonOptions
from murunner.python.project import open_project

BUSY_SHARE = 0.85  # Of the tests' time in the survey, where the tracer adds to it.


class PythonSubject:
    def __init__(
        self,
        python: PythonOptions,
        mutants: Supplied | Generated,
        options: RunOptions,
        progress: Progress,
        leave_out: tuple[Path, ...] = (),
    ) -> None:
        self._python, self._wanted, self._options, self._progress = python, mutants, options, progress
        self._sources: dict[str, Source] = {}
        self._supplied: list[Mutant] = []
        if isinstance(mutants, Supplied):
            self._project = project = open_project(python, [*leave_out, mutants.folder])
            self._supplied, self._sources = mutant_files.read_mutants(
                mutants.folder, project.modules, project.snapshot.read
            )
            targets = sorted(self._sources)
        else:
            select(mutants.operators)
            self._project = open_project(python, leave_out)
            targets = list(self._project.choose(mutants.targets, mutants.excludes))
        self._grounds = Grounds(self._project, python.tests, targets)
        self._redact, self.reliability = redactor(), Knowledge()
        self._notes = Notes(progress, self._redact)
        self._generation_seconds = Counter[str]()
        self._background = ThreadPoolExecutor(1)
        self._measuring: Future[Baseline] | None = None
        self._anticipated: Baseline | None = None
        self._baseline: Baseline | None = None
        self._court: Court | None = None

    @property
    def root(self) -> Path:
        return self._project.root

    @property
    def sources(self) -> Mapping[str, Source]:
        return self._sources

    @property
    def modules(self) -> Mapping[str, str]:
        return self._project.modules

    def _measure(self) -> Future[Baseline]:
        options = self._options
        is_warm = options.engine is not Engine.COLD
        self._measuring = self._measuring or self._background.submit(
            lambda: (
                self._anticipated
                or load_baseline(self._grounds, is_warm, options.use_cache, options.skip_failing)
            )
        )
        return self._measuring

    def anticipate(self) -> None:
        if self._options.engine is not Engine.COLD:
            self._anticipated = quick_baseline(self._grounds, self._options.use_cache)
        if isinstance(self._wanted, Generated):
            generation.load_facts(
                self._grounds, self._project.contents(self._grounds.targets), self._wanted.operators
            )

    def mutants(self) -> Sequence[Mutant]:
        if isinstance(self._wanted, Supplied):
            return self._supplied
        if not self._wanted.only_listed and not self._options.since:  # Else it may not be needed.
            self._measure()
        self._progress.stage("Generating mutants")
        operators, gates = self._wanted.operators, self._python.gates
        contents = self._project.contents(self._grounds.targets)
        with discreetly(self._redact):
            facts = generation.load_facts(self._grounds, contents, operators)
        mutants: list[Mutant] = []
        self._generation_seconds.clear()
        for path, content in contents.items():
            made = generation.load_generation(path, self.modules[path], content, operators, gates, facts)
            if path not in made.sources and path in self._named():
                raise UsageError(f"{made.problems[0]}\nCorrect the file, or name another with --target.")
            mutants += made.mutants
            self._sources |= made.sources
            self._generation_seconds.update(made.seconds)
            for problem in made.problems:
                self._notes.add(problem)
        return mutants

    def _named(self) -> list[str]:
        """The targets that the user has named one by one."""
        given = self._wanted.targets if isinstance(self._wanted, Generated) else ()
        return [path for path in self._grounds.targets if path in given or self.modules.get(path) in given]

    def _check_importable(self, failures: Mapping[str, str]) -> None:
        for name in map(self.modules.__getitem__, self._named()):
            if name in failures:
                raise BaselineError(
                    f"{name} cannot be imported: {failures[name]}\nInstall what it needs into "
                    f"{self._project.interpreter}, or name another interpreter with --python."
                )

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        if self._baseline:
            return
        project, options = self._project, self._options
        self._progress.stage("Running the unmutated tests")
        with discreetly(self._redact):
            baseline = self._measure().result()
            # One that the tests import may need their set-up for that, as Django's models do.
            if unused := [path for path in self._named() if path in baseline.unused]:
                names = [self.modules[path] for path in unused]
                self._check_importable(generation.import_modules(self._grounds, names)["failures"])
                self._notes.add(f"No test imports {some_of(names)}")
        if baseline.unfit:
            self._notes.go_cold(options.engine, baseline.unfit)
        self._baseline = baseline
        self._notes.add(baseline.confinement.note)
        if baseline.isolates:
            self._notes.add(
                "A test starts Python with -I or -E. That imports the installed project, and sees no mutant."
            )
        self._notes.leave_out(baseline.failing)
        self.reliability.failing.update(baseline.failing)
        self.reliability.flaky.update(baseline.flaky)
        are_generated = isinstance(self._wanted, Generated)
        chance = Chance(project, baseline.surroundings.is_quantum)
        if baseline.survey:
            coverage = Coverage(baseline.survey)
            registrar = Registrar(project, coverage)
            self._court = Court(
                self._grounds,
                baseline,
                options,
                coverage,
                Ranking(coverage),
                registrar,
                chance,
                are_generated,
            )
        self._context = Context(
            grounds=self._grounds,
            baseline=baseline,
            sources=self._sources,
            tests=len(baseline.tests),
            knowledge=self.reliability,
            chance=chance,
            timeout=options.timeout,
            are_generated=are_generated,
            counts_failures=options.counts_failures,
            project_digest=digest(repr(project.snapshot.files)),
            redact=self._redact,
            note=self._notes.add,
        )
        self._setting = digest(
            own_digest("python"),
            self._court.registrar.frame if self._court else self._context.project_digest,
            project.python.version,
            baseline.surroundings.libraries,
            baseline.surroundings.values,
            repr((baseline.tests, sorted(baseline.failing), are_generated)),
            repr((options.timeout, options.fail_fast, options.matrix)),
        )

    def tests_wait(self) -> bool:
        tests = self._court.coverage.tests if self._court else []
        return sum(test.cpu for test in tests) < BUSY_SHARE * sum(test.cost for test in tests)

    def judges_are_light(self) -> bool:
        return self._court is not None

    def describe(self) -> Run:
        return Run(
            command="run" if isinstance(self._wanted, Supplied) else "mutate",
            language="python",
            project=str(self.root),
            tests=tuple(test.name for test in self._court.coverage.tests) if self._court else (),
            matrix=self._options.matrix,
            notes=(*self._notes.given, *self.reliability.notes()),
            baseline_tests=len(self._baseline.tests) if self._baseline else 0,
            baseline_seconds=self._test_seconds(),
            generation_seconds=dict(self._generation_seconds),
        )

    def _test_seconds(self) -> float:
        """Without the tracer's share, if a control has timed them since the survey."""
        if self._court:
            return self._court.coverage.cost(self._court.coverage.everyone)
        return self._baseline.wall if self._baseline else 0.0

    def key(self, mutant: Mutant) -> str:
        if not self._court:
            return digest(self._setting, repr(mutant.edits))
        position = self._court.registrar.position
        return digest(self._setting, *(position(e, self._sources[e.path].content) for e in mutant.edits))

    def reuse(self, mutant: Mutant, stored: Judgement) -> Verdict | None:
        evidence, verdict = msgspec.msgpack.decode(stored.evidence or b"", type=Evidence), stored.verdict
        if self.reliability.flaky.intersection(verdict.killers):
            return None
        if evidence.project == self._context.project_digest:
            return verdict
        if not self._court:
            return None
        killer = verdict.killers[0] if verdict.killers else ""
        self._court.ranking.learn(mutant, killer)
        if evidence.project:
            return None
        edit, decider = mutant.edits[0], "" if self._context.counts_failures else killer
        reach = self._court.registrar.reach_if_valid(
            edit, self._sources[edit.path].content, evidence, decider
        )
        if not reach:
            return None
        return replace(
            verdict, covering=packed(self._court.coverage.everyone if reach.is_general else reach.tests)
        )

    def judge(self) -> Judge:
        return PythonJudge(self._context, self._court)

    def reference(self) -> Judge:
        return PythonJudge(self._context, None)

    def close(self) -> None:
        if self._measuring and not self._measuring.done():
            with processes.halted():
                self._measuring.exception()
        self._background.shutdown()
        self._grounds.close()
