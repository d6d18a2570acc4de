"""Axes that cover some values, with few enough ticks for a phone."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.report.chart import Axis
from bayeselo.wording import short_date

MOST_TICKS, MOST_DATES, HEADROOM = 6, 4, 0.04
# From the finest to the coarsest, as pandas names them, with the form of their labels.
DATE_STEPS = {"D": "", "2D": "", "7D": "", "14D": "", "MS": "%b %Y", "2MS": "%b %Y", "QS": "%b %Y", "2QS": "%b %Y"}
DATE_STEPS |= {"YS": "%Y", "4YS": "%Y"}


def _plain(value: float) -> str:
    return f"{value:,.10g}".replace("-", "−")


def number_axis(
    values: ArrayLike,
    title: str = "",
    label: Callable[[float], str] = _plain,
    *,
    from_zero: bool = False,
    least_step: float = 0,
) -> Axis:
    """With ticks at round numbers."""
    numbers = np.asarray(values, float)
    low, high = 0 if from_zero else np.nanmin(numbers), np.nanmax(numbers)
    room = HEADROOM * (high - low) or least_step or 1
    low, high = low - room * (not from_zero), high + room
    rough = max((high - low) / MOST_TICKS, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    ticks = [round(step * count, 10) for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(float(low), float(high), [(tick, label(tick)) for tick in ticks], title)


def percent_axis(values: ArrayLike | None = None, title: str = "") -> Axis:
    """Of chances, from zero. Without values, it runs to 100%."""
    if values is None:
        return Axis(0, 1, [(quarter / 4, f"{25 * quarter}%") for quarter in range(5)], title)
    return number_axis(values, title, lambda chance: f"{100 * chance:g}%", from_zero=True)


def leads(shares: ArrayLike) -> np.ndarray:
    """Democratic two-party shares as the Democrat's lead, in points."""
    return 200 * np.asarray(shares, float) - 100


def lead_axis(values: ArrayLike, title: str = "") -> Axis:
    """Of the Democrat's lead."""
    return number_axis(
        values, title, lambda lead: f"{'D' if lead > 0 else 'R'}+{abs(lead):g}" if lead else "Even", least_step=1
    )


def days(dates: ArrayLike) -> np.ndarray:
    """Dates as positions on a date axis: days since 1970."""
    return np.asarray(dates, "M8[D]").astype(int)


def date_axis(values: ArrayLike) -> Axis:
    """Of `days`. Every label has its year."""
    low, high = int(np.asarray(values).min()), int(np.asarray(values).max())
    first, last = pd.Timestamp(low, unit="D"), pd.Timestamp(high, unit="D")
    for step, form in DATE_STEPS.items():
        if len(dates := pd.date_range(first, last, freq=step)) <= MOST_DATES:
            labels = [day.strftime(form) if form else short_date(day) for day in dates]
            break
    room = max(HEADROOM / 2 * (high - low), 0.5)
    return Axis(low - room, high + room, list(zip(days(dates).tolist(), labels, strict=True)))


def row_axis(names: Iterable[str]) -> Axis:
    """The first name is on top, at 0."""
    ticks = list(enumerate(names))
    return Axis(len(ticks) - 0.5, -0.5, ticks, rows=True)


def bare_axis(low: float, high: float) -> Axis:
    return Axis(low, high, [])
