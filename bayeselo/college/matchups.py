"""The forecast for each match-up that was polled. Each figure is kept by its quantiles, as a view's are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.marginals import marginals_of
from bayeselo.college.mixture import Mixture
from bayeselo.college.views import LEVELS, figure_with_ends, summarised

SCENARIOS = 400
FIGURES = ("p_dem", "national_share")


def matchups_of(table: pd.DataFrame, mixtures: Sequence[Mixture]) -> xr.Dataset:
    """`table` has a row for each mixture."""
    found = [marginals_of(mixture, SCENARIOS) for mixture in mixtures]
    figures = {"p_dem": [each.p_dem for each in found], "national_share": [each.share[:, -1] for each in found]}
    variables = {name: ("matchup", np.array(cells.tolist())) for name, cells in table.items()}
    variables["dem_ev"] = ("matchup", np.array([each.dem_seats.mean(dtype=float) for each in found]))
    return xr.merge(
        [xr.Dataset(variables, {"level": LEVELS}), *(summarised(name, figures[name], "matchup") for name in FIGURES)]
    )


def matchup_table(matchups: xr.Dataset, interval: float) -> pd.DataFrame:
    table = pd.DataFrame({name: matchups[name].to_numpy() for name in ("dem", "rep", "polls", "polled_share")})
    for name in FIGURES:
        table[[name, f"{name}_lo", f"{name}_hi"]] = figure_with_ends(matchups, name, interval).T
    return table.assign(dem_ev=matchups["dem_ev"].to_numpy())
