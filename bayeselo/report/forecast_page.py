"""The report of a forecast. A section appears if the forecast has what it shows."""

import numpy as np
import pandas as pd

from bayeselo.electoral_map import ElectoralMap
from bayeselo.glossary import BOTH_OFFICES, VIEWS, model_title
from bayeselo.report import forecast_tables, headline, outcome_charts, path_charts, poll_charts
from bayeselo.report.calls import simulation_data
from bayeselo.report.county_map import CountyMap, forecast_map
from bayeselo.report.credits import is_us_map, list_county_credits, list_credits
from bayeselo.report.pages import Page, render_page
from bayeselo.report.palette import CHANCE_STEPS, DEEP_FILLS
from bayeselo.report.panels import Panel, panels_of
from bayeselo.report.places import places_of
from bayeselo.report.poll_lists import notable_polls
from bayeselo.report.protocols import ForecastTables
from bayeselo.wording import long_date

PHONE_COLUMNS, NEAR_THE_MIDDLE = 7, 15


def render(forecast: ForecastTables) -> str:
    metadata, map, summary = forecast.metadata, forecast.map, forecast.summary()
    places, condition = places_of(forecast), forecast.condition_in_full
    panels, has_shares = panels_of(forecast, places), forecast.kind != "coins"
    polls = pd.concat([place.polls for place in places.values()])
    history = forecast.timeline()
    office = "presidential and Senate " if forecast.kind == "both" else f"{map.office} " * (map.office != "election")
    kind = "what-if" if condition else "forecast" if metadata.counties_reporting is None else "election-night forecast"
    credits = list_credits(summary, is_us_map(map))
    if forecast.parts.counties is not None:
        credits += list_county_credits(summary)
    page = Page(
        f"{metadata.cycle} {office}{kind}",
        f"As of {long_date(metadata.as_of)}",
        f"bayeselo, with the model “{model_title(metadata.model)}”",
        metadata.warning,
        condition,
        [*headline.doubts(forecast), *metadata.cautions],
        credits,
    )
    return render_page(
        "forecast.html",
        page,
        forecast=forecast,
        summary=summary,
        map=map,
        model=model_title(metadata.model),
        headline=headline.headline(forecast, summary),
        timing=headline.timing(forecast),
        views=VIEWS,
        both_offices=BOTH_OFFICES,
        chamber=headline.chamber(forecast),
        has_shares=has_shares,
        tiles=_tile_data(forecast, panels),
        nation=panels.pop(map.nation),
        panels=sorted(panels.values(), key=lambda panel: panel.name),
        first_contest=summary.get("tipping_point") or (forecast.contests["p_dem"] - 0.5).abs().idxmin(),
        contests=forecast_tables.contest_table(forecast, places),
        seat_charts=[outcome_charts.electoral_votes(forecast), outcome_charts.hundred_outcomes(forecast)],
        margins=outcome_charts.margins(forecast, NEAR_THE_MIDDLE) if has_shares else None,
        deciding=outcome_charts.deciding_states(forecast),
        correlations=outcome_charts.correlations(forecast),
        routes=[forecast_tables.route_table(forecast, *side) for side in zip("DR", forecast.names, strict=True)],
        timeline=None if history is None or len(history) < 2 else path_charts.timeline(forecast),
        has_history=history is not None,
        matchups=forecast_tables.matchup_table(forecast),
        counties=_county_map(forecast),
        pollsters=poll_charts.pollster_effects(forecast),
        notable_polls=notable_polls(polls, forecast) if len(polls) else None,
        predictive_check=poll_charts.predictive_check(forecast),
        surprises=poll_charts.poll_surprises(forecast),
        posterior=forecast_tables.posterior_table(forecast),
        priors=forecast_tables.prior_table(forecast),
    )


def _county_map(forecast: ForecastTables) -> CountyMap | None:
    if forecast.parts.counties is None:
        return None
    return forecast_map(forecast.counties, forecast.names, forecast.metadata.county_interval or forecast.interval)


def _tile_data(forecast: ForecastTables, panels: dict[str, Panel]) -> dict[str, object]:
    """For `map.js`."""
    map = forecast.map
    contests = [
        {
            "code": code,
            "name": map.name(code),
            "chance": chance,
            "tile": list(map.tile(code)),
            "phoneTile": phone_tile,
            "details": [f"{stat.name}: {stat.value}" for stat in panels[code].stats[1:]],
        }
        for (code, chance), phone_tile in zip(forecast.contests["p_dem"].items(), _phone_tiles(map), strict=True)
    ]
    return {
        "contests": contests,
        "idle": [
            {"code": code, "tile": list(tile)}
            for code, tile in map.tiles.items()
            if not map.find(code) and map.tie_break is not None
        ],
        "names": forecast.names,
        "seatName": map.seat_name,
        "steps": CHANCE_STEPS,
        "deepFills": DEEP_FILLS,
        "simulation": simulation_data(forecast),
    }


def _phone_tiles(map: ElectoralMap) -> list[list[int]]:
    """The map squeezed into columns wide enough for a finger: still west to east, and north to south in each."""
    rows, columns = np.array([map.tile(contest) for contest in map.contests]).T
    tiles = np.column_stack([rows, columns])
    if columns.max() >= PHONE_COLUMNS:
        for column, members in enumerate(np.array_split(np.lexsort([rows, columns]), PHONE_COLUMNS)):
            tiles[members, 0], tiles[members, 1] = rows[members].argsort(kind="stable").argsort(), column
    return tiles.tolist()
