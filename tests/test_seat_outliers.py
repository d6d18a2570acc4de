"""One Senate race that is far from its prior says little of the others; several say more."""

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, polls
from scipy import special
from test_senate import senate_polls
from test_senate_data import senate_2028

import bayeselo as be
from bayeselo.gaussian.posterior import condition
from bayeselo.gaussian.terms import Level
from bayeselo.models import seat_outliers
from bayeselo.models.explanations import discounted_polls
from bayeselo.models.problem import Problem

FIELD_PERIOD = {"start_date": "2028-10-26", "end_date": "2028-10-28", "sample_size": 600}
LONE_POLL = polls(state="ID", dem=53.0, rep=39.0, **FIELD_PERIOD)
FIRMS = ["Ash", "Elm", "Fir", "Oak"]


def compute_shares(table, model=None):
    problem, posterior = at_medians(model or be.MRF(), senate_2028(table))
    return pd.Series(problem.shares(posterior.final.mean), problem.race.map.places)


@pytest.mark.parametrize("poll_count", [1, 4])
def test_one_outlying_race_barely_moves_the_nation(poll_count):
    table = pd.concat([LONE_POLL.assign(pollster=firm) for firm in FIRMS[:poll_count]])
    prior_shares = compute_shares([])
    change = compute_shares(table) - prior_shares
    normal_change = compute_shares(table, be.MRF(heavy_tails=False)) - prior_shares
    assert 0 < change["US"] < 0.012 < 0.05 < normal_change["US"]
    assert change["ID"] > 0.1 if poll_count > 1 else change["ID"] < 0.03


def test_several_races_that_agree_move_the_nation():
    prior_shares = compute_shares([])
    states = ["ID", "UT", "OK", "KY", "AL"]
    dem = 92 * (prior_shares[states].to_numpy() + 0.12)
    table = polls(state=states, pollster=[*FIRMS, "Yew"], dem=dem, rep=92 - dem, **FIELD_PERIOD)
    assert compute_shares(table)["US"] - prior_shares["US"] > 0.06


def test_a_wild_poll_does_not_make_its_race_an_outlier():
    sound_polls = polls(state="ID", pollster=FIRMS, dem=32.0, rep=60.0, **FIELD_PERIOD)
    swapped_poll = LONE_POLL.assign(dem=60.0, rep=32.0)
    np.testing.assert_allclose(
        compute_shares(pd.concat([sound_polls, swapped_poll])), compute_shares(sound_polls), atol=0.002
    )


@pytest.mark.parametrize("dem", [53.0, 60.0, 75.0, 91.0])
def test_a_lone_wild_poll_is_discounted_and_flips_no_seat(dem):
    problem, posterior = at_medians(be.MRF(), senate_2028(LONE_POLL.assign(dem=dem, rep=92 - dem)))
    assert discounted_polls(problem)[0].startswith("Acme, ID")
    assert problem.shares(posterior.final.mean)[problem.race.map.places.index("ID")] < 0.38


@pytest.mark.parametrize("dem", [44.0, 47.0, 53.0])
@pytest.mark.parametrize("firm_count", [1, 2])
def test_the_means_match_the_mixture_by_enumeration(dem, firm_count):
    """With the shared terms so narrow that holding the nation fixed changes nothing."""
    idaho_polls = polls(state="ID", pollster=FIRMS[:firm_count], dem=dem, rep=92 - dem, **FIELD_PERIOD)
    race = senate_2028(pd.concat([senate_polls(), idaho_polls]))
    shared_scales = ["national_sd", "national_error_sd", "senate_lean_sd", "regression_sd", "lean_sd"]
    model = be.MRF(dict.fromkeys([*shared_scales, "demographic_lean_sd"], 0.01), heavy_tails=False)
    normal = model.problem(race)
    idaho = 1.0 * (np.array(race.map.units) == "ID")
    explanations = [
        (0.98 - 0.005**firm_count, Level("extra", 0 * idaho)),
        (0.02, Level("extra", 150 * idaho, error=firm_count == 1)),
        (0.005**firm_count, Level("extra", 300 * idaho, error=True)),
    ]
    posteriors = []
    for _, term in explanations:
        terms = [*normal.system.terms, term]
        priors = normal.system.priors | {"extra_sd": be.Prior.of(1)}
        problem = Problem.of(race, normal.prior_mean, normal.expected_error, terms, priors, normal.tails)
        posteriors.append(condition(problem.design, problem.medians))
    log_priors = np.log([probability for probability, _ in explanations])
    probabilities = special.softmax(log_priors + [posterior.log_likelihood for posterior in posteriors])
    expected_mean = probabilities @ [posterior.final.mean for posterior in posteriors]

    matched = seat_outliers.add_seat_outliers(normal)
    np.testing.assert_allclose(condition(matched.design, matched.medians).final.mean, expected_mean, atol=4)


def test_the_forecast_names_an_outlying_race():
    forecast = be.MRF().fit(senate_2028(pd.concat([LONE_POLL.assign(pollster=firm) for firm in FIRMS]))).forecast()
    assert any(caution.startswith("The polls of Idaho are far from") for caution in forecast.metadata.cautions)


@pytest.mark.slow
def test_the_samplers_agree_on_a_lone_poll():
    race = senate_2028(LONE_POLL)
    collapsed, nuts = (be.MRF().fit(race, sampler=sampler).forecast() for sampler in ("collapsed", "nuts"))
    assert collapsed.summary()["p_dem"] == pytest.approx(nuts.summary()["p_dem"], abs=0.05)
    assert collapsed.contests.at["ID", "p_dem"] == pytest.approx(nuts.contests.at["ID", "p_dem"], abs=0.05)


def test_a_poll_leans_towards_its_sponsor():
    table = polls(state="IA", pollster=FIRMS, dem=49.0, rep=45.0, **FIELD_PERIOD)
    dem_sponsored, neutral, rep_sponsored = (compute_shares(table.assign(partisan=each)) for each in ("D", "", "R"))
    assert dem_sponsored["IA"] + 0.005 < neutral["IA"] < rep_sponsored["IA"] - 0.005
