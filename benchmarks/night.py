"""Election night on whole counties of past elections: bayeselo, a uniform swing in each state, and elex-model.

    python benchmarks/night.py [PYTHON]

PYTHON is the interpreter of a separate environment with elex-model. It is run under `unshare --net`, on Linux.
"""

import sys

import pandas as pd
from elex import run_peer
from night_truth import covered, eve_forecast, results_of, state_shares

import bayeselo as be
from bayeselo.data.counties import load_counties

CYCLES, SEEDS, SMALLEST = (2012, 2016, 2020, 2024), (11, 12, 13), (300, 1000, 2000)


def uniform_swing(counties, revealed):
    last = (counties.dem / counties.votes).iloc[-1]
    swings, state = revealed["share"] - last, counties.table["state"]
    return last + state.map(swings.groupby(state).mean()).fillna(swings.mean())


def score(night, counties, actual, revealed, peer):
    """On the counties that are not revealed, and the states that have any."""
    ours, rest = night.update(revealed[["dem", "rep"]]), actual["share"].drop(revealed.index)
    states = state_shares(actual)[counties.table["state"].reindex(rest.index).dropna().unique()]
    row = {
        "error": 100 * (ours.counties["share"] - rest).abs().mean(),
        "uniform swing": 100 * (uniform_swing(counties, revealed) - rest).abs().mean(),
        "county cover": covered(ours.counties, rest).mean(),
        "state error": 100 * (ours.contests["share"] - states).abs().mean(),
        "state cover": covered(ours.contests, states).mean(),
    }
    if peer:
        theirs = run_peer(peer, counties, revealed.assign(reporting=1))
        row["elex error"] = 100 * (theirs.counties - rest).abs().mean()
    return row


rows = {}
for cycle in CYCLES:
    actual, counties, night = results_of(cycle), load_counties(cycle), be.ElectionNight(eve_forecast(cycle))
    for seed in SEEDS:
        tenth = actual.sample(frac=0.1, random_state=seed)
        rows["random tenth", cycle, seed] = score(night, counties, actual, tenth, "".join(sys.argv[1:]))
    for count in SMALLEST:
        rows["smallest first", cycle, count] = score(night, counties, actual, actual.nsmallest(count, "votes"), "")
table = pd.DataFrame.from_dict(rows, orient="index")
print(table.round(2).to_string(), table.groupby(level=[0, 1]).mean().round(2).to_string(), sep="\n\n")
