"""Polls and posteriors for tests."""

import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

import bayeselo as be
from bayeselo.gaussian.posterior import condition

DEFAULTS = {"state": "PA", "pollster": "Acme", "start_date": "2016-11-07", "end_date": "2016-11-07"}
DEFAULTS |= {"sample_size": 1000, "dem": 50.0, "rep": 44.0}


def polls(**columns):
    rows = max((len(cells) for cells in columns.values() if np.ndim(cells)), default=1)
    return pd.DataFrame(DEFAULTS | columns, index=range(rows))


def at_medians(model, race):
    """A problem, and its exact posterior with every scale at its prior median."""
    problem = model.problem(race)
    problem = problem.matched_at(problem.medians)
    return problem, condition(problem.design, problem.medians)


def fixed_at_medians(model, race, **free):
    """The model with only these scales free."""
    return model.with_priors({name: float(value) for name, value in model.problem(race).medians.items()} | free)


def forty_polls():
    """Of a close race, in October 2028."""
    rng, days = np.random.default_rng(0), pd.date_range("2028-09-23", periods=40).astype(str)
    dem, states = 47 + rng.integers(-2, 3, 40), np.resize(["US", "PA", "MI", "US", "GA", "AZ", "WI", "NC"], 40)
    firms = [f"firm {at % 7}" for at in range(40)]
    return polls(state=states, pollster=firms, start_date=days, end_date=days, sample_size=900, dem=dem, rep=94 - dem)


def posterior_gaps(model, table, cycle=2016, as_of=None):
    problem, given = at_medians(model, be.load_race(cycle, polls=table, as_of=as_of))
    return pd.Series(problem.prior_mean + given.final.mean, problem.race.map.units)


def toy_race(rng, count=30, truth=(0.58, 0.53, 0.5, 0.47, 0.42)):
    """Five districts in a row, with 11 seats."""
    seats = {"North": 3, "East": 2, "Centre": 1, "West": 2, "South": 3}
    row = list(seats)
    map = be.ElectoralMap(seats, edges=[(one, other, 1) for one, other in pairwise(row)], nation="All")
    where, days = (
        rng.integers(0, 5, count),
        pd.Timestamp("2031-05-01") - pd.to_timedelta(rng.integers(0, 28, count), "D"),
    )
    dem = rng.binomial(800, np.array(truth)[where]) / 8
    table = polls(state=np.array(row)[where], start_date=days, end_date=days, sample_size=800, dem=dem, rep=100 - dem)
    return be.Race.on_map(
        map, table.assign(pollster=[f"firm {at}" for at in range(count)]), "2031-05-08", dem="Ash", rep="Oak"
    )


def toy_model(**priors):
    terms = [be.terms.national, be.terms.lean, be.terms.national_walk, be.terms.national_error]
    usual = {"national_sd": 20, "lean_sd": be.Prior.around(40), "national_step_sd": 3, "national_error_sd": 7}
    return be.Model(0.0, terms, usual | {"poll_noise_sd": be.Prior.around(4)} | priors, name="toy")


def filtering_error(forecast, chance, p_given):
    """The Monte Carlo standard error of a chance among those of a forecast's draws that meet a condition."""
    return np.sqrt(chance * (1 - chance) / (p_given * forecast.metadata.diagnostics.ess_share_min))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name[0] != "."}


def simulate(problem, latents, noise, rng):
    """The same race, with each poll's result drawn from the model."""
    gaps = problem.offset + problem.system.fitted({name: value[None] for name, value in latents.items()})[0]
    table = problem.race.polls
    chance = 1 / (1 + 10 ** (-(gaps + problem.tails.draw(np.full(len(gaps), noise**2.0), rng)) / 400))
    dem = 100 * rng.binomial(table["sample_size"].astype(int), chance) / table["sample_size"]
    return replace(
        problem.race,
        rows=replace(problem.race.rows, table=table.assign(dem=dem, rep=100 - dem, dem_name="", rep_name="", file=0)),
    )


def command(*arguments, **options):
    words = [sys.executable, "-m", "bayeselo", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)
