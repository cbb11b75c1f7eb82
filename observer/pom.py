"""Asking Maven where each module keeps its sources and classes."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from lxml import etree

from murunner import __version__
from murunner.errors import UsageError
from murunner.files import cache_folder, digest, write_atomically
from murunner.java.jdk import find_jdk
from murunner.java.maven import Maven, find_maven
from murunner.java.pom import read_pom

EFFECTIVE_POM = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"


@dataclass(frozen=True)
class Folders:
    sources: tuple[Path, ...]
    classes: Path


@dataclass(frozen=True)
class ModuleFolders:
    base: Path
    encoding: str
    main: Folders
    test: Folders


def maven_for(project: Path) -> Maven:
    """The installed Maven if there is one, since a wrapper may download into the user's tree."""
    return find_maven(None if shutil.which("mvn") else project)


def module_folders(project: Path) -> list[ModuleFolders]:
    if not (project / "pom.xml").is_file():
        main = Folders((project / "src/main/java",), project / "target/classes")
        test = Folders((project / "src/test/java",), project / "target/test-classes")
        return [ModuleFolders(project, "UTF-8", main, test)]
    poms = _related_poms(project / "pom.xml")
    settings = [*maven_for(project).settings_files(), project / ".mvn/maven.config"]
    inputs = [
        part for path in [*poms, *settings] if path.is_file() for part in (str(path), path.read_bytes())
    ]
    key = digest(__version__, find_jdk().release, os.environ.get("MAVEN_ARGS", ""), *inputs)
    known = cache_folder("observer") / f"{key}.json"
    if not known.exists():
        # Only the folders are kept: the effective POM may hold passwords from the user's settings.
        found = [_folders(model, poms, project) for model in _effective_models(project)]
        write_atomically(known, msgspec.json.encode(found, enc_hook=str))
    return msgspec.json.decode(
        known.read_bytes(), type=list[ModuleFolders], dec_hook=lambda _, text: Path(text)
    )


def _related_poms(first: Path) -> dict[Path, str]:
    """The POMs on disk that can change Maven's answer, each with its artifactId."""
    found: dict[Path, str] = {}
    pending = [first]
    while pending:
        pom = pending.pop().resolve()
        pom = pom / "pom.xml" if pom.is_dir() else pom
        if pom in found or not pom.is_file():
            continue
        model = read_pom(pom)
        found[pom] = _text(model, "artifactId")
        pending.append(pom.parent / (_text(model, "parent/relativePath") or ".."))
        modules = model.iter("{*}module", "{*}subproject")
        pending += [pom.parent / (module.text or "").strip() for module in modules]
    return found


def _effective_models(project: Path) -> list[etree._Element]:
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "effective.xml")
        try:
            maven_for(project).ask(project, "-q", EFFECTIVE_POM, f"-Doutput={answer}")
        except UsageError as error:
            raise UsageError(
                f"Maven cannot read the POM in {project}. Make `mvn help:effective-pom` work there. {error}"
            ) from None
        root = read_pom(answer)
    return root.findall("{*}project") or [root]


def _folders(model: etree._Element, poms: dict[Path, str], project: Path) -> ModuleFolders:
    # The effective POM leaves out the module's own folder, but Maven makes this one absolute from it.
    scripts = Path(_text(model, "build/scriptSourceDirectory"))
    bases = [pom.parent for pom, artifact in poms.items() if artifact == _text(model, "artifactId")]
    base = bases[0] if len(bases) == 1 else scripts.parents[2] if len(scripts.parents) > 2 else project
    compiler = list(_configurations(model, "maven-compiler-plugin"))
    encodings = [_text(configuration, "encoding") for configuration in compiler]
    encodings += [
        _text(model, "properties/encoding"),
        _text(model, "properties/project.build.sourceEncoding"),
    ]

    def folders(sources: str, classes: str, added: str) -> Folders:
        roots = [_text(model, f"build/{sources}")]
        for configuration in _configurations(model, "build-helper-maven-plugin", added):
            roots += [(root.text or "").strip() for root in configuration.iterfind("{*}sources/*")]
        # What the build generates is not written by anyone, and gets no rows.
        generated = base / _text(model, "build/directory")
        written = [roots[0], *(root for root in roots[1:] if not (base / root).is_relative_to(generated))]
        if _text(model, "packaging") == "pom":
            written = []
        return Folders(
            tuple((base / root).resolve() for root in written), base / _text(model, f"build/{classes}")
        )

    return ModuleFolders(
        base,
        next((name for name in encodings if name and "${" not in name), "UTF-8"),
        folders("sourceDirectory", "outputDirectory", "add-source"),
        folders("testSourceDirectory", "testOutputDirectory", "add-test-source"),
    )


def _configurations(model: etree._Element, plugin: str, goal: str = "compile") -> Iterator[etree._Element]:
    """In the effective POM each execution already holds the plugin's own configuration."""
    for candidate in model.iterfind("{*}build/{*}plugins/{*}plugin"):
        if _text(candidate, "artifactId") == plugin:
            for execution in candidate.iterfind("{*}executions/{*}execution"):
                if goal in (named.text for named in execution.iterfind("{*}goals/{*}goal")):
                    yield from execution.iterfind("{*}configuration")


def _text(element: etree._Element, path: str) -> str:
    return element.findtext("/".join(f"{{*}}{step}" for step in path.split("/")), "").strip()
