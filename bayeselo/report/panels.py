"""All that a page shows of one place, together: its figures, its lead over time, the steps to it, and its polls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayeselo.data.senate_map import PRESIDENCY
from bayeselo.glossary import VIEWS
from bayeselo.intervals import equal_tails
from bayeselo.report.chart import Chart
from bayeselo.report.palette import party_colours
from bayeselo.report.path_charts import lead_chart
from bayeselo.report.places import Place, describe_settled
from bayeselo.report.poll_lists import poll_table
from bayeselo.report.protocols import ForecastTables
from bayeselo.report.table import Table, chance_column, lead_column, text_column, with_interval
from bayeselo.wording import capitalised, chance_range, counted, lead_range, level, long_date, margin, percent

MOST_POLLS = 4000  # on a page, to keep it under 5 MB
ENDS = ("", "_lo", "_hi")

type Figures = Mapping[str, float]


class Stat(NamedTuple):
    name: str
    value: str
    note: str = ""
    colour: str = ""


@dataclass(frozen=True)
class Panel:
    code: str
    name: str
    stats: list[Stat]
    chart: Chart | None
    steps: Table | None
    polls: Table | None


def panels_of(forecast: ForecastTables, places: Mapping[str, Place]) -> dict[str, Panel]:
    figures, most = _figures_by_place(forecast), _most_polls([len(place.polls) for place in places.values()])
    panels = {}
    for code, place in places.items():
        if settled := describe_settled(forecast.map, code):
            panels[code] = Panel(code, place.name, _build_settled_stats(code, settled, forecast), None, None, None)
            continue
        shown = place.polls.head(most)
        left_out = f"These are the latest {most:,} of {len(place.polls):,}; polls_used.csv has them all."
        panels[code] = Panel(
            code,
            place.name,
            _stats(place, figures[code], forecast),
            lead_chart(replace(place, polls=shown), forecast),
            _steps(place, figures[code], forecast),
            poll_table(shown, f"{place.name}: the polls", left_out * (len(place.polls) > most)) if len(shown) else None,
        )
    return panels


def _most_polls(counts: list[int]) -> int:
    """The most that any one place may show."""
    caps = np.arange(min(max(counts), MOST_POLLS) + 1)
    return int(caps[np.minimum.outer(caps, counts).sum(axis=1) <= MOST_POLLS][-1])


def _figures_by_place(forecast: ForecastTables) -> dict[str, Figures]:
    """As in the table of contests. The nation has its shares, but no chance: its vote decides nothing."""
    nation, shares = forecast.map.nation, forecast.shares[:, -1]
    found = forecast.contests.to_dict("index")
    found[nation] = dict(
        zip((f"share{end}" for end in ENDS), [shares.mean(), *equal_tails(shares, forecast.interval)], strict=True)
    )
    if forecast.parts.views is not None:
        for view, row in forecast.views.iloc[:-1].iterrows():
            found[nation] |= {f"share_{view}{end}": row[f"national_share{end}"] for end in ENDS}
    if forecast.parts.why is not None:
        for place, share in forecast.parts.why["prior"].items():
            found[place]["share_prior"] = share
    return found


def _stats(place: Place, figures: Figures, forecast: ForecastTables) -> list[Stat]:
    stats, interval = [], level(forecast.interval)
    if "p_dem" in figures:
        chance, low, high = (figures.get(f"p_dem{end}", figures["p_dem"]) for end in ENDS)
        colour, name = ("dem", forecast.names[0]) if chance >= 0.5 else ("rep", forecast.names[1])
        name = str(figures.get(colour) or name)  # a Senate race has candidates of its own
        if chance < 0.5:
            chance, low, high = 1 - chance, 1 - high, 1 - low
        note = f"{interval}: {chance_range(low, high)}" * (percent(low) != percent(high))
        stats.append(Stat(f"Chance for {name}", percent(chance), note, colour))
    if forecast.kind != "coins":
        note = f"{interval}: {lead_range(figures['share_lo'], figures['share_hi'])}"
        stats.append(_lead_stat("Forecast lead", figures["share"], note))
    if len(place.average):
        last = place.average.iloc[-1]
        note = f"{counted(last['polls'], 'poll')} in the four weeks to {long_date(last['date'])}"
        stats.append(_lead_stat("Plain poll average", last["share"], note))
    elif forecast.parts.polls is not None and place.name != PRESIDENCY:
        stats.append(
            Stat("Plain poll average", "None", "No poll here" + " is of this match-up" * bool(len(place.polls)))
        )
    if "electors" in figures:
        tipping = f"Chance of deciding it: {percent(figures['p_tipping'])}" if "p_tipping" in figures else ""
        stats.append(Stat(capitalised(forecast.map.seat_name), str(figures["electors"]), tipping))
    return stats


def _build_settled_stats(code: str, description: str, forecast: ForecastTables) -> list[Stat]:
    colour, name = ("dem", forecast.names[0]) if forecast.map.settled[code] == "D" else ("rep", forecast.names[1])
    return [Stat(f"Chance for {name}", "Certain", "", colour), Stat("Forecast lead", "None", description)]


def _lead_stat(name: str, share: float, note: str) -> Stat:
    return Stat(name, margin(share), note, party_colours([share])[0])


def _steps(place: Place, figures: Figures, forecast: ForecastTables) -> Table | None:
    """From the prior, through each view, to the forecast."""
    *earlier, (_, last) = VIEWS.items()
    names = {"_prior": "Before any poll", **{f"_{view}": name for view, name in earlier}}
    names = {step: name for step, name in names.items() if f"share{step}" in figures}
    if not names:
        return None
    names[""] = last if len(names) > 1 else "The forecast"
    table = pd.DataFrame(
        {
            name + end: [figures.get(name + step + end, np.nan) for step in names]
            for name in ("share", "p_dem")
            for end in ENDS
        }
    )
    columns = [
        text_column("Step", names.values()),
        *with_interval(lead_column, "Lead", table, "share", forecast.interval),
    ]
    if "p_dem" in figures:
        columns.append(chance_column(f"Chance for {forecast.names[0]}", table["p_dem"]))
    caption = "Each row is the model’s estimate for election day, and the last is the forecast."
    if "_polls_alone" in names:
        caption += " “Polls alone” also learns from polls elsewhere, so it is not their average here."
    return Table(f"{place.name}: from the prior to the forecast", columns, caption, sortable=False)
