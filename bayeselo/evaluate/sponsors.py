"""How far a poll leans towards its sponsor's party, learned from the statewide races of earlier cycles.

One office in one cycle gives an estimate d_g of the shift, with variance v_g, from how sponsored polls differed from
other polls of the same race. No result is needed. The shift varies from one such group to the next:

    d_g ~ N(shift, v_g + τ²)

The shift has a flat prior, and τ a log-normal one. Each group counts by its recency.
"""

import numpy as np
import pandas as pd
from scipy import special

from bayeselo.data.contests import NATION
from bayeselo.data.final_polls import HOUSE, WINDOW_DAYS, count_days_left
from bayeselo.data.history import CYCLES, election_day
from bayeselo.data.sampling import gaps_and_variances
from bayeselo.evaluate.evidence import Archive
from bayeselo.evaluate.office_evidence import compute_noise_covariance
from bayeselo.gaussian.update import normal_log_density
from bayeselo.models.regressions import recency
from bayeselo.models.seat_prior import SIGNS
from bayeselo.scale import ELO_PER_POINT

TAU_SCORES = np.linspace(-4, 4, 81)
TAUS = 0.5 * ELO_PER_POINT * np.exp(0.7 * TAU_SCORES)
MIN_PRECISION = 1e-9  # below it, no race has polls of two kinds


def estimate_sponsor_shifts(cycle: int, archive: Archive) -> pd.DataFrame:
    """Return the `cycle`, `shift` and its `variance`, in Elo, for each statewide office that shows one."""
    polls = archive.final_polls()
    polls = polls[(polls["cycle"] == cycle) & (polls["office"] != HOUSE)]
    groups = [office_polls for _, office_polls in polls.groupby("office")]
    if cycle in CYCLES:
        presidential = archive.rows(cycle).selected(election_day(cycle)).polls
        presidential = presidential.assign(
            contest=presidential["state"], days_left=count_days_left(presidential, cycle)
        )
        groups.append(presidential[(presidential["days_left"] <= WINDOW_DAYS) & (presidential["state"] != NATION)])
    estimates = [estimate for group in groups if (estimate := estimate_shift(group))]
    return pd.DataFrame(estimates, columns=["shift", "variance"], dtype=float).assign(cycle=cycle)


def estimate_shift(polls: pd.DataFrame) -> tuple[float, float] | None:
    """Return the generalised least squares estimate and its variance, with a free level for each contest.

    Returns None if no contest has polls that differ in `partisan`.
    """
    gaps = gaps_and_variances(polls.assign(state=polls["contest"]))[0]
    signs = polls["partisan"].map(SIGNS).to_numpy(float)
    indicators = pd.get_dummies(polls["contest"], dtype=float).to_numpy()  # X: (poll, contest)
    precision = np.linalg.inv(compute_noise_covariance(polls))  # R⁻¹
    weighted_indicators = precision @ indicators
    precision -= weighted_indicators @ np.linalg.solve(indicators.T @ weighted_indicators, weighted_indicators.T)
    shift_precision = signs @ precision @ signs
    if shift_precision < MIN_PRECISION:
        return None
    return signs @ precision @ gaps / shift_precision, 1 / shift_precision


def learn_sponsor_shift(estimates: pd.DataFrame, cycle: int) -> dict[str, float]:
    """Return the predictive mean and standard deviation of the shift in `cycle`, from earlier cycles' `estimates`."""
    estimates = estimates[estimates["cycle"] < cycle]
    if estimates.empty:
        return {}
    shifts = estimates["shift"].to_numpy()
    weights = recency(estimates["cycle"].to_numpy(), cycle + 2)  # 1 for the cycle before
    variances = estimates["variance"].to_numpy() + TAUS[:, None] ** 2  # (tau, group)
    precisions = (weights / variances).sum(axis=1)  # (tau,)
    means = (weights / variances) @ shifts / precisions
    log_likelihood = normal_log_density(shifts - means[:, None], variances) @ weights - np.log(precisions) / 2
    probabilities = special.softmax(log_likelihood - TAU_SCORES**2 / 2)
    mean = probabilities @ means
    variance = probabilities @ (1 / precisions + TAUS**2 + (means - mean) ** 2)
    return {"sponsor_shift": mean, "sponsor_shift.sd": np.sqrt(variance)}
