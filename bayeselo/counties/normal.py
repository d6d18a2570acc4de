"""A normal distribution over the counties, whose covariance is never written out."""

from dataclasses import dataclass, replace

import numpy as np

from bayeselo.counties.banded import Inverse
from bayeselo.gaussian.arrays import Array, Float


@dataclass(frozen=True)
class CountyNormal:
    """mean + loading @ z + on_field · f + N(0, own_variance), where z is standard and f has `field_covariance`."""

    mean: Float[Array, " county"]
    loading: Float[Array, "county factor"]
    on_field: Float[Array, " county"]
    field_covariance: Inverse
    own_variance: Float[Array, " county"]

    def shifted(self, by: Float[Array, " county"]) -> CountyNormal:
        return replace(self, mean=self.mean + by)

    def widened(self, loading: Float[Array, "county factor"], own_variance: Float[Array, " county"]) -> CountyNormal:
        return replace(self, loading=np.hstack([self.loading, loading]), own_variance=self.own_variance + own_variance)

    @property
    def variance(self) -> Float[Array, " county"]:
        shared = np.einsum("cf,cf->c", self.loading, self.loading)
        return shared + self.on_field**2 * self.field_covariance.diagonal + self.own_variance

    def covariance_with(self, slopes: Float[Array, "sum county"]) -> Float[Array, "county sum"]:
        """Cov(x, slopes @ x)."""
        by_field = self.on_field[:, None] * self.field_covariance.times((slopes * self.on_field).T)
        return self.loading @ (slopes @ self.loading).T + by_field + (slopes * self.own_variance).T

    def draw(self, count: int, rng: np.random.Generator) -> Float[Array, "county draw"]:
        """In mirrored pairs."""
        half = self.loading @ rng.standard_normal((self.loading.shape[1], count // 2))
        half += self.on_field[:, None] * self.field_covariance.draw(count // 2, rng)
        half += np.sqrt(self.own_variance)[:, None] * rng.standard_normal(half.shape)
        return self.mean[:, None] + np.hstack([half, -half])
