"""Charts of who wins. One that the forecast cannot give is None."""

import numpy as np
import pandas as pd

from bayeselo.electoral_map import ElectoralMap
from bayeselo.report.axes import bare_axis, lead_axis, leads, number_axis, percent_axis, row_axis
from bayeselo.report.chart import Axis, Boxes, Chart, Dots, Labels, Mark, Rule, Shape, Spans, chance_rows, interval_rows
from bayeselo.report.palette import CHANCE_STEPS, party_colours, shades, text_on
from bayeselo.report.places import describe_settled
from bayeselo.report.protocols import ForecastTables
from bayeselo.wording import between, capitalised, lead_range, level, margin, percent

BARS, TALLEST = 54, 22
WIDEST_LEAD = 60
CORRELATION_STEPS = shades([40, 50, 60, 70], "")


def _seats_at(forecast: ForecastTables, levels: np.ndarray) -> np.ndarray:
    """Quantiles of the Democrat's total."""
    return np.searchsorted(forecast.ev_distribution.cumsum(), levels)


def _bar_width(forecast: ForecastTables) -> int:
    return -(-sum(forecast.map.seats.values()) // BARS)


def _sides(seats: np.ndarray, map: ElectoralMap) -> np.ndarray:
    """Whom each total is a win for: 1 for the Democrat, −1 for the Republican, and 0 if it settles nothing."""
    casting = {"D": 1, "R": -1}.get(map.casting_party, 0)
    return np.where(seats >= map.majority, 1, np.where(map.total - seats >= map.majority, -1, casting))


def _needed(map: ElectoralMap) -> int:
    """By the Democrat, to be sure."""
    return map.majority - (map.casting_party == "D")


def electoral_votes(forecast: ForecastTables) -> Chart:
    """The histogram of the Democrat's electoral votes, with the majority and the interval marked."""
    map, width, dem = forecast.map, _bar_width(forecast), forecast.names[0]
    # One bar starts at the majority, so that no bar holds both a win and a loss.
    first = -(-map.majority % width)
    mass = np.bincount((np.arange(map.total + 1) - first) // width, forecast.ev_distribution)
    shown = np.flatnonzero(mass > mass.max() / 300)
    starts, mass = first + width * shown, mass[shown]
    ends = np.clip([starts, starts + width - 1], 0, map.total).T
    tips = [
        f"{between(str(few), str(many))} {map.seat_name}\nChance: {chance:.1%}"
        for (few, many), chance in zip(ends, mass, strict=True)
    ]
    low, high = _seats_at(forecast, 0.5 + np.array([-0.5, 0.5]) * forecast.interval)
    looks = np.array(["rep", "rep" if map.tie_break is None else "grey", "dem"])
    colours, top = looks[1 + _sides(starts, map)].tolist(), 1.08 * mass.max()
    near = map.majority + 0.09 * sum(map.seats.values()) * np.array([-1, 1])
    return Chart(
        f"The range of {map.seat_name}",
        number_axis(
            [*(starts - 0.5), *(starts + width - 0.5), *near], f"{capitalised(map.seat_name)} for {dem}", least_step=1
        ),
        percent_axis([top]),
        [
            Boxes(starts - 0.5, starts - 0.5 + 0.9 * width, 0 * mass, mass, colour=colours, tips=tips),
            Spans([low], [high], [top], 3, name=f"{level(forecast.interval)}: {between(str(low), str(high))}"),
            Rule(_needed(map) - 0.5, label=f"{_needed(map)} to win", dashed=True),
        ],
        f"Each bar is the chance of {f'a range of {width} totals' if width > 1 else 'one total'}."
        + " The grey one goes with the presidency." * ("grey" in colours),
    )


def hundred_outcomes(forecast: ForecastTables) -> Chart:
    """A hundred equally likely outcomes."""
    map, (dem, rep), seats = forecast.map, forecast.names, _seats_at(forecast, (np.arange(100) + 0.5) / 100)
    lead, side = 2 * seats - map.total, _sides(seats, map)
    width = max(min(4, 2 * _bar_width(forecast)), np.ptp(seats) // 16 * 2)  # even, as leads go in steps of two
    # Column k has the leads in (k · width − width, k · width], and is drawn at their mean. A tie is drawn at 0.
    column = np.sign(lead) * np.ceil(np.abs(lead) / width)
    centre = column * width - np.sign(lead) * (width // 2 - (map.total % 2 == 0))
    height = pd.Series(column).groupby(column).cumcount().to_numpy()
    abreast = height.max() // TALLEST + 1
    height, beside = np.divmod(height, abreast)
    across = centre + (beside - (abreast - 1) / 2) / (abreast + 0.3) * width
    tips = np.array([f"One outcome in a hundred\n{dem}: {each}\n{rep}: {map.total - each}" for each in seats])
    looks: list[tuple[str, str, Shape]] = [
        (rep, "rep", "square"),
        ("no majority" if map.tie_break is None else "a tie", "grey", "diamond"),
    ]
    marks: list[Mark] = [Rule(0, dashed=True)]
    for sign, (name, colour, shape) in enumerate([*looks, (dem, "dem", "circle")], -1):
        if (mine := side == sign).any():
            key = f"{capitalised(name)}: {mine.sum()}"
            marks.append(Dots(across[mine], height[mine], shape, colour=colour, name=key, tips=tips[mine].tolist()))
    return Chart(
        "A hundred outcomes",
        lead_axis([*across, -width, width], f"The winner’s lead in {map.seat_name}"),
        bare_axis(-1, max(12, height.max() + 1)),
        marks,
        "Each mark is as likely as any other.",
        height=232,
    )


def tile_map(forecast: ForecastTables) -> Chart:
    """The Democrat's chance in each contest."""
    chances, half = forecast.contests["p_dem"], 0.47
    rows, columns = np.array([forecast.map.tile(code) for code in chances.index]).T
    fills, texts = CHANCE_STEPS.of(chances), [f"{code}\n{percent(chance)}" for code, chance in chances.items()]
    return Chart(
        f"The chance for {forecast.names[0]} in each contest",
        bare_axis(-0.5, columns.max() + 0.5),
        bare_axis(rows.max() + 0.5, -0.5),
        [
            Boxes(columns - half, columns + half, rows - half, rows + half, colour=fills),
            Labels(columns, rows, texts, colour=text_on(fills)),
        ],
        height=36 * (rows.max() + 1),
    )


def margins(forecast: ForecastTables, count: int | None = None) -> Chart:
    """Contests from the most Democratic down, or only the `count` nearest the one that makes a majority."""
    map, table = forecast.map, forecast.contests.sort_values("share", ascending=False)
    table["total"], count = map.held[0] + table["electors"].cumsum(), count or len(table)
    deciding = int((table["total"] < _needed(map)).sum())
    first = max(0, min(deciding - count // 2, len(table) - count))
    table, deciding = table.iloc[first : first + count], deciding - first
    lead = leads(table[["share", "share_lo", "share_hi"]]).clip(-WIDEST_LEAD, WIDEST_LEAD)

    def describe_lead(share: float, low: float, high: float) -> str:
        return f"{margin(share)}\n{level(forecast.interval)}: {lead_range(low, high)}"

    tips = [
        f"{row.name}: {describe_settled(map, row.Index) or describe_lead(row.share, row.share_lo, row.share_hi)}\n"
        f"With those above it: {row.total} {map.seat_name}"
        for row in table.itertuples()
    ]
    axis = lead_axis([*lead.ravel(), 0], f"The lead, with its {level(forecast.interval)}")
    return Chart(
        "In order of margin",
        axis,
        row_axis(table["name"] + " · " + table["total"].astype(str)),
        [
            Boxes([axis.low], [axis.high], [deciding - 0.5], [deciding + 0.5], colour="highlight"),
            Rule(0, colour="grey"),
            *interval_rows(lead[:, 0], lead[:, 1], lead[:, 2], tips, party_colours(table["share"])),
        ],
        f"Each number is the running total of {map.seat_name}, from the most Democratic contest down. "
        f"{table['name'].iloc[deciding]} makes {_needed(map)}."
        + f" Leads beyond {WIDEST_LEAD} are drawn at {WIDEST_LEAD}."
        * bool(np.abs(lead).max() == WIDEST_LEAD),
        height=22 * min(len(table), 15),
    )


def deciding_states(forecast: ForecastTables, count: int = 15) -> Chart | None:
    """Each contest's chance of being the tipping point."""
    if "p_tipping" not in forecast.contests or not forecast.contests["p_tipping"].any():
        return None
    table = forecast.contests.query("p_tipping > 0.01 * p_tipping.max()").nlargest(count, "p_tipping")
    goal = forecast.map.majority if forecast.map.tie_break is None else "control"
    marks, title = chance_rows(table["name"], table, "p_tipping", forecast.interval)
    return Chart(
        "The chance of deciding the election",
        percent_axis(table.get("p_tipping_hi", table["p_tipping"]), title),
        row_axis(table["name"]),
        marks,
        f"Line up the contests from the winner’s best to worst. The one that reaches {goal} is the tipping point.",
        height=22 * len(table),
    )


def correlations(forecast: ForecastTables, count: int = 10) -> Chart | None:
    """The correlation of election-day shares among the closest contests that are not fully counted."""
    map, uncertain = forecast.map, forecast.contests.query("share_hi - share_lo > 1e-6")
    closest = sorted((uncertain["share"] - 0.5).abs().nsmallest(count).index)
    if len(closest) < 2:
        return None
    rows, columns = np.tril_indices(len(closest), -1)
    found = 100 * np.corrcoef(forecast.shares[:, [map.contests.index(code) for code in closest]].T)[rows, columns]
    names, fills, half = [map.name(code) for code in closest], CORRELATION_STEPS.of(found), 0.47
    tips = [
        f"{names[row]} and {names[column]}\nCorrelation: {each:.0f} out of 100"
        for row, column, each in zip(rows, columns, found, strict=True)
    ]
    return Chart(
        "How close contests move together",
        Axis(-0.5, len(closest) - 1.5, list(enumerate(closest[:-1]))),
        row_axis(names[1:]),
        [
            Boxes(columns - half, columns + half, rows - 1 - half, rows - 1 + half, colour=fills, tips=tips),
            Labels(columns, rows - 1, [f"{each:.0f}" for each in found], size=11, colour=text_on(fills)),
        ],
        "The correlation of their results, out of 100. A surprise in one is likely to be repeated in the others.",
        height=26 * (len(closest) - 1),
    )
