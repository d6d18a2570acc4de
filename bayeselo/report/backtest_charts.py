"""Charts of a backtest. A model has the same look in each. One that its models cannot give is None."""

from collections.abc import Iterable, Sequence
from itertools import cycle, product

import numpy as np
from numpy.typing import ArrayLike

from bayeselo.glossary import model_title
from bayeselo.report.axes import number_axis, percent_axis
from bayeselo.report.chart import Axis, Chart, Dots, Line, Mark, Shape
from bayeselo.report.protocols import BacktestTables
from bayeselo.wording import counted, percent

REPEAT = "repeat"
LOOKS: dict[str, tuple[str, Shape]] = {
    REPEAT: ("grey", "ring"),
    "classic": ("gold", "diamond"),
    "elo": ("green", "triangle"),
    "effects": ("purple", "square"),
    "mrf": ("ink", "circle"),
}
OTHER_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "triangle")
CHANCE_EDGES = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95]
LEVELS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])


def error_by_date(backtest: BacktestTables) -> Chart:
    """Each model's error in the share, by days before the election."""
    means, marks = backtest.means().reset_index().sort_values("days", kind="stable"), []
    for model, rows in means.groupby("model", sort=False):
        tips = (f"{counted(days, 'day')} out: {rmse:.2f} points" for days, rmse in rows[["days", "rmse"]].to_numpy())
        marks += _series(backtest, model, rows["days"], rows["rmse"], tips)
    days = number_axis(means["days"], "Days before the election", least_step=1)
    return Chart(
        "The typical miss, by date",
        Axis(days.high, days.low, days.ticks, days.title),
        number_axis(means["rmse"], "Points of share", from_zero=True),
        marks,
        "The mean over the elections that have a forecast at that date.",
    )


def win_calibration(backtest: BacktestTables) -> Chart | None:
    """How often states went Democratic, by the chance that they were given, over all dates."""
    marks = []
    for model, rows in backtest.states[backtest.states["model"] != REPEAT].groupby("model", sort=False):
        bins = rows.assign(won=rows["result"] > 0.5).groupby(np.digitize(rows["p_dem"], CHANCE_EDGES))
        said, happened = bins["p_dem"].mean(), bins["won"].mean()
        tips = (
            f"Given {percent(chance)}, the Democrat won {share:.0%} of {counted(count, 'time')}"
            for chance, share, count in zip(said, happened, bins.size(), strict=True)
        )
        marks += _series(backtest, model, said, happened, tips)
    caption = "States at all dates, grouped by their chance."
    return _against_diagonal("Are the chances right?", "The chance given", "How often it happened", marks, caption)


def interval_calibration(backtest: BacktestTables) -> Chart | None:
    """How often intervals of each level held the result, over all dates."""
    with_intervals, marks = backtest.scores.dropna(subset="coverage_80")["model"], []
    for model, rows in backtest.states[backtest.states["model"].isin(with_intervals)].groupby("model", sort=False):
        held = [((rows["rank"] - 0.5).abs() <= each / 2).mean() for each in LEVELS]
        tips = (
            f"The {each:.0%} interval held {share:.0%} of results" for each, share in zip(LEVELS, held, strict=True)
        )
        marks += _series(backtest, model, LEVELS, held, tips)
    across, caption = "The interval’s level", "Below the diagonal, they are too narrow."
    return _against_diagonal("Are the intervals right?", across, "How often it held the result", marks, caption)


def _series(backtest: BacktestTables, model: str, across: ArrayLike, up: ArrayLike, tips: Iterable[str]) -> list[Mark]:
    others = [name for name in backtest.scores["model"].unique() if name not in LOOKS]
    spare = cycle((colour, shape) for shape, colour in product(OTHER_SHAPES, ("teal", "orange", "dem", "rep")))
    (colour, shape), title = (LOOKS | dict(zip(others, spare, strict=False)))[model], model_title(model)
    return [
        Line(across, up, width=1.5, colour=colour),
        Dots(across, up, shape, colour=colour, name=title, tips=[f"{title}\n{tip}" for tip in tips]),
    ]


def _against_diagonal(title: str, across: str, up: str, marks: Sequence[Mark], caption: str) -> Chart | None:
    if not marks:
        return None
    ideal = Line([0, 1], [0, 1], dashed=True, width=1, colour="grey", name="Ideal")
    return Chart(title, percent_axis(title=across), percent_axis(title=up), [ideal, *marks], caption, height=280)
