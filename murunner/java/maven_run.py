"""One `mvn test` in a scratch copy, watched from inside by our Maven extension."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from murunner.engine.confinement import Confinement, confined
from murunner.engine.git import Git, repository_of
from murunner.engine.limits import TICK, Limit, Meter, TimedOut
from murunner.engine.processes import Process
from murunner.engine.scratch import Workspace, remove
from murunner.java.jdk import Jdk
from murunner.java.jvm import HELPERS, helper_jar
from murunner.java.maven import Maven
from murunner.java.project import ADDED, Project
from murunner.java.surefire import Case, read_cases
from murunner.java.test_choice import Named, for_surefire

# Plugins that check or rewrite the form of the sources, or that reach into the user's repository.
DROPPED = (
    r"(?i).*(apache-rat|checkstyle|licen[cs]e|spotless|\bformat|fmt-|impsort|prettier|sortpom|editorconfig|"
    r"-pmd-|spotbugs|findbugs|forbiddenapis|modernizer|animal-sniffer|pitest|git-?(build-)?hook|ktlint|detekt).*"
)
# Told to go on past failing tests, older Surefires also go on past a JVM that ended.
CRASHED = re.compile(
    r"^(\[ERROR\] )?(org\.apache\.maven\.surefire\.booter\.SurefireBooterForkException|There was a timeout)",
    re.MULTILINE,
)
OURSELVES = r"(?s).*\b(murunner|observer)\b.*"
SUREFIRE_FOR_COMPILED_TESTS = "3.5.4"
RERUNS = "surefire.rerunFailingTestsCount"  # In the baseline, to tell a flaky test from a red one.
JUNIT_4, JUPITER = "4.13.2", "5.13.4"

Record = Mapping[str, list[str]]  # What the extension sent; a key may come many times, or never.


@dataclass
class MavenOutcome:
    code: int | None = None
    output: str = ""
    cases: list[Case] = field(default_factory=list)
    timeout: str = ""
    cpu: float = 0.0  # Of the tests alone, as is `wall`.
    wall: float = 0.0

    @property
    def failed_plugin(self) -> str:
        if CRASHED.search(self.output):
            return "maven-surefire-plugin"
        found = re.findall(r"^\[ERROR\] Failed to execute goal [\w.-]+:([\w.-]+)", self.output, re.MULTILINE)
        return found[-1] if found and self.code else ""


@dataclass(frozen=True)
class MavenRun:
    project: Project
    maven: Maven
    jdk: Jdk
    named: tuple[Named, ...]
    tested_module: str | None  # None: the tests of every module run.
    _maven_jars: list[Path] = field(default_factory=list, init=False, repr=False, compare=False)

    @cached_property
    def _test_libraries(self) -> dict[str, str]:
        tests = self.project.compiled_tests
        uses_jupiter = tests and any(b"org/junit/jupiter" in tests.read(name) for name in tests.files)
        return {"junit": JUNIT_4} | ({"jupiter": JUPITER} if uses_jupiter else {})

    def add_history(self, workspace: Workspace, needed: bool) -> None:
        """A clone, since the project may be a worktree, a submodule or one folder of its repository."""
        if needed and (repository := repository_of(self.project.root)):
            Git(repository, "This build").clone_history(clone := workspace.temporary / "history")
            if clone.exists():
                (clone / ".git").rename(workspace.root / ".git")

    def _settings(self, root: Path) -> dict[str, str]:
        tested = root / (self.project.start if self.tested_module is None else self.tested_module)
        settings = {
            "drop": DROPPED,
            "ourselves": OURSELVES,
            "tested": rf"\Q{tested}\E" + ("(/.*)?" if self.tested_module is None else ""),
            "surefire.testFailureIgnore": "true",
            "surefire.skipAfterFailureCount": "0",
            "surefire.failIfNoTests": "false",
            "surefire.failIfNoSpecifiedTests": "false",
            "surefire.disableXmlReport": "false",
            "surefire.trimStackTrace": "false",
            "surefire.forkCount": "1",
        }
        if self.named:
            settings["surefire.test"] = for_surefire(self.named)
        if self.project.jars and self.project.has_pom:
            jars = (root / ADDED / f"{number}.jar" for number in range(len(self.project.jars)))
            settings["surefire.additionalClasspathElements"] = "\n".join(map(str, jars))
        if self.project.compiled_tests:
            settings |= {
                **self._test_libraries,
                "surefire": SUREFIRE_FOR_COMPILED_TESTS,
                "surefire.testClassesDirectory": str(root / ADDED / "tests"),
                "surefire.includes": "**/*.class",
                "surefire.excludes": "**/*$*",
                "surefire.useModulePath": "false",
            }
        return settings

    def run(
        self,
        workspace: Workspace,
        goal: str = "test",
        limit: Limit | None = None,
        confinement: Confinement | None = None,
        observe: Callable[[Record], None] | None = None,
    ) -> MavenOutcome:
        """The build stands still while `observe` looks at a record."""
        maven, root, records = self.maven, workspace.root, workspace.folder / "records"
        if maven.executable.parent == self.project.root:
            maven = replace(maven, executable=root / maven.executable.name)
        self._maven_jars[:] = self._maven_jars or maven.libraries(root)  # Asking a wrapper starts a JVM.
        extension = helper_jar(self.jdk, HELPERS / "maven", self._maven_jars, portable=True)
        settings = self._settings(root) | ({"agent": str(extension), RERUNS: "4"} if observe else {})
        if confinement:
            settings["options"] = " ".join(
                f'"{option}"' for option in private_folders(workspace, confinement)
            )
        remove(records)
        records.mkdir()
        (records / "settings").write_text(
            "".join(f"{key}={_escaped(value)}\n" for key, value in settings.items())
        )
        words = [f"-Dmaven.ext.class.path={extension}", "-Djacoco.skip=true", "-T1", goal]
        if self.project.start:
            words += ["-pl", ",".join(self.project.started_modules), "-am"]
        command = maven.command(*words)
        environment = maven.environment() | {"MURUNNER_RECORDS": str(records)}
        if confinement:
            # The baseline has fetched all that is needed, and the user's repository is read-only now.
            command = confined([*command, "-o"], [str(workspace.folder), *confinement.writable])
            temporary = os.path.relpath(workspace.temporary, root)  # MAVEN_OPTS cannot hold a space.
            environment["MAVEN_OPTS"] += f" -Djava.io.tmpdir={temporary} -XX:-UsePerfData"
            environment["TMPDIR"] = str(workspace.temporary)
        process = Process(command, root, environment, kept=4 << 20)
        outcome = MavenOutcome()
        try:
            _watch(process, records, outcome, limit, observe or (lambda _: None))
        except TimedOut as timeout:
            outcome.timeout = str(timeout)
        finally:
            process.end()
        outcome.output = process.output
        if outcome.code == 0 and outcome.failed_plugin:
            outcome.code = 1
        return outcome


def private_folders(workspace: Workspace, confinement: Confinement) -> list[str]:
    """JVM options that keep a test's temporary files, and its idea of home, in the workspace."""
    home = [f"-Duser.home={workspace.home}"] * confinement.own_home
    return [f"-Djava.io.tmpdir={workspace.temporary}", *home]


def _escaped(value: str) -> str:
    units = memoryview(value.encode("utf-16")).cast("H")[1:]
    return "".join(f"\\u{unit:04x}" for unit in units)


def _watch(
    process: Process,
    folder: Path,
    outcome: MavenOutcome,
    limit: Limit | None,
    observe: Callable[[Record], None],
) -> None:
    meter = Meter(process.handle, limit)
    testing: Record | None = None
    began = read_at = 0.0
    while (code := process.wait(0.005)) is None:
        if testing and time.monotonic() - read_at > TICK:
            meter.read()
            read_at = time.monotonic()
        for file in folder.glob("*.record"):
            record = defaultdict(list)
            words = file.read_bytes().decode().split("\0")
            for key, value in zip(words[::2], words[1::2], strict=False):
                record[key].append(value)
            kind = record["kind"][0]
            if kind == "tested" and testing:
                meter.read()
                meter.pause()
                outcome.cpu, outcome.wall = meter.cpu, outcome.wall + time.monotonic() - began
                outcome.cases += read_cases(Path(testing["reports"][0]))
                record["ran"] = [str(len(outcome.cases))]
                testing = None
            observe(record)
            if kind == "testing":
                testing, began = record, time.monotonic()
                meter.read()
            file.unlink()
    outcome.code = code
