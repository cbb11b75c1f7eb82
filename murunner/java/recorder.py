"""Turning what our Maven extension reports into a build, and into the tree that no test has touched."""

import os
import re
from dataclasses import replace
from pathlib import Path

from murunner.engine.changes import State, scan
from murunner.engine.scratch import mirror
from murunner.java.build import Build, Step, Suite
from murunner.java.maven_run import MavenOutcome, Record


class Recorder:
    """Keeps `tree` equal to the copy being built, less whatever the tests do to that copy."""

    def __init__(self, root: Path, tree: Path) -> None:
        self._root, self._tree = root, tree
        self._state: State = {}
        self._steps: list[Step] = []
        self._suites: list[tuple[Suite, slice]] = []
        self._testing: Record = {}
        self._forks: list[Record] = []
        self._cases_so_far = 0
        self._from_javac: State = {}
        self.poms: list[str] = []

    def observe(self, record: Record) -> None:
        match record["kind"][0]:
            case "module":
                self.poms += record["pom"]
            case "compiled":
                step = Step.of(record, str(self._root))
                self._steps = [*(earlier.without_sources_of(step) for earlier in self._steps), step]
                prefix = os.path.relpath(step.output, self._root)
                self._from_javac |= {
                    f"{prefix}/{name}": facts for name, facts in scan(Path(step.output)).items()
                }
            case "testing":
                self._testing, self._forks = record, []
                self._catch_up()
            case "fork":
                self._forks.append(record)
            case "tested":
                self._state, ran = scan(self._root), int(record["ran"][0])
                if self._forks:
                    self._suites.append(
                        (Suite.of(self._testing, self._forks), slice(self._cases_so_far, ran))
                    )
                self._cases_so_far = ran

    def _catch_up(self) -> None:
        now = scan(self._root)
        mirror(self._root, self._tree, now, self._state)
        self._state = now

    def finish(self, outcome: MavenOutcome) -> Build:
        self._catch_up()
        ran = {
            name: rank
            for rank, name in enumerate(re.findall(r"^(?:\[INFO\] )?Running (\S+)", outcome.output, re.M))
        }
        suites = [
            replace(
                suite,
                cases=tuple(outcome.cases[cases]),
                classes=tuple(sorted(suite.classes, key=lambda name: ran.get(name, len(ran)))),
            )
            for suite, cases in self._suites
        ]
        rewritten = [
            name
            for name, facts in self._from_javac.items()
            if name.endswith(".class") and self._state.get(name) != facts and not name.endswith("-info.class")
        ]
        steps, cases = tuple(self._steps), tuple(outcome.cases)
        return Build(
            str(self._root), steps, tuple(suites), cases, outcome.cpu, outcome.wall, tuple(rewritten), {}, {}
        )
