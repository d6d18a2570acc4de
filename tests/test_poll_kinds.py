"""The ways in which real poll files differ from tidy ones, each against the right table or message."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from helpers import polls

import bayeselo as be
from bayeselo.data import sheets
from bayeselo.data.polls import PollRows, read_rows
from bayeselo.output import as_csv


@pytest.fixture
def read(tmp_path):
    def read(text, cycle=None, name="polls.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return be.read_polls(tmp_path / name, cycle, **options)

    return read


def values(table, *columns):
    return table.astype({"start_date": str, "end_date": str})[list(columns)].to_numpy().tolist()


def newest_first(*days):
    rows = (f"Firm {at},{day},800 LV,46,45,x" for at, day in enumerate(days))
    return "\n".join(["Poll,Date,Sample,Bush (R),Kerry (D),Spread", *rows])


@pytest.mark.parametrize(
    "label",
    [
        "Election 2012",
        "2012 presidential election",
        "2012 Results",
        "Ohio result",
        "ACTUAL",
        "Popular vote (2012)",
        "rcp_average",
        "Poll Averages",
        "Mean",
        "270toWin",
        "Poll of polls",
        "Exit poll",
    ],
)
def test_results_and_averages_are_dropped(label):
    firms = ["Acme Election Study", "Acme Research 2000", "Vote Acme"]
    table = be.read_polls(polls(pollster=[label, *firms], dem=[40, 41, 42, 43]))
    assert list(table["pollster"]) == firms
    assert table.attrs["dropped"] == {"an average or a result, not a poll": 1}


def test_a_summary_may_be_labelled_in_another_column(read):
    text = "State,Date,Type,Biden,Trump\nOH,2020-09-20,poll,46,48\nOH,Average,,46,48\nOH,2020-11-03,result,45,53"
    assert values(read(text), "end_date") == [["2020-09-20"]]


def test_days_in_the_field_may_follow_the_firm(read):
    text = "Day,State,EV,Dem,GOP,Date,Pollster\n262,Iowa,6,44,47,Sep 19,Fir-3\n201,Iowa,6,45,46,Jul 19,Fir-1"
    table = read(text + "\n1,Iowa,6,42,51,Jan 01,Election 2016-1", 2020)
    assert values(table, "pollster", "start_date") == [["Fir", "2020-07-19"], ["Fir", "2020-09-17"]]
    assert list(be.read_polls(polls(pollster=["Channel-4", "Channel-7"]))["pollster"]) == ["Channel-4", "Channel-7"]


@pytest.mark.parametrize("mark", ["[3]", "[b]", " [A][14]", "[note 2]", "[dead link]", "*", "†", "²"])
def test_footnote_marks_make_no_difference(read, mark):
    heads = ["State", "Poll source", "Date(s) administered", "Sample size", "Ada Hazel Democratic", "Ben Rowan (R)"]
    row = ["Ohio", "Fir (R)", "March 3–5, 2026", "820", "47%", "44"]
    table = read("\n".join("\t".join(cell + mark for cell in cells) for cells in (heads, row)))
    found = values(table, "state", "pollster", "partisan", "start_date", "sample_size", "dem", "rep")
    assert found == [["OH", "Fir", "R", "2026-03-03", 820, 47, 44]]


def test_marks_that_tell_heads_apart_are_kept():
    frame = pd.DataFrame({"state": ["OH"], "age": [3], "age²": [9]})
    assert len(sheets.read_sheet(frame, ["state"], "state").heads) == 3


@pytest.mark.parametrize(
    ("days", "row"),
    [
        (["3/14 - 3/16", "3/1 - 3/3", "2/26 - 9/25", "2/20 - 2/22", "2/14 - 2/15"], 4),
        (["3/14 - 3/16", "3/1 - 3/3", "9/24 - 9/25", "2/20 - 2/22", "2/14 - 2/15"], 4),
        (["3/14 - 3/16", "3/1 - 3/3", "1/24 - 1/25", "2/20 - 2/22", "2/14 - 2/15"], 4),
        (["3/14 - 3/16", "3/1 - 3/3", "3/27 - 3/28", "2/20 - 2/22", "2/14 - 2/15"], 4),
        (["1/14 - 1/16", "3/1 - 3/3", "2/24 - 2/25"], 2),
        (["3/14 - 3/16", "3/1/1994", "2/24 - 2/25"], 3),
    ],
)
def test_a_mistyped_date_does_not_move_other_rows(read, days, row):
    with pytest.raises(be.BayeseloError, match=f"row {row}, column 'Date': '{days[row - 2]}'"):
        read(newest_first(*days), state="US")


def test_a_real_gap_of_a_year_is_read_once_it_has_its_year(read):
    table = read(newest_first("3/14", "3/3", "9/25/2003", "2/22", "2/15"), state="US")
    assert values(table, "end_date")[2:] == [["2003-09-25"], ["2003-02-22"], ["2003-02-15"]]


def test_a_mistyped_start_does_not_drop_the_firms_other_polls():
    ends = ["2016-05-21", "2016-04-23", "2016-03-19"]
    with pytest.raises(be.BayeseloError, match="row 1, column 'start_date': '2006-05-17'"):
        be.read_polls(polls(start_date=["2006-05-17", "2016-04-20", "2016-03-16"], end_date=ends))
    table = be.read_polls(polls(start_date=["2016-02-17", "2016-04-20", "2016-03-16"], end_date=ends))
    assert len(table) == 3
    assert "over 60 days in 1 row, first in row 1" in table.attrs["notes"][0]


def test_one_date_does_not_turn_the_others_round():
    days = ["10/2/2016", "10/5/2016", "10/7/2016", "10/9/2016", "13/10/2016"]
    with pytest.raises(be.BayeseloError, match="row 5.*--date-order"):
        be.read_polls(polls(start_date=days, end_date=days), 2016)


@pytest.mark.parametrize(
    ("cell", "start", "end"),
    [
        ("Aug-16", "2012-08-16", "2012-08-16"),
        ("8-16", "2012-08-16", "2012-08-16"),
        ("Aug-14 - Aug-16", "2012-08-14", "2012-08-16"),
        ("Aug 14-16", "2012-08-14", "2012-08-16"),
        ("8/14/2011 - 8/16", "2011-08-14", "2011-08-16"),
    ],
)
def test_dates_with_parts_left_out(read, cell, start, end):
    table = read(f"State,Dem,GOP,Date\nOhio,49,45,{cell}", 2012)
    assert values(table, "start_date", "end_date") == [[start, end]]


def test_dates_that_could_all_be_months_are_refused(read):
    with pytest.raises(be.BayeseloError, match="row 2.*a day or a whole month"):
        read("State,Dem,GOP,Date\nOhio,49,45,Aug-16\nOhio,49,45,Dec-15", 2016)


@pytest.mark.parametrize("head", ["Type", "Universe", "Sample", "Who"])
def test_the_population_under_any_head(read, head):
    rows = "Fir,A,2026-03-10,400,LV,41,47\nFir,A,2026-03-10,520,Registered voters,44,39"
    table = read(f"Pollster,Grade,End,N,{head},Rowan (R),Hazel (D)\n{rows}", state="US")
    assert values(table, "sample_size", "population", "dem", "rep") == [[400, "lv", 47, 41]]


def test_the_population_beside_the_firm():
    table = be.read_polls(polls(pollster=["Fir (LV)", "Fir (RV)"], dem=[47, 50]))
    assert values(table, "pollster", "population", "dem") == [["Fir", "lv", 47]]


@pytest.mark.parametrize("spelling", ["{} vs. Trump", "2016 Ohio: Trump v {}", "{}-Trump", "trump-vs-{}"])
def test_the_match_up_under_any_head(spelling):
    table = be.read_polls(polls(race=[spelling.format(name) for name in ("Clinton", "Sanders")], dem=[47, 53]))
    assert list(table["dem"]) == [47]


def test_a_name_from_the_other_party_is_refused(read):
    with pytest.raises(be.BayeseloError, match=r"Rowan cannot be the Democrat.*Rowan \(R\)"):
        read("State,End,Rowan (R),Hazel (D)\nOH,2026-03-10,41,47", dem="Rowan", rep="Hazel")


def test_a_surname_with_two_capitals(read):
    assert values(read("State,End,John McCain (R),Obama (D)\nOH,Oct 3,44,47"), "end_date", "rep") == [
        ["2008-10-03", 44]
    ]


@pytest.mark.parametrize("year", [2016, 2026])
def test_party_words_in_place_of_names(read, year):
    day = f"{year}-10-03"
    wide = read(f"state,end,dem_name,dem,rep_name,rep\nOH,{day},Democrat,44,GOP,47")
    long = read(f"state,end,answer,pct\nOH,{day},Republican,47\nOH,{day},Democrat,44")
    assert values(wide, "dem", "rep") == values(long, "dem", "rep") == [[44, 47]]


def test_a_vague_head_is_the_state_only_if_it_holds_places():
    table = polls(slug="general").drop(columns="state")
    assert list(be.read_polls(table, state="US")["state"]) == ["US"]
    assert list(be.read_polls(table.assign(region="Ohio"))["state"]) == ["OH"]
    with pytest.raises(be.BayeseloError, match="nothing under 'slug' is a state.*--state"):
        be.read_polls(table)


@pytest.mark.parametrize(
    ("names", "firms"),
    [
        (["Fir", "Fir University", "The Fir Univ. Poll"], 1),
        (["Fir/Oak News", "Oak / Fir"], 1),
        (["Fir & Oak, Inc.", "Fir and Oak"], 1),
        (["Fir (D-Teachers)", "Fir (D)", "Fir"], 1),
        (["Fir College", "Fir University", "Fir"], 3),
        (["Fir University", "University of Fir", "Fir State University"], 3),
        (["Fir Research Group", "Fir Strategies"], 2),
        (["Fir Policy", "Fir Policy Institute"], 2),
        (["Fir/Oak", "Fir/Yew"], 2),
    ],
)
def test_which_names_are_one_firm(names, firms):
    table = be.read_polls(polls(pollster=names, state=["OH", "PA", "WI"][: len(names)]))
    assert table["pollster"].nunique() == firms


def test_equal_figures_are_a_copy_only_if_the_names_have_a_partner_in_common():
    table = be.read_polls(polls(pollster=["Fir College", "Oak Times/Fir Poll", "Yew"]))
    assert list(table["pollster"]) == ["Fir College", "Yew"]


def test_a_team_from_both_parties_has_no_sponsor():
    assert values(be.read_polls(polls(pollster="Fir (D)/Oak (R)")), "pollster", "partisan") == [["Fir/Oak", ""]]


def test_unnamed_polls_are_kept_apart_and_read_back(read):
    unnamed = polls(start_date="2016-11-01", end_date=["2016-11-07"] * 3 + ["2016-11-05"], dem=[50, 50, 47, 48])
    table = be.read_polls([unnamed.drop(columns="pollster"), polls(state="OH")])
    assert values(table, "pollster", "dem") == [["Acme", 50], ["", 48], ["", 47], ["", 50]]
    pd.testing.assert_frame_equal(read(as_csv(table)), table)


RECORDS = [
    {"pollster": "Fir", "state": "OH", "end_date": "2026-03-03", "sample_size": 900, "sponsors": [{"name": "Oak"}]},
    {"pollster": "Fir", "state": "OH", "end_date": "2026-04-03", "sample_size": None, "sponsors": []},
]
ANSWERS = [{"name": "Ada Hazel", "pct": 46}, {"name": "Ben Rowan", "pct": 44.5}]


@pytest.mark.parametrize(
    "wrap", [lambda found: found, lambda found: {"polls": found}, lambda found: {"cycle": 2028, "data": found}]
)
@pytest.mark.parametrize(
    "shares",
    [
        {"dem": 46, "rep": 44.5},
        {"results": {"Hazel": 46, "Rowan": 44.5}},
        {"results": {"dem": 46, "rep": 44.5}},
        {"answers": ANSWERS},
    ],
)
def test_json(read, wrap, shares):
    text = json.dumps(wrap([record | shares for record in RECORDS]))
    table = read(text, name="polls.json", dem="Hazel", rep="Rowan")
    assert values(table, "sample_size", "dem", "rep") == [[900, 46, 44.5], [600, 46, 44.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"state": ', "damaged.*line 1"),
        ("[1, 2]", "not a list of records"),
        ('{"state": ["OH"], "dem": [46]}', "not a list of records"),
        ("[" * 100_000, "damaged"),
        (json.dumps([{f"key{at}": 1} for at in range(600)]), "limit of 500 columns"),
        (json.dumps([RECORDS[0] | {"answers": ANSWERS * 400}]), "limit of 700 rows"),
        (json.dumps([RECORDS[0] | {"answers": ANSWERS, "state": at} for at in ("OH", "Oz")]), "record 2.*'Oz'"),
    ],
    ids=range(7),
)
def test_bad_json(read, monkeypatch, text, message):
    monkeypatch.setattr(sheets, "MAX_ROWS", 700)
    with pytest.raises(be.BayeseloError, match=message):
        read(text, name="polls.json", dem="Hazel", rep="Rowan")


@pytest.mark.parametrize(
    ("text", "options", "cycle"),
    [
        ("state,end,dem,rep\nOH,2019-10-03,47,44", {}, 2020),
        ("state,end,dem,rep\nOH,2016-10-03,47,44\nOH,2016-11-12,47,44", {}, 2016),
        ("state,end,Clinton,Trump\nOH,Oct 3,47,44", {}, 2016),
        ("state,end,dem,rep,cycle\nOH,Oct 3,47,44,2012", {}, 2012),
        ("state,end,answer,pct\nOH,Oct 3,Kamala Harris,47\nOH,Oct 3,Donald Trump,44", {}, 2024),
        ("state,end,Biden,Trump\nOH,2024-03-03,47,44", {"dem": "Biden"}, 2024),
    ],
)
def test_the_file_shows_its_cycle(read, text, options, cycle):
    assert read(text, **options).attrs["cycle"] == cycle


@pytest.mark.parametrize(
    "text",
    [
        "state,end,dem,rep\nOH,Oct 3,47,44",
        "state,end,Clinton,Trump\nOH,2024-03-03,47,44",
        "state,end,dem,rep\nOH,2016-10-03,47,44\nOH,2020-10-03,47,44",
        "state,end,Biden,Harris,Trump\nOH,Oct 3,47,48,44",
    ],
)
def test_an_unclear_cycle_is_asked_for(read, text):
    with pytest.raises(be.BayeseloError, match="Pass --cycle"):
        read(text)


def test_files_must_agree_on_the_cycle():
    with pytest.raises(be.BayeseloError, match="2016 by the dates.*2020 by the dates"):
        read_rows([polls(), polls(start_date="2020-10-01", end_date="2020-10-01")])


LARCH_LEADS = [
    "Larch, a third candidate, leads in Utah. The model cannot represent that: it knows only the two parties."
]


@pytest.mark.parametrize(("head", "scale"), [("Larch", 1), ("Larch (I)", 1), ("rawpoll_larch", 1), ("Larch", 0.01)])
def test_a_third_column_that_leads(head, scale):
    table = polls(state="UT", dem=24 * scale, rep=30 * scale, **{head: 41 * scale})
    assert be.read_polls(table).attrs["cautions"] == LARCH_LEADS


@pytest.mark.parametrize("head", ["Undecided", "Don't know", "Other", "EV", "poll_id", "Sanders (D)"])
def test_other_columns_are_not_candidates(head):
    assert be.read_polls(polls(dem=24, rep=30, **{head: 41})).attrs["cautions"] == []


@pytest.mark.parametrize(("third", "cautions"), [("Larch", LARCH_LEADS), ("Not sure", [])])
def test_a_third_row_that_leads(third, cautions):
    table = polls(state="UT", answer=["Clinton", "Trump", third, "Yew"], pct=[24, 30, 41, "<1"])
    assert be.read_polls(table.drop(columns=["dem", "rep"])).attrs["cautions"] == cautions


def test_a_caution_follows_the_polls_that_were_public():
    days = ["2016-09-01", "2016-09-06"]
    table = polls(state="UT", start_date=days, end_date=days, published=["2016-09-03", "2016-09-09"], dem=24, rep=30)
    rows = read_rows(table.assign(Larch=[41, 20]))
    seen = [rows.cautions(pd.Timestamp(2016, 9, day)) for day in (2, 3, 8, 9)]
    assert seen == [[], LARCH_LEADS, LARCH_LEADS, []]
    assert PollRows().cautions(None) == []
    assert replace(rows, table=read_rows(polls()).table).cautions(None) == []
