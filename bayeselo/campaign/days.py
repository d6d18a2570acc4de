"""A day's forecast without its draws: its tables, and what it was made from."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bayeselo.college.forecast import DRAWS, Forecast
from bayeselo.college.loading import load_forecast
from bayeselo.college.metadata import Json
from bayeselo.data.recipes import Recipe
from bayeselo.errors import BayeseloError
from bayeselo.output import PathLike

SUMMARY, CONTESTS, INPUTS = "summary.json", "contests.csv", "inputs.parquet"
DECIMALS = 4  # a hundredth of a point
FIGURES = ["p_dem", "share"]


@dataclass(frozen=True, eq=False)
class Day:
    summary: Json
    contests: pd.DataFrame  # the FIGURES, by contest
    recipe: Recipe | None

    @classmethod
    def of(cls, source: Forecast | PathLike) -> Day:
        """From a forecast, its folder, or the folder of a tracked day."""
        if isinstance(source, Forecast):
            return cls(source.summary(), source.contests[FIGURES], source.parts.recipe)
        folder = Path(source)
        if (folder / DRAWS).exists() or not (folder / SUMMARY).exists():
            return cls.of(load_forecast(folder))
        try:
            contests = pd.read_csv(folder / CONTESTS, index_col="contest", keep_default_na=False)[FIGURES].astype(float)
            recipe = Recipe.from_bytes((folder / INPUTS).read_bytes()) if (folder / INPUTS).exists() else None
        except (OSError, KeyError, ValueError) as error:
            raise _damaged(folder) from error
        return cls(read_summary(folder), contests, recipe)

    @property
    def as_of(self) -> str:
        return self.summary["as_of"]


def read_summary(folder: Path) -> Json:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(folder) from error
    if not (isinstance(summary, dict) and summary.keys() >= {"as_of", "cycle", "candidates", "p_dem", "intervals"}):
        raise _damaged(folder)
    return summary


def files_of(forecast: Forecast) -> dict[str, bytes]:
    """All but the summary and the contests are rounded and compressed. The same forecast gives the same bytes."""
    exact, rounded = forecast.tables(), forecast.tables(DECIMALS)
    files = {name: exact[name].encode() for name in (SUMMARY, CONTESTS)}
    files |= {
        f"{name}.gz": gzip.compress(text.encode(), mtime=0) for name, text in rounded.items() if name not in files
    }
    return files | ({INPUTS: forecast.parts.recipe.to_bytes()} if forecast.parts.recipe else {})


def _damaged(folder: Path) -> BayeseloError:
    return BayeseloError(f"{folder} is damaged, or is not a bayeselo forecast. Restore it, or move it aside.")
