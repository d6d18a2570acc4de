"""The tables for a graphics desk, against the draws and the polls."""

import numpy as np
import pandas as pd
import pytest

from bayeselo.college.steadying import stratified

COLUMNS = {
    "electoral_votes.csv": "dem_ev,rep_ev,p,p_at_least",
    "ratings.csv": "place,date,gap,gap_lo,gap_hi,share,share_lo,share_hi",
    "poll_average.csv": "place,date,share,polls",
    "pollsters.csv": "pollster,polls,effect,effect_lo,effect_hi",
    "explanations.csv": "contest,name,polls,poll_average,share_prior,share_polls_alone,share_with_fundamentals,share,"
    "p_dem_polls_alone,p_dem_with_fundamentals,p_dem",
}


@pytest.mark.parametrize("name", COLUMNS)
def test_columns_are_stable(saved, name):
    assert (saved / name).read_text(encoding="utf-8").startswith(COLUMNS[name])


def test_the_distribution_is_that_of_the_draws(saved, forecast):
    table, votes = pd.read_csv(saved / "electoral_votes.csv").set_index("dem_ev"), forecast.draws["dem_ev"].to_numpy()
    assert list(table.index) == list(range(539))
    assert table.loc[[270, 323], "p_at_least"].tolist() == pytest.approx([(votes >= 270).mean(), (votes >= 323).mean()])
    assert table["p"] @ table["rep_ev"] == pytest.approx(538 - votes.mean())


def test_paths_in_shares_are_the_paths_in_elo(saved):
    table = pd.read_csv(saved / "ratings.csv")
    assert table["share_lo"].to_numpy() == pytest.approx(1 / (1 + 10 ** (-table["gap_lo"].to_numpy() / 400)), abs=1e-6)


def test_an_explanation_has_the_last_four_weeks_plain_mean(saved, race, forecast):
    ohio = race.polls[race.polls["state"] == "OH"]
    recent = ohio[ohio["end_date"] > ohio["end_date"].max() - pd.Timedelta(days=28)]
    row = pd.read_csv(saved / "explanations.csv").set_index("contest").loc["OH"]
    assert row["poll_average"] == pytest.approx((recent["dem"] / (recent["dem"] + recent["rep"])).mean())
    assert [row["polls"], row["p_dem"]] == pytest.approx([len(ohio), forecast.contests.at["OH", "p_dem"]])


def test_pollster_effects_have_the_sign_of_well_known_leans(saved):
    table = pd.read_csv(saved / "pollsters.csv").set_index("pollster")
    assert table.at["USC Dornsife/LA Times", "effect_hi"] < 0 < table.at["SurveyMonkey", "effect"]


def test_steadying_the_headline_keeps_the_shares(forecast):
    rng, mixture = np.random.default_rng(0), forecast.parts.mixture
    resampled = [forecast.shares[rng.integers(0, len(forecast.shares), 4000)] for _ in range(5)]
    steadied = [stratified(shares, np.arange(4000) % 2 == 0, mixture) for shares in resampled]
    wins = [
        [((each[:, :-1] > 0.5) @ forecast.map.seat_counts > 269).mean() for each in sets]
        for sets in (resampled, steadied)
    ]
    assert np.ptp(wins[1]) < np.ptp(wins[0]) / 3
    assert np.std(steadied, axis=(0, 1)) == pytest.approx(np.std(resampled, axis=(0, 1)), rel=0.02)
