"""Tables for a graphics desk. Their names and columns are stable: a later release may only add columns at the end."""

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.summaries import with_ends
from bayeselo.electoral_map import ElectoralMap
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.intervals import equal_tails
from bayeselo.scale import to_share


def electoral_votes(distribution: Float[Array, " total"]) -> pd.DataFrame:
    totals, at_least = np.arange(len(distribution)), distribution[::-1].cumsum()[::-1].clip(max=1)
    return pd.DataFrame({"dem_ev": totals, "rep_ev": totals[::-1], "p": distribution, "p_at_least": at_least})


def pollster_effects(polls: pd.DataFrame, effects: xr.DataArray | None, interval: float) -> pd.DataFrame:
    """What each firm adds to the Democrat's share of an even race, from the draws of its effect in Elo."""
    counts = polls.get("firm", polls["pollster"]).value_counts()
    if effects is None or effects.dims[2:] != ("pollster",):
        return pd.DataFrame(columns=["pollster", "polls", "effect", "effect_lo", "effect_hi"])
    shares = to_share(effects.to_numpy().reshape(-1, effects.shape[-1]).astype(float)) - 0.5
    firms = effects["pollster"].to_numpy()
    figures = with_ends({"effect": np.vstack([shares.mean(axis=0), equal_tails(shares, interval)])})
    table = pd.DataFrame({"pollster": firms, "polls": counts.reindex(firms, fill_value=0).to_numpy(), **figures})
    return table.sort_values("polls", ascending=False, kind="stable", ignore_index=True)


def explanations(
    contests: pd.DataFrame, polls: pd.DataFrame, averages: pd.DataFrame, why: pd.DataFrame, map: ElectoralMap
) -> pd.DataFrame:
    """Each contest's share at every step from its prior to the forecast, with the chances of the last three."""
    table = contests[["name"]].assign(
        polls=polls["state"].value_counts().reindex(map.contests, fill_value=0),
        poll_average=averages.groupby("place")["share"].last(),
        share_prior=why["prior"],
    )
    steps = [figure + view for figure in ("share", "p_dem") for view in ("_polls_alone", "_with_fundamentals", "")]
    return table.join(contests.reindex(columns=steps)).reset_index()
