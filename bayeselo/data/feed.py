"""Reading a feed of returns into one row for each party's votes. A row that cannot be read is set aside."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bayeselo.data import county_tables
from bayeselo.data.county_tables import vote_count
from bayeselo.data.feed_columns import (
    HEADS,
    MOST_REPORTING,
    counts_precincts,
    figure_counted,
    fractions_counted,
    party_of,
    vote_columns,
)
from bayeselo.data.feed_places import Directory
from bayeselo.data.feed_rows import SET_ASIDE, USED, FeedRows, describe_dropped
from bayeselo.data.feed_times import parse_time
from bayeselo.data.feed_units import read_units
from bayeselo.data.inputs import Inputs
from bayeselo.data.matchups import PARTIES, surname_of
from bayeselo.data.sheets import Source, is_blank, read_sheet
from bayeselo.data.unread_columns import refuse_distinguishing_columns

FLAG_COLUMNS = ["row", "time", "unit", "fips", "place", "action", "reason"]
# Words in the names of columns that describe a count's progress or outcome, and not whose votes it has.
STATUS_WORDS = {"status", "complete", "reported", "reporting", "lastupdated", "writein"}
STATUS_WORDS |= {"winner", "leader", "lead", "margin", "called", "call"}
# Words in the names of columns that may divide a county's units into kinds which overlap. Other columns describe them.
LEVEL_WORDS = {"level", "type", "kind", "scope", "granularity", "aggregation", "stage", "phase", "election", "test"}


@dataclass(frozen=True)
class Feed:
    """`votes` has row, time, the UNIT columns, unit, party, line, votes and reporting.

    `flagged` has the FLAG_COLUMNS. `latest` is its last time, or else when it was saved.
    """

    votes: pd.DataFrame
    flagged: pd.DataFrame
    notes: list[str]
    has_times: bool
    has_reporting: bool
    latest: pd.Timestamp
    inputs: Inputs


def read_feed(
    source: Source, directory: Directory, turnout: pd.Series, nominees: Sequence[str], state: str | None = None
) -> Feed:
    """`turnout` is each county's at the last election. `state` is that of the counties whose rows give none."""
    known = [head for heads in (*HEADS.values(), *county_tables.HEADS.values()) for head in heads]
    sheet = read_sheet(source, [*known, *nominees, *map(surname_of, nominees)], "fips, dem and rep", ragged=True)
    if not (sheet.column(HEADS["fips"]) or sheet.column(HEADS["county"])):
        sheet.require(HEADS["fips"])
    rows = FeedRows(sheet, pd.DataFrame({"time": pd.NaT, "fips": "", "unit": -1}, sheet.cells.index))
    rows.table["place"] = (
        (rows.text("county") + " " + rows.text("state") + " " + rows.text("fips")).str.split().str.join(" ")
    )
    rows.notes += describe_dropped(sheet.notes, "a total, a remark or a header")
    _keep_this_race(rows, directory.cycle)
    has_times = _read_times(rows, directory.cycle)
    columns = vote_columns(sheet, nominees, directory.cycle)
    is_long = not all(columns.values())
    if is_long:
        _read_candidates(rows, nominees, next(party for party in PARTIES if not columns[party]))
        columns = {"votes": [sheet.require(HEADS["votes"])]}
    read_units(rows, directory, state)
    if is_long:
        rows.table["occurrence"] = rows.table.groupby(["unit", "time", "party", "line"], dropna=False).cumcount()
    rows.flag(pd.Series("it has more cells than the header", rows.table.index.intersection(sheet.overflowing)))
    for name, keys in columns.items():
        parts = [rows.parse(key, _votes).astype(float) for key in keys]
        rows.table[name] = pd.concat(parts, axis=1).sum(axis=1, min_count=1).reindex(rows.table.index)
    if is_long:
        _set_aside_opponents(rows)
    has_reporting = _read_reporting(rows, rows.table[list(columns)].sum(axis=1), turnout)
    _refuse_unread_columns(rows)

    table = rows.table.rename_axis("row").reset_index()
    if not is_long:
        table = table.melt(table.columns.difference(list(PARTIES)), list(PARTIES), "party", "votes").assign(line="")
    flagged = pd.concat(rows.flagged).rename_axis("row").reset_index()[FLAG_COLUMNS]
    inputs = Inputs.of_table("returns", source, sheet)
    has_times = has_times and not table.empty
    placed_times = flagged.loc[flagged["fips"] != "", "time"]
    latest = pd.concat([table["time"], placed_times]).max() if has_times else _saved_at(source)
    return Feed(table, flagged, rows.notes, has_times, has_reporting, latest, inputs)


def _set_aside_opponents(rows: FeedRows) -> None:
    """Otherwise one party's new votes would be counted against the other's old ones."""
    flagged = pd.concat(rows.flagged)
    keys = ["unit", "time", "occurrence"]
    incomplete_updates = flagged.loc[flagged["action"] == SET_ASIDE, keys].drop_duplicates()
    opponent_rows = rows.table[keys].reset_index(names="row").merge(incomplete_updates, on=keys)["row"]
    rows.flag(pd.Series("its opponent's row was set aside", pd.Index(opponent_rows)))


def _refuse_unread_columns(rows: FeedRows) -> None:
    table = rows.table.reindex(columns=["fips", "unit", "time", "party", "line"])
    # Other names for a field that was read, such as state_name beside state_po, distinguish nothing.
    synonyms = [key for name in ("fips", "state", "candidate", "reporting") for key in rows.find_keys(name)]
    read_keys = {*rows.read_keys, *synonyms}
    repeats = table.groupby(["unit", "time", "party", "line"], dropna=False).ngroup()
    refuse_distinguishing_columns(rows.sheet, repeats, read_keys, "taken for one count", STATUS_WORDS)
    addends = table.groupby(["fips", "time", "party", "line"], dropna=False).ngroup()
    refuse_distinguishing_columns(rows.sheet, addends, read_keys, "added up", STATUS_WORDS, LEVEL_WORDS)


def _saved_at(source: Source) -> pd.Timestamp:
    seconds = time.time() if isinstance(source, pd.DataFrame) else Path(source).stat().st_mtime
    return pd.Timestamp(int(seconds), unit="s", tz="UTC")


def _votes(cell: str) -> float:
    return math.nan if is_blank(cell) else vote_count(cell)


def _keep_this_race(rows: FeedRows, cycle: int) -> None:
    years, offices = rows.text("cycle").str.replace(r"[, ]|\.0+$", "", regex=True), rows.text("office")
    other = years.str.fullmatch(r"\d{4}") & (years != str(cycle))
    if other.any() and other.all():
        rows.sheet.refuse(f"its rows are of {', '.join(sorted(set(years)))}, but the forecast is of {cycle}.")
    presidential = offices.str.contains(r"^p$|\bpres", case=False)
    rows.drop(other, "another election")
    if presidential.any():
        rows.drop((~presidential & (offices != ""))[~other], "another office")
    elif offices.str.contains("senat|house|governor", case=False).any():
        rows.sheet.refuse("none of its rows is of the presidential race.")


def _read_times(rows: FeedRows, cycle: int) -> bool:
    """Returns whether there are any. A row without a time takes that of the row before it."""
    key, times = rows.sheet.column(HEADS["time"]), pd.Series(pd.NaT, rows.table.index)
    if key:
        times = rows.parse(
            key, lambda cell: pd.NaT if is_blank(cell) else parse_time(cell, cycle), ", so its time is the row before's"
        )
    rows.table["time"] = pd.to_datetime(times, utc=True).ffill().bfill()
    rows.flagged = [flags.assign(time=rows.table["time"].loc[flags.index]) for flags in rows.flagged]
    return bool(times.notna().any())


def _read_candidates(rows: FeedRows, nominees: Sequence[str], missing: str) -> None:
    """In a file with a row for each candidate. A nominee's votes on every party's line count."""
    sheet = rows.sheet
    if not (sheet.column(HEADS["candidate"]) or sheet.column(HEADS["party"])):
        sheet.require(county_tables.HEADS[missing])
    names, lines = rows.text("candidate"), rows.text("party")
    by_name, by_line = (text.map({each: party_of(each, nominees) for each in text.unique()}) for text in (names, lines))
    # A party's line stands for its nominee only if the file never names them.
    parties = by_name.mask((by_name == "") & ~by_line.isin(by_name), by_line)
    if len(parties) and not (parties != "").any():
        sheet.refuse(f"no row is of {' or '.join(nominees)}, or of their parties. Add a party column.")
    for key in rows.find_keys("party")[1:]:  # party_simplified may call two of a nominee's lines OTHER
        lines = lines + " " + rows.read_cells(key)
    rows.table = rows.table.assign(party=parties, line=lines.str.casefold())
    rows.drop(parties == "", "another candidate")


def _read_reporting(rows: FeedRows, votes: pd.Series, turnout: pd.Series) -> bool:
    """Add `reporting`, which is missing where it is unknown. Return whether the file has a column of it."""
    key, unknown = rows.sheet.column(HEADS["reporting"]), ", so how much is counted is inferred from turnout"
    rows.table["reporting"] = math.nan
    if key is None or counts_precincts(rows.sheet, key):
        if precincts := key or rows.sheet.column(HEADS["precincts"]):
            rows.notes.append(f"{rows.sheet.heads[precincts]!r} counts precincts and not votes{unknown}")
        else:
            rows.table["reporting"] = 1.0
            rows.notes.append(
                f"{rows.sheet.name} has no reporting column, so each of its rows is taken as fully counted"
            )
        return False
    if rows.table.empty:
        return True
    figures, text, table = rows.parse(key, figure_counted, unknown).astype(float), rows.text("reporting"), rows.table
    so_far = votes.groupby([table["fips"], table["time"]], dropna=False).transform("sum")
    fractions = fractions_counted(text, figures, rows.sheet.heads[key], so_far / table["fips"].map(turnout))
    odd = (fractions > MOST_REPORTING) | ((fractions == 0) & (votes > 0))
    rows.flag(text[odd].map(lambda cell: f"it has votes, and cannot be {cell!r} counted{unknown}"), USED)
    rows.table["reporting"] = fractions.mask(odd).clip(upper=1)
    return True
