"""Models of one's own terms, and maps of one's own."""

import re
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, polls, toy_model, toy_race

import bayeselo as be
from bayeselo.data.contests import STATES


def final_mean(model, race):
    problem, given = at_medians(model, race)
    return problem.prior_mean + given.final.mean


def test_a_toy_map_of_five_districts_is_forecast_saved_and_reported(tmp_path):
    forecast = toy_model().fit(toy_race(np.random.default_rng(0), 60)).forecast()
    np.testing.assert_allclose(forecast.contests["share"], [0.58, 0.53, 0.5, 0.47, 0.42], atol=0.015)
    summary = forecast.summary()
    # North and East are the Democrat's, and West and South the Republican's, so Centre decides.
    assert (summary["tipping_point"], summary["p_tie"], len(forecast.ev_distribution)) == ("Centre", 0, 12)
    assert summary["p_dem"] == pytest.approx(forecast.contests.at["Centre", "p_dem"], abs=0.02)
    assert forecast.given(centre="D").summary()["p_dem"] > 0.95
    page = forecast.report(tmp_path).read_text(encoding="utf-8")
    assert "; 6 win" in page
    assert not re.search(r"electoral|presidential|(?<![\d.])269(?![\d.])", page)
    assert be.load_forecast(tmp_path).summary() == summary


def test_a_preset_says_that_it_needs_presidential_history():
    with pytest.raises(be.BayeseloError, match="compose a be.Model"):
        be.MRF().fit(toy_race(np.random.default_rng(0)))


@pytest.mark.parametrize(
    "options",
    [{"seats": {"A": 1}}, {"majority": 2}, {"turnout": {"A": 5}}, {"edges": [("A", "Z", 1)]}, {"parts": {"A": ["Z"]}}],
)
def test_a_map_that_cannot_be_is_refused(options):
    with pytest.raises(be.BayeseloError):
        be.ElectoralMap(**{"seats": {"A": 2, "B": 2, "C": 1}} | options)


def test_a_preset_is_a_frozen_model_of_public_terms(small_race):
    t = be.terms
    terms = [t.national, t.national_walk, t.national_error, t.correction_doubt, t.national_early]
    local = t.lean, t.contest_walk, t.contest_error, t.contest_early
    terms += [lambda race, term=term: term(race, graph=False) for term in local]
    np.testing.assert_allclose(
        final_mean(be.Model(t.last_election, terms), small_race), final_mean(be.Elo(), small_race)
    )
    assert isinstance(be.MRF(), be.Model)
    with pytest.raises(FrozenInstanceError):
        be.MRF().terms = ()


def test_a_field_without_the_effects():
    model = be.Model(be.terms.last_election, [be.terms.national, be.terms.lean])
    race = be.load_race(2016, polls=polls(state="WI", dem=60, rep=36))
    moved = pd.Series(final_mean(model, race) - final_mean(model, be.load_race(2016, polls=[])), race.map.units)
    assert set(model.priors(race)) == {"national_sd", "lean_sd", "lean_mixing", "poll_noise_sd"}
    assert moved["WI"] > moved["MI"] > moved["MS"]


def test_one_term_alone_is_a_uniform_swing(small_race):
    fit = be.Model(be.terms.last_election, [be.terms.national]).fit(small_race)
    swings = fit.idata.posterior["gap"].mean(["chain", "draw"]) - fit.problem.prior_mean
    assert swings.std() < 0.05 < abs(swings.mean())
    assert 0 <= fit.forecast().summary()["p_dem"] <= 1


def test_a_model_that_leaves_the_result_no_room_is_refused(small_race):
    with pytest.raises(be.BayeseloError, match="fixes the result at its prior mean"):
        be.Model(be.terms.last_election, [be.terms.national_walk]).fit(small_race)


def test_terms_take_plain_arrays_and_labelled_ones_in_any_order(small_race):
    units, online = small_race.map.units, (small_race.polls["sample_size"] > 900).to_numpy()
    lakes = pd.Series(np.isin(STATES, ["MI", "WI", "ME"]), STATES)
    chain = np.eye(len(units), k=1) + np.eye(len(units), k=-1)
    plain = [
        be.Level("lakes", [unit[:2] in ("MI", "WI", "ME") for unit in units]),
        be.Effect("large", online),
        be.Field("row", chain),
        be.Walk("south", np.isin(units, ["FL", "GA"])),
    ]
    labelled = [
        be.Level("lakes", lakes.sample(frac=1, random_state=0)),
        be.Effect.of_groups("large", np.where(online, "yes", "")),
        be.Field("row", pd.DataFrame(chain, units, units).iloc[::-1, ::-1]),
        be.Walk("south", be.Level("south", np.isin(units, ["FL", "GA"])[:, None])),
    ]
    priors = {"lakes_sd": 10, "large_sd": 5, "row_sd": 8, "south_sd": 2}
    one, other = (final_mean(be.Elo(priors, terms), small_race) for terms in (plain, labelled))
    np.testing.assert_allclose(one, other)
    assert np.abs(one - final_mean(be.Elo(), small_race)).max() > 1


def test_no_correction_applies_no_expected_error(small_race):
    errors = [be.Elo(correction=share).problem(small_race).expected_error for share in (0, 0.5, 1)]
    np.testing.assert_allclose(errors[:2], [0 * errors[2], errors[2] / 2])
    assert errors[2].any()


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda race: be.Level("mine", np.ones(56)), "each of the 54"),
        (lambda race: be.Level("mine", pd.Series({"PA": 1.0})), "no row for AK"),
        (lambda race: be.Level("mine", np.full(54, np.nan)), "none missing"),
        (lambda race: be.Effect("mine", [1, 2]), "a row for each of the"),
        (lambda race: be.Effect("mine", race.polls["pollster"]), "use Effect.of_groups"),
        (lambda race: be.Field("mine", np.triu(np.ones((54, 54)))), "symmetric"),
        (lambda race: be.Field("mine", np.ones((3, 3))), "a row and a column for each"),
        (lambda race: be.Walk("mine", np.ones(54), [3, 1]), "increasing"),
        (lambda race: be.Level("lean", np.ones(54)), "'lean' is taken"),
        (lambda race: be.Level("mine", np.ones(54)), "'mine_sd' needs a prior"),
        (lambda race: be.Level("urban/rural", np.ones(54)), "slash"),
        (lambda race: be.Level("people", np.linspace(5e5, 4e7, 54), "lean_sd"), "Standardise"),
        (np.ones(54), "is not a term"),
    ],
)
def test_a_bad_term_names_its_fault(small_race, term, message):
    with pytest.raises(be.BayeseloError, match=message):
        be.Elo(terms=[term]).fit(small_race)
