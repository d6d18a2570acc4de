"""The statewide models, against known truths and the behaviour that a forecast must have."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, polls, posterior_gaps, simulate

import bayeselo as be
from bayeselo.data.contests import CONTESTS, PLACES, STATES, UNITS, find_place
from bayeselo.data.history import packaged_history
from bayeselo.data.sampling import gaps_and_variances
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.simulate import draw_prior
from bayeselo.scale import to_gap, to_share

PA = UNITS.index("PA")
FIXED = {"national_sd": 20, "lean_sd": 15, "national_error_sd": 10, "contest_error_sd": 8, "poll_noise_sd": 0}
FIXED |= {"correction_doubt_sd": 0, "national_step_sd": 0, "contest_step_sd": 0}


def campaign(rng, count, **columns):
    days = (pd.Timestamp("2016-11-07") - pd.to_timedelta(7 * rng.integers(0, 10, count), "D")).astype(str)
    made = {"state": rng.choice(STATES, count), "pollster": rng.integers(0, 40, count).astype(str)}
    return be.load_race(2016, polls=polls(start_date=days, end_date=days, **(made | columns)))


def test_one_poll_is_an_elo_update():
    race = be.load_race(2016, polls=polls(dem=56, rep=44))
    fit = be.Elo(FIXED, heavy_tails=False).fit(race)
    (poll,), before = fit.forecast().polls.itertuples(), fit.problem.prior_mean[PA]
    after = posterior_gaps(be.Elo(FIXED, heavy_tails=False), race.polls)["PA"]
    assert after == pytest.approx(before + poll.implied_k * (0.56 - poll.expected_share), abs=0.05)
    # By hand: the Kalman gain, times the slope of the gap in the share.
    slope, rating, error = 400 / np.log(10) / (0.54 * 0.46), 20**2 + 15**2, 10**2 + 8**2
    assert poll.implied_k == pytest.approx(slope * rating / (rating + error + slope**2 * 0.56 * 0.44 / 1000), rel=0.01)


def test_a_thousand_polls_reach_the_floor_that_polling_error_sets():
    race = be.load_race(2016, polls=polls(pollster=[f"firm {at}" for at in range(1000)]))
    final = at_medians(be.Elo(FIXED), race)[1].final
    floor = 1 / (1 / (20**2 + 15**2) + 1 / (10**2 + 8**2))
    assert len(race.polls) == 1000
    assert floor <= (final.learnable + final.hidden)[PA, PA] < 1.002 * floor


@pytest.mark.slow
def test_intervals_cover_a_simulated_truth():
    rng, model = np.random.default_rng(0), be.MRF()
    problem, ranks = model.problem(campaign(rng, 150)), []
    values = problem.medians
    for _ in range(120):
        truth = draw_prior(problem.system, values, rng)
        polls_drawn = simulate(problem, truth, values["poll_noise_sd"], rng).polls
        gaps = gaps_and_variances(polls_drawn)[0]
        simulated = problem.with_system(replace(problem.system, value=gaps - problem.offset)).matched_at(values)
        draws = condition(simulated.design, values).draw(rng, 400)[1]
        ranks.append((problem.shares(draws) < problem.shares(problem.system.final(truth))).mean(axis=0))
    for level, slack in ((0.5, 0.05), (0.8, 0.04), (0.95, 0.02)):
        assert (np.abs(np.array(ranks) - 0.5) < level / 2).mean() == pytest.approx(level, abs=slack)


@pytest.mark.slow
def test_planted_effects_come_back_under_their_own_labels():
    rng, count = np.random.default_rng(1), 4000
    labels = {"mode": ["online", "live phone", "mail"], "population": ["lv", "rv", "a"], "partisan": ["", "D", "R"]}
    columns = {name: rng.choice(choices, count) for name, choices in labels.items()}
    problem = be.Effects(heavy_tails=False).problem(
        campaign(rng, count, state=rng.choice(STATES[:16], count), sample_size=4000, **columns)
    )
    planted = {"pollster": {"7": 30}, "pollster_state": {"3 in AZ": -45}, "mode": {"mail": 15}}
    planted |= {"population": {"rv": 12}, "partisan": {"R": -18}}
    truth = draw_prior(problem.system, problem.medians, rng)
    for effect in problem.system.effects:
        truth[effect.name] = np.array([planted[effect.name].get(label, 0.0) for label in effect.labels])
    truth["pollster_state"] += rng.normal(0, 6, len(truth["pollster_state"]))
    # One planted effect is seven times its scale, so heavy tails would put some of it down to bad polls.
    posterior = be.Effects(heavy_tails=False).fit(simulate(problem, truth, 1, rng), pointwise=False).idata.posterior
    for name, ((label, size),) in ((name, effects.items()) for name, effects in planted.items()):
        found = posterior[f"{name}_effect"].mean(["chain", "draw"]).to_series()
        found -= found.median() if name in ("mode", "pollster") else 0
        assert found.abs().idxmax() == label
        assert found[label] == pytest.approx(size, rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("mixing", [0.15, 0.95])
def test_the_strength_of_the_field_on_steps_is_recovered(mixing):
    rng, model = np.random.default_rng(2), be.MRF({"contest_step_sd": be.Prior.around(15)}, weekly=True)
    problem = model.problem(campaign(rng, 1800, sample_size=50_000))
    values = problem.medians | {"step_mixing": mixing, "contest_step_sd": 20, "panel_state_sd": 1}
    race = simulate(problem, draw_prior(problem.system, values, rng), 1, rng)
    scales = model.fit(race, pointwise=False).scales
    assert np.median(scales["step_mixing"]) == pytest.approx(mixing, abs=0.2)  # two posterior sds
    assert np.median(scales["contest_step_sd"]) == pytest.approx(20, rel=0.15)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_numbers_in_any_row_order():
    table = be.load_race(2016, as_of="2016-04-01").rows.table.query("end_date < '2016-04-01'").drop(columns="file")
    one, other = (
        be.MRF().fit(be.load_race(2016, polls=rows), seed=4, cores=cores)
        for rows, cores in ((table, 2), (table.sample(frac=1, random_state=0), 1))
    )
    np.testing.assert_array_equal(one.shares, other.shares)


def test_no_two_contests_are_negatively_correlated(fit, forecast):
    """But for safe ones whose polls are far from the prior, on opposite sides: the scales say which to believe."""
    mixture, in_doubt = forecast.parts.mixture, forecast.contests["p_dem"].between(0.001, 0.999).to_numpy()
    assert np.average(mixture.learnable + mixture.hidden, 0, mixture.weight).min() > 0
    correlations = np.corrcoef(forecast.shares[:, :-1].T)
    assert correlations[in_doubt].min() > 0
    assert (correlations < -2 / fit.diagnostics.ess_share_min**0.5).sum() <= 2


def test_wisconsin_moves_michigan_more_than_mississippi():
    table = polls(state="WI", pollster=list("abcde"), dem=60, rep=36)
    moved = posterior_gaps(be.MRF(), table) - posterior_gaps(be.MRF(), [])
    assert moved["WI"] > moved["MI"] > 1.1 * moved["MS"] > 0
    linked = be.MRF(edges=[("WI", "Mississippi"), ("ME", "MI", 2)])
    moved = posterior_gaps(linked, table) - posterior_gaps(linked, [])
    assert moved["MS"] > moved["MI"]


def test_a_contest_moves_smoothly_from_its_prior():
    tables = [[], *(polls(sample_size=size, dem=60, rep=40) for size in (10, 30, 100, 300, 1000))]
    tables.append(polls(pollster=list("abc"), dem=60, rep=40))
    gaps = np.array([posterior_gaps(be.MRF(), table)["PA"] for table in tables])
    assert (np.diff(gaps) > 0).all()
    assert gaps[-1] < to_gap(0.6)
    assert np.diff(gaps).max() < 0.35 * (gaps[-1] - gaps[0])


def test_a_flooding_firm_does_not_own_the_forecast():
    others = polls(pollster=list("abcdefghij"), dem=48, rep=48)
    days = pd.date_range(end="2016-11-07", periods=60).astype(str)
    flood = pd.concat([others, polls(pollster="flood", start_date=days, end_date=days, dem=54, rep=42)])
    shift = {
        model: posterior_gaps(model(), flood)["PA"] - posterior_gaps(model(), others)["PA"]
        for model in (be.Elo, be.MRF)
    }
    assert shift[be.MRF] < 0.45 * to_gap(54 / 96)
    assert shift[be.MRF] < 0.75 * shift[be.Elo]


def test_missing_columns_drop_their_terms(fit):
    assert "population_effect" in fit.idata.posterior
    assert not {"mode_effect", "partisan_effect", "mode_sd"} & set(fit.idata.posterior)


def test_home_states_and_predictors_shape_the_prior():
    home = (
        be.terms.fundamentals(be.load_race(2028, figures={"dem_home": "pa"})).gaps
        - be.terms.fundamentals(be.load_race(2028)).gaps
    )
    assert home["PA"] > 0
    assert np.count_nonzero(home) == 1
    table, mine = polls(state=["TX", "CA"], dem=[55, 55], rep=[40, 40]), {"oil": {"TX": 9, "OK": 9, "CA": 0, "VT": 0}}
    plain, told = (at_medians(be.MRF(), be.load_race(2016, polls=table, predictors=given))[1] for given in (None, mine))
    assert told.final.mean[UNITS.index("OK")] > plain.final.mean[UNITS.index("OK")]


def test_figures_are_unknown_before_their_release():
    known = [
        packaged_history().known_on(pd.Timestamp(day), 2020).national.loc[2020]
        for day in ("2020-06-15", "2020-07-26", "2020-08-01")
    ]
    assert [list(row.index[row.isna()]) for row in known] == [
        ["approval", "dem_share", "growth"],
        ["dem_share", "growth"],
        ["dem_share"],
    ]


def test_an_earlier_date_forgets_the_users_later_figures():
    race = be.load_race(2028, as_of="2028-10-01", figures={"approval": -10, "dem_home": "PA"})
    assert race.on("2028-03-01").figures == {"dem_home": "PA"}


def test_a_new_district_takes_its_states_lean_with_a_wider_prior():
    problem, given = at_medians(be.MRF(), be.load_race(2000, polls=[]))
    one, two = UNITS.index("NE-1"), UNITS.index("NE-2")
    variance = (given.final.learnable + given.final.hidden).diagonal()
    assert problem.prior_mean[one] == problem.prior_mean[two]
    assert variance[two] > 1.5 * variance[UNITS.index("KS")]


def test_priors_are_listed_overridden_and_checked(race):
    model = be.MRF({"pollster_sd": be.Prior("Gamma", mu=5, sigma=1)})
    assert "Gamma(mu=5, sigma=1)" in repr(model)
    assert model.priors(race)["pollster_sd"].at_score(0) == pytest.approx(4.93, abs=0.02)
    with pytest.raises(be.BayeseloError, match="no prior 'pollster'.*pollster_sd"):
        be.MRF({"pollster": 3}).fit(race)
    for bad in ({"lean_sd": be.Prior("Normal", mu=0, sigma=1)}, {"lean_mixing": 2}, {"lean_sd": be.Prior("Nope")}):
        with pytest.raises(be.BayeseloError):
            be.MRF(bad)


def test_wyoming_is_safe(forecast):
    assert forecast.contests.loc["WY", "p_dem"] < 0.01
    assert forecast.ratings.loc["WY"]["gap"].iloc[-1] == pytest.approx(
        to_gap(forecast.shares[:, PLACES.index("WY")]).mean(), abs=4
    )


@pytest.mark.slow
@pytest.mark.needs("polls/")
@pytest.mark.parametrize("cycle", range(2000, 2025, 4))
def test_every_cycle_converges_by_default(cycle):
    diagnostics = be.MRF().fit(be.load_race(cycle), pointwise=False).diagnostics
    assert diagnostics.r_hat_max <= 1.01
    assert diagnostics.ess_share_min >= 1000
    assert diagnostics.ess_bulk_min >= 400


AVERAGES, RATINGS = "polls/538_poll_averages_2020_asof_1026.csv", "reference/nguyen_2020_ratings.csv"


@pytest.mark.needs(AVERAGES, RATINGS)
def test_classic_reproduces_the_post(data):
    race, printed = be.load_race(2020, polls=data / AVERAGES), pd.read_csv(data / RATINGS)
    fit = be.Classic(as_published=True).fit(race)
    both = printed.assign(state=printed["state"].map(find_place)).merge(fit.ratings, on=["state", "week"])
    assert len(both) == len(printed) == len(fit.ratings) == 1444
    # Only the seeds have decimals, and the post's table cuts them off.
    np.testing.assert_array_equal(both[["JB", "DT"]], np.floor(both[["dem", "rep"]]))
    np.testing.assert_allclose(both["prob"], both["p_dem"], atol=1e-5)
    assert round(fit.forecast().summary()["p_dem"], 3) == 0.776
    assert round(be.Classic().fit(race).forecast().summary()["p_dem"], 3) == 0.808


@pytest.mark.parametrize("options", [{"sampler": "banana"}, {"drws": 3}, {"sampler": "nuts", "tune": 5}, {"seed": -1}])
def test_classic_refuses_options_that_make_no_sense(race, options):
    with pytest.raises(be.BayeseloError):
        be.Classic().fit(race, **options)


@pytest.mark.parametrize(
    ("cycle", "names", "expected"),
    [
        (2024, {"dem": "Harris"}, {"dem_home": "CA", "incumbent_running": 0}),
        (2024, {"dem": "Biden"}, {"dem_home": "DE", "incumbent_running": 1}),
        (2024, {"dem": "Joseph R. Biden Jr."}, {"dem_home": "DE", "incumbent_running": 1}),
        (2024, {"dem": "Jill Biden"}, {"dem_home": None, "incumbent_running": 0}),
        (2024, {"dem": "Hillary Clinton"}, {"dem_home": "NY", "incumbent_running": 0}),
        (2024, {"dem": "Newsom", "figures": {"dem_home": "CA"}}, {"dem_home": "CA", "incumbent_running": 0}),
        (2020, {"rep": "Pence"}, {"rep_home": None, "incumbent_running": 0}),
        (2028, {"rep": "Donald Trump Jr."}, {"rep_home": None, "incumbent_running": 0}),
    ],
)
def test_another_candidate_has_their_own_home_state_and_incumbency(cycle, names, expected):
    race = be.load_race(cycle, polls=[], **names)
    assert {name: race.inputs.settings["figures"].get(name) for name in expected} == expected


def test_bidens_home_state_moves_the_prior_from_california_to_delaware():
    biden, harris = (be.terms.fundamentals(be.load_race(2024, polls=[], dem=name)).gaps for name in ("Biden", None))
    assert ((biden - harris).idxmax(), (biden - harris).idxmin()) == ("DE", "CA")


def test_polls_without_a_pollster_have_no_pollster_effects():
    names = [
        term.name for term in be.MRF().problem(be.load_race(2016, polls=polls(pollster="", dem=[48, 50]))).system.terms
    ]
    assert not [name for name in names if name.startswith(("pollster", "panel"))]


def test_classic_by_hand():
    fit = be.Classic(k=100, start=1500).fit(be.load_race(2016, polls=polls(dem=60, rep=40)))
    seeds, ratings = to_gap(packaged_history().shares.loc[2012]), fit.ratings.set_index("state")
    gain = 100 * 0.2 * (1 - to_share(seeds["PA"]))
    assert ratings.loc["PA"].iloc[-1][["dem", "rep"]].tolist() == [round(1500 + seeds["PA"] + gain), round(1500 - gain)]
    assert ratings.loc["TX", "rep"] == 1500 - seeds["TX"]
    forecast = fit.forecast()
    assert (forecast.wins[:, CONTESTS.index("NE-2")] == forecast.wins[:, CONTESTS.index("NE")]).all()
    simulated = np.bincount(forecast.wins @ forecast.map.seat_counts, minlength=539).cumsum() / len(forecast.wins)
    np.testing.assert_allclose(forecast.ev_distribution.cumsum(), simulated, atol=0.02)
    assert forecast.given(ME="R").contests.loc["ME-1", "p_dem"] == 0


def test_the_explanation_starts_at_the_prior_and_passes_through_the_polls(fit, forecast):
    means = fit.idata.posterior.to_dataset().mean(["chain", "draw"])
    effects = sum(each.design @ means[f"{each.name}_effect"].to_numpy() for each in fit.problem.system.effects)
    adjusted = forecast.polls.assign(share=forecast.polls["share"] - effects / 700)
    why, recent = forecast.parts.why, adjusted.query("end_date >= '2016-11-01'")
    np.testing.assert_allclose(why["prior"], fit.problem.shares(np.zeros(len(UNITS))), atol=0.004)
    busy = ["FL", "NC", "PA"]
    np.testing.assert_allclose(
        forecast.contests.loc[busy, "share_polls_alone"], recent.groupby("state")["share"].mean()[busy], atol=0.007
    )
