"""What a forecast's outputs state is true of its inputs and agrees with its other figures."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import forty_polls, polls, toy_model, toy_race

import bayeselo as be
from bayeselo.models.nation import describe_figures
from bayeselo.report import forecast_page, headline, outcome_charts
from bayeselo.report.chart import Dots
from bayeselo.report.credits import SUPPLIED, is_us_map, list_credits

SEATS = Path(__file__).parent.parent / "data/example_seats_2028.csv"


def get_credits(forecast):
    return " ".join(list_credits(forecast.summary(), is_us_map(forecast.map)))


@pytest.fixture(scope="module")
def early_forecast():
    table = polls(state="US", start_date="2026-12-01", end_date="2026-12-03")
    return be.MRF().fit(be.load_race(2028, polls=table, as_of="2027-01-04"), pointwise=False).forecast()


@pytest.fixture(scope="module")
def joint_forecast():
    days = {"start_date": "2028-04-20", "end_date": "2028-04-22"}
    matchups = polls(office="president", dem=[50, 47], dem_name=["Hazel", "Alder"], rep_name="Rowan", **days)
    files = [matchups, polls(office="senate", **days)]
    approval = pd.DataFrame({"end_date": ["2028-04-01"], "net": [-16]})
    options = {"seats": SEATS, "dem": "any", "rep": "any", "as_of": "2028-05-01", "approval": approval}
    return be.MRF().fit(be.load_race(2028, office=["president", "senate"], polls=files, **options)).forecast()


def test_credits_follow_the_inputs(forecast, early_forecast):
    assert get_credits(forecast).startswith(
        "Polls: FiveThirtyEight (CC BY 4.0), by way of the dslabs package. Approval: Gallup"
    )
    assert get_credits(early_forecast).startswith(f"Polls: {SUPPLIED}. Approval: the median of the polls that Elec")
    assert "uncertified results: civicAPI" in get_credits(early_forecast)
    classic = be.Classic().fit(be.load_race(2028, polls=forty_polls(), as_of="2028-11-01")).forecast()
    assert "Gallup" not in forecast_page.render(classic)
    own_map = toy_model().fit(toy_race(np.random.default_rng(0)), pointwise=False).forecast()
    assert get_credits(own_map) == f"Polls: {SUPPLIED}."


def test_a_forecast_that_polls_cannot_move_says_so(early_forecast):
    assert headline.doubts(early_forecast)[0].startswith("This is nearly all prior")
    assert "move it far" not in headline.doubts(early_forecast)[0]
    assert re.match(
        "An early estimate: .* of the time, and ", headline.headline(early_forecast, early_forecast.summary())
    )


def test_missing_or_old_approval_is_pointed_out(early_forecast, forecast):
    assert early_forecast.metadata.cautions == ()
    assert "net approval is -33, as of 1 January 2027" in early_forecast.metadata.notes[-1]
    for as_of, expected in (("2025-02-01", "is missing"), ("2027-08-01", "is that of 1 January 2027")):
        assert f"approval {expected}" in describe_figures(be.load_race(2028, as_of=as_of))[1][0]
    assert forecast.metadata.cautions == ()
    assert "net approval is +4, as of 1 July 2016" in forecast.metadata.notes[-1]


def test_each_path_ends_at_its_stated_lead(early_forecast, forecast):
    columns = ["share", "share_lo", "share_hi"]
    for each in (early_forecast, forecast):
        ends = each.ratings.groupby("place").last().loc[each.contests.index, columns]
        np.testing.assert_allclose(ends, each.contests[columns], atol=1e-6)
        last_steps = each.ratings["share"].groupby("place").diff().groupby("place").last()
        assert last_steps.abs().max() < 0.001


@pytest.mark.slow
def test_both_offices_with_unknown_nominees_give_coherent_pages(joint_forecast, tmp_path):
    summary = joint_forecast.summary()
    for party in ("dem", "rep"):
        both = np.array(summary["intervals"][f"p_both_{party}"])
        assert (both <= summary["intervals"][f"senate_p_{party}"]).all()
        assert (both <= summary["intervals"][f"p_{party}"]).all()
    page = joint_forecast.report(tmp_path).read_text(encoding="utf-8")
    assert f"Approval: {SUPPLIED}" in page
    assert pd.read_csv(tmp_path / "senate/poll_average.csv")["share"].tolist() == pytest.approx([50 / 94])


@pytest.mark.slow
def test_the_senates_outcomes_are_drawn_at_their_leads(joint_forecast):
    for dots in (
        mark for mark in outcome_charts.hundred_outcomes(joint_forecast.senate).marks if isinstance(mark, Dots)
    ):
        leads = [2 * int(tip.splitlines()[1].split(": ")[1]) - 100 for tip in dots.tips]
        assert (2 * np.round(np.asarray(dots.x) / 2)).tolist() == leads
        assert np.abs(dots.x - np.array(leads)).max() < 1


@pytest.mark.slow
def test_an_unopposed_race_has_no_lead_and_no_chart(joint_forecast):
    page = forecast_page.render(joint_forecast.senate)
    assert "No Republican can win" in page
    assert "+100.0" not in page
    assert "California: the lead over time" not in page
    assert "Ohio: the lead over time" in page
