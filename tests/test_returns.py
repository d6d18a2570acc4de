"""Returns as feeds and people really write them."""

import os

import numpy as np
import pandas as pd
import pytest

import bayeselo as be
from bayeselo.counties.screening import screen_turnout
from bayeselo.data import watching
from bayeselo.data.feed import read_feed
from bayeselo.data.feed_places import Directory
from bayeselo.data.feed_times import moment_of, parse_time
from bayeselo.data.returns import returns_at

COUNTIES = pd.DataFrame(
    [
        ("02000", "Alaska", "AK", 340_000),
        ("08001", "Adams County", "CO", 230_000),
        ("11001", "District of Columbia", "DC", 335_000),
        ("24005", "Baltimore County", "MD", 400_000),
        ("24510", "Baltimore city", "MD", 230_000),
        ("29095", "Jackson County", "MO", 325_000),
        ("42001", "Adams County", "PA", 56_000),
        ("42017", "Bucks County", "PA", 400_000),
        ("42101", "Philadelphia County", "PA", 735_000),
    ],
    columns=["fips", "name", "state", "turnout"],
).set_index("fips")
DIRECTORY, NOMINEES = Directory(COUNTIES, 2024), ["Kamala Harris", "Donald Trump"]
PHILADELPHIA = {"42101": [300_000, 70_000, 0.5]}


@pytest.fixture
def read(tmp_path):
    def read(text, at=None, state=None, remembered_counts=None):
        (tmp_path / "returns.csv").write_text(text.replace("/ ", "\n") + "\n", encoding="utf-8")
        feed = read_feed(tmp_path / "returns.csv", DIRECTORY, COUNTIES["turnout"], NOMINEES, state)
        return returns_at(feed, moment_of(at, 2024, feed.latest), remembered_counts)

    return read


def counts(returns):
    rows = returns.counties[["dem", "rep", "reporting"]].astype(object).where(returns.counties.notna(), None)
    return {fips: row.tolist() for fips, row in rows.iterrows()}


@pytest.mark.parametrize(
    "text",
    [
        "FIPS,Harris,Donald Trump,% in/ 42101,300000,70000,50%",
        "fips,Harris (D) votes,Harris %,Trump (R) votes,Trump %,eevp/ 42101,300000,81,70000,19,50",
        "state;county;dem;rep;reporting/ Pennsylvania;PHILADELPHIA;300.000;70.000;0,5",
        "fips,dem,rep,reporting/ 42000,900000,800000,0.25/ 42101,300000,70000,50",
        "fips,harris_mail,harris_day,trump_mail,trump_day,reporting/ 42101,200000,100000,20000,50000,0.5",
        "fips,candidate,party,votes,reporting/ 42101,Kamala Harris,DEM,290000,0.5/ 42101,Kamala Harris,WFP,10000,0.5"
        "/ 42101,Donald J. Trump,REP,70000,0.5/ 42101,Jill Stein,GRN,900,0.5",
        "fips,mode,dem,rep,reporting/ 42101,mail,200000,20000,0.5/ 42101,day,100000,50000,0.5"
        "/ 42101,TOTAL,300000,70000,0.5",
        "fips,party,votes,reporting/ 42101,D,300000,/ 42101,R,70000,0.5",
        "fips,county,dem,rep,reporting/ 42101,,300000,70000,0.5/ 42101.0,Philadelphia Co.,300000,70000,0.5",
        "time,fips,dem,rep,reporting/ 9:10 pm,42101,3000,700,0.005/ 12:30 am,42101,300000,70000,0.5",
        "time,fips,dem,rep,reporting/ 9:10 pm,42101,3000,700,0.005/ 1:00 pm,42101,300000,70000,0.5",
        "time,fips,dem,rep,reporting/ 9:10 pm,42101,many,700,0.005/ 10 pm,42101,300000,70000,0.5",
        "time,fips,dem,rep,reporting/ 9 pm,42101,400000,90000,0.5/ 10 pm,42101,300000,70000,0.5",
        "level,fips,name,dem,rep,eevp/ county,42101,Philadelphia,300000,70000,50/ township,42101,Elmford,9000,800,99",
        "fips,name,dem,rep,eevp/ 42101,Philadelphia County,300000,70000,50/ 42101,Elmford,9000,800,99",
        "fips,name,dem,rep,eevp/ 42101,Philadelphia,300000,70000,50/ 42101,A,200000,0,50/ 42101,B,100000,70000,50",
        "fips,name,dem,rep,eevp/ 42101,Philadelphia,200000,50000,50/ 42101,Elmford,100000,20000,50",
        "fips,precinct,dem,rep,eevp/ 42101,,300000,70000,50/ 42101,1,200000,0,50/ 42101,2,100000,70000,50",
        "fips,precinct,dem,rep,eevp/ 42101,,100000,20000,50/ 42101,1,200000,50000,50",
        "fips,city,precinct,dem,rep,eevp/ 42101,A,Hall,200000,50000,50/ 42101,B,Hall,100000,20000,50",
        "fips,precinct,row_id,note,dem,rep,eevp/ 42101,1,a,late,200000,50000,50/ 42101,2,b,,100000,20000,50",
        "time,fips,county,dem,rep,eevp/ 9 pm,42101,Philadelphia County,900,700,1"
        "/ 10 pm,42101,Philadelphia,300000,70000,50",
        "fips,precinct,city,dem,rep,eevp/ 42101,1,,150000,35000,50/ 42101,2,Oak,150000,35000,50",
        "fips,town,dem,rep,eevp/ 42101,Philadelphia,300000,70000,50/ 42101,A,200000,0,50/ 42101,B,100000,70000,50",
        "fips,mode,dem,rep,eevp/ 42101,,200000,50000,50/ 42101,absentee,100000,20000,50",
        "fips,town,dem,rep,eevp/ 42101,Philadelphia County,300000,70000,50/ 42101,Elmford,9000,800,99",
        "fips,precinct,dem,rep,eevp/ 42101,Philadelphia Total,300000,70000,50/ 42101,1,9000,800,99",
        "fips,precinct,district,dem,rep,eevp/ 42101,A,12,200000,50000,50/ 42101,B,17,100000,20000,50",
        "fips,dem,rep,precincts,reporting,eevp/ 42101,300000,70000,1703,100,50",
    ],
)
def test_layouts_of_the_same_count(read, text):
    returns = read(text)
    assert counts(returns) == PHILADELPHIA
    assert returns.flagged.empty


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("8999,5,5,1", "08999 is not a county of 2024"),
        ("8001,-5,5,1", "'-5' under 'dem' is a negative count"),
        ("8001,0.48,0.5,1", "not a count of votes"),
        ("8001,,5,1", "no figure for the Democrat"),
        ("8001,1,000,2,000,1", "more cells than the header"),
        ("39001,5,5,1", "OH has no earlier county results"),
    ],
)
def test_an_odd_row_is_named_and_the_rest_are_used(read, row, reason):
    returns = read(f"fips,dem,rep,reporting/ {row}/ 42101,300000,70000,0.5")
    assert counts(returns) == PHILADELPHIA
    assert returns.flagged[["row", "action"]].to_numpy().tolist() == [[2, "set aside"]]
    assert reason in returns.flagged.at[0, "reason"]


def test_rows_that_are_no_fault_are_counted(read):
    returns = read("fips,dem,rep/ 42000,9,9/ 8001,0,0/ 42001,,/ 42101,300000,70000/ 42101,300000,70000")
    assert [note.split(" of the")[0] for note in returns.notes if "Dropped" in note] == ["Dropped 1 row"] * 2 + [
        "Dropped 2 rows"
    ]
    assert counts(returns) == {"42101": [300_000, 70_000, 1]}


@pytest.mark.parametrize(("cell", "fraction"), [("101%", 1), (">95%", 0.95), ("", None), ("0", None), ("soon", None)])
def test_how_much_is_counted(read, cell, fraction):
    assert counts(read(f"fips,dem,rep,reporting/ 42101,300000,70000,{cell}")) == {"42101": [300_000, 70_000, fraction]}


def test_one_percent_is_not_taken_for_all(read):
    assert counts(read("fips,dem,rep,eevp/ 42101,5700,1400,1")) == {"42101": [5700, 1400, 0.01]}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("29095,MO,Jackson,90,100/ 2938000,MO,Kansas City,100,30", {"29095": [190, 130, 1]}),
        (",MO,Kansas City,100,30", {"29095": [100, 30, None]}),
        ("11001,DC,Ward 1,37,2/ 11002,DC,Ward 2,34,3", {"11001": [71, 5, None]}),
        ("11001,DC,District of Columbia,294,21", {"11001": [294, 21, 1]}),
        ("/ ".join(f"2{at:03},AK,District {at},3,4" for at in range(1, 41)), {"02000": [120, 160, 1]}),
        (",MD,Baltimore,2,1/ ,MD,Baltimore City,9,1", {"24005": [2, 1, 1], "24510": [9, 1, 1]}),
        (",,Adams,2,1/ ,CO,Adams,9,1", {"08001": [9, 1, 1]}),
    ],
)
def test_places_that_are_not_simply_counties(read, rows, expected):
    assert counts(read(f"fips,state,county,dem,rep/ {rows}")) == expected


@pytest.mark.parametrize(
    ("at", "dem"), [("9 pm", []), ("9:10 pm", [3000]), ("2024-11-06T05:29Z", [3000]), ("6/11/2024 1:00", [300_000])]
)
def test_a_night_is_replayed_to_a_time(read, at, dem):
    rows = "2024-11-06T05:30:00Z,42101,300000,70000,0.5/ 2024-11-05 21:10,42101,3000,700,0.005"
    assert read(f"time,fips,dem,rep,reporting/ {rows}", at).counties["dem"].tolist() == dem


@pytest.mark.parametrize(
    ("text", "at", "message"),
    [
        ("", None, "it is empty"),
        ("fips,dem/ 42101,5", None, "no rep column"),
        ("year,fips,dem,rep/ 2020,42101,5,5", None, "of 2020, but the forecast is of 2024"),
        ("fips,phase,dem,rep/ 42101,primary,9,5/ 42101,general,5,5", None, "row 2 and row 3 .* column 'phase'"),
        ("fips,district,dem,rep/ 42101,2,9,5/ 42101,3,5,5", None, "column 'district'"),
        ("fips,name,scope,dem,rep/ 42101,A,all,9,9/ 42101,B,part,5,5", None, "added up, but .* column 'scope'"),
        ("fips,name,level,dem,rep/ 42101,A,county,9,9/ 42101,B,zone,5,5/ 42101,C,area,5,5", None, "column 'level'"),
        ("fips,dem,rep/ 42101,5,5", "teatime", "--at 'teatime' is not a time"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(read, text, at, message):
    with pytest.raises(be.BayeseloError, match=message):
        read(text, at)


@pytest.mark.parametrize(
    ("votes", "reporting", "action"),
    [
        (5_700, 1, "set aside"),
        (400_000, 0.05, "set aside"),
        (3_000_000, np.nan, "set aside"),
        (400_000, 1, "used"),
        (400_000, 0.5, None),
        (400, 0.001, None),
        (400, np.nan, None),
    ],
)
def test_votes_are_checked_against_turnout_in_both_directions(votes, reporting, action):
    row = pd.DataFrame({"row": 2, "dem": 0.8 * votes, "rep": 0.2 * votes, "reporting": reporting}, ["42101"])
    kept, flagged = screen_turnout(row, COUNTIES["turnout"], COUNTIES["turnout"])
    assert flagged["action"].tolist() == [action] * bool(action)
    np.testing.assert_equal(kept["reporting"].tolist(), {"set aside": [], "used": [np.nan], None: [reporting]}[action])


def test_watching_waits_for_a_file_to_be_whole(tmp_path, monkeypatch):
    path, told, polls = tmp_path / "returns.csv", [], iter(range(1000))
    writes = {3: "a\n1\n", 8: "a\n", 12: "a\n1\n2", 16: "a\n1\n22\n", 20: None, 24: "a\n3\n"}

    def sleep(_):
        if (poll := next(polls)) in writes:
            path.unlink(missing_ok=True)
            if writes[poll]:
                path.write_bytes(writes[poll].encode())
                os.utime(path, (poll, poll))

    monkeypatch.setattr(watching.time, "sleep", sleep)
    changes = watching.changes(path, told.append)
    assert [next(changes) or path.read_text() for _ in range(3)] == ["a\n1\n", "a\n1\n22\n", "a\n3\n"]
    assert next(polls) > 24 + watching.PATIENCE_SECONDS / watching.POLL_SECONDS
    assert ["half written" in line for line in told] == [False, True, True, True]


GOOD_ROW = "time,fips,dem,rep,reporting/ 2024-11-05 21:00,42101,300000,70000,0.5"


@pytest.mark.parametrize(
    ("later_row", "reason"),
    [
        ("2024-11-05 22:00,42101,lots,80000,0.6", "is not a number"),
        ("2024-11-05 22:00,42101,,80000,0.6", "no figure for the Democrat. The county keeps its last good count"),
        ("2024-11-05 22:00,42101,0,0,0", "it has no votes. The county keeps its last good count, from row 2"),
        ("2024-11-06 20:00,42101,100000,20000,0.16", "falls from 370,000 to 120,000.*06 Nov 20:00"),
    ],
)
def test_a_county_keeps_its_last_good_row(read, later_row, reason):
    returns = read(f"{GOOD_ROW}/ {later_row}")
    assert counts(returns) == PHILADELPHIA
    assert returns.flagged[["row", "action"]].to_numpy().tolist() == [[3, "set aside"]]
    assert returns.flagged["reason"].str.contains(reason).all()


def test_a_lower_count_is_accepted_once_it_goes_on_rising(read):
    overcount = "time,fips,dem,rep,reporting/ 8 pm,42101,500000,200000,0.95/ 9 pm,42101,200000,50000,0.35"
    assert counts(read(f"{overcount}/ 10 pm,42101,200000,50000,0.35")) == {"42101": [500_000, 200_000, 0.95]}
    assert counts(read(f"{overcount}/ 10 pm,42101,300000,70000,0.5")) == PHILADELPHIA


def test_an_unreadable_time_is_named(read):
    returns = read(f"{GOOD_ROW}/ soon,42001,900,900,0.03")
    assert "so its time is the row before's" in returns.flagged["reason"].item()


def test_a_replay_of_old_rows_is_no_correction(read):
    old = ["42101,100000,20000,0.16", "42101,200000,50000,0.35"]
    rows = [f"{hour} pm,{row}" for hour, row in enumerate([*old, "42101,300000,70000,0.5", *old], 7)]
    assert counts(read("/ ".join(["time,fips,dem,rep,reporting", *rows]))) == PHILADELPHIA


def test_a_correction_is_accepted_without_a_reporting_column(read):
    returns = read("time,fips,dem,rep/ 9 pm,42101,600000,250000/ 11 pm,42101,560000,140000")
    assert counts(returns) == {"42101": [560_000, 140_000, 1]}


def test_one_partys_new_votes_are_not_set_against_the_others_old_ones(read):
    first = "time,fips,party,votes,reporting/ 9 pm,42101,D,300000,0.5/ 9 pm,42101,R,70000,0.5"
    assert counts(read(f"{first}/ 10 pm,42101,D,oops,0.7/ 10 pm,42101,R,99000,0.7")) == PHILADELPHIA
    untimed = "fips,party,votes,reporting/ 42101,D,300000,0.5/ 42101,R,70000,0.5/ 42101,D,400000,0.7/ 42101,R,oops,0.7"
    assert counts(read(untimed)) == PHILADELPHIA


def test_a_row_that_is_given_again_is_superseded_and_not_set_aside(read):
    returns = read("fips,dem,rep,reporting/ 42101,5,5,0.01/ 42101,300000,70000,0.5")
    assert counts(returns) == PHILADELPHIA
    assert returns.flagged[["row", "action"]].to_numpy().tolist() == [[2, "superseded"]]


def test_a_county_that_leaves_the_file_keeps_its_remembered_count(read):
    first = read("fips,dem,rep,reporting/ 42101,300000,70000,0.5/ 42001,10,20,0.01")
    second = read("fips,dem,rep,reporting/ 42001,100,200,0.02", remembered_counts=first.get_counts_to_remember())
    assert counts(second) == PHILADELPHIA | {"42001": [100, 200, 0.02]}
    assert "no longer in the file" in second.flagged["reason"].item()


@pytest.mark.parametrize("zone", ["UTC-5", "GMT-05:00", "UTC−5", "GMT-0500 (Eastern Standard Time)", "-05:00", "ET"])
@pytest.mark.parametrize("day", ["2024-11-05 ", ""])
def test_an_offset_from_utc_has_its_usual_sign(day, zone):
    assert parse_time(f"{day}21:30 {zone}", 2024) == pd.Timestamp("2024-11-06T02:30Z")


def test_a_count_of_precincts_is_not_a_percent(read):
    returns = read("fips,dem,rep,precincts,reporting/ 42101,300000,70000,1703,100/ 42001,900,900,50,3")
    assert counts(returns)["42101"] == [300_000, 70_000, None]
    assert "'reporting' counts precincts" in returns.notes[0]


def test_counties_without_a_state_take_the_given_one_or_that_of_the_others(read):
    assert list(counts(read("county,dem,rep/ Adams,9,9", state="CO"))) == ["08001"]
    assert list(counts(read("county,dem,rep/ Adams,9,9/ Bucks,9,9/ Philadelphia,9,9"))) == ["42001", "42017", "42101"]
    assert list(counts(read("county,dem,rep/ Adams,9,9/ Bucks,9,9/ Jackson,9,9"))) == ["29095", "42017"]


def test_a_file_with_no_known_county_has_no_counts(read):
    returns = read("county,state,dem,rep,reporting/ Dixville Notch,NH,3,3,100%")
    assert (counts(returns), returns.flagged["action"].tolist()) == ({}, ["set aside"])


def test_a_shrunken_file_is_refused_until_its_count_rises_again():
    guard = watching.ShrinkGuard("returns.csv")
    assert [guard.check_restart(county_count) for county_count in (0, 100, 60)] == [False] * 3
    for county_count in (0, 0, 0, 5, 5):
        with pytest.raises(be.BayeseloError, match="has shrunk from 60 counties"):
            guard.check_restart(county_count)
    assert guard.check_restart(9)
