"""Reading which reporting unit each row of returns is of: a county, or a town, precinct or voting method within one."""

import pandas as pd

from bayeselo.data.contests import NAMES, find_place
from bayeselo.data.feed_columns import HEADS
from bayeselo.data.feed_places import TOTAL, Directory, Place, TotalRow, name_key
from bayeselo.data.feed_rows import FeedRows

UNIT = ["fips", "piece", "town", "precinct", "mode"]  # each subdivides the one before
NAMESAKE = "namesake"  # a label that is its county's bare name: either a town, or the total
# The values of a `level` column, such as the Associated Press's.
COUNTY_LEVELS = {"county", "parish", "fipscode"}
TOWN_LEVELS = {"township", "town", "city", "municipality", "precinct", "ward"}
STATE_LEVELS = {"state", "statewide", "national", "nation"}


def read_units(rows: FeedRows, directory: Directory, state: str | None) -> None:
    """Add the UNIT columns to `rows.table`, and `unit`, which numbers them. `state` stands for a blank state."""
    levels = _read_levels(rows)
    places = _find_places(rows, directory, state)
    county_names = places["fips"].map(directory.full_names)
    town_keys = [key for key in rows.find_keys("town") if key not in rows.read_keys]
    town_labels = _join_labels(rows, town_keys, county_names)
    precinct_labels = _join_labels(rows, rows.find_keys("precinct"), county_names)
    modes = _join_labels(rows, rows.find_keys("mode")[:1], county_names)

    # "Elm County" is a total only beside other names in its column. Otherwise it is one more spelling of "Elm".
    is_named_town = ~places["town"].isin(["", "total"])
    has_named_towns = is_named_town.groupby(places["fips"]).transform("any")
    towns = places["town"].mask(~has_named_towns, "")
    towns = (towns + town_labels).mask(town_labels == "total", "total")
    towns = towns.mask((towns == "") & has_named_towns & levels.isin(TOWN_LEVELS), NAMESAKE)
    towns = towns.mask(levels.isin(COUNTY_LEVELS), "total")
    units = places[["fips", "piece"]].assign(town=towns, precinct=precinct_labels, mode=modes)
    rows.table = rows.table.assign(**units, unit=units.groupby(UNIT).ngroup())

    is_state_total = places["is_total"] | (levels.isin(STATE_LEVELS) & (places["piece"] != "total"))
    rows.drop(is_state_total, "the total of a state or of the nation")
    rows.flag(places["problem"][~is_state_total])


def _read_levels(rows: FeedRows) -> pd.Series:
    """A column that has other levels than ours beside a county's stays unread, so that it can cause a refusal."""
    levels = rows.text("level").str.casefold()
    has_county = (rows.text("fips") != "") | (rows.sheet.column(HEADS["fips"]) is None)
    if not levels[has_county].isin(["", *COUNTY_LEVELS, *TOWN_LEVELS, *STATE_LEVELS]).all():
        rows.read_keys.remove(rows.sheet.column(HEADS["level"]))
    return levels


def _find_places(rows: FeedRows, directory: Directory, state: str | None) -> pd.DataFrame:
    """Return each row's `Place`, any `problem` in finding it, and whether it `is_total` of a state or the nation."""
    codes, states, names = (rows.text(name) for name in ("fips", "state", "county"))
    has_only_names = (codes + states == "").all() and not names.str.contains(",").any()
    if state is None and has_only_names and (state := directory.infer_state(names.unique().tolist())):
        rows.notes.append(f"{rows.sheet.name} names no state, and its counties are all in {NAMES[state]}")
    if state:
        # A full FIPS code has a state of its own.
        states = states.mask((states == "") & (codes.str.len() < 4), state)
    labels = list(zip(codes.tolist(), states.tolist(), names.tolist(), strict=True))
    named_places = {(find_place(row_state), name_key(name)) for _, row_state, name in set(labels) if name}
    outcomes: dict[tuple[str, str, str], tuple[str, str, str, str | None, bool]] = {}
    for label in set(labels):
        try:
            outcomes[label] = *directory.find(*label, named_places), None, False
        except TotalRow:
            outcomes[label] = *Place(""), None, True
        except ValueError as error:
            outcomes[label] = *Place(""), str(error), False
    places = pd.DataFrame([outcomes[label] for label in labels], codes.index, [*Place._fields, "problem", "is_total"])
    return places.astype(dict.fromkeys(Place._fields, str) | {"is_total": bool})


def _join_labels(rows: FeedRows, keys: list[str], county_names: pd.Series) -> pd.Series:
    """Return one label for each row from the columns `keys`.

    It is "total" if one says so or has the county's full name, and NAMESAKE if it is the county's bare name.
    """
    labels = pd.Series("", rows.table.index, dtype=str)
    is_total = pd.Series(False, rows.table.index)
    for key in keys:
        cells = rows.read_cells(key).str.casefold()
        labels = (labels + " " + cells).str.strip()
        is_total |= cells.str.fullmatch(TOTAL.pattern) | cells.str.contains(r" totals?:?$")
        is_total |= cells[cells.str.endswith(" county")].map(name_key).reindex(cells.index) == county_names
    label_keys = labels.map({label: name_key(label) for label in labels.unique()}).astype(str)
    return labels.mask(label_keys + "county" == county_names, NAMESAKE).mask(is_total, "total")
