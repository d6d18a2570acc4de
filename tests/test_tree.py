"""The ArviZ tree of a fit, read by ArviZ itself and checked against refits."""

from dataclasses import replace

import arviz as az
import matplotlib
import numpy as np
import pytest
import xarray as xr
from helpers import fixed_at_medians, toy_model, toy_race
from scipy import special, stats

import bayeselo as be
from bayeselo.gaussian.posterior import condition

matplotlib.use("agg")


def test_every_group_of_draws_has_chains_and_draws(small_fit):
    tree = small_fit.idata
    sampled = {"posterior", "prior", "predictions", "sample_stats", "log_prior", "log_likelihood", "ratings"}
    sampled |= {"prior_predictive", "posterior_predictive", "ordinary_predictive"}
    assert set(tree.children) == sampled | {"observed_data", "constant_data"}
    assert all(each.dims[:2] == ("chain", "draw") for name in sampled for each in tree[name].values())
    assert all(node.attrs["inference_library"] == "bayeselo" for node in tree.subtree)
    assert [tree[f"{name}_predictive"].attrs["replicates"] for name in ("posterior", "ordinary")] == [
        "leave-one-out",
        "ordinary",
    ]
    np.testing.assert_allclose(
        tree.posterior["dem_share"], tree.predictions["dem_share"].sel(draw=tree.posterior["draw"])
    )
    prior = small_fit.problem.system.priors["lean_sd"].parameters
    exact = stats.lognorm(prior["sigma"], scale=np.exp(prior["mu"])).logpdf(tree.posterior["lean_sd"])
    np.testing.assert_allclose(tree.log_prior["lean_sd"], exact, atol=1e-3)


def test_arviz_plots_the_tree_as_it_is(small_fit):
    tree = small_fit.idata
    assert "dem_share[PA]" in az.summary(tree, var_names=["dem_share", "lean_sd"]).index
    for plot in (az.plot_trace, az.plot_rank, az.plot_prior_posterior, az.plot_psense_dist):
        assert plot(tree, var_names=["lean_sd"]).viz
    for group in ("prior_predictive", "posterior_predictive"):
        assert az.plot_ppc_dist(tree, group=group).viz
    assert az.plot_khat(az.loo(tree, pointwise=True)).viz
    assert az.plot_loo_pit(tree).viz


def test_leave_one_out_matches_refits_without_each_poll():
    """Each refit is a grid over the one free scale."""
    race = toy_race(np.random.default_rng(1), 14)
    model = fixed_at_medians(toy_model(), race, poll_noise_sd=be.Prior.around(10))
    fit, scores = model.fit(race, draws=2000), np.linspace(-4, 4, 25)
    data, noise, problem = fit.idata.constant_data, 10 * np.exp(0.5 * scores), fit.problem
    means, densities = [], []
    for poll in range(14):
        unseen = replace(problem.system, variance=np.where(np.arange(14) == poll, 1e9, problem.system.variance))
        refits = [
            condition(problem.with_system(unseen).design, problem.medians | {"poll_noise_sd": sd}) for sd in noise
        ]
        weights = special.softmax([each.log_likelihood for each in refits] - scores**2 / 2)
        mean, variance = np.array([each.leave_one_out for each in refits])[..., poll].T
        given_scale = problem.tails.log_density(
            unseen.value[poll] - mean, variance - 1e9 + problem.sampling_variance[poll]
        )
        densities.append(special.logsumexp(given_scale, b=weights))
        means.append(weights @ mean)
    np.testing.assert_allclose(az.loo(fit.idata, pointwise=True).elpd_i, densities, atol=0.04)
    rmse = np.sqrt(np.mean((data.poll_gap.to_numpy() - means) ** 2))
    assert az.loo_metrics(fit.idata, round_to="none").mean == pytest.approx(rmse, rel=0.02)
    ordinary = fit.idata.ordinary_predictive["poll_gap"].mean(["chain", "draw"])
    assert np.sqrt(((ordinary - data.poll_gap) ** 2).mean()) < 0.9 * rmse


def test_packing_the_saved_draws_changes_no_diagnostic(fit, forecast, saved):
    tree = xr.load_datatree(saved / "posterior.nc")
    assert tree["log_likelihood"]["poll_gap"].encoding["dtype"] == "int16"
    for group in ("log_likelihood", "posterior", "posterior_predictive", "ratings"):
        xr.testing.assert_equal(tree[group].to_dataset(), forecast.tree[group].to_dataset())
    packed, exact = (az.loo(each, pointwise=True) for each in (tree, fit.idata))
    assert packed.elpd == pytest.approx(exact.elpd, abs=0.05)
    assert (packed.pareto_k > 0.6).sum() == (exact.pareto_k > 0.6).sum()
    packed, exact = (az.psense_summary(each, var_names=list(fit.scales))["likelihood"] for each in (tree, fit.idata))
    np.testing.assert_allclose(packed, exact, atol=0.003)


def test_leave_one_out_is_exact_when_every_scale_is_fixed():
    race = toy_race(np.random.default_rng(1), 14)
    fit = fixed_at_medians(toy_model(), race).fit(race)
    assert az.loo(fit.idata).elpd == pytest.approx(float(fit.idata.log_likelihood["poll_gap"][0, 0].sum()), abs=0.01)
    assert not be.compare({"fixed": fit, "free": toy_model()}).table["pareto_k_high"].any()


def test_loo_pit_is_uniform_when_the_model_is_right():
    race = toy_race(np.random.default_rng(2), 300)
    pit = az.loo_pit(toy_model(poll_noise_sd=be.Prior.around(1)).fit(race).idata)["poll_gap"]
    assert stats.kstest(pit, "uniform").pvalue > 0.05


def test_power_scaling_uses_the_joint_marginal_likelihood(small_fit):
    tree, problem, names = small_fit.idata, small_fit.problem, ["lean_sd", "poll_noise_sd", "national_error_sd"]
    draws = [
        {name: values.flat[at] for name, values in small_fit.scales.items()}
        for at in range(tree.posterior["lean_sd"].size)
    ]
    joint = np.reshape(
        [condition(problem.design, problem.medians | values).log_likelihood for values in draws], (2, -1)
    )
    exact = tree.copy()
    exact["log_likelihood"] = xr.Dataset({"joint": tree.sample_stats["lp"].copy(data=joint)})
    found, expected = (az.psense_summary(each, var_names=names, round_to=6) for each in (tree, exact))
    np.testing.assert_allclose(found[["prior", "likelihood"]], expected[["prior", "likelihood"]], rtol=0.01)
    assert np.ptp(tree.log_likelihood["poll_gap"].sum("poll").to_numpy() - joint) < 0.01
