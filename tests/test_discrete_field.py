"""The discrete field, against enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import special

from bayeselo import BayeseloError
from bayeselo.counties.discrete import DiscreteField
from bayeselo.counties.field import CUTS

FIELD = DiscreteField(4, 5, np.array([[0, 1], [1, 2], [0, 2], [2, 3]]), np.array([-2, 0, 1, 2]))
ALL = np.array(list(product(range(5), repeat=4)))
THETA = np.random.default_rng(0).normal(size=FIELD.shape)


def scores(theta):
    def cluster(difference):
        return sum(difference >= cut for cut in FIELD.cuts)

    return np.array([sum(theta[at, cluster(x[i] - x[j])] for at, (i, j) in enumerate(FIELD.edges)) for x in ALL])


def exact_draws(theta, count):
    return np.random.default_rng(1).choice(ALL, count, p=special.softmax(scores(theta)))


def test_the_clusters_are_the_papers():
    clusters = np.digitize(np.arange(-59, 60), CUTS)
    assert len(set(clusters)) == 11
    assert list(np.flatnonzero(clusters == clusters[59 - 7]) - 59) == [-9, -8, -7, -6]


def test_the_long_form_gives_the_same_scores():
    long = FIELD.long_form(THETA)
    np.testing.assert_allclose(
        sum(long[at, ALL[:, i], ALL[:, j]] for at, (i, j) in enumerate(FIELD.edges)), scores(THETA)
    )


def test_the_partition_function_estimate():
    exact = special.logsumexp(scores(THETA)) - special.logsumexp(scores(0.7 * THETA))
    assert FIELD.log_partition_ratio(THETA, 0.7 * THETA, exact_draws(0.7 * THETA, 50_000)) == pytest.approx(
        exact, abs=0.01
    )


def test_the_gradient():
    picks = np.arange(0, len(ALL), 47)

    def likelihood(theta):
        return special.log_softmax(scores(theta))[picks].mean()

    nudges = 1e-5 * np.eye(THETA.size).reshape(-1, *THETA.shape)
    exact = [(likelihood(THETA + nudge) - likelihood(THETA - nudge)) / 2e-5 for nudge in nudges]
    found = FIELD.gradient(THETA, 0.7 * THETA, exact_draws(0.7 * THETA, 50_000), ALL[picks])
    np.testing.assert_allclose(found.ravel(), exact, atol=0.01)


def test_gibbs_marginals_with_an_anchor():
    draws = FIELD.gibbs(THETA, np.full((20_000, 4), 2), 60, np.random.default_rng(2), fixed=np.array([3]))
    chances = special.softmax(np.where(ALL[:, 3] == 2, scores(THETA), -np.inf))
    for node in range(4):
        np.testing.assert_allclose(
            np.bincount(draws[:, node], minlength=5) / 20_000, np.bincount(ALL[:, node], chances), atol=0.015
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_most_probable_assignment(seed):
    theta = np.random.default_rng(seed).normal(size=FIELD.shape)
    best, gap = FIELD.most_probable(theta, {0: seed}, seconds=5)
    assert (best[0], gap) == (seed, 0)
    assert FIELD.score(theta, best) == pytest.approx(scores(theta)[ALL[:, 0] == seed].max(), abs=1e-3)


def hard_problem(nodes, values):
    field = DiscreteField(nodes, values, np.column_stack(np.triu_indices(nodes, 1))[::2], np.arange(-9, 10, 2))
    return field, np.random.default_rng(0).normal(size=field.shape)


@pytest.mark.slow
def test_the_stated_gap_holds_the_optimum():
    field, theta = hard_problem(16, 12)
    optimum, no_gap = field.most_probable(theta, {0: 6}, seconds=10_000)
    assert no_gap == 0
    for seconds in (1, 2):
        best, gap = field.most_probable(theta, {0: 6}, seconds)
        assert 0 < field.score(theta, optimum) - field.score(theta, best) <= gap + 0.01


def test_a_stopped_search_gives_the_same_answer_whatever_ran_before():
    field, theta = hard_problem(16, 12)
    best, gap = field.most_probable(theta, {0: 6}, seconds=1)
    assert 0 < field.most_probable(theta, {0: 6}, seconds=4)[1] < gap
    again, gap_again = field.most_probable(theta, {0: 6}, seconds=1)
    assert (again.tolist(), gap_again) == (best.tolist(), gap)


@pytest.mark.parametrize("seconds", [0, -1])
def test_a_search_needs_a_budget(seconds):
    with pytest.raises(BayeseloError, match="at least 1"):
        FIELD.most_probable(THETA, {0: 0}, seconds)


@pytest.mark.parametrize("best", [[2, 2, 4, 0], [4, 0, 1, 3], [0, 3, 3, 3]])
def test_ties_are_split_down_the_middle(best):
    tied = ALL[(FIELD.features(ALL) == FIELD.features(np.array(best))).all(axis=(1, 2)) & (ALL[:, 0] == best[0])]
    np.testing.assert_array_equal(
        FIELD.middle_of_ties(np.array(best), np.array([0])), (tied.min(axis=0) + tied.max(axis=0)) / 2
    )


def test_fitting_recovers_the_distribution():
    fitted = FIELD.fit(exact_draws(THETA, 3000).astype(float), np.random.default_rng(3))
    truth = special.softmax(scores(THETA))
    assert truth @ (np.log(truth) - special.log_softmax(scores(fitted))) < 0.08
