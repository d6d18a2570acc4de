"""What the benchmarks of election night start from, and are scored on."""

from pathlib import Path

import bayeselo as be
from bayeselo.data.counties import STATE_OF_FIPS, public_results

EVES = Path("output/eves")


def eve_forecast(cycle):
    """mrf's on election eve. It is kept in output/eves: delete that after a change to the statewide models."""
    if not (EVES / str(cycle)).exists():
        be.MRF().fit(be.load_race(cycle), pointwise=False).forecast().save(EVES / str(cycle))
    return be.load_forecast(EVES / str(cycle))


def results_of(cycle):
    table = public_results().query("cycle == @cycle").set_index("fips").eval("votes = dem + rep")
    return table.query("votes > 0").eval("share = dem / votes")


def state_shares(counties):
    totals = counties.groupby(counties.index.str[:2].map(STATE_OF_FIPS))[["dem", "rep"]].sum()
    return totals["dem"] / totals.sum(axis=1)


def covered(estimates, shares):
    ends = estimates.reindex(shares.index).dropna(subset="share")
    return shares[ends.index].between(ends["share_lo"], ends["share_hi"])
