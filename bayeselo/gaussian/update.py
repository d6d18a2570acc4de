"""The Gaussian update: what seeing y says of x, when the two are jointly normal.

    gain   K = Cov(x, y) Cov(y)⁻¹
    E[x | y] = E[x] + K (y − E[y])
  Cov(x | y) = Cov(x) − K Cov(y, x)

A draw of (x, y) from their prior becomes a draw of x given y by the same shift, K (y − drawn y): Matheron's rule.
"""

from dataclasses import dataclass

import numpy as np

from bayeselo.gaussian.arrays import Array, Float

LOG_TWO_PI = float(np.log(2 * np.pi))


@dataclass(frozen=True)
class Update:
    """Leading axes, if any, hold separate problems."""

    cross: Float[Array, "... x y"]
    observed: Float[Array, "... y y"]
    gain: Float[Array, "... x y"]

    @classmethod
    def of(cls, cross: Float[Array, "... x y"], observed: Float[Array, "... y y"]) -> Update:
        """From Cov(x, y) and Cov(y)."""
        return cls(cross, observed, np.linalg.solve(observed, cross.mT).mT)

    def shift(self, surprise: Float[Array, "... y"]) -> Float[Array, "... x"]:
        """K (y − E[y]). One problem takes any number of surprises."""
        return surprise @ self.gain.T if self.gain.ndim == 2 else (self.gain @ surprise[..., None])[..., 0]

    @property
    def explained(self) -> Float[Array, "... x x"]:
        """K Cov(y, x): what the covariance of x loses."""
        return self.gain @ self.cross.mT

    def log_density(self, surprise: Float[Array, "... y"]) -> Float[Array, "*problem"]:
        """log N(y; E[y], Cov(y))."""
        misfit = (surprise * np.linalg.solve(self.observed, surprise[..., None])[..., 0]).sum(axis=-1)
        return -0.5 * (misfit + np.linalg.slogdet(self.observed)[1] + surprise.shape[-1] * LOG_TWO_PI)


def normal_log_density(deviation: Array, variance: Array) -> Array:
    return -0.5 * (deviation**2 / variance + np.log(variance) + LOG_TWO_PI)


def with_jitter(covariance: Float[Array, "... x x"]) -> Float[Array, "... x x"]:
    """A covariance that can be factorised, even if it is singular but for rounding."""
    size = covariance.shape[-1]
    mean_variance = np.trace(covariance, axis1=-2, axis2=-1)[..., None, None] / size
    return covariance + (1e-7 * mean_variance + 1e-9) * np.eye(size)


def covariance_root(covariance: Float[Array, "... x x"]) -> Float[Array, "... x x"]:
    return np.linalg.cholesky(with_jitter(covariance))
