"""Tilley and Moen's baseline: a pooled regression of the incumbent party's county share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayeselo.data.contests import NAMES
from bayeselo.data.counties import Counties
from bayeselo.data.county_economy import county_regressors
from bayeselo.data.history import packaged_history
from bayeselo.errors import BayeseloError

FIRST_CYCLE, LAGS, FEWEST_ELECTIONS = 1992, 3, 2
RESULTS_PER_COEFFICIENT = 2
# The most that the odds of a forecast share may differ from the last election's, either way.
STATE_ODDS_FACTOR, COUNTY_ODDS_FACTOR = 2, 4
SMALLEST_SHARED_SD = 0.01  # a few elections can agree by chance


@dataclass(frozen=True)
class RegressionForecast:
    """Democratic shares: `draws` is (draw, county), and `misfit` each county's past root mean squared residual."""

    share: np.ndarray
    draws: np.ndarray
    misfit: np.ndarray
    notes: list[str]


@dataclass(frozen=True)
class _Fit:
    """Democratic shares by county; residuals by (election, county); and each election's errors when it is left out."""

    share: np.ndarray
    residuals: pd.Series
    misses: list[np.ndarray]


def _incumbent_share[Shares: (pd.Series, np.ndarray)](dem_share: Shares, cycle: int) -> Shares:
    """The share of the party that holds the White House in `cycle`. Applied again, it gives the Democrat's back."""
    return dem_share if packaged_history().national.at[cycle, "incumbent_party"] > 0 else 1 - dem_share


def _training_years(counties: Counties, shares: pd.DataFrame) -> list[int]:
    """The elections that have results, as do the three before them."""
    cycle, known = counties.cycle, set(shares.dropna(how="all").index)
    needed = range(cycle - 4 * LAGS, cycle, 4)
    years = [
        year for year in sorted(known) if year >= FIRST_CYCLE and known.issuperset(range(year - 4 * LAGS, year, 4))
    ]
    if len(years) < FEWEST_ELECTIONS or not known.issuperset(needed):
        lacking = [year for year in range(cycle - 4 * (LAGS + FEWEST_ELECTIONS), cycle, 4) if year not in known]
        raise BayeseloError(
            f"regression and field need county results for the {LAGS + FEWEST_ELECTIONS} elections before {cycle}, "
            f"but {NAMES[counties.table['state'].iloc[0]]}'s counties, as drawn in {cycle}, have none for "
            f"{', '.join(map(str, lacking))}. Use --model bayes, or supply them with --results."
        )
    return years


def _features(counties: Counties, latest: pd.DataFrame, cycle: int, supplied: pd.DataFrame | None) -> pd.DataFrame:
    table = county_regressors(counties, cycle, supplied)
    for lag in range(1, LAGS + 1):
        table[f"vote_{lag}"] = _incumbent_share(latest.loc[cycle - 4 * lag], cycle)
    # A county that did not exist yet, or that a source lacks, is taken as typical of its state.
    return table.fillna(table.median()).assign(constant=1.0)


def _least_squares(features: pd.DataFrame, target: pd.Series, cycle: int) -> _Fit:
    """Fit y = Xβ, for the incumbent party's shares y. Both have a row for each (election, county)."""
    x, y, year_of = features.loc[target.index].to_numpy(), target.to_numpy(), target.index.get_level_values(0)

    def coefficients(rows: np.ndarray) -> np.ndarray:
        return np.linalg.lstsq(x[rows], y[rows], rcond=None)[0]

    fitted = coefficients(np.full(len(y), True))
    # The counties of one election err together, so the error is measured by leaving out whole elections.
    misses = [y[year_of == year] - x[year_of == year] @ coefficients(year_of != year) for year in year_of.unique()]
    return _Fit(_incumbent_share(features.loc[cycle].to_numpy() @ fitted, cycle), target - x @ fitted, misses)


def _repeat_last(features: pd.DataFrame, target: pd.Series, cycle: int) -> _Fit:
    """y = the last vote. Nothing is fitted, so the past swings are its misses."""
    swings = target - features.loc[target.index, "vote_1"]
    share = _incumbent_share(features.loc[cycle, "vote_1"].to_numpy(), cycle)
    return _Fit(share, swings, [swing.to_numpy() for _, swing in swings.groupby(level=0)])


def _within_odds(share: np.ndarray, last: np.ndarray, factor: float) -> np.ndarray:
    """The nearest share whose odds, p / (1 − p), are within `factor` of the last share's."""
    last = last.clip(0.01, 0.99)  # a unanimous county has no odds
    return share.clip(last / (last + factor * (1 - last)), last / (last + (1 - last) / factor))


def _sound_fit(counties: Counties, features: pd.DataFrame, target: pd.Series) -> tuple[_Fit, list[str]]:
    """The regression, with notes on where it was overruled. A line through few elections can run past 0 or 1."""
    fit, repeat = (method(features, target, counties.cycle) for method in (_least_squares, _repeat_last))
    instead = "so the last election's shares are repeated instead, with intervals from past swings."
    if len(target) < RESULTS_PER_COEFFICIENT * features.shape[1]:
        return repeat, [f"{len(target)} county results cannot determine {features.shape[1]} coefficients, {instead}"]
    statewide, last = (np.average(shares, weights=counties.turnout) for shares in (fit.share, repeat.share))
    if _within_odds(statewide, last, STATE_ODDS_FACTOR) != statewide:
        return repeat, [f"The regression's swing, {100 * (statewide - last):+.0f} points, is not credible, {instead}"]
    held = _within_odds(fit.share, repeat.share, COUNTY_ODDS_FACTOR)
    names = ", ".join(counties.table["name"][held != fit.share])
    notes = [f"Held within a factor of {COUNTY_ODDS_FACTOR} of their last odds: {names}."] if names else []
    return replace(fit, share=held), notes


def forecast_by_regression(
    counties: Counties, supplied: pd.DataFrame | None, count: int, rng: np.random.Generator
) -> RegressionForecast:
    shares = counties.dem / counties.votes  # (cycle, county)
    cycle, years = counties.cycle, _training_years(counties, shares)
    latest = shares.ffill()  # a county that misses an election keeps its share from the one before
    features = pd.concat({year: _features(counties, latest, year, supplied) for year in [*years, cycle]})
    lacking = features.isna().groupby(level=0).any()
    notes = [
        f"{name} is missing for {', '.join(map(str, lacking.index[lacking[name]]))} in this state, so it is left out. "
        f"Supply it with --regressors FILE, with the columns cycle,fips,{name}."
        for name in lacking.columns[lacking.any()]
    ]
    if len(years) < 5:
        notes.append(f"Only {len(years)} elections inform the national regressors, so the intervals can be very wide.")
    target = pd.concat({year: _incumbent_share(shares.loc[year], year) for year in years}).dropna()
    fit, overruled = _sound_fit(counties, features.dropna(axis=1), target)

    misfit = (fit.residuals**2).groupby(level=1).mean().reindex(counties.table.index) ** 0.5
    shared = max(np.sqrt(np.mean([miss.mean() ** 2 for miss in fit.misses])), SMALLEST_SHARED_SD)
    own = np.sqrt(np.mean([miss.var() for miss in fit.misses]))
    together = fit.share + shared * rng.standard_t(len(years), (count, 1))
    draws = together + own * rng.standard_normal(together.shape)
    return RegressionForecast(fit.share, draws.clip(0, 1), misfit.fillna(np.inf).to_numpy(), notes + overruled)
