"""The look that all figures share, and the marks that several use."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from murunner.reports.text import one_line, shortened

WIDTH = 7.0  # Inches: both columns of a journal's page.
ROW = 0.2
TALLEST = 100.0
# Okabe and Ito's colours, which readers with any colour vision tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, YELLOW = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
GREY = "#555555"
TYPE_COLOURS = {"classic": BLUE, "quantum": ORANGE}
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "figure.constrained_layout.wspace": 0.06,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse type 3.
    "text.parse_math": False,  # A Java class may have dollars in its name.
    "text.usetex": False,
}


@dataclass(frozen=True)
class Drawn:
    number: int
    subject: str
    title: str
    caption: str
    figure: Figure

    @property
    def name(self) -> str:
        return f"figure{self.number}-{self.subject}"

    def save(self, kind: str) -> bytes:
        """With no date in it, so that the same data gives the same file."""
        buffer = io.BytesIO()
        self.figure.savefig(
            buffer, format=kind, dpi=200, metadata={"CreationDate": None} if kind == "pdf" else None
        )
        self.figure.set_layout_engine("none")  # Laying it out is most of the time, and once is enough.
        return buffer.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, min(height, TALLEST)), layout="constrained")


def label(text: str) -> str:
    return shortened(one_line(text), 36)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def say_empty(axes: Axes, text: str) -> None:
    axes.set_xticks([])
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color=GREY)


def violins(
    axes: Axes, rows: Mapping[str, Sequence[float]], colours: Sequence[str], fewest: int, height: float = 0.85
) -> None:
    """One to a row: each distinct value, the median, and from `fewest` values on their density."""
    name_rows(axes, list(rows))
    for position, (values, colour) in enumerate(zip(rows.values(), colours, strict=True)):
        if not len(values):
            continue
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) >= fewest:
            parts: Any = axes.violinplot(
                [values], [position], orientation="horizontal", widths=height, showextrema=False
            )
            parts["bodies"][0].set(facecolor=colour, alpha=0.25, linewidth=0)
        axes.vlines(
            np.median(values), position - height / 2, position + height / 2, color="black", linewidth=0.8
        )
        sizes = np.minimum(9 * np.sqrt(counts), 90)
        axes.scatter(
            distinct,
            [position] * len(distinct),
            sizes,
            color=colour,
            edgecolors="white",
            linewidths=0.3,
            zorder=3,
        )


def powers_of_ten(axes: Axes, exponents: Sequence[float], show: Callable[[float], str]) -> None:
    """A log scale for values that were drawn as their logarithms, which is where a density belongs."""
    low = int(np.floor(min(exponents) - 0.05))
    high = int(np.ceil(max(exponents) + 0.05))
    axes.set_xticks(range(low, high + 1))
    axes.set_xticks([e + np.log10(n) for e in range(low, high) for n in range(2, 10)], minor=True)
    axes.set_xlim(low, high)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda exponent, _: show(10.0**exponent)))
    axes.xaxis.set_minor_formatter(NullFormatter())
