"""How a mutant goes behind a switch: as text put around stretches of the original, which stays whole.

Nothing is removed and no line break is added, so any number of mutants nest in one source, and its classes,
lambdas and line numbers stay what they were.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

from murunner.java.operators.change import COMMENT_OR_LITERAL, NUMBER, Wrap
from murunner.java.operators.facts import assigns_blank, is_discarded, is_inferred
from murunner.java.tree import CLASSES, Node

SWITCH = "murunner.probe.Switch"
ON = f"{SWITCH}.on({NUMBER})"
LONGEST_COPY = 2000  # Copies nest, so a long expression would grow with the square of its length.
# A second copy of these would add a class or a method, or renumber those that there are.
_UNIQUE = CLASSES | {"LAMBDA_EXPRESSION", "MEMBER_REFERENCE", "SWITCH", "SWITCH_EXPRESSION"}
Wraps = tuple[Wrap, ...]


class Layer(IntEnum):
    """From the outermost."""

    ENTRY = 0
    BRACES = 1
    STATEMENT = 2
    COMPLETION = 3
    VALUE = 4
    OPERANDS = 5


@dataclass(frozen=True, slots=True)
class Guard:
    """`member` is the stretch of the method or field in which javac would report a fault of these wraps."""

    wraps: tuple[Wrap, ...]
    member: tuple[int, int]
    in_method: bool
    pin: str  # Tells this site from a twin in the same member, which may take its id once it is gone.


def around(node: Node, layer: Layer, before: str, after: str = "") -> Wrap:
    return Wrap(node.start, node.end, int(layer), before, after)


def on(differs: str | None = None) -> str:
    """`differs` is Java that says, with no effect and no throw, whether the mutant would change the value."""
    flat = differs and one_line(differs)
    return f"{SWITCH}.on({NUMBER},{flat})" if flat else ON


def one_line(text: str) -> str | None:
    if NUMBER in text or '"""' in text or len(text) > LONGEST_COPY:
        return None
    return re.sub(r"[\r\n]\s*", " ", without_comments(text) if "/" in text else text)


def without_comments(text: str) -> str:
    return COMMENT_OR_LITERAL.sub(lambda found: " " if found[0][0] == "/" else found[0], text)


def copyable(*nodes: Node) -> bool:
    return not any(part.kind in _UNIQUE for node in nodes for part in node.walk())


def before_statement(node: Node, before: str, after: str = "") -> Wraps:
    """Also for an expression that stands for a statement: the body of a lambda or of a switch rule."""
    is_rule = node.parent.kind == "CASE" and node.role == "body"
    end = node.parent.end if is_rule else node.end  # With the semicolon after a rule's value.
    layers = [(Layer.BRACES, "{", "}"), (Layer.STATEMENT, before, after)]
    if node.kind not in ("EXPRESSION_STATEMENT", "RETURN", "THROW", "BLOCK"):
        keyword = "yield " if is_rule else "" if is_discarded(node) else "return "
        layers.append((Layer.COMPLETION, keyword, "" if is_rule else ";"))
    return tuple(Wrap(node.start, end, int(layer), first, last) for layer, first, last in layers)


def skipped(expression: Node, instead: str = "") -> Wraps:
    """For an expression whose value is discarded."""
    statement = expression.parent if expression.parent.kind == "EXPRESSION_STATEMENT" else expression
    if statement.parent.kind != "FOR_LOOP" or statement.role == "statement":
        return before_statement(statement, f"if(!{ON}){{", f"}}else{{{instead};}}" if instead else "}")
    if expression.type.kind == "VOID" or is_inferred(expression):
        return ()
    # The head of a for loop takes no `if`, and a bare conditional is no statement.
    numeric = expression.type.primitive and expression.type.kind != "BOOLEAN"
    sink, nothing = (
        ("java.lang.Double.isNaN", "0") if numeric else ("java.lang.Void.class.isInstance", "null")
    )
    return (around(expression, Layer.COMPLETION, f"{sink}(", ")"), *either(expression, instead or nothing))


def either(node: Node, mutated: str, cast: str = "") -> Wraps:
    """For a value. The mutated text has the same type. The original comes first, so that accessors and
    captured variables keep their order."""
    copy = one_line(mutated)
    return (around(node, Layer.VALUE, f"({cast}(!{ON}?(", f"):({copy})))"),) if copy else ()


def alternative(node: Node, mutated: str, *copied: Node) -> Wraps:
    """For any expression. `copied` is what the mutated text repeats, if not the whole node."""
    copy = one_line(mutated)
    if not copy or not copyable(*copied or [node]) or assigns_blank(node):
        return ()
    return skipped(node, copy) if is_discarded(node) else either(node, copy)
