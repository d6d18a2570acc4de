"""The quantile function of a PyMC distribution, by way of SciPy.

PyMC's own `icdf` takes a lower-tail probability, which rounds to 1 beyond 8 standard scores. SciPy has both tails.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature

import numpy as np
import pymc as pm
from scipy import special, stats

COMPILING = threading.Lock()  # PyTensor swaps its global settings while it compiles


@dataclass(frozen=True)
class Quantiles:
    """Those of (a frozen SciPy distribution) ** power."""

    distribution: stats.rv_continuous
    power: float = 1

    def __call__(self, score: np.ndarray) -> np.ndarray:
        tail = special.ndtr(-np.abs(score))
        return np.where(score < 0, self.distribution.ppf(tail), self.distribution.isf(tail)) ** self.power


def _truncated_normal(mu: float, sigma: float, lower: float, upper: float) -> Quantiles:
    return Quantiles(stats.truncnorm((lower - mu) / sigma, (upper - mu) / sigma, mu, sigma))


# Each takes the parameters that PyMC reduces a distribution to, whichever ones the user gave.
IN_SCIPY: dict[str, Callable[..., Quantiles]] = {
    "Beta": lambda alpha, beta: Quantiles(stats.beta(alpha, beta)),
    "Cauchy": lambda location, scale: Quantiles(stats.cauchy(location, scale)),
    "ChiSquared": lambda shape, scale: Quantiles(stats.gamma(shape, 0, scale)),
    "ExGaussian": lambda mu, sigma, nu: Quantiles(stats.exponnorm(nu / sigma, mu, sigma)),
    "Exponential": lambda scale: Quantiles(stats.expon(0, scale)),
    "Gamma": lambda shape, scale: Quantiles(stats.gamma(shape, 0, scale)),
    "Gumbel": lambda mu, beta: Quantiles(stats.gumbel_r(mu, beta)),
    "HalfCauchy": lambda beta: Quantiles(stats.halfcauchy(0, beta)),
    "HalfNormal": lambda location, sigma: Quantiles(stats.halfnorm(location, sigma)),
    "HalfStudentT": lambda nu, sigma: Quantiles(stats.f(1, nu, 0, sigma**2), 0.5),
    "InverseGamma": lambda alpha, beta: Quantiles(stats.invgamma(alpha, 0, beta)),
    "Kumaraswamy": lambda a, b: Quantiles(stats.beta(1, b), 1 / a),
    "Laplace": lambda mu, b: Quantiles(stats.laplace(mu, b)),
    "Logistic": lambda mu, s: Quantiles(stats.logistic(mu, s)),
    "LogitNormal": lambda mu, sigma: Quantiles(stats.johnsonsb(-mu / sigma, 1 / sigma)),
    "LogNormal": lambda mu, sigma: Quantiles(stats.lognorm(sigma, 0, np.exp(mu))),
    "Moyal": lambda mu, sigma: Quantiles(stats.moyal(mu, sigma)),
    "Normal": lambda mu, sigma: Quantiles(stats.norm(mu, sigma)),
    "Pareto": lambda alpha, m: Quantiles(stats.pareto(alpha, 0, m)),
    "Rice": lambda b, sigma: Quantiles(stats.ncx2(2, b**2, 0, sigma**2), 0.5),
    "SkewNormal": lambda mu, sigma, alpha: Quantiles(stats.skewnorm(alpha, mu, sigma)),
    "StudentT": lambda nu, mu, sigma: Quantiles(stats.t(nu, mu, sigma)),
    "Triangular": lambda low, peak, high: Quantiles(stats.triang((peak - low) / (high - low), low, high - low)),
    "TruncatedNormal": _truncated_normal,
    "Uniform": lambda low, high: Quantiles(stats.uniform(low, high - low)),
    "Wald": lambda mu, lam, shift: Quantiles(stats.invgauss(mu / lam, shift, lam)),
    "Weibull": lambda alpha, beta: Quantiles(stats.weibull_min(alpha, 0, beta)),
}


def quantiles_of(distribution: str, parameters: Mapping[str, float]) -> Quantiles:
    """Raises a ValueError that says what is wrong with the distribution or its parameters."""
    # Matched by class, since PyMC has two spellings of some.
    family = getattr(pm, distribution, None)
    name = next((name for name in IN_SCIPY if getattr(pm, name) is family), None)
    if name is None:
        raise ValueError(f"choose a distribution from {', '.join(IN_SCIPY)}")
    build = getattr(pm, name).dist
    known = [parameter for parameter in signature(build).parameters if parameter not in ("args", "kwargs")]
    if not parameters.keys() <= set(known):  # PyMC would ignore the others
        raise ValueError(f"its parameters are {', '.join(known)}")
    with COMPILING:
        node = build(**parameters).owner
        reduced = [float(value.eval(mode="FAST_COMPILE")) for value in node.op.dist_params(node)]
    quantiles = IN_SCIPY[name](*reduced)
    if np.isnan(quantiles(np.zeros(1))).any():
        raise ValueError("its parameters are out of range")
    return quantiles
