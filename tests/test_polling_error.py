"""The model of polling error and its evidence, against dense algebra and planted truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayeselo as be
from bayeselo.data.contests import UNITS
from bayeselo.data.history import unit_demographics
from bayeselo.evaluate import polling_error
from bayeselo.evaluate.error_priors import summarise_errors
from bayeselo.evaluate.evidence import Archive, Evidence, field_covariance
from bayeselo.evaluate.office_evidence import compute_noise_covariance, list_office_evidence
from bayeselo.evaluate.polling_error import YEARS, error_model, sample_errors
from bayeselo.evaluate.sponsors import estimate_shift, learn_sponsor_shift
from bayeselo.models.regressions import partisanship
from bayeselo.scale import to_share

UNIT_COUNT = len(UNITS)
LEAN = np.linspace(-120, 120, UNIT_COUNT)
TURNOUT = np.linspace(1, 3, UNIT_COUNT) / (2 * UNIT_COUNT)


def build_final_polls(rng, poll_count=60):
    """Return Senate polls of three even races in 2010, which have no error."""
    states = np.resize(["OH", "PA", "ME"], poll_count)
    columns = {"cycle": 2010, "office": "senate", "contest": states, "state": states, "partisan": ""}
    columns |= {"pollster": rng.integers(0, 9, poll_count).astype(str), "days_left": rng.integers(1, 21, poll_count)}
    return pd.DataFrame(columns | {"sample_size": 100_000, "dem": 50.0, "rep": 50.0, "result": 0.5})


def shift_polls(polls, gaps):
    return polls.assign(dem=100 * to_share(gaps), rep=100 * to_share(-gaps))


def simulate_series(innovations, carry):
    series = np.zeros((len(innovations) + 2, *np.shape(innovations)[1:]))
    for index, innovation in enumerate(innovations, 2):
        series[index] = carry[0] * series[index - 1] + carry[1] * series[index - 2] + innovation
    return series[2:]


def test_evidence_has_the_likelihood_of_the_polls():
    rng = np.random.default_rng(0)
    gaps = rng.normal(10, 8, 60)
    polls = shift_polls(build_final_polls(rng), gaps)
    (evidence,) = list_office_evidence(2010, Archive(final_polls=lambda: polls))
    same_race = np.equal.outer(*[polls["state"].to_numpy()] * 2)

    def compute_log_ratio(ohio_error, own_sd):
        """Return the density of the polls less that of the evidence, which should depend on neither parameter."""
        errors = 4 + ohio_error * (np.array(UNITS) == "OH")
        poll_means = 4 + ohio_error * (polls["state"] == "OH")
        poll_covariance = compute_noise_covariance(polls) + own_sd**2 * same_race
        evidence_sd = np.hypot(1, own_sd * evidence.own_loading)
        evidence_density = stats.norm(evidence.design @ errors, evidence_sd).logpdf(evidence.observed).sum()
        return stats.multivariate_normal(poll_means, poll_covariance).logpdf(gaps) - evidence_density

    assert compute_log_ratio(15, 9) == pytest.approx(compute_log_ratio(0, 0), abs=0.01)


def test_a_planted_sponsor_shift_comes_back():
    rng = np.random.default_rng(1)
    estimates = []
    for cycle in range(2000, 2020, 2):
        polls = build_final_polls(rng)
        signs = rng.choice([-1, 0, 0, 1], len(polls))
        noise = rng.multivariate_normal(np.zeros(len(polls)), compute_noise_covariance(polls))
        gaps = polls["state"].map({"OH": -40, "PA": 10, "ME": 60}).to_numpy() + 12 * signs + noise
        polls = shift_polls(polls, gaps).assign(partisan=np.array(["", "D", "R"])[signs])
        estimates.append((cycle, *estimate_shift(polls)))
    table = pd.DataFrame(estimates, columns=["cycle", "shift", "variance"])
    assert learn_sponsor_shift(table, 2020)["sponsor_shift"] == pytest.approx(12, abs=1.5)
    assert learn_sponsor_shift(table, 2000) == {}


def test_sponsored_polls_alone_show_no_shift():
    assert estimate_shift(build_final_polls(np.random.default_rng(0)).assign(partisan="D")) is None


def test_a_presidential_forecast_knows_the_midterm_only_once_it_is_over():
    race = be.load_race(2028, as_of="2027-01-01")
    midterm_calibration = be.load_race(2026, office="senate", polls=[]).calibration
    assert not race.calibration.equals(midterm_calibration)
    assert race.on("2026-12-31").calibration.equals(midterm_calibration)
    assert be.load_race(2028, as_of="2026-06-01").on("2027-01-01").calibration.equals(race.calibration)
    assert ["uncertified" in " ".join(race.on(day).notes) for day in ("2026-12-31", "2027-01-01")] == [False, True]


def test_calibrate_refuses_an_odd_year():
    with pytest.raises(be.BayeseloError, match="even years from 1998 to 2028"):
        be.calibrate([2027])


@pytest.mark.slow
def test_the_model_follows_its_equations():
    rng = np.random.default_rng(0)
    past = [
        Evidence(1980, rng.normal(0, 0.1, (9, UNIT_COUNT)), rng.normal(size=9), LEAN),
        Evidence(
            1982, rng.normal(0, 0.1, (5, UNIT_COUNT)), rng.normal(size=5), -LEAN, {}, "house", "house", np.ones(5)
        ),
    ]
    model = error_model(past, 1984, LEAN, TURNOUT)
    values = {name: rng.normal(size=shape) for name, shape in [("field_z", (27, 54)), ("trait_z", (27, 5))]}
    values |= {"office_z": rng.normal(size=(27, 4)), "shared_error": rng.normal(0, 9, 27)}
    values |= {"carry_z": rng.normal(0, 0.5, (3, 2)), "pattern_scale": rng.uniform(5, 9, 27)}
    values |= {
        "own_ratio": rng.uniform(1, 2, 5),
        "office_sd": 3,
        "demographic_ratio": 0.2,
        "mixing": 0.0,
        "slope": -0.1,
    }
    inputs = {model[name]: np.asarray(value, float) for name, value in values.items()}

    def evaluate(variable):
        return variable.eval(inputs, mode="FAST_COMPILE", on_unused_input="ignore")

    carry = evaluate(model["carry"])
    field_root = be.Field("field", be.load_race(2016).map.graph, "sd", "mixing").root({"sd": 1, "mixing": 0})
    np.testing.assert_allclose(field_root @ field_root.T, field_covariance(1, 0), atol=1e-9)
    innovations = values["field_z"] @ field_root.T + 0.2 * values["trait_z"] @ unit_demographics().to_numpy().T
    innovations *= values["pattern_scale"][:, None]
    pattern = simulate_series(innovations - (innovations @ TURNOUT)[:, None], carry[2])
    office = simulate_series(3 * values["office_z"], carry[1])
    shared = values["shared_error"]

    def compute_trend(lean):
        return -0.1 * (partisanship(lean) - partisanship(lean) @ TURNOUT)

    expected_means = [
        past[0].design @ (shared[2] + office[2, 0] + pattern[2] + compute_trend(LEAN)),
        past[1].design @ (shared[3] + office[3, 2] + pattern[3] + compute_trend(-LEAN)),
    ]
    expected_sds = [1] * 9 + [np.hypot(1, values["own_ratio"][2] * values["pattern_scale"][3])] * 5
    mean, sd = map(evaluate, model["evidence"].owner.op.dist_params(model["evidence"].owner))
    np.testing.assert_allclose(mean, np.concatenate(expected_means))
    np.testing.assert_allclose(sd, expected_sds)
    np.testing.assert_allclose(evaluate(model["expected_pattern"]), carry[2] @ pattern[[3, 2]] + compute_trend(LEAN))
    expected_national = carry[0] @ shared[[3, 2]] + carry[1] @ office[[3, 2]]
    np.testing.assert_allclose(evaluate(model["expected_national"]), expected_national)


@pytest.mark.slow
@pytest.mark.parametrize("carry", [(0.0, 0.0), (0.8, 0.0), (0.0, 0.8)])
def test_planted_carry_over_comes_back_at_its_own_lag(carry, monkeypatch):
    for name, value in {"TUNE": 300, "DRAWS": 400, "TARGET_ACCEPT": 0.8, "MAX_R_HAT": 1.3}.items():
        monkeypatch.setattr(polling_error, name, value)  # shorter chains than a calibration's
    rng = np.random.default_rng(0)
    years = YEARS[:-1]
    shared = simulate_series(rng.normal(0, 10, len(years)), carry)
    pattern = simulate_series(rng.normal(0, 8, (len(years), UNIT_COUNT)), carry)
    pattern -= (pattern @ TURNOUT)[:, None]
    design = np.eye(UNIT_COUNT) / 10
    past = []
    for index, year in enumerate(years):
        errors = shared[index] + rng.normal(0, 3) + pattern[index]
        past.append(Evidence(year, design, design @ errors + rng.normal(size=UNIT_COUNT), LEAN))
        errors = shared[index] + rng.normal(0, 3) + pattern[index] + rng.normal(0, 12, UNIT_COUNT)
        senate_design = design[index % 3 :: 3]
        observed = senate_design @ errors + rng.normal(size=len(senate_design))
        own_loading = senate_design.sum(axis=1)
        past.append(Evidence(year, senate_design, observed, LEAN, {}, "senate", "senate", own_loading))
    rows = pd.Series(summarise_errors(sample_errors(past, YEARS[-1], LEAN, TURNOUT)))

    assert rows[["error_carry.pattern_2", "error_carry.pattern_4"]].tolist() == pytest.approx(carry, abs=0.2)
    # The shared error is one number a cycle, so its coefficients stay uncertain.
    shared_carry = rows[["error_carry.shared_2", "error_carry.shared_4"]].to_numpy()
    assert (np.abs(shared_carry - carry) < 2.5 * rows[["error_carry.shared_2.sd", "error_carry.shared_4.sd"]]).all()
    assert (shared_carry > 0.35).tolist() == [coefficient > 0 for coefficient in carry]
    expected_error = rows[[f"expected_error.{unit}" for unit in UNITS]].to_numpy()
    assert np.polyfit(pattern[[-1, -2]].T @ np.ones(2), expected_error, 1)[0] == pytest.approx(sum(carry) / 2, abs=0.2)
    assert rows["seat_error_sd"] == pytest.approx(12, rel=0.15)
