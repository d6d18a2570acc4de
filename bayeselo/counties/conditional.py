"""A field and some coefficients, given noisy readings at some counties; and how their scales are learned.

    y = f + X b + e,    f ~ N(0, field_sd² Q⁻¹),    b ~ N(0, Λ),    e ~ N(0, W⁻¹)

With A = Q / field_sd² + W and G = A⁻¹ W X:

    b | y    ~ N(P⁻¹ (X − G)ᵀ W y, P⁻¹),    P = Λ⁻¹ + Xᵀ W (X − G)
    f | b, y ~ N(A⁻¹ W y − G b, A⁻¹)
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from bayeselo.counties.banded import Banded, Inverse
from bayeselo.counties.normal import CountyNormal
from bayeselo.gaussian.arrays import Array, Float, Int
from bayeselo.gaussian.tails import Tails

type Scales = Mapping[str, float]
type Blocks = Mapping[str, Float[Array, "county column"]]
type Noise = Mapping[str, Float[Array, " county"]]

FIELD = "field_sd"
# In standard deviations of a surprise: one in twenty is odd, and one in five hundred is a mistake.
TAILS = Tails(chances=(0.948, 0.05, 0.002), extra_sds=(0.0, 2.5, 30.0))
ODD_VARIANCE = 1 + TAILS.chances[1] * TAILS.extra_sds[1] ** 2  # of a county that has not reported, over an ordinary one


@dataclass(frozen=True)
class System:
    """Each block of columns is under the name of its coefficients' prior standard deviation.

    A county's noise has variance Σ scale² · noise[scale]. The error's columns and noise are in a reading alone.
    """

    borders: Banded
    blocks: Blocks
    noise: Noise
    error_blocks: Blocks = field(default_factory=dict)
    error_noise: Noise = field(default_factory=dict)

    def read_with(self, blocks: Blocks, noise: Noise) -> System:
        return replace(self, error_blocks=blocks, error_noise=noise)

    @cached_property
    def design(self) -> Float[Array, "county column"]:
        return np.hstack([*self.blocks.values(), *self.error_blocks.values()])

    @cached_property
    def scale_of_column(self) -> Array:
        blocks = {**self.blocks, **self.error_blocks}
        return np.repeat(list(blocks), [block.shape[1] for block in blocks.values()])

    @property
    def all_noise(self) -> Noise:
        return {**self.noise, **self.error_noise}


class Readings(NamedTuple):
    """`added` is the variance that heavy tails add to each."""

    seen: Int[Array, " seen"]
    values: Float[Array, " seen"]
    added: Float[Array, " seen"] | float = 0


NO_READINGS = Readings(np.empty(0, int), np.empty(0))


def _variance(noise: Noise, scales: Scales) -> Float[Array, " county"]:
    return np.sum([scales[name] ** 2 * each for name, each in noise.items()], axis=0)


class Conditional:
    """The posterior at given scales."""

    def __init__(self, system: System, scales: Scales, readings: Readings) -> None:
        self.system, self.scales, self.readings, seen = system, scales, readings, readings.seen
        self.noise = _variance(system.all_noise, scales)[seen]
        self.variance = self.noise + readings.added
        precision, information = np.zeros((2, len(system.design)))
        precision[seen], information[seen] = 1 / self.variance, readings.values / self.variance
        self.field_covariance = Inverse(system.borders, scales[FIELD] ** -2, precision)  # A⁻¹
        self.prior_sd, design = np.array([scales[name] for name in system.scale_of_column]), system.design[seen]
        read = design.any(axis=0)  # many columns are of states with no reading, and their G is zero
        weighted = np.zeros((len(precision), read.sum()))
        weighted[seen] = design[:, read] / self.variance[:, None]
        self.absorbed = np.zeros(system.design.shape, order="F")  # G
        self.absorbed[:, read] = self.field_covariance.times(weighted)
        self._net = design - self.absorbed[seen]
        lower = np.linalg.cholesky(np.diag(self.prior_sd**-2.0) + (design.T / self.variance) @ self._net)
        self.root = linalg.lapack.dtrtri(lower, lower=True)[0].T  # root @ root.T = P⁻¹
        self.coefficients = self.root @ (information[seen] @ self._net @ self.root)
        self.field = self.field_covariance.times(information) - self.absorbed @ self.coefficients
        self.residual = readings.values - self.field[seen] - design @ self.coefficients

    @cached_property
    def _leverage(self) -> Float[Array, " seen"]:
        """How far each fitted value follows its own reading."""
        spread = self._net @ self.root
        fitted_variance = self.field_covariance.diagonal[self.readings.seen] + np.einsum("sc,sc->s", spread, spread)
        return fitted_variance / self.variance

    @property
    def surprise(self) -> Float[Array, " seen"]:
        """Each reading, less what all the others predict for it."""
        return self.residual / (1 - self._leverage)

    @property
    def surprise_sd(self) -> Float[Array, " seen"]:
        """That of an ordinary reading."""
        return np.sqrt(self.variance * self._leverage / (1 - self._leverage) + self.noise)

    def evidence(self, scale: str) -> tuple[float, float]:
        """(q, d), where the log likelihood's slope in the log of that scale is q − d."""
        squares = (self.coefficients / self.prior_sd) ** 2
        determined = 1 - (self.root**2).sum(axis=1) / self.prior_sd**2
        if scale == FIELD:
            roughness = self.field @ (self.system.borders.matrix @ self.field) / self.scales[FIELD] ** 2
            return roughness, self._leverage.sum() - determined.sum()
        if scale in self.system.all_noise:
            part = self.scales[scale] ** 2 * self.system.all_noise[scale][self.readings.seen] / self.variance
            return part @ (self.residual**2 / self.variance), part @ (1 - self._leverage)
        mine = self.system.scale_of_column == scale
        return squares[mine].sum(), determined[mine].sum()

    @cached_property
    def _own(self) -> tuple[Float[Array, " county"], Float[Array, " county"]]:
        """The variance of each county's own noise, and the part `a` of its residual which that noise takes."""
        own, seen = _variance(self.system.noise, self.scales), self.readings.seen
        taken, variance = np.zeros(len(own)), ODD_VARIANCE * own
        taken[seen], variance[seen] = own[seen] / self.noise, own[seen]
        return variance, taken

    @cached_property
    def _is_error(self) -> Array:
        return np.isin(self.system.scale_of_column, list(self.system.error_blocks))

    @property
    def true_mean(self) -> Float[Array, " county"]:
        mean, seen = self.field + self.system.design @ (self.coefficients * ~self._is_error), self.readings.seen
        mean[seen] += self._own[1][seen] * self.residual
        return mean

    def truth(self) -> CountyNormal:
        """Every county's value without the reading's error. With X₀ as X without the error's columns, it is

        f + X₀ b + a (y − f − X b) + N(0, (1 − a) · own variance)
        """
        own_variance, taken = self._own
        left = 1 - taken
        loading = self.system.design * (~self._is_error - taken[:, None]) - left[:, None] * self.absorbed
        return CountyNormal(self.true_mean, loading @ self.root, left, self.field_covariance, left * own_variance)


def learn(
    system: System, readings: Readings, *, fixed: Scales, usual: Scales, spread: float = 1, rounds: int
) -> Conditional:
    """The posterior at the mode of the scales in `usual`, with heavy tails, by MacKay's fixed-point iteration.

        scale² ← (scale² q + ν usual²) / (d + ν)

    The prior is a scaled inverse χ² with ν = 1 / (2 spread²), so that `spread` is about that of the scale's log.
    A reading of weight w has the variance of its surprise divided by w.
    """
    degrees, given = 0.5 / spread**2, Conditional(system, {**fixed, **usual}, readings)
    for done in range(rounds):
        scales, sd = dict(given.scales), given.surprise_sd
        for name in usual if done else ():  # at first, wild readings still have their full weight
            slope, count = given.evidence(name)
            scales[name] = np.sqrt((scales[name] ** 2 * slope + degrees * usual[name] ** 2) / (count + degrees))
        given = Conditional(system, scales, readings._replace(added=tail_variance(given.surprise, sd)))
    return given


def tail_variance(surprise: Array, sd: Array) -> Array:
    """What to add to a surprise's variance, for a normal reading to have the pull of one with heavy tails."""
    return sd**2 * (1 / TAILS.weight(surprise / sd, np.ones_like(sd)) - 1)
