"""A field's precision on the county borders, plus a diagonal, factorised a block at a time.

With the counties in reverse Cuthill–McKee order the matrix is block tridiagonal: D_i on the diagonal, B_i below it.

    S_0 = D_0,   G_i = B_i S_i⁻¹,   S_{i+1} = D_{i+1} − G_i B_iᵀ

Unlike a general sparse factor, this gives the diagonal of the inverse, and solves for many columns at dense speed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from bayeselo.gaussian.arrays import Array, Float, Int


@dataclass(frozen=True)
class Banded:
    """A symmetric matrix. `blocks` holds each block's nodes."""

    matrix: sparse.csr_array
    blocks: list[Int[Array, " block"]]
    diagonal: list[Float[Array, "block block"]]
    below: list[Float[Array, "next block"]]

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Banded:
        order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
        ordered = matrix[order][:, order]
        reach = np.maximum.accumulate(np.maximum.reduceat(ordered.indices, ordered.indptr[:-1]))
        # Each block ends after the furthest neighbour of the blocks before it.
        ends = [0, 1]
        while ends[-1] < len(order):
            ends.append(max(reach[ends[-1] - 1], ends[-1]) + 1)
        spans = [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]
        rows = [ordered[span].toarray() for span in spans]
        diagonal = [row[:, span].copy() for row, span in zip(rows, spans, strict=True)]
        below = [row[:, span].copy() for row, span in zip(rows[1:], spans, strict=False)]
        return cls(matrix, [order[span] for span in spans], diagonal, below)


class Inverse:
    """Of scale · matrix + diag(added)."""

    def __init__(self, banded: Banded, scale: float, added: Float[Array, " node"]) -> None:
        self.blocks, self.size = banded.blocks, len(added)
        self.inverses: list[Array] = []  # S_i⁻¹
        self.gains: list[Array] = []  # G_i
        for at, block in enumerate(self.blocks):
            complement = scale * banded.diagonal[at] + np.diag(added[block])
            if at:
                below = scale * banded.below[at - 1]
                self.gains.append(below @ self.inverses[-1])
                complement -= self.gains[-1] @ below.T
            self.inverses.append(np.linalg.inv(complement))

    def times(self, columns: Float[Array, "node ..."]) -> Float[Array, "node ..."]:
        parts = [columns[block] for block in self.blocks]
        for at, gain in enumerate(self.gains):
            parts[at + 1] -= gain @ parts[at]
        return self._backward([inverse @ part for inverse, part in zip(self.inverses, parts, strict=True)])

    def draw(self, count: int, rng: np.random.Generator) -> Float[Array, "node draw"]:
        """From the normal with this covariance."""
        return self._backward(
            [np.linalg.cholesky(each) @ rng.standard_normal((len(each), count)) for each in self.inverses]
        )

    def _backward(self, parts: list[Array]) -> Array:
        result = np.empty((self.size, *parts[0].shape[1:]))
        for at in reversed(range(len(parts))):
            if at < len(self.gains):
                parts[at] -= self.gains[at].T @ parts[at + 1]
            result[self.blocks[at]] = parts[at]
        return result

    @cached_property
    def diagonal(self) -> Float[Array, " node"]:
        """Its blocks are Σ_i = S_i⁻¹ + G_iᵀ Σ_{i+1} G_i."""
        result, covariance = np.empty(self.size), self.inverses[-1]
        for at in reversed(range(len(self.blocks))):
            if at < len(self.gains):
                covariance = self.inverses[at] + self.gains[at].T @ covariance @ self.gains[at]
            result[self.blocks[at]] = covariance.diagonal()
        return result
