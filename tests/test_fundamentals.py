"""The national prior, approval, and how little early polls say."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import polls, posterior_gaps

import bayeselo as be
from bayeselo.data.history import packaged_history
from bayeselo.evaluate import early_error
from bayeselo.models.nation import describe_figures, national_prior
from bayeselo.scale import to_gap, to_share

APPROVAL = pd.DataFrame(
    {
        "pollster": ["Alder", "Birch", "Cedar", "Alder", "Alder"],
        "end_date": ["2026-12-14", "2026-12-20", "2026-12-22", "2028-06-20", "2028-09-20"],
        "approve": [42, 40, 44, 50, 30],
        "disapprove": [54, 55, 53, 45, 65],
    }
)


def prior(as_of="2027-01-04", **options):
    return national_prior(be.load_race(2028, as_of=as_of, **options).history, 2028)


def with_gaps(gaps):
    known = packaged_history().known_on(pd.Timestamp("2024-11-04"), 2024)
    return replace(known, national=known.national.assign(dem_share=np.append(to_share(gaps[:-1]), np.nan)))


def test_the_prior_follows_whichever_guess_has_been_right():
    table, noise = packaged_history().national.loc[:2024], np.random.default_rng(0).normal(0, 1, 20)
    by_approval = (table["incumbent_party"] * table["approval"]).to_numpy() + noise
    drifting = 100 + np.cumsum(3 * noise)
    for gaps, reach in ((by_approval, 3), (drifting, 8)):
        mean, sd = national_prior(with_gaps(gaps), 2024)
        assert mean == pytest.approx(gaps[-1], abs=reach)
        assert sd < reach


def test_early_approval_counts_for_less_than_junes():
    def effect(as_of):
        return prior(as_of, figures={"approval": -30})[0] - prior(as_of, figures={"approval": 10})[0]

    assert 0 <= effect("2027-01-04") < 0.5 * effect("2028-07-01")
    assert effect("2028-07-01") == effect("2028-11-01")
    assert prior("2028-08-01", figures={"approval": -10, "growth": 2})[1] < 0.8 * prior("2028-08-01")[1]
    assert prior("2028-08-01", figures={"growth": -28}) == prior("2028-08-01", figures={"growth": -45})


def test_popularity_never_counts_against_a_party():
    for day in pd.date_range("2025-02-01", "2028-06-01", freq="3MS"):
        assert prior(day, figures={"approval": -30})[0] >= prior(day, figures={"approval": 30})[0]


def test_an_approval_figure_keeps_its_date():
    race = be.load_race(2028, as_of="2027-01-04", figures={"approval": -15})
    assert race.on("2026-12-01").approval == (-28, pd.Timestamp("2026-10-01"))  # the packaged figure of that day
    assert race.on("2028-10-01").approval == race.approval == (-15, pd.Timestamp("2027-01-04"))
    assert race.inputs.settings["approval_date"] == "2027-01-04"


def test_a_past_cycle_sees_only_the_approval_of_its_day():
    assert be.load_race(2020, polls=[], as_of="2020-03-31").approval == (-6, pd.Timestamp("2020-01-01"))
    assert be.load_race(2020, polls=[], as_of="2020-07-01").approval.net == -19
    assert be.load_race(2020, polls=[], as_of="2017-02-01").approval is None


def test_approval_polls_give_the_latest_figure_up_to_june():
    race = be.load_race(2028, as_of="2028-10-01", approval=APPROVAL)
    assert [race.on(day).approval.net for day in ("2026-12-15", "2027-01-04", "2028-10-01")] == [-12, -12, 5]
    assert race.on("2026-01-01").approval is None
    assert prior("2026-12-22", approval=APPROVAL) == prior("2026-12-20", figures={"approval": -12})
    assert "approval: the table" in race.inputs.hashes


@pytest.mark.parametrize(("usual", "wild"), [("2028-04-10", "2028-06-10"), ("2028-09-10", "2025-02-10")])
def test_one_wild_approval_row_changes_nothing(usual, wild):
    rows = pd.DataFrame({"pollster": list("abcde"), "end_date": usual, "approve": 40, "disapprove": 56})
    more = pd.concat([rows, pd.DataFrame([{"pollster": "f", "end_date": wild, "approve": 90, "disapprove": 5}])])
    assert be.load_race(2028, as_of="2028-10-01", approval=more).approval == (-16, pd.Timestamp(usual))


@pytest.mark.parametrize(
    "text",
    [
        "Approval polls\n\nPollster;End Date;Approve;Disapprove\nAlder;20.12.2026;42,0;54,0\n",
        "date\tyes\tno\nDec 18-20, 2026\t42%\t54%\n",
        "end_date,approve,disapprove\n2026-12-20,0.42,0.54\n",
        "date,net\n2026-12-20,-12\n",
        "end_date,approve,disapprove\n2026-12-20,42,54\n2026-12-19,4.2,54\n2024-12-01,60,30\n",
        "end_date,approve,disapprove,subgroup\n2026-12-20,42,54,All polls\n2026-12-20,90,8,Republicans\n",
    ],
)
def test_approval_files_as_people_save_them(text, tmp_path):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    found = be.load_race(2028, as_of="2027-01-04", approval=tmp_path / "a.csv").approval
    assert found == (-12, pd.Timestamp("2026-12-20"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"approval": APPROVAL, "figures": {"approval": 3}}, "not both"),
        ({"approval": APPROVAL[3:]}, "later than the as-of date"),
        ({"approval": APPROVAL.drop(columns="disapprove")}, "no disapprove column"),
        ({"approval": APPROVAL.assign(end_date="2020-01-01")}, "no poll is from the term"),
        ({"approval": APPROVAL.assign(end_date="3/4/2026")}, "month/day or day/month"),
        ({"approval": APPROVAL.assign(approve=90)}, "add up"),
        ({"approval": APPROVAL[:0]}, "no poll"),
    ],
)
def test_bad_approval_is_refused_with_its_cause(options, message):
    with pytest.raises(be.BayeseloError, match=message):
        be.load_race(2028, as_of="2027-01-04", **options)


def test_one_poll_counts_for_more_as_the_election_nears():
    moves = []
    for day in ("2026-12-11", "2027-11-07", "2028-05-01", "2028-11-06"):
        poll = polls(state="OH", start_date=day, end_date=day, sample_size=500, dem=51, rep=43)
        told, untold = (posterior_gaps(be.MRF(), table, 2028, day) for table in (poll, []))
        moves.append((told - untold)["PA"])
    assert 0 < moves[0] < to_gap(0.505)
    assert (np.diff(moves) > 0).all()


def test_a_planted_national_step_is_recovered():
    cycles, days = range(1900, 2028), np.arange(1, 251)
    gaps = np.random.default_rng(0).normal(0, 4 / 7**0.5, (len(cycles), len(days))).cumsum(axis=1)
    index = pd.MultiIndex.from_product([cycles, days], names=["cycle", "days_left"])
    averages = pd.DataFrame({"state": "US", "dem": to_share(gaps.ravel()), "rep": to_share(-gaps.ravel())}, index)
    found = early_error.learn_national_step(averages.reset_index(), 2028)
    assert found["national_step_sd"] == pytest.approx(4, rel=0.25)


def test_a_planted_early_error_is_recovered():
    days, known = np.array(early_error.NATIONAL_DAYS), {"national_error_sd": 5, "national_step_sd": 1}
    sd = np.sqrt(5**2 + days / 7 + (60 * (days / 365.25) ** 1.5) ** 2)
    misses = pd.DataFrame(np.random.default_rng(0).normal(0, sd, (400, len(days))), [2024] * 400, days)
    found = early_error.learn_national(misses, 2028, known)
    assert found == pytest.approx({"national_early_sd": 60, "early_power": 1.5}, rel=0.08)


@pytest.mark.parametrize(
    ("name", "overall", "other"),
    [
        ("state", "US", "WY"),
        ("issue", "overall", "prices"),
        ("party", "All", "Republicans"),
        ("population", "RV", "lv-r"),
        ("subgroup", "Adults", "Women"),
        ("politician", "Trump (2nd term)", "Congress"),
        ("party_affiliation", "All Americans 18+", "Republicans"),
        ("subject", "President Trump", "Trump on the economy"),
    ],
)
def test_only_the_presidents_overall_national_approval_counts(name, overall, other):
    table = pd.DataFrame({"end_date": "2028-06-10", "approve": [40, 62, 62], "disapprove": [56, 35, 35]})
    table[name] = [overall, other, other]
    race = be.load_race(2028, as_of="2028-07-15", approval=table)
    assert race.approval.net == -16
    assert f"{name}: {other}" in race.notes[0]
    with pytest.raises(be.BayeseloError, match=f"no row is .* the column '{name}' has {other}"):
        be.load_race(2028, as_of="2028-07-15", approval=table[1:])


def test_an_unknown_column_that_divides_approval_polls_is_named():
    with pytest.raises(be.BayeseloError, match="would be pooled.*column 'question'"):
        be.load_race(2028, as_of="2027-01-04", approval=APPROVAL.assign(question=["job", *["prices"] * 4]))


def test_stale_approval_polls_do_not_outvote_a_fresh_one():
    table = pd.DataFrame({"end_date": ["2027-12-15", "2028-03-15", "2028-06-20"], "net": [5, 1, -24]})
    assert be.load_race(2028, as_of="2028-07-15", approval=table).approval == (-24, pd.Timestamp("2028-06-20"))


@pytest.mark.parametrize(("latest", "expected", "outcome"), [(15, 15, "It is used"), (85, -15, "It is not used")])
def test_a_lone_approval_poll_that_jumps_is_named(latest, expected, outcome):
    table = pd.DataFrame({"end_date": ["2028-03-10", "2028-05-10", "2028-06-20"], "net": [-15, -15, latest]})
    race = be.load_race(2028, as_of="2028-07-15", approval=table)
    assert race.approval.net == expected
    assert re.fullmatch(f"Check the approval poll of 20 June 2028.*{outcome}.", describe_figures(race)[1][0])


def test_one_impossible_approval_row_among_many_is_set_aside():
    table = pd.DataFrame({"end_date": ["2028-06-10"] * 60 + ["2028-06-31"], "net": -16})
    race = be.load_race(2028, as_of="2028-07-15", approval=table)
    assert race.approval.net == -16
    assert "set aside: row 61" in race.cautions[0]
