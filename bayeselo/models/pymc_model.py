"""A problem as a plain PyMC model."""

import numpy as np
import pandas as pd
import pymc as pm

from bayeselo.data.race import WEEK
from bayeselo.gaussian.pymc_terms import add_terms, observation_means
from bayeselo.models.poll_distribution import PollGap
from bayeselo.models.problem import NOISE, Problem
from bayeselo.models.tree import poll_data
from bayeselo.scale import ELO_PER_LOGIT


def build(problem: Problem, potentials: bool = False, likelihood: bool = True) -> pm.Model:
    """Each poll's own noise is integrated out, which spares NUTS a latent for every poll."""
    race, system = problem.race, problem.system
    knots = np.concatenate([[0], *(walk.ages for walk in system.walks)])
    ages = np.unique(np.minimum(knots, np.ceil(system.age.max(initial=0))))[::-1]
    ages = ages[ages + race.weeks_left > 0]  # election day is added below
    dates = pd.DatetimeIndex([*(race.as_of - ages * WEEK), race.election_day])
    coords = {"contest": race.map.contests, "date": dates.astype(str), "poll": range(len(race.polls))}
    with pm.Model(coords=coords) as model:
        latents = add_terms(system, potentials)
        gap = pm.Deterministic("gap", problem.prior_mean + system.final(latents), dims="unit")
        pm.Deterministic("dem_share", race.map.weights[:-1] @ pm.math.sigmoid(gap / ELO_PER_LOGIT), dims="contest")
        if race.map.nation in race.map.units:
            pm.Deterministic("national_share", pm.math.sigmoid(gap[-1] / ELO_PER_LOGIT))
        path = pm.math.concatenate([gap + system.drift(latents, ages), gap[None]])
        pm.Deterministic("rating_gap", path, dims=("date", "unit"))
        if race.polls.empty:
            return model
        arrays = poll_data(problem)
        observed_gaps = arrays.pop("poll_gap")
        data = {name: pm.Data(name, values, dims="poll") for name, values in arrays.items()}
        mean = pm.Deterministic("poll_mean", data["poll_offset"] + observation_means(system, latents), dims="poll")
        if not likelihood:
            pm.Data("poll_gap", observed_gaps, dims="poll")
            return model
        variance = data["poll_sampling_sd"] ** 2 + model[NOISE] ** 2
        PollGap("poll_gap", mean, variance, problem.tails, observed=observed_gaps, dims="poll")
    return model
