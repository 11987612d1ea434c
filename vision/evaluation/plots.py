"""The two figures of a report, drawn without pyplot and its global state."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from vision.evaluation.records import ClassReport, Curve, Report

_COLOURS = 10  # in matplotlib's default cycle
_MAX_LABEL = 32
_MAX_CONFUSED, _MAX_STRANGERS = 120, 20
_CELL_INCHES = 0.19


def precision_recall_figure(report: Report) -> Figure:
    """Of many classes, only the weakest are coloured and named."""
    figure = Figure(figsize=(6, 5), dpi=130)
    axes = figure.subplots()
    labels = _labels(report)
    classes = sorted((each for each in report.classes if each.labelled), key=_f1)
    for each in classes[_COLOURS:]:
        axes.step(*_steps(each.curve), color="0.8", linewidth=0.7)
    lines = axes.step(*_steps(report.curve), color="black", linewidth=2.5, zorder=3)
    names = ["all classes pooled"]
    for each in classes[:_COLOURS]:
        lines += axes.step(*_steps(each.curve), marker="o", markevery=[-1], markersize=4)
        names.append(f"{labels[each.name]} (F1 {_f1(each):.2f})")
    title = f"the {_COLOURS} weakest of {len(classes)}" if len(classes) > _COLOURS else None
    legend = axes.legend(lines, names, title=title, loc="upper left", bbox_to_anchor=(1.02, 1))
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(xlabel="recall", ylabel="precision", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.set_title("Precision and recall" + ("" if report.objects is None else " at box IoU 0.5"))
    axes.grid(alpha=0.25)
    return figure


def confusion_figure(report: Report) -> Figure:
    labels = _labels(report)
    classes = [each for each in report.classes if each.labelled]
    weakest = {each.name for each in sorted(classes, key=_f1)[:_MAX_CONFUSED]}
    shown = [each.name for each in classes if each.name in weakest]
    scope = f" of the {len(shown)} weakest classes" if len(shown) < len(classes) else ""
    square = len(shown)
    # A wrong name that no picture is labelled with says the most about the mistake.
    strangers = sorted((c for c in report.classes if not c.labelled), key=lambda c: -c.found)
    shown += [each.name for each in strangers[:_MAX_STRANGERS]]
    other = len(shown)
    place: dict[str | None, int] = {name: i for i, name in enumerate(shown)}
    place[None] = other + 1
    counts = np.zeros((other + 2, other + 2), int)
    for (labelled, found), count in report.confusion.items():
        counts[place.get(labelled, other), place.get(found, other)] += count
    ticks = np.array([*(labels[name] for name in shown), "(another name)", "(nothing)"])
    always = (np.arange(len(ticks)) < square) | (not counts.any())
    rows, columns = always | counts.any(axis=1), always | counts.any(axis=0)
    counts = counts[np.ix_(rows, columns)]

    side = max(4, _CELL_INCHES * len(ticks))
    figure = Figure(figsize=(side, side), dpi=110)
    axes = figure.add_axes((0, 0, 1, 1))
    _draw_cells(axes, counts.tolist(), 10 if len(ticks) <= 12 else 7)
    size = 10 if len(ticks) <= 12 else 8
    axes.set_xticks(range(columns.sum()), ticks[columns], rotation=90, size=size, parse_math=False)
    axes.set_yticks(range(rows.sum()), ticks[rows], size=size, parse_math=False)
    axes.set(xlabel="found", ylabel="labelled")
    axes.set_title(f"Confusion{scope}: counts, shaded by share of the row")
    return figure


def _draw_cells(axes: Axes, counts: list[list[int]], text_size: int) -> None:
    shares = np.array(counts) / np.sum(counts, axis=1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    for row, column in np.argwhere(shares).tolist():
        colour = "white" if shares[row, column] > 0.5 else "black"
        text = str(counts[row][column])
        style = {"ha": "center", "va": "center", "size": text_size, "color": colour}
        axes.text(column, row, text, style, in_layout=False)
    for lines, length in zip((axes.axhline, axes.axvline), shares.shape, strict=True):
        for edge in range(5, length, 5):  # guides the eye from a cell to its names
            lines(edge - 0.5, color="0.85", linewidth=0.5)


def _steps(curve: Curve) -> tuple[list[float], list[float]]:
    return [0, *curve.recall], [*(curve.precision[:1] or [0]), *curve.precision]


def _f1(each: ClassReport) -> float:
    return each.scores.f1.value if each.scores.f1 else 0


def _labels(report: Report) -> dict[str, str]:
    """A name in a script that the font lacks is shown as its number in classes.csv."""
    drawable = get_font(findfont(FontProperties())).get_charmap()
    labels = {}
    for number, each in enumerate(report.classes, 1):
        if not all(ord(character) in drawable for character in each.name):
            labels[each.name] = f"class {number} in classes.csv"
        elif len(each.name) > _MAX_LABEL:
            labels[each.name] = f"{each.name[: _MAX_LABEL - 12]}…{each.name[-11:]}"
        else:
            labels[each.name] = each.name
    return labels
