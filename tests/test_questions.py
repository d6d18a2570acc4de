"""Chances of any event, conditions on the outcome, routes to a majority, and voter power."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import command, toy_race

import bayeselo as be
from bayeselo.college.coins import Coins
from bayeselo.college.conditions import Conditions
from bayeselo.data.history import packaged_history


def test_the_draws_are_labelled(forecast):
    draws = forecast.draws
    assert {name: each.dims for name, each in draws.items()} == {
        "dem_share": ("chain", "draw", "contest"),
        "national_share": ("chain", "draw"),
        "dem_ev": ("chain", "draw"),
    }
    assert float(draws.dem_share.sel(contest="PA").mean()) == pytest.approx(forecast.contests.at["PA", "share"])


def test_the_chance_of_an_event_that_the_summary_has_too(forecast):
    chance, summary = forecast.chance(lambda d: d.dem_ev >= 270), forecast.summary()
    assert chance.p == pytest.approx(summary["p_dem"])
    assert chance.interval == pytest.approx(summary["intervals"]["p_dem"], abs=0.04)
    wall = forecast.chance(lambda d: (d.dem_share.sel(contest=["MI", "PA", "WI"]) > 0.5).all("contest"))
    assert wall.interval[0] < wall.p < forecast.contests.at["PA", "p_dem"]
    assert "90% interval" in repr(wall)


@pytest.mark.parametrize(
    "event", [lambda d: d.dem_ev, lambda d: d.dem_share > 0.5, lambda d: d.rep_share > 0, lambda d: True]
)
def test_an_event_must_be_true_or_false_in_each_draw(forecast, event):
    with pytest.raises(be.BayeseloError, match="event"):
        forecast.chance(event)


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ({"winner": "R"}, lambda d: d.dem_ev < 269),
        ({"dem_ev": (350, 538)}, lambda d: d.dem_ev >= 350),
        (
            {"rep_ev": "200:260", "FL": "R"},
            lambda d: (abs(d.dem_ev - 308) <= 30) & (d.dem_share.sel(contest="FL") < 0.5),
        ),
    ],
)
def test_conditions_on_the_outcome_match_filtering_the_draws(forecast, conditions, holds):
    result, kept = forecast.given(conditions), holds(forecast.draws).to_numpy().ravel()
    assert holds(result.draws).all()
    assert result.summary()["p_given"] == pytest.approx(kept.mean(), abs=0.025)
    np.testing.assert_allclose(result.shares.mean(axis=0), forecast.shares[kept].mean(axis=0), atol=0.004)
    assert result.chance(holds).interval == pytest.approx((1, 1))


@pytest.mark.slow
def test_the_command_takes_the_winner_and_its_result_reloads(saved, tmp_path):
    assert "If Donald Trump wins" in command("whatif", saved, "winner=R", "--out", tmp_path, "--no-report").stdout
    assert be.load_forecast(tmp_path).given(FL="D").draws.dem_ev.max() < 269
    assert set(pd.read_csv(tmp_path / "contests.csv")["given"]) == {"Donald Trump wins"}


def test_coins_given_their_total_match_enumeration():
    coins, given = Coins(np.array([3, 2, 1, 4]), np.array([0.7, 0.4, 0.5, 0.2]), np.arange(4)), Conditions(seats=(4, 7))
    flips = np.array(list(product([0, 1], repeat=4)))
    weights = np.where(flips, coins.chance, 1 - coins.chance).prod(axis=1) * given.allows(flips @ coins.seats)
    np.testing.assert_allclose(coins.chances(given), np.average(flips, 0, weights))
    np.testing.assert_allclose(
        coins.flip(given, np.random.default_rng(0)).mean(axis=0), coins.chances(given), atol=0.02
    )


def test_classic_answers_questions_about_its_winners(small_race):
    forecast = be.Classic().fit(small_race).forecast()
    assert forecast.given(winner="D").summary()["p_given"] == pytest.approx(forecast.summary()["p_dem"])
    assert forecast.chance(lambda d: d.dem_ev >= 270).p == pytest.approx(forecast.summary()["p_dem"], abs=0.02)
    assert (forecast.paths("R")["electors"] >= 270).all()


def test_routes_by_hand():
    """North 3, East 2, Centre 1, West 2 and South 3 seats; six win."""
    race = toy_race(np.random.default_rng(0))
    draws = [[0.6, 0.57, 0.53, 0.4, 0.4]] * 3 + [[0.6, 0.57, 0.52, 0.55, 0.4], [0.6, 0.4, 0.45, 0.3, 0.35]]
    forecast = be.Forecast.from_draws(pd.DataFrame(draws, columns=race.map.contests), race)
    columns = ["base", "contests", "electors", "p", "p_carries_all"]
    assert forecast.paths("D")[columns].to_numpy().tolist() == [
        ["North, East", "Centre", 6, 0.6, 0.8],
        ["North, East", "West", 7, 0.2, 0.2],
    ]
    assert forecast.paths("R")[columns].to_numpy().tolist() == [["East, West, South", "", 7, 0.2, 0.2]]


def test_all_routes_add_up_to_the_chance_of_winning(forecast, race):
    routes = be.Forecast.from_draws(forecast.draws, race).paths("R", 10_000)
    assert routes["p"].sum() == pytest.approx(forecast.summary()["p_rep"])
    best = forecast.paths("R", 3)
    np.testing.assert_allclose(best["p"], routes["p"].head(3), atol=1e-9)
    assert (best["p_lo"] < best["p_hi"]).all()


def test_voter_power_is_the_tipping_chance_for_each_voter(forecast):
    votes, table = packaged_history().votes.loc[2012], forecast.contests
    assert table.at["NH", "voter_power"] == pytest.approx(
        table.at["NH", "p_tipping"] * votes["US"] / votes["NH"], rel=1e-3
    )
    assert table.at["NH", "voter_power_lo"] < table.at["NH", "voter_power"] < table.at["NH", "voter_power_hi"]
