"""The map of contests in a real browser: calls against `given`, the address, the keyboard and the phone."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from browsing import PHONE, download, saved_table
from scipy import stats

import bayeselo as be

SWING_STATES = ["AZ", "GA", "MI", "NC", "NV", "PA", "WI"]


def call(page, party, *contests):
    page.check(f"[name=click][value={party}]")
    for contest in contests:
        page.click(f"#tile-{contest}")


def go_to(page, calls):
    """As the back button would."""
    address = "?" + "&".join(f"{contest}={party}" for contest, party in calls.items())
    page.evaluate("to => (history.pushState(null, '', to), dispatchEvent(new Event('popstate')))", address)


def assert_shows(page, expected):
    """Within 2 points, and the half point of rounding."""
    answer = page.inner_text("#answer")
    chance, low, high = map(int, re.search(r"wins \D?(\d+)%.* is (\d+) to (\d+)", answer, re.DOTALL).groups())
    assert chance == pytest.approx(100 * expected.ev_distribution[270:].sum(), abs=2.5)
    below = np.append(0, expected.ev_distribution.cumsum())
    assert below[low] - 0.02 < 0.05 < below[low + 1] + 0.02
    assert below[high] - 0.02 < 0.95 < below[high + 1] + 0.02
    tiles = page.locator(".tiles span").all_text_contents()
    shown = [int(tile.replace("D ✓", "100").replace("R ✓", "0").strip("<>%")) for tile in tiles]
    assert shown == pytest.approx(100 * expected.wins.mean(axis=0), abs=3.5)


def test_calls_match_given_and_live_in_the_address(visit, saved, forecast):
    page = visit(saved / "report.html")
    call(page, "R", "FL", "PA", "MI", "WI")
    expected = forecast.given(FL="R", PA="R", MI="R", WI="R")
    assert_shows(page, expected)
    table = saved_table(page, "#all-contests").set_index("Contest")
    assert table.at["Minnesota", "With your calls (%)"] == pytest.approx(
        100 * (expected.draws["dem_share"].sel(contest="MN") > 0.5).mean(), abs=3
    )
    in_words = "Florida, Michigan, Pennsylvania and Wisconsin for Donald Trump"
    assert in_words in table["calls"].iloc[0]
    assert in_words in download(page, "#tile-map", "svg").decode()

    answer = page.inner_text("#answer")
    assert page.url.endswith("?FL=R&PA=R&MI=R&WI=R")
    page.reload()
    assert page.inner_text("#answer") == answer
    page.click("[aria-label='Undo Florida: R']")
    assert page.url.endswith("?PA=R&MI=R&WI=R")

    go_to(page, {"ME": "D", "ME-1": "R", "ME-2": "R"})
    assert "contradict each other" in page.inner_text("#answer")
    assert page.inner_text("#tile-OH span") == "?"
    page.click("#reset")
    assert page.url.endswith("report.html")
    assert page.inner_text("#tile-OH span") == f"{forecast.contests.at['OH', 'p_dem']:.0%}"


def test_the_keyboard_crosses_the_map_and_a_phone_can_press_it(visit, saved, forecast):
    page = visit(saved / "report.html", "?XX=D&OH=maybe#contest-%")
    assert page.locator(".tiles [tabindex='0']").count() == 1
    page.focus("#tile-IN")
    for key, name in (("ArrowRight", "Ohio"), ("ArrowDown", "West Virginia"), ("ArrowRight", "Virginia")):
        page.keyboard.press(key)
        assert re.fullmatch(f"{name}, .*% chance for Hillary Clinton", page.get_attribute(":focus", "aria-label"))
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    page.wait_for_selector("#panel h3:focus >> text=Virginia")
    assert not page.inner_text("#answer")  # opening a contest does not call it
    page.click("#back")
    page.keyboard.press("r")
    assert page.get_attribute(":focus", "aria-label") == "Virginia, VA R ✓ called for Donald Trump"

    page.set_viewport_size({"width": PHONE, "height": 700})
    boxes = pd.DataFrame(page.locator(".tiles button").evaluate_all("all => all.map(e => e.getBoundingClientRect())"))
    assert boxes[["width", "height"]].min(axis=None) >= 44
    assert len(boxes[["x", "y"]].drop_duplicates()) == len(forecast.contests)
    assert boxes["right"].max() <= PHONE


@pytest.mark.slow
@pytest.mark.needs("polls/2024_538_president_polls_harris_trump.csv")
def test_unlikely_calls_match_given(visit, data, tmp_path):
    race = be.load_race(2024, polls=data / "polls/2024_538_president_polls_harris_trump.csv", as_of="2024-08-20")
    forecast = be.MRF().fit(race, pointwise=False).forecast()
    page = visit(forecast.report(tmp_path))
    swings = [dict(zip(SWING_STATES, calls, strict=True)) for calls in list(product("DR", repeat=7))[5::13]]
    for calls in [*swings, {"WY": "D"}, {"DC": "R"}, {"NE": "D"}, {"ME": "D", "ME-1": "D", "ME-2": "R"}]:
        go_to(page, calls)
        assert_shows(page, forecast.given(calls))


@pytest.mark.slow
def test_calls_add_to_a_what_if(visit, forecast, tmp_path):
    whatif = forecast.given(US=(0.505, 0.52), FL="R", dem_ev=(200, 300))
    page = visit(whatif.report(tmp_path), "?NV=R")
    assert page.title() == "2016 presidential what-if"
    assert "Florida goes Republican" in page.inner_text(".condition")
    assert_shows(page, whatif.given(NV="R"))
    safe = forecast.contests.query("p_dem > 0.3 and name != 'Florida'").index
    for calls in ({"FL": "D"}, dict.fromkeys(safe, "D")):
        go_to(page, calls)
        assert "contradict each other, or this what-if" in page.inner_text("#answer")


@pytest.mark.slow
def test_calls_on_coins_and_on_draws_alone(visit, race, forecast, tmp_path):
    classic = be.Classic().fit(race).forecast()
    page = visit(classic.report(tmp_path / "classic"), "?CA=R&WY=D&NE=D")
    assert_shows(page, classic.given(CA="R", WY="D", NE="D"))
    assert page.inner_text("#tile-NE-3 span") == ">99%"

    draws = be.Forecast.from_draws(forecast.draws["dem_share"], race)
    page = visit(draws.report(tmp_path / "draws"), "?FL=R")
    assert_shows(page, draws.given(FL="R"))
    assert f"{len(draws.given(FL='R').wins):,} effective" in page.inner_text("#answer")
    call(page, "D", "WY")
    assert "Too few simulations" in page.inner_text("#answer")


@pytest.mark.slow
def test_the_page_has_the_normal_distribution_far_into_its_tails(visit, saved):
    page, scores = visit(saved / "report.html"), np.array([-6, -3.1, -0.4, 0, 1, 2.9, 3.1, 8, 40])
    assert page.evaluate("all => all.map(logTail)", scores.tolist()) == pytest.approx(
        stats.norm.logsf(scores), rel=1e-4
    )
    for low, high in ((-1, 2), (9, 9.5), (-60, -30)):
        found = page.evaluate("([low, high]) => scoreBetween(low, high, 0.3).score", [low, high])
        assert found == pytest.approx(stats.truncnorm.ppf(0.3, low, high), abs=1e-4)
