"""What the returns say of every county's final gap, with each state's level left free.

A county with the fraction o of its votes out has counted

    gap so far = final gap + o · (state + county) + sampling noise,

where the bracket is the gap between its counted and its uncounted votes. States count in opposite orders, so the
nation has no part in it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayeselo.counties.conditional import Conditional, Readings, System, learn
from bayeselo.counties.normal import CountyNormal
from bayeselo.counties.screening import screen_shares, screen_turnout
from bayeselo.counties.spreads import Spreads
from bayeselo.counties.swings import FIXED, SCALE_SPREAD, SwingModel
from bayeselo.counties.turnout import Turnout, TurnoutModel
from bayeselo.data.feed_rows import SET_ASIDE
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.scale import mean_gaps, observed_gap

ROUNDS = 4
# The allowance, in Elo, for late votes and corrections in any county that has reported: its state's, and its own.
LATE_STATE_SD, LATE_COUNTY_SD = 1.0, 2.0
# The first returns may differ from the nation's other votes by this many Elo, over the root of how many counties'
# worth are in. That is about what keeps one small county from moving a forecast by a quarter of its spread.
FIRST_SD, SMALL_COUNTY = 80.0, 10_000


@dataclass(frozen=True)
class Evidence:
    """`returns` are those in use. `likely` is near the final gaps once the forecast is counted too."""

    returns: pd.DataFrame
    flagged: pd.DataFrame
    turnout: Turnout
    gaps: CountyNormal
    likely: Float[Array, " county"]


class Weigher:
    """`forecast` has draws of the gaps of the model's states. It serves only to tell which counts are surprising."""

    def __init__(self, model: SwingModel, forecast: Float[Array, "draw state"], spreads: Spreads) -> None:
        self.model, self.spreads, self.turnout = model, spreads, TurnoutModel(model)
        weights = model.state_weights(self.turnout.usual.to_numpy())
        self.expected = model.expected + model.in_state @ (forecast.mean(axis=0) - mean_gaps(weights, model.expected))
        errors = forecast - forecast.mean(axis=0)
        shared = errors.mean(axis=1, keepdims=True)
        self.fixed = FIXED | {"nation_sd": shared.std(), "counted_sampling": 1.0}
        self.state_sd = max((errors - shared).std(), 1.0)
        self.usual = {**model.last_scales, "order_state_sd": spreads.order[0], "order_county_sd": spreads.order[1]}

    def weigh(self, returns: pd.DataFrame) -> Evidence:
        """`returns` has row, dem, rep and reporting by fips."""
        returns, by_turnout = screen_turnout(returns, self.turnout.usual, self.turnout.highest)
        turnout, seen = self.turnout.given(returns, self.spreads), self.model.state.index.get_indexer(returns.index)
        gaps, sampling = observed_gap(returns["dem"].to_numpy(), (returns["dem"] + returns["rep"]).to_numpy())
        sampling_variance = np.bincount(seen, sampling, len(self.expected))
        learned = learn(
            self._system(turnout, sampling_variance),
            Readings(seen, gaps - self.expected[seen]),
            fixed={**self.fixed, "state_sd": self.state_sd},
            usual=self.usual,
            spread=SCALE_SPREAD,
            rounds=ROUNDS,
        )
        by_share = screen_shares(returns, learned.surprise, learned.surprise_sd)
        kept = ~returns.index.isin(by_share.loc[by_share["action"] == SET_ASIDE, "fips"])
        system, readings = learned.system, Readings(*(np.asarray(each)[kept] for each in learned.readings))
        if not kept.all():
            returns = returns[kept]
            turnout = self.turnout.given(returns, self.spreads)
            system = self._system(turnout, sampling_variance)
        free = Conditional(system, {**learned.scales, "state_sd": FIXED["state_sd"]}, readings).truth()
        free = self._with_allowances(free.shifted(self.expected), returns, turnout)
        likely = self.expected + (learned if kept.all() else Conditional(system, learned.scales, readings)).true_mean
        return Evidence(returns, pd.concat([by_turnout, by_share]), turnout, free, likely)

    def _system(self, turnout: Turnout, sampling_variance: Float[Array, " county"]) -> System:
        blocks = {"order_state_sd": self.model.in_state * turnout.out[:, None]}
        noise = {
            "order_county_sd": turnout.out**2 + turnout.out_sd**2,
            "counted_sampling": sampling_variance * turnout.out,
        }
        return self.model.system.read_with(blocks, noise)

    def _with_allowances(self, gaps: CountyNormal, returns: pd.DataFrame, turnout: Turnout) -> CountyNormal:
        """For what no return can show. Neither has a mean."""
        counted = 1 - turnout.out
        worth = max(counted.sum(), (returns["dem"].sum() + returns["rep"].sum()) / SMALL_COUNTY, 1)
        first_sd = FIRST_SD / np.sqrt(worth)
        loading = np.column_stack([LATE_STATE_SD * self.model.in_state * counted[:, None], first_sd * turnout.out])
        return gaps.widened(loading, (LATE_COUNTY_SD * counted) ** 2)
