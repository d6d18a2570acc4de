"""Past races as they stood on some day, and how they turned out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayeselo.data.archive import archived_rows
from bayeselo.data.contests import NATION, STATES, packaged
from bayeselo.data.history import election_day, packaged_history
from bayeselo.data.joint_race import presidency_of
from bayeselo.data.loading import load_race
from bayeselo.data.race import Race
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.data.seats import SPECIAL
from bayeselo.data.senate import SenateRace
from bayeselo.evaluate.scores import battlegrounds

# By offices: the cycles that can be scored, and the usual days out. The Senate's nominees are known from September.
PAST: dict[tuple[str, ...], tuple[tuple[int, ...], tuple[int, ...]]] = {
    (PRESIDENT,): (tuple(range(2000, 2025, 4)), (1, 30, 60, 100, 200, 300)),
    (SENATE,): (tuple(range(2006, 2027, 2)), (1, 30)),
    (PRESIDENT, SENATE): ((2020, 2024), (1, 30)),
}
# By office: the cycles whose public polls are of the last three weeks.
LATE_POLLS_ONLY = {PRESIDENT: (2000, 2004), SENATE: tuple(range(2006, 2017, 2))}


class Outcome(NamedTuple):
    """Of the contests that are scored."""

    shares: pd.Series
    seats: pd.Series
    close: np.ndarray  # which are battlegrounds
    national: float
    dem_won: bool


def past_race(cycle: int, days: int, offices: tuple[str, ...] = (PRESIDENT,)) -> Race:
    """With the downloaded polls, which for 2016 have the publication dates that the packaged ones lack."""
    day = election_day(cycle) - pd.Timedelta(days=days)
    if SENATE in offices:
        return load_race(cycle, office=offices, as_of=day)
    return replace(load_race(cycle, polls=[], as_of=day), rows=archived_rows(cycle))


def outcome_of(race: Race) -> Outcome:
    """With both offices, the presidency's."""
    presidency = presidency_of(race)
    last = presidency.history.shares.iloc[-1]
    if isinstance(race, SenateRace):
        return _of_senate(race, last)
    actual, electors = (
        packaged_history().shares.loc[race.cycle],
        pd.Series(presidency.map.without_parts().seats)[STATES],
    )
    close = battlegrounds(last[STATES].to_numpy(), last[NATION])
    dem_won = bool((actual[STATES] > 0.5) @ electors >= presidency.map.majority)
    return Outcome(actual[STATES], electors, close, actual[NATION], dem_won)


def _of_senate(race: SenateRace, last: pd.Series) -> Outcome:
    """The races in which the two parties took over 85% of the vote, less those that published forecasts lack."""
    results = race.record.results(race.cycle)
    published = packaged("published_senate_scores.csv").query("cycle == @race.cycle")
    unpublished = published["without"].dropna().str.split().explode()
    shares = results.loc[results["two_way"] & ~results.index.isin(unpublished), "share"]
    next_president = packaged_history().national.at[race.cycle + (2 if race.is_midterm else 4), "incumbent_party"]
    votes = race.seats.held[0] + (results["winner"] == "D").sum() + (next_president > 0)
    close = battlegrounds(last[shares.index.str.removesuffix(SPECIAL)].to_numpy(), last[NATION])
    return Outcome(shares, shares * 0 + 1, close, race.record.house_share[race.cycle], bool(votes >= race.map.majority))
