"""Which rows of an approval file are of the president's overall approval, among the whole nation."""

import re
from collections.abc import Callable

from bayeselo.data import cells
from bayeselo.data.contests import NATION, find_place
from bayeselo.data.history import packaged_history
from bayeselo.data.layouts import HEADS
from bayeselo.data.names import could_be, surname_of, words_of
from bayeselo.data.sheets import Sheet, is_blank
from bayeselo.wording import counted

GEOGRAPHY_COLUMNS = ["state", "state_name", "state_code", "state_id", "geography", "location", "region"]
SUBGROUP_COLUMNS = [*HEADS["subgroup"], "party", "party_id", "party_affiliation", "respondent_party", "group"]
SUBGROUP_COLUMNS += ["gender", "sex", "age", "age_group", "race", "ethnicity", "education"]
PERSON_COLUMNS = ["politician", "president"]
SUBJECT_COLUMNS = ["subject", "person", "issue", "topic"]
# A subject that has only these words, besides the president's name, is the president's approval as a whole.
OVERALL_WORDS = {"overall", "general", "all", "total", "topline", "job", "approval", "rating", "performance"}
OVERALL_WORDS |= {"president", "presidential", "potus", "the", "us", "u", "s", "as"}
OVERALL_WORDS |= {"first", "second", "1", "2", "term"}


def select_overall_rows(sheet: Sheet, cycle: int) -> tuple[Sheet, list[str], set[str | None]]:
    """Return the rows to pool, a note for each kind of row that is left out, and the keys of the columns read.

    Raises:
        BayeseloError: If a column leaves no row.
    """
    president = _get_president(cycle)
    filters: list[tuple[list[str], Callable[[str], bool], str]] = [
        (GEOGRAPHY_COLUMNS, _is_national, "national"),
        (
            SUBGROUP_COLUMNS,
            lambda cell: cells.is_whole_sample(cell) or _is_overall(cell, president),
            "of all adults or voters",
        ),
        (HEADS["population"], _is_whole_population, "of all adults or voters"),
        (PERSON_COLUMNS, lambda cell: _names_president(cell, president), f"of {president}"),
        (["poll_type"], lambda cell: "favo" not in cell.casefold(), "of approval"),
        (SUBJECT_COLUMNS, lambda cell: _is_overall(cell, president), f"of {president}'s overall approval"),
    ]
    notes: list[str] = []
    read_keys: set[str | None] = set()
    for column_names, is_kept, description in filters:
        for key in filter(None, (sheet.column([name]) for name in column_names)):
            read_keys.add(key)
            kept = sheet.parse(key, is_kept).astype(bool)
            if key == "party" and sheet.cells[key].nunique() == 1 and sheet.column(PERSON_COLUMNS):
                continue  # it is the president's own party
            examples = ", ".join(sheet.cells.loc[~kept, key].unique()[:3])
            if not kept.any():
                sheet.refuse(f"no row is {description}: the column {sheet.heads[key]!r} has {examples}.")
            if not kept.all():
                rows = counted((~kept).sum(), "row that is", "rows that are")
                notes.append(f"{sheet.name}: left out {rows} not {description} ({sheet.heads[key]}: {examples})")
            sheet = sheet.only(kept)
    return sheet, notes, read_keys


def _get_president(cycle: int) -> str:
    """Return the name of the winner of the election before `cycle`."""
    history = packaged_history()
    party = "dem" if history.national.at[cycle, "incumbent_party"] > 0 else "rep"
    return history.elections.at[cycle - 4, party]


def _is_national(cell: str) -> bool:
    return cells.is_whole_sample(cell) or find_place(cell) == NATION


def _is_whole_population(cell: str) -> bool:
    """Accept "LV" and "Likely voters (national)", but not "lv-r", "Adults 18-29" or "Women"."""
    is_subgroup = cells.SUBGROUP.search(cell) or re.search(r"\d\d ?[-–] ?\d|[2-9]\d\+", cell)
    is_known = cells.population(cell) in cells.POPULATIONS or cells.mode(cell) in cells.MODES.values()
    return cells.is_whole_sample(cell) or (is_known and not is_subgroup)


def _names_president(cell: str, president: str) -> bool:
    """Accept "G.W. Bush" and "Trump (2nd term)"."""
    return is_blank(cell) or surname_of(president) in words_of(cell)


def _is_overall(cell: str, president: str) -> bool:
    """Accept "Overall", "Job approval" and the president's name, but not "Congress" or "Trump: prices"."""
    words = [word for word in words_of(cell) if word not in OVERALL_WORDS]
    if is_blank(cell) or not words:
        return True
    return could_be(" ".join(words), president)
