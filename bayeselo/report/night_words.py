"""Times and counts, as a reader should see them on election night."""

from collections.abc import Mapping

import pandas as pd

from bayeselo.data.feed_times import EASTERN
from bayeselo.wording import lead_range, margin, percent

FINISHED = 0.9995  # of the expected votes


def clock(moment: pd.Timestamp) -> str:
    """In US Eastern time, such as "9:30 pm"."""
    local = moment.tz_convert(EASTERN)
    return f"{local.hour % 12 or 12}:{local:%M} {'am' if local.hour < 12 else 'pm'}"


def clock_and_day(moment: pd.Timestamp) -> str:
    local = moment.tz_convert(EASTERN)
    return f"{clock(moment)}, {local.day} {local:%b}"


def counted_in_words(fraction: float) -> str:
    """Never rounded up to all, or down to none."""
    if fraction >= FINISHED:
        return "Counted"
    return "No votes in" if fraction == 0 else f"{percent(fraction)} counted"


def roughly(votes: float) -> str:
    """An estimate of votes, to about three figures."""
    return f"{votes / 1e6:.3g} million" if votes >= 999_500 else f"{float(f'{votes:.3g}'):,.0f}"


def leads_in_words(row: Mapping[str, float]) -> str:
    """Two lines, from share_counted, reporting, and share with its ends."""
    so_far = counted_in_words(row["reporting"])
    if row["reporting"] > 0:
        so_far = f"So far: {margin(row['share_counted'])} ({so_far.lower()})"
    return f"{so_far}\nEstimated final: {margin(row['share'])} ({lead_range(row['share_lo'], row['share_hi'])})"
