"""What earlier elections say of a Senate seat. No coefficient is a constant for either party.

    gap = mood + lean · a + trend · b + incumbent · c + record · d + legacy · e + noise

The mood is the national House vote. `lean` is the state's at the last presidential election, and `trend` its change
from the one before. The seat's surplus is its last result, less that year's mood and lean: it is the `record` of an
incumbent who won it, and otherwise a `legacy`.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayeselo.data.history import History
from bayeselo.data.seats import SPECIAL
from bayeselo.data.senate import SenateRace
from bayeselo.data.senate_history import SenateHistory
from bayeselo.models.regressions import Regression, regress
from bayeselo.scale import to_gap

HALF_LIFE = 4  # years: seats have come to follow their states quickly
TERM = 6
SETTLED_GAP = 1600.0  # a share of 99.99%
SIGNS = {"D": 1.0, "R": -1.0, "": 0.0}
FIRST_MIDTERM = 1978  # with a House vote on record two years before


class SeatRegression(NamedTuple):
    regression: Regression
    seat_sd: float  # of a seat's miss, about its cycle's mean miss
    shared_sd: float  # of that mean


def seat_features(races: pd.DataFrame, presidents: History, senate: SenateHistory) -> pd.DataFrame:
    """`races` has a `cycle`, `contest`, `seat_class` and `incumbent`. Each row uses only the cycles before its own."""
    states, last = races["contest"].str.removesuffix(SPECIAL), (races["cycle"] - 1) // 4 * 4
    lean, before = (_leans(presidents, year, states) for year in (last, last - 4))
    seats = pd.DataFrame({"cycle": races["cycle"], "state": states, "seat_class": races["seat_class"]})
    found = pd.merge_asof(
        seats, _surpluses(presidents, senate), "cycle", by=["state", "seat_class"], allow_exact_matches=False
    ).set_axis(races.index)
    surplus, incumbent = found["surplus"].fillna(0), races["incumbent"].map(SIGNS)
    own = (races["incumbent"] != "") & (races["incumbent"] == found["winner"])
    columns = {"lean": lean, "trend": lean - before, "incumbent": incumbent}
    return pd.DataFrame(columns | {"record": surplus * own, "legacy": surplus * ~own})


def _leans(presidents: History, years: pd.Series, states: pd.Series) -> np.ndarray:
    return presidents.leans.stack().loc[pd.MultiIndex.from_arrays([years, states])].to_numpy()


def _beyond_mood(races: pd.DataFrame, senate: SenateHistory) -> pd.Series:
    with np.errstate(divide="ignore"):
        return to_gap(races["dem_votes"] / (races["dem_votes"] + races["rep_votes"])) - to_gap(
            races["cycle"].map(senate.house_share)
        )


def _surpluses(presidents: History, senate: SenateHistory) -> pd.DataFrame:
    """Only a race between the two parties has one."""
    races = senate.races.assign(state=senate.races["contest"].str.removesuffix(SPECIAL))
    surplus = _beyond_mood(races, senate) - _leans(presidents, races["cycle"] // 4 * 4, races["state"])
    return races[["cycle", "state", "seat_class", "winner"]].assign(surplus=surplus.where(races["two_way"]))


@lru_cache(maxsize=1)
def seat_regression(presidents: History, senate: SenateHistory, cycle: int) -> SeatRegression:
    """Over the races between the two parties. Old ones are discounted, which widens the coefficients as they drift."""
    races = senate.races[senate.races["two_way"] & (senate.races["cycle"] >= senate.races["cycle"].min() + TERM)]
    features, gaps = seat_features(races, presidents, senate), _beyond_mood(races, senate)
    weights = 0.5 ** ((cycle - races["cycle"].to_numpy()) / HALF_LIFE)
    found = regress(features, gaps.to_numpy(), weights)
    misses = gaps - features @ found.coefficients
    shared = misses.groupby(races["cycle"]).transform("mean")
    seat_sd, shared_sd = (float(np.average(each**2, weights=weights) ** 0.5) for each in (misses - shared, shared))
    return SeatRegression(Regression(found.coefficients, found.covariance / weights.mean()), seat_sd, shared_sd)


def features_of(race: SenateRace) -> pd.DataFrame:
    """By contest."""
    races = race.seats.races.reset_index().assign(cycle=race.cycle)
    return seat_features(races, race.presidency.history, race.history).set_axis(race.seats.races.index)


def regression_of(race: SenateRace) -> SeatRegression:
    return seat_regression(race.presidency.history, race.history, race.cycle)


def seat_gaps(race: SenateRace, mood: float) -> pd.Series:
    """The prior mean, by contest."""
    gaps, only = mood + features_of(race) @ regression_of(race).regression.coefficients, race.seats.races["only"]
    return gaps.where(only == "", SETTLED_GAP * only.map(SIGNS))


def compute_midterm_prior(race: SenateRace, predictor: pd.Series | None = None) -> tuple[float, float]:
    """Return the predictive mean and standard deviation of the national gap in a midterm, by least squares.

        the president's party's House gap = penalty + slope · its House gap two years before + noise

    Args:
        race: A midterm's race. The regression is over the earlier midterms since FIRST_MIDTERM.
        predictor: A further column, by midterm.
    """
    midterms = np.arange(FIRST_MIDTERM, race.cycle + 1, 4)
    parties = race.presidency.history.national.loc[midterms + 2, "incumbent_party"].to_numpy()
    house_gaps = to_gap(race.history.house_share)
    columns = [np.ones(len(midterms)), house_gaps[midterms - 2].to_numpy() * parties]
    if predictor is not None:
        columns.append(predictor[midterms].to_numpy())
    design = np.column_stack(columns)  # (midterm, column); the last row is this cycle's
    past_design, features = design[:-1], design[-1]
    past_gaps = house_gaps[midterms[:-1]].to_numpy() * parties[:-1]

    coefficients = np.linalg.lstsq(past_design, past_gaps)[0]
    residuals = past_gaps - past_design @ coefficients
    variance = residuals @ residuals / (len(residuals) - len(columns))
    leverage = features @ np.linalg.solve(past_design.T @ past_design, features)
    return float(features @ coefficients * parties[-1]), float(np.sqrt(variance * (1 + leverage)))
