"""Which polls a forecast sees: those public by its date, each counted once."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayeselo.data.firms import partner_stems, usual_names
from bayeselo.data.slates import MATCHUP, Slates, of_others

BEST_POPULATION = {"lv": 0, "v": 1, "rv": 2, "": 3}
POLL = ["state", "pollster", "end_date", "start_date"]
SAMPLE = [*POLL, "population"]  # the people who answered
SAME_SURVEY = "another match-up in the same survey"
ANSWER = ["sample_size", "dem", "rep"]
# A field period this long, and this many times the firm's usual one, may have a mistyped month.
ODD_LENGTH, ODD_RATIO = pd.Timedelta(days=28), 4


def known_by(table: pd.DataFrame, as_of: pd.Timestamp) -> pd.Series:
    return (table["end_date"] <= as_of) & ~(table["published"] > as_of)


class Selection(NamedTuple):
    """Both tables are in an order that does not depend on the input's."""

    polls: pd.DataFrame  # a row for each survey
    matchups: pd.DataFrame  # a row for each match-up that those surveys asked
    dropped: Counter[str]


def select_polls(table: pd.DataFrame, slates: Slates) -> Selection:
    steps = {
        "another question, population or copy of the same poll": _one_row_a_poll,
        SAME_SURVEY: lambda rows: _one_matchup_a_survey(rows, slates),
        "the same poll under another name": _without_partners_copies,
        "the same poll in another file": _without_renamed_copies,
        "overlaps a later poll by the same pollster": _without_overlaps,
    }
    tables = [table]
    for step in steps.values():
        tables.append(step(tables[-1]).reset_index(drop=True) if len(table) else table)
    dropped = Counter({reason: len(tables[at]) - len(tables[at + 1]) for at, reason in enumerate(steps)})
    order = [*POLL, *ANSWER, "population", *MATCHUP]
    polls, asked = (each.drop(columns="file").sort_values(order, ignore_index=True) for each in (tables[-1], tables[1]))
    return Selection(polls, asked.merge(polls[SAMPLE].drop_duplicates()), +dropped)


def _one_row_a_poll(table: pd.DataFrame) -> pd.DataFrame:
    """Nothing shows that two rows without a firm are one poll, unless they are the same."""
    named = table["pollster"] != ""
    unnamed = table[~named].sort_values(["file", "published", "mode", "partisan"])
    unnamed = unnamed.drop_duplicates([*SAMPLE, *ANSWER, *MATCHUP])
    return pd.concat([_merged_questions(table[named]), unnamed]) if named.any() else unnamed


def _merged_questions(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the population nearest to the electorate, and average its questions."""
    table = table.assign(pollster=table["pollster"].map(usual_names(table["pollster"].unique())))
    table = table.reset_index(drop=True)
    rank = table["population"].map(BEST_POPULATION).fillna(len(BEST_POPULATION))
    table = table[rank == rank.groupby([table[key] for key in (*POLL, *MATCHUP)]).transform("min")]
    answer = [*POLL, *MATCHUP, "dem", "rep"]
    # A question that is listed twice must not weigh double in the mean.
    table = table.sort_values(answer).assign(again=lambda rows: rows.duplicated(answer))
    table.loc[table["again"], ["dem", "rep"]] = np.nan
    rules = {"sample_size": "max", "dem": "mean", "rep": "mean", "population": "max", "mode": "max", "partisan": "max"}
    merged = table.groupby([*POLL, *MATCHUP], as_index=False).agg({**rules, "published": "min", "file": "min"})
    return merged[table.columns.drop("again")].round({"dem": 4, "rep": 4})


def _one_matchup_a_survey(table: pd.DataFrame, slates: Slates) -> pd.DataFrame:
    """A survey is one sample, so one match-up stands for it: the nominees', or else the one that is most polled."""
    matchups = table.groupby(MATCHUP)
    if matchups.ngroups == 1:
        return table
    ranks = pd.DataFrame({"other": of_others(table, slates), "rare": -matchups["dem"].transform("size")})
    rank = ranks.assign(name=matchups.ngroup()).groupby(["other", "rare", "name"]).ngroup()
    return table[rank == rank.groupby([table[key] for key in POLL]).transform("min")]


def _without_partners_copies(table: pd.DataFrame) -> pd.DataFrame:
    """Different firms do get the same figures on the same days, so the names too must have something in common."""
    same = ["state", "start_date", "end_date", *ANSWER]
    twins = table[table.duplicated(same, keep=False) & (table["pollster"] != "")].sort_values(["file", "pollster"])
    partners = twins.assign(partner=twins["pollster"].astype(object).map(partner_stems)).explode("partner")
    return table.drop(index=partners.index[partners.duplicated([*same, "partner"])].unique())


def _without_renamed_copies(table: pd.DataFrame) -> pd.DataFrame:
    """Publishers name a firm differently, but agree on a poll's place, dates and size, and nearly on its result."""
    if table["file"].nunique() == 1:
        return table
    first = table.sort_values("file").groupby(["state", "start_date", "end_date", "sample_size", *MATCHUP])
    original = first[["file", "dem", "rep"]].transform("first").reindex(table.index)
    alike = (table[["dem", "rep"]] - original[["dem", "rep"]]).abs().max(axis=1) <= 2
    return table[~(alike & (table["file"] != original["file"]))]


def _without_overlaps(table: pd.DataFrame) -> pd.DataFrame:
    """Going back from a firm's latest poll of a place, keep those that share no field day."""
    table = table.sort_values(POLL, ascending=False)
    length = table["end_date"] - table["start_date"]
    usual = length.groupby([table["state"], table["pollster"]]).transform("quantile", 0.5, interpolation="lower")
    odd = (length > ODD_LENGTH) & (length > ODD_RATIO * (usual + pd.Timedelta(days=1)))
    periods = table.assign(start_date=table["start_date"].mask(odd, table["end_date"] - usual))
    earliest: dict[tuple[str, str], pd.Timestamp] = {}
    keep = []
    for state, pollster, end, start in zip(*(periods[key].tolist() for key in POLL), strict=True):
        keep.append(not pollster or end < earliest.get((state, pollster), pd.Timestamp.max))
        if keep[-1]:
            earliest[state, pollster] = start
    return table[keep]
