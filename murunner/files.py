"""Writing files whole, and naming things by their content."""

import hashlib
import os
import uuid
from functools import cache
from pathlib import Path

from murunner import __version__


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, whatever happens meanwhile."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def digest(*parts: bytes | str) -> str:
    summed = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        summed.update(len(data).to_bytes(8, "big") + data)
    return summed.hexdigest()[:32]


def cache_folder(name: str) -> Path:
    """A folder for what can be made again. MURUNNER_CACHE moves them all."""
    from platformdirs import user_cache_path

    root = Path(os.environ.get("MURUNNER_CACHE") or user_cache_path("murunner")).absolute()
    folder = root / name
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@cache
def own_digest(*parts: str) -> str:
    """Tells this version of the engine and these packages from any other: nothing is reused across them."""
    package = Path(__file__).parent
    files = [
        *package.glob("*.py"),
        *(f for part in ("engine", *parts) for f in (package / part).rglob("*.*")),
    ]
    return digest(*(path.read_bytes() for path in sorted(files) if path.suffix in (".py", ".java")))


def own_version() -> str:
    """With a digest, since murunner may be installed from any commit."""
    return f"{__version__} (build {own_digest('java', 'python', 'cluster')[:8]})"
