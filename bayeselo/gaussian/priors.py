"""Priors on scales. Each is a function of a standard normal score, so that to a sampler every prior looks alike."""

from __future__ import annotations  # so that inspect.signature does not need PyTensor imported

import math
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayeselo.errors import BayeseloError

if TYPE_CHECKING:
    from pytensor.tensor import TensorVariable

type Increasing = Callable[[np.ndarray], np.ndarray]

# The default priors are a function of one normal variable, and so need neither PyMC nor scipy.stats.
LINKS: dict[str, Increasing] = {"LogNormal": np.exp, "LogitNormal": special.expit}
# Named as in pymc.math. Each is increasing, so it carries quantiles to quantiles.
TRANSFORMS: dict[str, Increasing] = {"exp": np.exp, "sqrt": np.sqrt}
TRANSFORMS |= dict.fromkeys(["sigmoid", "invlogit", "expit"], special.expit)
TRANSFORMS |= dict.fromkeys(["softplus", "log1pexp"], special.softplus)
SMALLEST, LARGEST = 1e-4, 1e5  # keep precisions finite when a scale is zero or immense, or a mixing weight one
FARTHEST_SCORE = 37  # beyond it, a tail probability is too small for a float
CHECKED_SCORE = 4.5


class Prior:
    """`Prior("HalfNormal", sigma=5)`: a continuous PyMC distribution's name and parameters.

    `transform` names an increasing function of it, such as "exp", as in pymc-extras.
    """

    def __init__(self, distribution: str, *, transform: str | None = None, **parameters: float) -> None:
        self.distribution, self.transform, self.parameters = distribution, transform, parameters
        if transform is not None and transform not in TRANSFORMS:
            raise BayeseloError(f"A prior's transform is one of {', '.join(TRANSFORMS)}, not {transform!r}.")
        for name, value in parameters.items():
            if np.ndim(value) or np.asarray(value).dtype.kind not in "fiu":
                raise BayeseloError(f"In a prior, {name} must be one number, not {value!r}.")

    @classmethod
    def around(cls, median: float, spread: float = 0.5) -> Prior:
        """A log-normal prior with this median, and `spread` as the standard deviation of its log."""
        if not median > 0:
            raise BayeseloError(f"A log-normal prior needs a median above 0, not {median}.")
        return cls("LogNormal", mu=math.log(median), sigma=spread)

    @classmethod
    def of(cls, given: object) -> Prior:
        """From a Prior, a number that fixes the value, or the Prior of pymc-extras."""
        if isinstance(given, Real):
            return cls("Fixed", value=float(given))
        if not (hasattr(given, "distribution") and hasattr(given, "parameters")):
            raise BayeseloError(f'{given!r} is not a prior. Give a number or, say, Prior("HalfNormal", sigma=5).')
        if getattr(given, "dims", None):
            raise BayeseloError(f"A scale is one number, so its prior cannot have dims: {given!r}.")
        return cls(given.distribution, transform=getattr(given, "transform", None), **given.parameters)

    @classmethod
    def matching(cls, quantiles: np.ndarray, factor: float, mixing: bool) -> Prior:
        """A prior as wide as these quantiles, at scores −1, 0 and 1, with the median (or its odds) multiplied."""
        family, unlink = ("LogitNormal", special.logit) if mixing else ("LogNormal", np.log)
        low, median, high = unlink(np.maximum(quantiles, SMALLEST))
        centre = median + math.log(factor)
        if low == high:
            return cls.of(float(LINKS[family](np.array(centre))))
        return cls(family, mu=centre, sigma=(high - low) / 2)

    @property
    def fixed(self) -> bool:
        return self.distribution == "Fixed"

    def at_score(self, score: ArrayLike) -> np.ndarray:
        """The quantile F⁻¹(Φ(score))."""
        return self._quantile(np.clip(score, -self.reach, self.reach))

    @cached_property
    def reach(self) -> int:
        """The farthest score whose quantile can be computed. A posterior beyond it needs another sampler."""
        scores = np.arange(FARTHEST_SCORE + 1.0)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            above, below = self._quantile(scores), self._quantile(-scores)
            computed = np.isfinite(above) & (np.diff(above, prepend=-np.inf) >= 0) & ~np.isnan(below)
        return max(int(np.cumprod(computed).sum()) - 1, 0)

    def _quantile(self, score: np.ndarray) -> np.ndarray:
        if self.fixed:
            return self.parameters["value"] + 0 * score
        if self.distribution in LINKS and self.parameters.keys() == {"mu", "sigma"} and self.parameters["sigma"] > 0:
            value = LINKS[self.distribution](self.parameters["mu"] + self.parameters["sigma"] * score)
        else:
            value = self._from_scipy(score)
        return TRANSFORMS[self.transform](value) if self.transform else value

    @cached_property
    def _from_scipy(self) -> Increasing:
        from bayeselo.gaussian.quantiles import quantiles_of

        try:
            return quantiles_of(self.distribution, self.parameters)
        except (TypeError, ValueError, ZeroDivisionError) as error:
            raise BayeseloError(f"{self!r} is not a valid prior: {error}.") from error

    def _grid(self) -> tuple[np.ndarray, np.ndarray]:
        """Fine steps of the score across its whole reach, and the quantile at each."""
        scores = np.linspace(-self.reach, self.reach, 200 * self.reach + 1)
        return scores, self.at_score(scores)

    def score_of(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `at_score`."""
        scores, quantiles = self._grid()
        return np.interp(values, quantiles, scores)

    def log_density(self, values: np.ndarray) -> np.ndarray:
        """log p(x) = log φ(z) − log dx/dz, where x is the quantile at the score z."""
        scores, quantiles = self._grid()
        with np.errstate(all="ignore"):
            density = -0.5 * (scores**2 + math.log(2 * math.pi)) - np.log(np.gradient(quantiles, scores))
        resolved = np.isfinite(density)
        return np.interp(values, quantiles[resolved], density[resolved])

    def check(self, name: str, upper: float = math.inf) -> None:
        """Refuse a prior that puts more than a few parts in a million outside 0 to `upper`."""
        low, median, high = self.at_score([-CHECKED_SCORE, 0, CHECKED_SCORE])
        if not 0 <= low <= high <= upper or self.reach < CHECKED_SCORE:
            limit = "be negative or infinite" if math.isinf(upper) else f"leave the range 0 to {upper:g}"
            raise BayeseloError(f"{name} cannot {limit}, but {self!r} lets it.")
        if median > LARGEST / 10:
            raise BayeseloError(f"{name} is centred on {median:.3g}, and the limit is {LARGEST / 10:,.0f}.")

    def to_pymc(self, name: str) -> TensorVariable:
        """Add the scale to the current model: as a random variable or, if it is fixed, as data."""
        import pymc as pm
        import pytensor.tensor as pt

        if self.fixed:
            return pm.Data(name, max(self.parameters["value"], SMALLEST))
        options: dict[str, object] = {**self.parameters}
        if self.distribution == "LogitNormal":  # which PyMC leaves untransformed, so that NUTS steps outside 0 to 1
            options["default_transform"] = pm.distributions.transforms.logodds
        variable = getattr(pm, self.distribution)(f"{name}_raw" if self.transform else name, **options)
        if self.transform is None:
            return variable
        transform = getattr(pt, self.transform, None) or getattr(pm.math, self.transform)
        return pm.Deterministic(name, transform(variable))

    def __repr__(self) -> str:
        words = [f"{name}={value:.4g}" for name, value in self.parameters.items()]
        words += [f"transform={self.transform}"] if self.transform else []
        return f"{self.distribution}({', '.join(words)})"


def values_at(priors: Mapping[str, Prior], scores: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    """Every scale's value at its normal score; at its median if it has none."""
    return {name: np.clip(prior.at_score(scores.get(name, 0.0)), SMALLEST, LARGEST) for name, prior in priors.items()}
