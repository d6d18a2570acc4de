"""Rows that must not be combined, copies that conflict, and impossible rows that must not stop a run."""

import io

import pandas as pd
import pytest
from helpers import forty_polls, polls, posterior_gaps

import bayeselo as be
from bayeselo.data.firms import find_firms


def get_shares(table):
    return table[["dem", "rep"]].to_numpy().tolist()


def make_polls(count):
    return polls(pollster=[f"firm {number}" for number in range(count)], dem=[40.0 + n % 9 for n in range(count)])


def parse_table(text, separator=","):
    return pd.read_csv(io.StringIO(text), sep=separator, dtype=str)


@pytest.mark.parametrize(
    "column",
    [
        {"gender": ["All", "Women"]},
        {"race": ["Pres.", "Gov."]},
        {"round": [1, 2]},
        {"scenario": ["", "B"]},
        {"group_name": ["All", "Women"]},
        {"sample_description": ["All", "Men"]},
    ],
)
def test_a_column_that_tells_a_surveys_rows_apart_is_named(column):
    with pytest.raises(be.BayeseloError, match=f"row 1 and row 2 would be pooled.*column '{next(iter(column))}'"):
        be.read_polls(polls(dem=[50, 54], **column), 2016)


@pytest.mark.parametrize("name", ["row_id", "url", "Notes", "question_text", "ballot", "undecided"])
def test_identifiers_links_notes_and_figures_tell_nothing_apart(name):
    cells = ["4%", "6%"] if name == "undecided" else ["a", "b"]
    assert get_shares(be.read_polls(polls(dem=[50, 54], **{name: cells}), 2016)) == [[52, 44]]


@pytest.mark.parametrize(
    "later_columns", [{}, {"pollster": "ACME Research"}, {"dem_name": "Clinton"}, {"population": ""}]
)
def test_the_later_of_two_files_wins_and_the_conflict_is_named(later_columns):
    earlier = polls(dem=52, rep=42, population="lv")
    table = be.read_polls([earlier, earlier.assign(dem=42, rep=52, **later_columns)], 2016)
    assert get_shares(table) == [[42, 52]]
    assert "(PA, to 2016-11-07) is 52–42 in the table, and 42–52 in the table (2)" in table.attrs["cautions"][0]


def test_a_correction_counts_only_from_its_publication():
    original = polls(start_date="2016-10-01", end_date="2016-10-03", published="2016-10-04")
    race = be.load_race(2016, polls=[original, original.assign(dem=45, published="2016-10-20")])
    assert [get_shares(race.on(day).polls) for day in ("2016-10-10", "2016-10-20")] == [[[50, 44]], [[45, 44]]]


def test_a_question_with_a_far_different_answer_is_not_averaged_in():
    with pytest.raises(be.BayeseloError, match="column 'question'"):
        be.read_polls(polls(dem=[48, 35], rep=[46, 58], question=["vote", "better on prices"]), 2016)


def test_a_footer_is_not_taken_for_a_continued_poll():
    with pytest.raises(be.BayeseloError, match="row 2"):
        be.read_polls(pd.concat([polls(), pd.DataFrame({"dem": [44], "rep": [49]})]), 2016)


def test_rounding_or_a_further_question_is_no_conflict():
    for later in (polls(dem=50.4), polls(dem=[50, 47])):
        assert be.read_polls([polls(), later], 2016).attrs["cautions"] == []


def test_the_later_of_two_far_different_copies_in_one_file_wins():
    table = be.read_polls(polls(dem=[52, 42], rep=[42, 52]), 2016)
    assert get_shares(table) == [[42, 52]]
    assert "52–42 in row 1" in table.attrs["cautions"][0]


def test_a_file_that_mirrors_another_is_refused():
    mirrored = forty_polls().rename(columns={"dem": "rep", "rep": "dem"})
    for table in (mirrored, mirrored.drop(columns=["start_date", "sample_size"]), mirrored.assign(pollster="Other")):
        with pytest.raises(be.BayeseloError, match="dem and rep are swapped"):
            be.read_polls([forty_polls(), table], 2028)


@pytest.mark.parametrize(
    "bad_row",
    [
        "PA,Rogue,2015-10-24,2016-11-02,800,48,44",
        "PA,Rogue,2016-02-30,2016-11-02,800,48,44",
        "PA,Rogue,2016-11-01,2016-11-02,800,148,44",
        "Narnia,Rogue,2016-11-01,2016-11-02,800,48,44",
        "PA,Rogue, Inc.,2016-11-01,2016-11-02,800,48,44",
    ],
)
def test_impossible_rows_are_set_aside_only_if_under_two_percent(tmp_path, bad_row):
    path = tmp_path / "polls.csv"
    path.write_text(make_polls(50).to_csv(index=False) + bad_row)
    table = be.read_polls(path, 2016)
    assert (len(table), table.attrs["dropped"]) == (50, {"an impossible value in its poll": 1})
    assert "In polls.csv, 1 impossible poll was set aside: row 52" in table.attrs["cautions"][0]
    path.write_text(make_polls(49).to_csv(index=False) + bad_row)
    with pytest.raises(be.BayeseloError, match="row 51"):
        be.read_polls(path, 2016)


def test_impossible_rows_of_every_kind_share_one_limit():
    table = make_polls(100).astype(str)
    table.loc[3, "state"], table.loc[7, "end_date"] = "Narnia", "never"
    with pytest.raises(be.BayeseloError, match="At least 2 of its 100 polls are impossible"):
        be.read_polls(table, 2016)


def test_every_output_names_a_row_that_is_set_aside(tmp_path):
    table = make_polls(60)
    table.loc[4, "dem"] = 480
    page = be.Classic().fit(be.load_race(2016, polls=table)).forecast().report(tmp_path)
    for path in (page, tmp_path / "summary.json", tmp_path / "contests.csv", tmp_path / "polls_used.csv"):
        assert "set aside: row 5, column" in path.read_text(encoding="utf-8"), path.name


@pytest.mark.needs("2026/nyt_senate_polls_asof_1103.csv", "2026/nyt_house_and_generic_polls_asof_1103.csv")
def test_the_new_york_times_files_of_2026_load_unedited(data):
    senate = be.read_polls(data / "2026/nyt_senate_polls_asof_1103.csv", office="senate")
    assert "1 impossible poll was set aside" in senate.attrs["cautions"][0]
    assert get_shares(senate[(senate["state"] == "AK") & (senate["end_date"] == "2026-10-29")]) == [[50.8, 49.2]]
    generic_ballot = be.read_polls(data / "2026/nyt_house_and_generic_polls_asof_1103.csv", office="senate")
    assert set(generic_ballot["state"]) == {"US"}


def test_a_second_average_starts_a_new_list():
    rows = ["RCP Average,9/12 - 9/24", "Alder,9/20 - 9/24", "Birch,4/2 - 4/5", "Elm,12/1 - 12/4"]
    rows += ["RCP Average,8/20 - 8/30", "Cedar,8/24 - 8/27"]
    text = "\n".join(["Poll,Date,Sample,Kerry (D),Bush (R),Spread", *(f"{row},600 LV,47,45,x" for row in rows)])
    table = be.read_polls(parse_table(text), 2004, state="WI").set_index("pollster")
    assert table["end_date"].dt.year.to_dict() == {"Alder": 2004, "Birch": 2004, "Cedar": 2004, "Elm": 2003}


def test_a_row_under_merged_cells_continues_its_poll():
    text = "Poll source|Date(s) administered|Sample size|Clinton|Trump\nAlder|June 1–4, 2016|750 (RV)|47%|42%"
    table = be.read_polls(parse_table(f"{text}\n||600 (LV)|46%|45%", "|"), 2016, state="AZ")
    assert table[["pollster", "population", "dem"]].to_numpy().tolist() == [["Alder", "lv", 46]]


def test_a_population_is_no_subgroup():
    subgroups = ["LV", "Registered voters", "A", "All women", "All (weighted)"]
    table = be.read_polls(polls(pollster=list("abcde"), subpopulation=subgroups), 2016)
    assert table["population"].tolist() == ["lv", "rv", "a", "a"]


def test_a_charts_export_is_read_without_its_markup():
    text = "Dates|Pollster|Sample|Democrats|Republicans\n"
    text += "9/5 - 9/8, 2028@@102|<a href='#'>Birch</a>^Sponsor: Daily Elm^|1,200 RV@@1200|46|44"
    table = be.read_polls(parse_table(text, "|"), 2028, state="US").astype({"start_date": str})
    assert table[["pollster", "start_date", "sample_size"]].to_numpy().tolist() == [["Birch", "2028-09-05", 1200]]


def test_a_firm_is_the_partner_that_its_names_share():
    alder = ["Alder Research/Elm Times", "Oak Post / Alder", "Alder Research for Yew PAC", "Alder Research (Fir)"]
    others = ["Data for Progress", "Data for Politics", "Ash (online)", "Birch (online)", "Cedar/Daily Pine"]
    firms = find_firms([*alder, *others])
    assert len({firms[name] for name in alder}) == 1
    assert [firms[name] for name in others] == others


def test_rotating_sponsors_gives_a_firm_no_more_weight():
    days = pd.date_range("2016-10-08", periods=30).astype(str)
    table = polls(state="NC", start_date=days, end_date=days, dem=55.0, rep=40.0)
    rotated = table.assign(pollster=[f"Acme/Sponsor {letter}" for letter in "ABCDEF" * 5])
    pd.testing.assert_series_equal(posterior_gaps(be.MRF(), rotated), posterior_gaps(be.MRF(), table))
