"""What mutant files of every language share: finding them, naming them, and making edits of them."""

import codecs
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path

from murunner.errors import UsageError
from murunner.model import Edit, Mutant, Place, Source

LARGEST_FILE = 8 * 1024 * 1024
NAME = re.compile(r"(?P<subject>.+)_(?P<type>[^_]+)_(?P<number>[^_]+)", re.S)


class Misfit(Exception):
    """One file or folder is no mutant of this project; the message says why."""


@dataclass(frozen=True)
class _Found:
    path: Path
    subject: str
    type: str
    number: str
    files: dict[str, bytes]  # By path in the project.


class Reader(ABC):
    """Reads a folder of mutants. A unit is what a file is named after: a class, or a module."""

    suffix: str
    example: str  # A unit's name.
    padding: bytes  # What means nothing at the end of a line.

    @abstractmethod
    def path_of(self, unit: str) -> str:
        """Its file in the project. Raises Misfit."""

    @abstractmethod
    def paths_of(self, contents: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files of one mutant, which may add some, by path and no longer by unit. Raises Misfit."""

    @abstractmethod
    def is_unit(self, name: str, content: bytes) -> bool:
        """Whether a file whose name seems to end in _TYPE_N is simply named after its unit."""

    @abstractmethod
    def unit_of(self, path: str, content: bytes) -> str: ...

    @abstractmethod
    def original(self, path: str) -> bytes:
        """Empty for a file that the project lacks."""

    def content(self, file: Path) -> bytes:
        if not file.exists():
            raise Misfit(f"{file.name} is a link to a file that is gone")
        if file.stat().st_size > LARGEST_FILE:
            raise Misfit(f"{file.name} is over the limit of {LARGEST_FILE >> 20} MB for a mutant file")
        content = file.read_bytes()
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Misfit(f"{file.name} is saved as UTF-16; save it in the encoding of the project's sources")
        return content.removeprefix(codecs.BOM_UTF8)  # An editor's doing, which javac would refuse.

    def read(self, folder: Path) -> tuple[list[Mutant], dict[str, bytes]]:
        """The mutants, and the unmutated content of the files that they replace."""
        if not folder.is_dir():
            raise UsageError(
                f"There is no folder {folder}. Name the folder of mutants with -m, or use `murunner mutate`."
            )
        found, misfits, example = [], [], f"{self.example}_TYPE_1{self.suffix}"
        for path in self._candidates(folder, {folder.resolve()}):
            try:
                found.append(self._read(path))
            except Misfit as misfit:
                misfits.append(f"  {path.relative_to(folder)}: {misfit}")
        if misfits:
            advice = f"Name each like {example}, or move it out of the folder"
            raise UsageError(
                "\n".join([f"Some files in {folder} are not mutants of this project. {advice}:", *misfits])
            )
        if not found:
            raise UsageError(f"{folder} holds no mutants. Add files named like {example}.")
        originals = {path: self.original(path) for path in {path for each in found for path in each.files}}
        names = _names(found, folder, self.suffix)
        mutants = [self._mutant(name, each, originals) for name, each in zip(names, found, strict=True)]
        return sorted(mutants, key=lambda mutant: mutant.id), originals

    def _files(self, folder: Path) -> list[Path]:
        # Hidden files are the leavings of editors and archivers, such as `._Name.java`.
        named = (
            path for path in folder.iterdir() if path.suffix.lower() == self.suffix and path.name[0] != "."
        )
        return sorted(path for path in named if path.is_file() or not path.exists())

    def _candidates(self, folder: Path, above: set[Path]) -> Iterator[Path]:
        yield from self._files(folder)
        for inner in _subfolders(folder):
            files = self._files(inner)
            # A folder such as `set_2024_01` only groups mutants, which its files' names give away.
            if NAME.fullmatch(inner.name) and files and not any(map(self.names_a_mutant, files)):
                yield inner
            elif not any(seen.is_relative_to(inner.resolve()) for seen in above):
                yield from self._candidates(inner, above | {inner.resolve()})

    def names_a_mutant(self, file: Path) -> bool:
        try:
            return bool(NAME.fullmatch(file.stem)) and not self.is_unit(file.stem, self.content(file))
        except Misfit:
            return True  # It is reported when it is read.

    def _read(self, path: Path) -> _Found:
        name = NAME.fullmatch(path.name if path.is_dir() else path.stem)
        if not name:
            raise Misfit("the name does not end in _TYPE_N")
        if path.is_dir():
            for inner in _subfolders(path):
                if any(inner.rglob(f"*{self.suffix}")):
                    raise Misfit(f"the files of one mutant lie side by side, but {inner.name}/ holds more")
            files = self.paths_of({composed(file.stem): self.content(file) for file in self._files(path)})
        else:
            files = {self.path_of(name["subject"]): self.content(path)}
        return _Found(path, name["subject"], name["type"], name["number"], files)

    def edit(self, path: str, old: bytes, new: bytes) -> Edit:
        return difference(path, old, new, self.padding)

    def _mutant(self, name: str, found: _Found, originals: Mapping[str, bytes]) -> Mutant:
        edits = [self.edit(path, originals[path], content) for path, content in found.files.items()]
        edits.sort(key=_changes_nothing)
        first, original = edits[0], originals[edits[0].path]
        unit = self.unit_of(first.path, original or first.replacement)
        line = 1 if _changes_nothing(first) else len(original[: first.start].splitlines()) + 1
        return Mutant(name, _printable(found.type), tuple(edits), Place(_printable(unit), line))


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")


def composed(name: str) -> str:
    """macOS spells an accented letter in a file's name as two characters."""
    return unicodedata.normalize("NFC", name)


def _names(found: Sequence[_Found], folder: Path, suffix: str) -> list[str]:
    """The shortest name that is no other mutant's: the simple one, with the package, or with the path."""

    def spellings(each: _Found) -> list[str]:
        if each.path.is_dir():
            subjects = [each.subject] * 2
        else:
            subjects = [f"{each.subject.rpartition('.')[2]}{suffix}", f"{each.subject}{suffix}"]
        short, full = (f"{subject}-{each.type}-{each.number}" for subject in subjects)
        relative = each.path.relative_to(folder)
        return [short, full, relative.with_name(full).as_posix(), relative.as_posix()]

    choices = [[_printable(name) for name in spellings(each)] for each in found]
    while True:  # A longer name may be the short name of a third mutant.
        used = Counter(names[0] for names in choices)
        if not (clashing := [names for names in choices if used[names[0]] > 1 and names[1:]]):
            return [names[0] for names in choices]
        for names in clashing:
            del names[0]


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _changes_nothing(edit: Edit) -> bool:
    return edit.start == edit.end and not edit.replacement


def difference(path: str, old: bytes, new: bytes, padding: bytes = b" \t") -> Edit:
    """The one edit, of whole lines, that turns `old` into `new`.

    Line ends and the `padding` before them are an editor's doing.
    """
    before, after = old.splitlines(keepends=True), new.splitlines()
    ours, theirs = ([line.rstrip(padding + b"\r\n") for line in lines] for lines in (before, after))
    head = _shared(ours, theirs)
    ending = b"".join(mark for mark in (b"\r", b"\n") if mark in old) or b"\n"
    while head and ours != theirs and not before[head - 1].endswith(ending[-1:]):
        head -= 1  # The line has no end, or half of one, and would run into what follows.
    tail = _shared(ours[head:][::-1], theirs[head:][::-1])
    replacement = b"".join(line + ending for line in after[head : len(after) - tail])
    if not tail and not new.endswith((b"\n", b"\r")):
        replacement = replacement.removesuffix(ending)
    return Edit(path, sum(map(len, before[:head])), sum(map(len, before[: len(before) - tail])), replacement)


def _shared(first: Sequence[bytes], second: Sequence[bytes]) -> int:
    """How many lines the two start with alike."""
    return sum(takewhile(bool, map(eq, first, second)))


def export(
    mutants: Sequence[Mutant],
    sources: Mapping[str, Source],
    suffix: str,
    unit_of: Callable[[str, bytes], str],
) -> dict[str, bytes]:
    """Files, by relative name, that a `Reader` takes."""
    files = {}
    for mutant in mutants:
        ending = f"_{mutant.operator}_{mutant.id.rpartition('-')[2]}"
        changed = {unit_of(path, content): content for path, content in mutant.apply(sources).items()}
        name = next(iter(changed)) + ending
        for unit, content in changed.items():
            files[f"{name}{suffix}" if len(changed) == 1 else f"{name}/{unit}{suffix}"] = content
    return files
