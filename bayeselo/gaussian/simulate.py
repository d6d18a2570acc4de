"""Drawing a system's terms from their priors: all of them, or the stretches of a walk that no observation sees."""

import numpy as np

from bayeselo.gaussian.arrays import Array, Float, Values
from bayeselo.gaussian.system import System
from bayeselo.gaussian.terms import Walk, walk_root


def draw_prior(system: System, values: Values, rng: np.random.Generator) -> dict[str, Array]:
    """One draw of every term, given the scales."""
    latents = {term.name: term.root(values) @ rng.standard_normal(term.loading.shape[1]) for term in system.levels}
    for walk in system.walks:
        scores = rng.standard_normal((len(walk.ages), walk.step.loading.shape[1]))
        latents[walk.name] = walk_root(system.ahead + walk.ages) @ scores @ walk.step.root(values).T
    return latents | {effect.name: rng.normal(0, effect.sd(values)) for effect in system.effects}


def whole_path(
    walk: Walk,
    kept: Float[Array, "draw age coordinate"],
    roots: Float[Array, "draw coordinate coordinate"],
    ages: Float[Array, " time"],
    rng: np.random.Generator,
) -> Float[Array, "draw time coordinate"]:
    """Draws of a walk at descending `ages`, given its `kept` values and its step's `roots`.

    Before the oldest knot it walks freely. Negative ages are the future, and the last of them is the end, where the
    walk is zero: so there it is a Brownian bridge, x_t − (t / T) x_T.
    """

    def free_walk(times: Array) -> Array:
        return walk_root(times) @ rng.standard_normal((len(kept), len(times), kept.shape[-1])) @ roots.mT

    path, before, future = walk.interpolation(ages) @ kept, ages > walk.ages[-1], ages < 0
    path[:, before] += free_walk(ages[before][::-1] - walk.ages[-1])[:, ::-1]
    if future.any():
        unpinned = path[:, future] + free_walk(-ages[future])
        path[:, future] = unpinned - (ages[future] / ages[-1])[:, None] * unpinned[:, -1:]
    return path
