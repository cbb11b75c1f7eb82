"""Keeping the scratch copy on the path of a Python that a test starts with an environment of its own."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ISOLATING = {"-I", "-E"}


def is_installed(names: list[str], root: str) -> bool:
    """Whether a child could import one of these from elsewhere, and so miss the mutant without failing."""
    path = sys.path[:]
    sys.path[:] = [entry for entry in path if not entry.startswith(root)]
    try:
        with contextlib.suppress(ImportError, ValueError):
            return any(name not in sys.modules and importlib.util.find_spec(name) for name in names)
        return False
    finally:
        sys.path[:] = path


def keep_path(roots: list[str], lost: Callable[[], None]) -> None:
    """`lost` is called for a Python that is told to ignore its environment."""
    import subprocess

    kind: Any = subprocess.Popen
    execute = kind._execute_child

    def with_path(self: Any, words: Any, *arguments: Any) -> Any:
        before, variables, after = arguments[:5], arguments[5], arguments[6:]
        found = {os.fsdecode(k): v for k, v in (os.environ if variables is None else variables).items()}
        entries = [entry for entry in os.fsdecode(found.get("PYTHONPATH", "")).split(os.pathsep) if entry]
        if roots[0] not in entries:
            variables = {**found, "PYTHONPATH": os.pathsep.join([*entries, *roots])}
        is_python = isinstance(words, (list, tuple)) and "python" in os.path.basename(str(words[0]))
        if is_python and ISOLATING.intersection(words[1:3]):
            lost()
        return execute(self, words, *before, variables, *after)

    kind._execute_child = with_path
