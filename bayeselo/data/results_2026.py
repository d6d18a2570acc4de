"""The uncertified House and Senate results of 2026, from two public sources that check each other."""

import json
from functools import cache

import pandas as pd

from bayeselo.data.downloads import fetch

VOTES_FILE = "2026/civicapi_house_senate_results_asof_1204.json"
MARGINS_FILE = "2026/wikipedia_house_senate_margins_asof_1228.csv"
MAX_MARGIN_DIFFERENCE = 0.5  # points


@cache
def load_candidate_votes() -> pd.DataFrame:
    """Return a row for each candidate: `chamber`, `contest`, `name`, `party`, `votes` and `winner`.

    `contest` is a state's code in the Senate, and such as PA-07 in the House. Rows are in descending order of votes.
    """
    races = json.loads(fetch(VOTES_FILE).read_bytes())["races"]
    table = pd.json_normalize(races, "candidates", ["chamber", "model_code"])
    table["contest"] = table["model_code"].str.removesuffix("-SEN")
    table["name"] = table["name"].str.split().str.join(" ")
    table = table.sort_values("votes", ascending=False, kind="stable", ignore_index=True)
    return table[["chamber", "contest", "name", "party", "votes", "winner"]]


def load_party_votes(chamber: str) -> pd.DataFrame:
    """Return `dem_votes`, `rep_votes` and `total_votes` by contest, for each party's leading candidate.

    Where the later source's two-party margin differs by over MAX_MARGIN_DIFFERENCE, the two parties' votes are
    divided by that margin.

    Args:
        chamber: "house" or "senate".
    """
    candidates = load_candidate_votes().query("chamber == @chamber")
    by_party = candidates.pivot_table("votes", "contest", "party", "max", fill_value=0)
    two_party_votes = by_party["D"] + by_party["R"]
    counted_margin = 100 * (by_party["D"] - by_party["R"]) / two_party_votes

    margins = pd.read_csv(fetch(MARGINS_FILE)).query("chamber == @chamber")
    later_margin = margins.set_index("id")["margin"].reindex(by_party.index)
    is_outdated = (later_margin - counted_margin).abs() > MAX_MARGIN_DIFFERENCE
    is_outdated &= (by_party["D"] > 0) & (by_party["R"] > 0)
    later_dem_votes = (two_party_votes * (0.5 + later_margin / 200)).round()
    dem_votes = by_party["D"].mask(is_outdated, later_dem_votes)

    total_votes = candidates.groupby("contest")["votes"].sum()
    columns = {"dem_votes": dem_votes, "rep_votes": two_party_votes - dem_votes, "total_votes": total_votes}
    return pd.DataFrame(columns).astype(int)
