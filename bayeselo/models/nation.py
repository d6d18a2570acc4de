"""The prior mean of the national gap, and its spread, from how each way of guessing it has done out of sample."""

import numpy as np
import pandas as pd
from scipy import special

from bayeselo.data.approval import find_approval_cautions
from bayeselo.data.history import RELEASED, History
from bayeselo.data.presidential import PresidentialRace
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.models.regressions import recency
from bayeselo.scale import to_gap
from bayeselo.wording import long_date

OUTLIER = 2.5  # growth is held within this many robust standard deviations of earlier elections'
FEWEST_ELECTIONS = 7  # for a regression whose miss counts
MAX_APPROVAL_AGE = pd.Timedelta(days=183)  # beyond it, a forecast has a caution
REGRESSION_WEIGHTS = np.linspace(0, 1, 21)


def national_repeat(history: History, cycle: int) -> tuple[float, float]:
    """The last national gap, and the usual size of a swing."""
    gaps = to_gap(history.national["dem_share"].loc[: cycle - 4])
    swings = gaps.diff().dropna()
    return float(gaps.iloc[-1]), float(np.sqrt(np.average(swings**2, weights=recency(swings.index, cycle))))


def national_prior(history: History, cycle: int) -> tuple[float, float]:
    """The predictive mean and standard deviation of gap = w · regression + (1 − w) · last gap + N(0, σ²)."""
    return weighed_by_misses(blended_guesses(history, cycle), history, cycle)


def blended_guesses(history: History, cycle: int) -> Float[Array, "w election"]:
    """Of each election up to this one, from those before it, with the figures that are known of this one."""
    table = history.national.loc[:cycle]
    known = table.loc[cycle, ["approval", "growth", "incumbent_running"]].dropna().index
    figures = {name: table[name].to_numpy(float) for name in known}
    gaps, party = to_gap(table["dem_share"].to_numpy()), table["incumbent_party"].to_numpy()
    elections = np.arange(FEWEST_ELECTIONS, len(table))
    regression = party[elections] * [_regression(figures, (gaps * party)[:election]) for election in elections]
    return gaps[elections - 1] + REGRESSION_WEIGHTS[:, None] * (regression - gaps[elections - 1])


def weighed_by_misses(guesses: Float[Array, "w election"], history: History, cycle: int) -> tuple[float, float]:
    """The predictive mean and standard deviation of the last election, under flat priors on w and log σ.

    Let S(w) be the recency-weighted mean square miss at the earlier ones, and n their effective number. Then
    p(w) ∝ S(w)^(−n/2), and the predictive variance given w is S · n / (n − 2).
    """
    results = to_gap(history.national["dem_share"].loc[: cycle - 4]).iloc[FEWEST_ELECTIONS:]
    weights = recency(results.index, cycle)
    count = weights.sum() ** 2 / (weights @ weights)
    mean_square = np.average((guesses[:, :-1] - results.to_numpy()) ** 2, axis=1, weights=weights)
    chances = special.softmax(-count / 2 * np.log(mean_square))
    mean = chances @ guesses[:, -1]
    return float(mean), float(np.sqrt(chances @ (mean_square * count / (count - 2) + (guesses[:, -1] - mean) ** 2)))


def _regression(figures: dict[str, Array], past: Float[Array, " election"]) -> float:
    """The incumbent party's gap at the election after those `past`, by least squares."""
    count = len(past)
    columns = {"constant": np.ones(count + 1)} | {name: values[: count + 1] for name, values in figures.items()}
    if "growth" in columns:
        centre = np.median(columns["growth"][:-1])
        reach = OUTLIER * 1.4826 * np.median(np.abs(columns["growth"][:-1] - centre))
        columns["growth"] = columns["growth"].clip(centre - reach, centre + reach)
    design = np.column_stack(list(columns.values()))
    coefficients = np.linalg.lstsq(design[:-1], past)[0]
    # Early approval is mostly noise, and in a few elections noise can seem to punish popularity.
    if dict(zip(columns, coefficients, strict=True)).get("approval", 0) < 0:
        return _regression({name: values for name, values in figures.items() if name != "approval"}, past)
    return float(design[-1] @ coefficients)


def describe_figures(race: PresidentialRace) -> tuple[list[str], list[str]]:
    """Return notes on the approval figure that `national_prior` uses, and cautions if it is missing or in doubt."""
    notes, cautions = [], []
    if race.approval is None:
        cautions.append("The president’s approval is missing from this forecast, and could change who leads.")
        notes.append("No figure for approval is known. Give one with --approval FILE or --figure approval=NET")
    else:
        notes.append(f"The president’s net approval is {race.approval.net:+g}, as of {long_date(race.approval.day)}")
        last_useful_day = min(race.as_of, pd.Timestamp(race.cycle, *RELEASED["approval"]))
        if last_useful_day - race.approval.day > MAX_APPROVAL_AGE:
            cautions.append(
                f"The president’s approval is that of {long_date(race.approval.day)}. A newer figure could change who "
                "leads."
            )
            notes.append("Give a newer figure for approval with --approval FILE or --figure approval=NET")
    if race.approval_polls is not None:
        cautions += find_approval_cautions(race.approval_polls, race.as_of, race.cycle)
    if "growth" not in race.known_figures and race.as_of >= pd.Timestamp(race.cycle, *RELEASED["growth"]):
        notes.append("The prior leaves out second-quarter growth. Give it with --figure growth=PERCENT")
    return notes, cautions
