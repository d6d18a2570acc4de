"""The time of an update from a random tenth of the counties, against elex-model's. The two take turns.

    python benchmarks/night_speed.py PYTHON

PYTHON is as in night.py.
"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from elex import run_peer
from measure import BAYESELO, measure
from night_truth import EVES, eve_forecast, results_of

import bayeselo as be
from bayeselo.data.counties import load_counties

rows = []
for cycle in (2012, 2016, 2020):
    night, counties = be.ElectionNight(eve_forecast(cycle)), load_counties(cycle)
    for seed in (11, 12, 13):
        returns = results_of(cycle).sample(frac=0.1, random_state=seed)[["dem", "rep"]].assign(reporting=1)
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "returns.csv"
            returns.to_csv(file)
            night.update(file)
            peer, start = run_peer(sys.argv[1], counties, returns, timed=True), time.perf_counter()
            updated = night.update(file)
            updated.contests, updated.counties, updated.summary()  # noqa: B018 (they are computed when first wanted)
            row = {"update": time.perf_counter() - start, "elex update": peer.update_seconds}
            command = [*BAYESELO, "night", EVES / str(cycle), "--returns", file, "--out"]
            row["command"], row["GB"] = measure([*command, Path(scratch) / "plain", "--no-report"])
            row["with the page"] = measure([*command, Path(scratch) / "page"])[0]
            rows.append(row | {"elex command": peer.seconds})
table = (
    pd.DataFrame(rows).eval("update_ratio = update / `elex update`").eval("command_ratio = command / `elex command`")
)
print(table.agg(["median", "min", "max"]).round(2).T)
