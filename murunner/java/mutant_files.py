"""Mutants as files named `org.example.MyClass_TYPE_N.java`: reading a folder of them, and writing one."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from murunner.engine import mutant_files
from murunner.engine.mutant_files import Misfit, Reader, composed
from murunner.java.project import Project, Scope, declared_class
from murunner.model import Mutant, Source
from murunner.phrases import suggestion

CLASS = re.compile(r"(?:(?!\d)[\w$]+\.)*(?:(?!\d)[\w$]+|(?:module|package)-info)")


def read_mutants(folder: Path, project: Project, scope: Scope) -> tuple[list[Mutant], dict[str, bytes]]:
    """The mutants, and the unmutated content of the files that they replace."""
    return _Reader(project, scope).read(folder)


def export(mutants: Sequence[Mutant], sources: Mapping[str, Source]) -> dict[str, bytes]:
    """Files, by relative name, that `read_mutants` takes."""
    return mutant_files.export(mutants, sources, _Reader.suffix, declared_class)


class _Reader(Reader):
    suffix, example = ".java", "org.example.MyClass"
    padding = b" \t"  # Even in a text block.

    def __init__(self, project: Project, scope: Scope) -> None:
        self._project, self._is_wanted, self._located = project, scope.__contains__, dict[str, str | None]()

    def path_of(self, unit: str) -> str:
        return self._locate(unit) or self._lacks(unit)

    def is_unit(self, name: str, content: bytes) -> bool:
        simple = composed(name).rpartition(".")[2]
        declaration = rb"\b(?:class|interface|enum|record)\s+%s(?![\w$])" % re.escape(os.fsencode(simple))
        return simple.endswith("-info") or bool(re.search(declaration, content))

    def unit_of(self, path: str, content: bytes) -> str:
        return declared_class(path, content)

    def original(self, path: str) -> bytes:
        snapshot = self._project.snapshot
        return snapshot.read(path) if path in snapshot.files else b""

    def paths_of(self, contents: Mapping[str, bytes]) -> dict[str, bytes]:
        if odd := [f"{stem}.java" for stem in contents if not CLASS.fullmatch(stem)]:
            raise Misfit(f"{', '.join(odd)} must be named after a class, like org.example.MyClass.java")
        files = {}
        for class_name, content in contents.items():
            if not (path := self._locate(class_name)):
                path = self._new_path(class_name, list(contents))
                # Anything else is a slip in the name, and adding the file would only fail to compile.
                if declared_class(path, content) != class_name or not self.is_unit(class_name, content):
                    self._lacks(class_name)
            files[path] = content
        return files

    def _locate(self, class_name: str) -> str | None:
        if class_name not in self._located:
            found = self._project.files_of(class_name) or self._project.files_of(composed(class_name))
            paths = list(filter(self._is_wanted, found))
            paths = [path for path in paths if "/src/main/java/" in f"/{path}"] or paths
            if len(paths) > 1:
                raise Misfit(f"{class_name} is in {' and '.join(paths)}; choose with -module or -src-dir")
            self._located[class_name] = paths[0] if paths else None
        return self._located[class_name]

    def _lacks(self, class_name: str) -> str:
        classes = [name for path, name in self._project.classes.items() if self._is_wanted(path)]
        raise Misfit(f"the project has no class {class_name}{suggestion(class_name, classes)}")

    def _new_path(self, class_name: str, companions: Sequence[str]) -> str:
        """An added class goes to the source folder of its companions, or else of its package."""
        known = {path: name for path, name in self._project.classes.items() if self._is_wanted(path)}
        package = class_name.rpartition(".")[0]
        if not known:
            self._lacks(class_name)
        nearest = min(
            known,
            key=lambda p: (
                known[p] not in companions,
                "src/test/" in p,
                known[p].rpartition(".")[0] != package,
            ),
        )
        folder = nearest.removesuffix(PurePosixPath(nearest).name)
        folder = folder.removesuffix("".join(f"{part}/" for part in known[nearest].split(".")[:-1]))
        return f"{folder}{class_name.replace('.', '/')}.java"
