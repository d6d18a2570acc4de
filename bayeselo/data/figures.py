"""The facts about one election that its prior mean uses: approval, growth, incumbency and the nominees' home states."""

import math
from collections.abc import Mapping

from bayeselo.data.contests import NAMES, STATE_OF, require_place
from bayeselo.data.history import History
from bayeselo.data.names import could_be, surname_of, words_of
from bayeselo.data.slates import PARTIES, Slates
from bayeselo.errors import BayeseloError

type Figures = dict[str, float | str]

RANGES = {"approval": (-100, 100), "growth": (-50, 50), "incumbent_running": (0, 1)}
HOMES = ("dem_home", "rep_home")


def checked_figures(figures: Mapping[str, float | str]) -> Figures:
    checked: Figures = {}
    for name, value in figures.items():
        if name in HOMES:
            checked[name] = STATE_OF.get(require_place(str(value)), "")
        elif name not in RANGES:
            raise BayeseloError(f"There is no figure {name!r}. Choose from {', '.join([*RANGES, *HOMES])}.")
        elif name == "incumbent_running" and value not in (0, 1):
            raise BayeseloError("incumbent_running must be 0 or 1.")
        elif isinstance(value, str) or not RANGES[name][0] <= value <= RANGES[name][1]:
            raise BayeseloError("{} must be a number from {} to {}.".format(name, *RANGES[name]))
        else:
            checked[name] = int(value) if name == "incumbent_running" else float(value)
    return checked


def candidate_figures(record: History, cycle: int, slates: Slates, given: Figures) -> tuple[Figures, list[str]]:
    """The home state and incumbency of a candidate who is not the cycle's known nominee, with notes that say so.

    A past nominee keeps their last home state, and anyone else has none. While a nominee is undecided, it is not known
    whether a president who may stand again will. Figures that are `given` stand.
    """
    figures: Figures = {}
    notes, presidents_party = [], "dem" if record.national.at[cycle, "incumbent_party"] > 0 else "rep"
    for party, slate in zip(PARTIES, slates, strict=True):
        name, nominees, home = slate.nominee, record.elections.loc[:cycle, party].dropna(), f"{party}_home"
        if slate.undecided:
            figures[home] = ""
            if party == presidents_party and _may_stand_again(record, cycle, party):
                figures["incumbent_running"] = math.nan
        # A surname alone could be a relative's, so it means only this nominee or the last.
        earliest = cycle - 4 if name and words_of(name) == [surname_of(name)] else 0
        years = [year for year, nominee in nominees.loc[earliest:].items() if name and could_be(name, nominee)]
        if not name or cycle in years:
            continue
        if home not in given:
            figures[home] = state = record.elections.at[years[-1], home] if years else ""
            taken = f"is taken to be {NAMES[state]}" if state else "is not known, so none is used"
            notes.append(f"{name}'s home state {taken}; set it with --figure {home}=STATE")
        if party == presidents_party and "incumbent_running" not in given:
            figures["incumbent_running"] = int(cycle - 4 in years)
            notes += [f"{name} is taken to be the sitting president"] * (cycle - 4 in years)
    return figures | given, notes


def _may_stand_again(record: History, cycle: int, party: str) -> bool:
    """Whether the president has won only once."""
    won = record.national["incumbent_party"].shift(-1) == (1 if party == "dem" else -1)
    winners = record.elections[party].loc[: cycle - 4][won]
    return int((winners == winners.iloc[-1]).sum()) == 1
