"""Connecticut's eight counties, and the nine planning regions that took their place in 2022. Feeds use either."""

import pandas as pd

from bayeselo.data.contests import TABLES

OVERLAPS = pd.read_csv(TABLES / "connecticut.csv", dtype={"county": str, "region": str})  # with their votes in 2020
OVERLAPS_CYCLE, FIRST_BY_REGION, PARTIES = 2020, 2024, ["dem", "rep"]
COUNTIES = OVERLAPS["county"].unique()
COUNTY_NAMES = ["Fairfield", "Hartford", "Litchfield", "Middlesex", "New Haven", "New London", "Tolland", "Windham"]
# The gazetteer is older than the regions. Each place is the mean of those of the region's towns that GeoNames lists.
REGIONS = pd.read_csv(TABLES / "connecticut_regions.csv", dtype={"fips": str})


def redrawn(results: pd.DataFrame, by_region: bool) -> pd.DataFrame:
    """Results (cycle, fips, name, dem, rep) with those from 2020 on by region, or else by county.

    Each party's votes in a place are divided among its overlaps as they were in 2020.
    """
    old, new = ("county", "region") if by_region else ("region", "county")
    moved = results["fips"].isin(OVERLAPS[old]) & (results["cycle"] >= OVERLAPS_CYCLE)
    pieces = OVERLAPS.merge(results[moved], left_on=old, right_on="fips", suffixes=("_in_2020", ""))
    for party in PARTIES:
        then = pieces[f"{party}_in_2020"]
        pieces[party] = (pieces[party] * then / OVERLAPS.groupby(old)[party].sum()[pieces[old]].to_numpy()).round()
    wholes = pieces.groupby(["cycle", new], as_index=False)[PARTIES].sum().rename(columns={new: "fips"})
    given = results.loc[results["fips"].isin(OVERLAPS[new]), "cycle"]
    wholes = wholes[~wholes["cycle"].isin(given)]
    return pd.concat([results[~moved], wholes.assign(name=wholes["fips"])], ignore_index=True)


def places(by_region: bool) -> pd.DataFrame:
    """The name and state of each, by fips."""
    names = REGIONS.set_index("fips")["name"] if by_region else pd.Series(COUNTY_NAMES, COUNTIES) + " County"
    return pd.DataFrame({"name": names, "state": "CT"})
