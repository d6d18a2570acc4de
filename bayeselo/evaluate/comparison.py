"""Comparing models on the same polls: PSIS-LOO, stacking, and a leave-future-out score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import arviz_stats
import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.forecast import Forecast
from bayeselo.college.tally import dem_wins
from bayeselo.data.polls import TIDY
from bayeselo.data.race import Race
from bayeselo.data.selection import known_by
from bayeselo.display import as_html, as_text
from bayeselo.errors import BayeseloError
from bayeselo.evaluate.pointwise import future_log_densities, leave_one_out
from bayeselo.evaluate.stacking import first_warning, stack
from bayeselo.folders import Result, write_results
from bayeselo.intervals import require_level
from bayeselo.models.classic import Classic, ClassicFit
from bayeselo.models.custom import AnyModel, PyMCFit, as_model
from bayeselo.models.fit import Fit
from bayeselo.output import PathLike, as_csv
from bayeselo.wording import joined

type Entrant = Fit | PyMCFit | Forecast | xr.DataTree | AnyModel

CAVEAT = (
    "Predicting polls well is not predicting elections well: all polls share an error that no poll can reveal. "
    "The backtest scores forecasts against results."
)
FUTURE_DAYS = 14
FEWEST_POLLS, SMALLEST_DIFFERENCE = 100, 4  # ArviZ's, below which the standard error of a difference misleads


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`table` is ArviZ's, best first, with Pareto k, the leave-future-out score and each model's forecast added."""

    table: pd.DataFrame
    forecasts: Mapping[str, Forecast]
    future_polls: int
    future_days: int
    interval: float

    @property
    def warning(self) -> str | None:
        return first_warning(self.forecasts)

    @property
    def _first(self) -> Forecast:
        return next(iter(self.forecasts.values()))

    @property
    def verdict(self) -> str:
        """Which model predicts the polls best, if they can tell."""
        return self.verdict_by(str)

    def verdict_by(self, title_of: Callable[[str], str]) -> str:
        behind = self.table["elpd"].max() - self.table["elpd"]
        best = self.table.index[(behind <= 2 * self.table["dse"]) | (behind < SMALLEST_DIFFERENCE)].map(title_of)
        if len(self._first.polls) < FEWEST_POLLS:
            return "There are too few polls to rank these models"
        if len(best) > 1:
            return f"The models {joined(best)} predict these polls about equally well"
        return f"The model {best[0]} predicts these polls best"

    @property
    def doubts(self) -> list[str]:
        """ArviZ's warnings, in words."""
        return self.doubts_by(str)

    def doubts_by(self, title_of: Callable[[str], str]) -> list[str]:
        count = len(self._first.polls)
        few = f"ArviZ warns that differences are unreliable with under {FEWEST_POLLS} polls, and this race has {count}."
        rough = [
            f"For {title_of(name)}, Pareto k is too high in {high} of the polls, so its score may be flattered."
            for name, high in self.table["pareto_k_high"].items()
            if high
        ]
        return [f"{few} So are the stacking weights."] * (count < FEWEST_POLLS) + rough

    def stacked(self, interval: float | None = None) -> Forecast:
        """The models' forecasts, mixed by their stacking weights."""
        return stack(self.forecasts, self.table["weight"].to_dict(), self.interval if interval is None else interval)

    def report(self, folder: PathLike, stacked_directory: PathLike | None = None) -> Path:
        """Write `comparison.csv` and `comparison.html`, and return the page's path.

        With `stacked_directory`, the stacked forecast is saved there too: either both are written, or neither is.
        """
        from bayeselo.report.study_pages import comparison_page  # only a page needs the templates

        stacked = self.stacked()
        files = {
            "comparison.csv": as_csv(
                self.table.reset_index(), self.warning, caution=" ".join(stacked.metadata.cautions)
            ),
            "comparison.html": comparison_page(self, stacked, CAVEAT),
        }
        results = [Result(Path(folder), "comparison", files, stacked.metadata.inputs.paths)]
        if stacked_directory is not None:
            results += stacked.build_results(stacked.choose_directory(Path(stacked_directory)), with_page=False)
        write_results(results)
        return Path(folder) / "comparison.html"

    def _lines(self) -> list[str]:
        future = f"lfo scores the last {self.future_days} days' polls ({self.future_polls}) from the earlier ones."
        return [f"{self.verdict}.", *self.doubts, future, CAVEAT, *self._first.metadata.cautions]

    def __repr__(self) -> str:
        return as_text([self.warning, self.table.round(2).to_string(na_rep=""), *self._lines()])

    def _repr_html_(self) -> str:
        return as_html([self.warning, *self._lines()], self.table)


def compare(
    fits: Mapping[str, Entrant], future_days: int = FUTURE_DAYS, *, race: Race | None = None, interval: float = 0.9
) -> Comparison:
    """Compare fits to the same polls. Higher `elpd` and `lfo` are better.

    An entry may also be the draws of a changed `to_pymc` model, as a tree or a forecast, with their log likelihood; or
    a model, which is then fitted. `race` is needed only if no entry is a fit.
    """
    require_level(interval)
    if len(fits) < 2:
        raise BayeseloError("A comparison needs at least two fits.")
    race = race or next((each.race for each in fits.values() if isinstance(each, Fit | PyMCFit)), None)
    fitted = {str(name): _fitted(str(name), each, race) for name, each in fits.items()}
    forecasts = {name: each if isinstance(each, Forecast) else each.forecast() for name, each in fitted.items()}
    loos = {name: leave_one_out(name, forecast) for name, forecast in forecasts.items()}
    polls = _same_polls(forecasts)
    newest = polls[["end_date", "published"]].max().max()
    future = ~known_by(polls, newest - pd.Timedelta(days=future_days)).to_numpy()
    later = {name: future_log_densities(each, future) for name, each in fitted.items() if isinstance(each, Fit)}
    best = max(later.values(), key=np.sum, default=np.empty(0))
    added = {
        name: {
            "pareto_k_max": float(loos[name].pareto_k.max()),
            "pareto_k_high": int((loos[name].pareto_k > loos[name].good_k).sum()),
            "lfo": later[name].sum() if name in later else np.nan,
            "lfo_dse": np.sqrt(len(best) * np.var(later[name] - best)) if name in later else np.nan,
            "p_dem": dem_wins(forecast.shares, forecast.map).mean(),
        }
        for name, forecast in forecasts.items()
    }
    table = arviz_stats.compare(loos, method="stacking", round_to="none").rename_axis("model")
    table = table.join(pd.DataFrame.from_dict(added, orient="index"))
    return Comparison(table, forecasts, int(future.sum()), future_days, interval)


def _fitted(name: str, entrant: Entrant, race: Race | None) -> Fit | PyMCFit | Forecast:
    if isinstance(entrant, Fit | PyMCFit | Forecast):
        return entrant
    model = None if isinstance(entrant, xr.DataTree | ClassicFit) else as_model(entrant, name, race)
    if isinstance(entrant, ClassicFit) or isinstance(model, Classic):
        raise BayeseloError(f"{name!r} has no likelihood. classic is compared in backtests.")
    if race is None:
        raise BayeseloError(f"{name!r} is not a fit, so pass the race too: compare(..., race=race).")
    if isinstance(entrant, xr.DataTree):
        return Forecast.from_draws(entrant, race, name=name)
    assert model is not None
    return model.fit(race)


def _same_polls(forecasts: Mapping[str, Forecast]) -> pd.DataFrame:
    first = next(iter(forecasts.values()))
    for name, forecast in forecasts.items():
        if not forecast.polls[list(TIDY)].astype(TIDY).equals(first.polls[list(TIDY)].astype(TIDY)):
            raise BayeseloError(f"{name!r} was fitted to other polls. Fit every model to the same race.")
        if forecast.map.seats != first.map.seats:
            raise BayeseloError(f"{name!r} forecasts other contests than the first model does.")
    return first.polls
