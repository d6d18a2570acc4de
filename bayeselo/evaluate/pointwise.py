"""Each poll's log density under a model: left out from the rest, or predicted from the earlier polls."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats import loo
from arviz_stats.utils import ELPDData
from scipy import special

from bayeselo.college.forecast import Forecast
from bayeselo.data.sampling import games
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Bool, Float
from bayeselo.gaussian.laplace import around_peak
from bayeselo.gaussian.posterior import Posterior
from bayeselo.gaussian.threads import threads
from bayeselo.models.fit import Fit
from bayeselo.scale import log_gap_per_game, observed_gap, share_slope

UNSEEN = 1e10  # a variance so large that a poll tells the model nothing
SCALE_DRAWS = 60


def leave_one_out(name: str, forecast: Forecast) -> ELPDData:
    """PSIS-LOO, as densities of the polls' gaps: a model of their counts or shares is put on that scale first."""
    groups, diagnostics = forecast.parts.fit, forecast.metadata.diagnostics
    if "log_likelihood" not in groups or forecast.parts.polls is None:
        raise BayeseloError(
            f"{name!r} has no log likelihood of the race's polls. A fit needs polls and pointwise=True; draws from "
            "to_pymc need pm.compute_log_likelihood(idata)."
        )
    for variable, observed in groups.get("observed_data", xr.Dataset()).items():
        if (
            variable in groups["log_likelihood"]
            and (change := _to_gap_scale(observed.to_numpy(), forecast.polls)) is not None
        ):
            pointwise = groups["log_likelihood"][variable].transpose("chain", "draw", ...).to_numpy() + change
            break
    else:
        raise BayeseloError(f"{name!r} cannot be compared: it observes none of the polls' gaps, counts or shares.")
    tree = xr.DataTree.from_dict({"log_likelihood": xr.Dataset({"poll_gap": (("chain", "draw", "poll"), pointwise)})})
    efficiency = min(1.0, diagnostics.ess_bulk_min / pointwise[..., 0].size) if diagnostics else 1.0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Estimated shape parameter")  # the table counts these polls
        warnings.filterwarnings("ignore", "The point-wise LOO is the same")  # as it is with one poll
        return loo(tree, pointwise=True, reff=efficiency)


def _to_gap_scale(observed: Array, polls: pd.DataFrame) -> Float[Array, " poll"] | None:
    """log |d observed / d gap|, if these are the polls' gaps, Democratic counts or two-party shares."""
    dem, total = games(polls)
    gap = observed_gap(dem, total)[0]
    scales = [(gap, 0 * gap), (dem, -log_gap_per_game(dem, total)), (dem / total, np.log(share_slope(gap)))]
    return next(
        (
            change
            for values, change in scales
            if observed.shape == gap.shape and np.allclose(observed, values, atol=0.005)
        ),
        None,
    )


def future_log_densities(fit: Fit, future: Bool[Array, " poll"]) -> Float[Array, " future"]:
    """log p(y_i | the earlier polls) for each future poll. The scales, too, come from the earlier polls alone."""
    whole = fit.problem
    variance = whole.sampling_variance + UNSEEN * future
    earlier = replace(whole.with_system(replace(whole.system, variance=variance)), sampling_variance=variance)
    earlier, peak = earlier.matched(fit.cores)

    def densities(posterior: Posterior) -> Array:
        mean, variance = earlier.if_sound(posterior.leave_one_out)
        return whole.tails.log_density((whole.system.value - mean)[future], variance[future] - UNSEEN)

    with threads(fit.cores) as pool:
        found = around_peak(
            earlier.design, peak, densities, SCALE_DRAWS, np.random.default_rng(fit.metadata.seed), pool
        )
    return special.logsumexp(found, axis=0) - np.log(len(found))
