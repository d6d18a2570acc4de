"""A chart as data. Its numbers are worked out once; `chart.js` draws it on a page, and `drawing.py` in Matplotlib.

Positions are in the units of the axes, sizes are in pixels, and colours are names from `palette.py`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.wording import chance_range, level, percent

type Shape = Literal["circle", "ring", "square", "diamond", "triangle"]


@dataclass(frozen=True)
class Axis:
    """`low` is at the left or the bottom. An axis of `rows` has a name at each tick, and no grid."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    rows: bool = False


@dataclass(frozen=True, kw_only=True)
class Mark:
    """With a `name`, it is in the key. `tips` has the text shown on hovering each item; its first line is bold.

    Dots, boxes, spans and labels may have a colour for each item.
    """

    colour: str | Sequence[str] = "ink"
    opacity: float = 1
    name: str = ""
    tips: Sequence[str] = ()


@dataclass(frozen=True)
class Line(Mark):
    """It breaks at a missing value."""

    x: ArrayLike
    y: ArrayLike
    dashed: bool = False
    width: float = 2


@dataclass(frozen=True)
class Band(Mark):
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True)
class Dots(Mark):
    x: ArrayLike
    y: ArrayLike
    shape: Shape = "circle"
    radius: float = 4


@dataclass(frozen=True)
class Boxes(Mark):
    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike


@dataclass(frozen=True)
class Spans(Mark):
    """Level strokes, such as intervals."""

    low: ArrayLike
    high: ArrayLike
    y: ArrayLike
    width: float = 5


@dataclass(frozen=True)
class Labels(Mark):
    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = 12


@dataclass(frozen=True)
class Rule(Mark):
    """A line across the whole chart, at an `x` or a `y`. An upright one may have a label above it."""

    x: float | None = None
    y: float | None = None
    label: str = ""
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    """Marks are drawn in order. `height` is that of the area between the axes."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    caption: str = ""
    height: int = 220


def interval_rows(
    middle: ArrayLike, low: ArrayLike, high: ArrayLike, tips: Sequence[str], colour: str | Sequence[str] = "ink"
) -> list[Mark]:
    """A dot on its interval in each row of a `row_axis`."""
    rows = np.arange(len(tips))
    return [Spans(low, high, rows, colour=colour, opacity=0.35), Dots(middle, rows, colour=colour, tips=tips)]


def chance_rows(labels: Iterable[str], table: pd.DataFrame, name: str, interval: float) -> tuple[list[Mark], str]:
    """For the chances in one column, which may have no interval; with a title for their axis."""
    middle, low, high = (table.get(name + end, table[name]) for end in ("", "_lo", "_hi"))
    has_ends = not low.equals(high)
    tips = [
        f"{label}: {percent(chance)}" + f"\n{level(interval)}: {chance_range(*ends)}" * has_ends
        for label, chance, *ends in zip(labels, middle, low, high, strict=True)
    ]
    return interval_rows(middle, low, high, tips), "The chance" + f", with its {level(interval)}" * has_ends
