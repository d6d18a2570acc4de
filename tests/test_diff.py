"""Why a forecast changed: planted causes, against the forecasts themselves."""

import numpy as np
import pandas as pd
import pytest
from helpers import at_medians, command, forty_polls, polls

import bayeselo as be
from bayeselo.campaign.apportioning import scaled_to
from bayeselo.campaign.steps import CORRECTED, NEW, NOISE, SETTINGS, TIME, steps_between
from bayeselo.college.offices import offices_of
from bayeselo.college.tally import dem_wins
from bayeselo.data.recipes import Recipe
from bayeselo.models.explanations import poll_table
from bayeselo.models.presets import from_preset

DAY, NEXT_DAY = "2028-11-02", "2028-11-03"
PLANTED = polls(pollster="Planted", start_date=DAY, end_date=DAY, sample_size=3000, dem=50.0, rep=44.0)


def race_of(table=None, as_of=DAY, **options):
    return be.load_race(2028, polls=forty_polls() if table is None else table, as_of=as_of, **options)


def forecast_of(table=None, as_of=DAY, model=None, seed=0, **options):
    return (model or be.Elo()).fit(race_of(table, as_of, **options), seed=seed, pointwise=False).forecast()


def by_cause(changes):
    return changes.table.set_index("cause")["change"]


def moved(old, new):
    return new.summary()["p_dem"] - old.summary()["p_dem"]


@pytest.fixture(scope="module")
def base():
    return forecast_of()


@pytest.mark.slow
def test_one_planted_poll_gets_the_change(base, tmp_path):
    new = forecast_of(pd.concat([forty_polls(), PLANTED]))
    changes = be.diff(base, new)
    found = by_cause(changes)
    assert moved(base, new) > 0.03
    assert found.sum() == pytest.approx(moved(base, new))
    assert found[NEW] == pytest.approx(moved(base, new), abs=0.006)
    assert (found[[TIME, SETTINGS, CORRECTED]] == 0).all()
    assert changes.polls[["pollster", "change"]].to_numpy().tolist() == [["Planted", pytest.approx(found[NEW])]]
    assert "the poll that mattered most was Planted (PA, to 2 Nov 2028)" in changes.sentences[1]

    contests = pd.read_csv(changes.save(tmp_path) / "contest_changes.csv")
    sums = contests.groupby("contest")[["change", "share_change"]].sum().loc[base.contests.index]
    assert sums.to_numpy() == pytest.approx(
        (new.contests[["p_dem", "share"]] - base.contests[["p_dem", "share"]]).to_numpy()
    )
    assert contests[contests["cause"] == NEW].set_index("contest")["share_change"].idxmax() == "PA"
    assert by_cause(be.diff(new, base))[CORRECTED] == pytest.approx(-found[NEW], abs=0.003)


@pytest.mark.slow
def test_a_forecast_does_not_differ_from_itself(base):
    changes = be.diff(base, base)
    assert by_cause(changes).to_dict() == dict.fromkeys([TIME, SETTINGS, CORRECTED, NEW, NOISE], 0)
    assert "stayed at" in changes.sentences[0]
    assert "Nothing moved it" in repr(changes)


def test_without_inputs_there_is_only_the_total(forecast, race):
    classic = be.Classic().fit(race).forecast()
    changes = be.diff(classic, forecast)
    assert by_cause(changes).to_dict() == {"total": pytest.approx(moved(classic, forecast))}
    assert "Only the total" in repr(changes)


def test_other_elections_and_folders_are_refused(forecast, tmp_path):
    base = forecast_of(model=be.Classic())
    with pytest.raises(be.BayeseloError, match="different elections"):
        be.diff(base, forecast)
    with pytest.raises(be.BayeseloError, match="no saved forecast"):
        be.diff(base, tmp_path)
    (tmp_path / "summary.json").write_text("[]")
    with pytest.raises(be.BayeseloError, match="damaged"):
        be.diff(tmp_path, base)


def changed_rows(old, new):
    steps = steps_between(*(Recipe.of(race, be.Elo().preset) for race in (old, new)))
    return {step.cause: None if step.rows is None else len(step.rows) for step in steps if step.recipe}


@pytest.mark.parametrize(
    "column, value", [("dem", 40), ("sample_size", 500), ("state", "OH"), ("pollster", "Elm"), ("end_date", DAY)]
)
def test_a_mended_cell_is_a_correction_and_not_a_new_poll(column, value):
    table = forty_polls()
    table.loc[39, column] = value
    assert changed_rows(race_of(), race_of(table)) == {CORRECTED: 2}


def test_each_kind_of_change_has_its_step():
    assert changed_rows(race_of(), race_of(forty_polls()[::-1])) == {}
    assert changed_rows(race_of(), race_of(as_of=NEXT_DAY)) == {TIME: None}
    assert changed_rows(race_of(), race_of(forty_polls()[1:])) == {CORRECTED: 1}
    assert changed_rows(race_of(), race_of(exclude="firm 3")) == {SETTINGS: None}
    assert changed_rows(race_of(exclude="firm 3"), race_of()) == {SETTINGS: None}
    assert changed_rows(race_of(), race_of(figures={"approval": -10})) == {SETTINGS: None}
    assert changed_rows(race_of(as_of="2028-10-30"), race_of()) == {TIME: None, NEW: 2}


@pytest.mark.parametrize(
    "options", [{}, {"figures": {"approval": -12, "dem_home": "PA"}, "predictors": {"x": {"PA": 1, "OH": 0}}}]
)
def test_a_saved_recipe_poses_the_same_problem(options):
    race, model = race_of(**options), be.MRF({"pollster_sd": be.Prior.around(9)}, correction=0.5)
    again = Recipe.from_bytes(Recipe.of(race, model.preset).to_bytes())
    first, second = model.problem(race), from_preset(again.preset).problem(again.race())
    assert second.prior_mean == pytest.approx(first.prior_mean)
    assert second.system.value == pytest.approx(first.system.value)
    assert second.medians == pytest.approx(first.medians)


@pytest.mark.slow
def test_several_causes_at_once_match_the_forecasts_in_between(base):
    mended, scenario = forty_polls(), {"as_of": NEXT_DAY, "model": be.Elo(correction=0)}
    mended.loc[33, "dem"] = 40
    between = [
        base,
        forecast_of(as_of=NEXT_DAY),
        forecast_of(**scenario),
        forecast_of(mended, **scenario),
        forecast_of(pd.concat([mended, PLANTED]), **scenario),
    ]
    changes = be.diff(base, between[-1])
    expected = np.diff([each.summary()["p_dem"] for each in between])
    assert np.abs(expected[1:]).min() > 0.015
    assert by_cause(changes).to_numpy() == pytest.approx([*expected, 0], abs=0.008)
    assert changes.settings == ("the correction for polling error (from 1 to 0)",)
    assert by_cause(be.diff(between[-1], base)).to_numpy() == pytest.approx(-by_cause(changes).to_numpy())


@pytest.mark.slow
def test_with_no_news_noise_is_under_half_a_point_a_day():
    table = forty_polls()[:20]
    days = [forecast_of(table, day, be.MRF()) for day in ("2028-10-13", "2028-10-14", "2028-10-15", "2028-10-16")]
    for old, new in zip(days, days[1:], strict=False):
        assert abs(by_cause(be.diff(old, new))[NOISE]) < 0.005


@pytest.mark.slow
def test_a_model_of_ones_own_must_be_passed(tmp_path):
    model = be.Elo({"shift_sd": 3}, [lambda race: be.Effect.of_groups("shift", race.polls["end_date"].dt.day_of_week)])
    old, new = (forecast_of(table, model=model) for table in (None, pd.concat([forty_polls(), PLANTED])))
    assert list(by_cause(be.diff(old, new)).index) == ["total"]
    assert by_cause(be.diff(old, new, model))[NEW] == pytest.approx(moved(old, new), abs=0.008)


@pytest.mark.slow
def test_the_command_with_no_polls_and_then_a_wild_one(tmp_path):
    wild = PLANTED.assign(pollster="=cmd()", dem=4.7)
    old, new = forecast_of([]).save(tmp_path / "old"), forecast_of(wild).save(tmp_path / "new")
    done = command("diff", old, new, "--out", tmp_path / "why")
    assert done.returncode == 0, done.stderr
    assert "in this order" in done.stdout
    table = pd.read_csv(tmp_path / "why/changes.csv")
    assert table["change"].sum() == pytest.approx(moved(be.load_forecast(old), be.load_forecast(new)))
    assert pd.read_csv(tmp_path / "why/poll_changes.csv")["pollster"].tolist() == ["'=cmd()"]


@pytest.mark.parametrize("total", [-0.3, 0.0, 0.002, 0.3])
def test_polls_keep_their_direction_and_add_up(total):
    moves = np.array([0.02, 0.01, 0.0, -0.002])
    scaled = scaled_to(moves, total)
    assert scaled.sum() == pytest.approx(total)
    assert (np.sign(scaled) == np.sign(moves)).all()
    assert scaled[0] == pytest.approx(2 * scaled[1])


@pytest.mark.slow
def test_polls_without_a_firm_are_told_apart(base):
    unnamed = pd.concat([PLANTED.assign(dem=52.0, rep=44.0), PLANTED.assign(dem=44.0, rep=52.0)]).assign(pollster="")
    found = be.diff(base, forecast_of(pd.concat([forty_polls(), unnamed]))).polls.sort_values("dem")
    assert np.sign(found["change"]).tolist() == [-1, 1]


@pytest.mark.slow
def test_a_survey_is_named_whichever_of_its_matchups_is_corrected():
    table = pd.concat([forty_polls().assign(dem_name=name, rep_name="Oak") for name in ("Ash", "Birch")])
    table = table.reset_index(drop=True)
    old = forecast_of(table, dem="any")
    table.loc[len(table) - 1, "dem"] += 2
    changes = be.diff(old, forecast_of(table, dem="any"))
    assert changes.polls["pollster"].tolist() == [table["pollster"].iloc[-1]]
    assert changes.polls["change"].sum() == pytest.approx(by_cause(changes)[CORRECTED])


def test_what_each_poll_does_to_the_chance_matches_brute_force(small_race):
    problem, posterior = at_medians(be.MRF(), small_race)
    mean, learnable, hidden = posterior.final
    draws = np.random.default_rng(0).multivariate_normal(mean, learnable + hidden, 200_000)
    moves = (posterior.gains * (problem.system.value - posterior.leave_one_out.mean)).T
    largest = np.argsort(-np.abs(moves).sum(axis=1))[:5]

    def chance(shift):
        return dem_wins(problem.shares(draws + shift), small_race.map).mean()

    found = poll_table(problem, posterior, draws, *offices_of(small_race.map))["moved_p_dem"].to_numpy()[largest]
    assert found == pytest.approx([chance(move / 2) - chance(-move / 2) for move in moves[largest]], abs=1e-3)
