"""Bringing a forecast that was saved in format 1 up to format 2."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import xarray as xr

from bayeselo.college.metadata import Json
from bayeselo.college.parts import groups_of
from bayeselo.data.electoral_college import electoral_college
from bayeselo.data.history import election_day, packaged_history

WITNESSED = ("cycle", "as_of", "candidates", "polls", "model", "seed", "given", "input_hashes")


def migrate(tree: xr.DataTree, folder: Path) -> xr.DataTree:
    """Format 1 was always the Electoral College, and did not declare its kind."""
    about, groups = json.loads(tree.attrs["about"]), groups_of(tree)
    _check_text(about, groups, folder)
    map = electoral_college(about["cycle"], packaged_history())
    draws, coins = groups["predictions"], "dem_wins" in groups["predictions"]
    if coins:  # it had NaN for the nation
        national = draws["dem_share"].sel(contest=map.units).to_numpy() @ map.weights[-1]
        groups["predictions"] = draws.assign(national_share=(draws["dem_ev"].dims, national))
    if "ratings" in groups:
        groups["ratings"] = groups["ratings"].rename(sample="draw").expand_dims(chain=[0])
    if "posterior_predictive" in groups:
        groups["posterior_predictive"].attrs["replicates"] = "ordinary"
    if "counties" in groups:
        about["county_interval"] = float(tree.attrs["interval"])
    migrated = xr.DataTree.from_dict(groups)
    migrated.attrs = {
        "kind": "coins" if coins else "shares",
        "interval": tree.attrs["interval"],
        "metadata": json.dumps({"cautions": [], "inputs": {}, "version": "0.1.0", **about}),
        "map": json.dumps(asdict(map)),
    }
    return migrated


def _check_text(about: Json, groups: dict[str, xr.Dataset], folder: Path) -> None:
    """Its text had no checksum. So set it against the rest of the file, and against the summary saved beside it."""
    last_day = election_day(about["cycle"])
    ends_on = groups["ratings"]["date"].to_numpy()[-1] if "ratings" in groups else last_day
    if ends_on != last_day or not pd.Timestamp(about["cycle"] - 3, 1, 1) <= pd.Timestamp(about["as_of"]) <= last_day:
        raise ValueError("its dates are not of its cycle")
    summary: Json = {}
    with suppress(OSError, ValueError, TypeError):
        summary = dict(json.loads((folder / "summary.json").read_bytes()))
    same_draws = summary.get("diagnostics") == about["diagnostics"] and about["diagnostics"]["r_hat_max"] is not None
    same_draws &= summary.get("p_given") == about.get("p_given")
    same_draws &= summary.get("counties_reporting") == about.get("counties_reporting")
    if same_draws and any(summary.get(name) != about.get(name) for name in WITNESSED):
        raise ValueError("it disagrees with summary.json")
