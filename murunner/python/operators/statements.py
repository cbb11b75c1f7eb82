"""Classic operators on loops, handlers and decorators."""

from collections.abc import Iterator

from murunner.python.operators.change import Change, brief, replaced, spliced
from murunner.python.operators.tree import Node


def break_continue_replacement(node: Node) -> Iterator[Change]:
    yield replaced(node, "continue" if node.kind == "Break" else "break")


def decorator_deletion(node: Node) -> Iterator[Change]:
    if decorators := node.all("decorators"):
        keyword = node.file.tokens[decorators[-1].last + 1][0]
        names = brief(" ".join(decorator.text for decorator in decorators))
        yield spliced(decorators[0], f"deleted {names} from {node.name}", (node.start, keyword, ""))


def _handled_by(handler: Node, code: str) -> Change:
    statements = handler.statements()
    caught = f"except {brief(kind.text)}" if (kind := handler.get("type")) else "except"
    return spliced(
        statements[0], f"body of {caught} → {code}", (statements[0].start, statements[-1].end, code)
    )


def handler_deletion(node: Node) -> Iterator[Change]:
    if node.statements()[0].kind != "Raise":
        yield _handled_by(node, "raise")


def exception_swallowing(node: Node) -> Iterator[Change]:
    if [statement.kind for statement in node.statements()] != ["Pass"]:
        yield _handled_by(node, "pass")
