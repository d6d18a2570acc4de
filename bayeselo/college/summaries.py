"""A forecast's draws as tables and text. `chances` holds each chance, then any ends of its interval."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.metadata import Json
from bayeselo.electoral_map import ElectoralMap
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.glossary import BOTH_OFFICES, VIEWS
from bayeselo.intervals import equal_tails
from bayeselo.scale import to_gap
from bayeselo.wording import between, chance_range, counted, level, percent

ENDS, MOST_NAMED = ("", "_lo", "_hi"), 5


def contest_table(
    shares: Float[Array, "draw place"],
    chances: Mapping[str, Array],
    views: Mapping[str, Mapping[str, Array]],
    map: ElectoralMap,
    interval: float,
) -> pd.DataFrame:
    """Voter power is a contest's chance of being the tipping point, over its share of the nation's voters."""
    share = np.vstack([shares[:, :-1].mean(axis=0), equal_tails(shares[:, :-1], interval)])
    blocks = {"p_dem": chances["contest_p_dem"], "share": share, "gap": to_gap(share.clip(1e-9, 1 - 1e-9))}
    later = {}
    if "contest_p_tipping" in chances:
        voters = map.votes.sum(axis=1)
        blocks["p_tipping"] = chances["contest_p_tipping"]
        later["voter_power"] = chances["contest_p_tipping"] * voters[-1] / voters[:-1]
    for view, figures in views.items():
        later |= {f"p_dem_{view}": figures["place_p_dem"][:, :-1], f"share_{view}": figures["share"][:, :-1]}
    names = [map.name(contest) for contest in map.contests]
    table = {"electors": map.seat_counts, **with_ends(blocks), "name": names, **with_ends(later)}
    if map.candidates:
        table["dem"], table["rep"] = zip(
            *(map.candidates.get(contest, ("", "")) for contest in map.contests), strict=True
        )
    return pd.DataFrame(table, pd.Index(map.contests, name="contest"))


def with_ends(named: Mapping[str, Array]) -> dict[str, Array]:
    return {name + end: row for name, block in named.items() for end, row in zip(ENDS, block, strict=False)}


def view_table(views: Mapping[str, Mapping[str, Array]], map: ElectoralMap) -> pd.DataFrame:
    rows = [
        with_ends({"p_dem": each["p_dem"], "national_share": each["share"][:, -1]})
        | {"dem_ev": map.held[0] + each["place_p_dem"][0, :-1] @ map.seat_counts}
        for each in views.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(views), name="view"))


def headline_figures(
    shares: Float[Array, "draw place"],
    chances: Mapping[str, Array],
    seat_distribution: Float[Array, " total"],
    map: ElectoralMap,
    interval: float,
) -> Json:
    """Each interval is under `intervals`, by its figure's name."""
    figures = {name: values for name, values in chances.items() if values.ndim == 1}
    low, median, high = np.searchsorted(seat_distribution.cumsum(), [(1 - interval) / 2, 0.5, (1 + interval) / 2])
    figures["dem_ev"] = np.array([seat_distribution @ np.arange(map.total + 1), low, high])
    figures["rep_ev"] = map.total - figures["dem_ev"][[0, 2, 1]]
    if map.tie_break is not None:
        del figures["p_popular_dem"], figures["p_split"]  # a chamber has no popular vote
        figures |= {"dem_seats": figures["dem_ev"], "rep_seats": figures["rep_ev"]}
    extras: Json = {"dem_ev_median": int(median)}
    if "contest_p_tipping" in chances:
        tipping = int(chances["contest_p_tipping"][0].argmax())
        figures["national_share"] = np.append(shares[:, -1].mean(), equal_tails(shares[:, -1], interval))
        figures["p_tipping_point"], extras["tipping_point"] = (
            chances["contest_p_tipping"][:, tipping],
            map.contests[tipping],
        )
    intervals = {name: values[1:].tolist() for name, values in figures.items() if len(values) > 1}
    return (
        {name: float(values[0]) for name, values in figures.items()}
        | extras
        | {"interval": interval, "intervals": intervals}
    )


def headline_lines(summary: Json, map: ElectoralMap, condition: str, has_intervals: bool) -> list[str]:
    polls = f", {counted(summary['polls'], 'poll')} to" if "polls" in summary else ", as of"
    office, goal = ("", "to win") if map.tie_break is None else (f" {map.office}", "for control")
    lines = [summary.get("warning", ""), f"{summary['cycle']}{office}, {summary['model']}{polls} {summary['as_of']}"]
    if "counties_reporting" in summary:
        when = f", at {summary['counted_at']}" if "counted_at" in summary else ""
        lines.append(f"Counties with returns: {summary['counties_reporting']:,}{when}")
    if condition:
        basis = f"{summary['effective_draws']:,} effective draws" if "effective_draws" in summary else "exact"
        lines.append(f"If {condition} (a chance of {summary['p_given']:.2g}; {basis}):")
    label, intervals = level(summary["interval"]), summary["intervals"]
    for party, name in summary["candidates"].items():
        ends = [percent(end) for end in intervals.get(f"p_{party}", ())]
        spread = f" ({label} {between(*ends)})" if has_intervals else ""
        few, many = intervals[f"{party}_ev"]
        seats = f"{summary[f'{party}_ev']:.0f} {map.seat_name} ({label} {few:.0f} to {many:.0f})"
        lines.append(f"  {name}: {percent(summary[f'p_{party}'])} {goal}{spread}, {seats}")
    if map.tie_name:
        lines.append(f"  {map.tie_name}: {percent(summary['p_tie'])}")
    lines += summary.get("what_changed", ())
    if "views" in summary:
        lines.append(f"The chance for {summary['candidates']['dem']}, bet by bet:")
        lines += [f"  {name}: {_view_in_words(summary['views'].get(view))}" for view, name in VIEWS.items()]
    if discounted := summary.get("discounted"):
        how = ", by an approximation to their heavy tails" * (summary.get("sampler") == "collapsed")
        lines += _first_few(f"Polls discounted as far from the rest{how}:", discounted)
    if flagged := summary.get("flagged"):
        lines += _first_few("Rows of the returns to check:", flagged)
    lines += [f"Check this poll, which alone moves the chance: {poll}" for poll in summary.get("decisive", ())]
    return [*lines, *summary["cautions"]]


def both_lines(summary: Json, parties: tuple[str, str]) -> list[str]:
    """Of a forecast of both offices."""

    def chance(name: str) -> str:
        ends = summary["intervals"].get(name)
        return percent(summary[name]) + (f" ({level(summary['interval'])} {chance_range(*ends)})" if ends else "")

    lines = ["The Senate:"]
    for party, name in zip(("dem", "rep"), parties, strict=True):
        few, many = summary["intervals"][f"senate_{party}_seats"]
        seats = f"{summary[f'senate_{party}_seats']:.0f} seats ({few:.0f} to {many:.0f})"
        lines.append(f"  {name}: {chance(f'senate_p_{party}')} for control, {seats}")
    return [*lines, "Both offices:", *(f"  {words}: {chance(name)}" for name, words in BOTH_OFFICES.items())]


def _first_few(heading: str, items: list[str]) -> list[str]:
    more = [f"  and {len(items) - MOST_NAMED:,} more, listed in summary.json"] * (len(items) > MOST_NAMED)
    return [heading, *(f"  {item}" for item in items[:MOST_NAMED]), *more]


def _view_in_words(view: Json | None) -> str:
    if view is None:
        return "there are no polls to go on"
    return f"{percent(view['p_dem'])} ({between(percent(view['p_dem_lo']), percent(view['p_dem_hi']))})"


def matchup_lines(matchups: pd.DataFrame) -> list[str]:
    rows = matchups.head(MOST_NAMED).to_dict("records")
    return [
        "The Democrat's chance in the most polled match-ups:",
        *(
            f"  {row['dem']} v {row['rep']}: {_view_in_words(row)}, from {counted(row['polls'], 'poll')}"
            for row in rows
        ),
    ]


def published_timeline(history: pd.DataFrame) -> pd.DataFrame:
    """From a tracked forecast's history. Each interval is at the level that it was published with."""
    table = history[["p_dem", "p_dem_lo", "p_dem_hi", "reconstructed"]].assign(
        matchup=history["dem"] + " v " + history["rep"]
    )
    return table.set_axis(pd.DatetimeIndex(history["as_of"], name="date"))


def county_table(counties: pd.DataFrame, quantiles: xr.DataArray | None, interval: float) -> pd.DataFrame:
    """With its intervals at this level, if there are quantiles to take them from."""
    table = counties.set_index("fips")
    if quantiles is None:
        return table
    levels, ends = quantiles["level"].to_numpy(), [(1 - interval) / 2, (1 + interval) / 2]
    # Interpolation is linear in the values, so one set of weights serves every county.
    low, high = np.transpose([np.interp(ends, levels, each) for each in np.eye(len(levels))]) @ quantiles.to_numpy()
    return table.assign(share_lo=np.minimum(low, table["share"]), share_hi=np.maximum(high, table["share"]))
