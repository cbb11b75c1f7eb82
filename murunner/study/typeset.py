"""A table, and its spelling in CSV, LaTeX and HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from murunner.reports.text import one_line, spreadsheet
from murunner.study.records import cell

ROWS_ON_A_PAGE = 56
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line break it would start an argument, as would a star.
    "*": "{*}",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
} | {sign: f"\\{sign}" for sign in "&%$#_{}"}

Value = str | int | float | None


@dataclass(frozen=True)
class Column:
    key: str  # Its name in CSV.
    heading: str
    above: str = ""  # A heading that it shares with its neighbours.
    decimals: int = 1
    is_text: bool = False

    def show(self, value: Value) -> str:
        if value is None:
            return "\N{EN DASH}"
        if isinstance(value, str):
            return one_line(value)
        return f"{value:,}" if isinstance(value, int) else f"{value:,.{self.decimals}f}"


@dataclass(frozen=True)
class Section:
    title: str
    rows: Sequence[Sequence[Value]]
    summary: Sequence[Value] = ()


@dataclass(frozen=True)
class Table:
    name: str  # Of its files.
    title: str
    caption: str
    columns: Sequence[Column]
    sections: Sequence[Section]

    def cells(self, row: Sequence[Value]) -> list[str]:
        return [column.show(value) for column, value in zip(self.columns, row, strict=True)]

    @property
    def spans(self) -> list[tuple[str, int]]:
        """The upper row of headings, if there is one."""
        spans = [(text, len(list(run))) for text, run in groupby(column.above for column in self.columns)]
        return spans if any(text for text, _ in spans) else []


def render(template: str, **values: Any) -> bytes:
    pages = Environment(loader=PackageLoader("murunner.study"), autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template).render(**values).encode()


def table_files(table: Table) -> dict[str, bytes]:
    return {
        f"{table.name}.csv": _csv(table),
        f"{table.name}.tex": _latex(table).encode(),
        f"{table.name}.html": render("page.html", title=table.title, notes=[], tables=[table], figures=[]),
    }


def _csv(table: Table) -> bytes:
    typed = any(section.title for section in table.sections)
    header = ["type"] * typed + [column.key for column in table.columns]
    rows = (
        [section.title] * typed + [round(v, 4) if isinstance(v, float) else cell(v) for v in row]
        for section in table.sections
        for row in (*section.rows, section.summary)
        if row
    )
    return spreadsheet([header, *rows])


def as_text(table: Table) -> str:
    """For the terminal. A shared heading stands over the first of its columns."""
    above = [text * (not place) for text, width in table.spans for place in range(width)]
    rows = [above] * bool(above) + [[column.heading for column in table.columns]]
    for section in table.sections:
        rows += [[f"{section.title.capitalize()}:", *[""] * (len(table.columns) - 1)]] * bool(section.title)
        rows += [table.cells(row) for row in (*section.rows, section.summary) if row]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    pads = [str.ljust if column.is_text else str.rjust for column in table.columns]
    lines = (
        "  ".join(pad(text, width) for pad, text, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in rows
    )
    return "\n".join(lines) if any(section.rows for section in table.sections) else table.caption


def latex_text(text: str) -> str:
    """pdfLaTeX stops at a letter that its fonts lack, so those are given by number."""
    return re.sub(
        r"[^\w ]|[^\x00-\x7f]|_",
        lambda found: _LATEX.get(found[0]) or _letter(found[0]),
        text,
    )


def _letter(sign: str) -> str:
    is_set = sign.isascii() or ("À" <= sign <= "ÿ" and sign not in "ÐÞðþ")
    return sign if is_set else f"U+{ord(sign):04X}"


def _latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    head, rules, first = [], [], 1
    for text, width in table.spans:
        head.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(text)}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] * bool(text)
        first += width
    top = [r"\toprule", *([" & ".join(head) + r" \\", "".join(rules)] if head else [])]
    top.append(line([column.heading for column in table.columns]))
    body = []
    for section in table.sections:
        body.append(r"\midrule")
        if section.title:
            title = rf"\emph{{{section.title.capitalize()} operators}}"
            body.append(rf"\multicolumn{{{len(table.columns)}}}{{l}}{{{title}}} \\")
        body += [line(table.cells(row)) for row in section.rows]
        body += [r"\addlinespace", line(table.cells(section.summary))] if section.summary else []
    layout = "@{}" + "".join("l" if column.is_text else "r" for column in table.columns) + "@{}"
    caption = rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}\label{{tab:{table.name}}}"
    if len(body) > ROWS_ON_A_PAGE:
        begin = [r"{\tiny\setlength{\tabcolsep}{2pt}", rf"\begin{{longtable}}{{{layout}}}", rf"{caption} \\"]
        lines = [*begin, *top, r"\endfirsthead", *top, r"\endhead", *body, r"\bottomrule\end{longtable}}"]
    else:
        begin = [r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}", caption, r"\medskip"]
        shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        tabular = [rf"\begin{{tabular}}{{{layout}}}", *top, *body, r"\bottomrule", r"\end{tabular}}"]
        lines = [*begin, shrink, *tabular, r"\end{table*}"]
    return "\n".join(["% Needs the packages booktabs, graphicx and longtable.", *lines, ""])


def latex_document(tables: Sequence[Table], figures: Sequence[tuple[str, int, str]]) -> bytes:
    """One that holds every table, and each figure by its name, number and caption."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
        r"\begin{document}",
        *(rf"\input{{tables/{table.name}}}" for table in tables),
    ]
    for name, number, caption in figures:
        size = r"width=\linewidth,height=.85\textheight,keepaspectratio"
        lines += [
            rf"\begin{{figure*}}\centering\includegraphics[{size}]{{figures/{name}}}",
            rf"\setcounter{{figure}}{{{number - 1}}}\caption{{{latex_text(caption)}}}\end{{figure*}}",
        ]
    return "\n".join([*lines, r"\end{document}", ""]).encode()
