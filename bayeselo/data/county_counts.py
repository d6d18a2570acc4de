"""A feed's rows, added up to each county's successive counts."""

from typing import NamedTuple

import pandas as pd

from bayeselo.data.counties import STATE_OF_FIPS, UNDIVIDED
from bayeselo.data.feed_places import JACKSON, KANSAS_CITY
from bayeselo.data.feed_units import NAMESAKE, UNIT
from bayeselo.data.matchups import PARTIES

LINE = ["unit", "party", "line"]  # a later row replaces an earlier one that is equal in these
COUNT_COLUMNS = ["fips", "row", "time", "dem", "rep", "reporting"]
MAX_EXPANDED_ROWS = 1_000_000  # beyond this, a county's oldest counts are not rebuilt
TOTAL_TOLERANCE = 0.02  # of its parts' votes, by which an unlabelled total may differ from them


class CountyCounts(NamedTuple):
    """`counts` has the COUNT_COLUMNS, and a row for each update of each county, oldest first.

    `latest_rows` is the votes that each county's last count is made of, with `is_redundant` where a total repeats them.
    """

    counts: pd.DataFrame
    latest_rows: pd.DataFrame


def build_county_counts(votes: pd.DataFrame) -> CountyCounts:
    """Return every county's count after each of its updates. `votes` is some or all of a `Feed`'s."""
    votes = votes.sort_values(["time", "row"], kind="stable")
    votes["occurrence"] = votes.groupby([*LINE, "time"], dropna=False).cumcount()
    votes["update"] = votes.groupby(["fips", "time", "occurrence"], dropna=False).ngroup()
    updates = votes.groupby("update").agg(fips=("fips", "first"), row=("row", "min"), time=("time", "first"))

    lines = votes[["fips", *LINE]].drop_duplicates()
    updates = updates.groupby("fips").tail(max(2, MAX_EXPANDED_ROWS // max(len(lines), 1)))
    # A row for each update and each of its county's lines, with the latest votes that the line had by then.
    grid = updates["fips"].reset_index().merge(lines, on="fips").sort_values("update")
    by_update = votes.drop(columns="fips").sort_values("update")
    expanded = pd.merge_asof(grid, by_update, on="update", by=LINE).dropna(subset="row")
    expanded["is_redundant"] = _find_redundant_rows(expanded)

    counts = updates.join(_sum_votes(expanded[~expanded["is_redundant"]]))
    latest_updates = updates.index[~updates["fips"].duplicated(keep="last")]
    return CountyCounts(counts[COUNT_COLUMNS], expanded[expanded["update"].isin(latest_updates)])


def _find_redundant_rows(rows: pd.DataFrame) -> pd.Series:
    """Of a total and its parts, mark whichever has fewer votes; for voting methods first, and then for larger units."""
    is_redundant = pd.Series(False, rows.index)
    for depth in reversed(range(1, len(UNIT))):
        labels = rows[UNIT[depth]]
        if labels.nunique() < 2:
            continue
        parents = rows.groupby(["update", *UNIT[1:depth]]).ngroup()
        votes = rows["votes"].mask(is_redundant)

        is_total = labels == "total"
        if UNIT[depth] != "piece":  # a county's own piece is blank, and holds no other
            is_blank = labels.isin(["", NAMESAKE]) & ((rows["precinct"] == "") | (UNIT[depth] != "town"))
            has_total = is_total.groupby(parents).transform("any")
            is_total |= ~has_total & _find_unlabelled_totals(is_blank, votes, parents)
        total = votes.where(is_total).groupby(parents).transform("sum")
        parts = votes.mask(is_total).groupby(parents).transform("sum")
        is_redundant |= is_total.groupby(parents).transform("any") & (is_total != (total >= parts))
    return is_redundant


def _find_unlabelled_totals(is_blank: pd.Series, votes: pd.Series, parents: pd.Series) -> pd.Series:
    """Mark the rows that have no label and as many votes as the other rows of their parent."""
    own = votes.where(is_blank).groupby(parents).transform("sum")
    others = votes.mask(is_blank).groupby(parents).transform("sum")
    return is_blank & ((own / others - 1).abs() <= TOTAL_TOLERANCE)


def _sum_votes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `dem`, `rep` and `reporting` by update. A party that has no figure is missing."""
    by_party = {party: rows["votes"].where(rows["party"] == party) for party in PARTIES}
    # A unit's votes over its fraction counted is the vote that it expects.
    expected = rows["votes"] / rows.groupby(["update", "unit"])["reporting"].transform("max")
    sums = pd.DataFrame({**by_party, "expected": expected}).groupby(rows["update"]).sum(min_count=1)
    reporting = (sums[list(PARTIES)].sum(axis=1) / sums["expected"]).round(10)
    return sums.assign(reporting=reporting.mask(_find_incomplete_updates(rows)))


def _find_incomplete_updates(rows: pd.DataFrame) -> pd.Series:
    """By update: whether some of its county does not say how much it has counted, or is not in the file."""
    units = rows.groupby(["update", *UNIT]).agg(votes=("votes", "sum"), reporting=("reporting", "max")).reset_index()
    updates = units["update"]
    is_area = units["mode"] == ""  # a voting method may well have no votes
    is_unknown = units["reporting"].isna() | ((units["votes"] == 0) & (is_area | (units["reporting"] < 1)))
    is_unknown |= (units["fips"] == JACKSON) & (units["piece"] == KANSAS_CITY).groupby(updates).transform("all")
    expected_piece_count = units["fips"].str[:2].map(STATE_OF_FIPS).map(UNDIVIDED).astype(float)
    piece_count = units["piece"].groupby(updates).transform("nunique")
    is_unknown |= (units["piece"] != "total") & (piece_count < expected_piece_count)
    return is_unknown.groupby(updates).any()
