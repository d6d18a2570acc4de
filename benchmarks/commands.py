"""Every command as a whole process, and its Python call with the libraries already imported, by size of input.

    python benchmarks/commands.py [five] [2004] [august] [2016] [tenfold]

Five is the invented polls of 2028, and august those of 2020 to 15 August. Tenfold is the 2016 polls ten times over,
each copy with fresh sampling noise and firms of its own; only its forecast is timed. The returns are every county's
for 2016, and otherwise one county's. `track` and `diff` start from a day tracked a week before.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import BAYESELO, measure

import bayeselo as be
from bayeselo.data.counties import public_results

FIVE = Path(__file__).parent.parent / "data" / "example_polls_2028.csv"
DATES = {"five": "2027-01-01", "2004": "2004-11-01", "august": "2020-08-15", "2016": "2016-11-07"}
DATES["tenfold"] = DATES["2016"]


def tenfold(polls):
    copies = pd.concat([polls.assign(pollster=polls["pollster"] + f" {copy}") for copy in range(10)])
    noise = np.random.default_rng(0).normal(0, 40 / copies["sample_size"] ** 0.5)
    shift = np.clip(noise, 1.5 - copies["dem"], copies["rep"] - 1.5).round(1)
    return copies.assign(dem=copies["dem"] + shift, rep=copies["rep"] - shift)


def tasks(size, folder):
    """By name: the command's words, and the Python call that does the same."""
    as_of, polls, returns, saved, out = DATES[size], *(folder / name for name in ("p.csv", "r.csv", "saved", "out"))
    cycle = 2028 if size == "five" else int(as_of[:4])
    table = be.load_race(cycle, polls=FIVE if size == "five" else None, as_of=as_of).polls
    votes = public_results().query("cycle == @cycle or cycle == 2020 and @cycle == 2028")[["fips", "dem", "rep"]]
    (tenfold(table) if size == "tenfold" else table).to_csv(polls, index=False)
    (votes if cycle == 2016 else votes[:1]).to_csv(returns, index=False)
    race, state = ["--cycle", str(cycle), "--polls", polls, "--as-of", as_of], "US" if cycle == 2016 else "DE"

    def fit(model):
        return model().fit(be.load_race(cycle, polls=polls, as_of=as_of), progress=False)

    def compare():
        result = be.compare({model.name: fit(model) for model in (be.Elo, be.Effects, be.MRF)})
        return result.stacked().save(out), result.report(out)

    tracked, twin = folder / "tracked", folder / "twin"
    week_before = str(np.datetime64(as_of) - np.timedelta64(7, "D"))
    if size != "tenfold":
        be.track(tracked, be.load_race(cycle, polls=polls, as_of=week_before), be.MRF(), progress=False)
        shutil.copytree(tracked, twin)

    found = {
        "polls": (["polls", polls, "--cycle", str(cycle)], lambda: be.read_polls(polls, cycle)),
        "forecast --no-report": (
            ["forecast", *race, "--no-report", "--out", out],
            lambda: fit(be.MRF).forecast().save(out),
        ),
        "forecast": (["forecast", *race, "--out", saved], lambda: fit(be.MRF).forecast().report(out)),
        "forecast --model classic": (
            ["forecast", *race, "--model", "classic", "--out", out],
            lambda: fit(be.Classic).forecast().report(out),
        ),
        "report": (["report", saved, "--out", out], lambda: be.load_forecast(saved).report(out)),
        "whatif": (["whatif", saved, "FL=R", "PA=D"], lambda: be.load_forecast(saved).given(FL="R", PA="D").summary()),
        "track": (
            ["track", tracked, *race],
            lambda: be.track(twin, be.load_race(cycle, polls=polls, as_of=as_of), be.MRF(), progress=False),
        ),
        "diff": (
            ["diff", tracked / "days" / week_before, tracked, "--out", folder / "diff"],
            lambda: be.diff(tracked / "days" / week_before, tracked),
        ),
        "compare": (["compare", *race, "--out", out], compare),
        "counties": (
            ["counties", "--cycle", str(cycle), "--state", state, "--forecast", saved, "--out", out / "counties"],
            lambda: be.forecast_counties(cycle, state, forecast=be.load_forecast(saved)).report(out / "counties"),
        ),
        "night": (
            ["night", saved, "--returns", returns, "--out", out],
            lambda: be.election_night(be.load_forecast(saved), returns).report(out),
        ),
        "sensitivity": (
            ["sensitivity", *race, "--out", out],
            lambda: be.sensitivity(be.MRF(), be.load_race(cycle, polls=polls, as_of=as_of), progress=False).report(out),
        ),
    }
    return (10 * len(table), dict(list(found.items())[:3])) if size == "tenfold" else (len(table), found)


if __name__ == "__main__":
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        be.MRF().fit(be.load_race(2028), progress=False).forecast().report(scratch)
    for size in sys.argv[1:] or DATES:
        with tempfile.TemporaryDirectory() as scratch:
            count, found = tasks(size, Path(scratch))
            column = columns[f"{count:,} polls"] = {}
            for name, (words, call) in found.items():
                start = time.perf_counter()
                call()
                in_python = time.perf_counter() - start
                seconds, gigabytes = measure([*BAYESELO, *words])
                column[name] = f"{seconds:.1f} / {in_python:.1f} s, {gigabytes:.1f} GB"
                if name == "forecast":
                    column["posterior.nc"] = f"{(Path(scratch) / 'saved' / 'posterior.nc').stat().st_size / 1e6:.0f} MB"
                print(size, name, column[name], file=sys.stderr, flush=True)
    print(pd.DataFrame(columns).to_string())
