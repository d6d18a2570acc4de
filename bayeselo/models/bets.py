"""The posterior of election day without the model's bets, in closed form at each draw of the scales.

Polls see `now` + c, where c is the expected polling error. So dropping the correction moves the prior mean of `now`
to −c. With its posterior N(m, S) and its prior precision Λ, the posterior mean of `now` + c becomes m + c − S Λ c.
"""

import numpy as np

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.now import FinalMoments
from bayeselo.gaussian.posterior import Posterior


def without_correction(posterior: Posterior, error: Float[Array, " unit"]) -> FinalMoments:
    (_, covariance), now = posterior.now_moments, posterior.now
    moved = error - covariance @ (now.precision @ error)
    return posterior.final._replace(mean=posterior.final.mean + now.final_gain @ moved)


def polls_alone(posterior: Posterior, error: Float[Array, " unit"]) -> FinalMoments:
    """What the polls see, give or take their error and the drift to come, with no pull towards the prior mean.

    The prior only fills in the leans of thinly polled units. A flat prior on the nation takes b bᵀ / Σb from Λ, where
    b = Λ 1, and so adds to S by the Sherman–Morrison formula.
    """
    (mean, covariance), now = posterior.now_moments, posterior.now
    uniform = now.precision.sum(axis=1)  # b
    reach = covariance @ uniform
    growth = np.outer(reach, reach) / (uniform.sum() - uniform @ reach)
    flat_precision = now.precision - np.outer(uniform, uniform) / uniform.sum()
    seen = mean + reach * (uniform @ mean) / (uniform.sum() - uniform @ reach)
    seen += error - (covariance + growth) @ (flat_precision @ error)
    return FinalMoments(seen, covariance + growth + now.doubt_covariance, now.error_covariance)
