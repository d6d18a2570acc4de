"""Dropping the rows that are not general-election polls for the office that is wanted."""

import re

import pandas as pd

from bayeselo.data import cells, layouts
from bayeselo.data.reading import PRESIDENT, SENATE, Reading
from bayeselo.data.sheets import column_key
from bayeselo.electoral_map import NATION


def offices_of(reading: Reading) -> pd.Series:
    """For each row: PRESIDENT, SENATE, which the generic ballot counts as, "other", or a blank if it does not say."""
    if not reading.column("office"):
        reading.by_content["office"] = _office_column(reading)
    offices = reading.text("office")
    generic = offices.str.contains("generic", case=False)
    generic |= offices.str.contains("house|congress", case=False) & reading.text("state").str.upper().isin(["", NATION])
    senate = generic | offices.str.contains(r"(?<!state )\bsen", case=False)
    found = offices.mask(offices != "", "other").mask(senate, SENATE)
    return found.mask(offices.str.contains(r"(?<!re)pres|potus", case=False), PRESIDENT)


def _office_column(reading: Reading) -> str | None:
    """A vague head counts only if every cell under it is an office."""
    sheet, pattern = reading.sheet, r"(u\.? ?s\.? )?(president(ial)?|senate|house|governor|generic( ballot)?)"
    keys = (key for head in ("race", "contest", "election", "type") if (key := sheet.column([head])))
    return next((key for key in keys if sheet.cells[key].str.fullmatch(pattern, case=False).all()), None)


def drop_other_offices(reading: Reading) -> None:
    offices, labels = offices_of(reading), reading.text("office")
    # The cells of a row that overflows may be under the wrong columns. It is rejected later, and by name.
    is_aligned = ~offices.index.isin(reading.sheet.overflowing)
    other = ~offices.isin(["", reading.office]) & is_aligned
    if other.all():
        known = offices[offices != "other"]
        advice = (
            f"Pass --office {known.mode()[0]}" if len(known) else "bayeselo forecasts the presidency and the Senate"
        )
        reading.sheet.refuse(f"these are {labels.mode()[0]} polls. {advice}.")
    reading.drop(other, "another office")
    stage = reading.text("stage").str.casefold()
    reading.drop(stage.str.fullmatch("(general )?run-?off"), "a run-off")
    in_november = stage.str.contains("general|^$" + "|jungle|special$" * (reading.office == SENATE))
    is_primary = ~in_november | labels.str.contains("-P$|(?i:primary)")
    reading.drop(is_primary & ~is_primary.index.isin(reading.sheet.overflowing), "a primary")


def stated_cycles(reading: Reading) -> pd.Series:
    return reading.text("cycle").str.replace(r"[ ,.]", "", regex=True).str[:4]


def drop_other_rows(reading: Reading, cycle: int) -> None:
    reading.drop_earlier_generic_ballot(stated_cycles(reading) == str(cycle - 2))
    reading.drop(~stated_cycles(reading).isin(["", str(cycle)]), f"a cycle other than {cycle}")
    subgroup = ~reading.text("subgroup").map(cells.is_whole_sample).astype(bool)
    subgroup |= reading.text("population").map(lambda cell: bool(cells.SUBGROUP.search(cell))).astype(bool)
    reading.drop(subgroup, "a subgroup of voters")
    reading.drop(summaries(reading), "an average or a result, not a poll")


def summaries(reading: Reading) -> pd.Series:
    """Which rows are averages or results. The label is usually where the firm would be."""
    firms = reading.text("pollster")
    found = firms.isin([name for name in firms.unique() if _names_no_firm(name)])
    for name in ("kind", "state", "dates", "start_date", "end_date", "sample_size"):
        found |= reading.text(name).str.fullmatch(layouts.SUMMARY_LABEL, case=False)
    return found | (reading.text("aggregator") != "")


def _names_no_firm(name: str) -> bool:
    """A label such as "Election 2016" names none, but "Cooperative Election Study" and "Research 2000" do."""
    text = column_key(name).replace("_", " ")
    words = set(re.findall(r"[^\W\d]+", text)) - layouts.FILLER_WORDS
    if re.search(layouts.NOT_A_POLL, text) or text.replace(" ", "") in layouts.AGGREGATORS:
        return True
    return bool(words) and words <= layouts.RESULT_WORDS
