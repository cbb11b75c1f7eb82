"""From source files to mutants. `generate` runs in a worker whose JVM has the `tree` helper."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from murunner.engine.generating import byte_offsets, encoder, shortest_splice, unused_id
from murunner.engine.options import Generated
from murunner.files import digest
from murunner.java import tree
from murunner.java.operators import select, targets
from murunner.java.operators.change import Change, Splice
from murunner.java.operators.facts import member_of
from murunner.java.operators.guards import Guard, without_comments
from murunner.java.operators.places import Places
from murunner.java.operators.search import changes_in
from murunner.java.operators.table import Operator
from murunner.java.project import declared_class
from murunner.java.tree import CLASSES, Node, Unit
from murunner.model import Edit, Mutant

_NO_CHANGE = (0, 0, "")


@dataclass(frozen=True)
class Generation:
    mutants: tuple[Mutant, ...]
    switches: dict[str, Guard]  # By mutant id, for those that can go behind a switch.
    problems: tuple[str, ...]  # The files and sites that could not be handled.
    matched_targets: tuple[str, ...]  # Those that name a class here.
    seconds: dict[str, float]  # As in Run.generation_seconds.


def decoded(content: bytes, encoding: str) -> str:
    """The text that positions refer to. A byte that the encoding lacks comes back as it was."""
    return content.decode(encoding, "surrogateescape")


def generate(
    options: Sequence[str], root: Path, files: Sequence[Path], encoding: str, choice: Generated
) -> Generation:
    began, generator = time.perf_counter(), _Generator(root, encoding, choice)
    generator.add_all(generator.read(files), options)
    matched = tuple(name for name in choice.targets if name in generator.matched)
    mutants = tuple(generator.mutants.values())
    seconds = generator.seconds | {"": time.perf_counter() - began - sum(generator.seconds.values())}
    return Generation(mutants, generator.switches, tuple(generator.problems), matched, dict(seconds))


class _Generator:
    def __init__(self, root: Path, encoding: str, choice: Generated) -> None:
        self._root, self._encoding, self._choice = root, encoding, choice
        self._operators = select(choice.operators)
        self._packages: set[str] = set()
        self.mutants: dict[str, Mutant] = {}
        self.switches: dict[str, Guard] = {}
        self.problems: list[str] = []
        self.matched: set[str] = set()
        self.seconds = defaultdict[str, float](float)

    def read(self, files: Iterable[Path]) -> list[tuple[str, str]]:
        """The paths and texts of the files that may hold a target."""
        texts = []
        for file in sorted(self._root / file for file in files if not file.name.endswith("-info.java")):
            try:
                text = decoded(content := file.read_bytes(), self._encoding)
            except (OSError, UnicodeError) as error:
                self.problems.append(f"{self._relative(file)} was not mutated: {error}")
                continue
            self._packages.add(declared_class(file.name, content).rpartition(".")[0])
            if not self._choice.targets or targets.may_match(self._choice.targets, file, text):
                texts.append((str(file), text))
        return texts

    def add_all(self, texts: Sequence[tuple[str, str]], options: Sequence[str]) -> None:
        import jpype

        try:
            with tree.attributed(dict(texts), options, self._packages) as units:
                for unit in units:
                    try:
                        self._add(unit, Places(jpype.getJVMVersion()[0]))
                    except Exception as error:
                        self.problems.append(f"{self._relative(unit.path)} was not mutated: {error!r}")
        except jpype.JException as error:  # javac itself crashed, and does not say on which file.
            if len(texts) == 1:
                self.problems.append(f"{self._relative(texts[0][0])} was not mutated: {error}")
            else:
                self.add_all(texts[: len(texts) // 2], options)
                self.add_all(texts[len(texts) // 2 :], options)

    def _add(self, unit: Unit, places: Places) -> None:
        path = self._relative(unit.path)

        def failed(node: Node, operator: Operator, error: Exception) -> None:
            self.problems.append(f"{path}:{node.line} got no {operator.id} mutant: {error!r}")

        classes = {node for node in unit.nodes if node.kind in CLASSES and self._is_chosen(node)}
        if unit.errors:
            self.problems.append(f"{path}:{unit.errors[0].line} was not mutated: {unit.errors[0].message}")
            return
        found = changes_in(unit, classes, self._operators, failed, self.seconds)
        kept = _distinct(unit.text, (change for _, change in found))
        encode = encoder(self._encoding)
        ends = (at for _, change in found for splice in change.splices for at in (splice.start, splice.end))
        offsets = byte_offsets(unit.text, self._encoding, ends)
        seen, pins = Counter[str](), cache(_pins)
        for operator, change in sorted(found, key=lambda pair: pair[1].splices[0].start):
            # Dropped duplicates count too, so that an id does not depend on which operators are chosen.
            identity = f"{path} {operator.id} {_identity(change)}"
            seen[identity] += 1
            if id(change) not in kept:
                continue
            try:
                edits = tuple(
                    Edit(path, offsets[s.start], offsets[s.end], encode(s.text)) for s in change.splices
                )
                place = places.of(change.node, change.line)
            except Exception as error:
                failed(change.node, operator, error)
                continue
            name = unused_id(path, operator.id, f"{identity} {seen[identity]}", self.mutants)
            description = change.description.encode(errors="replace").decode()
            self.mutants[name] = Mutant(name, operator.id, edits, place, description)
            if change.wraps and all(_is_text(wrap.before + wrap.after) for wrap in change.wraps):
                member = member_of(change.node)
                stretch, pin = (member.start, member.end), pins(_outermost(member))[change.node]
                self.switches[name] = Guard(change.wraps, stretch, member.kind == "METHOD", pin)

    def _is_chosen(self, home: Node) -> bool:
        name = home.symbol.binary_name
        wanted = {pattern for pattern in self._choice.targets if targets.matches(pattern, name)}
        unwanted = any(targets.matches(pattern, name) for pattern in self._choice.excludes)
        self.matched |= wanted
        return bool(wanted or not self._choice.targets) and not unwanted

    def _relative(self, file: Path | str) -> str:
        return Path(os.path.relpath(file, self._root)).as_posix()


def _distinct(text: str, changes: Iterable[Change]) -> set[int]:
    """The identities of those that change something, and not just as an earlier one does."""
    first: dict[object, int] = {}
    for change in changes:
        first.setdefault(tuple(_essence(text, splice) for splice in change.splices), id(change))
    first.pop((_NO_CHANGE,), None)
    return set(first.values())


def _outermost(member: Node) -> Node:
    """Anonymous classes have no names that would tell their members apart."""
    around = (node for node in member.ancestors() if node.role == "members" and node.kind not in CLASSES)
    return [member, *around][-1]


def _pins(member: Node) -> dict[Node, str]:
    """They outlast changes to comments, to the layout and to other members."""
    # Initialiser blocks have no names either, so their order tells them apart.
    rank = member.parent.all("members").index(member) if member.kind == "BLOCK" else 0
    code = digest(ascii(("".join(without_comments(member.text).split()), rank)))[:12]
    return {node: f"{code} {number}" for number, node in enumerate(member.walk())}


def _is_text(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def _essence(text: str, splice: Splice) -> tuple[int, int, str]:
    """The same for two splices that give the same code."""
    start, end, new = shortest_splice(text, splice.start, splice.end, splice.text.rstrip("\r\n"))
    return (start, end, new) if new or start < end else _NO_CHANGE


def _identity(change: Change) -> str:
    """What is changed, how, and in which declarations; nothing that moves when other code is edited."""
    names = []
    for above in (change.node, *change.node.ancestors()):
        if above.role in ("members", "typeDecls"):
            names += [above.name, *(parameter.type.descriptor for parameter in above.all("parameters"))]
    code = "" if change.node.role in ("members", "typeDecls") else change.node.text[:200]
    return " ".join(f"{names} {change.description} {code}".split())
