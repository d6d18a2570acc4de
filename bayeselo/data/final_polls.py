"""The last three weeks' polls for the Senate, the House and governors since 1998, each beside its race's result.

Only November races count in which a Democrat and a Republican took over 85% of the vote.
"""

from functools import cache

import pandas as pd

from bayeselo.data import results_2026
from bayeselo.data.contests import NATION, STATES, find_place
from bayeselo.data.downloads import fetch
from bayeselo.data.history import election_day
from bayeselo.data.reading import SENATE
from bayeselo.data.seats import SPECIAL
from bayeselo.data.seats_file import seats_for
from bayeselo.data.senate_archive import LAST_WEEKS_FILE, archived_senate_rows
from bayeselo.data.senate_history import packaged_senate_history

HOUSE, GOVERNOR = "house", "governor"
WINDOW_DAYS = 21
MIN_TWO_PARTY_FRACTION = 0.85
# `state` is the nation for the generic ballot. `partisan` is "D", "R" or blank, and `result` a two-party share.
COLUMNS = ["cycle", "office", "contest", "state", "pollster", "partisan", "days_left", "sample_size", "dem", "rep"]
COLUMNS += ["result"]
RATED_OFFICES = {"Sen": SENATE, "House": HOUSE, "Gov": GOVERNOR}
LATER_CYCLES = (2024, 2026)
FILES_2024 = {
    HOUSE: ("house/538_house_polls_2018_2024.csv", "house/538_election_results_house.csv"),
    GOVERNOR: ("governor/538_governor_polls_2018_2024.csv", "governor/538_election_results_gubernatorial.csv"),
}
HOUSE_FILE_2026 = "2026/nyt_house_and_generic_polls_asof_1103.csv"
SPONSORS = {"D": "D", "DEM": "D", "R": "R", "REP": "R"}


@cache
def load_final_polls() -> pd.DataFrame:
    """Return a row for each poll, with the COLUMNS. There are no governors' results for 2026."""
    tables = [_load_rated_polls(), _load_house_polls_2026()]
    tables += [_load_senate_polls(cycle) for cycle in LATER_CYCLES]
    tables += [_load_polls_2024(office) for office in FILES_2024]
    polls = pd.concat([table[COLUMNS] for table in tables], ignore_index=True)
    polls["partisan"] = polls["partisan"].map(SPONSORS).fillna("")
    is_usable = polls["days_left"].between(0, WINDOW_DAYS) & polls["state"].isin([*STATES, NATION])
    return polls[is_usable].dropna().reset_index(drop=True)


def _load_rated_polls() -> pd.DataFrame:
    """Return the polls of 1998 to 2022, from the file behind FiveThirtyEight's pollster ratings."""
    table = pd.read_csv(fetch(LAST_WEEKS_FILE), parse_dates=["polldate", "electiondate"])
    table = table[table["electiondate"] == table["year"].map(election_day)]
    table = table[(table["year"] % 2 == 0) & table["type_detail"].str.fullmatch("(Sen|House|Gov)-GS?")]
    table = table[(table["cand1_party"] == "DEM") & (table["cand2_party"] == "REP")]
    two_party_percent = table["cand1_actual"] + table["cand2_actual"]
    table = table.assign(
        cycle=table["year"],
        office=table["type_detail"].str.partition("-")[0].map(RATED_OFFICES),
        contest=table["race"],
        state=table["location"].str[:2],
        days_left=(table["electiondate"] - table["polldate"]).dt.days,
        sample_size=table["samplesize"],
        dem=table["cand1_pct"],
        rep=table["cand2_pct"],
        result=table["cand1_actual"] / two_party_percent,
    )
    return table[two_party_percent > 100 * MIN_TWO_PARTY_FRACTION]


def _load_senate_polls(cycle: int) -> pd.DataFrame:
    """Return the polls of the Senate's races, and the generic ballot, which is the House's."""
    history = packaged_senate_history()
    races = history.results(cycle)
    results = races["share"].where(races["two_way"])
    results[NATION] = history.house_share[cycle]
    polls = archived_senate_rows(cycle, seats_for(cycle, None)).selected(election_day(cycle)).polls
    return polls.assign(
        cycle=cycle,
        office=(polls["state"] == NATION).map({True: HOUSE, False: SENATE}),
        contest=polls["state"],
        state=polls["state"].str.removesuffix(SPECIAL),
        days_left=count_days_left(polls, cycle),
        result=polls["state"].map(results),
    )


def _load_polls_2024(office: str) -> pd.DataFrame:
    poll_file, result_file = FILES_2024[office]
    results = pd.read_csv(fetch(result_file)).query("cycle == 2024 and stage == 'general'")
    results = results[results["ranked_choice_round"].fillna(1) == 1]
    candidate_votes = results.groupby(["race_id", "candidate_id"])["votes"].sum()
    total_votes = results.groupby("race_id")["votes"].sum()

    answers = _read_answers(poll_file, 2024)
    answers = answers.join(candidate_votes, on=["race_id", "candidate_id"])
    answers = answers.assign(contest=answers["race_id"].astype(str), total_votes=answers["race_id"].map(total_votes))
    return _pair_answers(answers, 2024).assign(office=office)


def _load_house_polls_2026() -> pd.DataFrame:
    """Return the polls of districts. An answer counts if its surname is in the name of that party's nominee."""
    answers = _read_answers(HOUSE_FILE_2026, 2026).dropna(subset="seat_number")
    answers["contest"] = answers["state"] + answers["seat_number"].map("-{:02.0f}".format)
    answers["side"] = answers["party"].str[0]

    nominees = results_2026.load_candidate_votes().drop_duplicates(["contest", "party"])
    answers = answers.join(nominees.set_index(["contest", "party"])["name"], on=["contest", "side"], how="inner")
    answers = answers[[answer in name for answer, name in zip(answers["answer"], answers["name"], strict=True)]]

    answers = answers.join(results_2026.load_party_votes(HOUSE), on="contest")
    answers["votes"] = answers["dem_votes"].where(answers["side"] == "D", answers["rep_votes"])
    return _pair_answers(answers, 2026).assign(office=HOUSE)


def _read_answers(file_name: str, cycle: int) -> pd.DataFrame:
    """Return the Democrats' and Republicans' rows, from a file with a row for each answer to each question."""
    answers = pd.read_csv(fetch(file_name), low_memory=False)
    answers = answers[(answers["cycle"] == cycle) & (answers["stage"] == "general")]
    answers = answers[answers["party"].isin(["DEM", "REP"]) & ~answers["ranked_choice_reallocated"].eq(True)]
    answers = answers[answers["subpopulation"].isna()]
    dates = {name: pd.to_datetime(answers[name], format="%m/%d/%y") for name in ("start_date", "end_date")}
    return answers.assign(state=answers["state"].map(find_place, na_action="ignore"), **dates)


def _pair_answers(answers: pd.DataFrame, cycle: int) -> pd.DataFrame:
    """Return a row for each poll of a race, from `answers` with each candidate's `votes` and the `total_votes`."""
    answers = answers.drop_duplicates(["question_id", "party"], keep=False)
    dem_answers = answers[answers["party"] == "DEM"]
    rep_answers = answers.loc[answers["party"] == "REP", ["question_id", "pct", "votes"]]
    questions = dem_answers.merge(rep_answers, on="question_id", suffixes=("", "_of_rep"))
    two_party_votes = questions["votes"] + questions["votes_of_rep"]
    questions = questions.assign(
        cycle=cycle,
        days_left=count_days_left(questions, cycle),
        dem=questions["pct"],
        rep=questions["pct_of_rep"],
        result=questions["votes"] / two_party_votes,
    )
    questions = questions[two_party_votes > MIN_TWO_PARTY_FRACTION * questions["total_votes"]]
    likely_voters_first = questions.sort_values("population", key=lambda names: names != "lv", kind="stable")
    return likely_voters_first.drop_duplicates(["poll_id", "contest"])


def count_days_left(polls: pd.DataFrame, cycle: int) -> pd.Series:
    """Return the days from the middle of each poll's field period to the election."""
    middle_date = polls["start_date"] + (polls["end_date"] - polls["start_date"]) / 2
    return (election_day(cycle) - middle_date).dt.days
