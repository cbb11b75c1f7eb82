"""Reading CSV files as people and their spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from murunner.errors import UsageError

SEPARATORS = ",;\t|"
LONGEST_LINE = 50_000  # Of a line that is split alone. More would pass the csv module's limit.
NOT_TEXT = "is a workbook, or text in UTF-16. Save it as CSV in UTF-8."
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
# A spreadsheet may have grouped the thousands, or added decimals.
_WHOLE = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3}){1,2}|\d{1,9})(?:[.,]0{1,2})?")  # noqa: RUF001

Row = TypeVar("Row")


def split_line(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line[:LONGEST_LINE]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def whole_number(cell: str) -> int | None:
    found = _WHOLE.fullmatch(cell)
    return int(re.sub(r"\D", "", found[1])) if found else None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    """The rows under the header that names the fields of the dataclass `kind`, in any order."""
    text, types = read_text(path), get_type_hints(kind)
    if "\0" in text[:12]:
        raise UsageError(f"{path} {NOT_TEXT}")
    lines = io.StringIO(text.rstrip("\x1a"))
    above, separator, header = _header(path, lines, list(types))
    columns = [(header.index(name), name, _parser(hint, separator)) for name, hint in types.items()]
    last = max(column for column, _, _ in columns)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), []
    try:
        for cells in reader:
            cells = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in cells]
            # An empty row, a comment, or the header again where files were joined.
            if not any(cells) or _is_comment(cells) or _name(cells[-1]) == header[-1] != "":
                continue
            if len(cells) <= last or any(cells[len(header) :]):
                raise ValueError(f"the header has {len(header)} cells and this row has {len(cells)}")
            rows.append(kind(*(_value(name, cells[column], parse) for column, name, parse in columns)))
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}, line {above + reader.line_num}: {error}. Mend that row.") from None
    return rows


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _name(cell: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower()))


def _header(path: Path, lines: Iterator[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    lacking = list(names)
    for number, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            cells = [_name(cell) for cell in split_line(line, separator)]
            if not (absent := [name for name in names if name not in cells]):
                if twice := [name for name in names if cells.count(name) > 1]:
                    raise UsageError(f"{path} has two columns {twice[0]}. Remove one.")
                return number, separator, cells
            lacking = min(lacking, absent, key=len)
        if number == 100:
            break
    raise UsageError(f"{path} has no column {', '.join(lacking)}. Its header must be {','.join(names)}")


def _value(name: str, cell: str, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(cell)
    except ValueError as error:
        raise ValueError(f"{name} is {repr(cell[:40]) if cell else 'empty'}, {error}") from None


def _parser(hint: Any, separator: str) -> Callable[[str], Any]:
    if optional := get_args(hint):
        parse = _parser(optional[0], separator)
        return lambda cell: None if cell.lower() in MISSING else parse(cell)
    if issubclass(hint, StrEnum):
        return lambda cell: _member(hint, cell)
    parsers: dict[type, Callable[[str], Any]] = {
        str: _text,
        int: _count,
        bool: _flag,
        float: lambda cell: _decimal(cell, separator),
    }
    return parsers[hint]


def _text(cell: str) -> str:
    if not cell:
        raise ValueError("but it needs a value")
    return re.sub(r"^'(?=\s*[=+\-@])", "", cell)  # The apostrophe that keeps a cell from being a formula.


def _member(kind: type[StrEnum], cell: str) -> StrEnum:
    with suppress(ValueError):
        return kind(cell.lower())
    raise ValueError(f"not one of {', '.join(kind)}")


def _count(cell: str) -> int:
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?\d\d?", cell) and float(cell).is_integer():  # As R writes 100000.
        return int(float(cell))
    if (number := whole_number(cell)) is None:
        raise ValueError("not a whole number")
    return number


def _flag(cell: str) -> bool:
    words = {"true": True, "yes": True, "false": False, "no": False}
    if (flag := words.get(cell.lower(), whole_number(cell))) not in (0, 1):
        raise ValueError("not 0 or 1")
    return bool(flag)


def _decimal(cell: str, separator: str) -> float:
    digits = re.sub(r"['’\s]", "", cell)  # noqa: RUF001
    # Spreadsheets separate by semicolons where the comma is the decimal mark.
    if separator != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise ValueError("where the comma may mark thousands or decimals; write it with a point or without")
    if digits.rfind(",") > digits.rfind("."):
        digits = digits.replace(".", "").replace(",", ".")
    with suppress(ValueError):
        if math.isfinite(number := float(digits.replace(",", ""))):
            return number
    raise ValueError("not a number")
