"""Choosing a few draws to stand for many, and weighting draws to match what is better known."""

from itertools import combinations

import numpy as np

from bayeselo.gaussian.arrays import Array, Float, Int

RIDGE, MINOR = 0.002, 0.2


def powers(points: Float[Array, "point scale"], draws: Float[Array, "draw scale"]) -> Float[Array, "point feature"]:
    """Hermite polynomials to the third degree, of each coordinate's score among the `draws`."""
    scores = ((points - draws.mean(axis=0)) / draws.std(axis=0).clip(1e-12)).clip(-3.5, 3.5)
    return np.hstack([scores, (scores**2 - 1) / 2, (scores**3 - 3 * scores) / 6])


def matching_weights(features: Float[Array, "draw feature"], means: Float[Array, " feature"]) -> Float[Array, " draw"]:
    """As even as can be, with about these means. They sum to one."""
    centred = features - features.mean(axis=0)
    covariance = centred.T @ centred / len(features) + RIDGE * np.eye(len(means))
    weights = (1 + centred @ np.linalg.solve(covariance, means - features.mean(axis=0))).clip(0.05)
    return weights / weights.sum()


def representative(
    points: Float[Array, "draw scale"], count: int, weights: Array | None = None, major: Array | None = None
) -> Int[Array, " count"]:
    """Draws whose low moments are those of all, by herding: each pick best mends what the earlier ones miss.

    If some coordinates are `major`, they count for more, and so do their products.
    """
    features = powers(points, points)
    if major is not None:
        products = [features[:, one] * features[:, other] / 2 for one, other in combinations(np.flatnonzero(major), 2)]
        features = np.column_stack([features * np.tile(np.where(major, 1, MINOR), 3), *products])
    features -= np.average(features, 0, weights)
    cost, missed, picks = (features**2).sum(axis=1) / 2, np.zeros(features.shape[1]), []
    for _ in range(min(count, len(points))):
        picks.append(int((cost + features @ missed).argmin()))
        cost[picks[-1]], missed = np.inf, missed + features[picks[-1]]
    return np.array(picks)
