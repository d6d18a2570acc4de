"""One bad poll cannot turn a forecast: against exact posteriors on a grid, and against NUTS."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from helpers import command, forty_polls, polls, toy_model, toy_race
from scipy import special, stats

import bayeselo as be
from bayeselo.gaussian.tails import Tails
from bayeselo.models.problem import POLL_TAILS

WILD = {"typo": (1500, 47, 4.7), "huge": (1_000_000, 70, 28)}
ALONE = be.Model(0.0, [be.Level("own", np.eye(54))], {"own_sd": 30, "poll_noise_sd": 8}, correction=0)


def mixture_density(surprise, variance):
    kinds = zip(POLL_TAILS.chances, POLL_TAILS.extra_sds, strict=True)
    return sum(chance * stats.norm(0, np.sqrt(variance + sd**2)).pdf(surprise) for chance, sd in kinds)


def with_wild(kind):
    size, dem, rep = WILD[kind]
    row = polls(state="US", pollster="<b>Rogue</b>", start_date="2028-11-02", end_date="2028-11-04", sample_size=size)
    return pd.concat([forty_polls(), row.assign(dem=dem, rep=rep)])


def on_the_eve(table):
    return be.load_race(2028, polls=table, as_of="2028-11-06")


def test_the_density_and_the_draws_are_the_mixtures():
    surprises = np.array([0, 20, 60, 400, 2500.0])
    np.testing.assert_allclose(POLL_TAILS.log_density(surprises, 150.0), np.log(mixture_density(surprises, 150)))
    assert Tails().log_density(np.array(3.0), 4.0) == pytest.approx(stats.norm(0, 2).logpdf(3))
    assert np.isfinite(POLL_TAILS.log_density(np.float32(1e5), np.float32(100)))
    drawn, grid = POLL_TAILS.draw(np.full(400_000, 150.0), np.random.default_rng(0)), np.arange(45, 3000) + 0.5
    assert (abs(drawn) > 45).mean() == pytest.approx(2 * mixture_density(grid, 150).sum(), rel=0.05)


@pytest.mark.parametrize(("size", "dem"), [(900, 55), (900, 58), (900, 61), (900, 9), (100_000, 99), (1_000_000, 0)])
def test_one_odd_poll_gives_the_exact_posterior_mean(size, dem):
    table = polls(
        pollster=list("abcde"), sample_size=[800] * 4 + [size], dem=[50] * 4 + [dem], rep=[50] * 4 + [100 - dem]
    )
    fit, gaps = ALONE.fit(be.load_race(2016, polls=table)), np.arange(-500, 500, 0.5)
    data = fit.idata.constant_data
    surprises, variance = data["poll_gap"].to_numpy() - gaps[:, None], data["poll_sampling_sd"].to_numpy() ** 2 + 8**2
    weights = special.softmax(np.log(mixture_density(surprises, variance)).sum(axis=1) + stats.norm(0, 30).logpdf(gaps))
    assert fit.forecast().contests.at["PA", "share"] == pytest.approx(
        weights @ (1 / (1 + 10 ** (-gaps / 400))), abs=5e-4
    )


def test_of_two_polls_the_one_that_the_prior_rules_out_is_discounted():
    table = polls(pollster=["plain", "wild"], sample_size=[800, 100_000], dem=[52, 99], rep=[48, 1])
    forecast = ALONE.fit(be.load_race(2016, polls=table)).forecast()
    assert forecast.polls["weight"].round(1).tolist() == [1, 0]
    assert 0.51 < forecast.contests.at["PA", "share"] < 0.52


@pytest.mark.parametrize(("one", "other"), [(58, 42), (60, 41), (61, 42.5), (40, 57)])
def test_two_polls_that_contradict_each_other_give_about_the_exact_chance(one, other):
    table = polls(pollster=["a", "b"], sample_size=2000, dem=[one, other], rep=[100 - one, 100 - other])
    fit, gaps = ALONE.fit(be.load_race(2016, polls=table)), np.arange(-500, 500) + 0.5
    data = fit.idata.constant_data
    surprises, variance = data["poll_gap"].to_numpy() - gaps[:, None], data["poll_sampling_sd"].to_numpy() ** 2 + 8**2
    weights = special.softmax(np.log(mixture_density(surprises, variance)).sum(axis=1) + stats.norm(0, 30).logpdf(gaps))
    assert fit.forecast().contests.at["PA", "p_dem"] == pytest.approx(weights @ (gaps > 0), abs=0.13)


def test_a_lone_poll_is_named_if_it_decides_the_headline_and_is_no_view_if_it_is_absurd():
    plausible, absurd = (
        be.Elo().fit(be.load_race(2016, polls=polls(state=state, dem=dem, rep=rep)), pointwise=False).forecast()
        for state, dem, rep in (("NJ", 44, 48), ("DC", 7, 88))
    )
    assert "alone moves the chance: Acme, NJ" in repr(plausible)
    assert absurd.summary()["discounted"]
    assert not absurd.summary()["decisive"]
    assert "polls_alone" not in absurd.views.index


def test_polls_that_agree_are_believed_however_far_from_the_prior():
    forecast = ALONE.fit(be.load_race(2016, polls=polls(pollster=list("abcdefgh"), dem=75, rep=25))).forecast()
    assert forecast.contests.at["PA", "share"] > 0.73
    assert not forecast.summary()["discounted"]


def test_a_huge_sample_counts_for_no_more_than_a_large_one():
    large, huge = (ALONE.problem(be.load_race(2016, polls=polls(sample_size=size))) for size in (6000, 6_000_000))
    assert huge.sampling_variance == pytest.approx(large.sampling_variance, rel=1e-3)


def test_small_lopsided_polls_are_not_pulled_towards_even():
    """Weighing each poll by its own variance would put this two points nearer to even."""
    dem = np.random.default_rng(0).binomial(40, 0.92, 600)
    table = polls(state="DC", pollster=list(map(str, range(600))), sample_size=40, dem=2.5 * dem, rep=100 - 2.5 * dem)
    model = be.Model(300.0, [be.Level("own", np.eye(54))], {"own_sd": 150, "poll_noise_sd": 0}, correction=0)
    found = model.fit(be.load_race(2016, polls=table)).forecast().contests.at["DC", "share"]
    assert found == pytest.approx(dem.mean() / 40, abs=0.003)


@pytest.fixture(scope="module")
def baseline():
    return be.MRF().fit(on_the_eve(forty_polls()), pointwise=False).forecast()


@pytest.mark.parametrize("kind", WILD)
def test_a_wild_poll_among_forty_changes_little_and_is_named(kind, baseline):
    forecast = be.MRF().fit(on_the_eve(with_wild(kind)), pointwise=False).forecast()
    assert forecast.summary()["p_dem"] == pytest.approx(baseline.summary()["p_dem"], abs=0.03)
    assert "<b>Rogue</b>, US, 2028-11-04" in repr(forecast)
    assert "approximation" in repr(forecast)
    assert "discounted" not in repr(baseline)


@pytest.mark.slow
def test_without_heavy_tails_the_typo_turns_the_forecast(baseline):
    forecast = be.MRF(heavy_tails=False).fit(on_the_eve(with_wild("typo")), pointwise=False).forecast()
    assert forecast.summary()["p_dem"] > baseline.summary()["p_dem"] + 0.15


@pytest.mark.slow
def test_the_command_and_its_page_name_the_poll(tmp_path):
    with_wild("typo").to_csv(tmp_path / "polls.csv", index=False)
    run = command("forecast", "--polls", tmp_path / "polls.csv", "--as-of", "2028-11-06", "--out", tmp_path / "out")
    assert "<b>Rogue</b>, US, 2028-11-04: D 47, R 4.7" in run.stdout
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "1 poll was discounted" in page
    assert "<li>&lt;b&gt;Rogue&lt;/b&gt;, US" in page


@pytest.mark.slow
@pytest.mark.parametrize("kind", WILD)
def test_both_samplers_agree_on_wild_polls(kind):
    race = on_the_eve(with_wild(kind))
    one, other = (be.MRF().fit(race, sampler=name, progress=False, pointwise=False) for name in ("collapsed", "nuts"))
    np.testing.assert_allclose(one.shares.mean(axis=(0, 1)), other.shares.mean(axis=(0, 1)), atol=0.0025)


@pytest.mark.slow
def test_the_pymc_likelihood_is_a_density_of_gaps_that_its_draws_follow():
    model = toy_model().to_pymc(toy_race(np.random.default_rng(0), 1))
    fixed = pm.do(model, {"poll_mean": np.array([20.0]), "poll_noise_sd": 5.0})
    gaps, observed = np.arange(-1500.0, 1500.0), fixed["poll_gap"]
    densities = np.exp(pm.logp(observed, gaps[:, None]).eval()).ravel()
    assert densities.sum() == pytest.approx(1, abs=1e-3)
    expected = mixture_density(gaps - 20, model["poll_sampling_sd"].eval() ** 2 + 25)
    np.testing.assert_allclose(densities, expected, rtol=1e-6)
    drawn = np.sort(pm.draw(observed, 5000, random_seed=0).ravel())
    assert np.abs(np.searchsorted(drawn, gaps + 0.5) / 5000 - densities.cumsum()).max() < 0.025
