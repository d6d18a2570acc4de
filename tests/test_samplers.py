"""The collapsed sampler against NUTS, a grid and simulated truths; and what happens when a fit fails."""

import arviz as az
import numpy as np
import pytest
from helpers import fixed_at_medians, polls, simulate, toy_model, toy_race
from scipy import special, stats

import bayeselo as be
from bayeselo.gaussian import collapsed
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.priors import values_at
from bayeselo.gaussian.simulate import draw_prior


def assert_same_posterior(one, other, names, doubtful=()):
    """`doubtful` are contests with a borderline poll, where the collapsed sampler is known to be too narrow."""
    for name in names:
        group = "predictions" if name == "dem_share" else "posterior"
        draws = [tree.get(group, tree["posterior"])[name] for tree in (one, other)]
        means, sds = ([getattr(each, moment)(["chain", "draw"]) for each in draws] for moment in ("mean", "std"))
        error = np.hypot(*(az.mcse(each.to_dataset())[name] for each in draws))
        assert float((abs(means[0] - means[1]) / error).max()) < 4.5, name
        room = np.where(sds[0]["contest"].isin(doubtful), 0.15, 0.08) if name == "dem_share" else 0.25
        np.testing.assert_array_less(abs(sds[0] / sds[1] - 1), room, name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "as_of"), [(be.Elo, "2016-02-15"), (be.Effects, "2016-02-15"), (be.MRF, "2016-05-15")]
)
def test_both_samplers_agree_on_real_polls(model, as_of):
    race = be.load_race(2016, as_of=as_of)
    one, other = (model().fit(race, sampler=sampler, progress=False) for sampler in ("collapsed", "nuts"))
    assert not other.warning
    doubtful = race.polls.loc[one.problem.weight < 0.9, "state"].tolist()
    assert_same_posterior(one.idata, other.idata, ["dem_share", *one.scales], doubtful)
    assert az.loo(one.idata).elpd == pytest.approx(az.loo(other.idata).elpd, abs=1)


@pytest.mark.slow
@pytest.mark.needs("senate/")
def test_both_samplers_agree_on_the_senate():
    race = be.load_race(2018, office="senate", as_of="2017-10-01")
    one, other = (be.MRF().fit(race, sampler=sampler, progress=False) for sampler in ("collapsed", "nuts"))
    assert not other.warning
    doubtful = race.polls.loc[one.problem.weight < 0.9, "state"].tolist()
    assert_same_posterior(one.idata, other.idata, ["dem_share", *one.scales], doubtful)
    assert one.forecast().summary()["p_dem"] == pytest.approx(other.forecast().summary()["p_dem"], abs=0.025)


@pytest.mark.slow
def test_both_samplers_agree_in_every_contest_of_2016(race, fit):
    reference = be.MRF().fit(race, sampler="nuts", progress=False, pointwise=False)
    np.testing.assert_allclose(fit.shares.mean(axis=(0, 1)), reference.shares.mean(axis=(0, 1)), atol=0.0025)


@pytest.mark.slow
def test_the_model_of_potentials_samples_to_the_same_posterior_as_the_whitened_one():
    race = toy_race(np.random.default_rng(0))
    literal, whitened = (
        be.PyMCModel(lambda race, field=field: toy_model().to_pymc(race, field)).fit(race, progress=False)
        for field in ("potentials", "whitened")
    )
    assert {"lean_edges", "lean_normaliser"} <= {
        term.name for term in toy_model().to_pymc(race, "potentials").potentials
    }
    assert not literal.warning
    for other in (whitened, toy_model().fit(race)):
        assert_same_posterior(literal.idata, other.idata, ["dem_share", "lean_sd", "lean_mixing"])


@pytest.mark.slow
def test_simulation_based_calibration_with_the_scales_free():
    """Talts et al. (2018): over truths drawn from the prior, each one's rank in its posterior is uniform."""
    rng, ranks = np.random.default_rng(0), []
    model = toy_model(national_step_sd=be.Prior.around(5), poll_noise_sd=be.Prior("HalfNormal", sigma=15))
    problem = model.problem(toy_race(rng, 40))
    for seed in range(120):
        values = values_at(problem.system.priors, {name: rng.normal() for name in problem.system.free})
        latents = draw_prior(problem.system, values, rng)
        fit = model.fit(simulate(problem, latents, values["poll_noise_sd"], rng), seed=seed, draws=300, pointwise=False)
        truth = problem.shares(problem.system.final(latents))
        ranks.append(
            [
                *((draws < values[name]).mean() for name, draws in fit.scales.items()),
                *(fit.shares < truth).mean(axis=(0, 1)),
            ]
        )
    assert len(fit.scales) == 4
    assert min(stats.kstest(column, "uniform").pvalue for column in np.transpose(ranks)) > 0.005


@pytest.mark.parametrize("sigma", [2, 0.5])
def test_a_posterior_far_out_in_its_priors_tail_matches_a_grid(race, sigma):
    fit = fixed_at_medians(be.Elo(heavy_tails=False), race, poll_noise_sd=be.Prior("HalfNormal", sigma=sigma)).fit(
        race, pointwise=False
    )
    draws, problem = fit.scales["poll_noise_sd"], fit.problem
    grid = np.linspace(5, 18, 105)
    heights = [condition(problem.design, problem.medians | {"poll_noise_sd": sd}).log_likelihood for sd in grid]
    weights = special.softmax(heights + stats.halfnorm(scale=sigma).logpdf(grid))
    assert fit.sampler == "collapsed"
    assert weights @ grid > 7 * sigma
    assert draws.mean() == pytest.approx(weights @ grid, abs=0.06)
    assert draws.std() == pytest.approx(np.sqrt(np.cov(grid, aweights=weights, ddof=0)), rel=0.12)


@pytest.mark.slow
def test_chains_are_independent_and_report_a_pareto_k():
    # A pooled Pareto k above 0.7 would restart every chain, and lengthen it. The shape shows that none restarted.
    race = toy_race(np.random.default_rng(0))
    fewer, more = (toy_model().fit(race, chains=chain_count, draws=375) for chain_count in (2, 4))
    assert more.scales["lean_sd"].shape == (4, 375)
    # A chain is the same whatever others run beside it, and no two chains share a point.
    np.testing.assert_array_equal(more.scales["lean_sd"][:2], fewer.scales["lean_sd"])
    assert len(np.unique(more.scales["lean_sd"])) == sum(len(np.unique(chain)) for chain in more.scales["lean_sd"])
    assert more.forecast().summary()["diagnostics"]["pareto_k"] == more.diagnostics.pareto_k < 0.7


@pytest.mark.slow
def test_options_pass_through_to_pm_sample():
    race = toy_race(np.random.default_rng(0))
    fit = fixed_at_medians(toy_model(), race).fit(
        race, sampler="nuts", chains=3, draws=1000, tune=300, target_accept=0.97, progress=False
    )
    assert (fit.idata.posterior.sizes["chain"], fit.idata.posterior.sizes["draw"]) == (3, 1000)
    for options in ({"sampler": "nuts", "tuen": 5}, {"tune": 5}):
        with pytest.raises(be.BayeseloError, match="option"):
            toy_model().fit(race, **options)


def test_a_short_run_extends_itself_and_then_says_that_it_failed():
    with pytest.warns(be.ConvergenceWarning, match="bulk ESS"):
        fit = be.Elo().fit(be.load_race(2016, polls=polls()), draws=10)
    assert fit.idata.posterior.sizes["draw"] == 50


def test_a_posterior_beyond_what_its_prior_can_compute_fails(race, monkeypatch):
    monkeypatch.setattr("bayeselo.gaussian.priors.FARTHEST_SCORE", 5)
    with pytest.warns(be.ConvergenceWarning, match="too far into a prior's tail"):
        fixed_at_medians(be.Elo(heavy_tails=False), race, poll_noise_sd=be.Prior("HalfNormal", sigma=2)).fit(
            race, draws=100, pointwise=False
        )


@pytest.mark.slow
def test_a_prior_that_spoils_mixing_falls_back_to_nuts(monkeypatch):
    monkeypatch.setattr(collapsed, "DEFAULT_DRAWS", 10)
    with pytest.warns(be.ConvergenceWarning, match="nuts was used"):
        fit = be.Elo({"lean_sd": be.Prior("Gamma", mu=20, sigma=4)}).fit(be.load_race(2028), progress=False)
    assert fit.sampler == "nuts"
    assert not fit.warning
    assert "nuts was used" in " ".join(fit.forecast().summary()["notes"])
