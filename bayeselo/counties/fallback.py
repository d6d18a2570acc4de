"""Weighing each county's last good count: where a screen sets a count aside, an earlier one is used."""

import numpy as np
import pandas as pd

from bayeselo.counties.evidence import Evidence, Weigher
from bayeselo.counties.screening import screen_turnout
from bayeselo.data.feed_rows import SET_ASIDE
from bayeselo.data.returns import Returns
from bayeselo.scale import observed_gap

MAX_ROUNDS = 4


def weigh_last_good_counts(weigher: Weigher, returns: Returns) -> tuple[Evidence, Returns]:
    """Return the evidence, and `returns` with the reason for each count that it leaves out."""
    returns = returns.reject_counts(_screen_all_turnouts(weigher, returns.counts))
    for _ in range(MAX_ROUNDS):
        evidence = weigher.weigh(returns.counties)
        rejected = evidence.flagged[evidence.flagged["action"] == SET_ASIDE].set_index("fips")
        if rejected.empty:
            break
        returns = returns.reject_counts(_find_similar_counts(returns, rejected["reason"], weigher, evidence))
        if not returns.counties.index.isin(rejected.index).any():
            break
    return evidence, returns


def _screen_all_turnouts(weigher: Weigher, counts: pd.DataFrame) -> pd.Series:
    """Return why each count cannot be used, by `count_index`, for those that no model is needed to judge."""
    counts = counts[counts["problem"].isna()]
    is_known = counts["fips"].isin(weigher.turnout.usual.index)
    unknown = pd.Series("the file has both Connecticut's counties and its planning regions", counts.index[~is_known])
    counts = counts[is_known]
    usual = counts["fips"].map(weigher.turnout.usual).astype(float)
    highest = counts["fips"].map(weigher.turnout.highest).astype(float)
    flagged = screen_turnout(counts, usual, highest)[1].set_index("fips")  # its index is here the count_index
    return pd.concat([unknown, flagged.loc[flagged["action"] == SET_ASIDE, "reason"]])


def _find_similar_counts(returns: Returns, reasons: pd.Series, weigher: Weigher, evidence: Evidence) -> pd.Series:
    """Return the `reasons`, by `count_index`, for the rejected counts and for earlier ones with the same fault.

    Those are the counts whose gap is nearer to the rejected one than to the county's predicted gap.
    """
    counts = returns.counts[returns.counts["fips"].isin(reasons.index)]
    gaps = observed_gap(counts["dem"], counts["dem"] + counts["rep"])[0]
    rejected_indexes = counts["fips"].map(returns.counties["count_index"])
    rejected_gaps = gaps[rejected_indexes].to_numpy()
    predicted_gaps = evidence.likely[weigher.model.state.index.get_indexer(counts["fips"])]
    is_similar = np.abs(gaps - rejected_gaps) <= np.abs(gaps - predicted_gaps)
    return counts.loc[is_similar & (counts.index <= rejected_indexes), "fips"].map(reasons)
