"""Making parts add up to their wholes."""

import numpy as np
from scipy import sparse

from bayeselo.gaussian.arrays import Array, Float
from bayeselo.scale import ELO_PER_LOGIT, to_gap, to_share


def match_totals(
    gaps: Float[Array, "part draw"],
    weights: Float[Array, "part draw"],
    member: sparse.csr_array,
    targets: Float[Array, "whole draw"],
) -> Float[Array, "part draw"]:
    """Shift each whole's gaps until its weighted mean share is its target, by Newton's method. Returns the shares."""
    total, wanted = member.T @ weights, to_gap(targets)
    for _ in range(20):
        shares = to_share(gaps)
        mean = member.T @ (weights * shares) / total
        miss = wanted - to_gap(mean)
        if np.abs(miss).max(initial=0) < 1e-6 * ELO_PER_LOGIT:
            break
        gaps = gaps + member @ (miss * mean * (1 - mean) / (member.T @ (weights * shares * (1 - shares)) / total))
    return shares
