"""Poll files in every layout and spelling give the same tidy table."""

import csv
import io
from datetime import date, timedelta

import pandas as pd
import pytest
from helpers import polls
from hypothesis import given
from hypothesis import strategies as st

import bayeselo as be
from bayeselo.data import archive
from bayeselo.data.contests import NAMES, PLACES

EXPECTED = [
    ["PA", "Acme", "2024-10-14", "2024-10-16", 1840, 48, 47, "lv"],
    ["US", "Birch", "2024-09-28", "2024-10-02", 900, 50, 45.5, "rv"],
]
LAYOUTS = {
    "tidy": """state,pollster,start_date,end_date,sample_size,dem,rep,population
PA,Acme,2024-10-14,2024-10-16,1840,48,47,lv
US,Birch,2024-09-28,2024-10-02,900,50,45.5,rv""",
    "long": """\
poll_id,question_id,state,pollster,start_date,end_date,sample_size,population,office_type,stage,party,candidate_name,pct
1,1,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,REP,Donald Trump,47
1,1,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,DEM,Kamala Harris,48
1,1,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,GRE,Jill Stein,1
1,2,Pennsylvania,Acme,10/14/24,10/16/24,2000,rv,U.S. President,general,DEM,Kamala Harris,51
1,2,Pennsylvania,Acme,10/14/24,10/16/24,2000,rv,U.S. President,general,REP,Donald Trump,44
1,3,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,DEM,Gavin Newsom,40
1,3,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,REP,Donald Trump,50
1,7,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,DEM,Kamala Harris,60
1,7,Pennsylvania,Acme,10/14/24,10/16/24,1840,lv,U.S. President,general,REP,Donald Trump Jr.,30
2,4,,Birch,9/28/24,2024-10-02,900,rv,U.S. President,general,DEM,Kamala Harris,50
2,4,,Birch,9/28/24,2024-10-02,900,rv,U.S. President,general,REP,Donald Trump,45.5
3,5,Ohio,Cedar,1/1/24,1/2/24,500,lv,U.S. President,primary,REP,Donald Trump,70
4,6,Ohio,Cedar,1/1/24,1/2/24,500,lv,U.S. Senate,general,DEM,Sherrod Brown,45""",
    "economist": """state,pollster,start.date,end.date,number.of.observations,population,trump,harris,harris_margin
PA,Acme,10/14/2024,10/16/2024,1840,Likely Voters,47,48,1
PA,Acme,10/14/2024,10/16/2024,NA,Likely Voters - Democrat,4,95,91
--,Birch,9/28/2024,10/2/2024,900,Registered Voters,45.5,50,4.5""",
    "realclear": """Poll\tDate\tSample\tTrump (R)\tHarris (D)\tSpread\tState
Final Results\t--\t--\t50.4\t48.7\tTrump +1.7\tPA
RCP Average\t10/1 - 10/16\t--\t48\t48\tTie\tPA
Acme*\t10/14 - 10/16\t1,840 LV\t47\t48\tHarris +1\tPA
Birch\t9/28 - 10/2\t900 RV\t45.5\t50\tHarris +4.5\tNational""",
    "typed": """My polls

State;Poll;Dates;Sample;Kamala Harris;Donald Trump
pennsylvania ;Acme;Oct 14-16, 2024;1.840 LV;48%;47 %
;;;;;
U.S.;Birch;28 Sep – 2 Oct;900 (RV);0,5;0,455
Source: my notes""",
    "serial": """state,pollster,start,end,n,D,R,pop
pa,Acme,45579,"$45,581.00",1840.0,48,47,LV
national,Birch,28.09.2024,20241002,900,50,45.5,RV""",
}


def read(tmp_path, text, cycle=2024, encoding="utf-8", **options):
    (tmp_path / "polls.csv").write_text(text, encoding=encoding, newline="")
    return be.read_polls(tmp_path / "polls.csv", cycle, **options)


def rows(table):
    return table.astype({"start_date": str, "end_date": str}).iloc[:, :8].to_numpy().tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_polls(tmp_path, layout):
    assert rows(read(tmp_path, LAYOUTS[layout])) == EXPECTED


def test_every_row_is_accounted_for(tmp_path):
    table = read(tmp_path, LAYOUTS["long"])
    assert sum(table.attrs["dropped"].values()) + 2 * len(table) == 13 - 1  # a merged question's two rows count once
    assert table.attrs["dropped"]["another match-up"] == 4


def test_workbooks_parquet_and_frames_together_count_each_poll_once(tmp_path):
    frame = pd.read_csv(io.StringIO(LAYOUTS["tidy"]), parse_dates=["start_date", "end_date"])
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, index=False)
    frame.assign(pollster=["ACME", "Birch Research"]).to_parquet(tmp_path / "b.parquet")
    table = be.read_polls([tmp_path / "a.xlsx", tmp_path / "b.parquet", frame], 2024)
    assert table[["state", "dem"]].to_numpy().tolist() == [["PA", 48], ["US", 50]]
    assert rows(be.read_polls(tmp_path / "a.xlsx", 2024)) == EXPECTED


def test_years_count_back_down_a_newest_first_list(tmp_path):
    days = ["9/1 - 9/3", "12/30 - 1/2", "10/20 - 10/23", "12/10 - 12/12"]
    text = "Poll,Date,Sample,Obama (D),Romney (R),Spread\n" + "\n".join(f"PPP (D),{day},LV,50,44,x" for day in days)
    table = read(tmp_path, text, 2012, state="WI")
    assert table["start_date"].astype(str).tolist() == ["2010-12-10", "2011-10-20", "2011-12-30", "2012-09-01"]
    assert set(table["partisan"]) == {"D"}
    assert set(table["sample_size"]) == {600}
    assert len(table.attrs["notes"]) == 2


def test_named_candidates_pick_one_match_up(tmp_path):
    text = "state,pollster,end_date,Vance,Newsom,Shapiro\nPA,A,2026-12-01,45,44,\nPA,A,2026-12-01,43,,50"
    assert read(tmp_path, text, 2028, dem="Josh Shapiro", rep="vance")[["dem", "rep"]].to_numpy().tolist() == [[50, 43]]


def test_trackers_are_thinned_after_the_as_of_date_is_applied():
    ends = pd.date_range("2016-10-03", periods=9)
    waves = polls(start_date=ends - pd.Timedelta(days=2), end_date=ends, published=ends + pd.Timedelta(days=1))
    assert be.read_polls(waves, 2016)["end_date"].dt.day.tolist() == [5, 8, 11]
    assert be.load_race(2016, polls=waves, as_of="2016-10-11").polls["end_date"].dt.day.tolist() == [4, 7, 10]


DATE_FORMATS = [
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%d-%b-%y",
    "%Y/%m/%d",
    "%Y-%m-%dT00:00:00Z",
]
POLL = st.tuples(
    st.sampled_from(PLACES),
    st.dates(date(2023, 1, 1), date(2024, 11, 1)),
    st.integers(100, 30_000),
    st.integers(200, 550),
    st.integers(200, 450),
)


@given(
    made=st.lists(POLL, max_size=6),
    separator=st.sampled_from(",;\t|"),
    spelling=st.sampled_from(DATE_FORMATS),
    share=st.sampled_from(
        [lambda x: x / 10, lambda x: f"{x / 10}%", lambda x: x / 1000, lambda x: f"{x / 10}".replace(".", ",")]
    ),
    place=st.sampled_from([str, str.lower, NAMES.get, lambda code: NAMES[code].upper()]),
    order=st.permutations(range(7)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_spelling_reads_back(tmp_path_factory, made, separator, spelling, share, place, order, encoding):
    made, text = [("PA", date(2024, 10, 25), 500, 480, 470), *made], io.StringIO()
    table = [["STATE", "Pollster", "Start Date", "end_date", "Sample Size", "Harris", "Trump"]]
    for at, (code, end, size, dem, rep) in enumerate(made):
        days = (f"{day:{spelling}}" for day in (end - timedelta(2), end))
        table += [[place(code), f'Peña, "{at}"', *days, f"{size:,}", share(dem), share(rep)], [""] * 7]
    csv.writer(text, delimiter=separator).writerows([["A title"], *([row[at] for at in order] for row in table)])
    found = read(tmp_path_factory.mktemp("polls"), text.getvalue(), encoding=encoding).sort_values("pollster")
    expected = [
        [code, f'Peña, "{at}"', str(end - timedelta(2)), str(end), size, dem / 10, rep / 10, ""]
        for at, (code, end, size, dem, rep) in enumerate(made)
    ]
    assert rows(found) == expected


@given(st.integers(0, 7), st.text(max_size=12) | st.from_regex(r"[0-9/,.%\- ]{1,12}", fullmatch=True))
def test_any_cell_gives_sane_polls_or_our_own_error(column, cell):
    frame = pd.read_csv(io.StringIO(LAYOUTS["tidy"]), dtype=str)
    frame.iat[0, column] = cell
    try:
        table = be.read_polls(frame, 2024)
    except be.BayeseloError as error:
        assert "row 1" in str(error)
    else:
        assert (table["dem"] + table["rep"]).between(10, 101).all()
        assert (table["start_date"] <= table["end_date"]).all()


@pytest.mark.needs("polls/")
def test_2020_takes_publication_dates_from_a_second_file(data):
    final, october = (pd.read_csv(data / name) for name in (archive.FILES[2020], archive.DETAILS_2020))
    public = october.loc[pd.to_datetime(october["created_at"], format="%m/%d/%y %H:%M") < "2020-09-20", "poll_id"]
    ended = final[pd.to_datetime(final["enddate"]) <= "2020-09-19"].drop_duplicates("question_id")
    seen = len(final) // 2 - be.load_race(2020, as_of="2020-09-19").dropped["not public by the as-of date"]
    assert seen == ended["poll_id"].isin(public).sum() < len(ended) - 300


def test_a_share_under_one_is_a_percent_when_it_cannot_be_a_fraction():
    table = pd.read_csv(io.StringIO(LAYOUTS["tidy"])).assign(dem=[92, 50], rep=[0.9, 45.5])
    assert sorted(be.read_polls(table, 2024)["rep"]) == [0.9, 45.5]


def test_states_as_the_associated_press_abbreviates_them():
    table = be.read_polls(polls(state=["Mich.", "W.Va.", "N.H.", "Miss.", "Mo."]), 2016)
    assert list(table["state"]) == ["MI", "MO", "MS", "NH", "WV"]
