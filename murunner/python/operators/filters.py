"""Code that gets no mutants: what the user switched off, and what `default` takes for noise."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from murunner.python.operators.constants import STRINGS
from murunner.python.operators.tree import DEFINITIONS, File, Node

_PRAGMA = re.compile(r"#.*?\bpragma:.*?\bno mutate\b[:\s]*(block|start|end)?\b", re.I)
_LOGGER = re.compile(r"(?i:(?:^|[._])log(?:ger|ging)?$)|Logger(?:\(.*\))?$", re.S)
_LEVELS = frozenset(("debug", "info", "warning", "warn", "error", "exception", "critical", "log", "trace"))
_TYPE_MAKERS = frozenset(("TypeVar", "ParamSpec", "TypeVarTuple", "NewType"))
_GENERICS = frozenset(("Union", "Optional", "Callable", "Tuple", "List", "Dict", "Set", "Type", "Literal"))
_GENERICS |= {"Iterator", "Iterable", "Sequence", "Mapping", "Annotated"}
_METADATA = re.compile(
    r"__(all|version(_info)?|(author|maintainer)s?(_email)?|contact|e?mail|copyright|credits|licen[cs]e"
    r"|title|summary|description|ur[il]|homepage|status|date|docformat)__"
)
_HEADS = ("IndentedBlock", "SimpleStatementSuite")


def _has_decorator(node: Node, name: str) -> bool:
    written = (each["decorator"] for each in node.all("decorators"))
    return any((each["func"] if each.kind == "Call" else each).name == name for each in written)


def switched_off(file: File) -> set[int]:
    """The lines that pragmas and `@notmutate` cover."""
    lines: set[int] = set()
    marked: dict[int, str] = {}
    opened = None
    for position, comment in file.comments:
        if not (pragma := _PRAGMA.match(comment)):
            continue
        line, word = file.line_of(position), (pragma[1] or "").lower()
        if word == "start":
            opened = opened or line
        elif word == "end":
            lines.update(range(opened or line, line + 1))
            opened = None
        elif file.text[file.start_of_line(position) : position].strip():
            marked[line] = word
        elif (following := bisect_left(file.tokens, (position, position))) < len(file.tokens):
            marked[file.line_of(file.tokens[following][0])] = word
    if opened:
        lines.update(range(opened, len(file.line_starts) + 1))
    if marked or "notmutate" in file.text:
        for node in _marked_statements(file, marked):
            lines.update(range(file.line_of(node.start), file.line_of(node.end) + 1))
    return lines | marked.keys()


def _marked_statements(file: File, marked: dict[int, str]) -> Iterator[Node]:
    for node in file.nodes:
        if node.kind == "SimpleStatementLine":
            if file.line_of(node.start) in marked or file.line_of(node.end) in marked:
                yield node
        elif node.kind in _HEADS:
            owner, colon = node.parent, file.tokens[node.first - 1][0]
            words = [marked.get(file.line_of(position)) for position in (owner.start, colon)]
            if owner.kind in DEFINITIONS:
                words.append(marked.get(file.line_of(owner["name"].start)))
                if any(word is not None for word in words) or _has_decorator(owner, "notmutate"):
                    yield owner
            elif "block" in words:
                yield owner


@dataclass(frozen=True)
class Noise:
    name: str
    description: str
    kinds: str
    covers: Callable[[Node], bool]  # If so, `default` makes no change that lies within the node.


def _is_log_call(node: Node) -> bool:
    call = node["value"]
    if call.kind != "Call" or call["func"].kind != "Attribute":
        return False
    return call["func"].name in _LEVELS and bool(_LOGGER.search(call["func"]["value"].text))


def _is_for_type_checkers(node: Node) -> bool:
    match node.kind:
        case "FunctionDef":
            return _has_decorator(node, "overload")
        case "Assign":
            value = node["value"]
            if value.kind == "Subscript":
                return value["value"].name in _GENERICS and node.scope.kind == "Module"
            return value.kind == "Call" and value["func"].name in _TYPE_MAKERS
        case "AnnAssign":
            return node["annotation"]["annotation"].name == "TypeAlias"
        case "Arg":
            call = node.parent
            is_cast = call.kind == "Call" and call["func"].text in ("cast", "typing.cast", "t.cast")
            return is_cast and call.cst.args[0] is node.cst
        case "TypeAlias" | "TypeParameters":
            return True
    return node.parent.kind == "If" and node.parent["test"].name == "TYPE_CHECKING"


def _is_metadata(node: Node) -> bool:
    target = node.all("targets")[0]["target"] if node.kind == "Assign" else node["target"]
    return node.scope.kind == "Module" and bool(_METADATA.fullmatch(target.text))


def _is_main_guard(node: Node) -> bool:
    return node.is_("test") and node["left"].name == "__name__" and "__main__" in node.text


NOISE = (
    Noise("annotation", "Annotations", "Annotation", lambda node: True),
    Noise("docstring", "Any string that is a whole statement", "Expr", lambda n: n["value"].kind in STRINGS),
    Noise("logging", "A call to a logger, with its arguments", "Expr", _is_log_call),
    Noise(
        "typing",
        "`if TYPE_CHECKING`, `@overload`, type variables and aliases, and the type in a `cast`",
        "FunctionDef Assign AnnAssign Arg TypeAlias TypeParameters Name Attribute IndentedBlock",
        _is_for_type_checkers,
    ),
    Noise(
        "metadata",
        "A module's `__all__`, `__version__`, `__author__` and the like",
        "Assign AnnAssign AugAssign",
        _is_metadata,
    ),
    Noise("main-guard", 'The test `__name__ == "__main__"`', "Comparison", _is_main_guard),
)
