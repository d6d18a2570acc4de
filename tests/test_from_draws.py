"""Anyone's draws, through the Electoral College."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import command, contents, polls

import bayeselo as be
from bayeselo.data.contests import NAMES, STATES, UNITS


@pytest.fixture(scope="module")
def table(forecast):
    return pd.DataFrame(forecast.shares[::5, :-1], columns=forecast.map.contests)


def test_our_own_fits_draws_give_its_chances_and_shares(fit, forecast, race):
    again = be.Forecast.from_draws(fit.idata, race)
    columns = ["p_dem", "share", "share_lo", "share_hi", "p_tipping", "voter_power"]
    pd.testing.assert_frame_equal(again.contests[columns], forecast.contests[columns], atol=5e-4)
    for name in ("p_dem", "p_tie", "p_split", "dem_ev", "national_share", "tipping_point", "polls"):
        assert again.summary()[name] == forecast.summary()[name]
    assert again.metadata.diagnostics.r_hat_max == pytest.approx(fit.diagnostics.r_hat_max)
    pd.testing.assert_frame_equal(again.ratings, forecast.ratings, atol=0.6)


def test_every_container_and_spelling_gives_the_same_forecast(table, race, tmp_path):
    array = xr.DataArray(table, dims=("sim", "state"))
    table.rename(columns=NAMES).iloc[:, ::-1].to_csv(tmp_path / "draws.csv", sep=";", decimal=",")
    table.add_prefix("vote[").add_suffix("]").to_csv(tmp_path / "indexed.csv")
    array.to_dataset(name="vote").to_netcdf(tmp_path / "draws.nc")
    expected = be.Forecast.from_draws(table, race).shares
    for draws in (array, array.T, table[UNITS], table.add_prefix("vote[").add_suffix("]"), *tmp_path.iterdir()):
        np.testing.assert_allclose(be.Forecast.from_draws(draws, race, "vote").shares, expected)


def test_what_draws_alone_cannot_give_is_left_out_and_said(table, race, tmp_path):
    forecast = be.Forecast.from_draws(table, race)
    summary, page = forecast.summary(), forecast.report(tmp_path).read_text(encoding="utf-8")
    assert set(contents(tmp_path)) == {
        "summary.json",
        "contests.csv",
        "electoral_votes.csv",
        "posterior.nc",
        "report.html",
    }
    assert summary["diagnostics"]["r_hat_max"] is None
    assert not {"p_dem", "polls"} & summary["intervals"].keys()
    assert "polls" not in summary
    assert not summary["input_hashes"]
    assert forecast.chance(lambda d: d.dem_ev > 300).interval is None
    assert not forecast.contests.isna().any(axis=None)
    assert all(words in page for words in ("plain frequencies", "no rating paths", "no diagnostics"))
    assert be.load_forecast(tmp_path).summary() == summary


def test_with_51_contests_maine_and_nebraska_go_whole(table, race):
    forecast = be.Forecast.from_draws(table[STATES], race)
    assert forecast.contests.loc[["ME", "NE"], "electors"].tolist() == [4, 5]
    assert (len(forecast.contests), forecast.contests["electors"].sum()) == (51, 538)
    np.testing.assert_allclose(forecast.shares[:, -1], be.Forecast.from_draws(table, race).shares[:, -1])
    assert any("no districts" in note for note in forecast.summary()["notes"])


def test_what_ifs_filter_the_draws(table, race):
    forecast, kept = be.Forecast.from_draws(table, race), (table["FL"] < 0.5) & (table["PA"] > 0.51)
    result = forecast.given(FL="R").given(PA=(0.51, 1))
    assert result.summary()["p_given"] == pytest.approx(kept.mean())
    np.testing.assert_allclose(result.contests["share"], table[kept].mean())
    with pytest.raises(be.BayeseloError, match="Only 0 of the"):
        forecast.given(CA="R")


def test_chains_that_disagree_fail_their_diagnostics(table, race):
    chains = table.head(2000).assign(chain=[0, 1] * 1000)
    assert be.Forecast.from_draws(chains, race).metadata.diagnostics.r_hat_max < 1.02
    apart = chains.assign(OH=chains["OH"] + 0.05 * chains["chain"])
    assert "R-hat" in be.Forecast.from_draws(apart, race).warning


def test_a_single_draw_makes_a_report_that_says_so(table, race, tmp_path):
    assert "different draws is only 1" in be.Forecast.from_draws(table.head(1), race).report(tmp_path).read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: 100 * table, "look like percents"),
        (lambda table: table.assign(OH=100 * table["OH"]), "Draw 1 of OH is over 1"),
        (lambda table: 2 * table - 1, "not a margin"),
        (lambda table: table > 0.5, "winners"),
        (lambda table: table.drop(columns="PA"), "lack PA"),
        (lambda table: table.drop(columns="ME-2"), "lack ME-2"),
        (lambda table: table.rename(columns={"OH": "Ohoi"}), "lack OH.*Ohoi"),
        (lambda table: table.assign(id=1), "2 columns that could be ID"),
        (lambda table: table.assign(TX=table["TX"].where(table.index != 6)), r"Draw 7 of TX is missing \(NaN\)"),
        (lambda table: table.head(0), "no draws"),
        (lambda table: table.head(3).assign(chain=[0, 0, 1]), "differ in length"),
        (lambda table: table.to_numpy(), "need labels"),
        (lambda table: xr.DataArray(table.to_numpy()), "No dim of the draws has contests"),
        (lambda table: xr.DataArray(table).to_dataset(name="vote"), "no variable 'dem_share'.*vote"),
    ],
)
def test_bad_draws_name_the_cause(table, race, spoil, message):
    with pytest.raises(be.BayeseloError, match=message):
        be.Forecast.from_draws(spoil(table), race)


def test_draws_of_another_race_are_refused(small_fit, race):
    with pytest.raises(be.BayeseloError, match="fitted to other polls"):
        be.Forecast.from_draws(small_fit.idata, race)


def test_rounded_shares_favour_neither_party(table, race):
    exact, rounded = (be.Forecast.from_draws(each, race) for each in (table, table.round(2)))
    assert rounded.summary()["dem_ev"] == pytest.approx(exact.summary()["dem_ev"], abs=1)
    assert any("exactly 0.5" in note for note in rounded.summary()["notes"])


def test_a_saved_forecast_is_never_passed_off_as_another(small_fit, small_race, tmp_path):
    forecast, unpolled = small_fit.forecast(), be.load_race(2016, polls=[])
    summary = be.Forecast.from_draws(forecast.save(tmp_path) / "posterior.nc", unpolled).summary()
    assert (summary["p_dem"], "polls" in summary) == (forecast.summary()["p_dem"], False)
    for other in (forecast.given(FL="R"), be.Classic().fit(small_race).forecast()):
        with pytest.raises(be.BayeseloError, match="what-if, election night or classic"):
            be.Forecast.from_draws(other.tree, unpolled)
    with pytest.raises(be.BayeseloError, match="of 2016, not 2028"):
        be.Forecast.from_draws(small_fit.idata, be.load_race(2028))


def test_numbered_districts_and_pandas_coordinates(tmp_path):
    map = be.ElectoralMap({f"District {number}": 1 for number in range(1, 6)})
    race, rng = be.Race.on_map(map, polls(state="District 1"), "2016-11-08"), np.random.default_rng(0)
    shares = xr.DataArray(
        rng.uniform(0.4, 0.6, (2, 500, 5)), [("chain", [0, 1]), ("draw", range(500)), ("seat", map.contests)]
    )
    other = shares.rename(seat="region").assign_coords(region=pd.CategoricalIndex(list("abcde")))
    tree = xr.DataTree.from_dict({"posterior": xr.Dataset({"dem_share": shares, "other": other})})
    loaded = be.load_forecast(be.Forecast.from_draws(tree, race).save(tmp_path))
    np.testing.assert_allclose(loaded.contests["share"], shares.mean(["chain", "draw"]))


@pytest.mark.slow
def test_the_command(table, forecast, tmp_path):
    table.to_csv(tmp_path / "draws.csv", index=False)
    run = command("aggregate", "draws.csv", "--cycle", 2016, "--out", ".", cwd=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert "Report: report.html" in run.stdout
    assert summary["p_dem"] == pytest.approx(((table > 0.5) @ forecast.contests["electors"] >= 270).mean())
    assert list(summary["input_hashes"]) == ["draws: draws.csv"]
    assert "If FL goes Republican" in command("whatif", tmp_path, "FL=R").stdout


def test_a_tree_with_odd_names_and_attributes_is_saved(small_fit, small_race, tmp_path):
    posterior = small_fit.idata["posterior"].to_dataset()[["dem_share", "lean_sd"]].rename(lean_sd="(Intercept)")
    posterior["(Intercept)"].attrs = {"fixed": True, "unit": None}
    be.Forecast.from_draws(xr.DataTree.from_dict({"posterior": posterior}), small_race).save(tmp_path)
    assert "(Intercept)" in be.load_forecast(tmp_path).tree["posterior"]


def test_independent_prior_draws_have_no_diagnostics_in_any_container(small_fit, small_race):
    prior = small_fit.idata["prior"]
    for source in (prior, prior.to_dataset(), prior["dem_share"]):
        assert be.Forecast.from_draws(source, small_race).warning is None
    assert "from a prior" in repr(be.Forecast.from_draws(prior, small_race))


def test_a_single_chain_that_drifts_still_fails_its_diagnostics(table, race):
    drifting = table.head(500).assign(chain=0, OH=np.linspace(0.45, 0.55, 500))
    assert "DO NOT USE" in be.Forecast.from_draws(drifting, race).warning


def test_a_row_for_each_draw_and_contest_gives_the_same_forecast(table, race, tmp_path):
    wide = table.head(200)
    dem = wide.rename_axis("sim_id").reset_index().melt("sim_id", var_name="state", value_name="share")
    rep = dem.assign(party="Republican", share=0.9 * (1 - dem["share"]))
    by_party = pd.concat([dem.assign(party="Democrat", share=0.9 * dem["share"]), rep, rep.assign(party="Green")])
    by_party.to_csv(tmp_path / "draws.csv", index=False)
    expected = be.Forecast.from_draws(wide, race).shares
    for source in (dem, tmp_path / "draws.csv"):
        np.testing.assert_allclose(be.Forecast.from_draws(source, race).shares, expected)
    with pytest.raises(be.BayeseloError, match="The draws lack OH, PA"):
        be.Forecast.from_draws(dem[~dem["state"].isin(["OH", "PA"])], race)
    with pytest.raises(be.BayeseloError, match="second share in the same draw"):
        be.Forecast.from_draws(pd.concat([dem, dem.head(1)]), race)


def test_a_poll_without_a_state_on_a_map_of_ones_own_is_named():
    map = be.ElectoralMap({"North": 1, "South": 2})
    for blank in (None, np.nan, " "):
        with pytest.raises(be.BayeseloError, match="Poll 2 has no state"):
            be.Race.on_map(map, polls(state=["North", blank]), "2016-11-08")
