"""Figures, notebooks, and what a saved report holds."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace

import arviz_stats
import numpy as np
import pytest
from browsing import HOSTILE
from helpers import command, contents, polls

import bayeselo as be
from bayeselo.report.forecast_tables import posterior_table


@pytest.mark.parametrize(
    "name",
    [
        *("electoral_votes", "hundred_outcomes", "tile_map", "margins", "timeline", "rating_paths"),
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in (
                "deciding_states",
                "correlations",
                "lead_path",
                "pollster_effects",
                "predictive_check",
                "poll_surprises",
            )
        ),
    ],
)
def test_figures_save_as_png_and_svg(forecast, tmp_path, name):
    figure = getattr(be.figures, name)(forecast)
    for suffix, start in (("png", b"\x89PNG"), ("svg", b"<?xml")):
        figure.savefig(tmp_path / f"figure.{suffix}")
        assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize("chains", [[0], [0, 1]])
def test_the_table_of_scales_is_arviz_summary(forecast, chains):
    posterior = forecast.parts.fit["posterior"].isel(chain=chains)
    changed = replace(forecast, parts=replace(forecast.parts, fit={"posterior": posterior}), interval=0.8)
    rows = list(posterior_table(changed))
    expected = arviz_stats.summary(
        posterior[[row[1].text for row in rows]], ci_prob=0.8, ci_kind="eti", round_to="none"
    )
    found = [[value for cell in row for value in cell.values] for row in rows]
    columns = ["mean", "eti80_lb", "eti80_ub", "ess_bulk", "r_hat"][: 4 + (len(chains) > 1)]
    np.testing.assert_allclose(found, expected[columns], rtol=1e-4, atol=1e-4)


def test_classic_has_rating_paths(race):
    forecast = be.Classic().fit(race).forecast()
    dem, rep = (line.get_ydata()[-1] for line in be.figures.rating_paths(forecast, "PA").axes[0].lines[:2])
    assert [dem, rep] == forecast.ratings.query("state == 'PA'")[["dem", "rep"]].iloc[-1].tolist()
    estimate = next(
        line for line in be.figures.lead_path(forecast, "PA").axes[0].lines if line.get_label() == "Estimate"
    )
    assert estimate.get_ydata()[-1] == pytest.approx(200 * forecast.contests.at["PA", "p_dem"] - 100)
    for name in (
        "rating_paths",
        "deciding_states",
        "pollster_effects",
        "predictive_check",
        "poll_surprises",
        "timeline",
    ):
        with pytest.raises(be.BayeseloError):
            getattr(be.figures, name)(forecast)


@pytest.mark.slow
def test_every_input_is_in_the_summary_and_on_the_page(tmp_path):
    (tmp_path / "ads.csv").write_text("state,ads\nPA,3\nOH,0.5\n")
    (tmp_path / "graph.csv").write_text("from,to\nPA,OH\n")
    tables = ["--predictors", tmp_path / "ads.csv", "--edges", tmp_path / "graph.csv"]
    options = ["--cycle", 2028, "--figure", "growth=1.75", "--dem", "Hazel", "--prior", "lean_sd=12", "--chains", 3]
    assert command("forecast", *options, *tables, "--out", tmp_path / "out").returncode == 0
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    expected = {"dem": "Hazel", "predictors": {"ads": {"PA": 3, "OH": 0.5}}, "edges": ["PA to OH: 1"], "chains": 3}
    assert summary["inputs"].items() >= (expected | {"priors_given": ["lean_sd"], "figures_given": ["growth"]}).items()
    assert summary["inputs"]["figures"]["growth"] == 1.75
    digest = hashlib.sha256((tmp_path / "ads.csv").read_bytes()).hexdigest()
    assert summary["input_hashes"]["predictors: ads.csv"] == digest
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("growth 1.75", "ads (PA 3, OH 0.5)", "PA to OH: 1", digest))
    assert str(tmp_path).encode() not in b"".join(contents(tmp_path / "out").values())


@pytest.mark.slow
def test_every_output_says_where_a_third_candidate_leads(tmp_path):
    rows = polls(state="UT", start_date="2026-12-01", end_date="2026-12-01", party=["IND", "REP", "DEM"])
    rows = rows.drop(columns=["dem", "rep"]).assign(answer=["Larch", "Rowan", "Hazel"], pct=[41, 30, 24])
    forecast = be.Elo().fit(be.load_race(polls=rows)).forecast()
    forecast.report(tmp_path)
    texts = [repr(forecast), repr(forecast.given(PA="D")), forecast._repr_html_()]
    assert all("Larch, a third candidate, leads in Utah" in text for text in texts)
    without = {name for name, content in contents(tmp_path).items() if b"leads in Utah" not in content}
    assert without == {"pollsters.csv"}  # elo has no pollster effects, so it has no rows


def test_results_show_as_text_in_a_notebook(small_race, small_fit):
    race = be.load_race(2028, dem=HOSTILE[0])
    classic, fit = be.Classic().fit(race), be.Elo().fit(race)
    named = [race, classic, fit, fit.forecast(), be.compare({HOSTILE[0]: small_fit, "again": small_fit})]
    assert all("&lt;script&gt;" in each._repr_html_() and "<script" not in each._repr_html_() for each in named)
    assert all("<table" in each._repr_html_() for each in (small_race, be.MRF(), *named[1:]))


@pytest.mark.slow
def test_the_timeline_sees_only_what_was_known(forecast, race):
    day, point = forecast.timeline().index[4], forecast.timeline().iloc[4]
    assert point["p_dem"] == pytest.approx(
        be.MRF().fit(race.on(day), pointwise=False).forecast().summary()["p_dem"], abs=0.04
    )


@pytest.mark.slow
def test_saved_output_is_enough_for_whatif_and_report(saved, tmp_path):
    assert (
        "FL goes Republican" in command("whatif", saved, "FL=R", "pa=0.51:1", "--out", tmp_path, "--no-report").stdout
    )
    assert command("report", tmp_path, "--interval", 0.8).returncode == 0
    assert "80% interval" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "is an input of this run" in command("whatif", saved, "FL=R", "--out", saved).stderr


def test_help_imports_no_numerical_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bayeselo", "--help"], capture_output=True, text=True, check=True
    )
    assert "whatif" in run.stdout
    assert not any(f" {library}\n" in run.stderr for library in ("pymc", "numpy", "pandas"))
