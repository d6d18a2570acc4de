"""The posterior of the polling-error model, as the rows of the calibration table that a forecast reads."""

import numpy as np
import xarray as xr
from scipy import special

from bayeselo.data.contests import UNITS
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.evaluate.polling_error import LAGS, OFFICES, SERIES
from bayeselo.gaussian.arrays import Array, Float

COMPONENT_COUNT = 3  # principal components of the uncertainty in the expected error
SCALE_SCORES = special.ndtri((np.arange(200) + 0.5) / 200)  # quantiles of a standard normal


def summarise_errors(posterior: xr.Dataset) -> dict[str, float]:
    """Return the expected error, its main directions of uncertainty, and log-normal priors on the scales of the rest.

    A forecast does not expect the national error to carry over, so that part's mean square is in `national_error_sd`.
    The rows `national_carry` and `error_carry` are for information.
    """
    draws = {str(name): values.to_numpy() for name, values in posterior.items()}
    expected_pattern = draws["expected_pattern"]  # (sample, unit)
    eigenvalues, eigenvectors = np.linalg.eigh(np.cov(expected_pattern.T))
    components = (eigenvectors * np.sqrt(eigenvalues.clip(0))).T[::-1][:COMPONENT_COUNT]
    remaining_pattern_variance = eigenvalues[:-COMPONENT_COUNT].sum() / len(UNITS)

    # The scales of the next cycle: (sample, scale score)
    shared_scale = draws["shared_sd"][:, None] * np.exp(np.outer(draws["shared_spread"], SCALE_SCORES))
    pattern_scale = draws["contest_sd"][:, None] * np.exp(np.outer(draws["pattern_spread"], SCALE_SCORES))
    carried_variance = np.mean(draws["expected_national"][:, OFFICES.index(PRESIDENT)] ** 2)
    national_variance = shared_scale**2 + draws["office_sd"][:, None] ** 2
    seat_sd = posterior["own_ratio"].sel(source=SENATE).to_numpy()[:, None] * pattern_scale

    rows = {"error_mixing": special.expit(special.logit(draws["mixing"]).mean())}
    rows |= _fit_log_normal("national_error_sd", np.sqrt(national_variance + carried_variance))
    rows |= _fit_log_normal("contest_error_sd", np.sqrt(pattern_scale**2 + remaining_pattern_variance))
    rows |= _fit_log_normal("seat_error_sd", seat_sd)
    # A forecast holds these two fixed, so each is a root mean square.
    rows["demographic_error_sd"] = np.sqrt(np.mean((draws["demographic_ratio"][:, None] * pattern_scale) ** 2))
    rows["senate_error_sd"] = np.sqrt(np.mean(draws["office_sd"] ** 2))

    reported = {"error_slope": posterior["slope"]}
    reported |= {f"national_carry.{office}": posterior["expected_national"].sel(office=office) for office in OFFICES}
    for series in SERIES:
        reported |= {f"error_carry.{series}_{lag}": posterior["carry"].sel(series=series, lag=lag) for lag in LAGS}
    for name, samples in reported.items():
        rows |= {name: float(samples.mean()), f"{name}.sd": float(samples.std())}

    by_unit = {"expected_error": expected_pattern.mean(axis=0)}
    for rank, component in enumerate(components, 1):
        by_unit[f"error_doubt_{rank}"] = component * np.sign(component[np.abs(component).argmax()])
    for name, values in by_unit.items():
        rows |= {f"{name}.{unit}": value for unit, value in zip(UNITS, values, strict=True)}
    return rows


def _fit_log_normal(name: str, scales: Float[Array, ...]) -> dict[str, float]:
    """Return the median and the standard deviation of the log, under the names that `default_priors` reads."""
    log_scales = np.log(scales)
    return {name: np.exp(log_scales.mean()), f"{name}.spread": log_scales.std()}
