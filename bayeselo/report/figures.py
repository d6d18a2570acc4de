"""Every figure, as a function that returns a Matplotlib figure. Save one with `.savefig("name.png")` or `.svg`."""

from collections.abc import Callable
from functools import wraps

import pandas as pd
from matplotlib.figure import Figure

from bayeselo.errors import BayeseloError
from bayeselo.report import backtest_charts, outcome_charts, path_charts, poll_charts, study_charts
from bayeselo.report import county_map as maps
from bayeselo.report.chart import Chart
from bayeselo.report.drawing import draw_chart, draw_counties

__all__ = [
    "correlations", "county_map", "deciding_states", "electoral_votes", "error_by_date", "hundred_outcomes",
    "interval_calibration", "lead_path", "margins", "model_comparison", "poll_surprises", "pollster_effects",
    "predictive_check", "rating_paths", "sensitivity", "tile_map", "timeline", "win_calibration",
]  # fmt: skip


def _figure[**P](chart_of: Callable[P, Chart | None], if_missing: str = "") -> Callable[P, Figure]:
    """A page leaves out a chart that has nothing to show. A figure says why."""

    @wraps(chart_of, assigned=("__name__", "__qualname__", "__doc__"))
    def figure(*arguments: P.args, **options: P.kwargs) -> Figure:
        if (chart := chart_of(*arguments, **options)) is None:
            raise BayeseloError(if_missing)
        return draw_chart(chart)

    return figure


electoral_votes = _figure(outcome_charts.electoral_votes)
hundred_outcomes = _figure(outcome_charts.hundred_outcomes)
tile_map = _figure(outcome_charts.tile_map)
margins = _figure(outcome_charts.margins)
deciding_states = _figure(outcome_charts.deciding_states, "This forecast has no tipping point.")
correlations = _figure(outcome_charts.correlations, "A correlation needs two contests whose shares are uncertain.")
timeline = _figure(
    path_charts.timeline, "This forecast has no timeline. One comes with a fit of ours, and is saved with its report."
)
lead_path = _figure(path_charts.lead_path, 'This forecast has no path for that place. Try a state, such as "PA".')
rating_paths = _figure(
    path_charts.rating_paths, 'classic rates only the states. Name one, as in rating_paths(forecast, "PA").'
)
pollster_effects = _figure(poll_charts.pollster_effects, "This forecast has no pollster effects.")
predictive_check = _figure(poll_charts.predictive_check, "This forecast has no simulated polls.")
poll_surprises = _figure(poll_charts.poll_surprises, "This forecast has no polls that were predicted from the others.")
model_comparison = _figure(study_charts.model_comparison)
sensitivity = _figure(study_charts.sensitivity)
win_calibration = _figure(backtest_charts.win_calibration, "None of these models gives chances.")
interval_calibration = _figure(backtest_charts.interval_calibration, "None of these models gives intervals.")
error_by_date = _figure(backtest_charts.error_by_date)


def county_map(counties: pd.DataFrame, show: str = "lead", interval: float = 0.9) -> Figure:
    """From a result's `counties`. `show` is "lead" or "uncertainty"."""
    layer = maps.lead_layer(counties["share"]) if show == "lead" else maps.uncertainty_layer(counties, interval)
    return draw_counties(maps.county_map(counties, [layer], []), layer)
