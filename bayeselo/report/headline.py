"""The words at the top of a forecast's page: who is ahead, and how little may be known."""

from collections.abc import Mapping
from typing import cast

import numpy as np
import pandas as pd

from bayeselo.report.places import election_date
from bayeselo.report.protocols import ForecastTables
from bayeselo.wording import capitalised, counted, long_date, percent, time_span

CLOSE = 0.65  # the leader's chance
MAX_WEIGHT_IF_PRIOR = 0.25
FEW_POLLS, OLD_POLL, EARLY = 30, 30, 200  # polls, and then days


def headline(forecast: ForecastTables, summary: Mapping[str, object]) -> str:
    chances = (cast(float, summary[name]) for name in ("p_dem", "p_rep"))
    (chance, leader), (other, trailer) = sorted(zip(chances, forecast.names, strict=True), reverse=True)
    verb = "wins" if forecast.map.tie_break is None else f"controls the {forecast.map.office}"
    wins, polls, days = f"{leader} {verb} {percent(chance)} of the time", forecast.metadata.polls, _days_left(forecast)
    if chance + other < 0.5:
        return f"No one has a majority {percent(1 - chance - other)} of the time"
    qualifier = ""
    if forecast.metadata.counties_reporting is None and not forecast.condition_in_full:
        has_few_polls = polls is not None and polls < FEW_POLLS
        qualifier = "An early estimate" if days > EARLY else "A rough estimate" if has_few_polls else ""
    if chance < CLOSE:
        return f"{qualifier or 'It is close'}: {wins}, and {trailer} {percent(other)}"
    if forecast.condition_in_full:
        return f"In this what-if, {wins}"
    return f"{qualifier}: {wins}" if qualifier else capitalised(wins)


def timing(forecast: ForecastTables) -> str:
    """When the election is, if that is known."""
    if (day := election_date(forecast)) is None:
        return ""
    if forecast.metadata.counties_reporting is not None or not (days := _days_left(forecast)):
        return f"Election day is {long_date(day)}."
    return f"The election is on {long_date(day)}, {time_span(days) if days > 1 else 'the day'} after this forecast."


def chamber(forecast: ForecastTables) -> str:
    """What it takes to control one. Blank for any other map."""
    map, (dem, rep) = forecast.map, forecast.names
    if map.tie_break is None:
        return ""
    party = {"D": dem, "R": rep}.get(map.casting_party, "the party that wins the presidency")
    return (
        f"{sum(map.seats.values())} of the {map.total} seats are up. Of the rest, {dem} holds {map.held[0]} and {rep} "
        f"{map.held[1]}. It takes {map.majority}, or {map.majority - 1} with the vice-president, who breaks a tie for "
        f"{party}."
    )


def doubts(forecast: ForecastTables) -> list[str]:
    """That the polls are absent, few or old, or that the election is far off. Returns make all of that moot."""
    count, polls, found = forecast.metadata.polls, forecast.parts.polls, []
    if forecast.metadata.counties_reporting is not None:
        return []
    if count is not None and _compute_attainable_poll_weight(forecast) < MAX_WEIGHT_IF_PRIOR:
        evidence = (
            f"its {counted(count, 'poll')} barely {'moves' if count == 1 else 'move'} it"
            if count
            else "it has no polls"
        )
        found.append(f"This is nearly all prior, from past elections: {evidence}, and more would change it little.")
    elif count == 0:
        found.append("There are no polls, so this rests on past elections alone, and polls could move it far.")
    elif count is not None and count < FEW_POLLS:
        found.append(f"This rests on only {counted(count, 'poll')}, so a few more could move it far.")
    if polls is not None and len(polls):
        age = (pd.Timestamp(forecast.metadata.as_of) - polls["end_date"].max()).days
        found += [f"The newest poll is {time_span(age)} old."] * (age > OLD_POLL)
    if (days := _days_left(forecast)) > EARLY:
        found.append(f"With {time_span(days)} to go, little is known about how people will vote.")
    return [" ".join(found)] if found else []


def _compute_attainable_poll_weight(forecast: ForecastTables) -> float:
    """Return the weight that unlimited polls today would have in the national forecast: w + (1 − w) f.

    w is the present polls' weight, which is the forecast's variance over that from the polls alone. f is the fraction
    of the forecast's variance that more polls could remove. A forecast that does not show them gets 1.
    """
    mixture = forecast.parts.mixture
    if mixture is None or forecast.parts.views is None:
        return 1.0
    unit_weights = forecast.map.weights[-1]
    reducible = mixture.weight @ (mixture.learnable @ unit_weights @ unit_weights)
    residual = mixture.weight @ (mixture.hidden @ unit_weights @ unit_weights)
    widths = forecast.views["national_share_hi"] - forecast.views["national_share_lo"]
    present_weight = min(1.0, (widths.iloc[-1] / widths.get("polls_alone", np.inf)) ** 2)
    return present_weight + (1 - present_weight) * reducible / (reducible + residual)


def _days_left(forecast: ForecastTables) -> int:
    day = election_date(forecast)
    return 0 if day is None else max(0, (day - pd.Timestamp(forecast.metadata.as_of)).days)
