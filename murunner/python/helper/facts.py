"""What only the running project knows. This runs in its interpreter: standard library only, Python 3.7."""

from __future__ import annotations

import importlib
import inspect
import signal
import sys
import time
from contextlib import contextmanager
from typing import Any, Iterator

PATIENCE = 10.0  # Seconds that an import may wait without computing.


def collect(module_names: list[str], patience: float = PATIENCE) -> dict[str, Any]:
    """Plain data for `generate`. It imports the modules, so call it in a process that is thrown away."""
    inherited, failures = {}, {}
    for name in module_names:
        try:
            with _unless_idle(patience):
                module = sys.modules.get(name) or importlib.import_module(name)
            inherited[name] = _inherited_in(module, module.__name__, "")
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A script may exit as it is imported.
            failures[name] = f"{type(error).__name__}: {error}"
    return {"inherited": inherited, "failures": failures, "circuit": _circuit_methods()}


class Stalled(BaseException):
    pass


@contextmanager
def _unless_idle(seconds: float) -> Iterator[None]:
    """A script that starts to serve as it is imported must not hold up the other modules."""
    readings = [time.process_time()]

    def check(*_: object) -> None:
        readings.append(time.process_time())
        if readings[-1] - readings[-2] < 0.05:
            raise Stalled(f"its import waited for {seconds:g} s")

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _inherited_in(holder: Any, module: str, prefix: str) -> dict[str, list[str]]:
    """By qualified name, for each class defined in `holder`: the names that its bases have."""
    found = {}
    for name, value in list(vars(holder).items()):
        # `isinstance` would wake a lazy proxy.
        if issubclass(type(value), type) and getattr(value, "__module__", None) is not None:
            if value.__qualname__ != prefix + name or not _is_from(value, module):
                continue
            bases = [base for base in value.__mro__[1:] if base is not object]
            found[prefix + name] = sorted({str(key) for base in bases for key in _names_of(base)})
            found.update(_inherited_in(value, module, f"{prefix}{name}."))
    return found


def _is_from(cls: type, module: str) -> bool:
    """Libraries often relabel a class with the package that exports it."""
    return str(cls.__module__).partition(".")[0] == module.partition(".")[0]


def _names_of(base: type) -> list[object]:
    return [*vars(base), *vars(object)]


def _circuit_methods() -> dict[str, list[str]]:
    """The parameters of each method of Qiskit's circuits. Empty if the project has no Qiskit."""
    try:
        circuit = importlib.import_module("qiskit").QuantumCircuit
    except Exception:
        return {}
    return {
        name: list(inspect.signature(method).parameters)[1:]
        for name, method in inspect.getmembers(circuit, inspect.isfunction)
        if not name.startswith("_")
    }
