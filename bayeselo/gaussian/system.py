"""A Gaussian model with its observations.

Nodes have a final value, the sum of the levels and fields that are not `error`. An observation sees one place (a
linear mix of nodes) at one age:

    y_i = places[place_i] · (final + errors + walks(age_i)) + effects_i + N(0, variance_i + noise²)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bayeselo.gaussian.arrays import Array, Float, Int, Tensor
from bayeselo.gaussian.priors import Prior
from bayeselo.gaussian.terms import Effect, Field, Level, Term, Walk

type Latents = Mapping[str, Tensor]  # by term: (..., coordinate), or for a walk (..., age, coordinate)


@dataclass(frozen=True, eq=False)
class System:
    """Observations are measured from their prior mean. The end, when every walk is zero, is `ahead` of now."""

    terms: Sequence[Term]
    priors: Mapping[str, Prior]
    nodes: Sequence[str]
    places: Float[Array, "place node"]
    value: Float[Array, " observation"]
    variance: Float[Array, " observation"]
    place: Int[Array, " observation"]
    age: Float[Array, " observation"]
    ahead: float
    noise: str  # the scale of each observation's own error, beyond `variance`
    # What heavy tails add to the log likelihood, beyond the variances that stand for them: (log noise, addition).
    tail_correction: tuple[Array, Array] | None = None

    @cached_property
    def levels(self) -> list[Level | Field]:
        return [term for term in self.terms if isinstance(term, Level | Field)]

    @cached_property
    def doubts(self) -> list[str]:
        return [term.name for term in self.levels if isinstance(term, Level) and term.doubt]

    @cached_property
    def walks(self) -> list[Walk]:
        return [term for term in self.terms if isinstance(term, Walk)]

    @cached_property
    def effects(self) -> list[Effect]:
        return [term for term in self.terms if isinstance(term, Effect)]

    @cached_property
    def free(self) -> list[str]:
        """The scales that are sampled."""
        return [name for name, prior in self.priors.items() if not prior.fixed]

    @cached_property
    def parts_of_now(self) -> dict[str, tuple[Level | Field, float]]:
        """What the nodes hold now: each level, and each walk's steps from the end. With how many copies of each."""
        levels = {term.name: (term, 1.0) for term in self.levels}
        return levels | {walk.name: (walk.step, self.ahead) for walk in self.walks}

    def final(self, latents: Latents) -> Tensor:
        """(..., node) final values."""
        start = np.zeros(len(self.nodes))
        return sum((latents[term.name] @ term.loading.T for term in self.levels if not term.error), start)

    def drift(self, latents: Latents, ages: Float[Array, " time"]) -> Tensor:
        """(..., time, node): what the walks add to the final values at each age."""
        start = np.zeros((len(ages), len(self.nodes)))
        return sum((walk.interpolation(ages) @ latents[walk.name] @ walk.step.loading.T for walk in self.walks), start)

    def fitted(self, latents: Mapping[str, Array]) -> Float[Array, "draw observation"]:
        """The observations' means, from latents with one axis of draws."""
        nodes = sum(latents[term.name] @ term.loading.T for term in self.levels)
        total = (nodes @ self.places.T)[:, self.place]
        for walk in self.walks:
            loadings = sparse.csr_array(self.places @ walk.step.loading)[self.place]
            design = row_products(walk.interpolation(self.age), loadings)
            total += latents[walk.name].reshape(len(total), -1) @ design.T
        return total + sum(latents[effect.name] @ effect.design.T for effect in self.effects)


def row_products(weights: Float[Array, "row age"], rows: sparse.csr_array) -> sparse.csr_array:
    """The Kronecker product of each row of `weights` with the same row of `rows`."""
    product = sparse.hstack([rows.multiply(column[:, None]) for column in weights.T], format="csr")
    product.eliminate_zeros()
    return product
