"""What the last three weeks' non-partisan polls of one office showed of their error, in one past cycle.

With x the vector of each race's polling error, the polls' misses are

    y = X x + ε        ε ~ N(0, R)

R has each poll's sampling variance and noise, each firm's effects, and the drift from each poll's date to the election.
So the polls' information on x is J = Xᵀ R⁻¹ X, and its eigenvectors are independent observations.
"""

import numpy as np
import pandas as pd

from bayeselo.data.contests import NATION, PLACES
from bayeselo.data.sampling import gaps_and_variances
from bayeselo.evaluate.evidence import STARTING_POINTS, Archive, Evidence, get_last_leans, get_place_weights
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.scale import ELO_PER_POINT, to_gap

GENERIC_BALLOT = "generic_ballot"


def list_office_evidence(cycle: int, archive: Archive) -> list[Evidence]:
    """Return the evidence of the Senate, the House's districts, the generic ballot and the governors in `cycle`."""
    polls = archive.final_polls()
    polls = polls[(polls["cycle"] == cycle) & (polls["partisan"] == "")]
    sources = polls["office"].mask(polls["state"] == NATION, GENERIC_BALLOT)
    return [_build_evidence(source_polls, str(source), archive) for source, source_polls in polls.groupby(sources)]


def compute_noise_covariance(polls: pd.DataFrame) -> Float[Array, "poll poll"]:
    """Return R in Elo², with every scale at its starting point.

    Args:
        polls: Rows with a `contest`, `pollster`, `days_left`, `sample_size`, `dem` and `rep`.
    """
    variances = {name: (points * ELO_PER_POINT) ** 2 for name, points in STARTING_POINTS.items()}
    sampling_variance = gaps_and_variances(polls.assign(state=polls["contest"]))[1]
    firms = pd.factorize(polls["pollster"])[0]
    contests = pd.factorize(polls["contest"])[0]
    is_same_firm = np.equal.outer(firms, firms)
    is_same_contest = np.equal.outer(contests, contests)
    weeks_left = polls["days_left"].to_numpy() / 7
    shared_weeks = np.minimum.outer(weeks_left, weeks_left)

    covariance = np.diag(sampling_variance + variances["poll_noise_sd"])
    covariance += is_same_firm * (variances["pollster_sd"] + is_same_contest * variances["pollster_state_sd"])
    covariance += shared_weeks * (variances["national_step_sd"] + is_same_contest * variances["seat_step_sd"])
    return covariance


def _build_evidence(polls: pd.DataFrame, source: str, archive: Archive) -> Evidence:
    cycle = int(polls["cycle"].iloc[0])
    poll_gaps = gaps_and_variances(polls.assign(state=polls["contest"]))[0]
    misses = poll_gaps - to_gap(polls["result"].to_numpy())  # y: (poll,)
    indicators = pd.get_dummies(polls["contest"], dtype=float)  # X: (poll, race)
    weighted_indicators = np.linalg.solve(compute_noise_covariance(polls), indicators.to_numpy())  # R⁻¹ X
    eigenvalues, eigenvectors = np.linalg.eigh(indicators.to_numpy().T @ weighted_indicators)
    precision_roots = np.sqrt(eigenvalues)  # (direction,)

    states = polls.groupby("contest")["state"].first()[indicators.columns]
    state_weights = get_place_weights(archive.history, cycle)[pd.Index(PLACES).get_indexer(states)]  # (race, unit)
    return Evidence(
        cycle,
        design=(eigenvectors * precision_roots).T @ state_weights,
        observed=misses @ weighted_indicators @ eigenvectors / precision_roots,
        lean=get_last_leans(archive.history, cycle),
        office=polls["office"].iloc[0],
        source=source,
        own_loading=precision_roots,
    )
