"""Weighted graphs and their Laplacians."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from bayeselo.errors import BayeseloError


@dataclass(frozen=True, eq=False)
class Graph:
    """Each edge is listed once, with its ends as positions in `nodes`."""

    nodes: Sequence[str]
    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray

    @classmethod
    def from_edges(cls, nodes: Sequence[str], edges: Iterable[tuple[str, str, float]]) -> Graph:
        """Repeated edges add up. Weights are scaled to a mean degree of one, so a mixing weight means one thing."""
        position = {node: index for index, node in enumerate(nodes)}
        weights: dict[tuple[int, int], float] = {}
        for one, other, weight in edges:
            if one != other:
                pair = min(position[one], position[other]), max(position[one], position[other])
                weights[pair] = weights.get(pair, 0) + weight
        first, second = np.array(sorted(weights), dtype=int).reshape(-1, 2).T
        values = np.array([weights[pair] for pair in sorted(weights)], dtype=float)
        return cls(nodes, first, second, values * len(nodes) / (2 * values.sum() or 1))

    @classmethod
    def from_weights(cls, weights: ArrayLike) -> Graph:
        """From a symmetric array. Nodes take a DataFrame's labels, and are otherwise numbered."""
        table = pd.DataFrame(weights, dtype=float)
        matrix = table.to_numpy()
        if not (table.index.equals(table.columns) and (matrix >= 0).all() and np.allclose(matrix, matrix.T)):
            raise BayeseloError("A field's weights must be a square, symmetric array with none negative or missing.")
        nodes = [str(node) for node in table.index]
        pairs = np.argwhere(np.triu(matrix, 1))
        return cls.from_edges(nodes, [(nodes[one], nodes[other], matrix[one, other]) for one, other in pairs])

    @cached_property
    def laplacian(self) -> sparse.csr_array:
        size = len(self.nodes)
        half = sparse.csr_array((self.weight, (self.first, self.second)), shape=(size, size))
        adjacency = half + half.T
        return (sparse.diags_array(adjacency.sum(axis=1)) - adjacency).tocsr()

    @cached_property
    def spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """The Laplacian's eigenvalues, ascending from zero, and its eigenvectors."""
        values, vectors = np.linalg.eigh(self.laplacian.toarray())
        return np.maximum(values, 0), vectors


def nearest_edges(nodes: Sequence[str], features: np.ndarray, count: int) -> list[tuple[str, str]]:
    """Join each node to the `count` others nearest to it in feature space."""
    distances = np.linalg.norm(features[:, None] - features, axis=-1)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : count + 1]
    pairs = {(min(one, other), max(one, other)) for one, row in enumerate(nearest) for other in row}
    return [(nodes[one], nodes[other]) for one, other in sorted(pairs) if one != other]
