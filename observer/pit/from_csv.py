"""mutations.csv, as PIT writes it or as a spreadsheet saves it again.

It is read a line at a time, because PIT before 1.11.7 does not quote the last column. A stray quote in a
test's name would make a reader of whole files swallow the rows that follow.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from murunner.saved import SEPARATORS, split_line, whole_number
from observer.pit.model import CUT_SHORT, BadReport, Mutant, Status, status_named

SOURCE_FILE = re.compile(r"[^\s\[(]*\.(java|kt|groovy|scala)|unknown_source", re.IGNORECASE)
CLOSES_QUOTE = re.compile(r'(?:[^"]|"")*+"')
COLUMNS = "source file, class, mutator, method, line, status and killing test"


@dataclass(frozen=True)
class _Layout:
    separator: str
    columns: list[int]  # Of PIT's first six. There may be row numbers before them, and empty columns between.

    def cells(self, line: str) -> list[str]:
        row = split_line(line, self.separator)
        return [row[column] for column in self.columns if column < len(row)] + row[self.columns[-1] + 1 :]

    def leaves_quote_open(self, line: str) -> bool:
        if '"' not in line:
            return False
        cell = rf'(?:"[^"]*"|[^"{self.separator}]*)[{self.separator}]'
        opening = re.match(rf'(?:{cell}){{{self.columns[-1] + 1}}}"', line)
        return bool(opening and not CLOSES_QUOTE.match(line, opening.end()))


def read(lines: Iterable[str]) -> Iterator[Mutant]:
    layout, has_text, in_quotes, line = None, False, False, ""
    last_test: str | None = None
    for number, line in enumerate(lines, 1):
        if in_quotes:
            in_quotes, last_test = not CLOSES_QUOTE.match(line), None
            continue
        if not line.strip(SEPARATORS + '" \n\x1a'):
            continue
        has_text = True
        if not (layout := layout or _layout_of(line)):
            continue  # A title or a header.
        cells = layout.cells(line)
        if cells and SOURCE_FILE.fullmatch(cells[0]):
            if len(cells) < 7 and not line.endswith("\n"):
                raise BadReport(CUT_SHORT)
            yield _mutant(cells, number)
            last_test = "".join(cells[6:])
            in_quotes = layout.leaves_quote_open(line)
        elif len(cells) > 5 and cells[5].upper() in Status.__members__:
            raise BadReport(f"has no source file in the first column of line {number}. PIT writes {COLUMNS}.")
        else:  # The rest of a test's name, a repeated header, a note; or the start of a row that was cut.
            last_test = "" if len(cells) == 1 and cells[0].replace(".", "").isidentifier() else None
    if in_quotes or (last_test is not None and not line.endswith("\n") and _is_cut(last_test)):
        raise BadReport(CUT_SHORT)
    if has_text and layout is None:
        raise BadReport(f"is not a PIT report: no line holds {COLUMNS}. Give mutations.csv or mutations.xml.")


def _layout_of(line: str) -> _Layout | None:
    for separator in SEPARATORS:
        row = split_line(line, separator)
        first = next((column for column, cell in enumerate(row) if SOURCE_FILE.fullmatch(cell)), len(row))
        if first + 5 < len(row) and row[first + 5].upper() in Status.__members__:
            return _Layout(separator, list(range(first, first + 6)))
        if len(filled := [column for column in range(first, len(row)) if row[column]]) > 2:
            return _Layout(separator, filled[:6])
    return None


def _mutant(cells: list[str], number: int) -> Mutant:
    if len(cells) < 6 or not cells[1]:
        raise BadReport(f"lacks a cell on line {number}. PIT writes {COLUMNS}.")
    if (line := whole_number(cells[4])) is None:
        raise BadReport(f"has {cells[4][:40]!r} for a line number on line {number}. PIT writes {COLUMNS}.")
    status = status_named(cells[5], number)
    return Mutant(cells[1], cells[3], line, cells[2], status)


def _is_cut(test: str) -> bool:
    """PIT ends its last line, so a test's name that stops half way without a line end was cut."""
    unclosed = test.count("(") > test.count(")") or test.count("[") > test.count("]")
    return unclosed or test in ("", "n", "no", "non") or test.endswith((".", "/"))
