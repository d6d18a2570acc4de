"""Sharing a step's change among its polls, by what each does when it is added last."""

import numpy as np
import pandas as pd

from bayeselo.campaign.changes import POLL_COLUMNS
from bayeselo.campaign.steps import SURVEY, Step, rows_in
from bayeselo.data.selection import ANSWER, POLL
from bayeselo.gaussian.arrays import Array, Float

SAME = [*POLL, *ANSWER, "population", "mode", "partisan"]
ONE_POLL = [*SURVEY, "number"]  # polls that name no firm can share all the rest


def by_poll(step: Step, before: pd.DataFrame, after: pd.DataFrame, change: float) -> pd.DataFrame:
    """`before` and `after` are the polls that count, with `moved_p_dem`."""
    lost, gained = (_numbered(one[~rows_in(one, other, SAME)]) for one, other in ((before, after), (after, before)))
    moved = pd.concat([lost.assign(moved_p_dem=-lost["moved_p_dem"]), gained], ignore_index=True)
    named = rows_in(moved, step.rows, ["state", "end_date"])
    table = moved[named].drop_duplicates(ONE_POLL, keep="last")
    # A tracker's new poll puts out the earlier one that it overlaps, so it is credited with their difference.
    displaced = lost[~named[: len(lost)].to_numpy()].merge(table, on=["state", "pollster"], suffixes=("_lost", ""))
    displaced = displaced[displaced["end_date_lost"].between(displaced["start_date"], displaced["end_date"])]
    parts = pd.concat([moved[named], displaced.assign(moved_p_dem=-displaced["moved_p_dem_lost"])])
    table = table.join(parts.groupby(ONE_POLL)["moved_p_dem"].sum().rename("change"), on=ONE_POLL)

    recast = _with_other_matchups_changed(after[~rows_in(after, table, SURVEY)], step.rows)
    if len(recast):  # they move the candidates' effects, for which there is no figure by poll
        table = pd.concat([table, recast.assign(change=(change - table["change"].sum()) / len(recast))])
    table["change"] = scaled_to(table["change"].to_numpy(float), change)
    return table.assign(cause=step.cause)[POLL_COLUMNS].sort_values("change", key=abs, ascending=False)


def _numbered(polls: pd.DataFrame) -> pd.DataFrame:
    return polls.assign(number=polls.groupby(SURVEY).cumcount())


def _with_other_matchups_changed(polls: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The surveys that have one of these rows, but count by another of their match-ups."""
    if "dem_name" not in polls:
        return polls.iloc[:0]
    return polls[rows_in(polls, rows, SURVEY) & ~rows_in(polls, rows, [*SURVEY, "dem_name", "rep_name"])]


def scaled_to(moves: Float[Array, " poll"], total: float) -> Float[Array, " poll"]:
    """The moves, made to add up to `total`. Polls that agree hide each other, so their own sum can be far short.

    Those upwards, which sum to U, are multiplied by k, and those downwards, D, divided by it: k U − D / k = total.
    So none changes sign, unless all point away from the total.
    """
    up, down = moves.clip(min=0).sum(), -moves.clip(max=0).sum()
    if up * down > 0:
        factor = (total + np.sqrt(total**2 + 4 * up * down)) / (2 * up)
        return np.where(moves > 0, moves * factor, moves / factor)
    sizes = np.abs(moves) + np.finfo(float).tiny
    return total * (sizes / sizes.sum())
