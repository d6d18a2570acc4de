"""Scores of a forecast against the result, over the 50 states and DC."""

import numpy as np
from scipy import stats

LEVELS = (50, 80, 95)
BATTLEGROUND = 0.04  # how near the nation's a state's share was, at the election before
CLIP = 0.001  # as in the published log losses


def winner_scores(chance: np.ndarray, result: np.ndarray, electors: np.ndarray) -> dict[str, float]:
    won = result > 0.5
    squared, clipped = (chance - won) ** 2, np.clip(chance, CLIP, 1 - CLIP)
    return {
        "brier": squared.mean(),
        "brier_electors": np.average(squared, weights=electors),
        "log_loss": -np.log(np.where(won, clipped, 1 - clipped)).mean(),
    }


def battlegrounds(last_shares: np.ndarray, last_national: float) -> np.ndarray:
    """Known beforehand. Choosing them by the result would reward shrinking towards even."""
    return np.abs(last_shares - last_national) <= BATTLEGROUND


def national_scores(draws: np.ndarray, result: float, p_dem: float, dem_won: bool) -> dict[str, float]:
    """Of the national share, in points, and of the winner of the Electoral College."""
    return {
        "national_miss": 100 * (draws.mean() - result),
        "national_error": 100 * abs(draws.mean() - result),
        "national_crps": 100 * crps(draws[:, None], np.array([result]))[0],
        "brier_winner": (p_dem - dem_won) ** 2,
    }


def crps(draws: np.ndarray, result: np.ndarray) -> np.ndarray:
    """E|X − y| − ½ E|X − X′| for each column of (draw, state)."""
    count = len(draws)
    half_spread = (2 * np.arange(count) - count + 1) @ np.sort(draws, axis=0) / count**2
    return np.abs(draws - result).mean(axis=0) - half_spread


def distances(shares: np.ndarray, result: np.ndarray) -> dict[str, float]:
    """In points of the Democratic two-party share."""
    return {
        "rmse": 100 * np.sqrt(((shares.mean(axis=0) - result) ** 2).mean()),
        "crps": 100 * crps(shares, result).mean(),
    }


def share_scores(shares: np.ndarray, result: np.ndarray) -> dict[str, float]:
    """A forecast without spread has no joint score and no coverage."""
    draws, actual = 100 * shares, 100 * result
    miss = draws.mean(axis=0) - actual
    scores = distances(shares, result) | {"bias": miss.mean()}
    if np.ptp(draws, axis=0).all():
        # The Dawid–Sebastiani score: proper, and it rewards getting the correlations right.
        scores["joint"] = stats.multivariate_normal(cov=np.cov(draws.T)).logpdf(miss)
        rank = (draws < actual).mean(axis=0)
        scores |= {f"coverage_{level}": (np.abs(rank - 0.5) <= level / 200).mean() for level in LEVELS}
    return scores
