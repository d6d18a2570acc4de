"""Drawing from a mixture under what-if conditions, however unlikely they are."""

from typing import NamedTuple

import numpy as np
from scipy import special

from bayeselo.college.conditions import Conditions
from bayeselo.college.mixture import Mixture, systematic_picks
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float, Int
from bayeselo.gaussian.truncated import Constraints, constrain
from bayeselo.gaussian.update import covariance_root
from bayeselo.refusals import FEWEST_EFFECTIVE
from bayeselo.scale import linearise, to_gap

PILOT, ROUNDS, MOST_TRIED = 50, 12, 400_000


class Sample(NamedTuple):
    """Equally weighted draws under some conditions."""

    gaps: Float[Array, "draw unit"]
    component: Int[Array, " draw"]
    effective_draws: float
    effective_components: float
    log_probability: float


def sample(mixture: Mixture, count: int, given: Conditions, rng: np.random.Generator) -> Sample:
    """Importance sampling, in rounds that spend more draws on the components that make the conditions likeliest."""
    size = len(mixture.weight)
    counts, effective = np.full(size, PILOT), 0.0
    for _ in range(ROUNDS):
        gaps, component, log_weights = _weighted(mixture, counts, given, rng)
        mass = mixture.weight
        if np.isfinite(log_weights).any():
            weights = special.softmax(log_weights)
            mass, effective = np.bincount(component, weights, size), 1 / (weights @ weights)
        if effective >= 2 * count or len(gaps) > (MOST_TRIED if effective < FEWEST_EFFECTIVE else 40 * count):
            break
        counts = np.ceil(max(3 * count, 2 * len(gaps)) * (0.9 * mass + 0.1 / size)).astype(int)
    if not effective:
        raise BayeseloError("These conditions cannot all hold at once, or are too unlikely to answer.")
    if effective < FEWEST_EFFECTIVE:
        raise BayeseloError(f"These conditions are too unlikely to answer: only {effective:.0f} effective draws.")
    picks = systematic_picks(weights, count, rng.random())
    effective = min(effective, count**2 / (np.bincount(picks) ** 2).sum())
    picks = rng.permutation(picks)
    return Sample(gaps[picks], component[picks], effective, 1 / (mass @ mass), special.logsumexp(log_weights))


def _weighted(
    mixture: Mixture, counts: Int[Array, " component"], given: Conditions, rng: np.random.Generator
) -> tuple[Array, ...]:
    """`counts` draws from each component. The weights sum to an estimate of the conditions' chance."""
    parts = []
    for index in np.flatnonzero(counts):
        count, covariance = counts[index], mixture.learnable[index] + mixture.hidden[index]
        scores = rng.standard_normal((count, len(covariance)))
        gaps, log_weights = under_conditions(mixture, mixture.mean[index], covariance, scores, given, rng)
        parts.append((gaps, np.full(count, index), log_weights + np.log(mixture.weight[index] / count)))
    return tuple(np.concatenate(part) for part in zip(*parts, strict=True))


def under_conditions(
    mixture: Mixture,
    mean: Float[Array, " unit"],
    covariance: Float[Array, "unit unit"],
    scores: Float[Array, "draw unit"],
    given: Conditions,
    rng: np.random.Generator,
) -> tuple[Float[Array, "draw unit"], Float[Array, " draw"]]:
    """Draws of one Gaussian, with log weights. They are moved to meet ranges of shares, and filtered by seats."""
    gaps = free = mean + scores @ covariance_root(covariance).T
    log_weights = np.zeros(len(free))
    if given.shares:
        weights = mixture.map.weights[[mixture.map.places.index(place) for place in given.shares]]
        ends, around = to_gap(np.clip(list(given.shares.values()), 1e-9, 1 - 1e-9)).T, mean
        # A place with parts is not linear in the gaps, so linearise again where the first draws land.
        for batch in (free[:PILOT], free):
            centre, slopes = linearise(weights, around)
            constraints = Constraints(slopes, *(ends - centre + slopes @ around))
            gaps, log_weights = constrain(batch, mean, covariance, constraints, rng)
            gaps = np.clip(gaps, -2000, 2000)
            around = gaps.mean(axis=0)
    if given:
        log_weights = np.where(given.hold(mixture.shares(gaps), mixture.map), log_weights, -np.inf)
    return gaps, log_weights
