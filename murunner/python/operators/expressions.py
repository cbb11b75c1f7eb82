"""Classic operators on arithmetic, bits, comparisons and conditions."""

from collections.abc import Iterator, Mapping

from murunner.python.operators.change import Change, Splice, brief, replaced, spliced
from murunner.python.operators.tree import Node

_ARITHMETIC = {
    "+": ("-",),
    "-": ("+",),
    "*": ("/", "//", "**"),
    "/": ("//", "*"),
    "//": ("/", "*"),
    "%": ("*",),
    "**": ("*",),
}
_BITS = {"&": ("|",), "|": ("&",), "^": ("&",), "<<": (">>",), ">>": ("<<",)}
_RELATIONS = {
    "<": (">", "<="),
    ">": ("<", ">="),
    "<=": (">=", "<"),
    ">=": ("<=", ">"),
    "==": ("!=",),
    "!=": ("==",),
}
_LEVELS = ("|", "^", "&", "<< >>", "+ -", "* / // % @", "unary", "**")
_BINDING = {symbol: strength for strength, level in enumerate(_LEVELS) for symbol in level.split()}
_HAVE_OPPOSITES = ("Equal", "NotEqual", "In", "NotIn", "Is", "IsNot")


def _binding(node: Node) -> int:
    """How tightly an operand of arithmetic holds together."""
    if node.parenthesised or node.kind not in ("BinaryOperation", "UnaryOperation"):
        return len(_LEVELS)
    return _BINDING[node["operator"].text if node.kind == "BinaryOperation" else "unary"]


def _needed(symbol: str, left: bool) -> int:
    """The least binding of an operand that needs no parentheses."""
    if symbol == "**":
        return len(_LEVELS) if left else _BINDING["unary"]
    return _BINDING[symbol] + (not left)


def _needed_at(node: Node) -> int:
    if node.parenthesised:
        return 0
    if node.parent.kind == "BinaryOperation":
        return _needed(node.parent["operator"].text, node.is_("left"))
    return _BINDING["unary"] if node.parent.kind == "UnaryOperation" and not _is_not(node.parent) else 0


def _wrapped(node: Node) -> list[Splice]:
    return [(node.start, node.start, "("), (node.end, node.end, ")")]


def _binary(node: Node, table: Mapping[str, tuple[str, ...]]) -> Iterator[Change]:
    """The operands stay the same, whatever the new operator's precedence."""
    old = node["operator"]
    for new in table.get(old.text, ()):
        splices = [(old.start, old.end, new)]
        for operand in (node["left"], node["right"]):
            if _binding(operand) < _needed(new, operand.is_("left")):
                splices += _wrapped(operand)
        if _BINDING[new] < _needed_at(node):
            splices += _wrapped(node)
        yield spliced(old, f"{old.text} → {new}", *splices)


def _augmented(node: Node, table: Mapping[str, tuple[str, ...]]) -> Iterator[Change]:
    for new in table.get(node["operator"].text[:-1], ()):
        yield replaced(node["operator"], f"{new}=")


def _without_prefix(node: Node, *symbols: str) -> Iterator[Change]:
    prefix, operand = node["operator"], node["expression"]
    if prefix.text in symbols:
        gap = node.file.text[prefix.end : operand.start]
        end = prefix.end if gap.strip(" \t") else operand.start  # A comment or a line break stays.
        yield spliced(node, f"{brief(node.text)} → {brief(operand.text)}", (prefix.start, end, ""))


def _is_not(node: Node) -> bool:
    return node.kind == "UnaryOperation" and node["operator"].kind == "Not"


def negated(test: Node) -> Change:
    loose = test.kind in ("BooleanOperation", "IfExp", "Lambda", "NamedExpr", "Comparison")
    opening, closing = ("not (", ")") if loose and not test.parenthesised else ("not ", "")
    splices = [(test.start, test.start, opening), *([(test.end, test.end, closing)] if closing else [])]
    compared = (
        [each["operator"].kind for each in test.all("comparisons")] if test.kind == "Comparison" else []
    )
    redundant = _is_not(test) or (len(compared) == 1 and compared[0] in _HAVE_OPPOSITES)
    return spliced(test, f"negated {brief(test.text)}", *splices).redundant_if(redundant)


def arithmetic_deletion(node: Node) -> Iterator[Change]:
    return _without_prefix(node, "+", "-")


def arithmetic_replacement(node: Node) -> Iterator[Change]:
    if node.kind == "BinaryOperation":
        yield from _binary(node, _ARITHMETIC)
    elif (sign := node["operator"]).text in ("+", "-"):
        yield replaced(sign, _ARITHMETIC[sign.text][0]).redundant_if(sign.text == "-")


def assignment_replacement(node: Node) -> Iterator[Change]:
    return _augmented(node, _ARITHMETIC)


def conditional_deletion(node: Node) -> Iterator[Change]:
    if node.kind == "NotIn":
        yield replaced(node, "in")
    else:
        yield from _without_prefix(node, "not")


def conditional_insertion(node: Node) -> Iterator[Change]:
    yield replaced(node, "not in") if node.kind == "In" else negated(node["test"])


def connector_replacement(node: Node) -> Iterator[Change]:
    """It needs no parentheses: a chain can only come to stand in a chain of its own kind."""
    old = node["operator"].text

    def is_link(other: Node) -> bool:
        return other.kind == "BooleanOperation" and other["operator"].text == old

    if is_link(node.parent) and not node.parenthesised:
        return
    links = [node]
    for link in links:
        links += [side for side in (link["left"], link["right"]) if is_link(side) and not side.parenthesised]
    connectors = sorted((link["operator"] for link in links), key=lambda connector: connector.start)
    new = "or" if old == "and" else "and"
    yield spliced(connectors[0], f"{old} → {new}", *((each.start, each.end, new) for each in connectors))


def logical_deletion(node: Node) -> Iterator[Change]:
    return _without_prefix(node, "~")


def logical_replacement(node: Node) -> Iterator[Change]:
    return _binary(node, _BITS) if node.kind == "BinaryOperation" else _augmented(node, _BITS)


def relational_replacement(node: Node) -> Iterator[Change]:
    for new in _RELATIONS.get(node["operator"].text, ()):
        yield replaced(node["operator"], new)


def slice_index_removal(node: Node) -> Iterator[Change]:
    for role, name in (("lower", "lower bound"), ("upper", "upper bound"), ("step", "step")):
        if bound := node.get(role):
            yield replaced(bound, "", f"dropped the {name} of [{brief(node.text)}]")
