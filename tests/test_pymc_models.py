"""`to_pymc`, and what becomes of a model that a user has changed."""

import inspect

import arviz as az
import numpy as np
import pymc as pm
import pytest
from helpers import contents, toy_model, toy_race
from pymc.model_graph import ModelGraph

import bayeselo as be
from bayeselo.gaussian import nuts
from bayeselo.gaussian.draws import Sampling
from bayeselo.gaussian.simulate import draw_prior
from bayeselo.scale import ELO_PER_LOGIT


def with_likelihood(race, base):
    """The polls' gaps scatter as a normal, without heavy tails."""
    with base.to_pymc(race, likelihood=False) as model:
        sigma = pm.math.sqrt(model["poll_sampling_sd"] ** 2 + model["poll_noise_sd"] ** 2)
        pm.Normal("polled", mu=model["poll_mean"], sigma=sigma, observed=model["poll_gap"], dims="poll")
    return model


@pytest.mark.parametrize("field", ["whitened", "potentials"])
def test_every_variable_has_named_dims_and_the_trees_names(race, fit, field):
    model = be.MRF().to_pymc(race, field)
    dims = {name: tuple(model.named_vars_to_dims.get(name, ())) for name in model.named_vars}
    assert all(len(dims[name]) == each.ndim and all(dims[name]) for name, each in model.named_vars.items())
    for group, leading in (("posterior", 2), ("constant_data", 0), ("observed_data", 0)):
        for name, each in fit.idata[group].items():
            assert dims[name] == each.dims[leading:], name
            assert all(list(model.coords[dim]) == list(each[dim].to_numpy()) for dim in dims[name])
    others = {each.name for each in model.unobserved_RVs} - set(fit.idata.posterior)
    assert {name for name in others if not name.endswith("_z")} == {"rating_gap", "poll_mean"}
    assert {each.name for each in (*model.data_vars, *model.observed_RVs)} == set(fit.idata.constant_data)
    assert [each.name for each in model.observed_RVs] == list(fit.idata.observed_data) == list(fit.idata.log_likelihood)


def test_the_graph_has_few_arrows_into_each_term(race):
    model = be.MRF().to_pymc(race)
    parents = ModelGraph(model).make_compute_graph()
    assert parents["lean"] == {"lean_z", "lean_sd", "lean_mixing", "correction_z"}
    assert "pollster_effect -> poll_mean" in pm.model_to_graphviz(model).source


def test_the_pymc_model_has_the_same_poll_means_as_the_closed_form(race):
    early = race.on("2016-09-01")
    model = be.MRF({"slopes_sd": 2}, [be.Effect("slopes", early.polls[["dem", "rep"]] / 50)])
    problem, pymc_model = model.problem(early), model.to_pymc(early)
    latents = draw_prior(problem.system, problem.medians, np.random.default_rng(0))
    variables = {
        name: pymc_model[f"{name}_effect" if f"{name}_effect" in pymc_model.named_vars else name] for name in latents
    }
    given = {each: latents[name].reshape(latents[name].shape[: each.ndim]) for name, each in variables.items()}
    expected = problem.offset + problem.system.fitted({name: value[None] for name, value in latents.items()})[0]
    np.testing.assert_allclose(pymc_model["poll_mean"].eval(given, mode="FAST_COMPILE"), expected)


def test_every_scale_is_sampled_without_bounds():
    race = be.load_race(2028)
    model = be.MRF().to_pymc(race)
    assert all(model.rvs_to_transforms[model[name]] for name in be.MRF().problem(race).system.free)


@pytest.mark.slow
def test_plain_pm_sample_ends_in_a_report_with_ratings_and_polls(small_race, tmp_path):
    small_fit = be.Elo(heavy_tails=False).fit(small_race)
    with with_likelihood(small_race, be.Elo()):
        idata = pm.sample(chains=2, target_accept=0.95, random_seed=0, progressbar=False, blas_cores=1)
        pm.compute_log_likelihood(idata, progressbar=False)
    theirs, ours = be.Forecast.from_draws(idata, small_race), small_fit.forecast()
    np.testing.assert_allclose(theirs.contests["share"], ours.contests["share"], atol=0.008)
    misses = (theirs.ratings["gap"] - ours.ratings["gap"]).dropna()
    assert len(misses) > 300
    assert abs(misses.mean()) < 6  # every path shares the nation's Monte Carlo error, whose sd is about 2
    assert (misses - misses.mean()).abs().mean() < 2
    page = theirs.report(tmp_path).read_text(encoding="utf-8")
    assert all(words in page for words in ("Pennsylvania: the lead over time", "The latest polls", "R-hat"))
    assert {"ratings.csv", "polls_used.csv"} <= set(contents(tmp_path))
    assert be.load_forecast(tmp_path).summary() == theirs.summary()
    result = be.compare({"theirs": idata, "elo": small_fit})
    # It is the same model, but PSIS must reweight its latents too, and fails on a state's only poll.
    assert -1 < result.table.at["theirs", "elpd"] - result.table.at["elo", "elpd"] < 6
    assert any("For theirs, Pareto k is too high" in doubt for doubt in result.doubts)
    assert result.stacked().summary()["p_dem"] == pytest.approx(
        result.table["weight"] @ result.table["p_dem"], abs=0.02
    )
    assert result.report(tmp_path).exists()


@pytest.mark.slow
def test_shares_and_gaps_are_compared_on_one_scale():
    race, base = toy_race(np.random.default_rng(0), 40), toy_model(poll_noise_sd=2)
    normal = be.Model(0.0, base.terms, base.own_priors, heavy_tails=False)
    with base.to_pymc(race, likelihood=False) as on_shares:
        sigma = pm.math.sqrt(on_shares["poll_sampling_sd"] ** 2 + on_shares["poll_noise_sd"] ** 2)
        shares = on_shares["poll_dem"].eval() / on_shares["poll_size"].eval()
        mu = on_shares["poll_mean"] / ELO_PER_LOGIT
        pm.LogitNormal("polled", mu=mu, sigma=sigma / ELO_PER_LOGIT, observed=shares, dims="poll")
    models = {"shares": on_shares, "gaps": lambda r: with_likelihood(r, base)}
    table = be.compare({"ours": base.fit(race), "normal": normal.fit(race), **models}).table
    np.testing.assert_allclose(table.loc[["shares", "gaps"], "elpd"], table.at["normal", "elpd"], atol=0.6)
    assert set(table["lfo"].dropna().index) == {"ours", "normal"}


@pytest.mark.slow
def test_a_sweep_of_a_pymc_model_matches_that_of_the_same_model_collapsed(tmp_path):
    race, base = toy_race(np.random.default_rng(0), 12, (0.6, 0.55, 0.53, 0.47, 0.42)), toy_model()
    vary = {"national_error_sd": [0.5, be.Prior.around(60)], "lean_sd": [3]}
    theirs, ours = (be.sensitivity(model, race, vary) for model in (base.to_pymc(race), base))
    np.testing.assert_allclose(theirs.table["p_dem"], ours.table["p_dem"], atol=0.05)
    assert np.ptp(ours.table["p_dem"]) > 0.15
    assert "Each setting, by its effect" in theirs.report(tmp_path).read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.needs("polls/2012_economist_all_polls.csv")
def test_a_backtest_takes_a_function_to_a_pymc_model(tmp_path):
    models = {"theirs": lambda race: with_likelihood(race, be.Elo()), "ours": be.Elo()}
    result = be.backtest([2012], [200], models)
    assert np.ptp(result.scores["rmse"]) < 0.15
    assert "theirs" in result.report(tmp_path).read_text(encoding="utf-8")
    with pytest.raises(be.BayeseloError, match="holds the polls of one race"):
        be.backtest(models={"fixed": be.Elo().to_pymc(be.load_race(2028))})


@pytest.mark.slow
def test_arviz_puts_a_fit_and_its_pymc_model_at_the_same_elpd():
    race, model = toy_race(np.random.default_rng(0), 40), toy_model(poll_noise_sd=2)
    options = {"max_treedepth": 12, "nuts": {"target_accept": 0.95}}
    sampled = be.PyMCModel(model.to_pymc).fit(race, progress=False, **options).idata
    collapsed = model.fit(race).idata
    np.testing.assert_allclose(sampled["observed_data"]["poll_gap"], collapsed["observed_data"]["poll_gap"])
    assert np.ptp(az.compare({"pymc": sampled, "fit": collapsed}, round_to="none")["elpd"]) < 0.6
    assert '"maxdepth": 12' in str(sampled.attrs | sampled["sample_stats"].attrs).replace("'", '"')


@pytest.mark.slow
def test_a_prior_predictive_tree_is_a_forecast_without_polls_or_a_warning():
    race = toy_race(np.random.default_rng(0), 10)
    tree = pm.sample_prior_predictive(300, model=toy_model().to_pymc(race), random_seed=0)
    forecast = be.Forecast.from_draws(tree, race)
    assert forecast.warning is None
    assert forecast.metadata.polls is None
    assert "from a prior" in forecast.metadata.cautions[0]
    assert forecast.summary()["p_dem"] == pytest.approx(0.5, abs=0.1)


def test_every_public_callable_has_a_signature():
    exported = [getattr(be, name) for name in be.__all__]
    classes = [each for each in exported if inspect.isclass(each) and not issubclass(each, Exception)]
    methods = [method for each in classes for _, method in inspect.getmembers(each, inspect.isfunction)]
    for function in (*classes, *methods, *filter(inspect.isfunction, exported)):
        inspect.signature(function)
    assert list(inspect.signature(be.MRF().to_pymc).parameters) == ["race", "field", "likelihood"]


def test_kernel_options_reach_nuts_and_blas_threads_are_left_limited():
    sampling = Sampling(nuts={"max_treedepth": 12, "nuts": {"target_accept": 0.97}})
    options, kernel_options = nuts.build_options(sampling, {"target_accept": 0.85})
    assert kernel_options == {"max_treedepth": 12, "target_accept": 0.97}
    assert options["blas_cores"] is None
    with pytest.raises(be.BayeseloError, match="Give it once"):
        nuts.build_options(Sampling(nuts={"target_accept": 0.8, "nuts": {"target_accept": 0.9}}), {})


def test_arviz_diagnose_passes_what_we_check_and_flags_independent_draws_of_as_many_terms(fit):
    assert not az.diagnose(fit.idata, var_names=list(fit.scales), show_diagnostics=False)
    assert not az.diagnose(fit.idata, group="predictions", var_names="dem_share", show_diagnostics=False)
    independent = az.from_dict({"posterior": {"term": np.random.default_rng(0).normal(size=(2, 375, 1500))}})
    assert az.diagnose(independent, show_diagnostics=False)
