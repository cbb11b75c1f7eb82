"""An environment with today's Qiskit, for the subjects of tests. Qiskit is no dependency of ours.

python -m tests.qiskits     # prints its interpreter
"""

import shutil
import subprocess
import sys
from hashlib import sha256

from filelock import FileLock
from platformdirs import user_cache_path

PINS = ("qiskit==2.6.3", "qiskit-aer==0.18.4", "pytest==9.2.0")


def qiskit_python():
    """The environment's interpreter. It is made on first use, and anew when the pins change."""
    home = user_cache_path("murunner-tests", ensure_exists=True)
    folder = home / f"qiskit-{sha256(repr((PINS, sys.version)).encode()).hexdigest()[:8]}"
    python, complete = folder / "bin" / "python", folder / "complete"
    with FileLock(f"{folder}.lock"):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
            install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, *PINS]
            subprocess.run(install, check=True)
            complete.touch()
    return python


if __name__ == "__main__":
    print(qiskit_python())
