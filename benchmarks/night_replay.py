"""The real part counts of 2024, hour by hour: bayeselo, the raw count, and elex-model.

    python benchmarks/night_replay.py SNAPSHOTS [PYTHON]

SNAPSHOTS has time, fips, dem, rep and reporting. Each state is scored with spreads learned from the other states alone.
PYTHON is as in night.py.
"""

import sys

import pandas as pd
from elex import run_peer
from night_truth import covered, eve_forecast, results_of, state_shares

import bayeselo as be
from bayeselo.counties.spreads import learn_spreads
from bayeselo.data.counties import STATE_OF_FIPS, load_counties

HOURS = pd.date_range("2024-11-05 22:00", periods=8, freq="h", tz="America/New_York")
MOMENTS = [*HOURS, HOURS[-1] + pd.Timedelta(hours=7)]
FINISHED = 0.95  # the least that this feed shows for a finished county

snapshots = pd.read_csv(sys.argv[1], dtype={"fips": str}, parse_dates=["time"])
actual, counties, eve = results_of(2024), load_counties(2024), eve_forecast(2024)
state_of, truth = snapshots["fips"].str[:2].map(STATE_OF_FIPS), state_shares(actual)
returns = {
    moment: snapshots[snapshots["time"] <= moment].groupby("fips")[["dem", "rep", "reporting"]].last()
    for moment in MOMENTS
}
print(learn_spreads(snapshots, actual))


def scores(estimates, shares):
    return {
        "error": 100 * (estimates["share"] - shares).dropna().abs(),
        "cover": covered(estimates, shares) * 1.0,
        "width": 100 * (estimates["share_hi"] - estimates["share_lo"])[shares.index],
    }


found, by_county = [], []
for state in state_of.unique():
    night = be.ElectionNight(eve, spreads=learn_spreads(snapshots[state_of != state], actual))
    for moment, so_far in returns.items():
        if state in state_shares(so_far):
            ours = night.update(so_far)
            found.append(pd.DataFrame(scores(ours.contests, truth[[state]])).assign(time=moment, model="bayeselo"))
            mine = actual["share"][counties.table["state"] == state]
            by_county.append(pd.DataFrame(scores(ours.counties, mine)).assign(time=moment))
for moment, so_far in returns.items():
    raw = state_shares(so_far)
    found.append(pd.DataFrame({"error": 100 * (raw - truth).dropna().abs(), "time": moment, "model": "raw count"}))
    if sys.argv[2:]:
        theirs = run_peer(sys.argv[2], counties, so_far, round(100 * FINISHED)).states
        found.append(pd.DataFrame(scores(theirs, truth[raw.index])).assign(time=moment, model="elex-model"))

table = pd.concat(found).rename_axis("state").reset_index()
hourly = table.pivot_table(["error", "cover", "width"], "time", "model")
hourly["states", ""] = table.groupby("time")["state"].nunique()
print(hourly.round(2).to_string())
print(table.groupby("model")[["error", "cover", "width"]].mean().round(3))
print(table.pivot_table(["error", "cover"], "state", "model").round(2).to_string())
print("Counties:", pd.concat(by_county).groupby("time").mean().round(2), sep="\n")

# The allowance for late votes: the same feed, with every finished county said to be complete.
last = returns[MOMENTS[-1]]
ours = be.election_night(eve, last.assign(reporting=last["reporting"].mask(last["reporting"] >= FINISHED, 1)))
finished = actual["share"][last.index[last["reporting"] >= FINISHED]]
print("Said to be complete: counties", covered(ours.counties, finished).mean().round(2))
print(pd.DataFrame(scores(ours.contests, truth[state_of.unique()])).round(2))
