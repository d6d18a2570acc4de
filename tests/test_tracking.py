"""A history of forecasts: what it keeps, and that no day is lost or rewritten."""

import errno
import json
import os
import shutil
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest
from helpers import command, forty_polls, polls

import bayeselo as be
from bayeselo.campaign import tracking
from bayeselo.gaussian.diagnostics import Diagnostics

DAYS = ["2028-10-20", "2028-10-25", "2028-10-30"]


def race_on(day, table=None):
    return be.load_race(2028, polls=forty_polls() if table is None else table, as_of=day)


def track(folder, day, table=None, **options):
    return be.track(folder, race_on(day, table), be.Classic(), report=False, **options)


def everything_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracked")
    for day in DAYS[:2]:
        track(folder, day)
    return folder


@pytest.fixture
def folder(two_days, tmp_path):
    return shutil.copytree(two_days, tmp_path / "tracked")


def test_the_timeline_is_what_was_published(folder):
    earlier, revised = everything_in(folder / "days"), forty_polls().assign(dem=55, rep=40)
    tracked = track(folder, DAYS[2], revised)
    assert everything_in(folder / "days").items() > earlier.items()
    history = pd.read_csv(folder / "history.csv")
    published = [json.loads((folder / "days" / day / "summary.json").read_text())["p_dem"] for day in DAYS]
    assert history[["as_of", "p_dem", "reconstructed"]].to_numpy().tolist() == [
        [day, chance, False] for day, chance in zip(DAYS, published, strict=True)
    ]
    latest = be.load_forecast(folder)
    assert latest.timeline()["p_dem"].tolist() == tracked.forecast.timeline()["p_dem"].tolist() == published
    assert latest.summary()["what_changed"][0].startswith("From 25 October 2028 to 30 October 2028")
    assert pd.read_csv(folder / "changes.csv")["change"].sum() == pytest.approx(published[2] - published[1])


def test_a_day_can_be_run_again(folder):
    days = everything_in(folder / "days")
    track(folder, DAYS[1])
    assert everything_in(folder / "days") == days
    assert track(folder, DAYS[0], forty_polls().assign(dem=55, rep=40)).added == ()
    assert everything_in(folder / "days") == days
    assert be.load_forecast(folder).metadata.as_of == DAYS[1]


def test_the_latest_day_can_be_corrected_and_the_first_version_is_kept(folder):
    first = everything_in(folder / "days" / DAYS[1])
    history = track(folder, DAYS[1], forty_polls().assign(dem=55, rep=40)).history
    assert everything_in(folder / "days/replaced" / f"{DAYS[1]}.1") == first
    assert history["as_of"].tolist() == DAYS[:2]
    assert history["p_dem"].iloc[-1] == be.load_forecast(folder).summary()["p_dem"]


def test_a_removed_day_keeps_its_row(folder):
    before = (folder / "history.csv").read_text()
    shutil.rmtree(folder / "days")
    track(folder, DAYS[2])
    assert (folder / "history.csv").read_text().startswith(before)


@pytest.mark.parametrize("step", ["stage_day", "build_history_result", "stage_results"])
def test_an_interrupted_day_changes_nothing(folder, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = everything_in(folder)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tracking, step, interrupt)
        track(folder, DAYS[2])
    assert everything_in(folder) == before
    assert track(folder, DAYS[2]).history["as_of"].tolist() == DAYS


@pytest.mark.parametrize("locked_name", ["history.csv", "contests.csv", "posterior.nc"])
@pytest.mark.parametrize("day", DAYS[1:])
def test_a_file_that_cannot_be_replaced_leaves_every_file_as_it_was(folder, monkeypatch, day, locked_name):
    def replace_unless_locked(source, target, replace=os.replace):
        if target == folder / locked_name:
            raise PermissionError(errno.EACCES, "Permission denied")
        replace(source, target)

    before, revised = everything_in(folder), forty_polls().assign(dem=55, rep=40)
    with monkeypatch.context() as patch, pytest.raises(be.BayeseloError, match=f"{locked_name}.*Nothing was replaced"):
        patch.setattr(os, "replace", replace_unless_locked)
        track(folder, day, revised)
    assert everything_in(folder) == before
    assert track(folder, day, revised).history["as_of"].iloc[-1] == day


def test_a_commit_that_cannot_be_undone_says_what_is_new_and_can_be_run_again(folder, monkeypatch):
    def replace_until_read_only(source, target, replace=os.replace):
        targets.append(target)
        if folder / "summary.json" in targets:
            raise OSError(errno.EROFS, "Read-only file system")
        replace(source, target)

    targets = []
    with monkeypatch.context() as patch, pytest.raises(be.BayeseloError, match="These are new.*history.csv"):
        patch.setattr(os, "replace", replace_until_read_only)
        track(folder, DAYS[2])
    assert track(folder, DAYS[2]).history["as_of"].tolist() == DAYS
    assert be.load_forecast(folder).metadata.as_of == DAYS[2]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_workers_exit_when_their_parent_is_killed():
    job = "lambda: (print('started', flush=True), time.sleep(300))"
    script = (
        f"import time; from bayeselo.evaluate.jobs import run_jobs; list(run_jobs({job}, [()] * 2, '', None, False))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().startswith(b"started")
        parent.kill()
        parent.communicate(timeout=30)  # it returns once every worker has closed the pipe


@pytest.mark.parametrize(
    "options, message",
    [
        ({"every": 3}, "needs a date"),
        ({"start": "2028-11-01"}, "after the as-of date"),
        ({"start": "2020-01-01"}, "must be from"),
        ({"start": DAYS[0], "every": 0}, "whole number"),
        ({"table": polls(), "day": None}, "tracks the election of 2028"),
    ],
)
def test_bad_requests_change_nothing(folder, options, message):
    before, options = everything_in(folder), dict(options)
    race = be.load_race(2016, polls=options.pop("table")) if options.pop("day", 1) is None else race_on(DAYS[2])
    with pytest.raises(be.BayeseloError, match=message):
        be.track(folder, race, be.Classic(), **options)
    assert everything_in(folder) == before


def test_a_history_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "history.csv").write_text("my,own\n1,2\n")
    with pytest.raises(be.BayeseloError, match="in the way"):
        track(tmp_path, DAYS[0])


@pytest.mark.slow
def test_a_failed_fit_is_not_published(folder, monkeypatch):
    monkeypatch.setattr(Diagnostics, "warning", "It failed.")
    before = everything_in(folder)
    with pytest.warns(be.ConvergenceWarning):
        tracked = be.track(folder, race_on(DAYS[2]), be.Elo(), report=False)
    assert tracked.failed == (DAYS[2],)
    assert DAYS[2] in tracked.warning
    assert {path: content for path, content in everything_in(folder).items() if "failed" not in str(path)} == before


@pytest.mark.slow
def test_the_command_fills_in_the_past_as_plain_forecasts_would(tmp_path):
    forty_polls().to_csv(tmp_path / "polls.csv", index=False)
    words = ["track", tmp_path / "out", "--polls", tmp_path / "polls.csv", "--cycle", 2028, "--as-of", "2028-10-30"]
    done = command(*words, "--from", "2028-09-20", "--every", 15)
    assert done.returncode == 0, done.stderr
    history = pd.read_csv(tmp_path / "out/history.csv").set_index("as_of")
    assert history["reconstructed"].to_dict() == {
        "2028-09-20": True,
        "2028-10-05": True,
        "2028-10-20": True,
        "2028-10-30": False,
    }
    assert history["polls"].tolist() == [0, 13, 28, 38]
    plain = be.MRF().fit(race_on("2028-10-05")).forecast()
    assert history.at["2028-10-05", "p_dem"] == pytest.approx(plain.summary()["p_dem"], abs=0.005)
    assert "From 20 October 2028 to 30 October 2028" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert not list((tmp_path / "out/days").rglob("*.nc"))

    changes = be.diff(tmp_path / "out/days/2028-10-20", tmp_path / "out").table
    assert changes["change"].tolist() == pytest.approx(pd.read_csv(tmp_path / "out/changes.csv")["change"].tolist())
    assert len(be.track(tmp_path / "out", race_on("2028-10-01"), report=False).forecast.timeline()) == 5


def test_a_day_still_to_come_does_not_hold_back_one_that_has_come(tmp_path, monkeypatch):
    class Frozen(date):
        @classmethod
        def today(cls):
            return date.fromisoformat(DAYS[1])

    monkeypatch.setattr(tracking, "date", Frozen)
    assert f"{DAYS[2]}, is still to come" in repr(track(tmp_path, DAYS[2]))
    assert not track(tmp_path, DAYS[1]).history["reconstructed"].any()
    assert be.load_forecast(tmp_path).metadata.as_of == DAYS[1]

    shutil.rmtree(tmp_path / "days" / DAYS[2])
    (tmp_path / "history.csv").unlink()
    mended = track(tmp_path, DAYS[0])
    assert mended.history["as_of"].tolist() == DAYS[:2]
    assert f"is still that of {DAYS[1]}" in repr(mended)
