"""A calibration that is current, and that neither peeks nor takes sides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from archives import mirror_archive, mirror_calibration, scramble_archive
from helpers import at_medians

import bayeselo as be
from bayeselo.data.contests import packaged
from bayeselo.data.presidential import PresidentialRace
from bayeselo.evaluate.evidence import Archive

pytestmark = [pytest.mark.slow, pytest.mark.needs("polls/", "senate/", "house/", "governor/", "2026/", "samples/")]
AS_OF = pd.Timestamp("2016-07-31")


def build_race(archive, calibration):
    return PresidentialRace.on_its_eve(2016, archive.rows(2016), archive.history, calibration).on(AS_OF)


def assert_equal_within_sampling_error(actual, expected):
    """The sampler's path depends on the processor."""
    assert list(actual.index) == list(expected.index)
    is_mean = actual.index.str.fullmatch(r"expected_error\..*|national_carry\..*")
    is_doubt = actual.index.str.startswith("error_doubt")
    is_other = ~is_mean & ~is_doubt
    np.testing.assert_allclose(actual[is_mean], expected[is_mean], atol=1.2)
    np.testing.assert_allclose((actual[is_doubt] ** 2).sum(), (expected[is_doubt] ** 2).sum(), rtol=0.3)
    np.testing.assert_allclose(actual[is_other], expected[is_other], rtol=0.08, atol=0.06)


@pytest.fixture(scope="module")
def calibration():
    return be.calibrate([2016, 2018, 2028], progress=False)


def test_the_packaged_calibration_is_current(calibration):
    saved = packaged("calibration.csv").set_index("quantity").rename(columns=int)
    assert_equal_within_sampling_error(calibration, saved[calibration.columns])


def test_scrambling_the_future_changes_no_presidential_forecast(calibration):
    archive = scramble_archive(AS_OF)
    scrambled = be.calibrate([2016, 2018], archive, progress=False)
    assert not scrambled[2018].equals(calibration[2018])
    race = build_race(archive, scrambled[2016])
    expected_race = build_race(Archive(), calibration[2016])
    assert not race.rows.table["dem"].equals(expected_race.rows.table["dem"])
    for as_of in (AS_OF, "2016-02-01"):
        shares = [be.MRF().fit(each.on(as_of), pointwise=False).shares for each in (race, expected_race)]
        np.testing.assert_array_equal(*shares)


def test_scrambling_the_future_changes_no_prior_of_a_midterm(calibration):
    scrambled = be.calibrate([2018], scramble_archive(pd.Timestamp("2018-01-01")), progress=False)
    pd.testing.assert_series_equal(scrambled[2018], calibration[2018], check_exact=True)


def test_swapping_the_parties_mirrors_the_forecast(calibration):
    archive = mirror_archive()
    mirrored = be.calibrate([2016, 2018], archive, progress=False)
    assert_equal_within_sampling_error(mirrored.apply(mirror_calibration), calibration[[2016, 2018]])

    original_race = build_race(Archive(), calibration[2016])
    race = build_race(archive, mirrored[2016])
    exact_race = replace(race, calibration=mirror_calibration(calibration[2016]))
    # The model of polling error is sampled, so it mirrors within Monte Carlo error. All the rest mirrors exactly.
    for mirrored_race, tolerance in ((race, 1.5e-3), (exact_race, 1e-5)):
        for as_of in (AS_OF, "2016-02-01"):
            posteriors = [at_medians(be.MRF(), each.on(as_of)) for each in (original_race, mirrored_race)]
            shares, mirrored_shares = (problem.shares(posterior.final.mean) for problem, posterior in posteriors)
            np.testing.assert_allclose(shares, 1 - mirrored_shares, atol=tolerance)
    summaries = [be.MRF().fit(each, pointwise=False).forecast().summary() for each in (original_race, race)]
    assert summaries[0]["p_dem"] == pytest.approx(summaries[1]["p_rep"], abs=0.025)
