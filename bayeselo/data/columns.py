"""Columns that are known by what they hold, since heads such as Type, Race and Slug can mean anything."""

import re

import pandas as pd

from bayeselo.data import cells
from bayeselo.data.contests import find_place
from bayeselo.data.layouts import FREE_TEXT, HEADS, VAGUE_STATE_HEADS
from bayeselo.data.reading import Reading
from bayeselo.data.sheets import is_blank

ROWS_LOOKED_AT = 200
VERSUS = re.compile(r"\w\)? (?:vs?\.?|versus) \w|\w-vs?-\w", re.IGNORECASE)
PAIR = re.compile(r"([^\W\d]+) ?[-–/] ?([^\W\d]+)")


def find_by_content(reading: Reading, surnames: set[str]) -> None:
    """Settle the state, population and match-up columns. `surnames` are the nominees', where known."""
    sheet = reading.sheet
    reading.by_content["state"] = _state_column(reading)
    spread = sheet.cells.iloc[:: len(sheet.cells) // ROWS_LOOKED_AT + 1]
    taken = {reading.column(name) for name in ("state", "pollster", "candidate")}
    filled = {
        key: [cell for cell in spread[key].tolist() if not is_blank(cell)]
        for key in sheet.heads
        if key not in taken and not FREE_TEXT.intersection(key.split("_"))
    }
    if not reading.column("population"):
        population = next((key for key, found in filled.items() if _are_populations(found)), None)
        reading.by_content["population"] = population
        others = (key for head in HEADS["sample_size"] if (key := sheet.column([head])) and key != population)
        if population and population == reading.column("sample_size"):
            reading.by_content["sample_size"] = next(others, None)
    if not reading.column("matchup") and "matchup" not in reading.layout.heads:
        matchups = (key for key, found in filled.items() if _are_matchups(found, surnames))
        reading.by_content["matchup"] = next(matchups, None)


def _state_column(reading: Reading) -> str | None:
    """A vague head counts only if some cell under it is a place."""
    sheet = reading.sheet
    vague = (key for head in VAGUE_STATE_HEADS if (key := sheet.column([head])))
    plain = sheet.column(head for head in HEADS["state"] if head not in VAGUE_STATE_HEADS)
    return plain or next((key for key in vague if _has_a_place(sheet.cells[key])), None)


def _has_a_place(column: pd.Series) -> bool:
    return any(map(find_place, column.unique()))


def _are_populations(found: list[str]) -> bool:
    # A column of nothing but "A" is more likely a grade.
    known = [people for cell in found if (people := cells.population(cell)) in cells.POPULATIONS]
    return 2 * len(known) > len(found) and not {"lv", "rv"}.isdisjoint(known)


def _are_matchups(found: list[str], surnames: set[str]) -> bool:
    pairs = [set(pair.groups()) for cell in found if (pair := PAIR.fullmatch(cell.casefold()))]
    versus = sum(bool(VERSUS.search(cell)) for cell in found)
    if surnames and not any(surname in cell.casefold() for cell in found for surname in surnames):
        return False
    return 2 * (versus + len(pairs) * (surnames in pairs)) > len(found)
