"""Copies of one poll that disagree between files."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from bayeselo.data.firms import usual_names
from bayeselo.data.slates import MATCHUP, Slates
from bayeselo.errors import BayeseloError

CONFLICTING_COPY = "a copy that conflicts with a later one"
SURVEY = ["state", "pollster", "end_date"]  # a file may lack start dates
ROUNDING = 0.51  # points, by which two publishers' figures for one share can differ
MIN_MIRRORED_POLLS, MIN_MIRRORED_FRACTION = 3, 0.9


def describe_poll(poll: pd.Series) -> str:
    """Return "Alder (PA, to 2028-10-28)"."""
    return f"{poll['pollster']} ({poll['state']}, to {poll['end_date']:%Y-%m-%d})"


def resolve_conflicts(table: pd.DataFrame, file_names: Sequence[str], slates: Slates) -> tuple[pd.Series, list[str]]:
    """Return, for each row of `table` that a later file contradicts, the day that did; and describe each conflict.

    Two files conflict on a poll if each has a question of it that the other lacks.

    Raises:
        BayeseloError: If the polls that two files share have their parties swapped throughout.
    """
    superseded_on = pd.Series(pd.NaT, table.index, "datetime64[ns]")
    if len(file_names) < 2:
        return superseded_on.dropna(), []
    rows = table.assign(pollster=table["pollster"].map(usual_names(table["pollster"].unique())), row=table.index)
    for slate, column in zip(slates, MATCHUP, strict=True):  # a poll that names nobody is of the nominee
        rows[column] = rows[column].mask(slate.is_nominee(rows[column]), "")
    descriptions = []
    for earlier, later in combinations(range(len(file_names)), 2):
        earlier_rows, later_rows = rows[rows["file"] == earlier], rows[rows["file"] == later]
        _refuse_mirrored(earlier_rows, later_rows, file_names[earlier], file_names[later])
        conflicts = _find_conflicts(earlier_rows, later_rows)
        descriptions += [
            f"{describe_poll(pair)} is {pair['dem']:g}–{pair['rep']:g} in {file_names[earlier]}, and "
            f"{pair['dem_later']:g}–{pair['rep_later']:g} in {file_names[later]}"
            for _, pair in conflicts.drop_duplicates([*SURVEY, *MATCHUP]).iterrows()
        ]
        public_dates = conflicts["published_later"].fillna(conflicts["end_date"])
        superseded_on = superseded_on.fillna(public_dates.groupby(conflicts["row"]).min())
        rows = rows.drop(index=conflicts["row"].unique())
    return superseded_on.dropna(), descriptions


def _pair_rows(earlier: pd.DataFrame, later: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return each pair of rows of one sample, with whether their shares are equal, and whether they are swapped."""
    pairs = earlier.merge(later, on=[*keys, *MATCHUP], suffixes=("", "_later"))
    has_blank_population = (pairs["population"] == "") | (pairs["population_later"] == "")
    pairs = pairs[has_blank_population | (pairs["population"] == pairs["population_later"])]

    def compare_shares(dem_column: str, rep_column: str) -> pd.Series:
        dem_differences, rep_differences = pairs["dem"] - pairs[dem_column], pairs["rep"] - pairs[rep_column]
        return (dem_differences.abs() <= ROUNDING) & (rep_differences.abs() <= ROUNDING)

    return pairs.assign(
        is_equal=compare_shares("dem_later", "rep_later"), is_swapped=compare_shares("rep_later", "dem_later")
    )


def _find_conflicts(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs in which neither row has an equal in the other file."""
    pairs = _pair_rows(earlier[earlier["pollster"] != ""], later, SURVEY)
    earlier_is_matched = pairs.groupby("row")["is_equal"].transform("any")
    later_is_matched = pairs.groupby("row_later")["is_equal"].transform("any")
    return pairs[~(earlier_is_matched | later_is_matched)]


def _refuse_mirrored(earlier: pd.DataFrame, later: pd.DataFrame, earlier_name: str, later_name: str) -> None:
    """Publishers name a firm differently, so polls are here matched by their size too."""
    pairs = pd.concat([_pair_rows(earlier, later, keys) for keys in (SURVEY, ["state", "end_date", "sample_size"])])
    pairs = pairs[~(pairs["is_equal"] & pairs["is_swapped"])]  # a tie shows nothing
    is_swapped = pairs.groupby("row_later")["is_swapped"].any()
    if is_swapped.sum() >= MIN_MIRRORED_POLLS and is_swapped.mean() >= MIN_MIRRORED_FRACTION:
        raise BayeseloError(
            f"{earlier_name} and {later_name} share {is_swapped.sum():,} polls in which dem and rep are swapped. "
            "One of the files has the parties the wrong way round: correct it, or leave it out."
        )
