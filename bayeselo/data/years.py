"""Giving years to dates that have none."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import pandas as pd

from bayeselo.data.dates import NO_YEAR

# Newest-first lists are sorted by a poll's midpoint, so end dates run backwards only roughly.
SORTING_SLACK = timedelta(days=21)
# Where polls come at least monthly, a list does not skip most of a year.
BUSY, LEAP = timedelta(days=31), timedelta(days=300)


def latest_before(day: date, limit: date) -> date:
    """The last time that this month and day came round, on or before the limit."""
    year = limit.year - ((day.month, day.day) > (limit.month, limit.day))
    return day.replace(year=year - year % 4 if (day.month, day.day) == (2, 29) else year)


@dataclass
class YearFinder:
    """Gives years to end dates without one: the latest possible, or counting back down a newest-first list."""

    horizon: date
    newest_first: bool

    def complete(self, ends: pd.Series, places: pd.Series) -> pd.Series:
        limits: dict[str, date] = {}
        completed = []
        for end, place in zip(ends, places, strict=True):
            if end.year == NO_YEAR:
                end = latest_before(end, limits.get(place, self.horizon))
            if self.newest_first:
                limits[place] = min(end + SORTING_SLACK, self.horizon)
            completed.append(end)
        return pd.Series(completed, index=ends.index, dtype=object)


def out_of_order(ends: pd.Series, guessed: pd.Series, places: pd.Series) -> pd.Series:
    """The rows of a newest-first list that alone send the rows below them a year back, as a mistyped month does."""
    suspects = []
    for _, listed in ends.groupby(places):
        days, rows = listed.tolist(), listed.index
        gaps = [newer - older for newer, older in pairwise(days)]  # gaps[at] is below row `at`
        for at in range(len(gaps)):
            skipped = gaps[0] > LEAP if at == 0 else _is_detour(*days[at - 1 : at + 2])
            around = [gaps[near] for near in (at - 2, at + 1) if 0 <= near < len(gaps)]
            if skipped and around and max(around) <= BUSY and guessed[rows[at]] and guessed[rows[at + 1]]:
                suspects.append(rows[at])
    return pd.Series(ends.index.isin(suspects), index=ends.index)


def _is_detour(above: date, day: date, below: date) -> bool:
    """Whether the row below would follow closely on the row above, were this one not between them."""
    direct = latest_before(below, above + SORTING_SLACK)
    return direct != below and above - direct <= BUSY and above - day > BUSY / 2
