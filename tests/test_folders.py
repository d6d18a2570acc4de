"""A run replaces the files of an earlier run, and nobody else's."""

import shutil
from pathlib import Path

import pytest
from helpers import command, contents

import bayeselo as be
from bayeselo import folders
from bayeselo.cli.results import POLL_TABLES


@pytest.fixture(scope="module")
def classic(small_race):
    return be.Classic().fit(small_race).forecast()


def test_files_of_the_users_own_are_neither_deleted_nor_overwritten(tmp_path):
    mine = {"report.html": b"<!doctype html>mine", "ratings.csv": b"team,elo\n", "summary.json": b'{"p_dem": 1}'}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    words = "forecast", "--model", "classic", "--no-report", "--out", "."
    refused = command(*words, cwd=tmp_path)
    assert (refused.returncode, refused.stdout, contents(tmp_path)) == (1, "", mine)
    assert "summary.json is in the way" in refused.stderr
    for name in ("summary.json", "ratings.csv"):
        (tmp_path / name).unlink()
    assert command(*words, cwd=tmp_path).returncode == 0
    assert contents(tmp_path)["report.html"] == mine["report.html"]


@pytest.mark.slow
def test_an_input_is_never_replaced_but_a_copy_of_it_can_be(small_fit, tmp_path):
    folder = small_fit.forecast().save(tmp_path / "b")
    before, polls = contents(folder), folder / "polls_used.csv"
    (tmp_path / "link.csv").symlink_to(polls)
    refused = command("forecast", "--polls", polls, "--model", "classic", "--out", folder)
    assert (refused.returncode, refused.stdout) == (1, "")
    for result in (
        be.Classic().fit(be.load_race(polls=tmp_path / "link.csv")).forecast(),
        be.load_forecast(folder).given(FL="R"),
    ):
        with pytest.raises(be.BayeseloError, match="is an input of this run"):
            result.save(folder)
    assert contents(folder) == before
    be.Classic().fit(be.load_race(polls=shutil.copy(polls, tmp_path / "copy.csv"))).forecast().save(folder)
    assert "explanations.csv" in before.keys() - contents(folder).keys()


def test_a_file_that_the_user_edited_is_theirs(classic, tmp_path):
    page = classic.report(tmp_path)
    page.write_text(page.read_text(encoding="utf-8") + "<p>Our analysis", encoding="utf-8")
    classic.save(tmp_path)
    with pytest.raises(be.BayeseloError, match="has changed since"):
        classic.report(tmp_path)
    assert page.read_text(encoding="utf-8").endswith("Our analysis")


def test_a_folder_from_the_first_release_is_replaced_whole(small_fit, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "formats/1-classic.tar.xz", tmp_path, filter="data")
    (tmp_path / "counties.csv").write_text("fips,dem,rep\n")
    assert "report.html" in contents(tmp_path)
    small_fit.forecast().given(FL="R").save(tmp_path)
    assert set(contents(tmp_path)) == {
        "summary.json",
        "contests.csv",
        "electoral_votes.csv",
        "posterior.nc",
        "counties.csv",
    }


@pytest.mark.slow
def test_results_of_other_kinds_share_a_folder_even_when_it_is_copied(small_race, small_fit, classic, tmp_path):
    small_fit.forecast().report(tmp_path)
    sweep, comparison = (
        be.sensitivity(be.Classic(), small_race, {"k": [5]}),
        be.compare({"a": small_fit, "b": small_fit}),
    )
    for _ in range(2):
        sweep.report(tmp_path)
        comparison.report(tmp_path)
        (tmp_path / folders.MANIFEST).unlink()
    classic.save(tmp_path)
    studies = {f"{kind}.{suffix}" for kind in ("sensitivity", "comparison") for suffix in ("csv", "html")}
    assert set(contents(tmp_path)) == {
        "summary.json",
        "contests.csv",
        "electoral_votes.csv",
        "posterior.nc",
        "ratings.csv",
        *POLL_TABLES,
        *studies,
    }


def test_one_kind_does_not_take_a_file_from_another(tmp_path):
    folders.write_result(tmp_path, "backtest", {"states.csv": "scores"})
    with pytest.raises(be.BayeseloError, match="part of a backtest"):
        folders.write_result(tmp_path, "county forecast", {"states.csv": "shares"})


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("calibrate", "calibration.csv"),
        ("backtest", "scores.csv"),
        ("sensitivity", "sensitivity.html"),
        ("compare", "stacked"),
        ("counties", "states.csv"),
    ],
)
@pytest.mark.slow
def test_every_command_refuses_before_it_starts(tmp_path, words, name):
    (tmp_path / name).write_text("mine")
    refused = command(words, "--out", tmp_path)
    assert (refused.returncode, refused.stdout, [path.name for path in tmp_path.iterdir()]) == (1, "", [name])
    assert name in refused.stderr
