"""The samplers. Each is a function from a problem to an ArviZ tree."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from bayeselo.errors import BayeseloError
from bayeselo.gaussian import collapsed
from bayeselo.gaussian.arrays import Array
from bayeselo.gaussian.draws import Draws, Sampling
from bayeselo.gaussian.labels import variable_of
from bayeselo.gaussian.laplace import Peak
from bayeselo.gaussian.posterior import Posterior, Predictions, condition
from bayeselo.gaussian.terms import Walk
from bayeselo.gaussian.threads import threads
from bayeselo.models.problem import Problem
from bayeselo.models.tree import as_tree

type Sampler = Callable[[Problem, Peak, Sampling], xr.DataTree]

# A retry compiles the model again. With few polls draws are cheap and mix slowly; with many, it is the other way round.
MANY_POLLS, DRAWS_WITH_FEW, DRAWS_WITH_MANY = 1000, 3000, 1500
OPTIONS_WITH_MANY = {"target_accept": 0.85, "tune": 400}
NUTS_STATS = {"diverging": "diverging", "energy": "energy", "depth": "tree_depth", "tree_depth": "tree_depth"}
NUTS_STATS |= {"logp": "lp", "lp": "lp"}


def sample_collapsed(problem: Problem, pilot: Peak, sampling: Sampling) -> xr.DataTree:
    draws, diagnostics = collapsed.sample(problem.design, pilot, problem.diagnose, sampling)
    return as_tree(problem, draws, diagnostics, "collapsed", sampling.seed)


def sample_nuts(problem: Problem, _pilot: Peak, sampling: Sampling) -> xr.DataTree:
    from pymc.model.transform.optimization import freeze_dims_and_data  # PyMC is slow to import

    from bayeselo.gaussian import nuts
    from bayeselo.models.pymc_model import build

    system = problem.system
    kept = [*system.free, *(variable_of(term, system).name for term in system.terms)]
    has_many_polls = len(system.value) >= MANY_POLLS
    model = freeze_dims_and_data(build(problem))  # with its data as constants, a gradient takes a quarter less time
    trace, diagnostics = nuts.sample(
        model,
        lambda trace: problem.diagnose(_draws_of(problem, trace)),
        sampling,
        kept,
        DRAWS_WITH_MANY if has_many_polls else DRAWS_WITH_FEW,
        OPTIONS_WITH_MANY if has_many_polls else None,
    )
    draws = _draws_of(problem, trace)
    if sampling.pointwise:
        draws = _with_closed_forms(problem, draws, sampling.cores)
    return as_tree(problem, draws, diagnostics, "nuts", sampling.seed)


SAMPLERS: dict[str, Sampler] = {"collapsed": sample_collapsed, "nuts": sample_nuts}


def sampler_for(name: str, sampling: Sampling) -> Sampler:
    if name not in SAMPLERS:
        raise BayeseloError(f"The sampler is {' or '.join(SAMPLERS)}, not {name!r}.")
    for option in sampling.nuts if name != "nuts" else ():
        known = "sampler, seed, chains, draws, cores, progress and pointwise"
        raise BayeseloError(
            f'fit has no option {option!r}. It takes {known}; with sampler="nuts", those of pm.sample too.'
        )
    return SAMPLERS[name]


def at_draws[T](
    problem: Problem, scales: Mapping[str, Array], picks: Iterable[int], measure: Callable[[Posterior], T], cores: int
) -> list[T]:
    """Measure the closed-form posterior at some draws of the scales, counted chain after chain."""

    def at_draw(pick: int) -> T:
        return measure(
            condition(problem.design, problem.medians | {name: each.flat[pick] for name, each in scales.items()})
        )

    with threads(cores) as pool:
        return list(pool.map(at_draw, picks))


def _draws_of(problem: Problem, trace: xr.DataTree) -> Draws:
    system, posterior, latents = problem.system, trace["posterior"], {}
    for term in system.terms:
        values = posterior[variable_of(term, system).name].to_numpy()
        latents[term.name] = values.reshape(*values.shape[: 3 if isinstance(term, Walk) else 2], -1)
    stats = {
        ours: trace["sample_stats"][name].to_numpy()
        for name, ours in NUTS_STATS.items()
        if name in trace["sample_stats"]
    }
    return Draws({name: posterior[name].to_numpy() for name in system.free}, latents, system.final(latents), stats)


def _with_closed_forms(problem: Problem, draws: Draws, cores: int) -> Draws:
    """Each poll's own latent noise would defeat PSIS, so leave-one-out comes from the closed form here too."""

    def measure(posterior: Posterior) -> tuple[float, Array]:
        return posterior.log_likelihood, np.array(posterior.leave_one_out, dtype=np.float32)

    marginal, left_out = zip(
        *at_draws(problem, draws.scales, range(draws.stats["lp"].size), measure, cores), strict=True
    )
    predictions = Predictions(*np.moveaxis(np.reshape(left_out, (*draws.shape, 2, len(problem.offset))), 2, 0))
    stats = draws.stats | {"log_marginal_likelihood": np.reshape(marginal, draws.shape)}
    return replace(draws, stats=stats, leave_one_out=predictions)
