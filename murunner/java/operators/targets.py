"""What --target and --exclude name: classes by full or simple name, packages, and globs."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path


def matches(pattern: str, binary_name: str) -> bool:
    """A class is also named by the classes and the packages that it is in."""
    pattern = pattern.replace("$", ".")
    package, _, nested = binary_name.rpartition(".")
    packages, classes = package.split(".") if package else [], nested.split("$")
    parts = packages + classes
    full = (parts[:end] for end in range(1, len(parts) + 1))
    simple = (
        classes[start:end] for start in range(len(classes)) for end in range(start + 1, len(classes) + 1)
    )
    return any(fnmatchcase(".".join(name), pattern) for name in (*full, *simple))


def may_match(patterns: Sequence[str], path: Path, text: str) -> bool:
    """Never False for a file with a class that matches. It spares the others javac's time."""
    declared = re.findall(r"\b(?:package|class|interface|enum|record)\s+([\w$.]+)", text)
    names = " ".join([path.stem, *declared])
    return any(
        all(piece.lstrip("0123456789") in names for piece in re.split(r"\[.*\]|[*?.$]", pattern))
        for pattern in patterns
    )
