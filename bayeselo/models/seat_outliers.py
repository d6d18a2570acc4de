"""Heavy tails for a Senate race, so that one whose polls are far from its prior says little of the others.

Let e be the residual of a race's polls given every other poll, and V its variance. It has three explanations:

    p(e) = Σ_k w_k N(e; 0, V + s_k²)

The race is ordinary; or it is an outlier, as after a scandal; or each of its firms' polls are wild. As in
`gaussian.tails`, a normal with variance V + δ moves everything else by the same mean amount if

    1 / (V + δ) = Σ_k r_k / (V + s_k²)

where r_k is the posterior probability of each explanation. Both samplers take δ as given.

If several firms polled the race, δ belongs to its result, which then follows them. One firm alone cannot be told from a
mistyped row, so δ is then the error of its polls, which are discounted.

r_k is computed with the nation held where the other polls put it, so V then lacks the nation's variance. That changes
little if there are many polls. With few, it takes several races to show a wave, and one is not enough.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from bayeselo.data.seats import race_name
from bayeselo.data.senate_map import OF_SENATE
from bayeselo.gaussian.arrays import Array, Float, Int
from bayeselo.gaussian.design import design_of
from bayeselo.gaussian.discounting import DISCOUNTED, LEAST_VARIANCE
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.priors import Prior
from bayeselo.gaussian.terms import Level
from bayeselo.gaussian.update import normal_log_density
from bayeselo.models.problem import POLL_TAILS, Problem
from bayeselo.wording import joined

OUTLIER_TERM, ERROR_TERM, SCALE = "seat_outlier", "seat_outlier_error", "seat_outlier_sd"
OUTLIER_PROBABILITY, OUTLIER_SD = 0.02, 150.0  # one race in fifty has a further error of about 20 points
WILD_PROBABILITY, WILD_SD = POLL_TAILS.chances[-1], POLL_TAILS.extra_sds[-1]
EXTRA_VARIANCES = np.array([0, OUTLIER_SD, WILD_SD])[:, None] ** 2  # s²: (explanation, 1)
MIN_VARIANCE_RATIO = 0.05  # a race whose δ / V is smaller is taken as ordinary
NAMED_SD = 60.0  # Elo
ITERATION_COUNT = 40


def add_seat_outliers(problem: Problem) -> Problem:
    """Return `problem` with a term for each outlying race's δ, at the scales' prior medians.

    Returns `problem` itself if it has no `seat_lean` term, or no outlying race.
    """
    seat_term = next((term for term in problem.system.levels if term.name == "seat_lean"), None)
    if seat_term is None:
        return problem
    is_seat = seat_term.loading.any(axis=1)
    is_polled = pd.Index(problem.system.nodes).isin(problem.race.polls["state"])
    seats = np.flatnonzero(is_seat & is_polled)
    if not len(seats) or not solve_extra_variances(problem, seats)[0].any():
        return problem

    # Where every race may be an outlier, a poll is discounted only for contradicting others of its own race.
    screened = _add_term(problem, OUTLIER_TERM, seats, np.full(len(seats), WILD_SD**2))
    screened = screened.matched_at(screened.medians)
    discounted = problem.with_system(replace(problem.system, variance=screened.system.variance))
    discounted = replace(discounted, weight=screened.weight)
    extra_variance, weight = solve_extra_variances(discounted, seats)

    has_one_firm = _count_firms(discounted, seats) == 1
    problem = _add_term(problem, OUTLIER_TERM, seats, extra_variance * ~has_one_firm)
    problem = _add_term(problem, ERROR_TERM, seats, extra_variance * has_one_firm)
    race_weights = pd.Series(weight, np.array(problem.system.nodes)[seats])[has_one_firm & (extra_variance > 0)]
    return replace(problem, race_weight=problem.race.polls["state"].map(race_weights).fillna(1).to_numpy(float))


def describe_seat_outliers(problem: Problem) -> list[str]:
    """Return a caution that names the races whose result has a further standard deviation over NAMED_SD, if any."""
    units = [
        unit
        for term in problem.system.levels
        if term.name == OUTLIER_TERM
        for unit, loadings in zip(problem.system.nodes, term.loading, strict=True)
        if loadings.max() > NAMED_SD
    ]
    if not units:
        return []
    names = joined(race_name(unit.removeprefix(OF_SENATE)) for unit in units)
    return [f"The polls of {names} are far from what past results suggest, and so say little of other races."]


def solve_extra_variances(problem: Problem, seats: Int[Array, " seat"]) -> tuple[Array, Array]:
    """Return δ in Elo², and V / (V + δ), at the fixed point over the polled units whose indices are `seats`.

    With the prior precision Λ of what polls see now, and its posterior N(m, S), let ψ = Λ m and H = Λ − Λ S Λ. Adding
    D = diag(δ) to the prior covariance multiplies both by (I + H D)⁻¹. Then e = ψ / diag(H) and V = 1 / diag(H) − δ.
    """
    posterior = condition(problem.design, problem.medians)
    mean, covariance = posterior.now_moments
    prior_precision = posterior.now.precision
    gradient = (prior_precision @ mean)[seats]  # ψ
    curvature = (prior_precision - prior_precision @ covariance @ prior_precision)[np.ix_(seats, seats)]  # H

    # The nation is the mean over the units. Given the other polls, it explains this much of each V.
    averaging = np.full(len(mean), 1 / len(mean))
    national_covariance = (averaging - prior_precision @ covariance @ averaging)[seats] / curvature.diagonal()
    national_variance = averaging @ covariance @ averaging + national_covariance**2 * curvature.diagonal()
    explained_variance = national_covariance**2 / national_variance

    firm_counts = _count_firms(problem, seats)
    log_priors = np.empty((len(EXTRA_VARIANCES), len(seats)))  # log w: (explanation, seat)
    log_priors[0] = np.log1p(-OUTLIER_PROBABILITY - WILD_PROBABILITY**firm_counts)
    log_priors[1] = np.log(OUTLIER_PROBABILITY)
    log_priors[2] = firm_counts * np.log(WILD_PROBABILITY)

    extra_variance = np.zeros(len(seats))  # δ
    for _ in range(ITERATION_COUNT):
        transform = np.linalg.inv(np.eye(len(seats)) + curvature * extra_variance)
        total_variance = 1 / np.diag(transform @ curvature)
        residual = transform @ gradient * total_variance
        variance = np.maximum(total_variance - extra_variance, LEAST_VARIANCE)
        variances = variance + EXTRA_VARIANCES  # (explanation, seat)
        own_variances = np.maximum(variances - explained_variance, LEAST_VARIANCE)
        probabilities = special.softmax(log_priors + normal_log_density(residual, own_variances), axis=0)  # r
        matched_variance = 1 / (probabilities / variances).sum(axis=0) - variance
        extra_variance = (extra_variance + matched_variance) / 2  # damped, or two races would alternate

    is_outlying = extra_variance > MIN_VARIANCE_RATIO * variance
    return is_outlying * extra_variance, variance / (variance + extra_variance)


def _count_firms(problem: Problem, seats: Int[Array, " seat"]) -> Int[Array, " seat"]:
    """Return how many firms have an undiscounted poll of each race, and at least 1. An unnamed poll is one firm."""
    firms = problem.race.poll_firms
    firms = firms.where(firms != "", firms.index.astype(str))
    is_counted = problem.weight >= DISCOUNTED
    firm_counts = firms[is_counted].groupby(problem.race.polls["state"]).nunique()
    return firm_counts.reindex(np.array(problem.system.nodes)[seats], fill_value=1).to_numpy()


def _add_term(problem: Problem, name: str, seats: Int[Array, " seat"], variances: Float[Array, " seat"]) -> Problem:
    """Return `problem` with a level that has a column for each of the `seats` with a positive variance."""
    system = problem.system
    is_kept = variances > 0
    if not is_kept.any():
        return problem
    loading = np.eye(len(system.nodes))[:, seats[is_kept]] * np.sqrt(variances[is_kept])  # (unit, kept seat)
    term = Level(name, loading, SCALE, [system.nodes[seat] for seat in seats[is_kept]], error=name == ERROR_TERM)
    system = replace(system, terms=[*system.terms, term], priors={**system.priors, SCALE: Prior.of(1.0)})
    return replace(problem, design=design_of(system))
