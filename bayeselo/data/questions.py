"""Choosing among the rows that one file has for one survey, before they are averaged."""

import pandas as pd

from bayeselo.data.cells import TRUE_WORDS
from bayeselo.data.conflicts import CONFLICTING_COPY, describe_poll
from bayeselo.data.layouts import HEADS, SURVEY_WORDS
from bayeselo.data.reading import Reading
from bayeselo.data.selection import ANSWER, SAMPLE
from bayeselo.data.slates import MATCHUP
from bayeselo.data.unread_columns import refuse_distinguishing_columns

FINAL_ROUND = 100
# Words in the names of columns that tell a survey's questions on one race apart, by their candidates or otherwise.
MATCHUP_WORDS = {"matchup", "candidate", "name", "answer", "hypothetical"}
QUESTION_WORDS = MATCHUP_WORDS | {"question", "multiversions", "version", "ballot", "field", "leaners", "third"}
# Two rows are also different questions if they differ in a column with one of these.
DETAIL_WORDS = {"note", "notes", "other", "others", "undecided"}
# The fields whose differences within a survey are understood.
UNDERSTOOD_FIELDS = [name for name in HEADS if name not in ("kind", "subject")]
# In points of lead: between two wordings of one question, and between two rows that nothing else tells apart.
MAX_WORDING_DIFFERENCE, MAX_COPY_DIFFERENCE, MAX_MIRRORED_DIFFERENCE = 20, 10, 4


def select_questions(reading: Reading, table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `table`, a tidy table indexed by the file's rows, that may be averaged within their survey."""
    table = _keep_last_rounds(reading, table)
    distinct = table.drop_duplicates([*SAMPLE, *MATCHUP, *ANSWER])
    surveys = distinct.groupby([*SAMPLE, *MATCHUP]).ngroup()
    read_keys = set(map(reading.column, UNDERSTOOD_FIELDS))
    refuse_distinguishing_columns(reading.sheet, surveys, read_keys, "pooled", SURVEY_WORDS | QUESTION_WORDS)
    leads = (distinct["dem"] - distinct["rep"]).groupby(surveys.to_numpy())
    are_far_apart = (leads.transform("max") - leads.transform("min") > MAX_WORDING_DIFFERENCE).to_numpy()
    refuse_distinguishing_columns(
        reading.sheet, surveys[are_far_apart], read_keys, "pooled", SURVEY_WORDS | MATCHUP_WORDS
    )
    return _keep_last_copies(reading, table)


def _keep_last_rounds(reading: Reading, table: pd.DataFrame) -> pd.DataFrame:
    """Of a ranked-choice poll, keep the last round that has both sides. A head-to-head ranks above a first round."""
    labels = reading.text("round").str.casefold().replace({"first": "1", "second": "2", "third": "3"})
    rounds = labels.str.extract(r"(\d+)")[0].astype(float)
    is_reallocated = reading.text("reallocated").str.casefold().isin(TRUE_WORDS)
    is_final = reading.text("final_round").str.casefold().isin(TRUE_WORDS) | labels.str.contains("final|last")
    ranks = rounds.fillna(1.5 + is_reallocated).mask(is_final, FINAL_ROUND)
    ranks = ranks.loc[table.index].to_numpy()
    surveys = table.groupby([*SAMPLE, *MATCHUP]).ngroup().to_numpy()
    is_last = ranks == pd.Series(ranks).groupby(surveys).transform("max").to_numpy()
    reading.dropped["an earlier round of a ranked-choice count"] += int((~is_last).sum())
    return table[is_last]


def _keep_last_copies(reading: Reading, table: pd.DataFrame) -> pd.DataFrame:
    """Rows that are equal but for far different shares are conflicting copies, of which the last stands."""
    rows = table[table["pollster"] != ""]
    question_keys = [key for key in reading.sheet.heads if (QUESTION_WORDS | DETAIL_WORDS) & set(key.split("_"))]
    labels = [reading.sheet.cells.loc[rows.index, key].to_numpy() for key in question_keys]
    copies = rows.groupby([*SAMPLE, *MATCHUP, "sample_size", *labels])
    last_dem, last_rep = copies["dem"].transform("last"), copies["rep"].transform("last")
    lead_changes = ((rows["dem"] - rows["rep"]) - (last_dem - last_rep)).abs()
    is_mirrored = (rows["dem"] == last_rep) & (rows["rep"] == last_dem) & (lead_changes > MAX_MIRRORED_DIFFERENCE)
    is_conflicting = is_mirrored | (lead_changes > MAX_COPY_DIFFERENCE)
    for row, poll in rows.assign(last_dem=last_dem, last_rep=last_rep)[is_conflicting].iterrows():
        reading.conflicts.append(
            f"{describe_poll(poll)} is {poll['dem']:g}–{poll['rep']:g} in {reading.sheet.describe_row(row)} of "
            f"{reading.sheet.name}, and {poll['last_dem']:g}–{poll['last_rep']:g} further down"
        )
    reading.dropped[CONFLICTING_COPY] += int(is_conflicting.sum())
    return table.drop(index=rows.index[is_conflicting])
