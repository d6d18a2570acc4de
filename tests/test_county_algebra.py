"""The algebra of the county model and of election night, against dense matrices, brute force and simulated truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import bayeselo as be
from bayeselo.college.mixture import Mixture
from bayeselo.counties.banded import Banded
from bayeselo.counties.conditional import ODD_VARIANCE, Conditional, Readings, System, learn
from bayeselo.counties.link import STRAY_SD, draw_places, observe_states
from bayeselo.counties.spreads import learn_spreads
from bayeselo.counties.turnout import fraction_out
from bayeselo.gaussian.graph import Graph
from bayeselo.scale import to_gap, to_share

SCALES = {"field_sd": 1.5, "slope": 2.0, "own": 0.8, "order": 1.2, "misread": 0.6}


def grid_system(side, rng):
    """Counties on a grid, and one island."""
    count = side**2 + 1
    edges = [(at, at + step, 1.0) for at in range(count - 1) for step in (1, side) if at + step < count - 1]
    precision = 0.9 * Graph.from_edges(range(count), edges).laplacian + 0.1 * sparse.eye_array(count)
    system = System(
        Banded.of(sparse.csr_array(precision)),
        {"slope": rng.normal(size=(count, 3))},
        {"own": rng.uniform(0.5, 2, count)},
    )
    return system.read_with({"order": rng.uniform(size=(count, 2))}, {"misread": rng.uniform(size=count)})


def dense(system, scales, seen):
    """The covariances of the truth, and of the readings."""
    slopes, order = system.blocks["slope"], system.error_blocks["order"]
    own = scales["own"] ** 2 * system.noise["own"] * np.where(np.isin(range(len(slopes)), seen), 1, ODD_VARIANCE)
    field = scales["field_sd"] ** 2 * np.linalg.inv(system.borders.matrix.toarray())
    truth = field + scales["slope"] ** 2 * slopes @ slopes.T + np.diag(own)
    error = scales["order"] ** 2 * order @ order.T + np.diag(scales["misread"] ** 2 * system.error_noise["misread"])
    return truth, (truth + error)[np.ix_(seen, seen)]


@pytest.fixture(scope="module")
def given():
    rng = np.random.default_rng(0)
    return Conditional(grid_system(5, rng), SCALES, Readings(rng.permutation(26)[:15], rng.normal(0, 3, 15)))


def test_the_truth_given_readings_is_that_of_dense_algebra(given):
    (seen, values, _), found = given.readings, given.truth()
    truth, read = dense(given.system, SCALES, seen)
    gain = truth[:, seen] @ np.linalg.inv(read)
    covariance = truth - gain @ truth[seen]
    np.testing.assert_allclose(found.mean, gain @ values, atol=1e-9)
    np.testing.assert_allclose(found.covariance_with(np.eye(26)), covariance, atol=1e-9)
    np.testing.assert_allclose(found.variance, covariance.diagonal(), atol=1e-9)
    sd = np.sqrt(covariance.diagonal())
    drawn = np.cov(found.draw(60_000, np.random.default_rng(1)))
    np.testing.assert_allclose(drawn / np.outer(sd, sd), covariance / np.outer(sd, sd), atol=0.03)


def test_a_surprise_is_what_leaving_the_reading_out_would_give(given):
    seen, values, _ = given.readings
    _, read = dense(given.system, SCALES, seen)
    for at in range(len(seen)):
        others = np.arange(len(seen)) != at
        gain = np.linalg.solve(read[np.ix_(others, others)], read[others, at])
        assert given.surprise[at] == pytest.approx(values[at] - gain @ values[others])
        assert given.surprise_sd[at] ** 2 == pytest.approx(read[at, at] - gain @ read[others, at])


@pytest.mark.parametrize("scale", SCALES)
def test_the_evidence_for_a_scale_is_the_slope_of_the_likelihood(given, scale):
    def log_likelihood(step):
        _, read = dense(given.system, SCALES | {scale: SCALES[scale] * np.exp(step)}, given.readings.seen)
        return stats.multivariate_normal(cov=read).logpdf(given.readings.values)

    assert np.subtract(*given.evidence(scale)) == pytest.approx(
        (log_likelihood(1e-5) - log_likelihood(-1e-5)) / 2e-5, abs=1e-5
    )


def test_scales_are_recovered_in_spite_of_wild_readings():
    rng, seen = np.random.default_rng(2), np.arange(901)
    system = grid_system(30, rng)
    values = np.linalg.cholesky(dense(system, SCALES, seen)[1]) @ rng.standard_normal(901)
    values[::100] += 60
    found = learn(system, Readings(seen, values), fixed=SCALES, usual={"field_sd": 3.0, "own": 1.5}, rounds=25)
    assert found.scales["field_sd"] == pytest.approx(1.5, rel=0.2)
    assert found.scales["own"] == pytest.approx(0.8, rel=0.3)
    assert np.flatnonzero(abs(found.surprise) > 6 * found.surprise_sd).tolist() == seen[::100].tolist()


def test_the_fraction_out_has_the_moments_of_a_simulation():
    mean, sd = np.array([-0.1, 0, 0.03, 2]), np.array([0.05, 0.04, 0.03, 0.3])
    out = 1 - np.exp(-np.random.default_rng(3).normal(mean, sd, (200_000, 4)).clip(min=0))
    np.testing.assert_allclose(fraction_out(mean, sd), [out.mean(axis=0), out.std(axis=0)], atol=3e-4)


def test_the_spreads_of_simulated_counts_are_recovered():
    rng, state = np.random.default_rng(4), np.repeat(np.arange(10, 90), 40)
    fips = [f"{code}{at % 40:03}" for at, code in enumerate(state)]
    order = rng.normal(0, 30, 90)[state] + rng.normal(0, 70, len(state))
    error = 0.02 + rng.normal(0, 0.02, 90)[state] + rng.normal(0, 0.04, len(state))
    early, late = rng.binomial(300, to_share(order / 2)), rng.binomial(700, to_share(-order / 2))
    snapshots = pd.DataFrame({"fips": fips, "dem": early, "rep": 300 - early, "reporting": 0.3 / np.exp(error)})
    snapshots.loc[0, ["dem", "rep"]] = 1, 2
    found = learn_spreads(snapshots, pd.DataFrame({"dem": early + late, "rep": 1000 - early - late}, fips))
    assert [found.order[0], found.stated[0]] == pytest.approx([30, 0.02], rel=0.2)
    assert [found.order[1], found.stated[1]] == pytest.approx([70, 0.04], rel=0.04)
    assert found.understated[0] == pytest.approx(0.02, abs=0.006)


@pytest.fixture(scope="module")
def mixture():
    """Five units, two of which make one state."""
    map = be.ElectoralMap(dict.fromkeys("ABCDEW", 1), parts={"W": ["D", "E"]})
    shared, mean = np.full((5, 5), 60.0), np.array([[0.0, 10, -10, -150, 30], [8, 14, 0, -140, 40]])
    return Mixture(
        map,
        np.array([0.3, 0.7]),
        mean,
        np.array([shared + 20 * np.eye(5)] * 2),
        np.array([shared + 50 * np.eye(5), 2 * shared + 90 * np.eye(5)]),
    )


def test_observing_a_mixture_is_reweighting_its_draws(mixture):
    places, reading, noise = np.array([0, 5]), np.array([-8.0, -60]), np.array([[90.0, 30], [30, 60]])
    draws = draw_places(mixture, 400_000, np.random.default_rng(5))
    weights = stats.multivariate_normal(reading, noise).pdf(to_gap(draws[:, places]))
    observed = mixture.observe(places, reading, noise)
    found = draw_places(observed, 100_000, np.random.default_rng(6))
    np.testing.assert_allclose(found.mean(axis=0), np.average(draws, 0, weights), atol=4e-4)
    np.testing.assert_allclose(found.std(axis=0), np.cov(draws.T, aweights=weights).diagonal() ** 0.5, rtol=0.03)
    assert min(np.linalg.eigvalsh(each).min() for each in (observed.learnable, observed.hidden)) > 0


def test_a_state_far_from_the_rest_keeps_its_count_and_hardly_moves_them(mixture):
    def means(reading):
        observed = observe_states(mixture, np.array([0, 1, 5]), np.array([5.0, 13, reading]), np.eye(3))
        return to_gap(observed.shares(observed.weight @ observed.mean))

    ordinary, wild = means(-48), means(150)
    assert abs(wild[2] - ordinary[2]) < STRAY_SD
    assert [ordinary[5], wild[5]] == pytest.approx([-48, 150], abs=3)
