"""Given its scales a system is jointly Gaussian, so its marginal likelihood and its posterior have closed forms.

With y = Z F u + ε, ε ~ N(0, R) and u ~ N(0, Λ⁻¹):

    P = Λ + Fᵀ Zᵀ R⁻¹ Z F = Uᵀ U        b = Fᵀ Zᵀ R⁻¹ y        u | y ~ N(P⁻¹ b, P⁻¹)
    log p(y) = −½ [yᵀ R⁻¹ y − |U⁻ᵀ b|² + log|R| + log|P| − log|Λ| + n log 2π]

An effect's own readings add their precision to P and their information to b.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayeselo.gaussian import lapack, loops
from bayeselo.gaussian.arrays import Array, Float, Values
from bayeselo.gaussian.design import Design
from bayeselo.gaussian.grouped import GroupedNoise
from bayeselo.gaussian.now import FinalMoments, Moments, Now, invert_root
from bayeselo.gaussian.priors import values_at
from bayeselo.gaussian.system import System
from bayeselo.gaussian.update import LOG_TWO_PI

ONE = np.ones((1, 1))


class Predictions(NamedTuple):
    """The normal distribution of each observation, given all the others."""

    mean: Float[Array, "... observation"]
    variance: Float[Array, "... observation"]


def condition(design: Design, values: Values) -> Posterior:
    """Factorise P at one value of the scales."""
    system, now = design.system, Now.at(design.system, values)
    group_sds = [effect.sd(values) for effect in design.grouped_effects]
    noise = GroupedNoise(design.grouped, system.variance + values[system.noise] ** 2, group_sds)
    weighted = noise.solve(system.value)

    columns = np.zeros((design.grouped.width, design.grouped.width))
    log_determinant = noise.log_determinant + _add_prior_precision(columns, design, now, values)
    noise.add_gram(columns)
    factor, information = _folded(columns, design), design.project(weighted)
    for effect in design.effects:
        if effect.readings:
            own = design.slices[effect.name]
            factor[own, own] += effect.readings.precision
            information[own] += effect.readings.information
    lapack.factorise(factor)

    whitened = lapack.solve(factor, information, transposed=True)
    misfit = system.value.dot(weighted) - whitened.dot(whitened)
    log_determinant += lapack.log_determinant(factor)
    log_likelihood = -0.5 * float(misfit + log_determinant + len(weighted) * LOG_TWO_PI)
    if system.tail_correction:
        log_likelihood += float(np.interp(np.log(values[system.noise]), *system.tail_correction))
    return Posterior(design, values, noise, now, factor, whitened, log_likelihood)


def values_by_point(system: System, scores: Float[Array, "point scale"]) -> Iterator[Values]:
    """Every scale's value, at each point of the free scales' normal scores."""
    values = values_at(system.priors, dict(zip(system.free, scores.T, strict=True)))
    table = np.column_stack([np.broadcast_to(each, len(scores)) for each in values.values()])
    return (dict(zip(values, row, strict=True)) for row in table.tolist())


def condition_at(design: Design, scores: Float[Array, " scale"]) -> Posterior:
    return condition(design, next(values_by_point(design.system, scores[None])))


def _add_prior_precision(upper: Float[Array, "column column"], design: Design, now: Now, values: Values) -> float:
    """Add Λ, which is block diagonal, and return the log determinant of its inverse."""
    loops.add_kronecker(upper, design.now.start, ONE, now.precision)
    log_determinant = now.log_determinant
    for walk in design.walks:
        in_time, time_determinant = walk.knot_precision
        in_space, space_determinant = invert_root(walk.step.root(values))
        loops.add_kronecker(upper, design.slices[walk.name].start, in_time, in_space)
        log_determinant += len(in_space) * time_determinant + len(in_time) * space_determinant
    diagonal = upper.ravel()[:: len(upper) + 1]
    for effect in design.effects:
        sd = effect.sd(values)
        diagonal[design.slices[effect.name]] += sd**-2.0
        log_determinant += 2 * np.log(sd).sum()
    return log_determinant


def _folded(upper: Float[Array, "column column"], design: Design) -> Float[Array, "unknown unknown"]:
    """Fᵀ G F, in G's own corner. With G = [[A, B], [Bᵀ, C]] and mixes M, that is A + B M + Mᵀ Bᵀ + Mᵀ C M."""
    size, mixes = design.size, design.mixes
    half = upper[size:, size:] - np.diag(upper.diagonal()[size:] / 2)  # C is this, plus its transpose
    lapack.add_cross_products(upper[:size, :size], half @ mixes + upper[:size, size:].T, mixes)
    return upper[:size, :size]


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posterior of every term, at one value of the scales."""

    design: Design
    values: Values
    noise: GroupedNoise  # R
    now: Now
    factor: Float[Array, "unknown unknown"]  # U, in the upper triangle
    whitened: Float[Array, " unknown"]  # U⁻ᵀ b
    log_likelihood: float

    @cached_property
    def mean(self) -> Float[Array, " unknown"]:
        return lapack.solve(self.factor, self.whitened)

    @cached_property
    def now_moments(self) -> Moments:
        """Of the nodes, as an observation made now would see them."""
        nodes = self.design.now
        return Moments(self.mean[nodes], lapack.inverse_of(self.factor[nodes, nodes]))

    @cached_property
    def final(self) -> FinalMoments:
        return self.now.final_given(self.now_moments)

    def draw(self, rng: np.random.Generator, count: int = 1) -> tuple[dict[str, Array], Float[Array, "count node"]]:
        """One exact draw of every term; and `count` draws of the final values, the first of them from that draw."""
        design, nodes = self.design, self.design.now
        first = lapack.solve(self.factor, self.whitened + rng.standard_normal(design.size))
        white_noise = rng.standard_normal((count - 1, len(design.system.nodes)))
        others = lapack.solve(self.factor[nodes, nodes], self.whitened[nodes] + white_noise)
        scores = rng.standard_normal((count, self.now.root.shape[1]))
        parts = self.now.parts_given(np.concatenate([first[None, nodes], others]), scores)

        latents = {name: part[0].copy() for name, part in parts.items()}
        for walk in design.system.walks:
            today = latents[walk.name]
            older = first[design.slices.get(walk.name, slice(0))].reshape(-1, len(today))
            latents[walk.name] = np.concatenate([today[None], today + older])
        latents |= {effect.name: first[design.slices[effect.name]].copy() for effect in design.effects}
        groups = self.noise.draw_effects(design.system.value - design.predict(first), rng)
        for effect in design.grouped_effects:
            latents[effect.name], groups = groups[: len(effect.labels)], groups[len(effect.labels) :]
        return latents, design.system.final(parts)

    def _column_covariance(self) -> Float[Array, "column column"]:
        """The upper triangle of F P⁻¹ Fᵀ."""
        size, mixes = self.design.size, self.design.mixes
        upper = np.empty((self.design.grouped.width, self.design.grouped.width))
        upper[:size, :size] = self.factor
        lapack.invert(upper[:size, :size])
        mixed = lapack.times_symmetric(mixes, upper[:size, :size])
        upper[:size, size:], upper[size:, size:] = mixed.T, mixed @ mixes.T
        return upper

    @cached_property
    def leave_one_out(self) -> Predictions:
        """With C = Cov(y): Var(y_i | y_−i) = 1 / (C⁻¹)_ii, and E[y_i | y_−i] = y_i − (C⁻¹ y)_i / (C⁻¹)_ii."""
        observed = self.design.system.value
        if not len(observed):
            return Predictions(observed, observed)
        variance = 1 / self.noise.marginal_precisions(self._column_covariance())
        return Predictions(observed - self.noise.solve(observed - self.design.predict(self.mean)) * variance, variance)

    @cached_property
    def gains(self) -> Float[Array, "node observation"]:
        """How far each final value moves for a unit of surprise in each observation."""
        with_now = self.design.predict(lapack.inverse_of(self.factor)[:, self.design.now])
        return self.now.final_gain @ np.array([self.noise.solve(column) for column in with_now.T])
