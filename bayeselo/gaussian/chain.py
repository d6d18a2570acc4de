"""One Metropolis–Hastings chain on the scales, with exact draws of everything else after every few moves.

A proposal x′ is independent of the state x, and is accepted with chance min(1, r(x′) / r(x)), where r = p / q is the
exact marginal posterior over the proposal's density. The factorisation behind p then serves for the latents too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.design import Design
from bayeselo.gaussian.posterior import Posterior, Predictions, condition, values_by_point
from bayeselo.gaussian.proposal import Proposal

WARM_UP, FINALS_PER_DRAW = 5, 14
MOVES_PER_DRAW = 2  # a move costs less than what is drawn and kept after it


class Point(NamedTuple):
    scores: Float[Array, " scale"]
    log_likelihood: float  # log p(y | scales), with every term integrated out
    log_posterior: float
    log_ratio: float  # log r


class Step(NamedTuple):
    proposed: tuple[Point, ...]
    state: Point
    latents: dict[str, Array]
    final: Float[Array, "final_draw node"]
    leave_one_out: Predictions | None

    @property
    def accepted(self) -> bool:
        return any(self.state is point for point in self.proposed)


@dataclass(frozen=True, eq=False)
class Chain:
    """Without free scales there is no proposal, and every step is an exact draw."""

    proposal: Proposal | None
    rng: np.random.Generator
    state: Point
    posterior: Posterior  # at the state
    steps: tuple[Step, ...] = ()

    @property
    def longest_stay(self) -> int:
        """The most steps that the chain spent at one state."""
        return int(np.diff(np.flatnonzero([True, *(step.accepted for step in self.steps), True])).max())

    @property
    def tried(self) -> list[Point]:
        return [point for step in self.steps for point in step.proposed]

    @property
    def log_ratios(self) -> Float[Array, " tried"]:
        return np.array([point.log_ratio for point in self.tried])


def start_chain(design: Design, proposal: Proposal | None, rng: np.random.Generator) -> Chain:
    first = proposal.draw(1, rng) if proposal else (np.empty((1, 0)), np.zeros(1))
    chain = Chain(proposal, rng, *next(_evaluated(design, *first)))
    return replace(advance(chain, WARM_UP, pointwise=False), steps=())


def advance(chain: Chain, count: int, pointwise: bool) -> Chain:
    state, posterior, rng, steps = chain.state, chain.posterior, chain.rng, []
    moves = MOVES_PER_DRAW * count
    proposals = (
        _evaluated(posterior.design, *chain.proposal.draw(moves, rng))
        if chain.proposal
        else [(state, posterior)] * moves
    )
    for batch in batched(proposals, MOVES_PER_DRAW, strict=True):
        for point, its_posterior in batch:
            if -rng.exponential() < point.log_ratio - state.log_ratio:
                state, posterior = point, its_posterior
        proposed = tuple(point for point, _ in batch)
        latents, final = posterior.draw(rng, FINALS_PER_DRAW)
        steps.append(Step(proposed, state, latents, final, posterior.leave_one_out if pointwise else None))
    return replace(chain, state=state, posterior=posterior, steps=(*chain.steps, *steps))


def _evaluated(
    design: Design, points: Float[Array, "point scale"], log_proposals: Float[Array, " point"]
) -> Iterator[tuple[Point, Posterior]]:
    for scores, values, log_proposal in zip(points, values_by_point(design.system, points), log_proposals, strict=True):
        posterior = condition(design, values)
        log_posterior = posterior.log_likelihood - 0.5 * scores.dot(scores)
        yield Point(scores, posterior.log_likelihood, log_posterior, log_posterior - log_proposal), posterior
