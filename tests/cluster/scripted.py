"""A language whose mutants do what their operator says, for what real projects do only by chance."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from murunner.engine.baseline import Reliability
from murunner.engine.protocol import Crowded, Judgement
from murunner.errors import BaselineError
from murunner.model import Edit, Mutant, Place, Run, Source, Status, Verdict, packed


@dataclass(frozen=True)
class Script:
    operators: tuple[str, ...]
    diary: Path  # Stands for the test's eyes on every machine.
    ready: int = 0  # Judging waits until so many workers have a batch.
    setting: str = ""  # Only the workers of this machine are set up differently.
    red: str = ""  # The tests fail on this machine.

    def open_at(self, folder, progress):
        return Scripted(self, folder)


class Scripted:
    def __init__(self, script, folder):
        self._script, self._machine = script, Path.cwd().name
        self.reliability = Reliability()
        self._tests = ("first", "second") if self._machine == "a" else ("second", "first")
        self.root = folder / "a/b/project"
        self.sources = {"code": Source((self.root / "code").read_bytes(), "utf-8")}

    def _write(self, *words):
        with self._script.diary.open("a") as diary:
            diary.write(" ".join([*words, self._machine, str(self.root)]) + "\n")

    def mutants(self):
        edits = (Edit("code", 0, 1, b"x"),)
        return [Mutant(f"{op}-{n}", op, edits, Place("A", 1)) for n, op in enumerate(self._script.operators)]

    def prepare(self, mutants):
        if self._machine in self._script.red.split():
            raise BaselineError(f"The tests of {self.root} fail.")
        self._write("prepared")

    def describe(self):
        return Run("mutate", "scripted", str(self.root), self._tests)

    def key(self, mutant):
        return f"{mutant.id} {self._machine == self._script.setting}"

    def reuse(self, mutant, stored):
        return self._verdict(stored.verdict.status, reason=stored.verdict.reason)

    def _verdict(self, status, **more):
        return Verdict(status, covering=packed(1 << self._tests.index("first")), **more)

    def judge(self):
        self._write("warming")
        while self._script.diary.read_text().count("warming ") < self._script.ready:
            time.sleep(0.02)
        return Judge(self)

    reference = judge

    def rule(self, mutant, alone):
        self._write("judging", mutant.id)
        time.sleep(0.02)
        if mutant.operator == "crowds" and not alone:
            raise Crowded
        if mutant.operator == "crowds":
            self._write("leaving", mutant.id)
        if mutant.operator == "ends-host":
            os.kill(os.getpid(), signal.SIGKILL)
        if mutant.operator == "ends-worker" and self._machine == "doomed":
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(1)
        if mutant.operator == "exposes":
            self.reliability.flaky.add("second")
        if mutant.operator == "by-chance" and "second" not in self.reliability.flaky:
            return self._verdict(Status.KILLED, killers=("second",))
        return self._verdict(Status.LIVE, reason=self._machine)

    def close(self):
        pass


@dataclass(frozen=True)
class Judge:
    subject: Scripted

    def judge(self, mutant, alone):
        return Judgement(self.subject.rule(mutant, alone), b"evidence")

    def close(self):
        pass
