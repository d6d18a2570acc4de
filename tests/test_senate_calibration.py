"""Given its calibration, a Senate forecast sees only earlier cycles, and favours neither party."""

from dataclasses import replace

import numpy as np
import pytest
from archives import mirror_archive, mirror_calibration, scramble_archive
from helpers import at_medians

import bayeselo as be
from bayeselo.data.contests import packaged
from bayeselo.data.joint_race import JointRace
from bayeselo.evaluate.evidence import Archive
from bayeselo.models import seat_prior
from bayeselo.scale import to_gap, to_share

public_polls = pytest.mark.needs("senate/", "samples/538_senate_polls_2024.csv", "polls/1998_2022_538_raw_polls.csv")
DAYS_LEFT = 40


def expected_shares(race):
    problem, given = at_medians(be.MRF(), race)
    return problem.shares(given.final.mean)


@pytest.fixture(scope="module", params=[2018, 2020])
def honest(request):
    calibration = packaged("calibration.csv").set_index("quantity")[str(request.param)]
    return Archive().build_senate_race(request.param, calibration, DAYS_LEFT)


def test_the_regression_finds_a_planted_incumbency():
    archive = Archive()
    races, history = archive.senate.races, archive.history
    features = seat_prior.seat_features(races, history, archive.senate)
    gaps = to_gap(races["cycle"].map(archive.senate.house_share)) + 0.9 * features["lean"] + 25 * features["incumbent"]
    gaps += np.random.default_rng(0).normal(0, 5, len(gaps))
    planted = replace(archive.senate, races=races.assign(dem_votes=to_share(gaps), rep_votes=1 - to_share(gaps)))
    found = seat_prior.seat_regression(history, planted, 2028)
    assert found.regression.coefficients["lean"] == pytest.approx(0.9, abs=0.02)
    assert found.regression.coefficients["incumbent"] == pytest.approx(25, abs=3)
    assert found.seat_sd == pytest.approx(5, rel=0.15)


def test_the_midterm_prior_finds_a_planted_penalty():
    race = be.load_race(2026, office="senate", polls=[])
    parties = race.presidency.history.national["incumbent_party"]
    gaps = to_gap(race.record.house_share)
    for midterm in range(1978, 2027, 4):
        gaps[midterm] = -25 * parties[midterm + 2] + 0.6 * gaps[midterm - 2]
    planted = replace(race, record=replace(race.record, house_share=to_share(gaps)))
    assert seat_prior.compute_midterm_prior(planted) == pytest.approx((gaps[2026], 0), abs=1e-6)


@pytest.mark.slow
@public_polls
def test_scrambling_the_future_changes_nothing(honest):
    cycle = honest.cycle
    race = scramble_archive(honest.as_of).build_senate_race(cycle, honest.calibration, DAYS_LEFT)
    assert not race.rows.table["dem"].equals(honest.rows.table["dem"])
    assert race.map == honest.map
    np.testing.assert_array_equal(*(be.MRF().fit(each, pointwise=False).shares for each in (race, honest)))
    if cycle == 2020:
        np.testing.assert_array_equal(*(expected_shares(JointRace.of(each)) for each in (race, honest)))


@pytest.mark.slow
@public_polls
def test_swapping_the_parties_mirrors_the_forecast(honest):
    race = mirror_archive().build_senate_race(honest.cycle, mirror_calibration(honest.calibration), DAYS_LEFT)
    assert race.map.tie_break == pytest.approx(1 - honest.map.tie_break)
    np.testing.assert_allclose(expected_shares(race), 1 - expected_shares(honest), atol=1e-4)
    one, other = (be.MRF().fit(each, pointwise=False).forecast().summary() for each in (honest, race))
    assert one["p_dem"] == pytest.approx(other["p_rep"], abs=0.025)
