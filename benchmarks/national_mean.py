"""Every mechanism that moves the national mean, scored against the same model without it.

The rule: the score is CRPS by contest, averaged within an election over its backtest's dates, then within a cycle, then
over cycles. A mechanism is in the default only if it wins by a paired standard error. A tie goes to the simpler model.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import bayeselo as be
from bayeselo.data.final_polls import load_final_polls
from bayeselo.data.joint_race import presidency_of, senate_of
from bayeselo.data.sampling import two_party_share
from bayeselo.data.senate_history import packaged_senate_history
from bayeselo.evaluate.differences import compute_differences
from bayeselo.evaluate.outcomes import past_race
from bayeselo.models import nation, seat_prior
from bayeselo.scale import ELO_PER_POINT, to_gap

GENERIC_BALLOT_DAYS = 30


def get_house_gaps(before_year):
    return to_gap(packaged_senate_history().house_share.loc[: before_year - 1])


def get_default_prior(race):
    """Return the mean and standard deviation of the national gap in the default model."""
    presidency = presidency_of(race)
    if presidency.cycle != race.cycle:
        return seat_prior.compute_midterm_prior(senate_of(race))
    return nation.national_prior(presidency.history, race.cycle)


def repeat_last_presidential_vote(race):
    return nation.national_repeat(presidency_of(race).history, race.cycle)


def repeat_last_house_vote(race):
    gaps = get_house_gaps(race.cycle)
    return gaps.iloc[-1], np.sqrt((gaps.diff() ** 2).mean())


def average_recent_midterms(race):
    """The mean of the president's party's House gap in the midterms since 1998, as if one more had been even."""
    parties = presidency_of(race).history.national["incumbent_party"]
    midterms = np.arange(1998, race.cycle, 4)
    gaps = get_house_gaps(race.cycle)[midterms].to_numpy() * parties[midterms + 2].to_numpy()
    mean = gaps.sum() / (len(gaps) + 1)
    variance = (((gaps - mean) ** 2).sum() + (3 * ELO_PER_POINT) ** 2) / len(gaps)
    return mean * parties[race.cycle + 2], np.sqrt(variance * (1 + 1 / len(gaps)))


def regress_midterm_on_approval(race):
    approval = presidency_of(race).history.national["approval"]
    return seat_prior.compute_midterm_prior(race, approval.rename(lambda year: year - 2))


def blend_in_midterm(race):
    """The prior moves with the midterm's House gap, less the usual penalty, as far as its earlier misses suggest."""
    history = presidency_of(race).history
    guesses = nation.blended_guesses(history, race.cycle)  # (weight, election)
    years = history.national.index[nation.FEWEST_ELECTIONS :]
    parties = history.national.loc[years, "incumbent_party"].to_numpy()
    midterm_gaps = pd.Series(get_house_gaps(race.cycle)[years - 2].to_numpy() * parties)
    surprises = (midterm_gaps - midterm_gaps.expanding().mean()).to_numpy() * parties
    moved_guesses = np.vstack([guesses + slope * surprises for slope in np.linspace(-1, 1, 21)])
    return nation.weighed_by_misses(moved_guesses, history, race.cycle)


def blend_in_generic_ballot(race):
    """The last month's generic ballot observes the presidential gap, as well as it did on earlier eves."""
    prior_mean, prior_sd = get_default_prior(race)
    if senate_of(race):  # it has the generic ballot among its polls
        return prior_mean, prior_sd
    final_polls = load_final_polls().query("state == 'US' and cycle % 4 == 0")
    final_gaps = to_gap(two_party_share(final_polls).groupby(final_polls["cycle"]).mean())
    days_left = (race.election_day - race.as_of).days
    if race.cycle >= 2020:
        polls = past_race(race.cycle, days_left, ("senate",)).polls.query("state == 'US'")
        polls = polls[(race.as_of - polls["end_date"]).dt.days <= GENERIC_BALLOT_DAYS]
    else:
        polls = final_polls.query("cycle == @race.cycle and days_left > @days_left + 1")
    if polls.empty:
        return prior_mean, prior_sd
    misses = (final_gaps - to_gap(race.history.national["dem_share"])).loc[: race.cycle - 1].dropna()
    variance = np.mean([*misses**2, (3 * ELO_PER_POINT) ** 2])
    variance += race.calibration["national_step_sd"] ** 2 * race.weeks_left
    gain = prior_sd**2 / (prior_sd**2 + variance)
    return prior_mean + gain * (to_gap(two_party_share(polls).mean()) - prior_mean), prior_sd * np.sqrt(1 - gain)


def build_model(presidential=get_default_prior, midterm=get_default_prior):
    """Return `mrf` with another national prior in presidential years or in midterms."""

    def compute_prior_mean(race):
        mean, sd = (midterm if race.cycle % 4 else presidential)(race)
        default = be.terms.fundamentals(race)
        return default._replace(gaps=default.gaps - get_default_prior(race)[0] + mean, national_sd=sd)

    return be.Model(compute_prior_mean, be.MRF().terms)


class NationalCarry(be.MRF):
    """The expected polling error has its national part too."""

    def problem(self, race):
        calibration = race.calibration.copy()
        carried = calibration[f"national_carry.{race.offices[0]}"]
        calibration[calibration.index.str.startswith("expected_error.")] += carried
        return super().problem(replace(race, calibration=calibration))


class UndirectedSponsors(be.MRF):
    def problem(self, race):
        return super().problem(replace(race, calibration=race.calibration.drop("sponsor_shift")))


MODELS = {
    "mrf": be.MRF(),
    "last presidential vote": build_model(presidential=repeat_last_presidential_vote),
    "last House vote": build_model(midterm=repeat_last_house_vote),
    "mean of recent midterms": build_model(midterm=average_recent_midterms),
    "midterm regression with approval": build_model(midterm=regress_midterm_on_approval),
    "presidential prior with the midterm": build_model(presidential=blend_in_midterm),
    "presidential prior with the generic ballot": build_model(presidential=blend_in_generic_ballot),
    "national carry-over": NationalCarry(),
    "undirected sponsors": UndirectedSponsors(),
}
# Each mechanism: the model that has it, and the simpler one that does not.
MECHANISMS = {
    "The presidential regression": ("mrf", "last presidential vote"),
    "A midterm penalty": ("mean of recent midterms", "last House vote"),
    "The midterm regression": ("mrf", "mean of recent midterms"),
    "A sponsor's direction": ("mrf", "undirected sponsors"),
    "Approval, in the midterm regression": ("midterm regression with approval", "mrf"),
    "The midterm, in the presidential prior": ("presidential prior with the midterm", "mrf"),
    "The generic ballot, in the presidential prior": ("presidential prior with the generic ballot", "mrf"),
    "National polling error that carries over": ("national carry-over", "mrf"),
}


def compare_mechanisms(scores):
    rows = {}
    for name, (model, baseline) in MECHANISMS.items():
        differences = compute_differences(scores, baseline, ["crps"]).set_index("model")
        rows[name] = differences.loc[model, ["difference", "standard_error", "cycle_count"]].astype(float)
    table = pd.DataFrame(rows).T
    return table.assign(wins=table["difference"] < -table["standard_error"])


if __name__ == "__main__":
    by_office = {office: be.backtest(models=MODELS, office=office).scores for office in ("president", "senate")}
    all_scores = pd.concat(by_office, names=["office"]).reset_index("office")
    print(f"All dates:\n{compare_mechanisms(all_scores).round(4).to_string()}")
    print(f"The eve alone:\n{compare_mechanisms(all_scores.query('days == 1')).round(4).to_string()}")
    print(f"Fits that failed their diagnostics: {(~all_scores['converged']).sum()}")
