"""The three county models on election eve, each trained on earlier elections only."""

import time

import bayeselo as be
from bayeselo.data.counties import public_results

print("| State | Cycle | Model | County error | 90% cover | State share | Actual | Seconds |\n" + "|---" * 8 + "|")
for cycle in (2008, 2012):
    eve = be.MRF().fit(be.load_race(cycle)).forecast()
    for state in ("CO", "OH", "WI", "NV"):
        for model in ("regression", "field", "bayes"):
            start = time.perf_counter()
            result = be.forecast_counties(cycle, state, model, forecast=eve if model == "bayes" else None)
            seconds, table = time.perf_counter() - start, result.counties
            votes = public_results().query("cycle == @cycle").set_index("fips").loc[table.index, ["dem", "rep"]]
            actual = votes["dem"] / votes.sum(axis=1)
            print(
                f"| {state} | {cycle} | {model} | {100 * (table['share'] - actual).abs().mean():.2f} | "
                f"{actual.between(table['share_lo'], table['share_hi']).mean():.0%} | "
                f"{100 * result.states['share'].iloc[0]:.2f} | {100 * votes['dem'].sum() / votes.sum().sum():.2f} | "
                f"{seconds:.0f} |" + "".join(f" {note}" for note in result.notes if "stopped" in note),
                flush=True,
            )
