"""Telling a gate on a circuit from any other call of the same name."""

import re
from dataclasses import dataclass

from murunner.python.operators import gates
from murunner.python.operators.tree import File, Node
from murunner.python.options import Gates

MEASUREMENTS = ("measure", "measure_all", "measure_active")
# Other objects have methods of these names, so they alone do not show that something is a circuit.
_COMMON = frozenset(("i", "id", "s", "t", "x", "y", "z", "p", "r", "u", "ms", "cp", "cs", "swap", "measure"))
_CIRCUIT_NAME = re.compile(r"circ(?!le|ular)|(?<![a-z])qc|ansatz|oracle", re.I)


@dataclass(frozen=True)
class Gate:
    call: Node
    name: str  # Empty for an appended gate that has no method.
    angles: tuple[str, ...]
    qubits: tuple[str, ...]  # Code. One that starts with `*` stands for several.
    options: tuple[tuple[str, str], ...] = ()  # Such as `label`.
    plain: bool = False  # Written as `circuit.name(angles, qubits)`, so that the name alone can change.

    @property
    def circuit(self) -> Node:
        return self.call["func"]["value"]


def gate_at(call: Node) -> Gate | None:
    gate = _as_gate(call) if call.file.known.circuit else None
    if (
        gate
        and call.file.known.gates is Gates.STUDY
        and not (gate.name in gates.STUDIED and _is_direct(call))
    ):
        return None
    return gate if gate and _is_circuit(gate.circuit) else None


def is_measurement(call: Node) -> bool:
    if not call.file.known.circuit or not _measures(call):
        return False
    if call.file.known.gates is Gates.STUDY and call["func"].name != "measure":
        return False
    return _is_circuit(call["func"]["value"])


def statement_of(call: Node) -> Node | None:
    """The statement that does nothing but this call, perhaps under a condition."""
    node = call
    while node.parent.name == "c_if" and node.parent.is_("func"):
        node = node.parent.parent
    return node.parent if node.parent.kind == "Expr" else None


def _is_direct(call: Node) -> bool:
    return call["func"].name != "append"


def _appended(call: Node) -> Node | None:
    """The `HGate()` of `circuit.append(HGate(), [0])`."""
    arguments = call.all("args")
    if call["func"].name == "append" and arguments[1:] and arguments[0]["value"].kind == "Call":
        return arguments[0]["value"]
    return None


def _measures(call: Node) -> bool:
    if call["func"].kind != "Attribute":
        return False
    if made := _appended(call):
        return made["func"].name == "Measure"
    name = call["func"].name
    if name == "measure":
        return len(call.cst.args) == 2 or any(argument.star for argument in call.cst.args)
    return name in MEASUREMENTS


def _as_gate(call: Node) -> Gate | None:
    function = call["func"]
    if function.kind != "Attribute":
        return None
    if made := _appended(call):
        return _appended_gate(call, made) if made["func"].name.endswith("Gate") else None
    if not (shape := gates.SHAPES.get(function.name)):
        return None
    arguments = call.all("args")
    if any(argument.cst.star for argument in arguments):
        return _starred_gate(call)
    parameters = call.file.known.circuit.get(function.name, ())
    values = [argument.text for argument in arguments if not argument.cst.keyword]
    named = {each["keyword"].name: each["value"].text for each in arguments if each.cst.keyword}
    plain = not named and len(values) == shape.arguments
    named = dict(zip(parameters[shape.arguments :], values[shape.arguments :], strict=False)) | named
    values += [named.pop(name) for name in parameters[len(values) : shape.arguments] if name in named]
    if not shape.arguments <= len(values) <= max(shape.arguments, len(parameters)):
        return None
    angles, qubits = tuple(values[: shape.angles]), tuple(values[shape.angles : shape.arguments])
    return Gate(call, function.name, angles, qubits, tuple(named.items()), plain)


def _starred_gate(call: Node) -> Gate | None:
    """Such as `cx(*pair)` and `u(*angles, 0)`. Only the last argument is known to be a qubit."""
    arguments = call.all("args")
    if any(argument.cst.keyword or argument.cst.star == "**" for argument in arguments):
        return None
    *others, last = (argument.text for argument in arguments)
    return Gate(call, call["func"].name, tuple(others), (last,), plain=True)


def _appended_gate(call: Node, made: Node) -> Gate | None:
    target = call.all("args")[1]
    if target.cst.star or (target.cst.keyword and target["keyword"].name != "qargs"):
        return None
    listed = target["value"].all("elements") if target["value"].kind in ("List", "Tuple") else []
    qubits = tuple(each.text for each in listed) or (f"*({target['value'].text})",)
    name, angles = gates.of_class(made["func"].name), made.all("args")
    if (
        not name
        or len(angles) != gates.SHAPES[name].angles
        or any(a.cst.keyword or a.cst.star for a in angles)
    ):
        return Gate(call, "", (), qubits)
    return Gate(call, name, tuple(angle.text for angle in angles), qubits)


def _is_circuit(receiver: Node) -> bool:
    file = receiver.file
    if receiver.text == "self":
        home = next((scope for scope in receiver.scopes() if scope.kind == "ClassDef"), receiver.scope)
        return "measure_all" in file.known.inherited.get(home.qualified_name, ()) or (
            home.kind == "ClassDef" and any("Circuit" in base.text for base in home.all("bases"))
        )
    if file.circuits is None:
        file.circuits = _circuits(file)
    known = file.circuits.get(_key(receiver), file.circuits.get(receiver.text))
    return bool(_CIRCUIT_NAME.search(receiver.text)) if known is None else known


def _key(variable: Node, scope: Node | None = None) -> str:
    """A local name means something else in each function, while `self.circuit` does not."""
    scope = scope or variable.scope
    return f"{scope.index} {variable.text}" if variable.kind == "Name" and scope.index else variable.text


def _circuits(file: File) -> dict[str, bool]:
    """Whether an expression is a circuit, where the file tells. How it is made outranks how it is used."""
    used: dict[str, bool] = {}
    made: dict[str, bool] = {}
    for node in file.nodes:
        if node.kind == "Call" and (_as_gate(node) or _measures(node)) and node["func"].name not in _COMMON:
            used[_key(node["func"]["value"])] = True
        elif node.kind == "ImportAlias" and node.parent.kind == "Import":
            made[(node["asname"] if node.cst.asname else node)["name"].text] = False
        elif node.kind == "Param" and (annotation := node.get("annotation")) and "Circuit" in annotation.text:
            made[_key(node["name"], node.parent.parent)] = True
        elif node.kind == "AnnAssign" and "Circuit" in node["annotation"].text:
            made[_key(node["target"])] = True
        elif node.kind == "AssignTarget" and node.parent["value"].kind == "Call":
            maker, key = node.parent["value"]["func"].name, _key(node["target"])
            if "circuit" in maker.lower():
                made[key] = True
    return used | made
