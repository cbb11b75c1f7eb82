"""Qiskit's gates, and which of them may stand for each other."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import combinations

from murunner.python.options import Gates


@dataclass(frozen=True, slots=True)
class Shape:
    """A gate's arguments: first its angles, then its qubits."""

    angles: int
    qubits: int
    listed: bool = False  # The first of the qubits is a list of any length.

    @property
    def arguments(self) -> int:
        return self.angles + self.qubits


# The study's 40 gates, which are what mutants put in; then others that are only recognised.
_GATES = {
    Shape(0, 1): ("h i id s sdg sx t tdg x y z", "sxdg"),
    Shape(0, 2): ("ch csx cx cy cz dcx iswap swap", "cnot cs csdg ecr"),
    Shape(0, 3): ("ccx cswap", "ccz fredkin rccx toffoli"),
    Shape(0, 4): ("", "rcccx"),
    Shape(1, 1): ("p rx ry rz u1", ""),
    Shape(1, 2): ("cp crx cry crz cu1 rxx ryy rzx rzz", ""),
    Shape(2, 1): ("r u2", ""),
    Shape(3, 1): ("u u3", "rv"),
    Shape(3, 2): ("", "cu3"),
    Shape(4, 2): ("", "cu"),
    Shape(1, 1, listed=True): ("ms", ""),
    Shape(0, 2, listed=True): ("", "mct mcx"),
    Shape(1, 2, listed=True): ("", "mcp mcrx mcry mcrz mcu1"),
}
SHAPES = {name: shape for shape, names in _GATES.items() for name in " ".join(names).split()}
STUDIED = tuple(sorted(name for studied, _ in _GATES.values() for name in studied.split()))
_OLD_NAMES = {
    "i": "id",
    "u1": "p",
    "u3": "u",
    "cu1": "cp",
    "cnot": "cx",
    "toffoli": "ccx",
    "fredkin": "cswap",
    "mct": "mcx",
    "mcu1": "mcp",
}


def modern(name: str) -> str:
    return _OLD_NAMES.get(name, name)


def of_class(class_name: str) -> str:
    """The method that does what appending an object such as `HGate()` does, if there is one."""
    name = class_name.removesuffix("Gate").replace("Phase", "p").lower()
    return name if name in SHAPES and not SHAPES[name].listed else ""


def _key(name: str, gates: Gates) -> Shape | int:
    return SHAPES[name].arguments if gates is Gates.STUDY else SHAPES[name]


def classes(gates: Gates) -> list[tuple[str, ...]]:
    found: dict[Shape | int, list[str]] = {}
    for name in sorted(STUDIED, key=lambda name: SHAPES[name].arguments):
        found.setdefault(_key(name, gates), []).append(name)
    return [tuple(names) for names in found.values()]


def equivalent_pairs(gates: Gates) -> list[tuple[str, str]]:
    return sorted(pair for names in classes(gates) for pair in combinations(names, 2))


def peers(name: str, gates: Gates, available: Container[str]) -> list[str]:
    """The gates of its class, itself included."""
    names = sorted({name, *(other for other in STUDIED if _key(other, gates) == _key(name, gates))})
    if gates is Gates.STUDY:
        return names
    names = [other for other in names if other in available]
    return [other for other in names if other == modern(other) or modern(other) not in names]
