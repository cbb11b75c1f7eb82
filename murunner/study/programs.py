"""Running a short program to its end."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from murunner.engine.processes import Process


def run_to_end(
    command: Sequence[str], cwd: Path | None = None, environment: Mapping[str, str] | None = None
) -> tuple[int | None, str]:
    """Its exit code, and the end of what it printed."""
    process = Process(command, cwd, environment)
    try:
        code = process.wait()
    finally:
        process.end()
    return code, process.output
