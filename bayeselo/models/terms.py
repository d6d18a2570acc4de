"""The prior means and the terms that the presets are made of: `be.terms`. Each is a function of a race.

Where a term takes a `graph`, True is the race's map's, and False makes the units independent. A Senate seat
shares every term on the states with its state.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.data.history import unit_demographics
from bayeselo.data.joint_race import presidency_of, senate_of
from bayeselo.data.race import Race
from bayeselo.data.senate import SenateRace
from bayeselo.electoral_map import Edge
from bayeselo.gaussian.terms import Effect, Field, Level, Readings, Walk
from bayeselo.models import nation, regressions, seat_prior
from bayeselo.models.knots import knots
from bayeselo.models.seat_terms import (  # noqa: F401  (they are part of be.terms)
    seat_error,
    seat_lean,
    seat_regression,
    seat_walk,
    senate_error,
    senate_lean,
)

type GraphChoice = bool | list[Edge]

WEEKS_A_YEAR, NEGLIGIBLE = 365.25 / 7, 0.02
PANEL_CONTESTS = 25  # a firm with polls in this many contests is taken to slice one national panel


class PriorMean(NamedTuple):
    """Election-day gaps by unit; and, if it is known, how far the nation usually falls from them."""

    gaps: ArrayLike
    national_sd: float | None = None


def last_election(race: Race) -> PriorMean:
    """The last result, again. A Senate seat has the prior of `seat_prior`, about that mood."""
    presidency = presidency_of(race)
    history = presidency.history
    return _prior_mean(race, *nation.national_repeat(history, presidency.cycle), history.leans.iloc[-1])


def fundamentals(race: Race) -> PriorMean:
    """The nation from its last result, approval, growth and incumbency; each lean from its last two and home states."""
    history, cycle = presidency_of(race).history, presidency_of(race).cycle
    change = regressions.lean_features(history, cycle) @ regressions.lean_regression(history, cycle).coefficients
    return _prior_mean(race, *nation.national_prior(history, cycle), history.leans.iloc[-1] + change)


def _prior_mean(race: Race, mood: float, national_sd: float, leans: pd.Series) -> PriorMean:
    """`leans` are the presidential contests'."""
    if (senate := senate_of(race)) is None:
        return PriorMean(mood + leans[race.map.units], national_sd)
    if senate.is_midterm:
        mood, national_sd = seat_prior.compute_midterm_prior(senate)
    seats = seat_prior.seat_gaps(senate, mood)
    gaps = [*seats, mood] if senate is race else [*(mood + leans[race.states.units]), *seats]
    return PriorMean(pd.Series(gaps, race.map.units), national_sd)


def national(race: Race) -> Level:
    """The nation's surprise on election day."""
    return Level("national", np.ones(len(race.map.units)))


def lean(race: Race, graph: GraphChoice = True) -> Field:
    """Each unit's own surprise."""
    return _field(race, graph, "lean", "lean_mixing")


def new_district(race: Race) -> Level:
    """A district with no earlier result may differ widely from its state, while the state's mean stays put."""
    votes, units = presidency_of(race).history.votes, np.array(race.states.units)
    columns = {
        district: (units == district) - np.isin(units, districts) / len(districts)
        for districts in race.states.parts.values()
        for district in districts
        if votes[district].isna().all()
    }
    return Level("new_district", _from_states(race, pd.DataFrame(columns, units)), "district_sd")


def predictors(race: Race) -> Level:
    """The user's own predictors of the election-day gaps."""
    return Level("predictors", _from_states(race, race.predictors), "predictor_sd")


def national_walk(race: Race, weekly: bool = False) -> Walk:
    """The nation's weekly moves. With `weekly` it has a knot in every week, however old."""
    step = Level("national_step", np.ones(len(race.map.units)))
    return Walk("national_walk", step, knots(race, step, weekly))


def contest_walk(race: Race, graph: GraphChoice = True, weekly: bool = False) -> Walk:
    """Each unit's own weekly moves. With the Senate alone, a seat's own walk stands for its state's too."""
    if isinstance(race, SenateRace):
        return Walk("contest_walk", _nothing(race, "contest_step"))
    step = _field(race, graph, "contest_step", "step_mixing")
    return Walk("contest_walk", step, knots(race, step, weekly))


def national_error(race: Race) -> Level:
    """The polling error that all polls share."""
    return Level("national_error", np.ones(len(race.map.units)), error=True)


def contest_error(race: Race, graph: GraphChoice = True) -> Field:
    """The polling error that a unit's polls share."""
    return _field(race, graph, "contest_error", "error_mixing", error=True)


def correction_doubt(race: Race) -> Level:
    """Our doubt about the expected polling error: above all, about how much of the last errors will recur.

    Each direction is split by sign, so that no two contests move against each other.
    """
    columns = {
        f"direction {rank}, {side}": (sign * calibrated(race, f"error_doubt_{rank}")).clip(0)
        for rank in (1, 2, 3)
        for side, sign in (("up", 1), ("down", -1))
    }
    loading = pd.DataFrame({label: column for label, column in columns.items() if column.any()}, race.map.units)
    return Level("correction_doubt", loading, doubt=True)


def national_early(race: Race) -> Level:
    """The further error that all early polls share. It fades as the election nears."""
    return _early(race, "national_early", np.ones((len(race.map.units), 1)), None)


def contest_early(race: Race, graph: GraphChoice = True) -> Level:
    """The further error that a unit's early polls share. Neighbours share it as they share their surprises."""
    field = _field(race, graph, "shape", "mixing")
    root = field.loading @ field.root({"shape_sd": 1.0, "mixing": race.calibration.get("lean_mixing", 0.5)})
    return _early(race, "contest_early", root, [f"pattern {rank}" for rank in range(root.shape[1])])


def lean_regression(race: Race) -> Level:
    """The uncertainty in the coefficients behind `fundamentals`' leans."""
    if isinstance(race, SenateRace):
        return _nothing(race, "lean_regression")
    history = presidency_of(race).history
    features = regressions.lean_features(history, race.cycle).reindex(race.map.units, fill_value=0)
    errors = np.linalg.cholesky(regressions.lean_regression(history, race.cycle).covariance)
    return Level("lean_regression", features.to_numpy() @ errors, "regression_sd", list(features))


def demographic_lean(race: Race) -> Level:
    """Surprises that follow the states' demographics."""
    return Level("demographic_lean", _from_states(race, unit_demographics()))


def demographic_error(race: Race) -> Level:
    """Polling errors that follow the states' demographics."""
    return Level("demographic_error", _from_states(race, unit_demographics()), error=True)


def pollster(race: Race) -> Effect:
    """Each firm's lean."""
    return Effect.of_groups("pollster", race.poll_firms)


def pollster_state(race: Race) -> Effect:
    """Each firm's further lean in one contest. A national panel has a scale of its own."""
    firms = race.poll_firms
    effect = Effect.of_groups("pollster_state", (firms + " in " + race.poll_states).where(firms != "", ""))
    from_panel = _from_panel(race).astype(float) @ effect.design > 0
    scales = pd.Categorical.from_codes(from_panel.astype(int), ["pollster_state_sd", "panel_state_sd"])
    return Effect(effect.name, effect.design, effect.labels, scales)


def panel_slope(race: Race) -> Effect:
    """A panel that is weighted to the nation flattens, or sharpens, the differences between states."""
    firms = Effect.of_groups("panel_slope", race.poll_firms.where(_from_panel(race), ""))
    leans = race.poll_states.map(presidency_of(race).history.leans.iloc[-1]).fillna(0).to_numpy(float)
    return Effect(firms.name, firms.design * regressions.partisanship(leans)[:, None] / 100, firms.labels)


def mode(race: Race) -> Effect:
    """The effect of each polling method."""
    return Effect.of_groups("mode", race.polls["mode"])


def population(race: Race) -> Effect:
    """The effect of polling others than likely voters, who stand for the electorate."""
    return Effect.of_groups("population", race.polls["population"].replace("lv", ""))


def partisan(race: Race) -> Effect:
    """The effect of each party's sponsorship. Earlier cycles are an observation of it, towards the sponsor."""
    effect = Effect.of_groups("partisan", race.polls["partisan"])
    if "sponsor_shift" not in race.calibration or not effect.labels:
        return effect
    signs = np.array([seat_prior.SIGNS.get(label, 0.0) for label in effect.labels])
    precisions = signs**2 / race.calibration["sponsor_shift.sd"] ** 2
    readings = Readings(np.diag(precisions), precisions * signs * race.calibration["sponsor_shift"])
    return Effect(effect.name, effect.design, effect.labels, readings=readings)


def calibrated(race: Race, name: str) -> np.ndarray:
    """A quantity that the race's calibration has for each unit, or zeros."""
    by_state = race.calibration.reindex([f"{name}.{unit}" for unit in race.states.units])
    return race.state_weights @ by_state.fillna(0).to_numpy(float)


def _from_states(race: Race, table: pd.DataFrame) -> pd.DataFrame:
    """A table by the units of `race.states`, with a row for each of the race's own."""
    if race.states is race.map:
        return table
    return pd.DataFrame(race.state_weights @ table.to_numpy(float), race.map.units, table.columns)


def _nothing(race: Race, name: str) -> Level:
    return Level(name, pd.DataFrame(index=race.map.units))


def _early(race: Race, name: str, loading: np.ndarray, labels: list[str] | None) -> Level:
    """Its scale is its size a year before the election. When too little is left to matter, it has no columns."""
    power = race.calibration.get("early_power")
    share = 0 if power is None else (race.weeks_left / WEEKS_A_YEAR) ** power
    if share < NEGLIGIBLE:
        return Level(name, loading[:, :0], error=True)
    return Level(name, share * loading, labels=labels, error=True)


def _field(race: Race, graph: GraphChoice, name: str, mixing: str, error: bool = False) -> Field:
    chosen = race.states.graph if graph is True else race.states.graph_of(graph or [])
    loading = None if race.states is race.map else race.state_weights
    return Field(name, chosen, mixing=mixing if len(chosen.weight) else "", error=error, loading=loading)


def _from_panel(race: Race) -> np.ndarray:
    firms = race.poll_firms
    return ((race.poll_states.groupby(firms).transform("nunique") >= PANEL_CONTESTS) & (firms != "")).to_numpy()
