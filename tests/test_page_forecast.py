"""A forecast's page: a contest's panel, what can be saved, its headline, and how it is to use."""

import csv
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browsing import HOSTILE, assert_usable, column, download, read_off, saved_table
from helpers import at_medians, command, forty_polls, polls
from matplotlib.image import imread

import bayeselo as be
from bayeselo.report import forecast_page, headline, panels, path_charts
from bayeselo.report.chart import Dots, Line, Rule
from bayeselo.report.poll_lists import described_polls

CHART, POLLS = "#panel .chart", "#panel .table:has(h3:text('the polls'))"


def days(dates):
    return (pd.DatetimeIndex(dates) - pd.Timestamp(0)).days.to_numpy()


def with_metadata(forecast, **changes):
    return replace(forecast, metadata=replace(forecast.metadata, **changes))


def test_a_contest_has_its_figures_its_path_and_its_polls_in_one_place(visit, saved, forecast, race):
    page, ohio = visit(saved / "report.html"), forecast.contests.loc["OH"]
    page.click("#tile-OH")
    page.wait_for_selector("#panel h3:text('Ohio')")
    assert page.url.endswith("#contest-OH")
    rows = race.polls.query("state == 'OH'").sort_values("end_date", ascending=False, kind="stable")
    leads = 100 * (rows["dem"] - rows["rep"]) / (rows["dem"] + rows["rep"])
    recent = rows["end_date"] > rows["end_date"].max() - pd.Timedelta(weeks=4)
    chance, *figures, electors = page.locator("#panel .stats b").all_text_contents()
    assert (chance, electors) == (f"{max(ohio['p_dem'], 1 - ohio['p_dem']):.0%}", "18")
    shown = [float(lead.replace("R+", "-").strip("D")) for lead in figures]
    assert shown == pytest.approx([200 * ohio["share"] - 100, leads[recent].mean()], abs=0.051)

    table = saved_table(page, POLLS)
    assert table["Firm"].tolist() == rows["pollster"].tolist()
    assert table["Start date"].tolist() == rows["start_date"].dt.strftime("%F").tolist()
    assert table["Size"].tolist() == rows["sample_size"].tolist()
    assert table["Lead (Democratic lead, points)"].tolist() == pytest.approx(leads.tolist(), abs=1e-3)

    corners = "all => all.map(e => e.getBBox()).map(box => [box.x + box.width / 2, box.y + box.height / 2])"
    dots = page.locator(f"{CHART} .dots circle:not([r='0'])")
    when, drawn = read_off(page, CHART, dots.evaluate_all(corners))
    sound = forecast.polls.loc[rows.index, "weight"].to_numpy() >= 0.5
    assert drawn == pytest.approx(leads[sound].to_numpy(), abs=0.05)
    assert when == pytest.approx(((days(rows["start_date"]) + days(rows["end_date"])) // 2)[sound], abs=0.2)
    line = page.get_attribute(f"{CHART} .line path[stroke*=ink]:not([stroke-dasharray])", "d")
    when, drawn = read_off(page, CHART, [point.split() for point in re.split("[ML]", line)[1:]])
    path = forecast.ratings.loc["OH"].loc[: race.as_of]
    assert when == pytest.approx(days(path.index), abs=0.2)
    assert drawn == pytest.approx(200 * path["share"].to_numpy() - 100, abs=0.05)

    dots.last.hover(force=True)
    assert page.inner_text(f"{CHART} .tip").startswith(rows["pollster"].iloc[-1])
    page.select_option("#chooser", "NE-1")
    assert "Plain poll average\nR+29.3\n1 poll in" in page.inner_text("#panel .stats")


@pytest.mark.slow
def test_a_polls_weight_is_how_far_it_moves_its_contest(small_fit, small_race):
    table = described_polls(small_fit.forecast()).query("state != 'US' and weight > 0.9").nlargest(1, "pull")
    poll, model = table.iloc[0], be.Elo(heavy_tails=False)
    model = model.with_priors({name: float(np.median(draws)) for name, draws in small_fit.scales.items()})

    def share(rows):
        problem, posterior = at_medians(model, be.load_race(2016, polls=rows, as_of=small_race.as_of))
        return problem.shares(posterior.final.mean[None])[0, small_race.map.places.index(poll["state"])]

    moved, step = small_race.polls.copy(), 0.01 * (poll["dem"] + poll["rep"])
    moved.loc[poll.name, ["dem", "rep"]] += [step, -step]
    assert (share(moved) - share(small_race.polls)) / 0.01 == pytest.approx(poll["pull"], rel=0.15)


def test_charts_and_tables_can_be_taken_away(visit, saved, forecast):
    page = visit(saved / "report.html", color_scheme="dark")
    assert page.locator("figure").count() == page.locator("[data-save=csv], [data-save=svg] + [data-save=png]").count()
    svg = ElementTree.fromstring(download(page, "#seats", "svg"))
    text = " ".join(svg.itertext())
    assert all(words in text for words in ("The range of electoral votes", "7 November 2016", "Source: bayeselo"))
    bars = pd.DataFrame(bar.attrib for bar in svg.find(".//*[@class='boxes']")).astype({"height": float})
    blue = bars["fill"] == bars["fill"].iloc[-1]
    assert bars["height"][blue].sum() / bars["height"].sum() == pytest.approx(forecast.summary()["p_dem"], abs=0.005)
    picture = imread(io.BytesIO(download(page, "#seats", "png")))
    assert picture.shape[:2] == (2 * int(svg.get("height")), 2 * int(svg.get("width")))
    assert picture[0, 0].min() == 1 > picture[..., :3].mean()  # drawn, and on white even in the dark

    page.click("#all-contests th:nth-child(2)", click_count=2)
    table = saved_table(page, "#all-contests").set_index("Contest")
    expected = forecast.contests.set_index("name").loc[table.index]
    assert table.index[0] == "California"
    assert table["Chance for Hillary Clinton (%)"].tolist() == pytest.approx(100 * expected["p_dem"], abs=1e-3)
    assert page.inner_text("#all-contests tbody").strip().count("\n") == len(table) - 1  # a copied row is one line

    page.emulate_media(media="print")
    assert not re.search("click|scroll|choose|arrow key|↓", page.inner_text("body"), re.IGNORECASE)


@pytest.mark.parametrize(
    ("changes", "chance", "start", "doubt"),
    [
        ({}, 0.9, "Hillary Clinton wins 90%", ""),
        ({}, 0.42, "It is close: Donald Trump wins 58% of the time, and Hillary Clinton 42%", ""),
        ({"polls": 1}, 0.73, "A rough estimate", "only 1 poll,"),
        ({"polls": 0}, 0.73, "A rough estimate", "There are no polls"),
        ({"election_day": "2018-09-07"}, 0.73, "An early estimate", "With 22 months to go"),
        ({"as_of": "2017-02-07"}, 0.73, "Hillary", "The newest poll is 3 months old"),
    ],
)
def test_the_headline_says_how_little_is_known(forecast, changes, chance, start, doubt):
    changed = with_metadata(forecast, **changes)
    assert headline.headline(changed, {"p_dem": chance, "p_rep": 1 - chance}).startswith(start)
    assert [doubt in each for each in headline.doubts(changed)] == [True] * bool(doubt)


def test_the_future_is_not_drawn_as_the_past(small_fit):
    marks, as_of = path_charts.lead_path(small_fit.forecast()).marks, days(["2016-01-20"])[0]
    past, future = (mark for mark in marks if isinstance(mark, Line) and mark.colour == "ink")
    assert (past.dashed, past.x[-1], future.dashed, future.x[0]) == (False, as_of, True, as_of)
    rules = {mark.label: mark.x for mark in marks if isinstance(mark, Rule) and mark.label}
    assert rules == {"As of 20 Jan 2016": as_of, "Election day": days(["2016-11-08"])[0]}


def test_a_chart_drops_the_distant_past_but_keeps_its_newest_poll(small_fit):
    forecast = small_fit.forecast()
    dates = forecast.polls.query("state == 'US'")["end_date"]
    chart = path_charts.lead_path(with_metadata(forecast, as_of="2018-01-01"))
    (drawn,) = (mark for mark in chart.marks if mark.name == "A poll")
    assert f"Not drawn: {len(dates) - len(drawn.x)} earlier polls" in chart.caption
    assert 1 <= len(drawn.x) < len(dates) / 4


def test_a_tracked_page_shows_what_was_published_and_of_whom(small_fit):
    forecast = with_metadata(small_fit.forecast(), what_changed=("The chance rose.",))
    history = pd.DataFrame({"as_of": ["2016-01-06", "2016-01-13", "2016-01-20"], "dem": ["Ash", "Elm", "Elm"]})
    history = history.assign(rep="Oak", p_dem=0.6, p_dem_lo=0.5, p_dem_hi=0.7, reconstructed=[True, True, False])
    table = forecast.polls.assign(other_matchup=lambda rows: rows["end_date"] < "2016-01-01", rep_name="Oak")
    table["dem_name"] = np.where(table["other_matchup"], "Ash", "Elm")
    forecast = replace(forecast, parts=replace(forecast.parts, history=history, polls=table))
    marks = path_charts.timeline(forecast).marks
    assert {mark.name: len(mark.x) for mark in marks if isinstance(mark, Dots)} == {
        "As published": 1,
        "Reconstructed": 2,
    }
    assert [len(mark.x) for mark in marks if isinstance(mark, Line)] == [1, 2]
    assert [mark.label for mark in marks if isinstance(mark, Rule) and mark.label] == ["Elm v Oak"]
    (others,) = (mark for mark in path_charts.lead_path(forecast).marks if "another match-up" in mark.name)
    assert len(others.x) == len(table.query("state == 'US' and other_matchup"))
    assert all("Ash v Oak" in tip for tip in others.tips)
    page = forecast_page.render(forecast)
    assert page.index("The chance rose.") < page.index("<h1>") < page.index("not a refit")


@pytest.mark.slow
def test_a_page_stays_small_however_many_polls_there_are(forecast):
    many = pd.concat([forecast.polls] * 6, ignore_index=True).assign(
        dem_name="Hillary Clinton", rep_name="Donald Trump"
    )
    page = forecast_page.render(replace(forecast, parts=replace(forecast.parts, polls=many)))
    assert len(page.encode()) < 5e6
    assert 0.9 * panels.MOST_POLLS < page.count("\\nWeight: ") <= panels.MOST_POLLS
    assert "polls_used.csv has them all" in page


@pytest.mark.slow
def test_the_page_is_usable(visit, saved):
    assert_usable(visit, saved / "report.html", "?FL=R#contest-OH")
    page = visit(saved / "report.html", width=360)
    assert page.locator(".scroll").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth + 1)")


@pytest.mark.slow
def test_a_wild_poll_is_marked_and_does_not_flatten_its_chart(visit, tmp_path):
    table = forty_polls().astype({"rep": float})
    table.loc[32, ["pollster", "rep"]] = "Rogue", 4.7
    page = visit(be.Elo().fit(be.load_race(2028, polls=table, as_of="2028-11-06")).forecast().report(tmp_path))
    assert page.inner_text("#national-polls tr:has(.flagged) td") == "Rogue"
    assert all(int(tick[2:]) < 40 for tick in page.locator("#national-lead .y-ticks :text('+')").all_text_contents())
    page.hover("#national-lead .dots polygon", force=True)
    assert re.match(r"Rogue: D\+8\d.*Discounted", page.inner_text("#national-lead .tip"), re.DOTALL)


@pytest.mark.slow
def test_users_text_stays_text(visit, tmp_path):
    table = polls(pollster=HOSTILE, start_date="2026-12-01", end_date="2026-12-01")
    table.to_csv(tmp_path / "in.csv", index=False)
    race = be.load_race(2028, polls=table, dem=HOSTILE[0], rep=HOSTILE[2])
    page = visit(be.Effects().fit(race).forecast().report(tmp_path / "out"), "?PA=D#contest-PA")
    assert page.title() == "2028 presidential forecast"
    assert HOSTILE[0] in page.inner_text("#answer")
    assert column(page, POLLS, "Firm") == sorted(HOSTILE, key=column(page, POLLS, "Firm").index)
    assert HOSTILE[2] in " ".join(ElementTree.fromstring(download(page, "#hundred-outcomes", "svg")).itertext())
    assert set(saved_table(page, POLLS)["Firm"]) == {HOSTILE[0], "'" + HOSTILE[1], HOSTILE[2]}
    (tmp_path / "out" / "tidy.csv").write_text(command("polls", tmp_path / "in.csv", "--cycle", 2028).stdout)
    rows = {path.name: csv.reader(path.read_text().splitlines()) for path in (tmp_path / "out").glob("*.csv")}
    cells = {name: {cell for row in lines for cell in row} for name, lines in rows.items()}
    assert "'" + HOSTILE[1] in cells["tidy.csv"] & cells["polls_used.csv"]
    assert not any(HOSTILE[1] in each for each in cells.values())
    assert set(be.read_polls(tmp_path / "out" / "tidy.csv", 2028)["pollster"]) == set(HOSTILE)
