"""Draws in long format, with a row for each draw and contest, pivoted to a column for each contest."""

from collections.abc import Iterable

import pandas as pd

from bayeselo.data import cells
from bayeselo.data.sheets import Sheet, column_key
from bayeselo.electoral_map import ElectoralMap

DRAW_COLUMNS = ["draw", "sim_id", "sim", "simulation", "simulation_id", "draw_id", "iteration", "sample"]
CONTEST_COLUMNS = ["contest", "state", "race", "seat", "district", "state_abbrev", "state_name"]
SHARE_COLUMNS = ["dem_share", "share", "two_party_share", "vote_share", "value"]
KNOWN_COLUMNS = [*DRAW_COLUMNS, *CONTEST_COLUMNS, *SHARE_COLUMNS, "party", "chain"]


def has_long_columns(column_names: Iterable[object], map: ElectoralMap) -> bool:
    """Whether one of `column_names` holds the contests, and they are not themselves the contests of `map`."""
    names = [str(name) for name in column_names]
    contest_count = sum(bool(map.find(name)) for name in names)
    return contest_count < 2 and any(column_key(name) in CONTEST_COLUMNS for name in names)


def pivot_draws(sheet: Sheet, map: ElectoralMap, var_name: str) -> pd.DataFrame:
    """Return the Democratic two-party shares, with a row for each draw and a column for each contest.

    With a party column, the share is D / (D + R), and other parties' rows are ignored.
    """
    draw_key, contest_key = sheet.require(DRAW_COLUMNS), sheet.require(CONTEST_COLUMNS)
    share_key = sheet.require([var_name, *SHARE_COLUMNS])
    chain_key, party_key = sheet.column(["chain"]), sheet.column(["party"])

    contests = sheet.parse(contest_key, lambda cell: map.find(cell) or cell)
    parties = sheet.parse(party_key, cells.sponsor) if party_key else "D"
    chains = sheet.cells[chain_key] if chain_key else ""
    rows = pd.DataFrame({"chain": chains, "contest": contests, "party": parties})
    rows["draw"] = pd.factorize(sheet.cells[draw_key])[0]  # in the file's order
    rows["share"] = pd.to_numeric(sheet.cells[share_key].str.replace(",", "."), errors="coerce")
    rows = rows[rows["party"] != ""]
    if not (rows["party"] == "D").any():
        sheet.refuse("no row has the Democrat's share.")
    sheet.reject(rows["share"].isna(), share_key, "is missing, or is not a number from 0 to 1")
    is_repeat = rows.duplicated(["chain", "draw", "contest", "party"])
    sheet.reject(is_repeat, contest_key, "has a second share in the same draw. Keep one model, date and office")

    table = rows.pivot(index=["chain", "draw"], columns=["party", "contest"], values="share")
    shares = table["D"] / (table["D"] + table["R"]) if "R" in table else table["D"]
    return shares.reset_index(drop=chain_key is None)
