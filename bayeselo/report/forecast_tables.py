"""The tables of a forecast's page. One that the forecast cannot give is None."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.data.slates import PARTIES
from bayeselo.glossary import SETTINGS, setting_title
from bayeselo.intervals import equal_tails
from bayeselo.report.places import Place
from bayeselo.report.protocols import ForecastTables
from bayeselo.report.table import (
    Column,
    Table,
    chance_column,
    count_column,
    decimal_column,
    lead_column,
    number_column,
    text_column,
    with_interval,
)
from bayeselo.wording import capitalised, joined

ROUTES, MOST_SCALARS = 5, 40


def contest_table(forecast: ForecastTables, places: Mapping[str, Place]) -> Table:
    """The closest first. `map.js` fills its column of chances with a reader's calls."""
    table, interval, caption = forecast.contests, forecast.interval, "The closest come first."
    table = table.iloc[np.lexsort([(table[name] - 0.5).abs() for name in ("share", "p_dem")])]
    columns = [
        text_column("Contest", table["name"]).linked(f"#contest-{quote(code)}" for code in table.index),
        *_stakes(table, forecast.map.seat_name),
        chance_column("With your calls", np.full(len(table), np.nan)),
        *with_interval(chance_column, f"Chance for {forecast.names[0]}", table, "p_dem", interval),
    ]
    if forecast.kind != "coins":
        is_settled = table.index.isin(list(forecast.map.settled))
        shares = table[["share", "share_lo", "share_hi"]][~is_settled].reindex(table.index)
        columns += with_interval(lead_column, "Forecast lead", shares, "share", interval)
        if is_settled.any():
            caption += " A contest that only one party can win has no lead."
    if forecast.parts.polls is not None:
        averages = forecast.poll_average.groupby("place")["share"].last().reindex(table.index)
        columns.append(lead_column("Plain poll average", averages).as_minor())
        columns.append(count_column("Polls", [len(places[code].polls) for code in table.index]).as_minor())
        caption += " A plain average is of the four weeks up to that contest’s last poll."
    return Table("The forecast in each contest", columns, caption)


def _stakes(table: pd.DataFrame, seat_name: str) -> list[Column]:
    """Each contest's own candidates, if it has them, or else its seats."""
    if "dem" not in table:
        return [count_column(capitalised(seat_name), table["electors"])]
    return [text_column(title, table[party]).as_minor() for party, title in PARTIES.items()]


def route_table(forecast: ForecastTables, party: str, name: str) -> Table | None:
    if forecast.kind == "coins" or (routes := forecast.paths(party, ROUTES)).empty:
        return None

    def in_full(codes: str) -> str:
        return joined(forecast.map.name(code) for code in codes.split(", ") if code)

    columns = [
        text_column("The base, and then", (in_full(codes) or "Nothing more" for codes in routes["contests"])),
        count_column("Total", routes["electors"]),
        *with_interval(chance_column, "Is the route", routes, "p", forecast.interval),
        chance_column("Carries all", routes["p_carries_all"]),
    ]
    return Table(f"The likeliest routes for {name}", columns, f"The base: {routes['base'].iloc[0] or 'none'}.", False)


def matchup_table(forecast: ForecastTables) -> Table | None:
    if forecast.parts.matchups is None:
        return None
    table, interval = forecast.matchups, forecast.interval
    columns = [
        text_column("Democrat", table["dem"]),
        text_column("Republican", table["rep"]),
        count_column("Polls", table["polls"]),
        lead_column("A poll today", table["polled_share"]).as_minor(),
        *with_interval(lead_column, "National lead", table, "national_share", interval),
        *with_interval(chance_column, "Chance for the Democrat", table, "p_dem", interval),
    ]
    caption = "The forecast if each pair were on the ballot. “A poll today” is what a national poll should now show."
    return Table("The most polled match-ups", columns, caption)


def posterior_table(forecast: ForecastTables) -> Table | None:
    """Of the posterior's scalars, as ArviZ would summarise them."""
    posterior = forecast.parts.fit.get("posterior", xr.Dataset())
    scalars = {str(name): draws.to_numpy() for name, draws in posterior.items() if draws.dims == ("chain", "draw")}
    names = [name for name, draws in scalars.items() if np.nanstd(draws) > 0 and not name.endswith("_z")][:MOST_SCALARS]
    if not names:
        return None
    from arviz_stats.base import array_stats  # slow to import, unless a fit has done so

    draws = np.stack([scalars[name] for name in names], dtype=float)
    pooled = draws.reshape(len(names), -1).T
    low, high = equal_tails(pooled, forecast.interval)
    table = pd.DataFrame({"mean": pooled.mean(axis=0), "mean_lo": low, "mean_hi": high})
    columns = [
        *_setting_columns(names),
        *with_interval(decimal_column, "Mean", table, "mean", forecast.interval),
        count_column("Bulk ESS", array_stats.ess(draws, method="bulk")),
        number_column("R-hat", array_stats.rhat(draws), ".3f"),
    ]
    return Table("What the fit learned", columns, "The presets’ scales are in Elo: about 3.5 is a point of lead.")


def prior_table(forecast: ForecastTables) -> Table | None:
    if not (priors := forecast.metadata.priors):
        return None
    meanings = (capitalised(SETTINGS[name].meaning) if name in SETTINGS else "" for name in priors)
    columns = [*_setting_columns(priors), text_column("What it sets", meanings).as_minor()]
    return Table("Settings and priors", [*columns, text_column("As given", priors.values())])


def _setting_columns(names: Iterable[str]) -> list[Column]:
    return [text_column("Setting", map(setting_title, names)), text_column("In the code", names).as_minor()]
