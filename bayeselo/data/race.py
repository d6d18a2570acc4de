"""A race: everything that a forecaster knew on one day, and nothing later."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from bayeselo.data.dates import parse_as_of
from bayeselo.data.firms import find_firms
from bayeselo.data.inputs import Inputs
from bayeselo.data.nominees import listed_names
from bayeselo.data.polls import TIDY, PollRows
from bayeselo.data.reading import PRESIDENT, YEARS_APART
from bayeselo.data.sampling import two_party_share
from bayeselo.data.selection import SAMPLE, Selection, known_by
from bayeselo.data.slates import MATCHUP, PARTIES, Slate, Slates, of_others
from bayeselo.display import as_html
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.wording import counted

WEEK = pd.Timedelta(weeks=1)
OPTIONAL_COLUMNS = {"pollster": "", "population": "", "mode": "", "partisan": "", "published": pd.NaT}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Race:
    """Make one with `load_race`, or with `Race.on_map`. `calibration` has the priors that earlier cycles suggest."""

    offices: ClassVar[tuple[str, ...]] = (PRESIDENT,)

    map: ElectoralMap
    election_day: pd.Timestamp
    as_of: pd.Timestamp
    rows: PollRows
    calibration: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    predictors: pd.DataFrame
    given: Inputs = field(default_factory=Inputs)

    @staticmethod
    def on_map(
        map: ElectoralMap,
        polls: pd.DataFrame,
        election_day: str | date,
        as_of: str | date | None = None,
        dem: str | None = None,
        rep: str | None = None,
    ) -> Race:
        """A race on a map of your own. `polls` is a tidy table, whose `state` is a contest or the map's nation."""
        for name in TIDY.keys() - OPTIONAL_COLUMNS.keys() - set(polls.columns):
            raise BayeseloError(f"The polls need a column {name!r}.")
        try:
            table = pd.DataFrame(OPTIONAL_COLUMNS | dict(polls.reset_index(drop=True)))[list(TIDY)].astype(TIDY)
        except (TypeError, ValueError) as error:
            raise BayeseloError(f"The polls are not a tidy table: {error}.") from error
        sound = (table[["dem", "rep"]].min(axis=1, skipna=False) >= 0) & (table["dem"] + table["rep"]).between(10, 101)
        sound &= table["sample_size"].between(10, 10_000_000) & (table["start_date"] <= table["end_date"])
        if not sound.all():
            raise BayeseloError(f"Poll {sound.idxmin() + 1} needs percents, a sample size, and a start before its end.")
        has_no_state = table["state"].fillna("").str.strip() == ""
        if has_no_state.any():
            raise BayeseloError(f"Poll {has_no_state.idxmax() + 1} has no state. Give a contest, or {map.nation}.")
        table = table.fillna(OPTIONAL_COLUMNS).assign(state=table["state"].map(map.require).astype(str), file=0)
        table, slates = table.assign(dem_name="", rep_name=""), (Slate(listed_names(dem)), Slate(listed_names(rep)))
        last = parse_as_of(election_day)
        rows, predictors = PollRows(table, slates=slates), pd.DataFrame(index=map.units)
        race = Race(map=map, election_day=last, as_of=last, rows=rows, predictors=predictors)
        return race.on(as_of or last - pd.Timedelta(days=1))

    @property
    def cycle(self) -> int:
        return self.election_day.year

    @property
    def states(self) -> ElectoralMap:
        """The map that the shared terms are on."""
        return self.map

    @cached_property
    def state_weights(self) -> Float[Array, "unit state_unit"]:
        """How each of the race's units follows those of `states`."""
        return np.eye(len(self.map.units))

    @property
    def poll_states(self) -> pd.Series:
        """Where each poll was taken, as a place of `states`."""
        return self.polls["state"]

    @cached_property
    def poll_firms(self) -> pd.Series:
        """The firm behind each poll, whichever sponsor its `pollster` names. It is blank where that is."""
        names = self.polls["pollster"]
        return names.map(find_firms(sorted(names.unique()))).astype(str)

    @property
    def slates(self) -> Slates:
        """The Democrats' and the Republicans', as they stand on the day."""
        return self.rows.slates_on(self.as_of)

    @property
    def names(self) -> tuple[str, str]:
        dem, rep = self.slates
        return dem.nominee or "the Democrat", rep.nominee or "the Republican"

    @cached_property
    def _selection(self) -> Selection:
        return self.rows.selected(self.as_of)

    @cached_property
    def polls(self) -> pd.DataFrame:
        """The tidy table of the polls that count.

        Unless all are of the nominees, it has their `dem_name` and `rep_name`, and marks each `other_matchup`. While
        a nominee is unknown, `matchups_share` is the mean two-party share of the survey's match-ups that could happen.
        """
        polls = self._selection.polls
        others = of_others(polls, self.slates)
        if any(slate.undecided for slate in self.slates):
            possible = self.matchups[~of_others(self.matchups, self.slates)]
            means = possible.assign(matchups_share=two_party_share).groupby(SAMPLE)["matchups_share"].mean()
            return polls.assign(other_matchup=others).join(means, on=SAMPLE)
        return polls.assign(other_matchup=others) if others.any() else polls.drop(columns=MATCHUP)

    @property
    def matchups(self) -> pd.DataFrame:
        """Every match-up that those polls asked, with its `dem_name` and `rep_name`."""
        return self._selection.matchups

    @property
    def dropped(self) -> dict[str, int]:
        """How many input rows were dropped, by reason."""
        return dict(self._selection.dropped)

    @property
    def notes(self) -> list[str]:
        """What was assumed."""
        return self.rows.notes

    @property
    def cautions(self) -> list[str]:
        """What a reader must know of the polls: that none is of a nominee, or that they show what no model here can."""
        unpolled = [
            f"No poll asks about {slate.nominee} yet, so this forecast rests on polls of other {party}s."
            for slate, party, names in zip(self.slates, PARTIES.values(), MATCHUP, strict=True)
            if slate.nominee and len(self.matchups) and not slate.is_nominee(self.matchups[names]).any()
        ]
        return [*unpolled, *self.rows.cautions(self.as_of)]

    @property
    def inputs(self) -> Inputs:
        return Inputs(hashes=self.rows.hashes) | self.given

    @cached_property
    def poll_ages(self) -> np.ndarray:
        """Weeks from the middle of each poll's field period to the as-of date."""
        since_start, since_end = self.as_of - self.polls["start_date"], self.as_of - self.polls["end_date"]
        return ((since_start + since_end) / 2 / WEEK).to_numpy(float)

    @property
    def weeks_left(self) -> float:
        return (self.election_day - self.as_of) / WEEK

    def on(self, as_of: str | date) -> Self:
        """The same race as it stood on another day."""
        return replace(self, as_of=checked_day(as_of, self.election_day, self.offices[-1]))

    def require_a_known_poll(self) -> None:
        if len(self.rows.table) and not known_by(self.rows.table, self.as_of).any():
            raise BayeseloError(
                f"Every poll is later than the as-of date, {self.as_of:%Y-%m-%d}. Pass a later --as-of."
            )

    def __repr__(self) -> str:
        names, polls = " v ".join(self.names), counted(len(self.polls), "poll")
        return f"Race({self.cycle}, {names}, as of {self.as_of:%Y-%m-%d}, {polls})"

    def _repr_html_(self) -> str:
        title = f"{' v '.join(self.names)}, {self.cycle}"
        latest = self.polls.nlargest(5, "end_date").iloc[:, :8].astype({"sample_size": int}).set_index("end_date")
        count = f"{counted(len(self.polls), 'poll')} as of {self.as_of:%Y-%m-%d}" + (
            ". The latest:" if len(latest) else ""
        )
        return as_html([title, *self.cautions, count], latest if len(latest) else None)


def checked_day(as_of: str | date, election_day: pd.Timestamp, office: str) -> pd.Timestamp:
    """It must be after the year of the office's last election."""
    day, first = parse_as_of(as_of), pd.Timestamp(election_day.year + 1 - YEARS_APART[office], 1, 1)
    if not first <= day <= election_day:
        span = f"from {first:%Y-%m-%d} to {election_day:%Y-%m-%d}"
        raise BayeseloError(f"The as-of date for {election_day.year} must be {span}.")
    return day
