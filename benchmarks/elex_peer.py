"""One election-night update by the Washington Post's elex-model. `elex.py` runs this, with no network.

By default that package contacts AWS and uploads its results, so this refuses to run where there is a network.
"""

import os
import socket
import sys
import time
from pathlib import Path

if [name for _, name in socket.if_nameindex() if name != "lo"] or os.environ.get("APP_ENV") != "local":
    sys.exit("Run this through elex.py, which gives it a network namespace of its own.")

import pandas as pd  # noqa: E402
from elexmodel.client import ModelClient  # noqa: E402

folder, election = Path(sys.argv[1]), "2020-11-03_USA_G"


def update():
    baseline, current = (
        pd.read_csv(folder / name, dtype={"geographic_unit_fips": str, "county_fips": str})
        for name in ("baseline.csv", "current.csv")
    )
    features = [name for name in baseline if name.startswith("x_")]
    office = {
        "office": "P",
        "states": sorted(set(baseline["postal_code"])),
        "geographic_unit_types": ["county"],
        "historical_election": [],
        "features": features,
        "aggregates": ["postal_code", "county_classification", "unit"],
        "fixed_effect": ["postal_code", "county_classification"],
    }
    return ModelClient().get_estimates(
        current,
        election,
        "P",
        ["margin"],
        prediction_intervals=[0.9],
        percent_reporting_threshold=int(sys.argv[2]),
        raw_config={election: [office]},
        preprocessed_data=baseline,
        pi_method="bootstrap",
        features=["baseline_normalized_margin", *features],
        aggregates=["postal_code", "unit"],
        save_output=[],
    )


estimates = update()
estimates["unit_data"].to_csv(folder / "units.csv", index=False)
estimates["state_data"].to_csv(folder / "states.csv", index=False)
if "again" in sys.argv[3:]:
    start = time.perf_counter()
    update()
    (folder / "seconds").write_text(str(time.perf_counter() - start))
