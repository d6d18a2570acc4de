"""Facts about past elections, and the one place that cuts them off at a forecast's date."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from bayeselo.data.contests import CONTESTS, DISTRICTS, NATION, STATE_OF, STATES, UNITS, packaged
from bayeselo.errors import BayeseloError
from bayeselo.scale import to_gap

CYCLES = list(range(2000, 2029, 4))
UNCERTIFIED_CYCLE = 2026  # its packaged results are counts from December of that year
# (month, day) by which June's approval and the first estimate of second-quarter growth are out.
RELEASED = {"approval": (7, 1), "growth": (7, 31)}


@dataclass(frozen=True, eq=False)
class History:
    """`results` has a row for each cycle and contest; the other tables are indexed by cycle.

    `early_approval` has a column for the start of each quarter before June, headed by its months to November.
    """

    elections: pd.DataFrame
    results: pd.DataFrame
    national: pd.DataFrame
    early_approval: pd.DataFrame

    def known_on(self, day: pd.Timestamp, cycle: int) -> History:
        """What a forecaster of `cycle` knew on `day`."""
        national = self.national.loc[:cycle].copy()
        unknown = [name for name, release in RELEASED.items() if day < pd.Timestamp(cycle, *release)]
        national.loc[cycle, ["dem_share", *unknown]] = np.nan
        earlier = self.results[self.results["cycle"] < cycle]
        approval = self.early_approval.reindex(national.index)
        approval.loc[cycle, self.quarters(cycle) > day] = np.nan
        return History(self.elections.loc[:cycle], earlier, national, approval)

    def quarters(self, cycle: int) -> pd.DatetimeIndex:
        """The days of `early_approval`'s columns."""
        return pd.DatetimeIndex(np.datetime64(f"{cycle}-11") - self.early_approval.columns.to_numpy(int))

    def approval_as_early(self, day: pd.Timestamp, cycle: int) -> pd.Series:
        """In each cycle, net approval as long before its election as `day` is before this one."""
        days = [*self.quarters(cycle), pd.Timestamp(cycle, *RELEASED["approval"])]
        table = self.early_approval.assign(june=self.national["approval"]).bfill(axis=1)
        ahead = [(each - day).days for each in days]
        return pd.Series([np.interp(0, ahead, row) for row in table.to_numpy(float)], table.index)

    @cached_property
    def votes(self) -> pd.DataFrame:
        """Two-party votes by cycle and contest; missing for districts in some years."""
        return self._by_place("dem") + self._by_place("rep")

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Democratic two-party shares by cycle and place."""
        return self._by_place("dem") / self.votes

    @cached_property
    def leans(self) -> pd.DataFrame:
        """Each contest's gap less the nation's. A district without a result keeps its last offset from its state."""
        gaps = to_gap(self.shares)
        for district in DISTRICTS:
            state = gaps[STATE_OF[district]]
            gaps[district] = state + (gaps[district] - state).ffill().fillna(0)
        return gaps[CONTESTS].sub(gaps[NATION], axis=0)

    @cached_property
    def turnout(self) -> np.ndarray:
        """The units' votes at the last election. Districts without a result split their state's evenly."""
        last = self.votes.iloc[-1]
        states = pd.Series(STATE_OF)[UNITS]
        return last[UNITS].fillna(states.map(last / states.value_counts())).to_numpy()

    def _by_place(self, party: str) -> pd.DataFrame:
        table = self.results.pivot(index="cycle", columns="contest", values=party).reindex(columns=CONTESTS)
        return pd.concat([table, table[STATES].sum(axis=1).rename(NATION)], axis=1)


@cache
def packaged_history() -> History:
    elections = packaged("elections.csv").set_index("cycle").astype({"date": "datetime64[ns]"})
    national, approval = (packaged(name).set_index("cycle") for name in ("national.csv", "approval.csv"))
    return History(elections, packaged("results.csv"), national, approval.astype(float))


def require_cycle(cycle: int) -> None:
    if cycle not in CYCLES:
        raise BayeseloError(f"There is no {cycle} race. Choose from {', '.join(map(str, CYCLES))}.")


def election_day(cycle: int) -> pd.Timestamp:
    """The Tuesday after the first Monday of November."""
    return pd.offsets.Week(weekday=1).rollforward(pd.Timestamp(cycle, 11, 2)).as_unit("ns")


def nominees(cycle: int) -> tuple[str | None, str | None]:
    dem, rep = packaged_history().elections.loc[cycle, ["dem", "rep"]]
    return (None, None) if pd.isna(dem) else (dem, rep)


def electors(cycle: int) -> pd.Series:
    """By contest. Maine and Nebraska have their two statewide electors, and each district one."""
    return packaged("electors.csv").set_index("contest")[str(cycle)].rename("electors")


def neighbouring_states() -> list[tuple[str, str]]:
    return [(state, other) for state, others in packaged("borders.csv").to_numpy() for other in others.split()]


@cache
def unit_demographics() -> pd.DataFrame:
    """Standard scores by unit, held within 2 so that DC and Hawaii do not dominate; a district takes its state's."""
    table = packaged("demographics.csv").set_index("state")
    return ((table - table.mean()) / table.std()).clip(-2, 2).loc[[STATE_OF[unit] for unit in UNITS]].set_axis(UNITS)
