"""The operators on quantum gates and measurements."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from murunner.python.operators import gates
from murunner.python.operators.change import Change, after, brief, deleted, replaced, spliced
from murunner.python.operators.circuits import Gate, gate_at, is_measurement, statement_of
from murunner.python.operators.tree import Node
from murunner.python.options import Gates

_PURE = frozenset(("range", "len", "list", "tuple", "int", "float", "abs", "min", "max", "sum", "pow"))
_MATHS = frozenset(("sqrt", "sin", "cos", "exp", "log", "acos", "asin", "arccos", "arcsin", "arctan"))


def _is_idle(name: str, node: Node) -> bool:
    """Whether adding or removing this gate is left out, as it cannot be noticed."""
    return gates.modern(name) == "id" and node.file.known.gates is not Gates.STUDY


def _peers(gate: Gate) -> list[str]:
    known = gate.call.file.known
    return gates.peers(gate.name, known.gates, known.circuit) if gate.name else []


def _applied(gate: Gate, circuit: str, name: str) -> str:
    """Gates name their parameters differently, so all go by position, and an option only where it exists."""
    accepted = gate.call.file.known.circuit.get(name, ())
    options = [f"{option}={value}" for option, value in gate.options if option in accepted]
    return f"{circuit}.{name}({', '.join([*gate.angles, *gate.qubits, *options])})"


def _has_effects(call: Node) -> bool:
    """Whether evaluating its parts a second time might do something, or give something else."""
    for node in call.walk():
        if node.kind in ("NamedExpr", "Yield", "Await", "GeneratorExp"):
            return True
        if node.kind == "Call" and node is not call:
            name = node["func"].name
            if name not in _PURE and name not in _MATHS and not name.endswith("Gate"):
                return True
    return False


def _followed(gate: Gate, description: str, steps: Callable[[Gate, str], list[str]]) -> Iterator[Change]:
    """The gate as it was, with its value, and then the steps on the same circuit."""
    call, circuit = gate.call, gate.circuit.text
    statement = statement_of(call)
    if any(above.kind == "FormattedStringExpression" for above in call.ancestors()):
        return
    if not _has_effects(call):
        if statement:
            yield spliced(call, description, after(statement, *steps(gate, circuit)))
        else:
            yield replaced(call, f"({', '.join([call.text, *steps(gate, circuit)])})[0]", description)
    elif gate.name in call.file.known.circuit:
        values = [*gate.angles, *gate.qubits, *(value for _, value in gate.options)]
        names = [f"{'*' * value.startswith('*')}a{index}" for index, value in enumerate(values)]
        given = [f"[{value}]" if value.startswith("*") else f"({value})" for value in values]
        split, rest = len(gate.angles), len(gate.angles) + len(gate.qubits)
        options = tuple(zip(dict(gate.options), names[rest:], strict=True))
        once = replace(gate, angles=tuple(names[:split]), qubits=tuple(names[split:rest]), options=options)
        body = ", ".join([_applied(once, "c", gate.name), *steps(once, "c")])
        parameters = ", ".join(name.lstrip("*") for name in names)
        yield replaced(
            call, f"(lambda c, {parameters}: ({body})[0])({circuit}, {', '.join(given)})", description
        )


def gate_deletion(node: Node) -> Iterator[Change]:
    if (gate := gate_at(node)) and (statement := statement_of(node)) and not _is_idle(gate.name, node):
        yield deleted(statement)


def gate_replacement(node: Node) -> Iterator[Change]:
    if not (gate := gate_at(node)):
        return
    study = node.file.known.gates is Gates.STUDY
    for name in _peers(gate):
        if name != gate.name and (study or gates.modern(name) != gates.modern(gate.name)):
            description = f"{gate.name} → {name} in {brief(node.text)}"
            if gate.plain:
                change = replaced(node["func"]["attr"], name, description)
            else:
                change = replaced(node, _applied(gate, gate.circuit.text, name), description)
            yield change.redundant_if(gates.modern(name) == "id" and bool(statement_of(node)))


def gate_insertion(node: Node) -> Iterator[Change]:
    def step(name: str) -> Callable[[Gate, str], list[str]]:
        return lambda gate, circuit: [_applied(gate, circuit, name)]

    if gate := gate_at(node):
        for name in _peers(gate):
            if not _is_idle(name, node):
                yield from _followed(gate, f"inserted {name} after {brief(node.text)}", step(name))


def measurement_deletion(node: Node) -> Iterator[Change]:
    if is_measurement(node) and (statement := statement_of(node)):
        yield deleted(statement)


def measurement_insertion(node: Node) -> Iterator[Change]:
    if gate := gate_at(node):
        yield from _followed(gate, f"measured after {brief(node.text)}", _measuring)


def _measuring(gate: Gate, circuit: str) -> list[str]:
    """The last qubit is the gate's target. It may be a register or a list, which needs as many bits."""
    qubit = f"[{gate.qubits[-1]}][-1]" if gate.qubits[-1].startswith("*") else gate.qubits[-1]
    size = "1" if qubit.isdigit() else f'len({qubit}) if hasattr({qubit}, "__len__") else 1'
    register = f'__import__("qiskit").ClassicalRegister({size}, "qmi%d" % len({circuit}.cregs))'
    return [f"{circuit}.add_register({register})", f"{circuit}.measure({qubit}, {circuit}.cregs[-1])"]
