"""Why a forecast is what it is: what each poll did, and which were discounted or decisive."""

import numpy as np
import pandas as pd

from bayeselo.college.offices import Office
from bayeselo.college.tally import dem_wins, slopes_of_winning
from bayeselo.data.sampling import two_party_share
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.discounting import DISCOUNTED
from bayeselo.gaussian.posterior import Posterior
from bayeselo.models.problem import Problem
from bayeselo.scale import linearise, share_slope, to_share
from bayeselo.wording import percent

DECISIVE = 0.2  # a change in the chance of winning
SUSPECTS, SUSPECTS_IN_CHAMBER = 3, 8  # how many polls are checked for it


def poll_table(
    problem: Problem, posterior: Posterior, final: Float[Array, "draw unit"], office: Office
) -> pd.DataFrame:
    """The polls, and what each did when it was added last, at one value of the scales.

    A poll moves its contest's election-day gap by `implied_k` times (its share − the share expected of it), and the
    Democrat's chance of winning the office by about `moved_p_dem`.
    """
    system, polls, gains = problem.system, problem.race.polls, posterior.gains
    predicted, variance = problem.if_sound(posterior.leave_one_out)
    surprise, expected = system.value - predicted, problem.offset + predicted
    own_gain = np.einsum("pu,up->p", system.places[system.place], gains)
    share = two_party_share(polls).to_numpy()
    # Where a poll is all but what was expected, the rounding of its counts would swamp the ratio.
    miss, steady = share - to_share(expected), np.abs(surprise) > np.sqrt(variance) / 2
    gap_per_share = np.divide(surprise, miss, out=1 / share_slope(expected), where=steady & (miss != 0))
    by_contest = slopes_of_winning(office.own(problem.gaps(final)), office.map)
    _, contest_per_unit = linearise(office.contest_weights, problem.prior_mean + final.mean(axis=0))
    slope = by_contest @ contest_per_unit  # of the chance, in each unit's gap
    return polls.assign(
        share=share,
        expected_share=to_share(expected),
        surprise_z=surprise / np.sqrt(variance),
        weight=problem.total_weight,
        implied_k=own_gain * gap_per_share,
        moved_gap=own_gain * surprise,
        moved_p_dem=slope @ gains * surprise,
        firm=problem.race.poll_firms,
    ).rename_axis("poll")


def discounted_polls(problem: Problem) -> tuple[str, ...]:
    """In words, from the one that counts least."""
    polls = problem.race.polls.assign(weight=problem.total_weight)
    polls = polls[polls["weight"] < DISCOUNTED].sort_values("weight")
    return tuple(f"{poll_in_words(poll)}, at {percent(poll['weight'])} of its weight" for _, poll in polls.iterrows())


def decisive_polls(
    problem: Problem, posterior: Posterior, final: Float[Array, "draw unit"], office: Office
) -> tuple[str, ...]:
    """Those without which the headline would be far different, in words."""
    moves = posterior.gains * (problem.system.value - posterior.leave_one_out.mean)  # (unit, poll)

    def chance_at(gaps: Array) -> float:
        return dem_wins(office.own(problem.shares(gaps)), office.map).mean()

    # A chamber is decided seat by seat, so its suspects are those that move any one most.
    in_chamber = office.map.tie_break is not None
    sizes = (
        np.abs(office.contest_weights @ moves).max(axis=0) if in_chamber else np.abs(office.whole.weights[-1] @ moves)
    )
    chance, found = chance_at(final), []
    for poll in np.argsort(-sizes)[: SUSPECTS_IN_CHAMBER if in_chamber else SUSPECTS]:
        without = chance_at(final - moves[:, poll])
        if abs(without - chance) > DECISIVE:
            found.append(
                f"{poll_in_words(problem.race.polls.iloc[poll])}, by about {100 * abs(without - chance):.0f} points"
            )
    return tuple(found)


def poll_in_words(poll: pd.Series) -> str:
    firm = poll["pollster"] or "An unnamed firm"
    return f"{firm}, {poll['state']}, {poll['end_date']:%Y-%m-%d}: D {poll['dem']:.3g}, R {poll['rep']:.3g}"
