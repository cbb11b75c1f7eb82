"""The operators on calls, arguments, booleans and returns that `default` adds to the study's."""

from collections.abc import Iterator

from murunner.python.operators.change import Change, brief, deleted, replaced, spliced
from murunner.python.operators.circuits import gate_at, is_measurement
from murunner.python.operators.expressions import negated
from murunner.python.operators.tree import Node


def _both_ways(pairs: str) -> dict[str, str]:
    return {a: b for pair in pairs.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}


_METHODS = _both_ways(
    "lower/upper lstrip/rstrip find/rfind index/rindex ljust/rjust partition/rpartition split/rsplit"
    " startswith/endswith removeprefix/removesuffix"
) | {"deepcopy": "copy"}
del _METHODS["index"]  # Lists have no `rindex`.
_FUNCTIONS = _both_ways("min/max any/all")
# Any other argument makes these raise at once, which says nothing of the tests.
_STRICT = frozenset(
    ("len", "isinstance", "issubclass", "super", "range", "enumerate", "zip", "iter", "hasattr", "reversed")
)


def _is_none(node: Node) -> bool:
    return node.kind == "Name" and node.name == "None"


def _to_none(value: Node, description: str) -> Change:
    change = replaced(value, "None", f"{description} → None")
    return change.redundant_if(value.kind == "Name" and value.name == "False")


def _arguments(call: Node) -> list[Node]:
    return [] if call["func"].kind == "Name" and call["func"].name in _STRICT else call.all("args")


def _is_quantum(call: Node) -> bool:
    """Qiskit refuses a gate with a missing argument, and the quantum operators have better changes."""
    return bool(gate_at(call)) or is_measurement(call)


def _called(call: Node) -> str:
    return f"{call['func'].name or 'the call'}()"


def boolean_replacement(node: Node) -> Iterator[Change]:
    if node.cst.value in ("True", "False"):
        new = "False" if node.cst.value == "True" else "True"
        yield spliced(node, f"{node.name} → {new}", (*node.bare, new))


def identity_replacement(node: Node) -> Iterator[Change]:
    yield replaced(node, "is not" if node.kind == "Is" else "is")


def expression_negation(node: Node) -> Iterator[Change]:
    if test := node.get("guard" if node.kind == "MatchCase" else "test"):
        yield negated(test)


def argument_replacement(node: Node) -> Iterator[Change]:
    for argument in _arguments(node):
        if not argument.cst.star and not _is_none(argument["value"]):
            change = _to_none(argument["value"], f"argument {brief(argument.text)} of {_called(node)}")
            yield change.redundant_if(_is_quantum(node))


def argument_deletion(node: Node) -> Iterator[Change]:
    arguments = _arguments(node)
    for index, argument in enumerate(arguments):
        is_last = index == len(arguments) - 1
        # Without an earlier positional one the others shift, and a lone one is seldom optional.
        if not (argument.cst.keyword or argument.cst.star or (index and _ends_positionals(arguments, index))):
            continue
        if not is_last:
            start, end = argument.start, arguments[index + 1].start
        elif index:
            start, end = arguments[index - 1].end, argument.end
        else:
            start, end = argument.start, (argument.get("comma") or argument).end
        description = f"dropped argument {brief(argument.text)} of {_called(node)}"
        yield spliced(argument, description, (start, end, "")).redundant_if(_is_quantum(node))


def _ends_positionals(arguments: list[Node], index: int) -> bool:
    return all(each.cst.keyword or each.cst.star == "**" for each in arguments[index + 1 : index + 2])


def call_deletion(node: Node) -> Iterator[Change]:
    value = node["value"]
    if (value["expression"] if value.kind == "Await" else value).kind == "Call":
        yield deleted(node)


def call_replacement(node: Node) -> Iterator[Change]:
    function = node["func"]
    is_method = function.kind == "Attribute"
    new = (_METHODS if is_method else _FUNCTIONS).get(function.name)
    if new in ("split", "rsplit"):  # They differ only with a limit.
        arguments = node.all("args")
        if not arguments[1:] and not any(each.text.startswith("maxsplit") for each in arguments):
            return
    if new:
        yield replaced(function["attr"] if is_method else function, new)


def return_replacement(node: Node) -> Iterator[Change]:
    value = node.get("body" if node.kind == "Lambda" else "value")
    if value and not _is_none(value):
        yield _to_none(value, f"returned {brief(value.text)}")


def value_replacement(node: Node) -> Iterator[Change]:
    value = node.get("value")
    targets = [node["target"]] if node.kind == "AnnAssign" else [t["target"] for t in node.all("targets")]
    if not value or any(target.kind in ("Tuple", "List") for target in targets):  # None cannot be unpacked.
        return
    if _is_none(value):
        yield replaced(value, '""', f'{brief(targets[0].text)} = None → ""')
    else:
        yield _to_none(value, f"{brief(targets[0].text)} = {brief(value.text)}")


def augmentation_deletion(node: Node) -> Iterator[Change]:
    yield replaced(node["operator"], "=")


def case_deletion(node: Node) -> Iterator[Change]:
    cases = node.all("cases")
    for index, case in enumerate(cases if cases[1:] else ()):
        span = (cases[index - 1].end, case.end) if case is cases[-1] else (case.start, cases[index + 1].start)
        yield spliced(case, f"deleted case {brief(case['pattern'].text)}", (*span, ""))
