"""How far one small county's true result, alone, moves the national chance.

    python benchmarks/night_influence.py [COUNT]

The counties of under 10,000 votes are ranked by a linear estimate of that, and the first COUNT (60) are run in full.
A COUNT of 2000 runs them all, which takes a quarter of an hour for each cycle.
"""

import sys

import numpy as np
import pandas as pd
from night_truth import eve_forecast, results_of

import bayeselo as be
from bayeselo.counties.conditional import tail_variance
from bayeselo.counties.evidence import FIRST_SD, SMALL_COUNTY
from bayeselo.scale import to_gap


def estimated_moves(eve, shares):
    """The regression of winning on each county's gap, in the county forecast's draws, times its surprise."""
    divided = be.forecast_counties(eve.metadata.cycle, forecast=eve)
    gaps = pd.DataFrame(to_gap(divided.draws), columns=divided.counties.index)[shares.index]
    electors = eve.contests["electors"].groupby(eve.map.whole_of).sum()[divided.states.index]
    won = (divided.state_draws > 0.5) @ electors >= eve.map.majority
    surprise, sd = to_gap(shares) - gaps.mean(), gaps.std()
    covariance = (won - won.mean()) @ gaps / len(won)
    return 100 * covariance * surprise / (sd**2 + tail_variance(surprise, sd) + FIRST_SD**2)


for cycle in (2016, 2020, 2024):
    eve, small = eve_forecast(cycle), results_of(cycle).query(f"votes < {SMALL_COUNTY}")
    night, before = be.ElectionNight(eve), eve.summary()["p_dem"]
    ranked = small.assign(estimate=estimated_moves(eve, small["share"])).sort_values("estimate", key=abs)
    tried = ranked.tail(int(sys.argv[1]) if sys.argv[1:] else 60)
    chances = [night.update(tried.loc[[fips], ["dem", "rep"]], "8 pm").count.at["US", "p_dem"] for fips in tried.index]
    tried = tried.assign(move=100 * (np.array(chances) - before))
    print(f"{cycle}, from {before:.1%}: {len(tried)} of {len(small):,} counties")
    print(f"The estimate misses their moves by at most {(tried['move'] - tried['estimate']).abs().max():.1f}")
    print(tried.sort_values("move", key=abs).tail(3)[["name", "votes", "estimate", "move"]].round(1), flush=True)
