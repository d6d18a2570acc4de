"""Heavy tails, as a mixture of normals: with chance w_k, an observation's variance V gains s_k².

    p(e) = Σ_k w_k N(e; 0, V + s_k²)

Let e be its surprise given all the other observations, and r_k the posterior chance of each kind. It then moves
everything else by exactly as much, on average, as a normal observation of variance V′, where

    1 / V′ = Σ_k r_k / (V + s_k²)
"""

from dataclasses import dataclass
from types import ModuleType

import numpy as np

from bayeselo.gaussian.arrays import Array, Tensor
from bayeselo.gaussian.update import LOG_TWO_PI


@dataclass(frozen=True)
class Tails:
    """`extra_sds` ascend from 0."""

    chances: tuple[float, ...] = (1.0,)
    extra_sds: tuple[float, ...] = (0.0,)

    def _over_widest(self, surprise: Tensor, variance: Tensor, math: ModuleType) -> list[Tensor]:
        """Each w_k N_k over the widest normal density, so that their sum cannot underflow."""
        widest, ratios = 1 / (variance + self.extra_sds[-1] ** 2), []
        for chance, extra_sd in zip(self.chances[:-1], self.extra_sds, strict=False):
            own = 1 / (variance + extra_sd**2)
            ratios.append(chance * math.sqrt(own / widest) * math.exp(-0.5 * surprise**2 * (own - widest)))
        return [*ratios, self.chances[-1]]

    def log_density(self, surprise: Tensor, variance: Tensor, math: ModuleType = np) -> Tensor:
        """`math` is NumPy or `pytensor.tensor`."""
        widest = variance + self.extra_sds[-1] ** 2
        ratio = sum(self._over_widest(surprise, variance, math))
        return math.log(ratio / math.sqrt(widest)) - 0.5 * (surprise**2 / widest + LOG_TWO_PI)

    def weight(self, surprise: Array, variance: Array) -> Array:
        """V / V′: near 1 for an ordinary observation, and near 0 for a wild one."""
        ratios = self._over_widest(surprise, variance, np)
        kept = (ratio * variance / (variance + sd**2) for ratio, sd in zip(ratios, self.extra_sds, strict=True))
        return np.asarray(sum(kept) / sum(ratios))

    def draw(self, variance: Array, rng: np.random.Generator) -> Array:
        """Surprises, of the variances' shape and type."""
        surprises = np.sqrt(variance) * rng.standard_normal(variance.shape, variance.dtype)
        counts = rng.multinomial(variance.size, self.chances)[1:]
        unusual = rng.choice(variance.size, counts.sum(), replace=False)
        surprises.flat[unusual] += rng.normal(0, np.repeat(self.extra_sds[1:], counts))
        return surprises
