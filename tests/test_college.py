"""Counting electors, intervals on probabilities, and what-if questions."""

import numpy as np
import pytest
from helpers import filtering_error
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayeselo as be
from bayeselo.college import tally
from bayeselo.data.contests import CONTESTS, PLACES, STATE_OF, UNITS
from bayeselo.data.electoral_college import electoral_college
from bayeselo.data.history import CYCLES, packaged_history

MAPS = {cycle: electoral_college(cycle, packaged_history()) for cycle in CYCLES}


@pytest.mark.parametrize(
    ("cycle", "published"), [(2000, 267), (2008, 365), (2012, 332), (2016, 232), (2020, 306), (2024, 226)]
)
def test_certified_results_give_the_published_pledged_electors(cycle, published):
    shares = packaged_history().shares.loc[cycle, PLACES].to_numpy()
    assert tally.dem_seats(shares, MAPS[cycle]) == published


@pytest.mark.parametrize(("cycle", "state"), [(2000, "FL"), (2020, "WI"), (2024, "PA")])
def test_known_tipping_points(cycle, state):
    shares = packaged_history().shares.loc[[cycle], PLACES].to_numpy()
    assert CONTESTS[tally.tipping_points(shares, MAPS[cycle])[0]] == state


@given(st.integers(0, 2**32 - 1), st.sampled_from(CYCLES))
def test_every_draw_sums_to_538_and_has_one_outcome(seed, cycle):
    shares, map = np.random.default_rng(seed).random((200, len(PLACES))), MAPS[cycle]
    assert (tally.dem_seats(shares, map) + tally.dem_seats(1 - shares, map) == 538).all()
    assert (tally.tipping_points(shares, map) == tally.tipping_points(1 - shares, map)).all()
    chances = tally.frequencies(shares, map)
    assert chances["p_dem"] + chances["p_rep"] + chances["p_tie"] == pytest.approx(1)
    assert chances["contest_p_tipping"].sum() + chances["p_tie"] == pytest.approx(1)


def test_composite_places_are_turnout_weighted_shares(forecast):
    last = packaged_history().votes.loc[2012]
    for place, parts in (("ME", [unit for unit in UNITS if STATE_OF[unit] == "ME"]), ("US", UNITS)):
        mean = np.average(forecast.shares[:, [PLACES.index(part) for part in parts]], axis=1, weights=last[parts])
        np.testing.assert_allclose(forecast.shares[:, PLACES.index(place)], mean)


def test_the_interval_on_a_chance_is_centred_on_it_and_matches_its_closed_form(forecast):
    mixture, florida, rng = forecast.parts.mixture, UNITS.index("FL"), np.random.default_rng(0)
    revealed = rng.normal(
        mixture.mean[:, florida], mixture.learnable[:, florida, florida] ** 0.5, (500, len(mixture.mean))
    )
    chances, row = stats.norm.cdf(revealed / mixture.hidden[:, florida, florida] ** 0.5), forecast.contests.loc["FL"]
    assert row["p_dem"] == pytest.approx(chances.mean(), abs=0.02)
    np.testing.assert_allclose([row["p_dem_lo"], row["p_dem_hi"]], np.quantile(chances, [0.05, 0.95]), atol=0.06)


def test_without_polls_the_interval_is_very_wide():
    low, high = be.MRF().fit(be.load_race(2028, as_of="2028-10-01")).forecast().summary()["intervals"]["p_dem"]
    assert high - low > 0.6


@pytest.mark.parametrize(
    "conditions", [{"FL": (0, 0.5)}, {"FL": (0, 0.5), "PA": (0.51, 1)}, {"ME": (0.5, 0.54), "US": (0.5, 1)}]
)
def test_conditioning_matches_filtering_the_draws(forecast, conditions):
    columns, (low, high) = [PLACES.index(place) for place in conditions], np.array(list(conditions.values())).T
    inside = ((forecast.shares[:, columns] > low) & (forecast.shares[:, columns] < high)).all(axis=1)
    result = forecast.given(conditions)
    assert ((result.shares[:, columns] > low) & (result.shares[:, columns] < high)).all()
    assert result.summary()["p_given"] == pytest.approx(inside.mean(), abs=0.02)
    filtered = tally.dem_wins(forecast.shares[inside], forecast.map).mean()
    error = filtering_error(forecast, filtered, inside.mean())
    assert result.summary()["p_dem"] == pytest.approx(filtered, abs=2.5 * error)
    np.testing.assert_allclose(result.shares.mean(axis=0), forecast.shares[inside].mean(axis=0), atol=0.003)


def test_a_republican_california_means_a_republican_win(forecast):
    summary = forecast.given(CA="R").summary()
    assert forecast.contests.loc["CA", "p_dem"] > 0.9999
    assert summary["p_rep"] > 0.99
    assert summary["effective_draws"] > 1000


def test_conditions_chain_and_called_contests_are_certain(forecast):
    table = forecast.given(FL="R").given(ME_2="d").contests
    assert table.loc[["FL", "ME-2"], ["p_dem", "p_dem_lo", "p_dem_hi"]].to_numpy().tolist() == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"XX": "R"}, "not a state"),
        ({"FL": "maybe"}, "give D, R"),
        ({"FL": (51, 100)}, "from 0 to 1"),
        ({"FL": "R", "Florida": "D"}, "contradict"),
        ({"ME": "R", "ME-1": "D", "ME-2": "D"}, "cannot all hold|too unlikely"),
        ({"winner": "Green"}, "give D, R or tie"),
        ({"winner": "R", "dem_ev": (300, 538)}, "cannot all hold"),
        ({"dem_ev": (300, 600)}, "whole numbers from 0 to 538"),
        ({"dem_ev": (0, 2)}, "too unlikely"),
    ],
)
def test_bad_conditions(forecast, conditions, message):
    with pytest.raises(be.BayeseloError, match=message):
        forecast.given(conditions)
