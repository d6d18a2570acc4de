"""A table for a page. Each cell is one line of words to read, over numbers to sort by and to save as CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.report.axes import leads
from bayeselo.report.palette import party_colours
from bayeselo.wording import between, level, margin, percent

type Value = float | str | None
type ColumnMaker = Callable[[str, ArrayLike, ArrayLike | None], "Column"]

LEAD_UNIT = "Democratic lead, points"


class Cell(NamedTuple):
    """A range has two `values`, a figure has one, and plain text or a blank has none."""

    text: str
    values: tuple[Value, ...] = ()
    colour: str = ""  # "dem" or "rep"; or "flagged", to make it stand out
    link: str = ""


@dataclass(frozen=True)
class Column:
    """`saved_as` has the CSV's head for each of a cell's values. A `minor` column is left out on a phone."""

    head: str
    cells: Sequence[Cell]
    saved_as: Sequence[str]
    is_text: bool = False
    minor: bool = False

    def coloured(self, colours: Iterable[str]) -> Column:
        return replace(self, cells=[cell._replace(colour=each) for cell, each in zip(self.cells, colours, strict=True)])

    def linked(self, links: Iterable[str]) -> Column:
        return replace(self, cells=[cell._replace(link=each) for cell, each in zip(self.cells, links, strict=True)])

    def as_minor(self) -> Column:
        return replace(self, minor=True)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    caption: str = ""
    sortable: bool = True

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def __iter__(self) -> Iterator[tuple[Cell, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)


def text_column(head: str, texts: Iterable[object], values: Iterable[Value] | None = None) -> Column:
    """With `values`, such as dates in ISO form, it is sorted and saved by those."""
    cells = [Cell("" if pd.isna(text) else str(text)) for text in texts]
    if values is not None:
        cells = [cell._replace(values=(value,)) for cell, value in zip(cells, values, strict=True)]
    return Column(head, cells, [head], is_text=True)


def number_column(head: str, values: ArrayLike, form: str = ",.0f", highs: ArrayLike | None = None) -> Column:
    """In a format such as ".2f". As in the columns below, `highs` makes each cell a range, and NaN makes it blank."""
    return _figures(head, values, highs, lambda value: format(value, form).replace("-", "−"), np.asarray, "")


def count_column(head: str, counts: ArrayLike, highs: ArrayLike | None = None) -> Column:
    return number_column(head, counts, highs=highs)


def decimal_column(head: str, values: ArrayLike, highs: ArrayLike | None = None) -> Column:
    return number_column(head, values, "z.2f", highs)


def chance_column(head: str, chances: ArrayLike, highs: ArrayLike | None = None) -> Column:
    return _figures(head, chances, highs, percent, lambda chance: 100 * chance, "%")


def lead_column(head: str, shares: ArrayLike, highs: ArrayLike | None = None) -> Column:
    """From Democratic two-party shares."""
    column = _figures(head, shares, highs, margin, leads, LEAD_UNIT)
    return column.coloured(party_colours(np.nan_to_num(shares, nan=0.5))) if highs is None else column


def with_interval(column_of: ColumnMaker, head: str, table: pd.DataFrame, name: str, interval: float) -> list[Column]:
    """The table's column `name`, and then its interval, if it has ends that differ."""
    figure, (low, high) = column_of(head, table[name], None), (table.get(name + end) for end in ("_lo", "_hi"))
    if low is None or low.equals(high):
        return [figure]
    ends = column_of(f"{head}, {level(interval)}", low, high)
    return [figure, replace(ends, head=level(interval), minor=True)]


def _figures(
    head: str,
    lows: ArrayLike,
    highs: ArrayLike | None,
    in_words: Callable[[float], str],
    in_units: Callable[[np.ndarray], np.ndarray],
    unit: str,
) -> Column:
    ends = np.array([lows] if highs is None else [lows, highs], float).T  # (row, end)
    cells = [
        Cell(between(in_words(row[0]), in_words(row[-1])) if len(row) > 1 else in_words(row[0]), tuple(values))
        if known
        else Cell("")
        for row, values, known in zip(
            ends.tolist(), in_units(ends).round(4).tolist(), np.isfinite(ends).all(axis=1), strict=True
        )
    ]
    heads = [head] if highs is None else [f"{head}, low", f"{head}, high"]
    return Column(head, cells, [f"{each} ({unit})" if unit else each for each in heads])
