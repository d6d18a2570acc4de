"""Equal-tailed credible intervals."""

import numpy as np

from bayeselo.errors import BayeseloError


def require_level(interval: float) -> None:
    if not 0 < interval < 1:
        raise BayeseloError(f"The interval's level is between 0 and 1, such as 0.9, not {interval}.")


def equal_tails(draws: np.ndarray, interval: float) -> np.ndarray:
    """The low and high ends, over the first axis."""
    return np.quantile(draws, [(1 - interval) / 2, (1 + interval) / 2], axis=0)
