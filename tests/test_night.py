"""Election night, on real results and on the faults of real feeds."""

import io
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import command, contents

import bayeselo as be
from bayeselo.counties.spreads import SPREADS_OF_2024, learn_spreads
from bayeselo.data.contests import STATES
from bayeselo.data.counties import public_results
from bayeselo.data.history import packaged_history

pytestmark = [pytest.mark.slow, pytest.mark.needs("results/", "geo/", "fundamentals/", "polls/")]
SNAPSHOTS = "reference/night_2024_snapshots.csv"


def results_of(cycle):
    table = public_results().query("cycle == @cycle").set_index("fips")[["dem", "rep"]]
    return table.assign(votes=table.sum(axis=1), share=table["dem"] / table.sum(axis=1)).query("votes > 0")


def table(text):
    return pd.read_csv(io.StringIO(text.replace("/ ", "\n")), dtype=str)


def covered(estimates, shares):
    return shares.between(estimates["share_lo"][shares.index], estimates["share_hi"][shares.index])


@pytest.fixture(scope="module")
def actual():
    return results_of(2016)


@pytest.fixture(scope="module")
def night(forecast):
    return be.ElectionNight(forecast)


@pytest.fixture(scope="module")
def night_2024():
    return be.ElectionNight(be.MRF().fit(be.load_race(2024), pointwise=False).forecast())


def move(updated):
    return abs(updated.count.at["US", "p_dem"] - updated.count.at["US", "p_dem_before"])


@pytest.mark.parametrize(
    ("rows", "set_aside", "used"),
    [
        ("42023,1654,538,1", ["Cameron County, PA"], 0),
        ("42003,283000,429000,1", ["Allegheny County, PA"], 0),
        ("33007,0,6,1", ["Coos County, NH"], 0),
        ("10001,44000,42000,1/ 10003,181000,91000,1/ 10005,64000,810000,1", ["Sussex County, DE"], 2),
        ("42101,4200,1500,1/ 42003,3100,2600,1", ["Philadelphia County, PA", "Allegheny County, PA"], 0),
        ("26125,259257,208,0.4/ 42101,5700,1400,0.01", ["Oakland County, MI"], 1),
    ],
    ids=["swapped", "a city swapped", "six votes", "extra digit", "final too early", "one party's lost"],
)
def test_an_impossible_row_is_set_aside_and_named(night_2024, rows, set_aside, used):
    returns = table(f"fips,dem,rep,reporting/ {rows}")
    updated = night_2024.update(returns)
    assert updated.flagged.query("action == 'set aside'")["place"].tolist() == set_aside
    assert updated.metadata.counties_reporting == used
    sound_returns = returns[~returns["fips"].isin(updated.flagged.query("action == 'set aside'")["fips"])]
    assert len(sound_returns) == used
    assert move(updated) == pytest.approx(move(night_2024.update(sound_returns)) if used else 0, abs=0.02)
    assert set_aside[0] in repr(updated)


def test_a_part_count_that_trails_is_not_a_loss(night_2024):
    rows = "fips,dem,rep,eevp/ 10001,27000,31000,65/ 10003,98000,88000,60/ 10005,38000,52000,62"
    delaware = night_2024.update(table(rows)).count.loc["DE"]
    assert delaware["share_counted"] < 0.5 < delaware["share"] < delaware["share_out"]
    assert delaware["p_dem"] > 0.97


def test_how_much_is_counted_is_inferred_from_turnout(night_2024):
    updated = night_2024.update(table("fips,name,dem,rep,reporting/ 42101,,280000,70000,/ 11001,Ward 1,37000,2000,1"))
    assert updated.counties.loc[["42101", "11001"], "reporting"].tolist() == pytest.approx([0.49, 0.12], abs=0.03)


def test_our_own_source_gives_the_result(night_2024, data):
    updated = night_2024.update(data / "results/tonmcg_county_2024.csv")
    assert (updated.flagged["action"] == "used").all()
    assert (updated.count["reporting"] == 1).all()
    assert updated.summary()["rep_ev"] == pytest.approx(312, abs=1)
    assert updated.summary()["national_share"] == pytest.approx(packaged_history().shares.at[2024, "US"], abs=0.001)


def test_connecticut_may_be_by_county_or_by_region(night_2024):
    regions = results_of(2024).query("fips.str.startswith('09')")[["dem", "rep"]]
    counties = results_of(2020).query("fips.str.startswith('09')")[["dem", "rep"]]
    for rows, stray in ((regions, counties), (counties, regions)):
        updated = night_2024.update(pd.concat([rows, stray.head(1)]))
        assert updated.count.loc["CT", ["counties", "reporting"]].tolist() == [len(rows), 1]
        assert updated.flagged["fips"].tolist() == stray.index[:1].tolist()


@pytest.mark.needs(SNAPSHOTS)
def test_real_part_counts_are_learned_from_and_beat_the_raw_count(night_2024, data):
    learned, actual = (
        learn_spreads(pd.read_csv(data / SNAPSHOTS, dtype={"fips": str}), results_of(2024)),
        results_of(2024),
    )
    for name, values in vars(learned).items():
        assert getattr(SPREADS_OF_2024, name) == pytest.approx(values, rel=0.01, abs=0.0005)
    updated = night_2024.update(data / SNAPSHOTS, at="11:30 pm")
    states = updated.count.drop("US").query("reporting > 0")
    truth = packaged_history().shares.loc[2024, states.index]
    assert (states["share"] - truth).abs().mean() < 0.5 * (states["share_counted"] - truth).abs().mean()
    assert (
        0.85 < covered(updated.counties, actual["share"][updated.counties.query("reporting > 0").index]).mean() < 0.98
    )
    assert {"2024-11-06T03:00:00Z", "2024-11-06T04:00:00Z", "2024-11-06T04:30:00Z"} <= set(updated.updates["time"])


def test_no_small_county_turns_the_nation(night, actual):
    """Whatever its result, in the state that matters most."""
    votes = actual.at["42109", "votes"] * 0.6  # fewer than 10,000
    for share in (0.1, 0.17, 0.22, 0.27, 0.42, 0.5, 0.6):
        dem = round(votes * share)
        assert (
            move(night.update(pd.DataFrame({"dem": dem, "rep": round(votes) - dem}, pd.Index(["42109"], name="fips"))))
            < 0.1
        )


def test_no_returns_or_a_handful_leave_the_forecast(night, forecast):
    for rows in ("", "/ 42101,0,5,0.00001"):
        updated = night.update(table(f"fips,dem,rep,reporting{rows}"))
        np.testing.assert_allclose(updated.contests["p_dem"], forecast.contests["p_dem"], atol=0.04)
        assert updated.summary()["intervals"]["p_dem"] == pytest.approx(
            forecast.summary()["intervals"]["p_dem"], abs=0.05
        )


def test_a_tenth_of_the_counties_predict_the_rest(night, actual):
    seen = actual.sample(frac=0.1, random_state=5)
    updated, rest = night.update(seen[["dem", "rep"]]), actual["share"].drop(seen.index)
    assert 100 * (updated.counties["share"] - rest).abs().mean() < 1.7
    assert 0.85 < covered(updated.counties, rest).mean() < 0.95
    np.testing.assert_allclose(updated.counties.loc[seen.index, "share"], seen["share"])
    doubtful = updated.contests.query("0.2 < p_dem < 0.8")
    assert ((doubtful["p_dem_lo"] + 0.01 < doubtful["p_dem"]) & (doubtful["p_dem"] < doubtful["p_dem_hi"] - 0.01)).all()


def test_states_are_covered_when_the_smallest_counties_report_first(night, actual):
    updated = night.update(actual.nsmallest(800, "votes")[["dem", "rep"]])
    totals = actual.groupby(updated.counties["state"]).sum()
    assert covered(updated.contests, totals["dem"] / totals["votes"]).mean() >= 0.85


def test_a_counted_state_keeps_an_even_allowance(night, forecast, actual):
    rows = actual[actual.index.str.match("26|31")]
    updated = night.update(rows[["dem", "rep"]])
    for state in ("MI", "NE"):
        row = updated.count.loc[state]
        assert row["share"] == pytest.approx(row["share_counted"], abs=3e-4)
        assert [row["share"] - row["share_lo"], row["share_hi"] - row["share"]] == pytest.approx([0.0026] * 2, abs=6e-4)
    assert updated.contests.at["WI", "share"] < forecast.contests.at["WI", "share"] - 0.01


def test_a_count_that_runs_one_way_everywhere_is_seen_through(night, actual):
    """Half of every county is in, and each state's count is off by its own amount, as mail made it in 2020."""
    state = actual.index.str[:2].astype(int)
    half, lean = (actual["votes"] / 2).round(), np.random.default_rng(0).normal(0, 80, 57)[state]
    dem = (half / (1 + (1 / actual["share"] - 1) * 10 ** (lean / 400))).round()
    updated = night.update(pd.DataFrame({"dem": dem, "rep": half - dem, "reporting": 0.5}))
    totals = actual.groupby(updated.counties["state"]).sum()
    truth, count = totals["dem"] / totals["votes"], updated.count.loc[totals.index]
    assert (count["share"] - truth).abs().mean() < 0.5 * (count["share_counted"] - truth).abs().mean()
    assert (updated.flagged["action"] == "used").all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_full_count_gives_the_national_vote_and_rules_out_what_ifs(night, actual):
    updated = night.update(actual[["dem", "rep"]])
    alaska = updated.count.loc["AK"]
    dem, votes = (
        actual["dem"].sum() + alaska["votes_expected"] * alaska["share"],
        actual["votes"].sum() + alaska["votes_expected"],
    )
    assert updated.summary()["national_share"] == pytest.approx(dem / votes, abs=2e-4)
    assert min(updated.given(FL="R").summary()["p_rep"], updated.summary()["p_rep"]) > 0.999
    with pytest.raises(be.BayeseloError):
        updated.given(ME="R")
    with pytest.raises(be.BayeseloError, match="already holds returns"):
        be.forecast_counties(2016, forecast=updated)


def test_a_saved_night_opens_whole_and_at_another_level(forecast, actual, tmp_path):
    seen = actual[["dem", "rep"]].iloc[::100]
    direct = be.election_night(replace(forecast, interval=0.5), seen, at="9 pm")
    be.election_night(forecast, seen, at="9 pm").save(tmp_path)
    reloaded = be.load_forecast(tmp_path, 0.5)
    pd.testing.assert_frame_equal(reloaded.counties, direct.counties)
    assert reloaded.summary() == direct.summary()
    assert reloaded.summary()["input_hashes"].keys() == {"polls_2016.csv", "returns: the table"}
    assert "counties.csv" not in contents(forecast.given(FL="R").save(tmp_path))


def test_the_history_goes_on_from_a_folder_unless_the_forecast_is_another(forecast, small_fit, tmp_path):
    def times(start, at):
        updated = be.election_night(start, table("fips,dem,rep/ 8003,3000,3000"), at=at, history=tmp_path)
        return updated.save(tmp_path) and [time[11:16] for time in updated.updates["time"].unique()]

    assert times(forecast, "10 pm") == ["03:00"]
    assert times(forecast, "9 pm") == ["02:00", "03:00"]
    assert times(small_fit.forecast(), "11 pm") == ["04:00"]


def test_draws_alone_cannot_be_updated(forecast, race):
    with pytest.raises(be.BayeseloError, match="Draws alone"):
        be.ElectionNight(be.Forecast.from_draws(forecast.draws["dem_share"].sel(contest=STATES), race))


def test_a_night_keeps_its_input(saved, tmp_path):
    (tmp_path / "counties.csv").write_text("fips,dem,rep\n8003,3000,3000\n")
    refused = command("night", saved, "--returns", tmp_path / "counties.csv", "--out", tmp_path)
    assert (refused.returncode, list(contents(tmp_path))) == (1, ["counties.csv"])
    assert "is an input of this run" in refused.stderr


def test_the_command_follows_a_file_through_a_bad_version(saved, tmp_path):
    file, out = tmp_path / "returns.csv", tmp_path / "night"
    file.write_text("FIPS;Dem;Rep;Reporting\n8003;900;800;0,3\n")
    words = [sys.executable, "-m", "bayeselo", "night", saved, "--returns", file, "--watch", "--out", out]
    with subprocess.Popen(["timeout", "--foreground", "120", *words], stderr=subprocess.PIPE, text=True) as process:

        def wait_for(text):
            assert any(text in line for line in process.stderr)

        try:
            wait_for("Watching")
            first = contents(out)
            file.write_text("<html>The server is busy. Please try again in a minute.</html>\n")
            wait_for("Waiting for it to change")
            assert contents(out) == first
            file.write_text("FIPS;Dem;Rep;Reporting\n8003;900;800;0,3\n8001;96.558;80.082;100%\n8005;0;0;0\n")
            wait_for("Watching")
        finally:
            process.send_signal(signal.SIGINT)
    last = be.load_forecast(out)
    assert len(last.counties) == 3113
    assert last.counties.at["08001", "share"] == pytest.approx(96558 / 176640)
    assert pd.read_csv(out / "night_history.csv")["time"].nunique() == 2


def test_a_county_whose_latest_rows_are_impossible_keeps_its_last_good_one(night_2024, tmp_path):
    good = "time,fips,dem,rep,reporting/ 9 pm,42101,260000,63000,0.45"
    swapped = "".join(f"/ 10:{minute:02} pm,42101,{70000 + minute},290000,0.5" for minute in range(8))
    for later_rows in ("/ 9:30 pm,42101,2900000,70000,0.5", swapped):
        updated = night_2024.update(table(good + later_rows))
        assert updated.counties.loc["42101", ["dem", "rep"]].tolist() == [260_000, 63_000]
        assert "keeps its last good count, from row 1" in updated.flagged["reason"].item()
    page = updated.report(tmp_path).read_text(encoding="utf-8")
    assert "Philadelphia County: Row 9 was set aside, so its last good count is shown" in page
    assert page.count("Row 9 was set aside") == 2  # in the state's panel, and in the county's


def test_a_file_with_no_known_county_leaves_the_forecast(night_2024):
    updated = night_2024.update(table("county,state,dem,rep,reporting/ Dixville Notch,NH,3,3,100%"))
    assert (updated.metadata.counties_reporting, updated.flagged["action"].tolist()) == (0, ["set aside"])
    assert move(updated) < 0.04


def test_a_rehearsals_updates_are_not_in_the_real_history(forecast, actual, tmp_path):
    def get_times(rows, at=None):
        updated = be.election_night(forecast, rows, at=at, history=tmp_path)
        return updated.save(tmp_path) and updated.updates["time"].unique().tolist()

    finished = actual.loc[["42101", "42003"], ["dem", "rep"]]
    early = (finished // 10).assign(reporting=0.1)
    assert len(get_times(finished.assign(time=["8 pm", "11 pm"]))) == 2
    assert get_times(early.assign(time="9 pm")) == ["2016-11-09T02:00:00Z"]
    assert get_times(early.head(0), at="9:15 pm")[0] == "2016-11-09T02:00:00Z"  # an empty file erases nothing
    assert len(get_times(finished, at="2016-11-01 21:00")) == 3
    assert get_times(finished, at="11 pm")[0] == "2016-11-09T02:00:00Z"


def test_watching_passes_over_a_file_that_shrinks_to_its_header(forecast, tmp_path, monkeypatch):
    path, messages, header = tmp_path / "returns.csv", [], "fips,dem,rep,reporting\n"
    versions = ["8003,900,800,0.3\n", "", "8003,900000,800,0.3\n8001,96558,80082,1\n"]
    monkeypatch.setattr("bayeselo.counties.night.changes", lambda *_: (path.write_text(header + v) for v in versions))
    first, last = be.ElectionNight(forecast).watch(path, messages.append)
    assert "has shrunk" in messages[0]
    assert (first.metadata.counties_reporting, last.metadata.counties_reporting) == (1, 2)
    assert last.counties.at["08003", "dem"] == 900


def test_one_bad_row_does_not_erase_the_history(forecast):
    night = be.ElectionNight(forecast)
    for hour, philadelphia in enumerate([200000, 250000, "x"], 7):
        rows = table(f"fips,dem,rep,reporting/ 42003,{hour}0000,50000,0.2/ 42101,{philadelphia},45000,0.4")
        updated = night.update(rows.assign(time=f"{hour} pm"))
    assert updated.updates["time"].nunique() == 3


def test_watching_forgets_a_rehearsal_when_the_real_count_starts(forecast, actual, tmp_path, monkeypatch):
    path, finished = tmp_path / "returns.csv", actual.loc[["42101", "42003", "42017"], ["dem", "rep"]]
    versions = [
        finished.assign(reporting=1),
        (0 * finished).assign(reporting=0),
        (finished[:2] // 10).assign(reporting=0.1),
    ]
    monkeypatch.setattr("bayeselo.counties.night.changes", lambda *_: (each.to_csv(path) for each in versions))
    _, real = be.ElectionNight(forecast).watch(path, lambda message: None)
    assert real.count.at["PA", "dem"] == versions[-1]["dem"].sum()
    assert real.updates["time"].nunique() == 1
