"""Names for arrays in annotations, where `Float[Array, "observation node"]` gives a shape."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int

if TYPE_CHECKING:
    from pytensor.tensor import TensorVariable

Array = np.ndarray
# A term is written once, for the collapsed sampler's numbers and for PyMC's variables.
type Tensor = np.ndarray | TensorVariable
type Values = Mapping[str, float | Tensor]  # each scale's value, by name

__all__ = ["Array", "Bool", "Float", "Int", "Tensor", "Values"]
