"""Regression with nested group effects integrated out, so that thousands of groups cost no factorisation.

With noise precision W and nested one-hot designs G_l, finest first, the Sherman–Morrison formula gives
R⁻¹ = W − Σ_l V_l diag(c_l) V_lᵀ, where V_l is G_l with a weight on each row, and c_l is each effect's variance given
its group's residuals. So Zᵀ R⁻¹ Z is a weighted sum of outer products of sparse rows: those of Z, with weights W, and
those of each V_lᵀ Z, with weights −c_l.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bayeselo.gaussian import lapack, loops
from bayeselo.gaussian.arrays import Array, Float, Int

LONG_ROW = 0.15  # a group's row with this share of the columns goes faster through dense algebra


class GroupedDesign:
    """What does not depend on the scales: the pattern of Z's rows and, stacked below them, of each level's sums."""

    def __init__(self, design: sparse.csr_array, groups: Sequence[Int[Array, " observation"]]) -> None:
        design.sort_indices()
        (count, self.width), self.design = design.shape, design
        owners = np.repeat(np.arange(count), np.diff(design.indptr))
        firsts = np.cumsum([count, *(codes.max() + 1 for codes in groups)])
        rows = np.array([np.arange(count), *(first + codes for first, codes in zip(firsts, groups, strict=False))])
        cells, slots = np.unique(rows[:, owners] * self.width + design.indices, return_inverse=True)
        row, column = np.divmod(cells, self.width)
        # Unsigned, so that the loops need not check for negative indices.
        self.groups: Int[Array, "level observation"] = rows[1:].astype(np.uint32)
        self.slots: Int[Array, "level entry"] = slots.reshape(len(rows), -1)[1:].astype(np.uint32)
        self.starts, self.columns = np.searchsorted(row, np.arange(firsts[-1] + 1)), column.astype(np.uint32)
        self.entries, self.data = np.arange(len(cells), dtype=np.uint32), np.zeros(len(cells))
        self.data[: design.nnz] = design.data

        long = (np.diff(self.starts) > LONG_ROW * self.width) & (np.arange(firsts[-1]) >= count)
        self.short_rows, self.long_rows = np.flatnonzero(~long), np.flatnonzero(long)
        self.long_entries = np.flatnonzero(long[row])
        self.long_cells = ((long.cumsum() - 1)[row] * self.width + column)[self.long_entries]


class GroupedNoise:
    """The noise covariance R at one value of the scales, and its products with the design Z."""

    def __init__(
        self, grouped: GroupedDesign, variance: Float[Array, " observation"], group_sds: Sequence[Array]
    ) -> None:
        prior = np.concatenate([variance, *(sd**2 for sd in group_sds)])
        self.grouped, self.data, self.coefficients = grouped, grouped.data.copy(), np.zeros(len(prior))
        weights = np.empty((len(group_sds) + 1, len(variance)))
        self.coefficients[: len(variance)] = self.precision = weights[0] = 1 / variance
        self.log_determinant = float(np.log(variance).sum()) + loops.sum_groups(
            grouped.starts, self.data, grouped.groups, grouped.slots, prior, weights, self.coefficients
        )
        self.levels = list(zip(grouped.groups, weights, strict=False))  # each observation's row, and its entry in V

    def _sums(self, rows: Int[Array, " observation"], values: Float[Array, " observation"]) -> Float[Array, " row"]:
        return np.bincount(rows, values, len(self.coefficients))

    def solve(self, vector: Float[Array, " observation"]) -> Float[Array, " observation"]:
        """R⁻¹ v."""
        solved = self.precision * vector
        for rows, weight in self.levels:
            solved += weight * (self.coefficients * self._sums(rows, weight * vector)).take(rows)
        return solved

    def _long_rows(self) -> Float[Array, "long_row column"]:
        rows = np.zeros((len(self.grouped.long_rows), self.grouped.width))
        rows.ravel()[self.grouped.long_cells] = self.data[self.grouped.long_entries]
        return rows

    def add_gram(self, upper: Float[Array, "column column"]) -> None:
        """Add Zᵀ R⁻¹ Z."""
        grouped = self.grouped
        long = self._long_rows() * np.sqrt(-self.coefficients[grouped.long_rows, None])
        loops.add_outer_products(
            upper, grouped.starts, grouped.columns, self.data, grouped.short_rows, self.coefficients
        )
        lapack.subtract_products(upper, long)

    def marginal_precisions(self, covariance: Float[Array, "column column"]) -> Float[Array, " observation"]:
        """The diagonal of Cov(y)⁻¹ = R⁻¹ − (R⁻¹ Z) Σ (R⁻¹ Z)ᵀ, from the upper triangle of the posterior's Σ.

        R⁻¹ Z is too large to form. Its row i is w_i z_i + Σ_l a_li s_l, where s_l is the row of its group at level l.
        A group's row has entries wherever its members' do, so s_l Σ is needed at those entries alone.
        """
        grouped, count = self.grouped, len(self.precision)
        spread = np.zeros(len(self.data))  # each row times Σ
        spread[grouped.long_entries] = lapack.times_symmetric(self._long_rows(), covariance).take(grouped.long_cells)
        loops.times_on_pattern(covariance, grouped.starts, grouped.columns, self.data, grouped.short_rows, spread)

        own = loops.row_dots(grouped.starts, self.data, spread, grouped.entries)  # s Σ sᵀ
        factors = [weight * self.coefficients.take(rows) for rows, weight in self.levels]  # a
        precisions = self.precision - self.precision**2 * own[:count]
        for level, (rows, weight) in enumerate(self.levels):
            across = loops.row_dots(grouped.starts[: count + 1], self.data, spread, grouped.slots[level])  # z_i Σ s_lᵀ
            finer = self.precision * across
            for (finer_rows, finer_weight), factor in zip(self.levels[:level], factors, strict=False):
                finer += factor * self._sums(finer_rows, finer_weight * across).take(finer_rows)
            precisions += factors[level] * (weight - factors[level] * own.take(rows) - 2 * finer)
        return precisions

    def draw_effects(self, residual: Float[Array, " observation"], rng: np.random.Generator) -> Float[Array, " group"]:
        """The effects given the residuals, level after level. The coarsest are drawn first."""
        count = len(residual)
        variance = -self.coefficients[count:]
        effects = np.sqrt(variance) * rng.standard_normal(len(variance))
        for rows, weight in reversed(self.levels):
            effects += variance * self._sums(rows, weight * residual)[count:]
            residual = residual - effects.take(rows - count)
        return effects
