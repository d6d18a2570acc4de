"""What a forecast holds about each place. Its tables are split once, since a look-up in one costs more than a chart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayeselo.data.history import CYCLES, election_day
from bayeselo.electoral_map import ElectoralMap
from bayeselo.report.poll_lists import described_polls
from bayeselo.report.protocols import ForecastTables
from bayeselo.scale import to_share


@dataclass(frozen=True)
class Place:
    """A table that the forecast lacks has no rows."""

    code: str
    name: str
    path: pd.DataFrame  # by date: `gap` and `share`, with their ends; or from classic, with `dem` and `rep` ratings
    polls: pd.DataFrame  # the newest first
    average: pd.DataFrame


def places_of(forecast: ForecastTables) -> dict[str, Place]:
    paths, has_polls = _paths(forecast), forecast.parts.polls is not None
    paths = {code: path for code, path in paths.items() if code not in forecast.map.settled}
    polls = dict(iter(described_polls(forecast).groupby("state"))) if has_polls else {}
    averages = dict(iter(forecast.poll_average.groupby("place"))) if has_polls else {}
    return {
        code: Place(
            code, forecast.map.name(code), *(each.get(code, pd.DataFrame()) for each in (paths, polls, averages))
        )
        for code in forecast.map.places
    }


def describe_settled(map: ElectoralMap, code: str) -> str:
    """Return what stands for the lead in a contest that only one party can win, and otherwise a blank."""
    return {"D": "No Republican can win", "R": "No Democrat can win"}.get(map.settled.get(code, ""), "")


def election_date(forecast: ForecastTables) -> pd.Timestamp | None:
    """Early releases did not save it."""
    metadata = forecast.metadata
    if metadata.election_day:
        return pd.Timestamp(metadata.election_day)
    return election_day(metadata.cycle) if forecast.map.office == "presidential" and metadata.cycle in CYCLES else None


def _paths(forecast: ForecastTables) -> dict[str, pd.DataFrame]:
    if forecast.parts.ratings is not None:
        return {place: rows.droplevel("place") for place, rows in forecast.ratings.groupby("place")}
    if forecast.parts.weekly_ratings is None:
        return {}
    # Classic's ratings are dated by the last day of their week, and held until the as-of date.
    weeks, as_of = forecast.parts.weekly_ratings, np.datetime64(forecast.metadata.as_of)
    ends = pd.to_datetime(weeks["year"].astype(str)) + pd.to_timedelta(7 * weeks["week"] - 1, "D")
    weeks = weeks.assign(date=ends.clip(upper=as_of), gap=weeks["dem"] - weeks["rep"])
    held = pd.concat([weeks, weeks.groupby("state").tail(1).assign(date=as_of)], ignore_index=True)
    held = held.drop_duplicates(["state", "date"], keep="last").assign(share=lambda rows: to_share(rows["gap"]))
    return {state: rows.set_index("date") for state, rows in held.groupby("state")}
