"""Reading users' county files: past results, and regressors."""

import re

import pandas as pd

from bayeselo.data import cells
from bayeselo.data.counties import STATE_OF_FIPS
from bayeselo.data.inputs import Inputs
from bayeselo.data.sheets import Sheet, Source, read_sheet

HEADS = {
    "fips": ["fips", "county_fips", "fips_code", "geoid"],
    "dem": ["dem", "votes_dem", "dem_votes", "democrat"],
    "rep": ["rep", "votes_gop", "votes_rep", "rep_votes", "gop", "republican"],
    "cycle": ["cycle", "year"],
}
REGRESSORS = ["income_change", "unemployment", "congress", "approval"]
MOST_VOTES = 20_000_000


def _open(source: Source) -> Sheet:
    return read_sheet(source, [*(head for heads in HEADS.values() for head in heads), *REGRESSORS], "fips, dem and rep")


def county_code(cell: str) -> str:
    """Spreadsheets drop the leading zero, and may add separators."""
    digits = re.fullmatch(r"'?(\d{1,2})[,. ]?(\d{3})(?:[.,]0{1,2})?", cell)
    if not digits or digits[1].zfill(2) not in STATE_OF_FIPS:
        raise ValueError("is not a county's FIPS code")
    return digits[1].zfill(2) + digits[2]


def vote_count(cell: str) -> float:
    value = cells.count(cell)
    if not (value <= MOST_VOTES and value.is_integer()):
        raise ValueError("is not a count of votes")
    return value


def _year(cell: str) -> int:
    year = cells.count(cell)
    if not (1868 <= year <= 2028 and year % 4 == 0):
        raise ValueError("is not a presidential election year")
    return int(year)


def _columns(sheet: Sheet, names: list[str]) -> pd.DataFrame:
    parsers = {
        "fips": (county_code, str),
        "cycle": (_year, int),
        "dem": (vote_count, float),
        "rep": (vote_count, float),
    }
    table = pd.DataFrame({name: sheet.parse(sheet.require(HEADS[name]), parsers[name][0]) for name in names})
    return table.astype({name: parsers[name][1] for name in names})


def _by_cycle(sheet: Sheet, names: list[str]) -> pd.DataFrame:
    table = _columns(sheet, ["cycle", "fips", *names])
    sheet.reject(table.duplicated(["cycle", "fips"]), sheet.require(HEADS["fips"]), "is given twice for one cycle")
    return table


def read_results(source: Source) -> tuple[pd.DataFrame, Inputs]:
    """Past results: cycle, fips, dem, rep."""
    sheet = _open(source)
    table = _by_cycle(sheet, ["dem", "rep"])
    return table.assign(name=table["fips"]), Inputs.of_table("results", source, sheet)


def read_regressors(source: Source) -> tuple[pd.DataFrame, Inputs]:
    """cycle, fips, and any of the regressors."""
    sheet = _open(source)
    given = {name: sheet.parse(key, cells.number).astype(float) for name in REGRESSORS if (key := sheet.column([name]))}
    if not given:
        sheet.refuse(f"there is no column for any of the regressors {', '.join(REGRESSORS)}.")
    return _by_cycle(sheet, []).assign(**given), Inputs.of_table("regressors", source, sheet)
