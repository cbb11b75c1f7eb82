"""Line coverage of a Java class, from JaCoCo, in the form of Coverage.py's JSON."""

import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from lxml import etree

from murunner.engine.processes import run_to_end
from murunner.engine.scratch import Workspace
from murunner.engine.secrets import discreetly, redactor
from murunner.errors import BaselineError, MurunnerError
from murunner.java.baseline import check_baseline
from murunner.java.build import Build
from murunner.java.jdk import find_jdk
from murunner.java.maven import Maven, error_lines, find_maven
from murunner.java.maven_run import MavenRun
from murunner.java.options import JavaOptions
from murunner.java.project import Project
from murunner.java.surefire import Case
from murunner.java.test_choice import resolve

JACOCO = ("org.jacoco:org.jacoco.agent:0.8.14", "org.jacoco:org.jacoco.cli:0.8.14")


@dataclass(frozen=True)
class _WithAgent(Maven):
    """Through the environment, since a POM's own argLine would override one of ours."""

    agent: str = ""

    def command(self, *words: str) -> list[str]:
        options = f'{os.environ.get("JAVA_TOOL_OPTIONS", "")} "{self.agent}"'
        return ["env", f"JAVA_TOOL_OPTIONS={options}", *super().command(*words)]


def measure(
    project: Project, options: JavaOptions, path: str, workspace: Workspace, skip_failing: bool
) -> tuple[bytes, list[Case]]:
    """Runs the tests in the workspace. Gives the report on the source file at `path`, and the tests."""
    jdk, maven = find_jdk(), find_maven(project.root, options.maven_home, options.maven_arguments)
    jars, name = maven.jars(*JACOCO), project.classes[path]
    with zipfile.ZipFile(next(jar for jar in jars if "jacoco.agent" in jar.name)) as archive:
        agent = archive.extract("jacocoagent.jar", workspace.temporary)
    data, xml = workspace.temporary / "jacoco.exec", workspace.temporary / "jacoco.xml"
    watched = _WithAgent(
        maven.executable, maven.arguments, f"-javaagent:{agent}=destfile={data},includes={name}*"
    )
    project.copy_to(workspace.root)
    named = resolve(options.tests, project)
    outcome = MavenRun(project, watched, jdk, named, None).run(workspace)
    with discreetly(redactor(maven.credentials(project.root))):
        if outcome.code:
            raise BaselineError(f"The project does not build:\n{error_lines(outcome.output)}")
        check_baseline(Build("", (), (), tuple(outcome.cases), 0, 0, (), {}, {}), named, skip_failing)

    stem = name.replace(".", "/")
    module = workspace.root / project.module_of(path)
    folder = min(
        (found.parent for found in module.rglob(f"{stem}.class")), key=lambda p: len(p.parts), default=module
    )
    command = [
        jdk.tool("java"),
        "-cp",
        os.pathsep.join(map(str, jars)),
        "org.jacoco.cli.internal.Main",
        "report",
    ]
    code, output = run_to_end([*command, str(data), "--classfiles", str(folder), "--xml", str(xml)])
    if code:
        raise MurunnerError(f"JaCoCo could not report on {name}: {output.strip().splitlines()[0]}")
    return _report(path, _lines(xml, stem)), outcome.cases


def _lines(xml: Path, stem: str) -> dict[int, bool]:
    """Whether any instruction of each line ran."""
    package, _, name = stem.rpartition("/")
    root = etree.parse(xml, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    lines = root.xpath("package[@name=$p]/sourcefile[@name=$f]/line", p=package, f=f"{name}.java")
    return {int(line.get("nr")): line.get("ci") != "0" for line in lines}


def _report(path: str, lines: Mapping[int, bool]) -> bytes:
    executed, missing = ([line for line, ran in lines.items() if ran is wanted] for wanted in (True, False))
    summary = {
        "covered_lines": len(executed),
        "num_statements": len(lines),
        "percent_covered": 100 * len(executed) / len(lines) if lines else 100.0,
        "missing_lines": len(missing),
        "excluded_lines": 0,
    }
    file = {"executed_lines": executed, "missing_lines": missing, "excluded_lines": [], "summary": summary}
    return msgspec.json.encode({"meta": {"tool": "JaCoCo"}, "files": {path: file}, "totals": summary})
