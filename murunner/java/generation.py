"""The generated mutants of a whole build: one generation per call of javac, kept beside the build."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec

from murunner.engine.options import Generated
from murunner.engine.scratch import Scratch
from murunner.engine.worker import Worker
from murunner.errors import UsageError
from murunner.files import digest, write_atomically
from murunner.java.build import Build, Step
from murunner.java.builder import Built
from murunner.java.generate import Generation
from murunner.java.project import Project
from murunner.java.warm.compiler import Compilers
from murunner.model import Mutant, Source
from murunner.phrases import suggestion


class Generations:
    def __init__(
        self, project: Project, built: Built, build: Build, scratch: Scratch, choice: Generated
    ) -> None:
        self._project, self._built, self._build, self._scratch, self._choice = (
            project,
            built,
            build,
            scratch,
            choice,
        )
        self._parts: list[tuple[Step, Generation]] = []
        self.sources: dict[str, Source] = {}

    @cached_property
    def _root(self) -> Path:
        """Annotation processors write files, so javac gets a copy."""
        workspace = self._scratch.workspace(self._project.root.name)
        workspace.fill(self._built.tree, self._build.root)
        return workspace.root

    def load(self, compilers: Compilers, paths: list[str]) -> list[Mutant]:
        """The mutants of those `paths` that the build compiles as main code."""
        remaining = set(paths)
        for step in (step for step in self._build.steps if not step.for_tests):
            own = [path for path in step.sources if path in remaining and not path.endswith("-info.java")]
            remaining -= set(own)
            if not own:
                continue
            stored = self._built.folder / f"generation-{digest(repr(self._choice), *own)}"
            if stored.exists():
                generation = msgspec.msgpack.decode(stored.read_bytes(), type=Generation)
            else:
                with compilers.borrow() as compiler:
                    generation = compiler.call("generate", step, self._root, own, self._choice)
                write_atomically(stored, msgspec.msgpack.encode(generation))
            self._parts.append((step, generation))
            for path in {edit.path for mutant in generation.mutants for edit in mutant.edits}:
                self.sources[path] = Source(self._project.snapshot.read(path), step.encoding)
        matched = {target for _, generation in self._parts for target in generation.matched_targets}
        for target in (target for target in self._choice.targets if target not in matched):
            hint = suggestion(target, [self._project.classes[path] for path in paths])
            raise UsageError(f"--target {target} matches no class of the main code{hint or '.'}")
        return [mutant for _, generation in self._parts for mutant in generation.mutants]

    @property
    def problems(self) -> list[str]:
        return [problem for _, generation in self._parts for problem in generation.problems]

    @property
    def pins(self) -> dict[str, str]:
        return {id_: guard.pin for _, generation in self._parts for id_, guard in generation.switches.items()}

    @property
    def seconds(self) -> dict[str, float]:
        parts = [generation.seconds for _, generation in self._parts]
        return {name: sum(part.get(name, 0.0) for part in parts) for part in parts for name in part}

    def schemata(
        self, compiler: Worker, numbers: Mapping[str, int]
    ) -> tuple[dict[str, dict[str, bytes]], frozenset[str]]:
        """Classes by output folder, and the mutants that they hold."""
        classes: dict[str, dict[str, bytes]] = {}
        switched = frozenset[str]()
        for step, generation in self._parts:
            compiled, ids = compiler.call("switch", step, self._root, self.sources, generation, numbers)
            classes.setdefault(self._build.relative(step.output) or "", {}).update(compiled)
            switched |= ids
        return classes, switched
