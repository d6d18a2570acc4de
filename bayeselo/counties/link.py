"""From the counties up to the states, and back down.

With each state's level left free, the counties' evidence is a Gaussian reading of the states' gaps. That updates the
statewide forecast, and so every other state. The counties then follow their states.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayeselo.college.mixture import Mixture, systematic_picks
from bayeselo.counties.conditional import tail_variance
from bayeselo.counties.evidence import Evidence
from bayeselo.counties.swings import SwingModel
from bayeselo.gaussian.arrays import Array, Float, Int
from bayeselo.gaussian.update import Update, covariance_root
from bayeselo.scale import linearise, mean_gaps, share_slope, to_share

TAIL_ROUNDS = 3
# Elo. States stray from one another by more than the forecast expects: this much is likeliest in 2000 to 2008.
STRAY_SD = 5.0


@dataclass(frozen=True)
class Link:
    """The states' gaps are read as N(centre, update.observed). `update` goes back from them to the counties."""

    evidence: Evidence
    centre: Float[Array, " state"]
    update: Update

    @classmethod
    def of(cls, evidence: Evidence, model: SwingModel) -> Link:
        """A state's gap is linearised in its counties' gaps, and in the logs of their turnouts."""
        weights, likely = model.state_weights(evidence.turnout.expected), evidence.likely
        at_likely, slopes = linearise(weights, likely)
        by_turnout = weights * (to_share(likely) - to_share(at_likely)[:, None]) / share_slope(at_likely)[:, None]
        cross = evidence.gaps.covariance_with(slopes)
        covariance = slopes @ cross + by_turnout @ evidence.turnout.log.covariance_with(by_turnout)
        return cls(evidence, at_likely + slopes @ (evidence.gaps.mean - likely), Update.of(cross, covariance))

    def counties(self, states: Float[Array, "draw state"]) -> tuple[Float[Array, " county"], Float[Array, " county"]]:
        """The mean and standard deviation of each county's final gap, from draws of the states' gaps."""
        gaps, gain = self.evidence.gaps, self.update.gain
        change = gain @ np.atleast_2d(np.cov(states.T)) - self.update.cross
        variance = gaps.variance + np.einsum("cs,cs->c", change, gain)
        return gaps.mean + self.update.shift(states.mean(axis=0) - self.centre), np.sqrt(variance.clip(min=0))


def observe_states(
    mixture: Mixture,
    places: Int[Array, " state"],
    gaps: Float[Array, " state"],
    covariance: Float[Array, "state state"],
) -> Mixture:
    """The forecast given a reading of some states, with heavy tails: a state far from the rest says less of them.

    The variance that they add is shared between the state and its reading, as its surprise's variance is.
    """
    weights, around = mixture.map.weights[places], mixture.weight @ mixture.mean
    centre, slopes = linearise(weights, around)
    spread = np.tensordot(mixture.weight, mixture.learnable + mixture.hidden, 1)
    spread += np.cov(mixture.mean.T, aweights=mixture.weight, bias=True)
    prior = slopes @ spread @ slopes.T
    # In proportion to what the reading tells, so that a handful of votes leaves a state as it was.
    stray = STRAY_SD**2 * prior.diagonal() / (prior + covariance).diagonal()
    total, added = prior + covariance + np.diag(stray), np.zeros(len(gaps))
    for _ in range(TAIL_ROUNDS):
        precision = np.linalg.inv(total + np.diag(added))
        variance = 1 / precision.diagonal() - added
        added = tail_variance(precision @ (gaps - centre) / precision.diagonal(), np.sqrt(variance))
    on_reading = added / (np.linalg.inv(covariance).diagonal() * variance)
    member, covariance = (weights > 0) * 1.0, covariance + np.diag(on_reading)
    own = (member.T * (stray + (added - on_reading).clip(min=0))) @ member

    # A state with districts is not linear in them, so its reading is corrected for the bend at where it will end.
    update = Update.of((spread + own) @ slopes.T, slopes @ (spread + own) @ slopes.T + covariance)
    move = update.shift(gaps - centre)
    bend = mean_gaps(weights, around + move) - centre - slopes @ move
    return replace(mixture, hidden=mixture.hidden + own).observe(places, gaps - bend, covariance)


def draw_places(mixture: Mixture, count: int, rng: np.random.Generator) -> Float[Array, "draw place"]:
    """Shares, in mirrored pairs. A seed gives every update the same scores, so that noise does not move a chance."""
    picks, half = (
        systematic_picks(mixture.weight, count // 2, 0.5),
        rng.standard_normal((count // 2, len(mixture.mean.T))),
    )
    used = np.unique(picks)
    for component, root in zip(used, covariance_root(mixture.learnable[used] + mixture.hidden[used]), strict=True):
        half[picks == component] = half[picks == component] @ root.T
    gaps = mixture.mean[picks, None] + np.stack([half, -half], axis=1)
    return mixture.shares(rng.permutation(gaps).reshape(count, -1))
