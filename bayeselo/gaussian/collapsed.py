"""The collapsed sampler: Metropolis–Hastings on the scales alone, then exact draws of everything else.

Each chain finds the peak from a start of its own and learns a proposal of its own. They share nothing, so R-hat can
see what one of them missed.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from bayeselo.gaussian.arrays import Array
from bayeselo.gaussian.chain import Chain, Step, advance, start_chain
from bayeselo.gaussian.design import Design
from bayeselo.gaussian.diagnostics import Diagnostics, pareto_k
from bayeselo.gaussian.draws import Diagnose, Draws, Sampling
from bayeselo.gaussian.laplace import Peak, find_peak, log_posterior_of
from bayeselo.gaussian.posterior import Predictions
from bayeselo.gaussian.priors import values_at
from bayeselo.gaussian.proposal import Calls, corrected, learn_proposal
from bayeselo.gaussian.system import System
from bayeselo.gaussian.thinning import matching_weights, powers
from bayeselo.gaussian.threads import threads
from bayeselo.progress import progress_bar

DEFAULT_DRAWS, BATCH = 375, 25
STUCK = 8  # steps at one state, which a longer chain would be slow to make up for
EXTENSIONS = (1, 1.2, 1.6, 2.2, 3, 5)  # chain lengths to try, as multiples of the first
FEWEST_FOR_PARETO_K, CONTROL_DRAWS = 50, 5000


def sample(design: Design, pilot: Peak, diagnose: Diagnose, sampling: Sampling) -> tuple[Draws, Diagnostics]:
    """Draw until the diagnostics are good, or the chains are five times as long as first planned.

    `pilot` is a rough posterior of the scales, about which the chains' starts are scattered. A chain that stuck, or
    whose importance ratios were heavy-tailed, starts again with a proposal that has learned from it.
    """
    with threads(sampling.cores) as pool:
        rngs = np.random.default_rng(sampling.seed).spawn(sampling.chains)
        chains = list(pool.map(partial(_new_chain, design, pilot), rngs))
        heavy_tailed = False
        for multiple in EXTENSIONS:
            chains = [_restarted(chain) if heavy_tailed or chain.longest_stay > STUCK else chain for chain in chains]
            chains = _extended(chains, round(multiple * (sampling.draws or DEFAULT_DRAWS)), sampling, pool)
            draws = _gather(design.system, chains)
            diagnostics = _with_own_checks(diagnose(draws), design.system, chains)
            if sampling.satisfied_by(diagnostics) or diagnostics.beyond_priors:
                break
            heavy_tailed = diagnostics.heavy_tailed
        if design.system.free:
            draws.stats["control_weight"] = _control_weights(chains)
    return draws, diagnostics


def _new_chain(design: Design, pilot: Peak, rng: np.random.Generator) -> Chain:
    if not design.system.free:
        return start_chain(design, None, rng)
    log_posterior = log_posterior_of(design)
    peak = find_peak(log_posterior, rng.normal(pilot.centre, pilot.width), pilot.width)
    return start_chain(design, learn_proposal(log_posterior, peak, rng), rng)


def _restarted(chain: Chain) -> Chain:
    points = chain.tried
    tried = Calls(np.array([point.scores for point in points]), np.array([point.log_posterior for point in points]))
    proposal = chain.proposal and corrected(chain.proposal, tried, chain.log_ratios, chain.rng)
    return start_chain(chain.posterior.design, proposal, chain.rng)


def _extended(chains: list[Chain], length: int, sampling: Sampling, pool: Executor) -> list[Chain]:
    """In short batches, so that Ctrl-C is prompt."""
    batches = -(-(length - min(len(chain.steps) for chain in chains)) // BATCH)
    with progress_bar("Sampling", batches, sampling.progress) as tick:
        for _ in range(batches):
            counts = [min(BATCH, length - len(chain.steps)) for chain in chains]
            chains = list(pool.map(partial(advance, pointwise=sampling.pointwise), chains, counts))
            tick()
    return chains


def _stack(chains: Sequence[Chain], part: Callable[[Step], object], dtype: type | None = None) -> Array:
    return np.array([[part(step) for step in chain.steps] for chain in chains], dtype=dtype)


def _gather(system: System, chains: Sequence[Chain]) -> Draws:
    scores = dict(zip(system.free, np.moveaxis(_stack(chains, lambda step: step.state.scores), -1, 0), strict=True))
    values, leave_one_out = values_at(system.priors, scores), None
    if chains[0].steps[0].leave_one_out is not None:
        leave_one_out = Predictions(*np.moveaxis(_stack(chains, lambda step: step.leave_one_out, np.float32), 2, 0))
    return Draws(
        scales={name: values[name] for name in system.free},
        latents={
            term.name: np.array([[step.latents[term.name] for step in chain.steps] for chain in chains])
            for term in system.terms
        },
        final=_stack(chains, lambda step: step.final).reshape(len(chains), -1, len(system.nodes)),
        stats={
            "accepted": _stack(chains, lambda step: step.accepted),
            "lp": _stack(chains, lambda step: step.state.log_posterior),
            "log_marginal_likelihood": _stack(chains, lambda step: step.state.log_likelihood),
            "log_importance_ratio": _stack(chains, lambda step: step.proposed[-1].log_ratio),
        },
        leave_one_out=leave_one_out,
    )


def _control_weights(chains: Sequence[Chain]) -> Array:
    """Weights on the draws, under which the scales' low moments have several times less Monte Carlo error.

    The proposal q is cheap to draw and is near the posterior p, so E_p[f] = E_q[f] + E_q[(p/q − 1) f] is known well.
    """
    states, means = _stack(chains, lambda step: step.state.scores), []
    draws = states.reshape(-1, states.shape[-1])
    for chain in chains:
        assert chain.proposal
        usual = powers(chain.proposal.draw(CONTROL_DRAWS, chain.rng)[0], draws).mean(axis=0)
        tried = powers(np.array([point.scores for point in chain.tried]), draws)
        means.append(usual + special.softmax(chain.log_ratios) @ tried - tried.mean(axis=0))
    return matching_weights(powers(draws, draws), np.mean(means, axis=0)).reshape(states.shape[:2])


def _with_own_checks(diagnostics: Diagnostics, system: System, chains: Sequence[Chain]) -> Diagnostics:
    if not system.free:
        return diagnostics
    reach = np.array([system.priors[name].reach for name in system.free])
    beyond = (np.abs(_stack(chains, lambda step: step.state.scores)) > reach).any(axis=-1)
    # Each chain's ratios have a constant of their own, so they are scaled to a mean of one before they are pooled.
    pooled = np.concatenate([special.log_softmax(chain.log_ratios) for chain in chains])
    shape = pareto_k(pooled) if len(pooled) >= FEWEST_FOR_PARETO_K else None
    return replace(diagnostics, pareto_k=shape, beyond_priors=int(beyond.sum()))
