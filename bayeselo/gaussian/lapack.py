"""SciPy's LAPACK, called so that other threads run meanwhile, which `scipy.linalg` does not let them.

A symmetric matrix is held in its upper triangle, and so is its Cholesky factor U, with A = Uᵀ U. Matrices are changed
in place, and may be a corner of a larger array. Fortran sees the transpose of a row-major array, hence each "L".
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np

from bayeselo.gaussian.arrays import Array, Float

type Square = Float[Array, "x x"]


def factorise(matrix: Square) -> None:
    """A becomes U."""
    _lapack("dpotrf", matrix)


def invert(factor: Square) -> None:
    """U becomes A⁻¹."""
    _lapack("dpotri", factor)


def solve(factor: Square, right: Float[Array, "... x"], transposed: bool = False) -> Float[Array, "... x"]:
    """U⁻¹ b, or U⁻ᵀ b, for b or each of its rows."""
    solved, form = np.array(right, dtype=float, order="C"), b"N" if transposed else b"T"
    if solved.ndim == 1:
        _call("blas", "dtrsv", b"L", form, b"N", len(factor), *_matrix(factor), solved, 1)
    elif len(solved):
        _call(
            "blas", "dtrsm", b"L", b"L", form, b"N", len(factor), len(solved), 1.0, *_matrix(factor), *_matrix(solved)
        )
    return solved


def add_cross_products(matrix: Square, one: Float[Array, "row x"], other: Float[Array, "row x"]) -> None:
    """A += Bᵀ C + Cᵀ B."""
    if len(one):
        sizes = len(matrix), len(one)
        _call("blas", "dsyr2k", b"L", b"N", *sizes, 1.0, *_matrix(one), *_matrix(other), 1.0, *_matrix(matrix))


def subtract_products(matrix: Square, rows: Float[Array, "row x"]) -> None:
    """A −= Bᵀ B."""
    if len(rows):
        _call("blas", "dsyrk", b"L", b"N", len(matrix), len(rows), -1.0, *_matrix(rows), 1.0, *_matrix(matrix))


def times_symmetric(rows: Float[Array, "row x"], matrix: Square) -> Float[Array, "row x"]:
    """B A."""
    product, sizes = np.empty(rows.shape), (len(matrix), len(rows))
    if len(rows):
        _call("blas", "dsymm", b"L", b"L", *sizes, 1.0, *_matrix(matrix), *_matrix(rows), 0.0, *_matrix(product))
    return product


def inverse_of(factor: Square) -> Square:
    """Both triangles of A⁻¹, in a new array."""
    upper = factor * _upper_ones(len(factor))
    invert(upper)
    whole = upper + upper.T
    np.fill_diagonal(whole, upper.diagonal())
    return whole


def log_determinant(factor: Square) -> float:
    """Of A."""
    return 2 * float(np.log(factor.diagonal()).sum())


@cache
def _upper_ones(size: int) -> Square:
    return np.triu(np.ones((size, size)))


def _lapack(name: str, matrix: Square) -> None:
    failed = np.zeros(1, dtype=np.intc)
    _call("lapack", name, b"L", len(matrix), *_matrix(matrix), failed)
    if failed[0]:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")


def _matrix(array: Float[Array, "row column"]) -> tuple[Array, int]:
    """With its leading dimension."""
    if array.dtype != float or (array.shape[1] > 1 and array.strides[1] != array.itemsize):
        raise TypeError("LAPACK needs rows of adjacent floats.")
    return array, max(array.strides[0] // array.itemsize, array.shape[1])


def _call(library: str, name: str, *arguments: Array | bytes | float) -> None:
    pointers = [each.ctypes.data if isinstance(each, Array) else _reference(each) for each in arguments]
    _routine(library, name, len(arguments))(*pointers)


def _reference(value: bytes | float) -> object:
    if isinstance(value, bytes):
        return value
    return ctypes.byref(ctypes.c_double(value) if isinstance(value, float) else ctypes.c_int(value))


@cache
def _routine(library: str, name: str, count: int) -> Callable[..., None]:
    from numba.extending import get_cython_function_address

    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)(address)
