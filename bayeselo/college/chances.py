"""The interval on a probability: its spread over scenarios.

A scenario is a draw of the scales, of how much polling error recurs, and of all that more polls today could reveal.
What is still hidden then gives each event a probability.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from bayeselo.college.conditioning import sample, under_conditions
from bayeselo.college.conditions import Conditions
from bayeselo.college.mixture import Mixture
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.update import Update, covariance_root, with_jitter
from bayeselo.intervals import equal_tails
from bayeselo.wording import between, level, percent

OVERSAMPLING = 10


@dataclass(frozen=True)
class Chance:
    """`p` is the probability, and `interval` its credible interval at `level`: None if the forecast has no model."""

    p: float
    interval: tuple[float, float] | None
    level: float
    monte_carlo_error: float

    def __float__(self) -> float:
        return self.p

    def __repr__(self) -> str:
        if self.interval is None:
            return f"{percent(self.p)} (Monte Carlo error {100 * self.monte_carlo_error:.1f} points)"
        return f"{percent(self.p)} ({level(self.level)} {between(*map(percent, self.interval))})"


class Scenarios(NamedTuple):
    """The weights of each scenario's futures sum to one."""

    shares: Float[Array, "scenario future place"]
    weights: Float[Array, "scenario future"]

    def chance_of(self, happened: Array) -> Float[Array, "scenario ..."]:
        """From (scenario, future, ...) truth values."""
        return np.einsum("sf,sf...->s...", self.weights, happened)


def with_interval(chance: Array, by_scenario: Float[Array, "scenario ..."], interval: float) -> Float[Array, "3 ..."]:
    """A chance, and the two ends of its interval."""
    # Near 0 or 1 the scenarios are so skewed that their mean can fall outside their equal tails.
    low, high = equal_tails(by_scenario, interval)
    return np.array([chance, np.minimum(low, chance), np.maximum(high, chance)]).round(10)


def draw_scenarios(
    mixture: Mixture, given: Conditions, count: int, futures: int, rng: np.random.Generator
) -> Scenarios:
    drawn = sample(mixture, OVERSAMPLING * count, given, rng)
    revealed = np.empty_like(drawn.gaps)
    for component in np.unique(drawn.component):
        mine = drawn.component == component
        revealed[mine] = _revealed(mixture, component, drawn.gaps[mine], rng)
    # Scenarios evenly spaced from the Democrat's worst to best give steadier tails than random ones.
    hidden_sd = np.sqrt(with_jitter(mixture.hidden).diagonal(axis1=1, axis2=2))[drawn.component]
    closeness = special.ndtr((revealed / hidden_sd) @ mixture.map.weights[:-1].T) @ mixture.map.seat_counts
    half = rng.standard_normal((futures // 2, revealed.shape[1]))
    scores = np.vstack([half, -half])  # shared by the scenarios, so that its noise does not widen their spread
    shares, weights = [], []
    for pick in np.argsort(closeness)[OVERSAMPLING // 2 :: OVERSAMPLING]:
        hidden = mixture.hidden[drawn.component[pick]]
        gaps, log_weights = under_conditions(mixture, revealed[pick], hidden, scores, given, rng)
        if not np.isfinite(log_weights).any():  # the draw that it came from is one future that meets the conditions
            gaps[0], log_weights[0] = drawn.gaps[pick], 0
        shares.append(mixture.shares(gaps))
        weights.append(special.softmax(log_weights))
    return Scenarios(np.array(shares), np.array(weights))


def _revealed(
    mixture: Mixture, component: int, gaps: Float[Array, "draw unit"], rng: np.random.Generator
) -> Float[Array, "draw unit"]:
    """Draws of the part that polls could reveal, given draws of the whole."""
    mean, learnable = mixture.mean[component], mixture.learnable[component]
    update = Update.of(learnable, with_jitter(learnable + mixture.hidden[component]))
    spread = covariance_root(learnable - update.explained + 1e-6 * np.diag(learnable.diagonal()))
    return mean + update.shift(gaps - mean) + rng.standard_normal(gaps.shape) @ spread.T
