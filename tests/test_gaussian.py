"""The collapsed algebra, against one dense joint Gaussian built from first principles."""

from dataclasses import replace

import numpy as np
import pymc as pm
import pytest
from scipy import stats

from bayeselo.gaussian import collapsed, grouped
from bayeselo.gaussian.design import design_of
from bayeselo.gaussian.diagnostics import diagnose, pareto_k
from bayeselo.gaussian.draws import Sampling
from bayeselo.gaussian.graph import Graph
from bayeselo.gaussian.laplace import Peak, find_peak, laplace
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.priors import Prior
from bayeselo.gaussian.proposal import Calls, corrected, learn_proposal, refit
from bayeselo.gaussian.pymc_terms import add_potentials
from bayeselo.gaussian.simulate import draw_prior, whole_path
from bayeselo.gaussian.system import System
from bayeselo.gaussian.terms import Effect, Field, Level, Walk
from bayeselo.gaussian.truncated import Constraints, constrain
from bayeselo.gaussian.update import Update

NODES, COUNT, AHEAD, KNOTS = 14, 160, 1.5, np.array([1.0, 3.0, 4.0])
VALUES = {"level": 2.0, "field": 1.5, "mix": 0.8, "error": 0.7, "step": 0.6, "drift": 0.4, "firm_sd": 0.9}
VALUES |= {"cell_sd": 0.5, "mode_sd": 0.3, "noise": 0.45}
RING = [(str(at), str((at + 1) % NODES), 1.0 + at % 3) for at in range(NODES)]
GRAPH = Graph.from_edges([str(at) for at in range(NODES)], RING)


def field_covariance(scale, mixing):
    """From the definition: the inverse of the pairwise precision, scaled to its spread about the mean."""
    precision = (1 - mixing) * np.eye(NODES)
    for one, other, weight in zip(GRAPH.first, GRAPH.second, GRAPH.weight, strict=True):
        edge = np.eye(NODES)[one] - np.eye(NODES)[other]
        precision += mixing * weight * np.outer(edge, edge)
    covariance = np.linalg.inv(precision)
    return scale**2 * covariance * (NODES - 1) / (np.trace(covariance) - NODES * covariance.mean())


def build(priors):
    rng, ones = np.random.default_rng(0), np.ones((NODES, 1))
    places = np.vstack([np.eye(NODES), rng.dirichlet(np.ones(NODES))])
    place, age = rng.integers(0, NODES + 1, COUNT), rng.choice([0, *KNOTS], COUNT)
    firm, mode = rng.integers(0, 15, COUNT), rng.choice(["a", "b", ""], COUNT)
    terms = [
        Level("mean", ones, "level"),
        Field("lean", GRAPH, "field", "mix"),
        Field("bias", np.zeros((NODES, NODES)), "error", error=True),
        Walk("common", Level("common", ones, "drift"), KNOTS),
        Walk("own", Field("own", GRAPH, "step", "mix"), KNOTS),
        Effect.of_groups("firm", firm),
        Effect.of_groups("cell", firm * 10 + place % 3),
        Effect.of_groups("mode", mode),
    ]
    value, variance = rng.normal(0, 3, COUNT), rng.uniform(0.2, 1, COUNT)
    return System(terms, priors, GRAPH.nodes, places, value, variance, place, age, AHEAD, "noise")


def joint(system, values):
    """The covariance of the observations, of the final values, and between them."""
    rows, mixing = system.places[system.place], values["mix"] * (1 - 1e-4)
    final = values["level"] ** 2 + field_covariance(values["field"], mixing)
    step = values["drift"] ** 2 + field_covariance(values["step"], mixing)
    observed = rows @ (final + values["error"] ** 2 * np.eye(NODES)) @ rows.T
    observed += rows @ step @ rows.T * (AHEAD + np.minimum.outer(system.age, system.age))
    for effect in system.effects:
        observed += values[f"{effect.name}_sd"] ** 2 * (effect.design @ effect.design.T).toarray()
    return observed + np.diag(system.variance + values["noise"] ** 2), final, final @ rows.T


@pytest.fixture(scope="module")
def case():
    system = build({name: Prior.of(value) for name, value in VALUES.items()})
    return system, condition(design_of(system), VALUES), *joint(system, VALUES)


def test_marginal_likelihood(case):
    system, given, observed, *_ = case
    assert [effect.name for effect in given.design.grouped_effects] == ["cell", "firm"]
    assert given.log_likelihood == pytest.approx(stats.multivariate_normal(cov=observed).logpdf(system.value))


def test_posterior_and_gains(case):
    system, given, observed, final, between = case
    gains = between @ np.linalg.inv(observed)
    np.testing.assert_allclose(given.gains, gains, atol=1e-9)
    np.testing.assert_allclose(given.final.mean, gains @ system.value, atol=1e-9)
    np.testing.assert_allclose(given.final.learnable + given.final.hidden, final - gains @ between.T, atol=1e-9)


def test_knowing_a_doubt_is_part_of_what_can_be_learned(case):
    loading = np.linspace(0, 2, NODES)[:, None]
    unsure, unseen = (
        condition(
            design_of(replace(case[0], terms=[*case[0].terms, Level("bet", loading, "level", **kind)])), VALUES
        ).final
        for kind in ({"doubt": True}, {"error": True})
    )
    np.testing.assert_allclose(unsure.learnable + unsure.hidden, unseen.learnable + unseen.hidden, atol=1e-9)
    np.testing.assert_allclose(unsure.hidden, case[1].final.hidden, atol=1e-9)


def test_leave_one_out_is_refitting_without_each(case):
    system, given, observed, *_ = case
    mean, variance = given.leave_one_out
    for at in range(0, COUNT, 9):
        rest = np.arange(COUNT) != at
        weights = np.linalg.solve(observed[rest][:, rest], observed[rest, at])
        assert mean[at] == pytest.approx(weights @ system.value[rest])
        assert variance[at] == pytest.approx(observed[at, at] - weights @ observed[rest, at])


def test_long_and_short_rows_give_the_same_answers(case, monkeypatch):
    system, given, *_ = case
    for share in (0, 1):
        monkeypatch.setattr(grouped, "LONG_ROW", share)
        other = condition(design_of(system), VALUES)
        assert other.log_likelihood == pytest.approx(given.log_likelihood)
        np.testing.assert_allclose(other.leave_one_out, given.leave_one_out)


def test_draws_of_every_term_have_the_exact_moments(case):
    system, given, observed, final, between = case
    rng, count = np.random.default_rng(1), 4000
    draws = [given.draw(rng)[0] for _ in range(count)]
    latents = {name: np.array([draw[name] for draw in draws]) for name in draws[0]}
    signal = observed - np.diag(system.variance + VALUES["noise"] ** 2)
    for drawn, prior, cross in ((system.final(latents), final, between), (system.fitted(latents), signal, signal)):
        gains = cross @ np.linalg.inv(observed)
        covariance = prior - gains @ cross.T
        sd = np.sqrt(covariance.diagonal())
        assert np.abs((drawn.mean(axis=0) - gains @ system.value) / sd).max() < 4.5 / count**0.5
        assert np.abs((np.cov(drawn.T) - covariance) / np.outer(sd, sd)).max() < 6 / count**0.5


@pytest.mark.slow
def test_sampled_scales_match_a_grid():
    free = {"noise": Prior("HalfNormal", sigma=3), "firm_sd": Prior.around(1)}
    system = build({name: Prior.of(value) for name, value in VALUES.items()} | free)
    design = design_of(system)
    draws, _ = collapsed.sample(
        design, laplace(design), lambda d: diagnose(d.scales.values(), d.final), Sampling(draws=1000)
    )
    noise, firm = np.meshgrid(np.linspace(2, 4.2, 25), np.linspace(0.05, 3, 25))
    log_density = stats.halfnorm(scale=3).logpdf(noise) + stats.lognorm(0.5).logpdf(firm)
    for at in np.ndindex(noise.shape):
        covariance = joint(system, VALUES | {"noise": noise[at], "firm_sd": firm[at]})[0]
        log_density[at] += stats.multivariate_normal(
            cov=stats.Covariance.from_cholesky(np.linalg.cholesky(covariance))
        ).logpdf(system.value)
    weights = np.exp(log_density - log_density.max())
    for name, grid in (("noise", noise), ("firm_sd", firm)):
        mean = np.average(grid, weights=weights)
        sd = np.average((grid - mean) ** 2, weights=weights) ** 0.5
        assert draws.scales[name].mean() == pytest.approx(mean, abs=0.1 * sd)
        assert draws.scales[name].std() == pytest.approx(sd, rel=0.08)


@pytest.mark.parametrize(("scale", "mixing"), [(0.5, 0.1), (3.0, 0.95)])
def test_literal_potentials_are_the_whitened_density(scale, mixing):
    field, values = Field("x", GRAPH, "scale", "mixing"), {"scale": scale, "mixing": mixing}
    point = np.random.default_rng(2).normal(size=(3, NODES))
    with pm.Model() as model:
        add_potentials("x", field, values, pm.Flat("x", shape=point.shape))
    whitened = stats.multivariate_normal(cov=field.root(values) @ field.root(values).T).logpdf(point).sum()
    assert model.compile_logp(mode="FAST_COMPILE")({"x": point}) == pytest.approx(whitened)


def test_constrained_draws_match_rejection_and_reach_far_tails():
    rng, covariance, mean = np.random.default_rng(4), np.eye(3) + 0.8, np.array([0.5, 0, -0.5])
    free = rng.multivariate_normal(mean, covariance, 300_000)
    box = Constraints(np.eye(3)[:2], np.array([1, -np.inf]), np.array([2.5, 0]))
    draws, log_weights = constrain(free, mean, covariance, box, rng)
    kept = free[(free[:, 0] > 1) & (free[:, 0] < 2.5) & (free[:, 1] < 0)]
    assert np.exp(log_weights).mean() == pytest.approx(len(kept) / len(free), rel=0.02)
    np.testing.assert_allclose(np.average(draws, 0, np.exp(log_weights)), kept.mean(axis=0), atol=0.03)
    far, log_weights = constrain(free, mean, covariance, Constraints(np.eye(3)[1:2], np.r_[40.0], np.r_[np.inf]), rng)
    assert far[:, 1].min() > 39.99
    assert log_weights[0] == pytest.approx(stats.norm(scale=1.8**0.5).logsf(40), rel=1e-5)


def long_tailed(points):
    """x is Gumbel with a long left tail, as a scale that may be zero has, and y is normal about x."""
    x, y = 4 * points.T
    return x - np.exp(x) - 0.5 * (y - x) ** 2


def test_the_proposal_has_the_density_that_it_states_and_follows_a_long_tail():
    rng = np.random.default_rng(0)
    proposal = learn_proposal(long_tailed, find_peak(long_tailed, np.zeros(2), np.ones(2)), rng)
    points, log_density = proposal.draw(20_000, rng)
    far, exact = 4 * points[:, 0] < -3, 1 - np.exp(-np.exp(-3))
    assert len(np.unique(points[:, 0])) == len(points)
    assert 0.8 * exact < far.mean() < 1.7 * exact  # it is meant to be a little wide
    assert np.average(far, weights=np.exp(long_tailed(points) - log_density)) == pytest.approx(exact, rel=0.1)


def test_a_spoiled_proposal_learns_from_its_misses():
    def tried(proposal, count):
        points, log_density = proposal.draw(count, rng)
        return Calls(points, long_tailed(points)), long_tailed(points) - log_density

    rng = np.random.default_rng(0)
    proposal = learn_proposal(long_tailed, Peak(np.zeros(2), np.full(2, 0.3)), rng)
    spoiled = refit(proposal, Calls(proposal.draw(60, rng)[0], rng.normal(0, 2, 60)), rng)
    mended = corrected(spoiled, *tried(spoiled, 500), rng)
    assert tried(mended, 2000)[1].std() < tried(spoiled, 2000)[1].std()


@pytest.mark.parametrize("shape", [0.2, 0.9])
def test_pareto_k_of_a_known_tail(shape):
    ratios = stats.genpareto(shape).ppf((np.arange(20_000) + 0.5) / 20_000)
    assert pareto_k(np.log(ratios) - 500) == pytest.approx(shape, abs=0.05)


def test_the_update_is_the_conditional_of_a_joint_normal():
    root = np.random.default_rng(5).normal(size=(2, 5, 9))
    joint, seen = root @ root.mT, np.array([[0.3, -1], [2, 0.5]])
    update, precision = Update.of(joint[:, :3, 3:], joint[:, 3:, 3:]), np.linalg.inv(joint)
    covariance = np.linalg.inv(precision[:, :3, :3])
    np.testing.assert_allclose(joint[:, :3, :3] - update.explained, covariance)
    np.testing.assert_allclose(update.shift(seen), -(covariance @ precision[:, :3, 3:] @ seen[..., None])[..., 0])
    assert update.log_density(seen)[1] == pytest.approx(stats.multivariate_normal(cov=joint[1, 3:, 3:]).logpdf(seen[1]))


def test_a_walk_filled_in_from_its_prior_is_brownian_motion_from_the_end(case):
    system, rng, ages = case[0], np.random.default_rng(6), np.array([6, 4, 1, 0, -1, -AHEAD])
    kept = np.array([draw_prior(system, VALUES, rng)["common"] for _ in range(3000)])
    paths = whole_path(system.walks[0], kept, np.full((3000, 1, 1), VALUES["drift"]), ages, rng)[..., 0]
    np.testing.assert_allclose(
        np.cov(paths.T), VALUES["drift"] ** 2 * (AHEAD + np.minimum.outer(ages, ages)), rtol=0.15, atol=0.01
    )
