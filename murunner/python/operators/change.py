"""What an operator yields, and the ways to make one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from murunner.python.operators.tree import Node

Splice = tuple[int, int, str]  # Start, end and the text to put there.


@dataclass(frozen=True, slots=True)
class Change:
    node: Node  # It gives the mutant its line and its function.
    start: int
    end: int
    text: str
    description: str
    redundant: bool = False  # It tells nothing that other mutants do not, so `default` leaves it out.

    def redundant_if(self, condition: bool) -> "Change":
        return replace(self, redundant=True) if condition else self


def joined(source: str, splices: Iterable[Splice]) -> Splice:
    """One splice that spans them all."""
    ordered = sorted(splices, key=lambda splice: splice[:2])
    pieces, end = [], ordered[0][0]
    for first, last, new in ordered:
        pieces += [source[end:first], new]
        end = last
    return ordered[0][0], end, "".join(pieces)


def spliced(node: Node, description: str, *splices: Splice) -> Change:
    """A change that does not run into the words beside it."""
    source = node.file.text
    start, end, text = joined(source, splices)
    left, right = source[start - 1 : start], source[end : end + 1]
    if _would_join(left, text[:1] or right):
        text = f" {text}"
    if _would_join(text[-1:], right):
        text = f"{text} "
    return Change(node, start, end, text, description)


def _would_join(left: str, right: str) -> bool:
    # Two braces are an escape in an f-string.
    return bool(left and right) and (f"_{left}{right}".isidentifier() or left + right == "{{")


def replaced(node: Node, text: str, description: str = "") -> Change:
    return spliced(node, description or f"{brief(node.text)} → {brief(text)}", (node.start, node.end, text))


def deleted(statement: Node, what: str = "") -> Change:
    return replaced(statement, "pass", f"deleted {what or brief(statement.text)}")


def brief(code: str) -> str:
    """Code as one short line."""
    line = " ".join(code[:400].split())
    return line if len(line) <= 60 else f"{line[:59]}…"


def indent_of(statement: Node) -> str | None:
    """None if it shares its line with another statement, or with the head of its block."""
    holder, file = statement.parent, statement.file
    if holder.kind == "SimpleStatementSuite" or (
        holder.kind == "SimpleStatementLine" and holder.cst.body[1:]
    ):
        return None
    return file.text[file.start_of_line(statement.start) : statement.start]


def before(statement: Node, code: str) -> Splice:
    """Puts a simple statement in front of another statement."""
    indent = indent_of(statement)
    return (
        statement.start,
        statement.start,
        code + ("; " if indent is None else statement.file.newline + indent),
    )


def after(statement: Node, *codes: str) -> Splice:
    """Puts simple statements behind another statement."""
    indent, file = indent_of(statement), statement.file
    if indent is None:
        return statement.end, statement.end, "".join(f"; {code}" for code in codes)
    end = file.end_of_line(statement.end)
    if file.text[statement.end : end].strip() == "\\":
        end = statement.end
    return end, end, "".join(file.newline + indent + code for code in codes)
