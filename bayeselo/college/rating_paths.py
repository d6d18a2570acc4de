"""Summarising the draws of rating paths, so that each path ends at its place's forecast."""

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.summaries import with_ends
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.intervals import equal_tails
from bayeselo.scale import to_gap, to_share


def summarise_paths(gaps: xr.DataArray, final_shares: pd.DataFrame, interval: float) -> pd.DataFrame:
    """Return the mean and interval of `gap` and `share`, by place and date.

    Args:
        gaps: A few hundred draws by (chain, draw, date, place), whose last date is election day.
        final_shares: All of the forecast's draws, with a column for each place.
        interval: The level of the intervals.
    """
    places, dates = gaps["place"].to_numpy(), gaps["date"].to_numpy()
    paths = gaps.transpose("chain", "draw", "place", "date").to_numpy().reshape(-1, len(places), len(dates))
    final_gaps = to_gap(final_shares[places].to_numpy().clip(1e-9, 1 - 1e-9))  # (final draw, place)
    earlier = _summarise_gaps(_align_paths(paths, final_gaps)[..., :-1], interval)
    last = _summarise_gaps(final_gaps[..., None], interval)
    figures = {name: np.concatenate([earlier[name], last[name]], axis=-1).reshape(3, -1) for name in earlier}
    return pd.DataFrame(with_ends(figures), pd.MultiIndex.from_product([places, dates], names=["place", "date"]))


def _align_paths(
    paths: Float[Array, "draw place date"], final_gaps: Float[Array, "final_draw place"]
) -> Float[Array, "draw place date"]:
    """Remove from the paths the Monte Carlo error that they share with their last date, T.

    x_t ← x_t + β_t (q − x_T), where β_t = Cov(x_t, x_T) / Var(x_T), and q is x_T rescaled to the mean and standard
    deviation of `final_gaps`.
    """
    ends = paths[..., -1]
    scores = (ends - ends.mean(axis=0)) / ends.std(axis=0).clip(min=1e-6)
    targets = final_gaps.mean(axis=0) + final_gaps.std(axis=0) * scores  # (draw, place)
    deviations = paths - paths.mean(axis=0)
    covariances = (deviations * deviations[..., -1:]).mean(axis=0)  # (place, date)
    slopes = covariances / covariances[:, -1:].clip(min=1e-12)
    return paths + slopes * (targets - ends)[..., None]


def _summarise_gaps(gaps: Float[Array, "draw place date"], interval: float) -> dict[str, Float[Array, "3 place date"]]:
    """Return the mean, and then the interval's ends, of `gap` and of `share`."""
    ends = equal_tails(gaps, interval)
    return {
        "gap": np.stack([gaps.mean(axis=0), *ends]),
        "share": np.stack([to_share(gaps).mean(axis=0), *to_share(ends)]),
    }
