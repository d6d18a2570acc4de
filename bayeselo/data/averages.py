"""A plain average of the polls, with no model in it."""

import numpy as np
import pandas as pd

from bayeselo.data.sampling import two_party_share

WINDOW, APART = 28, 1_000_000  # days


def plain_averages(polls: pd.DataFrame) -> pd.DataFrame:
    """A row for each `place` and each `date` on which one of its polls ended, with the average that then stood.

    `share` is the unweighted mean two-party share of the `polls` that ended in the 28 days up to that date. Polls
    of a candidate who is not the nominee are left out. A survey of several possible match-ups counts as their mean.
    """
    polls = polls[~polls["other_matchup"]] if "other_matchup" in polls else polls
    polls = polls.sort_values(["state", "end_date"])
    # All places on one axis of time, too far apart for a window to span two.
    times = APART * pd.factorize(polls["state"])[0] + polls["end_date"].to_numpy("M8[D]").astype(int)
    shares = two_party_share(polls)
    totals = np.append(0, polls.get("matchups_share", shares).fillna(shares).cumsum())
    first, after = (np.searchsorted(times, np.unique(times) - back, "right") for back in (WINDOW, 0))
    days = polls.iloc[after - 1][["state", "end_date"]].set_axis(["place", "date"], axis=1).reset_index(drop=True)
    return days.assign(share=(totals[after] - totals[first]) / (after - first), polls=after - first)
