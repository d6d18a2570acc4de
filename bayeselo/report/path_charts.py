"""Charts through time: a place's lead or ratings, and the chance of winning."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayeselo.data.averages import WINDOW
from bayeselo.errors import BayeseloError
from bayeselo.report.axes import date_axis, days, lead_axis, leads, number_axis, percent_axis
from bayeselo.report.chart import Band, Chart, Dots, Line, Mark, Rule, Shape
from bayeselo.report.palette import party_colours
from bayeselo.report.places import Place, election_date, places_of
from bayeselo.report.protocols import ForecastTables
from bayeselo.scale import to_gap
from bayeselo.wording import chance_range, counted, lead_range, level, margin, percent, short_date

MIDDLE_RATING, WEEK = 1000, 7
FARTHEST_POLL = 25  # points of lead beyond the estimate, past which a poll would flatten the chart
LONGEST_PAST = 400  # days: years of early polls would squeeze the campaign into a corner
MOST_PAST, MOST_FUTURE = 60, 14  # dates on a path, which keep a page small
CROWD = 150  # polls, above which their dots are small and faint


def lead_path(forecast: ForecastTables, place: str | None = None) -> Chart | None:
    """The lead in one place, by default the nation, with its polls and their plain average."""
    return lead_chart(_place(forecast, place), forecast)


def lead_chart(place: Place, forecast: ForecastTables) -> Chart | None:
    if place.path.empty:
        return None
    has_band, as_of = "share_lo" in place.path, int(days(forecast.metadata.as_of))
    all_polls, place = len(place.polls), _recent(place, as_of)
    path = place.path.iloc[_thinned(days(place.path.index), as_of)]
    figures = path[["share", "share_lo", "share_hi"] if has_band else ["share"]]
    estimate, dates = leads(figures), days(path.index)
    reach = estimate.min() - FARTHEST_POLL, estimate.max() + FARTHEST_POLL
    polled = leads(place.polls.get("share", [])).clip(*reach)
    tips = [
        f"{short_date(day)}, {'projected' if at > as_of else 'estimated'}: {margin(share)}\n"
        + (f"{level(forecast.interval)}: {lead_range(*ends)}\n" if ends else "")
        + f"Elo gap: {gap:+z.0f}"
        for day, at, gap, (share, *ends) in zip(
            path.index, dates, path["gap"], figures.to_numpy().tolist(), strict=True
        )
    ]
    marks = [
        Rule(y=0, colour="grey"),
        *_poll_marks(place.polls, polled),
        *_average_marks(place.average, as_of, reach),
        *_path_marks(dates, estimate.T, as_of, "ink", "Estimate", level(forecast.interval)),
        Dots(dates, estimate[:, 0], radius=0 if len(dates) > 1 else 4, tips=tips),
        _as_of_rule(forecast),
    ]
    if (day := election_date(forecast)) is not None and dates[-1] == days(day) > as_of + WEEK:
        marks.append(Rule(float(dates[-1]), label="Election day", colour="grey"))
    caption = "The estimate is the lead that the ratings imply."
    if has_band:
        caption = "The estimate allows for pollsters’ leans and expected polling error, and learns from other places."
    if len(place.polls) < all_polls:
        caption += f" Not drawn: {counted(all_polls - len(place.polls), 'earlier poll')}."
    if np.isin(polled, reach).any():
        caption += " A poll that is off the scale is drawn at its edge."
    return Chart(
        f"{place.name}: the lead over time",
        date_axis([*dates, *_poll_days(place.polls), as_of]),
        lead_axis([*estimate.ravel(), *polled]),
        marks,
        caption,
        height=260,
    )


def rating_paths(forecast: ForecastTables, place: str | None = None) -> Chart | None:
    """Both candidates' Elo ratings in one place, by default the nation, with any bands, and the polls."""
    found, as_of = _place(forecast, place), int(days(forecast.metadata.as_of))
    path, polls = found.path, found.polls
    if forecast.parts.weekly_ratings is None and path.empty:
        raise BayeseloError("This forecast has no rating paths.")
    if path.empty:
        return None
    if "dem" in path:
        ratings, polls = path[["dem", "rep"]].to_numpy().T[:, None], pd.DataFrame()
    else:
        half = path[["gap", "gap_lo", "gap_hi"]].to_numpy().T / 2
        ratings = MIDDLE_RATING + np.stack([half, -half])
    polled = MIDDLE_RATING + to_gap(np.clip(np.array(polls.get("share", []), float), 0.01, 0.99)) / 2
    marks = _poll_marks(polls, polled, "A poll, as the Democrat’s rating")
    for figures, colour, name in zip(ratings, ("dem", "rep"), forecast.names, strict=True):
        marks += _path_marks(days(path.index), figures, as_of, colour, name)
    return Chart(
        f"{found.name}: Elo ratings" + f", with {level(forecast.interval)}s" * ("dem" not in path),
        date_axis([*days(path.index), *_poll_days(polls)]),
        number_axis([*ratings.ravel(), *polled]),
        [*marks, _as_of_rule(forecast)],
    )


def timeline(forecast: ForecastTables) -> Chart | None:
    """The Democrat's chance through the campaign: as published if it is tracked, and otherwise refitted."""
    if (table := forecast.timeline()) is None:
        return None
    dates, chance, tracked = days(table.index), table["p_dem"].to_numpy(), "reconstructed" in table
    matchups = table["matchup"].to_numpy() if "matchup" in table else np.full(len(table), "")
    later = table["reconstructed"].to_numpy(bool) if tracked else np.full(len(table), False)
    interval = "Interval" if tracked else level(forecast.interval)  # a day is published at its own level
    tips = np.array(
        [
            f"{short_date(row.Index)}: {percent(row.p_dem)}\n{interval}: {chance_range(row.p_dem_lo, row.p_dem_hi)}"
            + f"\n{matchup}" * bool(matchup)
            + "\nReconstructed later" * bool(was_later)
            for row, matchup, was_later in zip(table.itertuples(), matchups, later, strict=True)
        ]
    )
    changes = np.flatnonzero(matchups[1:] != matchups[:-1]) + 1
    marks: list[Mark] = [Rule(y=0.5, colour="grey")]
    for run in np.split(np.arange(len(table)), changes):  # no line joins two match-ups
        low, high = table[["p_dem_lo", "p_dem_hi"]].to_numpy()[run].T
        marks += [Band(dates[run], low, high, colour="dem", opacity=0.16, name=interval * bool(run[0] == 0))]
        marks += [Line(dates[run], chance[run], colour="dem")]
    marks += [Rule(float(dates[at]), label=matchups[at], dashed=True) for at in changes]
    kinds: list[tuple[np.ndarray, Shape, str]] = [(~later, "circle", "As published"), (later, "ring", "Reconstructed")]
    radius = 3.5 if len(table) < 60 else 2
    marks += [
        Dots(dates[mine], chance[mine], shape, radius, colour="dem", name=name * tracked, tips=tips[mine].tolist())
        for mine, shape, name in kinds
        if mine.any()
    ]
    caption = (
        "Each point uses only the polls public by its date. All but the last come from a quicker, approximate fit."
    )
    if tracked:
        caption = "Each day is as it was published, not a refit."
        caption += " A reconstructed day was worked out later, from what was public by its date." * bool(later.any())
    name = "the Democrat" if len(changes) else forecast.names[0]
    return Chart(f"The chance for {name} over time", date_axis(dates), percent_axis(), marks, caption)


def _place(forecast: ForecastTables, place: str | None) -> Place:
    return places_of(forecast)[forecast.map.require(place or forecast.map.nation)]


def _recent(place: Place, as_of: int) -> Place:
    """Without its distant past. Its newest poll stays, however old."""
    polled = _poll_days(place.polls)
    start = min(as_of - LONGEST_PAST, max(polled, default=as_of))
    first = max(0, int(np.searchsorted(days(place.path.index), start, "right")) - 1)
    average = place.average[days(place.average.get("date", [])) >= start]
    return replace(place, path=place.path.iloc[first:], polls=place.polls[polled >= start], average=average)


def _thinned(dates: np.ndarray, as_of: int) -> np.ndarray:
    """Positions that are evenly spread on each side of the as-of date, and include each side's ends."""
    sides = (np.flatnonzero(dates <= as_of), MOST_PAST), (np.flatnonzero(dates > as_of), MOST_FUTURE)
    spread = [np.linspace(side[0], side[-1], min(len(side), most)) for side, most in sides if len(side)]
    return np.concatenate(spread).round().astype(int)


def _as_of_rule(forecast: ForecastTables) -> Rule:
    as_of = pd.Timestamp(forecast.metadata.as_of)
    return Rule(float(days(as_of)), label=f"As of {short_date(as_of)}", dashed=True)


def _path_marks(
    dates: np.ndarray, figures: np.ndarray, as_of: int, colour: str, name: str, band: str = ""
) -> list[Mark]:
    """`figures` has the middle, then any two ends. After the as-of date, the line is dashed and its band is fainter."""
    marks: list[Mark] = []
    for is_future, mine in enumerate((dates < as_of, dates > as_of)):
        if mine.any() or not is_future:
            part = np.sort([*dates[mine], as_of])
            middle, *ends = (np.interp(part, dates, each) for each in figures)
            key = ("Projection" * bool(band and np.ptp(part) > WEEK), "") if is_future else (name, band)
            marks += (
                [Band(part, *ends, colour=colour, opacity=0.06 if is_future else 0.14, name=key[1])] if ends else []
            )
            marks.append(Line(part, middle, bool(is_future), colour=colour, name=key[0]))
    return marks


def _poll_days(polls: pd.DataFrame) -> np.ndarray:
    """The middle of each one's fieldwork."""
    return (days(polls.get("start_date", [])) + days(polls.get("end_date", []))) // 2


def _poll_marks(polls: pd.DataFrame, heights: np.ndarray, name: str = "A poll") -> list[Mark]:
    if polls.empty:
        return []
    other, discounted = polls["is_other"].to_numpy(bool), polls["is_discounted"].to_numpy(bool)
    kinds: list[tuple[np.ndarray, Shape, str]] = [
        (other, "ring", "A poll of another match-up"),
        (~other & ~discounted, "circle", name),
        (~other & discounted, "triangle", "A discounted poll"),
    ]
    (radius, opacity), dates = (2.2, 0.4) if len(polls) > CROWD else (3.5, 0.7), _poll_days(polls)
    colours = np.where(other, "grey", party_colours(polls["share"]))
    return [
        Dots(
            dates[mine],
            heights[mine],
            shape,
            radius,
            colour=colours[mine].tolist(),
            opacity=opacity,
            name=key,
            tips=polls["tip"][mine].tolist(),
        )
        for mine, shape, key in kinds
        if mine.any()
    ]


def _average_marks(average: pd.DataFrame, as_of: int, reach: tuple[float, float]) -> list[Mark]:
    """Each average stands until the next, or until its last poll is too old to count."""
    if average.empty:
        return []
    starts, lead = days(average["date"]), leads(average["share"]).clip(*reach)
    following = np.append(starts[1:], as_of)
    ends = np.minimum(following, starts + WINDOW)
    keep = np.column_stack([np.full((len(starts), 2), True), ends < following]).ravel()
    across = np.column_stack([starts, ends, ends]).ravel()[keep]
    up = np.column_stack([lead, lead, np.nan * lead]).ravel()[keep]
    return [Line(across, up, width=1.6, colour="gold", name="Plain average of four weeks’ polls")]
