"""Running the Washington Post's elex-model on our returns, in an environment of its own and with no network."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import measure

ENV = {"PATH": os.environ["PATH"], "APP_ENV": "local", "AWS_EC2_METADATA_DISABLED": "true", "DATA_ENV": "dev"}
ENV |= {"MODEL_S3_BUCKET": "none", "MODEL_S3_PATH_ROOT": "none"}


class Estimate(NamedTuple):
    """Shares; and the seconds of the whole process, and of a later update within it."""

    counties: pd.Series
    states: pd.DataFrame
    seconds: float
    update_seconds: float


def run_peer(python, counties, returns, finished_at=100, timed=False):
    """With the same demographics as ours, and its bootstrap model, which is the one it has for margins.

    It learns from counties that are `finished_at` percent counted. If `timed`, a second process times an update.
    """
    keys = pd.DataFrame({"postal_code": counties.table["state"]}).rename_axis("geographic_unit_fips")
    dem, votes, people = counties.dem.iloc[-1], counties.votes.iloc[-1], counties.demographics()
    people = people.assign(size=np.log(votes + 1))
    kind = pd.cut(people["rural_pct"].fillna(50), [-1, 15, 60, 100], labels=["urban", "suburban", "rural"])
    baseline = keys.assign(baseline_dem=dem, baseline_gop=votes - dem, baseline_turnout=votes, county_fips=keys.index)
    baseline = baseline.assign(county_classification=kind).join(
        ((people - people.mean()) / people.std()).add_prefix("x_")
    )
    current = keys.assign(
        results_dem=returns["dem"],
        results_gop=returns["rep"],
        results_turnout=returns["dem"] + returns["rep"],
        percent_expected_vote=100 * returns["reporting"],
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        features = {name: 0 for name in baseline if name.startswith("x_")}
        baseline[votes > 0].fillna(features).to_csv(folder / "baseline.csv")
        current[votes > 0].fillna(0).to_csv(folder / "current.csv")
        command = ["unshare", "--net", python, Path(__file__).with_name("elex_peer.py"), folder, str(finished_at)]
        seconds, update_seconds = measure(command, ENV)[0], np.nan
        if timed:
            measure([*command, "again"], ENV)
            update_seconds = float((folder / "seconds").read_text())
        units = pd.read_csv(folder / "units.csv", dtype={"geographic_unit_fips": str}, index_col="geographic_unit_fips")
        states = pd.read_csv(folder / "states.csv", index_col="postal_code")
    states = 0.5 + states[["pred_margin", "lower_0.9_margin", "upper_0.9_margin"]] / 2
    shares = 0.5 + units["pred_margin"] / units["pred_turnout"] / 2
    return Estimate(shares, states.set_axis(["share", "share_lo", "share_hi"], axis=1), seconds, update_seconds)
