"""Reading Senate polls: which race each is of, and whether it asks about that race's nominees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from bayeselo.data import cells, dates
from bayeselo.data.layouts import NOT_A_SHARE
from bayeselo.data.matchups import party_column, question_numbers, read_shares, shares_by_side
from bayeselo.data.names import could_be
from bayeselo.data.nominees import listed_names
from bayeselo.data.polls import PollRows, gathered, open_polls, places_in
from bayeselo.data.reading import SENATE, Reading
from bayeselo.data.seats import INDEPENDENT, SPECIAL, Seats, class_up, find_race, race_name
from bayeselo.data.senate_nominees import are_nominees
from bayeselo.data.sheets import Source
from bayeselo.data.slates import PARTIES, Slate
from bayeselo.electoral_map import NATION
from bayeselo.errors import BayeseloError
from bayeselo.wording import joined

NOT_NOMINATED = "a candidate who was not nominated"
CLASSES = {"i": 1, "ii": 2, "iii": 3, "1": 1, "2": 2, "3": 3}


def read_senate_rows(
    sources: Sequence[Source], cycle: int, seats: Seats, state: str | None = None, date_order: str | None = None
) -> PollRows:
    """A row's `state` is its race, or the nation for the generic ballot. All are of the nominees, and name nobody."""
    if state and not find_race(state):
        raise BayeseloError(f"{state!r} is not a state. Use a name, or a code such as OH, OH-S or US.")
    readings = [open_polls(source, SENATE) for source in sources]
    state = state and find_race(state)
    for reading in readings:
        reading.generic_ballot_rows = _find_generic_ballot_rows(reading, state)
    answers = partial(_answers, cycle=cycle, seats=seats, state=state)
    return gathered(readings, cycle, dates.checked_order(date_order), answers).resolve_conflicts()


def _find_generic_ballot_rows(reading: Reading, default_state: str | None) -> pd.Index:
    states = reading.text("state")
    national_names = {name for name in states.unique() if (find_race(name) if name else default_state) == NATION}
    if reading.column("state"):
        national_names.update(reading.layout.national)
    return states.index[states.isin(national_names)]


def _answers(reading: Reading, cycle: int, seats: Seats, state: str | None) -> pd.DataFrame:
    contests = _contests(reading, cycle, seats, state)
    up = contests if seats.known else contests.str.removesuffix(SPECIAL)
    unlisted = ~up.isin([*seats.races.index, NATION])
    _note_races(reading, contests[unlisted], "polls of {} are left out, as the seats list no such race")
    reading.drop(unlisted, "a race that is not among the seats")
    reading.drop(contests.map(seats.races["only"]).isin(["D", "R"]), "a race that only one party can win")
    contests, read = contests[reading.sheet.cells.index], _by_candidate if reading.column("candidate") else _by_party
    found = read(reading, contests, seats).assign(state=contests, dem_name="", rep_name="")
    _note_races(reading, contests[~contests.isin(found["state"])], "no poll of {} is of both sides' nominees")
    return found


def _note_races(reading: Reading, contests: pd.Series, text: str) -> None:
    if len(contests):
        reading.note(text.format(joined(map(race_name, sorted(set(contests))))))


def _contests(reading: Reading, cycle: int, seats: Seats, state: str | None) -> pd.Series:
    """A poll that does not say which is of its state's only race. Of two, a column, a code or a name must show it."""
    places = places_in(reading, state, find_race).astype(str)
    counts, states = seats.states.value_counts(), places.str.removesuffix(SPECIAL)
    lone_is_special = {each: contest.endswith(SPECIAL) for contest, each in seats.states.items() if counts[each] == 1}
    stated = reading.text("seat").map(lambda cell: _is_special(cell, cycle)).astype("boolean")
    flags = reading.text("special").str.casefold()
    special = stated.mask(flags != "", flags.isin(cells.TRUE_WORDS))
    special = special.mask(places.str.endswith(SPECIAL), True)
    special = special.fillna(states.map(lone_is_special).astype("boolean"))
    if state or places.str.endswith(SPECIAL).any():
        special = special.fillna(False)
    unsure = special.isna() & states.map(counts).eq(2)
    if unsure.any():
        special = special.fillna(_special_by_names(reading, states[unsure], seats))
        problem = f"has two races in {cycle}. Write the special election as a code with -S, such as OH-S"
        reading.sheet.refuse_at(unsure & special.isna(), reading.column("state") or "", problem)
    return states + (special.fillna(False) & (states != NATION)).map({True: SPECIAL, False: ""}).astype(str)


def _is_special(seat: str, cycle: int) -> bool | None:
    """From "Class II" or "special"."""
    word = re.sub(r"^class\W*", "", seat.casefold())
    return CLASSES[word] != class_up(cycle) if word in CLASSES else {"special": True, "regular": False}.get(word)


def _special_by_names(reading: Reading, states: pd.Series, seats: Seats) -> pd.Series:
    """Missing where a question names the nominees of neither race, or of both."""
    names = [reading.text(column)[states.index] for column in ("candidate", "dem_name", "rep_name")]
    questions = (question_numbers(reading) if reading.column("candidate") else states.index.to_series())[states.index]

    def asks(contests: pd.Series) -> pd.Series:
        found = [are_nominees(reading, each, contests, seats, party) for each in names for party in PARTIES]
        return pd.concat(found, axis=1).any(axis=1).groupby(questions).transform("any")

    regular, special = asks(states), asks(states + SPECIAL)
    return special.astype("boolean").where(regular != special)


def _refuse_swapped(reading: Reading, swapped: pd.Series, field: str) -> None:
    problem = "is the other party's nominee in the seats. Check their columns dem and rep, and this row"
    reading.sheet.refuse_at(swapped, reading.column(field) or "", problem)


def _by_candidate(reading: Reading, contests: pd.Series, seats: Seats) -> pd.DataFrame:
    """One row a candidate. In an open field, or where a party has no named nominee, its candidates count together."""
    names, parties, question = reading.text("candidate"), party_column(reading)[1], question_numbers(reading)
    side, rival = pd.Series("", names.index), pd.Series(False, names.index)
    nominated = {party: are_nominees(reading, names, contests, seats, party) for party in PARTIES}
    _refuse_swapped(reading, (nominated["dem"] & (parties == "R")) | (nominated["rep"] & (parties == "D")), "candidate")
    unclaimed = ~(nominated["dem"] | nominated["rep"])
    is_open_field = contests.map(seats.races["open_field"]).eq(True)
    asks_both = pd.Series(True, names.index)
    for party in PARTIES:
        nominee, of_party = contests.map(seats.races[party]).fillna(""), unclaimed & (parties == party[0].upper())
        stands_for_side = nominated[party] | (of_party & (nominee == ""))
        asks_both &= stands_for_side.groupby(question).transform("any")
        # An independent may well face that party's own candidate too.
        is_other_of_party = of_party & (nominee != "") & ~nominee.str.endswith(INDEPENDENT)
        side = side.mask(stands_for_side | (is_other_of_party & is_open_field), party)
        rival |= is_other_of_party & ~is_open_field
    named = contests.map((seats.races[list(PARTIES)] != "").any(axis=1)).eq(True)
    reading.drop(named & ~asks_both, NOT_NOMINATED)
    reading.drop(rival.groupby(question).transform("any"), "both nominees, with another candidate of their party")
    reading.drop(~asks_both, "a question without both parties")
    return shares_by_side(reading, pd.DataFrame({"question": question, "side": side, "name": names}))


def _by_party(reading: Reading, contests: pd.Series, seats: Seats) -> pd.DataFrame:
    """One row a poll. A table of one race may head its columns with the nominees' names."""
    one_race = contests.nunique() == 1
    for party in PARTIES:
        names, nominee = reading.text(f"{party}_name"), contests.map(seats.races[party]).fillna("")
        nominee = nominee[names.index].str.removesuffix(INDEPENDENT)
        nominated = are_nominees(reading, names, contests[names.index], seats, party)
        other = are_nominees(reading, names, contests[names.index], seats, "rep" if party == "dem" else "dem")
        _refuse_swapped(reading, other & ~nominated, f"{party}_name")
        reading.drop((names != "") & (nominee != "") & ~nominated, NOT_NOMINATED)
        reading.by_content[f"{party}_name"] = None
        reading.slates[party] = Slate(listed_names(nominee.iloc[0]) if one_race else ())
        if one_race and (seats.races["open_field"].get(contests.iloc[0]) or not nominee.iloc[0]):
            _sum_party_columns(reading, party, nominee.iloc[0])
    if not one_race and reading.column("matchup"):
        reading.sheet.refuse("with several races in one table, name the candidates in columns dem_name and rep_name.")
    return read_shares(reading)


def _sum_party_columns(reading: Reading, party: str, nominee: str) -> None:
    """Replace the columns of a party's several candidates by their sum, in the rows that ask about any `nominee`."""
    sheet = reading.sheet
    keys = [key for key, name in sheet.heads.items() if cells.party_in(name) == party[0].upper()]
    keys = [key for key in keys if NOT_A_SHARE.isdisjoint(key.split("_"))]
    if len(keys) < 2:
        return
    nominee_keys = [key for key in keys if nominee and could_be(cells.PARTY_TAG.sub("", sheet.heads[key]), nominee)]
    if nominee and not nominee_keys:
        return
    shares = pd.DataFrame(
        {key: sheet.parse(key, lambda cell: cells.percent(re.sub("^<.*", "0", cell))) for key in keys}
    )
    totals = shares.astype(float).sum(axis=1, min_count=1).round(8)
    if nominee:
        totals = totals.where(shares[nominee_keys].notna().any(axis=1))
    kept_key = (nominee_keys or keys)[0]
    other_keys = [key for key in keys if key != kept_key]
    summed = sheet.cells.drop(columns=other_keys).assign(**{kept_key: totals.astype(str).fillna("")})
    reading.sheet = replace(sheet, cells=summed, heads={key: sheet.heads[key] for key in summed})
