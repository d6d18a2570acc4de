"""Rebuild Connecticut's 2020 votes in each overlap of a county and a planning region.

The precinct results are OpenElections', and the towns' regions are from the CTData Collaborative.
"""

import pandas as pd

from bayeselo.data.contests import TABLES
from bayeselo.data.downloads import fetch

TICKETS = {"Biden and Harris": "dem", "Trump and Pence": "rep"}

towns = pd.read_csv(fetch("geo/ct_town_to_planning_region.csv"), dtype=str).set_index("town_name")
towns = pd.DataFrame(
    {"county": towns["town_fips_2020"].str.zfill(10).str[:5], "region": towns["ce_fips_2022"].str.zfill(5)}
)
# The file's header is shifted: `district` holds the town, and `town` the votes.
rows = pd.read_csv(fetch("results/ct_2020_general_precinct.csv"), dtype=str).query("office == 'President'")
rows = rows.assign(party=rows["candidate"].map(TICKETS)).dropna(subset="party").astype({"town": int})
overlaps = rows.join(towns, on="district").pivot_table("town", ["county", "region"], "party", "sum")
overlaps.to_csv(TABLES / "connecticut.csv", lineterminator="\n")
