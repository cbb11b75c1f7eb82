"""A parsed file: LibCST's nodes, each with its parent and its place in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from murunner.python.options import Gates

DEFINITIONS = ("FunctionDef", "ClassDef")
LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Known:
    """What the running project told us, and what the user chose."""

    inherited: Mapping[str, frozenset[str]] = field(default_factory=dict)  # By the class's qualified name.
    circuit: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Its methods, with their parameters.
    gates: Gates = Gates.SIGNATURE


class File:
    def __init__(self, text: str, known: Known) -> None:
        self.text, self.known = text, known
        self.nodes: list[Node] = []  # In the order of the text, parents first.
        self.by_identity: dict[int, Node] = {}
        self.tokens: list[tuple[int, int]] = []  # Neither blanks nor comments.
        self.comments: list[tuple[int, str]] = []
        self.circuits: dict[str, bool] | None = None  # See `circuits.py`.

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        return match[0] if (match := LINE_END.search(self.text)) else "\n"

    def line_of(self, position: int) -> int:
        return bisect_right(self.line_starts, position)

    def start_of_line(self, position: int) -> int:
        return self.line_starts[self.line_of(position) - 1]

    def end_of_line(self, position: int) -> int:
        return match.start() if (match := LINE_END.search(self.text, position)) else len(self.text)


class Node:
    """Its text holds its parentheses, but no comma or semicolon after it. `kind` is LibCST's class."""

    __slots__ = ("cst", "file", "first", "index", "kind", "last", "parent", "scope")
    parent: "Node"  # The module is its own.
    scope: "Node"  # The function or class in whose body it is, or the module.

    def __init__(self, cst: Any, kind: str, file: File) -> None:
        self.cst, self.kind, self.file, self.index = cst, kind, file, len(file.nodes)
        self.first = self.last = len(file.tokens)
        self.parent = self.scope = self

    def __getitem__(self, role: str) -> "Node":
        return self.file.by_identity[id(getattr(self.cst, role))]

    def get(self, role: str) -> "Node | None":
        return self.file.by_identity.get(id(getattr(self.cst, role, None)))

    def all(self, role: str) -> list["Node"]:
        return [self.file.by_identity[id(child)] for child in getattr(self.cst, role) or ()]

    def is_(self, role: str) -> bool:
        """Whether this is what its parent calls `role`."""
        return getattr(self.parent.cst, role, None) is self.cst

    @property
    def start(self) -> int:
        return self.file.tokens[self.first][0]

    @property
    def end(self) -> int:
        return self.file.tokens[self.last][1]

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def parenthesised(self) -> bool:
        return bool(self.cst.lpar)

    @property
    def bare(self) -> tuple[int, int]:
        """Where an expression is without its parentheses."""
        depth = len(self.cst.lpar)
        return self.file.tokens[self.first + depth][0], self.file.tokens[self.last - depth][1]

    @property
    def name(self) -> str:
        """That of a definition or a variable, or the last one of `a.b.c`. Else empty."""
        if self.kind in DEFINITIONS:
            return str(self.cst.name.value)
        if self.kind == "Attribute":
            return str(self.cst.attr.value)
        return str(self.cst.value) if self.kind == "Name" else ""

    @property
    def qualified_name(self) -> str:
        """The `__qualname__` of a definition; empty for the module."""
        if self.kind == "Module" or self.scope.kind == "Module":
            return self.name
        joint = ".<locals>." if self.scope.kind == "FunctionDef" else "."
        return f"{self.scope.qualified_name}{joint}{self.name}"

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.kind != "Module":
            node = node.parent
            yield node

    def scopes(self) -> Iterator["Node"]:
        """The definitions around it, innermost first."""
        scope = self.scope
        while scope.kind != "Module":
            yield scope
            scope = scope.scope

    def walk(self) -> Iterator["Node"]:
        nodes = self.file.nodes
        for index in range(self.index, len(nodes)):
            if nodes[index].first > self.last:
                return
            yield nodes[index]

    def statements(self) -> list["Node"]:
        """Those of its body, with each of `a; b` on its own."""
        found = self["body"].all("body") if self.kind != "Module" else self.all("body")
        return [
            s for each in found for s in (each.all("body") if each.kind == "SimpleStatementLine" else [each])
        ]
