"""Drawing from a Gaussian under interval constraints, however unlikely they are (the GHK simulator)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.update import Update, with_jitter


@dataclass(frozen=True)
class Constraints:
    """low < rows @ x < high."""

    rows: Float[Array, "constraint node"]
    low: Float[Array, " constraint"]
    high: Float[Array, " constraint"]


def constrain(
    free: Float[Array, "draw node"],
    mean: Float[Array, " node"],
    covariance: Float[Array, "node node"],
    constraints: Constraints,
    rng: np.random.Generator,
) -> tuple[Float[Array, "draw node"], Float[Array, " draw"]]:
    """Move draws of N(mean, covariance) inside the constraints.

    Each y = rows @ x is drawn in turn, within its bounds and given the earlier ones, and x is then updated to match.
    Returns the draws with log importance weights, whose mean weight estimates the chance of the constraints.
    """
    log_weights = np.zeros(len(free))
    if not len(constraints.rows):
        return free, log_weights
    centre = constraints.rows @ mean
    spread = np.sqrt(np.diag(constraints.rows @ covariance @ constraints.rows.T).clip(1e-12))
    # The least likely constraint goes first, which evens out the weights.
    order = np.argsort(_log_mass((constraints.low - centre) / spread, (constraints.high - centre) / spread))
    rows, low, high = constraints.rows[order], (constraints.low - centre)[order], (constraints.high - centre)[order]
    update = Update.of(covariance @ rows.T, with_jitter(rows @ covariance @ rows.T))
    factor, scores = np.linalg.cholesky(update.observed), np.zeros((len(free), len(rows)))
    for index, row in enumerate(factor):
        earlier = scores @ row
        bounds = (low[index] - earlier) / row[index], (high[index] - earlier) / row[index]
        log_weights += _log_mass(*bounds)
        scores[:, index] = _truncated_scores(*bounds, rng)
    return free + update.shift(scores @ factor.T - (free - mean) @ rows.T), log_weights


def _lower_tail(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mirror each interval into the lower tail, where the log of the normal CDF is accurate."""
    mirrored = low > -high
    log_high = special.log_ndtr(np.where(mirrored, -low, high))
    fraction = -np.expm1(special.log_ndtr(np.where(mirrored, -high, low)) - log_high)
    return mirrored, log_high, np.maximum(fraction, 1e-300)


def _log_mass(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    _, log_high, fraction = _lower_tail(low, high)
    return log_high + np.log(fraction)


def _truncated_scores(low: np.ndarray, high: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mirrored, log_high, fraction = _lower_tail(low, high)
    scores = special.ndtri_exp(log_high + np.log1p(-fraction * rng.random(len(low))))
    return np.where(mirrored, -scores, scores)
