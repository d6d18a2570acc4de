"""Further mechanisms that were tried for mrf, scored by the rule in national_mean.py."""

from dataclasses import replace

import numpy as np
import pandas as pd
from mechanisms import DAYS, print_differences

import bayeselo as be
from bayeselo.data.archive import NATIONAL_AVERAGES, poll_averages
from bayeselo.data.downloads import fetch
from bayeselo.data.history import packaged_history
from bayeselo.models.nation import blended_guesses, national_prior, weighed_by_misses
from bayeselo.models.regressions import recency
from bayeselo.scale import to_gap

HALF_LIFE = 14  # days, of a convention's bounce


def earlier_averages(race):
    table = poll_averages().query("state == 'US' and cycle < @race.cycle and days_left > 0")
    return table.assign(
        gap=to_gap(table["dem"] / (table["dem"] + table["rep"])), weight=recency(table["cycle"], race.cycle)
    )


def towards_even(race):
    """The national prior may also shrink towards 50–50, as far as its misses suggest."""
    guesses = blended_guesses(race.history, race.cycle)
    gap, sd = weighed_by_misses(np.vstack([kept * guesses for kept in np.linspace(0, 1, 21)]), race.history, race.cycle)
    usual = be.terms.fundamentals(race)
    return usual._replace(gaps=usual.gaps - national_prior(race.history, race.cycle)[0] + gap, national_sd=sd)


def bounce_left(cycle, days_left):
    """How much of the Democrats' bounce a poll sees, less how much of the Republicans'."""
    rows = pd.read_csv(fetch(NATIONAL_AVERAGES)).query("year == @cycle and before_convention == True")
    since = {party: last - days_left for party, last in rows.groupby("party")["days_left"].min().items()}
    left = {party: np.where(days > 0, 0.5 ** (days / HALF_LIFE), 0) for party, days in since.items()}
    return left["DEM"] - left["REP"]


class Bounce(be.MRF):
    """Polls flatter a party after its convention: by as much as earlier averages did, give or take as much again."""

    def problem(self, race):
        past = earlier_averages(race).query("days_left <= 150")
        seen = pd.concat(
            pd.Series(bounce_left(cycle, rows["days_left"].to_numpy()), rows.index)
            for cycle, rows in past.groupby("cycle")
        )
        miss = past["gap"] - past["cycle"].map(to_gap(packaged_history().national["dem_share"]))
        size = (past["weight"] * seen * miss).sum() / (past["weight"] * seen**2).sum()
        column = bounce_left(race.cycle, 7 * (race.poll_ages + race.weeks_left))
        problem = be.MRF({"bounce_sd": abs(size)}, [be.Effect("bounce", column)]).problem(race)
        lowered = problem.with_system(replace(problem.system, value=problem.system.value - size * column))
        return replace(lowered, offset=problem.offset + size * column)


class Undecided(be.MRF):
    """The variance of polling error is in proportion to the undecided, against earlier elections' eves."""

    def problem(self, race):
        eves, recent = earlier_averages(race).query("days_left <= 3"), race.polls.nlargest(100, "end_date")
        usual = np.average(100 - eves["dem"] - eves["rep"], weights=eves["weight"])
        calibration = race.calibration.copy()
        if len(recent):
            undecided = (100 - recent["dem"] - recent["rep"]).median()
            calibration[["national_error_sd", "contest_error_sd"]] *= np.sqrt(undecided / usual)
        return super().problem(replace(race, calibration=calibration))


if __name__ == "__main__":
    models = {
        "mrf as it is": be.MRF(),
        "national prior towards even": be.Model(towards_even, be.MRF().terms),
        "convention bounce": Bounce(),
        "error grows with the undecided": Undecided(),
    }
    print_differences(be.backtest(days=DAYS, models=models).scores, "mrf as it is")
