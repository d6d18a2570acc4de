"""The likelihood's inner loops, which Numba compiles on first use. Sparse rows are (starts, columns, data), as in CSR.

Of a symmetric matrix, only the upper triangle is read or written.
"""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np

from bayeselo.gaussian.arrays import Array


def compiled[Result](loop: Callable[..., Result]) -> Callable[..., Result]:
    jit = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"contract"})
    try:
        return jit(cache=True)(loop)
    except RuntimeError:  # there is no folder that we may write to
        return jit()(loop)


@compiled
def sum_groups(
    starts: Array, data: Array, groups: Array, slots: Array, prior: Array, weights: Array, coefficients: Array
) -> float:
    """Fill in each level's rows, weights and coefficients, as `grouped` defines them, and return log |R W|.

    `groups` has each observation's row at each level, `slots` where each of its entries goes in that row, and `prior`
    the variance of each row's effect. The first row of `weights` is W, and the rest of the outputs start at zero.
    """
    levels, count = groups.shape
    log_determinant = 0.0
    for level in range(levels):
        weight, group, slot = weights[level], groups[level], slots[level]
        for row in range(count):
            coefficients[group[row]] += weight[row]
            for entry in range(starts[row], starts[row + 1]):
                data[slot[entry]] += weight[row] * data[entry]
        for row in range(count):
            weights[level + 1, row] = weight[row] / (1 + prior[group[row]] * coefficients[group[row]])
    for row in range(count, len(coefficients)):
        growth = 1 + prior[row] * coefficients[row]
        log_determinant += np.log(growth)
        coefficients[row] = -prior[row] / growth
    return log_determinant


@compiled
def add_outer_products(matrix: Array, starts: Array, columns: Array, data: Array, rows: Array, weights: Array) -> None:
    """matrix += Σ_r weights[r] · s_rᵀ s_r, over some of the rows s_r."""
    for row in rows:
        end = starts[row + 1]
        for one in range(starts[row], end):
            target, factor = matrix[columns[one]], weights[row] * data[one]
            for other in range(one, end):
                target[columns[np.uint64(other)]] += factor * data[np.uint64(other)]


@compiled
def times_on_pattern(matrix: Array, starts: Array, columns: Array, data: Array, rows: Array, product: Array) -> None:
    """Add s_r · matrix to `product`, for some of the rows s_r, at those columns alone where s_r has an entry."""
    for row in rows:
        end = starts[row + 1]
        for one in range(starts[row], end):
            source, value = matrix[columns[one]], data[one]
            total = source[columns[one]] * value
            for other in range(one + 1, end):
                cell = source[columns[np.uint64(other)]]
                total += cell * data[np.uint64(other)]
                product[np.uint64(other)] += cell * value
            product[one] += total


@compiled
def row_dots(starts: Array, data: Array, other: Array, positions: Array) -> Array:
    """For each row, Σ data[e] · other[positions[e]] over its entries e."""
    dots = np.empty(len(starts) - 1)
    for row in range(len(dots)):
        total = 0.0
        for entry in range(starts[row], starts[row + 1]):
            total += data[entry] * other[positions[entry]]
        dots[row] = total
    return dots


@compiled
def add_kronecker(matrix: Array, start: int, outer: Array, inner: Array) -> None:
    """Add outer ⊗ inner to the block on the diagonal that begins at `start`. Both are symmetric."""
    size = len(inner)
    for one in range(len(outer)):
        for other in range(one, len(outer)):
            if outer[one, other]:
                for row in range(size):
                    target = matrix[start + one * size + row, start + other * size :]
                    for column in range(size):
                        target[column] += outer[one, other] * inner[row, column]
