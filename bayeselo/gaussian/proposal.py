"""An independence proposal for the scales' scores, learned from the density that it is to follow.

It is a surrogate f, held within a band about a Student-t envelope t:

    q(x) ∝ t(x) · exp(clip(TEMPERING · log f(x) − log t(x) − ceiling, −DEPTH, 0))

So it is drawn exactly, by rejection from t, and has t's heavy tails everywhere. Any proposal is valid, and a poor
fit costs time and not accuracy.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.laplace import LogDensity, Peak
from bayeselo.gaussian.now import Moments
from bayeselo.gaussian.surrogate import Surrogate, fit_surrogate, normal_surrogate

DEGREES_OF_FREEDOM, DEPTH, PILOT = 15, 6, 4000
TEMPERING = 0.9  # a proposal a little wider than its target has no heavy tail of importance ratios
ROUNDS, CALLS_PER_DIMENSION, CORRECTIONS = 3, 6, 100


class Calls(NamedTuple):
    """Points where the exact log density is known."""

    scores: Float[Array, "point scale"]
    heights: Float[Array, " point"]


@dataclass(frozen=True)
class Proposal:
    surrogate: Surrogate
    envelope: Moments  # the centre and shape of t
    ceiling: float
    moments: Moments  # of q itself
    calls: Calls

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Float[Array, "count scale"], Float[Array, " count"]]:
        """Independent draws, and log q at each, up to a constant."""
        scores, log_density = np.empty((0, len(self.moments.mean))), np.empty(0)
        while len(scores) < count:
            candidates, log_envelope = _student_t(self.envelope, min(10 * count, PILOT), rng)
            log_chance = np.clip(TEMPERING * self.surrogate(candidates) - log_envelope - self.ceiling, -DEPTH, 0)
            kept = -rng.exponential(size=len(candidates)) < log_chance
            scores = np.vstack([scores, candidates[kept]])
            log_density = np.append(log_density, (log_envelope + log_chance)[kept])
        return scores[:count], log_density[:count]


def learn_proposal(log_density: LogDensity, peak: Peak, rng: np.random.Generator) -> Proposal:
    """Start from a normal at the peak. Each round calls the density at draws from the proposal so far."""
    size = len(peak.centre)
    no_calls = Calls(np.empty((0, size)), np.empty(0))
    proposal = _under_envelope(normal_surrogate(*peak), Moments(peak.centre, np.diag(peak.width**2)), no_calls, rng)
    for _ in range(ROUNDS):
        scores, _ = proposal.draw(CALLS_PER_DIMENSION * size + 4, rng)
        proposal = refit(proposal, Calls(scores, log_density(scores)), rng)
    return proposal


def corrected(proposal: Proposal, tried: Calls, log_ratios: Array, rng: np.random.Generator) -> Proposal:
    """Learn from those of a chain's proposals at which the exact density differed most."""
    worst = np.argsort(-np.abs(log_ratios - np.median(log_ratios)))[:CORRECTIONS]
    return refit(proposal, Calls(tried.scores[worst], tried.heights[worst]), rng)


def refit(proposal: Proposal, more: Calls, rng: np.random.Generator) -> Proposal:
    calls = Calls(np.vstack([proposal.calls.scores, more.scores]), np.append(proposal.calls.heights, more.heights))
    # Centre on the mass, which on a bent ridge is far from the peak.
    moments = proposal.moments
    surrogate = fit_surrogate(*calls, moments.mean, np.sqrt(moments.covariance.diagonal()))
    moved = _under_envelope(surrogate, moments, calls, rng)
    return _under_envelope(surrogate, moved.moments, calls, rng)


def _under_envelope(surrogate: Surrogate, envelope: Moments, calls: Calls, rng: np.random.Generator) -> Proposal:
    """Set the ceiling, and measure the moments, on a pilot sample from the envelope."""
    pilot, log_envelope = _student_t(envelope, PILOT, rng)
    excess = TEMPERING * surrogate(pilot) - log_envelope
    ceiling = min(np.quantile(excess, 0.998), np.median(excess) + 2.5)  # or one wild corner would take all the draws
    weights = special.softmax(np.clip(excess - ceiling, -DEPTH, 0))
    moments = Moments(weights @ pilot, np.atleast_2d(np.cov(pilot.T, aweights=weights)))
    return Proposal(surrogate, envelope, ceiling, moments, calls)


def _student_t(shape: Moments, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draws, and their log density up to a constant: −½ (ν + d) log(1 + |t|² / ν)."""
    size, freedom = len(shape.mean), DEGREES_OF_FREEDOM
    t = rng.standard_normal((count, size)) / np.sqrt(rng.chisquare(freedom, (count, 1)) / freedom)
    log_density = -0.5 * (freedom + size) * np.log1p((t**2).sum(axis=1) / freedom)
    return shape.mean + t @ np.linalg.cholesky(shape.covariance).T, log_density
