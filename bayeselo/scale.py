"""The Elo scale: a rating gap is 400·log10(D/R)."""

import math

import numpy as np

ELO_PER_LOGIT = 400 / math.log(10)
ELO_PER_POINT = ELO_PER_LOGIT / 25  # for one point of share, near 50%


def to_gap[Numbers: (float, np.ndarray)](share: Numbers) -> Numbers:
    """The rating gap of a Democratic two-party share between 0 and 1."""
    return ELO_PER_LOGIT * np.log(share / (1 - share))


def to_share[Numbers: (float, np.ndarray)](gap: Numbers) -> Numbers:
    """The Democratic two-party share, 1 / (1 + 10^(−gap/400))."""
    with np.errstate(over="ignore"):  # a hopeless gap gives 1 / ∞, which is right
        return 1 / (1 + np.exp(gap / -ELO_PER_LOGIT))


def share_slope(gap: np.ndarray) -> np.ndarray:
    """The change in share for one Elo point."""
    share = to_share(gap)
    return share * (1 - share) / ELO_PER_LOGIT


def observed_gap[Numbers: (float, np.ndarray)](dem: Numbers, total: Numbers) -> tuple[Numbers, Numbers]:
    """The gap and its sampling variance, when `dem` of `total` games go to the Democrat."""
    # Half a game to each side keeps a unanimous sample finite.
    wins, losses = dem + 0.5, total - dem + 0.5
    return ELO_PER_LOGIT * np.log(wins / losses), ELO_PER_LOGIT**2 * (1 / wins + 1 / losses)


def log_gap_per_game(dem: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Take this from the log chance of a count to get the log density of its gap."""
    return np.log(observed_gap(dem, total)[1] / ELO_PER_LOGIT)


def mean_gaps(weights: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """(..., place) gaps from (..., unit) gaps and (place, unit) weights. A mean of shares is not a mean of gaps."""
    places, mixed = gaps[..., weights.argmax(axis=1)].astype(float), (weights > 0).sum(axis=1) > 1
    places[..., mixed] = to_gap(to_share(gaps) @ weights[mixed].T)
    return places


def linearise(weights: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every place's gap, and its (place, unit) derivatives."""
    places = mean_gaps(weights, gaps)
    return places, weights * share_slope(gaps) / share_slope(places)[:, None]
