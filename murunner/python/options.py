"""What the user says about a Python project."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Gates(StrEnum):
    """Which quantum gates may stand for each other."""

    SIGNATURE = "signature"  # Those with as many angles and as many qubits.
    STUDY = "study"  # Those with as many arguments, as in the QMutPy study.


@dataclass(frozen=True)
class PythonOptions:
    project: Path
    interpreter: Path | None = None  # None: that of the project's virtual environment.
    tests: tuple[str, ...] = ()  # Paths, node ids, or dotted names of modules, classes and methods.
    gates: Gates = Gates.SIGNATURE
