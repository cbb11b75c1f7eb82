"""The classic operator on numbers and strings."""

from collections.abc import Iterator
from dataclasses import dataclass

from murunner.python.operators.change import Change, Splice, brief, joined, spliced
from murunner.python.operators.tree import DEFINITIONS, Node

STRINGS = ("SimpleString", "ConcatenatedString", "FormattedString", "TemplatedString")
NUMBERS = ("Integer", "Float", "Imaginary")
_BASES = {"0x": hex, "0o": oct, "0b": bin}


@dataclass(frozen=True, slots=True)
class _Text:
    """Characters between the quotes of one literal."""

    start: int
    end: int
    literal: Node


def constant_replacement(node: Node) -> Iterator[Change]:
    if node.kind in NUMBERS:
        yield from _next_number(node)
    elif node.parent.kind != "ConcatenatedString" and not is_docstring(node.parent):
        yield from _other_strings(node)


def _next_number(node: Node) -> Iterator[Change]:
    old, value = node.cst.value, node.cst.evaluated_value
    if value + 1 != value:  # A huge float has no next.
        new = _BASES.get(old[:2].lower(), repr)(value + 1)
        yield spliced(node, f"{brief(old)} → {brief(new)}", (*node.bare, new))


def is_docstring(statement: Node) -> bool:
    if statement.kind != "Expr" or statement["value"].kind not in ("SimpleString", "ConcatenatedString"):
        return False
    line = statement.parent
    block = line if line.kind == "SimpleStatementSuite" else line.parent
    return statement.first == block.first and (block.kind == "Module" or block.parent.kind in DEFINITIONS)


def _other_strings(node: Node) -> Iterator[Change]:
    literals, rest = [], node
    while rest.kind == "ConcatenatedString":
        literals.append(rest["left"])
        rest = rest["right"]
    literals.append(rest)
    if "b" in rest.cst.prefix:
        return
    pieces = _pieces([part for literal in literals for part in _parts(literal)])
    source = node.file.text
    has_fields = any(part.kind.endswith("Expression") for each in literals for part in _children(each))
    if not has_fields and rest.kind != "TemplatedString":
        old = "".join(source[text.start : text.end] for piece in pieces for text in piece)
        quote = literals[0].cst.quote  # Inside an f-string, other quotes might end it.
        for new in _others(old):
            description = f"{brief(source[slice(*node.bare)])} → {quote}{new}{quote}"
            yield spliced(node, description, (*node.bare, quote + new + quote))
        return
    for piece in pieces:
        old = "".join(source[text.start : text.end] for text in piece)
        for new in _others(old):
            splices = [s for text in piece for s in _rewritten(text, new if text is piece[0] else "")]
            # Text that follows a word is no part of it here, so it must not be set apart.
            yield Change(
                piece[0].literal, *joined(source, splices), f"{brief(old)!r} → {new!r} in an f-string"
            )


def _others(old: str) -> list[str]:
    return ["python" if old == "mutpy" else "mutpy", *([""] if old else [])]


def _children(literal: Node) -> list[Node]:
    return [] if literal.kind == "SimpleString" else literal.all("parts")


def _parts(literal: Node) -> Iterator[_Text | None]:
    """Its texts, those of format specifications too, and None wherever a field sets them apart."""
    if literal.kind == "SimpleString":
        (start, end), quote = literal.bare, len(literal.cst.quote)
        yield _Text(start + len(literal.cst.prefix) + quote, end - quote, literal)
    else:
        yield from _texts(literal.all("parts"), literal)


def _texts(parts: list[Node], literal: Node) -> Iterator[_Text | None]:
    for part in parts:
        if part.kind.endswith("Expression"):
            yield from (None, *_texts(part.all("format_spec"), literal), None)
        elif part.cst.value:
            yield _Text(part.start, part.end, literal)


def _pieces(parts: list[_Text | None]) -> list[list[_Text]]:
    pieces: list[list[_Text]] = [[]]
    for part in parts:
        if part is None:
            pieces.append([])
        elif part.end > part.start:
            pieces[-1].append(part)
    return [piece for piece in pieces if piece]


def _rewritten(text: _Text, new: str) -> Iterator[Splice]:
    yield text.start, text.end, new
    end = text.literal.bare[1]
    if not new and end - text.end == 1 and text.literal.file.text[end : end + 1] in ("'", '"'):
        yield end, end, " "  # Three quotes in a row would open a long string.
