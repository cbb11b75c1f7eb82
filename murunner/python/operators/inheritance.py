"""Classic operators on what a class inherits."""

from collections.abc import Iterator

from murunner.python.operators.change import (
    Change,
    Splice,
    after,
    before,
    deleted,
    indent_of,
    replaced,
    spliced,
)
from murunner.python.operators.constants import is_docstring
from murunner.python.operators.tree import Node


def _is_member(statement: Node) -> bool:
    holder = statement.parent.parent if statement.parent.kind == "SimpleStatementLine" else statement.parent
    return holder.parent.kind == "ClassDef"


def _is_inherited(member: Node, name: str) -> bool:
    return _is_member(member) and name in member.file.known.inherited.get(member.scope.qualified_name, ())


def _super_call(method: Node) -> Node | None:
    for statement in method.statements() if _is_member(method) else ():
        if statement.kind == "Expr":
            call = (
                statement["value"]["expression"] if statement["value"].kind == "Await" else statement["value"]
            )
            if call.kind == "Call" and call["func"].kind == "Attribute" and call["func"].name == method.name:
                owner = call["func"]["value"]
                if owner.kind == "Call" and owner["func"].text == "super":
                    return statement
    return None


def hiding_variable_deletion(node: Node) -> Iterator[Change]:
    targets = [node["target"]] if node.kind == "AnnAssign" else [t["target"] for t in node.all("targets")]
    target, value = targets[0], node.get("value")
    if targets[1:] or not value:
        return
    if target.kind == "Name" and _is_inherited(node, target.name):
        yield deleted(node, f"the hiding {target.name}")
    elif target.kind == value.kind == "Tuple":
        names, values = target.all("elements"), value.all("elements")
        if len(names) != len(values) or any(each.kind != "Element" for each in names + values):
            return
        kept = [pair for pair in zip(names, values, strict=True) if not _is_inherited(node, pair[0].text)]
        if not kept:
            yield deleted(node)
        elif len(kept) < len(names):
            left, right = (", ".join(each.text for each in side) for side in zip(*kept, strict=True))
            yield replaced(node, f"{left} = ({right})" if value.parenthesised else f"{left} = {right}")


def overriding_method_deletion(node: Node) -> Iterator[Change]:
    if _is_inherited(node, node.name):
        yield deleted(node, f"the overriding {node.name}")


def super_call_move(node: Node) -> Iterator[Change]:
    call = _super_call(node)
    if not call or len(statements := node.statements()) < 2:
        return
    if call is statements[0]:
        yield spliced(call, "moved the super call to the end", _cut(call), after(statements[-1], call.text))
    else:
        change = spliced(
            call, "moved the super call to the start", before(statements[0], call.text), _cut(call)
        )
        # Past a docstring alone it changes nothing that runs. The study counts it, and `default` does not.
        yield change.redundant_if(call is statements[1] and is_docstring(statements[0]))


def _cut(statement: Node) -> Splice:
    """Takes a statement out of a body that has others."""
    file = statement.file
    if indent_of(statement) is None:
        return statement.start, statement.end, "pass"
    end = file.end_of_line(statement.end)
    start = file.start_of_line(statement.start)
    return start - (2 if file.text.endswith("\r\n", 0, start) else 1), end, ""


def super_call_deletion(node: Node) -> Iterator[Change]:
    if call := _super_call(node):
        yield deleted(call)


def super_call_insertion(node: Node) -> Iterator[Change]:
    if not _is_inherited(node, node.name) or _super_call(node):
        return
    parameters = node["params"]
    arguments = [
        each["name"].name for each in (*parameters.all("posonly_params"), *parameters.all("params"))
    ][1:]
    if (rest := parameters.get("star_arg")) and rest.kind == "Param":
        arguments.append(f"*{rest['name'].name}")
    arguments += [f"{each['name'].name}={each['name'].name}" for each in parameters.all("kwonly_params")]
    if keywords := parameters.get("star_kwarg"):
        arguments.append(f"**{keywords['name'].name}")
    call = f"{'await ' if node.cst.asynchronous else ''}super().{node.name}({', '.join(arguments)})"
    first = node.statements()[0]
    splice = after(first, call) if is_docstring(first) else before(first, call)
    # A docstring never runs, so coverage is to look at the line that follows it.
    place = [*node.statements()[1:2], first][0] if is_docstring(first) else first
    yield spliced(place, f"inserted {call}", splice)
