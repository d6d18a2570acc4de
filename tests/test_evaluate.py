"""Scores, comparison, sweeps, and a backtest that cannot peek."""

from dataclasses import replace
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pytest
from helpers import fixed_at_medians, polls
from scipy import stats

import bayeselo as be
from bayeselo.data.contests import STATE_OF, STATES, packaged
from bayeselo.data.history import electors, packaged_history
from bayeselo.evaluate import backtesting, scores
from bayeselo.evaluate.pointwise import future_log_densities
from bayeselo.gaussian.design import design_of
from bayeselo.gaussian.posterior import condition

FORECASTS, BY_DATE = "reference/published_forecasts.csv", "reference/published_by_date.csv"


def test_crps_of_a_normal():
    draws, z = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)[:, None], 0.7
    exact = z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - np.pi**-0.5
    assert scores.crps(draws, np.array([z]))[0] == pytest.approx(exact, abs=1e-4)


@pytest.mark.needs(FORECASTS)
def test_our_scores_reproduce_the_published_ones(data):
    theirs = (
        pd.read_csv(data / FORECASTS)
        .query("forecaster == 'FiveThirtyEight' and year == 2020")
        .set_index("state")
        .loc[STATES]
    )
    result, votes = (
        packaged_history().shares.loc[2020, STATES].to_numpy(),
        electors(2020).groupby(STATE_OF).sum()[STATES],
    )
    found = scores.winner_scores(theirs["p_dem"].to_numpy(), result, votes) | scores.share_scores(
        theirs[["dem_2p"]].to_numpy().T / 100, result
    )
    published = packaged("published_scores.csv").query("forecaster == 'FiveThirtyEight' and cycle == 2020").iloc[0]
    for name in ("rmse", "brier", "brier_electors", "log_loss"):
        assert found[name] == pytest.approx(published[name], rel=0.005)


@pytest.mark.slow
def test_comparison_prefers_effects_and_stacks(race, fit, tmp_path):
    fits = {"elo": be.Elo().fit(race), "mrf": fit}
    result = be.compare(fits)
    assert (
        list(result.table.index)
        == list(az.compare({name: at.idata for name, at in fits.items()}).index)
        == ["mrf", "elo"]
    )
    assert result.table.at["mrf", "pareto_k_high"] < 0.002 * len(race.polls)
    assert result.table["lfo"].idxmax() == "mrf"
    stacked = result.stacked()
    assert stacked.summary()["p_dem"] == pytest.approx(result.table["weight"] @ result.table["p_dem"], abs=0.01)
    by_model = [result.forecasts[name].views["p_dem"].iloc[0] for name in result.table.index]
    assert stacked.views["p_dem"].iloc[0] == pytest.approx(result.table["weight"] @ by_model, abs=0.001)
    assert be.load_forecast(stacked.save(tmp_path)).given(FL="R").summary()["p_dem"] < stacked.summary()["p_dem"]
    assert "not predicting elections well" in result.report(tmp_path).read_text(encoding="utf-8")
    with pytest.raises(be.BayeseloError, match="other polls"):
        be.compare({"mrf": fit, "early": be.Elo().fit(race.on("2016-01-01"))})


def test_the_future_score_is_a_predictive_density_given_earlier_polls_alone():
    race = be.load_race(2016, as_of="2016-01-20")
    model = fixed_at_medians(be.Elo(heavy_tails=False), race)
    fit, future = model.fit(race), (race.polls["end_date"] > "2016-01-10").to_numpy()
    system, values = fit.problem.system, fit.problem.medians

    def evidence(rows):
        part = replace(system, **{name: getattr(system, name)[rows] for name in ("value", "variance", "place", "age")})
        return condition(design_of(part), values).log_likelihood

    expected = [evidence(~future | (np.arange(len(future)) == at)) - evidence(~future) for at in np.flatnonzero(future)]
    np.testing.assert_allclose(future_log_densities(fit, future), expected, atol=1e-3)


@pytest.mark.slow
def test_a_comparison_on_five_polls_names_no_best_model_and_keeps_its_interval(tmp_path):
    race = be.load_race(2028, polls=Path(__file__).parent.parent / "data/example_polls_2028.csv")
    result = be.compare({"elo": be.Elo(), "effects": be.Effects()}, race=race, interval=0.5)
    page = result.report(tmp_path).read_text(encoding="utf-8")
    assert all("too few polls to rank" in text and "under 100 polls" in text for text in (page, repr(result)))
    assert "N &lt; 100" in page
    assert "50% interval" in page
    assert "90% interval" not in page


@pytest.mark.slow
def test_sweeps_give_the_same_numbers_on_a_dask_cluster(tmp_path):
    from distributed import LocalCluster

    race, vary = be.load_race(2016, as_of="2016-01-01"), {"national_sd": [3, 80]}
    local = be.sensitivity(be.Elo(), race, vary)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = be.sensitivity(be.Elo(), race, vary, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(local.table, remote.table)
    assert local.table["p_dem"].nunique() == 3
    assert "Doubt about the national prior = 80" in local.report(tmp_path).read_text(encoding="utf-8")
    assert be.sensitivity(be.Classic(), race).table["p_dem"].nunique() == 7


@pytest.mark.needs("polls/")
@pytest.mark.slow
def test_a_backtest_resumes_and_matches_on_a_cluster(tmp_path, monkeypatch):
    from distributed import LocalCluster

    plan = {"cycles": [2012], "days": [100], "models": ["repeat", "classic", "elo", "mrf"]}
    whole = be.backtest(**plan, out=tmp_path)
    for name in ("elo", "mrf"):
        next((tmp_path / "finished").glob(f"{name}*")).unlink()
    ran, run_jobs = [], backtesting.run_jobs
    monkeypatch.setattr(
        backtesting, "run_jobs", lambda job, jobs, *rest: ran.extend(jobs) or run_jobs(job, jobs, *rest)
    )
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        resumed = be.backtest(**plan, out=tmp_path, scheduler=cluster.scheduler_address)
    assert [job[0].name for job in ran] == ["elo", "mrf"]
    pd.testing.assert_frame_equal(whole.scores, resumed.scores)
    assert whole.scores.set_index("model").at["repeat", "brier"] == 2 / 51  # Indiana and North Carolina changed sides
    assert "close to one observation" in resumed.report(tmp_path).read_text(encoding="utf-8")


@pytest.mark.needs("polls/2012_economist_all_polls.csv")
def test_a_backtest_scores_models_of_your_own(tmp_path):
    plan = {"cycles": [2012], "days": [1], "out": tmp_path}
    moving, still = (be.backtest(**plan, models={"mine": be.Classic(k=k)}).scores.loc[0, "rmse"] for k in (50, 0))
    assert moving != still == pytest.approx(be.backtest(**plan, models=["repeat"]).scores.loc[0, "rmse"])
    assert "mine" in be.backtest(**plan, models={"mine": be.Classic()}).report(tmp_path).read_text(encoding="utf-8")


@pytest.mark.needs("polls/")
def test_the_backtest_scores_battlegrounds_the_nation_and_the_winner():
    rows = be.backtest(days=[1, 300], models=["repeat"], progress=False).scores.set_index(["days", "cycle"])
    assert list(rows.loc[1].index) == list(range(2000, 2025, 4))
    assert list(rows.loc[300, "polls"].items()) == [(2008, 4), (2012, 0), (2016, 39), (2020, 39), (2024, 944)]
    assert rows.loc[1, "dem_won"].tolist() == [False, False, True, True, False, True, False]
    assert rows.loc[1, "brier_winner"].tolist() == [1, 0, 1, 0, 1, 1, 1]
    assert rows.at[(1, 2024), "national_miss"] == pytest.approx(52.27 - 49.25, abs=0.01)


@pytest.mark.needs(FORECASTS, BY_DATE)
def test_our_battlegrounds_are_those_of_the_published_scores(data):
    theirs = pd.read_csv(data / FORECASTS).query("forecaster == 'FiveThirtyEight' and year == 2020").set_index("state")
    last, result = (packaged_history().shares.loc[cycle] for cycle in (2016, 2020))
    close = np.array(STATES)[scores.battlegrounds(last[STATES].to_numpy(), last["US"])]
    found = scores.distances(theirs.loc[close, "dem_2p"].to_numpy()[None] / 100, result[close].to_numpy())["rmse"]
    assert found == pytest.approx(pd.read_csv(data / BY_DATE).at[0, "rmse_battlegrounds"], abs=0.01)


@pytest.mark.slow
def test_a_reweighted_sweep_matches_refits():
    race = be.load_race(2016, as_of="2016-09-01")
    model, names = be.MRF(), ["national_sd", "lean_sd", "national_step_sd", "national_error_sd"]
    table = be.sensitivity(model, race, progress=False).table
    doubled = {name: [be.Prior.matching(model.prior_quantiles(race)[name], 2, False)] for name in names}
    refits = be.sensitivity(model, race, doubled, progress=False).table.set_index("setting").loc[names]
    found = table.query("value == '× 2'").set_index("setting").loc[names]
    assert refits["refitted"].all()
    assert not found["refitted"].all()
    assert np.ptp(found["p_dem"]) > 0.04
    np.testing.assert_allclose(found.filter(like="p_dem"), refits.filter(like="p_dem"), atol=0.025)
    np.testing.assert_allclose(found.filter(like="dem_ev"), refits.filter(like="dem_ev"), atol=7)


@pytest.mark.slow
def test_a_sweep_refits_where_a_prior_changes_which_polls_are_believed():
    race = be.load_race(2016, polls=polls(state="US", dem=25, rep=65))
    row = be.sensitivity(be.Elo(), race, progress=False).table.set_index(["setting", "value"]).loc["national_sd", "× 2"]
    assert row["refitted"]
