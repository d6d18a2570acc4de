"""The county models on odd states, and on thin or wild tables: a sound forecast, or one clear error."""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import command
from packaging.requirements import Requirement

import bayeselo as be
from bayeselo.counties.discrete import DiscreteField
from bayeselo.data.counties import public_results

pytestmark = [pytest.mark.slow, pytest.mark.needs("results/", "geo/", "fundamentals/")]
CHURCHILL, CLARK = "32001", "32003"


@pytest.fixture
def nevada():
    rows = public_results()
    return rows.loc[rows["fips"].str.startswith("32") & (rows["cycle"] < 2016), ["cycle", "fips", "dem", "rep"]]


def with_votes(results, cycle, fips, dem, rep):
    results = results.copy()
    results.loc[(results["cycle"] == cycle) & (results["fips"] == fips), ["dem", "rep"]] = dem, rep
    return results


def assert_sound(table):
    assert table["share"].between(0, 1, inclusive="neither").all()
    assert (table["share_hi"] - table["share_lo"] > 0.01).all()


def width(table):
    return (table["share_hi"] - table["share_lo"]).median()


@pytest.mark.parametrize(("cycle", "model"), [(2024, "regression"), (2024, "field"), (2028, "regression")])
def test_connecticuts_new_regions_are_refused(cycle, model, tmp_path):
    done = command("counties", "--cycle", cycle, "--state", "CT", "--model", model, "--out", tmp_path / "out")
    assert done.returncode != 0
    assert "Connecticut" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("cycle", "state", "note", "share"),
    [
        (2004, "DC", "cannot determine", 0.905),
        (2008, "DC", "cannot determine", 0.905),
        (2008, "UT", "not credible", 0.267),
        (2008, "NH", "not credible", 0.507),
    ],
)
def test_an_unsound_regression_gives_way_to_the_last_result(cycle, state, note, share):
    result = be.forecast_counties(cycle, state, "regression")
    assert note in result.notes[-1]
    assert result.states.at[state, "share"] == pytest.approx(share, abs=0.001)
    assert_sound(result.counties)


def test_no_county_is_forecast_to_be_unanimous():
    result = be.forecast_counties(2024, "NE", "regression")
    assert "Held within" in result.notes[-1]
    assert_sound(result.counties)


def test_the_field_refuses_a_state_beyond_its_values():
    with pytest.raises(be.BayeseloError, match="20% to 79%, and this state is near 93%"):
        be.forecast_counties(2016, "DC", "field")


def test_the_field_anchors_a_county_without_a_past(nevada):
    results = pd.concat([nevada, nevada.query("cycle == 2012").assign(cycle=2016)]).query(
        "fips != @CLARK or cycle == 2016"
    )
    field, regression = (be.forecast_counties(2016, "NV", model, results=results) for model in ("field", "regression"))
    assert field.counties.at[CLARK, "share"] == pytest.approx(regression.counties.at[CLARK, "share"], abs=0.006)


def test_one_earlier_election_widens_bayes_and_is_refused_by_the_regression(nevada, forecast):
    last, returns = nevada.query("cycle == 2012"), pd.DataFrame({"fips": [CHURCHILL], "dem": [2210], "rep": [7830]})
    thin, full = (be.forecast_counties(2016, "NV", forecast=forecast, results=rows).counties for rows in (last, nevada))
    assert_sound(thin)
    assert width(thin) > width(full)
    assert_sound(be.election_night(forecast, returns, results=last).counties.drop(CHURCHILL))
    with pytest.raises(be.BayeseloError, match="none for 1996, 2000, 2004, 2008"):
        be.forecast_counties(2016, "NV", "regression", results=last)


@pytest.mark.parametrize("model", ["regression", "bayes"])
@pytest.mark.parametrize("votes", [(0, 0), (0, 9000)], ids=["no votes", "unanimous"])
def test_an_odd_row_of_results(nevada, forecast, model, votes):
    given = {"forecast": forecast} if model == "bayes" else {}
    table = be.forecast_counties(
        2016, "NV", model, results=with_votes(nevada, 2012, CHURCHILL, *votes), **given
    ).counties
    assert_sound(table)
    assert table.at[CHURCHILL, "share"] < 0.4


def test_an_impossible_turnout_is_refused(nevada):
    with pytest.raises(be.BayeseloError, match="32001 has 2,007,000 votes in 2012"):
        be.forecast_counties(2016, "NV", "regression", results=with_votes(nevada, 2012, CHURCHILL, 2_000_000, 7000))


@pytest.mark.parametrize(
    ("fips", "value", "message"),
    [(CLARK, 1e30, "unemployment as 1e\\+30 for 32003 in 2008"), ("08001", 5, "no row for any county")],
)
def test_useless_regressors_are_refused(fips, value, message):
    regressors = pd.DataFrame({"cycle": [2008], "fips": [fips], "unemployment": [value]})
    with pytest.raises(be.BayeseloError, match=message):
        be.forecast_counties(2016, "NV", "regression", regressors=regressors)


def test_one_countys_figures_do_not_stand_for_its_state():
    regressors = pd.DataFrame({"cycle": range(1992, 2017, 4), "fips": CLARK, "income_change": np.arange(7)})
    assert "income_change is missing" in be.forecast_counties(2016, "NV", "regression", regressors=regressors).notes[0]


def test_without_the_solver_only_the_field_is_refused_and_before_its_fit(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytoulbar2", None)
    monkeypatch.delattr(DiscreteField, "fit")
    assert_sound(be.forecast_counties(2016, "NV", "regression").counties)
    with pytest.raises(be.BayeseloError, match="needs the solver pytoulbar2"):
        be.forecast_counties(2016, "NV", "field")


@pytest.mark.parametrize(
    ("platform", "machine", "version", "has_wheel"),
    [
        ("win32", "AMD64", "10.0.26100", False),
        ("linux", "x86_64", "#1 SMP", True),
        ("linux", "aarch64", "#1 SMP", True),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0", False),
        ("darwin", "arm64", "Darwin Kernel Version 24.1.0", True),
    ],
)
def test_the_solver_is_required_only_where_it_has_a_wheel(platform, machine, version, has_wheel):
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    solver = next(Requirement(line) for line in project["dependencies"] if line.startswith("pytoulbar2"))
    system = {"sys_platform": platform, "platform_machine": machine, "platform_version": version}
    assert solver.marker.evaluate(system) == has_wheel
