"""The packaged Senate races of every cycle, and the polls of 2026 as 2028 sees them."""

import pandas as pd
import pytest
from helpers import polls

import bayeselo as be
from bayeselo.data.final_polls import load_final_polls
from bayeselo.data.reading import EARLIER_GENERIC_BALLOT
from bayeselo.data.seats import SENATE_CYCLES, past_races, states_up
from bayeselo.data.seats_file import seats_for
from bayeselo.evaluate.outcomes import outcome_of

# The Senate's party division after each election, with independents in their caucus.
DEM_SEATS_AFTER = dict(zip(range(2006, 2027, 2), [51, 59, 53, 55, 46, 48, 47, 50, 51, 47, 56], strict=True))
OLD_POLL = polls(state="US", start_date="2026-10-01", end_date="2026-10-02")
NEW_POLL = polls(state="US", start_date="2027-01-02", end_date="2027-01-03")


def load_2028(table=None):
    return be.load_race(2028, office="senate", polls=table, as_of="2027-01-09")


@pytest.mark.parametrize("cycle", SENATE_CYCLES)
def test_every_cycle_has_a_hundred_seats(cycle):
    seats = seats_for(cycle, None)
    assert len(seats.races) + sum(seats.held) == 100
    assert set(states_up(cycle)) <= set(seats.races.index)
    if cycle in DEM_SEATS_AFTER:
        dem_wins = past_races().query("cycle == @cycle and winner == 'D'")
        assert seats.held[0] + len(dem_wins) == DEM_SEATS_AFTER[cycle]


def test_the_seats_of_2028_are_those_that_the_last_elections_gave():
    race = load_2028()
    last_winners = past_races().query("seat_class == 3").assign(state=lambda races: races["contest"].str[:2])
    last_winners = last_winners.groupby("state")["winner"].last()
    assert race.seats.races["incumbent"].to_dict() == last_winners.to_dict()
    assert race.seats.held[0] + (last_winners == "D").sum() == DEM_SEATS_AFTER[2026]
    assert "uncertified" in " ".join(race.notes)


@pytest.mark.parametrize("columns", [{}, {"cycle": 2026}])
def test_the_generic_ballot_of_2026_is_dropped_and_counted(columns):
    old_poll = OLD_POLL.assign(**columns)
    alone = load_2028(old_poll)
    assert (len(alone.polls), alone.dropped) == (0, {EARLIER_GENERIC_BALLOT: 1})
    assert f"is used ({EARLIER_GENERIC_BALLOT}: 1)" in alone.cautions[0]
    for table in (pd.concat([old_poll, NEW_POLL]), [old_poll, NEW_POLL]):
        race = load_2028(table)
        assert (len(race.polls), race.dropped) == (1, {EARLIER_GENERIC_BALLOT: 1})


def test_a_file_of_only_the_races_of_2026_is_still_refused():
    with pytest.raises(be.BayeseloError, match="ended before the 2026 election"):
        load_2028(OLD_POLL.assign(state="OH"))


@pytest.mark.needs("2026/", "reference/published_senate_forecasts_2026.csv")
def test_2026_is_scored_on_the_published_races_and_results(data):
    published = pd.read_csv(data / "reference/published_senate_forecasts_2026.csv")
    expected_shares = published.groupby("contest")["actual_dem_2p"].first() / 100
    race = be.load_race(2026, office="senate")
    outcome = outcome_of(race)
    assert outcome.shares.rename(lambda contest: contest[:2]).to_dict() == pytest.approx(
        expected_shares.to_dict(), abs=0.003
    )
    assert outcome.dem_won
    assert "uncertified" in " ".join(race.notes)
    assert len(load_2028(data / "2026/nyt_house_and_generic_polls_asof_1103.csv").polls) == 0


@pytest.mark.slow
@pytest.mark.needs("polls/", "senate/", "house/", "governor/", "2026/", "samples/")
def test_every_even_year_has_final_polls_of_each_office():
    final_polls = load_final_polls()
    poll_counts = pd.crosstab(final_polls["cycle"], final_polls["office"])
    assert list(poll_counts.index) == list(range(1998, 2027, 2))
    assert (poll_counts >= 30).sum().to_dict() == {"governor": 14, "house": 15, "senate": 15}
    shares = final_polls["dem"] / (final_polls["dem"] + final_polls["rep"])
    assert (shares - final_polls["result"]).abs().groupby(final_polls["cycle"]).median().max() < 0.04
