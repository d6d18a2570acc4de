"""The figures behind Tilley and Moen's regression, by cycle and county."""

import pandas as pd

from bayeselo.data.counties import Counties, codes_in
from bayeselo.data.county_tables import REGRESSORS
from bayeselo.data.downloads import fetch, parsed_once
from bayeselo.data.history import packaged_history
from bayeselo.errors import BayeseloError

# What a supplied figure can be. One far outside, such as a slip of units, would decide its coefficient alone.
RANGES = {"income_change": (-100, 200), "unemployment": (0, 100), "congress": (0, 1), "approval": (-100, 100)}
LOCAL = ["income_change", "unemployment"]


def county_regressors(counties: Counties, cycle: int, supplied: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each county: the supplied figures, or else the public ones."""
    table = public_regressors(counties, cycle)
    if supplied is not None:
        _require_possible(supplied, counties)
        table.update(counties.align(supplied[supplied["cycle"] == cycle].drop(columns="cycle")))
    # A few counties' figures cannot stand for the rest of their state.
    table[[name for name in LOCAL if table[name].notna().mean() < 0.5]] = float("nan")
    return table


def _require_possible(supplied: pd.DataFrame, counties: Counties) -> None:
    mine = supplied[codes_in(counties.cycle, supplied["fips"]).isin(counties.table.index)]
    if mine.empty:
        raise BayeseloError("--regressors has no row for any county of this state.")
    for name in mine.columns.intersection(REGRESSORS):
        low, high = RANGES[name]
        if len(wild := mine[(mine[name] < low) | (mine[name] > high)]):
            row = wild.iloc[0]
            raise BayeseloError(
                f"--regressors gives {name} as {row[name]:g} for {row['fips']} in {row['cycle']}. "
                f"It must be from {low} to {high}."
            )


def public_regressors(counties: Counties, cycle: int) -> pd.DataFrame:
    """A row for each county. What the public files lack is missing."""
    national = packaged_history().national.loc[cycle]
    found = {
        "income_change": counties.align(_income_change(cycle))["value"],
        "unemployment": counties.align(_unemployment(cycle))["value"],
        "congress": _congress(cycle, national["incumbent_party"]),
        "approval": national["approval"],
    }
    return pd.DataFrame(found)[REGRESSORS].astype(float)


def _income_change(cycle: int) -> pd.DataFrame:
    """Percent growth in real income a head, in the year before the election. The source covers Colorado only."""
    rows = pd.read_csv(fetch("fundamentals/bea_CAINC1_CO_1969_2022.csv"), encoding="latin-1").query("LineCode == 3")
    prices = pd.read_csv(fetch("fundamentals/cpi_u.csv"))
    prices = prices.groupby(prices["date"].str[:4])["value"].mean()
    years = [str(cycle - 2), str(cycle - 1)]
    real = rows.reindex(columns=years).apply(pd.to_numeric, errors="coerce") / prices.reindex(years)
    growth = 100 * (real[years[1]] / real[years[0]].where(lambda income: income > 0) - 1)
    return pd.DataFrame({"fips": rows["GeoFIPS"].str.strip(' "'), "value": growth})


def _unemployment(cycle: int) -> pd.DataFrame:
    """The election year's average rate, in percent."""
    if cycle <= 2012:
        rows = pd.read_csv(fetch(f"fundamentals/laus/county-{cycle}.csv"), dtype={"geoid": str}, encoding="latin-1")
        return pd.DataFrame({"fips": rows["geoid"], "value": pd.to_numeric(rows["unemployment_rate"], errors="coerce")})
    name = "fundamentals/ers_county_unemployment.xlsx"
    rows = parsed_once(name, lambda: pd.read_excel(fetch(name), dtype={"FIPS_code": str}).filter(regex="FIPS|_rate_"))
    return pd.DataFrame({"fips": rows["FIPS_code"], "value": rows.get(f"Unemployment_rate_{cycle}", float("nan"))})


def _congress(cycle: int, incumbent_party: float) -> float:
    """The share of the two chambers that the president's party holds."""
    rows = pd.read_csv(fetch("fundamentals/us_government_control_1857-2016.csv")).set_index("year_start")
    party = "dem" if incumbent_party > 0 else "rep"
    return rows.reindex([cycle - 1])[[f"senate_{party}_control", f"house_{party}_control"]].mean(axis=1).iloc[0]
