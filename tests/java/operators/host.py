"""One JVM per JDK for all tests of trees, operators and schemata."""

import atexit
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from murunner.engine.limits import Limit
from murunner.engine.options import Generated
from murunner.engine.worker import Worker
from murunner.java.generate import Generation, generate
from murunner.java.jdk import find_jdk, jdk_at
from murunner.java.jvm import HELPERS, helper_jar, start_jvm
from murunner.java.schemata import compile_schemata
from murunner.model import Source

HERE = Path(__file__).parent


def call(method, *arguments, jdk=None):
    return _worker(jdk or find_jdk().home).call(method, *arguments, limit=Limit(cpu=60, waiting=60))


@cache
def _worker(home):
    environment = {**os.environ, "PYTHONPATH": str(HERE.parents[2])}
    worker = Worker("tests.java.operators.host:Host", home, environment=environment)
    atexit.register(worker.close)
    return worker


@dataclass
class Project:
    root: Path
    sources: dict[str, Source]
    generation: Generation

    def mutated(self, mutant):
        [(path, content)] = mutant.apply(self.sources).items()
        return content.decode(self.sources[path].encoding, "surrogateescape")

    def texts(self):
        return [self.mutated(mutant) for mutant in self.generation.mutants]


def project(root, files, *operators, encoding="utf-8", options=(), jdk=None, **choice):
    """Writes the files, given as text or bytes by path, and generates their mutants."""
    files = {"A.java": files} if isinstance(files, str | bytes) else files
    sources = {}
    for path, text in files.items():
        sources[path] = Source(text.encode(encoding) if isinstance(text, str) else text, encoding)
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(sources[path].content)
    chosen = Generated(operators or ("default",), **choice)
    return Project(root, sources, call("generate", options, root, list(files), encoding, chosen, jdk=jdk))


class Host:
    def __init__(self, home):
        jdk = jdk_at(home)
        probe = helper_jar(jdk, HELPERS / "probe", portable=True)
        seen = [probe, helper_jar(jdk, HERE / "driver", [probe])]
        start_jvm(jdk, [helper_jar(jdk, HELPERS / "tree"), helper_jar(jdk, HELPERS / "compiler"), *seen])
        from murunner.java.javac import Javac

        self._javac = Javac()
        self._classpath = os.pathsep.join(map(str, seen))

    def _options(self, options):
        return ["-g", "-cp", self._classpath, *options]

    def trees(self, sources, typed, describe):
        """`describe` is an expression that makes plain data of a `unit`."""
        from murunner.java import tree

        if not typed:
            return [eval(describe, {"unit": unit}) for unit in tree.parse(sources)]
        with tree.attributed(sources, []) as units:
            return [eval(describe, {"unit": unit}) for unit in units]

    def generate(self, options, root, files, encoding, choice):
        return generate(self._options(options), root, [root / file for file in files], encoding, choice)

    def schemata(self, project, options=(), switches=None):
        mutants = project.generation.mutants
        numbers = {mutant.id: number for number, mutant in enumerate(mutants)}
        switches = switches or project.generation.switches
        return compile_schemata(
            self._javac, self._options(options), project.root, project.sources, mutants, switches, numbers
        )

    def compile(self, path, text, options=()):
        """The classes, or javac's errors."""
        done = self._javac.compile(self._options(["-proc:none", *options]), {str(path): text})
        if done.succeeded:
            return {each.name: each.content for each in done.classes}
        return "\n".join(diagnostic.text for diagnostic in done.diagnostics)

    def _driver(self, classes):
        import jpype

        contents = jpype.JArray(jpype.JByte, 2)(list(classes.values()))
        return jpype.JClass("driver.Driver")(jpype.JArray(jpype.JString)(list(classes)), contents)

    def run(self, classes, sample, active=-1):
        return str(self._driver(classes).run(sample, active, 0)).split("\n")

    def differing(self, classes, sample, switches):
        driver = self._driver(classes)
        driver.run(sample, -1, switches)
        return [set(map(int, str(numbers).split())) for numbers in driver.differing]

    def members(self, classes):
        return str(self._driver(classes).members()).split("\n")
