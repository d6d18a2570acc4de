"""The forecast three ways, and chances that are steady and never certain."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, command, fixed_at_medians, forty_polls, polls, toy_model, toy_race

import bayeselo as be
from bayeselo.college.chances import draw_scenarios
from bayeselo.college.conditions import Conditions
from bayeselo.college.marginals import marginals_of
from bayeselo.college.tally import dem_wins
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.thinning import representative
from bayeselo.models import bets

VIEWS = ["polls_alone", "with_fundamentals", "with_correction"]


@pytest.fixture(scope="module")
def late():
    return be.load_race(2028, polls=forty_polls(), as_of="2028-11-06")


def test_the_views_are_refits_without_the_correction_and_with_a_flat_national_prior(late):
    problem, given = at_medians(be.MRF(heavy_tails=False), late)
    plain, uncorrected = at_medians(be.MRF(correction=0, heavy_tails=False), late)
    found = bets.without_correction(given, problem.expected_error)
    assert np.abs(given.final.mean - uncorrected.final.mean).max() > 2
    np.testing.assert_allclose(found.mean, uncorrected.final.mean, atol=0.3)  # the nation is linearised elsewhere

    flat = condition(plain.design, plain.medians | {"national_sd": 5000}).now_moments
    alone = bets.polls_alone(given, problem.expected_error)
    np.testing.assert_allclose(alone.mean, flat.mean, atol=0.3)
    np.testing.assert_allclose(alone.learnable - given.now.doubt_covariance, flat.covariance, atol=2)


def test_polls_alone_is_the_average_of_many_polls():
    table = polls(pollster=[f"firm {at}" for at in range(200)], dem=58, rep=42)
    contest = be.Elo().fit(be.load_race(2016, polls=table), pointwise=False).forecast().contests.loc["PA"]
    assert contest["share_polls_alone"] == pytest.approx(0.58, abs=0.001)
    assert 0.53 < contest["share_with_fundamentals"] < contest["share_polls_alone"] - 0.003


def test_every_output_has_the_three_views(forecast, saved):
    views, summary = forecast.views, forecast.summary()
    assert list(views.index) == list(summary["views"]) == VIEWS
    assert views.at["with_correction", "p_dem"] == summary["p_dem"]
    assert views.at["with_correction", "dem_ev"] == pytest.approx(summary["dem_ev"], abs=0.01)
    assert ((views["p_dem_lo"] < views["p_dem"]) & (views["p_dem"] < views["p_dem_hi"])).all()
    assert {"p_dem_polls_alone_lo", "share_with_fundamentals"} <= set(pd.read_csv(saved / "contests.csv"))
    assert "Polls alone" in repr(forecast)
    assert (saved / "report.html").read_text(encoding="utf-8").count("With the fundamentals") == 58
    narrow = be.load_forecast(saved, interval=0.5).views
    assert (narrow["p_dem_lo"] > views["p_dem_lo"]).all()
    with pytest.raises(be.BayeseloError, match="no views"):
        forecast.given(FL="R").views  # noqa: B018


@pytest.mark.slow
def test_the_correction_runs_from_the_second_view_to_the_third(late, tmp_path):
    forecasts = [be.MRF(correction=share).fit(late, pointwise=False).forecast() for share in (0, 0.5, 1)]
    none, half, whole = (forecast.views for forecast in forecasts)
    assert none.loc["with_fundamentals"].equals(none.loc["with_correction"].rename("with_fundamentals"))
    assert none.at["with_correction", "p_dem"] == pytest.approx(whole.at["with_fundamentals", "p_dem"], abs=0.025)
    no_shift, half_shift, whole_shift = (
        forecast.contests["share"] - forecast.contests["share_with_fundamentals"] for forecast in forecasts
    )
    assert (no_shift == 0).all()
    assert np.polyfit(whole_shift, half_shift, 1)[0] == pytest.approx(0.5, abs=0.2)
    forty_polls().to_csv(tmp_path / "polls.csv", index=False)
    words = ["forecast", "--polls", tmp_path / "polls.csv", "--as-of", "2028-11-06", "--no-report", "--out", tmp_path]
    assert command(*words, "--correction", 0.5).returncode == 0
    pd.testing.assert_frame_equal(be.load_forecast(tmp_path).views, half, atol=0.02)
    assert "from 0 to 1" in command(*words, "--correction", 2).stderr


def test_without_polls_there_is_only_the_prior():
    forecast = be.MRF().fit(be.load_race(2028)).forecast()
    assert list(forecast.views.index) == VIEWS[1:]
    assert len(forecast.views.drop_duplicates()) == 1
    assert "there are no polls" in repr(forecast)
    np.testing.assert_allclose(forecast.parts.why["prior"], forecast.shares.mean(axis=0), atol=1e-7)


def test_doubt_widens_the_interval_and_leaves_the_chance():
    race = toy_race(np.random.default_rng(0), 200, truth=(0.58, 0.53, 0.505, 0.47, 0.42))
    usual = fixed_at_medians(toy_model(), race)
    unsure, unseen = (
        be.Model(0.0, [*usual.terms, be.Level("bet", np.ones(5), **{kind: True})], {**usual.own_priors, "bet_sd": 8})
        .fit(race)
        .forecast()
        .summary()
        for kind in ("doubt", "error")
    )
    assert unsure["p_dem"] == pytest.approx(unseen["p_dem"], abs=0.002)
    assert np.ptp(unsure["intervals"]["p_dem"]) > 2 * np.ptp(unseen["intervals"]["p_dem"])


def test_the_marginals_match_plain_simulation(forecast):
    mixture, ends = forecast.parts.mixture, [0.05, 0.5, 0.95]
    found, plain = marginals_of(mixture), draw_scenarios(mixture, Conditions(), 600, 1000, np.random.default_rng(1))
    wins = plain.chance_of(dem_wins(plain.shares, forecast.map))
    np.testing.assert_allclose(np.quantile(found.p_dem, ends), np.quantile(wins, ends), atol=0.03)
    places = np.quantile(plain.chance_of(plain.shares > 0.5), ends, axis=0)
    assert np.abs(np.quantile(found.place_p_dem, ends, axis=0) - places).mean() < 0.005
    np.testing.assert_allclose(found.place_p_dem.mean(axis=0), (forecast.shares > 0.5).mean(axis=0), atol=0.025)


@pytest.mark.slow
@pytest.mark.parametrize("as_of", ["2016-11-07", "2016-06-01"])
def test_the_ends_of_intervals_hardly_move_with_the_seed(race, as_of):
    ends = []
    for seed in range(3):
        forecast = be.MRF().fit(race.on(as_of), seed=seed, pointwise=False).forecast()
        ends.append([*forecast.summary()["intervals"]["p_dem"], *forecast.contests[["p_dem_lo", "p_dem_hi"]].stack()])
    assert np.ptp(ends, axis=0).max() < 0.02


def test_representative_draws_have_the_moments_of_all():
    points = np.random.default_rng(0).gamma(4, size=(800, 6))
    picks = representative(points, 100)
    assert len(set(picks)) == 100
    np.testing.assert_allclose(points[picks].mean(axis=0), points.mean(axis=0), atol=0.05)
    np.testing.assert_allclose(points[picks].std(axis=0), points.std(axis=0), rtol=0.03)


def test_a_fitted_chance_is_certain_only_when_conditions_settle_it(forecast, race):
    chances = forecast.contests.filter(regex="^p_")
    assert ((chances > 0) & (chances < 1)).all(axis=None)
    assert 0 < forecast.chance(lambda d: d.dem_ev == 538).p < 1e-4
    assert forecast.chance(lambda d: d.dem_ev > 538).p == 0
    called = forecast.given(FL="R", ME_1="D", ME_2="D", winner="D")
    assert called.contests.loc[["FL", "ME"], "p_dem"].tolist() == [0, 1]
    assert 0 < called.contests.at["WY", "p_dem"] < called.contests.at["DC", "p_dem"] < 1
    assert [called.summary()[name] for name in ("p_dem", "p_rep", "p_tie")] == [1, 0, 0]
    assert forecast.given(winner="tie").contests["p_dem"].between(0, 1, inclusive="neither").all()
    assert forecast.given(US=(0.6, 1)).summary()["p_dem"] < forecast.given(US=(0.6, 1)).summary()["p_popular_dem"] == 1
    assert forecast.chance(lambda d: (d.dem_ev >= 270) & (d.national_share < 0.4)).p > 0
    assert be.Forecast.from_draws(forecast.draws["dem_share"], race).contests.at["WY", "p_dem"] == 0


def test_a_counted_contest_is_settled(forecast):
    counted = forecast.draws.copy(deep=True)
    counted["dem_share"].loc[{"contest": "WY"}] = 0.25
    night = replace(forecast, draws=counted, metadata=replace(forecast.metadata, counties_reporting=23))
    assert night.contests.at["WY", "p_dem"] == 0 < night.contests.at["ID", "p_dem"]
