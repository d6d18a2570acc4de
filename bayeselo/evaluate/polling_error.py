"""How polls have erred across offices and elections, as one PyMC model.

In the even year c, the polls of a race for office o in state s err by

    e = shared_c + office_(c,o) + pattern_(c,s) + slope · partisanship_(c,s) + own

Each of the three series carries over from two and four years before, with coefficients of its own:

    x_c = carry_2 · x_(c−2) + carry_4 · x_(c−4) + innovation_c

The shared innovation is normal with a log-normal scale for each cycle, which gives it heavy tails. The pattern's is a
Markov random field plus demographics, with another such scale. The pattern and the partisanship average zero over the
nation's voters. `own` is independent by race, and each source of polls has its own ratio to the pattern's scale.
Presidential polls define the pattern, and have no `own`.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
import xarray as xr

from bayeselo.data.contests import UNITS
from bayeselo.data.electoral_college import state_graph
from bayeselo.data.final_polls import GOVERNOR, HOUSE
from bayeselo.data.history import CYCLES, unit_demographics
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.errors import BayeseloError
from bayeselo.evaluate.evidence import AVERAGES, FIRST_CYCLE, Evidence
from bayeselo.evaluate.office_evidence import GENERIC_BALLOT
from bayeselo.gaussian.arrays import Array, Float, Tensor
from bayeselo.gaussian.diagnostics import diagnose
from bayeselo.gaussian.priors import Prior
from bayeselo.gaussian.terms import Field
from bayeselo.models.regressions import partisanship
from bayeselo.scale import ELO_PER_POINT

YEARS = list(range(FIRST_CYCLE, CYCLES[-1] + 1, 2))
OFFICES = [PRESIDENT, SENATE, HOUSE, GOVERNOR]
SOURCES_WITH_OWN_ERROR = [AVERAGES, SENATE, HOUSE, GENERIC_BALLOT, GOVERNOR]
SERIES = ["shared", "office", "pattern"]
LAGS = [2, 4]  # years

# Weak priors. None leans towards a party, or expects an error to recur.
PRIORS = {
    "shared_sd": Prior.around(2 * ELO_PER_POINT, 0.7),
    "shared_spread": Prior.around(0.35, 0.5),
    "office_sd": Prior.around(ELO_PER_POINT, 0.7),
    "contest_sd": Prior.around(2 * ELO_PER_POINT, 0.7),
    "demographic_ratio": Prior.around(0.15, 0.7),
    "pattern_spread": Prior.around(0.35, 0.5),
    "mixing": Prior("LogitNormal", mu=0, sigma=1.5),
    "slope": Prior("Normal", mu=0, sigma=0.2),
}
OWN_RATIO_SPREAD = 0.7
CARRY_SD = 0.5  # of the inverse hyperbolic tangent of each partial autocorrelation
TUNE, DRAWS, TARGET_ACCEPT, MAX_R_HAT = 500, 1500, 0.95, 1.05


def error_model(
    past: Sequence[Evidence], cycle: int, lean: Float[Array, " unit"], turnout: Float[Array, " unit"]
) -> pm.Model:
    """Return the model, in which `expected_pattern` and `expected_national` are the mean error of `cycle`.

    Args:
        past: The evidence of earlier cycles.
        cycle: The even year to predict.
        lean: Each unit's gap less the nation's, at the presidential election before `cycle`.
        turnout: Each unit's votes.
    """
    demographics = unit_demographics()
    coords = {"year": YEARS, "unit": UNITS, "office": OFFICES, "source": SOURCES_WITH_OWN_ERROR}
    coords |= {"series": SERIES, "lag": LAGS, "trait": demographics.columns, "eigenvector": range(len(UNITS))}
    with pm.Model(coords=coords) as model:
        data = {name: pm.Data(name, values) for name, values in _build_data(past, cycle, lean, turnout).items()}
        scales = {name: prior.to_pymc(name) for name, prior in PRIORS.items()}
        own_ratio = pm.LogNormal("own_ratio", 0, OWN_RATIO_SPREAD, dims="source")
        carry = _add_carry()

        # Polls pin down each year's shared error, so NUTS samples it directly and not by its innovations.
        shared_scale = scales["shared_sd"] * pt.exp(scales["shared_spread"] * pm.Normal("shared_scale_z", dims="year"))
        shared = pm.MvNormal("shared_error", mu=0, chol=_accumulate(pt.diag(shared_scale), carry[0]), dims="year")
        office_innovation = scales["office_sd"] * pm.Normal("office_z", dims=("year", "office"))
        office = _accumulate(office_innovation, carry[1])  # (year, office)
        national = shared[:, None] + office

        log_contest_sd = pt.log(scales["contest_sd"])
        pattern_scale = pm.LogNormal("pattern_scale", log_contest_sd, scales["pattern_spread"], dims="year")
        field_root = Field("field", state_graph(), "unit_sd", "mixing").root(scales | {"unit_sd": 1.0})
        field = pm.Normal("field_z", dims=("year", "eigenvector")) @ field_root.T
        by_traits = pm.Normal("trait_z", dims=("year", "trait")) @ demographics.to_numpy().T
        pattern_innovation = pattern_scale[:, None] * (field + scales["demographic_ratio"] * by_traits)
        pattern_innovation -= (pattern_innovation @ data["turnout"])[:, None]
        pattern = _accumulate(pattern_innovation, carry[2])  # (year, unit)

        # Each row is one direction of one Evidence, whose noise is standard normal.
        year_index = data["year_index"]
        mean = data["national_loading"] * national[year_index, data["office_index"]]
        mean += (data["design"] * pattern[year_index]).sum(axis=1)
        mean += scales["slope"] * data["partisanship_loading"]
        own_noise = data["own_loading"] * own_ratio[data["source_index"]] * pattern_scale[year_index]
        pm.Normal("evidence", mean, pt.sqrt(1 + own_noise**2), observed=data["observed"])

        lagged_years = data["target_index"] - np.array([1, 2])
        carried_national = carry[0] @ shared[lagged_years] + carry[1] @ office[lagged_years]
        carried_pattern = carry[2] @ pattern[lagged_years]
        pm.Deterministic("expected_national", carried_national, dims="office")
        pm.Deterministic("expected_pattern", carried_pattern + scales["slope"] * data["partisanship"], dims="unit")
    return model


def _add_carry() -> Float[Tensor, "series lag"]:
    """Add the coefficients. Partial autocorrelations between −1 and 1 keep each series stationary."""
    partial = pt.tanh(pm.Normal("carry_z", sigma=CARRY_SD, dims=("series", "lag")))
    at_two_years = partial[:, 0] * (1 - partial[:, 1])
    return pm.Deterministic("carry", pt.stack([at_two_years, partial[:, 1]], axis=1), dims=("series", "lag"))


def _accumulate(innovations: Float[Tensor, "year ..."], carry: Float[Tensor, " lag"]) -> Float[Tensor, "year ..."]:
    """Solve (I − carry_2 · S − carry_4 · S²) x = innovations, where S is the lag of one row."""
    identity, one_lag, two_lags = (np.eye(len(YEARS), k=-lag) for lag in range(3))
    return pt.linalg.solve_triangular(identity - carry[0] * one_lag - carry[1] * two_lags, innovations, lower=True)


def _build_data(past: Sequence[Evidence], cycle: int, lean: Array, turnout: Array) -> dict[str, Array]:
    """Return the model's data, with the directions of all of `past` end to end."""
    turnout = turnout / turnout.sum()
    row_counts = [len(evidence.observed) for evidence in past]
    design = np.concatenate([evidence.design for evidence in past])

    def centre_partisanship(leans: Array) -> Array:
        return partisanship(leans) - partisanship(leans) @ turnout

    def find_source_index(evidence: Evidence) -> int:
        return 0 if evidence.own_loading is None else SOURCES_WITH_OWN_ERROR.index(evidence.source)

    own_loadings = [0 * each.observed if each.own_loading is None else each.own_loading for each in past]
    return {
        "observed": np.concatenate([evidence.observed for evidence in past]),
        "design": design,
        "national_loading": design.sum(axis=1),
        "partisanship_loading": np.concatenate([each.design @ centre_partisanship(each.lean) for each in past]),
        "own_loading": np.concatenate(own_loadings),
        "year_index": np.repeat([YEARS.index(evidence.cycle) for evidence in past], row_counts),
        "office_index": np.repeat([OFFICES.index(evidence.office) for evidence in past], row_counts),
        "source_index": np.repeat([find_source_index(evidence) for evidence in past], row_counts),
        "turnout": turnout,
        "partisanship": centre_partisanship(lean),
        "target_index": np.array(YEARS.index(cycle)),
    }


@cache
def _compile_model() -> nutpie.compile_pymc.CompiledPyMCModel:
    """Compile once, for any data."""
    zeros = np.zeros(len(UNITS))
    placeholder = Evidence(FIRST_CYCLE, np.eye(len(UNITS)), zeros, zeros)
    model = error_model([placeholder], CYCLES[0], zeros, zeros + 1)
    return nutpie.compile_pymc_model(model, freeze_model=False)


def sample_errors(past: Sequence[Evidence], cycle: int, lean: Array, turnout: Array) -> xr.Dataset:
    """Return the posterior of `error_model`, which has the same parameters, with its chains along `sample`."""
    model = _compile_model().with_data(**_build_data(past, cycle, lean, turnout))
    trace = nutpie.sample(
        model, tune=TUNE, draws=DRAWS, chains=2, seed=cycle, target_accept=TARGET_ACCEPT, progress_bar=False
    )
    posterior = trace["posterior"].to_dataset()
    predictions = np.concatenate([posterior["expected_pattern"], posterior["expected_national"]], axis=-1)
    r_hat = diagnose((posterior[name].to_numpy() for name in PRIORS), predictions).r_hat_max
    if r_hat > MAX_R_HAT:
        raise BayeseloError(f"The model of polling error did not converge for {cycle}: R-hat is {r_hat:.2f}.")
    return posterior.stack(sample=("chain", "draw")).transpose("sample", ...)
