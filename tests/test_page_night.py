"""The page of election night, in a real browser."""

import pandas as pd
import pytest
from browsing import HOSTILE, assert_usable, column, saved_table

import bayeselo as be
from bayeselo.data.counties import public_results
from bayeselo.wording import margin, percent

pytestmark = [pytest.mark.slow, pytest.mark.needs("results/", "geo/", "fundamentals/")]


@pytest.fixture(scope="module")
def night(forecast):
    """Michigan is counted by midnight. Philadelphia is half in, and some rows are wrong."""
    michigan = public_results().query("cycle == 2016 and fips.str.startswith('26')").assign(reporting=1, time="12 am")
    others = pd.DataFrame(
        [
            ("42101", "", 290_000, 55_000, 0.5, "9 pm"),
            ("42003", "", 3_100, 2_600, 1, "9 pm"),
            *(("", name, 5, 5, 1, "9 pm") for name in HOSTILE),
        ],
        columns=["fips", "name", "dem", "rep", "reporting", "time"],
    )
    return be.election_night(forecast, pd.concat([others, michigan[others.columns]]))


@pytest.fixture(scope="module")
def report(night, tmp_path_factory):
    return night.report(tmp_path_factory.mktemp("night"))


def test_the_page_shows_the_count_beside_the_forecasts(visit, report, night, forecast):
    page, nation = visit(report), night.count.loc["US"]
    header, figures = page.inner_text("header"), page.inner_text("#nation .stats")
    assert "Returns to 12:00 am Eastern, 9 November 2016" in header
    assert "does not call races" in header
    for text in (
        f"{nation['dem'] + nation['rep']:,.0f} votes",
        margin(nation["share_counted"]),
        margin(nation["share"]),
    ):
        assert text in figures
    assert f"{percent(forecast.summary()['p_dem'])} before the count" in figures
    states = dict(zip(*(column(page, "#state-table", head) for head in ("State", "Counted")), strict=True))
    assert [states[name] for name in ("Michigan", "Pennsylvania", "Ohio")] == ["Counted", "6%", "None"]
    assert page.locator("#nation-chance .dots circle").count() == 2


def test_a_state_and_then_a_county_can_be_opened(visit, report):
    page = visit(report)
    page.click("#state-table a[href='#contest-PA']")
    page.wait_for_selector("#panel h3:text-is('Pennsylvania')")
    assert column(page, "#panel .table", "County")[0] == "Allegheny County"
    page.click("#panel a[href='#county-42101']")
    assert "Votes counted: 345,000" in page.wait_for_selector(".found:not(:empty)").inner_text()
    page.select_option("#chooser", "MI")
    assert "None expected" in page.inner_text("#panel")


def test_rows_set_aside_are_listed_as_text(visit, report):
    page = visit(report)
    assert column(page, "#flagged", "Place") == ["Allegheny County, PA", *HOSTILE]
    for saved in (saved_table(page, "#flagged")["Place"], pd.read_csv(report.with_name("flagged.csv"))["place"]):
        assert not saved.str.startswith("=").any()


def test_the_page_is_usable(visit, report):
    assert_usable(visit, report)


def test_a_night_without_returns_has_a_page(visit, forecast, tmp_path):
    report = be.election_night(forecast, pd.DataFrame(columns=["fips", "dem", "rep"])).report(tmp_path)
    assert visit(report).inner_text("h1").startswith("With no votes in")
