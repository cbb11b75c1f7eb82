"""The worker that runs tests: a JVM set up as Surefire's, in which class loaders come and go."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import jpype
import psutil

from murunner.engine.changes import Changes
from murunner.engine.confinement import confine
from murunner.engine.limits import TICK, Meter, TimedOut
from murunner.engine.worker import MOST_MEMORY
from murunner.java.jvm import start_jvm
from murunner.java.warm.effects import FRAMEWORKS, FROM_OUTSIDE, MAY_WRITE, Effect
from murunner.java.warm.launch import HostPlan, Launch
from murunner.java.warm.messages import Loader, Order, Trial, decode_segments

GRACE = 1.0  # Seconds for a stopped test to unwind.


class Host:
    def __init__(self, plan: HostPlan) -> None:
        launch, self._plan = plan.launch, plan
        confine(plan.writable)
        start_jvm(launch.jdk, [*launch.classpath, *launch.extra], launch.options)
        java = jpype.JClass
        system = java("java.lang.System")
        classpath = os.pathsep.join(launch.classpath)
        own = {"java.class.path": classpath, "surefire.test.class.path": classpath}
        for name, value in (own | plan.properties).items():
            system.setProperty(name, value)
        self._probes, self._switch = java("murunner.probe.Probes"), java("murunner.probe.Switch")
        # In a loader of its own, since the JDK is opened to it.
        ours = java("java.net.URLClassLoader")(_urls([str(launch.runner)]))
        host_class = java("murunner.runner.Host", loader=ours)
        self._host = host = host_class(plan.keys, plan.probes)
        host.libraries = _urls([entry for entry in launch.classpath if entry not in plan.archives])
        host.frameworks = java("java.util.regex.Pattern").compile(FRAMEWORKS)
        host.inspectedFolders = "|".join(
            f"\\Q{url.getPath()}\\E[^.]*" for url in _urls(list(plan.main_folders))
        )
        host.inspectsProbe = Effect.INSPECTS.value
        host.filters = jpype.JArray(java("org.junit.platform.engine.Filter"))(_filters(launch, host_class))
        for name, value in launch.parameters.items():
            host.parameters.put(name, value)
        for engine in _split_engines(launch, plan.properties):
            host.splitEngines.add(engine)
        for folder, archive in plan.archives.items():
            host.addImage(archive, folder)
        for effect in FROM_OUTSIDE:
            host.outsideProbes.set(effect.value)
        for effect in MAY_WRITE:
            host.writingProbes.set(effect.value)
        self.watch(plan.watched)
        self._sandboxes: dict[Loader, Any] = {}
        self._me = psutil.Process()

    def watch(self, fields: tuple[int, ...]) -> None:
        self._host.watched.clear()
        for field in fields:
            self._host.watched.set(field)

    def drop(self, loader: Loader) -> None:
        if (sandbox := self._sandboxes.pop(loader, None)) is not None:
            sandbox.close()

    def _sandbox(self, order: Order) -> Any:
        slot = Loader.SHARED if order.loader is Loader.SHARED else Loader.NEW
        if order.loader is Loader.NEW:
            self.drop(slot)
        if slot not in self._sandboxes:
            for (folder, name), content in order.overrides.items():
                if (path := f"{self._plan.root}/{folder}") in self._plan.archives:
                    self._host.override(name, path, content)
            self._sandboxes[slot] = self._host.sandbox(self._plan.system_loader)
        return self._sandboxes[slot]

    def run(self, order: Order) -> Trial:
        sandbox, trial = self._sandbox(order), Trial()
        surveying = not order.classes[0][1]
        self._switch.active, self._switch.initialised = order.switch, False
        self._switch.firstProbe = self._plan.first_switch if surveying else -1
        meter = Meter(self._me, order.limit)
        try:
            if surveying:
                trial.encoded = self._survey(sandbox, order, meter)
            else:
                text = "\n\n".join(_paragraph(*each) for each in order.classes)
                sandbox.start(text, order.fail_fast, order.counted)
                trial.encoded = self._await(sandbox, meter)
        except (TimedOut, MemoryError) as stopped:
            trial.timeout, trial.short_of_memory = str(stopped), isinstance(stopped, MemoryError)
            trial.log = f"{stopped}\n{sandbox.stack()}"
            trial.spoilt_loader, trial.spoilt_jvm = True, not self._stop(sandbox, trial)
        self._switch.active = -1
        trial.log += bytes(self._host.finish()).decode(errors="replace")
        trial.spoilt_loader |= bool(sandbox.isBroken()) or (
            order.loader is Loader.SHARED and bool(self._switch.initialised)
        )
        trial.left_threads = not trial.spoilt_jvm and self._threads_linger()
        trial.spoilt_jvm |= trial.left_threads or bool(self._host.systemLoaderUsed)
        if not trial.spoilt_jvm and self._me.memory_info().rss > MOST_MEMORY:
            jpype.JClass("java.lang.System").gc()
        if surveying:
            trial.escaped = tuple(map(str, self._host.escaped))
            trial.initialisers = {
                int(e.getKey()): list(memoryview(e.getValue()).cast("B").cast("i"))
                for e in sandbox.initialisers().entrySet()
            }
        return trial

    def _survey(self, sandbox: Any, order: Order, meter: Meter) -> bytes:
        with closing(Changes(Path(self._plan.writable[0]))) as changes:
            asked = {"getAsBoolean": changes.catch_up}
            self._host.filesChanged = jpype.JProxy("java.util.function.BooleanSupplier", dict=asked)
            sandbox.start("\n\n".join(name for name, _ in order.classes), False, False)
            return self._await(sandbox, meter)

    def _await(self, sandbox: Any, meter: Meter) -> bytes:
        loaded = 0
        while (encoded := sandbox.await_(int(TICK * 1000))) is None and not self._host.endless:
            loaded, before = int(self._host.loadedClasses()), loaded
            meter.read(warming_up=loaded != before)
            if self._me.memory_info().rss > 1 << 30 and psutil.virtual_memory().percent > 92:
                raise MemoryError("the machine ran short of memory before the JVM did")
        if self._host.endless:
            self._host.endless = False
            raise TimedOut("a loop repeats its state, and so never ends")
        return bytes(encoded)

    def _stop(self, sandbox: Any, trial: Trial) -> bool:
        """Every loop of the project now throws, which saves a new JVM in most cases."""
        self._probes.stop = True
        for _ in range(int(GRACE / TICK)):
            sandbox.interrupt()
            if (encoded := sandbox.await_(int(TICK * 1000))) is not None:
                trial.stopped_after = [hit for s in decode_segments(bytes(encoded)) for hit in s.hits]
                self._probes.stop = False
                return True
        return False

    def _threads_linger(self) -> bool:
        for _ in range(10):
            if not self._host.busyThreads():
                return False
            time.sleep(0.005)
        return True


def _paragraph(name: str, allowances: Mapping[str, int]) -> str:
    return "\n".join([name, *(f"{rounds} {key}" for key, rounds in allowances.items())])


def _urls(paths: list[str]) -> Any:
    file = jpype.JClass("java.io.File")
    return jpype.JArray(jpype.JClass("java.net.URL"))([file(path).toURI().toURL() for path in paths])


def _filters(launch: Launch, host_class: Any) -> list[Any]:
    tags, engines = (jpype.JClass(f"org.junit.platform.launcher.{name}Filter") for name in ("Tag", "Engine"))
    included, excluded = (
        [tag.strip() for tag in _expression(text).split(",") if tag.strip()] for text in launch.tags
    )
    filters = [tags.includeTags(*included)] if included else []
    filters += [tags.excludeTags(*excluded)] if excluded else []
    filters += [engines.includeEngines(*launch.engines)] if launch.engines else []
    return filters + ([host_class.methodFilter(launch.method_filter)] if launch.method_filter else [])


def _expression(groups: str) -> str:
    """Surefire's syntax for JUnit 4 categories, as a tag expression."""
    for pattern, operator in (
        (r"\bAND\b|&&", "&"),
        (r"\bOR\b|\|\|", "|"),
        (r"\bNOT\b", "!"),
        (r"\.class\b", ""),
    ):
        groups = re.sub(pattern, operator, groups)
    return groups


def _split_engines(launch: Launch, properties: dict[str, str]) -> list[str]:
    """The engines whose test methods can run apart: each gets a new instance of its class."""
    files = [os.path.join(entry, "junit-platform.properties") for entry in launch.classpath]
    settings = [repr(launch.parameters), repr(properties), *launch.options]
    for file in filter(os.path.isfile, files):
        with open(file, encoding="latin-1") as stream:
            settings.append(stream.read())
    per_class = re.search(r"(?i)lifecycle\.default\W+per_class", " ".join(settings))
    return ["junit-vintage"] if per_class else ["junit-vintage", "junit-jupiter"]
