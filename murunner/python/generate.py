"""From Python source files to mutants."""

import gc
import importlib
import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from murunner.engine.generating import byte_offsets, encoder, unused_id
from murunner.model import Edit, Mutant, Place, Source
from murunner.python.operators import select, unfiltered
from murunner.python.operators.change import Change
from murunner.python.operators.circuits import MEASUREMENTS
from murunner.python.operators.distinct import essence
from murunner.python.operators.gates import SHAPES
from murunner.python.operators.search import changes_in
from murunner.python.operators.table import NEED_INHERITED_NAMES, OPERATORS, QUANTUM, Operator
from murunner.python.operators.tree import Known, Node
from murunner.python.options import Gates

_SUBCLASS = re.compile(rb"(?:^|[\r\n\xbf])[ \t]*class\s+[^\s(:\[]+\s*(?:\[|\((?!\s*(?:object\s*)?\)))")
_GATE = re.compile(rb"\.\s*(?:%s)\s*\(|(?:Gate|Measure)\s*\(" % "|".join((*SHAPES, *MEASUREMENTS)).encode())
_IMPORTS_QISKIT = re.compile(rb"^[ \t]*(?:from|import) qiskit\b", re.M)
_RANK = {operator.id: rank for rank, operator in enumerate(OPERATORS)}


@dataclass(frozen=True)
class Generation:
    mutants: tuple[Mutant, ...]
    sources: dict[str, Source]  # The files that could be read.
    problems: tuple[str, ...]  # The files and sites that could not be handled.
    seconds: dict[str, float]  # By operator id, and under "" what they all share, such as parsing.


def facts_wanted(sources: Mapping[str, bytes], operators: tuple[str, ...]) -> list[str] | None:
    """The paths of the modules that `helper/facts.py` must import. None if `generate` needs no facts."""
    chosen = select(operators)
    paths = [path for path, content in sources.items() if _inherit(chosen) and _SUBCLASS.search(content)]
    return paths if paths or (_are_quantum(chosen) and any(map(_GATE.search, sources.values()))) else None


def _inherit(operators: Iterable[Operator]) -> bool:
    return any(operator.id in NEED_INHERITED_NAMES for operator in operators)


def _are_quantum(operators: Iterable[Operator]) -> bool:
    return any(operator.type is QUANTUM for operator in operators)


def encoding_of(content: bytes) -> str:
    """As Python finds it, by the byte order mark or the coding line. Raises SyntaxError."""
    return tokenize.detect_encoding(io.BytesIO(content).readline)[0]


def generate(
    sources: Mapping[str, bytes],
    operators: tuple[str, ...],
    gates: Gates,
    facts: Mapping[str, Any] | None,
    modules: Mapping[str, str],
) -> Generation:
    """`modules` has the dotted name for each path, and `facts` comes from `helper/facts.py`."""
    generator = _Generator(operators, gates, facts or {})
    importlib.import_module("murunner.python.operators.parsing")  # LibCST, which is no part of the timing.
    started, collecting = perf_counter(), gc.isenabled()
    gc.disable()  # It would walk the growing trees again and again.
    try:
        for path in sorted(sources):
            generator.add(path, modules[path], sources[path])
            gc.collect(0)
    finally:
        if collecting:
            gc.enable()
    seconds = generator.seconds | {"": perf_counter() - started - sum(generator.seconds.values())}
    return Generation(
        tuple(generator.mutants.values()), generator.sources, tuple(generator.problems), seconds
    )


class _Generator:
    def __init__(self, operators: tuple[str, ...], gates: Gates, facts: Mapping[str, Any]) -> None:
        self._operators, self._unfiltered = select(operators), unfiltered(operators)
        self._gates, self._facts = gates, facts
        self.mutants: dict[str, Mutant] = {}
        self.sources: dict[str, Source] = {}
        self.problems: list[str] = []
        self.seconds = {operator.id: 0.0 for operator in self._operators}

    def add(self, path: str, module: str, content: bytes) -> None:
        from murunner.python.operators.parsing import Unparsable, parse

        try:
            encoding = encoding_of(content)
            file = parse(content.decode(encoding), self._known(module))
        except (SyntaxError, UnicodeError, LookupError, Unparsable) as error:
            self.problems.append(f"{path} was not mutated: {error}")
            return
        self.sources[path] = Source(content, encoding)
        self._note_missing_facts(path, module, content)

        def failed(node: Node, operator: Operator, error: Exception) -> None:
            self.problems.append(f"{path}:{file.line_of(node.start)} got no {operator.id} mutant: {error!r}")

        kept = list(self._kept(changes_in(file, self._operators, failed, self.seconds)))
        encode = encoder(encoding)
        offsets = byte_offsets(file.text, encoding, (at for _, c, _ in kept for at in (c.start, c.end)))
        for operator, change, identity in kept:
            name = unused_id(path, operator.id, f"{path} {identity} ", self.mutants)
            edit = Edit(path, offsets[change.start], offsets[change.end], encode(change.text))
            place = _place(module, change.node)
            self.mutants[name] = Mutant(name, operator.id, (edit,), place, change.description)

    def _known(self, module: str) -> Known:
        classes = self._facts.get("inherited", {}).get(module, {})
        inherited = {name: frozenset(names) for name, names in classes.items()}
        return Known(inherited, self._facts.get("circuit", {}), self._gates)

    def _note_missing_facts(self, path: str, module: str, content: bytes) -> None:
        failure = self._facts.get("failures", {}).get(module)
        if failure and _inherit(self._operators) and _SUBCLASS.search(content):
            lacking = ", ".join(each.id for each in self._operators if each.id in NEED_INHERITED_NAMES)
            self.problems.append(f"{path} got no {lacking} mutants, as it cannot be imported: {failure}")
        lacks_qiskit = _are_quantum(self._operators) and not self._facts.get("circuit")
        if lacks_qiskit and _IMPORTS_QISKIT.search(content) and _GATE.search(content):
            self.problems.append(
                f"{path} got no quantum mutants, as the project's Python cannot import Qiskit"
            )

    def _kept(self, found: Iterable[tuple[Operator, Change, bool]]) -> Iterator[tuple[Operator, Change, str]]:
        """In the order of the text, each with what tells it from the others wherever its code may move."""
        ranked = sorted(found, key=lambda each: _RANK[each[0].id])
        first = {}
        if len(self._unfiltered) < len(self._operators):
            useful = [change for _, change, noise in ranked if not (noise or change.redundant)]
            first = {essence(change): id(change) for change in reversed(useful)}
        distinct = set(first.values())
        seen = Counter[str]()
        for operator, change, _ in sorted(ranked, key=lambda each: each[1].node.start):
            # Those left out count too, so that an id does not depend on which operators are chosen.
            identity = (
                f"{operator.id} {change.node.scope.qualified_name} {change.description} {_line(change)}"
            )
            seen[identity] += 1
            if operator.id in self._unfiltered or id(change) in distinct:
                yield operator, change, f"{identity} {seen[identity]}"


def _line(change: Change) -> str:
    """The code around it on its line, without blanks."""
    file, position = change.node.file, change.node.start
    start = max(file.start_of_line(position), position - 200)
    line = re.split("[\r\n#]", file.text[position : position + 200], maxsplit=1)[0]
    return "".join(f"{file.text[start:position].strip()}{line}".split())


def _place(module: str, node: Node) -> Place:
    scopes = list(node.scopes())
    home = next(
        (s.qualified_name for s in scopes if s.kind == "ClassDef" and "<" not in s.qualified_name), ""
    )
    function = next((scope.qualified_name for scope in scopes if scope.kind == "FunctionDef"), "")
    return Place(f"{module}.{home}" if home else module, node.file.line_of(node.start), function)
