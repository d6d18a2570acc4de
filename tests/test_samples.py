"""Real files from the wild, against counts made with plain pandas."""

import pandas as pd
import pytest

import bayeselo as be


def sample(name, *arguments):
    return pytest.param(f"samples/{name}", *arguments, marks=pytest.mark.needs(f"samples/{name}"), id=name)


def huffpost_2012(path):
    return pd.read_csv(path)[["pollster", "start_date", "end_date", "Obama"]]


def huffpost_2016(path):
    return pd.read_csv(path).query("~Population.str.contains('-')")[["Pollster", "Start Date", "End Date", "Clinton"]]


def realclear_2012(path):
    return pd.read_csv(path, sep="\t").query("Poll != 'RCP Average'")[["State", "Poll", "Date", "Sample", "Obama (D)"]]


def realclear_2024(path):
    return pd.read_csv(path)[["pollster", "polling_start_date", "polling_end_date", "harris_value"]]


def workbook_2020(path):
    rows = pd.read_excel(path)
    trump = rows.loc[rows["answer"] == "Trump", "question_id"]
    rows = rows[(rows["answer"] == "Biden") & rows["question_id"].isin(trump)]
    return rows[["state", "pollster", "start_date", "end_date", "pct"]]


@pytest.mark.parametrize(
    ("name", "cycle", "state", "questions"),
    [
        sample("huffpost_2012_national_api2.csv", 2012, "US", huffpost_2012),
        sample("huffpost_2016_national.csv", 2016, "US", huffpost_2016),
        sample("rcp_2012_states.csv", 2012, None, realclear_2012),
        sample("rcp_2024_pennsylvania.csv", 2024, None, realclear_2024),
        sample("student_538_president_polls_2020.xlsx", 2020, None, workbook_2020),
    ],
)
@pytest.mark.slow
def test_a_sample_gives_its_polls(data, name, cycle, state, questions):
    table, expected = be.read_polls(data / name, cycle, state=state), questions(data / name)
    overlapping = table.attrs["dropped"].get("overlaps a later poll by the same pollster", 0)
    # RealClearPolitics lists the University of Cincinnati's poll of 13-18 September 2012 twice, under two names.
    renamed = int(name == "samples/rcp_2012_states.csv")
    assert table.attrs["dropped"].get("the same poll under another name", 0) == renamed
    assert len(table) + overlapping + renamed == len(expected.iloc[:, :-1].drop_duplicates())
    read = be.load_race(cycle, polls=data / name, state=state).rows.table
    assert sorted(read["dem"]) == pytest.approx(sorted(expected.iloc[:, -1]))


@pytest.mark.parametrize(
    ("name", "cycle", "cause"),
    [
        sample("538_senate_polls_2024.csv", 2024, "U.S. Senate polls"),
        sample("nyt_senate_polls_2026.csv", 2028, "U.S. Senate polls"),
        sample("student_538_2020_mangled_dates.csv", 2020, "no row is for Donald Trump"),
    ],
)
def test_a_sample_is_refused_for_its_real_cause(data, name, cycle, cause):
    with pytest.raises(be.BayeseloError, match=cause):
        be.read_polls(data / name, cycle)
