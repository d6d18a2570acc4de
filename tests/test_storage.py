"""Saved forecasts: what they hold, and that nothing is lost when a run goes wrong."""

import errno
import json
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from filelock import FileLock
from helpers import command, contents

import bayeselo as be
from bayeselo import output


@pytest.fixture
def folder(saved, tmp_path):
    return Path(shutil.copytree(saved, tmp_path / "out"))


def test_headlines_can_be_recomputed_from_the_saved_draws(saved):
    summary, table = json.loads((saved / "summary.json").read_text()), pd.read_csv(saved / "contests.csv")
    draws = xr.load_datatree(saved / "posterior.nc")["predictions"]
    votes = (draws["dem_share"] > 0.5).to_numpy() @ table["electors"].to_numpy()
    assert (votes == draws["dem_ev"]).all()
    assert [summary[name] for name in ("p_dem", "p_tie", "dem_ev")] == pytest.approx(
        [(votes > 269).mean(), (votes == 269).mean(), votes.mean()]
    )
    assert table["share_lo"].tolist() == pytest.approx(draws["dem_share"].quantile(0.05, ["chain", "draw"]).to_numpy())
    assert all(low <= summary[name] <= high for name, (low, high) in summary["intervals"].items())


def test_a_loaded_forecast_is_the_same_forecast(saved, forecast):
    loaded = be.load_forecast(saved)
    assert loaded.summary() == forecast.summary()
    assert loaded.given(FL="R").summary() == forecast.given(FL="R").summary()
    pd.testing.assert_frame_equal(loaded.timeline(), forecast.timeline(), check_index_type=False)


@pytest.mark.slow
def test_a_forecast_pickles_with_what_its_timeline_needs(small_race):
    model = be.Elo(
        {"weekday_sd": 3}, [lambda race: be.Effect.of_groups("weekday", race.polls["end_date"].dt.day_of_week)]
    )
    forecast = model.fit(small_race).forecast()
    again = pickle.loads(pickle.dumps(forecast))
    assert again.summary() == forecast.summary()
    pd.testing.assert_frame_equal(again.timeline(), forecast.timeline())
    for result in (be.Classic().fit(small_race).forecast(), forecast.given(FL="R")):
        assert pickle.loads(pickle.dumps(result)).summary() == result.summary()


def unpacked(name, folder):
    """Releases wrote these files, from invented polls and with their draws thinned. Never rebuild them."""
    shutil.unpack_archive(Path(__file__).parent / "formats" / f"{name}.tar.xz", folder, filter="data")
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.parametrize("name", ["1", "1-classic", "2", "3", "4", "4-night", "5", "5-both"])
def test_every_format_opens_whole(tmp_path, name):
    old, loaded = unpacked(name, tmp_path), be.load_forecast(tmp_path)
    groups, summary = set(xr.load_datatree(tmp_path / "posterior.nc").children), loaded.summary()
    assert set(loaded.tree.children) == groups
    for key in old.keys() - {"format_version", "diagnostics", "intervals", "views"}:
        assert summary[key] == (pytest.approx(old[key]) if isinstance(old[key], float) else old[key]), key
    assert summary["diagnostics"].items() >= old["diagnostics"].items()
    for figure, ends in old["intervals"].items():
        assert summary["intervals"][figure] == pytest.approx(ends, abs=0.08), figure
    for view, figures in old.get("views", {}).items():
        for name, value in figures.items():  # the ends of a chance's interval are simulated afresh
            assert summary["views"][view][name] == pytest.approx(value, rel=1e-6, abs=0.08 * ("p_dem_" in name)), name
    assert loaded.given(PA="D").summary()["p_dem"] > old["p_dem"]
    page = loaded.report(tmp_path).read_text(encoding="utf-8")
    assert ("The polls that moved the forecast most" in page) == (name not in ("1-classic", "4-night"))
    assert be.load_forecast(tmp_path).summary() == summary
    assert not np.isnan(loaded.shares).any()


@pytest.mark.slow
def test_a_tracked_day_of_format_4_can_be_refitted(tmp_path):
    unpacked("4", tmp_path)
    assert be.diff(tmp_path / "days/2028-05-30", tmp_path).polls["cause"].tolist() == ["new polls"] * 2


def test_damage_to_the_text_of_format_1_is_refused(tmp_path):
    unpacked("1", tmp_path)
    (tmp_path / "summary.json").unlink()
    (tmp_path / "posterior.nc").write_bytes((tmp_path / "posterior.nc").read_bytes().replace(b": 2028", b": 2024"))
    with pytest.raises(be.BayeseloError, match="damaged"):
        be.load_forecast(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b.replace(b'"cycle": 2016', b'"cycle": 2012'),
        lambda b: b.replace(b"YouGov", b"YouGot"),
        lambda b: b[:-81],
        lambda b: b[: len(b) // 2],
        lambda b: b"",
        lambda b: b[: len(b) // 2] + b"x" * 99 + b[len(b) // 2 + 99 :],
    ],
)
def test_a_damaged_forecast_is_refused(folder, damage):
    (folder / "posterior.nc").write_bytes(damage((folder / "posterior.nc").read_bytes()))
    with pytest.raises(be.BayeseloError, match="damaged"):
        be.load_forecast(folder)


def test_a_full_disk_leaves_the_earlier_forecast_whole(folder, forecast, monkeypatch):
    def full(path, content, write=Path.write_bytes):
        if path.name == "posterior.nc":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    before = contents(folder)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(be.BayeseloError, match="No space left"):
        forecast.given(FL="R").save(folder)
    assert contents(folder) == before
    assert not list(folder.glob(".bayeselo-staging*"))


@pytest.mark.slow
def test_ctrl_c_leaves_the_earlier_forecast_whole(folder):
    before, started = (
        contents(folder),
        "import bayeselo.models.presets, bayeselo.cli as c; print(flush=True); c.main()",
    )
    run = subprocess.Popen(
        [sys.executable, "-c", started, "forecast", "--out", folder],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    run.stdout.readline()
    time.sleep(1)
    run.send_signal(signal.SIGINT)
    assert run.communicate()[1].decode().strip() == "Interrupted. No result was left half written."
    assert run.returncode == 130
    assert contents(folder) == before


def test_two_runs_into_one_folder_leave_one_whole_forecast(folder, forecast, monkeypatch):
    (folder / "notes.txt").write_text("mine")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda result: result.save(folder), [forecast.given(FL="R"), forecast.given(FL="D")]))
    assert json.loads((folder / "summary.json").read_text())["p_dem"] == be.load_forecast(folder).summary()["p_dem"]
    assert set(contents(folder)) == {"summary.json", "contests.csv", "electoral_votes.csv", "posterior.nc", "notes.txt"}
    monkeypatch.setattr(output, "LOCK_SECONDS", 0.1)
    with FileLock(folder / output.LOCK), pytest.raises(be.BayeseloError, match="Another run"):
        forecast.save(folder)


@pytest.mark.slow
def test_a_failed_fit_says_so_on_top_of_every_output_and_replaces_nothing(folder):
    before = contents(folder)
    run = command("forecast", "--model", "elo", "--as-of", "2016-01-01", "--draws", 10, "--out", folder)
    failed = folder / "failed-diagnostics"
    assert run.returncode == 3
    assert run.stdout.startswith("DO NOT USE")
    assert contents(folder) == before
    assert next(iter(json.loads((failed / "summary.json").read_text()))) == "warning"
    assert all(pd.read_csv(path).iloc[:, 0].str.startswith("DO NOT USE").all() for path in failed.glob("*.csv"))
    page = (failed / "report.html").read_text(encoding="utf-8")
    assert page.index("DO NOT USE") < page.index("<h1>")
    assert be.load_forecast(failed).tree.attrs["warning"]
