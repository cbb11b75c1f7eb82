"""The five figures of a study."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from murunner.study import drawing
from murunner.study.drawing import GREY, ROW, TYPE_COLOURS, Drawn, new_figure
from murunner.study.records import Fate
from murunner.study.scores import kendall, percent, spearman, subject_scores
from murunner.study.tables import PAPER, by_type

CLASS_COLOURS = (drawing.BLUE, drawing.ORANGE, drawing.GREEN, drawing.PINK, drawing.YELLOW, drawing.SKY, GREY)
MARKS = "A dot grows with the number of equal values, and the bar is the median."


def gate_classes(classes: Sequence[Sequence[str]], rule: str) -> Drawn:
    classes = sorted((each for each in classes if len(each) > 1), key=len, reverse=True)
    colours = [colour for _, colour in zip(classes, cycle(CLASS_COLOURS))]
    figure = new_figure(3.9)
    tiles, graph = figure.subplots(1, 2, width_ratios=[1, 1])
    gates = [gate for each in classes for gate in each]
    owner = np.array([number for number, each in enumerate(classes) for _ in each])
    apart = (owner[:, None] != owner) | np.eye(len(gates), dtype=bool)
    grid = np.where(apart, 0, owner + 1)
    palette = ListedColormap(["#f0f0f0", *colours])
    tiles.pcolormesh(
        grid, cmap=palette, vmin=-0.5, vmax=len(classes) + 0.5, edgecolors="white", linewidth=0.3
    )
    middles = np.arange(len(gates)) + 0.5
    tiles.set_xticks(middles, gates, rotation=90, fontsize=5.5)
    tiles.set_yticks(middles, gates, fontsize=5.5)
    tiles.tick_params(length=0, pad=1.5)
    tiles.set(aspect="equal", ylim=(len(gates), 0), frame_on=False, anchor="N")
    tiles.set_title("(a) Pairs of gates")

    # All classes share one ring, with a gap between them, so that any number of them fits.
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(gates)) + owner) / (len(gates) + len(classes))
    spots = dict(zip(gates, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    along = np.linspace(0, 1, 24)[:, None]
    for each, colour in zip(classes, colours, strict=True):
        curves = []
        for first, second in combinations((spots[gate] for gate in each), 2):
            bend = (first + second) / 2 * max(0.0, 0.85 - 0.6 * float(np.linalg.norm(first - second)))
            curves.append((1 - along) ** 2 * first + 2 * along * (1 - along) * bend + along**2 * second)
        graph.add_collection(LineCollection(curves, colors=colour, linewidths=0.45, alpha=0.7))
        graph.scatter(*np.transpose([spots[gate] for gate in each]), s=14, color=colour, zorder=3)
    for gate, (x, y) in spots.items():
        turn, side = np.degrees(np.arctan2(y, x)) + 180 * (x < 0), "right" if x < 0 else "left"
        graph.text(
            1.06 * x, 1.06 * y, gate, rotation=turn, rotation_mode="anchor", ha=side, va="center", size=6.5
        )
    graph.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal", anchor="N")
    graph.set_axis_off()
    graph.set_title("(b) The same pairs as a graph")
    pairs = int((~apart).sum()) // 2
    caption = (
        f"{pairs} pairs over {len(gates)} gates. A gate may stand for another {rule}; a colour is a class."
    )
    return Drawn(1, "gates", "Gate classes", caption, figure)


def _operators(data: pd.DataFrame) -> dict[str, str]:
    """The colour of each operator in these rows, classic ones first."""
    return {name: TYPE_COLOURS[kind] for kind, rows in by_type(data) for name in sorted(set(rows.operator))}


def _type_legend(figure: Figure, data: pd.DataFrame) -> None:
    if len(kinds := [kind for kind, _ in by_type(data)]) > 1:
        marks = [Line2D([], [], marker="o", markersize=4, ls="", color=TYPE_COLOURS[kind]) for kind in kinds]
        figure.legend(
            marks, [f"{kind.capitalize()} operators" for kind in kinds], loc="outside lower center", ncols=2
        )


def _duration(seconds: float) -> str:
    scale, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= 0.999 * s)
    return f"{seconds / (scale or 1e-6):g} {unit}"


def times(data: pd.DataFrame) -> Drawn:
    mutants = data[data.status.notna()]
    jobs, operators = mutants.drop_duplicates(["target", "operator"]), _operators(mutants)
    figure = new_figure(1.0 + ROW * max(len(operators), 4))
    panels = (
        ("time_to_generate_mutated_asts", "(a) Generating a mutant"),
        ("time_to_create_mutated_modules", "(b) Loading a mutant"),
    )
    for axes, (column, title) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        timed = jobs[jobs[column] > 0]
        exponents = (timed[column] / timed.job_size).map(np.log10)
        rows = {name: exponents[timed.operator == name].tolist() for name in operators}
        drawing.violins(axes, rows, list(operators.values()), fewest=3)
        axes.set_title(title)
        if len(timed):
            drawing.powers_of_ten(axes, exponents.tolist(), _duration)
            axes.set_xlabel("Time per mutant (log scale)")
        else:
            drawing.say_empty(axes, "None, or not measured")
    _type_legend(figure, mutants)
    caption = "Each dot is the mean over the mutants of one subject, and the bar is their median."
    return Drawn(2, "times", "Time to generate and to load a mutant", caption, figure)


def tests_until_kill(data: pd.DataFrame, names: Mapping[str, str]) -> Drawn:
    kills = data[(data.status == Fate.KILLED) & (data.number_of_tests_executed > 0)]
    operators = _operators(kills)
    subjects = {target: GREY for target in names if target in set(kills.target)}
    tallest = max(len(operators), len(subjects), 4)
    figure = new_figure(1.0 + ROW * tallest)
    panels = (("operator", operators, "(a) Per operator"), ("target", subjects, "(b) Per subject"))
    for axes, (column, colours, title) in zip(figure.subplots(1, 2, sharex=True), panels, strict=True):
        groups = dict(list(kills.groupby(column).number_of_tests_executed))
        rows = {
            f"{drawing.label(names.get(key, key))} ({len(groups[key]):,})": groups[key].tolist()
            for key in colours
        }
        drawing.violins(axes, rows, list(colours.values()), 4, 0.85 * min(1, 1.5 * len(rows) / tallest))
        axes.set_title(title)
        if len(kills):
            most = kills.number_of_tests_executed.max()
            axes.set(xlabel="Tests run until the kill", xlim=(0.5 - most / 50, 1.02 * most + 0.5))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        else:
            drawing.say_empty(axes, "No kill with a count of tests")
    _type_legend(figure, kills)
    caption = f"The failing test is counted, and the number of kills is in brackets. {MARKS}"
    return Drawn(3, "tests-until-kill", "Tests run until the kill", caption, figure)


def kinds_of_kill(data: pd.DataFrame) -> Drawn:
    kills = data[data.status == Fate.KILLED]
    types = [(kind.capitalize(), rows) for kind, rows in by_type(kills)]
    overall = [("All", kills)] * bool(types) + types * (len(types) > 1)
    operators = [(name, kills[kills.operator == name]) for name in _operators(kills)]
    figure = new_figure(1.3 + ROW * max(len(overall) + len(operators), 3))
    both = figure.subplots(2, 1, sharex=True, height_ratios=[len(overall) or 1, len(operators) or 1])
    for axes, groups, title in zip(
        both, (overall, operators), ("(a) Overall", "(b) Per operator"), strict=True
    ):
        drawing.name_rows(axes, [name for name, _ in groups])
        axes.set_title(title)
        if not groups:
            drawing.say_empty(axes, "No mutant was killed")
            continue
        sizes = np.array([len(rows) for _, rows in groups])
        asserted = np.array([rows.by_assertion.sum() for _, rows in groups])
        for counts, left, colour, name in (
            (asserted, 0, drawing.GREEN, "By an assertion"),
            (sizes - asserted, asserted / sizes, drawing.YELLOW, "By an error"),
        ):
            bars = axes.barh(range(len(groups)), counts / sizes, 0.78, left, color=colour, label=name)
            shown = [
                f"{n:,}" * int(n / size > 0.008 * len(f"{n:,}") + 0.004)
                for n, size in zip(counts, sizes, strict=True)
            ]
            axes.bar_label(
                bars,
                shown,
                label_type="center",
                size=7,
                color="white" if name.endswith("assertion") else "black",
            )
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if len(kills):
        both[1].set_xlabel("Share of the kills")
        figure.legend(*both[1].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = "The numbers are kills. An error is any other exception, or a crash."
    return Drawn(4, "kinds-of-kill", "Kills by assertion and by error", caption, figure)


def coverage_and_score(
    data: pd.DataFrame, coverage: Mapping[str, Mapping[int, bool]], names: Mapping[str, str]
) -> Drawn:
    types, figure, labelled = by_type(data), new_figure(3.3), []
    panels = figure.subplots(1, len(types), sharex=True, sharey=True, squeeze=False)[0]
    for axes, letter, (kind, typed) in zip(panels, "ab", types, strict=False):
        points = {}
        for target, rows in typed.groupby("target"):
            own, score = coverage.get(str(target), {}), subject_scores(rows).paper
            if score is not None and (covered := percent(sum(own.values()), len(own))) is not None:
                points[names[str(target)]] = (covered, score)
        axes.set_title(f"({letter}) " * (len(types) > 1) + f"{kind.capitalize()} operators")
        axes.set(xlabel="Line coverage (%)", ylim=(-3, 106))
        axes.grid()
        if not points:
            drawing.say_empty(axes, "Coverage was not measured")
            continue
        xs, ys = zip(*points.values(), strict=True)
        axes.scatter(xs, ys, 22, color=TYPE_COLOURS[kind], edgecolors="white", linewidths=0.4, zorder=3)
        tau, rho = (
            "n/a" if value is None else f"{value:.2f}".replace("-", "\N{MINUS SIGN}")
            for value in (kendall(xs, ys), spearman(xs, ys))
        )
        summary = f"Kendall's τ = {tau}, Spearman's \N{GREEK SMALL LETTER RHO} = {rho}, n = {len(points)}"
        axes.set_title(f"{axes.get_title('left')}\n{summary}", size=8.5)
        labelled.append((axes, points))
    panels[0].set_ylabel(f"Score {PAPER} (%)")
    if labelled:
        least = min(5 * (x // 5) for _, points in labelled for x, _ in points.values())
        span = 100 - min(least, 90)
        panels[0].set_xlim(100 - 1.05 * span, 100 + 0.05 * span)
        figure.draw_without_rendering()
    for axes, points in labelled:
        _name_points(axes, points)
    caption = "Each dot is a subject, named where there is room. Kendall's correlation is tau-b."
    return Drawn(5, "coverage-and-score", "Coverage against score", caption, figure)


def _name_points(axes: Axes, points: Mapping[str, tuple[float, float]]) -> None:
    """A name takes the first place beside its dot where it covers nothing and no other dot is nearer."""
    dots = axes.transData.transform(list(points.values()))
    taken, frame = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in dots], axes.get_window_extent()
    for number, (name, point) in enumerate(list(points.items())[:60]):
        for dx, dy, side in (
            (4.5, 0, "left"),
            (-4.5, 0, "right"),
            (0, 7, "center"),
            (0, -8, "center"),
            (2, 7, "right"),
            (2, -8, "right"),
        ):
            text = axes.annotate(
                drawing.label(name),
                point,
                (dx, dy),
                textcoords="offset points",
                ha=side,
                va="center",
                size=6.5,
                color=GREY,
            )
            text.set_in_layout(False)
            box = text.get_window_extent()
            gaps = np.hypot(*(dots - np.clip(dots, box.min, box.max)).T)
            is_nearest = gaps[number] <= gaps.min() + 0.5
            if is_nearest and not box.count_overlaps(taken) and frame.x0 <= box.x0 and box.x1 <= frame.x1:
                taken.append(box)
                break
            text.remove()
