"""The Senate's seats, and which polls count for which race."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import polls

import bayeselo as be
from bayeselo.data.seats import past_races
from bayeselo.evaluate.outcomes import outcome_of

SEATS = Path(__file__).parent.parent / "data/example_seats_2028.csv"
DAY = {"start_date": "2028-10-01", "end_date": "2028-10-02"}


def senate_2028(table=None, seats=SEATS, **options):
    return be.load_race(2028, office="senate", seats=seats, polls=table, as_of="2028-11-06", **options)


def seats_with(state, /, **cells):
    table = pd.read_csv(SEATS, dtype=str)
    table.loc[table.index[table["state"] == state][0], list(cells)] = list(cells.values())
    return table


def questions(*asked):
    """A row for each candidate, from (state, {name and party: percent})."""
    rows = [
        {"question_id": at, "pollster": f"firm {at}", "state": state, "candidate_name": name[:-2], "party": name[-1]}
        | {"pct": share, "sample_size": 600, **DAY}
        for at, (state, shares) in enumerate(asked)
        for name, share in shares.items()
    ]
    return pd.DataFrame(rows)


def kept(race):
    return race.polls[["state", "dem", "rep"]].to_numpy().tolist()


@pytest.mark.parametrize(("cycle", "seated"), [(2018, 47), (2020, 50), (2022, 51), (2024, 47)])
def test_the_seats_and_their_winners_give_the_senate_that_was_seated(cycle, seated):
    race = be.load_race(cycle, office="senate", polls=[])
    assert race.map.total == 100
    assert race.map.held[0] + (race.record.results(cycle)["winner"] == "D").sum() == seated
    assert outcome_of(race).dem_won == (cycle in (2020, 2022))
    assert race.map.casting_party == {2018: "R", 2022: "D"}.get(cycle, "")
    assert len({tuple(tile) for tile in race.map.tiles.values()}) == len(race.map.tiles)


def test_the_scored_races_are_the_published_ones(data):
    if not (path := data / "reference/published_senate_forecasts.csv").exists():
        pytest.skip("needs the published Senate forecasts")
    for cycle, rows in pd.read_csv(path, index_col="state").groupby("cycle"):
        ours = outcome_of(be.load_race(cycle, office="senate", polls=[])).shares
        assert ours.to_dict() == pytest.approx((rows["actual_dem_2p"] / 100).to_dict(), abs=1e-5)


def test_unusual_seats_are_marked():
    races = past_races().set_index(["cycle", "contest"])
    assert races.loc[[(2018, "CA"), (2020, "AR")], "only"].tolist() == ["D", "R"]
    assert races.loc[[(2020, "GA-S"), (2022, "AK"), (2022, "LA")], "open_field"].all()
    assert races.loc[[(2024, "ME"), (2020, "AZ-S"), (2022, "NC"), (2020, "AL")], "incumbent"].tolist() == [
        *"D",
        "",
        "",
        "D",
    ]
    assert "Osborn" in be.load_race(2024, office="senate", polls=[]).cautions[0]


def test_only_the_nominees_polls_count():
    race = senate_2028(
        questions(
            ("PA", {"Gus Fir D": 47, "Hal Larch R": 43, "Al Green G": 2}),
            ("PA", {"Oz Poplar D": 40, "Hal Larch R": 44}),
            ("PA", {"Gus Fir D": 30, "Oz Poplar D": 15, "Larch R": 44}),
            ("UT", {"Kit Pine I": 38, "Lou Spruce R": 45, "Pat Teak D": 9}),
            ("OH", {"One D": 20, "Two D": 21, "Three R": 50}),
            ("GA", {"Max Willow D": 44, "Nan Yew R": 46}),
            ("GA", {"Cy Alder D": 48, "Di Birch R": 44}),
            ("CA", {"One D": 40, "Two D": 30}),
            ("TX", {"One D": 40, "Two R": 50}),
        )
    )
    assert kept(race) == [["GA", 48, 44], ["GA-S", 44, 46], ["OH", 41, 50], ["PA", 47, 43], ["UT", 38, 45]]
    assert race.dropped["a candidate who was not nominated"] == 2
    assert race.dropped["both nominees, with another candidate of their party"] == 3
    assert race.dropped["a race that only one party can win"] == race.dropped["a race that is not among the seats"] == 2


def test_a_state_with_two_races_must_say_which():
    table = polls(state="GA", pollster=["Acme", "Birch"], dem=[48, 44], rep=46, **DAY)
    with pytest.raises(be.BayeseloError, match="row 1.*two races"):
        senate_2028(table)
    for marks in (
        {"state": ["GA", "Georgia (special)"]},
        {"seat_name": ["Class III", "Class II"]},
        {"special": [0, 1]},
    ):
        assert kept(senate_2028(table.assign(**marks))) == [["GA", 48, 46], ["GA-S", 44, 46]]


def test_a_poll_of_a_special_election_that_is_not_listed_goes_to_no_other_race():
    race = senate_2028(polls(state=["PA", "PA-S"], pollster=["Acme", "Birch"], **DAY))
    assert (kept(race), race.dropped) == ([["PA", 50, 44]], {"a race that is not among the seats": 1})


def test_a_table_of_one_race_may_head_its_columns_with_the_nominees():
    table = polls(**DAY).drop(columns="state").rename(columns={"dem": "Gus Fir (D)", "rep": "Larch"})
    assert kept(senate_2028(table, state="Pennsylvania")) == [["PA", 50, 44]]


@pytest.mark.parametrize("typed", ["Augustus Fir", "Gus Firr"])
def test_a_name_that_is_nearly_the_nominees_is_not_silently_dropped(typed):
    with pytest.raises(be.BayeseloError, match="but some polls have Gus Fir"):
        senate_2028(questions(("PA", {"Gus Fir D": 47, "Hal Larch R": 43})), seats_with("PA", dem=typed))


@pytest.mark.parametrize(
    ("state", "cells", "message"),
    [
        ("PA", {"state": "TX"}, "no term ends in 2028 in TX"),
        ("PA", {"race": "special"}, "lacks the regular race of 2028 in PA"),
        ("PA", {"state": "OH"}, "two races of the same kind"),
        ("PA", {"incumbent": "Casey"}, "is not yes, no or appointed"),
        ("PA", {"party": "I"}, "caucus"),
        ("GA", {"race": "primary"}, "is not regular, special or held"),
    ],
)
def test_a_slip_in_the_seats_is_named(state, cells, message):
    with pytest.raises(be.BayeseloError, match=message):
        senate_2028(seats=seats_with(state, **cells))


def test_swapped_or_ambiguous_nominees_are_refused():
    asked = questions(("PA", {"Gus Fir D": 47, "Hal Larch R": 43}), ("PA", {"Gus Fir D": 45, "Chris Larch R": 45}))
    named = polls(dem_name="Hal Larch", rep_name="Gus Fir", **DAY)
    for table, seats in ((asked[:2], seats_with("PA", dem="Hal Larch", rep="Gus Fir")), (named, SEATS)):
        with pytest.raises(be.BayeseloError, match="other party's nominee"):
            senate_2028(table, seats)
    with pytest.raises(be.BayeseloError, match="could be Hal Larch or Chris Larch"):
        senate_2028(asked, seats_with("PA", rep="Larch"))


def test_notes_beside_names_and_other_offices_rows_do_no_harm():
    table = polls(dem_name="Gus Fir (D)", race=["Senate", "Governor"], pollster=["Acme", "Birch"], **DAY)
    assert kept(senate_2028(table, seats_with("PA", dem="Gus Fir (incumbent)"))) == [["PA", 50, 44]]


def test_an_open_field_sums_each_party_and_a_race_that_loses_every_poll_is_named():
    asked = questions(
        ("PA", {"Gus Fir D": 47, "Hal Larch R": 40, "Ty Teak R": 6}), ("WI", {"No One D": 45, "Jo Oak R": 45})
    )
    race = senate_2028(asked, seats_with("PA", open_field="yes"))
    assert kept(race) == [["PA", 47, 46]]
    assert "no poll of Wisconsin is of both sides' nominees" in race.notes[0]


@pytest.mark.parametrize(("held", "doubted"), [([34, 33], False), ([33, 34], True)])
def test_a_party_split_that_the_last_elections_did_not_give_is_pointed_out(held, doubted):
    last = past_races().query("cycle == 2020 and seat_class == 2")
    races = pd.DataFrame({"state": last["contest"], "race": "regular", "party": last["winner"], "incumbent": "no"})
    seats = pd.concat([races, pd.DataFrame({"race": "held", "party": ["D", "R"], "seats": held})])
    assert bool(be.load_race(2026, office="senate", seats=seats, polls=[]).cautions) == doubted


def test_the_seats_must_make_a_hundred():
    with pytest.raises(be.BayeseloError, match="make 68 seats and not 100"):
        senate_2028(seats=pd.read_csv(SEATS).iloc[1:])


@pytest.mark.parametrize(
    ("cycle", "options", "message"),
    [
        (2004, {"office": "senate"}, "no Senate forecast of 2004"),
        (2022, {"office": ["senate", "president"]}, "no presidential election"),
        (2028, {"seats": SEATS}, "--office senate"),
        (2028, {"office": "house"}, "president or senate"),
        (2028, {"office": "senate", "seats": SEATS, "dem": "Hazel"}, "go in --seats"),
        (2028, {"office": ["senate", "president"], "seats": SEATS, "polls": polls(**DAY)}, "column office"),
        (2028, {"office": "senate", "seats": SEATS, "polls": polls(office="President", **DAY)}, "--office president"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(cycle, options, message):
    with pytest.raises(be.BayeseloError, match=message):
        be.load_race(cycle, **options)


@pytest.mark.needs("samples/538_senate_polls_2024.csv", "samples/nyt_senate_polls_2026.csv")
@pytest.mark.parametrize(
    ("name", "cycle", "poll"),
    [
        ("538_senate_polls_2024.csv", 2024, ["AZ", "AtlasIntel", 47.8, 48.4]),
        ("nyt_senate_polls_2026.csv", 2026, None),
    ],
)
def test_publishers_files_are_read_only_for_the_senate(data, name, cycle, poll):
    with pytest.raises(be.BayeseloError, match="Pass --office senate"):
        be.read_polls(data / "samples" / name)
    table = be.read_polls(data / "samples" / name, office="senate")
    assert table.attrs["cycle"] == cycle
    if poll:
        assert poll in table[["state", "pollster", "dem", "rep"]].to_numpy().tolist()
        assert {"NE", "NE-S"} <= set(table["state"])
    else:
        assert table.attrs["dropped"]["a primary"] == 431
        assert (table["state"] == "NC").sum() == 17  # three more are of candidates who were not nominated


def test_a_nominee_is_found_without_accents():
    table = polls(pollster=["Acme", "Birch"], dem_name=["Inés Peñón", "Ines Penon"], **DAY)
    assert len(senate_2028(table, seats_with("PA", dem="Inés Peñón")).polls) == 2


def test_a_ranked_choice_poll_counts_by_its_last_round():
    first, last = {"Gus Fir D": 47, "Hal Larch R": 40, "Ty Teak R": 6}, {"Gus Fir D": 51, "Hal Larch R": 49}
    table = questions(("PA", first), ("PA", last), ("PA", first))
    table["pollster"] = table["question_id"].map({0: "Acme", 1: "Acme", 2: "Birch"})
    table["ranked_choice_round"], table["ranked_choice_reallocated"] = table["question_id"] % 2 + 1, "TRUE"
    for each in (table, table.drop(columns="question_id")):
        assert kept(senate_2028(each, seats_with("PA", open_field="yes"))) == [["PA", 51, 49], ["PA", 47, 46]]


def test_an_open_field_counts_only_questions_that_have_its_nominees():
    generic = {"Generic Democrat D": 38, "Generic Republican R": 54}
    table = questions(("PA", {"Gus Fir D": 50, "Hal Larch R": 44}), ("PA", generic)).assign(pollster="Acme")
    assert kept(senate_2028(table, seats_with("PA", open_field="yes"))) == [["PA", 50, 44]]


def test_an_open_field_sums_a_partys_columns():
    columns = {"Hal Larch (R)": ["41%", "47%", "–"], "Gus Fir (D)": "45%", "Ty Teak (R)": ["4%", "–", "40%"]}
    table = polls(pollster=["Acme", "Birch", "Cedar"], **DAY, **columns).drop(columns=["dem", "rep"])
    assert kept(senate_2028(table, seats_with("PA", open_field="yes"))) == [["PA", 45, 45], ["PA", 45, 47]]


def test_a_subject_gives_the_cycle_the_state_and_the_stage():
    table = questions(*[("", {"Gus Fir D": 47, "Hal Larch R": 43})] * 3).drop(columns=["state", "party"])
    subjects = dict(enumerate(["2028 Pennsylvania", "2026 Pennsylvania", "2028 Pennsylvania Democratic"]))
    table = table.assign(poll_type="us-senator", subject=table["question_id"].map(subjects))
    race = senate_2028(table.rename(columns={"candidate_name": "choice"}))
    assert (kept(race), race.dropped) == ([["PA", 47, 43]], {"a primary": 2, "a cycle other than 2028": 2})


def test_two_totals_that_the_source_has_wrong_are_corrected():
    races = past_races().set_index(["cycle", "contest"])
    assert (races.at[(2014, "SC-S"), "rep_votes"], races.at[(2016, "NY"), "dem_votes"]) == (757_215, 5_221_949)


def test_valid_utf_8_is_never_taken_for_windows_text(tmp_path):
    name = " ".join(["庇彻涟埠"] * 3)
    seats_with("PA", dem=name).to_csv(tmp_path / "seats.csv", index=False)
    assert senate_2028(seats=tmp_path / "seats.csv").map.candidates["PA"][0] == name
