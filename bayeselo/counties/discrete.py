"""A discrete Markov random field whose potentials depend on clusters of differences between neighbours.

log p(x) = Σ_edges θ[edge, cluster(x_i − x_j)] − log Z(θ). An assignment is an integer array (..., node).
"""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse, special

from bayeselo.errors import BayeseloError
from bayeselo.progress import progress_bar

REFERENCE_DRAWS, TRAIL = 20, 2
STEPS, SWEEPS_PER_STEP, STEP_SIZE, DECAY = 400, 2, 1.5, 0.01
DIGITS = 4  # of the solver's costs
# A limit on work, unlike one on time, gives the same answer on a slow or a busy machine.
BACKTRACKS_PER_SECOND = 40


def require_solver() -> ModuleType:
    """pytoulbar2, which is installed with bayeselo only where it has a wheel."""
    try:
        import pytoulbar2
    except ImportError as error:
        raise BayeseloError(
            "The field model needs the solver pytoulbar2, which is missing. It exists for Linux (also under WSL on "
            "Windows) and macOS 14 or newer: pip install pytoulbar2. Elsewhere, use --model bayes or regression."
        ) from error
    return pytoulbar2


@dataclass(frozen=True, eq=False)
class DiscreteField:
    """`cuts` holds the lowest difference of each cluster after the first."""

    nodes: int
    values: int
    edges: np.ndarray  # (edge, 2)
    cuts: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.edges), len(self.cuts) + 1

    def features(self, assignments: np.ndarray) -> np.ndarray:
        """(..., edge, cluster) indicators; all zero on an edge with a missing value."""
        differences = assignments[..., self.edges[:, 0]] - assignments[..., self.edges[:, 1]]
        return np.eye(self.shape[1])[np.digitize(differences, self.cuts)] * ~np.isnan(differences)[..., None]

    def score(self, theta: np.ndarray, assignments: np.ndarray) -> np.ndarray:
        return (self.features(assignments) * theta).sum(axis=(-2, -1))

    def long_form(self, theta: np.ndarray) -> np.ndarray:
        """(edge, x_i, x_j) potentials, as a view on each edge's row of differences."""
        by_difference = theta[:, np.digitize(np.arange(self.values - 1, -self.values, -1), self.cuts)]
        return sliding_window_view(by_difference, self.values, axis=1)[:, ::-1]

    def log_partition_ratio(self, theta: np.ndarray, reference: np.ndarray, draws: np.ndarray) -> float:
        """An importance-sampled log Z(θ) − log Z(θ⁰), from draws at the reference parameters θ⁰."""
        return float(special.logsumexp(self.score(theta - reference, draws)) - np.log(len(draws)))

    def gradient(self, theta: np.ndarray, reference: np.ndarray, draws: np.ndarray, data: np.ndarray) -> np.ndarray:
        """Of the mean log likelihood under that estimate. Each edge uses the rows of `data` that have both its ends."""
        seen = self.features(data).sum(axis=0)
        counts = seen.sum(axis=1, keepdims=True)
        expected = np.tensordot(special.softmax(self.score(theta - reference, draws)), self.features(draws), 1)
        return (seen / np.maximum(counts, 1) - expected) * (counts > 0)

    @cached_property
    def _colours(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, sparse.csr_array]]:
        """Sets of nodes that share no edge, each with its half-edges, their far ends, and the sum over them."""
        near, far = self.edges.T.ravel(), self.edges[:, ::-1].T.ravel()
        colour = np.full(self.nodes, -1)
        for node in range(self.nodes):
            colour[node] = min(set(range(self.nodes)) - set(colour[far[near == node]]))
        sets = []
        for nodes in (np.flatnonzero(colour == each) for each in np.unique(colour)):
            halves = np.flatnonzero(np.isin(near, nodes))
            sets.append(
                (nodes, halves, far[halves], sparse.csr_array(nodes[:, None] == near[halves], dtype=np.float32))
            )
        return sets

    def gibbs(
        self,
        theta: np.ndarray,
        start: np.ndarray,
        sweeps: int,
        rng: np.random.Generator,
        fixed: np.ndarray | None = None,
    ) -> np.ndarray:
        """Advance (chain, node) assignments. The `fixed` nodes keep their starting values."""
        tables = self.long_form(theta.astype(np.float32))
        given_far, state = np.concatenate([tables.transpose(0, 2, 1), tables]), start.T.copy()
        for _ in range(sweeps):
            for nodes, halves, far, gather in self._colours:
                terms = given_far[halves[:, None], state[far]].reshape(len(halves), len(start) * self.values)
                logits = (gather @ terms).reshape(len(nodes), len(start), self.values)
                mass = np.exp(logits - logits.max(axis=-1, keepdims=True)).cumsum(axis=-1)
                state[nodes] = (mass < mass[..., -1:] * rng.random((*mass.shape[:2], 1))).sum(axis=-1)
                if fixed is not None:
                    state[fixed] = start.T[fixed]
        return state.T

    def fit(self, data: np.ndarray, rng: np.random.Generator, progress: bool = False) -> np.ndarray:
        """Gradient ascent on the likelihood, with the reference parameters two steps behind.

        The step shrinks as edges are added, so that the importance weights stay even. A slight decay keeps clusters
        that were never seen finite.
        """
        path, step = [np.zeros(self.shape)] * (TRAIL + 1), STEP_SIZE / max(len(self.edges), 25) ** 0.5
        draws = np.nan_to_num(rng.choice(data, REFERENCE_DRAWS), nan=self.values // 2).astype(int)
        with progress_bar("Fitting the field", STEPS, progress) as advance:
            for _ in range(STEPS):
                reference, theta = path[0], path[-1]
                draws = self.gibbs(reference, draws, SWEEPS_PER_STEP, rng)
                path = [*path[1:], theta + step * (self.gradient(theta, reference, draws, data) - DECAY * theta)]
                advance()
        return path[-1]

    def most_probable(self, theta: np.ndarray, anchors: dict[int, int], seconds: int) -> tuple[np.ndarray, float]:
        """The best assignment that toulbar2 finds, and how much more log probability one could have.

        `seconds` buys backtracks at a fixed rate; no clock is read. They come after the 1,000 that toulbar2 spends on
        a first assignment.
        """
        if seconds < 1:
            raise BayeseloError(f"--time-limit must be at least 1, not {seconds}.")
        # Virtual arc consistency at every depth gives tighter bounds here, and better first assignments.
        solver = require_solver().CFN(resolution=DIGITS, vac=self.nodes + 1)
        solver.Option.FullEAC, solver.Option.VACthreshold, solver.Option.useRASPS = True, True, 1
        solver.Option.backtrackLimit = round(BACKTRACKS_PER_SECOND * seconds)
        domains = [[anchors[node]] if node in anchors else list(range(self.values)) for node in range(self.nodes)]
        for node, domain in enumerate(domains):
            solver.AddVariable(f"county{node}", [f"v{value}" for value in domain])
        for (one, other), table in zip(self.edges.tolist(), self.long_form(theta), strict=True):
            solver.AddFunction(
                [one, other], (table.max() - table[np.ix_(domains[one], domains[other])]).ravel().tolist()
            )
        found = solver.Solve()
        if found is None:
            raise BayeseloError(f"The solver found no assignment within --time-limit {seconds}. Raise it.")
        best = np.array([domain[index] for domain, index in zip(domains, found[0], strict=True)])
        return best, found[1] - solver.GetDDualBound() if solver.Option.limited else 0.0

    def middle_of_ties(self, best: np.ndarray, fixed: np.ndarray) -> np.ndarray:
        """Halfway between the lowest and the highest assignment that keep every edge in the cluster that `best` has.

        All of those are equally probable, and the solver would return a low one. The clusters bound each difference,
        so the extremes are shortest paths from and to a further node, which stands for the value 0.
        """
        (one, other), zero = self.edges.T, self.nodes
        cluster, ends = np.digitize(best[one] - best[other], self.cuts), np.array([-np.inf, *self.cuts, np.inf])
        most = np.full((self.nodes + 1,) * 2, np.inf)  # of x_row − x_column
        most[one, other], most[other, one] = ends[cluster + 1] - 1, -ends[cluster]
        most[:zero, zero], most[zero, :zero] = self.values - 1, 0
        most[fixed, zero], most[zero, fixed] = best[fixed], -best[fixed]
        for via in range(len(most)):
            most = np.minimum(most, most[:, [via]] + most[via])
        return (most[:zero, zero] - most[zero, :zero]) / 2
