"""County forecasts, on real results."""

import numpy as np
import pandas as pd
import pytest
from helpers import command, contents

import bayeselo as be
from bayeselo.data.contests import PLACES, STATES
from bayeselo.data.counties import load_counties, public_results

pytestmark = [pytest.mark.slow, pytest.mark.needs("results/", "geo/", "fundamentals/")]


def test_county_draws_add_up_to_the_statewide_draws(forecast):
    result = be.forecast_counties(2016, forecast=forecast)
    assert len(result.counties) == 3113
    assert "AK" in result.notes[0]
    for state in ("CO", "TX", "DC", "NE"):
        mine, statewide = (result.counties["state"] == state).to_numpy(), result.state_draws[:, STATES.index(state)]
        np.testing.assert_allclose(np.average(result.draws[:, mine], 1, result.votes[:, mine]), statewide, atol=1e-6)
        assert np.isin(statewide, forecast.shares[:, PLACES.index(state)]).all()


def test_new_merged_and_renamed_counties():
    raw = public_results().query("cycle == 2012").set_index("fips")["dem"]
    counties = load_counties(2016)
    assert counties.dem.loc[2012, ["46102", "51019"]].tolist() == [raw["46113"], raw["51019"] + raw["51515"]]
    assert not {"46113", "51515"} & set(counties.table.index)
    assert load_counties(2004).turnout["08014"] > 0
    connecticut = load_counties(2024).within("CT")
    assert len(connecticut.table) == 9
    certified = public_results().query("cycle == 2020 and fips.str.startswith('09')")
    assert connecticut.dem.loc[2020].sum() == pytest.approx(certified["dem"].sum(), abs=9)
    assert connecticut.dem.at[2020, "09120"] == pytest.approx(94_273, rel=0.001)  # the sum of its six towns


@pytest.mark.parametrize("model", ["regression", "field", "bayes"])
def test_no_county_model_reads_the_result_it_forecasts(forecast, model):
    results = public_results().query("fips.str.startswith('32')")[["cycle", "fips", "dem", "rep"]]
    swapped = results.copy()
    swapped.loc[swapped["cycle"] >= 2016, ["dem", "rep"]] = 7, 900
    given = {"forecast": forecast} if model == "bayes" else {}
    one, other = (
        be.forecast_counties(2016, "NV", model, results=table, **given).counties for table in (results, swapped)
    )
    pd.testing.assert_frame_equal(one, other)
    assert len(one) == 17
    assert ((one["share_lo"] <= one["share"]) & (one["share"] <= one["share_hi"])).all()


def test_a_few_rows_of_this_cycle_do_not_shorten_the_list_of_counties():
    nevada = public_results().query("fips.str.startswith('32')")
    assert len(load_counties(2016, nevada.query("cycle < 2016 or fips == '32003'")).table) == 17


def test_a_missing_regressor_is_named_and_can_be_supplied():
    plain = be.forecast_counties(2012, "OH", "regression")
    assert "income_change is missing for 1992" in plain.notes[0]
    mine = pd.MultiIndex.from_product([range(1992, 2013, 4), plain.counties.index], names=["cycle", "fips"]).to_frame(
        index=False
    )
    told = be.forecast_counties(2012, "OH", "regression", regressors=mine.assign(income_change=np.sin(mine.index)))
    assert not told.notes
    assert not told.counties["share"].equals(plain.counties["share"])


def test_the_command_writes_a_states_counties(saved, tmp_path):
    assert command("counties", "--state", "co", "--forecast", saved, "--out", tmp_path / "co").returncode == 0
    assert len(pd.read_csv(tmp_path / "co" / "counties.csv")) == 64


def test_the_counties_of_a_what_if_say_so_in_every_output(forecast, tmp_path):
    result = be.forecast_counties(2016, "CO", forecast=forecast.given(CO="R"))
    result.report(tmp_path)
    assert result.states.at["CO", "p_dem"] == 0
    assert all("CO goes Republican" in text for text in [repr(result), *map(bytes.decode, contents(tmp_path).values())])


def test_draws_alone_can_be_divided_into_counties(forecast, race):
    foreign = be.Forecast.from_draws(forecast.draws["dem_share"].sel(contest=STATES), race)
    share = be.forecast_counties(2016, "ME", forecast=foreign).states.at["ME", "share"]
    assert share == pytest.approx(forecast.contests.at["ME", "share"], abs=0.002)
