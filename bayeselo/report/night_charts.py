"""The charts of election night. `updates` has a row for each of one place's updates, with its `time`."""

import numpy as np
import pandas as pd

from bayeselo.data.feed_times import EASTERN
from bayeselo.report.axes import lead_axis, leads, percent_axis, row_axis
from bayeselo.report.chart import Axis, Band, Chart, Dots, Line, Rule, interval_rows
from bayeselo.report.night_words import clock, clock_and_day, counted_in_words, leads_in_words
from bayeselo.report.palette import party_colours
from bayeselo.wording import level, margin, percent

HOUR, MOST_TICKS = 3600, 5
TICK_STEPS = ["15min", "30min", "h", "2h", "3h", "6h", "12h", "D", "2D", "7D", "28D", "YS", "100YS"]


def _hours(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return np.array([moment.timestamp() / HOUR for moment in times])


def time_axis(times: pd.Series) -> Axis:
    first, last = (moment.tz_convert(EASTERN) for moment in (times.min(), times.max()))
    for step in TICK_STEPS:
        if (last - first) / (first + pd.tseries.frequencies.to_offset(step) - first) <= MOST_TICKS:
            break
    ticks = pd.date_range(first.normalize(), last, freq=step)
    ticks = ticks[ticks >= first] if (ticks >= first).sum() > 1 else pd.DatetimeIndex([first, last]).unique()
    label = (
        clock
        if last - first < pd.Timedelta(days=1)
        else lambda moment: clock_and_day(moment).removeprefix("12:00 am, ")
    )
    hours = _hours(times)
    room = 0.03 * np.ptp(hours) or 0.5
    return Axis(
        hours.min() - room, hours.max() + room, list(zip(_hours(ticks), map(label, ticks), strict=True)), "Eastern time"
    )


def chance_chart(updates: pd.DataFrame, axis: Axis, before: float, title: str) -> Chart:
    hours, chances = _hours(updates["time"]), updates["p_dem"].to_numpy()
    tips = [
        f"{clock_and_day(time)}\nChance: {percent(chance)}\n{counted_in_words(part)}"
        for time, chance, part in zip(updates["time"], chances, updates["reporting"], strict=True)
    ]
    marks = [
        Rule(y=before, dashed=True, colour="grey", name=f"Before the count: {percent(before)}"),
        Line(hours, chances, colour="dem", name="At each update"),
        Dots(hours, chances, colour="dem", radius=3, tips=tips),
    ]
    return Chart(title, axis, percent_axis(), marks)


def lead_chart(updates: pd.DataFrame, axis: Axis, interval: float, title: str) -> Chart:
    hours = _hours(updates["time"])
    final, low, high, so_far = (leads(updates[name]) for name in ("share", "share_lo", "share_hi", "share_counted"))
    tips, known = (
        [f"{clock_and_day(row['time'])}\n{leads_in_words(row)}" for row in updates.to_dict("records")],
        np.isfinite(so_far),
    )
    marks = [
        Rule(y=0, colour="grey"),
        Band(hours, low, high, opacity=0.15, name=level(interval)),
        Line(hours, so_far, colour="gold", dashed=True, name="So far"),
        Dots(hours[known], so_far[known], colour="gold", shape="ring", radius=3),
        Line(hours, final, name="Estimated final"),
        Dots(hours, final, radius=3, tips=tips),
    ]
    return Chart(title, axis, lead_axis([0, *low, *high, *so_far]), marks)


def closest_chart(states: pd.DataFrame, interval: float) -> Chart:
    """From rows of the count, with names."""
    rows, so_far = np.arange(len(states)), leads(states["share_counted"])
    final, low, high, before = (leads(states[name]) for name in ("share", "share_lo", "share_hi", "share_before"))
    tips = [
        f"{row['name']}\n{leads_in_words(row)}\nBefore the count: {margin(row['share_before'])}"
        for row in states.to_dict("records")
    ]
    known, names = np.isfinite(so_far), states["name"] + " · " + states["reporting"].map(counted_in_words).str.lower()
    marks = [
        Rule(x=0, colour="grey"),
        Dots(before, rows, colour="grey", shape="diamond", radius=3.5, name="Before the count"),
        Dots(so_far[known], rows[known], colour="gold", shape="ring", radius=5, name="So far"),
        *interval_rows(final, low, high, tips, party_colours(states["share"])),
    ]
    caption = f"The solid dot is the estimated final lead, on its {level(interval)}."
    axis = lead_axis([0, *low, *high, *so_far, *before])
    return Chart("The closest states", axis, row_axis(names), marks, caption, height=26 * len(states))
