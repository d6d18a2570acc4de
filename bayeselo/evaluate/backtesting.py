"""Forecasting past elections from what was known at the time, and scoring the forecasts."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd

from bayeselo.college.tally import dem_wins
from bayeselo.data.contests import NATION, packaged
from bayeselo.data.history import UNCERTIFIED_CYCLE
from bayeselo.data.joint_race import presidency_of
from bayeselo.data.loading import offices_named
from bayeselo.data.nominees import Names
from bayeselo.data.race import Race
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.display import as_html
from bayeselo.errors import BayeseloError
from bayeselo.evaluate import scores
from bayeselo.evaluate.differences import compute_differences
from bayeselo.evaluate.jobs import IN_A_WORKER, run_jobs
from bayeselo.evaluate.outcomes import LATE_POLLS_ONLY, PAST, outcome_of, past_race
from bayeselo.folders import write_result
from bayeselo.models.classic import Classic
from bayeselo.models.custom import AnyModel, Fittable, as_model
from bayeselo.models.presets import BAYESIAN, MODELS
from bayeselo.output import PathLike, as_csv, write_files
from bayeselo.wording import counted

REPEAT = "repeat"
KEY = ["model", "days", "cycle"]
CAVEAT = (
    "Ours is a backtest, built after the results were known; the published forecasts were mostly made live. "
    "States err together, so an election is close to one observation, and so few elections settle little."
)
UNCERTIFIED_CAUTION = f"The results of {UNCERTIFIED_CYCLE} are uncertified."


class Scored(TypedDict):
    """One forecast's row of scores, and its columns by state."""

    scores: dict[str, float]
    states: dict[str, list[float] | list[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """`scores` has a row for each model, date and cycle; `states` has one for each state in each of those."""

    scores: pd.DataFrame
    states: pd.DataFrame
    seed: int
    offices: tuple[str, ...] = (PRESIDENT,)

    @property
    def of_senate(self) -> bool:
        return self.offices == (SENATE,)

    @property
    def published(self) -> pd.DataFrame:
        """Other forecasters' election-eve scores."""
        return self._of_these_cycles("published_senate_scores.csv" if self.of_senate else "published_scores.csv")

    @property
    def published_chances(self) -> pd.DataFrame:
        """Other forecasters' last chances for the Democratic candidate for president."""
        return self._of_these_cycles("published_chances.csv").iloc[: 0 if self.of_senate else None]

    def _of_these_cycles(self, table: str) -> pd.DataFrame:
        return packaged(table).loc[lambda rows: rows["cycle"].isin(self.scores["cycle"])]

    @property
    def main_model(self) -> str:
        """The model that the page leads with: `mrf` if it was scored, and otherwise the last."""
        models = list(self.scores["model"].unique())
        return "mrf" if "mrf" in models else models[-1]

    @property
    def differences(self) -> pd.DataFrame:
        """Each other model's scores less those of `main_model`, paired by cycle, with standard errors."""
        return compute_differences(self.scores, self.main_model)

    @property
    def cautions(self) -> list[str]:
        is_uncertified = (self.scores["cycle"] == UNCERTIFIED_CYCLE).any()
        return [CAVEAT, UNCERTIFIED_CAUTION] if is_uncertified else [CAVEAT]

    @property
    def warning(self) -> str | None:
        failed = int((~self.scores["converged"]).sum())
        return (
            f"DO NOT USE: {counted(failed, 'fit')} failed the diagnostics; see the column converged."
            if failed
            else None
        )

    def means(self, cycles: Sequence[int] | None = None) -> pd.DataFrame:
        """Scores by model and days out, averaged over cycles."""
        rows = self.scores[self.scores["cycle"].isin(cycles or self.scores["cycle"])]
        return (
            rows.drop(columns=["cycle", "converged", "p_dem", "dem_won"]).groupby(["days", "model"], sort=False).mean()
        )

    def report(self, folder: PathLike) -> Path:
        """Write `scores.csv`, `states.csv`, `differences.csv` and `backtest.html`, and return the page's path."""
        from bayeselo.report.backtest_page import render  # only a page needs the templates

        tables = {"scores.csv": self.scores, "states.csv": self.states, "differences.csv": self.differences}
        files = {name: as_csv(table.round(5), self.warning) for name, table in tables.items()}
        files["backtest.html"] = render(self)
        return write_result(folder, "backtest", files) / "backtest.html"

    def __repr__(self) -> str:
        eve = self.published.set_index(["cycle", "forecaster"]).drop(columns="without", errors="ignore")
        parts = [
            self.warning,
            self.means().round(3).to_string(),
            self._describe_differences(),
            f"Published, election eve:\n{eve.to_string()}",
            *self.cautions,
        ]
        return "\n\n".join(part for part in parts if part)

    def _describe_differences(self) -> str | None:
        crps_rows = self.differences.query("score == 'crps'")
        return f"Paired by cycle:\n{crps_rows.round(3).to_string(index=False)}" if len(crps_rows) else None

    def _repr_html_(self) -> str:
        return as_html([self.warning, "Backtest: means over the cycles", *self.cautions], self.means())


def _score(model: Fittable | None, race: Race, seed: int) -> Scored:
    """Without a model, the last election repeats."""
    truth, converged = outcome_of(race), True
    contests, seats = list(truth.shares.index), truth.seats.to_numpy()
    places = [*contests, NATION]
    if model is None:
        last = presidency_of(race).history.shares.iloc[-1]
        draws, chance = last[places].to_numpy()[None], 1.0 * (last[contests].to_numpy() > 0.5)
        overall = float(chance @ seats >= race.map.majority)
    elif isinstance(model, Classic):
        forecast = model.fit(race, seed=seed).forecast()
        draws = np.append(forecast.contests.loc[contests, "share"], forecast.shares[:, -1].mean())[None]
        chance, overall = forecast.contests.loc[contests, "p_dem"].to_numpy(), forecast.summary()["p_dem"]
    else:
        fit = model.fit(race, seed=seed, **IN_A_WORKER)
        every_place, converged = fit.shares.reshape(-1, len(fit.map.places)), not fit.warning
        draws = every_place[:, [fit.map.places.index(place) for place in places]]
        chance, overall = (draws[:, :-1] > 0.5).mean(axis=0), float(np.mean(dem_wins(every_place, fit.map)))
    shares, result, close = draws[:, :-1], truth.shares.to_numpy(), truth.close
    found = scores.winner_scores(chance, result, seats) | scores.share_scores(shares, result)
    found |= {f"{name}_battlegrounds": each for name, each in scores.distances(shares[:, close], result[close]).items()}
    found |= scores.national_scores(draws[:, -1], truth.national, overall, truth.dem_won)
    by_state = {"p_dem": chance, "share": shares.mean(axis=0), "result": result, "rank": (shares < result).mean(axis=0)}
    found |= {"polls": len(race.polls), "p_dem": overall, "dem_won": truth.dem_won, "converged": converged}
    return {"scores": found, "states": {"state": contests, **{name: each.tolist() for name, each in by_state.items()}}}


def _fingerprint(seed: int, offices: Sequence[str]) -> str:
    """Of the code and tables, so that a resumed run never mixes two versions. The polls are pinned by a table."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256(str((seed, offices)).encode())
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.csv")]):
        if path.relative_to(package).parts[0] not in ("report", "counties", "cli"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def backtest(
    cycles: Sequence[int] | None = None,
    days: Sequence[int] | None = None,
    models: Sequence[str] | Mapping[str, AnyModel] | None = None,
    *,
    office: Names = PRESIDENT,
    seed: int = 0,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Backtest:
    """Score each model in each cycle, some days out. With `out`, finished fits are kept there and a rerun resumes.

    `models` is a list of names, or `{name: model}` for models of your own, which are always fitted afresh. Such a model
    may be a function from a race to a `pm.Model`. Without `cycles`, all are scored; but those with only their last
    weeks' polls, which for president are 2000 and 2004 and for the Senate 2006 to 2016, only on the eve.
    `office` is "president" or "senate". With a list of both, the presidency is scored from fits to both.
    """
    offices = offices_named(office)
    past, usual_days = PAST[offices]
    late_cycles = LATE_POLLS_ONLY[offices[-1]]
    days, with_senate = usual_days if days is None else days, SENATE in offices
    if models is None:
        models = list(BAYESIAN) if with_senate else [REPEAT, *MODELS]
    if isinstance(models, Mapping):
        out = None
    elif not all(isinstance(name, str) for name in models):
        raise BayeseloError("Give models of your own by name: models={'mine': model}.")
    named = models if isinstance(models, Mapping) else {name: name for name in models}
    built = {str(name): None if model == REPEAT else as_model(model, name) for name, model in named.items()}
    if with_senate and any(model is None or isinstance(model, Classic) for model in built.values()):
        raise BayeseloError(
            "repeat and classic forecast only the presidency. With the Senate, use elo, effects or mrf."
        )
    if not set(cycles or ()) <= set(past) or not all(0 <= day <= 365 for day in days):
        raise BayeseloError(
            f"This backtest takes election years from {past[0]} to {past[-1]}, and from 0 to 365 days out."
        )
    keys = list(dict.fromkeys((model, day, cycle) for day, model, cycle in product(days, built, cycles or past)))
    keys = [(model, day, cycle) for model, day, cycle in keys if cycles or day <= 1 or cycle not in late_cycles]
    folder, version = Path(out or "") / "finished", _fingerprint(seed, offices)
    files = {key: "{}-{}-{}-{}.json".format(*key, version) for key in keys}
    done: dict[tuple[str, int, int], Scored] = {}
    for key in keys if out else []:
        with suppress(OSError, ValueError):
            done[key] = json.loads((folder / files[key]).read_text())
    todo = [key for key in keys if key not in done]
    jobs = [(built[model], past_race(cycle, day, offices), seed) for model, day, cycle in todo]
    for position, result in run_jobs(_score, jobs, "Backtesting", scheduler, progress):
        done[todo[position]] = result
        if out:
            write_files(folder, {files[todo[position]]: json.dumps(result)})
    labels = {key: dict(zip(KEY, key, strict=True)) for key in keys}
    table = pd.DataFrame([labels[key] | done[key]["scores"] for key in keys])
    measures = ["rmse", "bias", "brier", "brier_electors", "log_loss", "crps", "joint"]
    columns = [*KEY, *measures, *(f"coverage_{level}" for level in scores.LEVELS), "p_dem", "converged"]
    columns += ["polls", "rmse_battlegrounds", "crps_battlegrounds", "national_miss", "national_error", "national_crps"]
    columns += ["dem_won", "brier_winner"]
    states = pd.concat([pd.DataFrame(labels[key] | done[key]["states"]) for key in keys], ignore_index=True)
    return Backtest(table.reindex(columns=columns), states, seed, offices)
