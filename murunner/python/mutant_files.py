"""Mutants as files named `pkg.module_TYPE_N.py`: reading a folder of them, and writing one."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from murunner.engine import mutant_files
from murunner.engine.mutant_files import Misfit, Reader, composed
from murunner.model import Edit, Mutant, Source
from murunner.phrases import suggestion
from murunner.python.generate import encoding_of


def read_mutants(
    folder: Path, modules: Mapping[str, str], read: Callable[[str], bytes]
) -> tuple[list[Mutant], dict[str, Source]]:
    """The mutants, and the unmutated files that they replace. `modules` has the dotted name of each path."""
    mutants, originals = _Reader(modules, read).read(folder)
    return mutants, {path: Source(content, _encoding(content)) for path, content in originals.items()}


def export(
    mutants: Sequence[Mutant], sources: Mapping[str, Source], modules: Mapping[str, str]
) -> dict[str, bytes]:
    """Files, by relative name, that `read_mutants` takes."""
    return mutant_files.export(mutants, sources, _Reader.suffix, lambda path, _: modules[path])


def _encoding(content: bytes) -> str:
    try:
        return encoding_of(content)
    except SyntaxError:
        return "utf-8"  # Python will refuse the file, and say why.


class _Reader(Reader):
    suffix, example = ".py", "package.module"
    padding = b""  # Blanks count in a string of several lines.

    def __init__(self, modules: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self._modules, self._read_original = modules, read
        self._added: dict[str, str] = {}
        self._paths: dict[str, list[str]] = {}
        for path, module in sorted(modules.items()):
            self._paths.setdefault(composed(module), []).append(path)

    def path_of(self, unit: str) -> str:
        module = composed(unit).removesuffix(".__init__")
        paths = self._paths.get(module, [])
        if not paths:
            raise Misfit(f"the project has no module {module}{suggestion(module, list(self._paths))}")
        if paths[1:]:
            raise Misfit(f"{module} could be {' or '.join(paths)}")
        return paths[0]

    def paths_of(self, contents: Mapping[str, bytes]) -> dict[str, bytes]:
        # A new module does nothing until a known one imports it, so on its own it is a slip in the name.
        may_add = any(self.is_unit(unit, content) for unit, content in contents.items())
        return {
            self._new_path(unit)
            if may_add and not self.is_unit(unit, content)
            else self.path_of(unit): content
            for unit, content in contents.items()
        }

    def _new_path(self, module: str) -> str:
        package, _, name = module.rpartition(".")
        for path, other in sorted(self._modules.items()):
            file = PurePosixPath(path)
            holder = other if file.stem == "__init__" else other.rpartition(".")[0]
            if holder == package and name.isidentifier():
                self._added[added := file.with_name(f"{name}.py").as_posix()] = module
                return added
        return self.path_of(module)

    def is_unit(self, name: str, content: bytes) -> bool:
        return composed(name).removesuffix(".__init__") in self._paths

    def names_a_mutant(self, file: Path) -> bool:
        """A module's own name often has two underscores, so what comes before them must be a module."""
        return super().names_a_mutant(file) and self.is_unit(file.stem.rsplit("_", 2)[0], b"")

    def unit_of(self, path: str, content: bytes) -> str:
        return self._modules.get(path) or self._added[path]

    def original(self, path: str) -> bytes:
        return self._read_original(path) if path in self._modules else b""

    def edit(self, path: str, old: bytes, new: bytes) -> Edit:
        """The project's byte order mark stays where it is."""
        mark = len(codecs.BOM_UTF8) * old.startswith(codecs.BOM_UTF8)
        edit = super().edit(path, old[mark:], new)
        return replace(edit, start=edit.start + mark, end=edit.end + mark)
