"""Adding a day's forecast to a history, and filling in earlier days."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd

from bayeselo.campaign.changes import Changes
from bayeselo.campaign.days import SUMMARY, files_of
from bayeselo.campaign.diffing import diff
from bayeselo.campaign.history import (
    DAYS,
    HISTORY,
    build_history_result,
    day_folder,
    offices_tracked,
    read_history,
    stage_day,
)
from bayeselo.college.forecast import FAILED, Forecast
from bayeselo.college.loading import load_forecast
from bayeselo.data.dates import parse_as_of
from bayeselo.data.race import Race
from bayeselo.display import as_html, as_text
from bayeselo.errors import BayeseloError
from bayeselo.evaluate.jobs import IN_A_WORKER, run_jobs
from bayeselo.folders import Result, require_room, stage_results
from bayeselo.intervals import require_level
from bayeselo.models.classic import Classic
from bayeselo.models.custom import PyMCModel
from bayeselo.models.model import Model
from bayeselo.models.presets import MRF
from bayeselo.output import PathLike, locked, open_transaction
from bayeselo.wording import counted, joined

type AnyModel = Model | Classic | PyMCModel

RUN_LOCK = ".tracking.lock"


@dataclass(frozen=True, eq=False, repr=False)
class Tracked:
    """`forecast` is the latest day's, or the one that `failed` today. `added` and `failed` are dates."""

    folder: Path
    forecast: Forecast
    history: pd.DataFrame
    added: tuple[str, ...]
    failed: tuple[str, ...]

    @property
    def warning(self) -> str | None:
        if not self.failed:
            return None
        return f"Not added, as the fit failed its diagnostics: {joined(self.failed)}. Run again with more --draws."

    def _lines(self) -> list[str | None]:
        added = self.added[0] if len(self.added) == 1 else counted(len(self.added), "day")
        done = f"Added {added}" if self.added else "Added nothing" + (", as earlier days stay" * (not self.failed))
        days, shown = self.history["as_of"], self.forecast.metadata.as_of
        lines = [f"{done}. The history in {self.folder} has {counted(len(days), 'day')}."]
        if self.added and shown > max(self.added) and not self.failed:
            lines.append(f"The latest forecast is still that of {shown}.")
        if _to_come(days).any():
            remedy = f"If that is a slip, delete {day_folder(self.folder, days.max())} and {self.folder / HISTORY}."
            lines.append(f"Its last day, {days.max()}, is still to come. {remedy}")
        return [*lines, self.warning]

    def __repr__(self) -> str:
        return as_text([repr(self.forecast), *self._lines()])

    def _repr_html_(self) -> str:
        return as_html(self._lines(), self.history.set_index("as_of").filter(regex="^(p_dem|dem_ev$|recon)"))


def track(
    folder: PathLike,
    race: Race,
    model: AnyModel | None = None,
    *,
    start: str | date | None = None,
    every: int | None = None,
    interval: float = 0.9,
    report: bool = True,
    scheduler: str | None = None,
    progress: bool = True,
    **fit_options: object,
) -> Tracked:
    """Add the forecast of the race's day to the history in `folder`, and refresh the latest forecast there.

    With `start`, the missing days from then on are filled in, one in `every` (7), and marked as reconstructed. So is
    the race's own day if a later one is already published. Other options, such as `seed`, go to `model.fit`.
    """
    root, chosen, today = Path(folder), model or MRF(), f"{race.as_of:%Y-%m-%d}"
    require_level(interval)
    wanted = _earlier_days(race, start, every)
    for kind in ("forecast", "history", "diff"):
        require_room(root, kind, race.inputs.paths)
    with locked(root / DAYS, RUN_LOCK):
        history = read_history(root)
        for cycle in set(history["cycle"]) - {race.cycle}:
            raise BayeseloError(f"{root} tracks the election of {cycle}, not {race.cycle}. Choose another folder.")
        if len(history) and (offices := offices_tracked(history)) != race.offices:
            raise BayeseloError(f"{root} tracks --office {' --office '.join(offices)}. Choose another folder.")
        is_latest = _is_latest(today, history)
        missing = sorted({*wanted, *[today] * (not is_latest)} - set(history["as_of"]), reverse=True)
        jobs, succeeded = [(chosen, race.on(day), interval, fit_options) for day in missing], {}
        for position, files in run_jobs(_reconstructed, jobs, "Filling in", scheduler, progress):
            succeeded[missing[position]] = files is not None
            if files is not None:
                with open_transaction() as transaction:
                    stage_day(transaction, root, missing[position], files)
        if is_latest:
            forecast = chosen.fit(race, progress=progress, **fit_options).forecast(interval)  # type: ignore[arg-type]
            succeeded[today] = not forecast.warning
        else:
            forecast = load_forecast(root)
        forecast, history = _publish_forecast(root, forecast, chosen, is_new_day=is_latest, with_page=report)
    added, failed = (tuple(day for day in sorted(succeeded) if succeeded[day] == well) for well in (True, False))
    return Tracked(root, forecast, history, added, failed)


def _to_come(days: pd.Series) -> pd.Series:
    return days > date.today().isoformat()


def _is_latest(day: str, history: pd.DataFrame) -> bool:
    """A day still to come is a rehearsal or a slip, and does not hold back one that has come."""
    published = history.loc[~history["reconstructed"], "as_of"]
    if day <= date.today().isoformat():
        published = published[~_to_come(published)]
    return bool((published <= day).all())


def _earlier_days(race: Race, start: str | date | None, every: int | None) -> list[str]:
    if start is None:
        if every is not None:
            raise BayeseloError("--every needs a date to start from. Give it with --from.")
        return []
    first = race.on(parse_as_of(start)).as_of
    if first > race.as_of:
        raise BayeseloError(f"The first day, {first:%Y-%m-%d}, is after the as-of date, {race.as_of:%Y-%m-%d}.")
    if every is not None and (every < 1 or every % 1):
        raise BayeseloError(f"--every is a whole number of days, from 1 up, not {every}.")
    days = pd.date_range(first, race.as_of)[: -1 : int(every or 7)]
    return list(days.strftime("%Y-%m-%d"))


def _reconstructed(
    model: AnyModel, race: Race, interval: float, options: Mapping[str, object]
) -> dict[str, bytes] | None:
    """A day's files, unless its fit failed."""
    forecast = model.fit(race, **{**options, **IN_A_WORKER}).forecast(interval)  # type: ignore[arg-type]
    marked = replace(forecast, metadata=replace(forecast.metadata, reconstructed=True))
    return None if forecast.warning else files_of(marked)


def _publish_forecast(
    root: Path, forecast: Forecast, model: AnyModel, is_new_day: bool, with_page: bool
) -> tuple[Forecast, pd.DataFrame]:
    """Write the day, what changed, the history and the forecast in one transaction, and return the last two."""
    today, results = forecast.metadata.as_of, []
    day_files: dict[str, bytes] = {}
    if is_new_day and not forecast.warning:
        changes = _since_the_day_before(root, forecast, model)
        tables = changes.tables() if changes else {}
        if changes:
            forecast = replace(forecast, metadata=replace(forecast.metadata, what_changed=changes.sentences))
        day_files = files_of(forecast) | {name: text.encode() for name, text in tables.items()}
        results.append(Result(root, "diff", tables))
    history = read_history(root, json.loads(day_files[SUMMARY]) if day_files else None)
    results.append(build_history_result(root, history))
    if not forecast.warning:
        forecast = forecast.with_history(history[history["as_of"] <= today])
    results += forecast.build_results(root / FAILED if forecast.warning else root, with_page)
    with open_transaction() as transaction:
        if day_files:
            stage_day(transaction, root, today, day_files)
        stage_results(transaction, results)
    return forecast, history


def _since_the_day_before(root: Path, forecast: Forecast, model: AnyModel) -> Changes | None:
    earlier = [day for day in read_history(root)["as_of"] if day < forecast.metadata.as_of]
    if not (earlier and day_folder(root, earlier[-1]).exists()):
        return None
    return diff(day_folder(root, earlier[-1]), forecast, model if isinstance(model, Model) else None)
