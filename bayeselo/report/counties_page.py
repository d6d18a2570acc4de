"""The report of a county forecast."""

from collections.abc import Mapping
from urllib.parse import quote

import pandas as pd

from bayeselo.data.contests import NAMES
from bayeselo.glossary import COUNTY_MODELS
from bayeselo.report.county_map import forecast_map
from bayeselo.report.credits import describe_county_results, list_county_credits, list_credits
from bayeselo.report.pages import Page, render_page
from bayeselo.report.protocols import CountyTables
from bayeselo.report.table import Column, Table, chance_column, lead_column, text_column, with_interval
from bayeselo.wording import long_date


def render(result: CountyTables, about: Mapping[str, object]) -> str:
    """`about` is the result's metadata, as JSON."""
    counties, states, metadata = result.counties, result.states, result.metadata
    polled = result.model == "bayes"
    page = Page(
        f"{result.name} county forecast, {metadata.cycle}" + ", a what-if" * bool(result.condition),
        f"As of {long_date(metadata.as_of)}" if polled else f"From results up to {metadata.cycle - 4}, without polls",
        f"bayeselo; county results {describe_county_results(about)}; outlines from the Census Bureau",
        metadata.warning,
        result.condition,
        metadata.cautions,
        [*list_credits(about), *list_county_credits(about)],
    )
    state_names = text_column("State", states.index.map(NAMES))
    return render_page(
        "counties.html",
        page,
        result=result,
        about=about,
        model=COUNTY_MODELS[result.model],
        map=forecast_map(counties, metadata.names, result.interval) if len(counties) else None,
        dem_counties=int((counties["share"] > 0.5).sum()),
        states=Table("Statewide", [state_names, *_forecast_columns(states, metadata.names, result.interval)]),
        counties=county_table(counties, metadata.names, result.interval),
    )


def county_table(counties: pd.DataFrame, names: tuple[str, str], interval: float) -> Table:
    """Each name is a link to the county on the map."""
    places = [
        text_column("County", counties["name"]).linked(f"#county-{quote(fips)}" for fips in counties.index),
        text_column("State", counties["state"]),
        text_column("FIPS code", counties.index).as_minor(),
    ]
    return Table("The forecast in each county", [*places, *_forecast_columns(counties, names, interval)])


def _forecast_columns(table: pd.DataFrame, names: tuple[str, str], interval: float) -> list[Column]:
    return [
        *with_interval(lead_column, "Lead", table, "share", interval),
        chance_column(f"Chance for {names[0]}", table["p_dem"]),
    ]
