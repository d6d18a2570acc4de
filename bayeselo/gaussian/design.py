"""A system as one regression, y = Z F u + noise. Nothing here depends on the scales.

Observations see the levels, the errors and the walks' steps still to come only through their sum, `now`. So the
unknowns u are each walk's knots measured from now, the effects that are not integrated out as groups, and `now`.
It comes last, so that the last block of a Cholesky factor holds its posterior.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.grouped import GroupedDesign
from bayeselo.gaussian.system import System, row_products
from bayeselo.gaussian.terms import Effect, Walk

FEW = 12  # so few coordinates or groups are cheaper left as they are


@dataclass(frozen=True, eq=False)
class Design:
    """A place that mixes many nodes would make Z's rows long. So after the unknowns, each mix has a column.

    F is the identity, and below it the `mixes`.
    """

    system: System
    matrix: sparse.csr_array  # Z: (observation, column)
    transposed: sparse.csr_array
    mixes: Float[Array, "mix unknown"]
    grouped: GroupedDesign
    grouped_effects: Sequence[Effect]
    effects: Sequence[Effect]
    walks: Sequence[Walk]  # those with knots
    slices: dict[str, slice]  # where each of those effects and walks is among the unknowns

    @property
    def size(self) -> int:
        """How many unknowns there are."""
        return self.mixes.shape[1]

    @property
    def now(self) -> slice:
        return slice(self.size - len(self.system.nodes), self.size)

    def predict(self, unknowns: Float[Array, "unknown ..."]) -> Float[Array, "observation ..."]:
        """Z F u."""
        return self.matrix @ np.concatenate([unknowns, self.mixes @ unknowns])

    def project(self, vector: Float[Array, " observation"]) -> Float[Array, " unknown"]:
        """Fᵀ Zᵀ v."""
        columns = self.transposed @ vector
        return columns[: self.size] + columns[self.size :] @ self.mixes


def design_of(system: System) -> Design:
    grouped_effects = _nested(system.effects)
    effects = [effect for effect in system.effects if effect not in grouped_effects]
    walks = [walk for walk in system.walks if len(walk.knots)]
    blocks = [_block(system, walk.interpolation(system.age)[:, 1:], walk.step.loading) for walk in walks]
    blocks += [(effect.design, sparse.eye_array(len(effect.labels))) for effect in effects]
    blocks += [_block(system, np.ones((len(system.place), 1)), np.eye(len(system.nodes)))]
    columns = sparse.csr_array(sparse.hstack([columns for columns, _ in blocks], format="csr"))
    fold = sparse.csr_array(sparse.block_diag([fold for _, fold in blocks], format="csr"))
    fold.eliminate_zeros()
    mixed, seen = np.diff(fold.indptr) > 1, np.bincount(columns.indices, minlength=fold.shape[0]) > 0
    parts = [columns[:, ~mixed] @ fold[~mixed], columns[:, mixed & seen]]
    matrix = sparse.csr_array(sparse.hstack(parts, format="csr"))
    ends = np.cumsum([0, *(fold.shape[1] for _, fold in blocks)]).tolist()
    names = [walk.name for walk in walks] + [effect.name for effect in effects]
    return Design(
        system=system,
        matrix=matrix,
        transposed=matrix.T.tocsr(),
        mixes=fold[mixed & seen].toarray(),
        grouped=GroupedDesign(matrix, [effect.design.indices for effect in grouped_effects]),
        grouped_effects=grouped_effects,
        effects=effects,
        walks=walks,
        slices={name: slice(start, end) for name, start, end in zip(names, ends, ends[1:], strict=False)},
    )


def _block(
    system: System, weights: Float[Array, "observation knot"], loading: Float[Array, "node coordinate"]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The columns of Z and the block of F for one term's coordinates at each of its knots."""
    mix = sparse.csr_array(system.places @ loading)
    few = mix.shape[1] <= FEW
    rows, fold = (mix, sparse.eye_array(mix.shape[1])) if few else (sparse.eye_array(mix.shape[0]).tocsr(), mix)
    return row_products(weights, rows[system.place]), sparse.kron(sparse.eye_array(weights.shape[1]), fold)


def _nested(effects: Sequence[Effect]) -> list[Effect]:
    """A chain of group effects, finest first, in which each group lies within one of the next."""
    chain: list[Effect] = []
    for effect in sorted(effects, key=lambda effect: -len(effect.labels)):
        design = effect.design
        one_hot = (np.diff(design.indptr) == 1).all() and (design.data == 1).all() and design.sum(axis=0).all()
        if one_hot and not effect.readings and len(effect.labels) > FEW:
            holds_the_last = not chain or (chain[-1].design.T @ design).nnz == len(chain[-1].labels)
            chain += [effect] * holds_the_last
    return chain
