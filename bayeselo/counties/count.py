"""The night's tables: what is counted and what is out, in each county, each state and the nation."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import special

from bayeselo.college.tally import dem_wins
from bayeselo.counties.evidence import Evidence
from bayeselo.electoral_map import ElectoralMap
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.intervals import equal_tails
from bayeselo.scale import observed_gap, to_share

# Enough to interpolate an interval at any level.
LEVELS = np.array([0, 0.0005, 0.001, 0.0025, *np.linspace(0.005, 0.995, 199), 0.9975, 0.999, 0.9995, 1])
FEWEST_OUT = 0.005  # of a county's votes: fewer are too few to have a lean that can be estimated


def county_figures(
    counties: pd.DataFrame, evidence: Evidence, mean: Float[Array, " county"], sd: Float[Array, " county"]
) -> tuple[pd.DataFrame, xr.DataArray]:
    """The counties' table, and the quantiles of their shares, from normals of their final gaps."""
    rows, out = evidence.returns.reindex(counties.index), evidence.turnout.out
    dem, rep = rows["dem"].fillna(0).to_numpy(), rows["rep"].fillna(0).to_numpy()
    so_far = observed_gap(dem, dem + rep)[0]
    share = np.where(out == 0, rows["dem"] / (rows["dem"] + rows["rep"]), to_share(mean))
    table = counties.assign(
        share=share,
        share_lo=share,  # `Forecast.counties` takes the ends from the quantiles, at its own level
        share_hi=share,
        p_dem=special.ndtr(mean / sd),
        reporting=1 - out,
        dem=dem.astype(int),
        rep=rep.astype(int),
        votes_expected=evidence.turnout.expected.round().astype(int),
        share_out=np.where(out > 0, to_share(so_far + (mean - so_far) / out.clip(min=FEWEST_OUT)), np.nan),
    )
    quantiles = to_share(mean + sd * special.ndtri(LEVELS)[:, None]).astype(np.float32)
    return table, xr.DataArray(quantiles, {"level": LEVELS}, ("level", "county"), "share")


def place_figures(shares: Float[Array, "draw place"], map: ElectoralMap, interval: float) -> pd.DataFrame:
    """The nation's `p_dem` is the chance of winning the election."""
    low, high = equal_tails(shares, interval)
    p_dem = np.append((shares[:, :-1] > 0.5).mean(axis=0), dem_wins(shares, map).mean())
    figures = {"p_dem": p_dem, "share": shares.mean(axis=0), "share_lo": low, "share_hi": high}
    return pd.DataFrame(figures, pd.Index(map.places, name="place"))


def count_table(counties: pd.DataFrame, map: ElectoralMap) -> pd.DataFrame:
    """A row for each state and the nation. A state without counties has only its expected votes."""
    votes = counties["dem"] + counties["rep"]
    out = counties["votes_expected"] - votes
    parts = counties[["dem", "rep", "votes_expected"]].assign(dem_out=out * counties["share_out"].fillna(0))
    states = parts.assign(counties=1, counties_reporting=votes > 0).groupby(counties["state"]).sum()
    wholes = [contest for contest in map.contests if map.whole_of(contest) == contest]
    usual = pd.Series(map.votes.sum(axis=1), map.places).round()
    table = states.reindex(wholes).fillna({"votes_expected": usual}).fillna(0)
    table.loc[map.nation] = table.sum()
    counted = table["dem"] + table["rep"]
    left = table["votes_expected"] - counted
    shares = {
        "reporting": counted / table["votes_expected"],
        "share_counted": table["dem"] / counted,
        "share_out": (table["dem_out"] / left).where((left > 0) & (table["dem_out"] > 0)),
    }
    whole_numbers = table[["counties", "counties_reporting", "dem", "rep", "votes_expected"]].astype(int)
    return whole_numbers.assign(**shares).rename_axis("place")


def unit_turnout(map: ElectoralMap, votes: pd.Series) -> dict[str, float]:
    """Each unit's turnout, from some states' expected `votes`. Districts keep their parts of a state."""
    last = pd.Series(map.votes.sum(axis=1), map.places)
    growth = votes / last[votes.index]
    others = votes.sum() / last[votes.index].sum()
    return {unit: float(last[unit] * growth.get(map.whole_of(unit), others)) for unit in map.units}
