"""A cheap stand-in for a costly log density over normal scores: a sparse polynomial, fitted to few calls.

log f(x) = −½ |x|² + Σ_k w_k x_a x_b x_c x_d,        x = (scores − origin) / unit
"""

from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations_with_replacement

import numpy as np

from bayeselo.gaussian.arrays import Array, Float, Int

SWEEPS, KEPT_TERMS, NOISE = 8, 150, 0.1
WEIGHT_SD_BY_DEGREE = np.array([100, 2, 0.15, 0.02, 0.01])
BLOCK = 250  # points whose monomials fit in the processor's cache
TRUSTED = 4  # units from the origin, within which the polynomial is used


@dataclass(frozen=True)
class Surrogate:
    origin: Float[Array, " scale"]
    unit: Float[Array, " scale"]
    factors: Int[Array, "term 4"]  # each is a coordinate, counted from 1; 0 stands for the number one
    weights: Float[Array, " term"]

    def __call__(self, scores: Float[Array, "point scale"]) -> Float[Array, " point"]:
        near = np.clip((scores - self.origin) / self.unit, -TRUSTED, TRUSTED)
        # Far out only the prior falls, as the likelihood levels off for a scale near zero. A thinner tail traps chains.
        beyond = np.maximum(scores**2 - (self.origin + self.unit * near) ** 2, 0)
        blocks = np.array_split(near, len(near) // BLOCK + 1)
        polynomial = np.concatenate([_monomials(block, self.factors) @ self.weights for block in blocks])
        return polynomial - 0.5 * (near**2 + beyond).sum(axis=1)


def normal_surrogate(origin: Array, unit: Array) -> Surrogate:
    return Surrogate(origin, unit, np.zeros((1, 4), dtype=int), np.zeros(1))


def fit_surrogate(
    scores: Float[Array, "point scale"], heights: Float[Array, " point"], origin: Array, unit: Array
) -> Surrogate:
    """Sparse Bayesian regression (Tipping, 2001), since most scales do not interact.

    With monomials Φ, weights w ~ N(0, V) and noise N: E[w] = V Φᵀ (Φ V Φᵀ + N)⁻¹ y. Each sweep then sets the variance
    V_k to |w_k| / √(φ_kᵀ (Φ V Φᵀ + N)⁻¹ φ_k), which shrinks the terms that explain nothing.
    """
    x, factors = (scores - origin) / unit, _cubics_and_fourth_powers(len(origin))
    monomials, drop = _monomials(x, factors), heights.max() - heights
    target = 0.5 * (x**2).sum(axis=1) - drop
    variance = WEIGHT_SD_BY_DEGREE[(factors > 0).sum(axis=1)] ** 2
    # Points far down the slopes say little about where the mass is.
    noise = NOISE + 0.2 * np.maximum(drop - len(origin), 0)
    for _ in range(SWEEPS):
        solved = np.linalg.inv((monomials * variance) @ monomials.T + np.diag(noise**2)) @ monomials
        weights = variance * (target @ solved)
        variance = np.abs(weights) / np.sqrt((monomials * solved).sum(axis=0))
    kept = np.argsort(-np.abs(weights))[:KEPT_TERMS]
    return Surrogate(origin, unit, factors[kept], weights[kept])


@cache
def _cubics_and_fourth_powers(size: int) -> Int[Array, "term 4"]:
    cubics = [(0, *term) for term in combinations_with_replacement(range(size + 1), 3)]
    return np.array([*cubics, *((coordinate,) * 4 for coordinate in range(1, size + 1))])


def _monomials(x: Float[Array, "point scale"], factors: Int[Array, "term 4"]) -> Float[Array, "point term"]:
    padded = np.vstack([np.ones(len(x)), x.T])
    return reduce(np.multiply, (padded[factor] for factor in factors.T)).T
