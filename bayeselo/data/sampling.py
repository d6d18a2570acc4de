"""A poll as games: each respondent who chose one of the two parties is one. What they show of the gap, and how well."""

import numpy as np
import pandas as pd

from bayeselo.scale import ELO_PER_LOGIT, observed_gap, share_slope

LUCK = 2.5  # standard errors
MOST_GAMES = 5000  # beyond this, a poll's error is in whom it reaches and not in how many


def two_party_share(polls: pd.DataFrame) -> pd.Series:
    return polls["dem"] / (polls["dem"] + polls["rep"])


def games(polls: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each poll's Democratic and two-party respondents."""
    dem, rep = ((polls["sample_size"] * polls[party] / 100).round().to_numpy(int) for party in ("dem", "rep"))
    return dem, dem + rep


def gaps_and_variances(polls: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The variance is the binomial's, c² / (n p (1 − p)) with c = 400 / ln 10, at the median share p of the place.

    At a poll's own share, its weight would depend on its luck, and a lopsided contest would be pulled towards even.
    But p stays within LUCK of the poll's own share, as firms can differ by more than luck.
    """
    dem, total = games(polls)
    gap, own_variance = observed_gap(dem, total)
    by_place = pd.Series(np.abs(gap)).groupby(polls["state"].to_numpy())
    usual = by_place.transform("quantile", 0.5, interpolation="lower").to_numpy()  # of two, the nearer to even
    usual = usual.clip(np.abs(gap) - LUCK * own_variance**0.5, np.abs(gap) + LUCK * own_variance**0.5)
    return gap, ELO_PER_LOGIT / (total.clip(1, MOST_GAMES) * share_slope(usual.clip(max=800)))
