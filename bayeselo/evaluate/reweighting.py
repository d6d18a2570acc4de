"""The posterior under a shifted prior, from a fit under the prior as given, by importance sampling.

A shift multiplies the posterior of the scales' scores x by exp(tilt). If that posterior were normal, it would move by
Cov(x, tilt). So the draws are moved by that much, and then weighted by the exact density where they land.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import special

from bayeselo.college.mixture import Mixture
from bayeselo.gaussian.arrays import Values
from bayeselo.gaussian.posterior import condition, values_by_point
from bayeselo.gaussian.priors import LINKS, Prior
from bayeselo.gaussian.thinning import representative
from bayeselo.models.fit import Fit
from bayeselo.models.problem import Problem

SAME_MEAN = 0.5  # Elo, in the average unit
BATCH, ENOUGH = 40, 100  # draws, and effective draws


def is_shift(old: Prior, new: Prior) -> bool:
    """Both are fixed, or are of one family and width. A wider prior could have mass where there are no draws."""
    if old.distribution != new.distribution or old.transform or not (old.fixed or old.distribution in LINKS):
        return False
    return old.fixed or bool(np.isclose(old.parameters.get("sigma", 0), new.parameters["sigma"]))


def reweighted(fit: Fit, shifted: Mapping[str, Prior]) -> Mixture | None:
    """With these priors in the place of the fit's. None if the draws cannot be trusted for them."""
    problem, system = fit.problem, fit.problem.system
    log_likelihood = fit.idata["sample_stats"]["log_marginal_likelihood"].to_numpy().ravel()
    scores, moved = fit.scores, fit.scores.copy()
    for name in shifted.keys() & system.free:
        column, old = system.free.index(name), system.priors[name].parameters
        shift = (shifted[name].parameters["mu"] - old["mu"]) / old["sigma"]  # so the tilt is shift · x
        moved += shift * np.atleast_2d(np.cov(scores.T))[column]
        moved[:, column] -= shift  # the same value, as a score of the new prior
    system = replace(system, priors={**system.priors, **shifted})
    if _discounts_change(problem, next(values_by_point(system, moved.mean(axis=0, keepdims=True)))):
        return None
    log_weights = 0.5 * (scores**2 - moved**2).sum(axis=1) - log_likelihood
    order, components = representative(scores, len(scores) if system.free else 1), []
    for pick, values in zip(order, values_by_point(system, moved[order]), strict=True):
        posterior = condition(problem.design, values)
        components.append(posterior.final)
        log_weights[pick] += posterior.log_likelihood
        if len(components) % BATCH == 0 or not system.free:
            weights = special.softmax(log_weights[order[: len(components)]])
            if not system.free or 1 / (weights @ weights) >= ENOUGH:
                return replace(Mixture.of(fit.map, components, problem.prior_mean), weight=weights)
    return None


def _discounts_change(problem: Problem, values: Values) -> bool:
    """Whether, at these scales, heavy tails would weigh the polls differently enough to matter."""
    held, matched = (condition(each.design, values).final.mean for each in (problem, problem.matched_at(values)))
    return bool(np.abs(matched - held).mean() > SAME_MEAN)
