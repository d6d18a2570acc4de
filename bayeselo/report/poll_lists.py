"""Polls as a reader sees them: in a line of words each, and in tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayeselo.gaussian.discounting import DISCOUNTED
from bayeselo.report.protocols import ForecastTables
from bayeselo.report.table import Cell, Column, Table, count_column, lead_column, number_column, text_column
from bayeselo.scale import ELO_PER_LOGIT
from bayeselo.wording import date_range, margin

POPULATIONS = {"lv": "likely voters", "rv": "registered voters", "v": "voters", "a": "adults"}
MOVERS = 10
WEIGHT = "A poll with a weight of 5% moves the forecast here by 5% of any change in its own lead."
NEGATIVE = "It can be below zero, where a poll says more about its firm than about the race."
SHADED = "A shaded poll was discounted as far from the rest."


def described_polls(forecast: ForecastTables) -> pd.DataFrame:
    """The newest first, with `firm`, `dates`, `who`, `is_other`, `is_discounted` and a `tip`.

    Where they apply, it also has each poll's `matchup`, and its `pull`: its weight in its place's forecast.
    """
    polls = forecast.polls.sort_values("end_date", ascending=False, kind="stable")
    days = (polls[name].to_numpy("M8[D]").tolist() for name in ("start_date", "end_date"))
    polls = polls.assign(
        firm=polls["pollster"].replace("", "An unnamed firm"),
        dates=list(map(date_range, *days, strict=True)),
        who=polls["population"].map(POPULATIONS).fillna("people"),
        is_other=polls.get("other_matchup", False),
        is_discounted=polls.get("weight", 1) < DISCOUNTED,
    )
    if "dem_name" in polls:
        dem, rep = forecast.names
        polls["matchup"] = polls["dem_name"].replace("", dem) + " v " + polls["rep_name"].replace("", rep)
    if "implied_k" in polls:
        polls["pull"] = polls["implied_k"] * polls["expected_share"] * (1 - polls["expected_share"]) / ELO_PER_LOGIT
    return polls.assign(tip=list(map(_tip, polls.to_dict("records"))))


def _tip(poll: pd.Series) -> str:
    lines = [f"{poll['firm']}: {margin(poll['share'])}", poll["dates"], f"{poll['sample_size']:,.0f} {poll['who']}"]
    if "matchup" in poll:
        lines.append(poll["matchup"])
    if "pull" in poll:
        lines.append(f"Weight: {100 * poll['pull']:z.2f}%")
    return "\n".join(lines + ["Discounted as far from the rest"] * poll["is_discounted"])


def poll_table(polls: pd.DataFrame, title: str, caption: str = "") -> Table:
    """Of one place's `described_polls`."""
    columns = [*_naming_columns(polls), count_column("Size", polls["sample_size"])]
    columns += [text_column("Asked", polls["who"]).as_minor(), lead_column("Lead", polls["share"])]
    if "pull" in polls:
        flags = np.where(polls["is_discounted"], "flagged", "")
        columns.append(number_column("Weight, %", 100 * polls["pull"], "z.2f").coloured(flags))
        notes = [WEIGHT, NEGATIVE * bool((polls["pull"] < 0).any()), SHADED * any(flags), caption]
        caption = " ".join(filter(None, notes))
    return Table(title, [*columns, *_matchup_columns(polls)], caption)


def notable_polls(polls: pd.DataFrame, forecast: ForecastTables) -> Table:
    """Of the `described_polls`, those that moved the forecast most or, where that is not known, the latest."""
    moved = "moved_p_dem" in polls
    polls = polls.loc[(polls["moved_p_dem"].abs() if moved else polls["end_date"]).nlargest(MOVERS).index]
    places = text_column("Place", map(forecast.map.name, polls["state"]))
    columns = [*_naming_columns(polls), places, lead_column("Lead", polls["share"])]
    if not moved:
        return Table("The latest polls", [*columns, *_matchup_columns(polls)])
    columns += [count_column("Implied K", polls["implied_k"]).as_minor()]
    return Table(
        "The polls that moved the forecast most",
        [*columns, number_column("Moved by", 100 * polls["moved_p_dem"], "+z.1f"), *_matchup_columns(polls)],
        f"“Moved by” is the change in the chance for {forecast.names[0]}, in points, from adding this poll to all the "
        "others. Implied K is the K of an Elo update that would move its contest as far.",
    )


def _naming_columns(polls: pd.DataFrame) -> list[Column]:
    days = (np.datetime_as_string(polls[name].to_numpy("M8[D]")).tolist() for name in ("end_date", "start_date"))
    dates = [Cell(text, tuple(ends)) for text, *ends in zip(polls["dates"], *days, strict=True)]
    return [text_column("Firm", polls["firm"]), Column("Dates", dates, ["End date", "Start date"], is_text=True)]


def _matchup_columns(polls: pd.DataFrame) -> list[Column]:
    """Set like a figure, on one line: a phone scrolls to it."""
    return [replace(text_column("Match-up", polls["matchup"]), is_text=False)] if "matchup" in polls else []
