"""Which counts cannot be right, and which are used with a doubt."""

import numpy as np
import pandas as pd

from bayeselo.counties.swings import MOST_SWING
from bayeselo.data.feed_rows import SET_ASIDE, USED
from bayeselo.data.returns import flags
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.scale import observed_gap, to_share
from bayeselo.wording import counted, margin

# Of the turnout that a row implies, over the usual. Since 1984 a county's has been from 0.41 to 2.3 times its last.
POSSIBLE, LIKELY = (0.4, 2.5), (0.7, 1.5)
SLACK_VOTES, SLACK_REPORTING = 300, 0.005  # a tiny county can double, and a percent is rounded
# A surprise, in standard deviations, that is worth naming, that is wild, and that is ordinary.
NAMED, WILD, ORDINARY = 5, 6, 2
# Early on, little is predicted closely. A count that fits when swapped then needs fewer, if it is this many Elo off.
SUSPECT, SUSPECT_GAP = 3, 120


def screen_turnout(returns: pd.DataFrame, usual: pd.Series, highest: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The returns that are possible, and flags. Too few votes are judged by the usual, and too many by the highest.

    A `reporting` that is unlikely to be so high becomes unknown.
    """
    votes, reporting, usual = returns["dem"] + returns["rep"], returns["reporting"], usual[returns.index]
    least = (votes / (reporting.fillna(1) + SLACK_REPORTING) + SLACK_VOTES) / (highest[returns.index] + SLACK_VOTES)
    most = (votes / (reporting - SLACK_REPORTING).clip(lower=1e-12) + SLACK_VOTES) / (usual + SLACK_VOTES)
    impossible, short = (most < POSSIBLE[0]) | (least > POSSIBLE[1]), most < LIKELY[0]
    odd = short | (least > LIKELY[1])
    reasons = [
        f"it has {counted(count, 'vote')}{'' if np.isnan(fraction) else f' with {100 * fraction:.3g}% counted'}, "
        f"where about {expected:,.0f} are expected in all"
        + inferred
        * ", so how much is counted is inferred from turnout"
        for count, fraction, expected, inferred in zip(
            votes[odd], reporting[odd], usual[odd].round(-2).clip(lower=100), (short & ~impossible)[odd], strict=True
        )
    ]
    flagged = flags(returns[odd], reasons, np.where(impossible[odd], SET_ASIDE, USED))
    return returns.assign(reporting=reporting.mask(short))[~impossible], flagged


def screen_shares(
    returns: pd.DataFrame, surprise: Float[Array, " county"], sd: Float[Array, " county"]
) -> pd.DataFrame:
    """Flags, from how far each count's gap is from what the forecast and all the other counts predict for it."""
    votes = (returns["dem"] + returns["rep"]).to_numpy()
    gap = observed_gap(returns["dem"].to_numpy(), votes)[0]
    predicted, size = gap - surprise, np.abs(surprise)
    wild, suspect = size > WILD * sd, size > np.maximum(SUSPECT * sd, SUSPECT_GAP)
    swapped = (wild | suspect) & (np.abs(gap + predicted) < ORDINARY * sd)
    mistaken, named = swapped | (wild & (size > MOST_SWING)), swapped | (size > NAMED * sd)
    endings = np.select(
        [swapped, mistaken], [". Are its columns swapped?", ""], ". Its votes count, but say little of other places"
    )
    shares = returns["dem"].to_numpy() / votes
    reasons = [
        f"its lead is {margin(share)} in {counted(count, 'vote')}, where about {margin(expected)} is expected{ending}"
        for share, count, expected, ending in zip(
            shares[named], votes[named], to_share(predicted[named]), endings[named], strict=True
        )
    ]
    return flags(returns[named], reasons, np.where(mistaken[named], SET_ASIDE, USED))
