"""Each cycle's priors, learned from the cycles before it and from nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from bayeselo.data.contests import STATES, UNITS
from bayeselo.data.history import CYCLES, History, election_day, unit_demographics
from bayeselo.data.seats import SENATE_CYCLES
from bayeselo.data.senate import presidential_cycle
from bayeselo.errors import BayeseloError
from bayeselo.evaluate import early_error
from bayeselo.evaluate.candidate_spread import candidate_scales
from bayeselo.evaluate.error_priors import summarise_errors
from bayeselo.evaluate.evidence import (
    FIRST_CYCLE,
    SPREAD,
    STARTING_POINTS,
    Archive,
    Evidence,
    estimate_seat_step,
    evidence_of,
    field_covariance,
    get_last_leans,
)
from bayeselo.evaluate.office_evidence import list_office_evidence
from bayeselo.evaluate.polling_error import sample_errors
from bayeselo.evaluate.sponsors import estimate_sponsor_shifts, learn_sponsor_shift
from bayeselo.gaussian.threads import one_blas_thread
from bayeselo.models import regressions
from bayeselo.models.regressions import recency
from bayeselo.progress import progress_bar
from bayeselo.scale import ELO_PER_POINT

FIRST_AVERAGES = 1968
CALIBRATED_CYCLES = tuple(range(CYCLES[0] - 2, CYCLES[-1] + 1, 2))


def calibrate(
    cycles: Sequence[int] = CALIBRATED_CYCLES, archive: Archive | None = None, progress: bool = True
) -> pd.DataFrame:
    """Return the priors of every office: a row for each quantity and a column for each cycle.

    Args:
        cycles: Even years from 1998 to 2028.
        archive: The polls and results to learn from. By default, the public ones.
        progress: Whether to show a progress bar.
    """
    if not len(cycles) or not set(cycles) <= set(CALIBRATED_CYCLES):
        span = f"from {CALIBRATED_CYCLES[0]} to {CALIBRATED_CYCLES[-1]}"
        raise BayeseloError(f"cycles must be even years {span}, not {list(cycles)}.")
    archive = archive or Archive()
    columns = {}
    with one_blas_thread(), progress_bar("Calibrating", len(cycles), progress) as advance:
        observations = _collect_observations(archive, max(cycles))
        for cycle in cycles:
            columns[cycle] = _calibrate_cycle(cycle, observations, archive)
            advance()
    table = pd.DataFrame(columns).rename_axis("quantity").round(3)
    return table.loc[sorted(table.index, key=lambda name: (name.rpartition(".")[2] in UNITS, name))]


class Observations(NamedTuple):
    """What each past cycle showed. None of it depends on a later cycle."""

    errors: list[Evidence]  # of every office, on the eve
    early_errors: dict[int, list[Evidence]]  # presidential, by days left
    national_misses: pd.DataFrame  # by presidential cycle and days left
    scales: pd.DataFrame  # by cycle and scale
    sponsor_shifts: pd.DataFrame


def _collect_observations(archive: Archive, last_cycle: int) -> Observations:
    """Return the observations of the cycles before `last_cycle`."""
    presidential_years = range(FIRST_CYCLE, last_cycle, 4)
    even_years = range(FIRST_CYCLE, last_cycle, 2)
    errors = [evidence_of(year, archive) for year in presidential_years]
    scales: dict[int, dict[str, float]] = {year: {} for year in even_years}
    scales |= {evidence.cycle: dict(evidence.scales) for evidence in errors}
    for year in presidential_years:
        scales[year] |= candidate_scales(archive.hypothetical_rows(year))
    for year in even_years:
        errors += list_office_evidence(year, archive)
        if year in SENATE_CYCLES:
            scales[year]["seat_step_sd"] = estimate_seat_step(year, archive)
    early_errors = {
        days: [evidence_of(year, archive, days) for year in presidential_years] for days in early_error.CONTEST_DAYS
    }
    averaged_years = range(FIRST_AVERAGES, last_cycle, 4)
    national_misses = [early_error.national_misses(year, archive) for year in averaged_years]
    return Observations(
        errors,
        early_errors,
        pd.DataFrame(national_misses, averaged_years),
        pd.DataFrame(list(scales.values()), list(scales)),
        pd.concat([estimate_sponsor_shifts(year, archive) for year in even_years]),
    )


def _calibrate_cycle(cycle: int, observations: Observations, archive: Archive) -> dict[str, float]:
    """Return one column. What only presidential elections show is weighed as for the next of them."""
    year = presidential_cycle(cycle)
    history = archive.history.known_on(election_day(cycle), year)
    earlier_errors = [evidence for evidence in observations.errors if evidence.cycle < cycle]
    error_posterior = sample_errors(earlier_errors, cycle, get_last_leans(history, cycle), history.turnout)

    rows = _leans(history, year)
    rows |= _poll_scales(observations.scales.loc[: cycle - 1], year)
    rows |= learn_sponsor_shift(observations.sponsor_shifts, cycle)
    rows |= early_error.learn_national_step(archive.averages(), year)
    rows |= summarise_errors(error_posterior)
    rows |= early_error.learn_national(observations.national_misses.loc[: cycle - 1], year, rows)
    rows |= early_error.learn_contests(observations.early_errors, year, rows)
    return rows


def _poll_scales(table: pd.DataFrame, cycle: int) -> dict[str, float]:
    """Geometric means over the earlier cycles that had each scale, with its starting point as one more."""
    learned = {}
    for name, start in {**STARTING_POINTS, "step_mixing": None}.items():
        seen = table[name].dropna() if name in table else pd.Series(dtype=float)
        weights = np.append(recency(seen.index, cycle), 0.5)
        if start is None:
            learned[name] = special.expit(np.average([*special.logit(seen), 0], weights=weights))
        else:
            learned[name] = np.exp(np.average(np.log([*seen, start * ELO_PER_POINT]), weights=weights))
            learned[f"{name}.spread"] = SPREAD
    return learned


def _leans(history: History, cycle: int) -> dict[str, float]:
    """How far leans move from the regression's prediction, how that varies by cycle, and how neighbours share it."""
    years, coefficients = history.leans.index[2:], regressions.lean_regression(history, cycle).coefficients
    states = [state for state in STATES if state in UNITS]
    moves = history.leans.diff()
    misses = np.array(
        [(moves.loc[year] - regressions.lean_features(history, year) @ coefficients)[states] for year in years]
    )
    # Contrasts, because a move that all states share is the nation's.
    contrasts = np.linalg.svd(np.ones((1, len(states))))[2][1:]
    pick = contrasts @ np.eye(len(UNITS))[pd.Index(UNITS).get_indexer(states)]
    misses, weights, people = misses @ contrasts.T, recency(years, cycle), pick @ unit_demographics().to_numpy()

    def sizes(mixing: float, ratio: float) -> tuple[np.ndarray, np.ndarray]:
        """Each cycle's own scale, and the shape that they share. `ratio` is the demographic scale over the field's."""
        shape = pick @ field_covariance(1, mixing) @ pick.T + ratio**2 * people @ people.T
        return np.sqrt((misses @ np.linalg.inv(shape) * misses).mean(axis=1)), shape

    def bounded(scores: np.ndarray) -> tuple[float, float]:
        return special.expit(1.5 * scores[0]), 0.15 * np.exp(0.7 * scores[1])

    def cost(scores: np.ndarray) -> float:
        scale, shape = sizes(*bounded(scores))
        density = stats.multivariate_normal(cov=shape).logpdf(misses / scale[:, None]) - len(shape) * np.log(scale)
        return 0.5 * scores @ scores - weights @ density

    mixing, ratio = bounded(optimize.minimize(cost, np.zeros(2), method="L-BFGS-B", jac="3-point", tol=1e-13).x)
    logs = np.log(sizes(mixing, ratio)[0])
    centre = np.average(logs, weights=weights)
    spread = np.sqrt((weights @ (logs - centre) ** 2 + 0.3**2) / weights.sum())
    scale = np.exp(centre)
    return {"lean_sd": scale, "lean_sd.spread": spread, "lean_mixing": mixing, "demographic_lean_sd": ratio * scale}
