"""The worker with the warm javac and ASM. It runs no test, so no mutant can cost it its warmth."""

import os
import queue
import re
import threading
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from murunner.engine.options import Generated
from murunner.engine.worker import Worker
from murunner.java.build import Build, Step
from murunner.java.jdk import Jdk
from murunner.java.jvm import HELPERS, LEAN, helper_jar, start_jvm
from murunner.java.warm.image import Image, class_files, class_folders, instrumenter, read_image
from murunner.model import Mutant, Source

if TYPE_CHECKING:
    from murunner.java.generate import Generation
    from murunner.java.warm.recompile import Change, Recompiler


class Compiler:
    """Lives in the worker."""

    def __init__(self, jdk: Jdk, asm: Sequence[Path], options: Sequence[str]) -> None:
        from murunner.java.javac import Javac

        helpers = [helper_jar(jdk, HELPERS / name) for name in ("compiler", "tree")]
        helpers += [helper_jar(jdk, HELPERS / "bytecode", asm), *asm] if asm else []
        start_jvm(jdk, helpers, [*LEAN, *options])
        self._jdk, self._javac = jdk, Javac()

    def open(self, build: Build, tree: Path, image: Image | None) -> None:
        self._build, self._tree, self._image = build, tree, image
        for stale in ("_instrumenter", "_recompiler"):
            vars(self).pop(stale, None)
        self._contents = cache(lambda: {f: dict(class_files(tree / f)) for f in class_folders(build, tree)})

    def _options(self, step: Step, root: Path) -> list[str]:
        from murunner.java.warm.recompile import javac_options

        return javac_options(step, self._build, root)

    def generate(self, step: Step, root: Path, paths: Sequence[str], choice: Generated) -> "Generation":
        from murunner.java.generate import generate

        return generate(
            self._options(step, root), root, [root / path for path in paths], step.encoding, choice
        )

    def read_image(self) -> Image:
        self._image = read_image(self._build, self._contents())
        return self._image

    def switch(
        self,
        step: Step,
        root: Path,
        sources: Mapping[str, Source],
        generation: "Generation",
        numbers: Mapping[str, int],
    ) -> tuple[dict[str, bytes], frozenset[str]]:
        from murunner.java.schemata import compile_schemata

        options = _with_probes(
            self._options(step, root), helper_jar(self._jdk, HELPERS / "probe"), step, self._tree
        )
        mutants: list[Mutant] = [mutant for mutant in generation.mutants if mutant.id in numbers]
        schemata = compile_schemata(
            self._javac, options, root, sources, mutants, generation.switches, numbers
        )
        return schemata.classes, schemata.switched

    def write_archives(self, target: Path, schemata: Mapping[str, Mapping[str, bytes]]) -> None:
        """The instrumented classes, with schemata in place of the originals."""
        assert self._image
        for folder, outlines in self._image.classes.items():
            contents = {**self._contents()[folder], **schemata.get(folder, {})}
            with zipfile.ZipFile(target / self._image.archive(folder), "w") as archive:
                for name in outlines:
                    archive.writestr(name, self._instrument(contents[name]))

    @cached_property
    def _instrumenter(self) -> Any:
        assert self._image
        return instrumenter(self._image)

    def _instrument(self, content: bytes) -> bytes:
        return bytes(self._instrumenter.instrument(content))

    @cached_property
    def _recompiler(self) -> "Recompiler":
        from murunner.java.warm.recompile import Recompiler

        assert self._image
        return Recompiler(self._javac, self._build, self._tree, self._image, self._contents, self._instrument)

    def compile(self, root: Path, paths: list[str]) -> "Change":
        return self._recompiler.compile(root, paths)

    def compiles_unchanged(self, root: Path, paths: list[str]) -> bool:
        return self._recompiler.compiles_unchanged(root, paths)


def _with_probes(options: list[str], probes: Path, step: Step, tree: Path) -> list[str]:
    if "-classpath" in options:
        options[options.index("-classpath") + 1] += f"{os.pathsep}{probes}"
    else:
        options += ["-classpath", str(probes)]
    for path in (path for path in step.sources if path.endswith("module-info.java")):
        text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", (tree / path).read_text(step.encoding))
        if module := re.search(r"\bmodule\s+([\w.]+)", text):
            options += ["--add-reads", f"{module[1]}=ALL-UNNAMED"]
    return options


class Compilers:
    """Lends compiler workers to the judges. Compiling is the smaller part of their work, so they share."""

    def __init__(self, jdk: Jdk, asm: Callable[[], Sequence[Path]], most: int, folder: Path) -> None:
        self._jdk, self._asm = jdk, asm
        self._folder = folder  # To work in, since an annotation processor may write to a relative path.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._free = threading.Semaphore(most)
        self._opened: dict[Worker, object] = {}
        self._project: tuple[Build, Path, Image | None] | None = None
        self._starting = threading.Lock()
        self._all: list[Worker] = []

    def open(self, build: Build, tree: Path, image: Image | None = None) -> None:
        self._project = (build, tree, image)

    def _start(self) -> Worker:
        assert self._project
        steps = self._project[0].steps
        options = dict.fromkeys(word[2:] for step in steps for word in step.options if word.startswith("-J"))
        # Compiler plugins such as Error Prone need javac opened to them, which builds do for Maven's JVM.
        config = self._project[1] / ".mvn/jvm.config"
        text = (
            (config.read_text(errors="replace") if config.exists() else "")
            + " "
            + os.environ.get("MAVEN_OPTS", "")
        )
        options |= dict.fromkeys(map("=".join, re.findall(r"(--add-(?:exports|opens))[=\s]+(\S+)", text)))
        self._all.append(
            Worker(f"{__name__}:Compiler", self._jdk, self._asm(), list(options), cwd=self._folder)
        )
        return self._all[-1]

    def start_one(self) -> None:
        with self._starting:
            if not self._all:
                self._idle.put(self._start())

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        with self._free:
            try:
                worker = self._idle.get_nowait()
            except queue.Empty:
                worker = self._start()
            try:
                if (project := self._project) and self._opened.get(worker) is not project:
                    worker.call("open", *project)
                    self._opened[worker] = project
                yield worker
            except BaseException:
                worker.close()
                raise
            if worker.is_bloated:
                worker.close()
            else:
                self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.close()
