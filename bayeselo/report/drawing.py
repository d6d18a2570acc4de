"""Drawing a chart or a county map in Matplotlib, in the colours of a light page."""

import textwrap
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bayeselo.report.chart import Band, Boxes, Chart, Dots, Labels, Line, Mark, Rule, Spans
from bayeselo.report.county_map import CountyMap, Layer
from bayeselo.report.palette import LIGHT

WIDTH, FRAME, ROW = 6.4, 1.5, 0.2  # inches: the figure, what surrounds its axes from top to bottom, and a line of text
PIXELS_PER_INCH, POINTS_PER_PIXEL = 80, 0.75
TITLE_LETTERS, NAME_LETTERS = 64, 34
MARKERS = {"circle": "o", "ring": "o", "square": "s", "diamond": "D", "triangle": "^"}
ANCHORS = {"start": "left", "middle": "center", "end": "right"}
STYLE = matplotlib.RcParams(
    {
        "font.size": 9,
        "figure.constrained_layout.use": True,
        "figure.titleweight": "bold",
        "axes.axisbelow": True,
        "axes.edgecolor": LIGHT["grey"],
        "grid.color": LIGHT["grid"],
        "legend.frameon": False,
        "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    }
)


def draw_chart(chart: Chart) -> Figure:
    names = [textwrap.fill(name, NAME_LETTERS) for _, name in chart.y.ticks]
    rows = len(names) * ROW * max(name.count("\n") + 1 for name in names) if chart.y.rows else 0
    with matplotlib.rc_context(STYLE):
        figure, axes = _canvas(chart.title, max(chart.height / PIXELS_PER_INCH, rows))
        for order, mark in enumerate(chart.marks):
            _draw(axes, mark, order + 1)
        axes.set_xticks([at for at, _ in chart.x.ticks], [label for _, label in chart.x.ticks])
        axes.set_yticks([at for at, _ in chart.y.ticks], names)
        axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
        axes.set(xlabel=textwrap.fill(chart.x.title, TITLE_LETTERS), ylabel=chart.y.title)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_visible(bool(chart.x.ticks))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x" if chart.y.rows else "y")
        if any(mark.name for mark in chart.marks):
            figure.legend(loc="outside lower center", ncols=3)
    return figure


def draw_counties(map: CountyMap, layer: Layer) -> Figure:
    fills = [LIGHT[colour] for colour, rings in zip(layer.colours, map.rings, strict=True) for _ in rings]
    counties, states = ([ring for rings in each for ring in rings] for each in (map.rings, map.state_rings.values()))
    key = [Patch(color=LIGHT[colour]) for colour in layer.steps.colours]
    with matplotlib.rc_context(STYLE):
        figure, axes = _canvas(layer.title, 3.4)
        axes.add_collection(PolyCollection(states, facecolors=LIGHT["grid"], linewidths=0))
        axes.add_collection(PolyCollection(counties, facecolors=fills, edgecolors=LIGHT["paper"], linewidths=0.1))
        axes.add_collection(PolyCollection(states, facecolors="none", edgecolors=LIGHT["paper"], linewidths=0.7))
        axes.autoscale_view()
        axes.invert_yaxis()
        axes.set_aspect(1)
        axes.set_axis_off()
        figure.legend(key, layer.steps.labels, loc="outside lower center", ncols=4)
    return figure


def _canvas(title: str, height: float) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height + FRAME))
    figure.suptitle(textwrap.fill(title, TITLE_LETTERS), x=0.01, ha="left")
    return figure, figure.add_subplot()


def _colours(mark: Mark) -> Sequence[str]:
    return [LIGHT[name] for name in ([mark.colour] if isinstance(mark.colour, str) else mark.colour)]


def _draw(axes: Axes, mark: Mark, order: int) -> None:
    colours = _colours(mark)
    # Matplotlib leaves a label out of the legend if it starts with an underscore.
    shared = {"alpha": mark.opacity, "zorder": order, "label": textwrap.fill(mark.name.lstrip("_"), NAME_LETTERS)}
    match mark:
        case Line(x, y, dashed, width):
            axes.plot(x, y, "--" if dashed else "-", color=colours[0], lw=POINTS_PER_PIXEL * width)[0].set(**shared)
        case Band(x, low, high):
            axes.fill_between(x, low, high, color=colours[0], lw=0).set(**shared)
        case Dots(x, y, shape, radius):
            fill, edge = ("none", 1) if shape == "ring" else (colours, 0)
            size = (2 * POINTS_PER_PIXEL * radius) ** 2
            axes.scatter(x, y, size, marker=MARKERS[shape], facecolors=fill, edgecolors=colours, lw=edge).set(**shared)
        case Boxes(left, right, bottom, top):
            corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]]).transpose(2, 0, 1)
            axes.add_collection(PolyCollection(list(corners), facecolors=colours, linewidths=0)).set(**shared)
        case Spans(low, high, y, width):
            axes.hlines(y, low, high, color=colours, lw=POINTS_PER_PIXEL * width).set(**shared)
        case Labels(x, y, texts, anchor, size):
            for across, up, text, colour in np.broadcast(x, y, texts, colours):
                label = axes.text(across, up, text, color=colour, size=POINTS_PER_PIXEL * size, zorder=order)
                label.set(ha=ANCHORS[anchor], va="center")
        case Rule(x, y, text, dashed):
            line = axes.axhline(y) if x is None and y is not None else axes.axvline(x or 0)
            line.set(color=colours[0], linewidth=0.8, linestyle="--" if dashed else "-", **shared)
            if text:
                axes.annotate(text, (x or 0, 1.01), xycoords=("data", "axes fraction"), ha="center", va="bottom")
