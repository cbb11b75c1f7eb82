"""The project's compiled classes, and the probes that the warm engine puts in them."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from murunner.files import digest
from murunner.java.build import Build
from murunner.java.warm.effects import CONTAINERS, FRAMEWORKS, LOGGING, Effect, patterns
from murunner.java.warm.outline import FINAL, Outline, read_outline

IMMUTABLE = re.compile(
    r"\w|Ljava/(lang/(String|Class|Boolean|Character|Integer|Long|Double)|util/regex/Pattern);"
)


@dataclass(frozen=True)
class Image:
    classes: dict[str, dict[str, Outline]]  # By output folder, relative to the project, then by name.
    stateful_libraries: tuple[str, ...]
    in_container: tuple[str, ...]  # Test classes that share one running application.

    @cached_property
    def outlines(self) -> list[Outline]:
        return [outline for folder in self.classes.values() for outline in folder.values()]

    @cached_property
    def _contents(self) -> dict[str, str]:
        """The key of each probe, with a digest of what it stands for."""
        contents = dict.fromkeys((f"effect.{effect.name}" for effect in Effect), "")
        for outline in self.outlines:
            contents[outline.name] = shape = digest(contents.get(outline.name, ""), *outline.shape)
            for member in outline.members:
                if member.is_method or member.is_static_variable:
                    key = f"{outline.name}.{member.key}"
                    contents[key] = contents.get(key, "") + shape + member.body
        return contents

    @cached_property
    def probes(self) -> dict[str, int]:
        """By `owner` (a class file), `owner.name(descriptor)` (a method) or `owner.name` (a field)."""
        return {key: number for number, key in enumerate(self._contents)}

    @cached_property
    def fingerprints(self) -> list[int]:
        """Per probe, a number that is the same in another build if the code is."""
        return [int(digest(key + content)[:15], 16) for key, content in self._contents.items()]

    @cached_property
    def probes_of(self) -> dict[str, list[int]]:
        """The probes of the members of each class."""
        found = defaultdict(list)
        for key, number in self.probes.items():
            owner, _, member = key.partition(".")
            if member:
                found[owner].append(number)
        return found

    @cached_property
    def _subtypes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for outline in self.outlines:
            for parent in outline.supertypes:
                found[parent].append(outline.name)
        return found

    def with_subtypes(self, names: Iterable[str]) -> set[str]:
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._subtypes.get(name, ())
        return found

    @property
    def shapes(self) -> list[tuple[str, ...]]:
        return [outline.shape for outline in self.outlines]

    def edited_since(self, earlier: "Image") -> list[str]:
        """The classes that differ from those of an image with the same shapes."""
        return [now.name for now, then in zip(self.outlines, earlier.outlines, strict=True) if now != then]

    def archive(self, folder: str) -> str:
        return f"{list(self.classes).index(folder)}.zip"


@dataclass(frozen=True)
class Probed:
    """The classes as hosts run them, with mutants behind switches."""

    image: Image
    switches: dict[str, int]  # By mutant id,
    pins: dict[str, str]  # as are these, from their guards.

    def shared_with(self, earlier: "Probed") -> set[str]:
        """The ids of the switches that are at the same sites in both."""
        return {mutant_id for mutant_id, _ in self.pins.items() & earlier.pins.items()}

    def switch_probes(self, mutant_id: str) -> tuple[int, int]:
        """Hit where the mutant would have made no difference, and where it may have."""
        first = len(self.image.probes) + 2 * self.switches[mutant_id]
        return first, first + 1


def class_folders(build: Build, tree: Path) -> list[str]:
    entries = [
        *(step.output for step in build.steps),
        *(e for suite in build.suites for e in suite.classpath),
    ]
    inside = dict.fromkeys(filter(None, map(build.relative, entries)))
    return [folder for folder in inside if (tree / folder).is_dir()]


def class_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*.class")):
        name = path.relative_to(folder).as_posix().removesuffix(".class")
        if not name.startswith("META-INF/") and name != "module-info" and "." not in name:
            yield name, path.read_bytes()


def read_image(build: Build, files: Mapping[str, Mapping[str, bytes]]) -> Image:
    """Needs a JVM with the `bytecode` helper, as does all below."""
    classes = {folder: dict(_outlines(contents)) for folder, contents in files.items()}
    image = Image(classes, (), ())
    used = {name for outline in image.outlines for name in outline.static_owners} - image.probes.keys()
    used = {name for name in used if not re.match(f"{FRAMEWORKS}|{LOGGING}", name)}
    stateful = used & {name for outline in image.outlines for name in outline.changed_owners}
    for jar in {entry for suite in build.suites for entry in suite.classpath if entry in build.outside}:
        if zipfile.is_zipfile(jar):
            with zipfile.ZipFile(jar) as archive:
                here = used & {name.removesuffix(".class") for name in archive.namelist()}
                stateful |= {n for n in here if n in read_outline(archive.read(f"{n}.class")).changed_owners}
    everything = {name: content for contents in files.values() for name, content in contents.items()}
    contained = {name for name, content in everything.items() if CONTAINERS.search(content)}
    # A project's own annotation may stand for the framework's.
    annotations = [
        f"L{o.name};".encode() for o in image.outlines if o.name in contained and _is_annotation(o)
    ]
    contained |= {
        name for name, content in everything.items() if any(each in content for each in annotations)
    }
    return Image(classes, tuple(sorted(stateful)), tuple(sorted(image.with_subtypes(contained))))


def _outlines(contents: Mapping[str, bytes]) -> Iterator[tuple[str, Outline]]:
    for name, content in contents.items():
        # Tests keep class files as data too, under other names and not always valid.
        if content.startswith(b"\xca\xfe\xba\xbe") and name.encode() in content:
            outline = read_outline(content)
            if outline.name == name:
                yield name, outline


def _is_annotation(outline: Outline) -> bool:
    return "java/lang/annotation/Annotation" in outline.supertypes


def instrumenter(image: Image) -> Any:
    import jpype

    probes, stateful = dict(image.probes), []
    for outline in image.outlines:
        for field in (member for member in outline.members if member.is_static_variable):
            number = image.probes[f"{outline.name}.{field.name}"]
            for heir in image.with_subtypes([outline.name]):  # Code may name a field through a subclass.
                probes.setdefault(f"{heir}.{field.name}", number)
            fixed = field.access & FINAL and IMMUTABLE.fullmatch(field.descriptor)
            if not fixed and not field.name.startswith("$SwitchMap$"):
                stateful.append(number)
    strings, numbers = jpype.JArray(jpype.JString), jpype.JArray(jpype.JInt)
    return jpype.JClass("murunner.bytecode.Instrumenter")(
        strings(list(probes)),
        numbers(list(probes.values())),
        numbers(stateful),
        strings([outline.name for outline in image.outlines]),
        strings(patterns(image.stateful_libraries)),
    )
