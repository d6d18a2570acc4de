"""A fit's bulkiest draws, rounded far below their own spread so that a saved file holds them as short integers."""

import numpy as np
import xarray as xr

from bayeselo.college.tally import SAMPLE

BULKY = 10_000  # values
SHORT = np.iinfo(np.int16)
# Steps to a standard deviation, for all but the steadiest few of a variable's coordinates.
STEPS, FEWEST_STEPS, STEADIEST = 8, 2.5, 0.02


def packed(group: xr.Dataset) -> xr.Dataset:
    """Single-precision draws alone are rounded, and only if 16 bits are enough."""
    bulky = {name: each for name, each in group.items() if each.dtype == np.float32 and each.size >= BULKY}
    return group.assign({name: _rounded(each.variable) for name, each in bulky.items() if each.dims[:2] == SAMPLE})


def _rounded(draws: xr.Variable) -> xr.Variable:
    values = draws.to_numpy()
    spread = np.quantile(values[0, :200].std(axis=0), STEADIEST)
    if not spread > 0:
        return draws
    low, high = values.min(), values.max()
    finest = (high - low) / (2 * SHORT.max - 4)
    step = np.float32(2 ** max(np.floor(np.log2(spread / STEPS)), np.ceil(np.log2(finest))))
    if not step <= spread / FEWEST_STEPS:
        return draws
    centre = step * np.round((low + high) / 2 / step)
    # A power of two, so that unpacking gives these very numbers.
    encoding = {"dtype": "int16", "scale_factor": step, "add_offset": centre, "_FillValue": SHORT.min}
    return xr.Variable(draws.dims, np.round(values / step) * step, draws.attrs, encoding)
