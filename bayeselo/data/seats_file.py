"""A cycle's seats: from the user's table, or else ours."""

import re
from collections.abc import Callable

import pandas as pd

from bayeselo.data import cells, layouts
from bayeselo.data.contests import packaged
from bayeselo.data.inputs import Inputs
from bayeselo.data.seats import (
    INDEPENDENT,
    RACE,
    SEATS,
    SENATE_STATES,
    SPECIAL,
    Seats,
    class_up,
    find_race,
    load_upcoming_races,
    past_races,
    races_of,
    states_up,
)
from bayeselo.data.sheets import Sheet, Source, is_blank, read_sheet
from bayeselo.wording import joined

HEADS = {
    "state": ["state"],
    "race": ["race"],
    "party": ["party", "held_by"],
    "incumbent": ["incumbent", "incumbent_running"],
    "dem": ["dem", "democrat", *layouts.HEADS["dem_name"]],
    "rep": ["rep", "republican", *layouts.HEADS["rep_name"]],
    "open_field": ["open_field"],
    "only": ["only"],
    "seats": ["seats"],
}
UNKNOWN = {"tbd", "tba", "unknown", "undecided", "any", "open"}
KINDS = {"regular": "regular", "special": "special", "held": "held", "held over": "held"}
RUNNING = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0", "appointed"], False)
PRESUMED_NOMINEES = (
    "The seats are as they stood in January 2027. Every senator is taken to run again, and no special election to be "
    "called. Give any change with --seats"
)


def seats_for(cycle: int, source: Source | None) -> Seats:
    """The user's, or else ours."""
    if source is not None:
        return read_seats(source, cycle)
    held = packaged("senate_cycles.csv").set_index("cycle")[["held_dem", "held_rep"]].dropna().astype(int)
    dem_held, rep_held = held.loc[cycle].tolist()
    upcoming_races = races_of(load_upcoming_races(), cycle)
    if upcoming_races.empty:
        return Seats(races_of(past_races(), cycle), (dem_held, rep_held))
    return Seats(upcoming_races, (dem_held, rep_held), notes=(PRESUMED_NOMINEES,))


def read_seats(source: Source, cycle: int) -> Seats:
    """A row for each race, and rows for the seats that are held over."""
    sheet = read_sheet(source, [head for heads in HEADS.values() for head in heads], "state, race and party")
    if sheet.cells.empty:
        sheet.refuse("there are no rows under the header.")
    keys = {name: sheet.require(HEADS[name]) for name in ("race", "state", "party", "incumbent")}
    table = _parsed(sheet)
    held, races = table[table["race"] == "held"], table[table["race"] != "held"]
    races = races.assign(contest=races["state"] + (races["race"] == "special").map({True: SPECIAL, False: ""}))
    sheet.reject(races["state"] == "", keys["state"], "is not a state")
    sheet.reject(races["contest"].duplicated(), keys["state"], "has two races of the same kind")
    sheet.reject(races["incumbent"].isna(), keys["incumbent"], "is not yes, no or appointed")
    needs_party = (table["race"] == "held") | table["incumbent"].eq(True)
    sheet.reject(needs_party & (table["party"] == ""), keys["party"], "is not D or R")

    regular, due = set(races.loc[races["race"] == "regular", "state"]), set(states_up(cycle))
    if regular - due:
        sheet.refuse(f"no term ends in {cycle} in {joined(sorted(regular - due))}. Is it a special election?")
    if due - regular:
        sheet.refuse(f"it lacks the regular race of {cycle} in {joined(sorted(due - regular))}.")
    dem, rep = (int(held.loc[held["party"] == party, "seats"].sum()) for party in "DR")
    if (total := dem + rep + len(races)) != SEATS:
        sheet.refuse(f"{len(races)} races, with {dem} D and {rep} R held over, make {total} seats and not {SEATS}.")

    notes, cautions = _checks_on_parties(races, (dem, rep), cycle)
    races = races.assign(
        incumbent=races["party"].where(races["incumbent"].eq(True), ""),
        seat_class=class_up(cycle) * (races["race"] == "regular"),
    )
    races = races.set_index("contest").sort_index()[list(RACE)].astype(RACE)
    return Seats(races, (dem, rep), Inputs.of_table("seats", source, sheet), notes, cautions)


def _checks_on_parties(
    races: pd.DataFrame, held: tuple[int, int], cycle: int
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A note on the Senate that the file implies. A caution, if the last results are known and give another."""
    now = [count + int((races["party"] == party).sum()) for party, count in zip("DR", held, strict=True)]
    note = f"The seats have {held[0]} D and {held[1]} R held over"
    note += f", so the Senate now has {now[0]} D and {now[1]} R" * (sum(now) == SEATS)
    past = past_races().loc[lambda rows: rows["cycle"] < cycle]
    seated = past.assign(state=past["contest"].str[:2]).drop_duplicates(["state", "seat_class"], keep="last")["winner"]
    elected = int((seated == "D").sum())
    if past["cycle"].max() < cycle - 2 or sum(now) < SEATS or elected == now[0]:
        return (note,), ()
    return (), (f"{note}, but the last elections gave {elected} D and {SEATS - elected} R. Check the seats.",)


def _parsed(sheet: Sheet) -> pd.DataFrame:
    """A column that the file lacks is read as blanks."""

    def kind(cell: str) -> str:
        if cell.casefold() not in KINDS:
            raise ValueError("is not regular, special or held")
        return KINDS[cell.casefold()]

    def state(cell: str) -> str:
        found = (find_race(cell) or "").removesuffix(SPECIAL)
        if cell and found not in SENATE_STATES:
            raise ValueError("is not a state")
        return found

    def party(cell: str) -> str:
        if cell and not cells.sponsor(cell):
            raise ValueError("is not D or R. For an independent, give the party that they caucus with")
        return cells.sponsor(cell)

    def seats(cell: str) -> int:
        if not (count := cells.count(cell or "1")).is_integer():
            raise ValueError("is not a whole number of seats")
        return int(count)

    def name(cell: str) -> str:
        if cell and not re.search(r"[^\W\d_]", cell):
            raise ValueError("is not a name")
        bare, independent = re.sub(r" ?\(.*?\)|\*", "", cell), re.search(r"(?i)\((i|ind|independent)\b", cell)
        return "" if bare.casefold() in UNKNOWN else bare + INDEPENDENT * bool(independent)

    def open_field(cell: str) -> bool:
        if cell and cell.casefold() not in RUNNING:
            raise ValueError("is not yes or no")
        return RUNNING.get(cell.casefold(), False)

    def read(column: str, parser: Callable[[str], object]) -> object:
        key = sheet.column(HEADS[column])
        return sheet.parse(key, lambda cell: parser("" if is_blank(cell) else cell)) if key else parser("")

    parsers = {"race": kind, "state": state, "party": party, "only": party, "seats": seats, "dem": name, "rep": name}
    parsers["open_field"] = open_field
    running = read("incumbent", lambda cell: RUNNING.get(cell.casefold()))
    return pd.DataFrame({column: read(column, parser) for column, parser in parsers.items()}).assign(incumbent=running)
