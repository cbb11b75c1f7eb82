"""Keeping the user's text as text, wherever it is written."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from murunner.model import Mutant

# What a terminal would obey, and what XML 1.0 forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def printable(text: str) -> str:
    """With control characters spelled out, as in `\\x1b`. Tabs and line breaks stay."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else printable(" ".join(text.split()))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def position(mutant: Mutant) -> str:
    """`path:line`, as editors and terminals follow it."""
    return f"{mutant.edits[0].path}:{mutant.place.line}"


def spreadsheet(rows: Iterable[Sequence[object]], quote_all: bool = False) -> bytes:
    """CSV in which an apostrophe keeps a cell from being read as a formula."""
    buffer = io.TextIOWrapper(file := io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(
        buffer, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_cell, row) for row in rows)
    buffer.flush()
    return file.getvalue()


@lru_cache(maxsize=1 << 12, typed=True)  # Cells repeat from row to row.
def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(value) else text
