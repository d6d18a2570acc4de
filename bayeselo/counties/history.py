"""The history of a night's updates: a row for each time and place."""

import json
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from bayeselo.college.parts import NIGHT_FILES
from bayeselo.data.feed_times import get_count_start
from bayeselo.data.returns import is_new_count
from bayeselo.electoral_map import NATION
from bayeselo.errors import BayeseloError
from bayeselo.output import PathLike

COLUMNS = ["time", "place", "p_dem", "share", "share_lo", "share_hi", "share_counted", "reporting"]
ORIGIN = "forecast_digest"  # among the inputs: a digest of the forecast that the night started from
HOURLY, MOST_REPLAYED = 12, 24
MIN_RETAINED_FRACTION = 0.9  # of a place's count, from one update to a later one


class History(NamedTuple):
    """`updates` has the COLUMNS. The update that was made last is of `last_time`, and has `last_counties`."""

    updates: pd.DataFrame
    last_time: str
    last_counties: pd.DataFrame  # `dem` and `rep` by fips


def stamp(moment: pd.Timestamp) -> str:
    """In UTC, so that these sort as the moments do."""
    return f"{moment.tz_convert('UTC'):%Y-%m-%dT%H:%M:%SZ}"


def with_update(history: pd.DataFrame | None, moment: pd.Timestamp, count: pd.DataFrame) -> pd.DataFrame:
    """An update replaces an earlier one of the same moment."""
    rows = count.reset_index().assign(time=stamp(moment))[COLUMNS]
    others = None if history is None else history[history["time"] != stamp(moment)]
    return pd.concat([others, rows]).sort_values("time", kind="stable").reset_index(drop=True)


def find_other_counts(history: pd.DataFrame, count: pd.DataFrame) -> pd.Series:
    """By time, mark the updates in `history` that had counted more than `count` has, and so did not lead up to it.

    That is so if most of the states with votes in both have fallen, or if no state has votes in both.
    """
    reporting = history.pivot(index="time", columns="place", values="reporting").drop(columns=NATION, errors="ignore")
    current = count["reporting"].reindex(reporting.columns)
    in_both = (reporting > 0) & (current > 0)
    has_fallen = in_both & (MIN_RETAINED_FRACTION * reporting > current)
    both_have_votes = (reporting > 0).any(axis=1) & (current > 0).any()
    return both_have_votes & (2 * has_fallen.sum(axis=1) >= in_both.sum(axis=1))


def drop_rehearsals(
    history: History, moment: pd.Timestamp, count: pd.DataFrame, counties: pd.DataFrame, cycle: int, is_replay: bool
) -> pd.DataFrame | None:
    """Return the updates in `history` that are of the same count as `count` and `counties`, which are at `moment`.

    With `is_replay`, the user chose `moment`, so updates after it are kept.
    """
    updates, count_start = history.updates, stamp(get_count_start(cycle))
    if stamp(moment) >= count_start:
        updates = updates[updates["time"] >= count_start]
    is_later = updates["time"] > stamp(moment)
    is_other = updates["time"].map(find_other_counts(updates, count)).astype(bool)
    # A state's count also falls when a county's row is lost. That is no rehearsal, and its other counties show it.
    if not is_new_count(history.last_counties, counties, MIN_RETAINED_FRACTION):
        is_other &= updates["time"] > history.last_time
    if is_replay:
        return updates[is_later | ~is_other]
    # A few such updates had a wrong row. If most are such, so is the whole history.
    return None if is_other.mean() > 0.5 else updates[~is_later & ~is_other]


def moments_to_replay(times: pd.Series, until: pd.Timestamp, history: pd.DataFrame | None) -> list[pd.Timestamp]:
    """The ends of a feed's first hours with news, and then of its days; but not those that the history has passed."""
    hours = pd.Series(times.dt.ceil("h").unique()).sort_values()
    later = hours.iloc[HOURLY:]
    moments = [*hours.iloc[:HOURLY], *later.groupby(later.dt.floor("D")).max()][:MOST_REPLAYED]
    known = set() if history is None else set(pd.to_datetime(history["time"].unique()).ceil("h"))
    return [moment for moment in moments if moment < until and moment not in known]


def read_history(folder: PathLike, origin: str, cycle: int) -> History | None:
    """That of the night saved in a folder, if there is one and it started from the same forecast.

    Once the count of `cycle` has started, a history that was saved before that is a rehearsal's, and is not read.
    """
    path = Path(folder) / NIGHT_FILES["updates"]
    if not path.is_file() or path.stat().st_mtime < get_count_start(cycle).timestamp() <= time.time():
        return None
    try:
        summary = json.loads(path.with_name("summary.json").read_bytes())
        if summary["inputs"].get(ORIGIN) != origin:
            return None
        history = pd.read_csv(path, usecols=COLUMNS, dtype=dict.fromkeys(COLUMNS[2:], float))
        counties = pd.read_csv(path.with_name("counties.csv"), usecols=["fips", "dem", "rep"], dtype={"fips": str})
        updates = history.assign(time=pd.to_datetime(history["time"], utc=True).map(stamp))
        return History(updates, summary["counted_at"], counties.set_index("fips").astype(float))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BayeseloError(
            f"{path}, or the summary.json or counties.csv beside it, is damaged or changed. Move it aside."
        ) from error
