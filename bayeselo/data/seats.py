"""The Senate's seats in one cycle: the races, and the seats that are held over."""

import re
from dataclasses import dataclass, field

import pandas as pd

from bayeselo.data.contests import NAMES, STATES, find_place, packaged
from bayeselo.data.inputs import Inputs
from bayeselo.errors import BayeseloError

SENATE_CYCLES, SEATS, SPECIAL, INDEPENDENT = list(range(2006, 2029, 2)), 100, "-S", " (I)"
SENATE_STATES = [state for state in STATES if state != "DC"]
# `incumbent` is the party of an elected senator who is running, and `only` the one party that can win. In an
# `open_field`, each party's candidates are summed. A `seat_class` of 0 is unknown.
RACE = {"incumbent": str, "dem": str, "rep": str, "only": str, "open_field": bool, "seat_class": int}


@dataclass(frozen=True, eq=False)
class Seats:
    """`races` has the columns of a RACE, by contest. `held` is each party's seats that are not up."""

    races: pd.DataFrame
    held: tuple[int, int]
    inputs: Inputs = field(default_factory=Inputs)
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    known: bool = True  # or else the races stand for any

    @property
    def states(self) -> pd.Series:
        return self.races.index.to_series().str.removesuffix(SPECIAL)

    @property
    def from_user(self) -> bool:
        return bool(self.inputs.hashes)


def race_name(contest: str) -> str:
    return NAMES[contest.removesuffix(SPECIAL)] + " (special)" * contest.endswith(SPECIAL)


def find_race(text: str) -> str | None:
    """A state's or the nation's code; with -S from "OH-S" or "Ohio (special)"."""
    plain = re.sub(r"(?i)[\W_]+(s|special)( election)?\)?$", "", text)
    state = find_place(plain)
    return find_place(text) or (state + SPECIAL if state in SENATE_STATES else None)


def class_up(cycle: int) -> int:
    """The third of the Senate whose terms end."""
    return (cycle - 2018) // 2 % 3 + 1


def past_races() -> pd.DataFrame:
    """Every November race since 1998: a RACE's columns, and its result."""
    return packaged("senate_races.csv").fillna("").astype(RACE | {"two_way": bool})


def load_upcoming_races() -> pd.DataFrame:
    """Return the races of the cycles that are still to come, in which every senator is presumed to run again."""
    return packaged("senate_upcoming.csv").astype({"only": str}).fillna("").astype(RACE)


def states_up(cycle: int) -> list[str]:
    races = past_races()
    return sorted(set(races.loc[races["seat_class"] == class_up(cycle), "contest"].str.removesuffix(SPECIAL)))


def require_senate_cycle(cycle: int | None) -> int:
    if cycle not in SENATE_CYCLES:
        wanted = "The Senate needs --cycle" if cycle is None else f"There is no Senate forecast of {cycle}"
        raise BayeseloError(f"{wanted}. Choose from {', '.join(map(str, SENATE_CYCLES))}.")
    return cycle


def races_of(races: pd.DataFrame, cycle: int) -> pd.DataFrame:
    """Without their results."""
    return races[races["cycle"] == cycle].set_index("contest")[list(RACE)]


def any_race(cycle: int) -> Seats:
    """For reading polls where the seats are not known: a race in every state, between anyone."""
    races = pd.DataFrame("", pd.Index(SENATE_STATES, name="contest"), list(RACE))
    return Seats(races.assign(open_field=False, seat_class=class_up(cycle)), (0, 0), known=False)
