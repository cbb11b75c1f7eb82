"""How to start a JVM in which tests run as they do under one execution of Surefire."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from murunner.errors import MurunnerError
from murunner.java.build import Build, Suite
from murunner.java.jdk import Jdk, jdk_at
from murunner.java.jvm import HELPERS, helper_jar
from murunner.java.maven import Maven
from murunner.java.test_choice import Named, methods_by_class

PLATFORM = "org.junit.platform:junit-platform-launcher:1.13.4"
VINTAGE = "org.junit.vintage:junit-vintage-engine:5.13.4"
TESTNG = "org.junit.support:testng-engine:1.0.6"
TOO_OLD_FOR_VINTAGE = re.compile(r"junit(-dep)?-(3\.|4\.(\d|10|11)\b).*")
WORTH_OPTIMISING = 20  # Seconds of CPU time. Quicker tests do not repay the JIT's optimising compiler.
TUNING = (
    "-XX:-UsePerfData",
    "-XX:-DontCompileHugeMethods",  # Probes and switches may push a method past the JIT's limit.
    "-XX:-OmitStackTraceInFastThrow",  # A long-lived JVM would drop messages that a fresh one has.
    "-XX:-ShrinkHeapInSteps",  # One collection gives back what a greedy mutant took.
)


class Unsupported(MurunnerError):
    """The warm engine cannot stand in for this build. The message completes "because ..."."""


@dataclass(frozen=True)
class Launch:
    jdk: Jdk
    options: tuple[str, ...]
    classpath: tuple[str, ...]  # The build's.
    extra: tuple[str, ...]  # The launcher and the engines, where the build has none.
    runner: Path
    engines: tuple[str, ...]  # Empty: all.
    tags: tuple[str, str]  # Included and excluded.
    parameters: dict[str, str]
    method_filter: str


@dataclass(frozen=True)
class HostPlan:
    launch: Launch  # With the paths of this worker's copy.
    root: str
    properties: dict[str, str]
    archives: dict[
        str, str
    ]  # Instrumented classes, by the folder that they stand in for, in class path order.
    main_folders: tuple[str, ...]
    keys: str
    probes: int
    first_switch: int
    watched: tuple[int, ...]
    writable: tuple[str, ...]
    system_loader: bool


def plan_launch(suite: Suite, build: Build, maven: Maven, named: Sequence[Named], verify: bool) -> Launch:
    jdk = jdk_at(Path(suite.home))
    provider = suite.settings.get("providerConfiguration", "").rpartition(".")[2]
    classpath = list(suite.classpath)
    engines: tuple[str, ...] = ()
    if provider == "JUnitPlatformProvider":
        extra = [
            jar for jar in suite.provider_classpath if "/maven/surefire/" not in jar and jar not in classpath
        ]
        engines = _listed(suite.settings.get("includejunit5engines", ""))
    elif provider.startswith("JUnit"):
        extra, engines = list(map(str, maven.jars(PLATFORM, VINTAGE))), ("junit-vintage",)
        classpath = [jar for jar in classpath if not TOO_OLD_FOR_VINTAGE.fullmatch(os.path.basename(jar))]
    elif provider == "TestNGProvider":
        extra, engines = list(map(str, maven.jars(PLATFORM, TESTNG))), ("testng",)
    else:
        raise Unsupported(f"Surefire runs its tests with {provider or 'an unknown provider'}")
    if (
        engines and provider != "JUnitPlatformProvider"
    ):  # A platform that the build never used must not mix with ours.
        classpath = [
            jar for jar in classpath if not re.search(r"/org/junit/(platform|vintage)/|jupiter-engine", jar)
        ]
    if inside := [
        entry
        for entry in classpath
        if build.relative(entry) and entry.endswith(".jar") and "/target/" in entry
    ]:
        raise Unsupported(f"the tests use {os.path.basename(inside[0])}, which the build packages")
    modules = [
        part
        for option in suite.options
        if option.startswith("--module-path")
        for part in option.split("=", 1)[1].split(os.pathsep)
    ]
    platform = [
        Path(jar)
        for jar in (*classpath, *extra, *modules)
        if re.search(r"junit-platform|opentest4j|apiguardian", os.path.basename(jar))
    ]
    probes = helper_jar(jdk, HELPERS / "probe")
    options = [f"-javaagent:{probes}", *TUNING]
    # An object that the optimiser has dissolved would be missing from the proof that a loop repeats.
    options += ["-XX:TieredStopAtLevel=1" if build.cpu < WORTH_OPTIMISING else "-XX:-DoEscapeAnalysis"]
    # Most of the time that a test takes to fill a large heap otherwise goes to page faults.
    options += ["-XX:+UseTransparentHugePages"] * (sys.platform == "linux")
    options += ["-ea"] * (suite.settings.get("enableAssertions") != "false")
    if not any(re.match(r"-XX:\+Use\w+GC|-Xm[xn]|-XX:Max(RAM|Heap)", each) for each in suite.options):
        # The cheapest collector, with a small nursery so that one array can have nearly the whole heap.
        options += ["-XX:+UseSerialGC", "-Xmn128m"]
    # What javac has just compiled, whole, always verifies. Precompiled tests may not, against a mutant.
    options += ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"] * (not verify)
    lines = suite.settings.get("configurationParameters", "").splitlines()
    parameters = {m[1]: m[2] for line in lines if (m := re.match(r"\s*([\w.-]+)\s*[=:]\s*(.*)", line))}
    return Launch(
        jdk,
        (*options, *suite.options),
        tuple(classpath),
        tuple(extra),
        helper_jar(jdk, HELPERS / "runner", [probes, *platform]),
        engines,
        (suite.settings.get("groups", ""), suite.settings.get("excludegroups", "")),
        parameters | {"junit.jupiter.execution.parallel.enabled": "false"},
        _method_filter(named),
    )


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _method_filter(named: Sequence[Named]) -> str:
    """A regular expression that leaves out the other methods of each class named as `Class#method`."""
    guards = []
    for name, globs in methods_by_class(named).items():
        if "*" not in globs:
            wanted = "|".join(re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".") for glob in globs)
            guards.append(rf"(?!{re.escape(name)}(\$.*)?#(?!({wanted})$))")
    return "".join([*guards, ".*"]) if guards else ""
