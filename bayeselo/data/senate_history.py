"""Past Senate elections, and the one place that cuts them off before a cycle."""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from bayeselo.data.contests import packaged
from bayeselo.data.seats import past_races


@dataclass(frozen=True, eq=False)
class SenateHistory:
    """`races` has a row for each cycle and contest. `house_share` is the national two-party vote, by cycle."""

    races: pd.DataFrame
    house_share: pd.Series

    def before(self, cycle: int) -> SenateHistory:
        return SenateHistory(self.races[self.races["cycle"] < cycle], self.house_share.loc[: cycle - 1])

    def results(self, cycle: int) -> pd.DataFrame:
        """By contest, with the Democratic two-party `share` in November."""
        races = self.races[self.races["cycle"] == cycle].set_index("contest")
        return races.assign(share=races["dem_votes"] / (races["dem_votes"] + races["rep_votes"]))


@cache
def packaged_senate_history() -> SenateHistory:
    return SenateHistory(past_races(), packaged("senate_cycles.csv").set_index("cycle")["house_share"].dropna())
