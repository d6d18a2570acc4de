"""Each county's final two-party turnout, before or after some have reported."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from bayeselo.counties.conditional import NO_READINGS, Conditional, Readings, System, learn
from bayeselo.counties.normal import CountyNormal
from bayeselo.counties.spreads import Spreads
from bayeselo.counties.swings import SwingModel
from bayeselo.gaussian.arrays import Array, Float

# Of log turnout against the usual. `urban` is of cities against the rest, and `small` multiplies 1 / √votes.
SCALES = {"nation": 0.1, "state": 0.04, "urban": 0.04, "field_sd": 0.01, "county": 0.03, "small": 1.0, "new": 0.5}


@dataclass(frozen=True)
class Turnout:
    """`log` is of the final turnout. `out` is the mean fraction of it that is uncounted, and `out_sd` its spread."""

    log: CountyNormal
    expected: Float[Array, " county"]
    out: Float[Array, " county"]
    out_sd: Float[Array, " county"]


class TurnoutModel:
    def __init__(self, model: SwingModel) -> None:
        self.model, counties = model, model.counties
        growth = np.log(counties.votes.tail(3) + 1).diff().mean()
        growth = (growth - growth.groupby(model.state).transform("median")).fillna(0).clip(-0.2, 0.2)
        self.usual = counties.turnout * np.exp(growth / 2)  # the last election's, with half of its recent growth
        self.highest = np.fmax(self.usual, counties.votes.tail(2).max())

    @cached_property
    def _system(self) -> System:
        model, nation = self.model, np.ones((len(self.usual), 1))
        urban = np.hstack([nation, model.in_state]) * model.urban[:, None]
        noise = {"county": nation[:, 0], "small": 1 / self.usual.to_numpy(), "new": model.new * 1.0}
        return System(model.borders, {"nation": nation, "state": model.in_state, "urban": urban}, noise)

    def before(self) -> CountyNormal:
        """Log turnout, with no returns."""
        return Conditional(self._system, SCALES, NO_READINGS).truth().shifted(np.log(self.usual.to_numpy()))

    def given(self, returns: pd.DataFrame, spreads: Spreads) -> Turnout:
        """`returns` has dem, rep and reporting by fips. Votes over a stated fraction are a reading of the turnout.

        With x = log(turnout / counted), which is normal, the fraction out is 1 − exp(−max(x, 0)).
        """
        usual, rows = self.usual.to_numpy(), returns.reindex(self.usual.index)
        counted, reporting = (rows["dem"] + rows["rep"]).to_numpy(), rows["reporting"].to_numpy()
        part, seen = reporting < 1, np.flatnonzero(reporting > 0)
        implied = np.log(counted / reporting / usual) - part * spreads.mean_understatement(reporting)
        system = self._system.read_with({"stated": self.model.in_state * part[:, None]}, {"own_stated": part * 1.0})
        scales = SCALES | dict(zip(("stated", "own_stated"), spreads.stated, strict=True))
        log = learn(system, Readings(seen, implied[seen]), fixed=scales, usual={}, rounds=1).truth()
        log = log.shifted(np.log(usual))

        reported, open_ = counted > 0, (counted > 0) & (reporting != 1)
        out, out_sd = 1.0 - reported, np.zeros(len(usual))
        out[open_], out_sd[open_] = fraction_out(log.mean[open_] - np.log(counted[open_]), log.variance[open_] ** 0.5)
        return Turnout(log, np.where(reported, counted / (1 - out + ~reported), np.exp(log.mean)), out, out_sd)


def fraction_out(mean: Array, sd: Array) -> tuple[Array, Array]:
    """The mean and spread of 1 − exp(−max(x, 0)), from E[exp(−kx); x > 0] = exp(k²σ²/2 − kμ) Φ(μ/σ − kσ)."""
    first, second = (
        special.ndtr(-mean / sd) + np.exp((k * sd) ** 2 / 2 - k * mean) * special.ndtr(mean / sd - k * sd)
        for k in (1, 2)
    )
    return (1 - first).clip(min=0), np.sqrt((second - first**2).clip(min=0))
