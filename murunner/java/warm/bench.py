"""One judge's equipment: a copy of the built project, and a test worker for each suite that it needs."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from murunner.engine.confinement import Confinement
from murunner.engine.limits import WARM_UP, Limit, TimedOut
from murunner.engine.scratch import Workspace
from murunner.engine.worker import Worker, WorkerDied, WorkerFailed
from murunner.java.build import Build
from murunner.java.failures import EXHAUSTED
from murunner.java.maven_run import private_folders
from murunner.java.warm.effects import Effect
from murunner.java.warm.image import Image
from murunner.java.warm.launch import HostPlan, Launch
from murunner.java.warm.messages import Loader, Order, Trial, decode_segments

HOSTS_KEPT = 3
# The JVM reports these among its options, so they are passed on already.
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


@dataclass(frozen=True)
class Mode:
    """How much a suite needs to behave as in the build. The default is the fastest and the safest."""

    confinement: Confinement = Confinement()  # noqa: RUF009
    system_loader: bool = False  # A new JVM for each trial, in place of a new class loader.
    one_launch: bool = False  # All test classes run together, and share what JUnit keeps for a launch.


@dataclass(frozen=True)
class Layout:
    """What all benches of a run share."""

    build: Build
    tree: Path
    image: Image
    archives: Path
    launches: tuple[Launch, ...]
    switches: int


class Bench:
    def __init__(
        self, layout: Layout, workspace: Workspace, modes: list[Mode], watched: tuple[int, ...]
    ) -> None:
        self._layout, self.workspace, self.modes, self._watched = layout, workspace, modes, watched
        self._hosts: dict[int, Worker] = {}
        for suite in layout.build.suites:  # Surefire makes its working folder.
            Path(self._here(suite.folder)).mkdir(parents=True, exist_ok=True)
        workspace.fill(layout.tree, layout.build.root)

    def _here(self, text: str) -> str:
        return text.replace(self._layout.build.root, str(self.workspace.root))

    def host(self, number: int) -> Worker:
        """Starts it if need be, without waiting."""
        host = self._hosts.pop(number, None) or self._start(number)
        self._hosts[number] = host
        if len(self._hosts) > HOSTS_KEPT:
            self.retire(next(iter(self._hosts)))
        return host

    def _start(self, number: int) -> Worker:
        layout, workspace, mode = self._layout, self.workspace, self.modes[number]
        build, image, suite, launch = (
            layout.build,
            layout.image,
            layout.build.suites[number],
            layout.launches[number],
        )
        # On the module path, the folders are named in options.
        named = [
            *launch.classpath,
            *(part for o in suite.options for part in o.rpartition("=")[2].split(os.pathsep)),
        ]
        folders = [folder for folder in map(build.relative, named) if folder and folder in image.classes]
        tests = {build.relative(step.output) for step in build.steps if step.for_tests} | {
            build.relative(suite.test_output)
        }
        options = (*private_folders(workspace, mode.confinement), *map(self._here, launch.options))
        plan = HostPlan(
            launch=replace(launch, options=options, classpath=tuple(map(self._here, launch.classpath))),
            root=str(workspace.root),
            properties={name: self._here(value) for name, value in suite.properties.items()},
            archives={f"{workspace.root}/{f}": str(layout.archives / image.archive(f)) for f in folders},
            main_folders=tuple(f"{workspace.root}/{folder}" for folder in folders if folder not in tests),
            keys="\n".join(image.probes),
            probes=len(image.probes) + 2 * layout.switches,
            first_switch=len(image.probes),
            watched=self._watched,
            writable=(str(workspace.folder), *mode.confinement.writable),
            system_loader=mode.system_loader,
        )
        environment = {name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES}
        environment |= {"TMPDIR": str(workspace.temporary), "PWD": self._here(suite.folder)}
        environment |= {
            name: self._here(value)
            for name, value in suite.environment.items()
            if name not in OPTION_VARIABLES
        }
        folder = Path(self._here(suite.folder))
        return Worker("murunner.java.warm.host:Host", plan, cwd=folder, environment=environment)

    def carry_on(self, layout: Layout, watched: tuple[int, ...]) -> None:
        """Turns the bench of the survey into a judge's, which inherits its warm JVMs."""
        self._layout, self._watched = layout, watched
        for number, host in list(self._hosts.items()):
            if host.is_ready:
                host.call("watch", watched)
            else:
                self.retire(number)

    def run(self, number: int, order: Order, new_jvm: bool = False) -> Trial:
        """Whatever the tests do, the next trial finds the files and the JVM in order."""
        if new_jvm and number in self._hosts and self._hosts[number].is_ready:
            self.retire(number)
        together = self._layout.build.suites[number].reuses_forks or order.loader is not Loader.NEW
        trial = self._run(number, order) if together else self._run_apart(number, order)
        if not trial.segments or any(segment.may_write for segment in trial.segments):
            trial.left_files = self.workspace.tidy()
            if self.workspace.lost_folders:  # A JVM's working folder may be among them.
                self.close()
        return trial

    def _run_apart(self, number: int, order: Order) -> Trial:
        trials: list[Trial] = []
        for each in order.classes:
            trials.append(last := self._run(number, replace(order, classes=[each])))
            if not last.segments or (order.fail_fast and any(segment.failures for segment in last.segments)):
                break
        initialisers: dict[int, list[int]] = {}
        for probe, hits in (item for trial in trials for item in trial.initialisers.items()):
            initialisers.setdefault(probe, []).extend(hits)
        return replace(
            trials[-1],
            segments=[segment for trial in trials for segment in trial.segments],
            escaped=tuple(name for trial in trials for name in trial.escaped),
            initialisers=initialisers,
        )

    def _run(self, number: int, order: Order) -> Trial:
        host = self.host(number)
        host.wait_until_ready()
        # The worker keeps the limit itself, and can often stop a test. Ours is for one that cannot answer.
        backstop = order.limit and Limit(1.5 * order.limit.cpu + WARM_UP, 1.5 * order.limit.waiting + 5)
        try:
            trial: Trial = host.call("run", order, limit=backstop)
        except TimedOut as timeout:
            trial = Trial(timeout=str(timeout), spoilt_jvm=True)
        except WorkerFailed as failure:
            # A JVM fails our own calls too when its heap is full, and when it is on its way out.
            exhausted = EXHAUSTED.search(str(failure))
            if (code := 1 if exhausted else host.process.wait(5)) is None:
                raise
            trial = Trial(exit_code=code, log=exhausted[0] if exhausted else "", spoilt_jvm=True)
        except WorkerDied as died:
            trial = Trial(
                exit_code=died.code or 0, log=died.output, spoilt_jvm=True, short_of_memory=died.code == -9
            )
        trial.segments = decode_segments(trial.encoded)
        for segment in trial.segments:
            effects = segment.effects
            trial.spoilt_jvm |= Effect.JVM_STATE in effects or any(
                "OutOfMemoryError" in f.trace for f in segment.failures
            )
            trial.spoilt_jvm |= Effect.PROCESS in effects and host.process.has_children
        if trial.spoilt_jvm or self.modes[number].system_loader or host.is_bloated:
            trial.spoilt_jvm = True
            self.retire(number)
            self.host(number)
        elif trial.spoilt_loader and order.loader is Loader.SHARED:
            self.drop_shared(number)
        return trial

    def set_mode(self, number: int, mode: Mode) -> None:
        if self.modes[number] != mode:
            self.modes[number] = mode
            self.retire(number)

    def drop_shared(self, number: int) -> None:
        self.host(number).call("drop", Loader.SHARED)

    def retire(self, number: int) -> None:
        if host := self._hosts.pop(number, None):
            host.close()

    def discard(self) -> None:
        self.close()
        self.workspace.discard()

    def close(self) -> None:
        for number in list(self._hosts):
            self.retire(number)
