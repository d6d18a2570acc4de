"""Several match-ups, a change of nominee, and firms that are left out."""

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, command, forty_polls, polls

import bayeselo as be
from bayeselo.data.averages import plain_averages
from bayeselo.data.polls import read_rows
from bayeselo.evaluate.candidate_spread import candidate_scales
from bayeselo.scale import ELO_PER_POINT, to_share

EFFECTS = {"Ash": 2.0, "Birch": 0.0, "Cedar": -2.0}  # in points of share
DAY = "2028-06-01"
CHANGE = pd.DataFrame({"date": ["2028-01-01", "2028-05-20"], "party": "D", "name": ["Ash", "Cedar"]})


def surveys(effects=EFFECTS, count=30, noise=0.5, seed=0):
    """A row for each candidate. Each survey asks every match-up of one sample."""
    rng, rows = np.random.default_rng(seed), []
    for survey, day in enumerate(pd.date_range(end=DAY, periods=count).astype(str)):
        level = 48 + rng.normal(0, 1.4)
        for at, (name, effect) in enumerate(effects.items()):
            dem = level + 0.96 * (effect + rng.normal(0, noise))
            about = {"pollster": f"firm {survey % 6}", "state": "US", "start_date": day, "end_date": day}
            about |= {"question_id": 100 * survey + at, "sample_size": 1200}
            rows.append(about | {"party": "DEM", "candidate_name": name, "pct": dem})
            rows.append(about | {"party": "REP", "candidate_name": "Oak", "pct": 96 - dem})
    return pd.DataFrame(rows)


def race_of(table=None, as_of=DAY, **options):
    return be.load_race(2028, polls=surveys() if table is None else table, as_of=as_of, **options)


def national(race):
    """The mean and sd of the election-day gap."""
    problem, posterior = at_medians(be.Elo(), race)
    weights, (mean, learnable, hidden) = race.map.weights[-1], posterior.final
    return weights @ (problem.prior_mean + mean), np.sqrt(weights @ (learnable + hidden) @ weights)


@pytest.fixture(scope="module")
def pooled():
    return be.Elo().fit(race_of(dem="any"), pointwise=False).forecast()


@pytest.mark.slow
def test_planted_candidate_effects_are_recovered(pooled, tmp_path):
    table = pooled.matchups.set_index("dem")
    found = 100 * (table["polled_share"] - table.at["Birch", "polled_share"])
    assert found.to_dict() == pytest.approx(EFFECTS, abs=0.3)
    assert table.at["Ash", "p_dem"] > pooled.summary()["p_dem"] > table.at["Cedar", "p_dem"]
    assert pooled.names == ("the Democrat", "Oak")
    pd.testing.assert_frame_equal(be.load_forecast(pooled.save(tmp_path)).matchups, pooled.matchups)
    assert pd.read_csv(tmp_path / "matchups.csv")["polls"].tolist() == [30] * 3


def test_the_spread_of_candidates_is_learned():
    rng = np.random.default_rng(1)
    effects = {f"Name{chr(97 + at)}": effect for at, effect in enumerate(rng.normal(0, 2, 20))}
    found = candidate_scales(read_rows(surveys(effects, 12, noise=0.8), 2028, dem="any", rep="any"))
    assert found["candidate_sd"] / ELO_PER_POINT == pytest.approx(np.std(list(effects.values()), ddof=1), rel=0.1)
    assert found["matchup_noise_sd"] / ELO_PER_POINT == pytest.approx(0.8, rel=0.15)


def test_a_surveys_matchups_are_one_sample():
    table = surveys(dict.fromkeys(["Ash", "Birch", "Cedar", "Damson", "Elder"], 0.0), 3)
    every, alone = race_of(table, dem="any", nominees=CHANGE[:1]), race_of(table, dem="Ash")
    assert (len(every.polls), len(every.matchups)) == (3, 15)
    assert national(every) == pytest.approx(national(alone), rel=1e-3)


def test_an_unknown_nominee_is_less_certain_than_a_known_one():
    assert national(race_of(dem=["Ash", "Cedar"]))[1] > national(race_of(dem="Ash"))[1]


def test_without_the_options_matchups_stay_apart():
    assert race_of(dem="Ash").polls["dem"].mean() == pytest.approx(48 + 0.96 * 2, abs=0.6)
    assert "dem_name" not in race_of(dem="Ash").polls
    with pytest.raises(be.BayeseloError, match="--dem"):
        race_of()
    with pytest.raises(be.BayeseloError, match="No poll asks about Elm"):
        race_of(dem=["Ash", "Elm"])


def test_each_day_has_its_own_nominee_and_sees_no_later_one():
    race = race_of(nominees=CHANGE)
    before, plain = race.on("2028-05-19"), race_of(as_of="2028-05-19", dem="Ash")
    assert (before.names[0], race.on("2028-05-20").names[0]) == ("Ash", "Cedar")
    pd.testing.assert_frame_equal(before.polls, plain.polls)
    assert "Cedar" not in str(before.inputs.settings)


def test_a_new_nominee_keeps_the_map_and_starts_uncertain():
    old = forty_polls().assign(start_date="2028-05-01", end_date="2028-05-01", pollster=[f"f{at}" for at in range(40)])
    old.loc[old["state"] == "GA", ["dem", "rep"]] = 53, 41
    old = old.rename(columns={"dem": "Ash", "rep": "Oak"})
    race = race_of(old, nominees=CHANGE, rep="Oak")
    assert "No poll asks about Cedar yet" in race.cautions[0]
    assert national(race)[1] > 1.05 * national(race_of(old, dem="Ash", rep="Oak"))[1]

    def georgia(race):
        problem, posterior = at_medians(be.Elo(), race)
        gaps = pd.Series(problem.prior_mean + posterior.final.mean, race.map.units)
        return to_share(gaps["GA"]) - to_share(gaps["PA"])

    assert georgia(race) > georgia(race_of([])) + 0.015


@pytest.mark.parametrize(
    "text",
    [
        "date,party,name\n2028-01-01,D,Ash\n2028-05-20,D,Cedar\n",
        "Our nominees\n\nName;Party;Date\ncedar;Democratic;20 May 2028\n\nASH;dem;1 Jan 2028\n",
    ],
)
def test_a_file_of_nominees_as_people_type_it(tmp_path, text):
    (tmp_path / "nominees.csv").write_text(text)
    race = race_of(nominees=tmp_path / "nominees.csv")
    assert race.names[0].title() == "Cedar"
    assert race.polls["dem"].tolist() == race_of(nominees=CHANGE).polls["dem"].tolist()
    assert "nominees: nominees.csv" in race.inputs.hashes


@pytest.mark.parametrize(
    "change, message",
    [({"party": "Green"}, "not D or R"), ({"date": "2028-01-01"}, "second nominee"), ({"name": " "}, "not a name")],
)
def test_a_bad_file_of_nominees_is_refused(change, message):
    with pytest.raises(be.BayeseloError, match=message):
        race_of(nominees=CHANGE.assign(**change))


def test_an_excluded_firm_goes_with_its_partnerships_and_is_recorded():
    table = polls(pollster=["Alder College", "Daily Elm/Alder College", "Birch"], state=["PA", "OH", "PA"])
    race = be.load_race(2016, polls=table, exclude="alder college")
    assert race.polls["pollster"].tolist() == ["Birch"]
    assert race.dropped == {"a firm that is excluded": 2}
    assert race.inputs.settings["exclude"] == ["alder college"]
    with pytest.raises(be.BayeseloError, match="nearest names are: Birch"):
        be.load_race(2016, polls=table, exclude="Brich")


@pytest.mark.slow
@pytest.mark.needs("polls/2024_538_president_polls_asof_1029.parquet")
def test_2024_changes_nominee_on_22_july(data):
    race = be.load_race(2024, polls=data / "polls/2024_538_president_polls_asof_1029.parquet", as_of="2024-07-22")
    biden = race.on("2024-07-21")
    assert (biden.names[0], race.names[0]) == ("Joe Biden", "Kamala Harris")
    assert [each.known_figures["incumbent_running"] for each in (biden, race)] == [1, 0]
    assert race.polls["other_matchup"].sum() > 1000
    weights = race.map.weights[-1]
    before, after = (weights @ at_medians(be.Elo(), each)[1].now_moments.covariance @ weights for each in (biden, race))
    assert after > 4 * before  # the variance of what polls of the nominee would show that day


@pytest.mark.slow
def test_one_wild_matchup_does_not_make_a_candidate(tmp_path):
    table = surveys()
    table.loc[table.index[-2], "pct"] /= 10
    table.to_csv(tmp_path / "polls.csv", index=False)
    options = ["--cycle", 2028, "--as-of", DAY, "--dem", "Ash", "--dem", "Cedar", "--exclude", "firm 1"]
    done = command("forecast", "--polls", tmp_path / "polls.csv", *options, "--out", tmp_path / "out")
    assert "Cedar v Oak" in done.stdout, done.stderr
    shares = pd.read_csv(tmp_path / "out/matchups.csv").set_index("dem")["polled_share"]
    assert 100 * (shares["Ash"] - shares["Cedar"]) == pytest.approx(4, abs=0.4)


@pytest.mark.slow
def test_both_samplers_agree_on_pooled_matchups(pooled):
    nuts = be.Elo().fit(race_of(dem="any"), sampler="nuts", pointwise=False).forecast()
    assert nuts.summary()["national_share"] == pytest.approx(pooled.summary()["national_share"], abs=0.0025)
    ours, theirs = (each.parts.fit["posterior"]["candidate_effect"] for each in (pooled, nuts))
    assert theirs.mean(["chain", "draw"]).values == pytest.approx(ours.mean(["chain", "draw"]).values, abs=1.5)


@pytest.mark.parametrize(
    ("name", "party", "options", "message"),
    [
        ("Birche", "D", {}, "Did you mean Birch"),
        ("Birche", "D", {"dem": "any"}, "Did you mean Birch"),
        ("Yew", "D", {}, "No poll has Yew as the Democrat"),
        ("Ash", "Rep.", {"dem": "any"}, "Ash is the Republican in the nominees, but the Democrat"),
    ],
)
def test_a_nominee_who_is_a_slip_is_refused(name, party, options, message):
    table = surveys(count=2).pivot(index=["question_id", "pollster", "state", "end_date"], columns="party")
    table = pd.concat([table["pct"], table["candidate_name"].add_suffix("_name")], axis=1).reset_index()
    with pytest.raises(be.BayeseloError, match=message):
        race_of(table, nominees=pd.DataFrame({"date": ["2028-01-01"], "party": party, "name": name}), **options)


@pytest.mark.parametrize("typed", ["Van Ash", "van-ash", "Ada Van Ash", "Ash"])
@pytest.mark.parametrize("listed", ["Ada Van Ash", "Van Ash"])
def test_a_surname_can_have_two_words(typed, listed):
    table = surveys({listed: 2.0, "Birch": 0.0}, 3)
    expected = table.loc[table["candidate_name"] == listed, "pct"]
    assert race_of(table, dem=typed).polls["dem"].tolist() == pytest.approx(expected.tolist(), abs=1e-3)


@pytest.mark.parametrize("both", ["Ash,Birch", "Ash, Birch", "Ash and Birch", "Ada Ash/Birch"])
def test_two_names_in_one_are_refused(both):
    table = forty_polls()[:1].rename(columns={"dem": "Ada Ash", "rep": "Oak"}).assign(Birch=40, **{"Ada Yew": 41})
    with pytest.raises(be.BayeseloError, match="more than one candidate"):
        be.read_polls(table, 2028, dem=both, rep="Oak")
    assert len(be.read_polls(table, 2028, dem="Ash, Ada", rep="Oak")) == 1


def test_the_plain_average_is_of_every_matchup_that_could_happen():
    table = surveys(count=5)
    average = plain_averages(race_of(table, dem="any").polls).iloc[-1]
    assert average["polls"] == 5
    assert average["share"] == pytest.approx(table.loc[table["party"] == "DEM", "pct"].mean() / 96)
