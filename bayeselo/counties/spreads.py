"""How far a part count is from the whole, and a stated fraction counted from the true one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.scale import observed_gap

BANDS = (0.6, 0.8, 0.9, 0.97)  # of the stated fraction counted
NEARLY_DONE = 0.9  # beyond which too few votes are out to measure their gap
# A row that is further than these from its county's result is a mistake, and teaches nothing.
WILD_ORDER, WILD_TURNOUT = 500, 0.4


@dataclass(frozen=True)
class Spreads:
    """Standard deviations, each as (shared by a state, a county's own). No gap has a mean, so none favours a party.

    `order` is the gap between counted and uncounted votes, in Elo.
    `stated` is of the log of the true fraction counted over the stated one, whose mean in each band is `understated`.
    """

    order: tuple[float, float]
    stated: tuple[float, float]
    understated: tuple[float, ...]

    def mean_understatement(self, reporting: Float[Array, " county"]) -> Float[Array, " county"]:
        return np.array(self.understated)[np.digitize(reporting, BANDS)]


# From `learn_spreads` on NBC's counts of eight states in 2024.
SPREADS_OF_2024 = Spreads(order=(28, 73), stated=(0.031, 0.043), understated=(0.002, 0.017, 0.031, 0.035, 0.008))


def learn_spreads(snapshots: pd.DataFrame, results: pd.DataFrame) -> Spreads:
    """`snapshots` has fips, dem, rep and reporting, and `results` has dem and rep by fips."""
    rows = snapshots.join(results[["dem", "rep"]].add_suffix("_final"), on="fips", how="inner")
    votes, final = rows["dem"] + rows["rep"], rows["dem_final"] + rows["rep_final"]
    rows, votes, final = (each[votes > 0] for each in (rows, votes, final))
    gap, sampling = observed_gap(rows["dem"], votes)

    left = rows[["dem_final", "rep_final"]].to_numpy() - rows[["dem", "rep"]].to_numpy()
    early = (votes < NEARLY_DONE * final) & (left > 0).all(axis=1)
    rest, rest_sampling = observed_gap(left[early, 0], left[early].sum(axis=1))
    order = (gap[early] - rest).where(lambda each: each.abs() < WILD_ORDER)
    state_sd, county_sd = _by_level(order, rows["fips"])
    by_chance = (sampling[early] + rest_sampling)[order.notna()].groupby(rows["fips"]).mean().mean()

    error = np.log(votes / final / rows["reporting"]).where(lambda each: each.abs() < WILD_TURNOUT)
    by_band = error.groupby(np.digitize(rows["reporting"], BANDS))
    return Spreads(
        order=(state_sd, float(np.sqrt(county_sd**2 - by_chance))),
        stated=_by_level(error - by_band.transform("mean"), rows["fips"]),
        understated=tuple(by_band.mean().reindex(range(len(BANDS) + 1), fill_value=0).tolist()),
    )


def _by_level(values: pd.Series, fips: pd.Series) -> tuple[float, float]:
    """The spread of states about zero, and of rows about their state, by moments. Each county counts once."""
    values = values.dropna()
    county = fips[values.index]
    means = values.groupby(county).mean()
    by_state = means.groupby(means.index.str[:2])
    state_means, counts = by_state.mean(), by_state.size()
    squares = ((values - county.str[:2].map(state_means)) ** 2).groupby(county).mean()
    within = squares.sum() / (len(means) - len(counts))
    between = np.average(state_means**2 - within / counts, weights=counts > 1)
    return float(np.sqrt(max(between, 0))), float(np.sqrt(within))
