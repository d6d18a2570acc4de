"""What a finished cycle's polls said, some days before the election, set against its result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bayeselo.data.archive import archived_rows, early_rows, hypothetical_rows, poll_averages
from bayeselo.data.contests import NATION, PLACES, UNITS
from bayeselo.data.electoral_college import electoral_college, state_graph
from bayeselo.data.final_polls import load_final_polls
from bayeselo.data.history import CYCLES, History, election_day, packaged_history
from bayeselo.data.polls import PollRows
from bayeselo.data.presidential import PresidentialRace
from bayeselo.data.reading import PRESIDENT
from bayeselo.data.seats import Seats, races_of
from bayeselo.data.senate import SenateRace, presidential_cycle
from bayeselo.data.senate_archive import archived_senate_rows
from bayeselo.data.senate_history import SenateHistory, packaged_senate_history
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.posterior import condition_at
from bayeselo.gaussian.terms import Field
from bayeselo.models.presets import MRF
from bayeselo.scale import ELO_PER_POINT, linearise, observed_gap, to_gap

FIRST_CYCLE = 1976  # with results and polls by state
# Scales that one cycle's polls reveal start from these round numbers, in points of share.
STARTING_POINTS = {
    "national_step_sd": 0.5,
    "contest_step_sd": 0.25,
    "pollster_sd": 1,
    "pollster_state_sd": 0.5,
    "panel_state_sd": 1,
    "panel_slope_sd": 1,
    "mode_sd": 0.5,
    "population_sd": 0.5,
    "partisan_sd": 1,
    "poll_noise_sd": 0.5,
    "candidate_sd": 2,
    "candidate_state_sd": 1,
    "matchup_noise_sd": 1,
    "seat_step_sd": 0.5,
}
SPREAD = 0.5  # of the log of each of those scales
VAGUE = 60.0  # Elo
SILENT = dict.fromkeys(["demographic_error_sd", "national_error_sd", "contest_error_sd"], 0.0)
SILENT |= dict.fromkeys(["error_mixing", "lean_mixing"], 0.5)
SILENT_IN_SENATE = {"seat_lean_sd": VAGUE, "seat_error_sd": 0.0, "senate_error_sd": 0.0}
AVERAGES = "averages"
AVERAGE_RESPONDENTS, LAST_DAYS = 1000, 14


@dataclass(frozen=True)
class Archive:
    """All that calibration reads."""

    history: History = field(default_factory=packaged_history)
    rows: Callable[[int], PollRows] = archived_rows
    averages: Callable[[], pd.DataFrame] = poll_averages
    early_rows: Callable[[int], PollRows] = early_rows
    hypothetical_rows: Callable[[int], PollRows | None] = hypothetical_rows
    senate: SenateHistory = field(default_factory=packaged_senate_history)
    senate_rows: Callable[[int, Seats], PollRows] = archived_senate_rows
    final_polls: Callable[[], pd.DataFrame] = load_final_polls

    def build_senate_race(self, cycle: int, calibration: pd.Series, days_left: int = 1) -> SenateRace:
        """Return the race of a past `cycle`. Its held seats are split evenly, so it says nothing of control."""
        presidency = PresidentialRace.on_its_eve(presidential_cycle(cycle), PollRows(), self.history, calibration)
        presidency = presidency.on(election_day(cycle) - pd.Timedelta(days=days_left))
        seats = Seats(races_of(self.senate.races, cycle), (33, 33))
        return SenateRace.beside(presidency, cycle, seats, self.senate_rows(cycle, seats), self.senate)


@dataclass(frozen=True)
class Evidence:
    """What one cycle showed of its polls' error e over the units: observed ~ N(design @ e, identity).

    `scales` are its polls' own, where they showed them. If each race of this `source` has a further error with standard
    deviation σ, the variance of each direction gains (σ · own_loading)².
    """

    cycle: int
    design: Float[Array, "direction unit"]
    observed: Float[Array, " direction"]
    lean: Float[Array, " unit"]
    scales: dict[str, float] = field(default_factory=dict)
    office: str = PRESIDENT
    source: str = PRESIDENT
    own_loading: Float[Array, " direction"] | None = None


def get_last_leans(history: History, cycle: int) -> Float[Array, " unit"]:
    """Return the leans at the presidential election before `cycle`; for the first on record, its own."""
    return history.leans.loc[max(presidential_cycle(cycle) - 4, history.leans.index[0]), UNITS].to_numpy()


def get_place_weights(history: History, cycle: int) -> Float[Array, "place unit"]:
    """Return the weights of the PLACES on the units, by turnout at the last presidential election up to `cycle`."""
    turnout = history.known_on(election_day(cycle), cycle // 4 * 4 + 4).turnout
    return replace(electoral_college(CYCLES[0], history), turnout=dict(zip(UNITS, turnout, strict=True))).weights


def field_covariance(scale: float, mixing: float) -> Float[Array, "unit unit"]:
    root = Field("field", state_graph(), "scale", "mixing").root({"scale": scale, "mixing": mixing})
    return root @ root.T


def evidence_of(cycle: int, archive: Archive, days_left: int = 1) -> Evidence:
    if cycle not in CYCLES:
        return _from_averages(cycle, archive, days_left)
    return _from_polls(
        cycle, archive.history, (archive.rows if days_left == 1 else archive.early_rows)(cycle), days_left
    )


def _result(history: History, cycle: int) -> Float[Array, " unit"]:
    return (history.leans.loc[cycle, UNITS] + to_gap(history.shares.at[cycle, NATION])).to_numpy()


def vague_calibration() -> pd.Series:
    """With no polling error, and so wide that a past cycle's polls speak for themselves."""
    start = {name: points * ELO_PER_POINT for name, points in STARTING_POINTS.items()}
    start |= {f"{name}.spread": SPREAD for name in STARTING_POINTS}
    return pd.Series(start | SILENT | {"lean_sd": VAGUE, "demographic_lean_sd": 0, "step_mixing": 0.5})


def _from_polls(cycle: int, history: History, rows: PollRows, days_left: int) -> Evidence:
    """Fit the polls with the `vague_calibration`, and set what they said against the result's gaps."""
    race = PresidentialRace.on_its_eve(cycle, rows, history, vague_calibration())
    race = race.on(race.election_day - pd.Timedelta(days=days_left))
    result = _result(history, cycle)
    problem, peak = MRF(priors=SILENT).problem(race).matched(1)
    given = condition_at(problem.design, peak.centre)

    # Dividing the posterior by the prior leaves the polls' own likelihood.
    mean, covariance = given.now_moments
    precision = np.linalg.inv(covariance)
    information = precision - given.now.precision
    weighted_error = precision @ mean - information @ (result - problem.prior_mean)
    values, vectors = np.linalg.eigh(information)
    roots, seen = np.sqrt(values[values > 1e-7]), vectors[:, values > 1e-7]
    scales = {name: float(given.values[name]) for name in problem.system.free}
    return Evidence(cycle, (seen * roots).T, weighted_error @ seen / roots, get_last_leans(history, cycle), scales)


def estimate_seat_step(cycle: int, archive: Archive) -> float:
    """Return `seat_step_sd` at its posterior mode, from the Senate polls of a past `cycle`."""
    race = archive.build_senate_race(cycle, vague_calibration())
    problem, peak = MRF(priors=SILENT | SILENT_IN_SENATE).problem(race).matched(1)
    return float(condition_at(problem.design, peak.centre).values["seat_step_sd"])


def _from_averages(cycle: int, archive: Archive, days_left: int) -> Evidence:
    """Each place's last average counts as one poll."""
    history, averages = archive.history, archive.averages().query("cycle == @cycle and days_left > 0")
    gap, variance = observed_gap(
        *(AVERAGE_RESPONDENTS / 100 * side for side in (averages["dem"], averages["dem"] + averages["rep"]))
    )
    averages = averages.assign(gap=gap, sd=np.sqrt(variance)).sort_values("days_left")
    oldest = max(LAST_DAYS, 1.25 * days_left)
    last = averages[averages["days_left"].between(days_left, oldest)].drop_duplicates("state")
    result, slopes = linearise(get_place_weights(history, cycle), _result(history, cycle))
    polled, sd = pd.Index(PLACES).get_indexer(last["state"]), last["sd"].to_numpy()
    observed = (last["gap"].to_numpy() - result[polled]) / sd
    lean = get_last_leans(history, cycle)
    return Evidence(cycle, slopes[polled] / sd[:, None], observed, lean, source=AVERAGES, own_loading=1 / sd)
