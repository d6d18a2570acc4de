"""A Senate race: the seats that are up, their polls, and the presidential race that they share a mood with."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from bayeselo.data.contests import STATES
from bayeselo.data.history import UNCERTIFIED_CYCLE, election_day
from bayeselo.data.inputs import Inputs
from bayeselo.data.polls import PollRows
from bayeselo.data.presidential import PresidentialRace
from bayeselo.data.race import Race
from bayeselo.data.reading import SENATE
from bayeselo.data.seats import INDEPENDENT, SPECIAL, Seats, race_name
from bayeselo.data.senate_history import SenateHistory
from bayeselo.data.senate_map import GENERIC_BALLOT, senate_map
from bayeselo.electoral_map import NATION, ElectoralMap
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.wording import joined

PARTY_NAMES = ("the Democratic Party", "the Republican Party")
LAST_PRIMARIES = (9, 15)


def presidential_cycle(cycle: int) -> int:
    """That year's or the next, whose calibration knows the presidential elections before this one."""
    return cycle + cycle % 4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SenateRace(Race):
    """`presidency` is the race of the `presidential_cycle`, on the same day. Models read `history`, not `record`."""

    offices: ClassVar[tuple[str, ...]] = (SENATE,)

    seats: Seats
    presidency: PresidentialRace
    record: SenateHistory

    @classmethod
    def beside(
        cls,
        presidency: PresidentialRace,
        cycle: int,
        seats: Seats,
        rows: PollRows,
        record: SenateHistory,
    ) -> SenateRace:
        """Return the Senate race of `cycle`, with the date, calibration and predictors of `presidency`."""
        return cls(
            map=senate_map(seats, presidency.map, _tie_break(presidency, cycle), GENERIC_BALLOT),
            election_day=election_day(cycle),
            as_of=presidency.as_of,
            rows=rows,
            calibration=presidency.calibration,
            predictors=presidency.predictors,
            given=presidency.given | seats.inputs,
            seats=seats,
            presidency=presidency,
            record=record,
        )

    @cached_property
    def history(self) -> SenateHistory:
        return self.record.before(self.cycle)

    @property
    def is_midterm(self) -> bool:
        return self.cycle != self.presidency.cycle

    @property
    def states(self) -> ElectoralMap:
        return self.presidency.map

    @cached_property
    def state_weights(self) -> Float[Array, "unit state_unit"]:
        return self.states.weights[[self.states.places.index(state) for state in (*self.seats.states, NATION)]]

    @property
    def poll_states(self) -> pd.Series:
        return self.polls["state"].str.removesuffix(SPECIAL)

    @property
    def names(self) -> tuple[str, str]:
        return PARTY_NAMES

    @property
    def notes(self) -> list[str]:
        races = self.seats.races
        contested, unnamed = races["only"] == "", (races[["dem", "rep"]] == "").any(axis=1)
        polled = races.index.isin(self.polls["state"])
        found = {
            "Only one party can win in {}, so it counts as certain": ~contested,
            "In {}, a party's candidates count together in any poll that has several of them": races["open_field"],
            "A nominee is not named in {}, so every match-up counts": contested
            & unnamed
            & ~races["open_field"]
            & polled,
            "No poll counts in {}, so the forecast there rests on past results and on other races": contested & ~polled,
        }
        notes = [text.format(_listed(races.index[rows])) for text, rows in found.items() if rows.any()]
        notes.append(
            "A seat goes to the leader in November, in the final round of any ranked count. No run-off is forecast"
        )
        is_replay = not self.seats.from_user and self.cycle in self.record.house_share
        if is_replay and self.as_of < pd.Timestamp(self.cycle, *LAST_PRIMARIES):
            notes.append("The nominees are those who were finally chosen, though some primaries were still to come")
        if self.cycle == UNCERTIFIED_CYCLE:
            notes.append(f"This forecast does not use the packaged results of {self.cycle}, which are uncertified")
        elif self.cycle > UNCERTIFIED_CYCLE:
            notes.append(f"The seats and priors use the results of {UNCERTIFIED_CYCLE}, which are uncertified")
        approval_notes = self.presidency.rows.notes if self._is_alone else []
        return [*super().notes, *approval_notes, *self.seats.notes, *notes]

    @property
    def _is_alone(self) -> bool:
        """Whether it is fitted without the presidency, whose only input file is then that of approval."""
        return self.map.name(NATION) == GENERIC_BALLOT

    @property
    def inputs(self) -> Inputs:
        if self.is_midterm:
            return super().inputs
        settings = self.presidency.inputs.settings
        return super().inputs | Inputs.given(**{name: settings.get(name) for name in ("figures", "approval_date")})

    @property
    def cautions(self) -> list[str]:
        """An incumbent independent already caucuses with a side. A challenger may not."""
        races, found = self.seats.races, [*super().cautions, *self.seats.cautions]
        for party, letter, side in (("dem", "D", "Democrats"), ("rep", "R", "Republicans")):
            outsiders = races.loc[races[party].str.endswith(INDEPENDENT) & (races["incumbent"] != letter), party]
            found += [
                f"{name} in {race_name(contest)} counts with the {side}, but might caucus with neither party."
                for contest, name in outsiders.items()
            ]
        if not self.is_midterm and self._is_alone:
            found += self.presidency.rows.file_cautions
            found.append(
                "The next vice-president breaks a tie. Without presidential polls, the generic ballot stands in for "
                "that race."
            )
        return found

    def on(self, as_of: str | date) -> Self:
        moved = super().on(as_of)
        return replace(moved, presidency=self.presidency.on(moved.as_of))


def _tie_break(presidency: PresidentialRace, cycle: int) -> float:
    """In a midterm the vice-president is known. Otherwise, it is the national share that last made the College even."""
    history, college = presidency.history, presidency.map.without_parts()
    if cycle != presidency.cycle:
        return float(history.national.at[presidency.cycle, "incumbent_party"] < 0)
    last = history.shares.iloc[-1]
    electors = np.sort(np.repeat(last[STATES].to_numpy(), [college.seats[state] for state in STATES]))
    return float(0.5 + last[NATION] - np.median(electors))


def _listed(contests: pd.Index) -> str:
    return joined(map(race_name, contests))
