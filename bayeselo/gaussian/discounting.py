"""Heavy tails in a Gaussian system: each observation gets the normal variance that matches them, given the others."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from bayeselo.gaussian.arrays import Array, Float, Values
from bayeselo.gaussian.design import Design
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.tails import Tails
from bayeselo.gaussian.update import normal_log_density

MOST_STEPS, UNDAMPED, SETTLED = 30, 3, 0.03  # until no pull changes by this many of its standard errors
DISCOUNTED, MOST_APPEALS = 0.5, 8
RIVAL = 0.75  # what a believed observation leaves, at most, of the weight of one that it contradicts
DIVIDED = 0.05  # the least chance of a mode that is a real possibility
LEAST_VARIANCE, NOISES = 1e-3, np.geomspace(0.3, 300, 90)


class Discounts(NamedTuple):
    weight: Float[Array, " observation"]  # what each counts for, against the same observation under normal tails
    variance: Float[Array, " observation"]  # what that adds to its own


@dataclass(frozen=True, eq=False)
class Discounting:
    """At one value of the scales. `sound` is each observation's variance without any discount."""

    design: Design
    values: Values
    sound: Float[Array, " observation"]
    tails: Tails

    def judged(self, start: Discounts) -> Discounts:
        """A fixed point from `start`, after the most discounted have each had an appeal."""
        found = self._settled(start)
        for accused in np.argsort(found.weight)[:MOST_APPEALS]:
            if found.weight[accused] < DISCOUNTED:
                found, divided = self._appealed(found, int(accused))
                if divided:
                    break
        return found

    def tail_correction(self, discounts: Discounts) -> tuple[Array, Array]:
        """By the log of the noise's scale: Σ log(the tails' density / the matched normal's), with all else held.

        Without it, a small scale would discount polls, and those discounts would keep the scale small.
        """
        surprise, variance, _ = self._left_out(discounts)
        without_noise = np.maximum(variance - self.values[self.design.system.noise] ** 2, LEAST_VARIANCE)
        sound = (without_noise + noise**2 for noise in NOISES)
        return np.log(NOISES), np.array([self._excess(surprise, each, discounts) for each in sound])

    def _excess(self, surprise: Array, if_sound: Array, discounts: Discounts) -> float:
        matched = normal_log_density(surprise, if_sound + discounts.variance)
        return float((self.tails.log_density(surprise, if_sound) - matched).sum())

    def _left_out(self, discounts: Discounts) -> tuple[Array, Array, float]:
        """Each one's surprise and its variance if sound, given the others; and the log evidence, under the tails."""
        system = replace(self.design.system, variance=self.sound + discounts.variance)
        posterior = condition(replace(self.design, system=system), self.values)
        mean, variance = posterior.leave_one_out
        surprise, if_sound = system.value - mean, np.maximum(variance - discounts.variance, LEAST_VARIANCE)
        return surprise, if_sound, posterior.log_likelihood + self._excess(surprise, if_sound, discounts)

    def _settled(self, discounts: Discounts) -> Discounts:
        for step in range(MOST_STEPS):
            surprise, variance, _ = self._left_out(discounts)
            change = self.tails.weight(surprise, variance) - discounts.weight
            weight = discounts.weight + change * (1 if step < UNDAMPED else 0.5)  # or two rivals would take turns
            discounts = Discounts(weight, variance * (1 / weight - 1))
            if np.all(np.abs(change * surprise) <= SETTLED * np.sqrt(variance)):
                break
        return discounts

    def _appealed(self, verdict: Discounts, accused: int) -> tuple[Discounts, bool]:
        """What if this one is sound, and those that it contradicts are not? And whether that is a real possibility.

        The posterior may then have two modes. In each, the mean is linear in the pulls ψ = Cov(y)⁻¹ y. So discounts
        d = E[d ψ] / E[ψ], over the modes, give the mean of both.
        """
        is_accused = np.arange(len(verdict.weight)) == accused
        believed = Discounts(np.where(is_accused, 1, verdict.weight), np.where(is_accused, 0, verdict.variance))
        surprise, variance, _ = self._left_out(believed)
        weight = np.where(is_accused, 1, self.tails.weight(surprise, variance))
        if not (weight < RIVAL * believed.weight).any():
            return verdict, False
        other = self._settled(Discounts(weight, variance * (1 / weight - 1)))
        if RIVAL * other.weight[accused] < verdict.weight[accused]:
            return verdict, False
        discounts = np.array([verdict.variance, other.variance])
        surprises, variances, evidence = map(np.array, zip(*map(self._left_out, (verdict, other)), strict=True))
        chances = special.softmax(evidence)
        pulls = chances[:, None] * surprises / (variances + discounts)
        with np.errstate(all="ignore"):
            mixed = np.nan_to_num((discounts * pulls).sum(axis=0) / pulls.sum(axis=0))
        mixed = mixed.clip(discounts.min(axis=0), discounts.max(axis=0))
        variance = self._left_out(Discounts(verdict.weight, mixed))[1]
        return Discounts(variance / (variance + mixed), mixed), chances.min() > DIVIDED
