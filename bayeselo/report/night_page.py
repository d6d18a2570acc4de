"""The report of election night."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from bayeselo.data.feed_rows import SET_ASIDE
from bayeselo.data.feed_times import EASTERN
from bayeselo.data.returns import KEEPS_COUNT
from bayeselo.report import night_charts, night_tables
from bayeselo.report.chart import Chart
from bayeselo.report.credits import SUPPLIED, list_county_credits, list_credits
from bayeselo.report.night_words import FINISHED, clock, counted_in_words, roughly
from bayeselo.report.pages import Page, render_page
from bayeselo.report.palette import party_colours
from bayeselo.report.protocols import ForecastTables
from bayeselo.report.table import Table
from bayeselo.wording import lead_range, level, long_date, margin, percent

type Stat = tuple[str, str, str, str]  # a name, a value, a note and a colour

MAX_NAMED_COUNTIES = 3
CLOSEST, MOST_UPDATES = 12, 48  # a chart of more updates shows some, evenly spaced


class NightTables(ForecastTables, Protocol):
    @property
    def count(self) -> pd.DataFrame: ...
    @property
    def flagged(self) -> pd.DataFrame: ...
    @property
    def updates(self) -> pd.DataFrame: ...


class Panel(NamedTuple):
    """The nation's, or a state's."""

    code: str
    name: str
    stats: list[Stat]
    charts: list[Chart]
    votes_out: Table | None
    cautions: list[str]  # on its counties that have a row set aside


def render(night: NightTables) -> str:
    summary, map, metadata = night.summary(), night.map, night.metadata
    moment = pd.Timestamp(str(summary["counted_at"]))
    count = night_tables.with_votes_out(night.count).assign(name=lambda table: table.index.map(map.name))
    counties, states = night_tables.with_votes_out(night.counties), count.drop(map.nation)
    contests = night.contests.join(count[count.columns.difference(night.contests.columns)])
    contests = contests.assign(whole=contests.index.map(map.whole_of)).sort_values("share", key=_closeness)
    closest = states.sort_values("share", key=_closeness).head(CLOSEST)
    set_aside = night_tables.describe_set_aside(night.flagged, counties)
    panels = _panels(night, count, counties, set_aside, moment)
    page = Page(
        f"Election night, {metadata.cycle}",
        f"Returns to {clock(moment)} Eastern, {long_date(moment.tz_convert(EASTERN))}",
        "bayeselo, from the returns supplied; outlines from the Census Bureau",
        metadata.warning,
        cautions=metadata.cautions,
        credits=[f"Returns: {SUPPLIED}.", *list_credits(summary), *list_county_credits(summary)],
    )
    return render_page(
        "night.html",
        page,
        night=night,
        summary=summary,
        whole=count.loc[map.nation],
        progress=counted_in_words(count.at[map.nation, "reporting"]),
        nation=panels.pop(map.nation),
        panels=sorted(panels.values(), key=lambda panel: panel.name),
        first=(closest["reporting"] > 0).idxmax(),
        closest=night_charts.closest_chart(closest.sort_values("share", ascending=False), night.interval),
        states=night_tables.state_table(contests, night.names[0], night.interval),
        map=night_tables.count_map(counties, set_aside, night.interval),
        flagged=night_tables.flagged_table(night.flagged),
        set_aside=int((night.flagged["action"] == SET_ASIDE).sum()),
    )


def _closeness(shares: pd.Series) -> pd.Series:
    return (shares - 0.5).abs()


def _panels(
    night: NightTables, count: pd.DataFrame, counties: pd.DataFrame, set_aside: pd.DataFrame, moment: pd.Timestamp
) -> dict[str, Panel]:
    updates = night.updates.assign(time=lambda table: pd.to_datetime(table["time"]))
    times = updates.loc[updates["time"] <= moment, "time"].drop_duplicates()
    times = times.iloc[np.linspace(0, len(times) - 1, min(len(times), MOST_UPDATES)).round().astype(int)]
    axis, nation, dem = night_charts.time_axis(times), night.map.nation, night.names[0]
    by_place, panels = updates[updates["time"].isin(times)].groupby("place"), {}
    for code, row in count.to_dict("index").items():
        name, mine = "the nation" if code == nation else row["name"], by_place.get_group(code)
        prize = "the election" if code == nation else name
        charts = [
            night_charts.chance_chart(mine, axis, row["p_dem_before"], f"The chance for {dem} to win {prize}"),
            night_charts.lead_chart(mine, axis, night.interval, f"The lead in {name}"),
        ]
        if code == nation:
            votes_out = night_tables.votes_out_table(count.drop(nation), "State", "contest", name)
        else:
            votes_out = night_tables.votes_out_table(counties[counties["state"] == code], "County", "county", name)
        cautions = _describe_counties(set_aside[set_aside["state"] == code])
        stats = _stats(row, dem, night.interval)
        panels[code] = Panel(code, name, stats, charts if len(times) > 1 else [], votes_out, cautions)
    return panels


def _describe_counties(set_aside: pd.DataFrame) -> list[str]:
    cautions = [
        f"{county.name}: {county.sentence} The reason: {county.reason.partition(KEEPS_COUNT)[0].rstrip('. ')}"
        for county in set_aside.head(MAX_NAMED_COUNTIES).itertuples()
    ]
    cautions = [caution if caution.endswith("?") else f"{caution}." for caution in cautions]
    if len(set_aside) > MAX_NAMED_COUNTIES:
        cautions.append(f"In all, {len(set_aside):,} of its counties have a row set aside.")
    return cautions


def _stats(row: Mapping[str, float], dem: str, interval: float) -> list[Stat]:
    def lead(name: str, share: float, note: str) -> Stat:
        return (name, "None", "", "") if np.isnan(share) else (name, margin(share), note, party_colours([share])[0])

    votes = f"{row['votes']:,.0f} votes"
    expected = "" if row["reporting"] >= FINISHED else f", of about {roughly(row['votes_expected'])} expected"
    lean = "" if np.isnan(row["share_out"]) else f"Leaning {margin(row['share_out'])}"
    return [
        ("The count", counted_in_words(row["reporting"]), votes + expected, ""),
        lead("Lead so far", row["share_counted"], f"{row['dem']:,.0f} Democratic to {row['rep']:,.0f} Republican"),
        lead("Estimated final lead", row["share"], f"{level(interval)} {lead_range(row['share_lo'], row['share_hi'])}"),
        lead(
            "Forecast before the count", row["share_before"], lead_range(row["share_lo_before"], row["share_hi_before"])
        ),
        ("Votes still out", roughly(row["votes_out"]) if row["votes_out"] else "None expected", lean, ""),
        (f"Chance for {dem}", percent(row["p_dem"]), f"{percent(row['p_dem_before'])} before the count", ""),
    ]
