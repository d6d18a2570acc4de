"""The prior mean of the leans: a regression on earlier elections, with no constant for either party."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from bayeselo.data.contests import CONTESTS, STATE_OF, STATES
from bayeselo.data.history import History
from bayeselo.scale import ELO_PER_LOGIT, to_share

HALF_LIFE = 3  # elections after which one counts half as much in what we learn from history


def recency(cycles: np.ndarray | pd.Index, cycle: int) -> np.ndarray:
    return 0.5 ** ((cycle - 4 - np.asarray(cycles)) / (4 * HALF_LIFE))


def partisanship(lean: np.ndarray) -> np.ndarray:
    """A lean on the scale of shares, so that DC does not dominate."""
    return 4 * ELO_PER_LOGIT * (to_share(lean) - 0.5)


@dataclass(frozen=True)
class Regression:
    coefficients: pd.Series
    covariance: np.ndarray


def regress(features: pd.DataFrame, target: np.ndarray, weights: np.ndarray) -> Regression:
    """Weighted least squares, which is the posterior under a flat prior."""
    x, weights = features.to_numpy(float), weights / weights.mean()
    inverse = np.linalg.pinv(x.T * weights @ x)
    coefficients = inverse @ (x.T * weights @ target)
    freedom = len(x) - x.shape[1]
    variance = float(weights @ (target - x @ coefficients) ** 2 / freedom)
    return Regression(pd.Series(coefficients, features.columns), variance * inverse)


def lean_features(history: History, cycle: int) -> pd.DataFrame:
    states = np.array([STATE_OF[contest] for contest in CONTESTS])

    def home(year: int) -> np.ndarray:
        return 1.0 * (states == history.elections.at[year, "dem_home"]) - (
            states == history.elections.at[year, "rep_home"]
        )

    last, before = (history.leans.loc[year].to_numpy() for year in (cycle - 4, cycle - 8))
    columns = ["last_lean", "trend", "home", "last_home"]
    return pd.DataFrame(np.column_stack([last, last - before, home(cycle), home(cycle - 4)]), CONTESTS, columns)


@lru_cache(maxsize=1)
def lean_regression(history: History, cycle: int) -> Regression:
    """The change in a state's lean, on its last two leans and on the nominees' home states."""
    years = history.leans.index[2:][history.leans.index[2:] < cycle]
    features = pd.concat([lean_features(history, year) for year in years])
    features, change = features[features.index.isin(STATES)], history.leans.diff().loc[years, STATES].to_numpy().ravel()
    # A lopsided state's gap is noisy, and matters little for its share.
    share = to_share(features["last_lean"].to_numpy())
    return regress(features, change, np.repeat(recency(years, cycle), len(STATES)) * (share * (1 - share)) ** 2)
