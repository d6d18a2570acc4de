"""The pages of the backtest, a comparison, a sensitivity sweep and the counties, in a real browser."""

import pandas as pd
import pytest
from browsing import assert_usable, column, download, saved_table
from matplotlib.path import Path

import bayeselo as be
from bayeselo.data.counties import load_counties
from bayeselo.report.county_map import county_map

pytestmark = pytest.mark.slow


def assert_draws(*figures):
    for figure in figures:
        figure.draw_without_rendering()
        assert any(axes.collections for axes in figure.axes)


@pytest.mark.needs("polls/")
def test_the_backtest_says_who_won_and_what_we_missed(visit, tmp_path):
    result = be.backtest([2012, 2016], [1], ["repeat", "classic"], progress=False)
    page = visit(path := result.report(tmp_path))
    assert page.inner_text("h1").endswith("favoured the winner in 1 of 2 elections")
    assert column(page, "#winner-table", "Winner") == ["Donald Trump (R)", "Barack Obama (D)"]
    ours = result.scores.query("model == 'classic' and cycle == 2016")["p_dem"].item()
    assert page.locator("#winner-table .flagged").all_text_contents() == [f"{ours:.0%}", "71%"]
    crps = result.scores.pivot(index="cycle", columns="model", values="crps")
    difference = pd.read_csv(tmp_path / "differences.csv").set_index("score").loc["crps"]
    assert difference[["model", "baseline", "cycle_count"]].tolist() == ["repeat", "classic", 2]
    assert difference["difference"] == pytest.approx((crps["repeat"] - crps["classic"]).mean(), abs=1e-4)
    assert column(page, "#difference-table", "Verdict")[0].startswith("Better")
    assert all(state in column(page, "#misses", "Which")[0] for state in ("Michigan", "Pennsylvania", "Wisconsin"))
    assert set(page.locator("#means th").all_text_contents()) - set(page.locator("#scores dt").all_text_contents()) == {
        "Model", "Days out", "Polls"
    }  # fmt: skip
    for descending in (False, True):
        page.click("#published-scores th:text('Typical miss')")
        misses = column(page, "#published-scores", "Typical miss")
        assert misses == [*sorted(filter(None, misses), key=float, reverse=descending), "", "", ""]
    assert_usable(visit, path)
    assert_draws(be.figures.error_by_date(result), be.figures.win_calibration(result))


def test_a_comparison_leads_with_its_answer(visit, small_fit, small_race, tmp_path):
    result = be.compare({"elo": small_fit, "<i>mine</i>": be.Effects().fit(small_race)})
    page = visit(path := result.report(tmp_path))
    assert page.inner_text("h1") == result.verdict_by({"elo": "“Bayesian Elo”", "<i>mine</i>": "“<i>mine</i>”"}.get)
    assert "Ratings drift from week to week" in page.inner_text("#models")
    table = saved_table(page, "#score-table")
    assert table["Poll score"].tolist() == pytest.approx(sorted(result.table["elpd"], reverse=True), abs=1e-3)
    assert_usable(visit, path)
    assert_draws(be.figures.model_comparison(result))


def test_a_sweep_is_sorted_by_effect_and_shows_the_range_of_electoral_votes(visit, race, tmp_path):
    result = be.sensitivity(be.Classic(), race, {"k": [0, 50, 60, 400]}, progress=False)
    page, by_k = visit(path := result.report(tmp_path)), result.table.set_index("value")
    table, base = saved_table(page, "#setting-table"), by_k.loc["50"]
    assert table["Setting"].tolist()[::3] == ["K = 50", "K = 60"]
    assert table["Change, points"].abs()[1:].is_monotonic_decreasing
    rows = by_k.loc[table["Setting"].str.removeprefix("K = ")]
    assert table["Change, points"].tolist() == pytest.approx(100 * (rows["p_dem"] - base["p_dem"]), abs=1e-3)
    widths = rows["dem_ev_hi"] - rows["dem_ev_lo"]
    assert table["Change in its width"].tolist() == (widths - widths["50"]).tolist()
    page.focus("#seats .plot")
    page.keyboard.press("Home")
    assert page.inner_text("#seats .tip").endswith(f"{base['dem_ev_lo']:.0f} to {base['dem_ev_hi']:.0f}")
    assert_usable(visit, path)
    assert_draws(be.figures.sensitivity(result))


@pytest.mark.needs("results/", "geo/")
def test_a_county_can_be_found_and_hovered(visit, forecast, race, tmp_path):
    few = be.Forecast.from_draws(forecast.draws["dem_share"].isel(draw=slice(200)), race)
    result = be.forecast_counties(2016, forecast=few)
    page, erie = visit(result.report(tmp_path / "all")), result.counties.loc["42049"]
    assert "As of 7 November 2016" in page.inner_text(".kicker")
    page.fill("[type=search]", "erie penn")
    page.keyboard.press("Enter")
    leader = "Hillary Clinton" if erie["share"] > 0.5 else "Donald Trump"
    page.wait_for_selector(".found b")
    assert f"Pennsylvania\n{leader} by {abs(200 * erie['share'] - 100):.1f} points" in page.inner_text(".found")
    shape = page.locator(f"[data-county='{result.counties.index.get_loc('42049')}']")
    shape.hover()
    assert page.inner_text("#county-map .tip") == page.inner_text(".found")
    assert (
        shape.bounding_box()["x"]
        < page.locator(f"[data-county='{result.counties.index.get_loc('42101')}']").bounding_box()["x"]
    )
    assert download(page, "#county-map", "svg").count(b"data-county") == len(result.counties)
    state = be.forecast_counties(2016, "DE", forecast=few)
    assert_usable(visit, state.report(tmp_path / "one"))
    assert_draws(be.figures.county_map(state.counties))


@pytest.mark.needs("results/", "geo/")
def test_connecticuts_regions_are_drawn_where_they_are():
    drawn = county_map(load_counties(2028).table.query("state == 'CT'"), [], [])
    centres = {name.split()[0]: ring.mean(axis=0) for name, (ring,) in zip(drawn.names, drawn.rings, strict=True)}
    assert len(centres) == 9
    assert Path(max(drawn.state_rings["CT"], key=len)).contains_points(list(centres.values())).all()
    assert min(centres, key=lambda name: centres[name][0]) in ("Northwest", "Western")
    assert min(centres, key=lambda name: centres[name][1]) == "Northeastern"
