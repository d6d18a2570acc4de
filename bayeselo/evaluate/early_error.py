"""How much polls say at each distance from the election.

The nation walks, and beyond that, at `years` before the election, polls share a further error with standard deviation
size · years^power. The nation and the contests each have a size. An election counts once, however many of its days
are looked at.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from bayeselo.data.contests import NATION
from bayeselo.data.history import CYCLES, election_day, unit_demographics
from bayeselo.data.sampling import gaps_and_variances
from bayeselo.evaluate.evidence import VAGUE, Archive, Evidence, field_covariance
from bayeselo.gaussian.arrays import Array
from bayeselo.gaussian.update import normal_log_density
from bayeselo.models.regressions import partisanship, recency
from bayeselo.scale import ELO_PER_POINT, to_gap

YEAR, MONTH = 365.25, 30
NATIONAL_DAYS, CONTEST_DAYS = (*range(100, 251, 25), *range(300, 701, 100)), (150, 250, 350)
# Under the prior, each size is log-normal about two points of share, and the power is uniform.
SCORES, POWERS = np.linspace(-3.5, 3.5, 57), np.linspace(1, 3, 9)
SIZES = 2 * ELO_PER_POINT * np.exp(1.5 * SCORES)


def learn_national_step(averages: pd.DataFrame, cycle: int) -> dict[str, float]:
    """A walk's variance is step² a week: here, from each day's national average to that cycle's last."""
    past = averages[(averages["state"] == NATION) & (averages["cycle"] < cycle) & (averages["days_left"] > 0)]
    past = past.assign(gap=to_gap(past["dem"] / (past["dem"] + past["rep"]))).sort_values("days_left")
    squares = (past["gap"] - past.groupby("cycle")["gap"].transform("first")) ** 2 / (past["days_left"] / 7)
    far = past["days_left"] >= MONTH  # averages are smoothed, so they move too little over shorter spans
    return {"national_step_sd": np.sqrt(np.average(squares[far], weights=recency(past["cycle"][far], cycle)))}


def national_misses(cycle: int, archive: Archive) -> pd.Series:
    """At each of NATIONAL_DAYS, less the result: the published average, or else the median of a month's polls."""
    averages = archive.averages().set_index(["cycle", "state", "days_left"]).loc[cycle, NATION]
    found = to_gap(averages["dem"] / (averages["dem"] + averages["rep"])).reindex(NATIONAL_DAYS)
    if cycle in CYCLES:
        polls = archive.early_rows(cycle).table.loc[lambda rows: rows["state"] == NATION]
        gaps = pd.Series(gaps_and_variances(polls)[0], (election_day(cycle) - polls["end_date"]).dt.days).sort_index()
        found = found.fillna({days: gaps.loc[days : days + MONTH].median() for days in NATIONAL_DAYS})
    return found - to_gap(archive.history.national.at[cycle, "dem_share"])


def learn_national(misses: pd.DataFrame, cycle: int, known: Mapping[str, float]) -> dict[str, float]:
    """`misses` is by earlier cycle and days left. The sizes and powers are a grid, and so is their posterior."""
    days = misses.columns.to_numpy()
    early = SIZES[:, None, None] * (days / YEAR) ** POWERS[:, None]  # (size, power, days)
    variance = known["national_error_sd"] ** 2 + known["national_step_sd"] ** 2 * days / 7 + early**2
    densities = normal_log_density(misses.to_numpy(), variance[:, :, None])
    log_likelihood = np.nanmean(densities, axis=-1) @ recency(misses.index, cycle)
    chances = special.softmax(log_likelihood - SCORES[:, None] ** 2 / 2)
    at_one_year, at_two = (_predictive_sd(chances, SIZES[:, None] * years**POWERS) for years in (1, 2))
    return {"national_early_sd": at_one_year, "early_power": np.log2(at_two / at_one_year)}


def learn_contests(past: Mapping[int, Sequence[Evidence]], cycle: int, known: Mapping[str, float]) -> dict[str, float]:
    """`past` has each earlier cycle's evidence, by days left."""
    people = unit_demographics().to_numpy()
    usual = field_covariance(known["contest_error_sd"], known["error_mixing"]) + VAGUE**2
    usual += known["demographic_error_sd"] ** 2 * people @ people.T
    step, shape = (
        field_covariance(known["contest_step_sd"], known["step_mixing"]),
        field_covariance(1, known["lean_mixing"]),
    )
    densities: dict[int, list[list[float]]] = {}
    for days, cycles in past.items():
        for each in (each for each in cycles if each.cycle < cycle and len(each.observed) > 1):
            miss = each.observed - each.design @ (known["error_slope"] * partisanship(each.lean))
            fixed = each.design @ (usual + step * days / 7) @ each.design.T + np.eye(len(miss))
            early = each.design @ shape @ each.design.T * (days / YEAR) ** (2 * known["early_power"])
            by_size = [stats.multivariate_normal(cov=fixed + size**2 * early).logpdf(miss) for size in SIZES]
            densities.setdefault(each.cycle, []).append(by_size)
    log_likelihood = recency(np.array(list(densities)), cycle) @ [np.mean(each, axis=0) for each in densities.values()]
    return {"contest_early_sd": _predictive_sd(special.softmax(log_likelihood - SCORES**2 / 2), SIZES)}


def _predictive_sd(chances: Array, sds: Array) -> float:
    """Of an error whose own standard deviation is uncertain. It gives polls the weight with the least squared miss."""
    return float(np.sqrt((chances * sds**2).sum()))
