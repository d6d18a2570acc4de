"""Priors as functions of a normal score, against PyMC's own densities."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pymc as pm
import pytensor
import pytest
from pymc_extras.prior import Prior as ExtrasPrior
from scipy import special, stats

import bayeselo as be
from bayeselo.gaussian.quantiles import IN_SCIPY

EXAMPLES = {
    "Beta": {"mu": 0.4, "sigma": 0.1},
    "Cauchy": {"alpha": 1, "beta": 2},
    "ChiSquared": {"nu": 6},
    "ExGaussian": {"mu": 1, "sigma": 2, "nu": 3},
    "Exponential": {"lam": 4},
    "Gamma": {"mu": 5, "sigma": 2},
    "Gumbel": {"mu": 1, "beta": 2},
    "HalfCauchy": {"beta": 2},
    "HalfNormal": {"tau": 4},
    "HalfStudentT": {"nu": 4, "sigma": 2},
    "InverseGamma": {"alpha": 2, "beta": 4},
    "Kumaraswamy": {"a": 2, "b": 3},
    "Laplace": {"mu": 1, "b": 2},
    "Logistic": {"mu": 1, "s": 2},
    "LogitNormal": {"mu": 1, "tau": 4},
    "LogNormal": {"mu": 1, "tau": 4},
    "Moyal": {"mu": 1, "sigma": 2},
    "Normal": {"mu": 20, "sigma": 2},
    "Pareto": {"alpha": 2, "m": 3},
    "Rice": {"nu": 6, "sigma": 2},
    "SkewNormal": {"mu": 1, "sigma": 2, "alpha": 3},
    "StudentT": {"nu": 4, "mu": 1, "sigma": 2},
    "Triangular": {"lower": 1, "c": 2, "upper": 5},
    "TruncatedNormal": {"mu": 1, "sigma": 2, "lower": 0},
    "Uniform": {"lower": 1, "upper": 3},
    "Wald": {"mu": 2, "lam": 3},
    "Weibull": {"alpha": 2, "beta": 3},
}


@pytest.mark.parametrize("name", IN_SCIPY)
def test_the_quantiles_give_pymcs_density(name):
    prior, scores = be.Prior(name, **EXAMPLES[name]), np.array([-3, -0.9, 0.4, 3])
    slope = (prior.at_score(scores + 1e-4) - prior.at_score(scores - 1e-4)) / 2e-4
    exact = pm.logp(getattr(pm, name).dist(**EXAMPLES[name]), prior.at_score(scores)).eval(mode="FAST_COMPILE")
    np.testing.assert_allclose(stats.norm.logpdf(scores) - np.log(slope), exact, atol=1e-4)
    assert prior.reach >= 7


def test_a_prior_has_its_far_tail():
    prior = pickle.loads(pickle.dumps(be.Prior("Exponential", lam=2)))
    assert prior.at_score(30) == pytest.approx(-special.log_ndtr(-30) / 2)
    np.testing.assert_allclose(prior.log_density(np.array([0.1, 90])), np.log(2) - [0.2, 180], atol=0.02)


@pytest.mark.parametrize("transform", ["exp", "sigmoid", "softplus"])
def test_a_prior_from_pymc_extras_keeps_its_transform(transform):
    theirs = ExtrasPrior("Normal", mu=1, sigma=0.5, transform=transform)
    ours = be.Prior.of(theirs)
    with pm.Model():
        variables = theirs.create_variable("theirs"), ours.to_pymc("ours")
    for draws in pm.draw(variables, 3000, random_seed=0, mode="FAST_COMPILE"):
        np.testing.assert_allclose(np.quantile(draws, special.ndtr([-1, 0, 1])), ours.at_score([-1, 0, 1]), rtol=0.04)
    assert transform in repr(ours)


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (1e30, "the limit is 10,000"),
        (float("nan"), "negative or infinite"),
        (be.Prior.around(1e30), "the limit is 10,000"),
        (be.Prior("Normal", mu=0, sigma=1), "cannot be negative"),
        (be.Prior("HalfNormal", sigma=-1), "out of range"),
        (be.Prior("HalfNormal", sd=10), "its parameters are sigma, tau"),
        (be.Prior("Poisson", mu=3), "choose a distribution from"),
        (ExtrasPrior("Normal", mu=0, sigma=1, transform="abs"), "transform is one of"),
        (ExtrasPrior("HalfNormal", sigma=ExtrasPrior("HalfNormal", sigma=1)), "must be one number"),
        (ExtrasPrior("HalfNormal", sigma=1, dims="pollster"), "cannot have dims"),
    ],
    ids=repr,
)
def test_a_prior_that_cannot_be_honoured_is_refused(prior, message):
    with pytest.raises(be.BayeseloError, match=message):
        be.MRF({"pollster_sd": prior})


def test_priors_read_in_many_threads_leave_pytensors_settings_alone():
    before = pytensor.config.mode
    with ThreadPoolExecutor(8) as pool:
        medians = list(pool.map(lambda sd: be.Prior("HalfNormal", sigma=sd).at_score(0.0), range(1, 25)))
    assert pytensor.config.mode == before
    np.testing.assert_allclose(medians, stats.halfnorm.median() * np.arange(1, 25))
