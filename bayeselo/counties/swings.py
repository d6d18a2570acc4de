"""The Bayesian county model: a county's swing on the Elo scale is its state's, plus predictors, a field and noise."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from bayeselo.counties import conditional
from bayeselo.counties.banded import Banded
from bayeselo.counties.conditional import Readings, Scales, System, learn
from bayeselo.data.counties import Counties
from bayeselo.data.downloads import kept
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.graph import Graph
from bayeselo.models.regressions import recency
from bayeselo.scale import observed_gap

# Where the search for the scales starts. `sampling` multiplies the noise that a small electorate would give.
START = {"field_sd": 5.0, "own_sd": 5.0, "sampling": 0.7, "state_slope_sd": 3.0}
# With no earlier swing to learn from: about the largest scales of 1996 to 2024, and a wide prior on each coefficient.
UNLEARNED_SCALES = {"field_sd": 10.0, "own_sd": 8.0, "sampling": 1.9, "state_slope_sd": 4.5}
UNLEARNED_COEFFICIENT_SD = 6.0
SCALE_SPREAD = 0.35  # of a scale's log, from one election to the next
# The field is nearly intrinsic, since counties have noise of their own. A state's level is left to the state model.
MIXING, FIXED = 0.99, {"nation_sd": 25.0, "state_sd": 2000.0, "unit": 1.0}
NEW_COUNTY_SD, SMALLEST_COEFFICIENT_SD = 90.0, 1.0
MOST_SWING = 300  # Elo. Since 1984 no county of over 1,000 votes has swung 240 more than the median one.
COEFFICIENT_CYCLES, URBAN_VOTES, ROUNDS = 6, 50_000, 20


def urbanness(votes: Float[Array, " county"]) -> Float[Array, " county"]:
    """From 0 for the smallest electorates to 1 for the largest."""
    return votes / (votes + URBAN_VOTES)


class SwingModel:
    def __init__(self, counties: Counties) -> None:
        self.counties, self.state = counties, counties.table["state"]
        self.state_of, self.states = pd.factorize(self.state, sort=True)
        self.in_state: Float[Array, "county state"] = np.eye(len(self.states))[self.state_of]
        self.urban = urbanness(counties.turnout.to_numpy())
        self.graph = Graph.from_edges(list(self.state.index), ((*pair, 1.0) for pair in counties.borders()))
        gaps, variances = observed_gap(counties.dem, counties.votes)
        usable = self._without_slip(gaps, variances)
        self.gaps, self.swings = usable, usable.diff()
        self.new = (usable.iloc[-1] != gaps.iloc[-1]).to_numpy()  # it has no last result that can be used
        self.sampling_variance = variances.iloc[-1].mask(self.new, 0).to_numpy()
        self.people = counties.demographics()

    def _without_slip(self, gaps: pd.DataFrame, variances: pd.DataFrame) -> pd.DataFrame:
        """A last result that has leapt away from its state is replaced by the one before, with the state's swing."""
        if len(gaps) < 2:
            return gaps
        recent = gaps.tail(2).T
        typical = recent.groupby(self.state).transform("median")
        before, last = (recent - typical).to_numpy().T
        slip = (abs(last - before) > MOST_SWING + 3 * variances.tail(2).sum() ** 0.5) & (abs(last) > abs(before))
        gaps = gaps.copy()
        gaps.iloc[-1] = gaps.iloc[-1].mask(slip, before + typical.iloc[:, -1])
        return gaps

    def state_weights(self, votes: Float[Array, " county"]) -> Float[Array, "state county"]:
        """Each county's part of its state's votes."""
        return self.in_state.T * votes / (votes @ self.in_state)[:, None]

    def _within_state(self, table: pd.DataFrame) -> pd.DataFrame:
        return (table - table.groupby(self.state_of).transform("mean")).fillna(0)

    def _neighbours(self, values: pd.Series) -> pd.Series:
        """The mean over each county's neighbours."""
        degree, known = self.graph.laplacian.diagonal(), values.fillna(0).to_numpy()
        return pd.Series(known - self.graph.laplacian @ known / np.maximum(degree, 1e-9), values.index)

    def features(self, cycle: int) -> pd.DataFrame:
        """What was known before `cycle`, about each state's mean, in standard deviations."""
        swings = self._within_state(self.swings.reindex([cycle - 4, cycle - 8]).T)
        size, lean = np.log(self.counties.votes.loc[cycle - 4] + 1), self.gaps.loc[cycle - 4]
        table = self.people.assign(
            size=size,
            city=(size - size.quantile(0.9)).clip(lower=0),
            lean=lean,
            trend=swings[cycle - 4],
            earlier_trend=swings[cycle - 8],
            neighbours_trend=self._neighbours(swings[cycle - 4]),
            hispanic_majority=(self.people["hispanic_pct"] - 40).clip(lower=0),
            white_no_degree=self.people["lesscollege_whites_pct"]
            * (100 - self.people["black_pct"] - self.people["hispanic_pct"]),
        )
        table = self._within_state(table)
        return (table / table.std()).fillna(0)

    @cached_property
    def _past_coefficients(self) -> pd.DataFrame:
        """A ridge regression of each earlier election's swings."""
        found = {}
        for cycle in self.swings.dropna(how="all").index[-COEFFICIENT_CYCLES:]:
            x, swing = self.features(cycle), self._within_state(self.swings.loc[[cycle]].T)[cycle]
            weights = 1 / (1 + self.sampling_variance / 200)
            weighted = x.to_numpy().T * weights
            found[cycle] = np.linalg.solve(weighted @ x + 30 * np.eye(x.shape[1]), weighted @ swing)
        return pd.DataFrame(found, self.features(self.counties.cycle).columns, dtype=float).T

    @cached_property
    def _coefficient_prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean of earlier coefficients, shrunk towards zero as if by one more election; and their spread."""
        past = self._past_coefficients
        if past.empty:
            return np.zeros(past.shape[1]), np.full(past.shape[1], UNLEARNED_COEFFICIENT_SD)
        weights = recency(past.index, self.counties.cycle)
        mean = weights @ past.to_numpy() / (weights.sum() + 1)
        variance = (weights @ (past.to_numpy() - mean) ** 2 + 4 * SMALLEST_COEFFICIENT_SD**2) / max(weights.sum(), 1)
        return mean, np.sqrt(variance + SMALLEST_COEFFICIENT_SD**2)

    @cached_property
    def expected(self) -> np.ndarray:
        """Each county's gap before its state's swing. A new county starts from its neighbours, or else its state."""
        last = self.gaps.iloc[-1]
        nearby = self._neighbours(last) / self._neighbours(last.notna().astype(float)).where(lambda share: share > 0.1)
        last = last.fillna(nearby).fillna(last.groupby(self.state).transform("mean")).fillna(0)
        return last.to_numpy() + self.features(self.counties.cycle).to_numpy() @ self._coefficient_prior[0]

    @cached_property
    def borders(self) -> Banded:
        return Banded.of(
            sparse.csr_array(MIXING * self.graph.laplacian + (1 - MIXING) * sparse.eye_array(len(self.state)))
        )

    @cached_property
    def system(self) -> System:
        """Of this election's swings from `expected`."""
        return self._system(self.counties.cycle)

    def _system(self, cycle: int) -> System:
        features, urban = self.features(cycle), self.urban[:, None]
        scaled, nation = features.to_numpy() * self._coefficient_prior[1], np.ones_like(urban)
        varying = [*(features[[name]].to_numpy() for name in ("size", "lean", "white_no_degree")), 4 * urban]
        blocks = {
            "nation_sd": nation,
            "state_sd": self.in_state,
            # Small counties report first, and what they show of a predictor may not hold in cities.
            "unit": np.hstack([scaled, scaled * urban]),
            "state_slope_sd": np.hstack([places * each for each in varying for places in (nation, self.in_state)]),
        }
        noise = {"own_sd": np.ones(len(urban)), "sampling": self.sampling_variance, "unit": self.new * NEW_COUNTY_SD**2}
        return System(self.borders, blocks, noise)

    @cached_property
    def last_scales(self) -> Scales:
        """The scales of the last election's swings, which centre the priors for this one."""
        if self.swings.iloc[-1].isna().all():
            return UNLEARNED_SCALES
        codes = "".join(self.state.index).encode()
        inputs = codes, self.counties.dem.to_numpy().tobytes(), self.counties.votes.to_numpy().tobytes()
        sources = (Path(file).read_bytes() for file in (__file__, conditional.__file__))
        key = hashlib.sha256(b"".join([*inputs, *sources])).hexdigest()
        return kept(key, lambda: pd.DataFrame([self._fit_last_scales()])).iloc[0].to_dict()

    def _fit_last_scales(self) -> Scales:
        swing = self.swings.iloc[-1].to_numpy()
        known, system = np.flatnonzero(~np.isnan(swing)), self._system(self.counties.cycle - 4)
        found = learn(system, Readings(known, swing[known]), fixed=FIXED, usual=START, rounds=ROUNDS)
        return {name: found.scales[name] for name in START}
