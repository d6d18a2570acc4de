"""A sampler's draws as an ArviZ tree. They are numbered as in `predictions`: a number is one joint draw."""

import json
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.tally import SAMPLE, labelled
from bayeselo.data.race import WEEK
from bayeselo.data.sampling import games
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.diagnostics import Diagnostics
from bayeselo.gaussian.draws import Draws
from bayeselo.gaussian.labels import observation_data, variable_of
from bayeselo.gaussian.posterior import Predictions
from bayeselo.gaussian.priors import values_at
from bayeselo.gaussian.simulate import draw_prior, whole_path
from bayeselo.models.problem import NOISE, Problem
from bayeselo.scale import observed_gap
from bayeselo.version import __version__

PRIOR_DRAWS, PATH_DRAWS, REPLICATES = 300, 400, 100
SHARE_CELLS = 2**26
LEAVE_ONE_OUT = {
    "replicates": "leave-one-out",
    "description": "Each poll, drawn given the scales and all the other polls. See ordinary_predictive for the others.",
}
ORDINARY = {"replicates": "ordinary", "description": "All the polls, drawn again given one draw of every term."}


def as_tree(problem: Problem, draws: Draws, diagnostics: Diagnostics, sampler: str, seed: int) -> xr.DataTree:
    system, rng, (chains, length) = problem.system, np.random.default_rng(seed), draws.shape
    stride = draws.final.shape[1] // length
    coords = {"chain": np.arange(chains), "draw": stride * np.arange(length)}
    log_prior = {name: system.priors[name].log_density(values) for name, values in draws.scales.items()}
    prior, shares = _prior_draws(problem, rng), _shares(problem, draws.final)
    groups = {
        "posterior": _variables(problem, draws).assign_coords(coords),
        "predictions": labelled(shares, problem.race.map),
        "sample_stats": xr.Dataset({name: (SAMPLE, values) for name, values in draws.stats.items()}, coords),
        "log_prior": xr.Dataset({name: (SAMPLE, values) for name, values in log_prior.items()}, coords),
        "prior": _variables(problem, prior).assign_coords(chain=[0], draw=np.arange(PRIOR_DRAWS)),
        "ratings": _rating_paths(problem, draws, coords["draw"], rng),
    }
    if len(system.value):
        groups |= _by_poll(problem, draws, prior, coords["draw"], rng)
    groups["sample_stats"].attrs["diagnostics"] = json.dumps(asdict(diagnostics))
    tree = xr.DataTree.from_dict(groups)
    for node in tree.subtree:
        node.attrs |= {"inference_library": "bayeselo", "inference_library_version": __version__}
        node.attrs |= {"sampler": sampler, "seed": str(seed), "as_of": f"{problem.race.as_of:%Y-%m-%d}"}
    return tree


def poll_data(problem: Problem) -> dict[str, Array]:
    """The polls as the PyMC model holds them. `poll_size` counts those who chose one of the two parties."""
    dem, total = games(problem.race.polls)
    gap, sd = observed_gap(dem, total)[0], np.sqrt(problem.sampling_variance)
    data = {"poll_dem": dem, "poll_size": total, "poll_gap": gap, "poll_sampling_sd": sd}
    return data | {"poll_age": problem.system.age, "poll_offset": problem.offset}


def _shares(problem: Problem, final: Float[Array, "... unit"]) -> Float[Array, "... place"]:
    """To about eight digits, so that they compress. Each is the middle of its cell, and so is never exactly even."""
    return (np.floor(problem.shares(final) * SHARE_CELLS).clip(max=SHARE_CELLS - 1) + 0.5) / SHARE_CELLS


def _variables(problem: Problem, draws: Draws) -> xr.Dataset:
    system, map = problem.system, problem.race.map
    found = {name: xr.DataArray(values, dims=SAMPLE) for name, values in draws.scales.items()}
    for term in system.terms:
        variable = variable_of(term, system)
        values = draws.latents[term.name].reshape(*draws.shape, *variable.shape).astype(np.float32)
        found[variable.name] = xr.DataArray(values, variable.coords, (*SAMPLE, *variable.dims))
    final = draws.final[:, :: draws.final.shape[1] // draws.shape[1]]
    found["gap"] = xr.DataArray((problem.prior_mean + final).astype(np.float32), {"unit": map.units}, (*SAMPLE, "unit"))
    found["dem_share"] = xr.DataArray(
        _shares(problem, final)[..., :-1], {"contest": map.contests}, (*SAMPLE, "contest")
    )
    return xr.Dataset(found)


def _prior_draws(problem: Problem, rng: np.random.Generator) -> Draws:
    system = problem.system
    scales = values_at(system.priors, {name: rng.standard_normal(PRIOR_DRAWS) for name in system.priors})
    drawn = [
        draw_prior(system, {name: each[draw] for name, each in scales.items()}, rng) for draw in range(PRIOR_DRAWS)
    ]
    latents = {term.name: np.array([[each[term.name] for each in drawn]]) for term in system.terms}
    free = {name: scales[name][None] for name in system.free}
    return Draws(free, latents, system.final(latents), {"lp": np.zeros((1, PRIOR_DRAWS))})


def _thinned(draws: Draws, count: int) -> tuple[slice, dict[str, Array]]:
    """About `count` draws, evenly spaced in each chain: which they are, and their scales and latents on one axis."""
    picks = slice(None, None, max(1, round(draws.stats["lp"].size / count)))
    variables = draws.scales | draws.latents
    return picks, {name: values[:, picks].reshape(-1, *values.shape[2:]) for name, values in variables.items()}


def _rating_paths(problem: Problem, draws: Draws, numbers: Array, rng: np.random.Generator) -> xr.Dataset:
    """Weekly gaps, net of polling error, from the first poll to election day."""
    system, race, (picks, drawn) = problem.system, problem.race, _thinned(draws, PATH_DRAWS)
    past = np.arange(max(4, np.ceil(system.age.max(initial=0))), -1, -1)
    future = np.append(np.arange(1, system.ahead), system.ahead) if race.weeks_left else np.empty(0)
    ages = np.concatenate([past, -future])
    paths = np.repeat(system.final(drawn)[:, None], len(ages), axis=1)
    values = [problem.medians | {name: drawn[name][draw] for name in system.free} for draw in range(len(paths))]
    for walk in system.walks:
        roots = np.array([walk.step.root(each) for each in values])
        paths += whole_path(walk, drawn[walk.name], roots, ages, rng) @ walk.step.loading.T
    gaps = problem.gaps(paths).astype(np.float32).reshape(draws.shape[0], -1, len(ages), len(race.map.places))
    dates = race.as_of - pd.to_timedelta(ages * WEEK).round("D")
    coords = {"chain": np.arange(len(gaps)), "draw": numbers[picks], "date": dates, "place": race.map.places}
    return xr.Dataset({"gap": (tuple(coords), gaps)}, coords)


def _by_poll(
    problem: Problem, draws: Draws, prior: Draws, numbers: Array, rng: np.random.Generator
) -> dict[str, xr.Dataset]:
    data, poll = poll_data(problem), {"poll": np.arange(len(problem.offset))}

    def group(values: Float[Array, "chain draw poll"], numbered: Array, attrs: Mapping[str, str]) -> xr.Dataset:
        coords = {"chain": np.arange(len(values)), "draw": numbered, **poll}
        return xr.Dataset({"poll_gap": (tuple(coords), values.astype(np.float32, copy=False))}, coords, attrs)

    def ordinary(source: Draws, numbered: Array) -> xr.Dataset:
        picks, drawn = _thinned(source, REPLICATES)
        noise = np.broadcast_to(drawn.get(NOISE, problem.medians[NOISE]), source.stats["lp"][:, picks].size)
        surprises = problem.tails.draw(problem.sampling_variance + noise[:, None] ** 2, rng)
        gaps = problem.offset + problem.system.fitted(drawn) + surprises
        return group(gaps.reshape(source.shape[0], -1, gaps.shape[-1]), numbered[picks], ORDINARY)

    constants = {name: ("poll", values) for name, values in data.items()} | observation_data(problem.system)
    fixed = {name: value for name, value in problem.medians.items() if name not in problem.system.free}
    groups = {
        "observed_data": xr.Dataset({"poll_gap": ("poll", data["poll_gap"])}, poll),
        "constant_data": xr.Dataset(constants | fixed, poll),
        "prior_predictive": ordinary(prior, np.arange(PRIOR_DRAWS)),
        "posterior_predictive": ordinary(draws, numbers),
    }
    if draws.leave_one_out is not None:
        left_out = problem.if_sound(draws.leave_one_out)
        spread = problem.tails.draw(left_out.variance, rng)
        groups["ordinary_predictive"] = groups["posterior_predictive"]
        groups["posterior_predictive"] = group(
            problem.offset.astype(np.float32) + left_out.mean + spread, numbers, LEAVE_ONE_OUT
        )
        about = {
            "description": "log p(poll | the other polls, scales), spread so as to sum to log p(all polls | scales)."
        }
        groups["log_likelihood"] = group(_log_likelihood(problem, left_out, draws), numbers, about)
    return groups


def _log_likelihood(problem: Problem, left_out: Predictions, draws: Draws) -> Float[Array, "chain draw poll"]:
    """ArviZ reads this one group in two ways: by poll for leave-one-out, and summed for power-scaling.

    The first needs ℓ_i = log p(y_i | y_−i, scales), and the second log p(y | scales) up to a constant. So each ℓ_i
    takes an equal share of the centred difference δ = log p(y | scales) − Σ ℓ_i. That makes the sum exact, and
    moves the total elpd only by about Var(δ) / n.
    """
    value = problem.system.value.astype(np.float32)
    pointwise = np.empty_like(left_out.mean)
    for draw in np.ndindex(draws.shape):  # one at a time, which stays in the processor's cache
        pointwise[draw] = problem.tails.log_density(value - left_out.mean[draw], left_out.variance[draw])
    if not problem.system.free:  # every draw is then alike, and ArviZ refuses to fit a tail to equal weights
        return pointwise + np.random.default_rng(0).uniform(-1e-4, 1e-4, pointwise.shape)
    difference = draws.stats["log_marginal_likelihood"] - pointwise.sum(axis=-1, dtype=float)
    return pointwise + ((difference - difference.mean()) / len(value)).astype(np.float32)[..., None]
