"""Against real Qiskit, in an environment of its own."""

import json
import subprocess
from collections import Counter

import pytest

from murunner.python.helper import facts as helper
from murunner.python.options import Gates
from tests.python.operators.mutating import generation, mutated
from tests.qiskits import qiskit_python

pytestmark = pytest.mark.xdist_group("quantum-operators")

CIRCUIT = """
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit.library import CXGate, HGate, RXGate, UnitaryGate

def build():
    q, a, spare = QuantumRegister(2), QuantumRegister(2), [0, 1, 2]
    qc = QuantumCircuit(q, a, ClassicalRegister(4, "c0"))
    qc.h(q)
    qc.x(0, label="first"); qc.sxdg(a[0])
    kept = qc.rx(qubit=1, theta=0.5)
    assert len(kept) == 1
    [qc.t(index) for index in range(2)]
    qc.cx(q, a)
    qc.cz(0, 1, ctrl_state=0)
    qc.swap(*[0, 1])
    qc.y(spare.pop())
    assert len(spare) >= 2
    if spare: qc.rzz(0.1, 0, 1)
    qc.ccx(0, 1, 2)
    qc.r(0.1, 0.2, 3)
    qc.u(*(0.1, 0.2, 0.3), 0)
    qc.mcx([0, 1, 2], 3)
    qc.append(HGate(), [0])
    qc.append(RXGate(0.3), qargs=[1])
    qc.append(CXGate(), spare[:2])
    qc.append(UnitaryGate([[0, 1], [1, 0]]), [2])
    qc.measure(0, 0)
    qc.measure_all()
    return qc
"""
RUN = """
import json, sys
def steps(code):
    exec(code, scope := {})
    qc = scope["build"]()
    return [f"{step.name}{[qc.find_bit(bit).index for bit in step.qubits]}" for step in qc.data]
print(json.dumps([steps(code) for code in json.load(sys.stdin)]))
"""


def in_qiskit(program, given=None):
    command = [qiskit_python(), "-c", program]
    done = subprocess.run(command, input=json.dumps(given), text=True, capture_output=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def facts():
    collect = f"runpy.run_path({helper.__file__!r})['collect']"
    return in_qiskit(f"import json, runpy; print(json.dumps({collect}([])))")


def test_every_default_mutant_builds_another_circuit(facts):
    made = generation(CIRCUIT, "quantum", facts)
    codes = [mutant.apply(made.sources)["pkg/mod.py"].decode() for mutant in made.mutants]
    original, *circuits = map(Counter, in_qiskit(RUN, [CIRCUIT, *codes]))
    assert Counter(mutant.operator for mutant in made.mutants)["QMI"] == 18  # One for each gate.
    effects = {"QGD": (1, 0), "QGI": (0, 1), "QGR": (1, 1), "QMD": (1, 0), "QMI": (0, 1)}
    for mutant, circuit in zip(made.mutants, circuits, strict=True):
        lost, gained = original - circuit, circuit - original
        assert (bool(lost), bool(gained)) == effects[mutant.operator], mutant
        if mutant.operator == "QMI":
            assert all(step.startswith("measure") for step in gained)


def test_a_gate_statement_is_deleted(facts):
    assert mutated("qc.x(0).c_if(c, 1)\nqc.id(0)\nkept = qc.h(0)", "QGD", facts) == [
        "pass\nqc.id(0)\nkept = qc.h(0)"
    ]


def test_a_gate_is_replaced_by_those_with_its_angles_and_qubits_that_qiskit_has(facts):
    assert mutated("qc.rx(a, 0)", "QGR", facts) == ["qc.p(a, 0)", "qc.ry(a, 0)", "qc.rz(a, 0)"]
    old = {"circuit": facts["circuit"] | {"u1": ["theta", "qubit"]}}
    assert mutated("qc.u1(a, 0)", "QGR", old) == ["qc.rx(a, 0)", "qc.ry(a, 0)", "qc.rz(a, 0)"]


def test_a_gate_is_followed_by_each_of_its_class_but_the_identity(facts):
    inserted = [code.removeprefix("qc.h(0)  # why\n") for code in mutated("qc.h(0)  # why", "QGI", facts)]
    assert inserted == [f"qc.{name}(0)" for name in ("h", "s", "sdg", "sx", "t", "tdg", "x", "y", "z")]


def test_each_kind_of_measurement_is_deleted(facts):
    code = "qc.measure(q, c)\nqc.measure_all()\nqc.append(Measure(), [0], [0])\nruler.measure(a, b)"
    assert [mutant.place.line for mutant in generation(code, "QMD", facts).mutants] == [1, 2, 3]


def test_the_inserted_measurement_is_of_the_target_and_not_of_an_angle(facts):
    [code] = mutated("qc.crx(1, 2, 3)", "QMI", facts)
    assert code.startswith("qc.crx(1, 2, 3)\n") and code.endswith("qc.measure(3, qc.cregs[-1])")


@pytest.mark.parametrize(("call", "size"), [("h(list(range(n)))", 11), ("cx(0, 1)", 14), ("r(a, b, 0)", 13)])
def test_the_classes_of_the_study_give_its_counts(facts, call, size):
    made = generation(f"qc.{call}", "quantum", facts, Gates.STUDY).mutants
    assert Counter(mutant.operator for mutant in made) == {"QGD": 1, "QGI": size, "QGR": size - 1, "QMI": 1}


@pytest.mark.parametrize(
    "code",
    [
        "id(obj)",
        "tensor.t()",
        "cards.swap(a, b)",
        "point.x(1)",
        "import sh\nsh.rz(a, b)",
        "class C:\n def f(self): self.h(1)",
    ],
)
def test_a_name_alone_makes_no_gate(facts, code):
    assert mutated(code, "quantum", facts) == []


@pytest.mark.parametrize(
    "code",
    [
        "c = QuantumCircuit(1)\nc.x(0)",
        "def f(c: QuantumCircuit): c.x(0)",
        "def f(c): kept = c.cx(0, 1); c.x(0)",
        "class C(QuantumCircuit):\n def f(self): self.x(0)",
    ],
)
def test_a_circuit_is_known_by_how_it_is_made_or_used(facts, code):
    assert len(mutated(code, "QGD", facts)) == 1


def test_default_has_no_duplicates_and_no_gate_with_a_missing_argument(facts):
    made = mutated("qc.cx(a, b)\nqc.cx(a, b)\n", "default", facts)
    assert len(made) == len(set(made))
    assert not any("None" in code or "(a)" in code for code in made)


def test_a_project_whose_python_lacks_qiskit_is_told_so():
    [problem] = generation("import qiskit\nqc.h(0)", "quantum", {"circuit": {}}).problems
    assert "cannot import Qiskit" in problem
