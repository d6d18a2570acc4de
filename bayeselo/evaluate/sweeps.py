"""How much the forecast depends on K, or on each main prior."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from bayeselo.college.chances import with_interval
from bayeselo.college.marginals import marginals_of
from bayeselo.college.metadata import Metadata
from bayeselo.college.summaries import ENDS
from bayeselo.data.race import Race
from bayeselo.display import as_html, as_text
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError, ConvergenceWarning
from bayeselo.evaluate.jobs import run_jobs
from bayeselo.evaluate.reweighting import is_shift, reweighted
from bayeselo.folders import write_result
from bayeselo.gaussian.priors import Prior
from bayeselo.gaussian.threads import threads
from bayeselo.intervals import equal_tails, require_level
from bayeselo.models.classic import Classic
from bayeselo.models.custom import AnyModel, Fittable, PyMCModel, as_model
from bayeselo.models.model import Model
from bayeselo.models.scales import MOST_MIXING, is_mixing, require_known
from bayeselo.output import PathLike, as_csv

type Headline = tuple[dict[str, float], Metadata]
type Settings = Mapping[str, Sequence[object]]

COLUMNS = [name + end for name in ("p_dem", "dem_ev") for end in ENDS]
K_VALUES, FACTORS = (0, 10, 25, 50, 100, 200, 400), (0.5, 2.0)
MAIN_PRIORS = ["national_sd", "lean_sd", "national_step_sd", "contest_step_sd", "national_error_sd", "contest_error_sd"]
MAIN_PRIORS += ["error_mixing", "pollster_sd"]


class Variant(NamedTuple):
    setting: str
    value: str
    model: Fittable
    prior: Prior | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity:
    """`table` has a row for each setting tried. `baseline` is the model as given, or else the first."""

    table: pd.DataFrame
    model: str
    metadata: Metadata
    interval: float
    map: ElectoralMap
    baseline: int

    @property
    def warning(self) -> str | None:
        return None if self.table["converged"].all() else "DO NOT USE the rows whose fit has not converged."

    def report(self, folder: PathLike) -> Path:
        """Write `sensitivity.csv` and `sensitivity.html`, and return the page's path."""
        from bayeselo.report.study_pages import sensitivity_page  # only a page needs the templates

        files = {
            "sensitivity.csv": as_csv(self.table, self.warning, caution=" ".join(self.metadata.cautions)),
            "sensitivity.html": sensitivity_page(self, self.metadata.to_json()),
        }
        return write_result(folder, "sensitivity", files, self.metadata.inputs.paths) / "sensitivity.html"

    def __repr__(self) -> str:
        return as_text([self.warning, self.table.round(3).to_string(index=False), *self.metadata.cautions])

    def _repr_html_(self) -> str:
        lines = [self.warning, f"Sensitivity of {self.model}, {self.metadata.cycle}", *self.metadata.cautions]
        return as_html(lines, self.table.set_index(["setting", "value"]))


def sensitivity(
    model: AnyModel,
    race: Race,
    vary: Settings | None = None,
    *,
    seed: int = 0,
    interval: float = 0.9,
    scheduler: str | None = None,
    progress: bool = True,
) -> Sensitivity:
    """The forecast with each main prior's median halved and doubled; or, for classic, across K.

    `vary` chooses the settings instead: `{"k": [20, 80]}`, or `{prior name: [priors or numbers]}`. The model may be a
    `pm.Model` of this race, or a function from a race to one.
    """
    require_level(interval)
    chosen = as_model(model, race=race)
    variants = _across_k(chosen, vary) if isinstance(chosen, Classic) else _across_priors(chosen, race, vary)
    found: dict[int, Headline] = {}
    if isinstance(chosen, Model) and vary is None:
        found = _by_reweighting(chosen, variants, race, seed, interval, progress)
    refitted = [position for position in range(len(variants)) if position not in found]
    jobs = [(variants[position].model, race, seed, interval) for position in refitted]
    if len(jobs) == 1 and not scheduler:  # it is quicker here, on both its chains' cores
        found[refitted[0]] = _headline(*jobs[0], cores=2)
    else:
        found |= {refitted[job]: each for job, each in run_jobs(_headline, jobs, "Refitting", scheduler, progress)}
    rows = [
        {"setting": each.setting, "value": each.value, **found[position][0], "refitted": position in refitted}
        for position, each in enumerate(variants)
    ]
    baseline = next((position for position, each in enumerate(variants) if each.model == chosen), 0)
    return Sensitivity(pd.DataFrame(rows), chosen.name, found[0][1], interval, race.map, baseline)


def _by_reweighting(
    model: Model, variants: Sequence[Variant], race: Race, seed: int, interval: float, progress: bool
) -> dict[int, Headline]:
    """Those variants, by position, that one fit can answer for. They share its Monte Carlo error."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = model.fit(race, seed=seed, progress=progress, pointwise=False)
    if fit.warning or fit.sampler != "collapsed":
        return {}
    priors, metadata = (
        fit.problem.system.priors,
        replace(fit.metadata, sampler=fit.sampler, diagnostics=fit.diagnostics),
    )

    def headline(variant: Variant) -> Headline | None:
        if variant.prior and not is_shift(priors[variant.setting], variant.prior):
            return None
        mixture = reweighted(fit, {variant.setting: variant.prior} if variant.prior else {})
        if mixture is None:
            return None
        found = marginals_of(mixture)
        chance = with_interval(found.p_dem.mean(), found.p_dem, interval)
        seats = [found.dem_seats.mean(dtype=float), *equal_tails(found.dem_seats.ravel(), interval).round()]
        return dict(zip(COLUMNS, [*chance, *seats], strict=True)) | {"converged": True}, metadata

    with threads(fit.cores) as pool:
        return {position: each for position, each in enumerate(pool.map(headline, variants)) if each}


def _across_k(model: Classic, vary: Settings | None) -> list[Variant]:
    require_known(vary or {}, ["k"])
    values = [float(str(k)) for k in (vary or {}).get("k") or K_VALUES]
    return [Variant("k", f"{k:g}", replace(model, k=k)) for k in values]


def _across_priors(model: Model | PyMCModel, race: Race, vary: Settings | None) -> list[Variant]:
    quantiles = model.prior_quantiles(race)
    if vary is None:
        main = [(name, factor) for name in MAIN_PRIORS if name in quantiles for factor in FACTORS]
        scaled = {(name, factor): Prior.matching(quantiles[name], factor, is_mixing(name)) for name, factor in main}
        possible = {
            key: prior for key, prior in scaled.items() if not is_mixing(key[0]) or prior.at_score(0) <= MOST_MIXING
        }
        tried: list[tuple[str, str, object]] = [
            (name, f"× {factor:g}", prior) for (name, factor), prior in possible.items()
        ]
    else:
        require_known(vary, quantiles)
        tried = [(name, str(prior), prior) for name, priors in vary.items() for prior in priors]
    if not tried:
        raise BayeseloError(f"Choose what to try with vary. This model has: {', '.join(quantiles)}.")
    changed = (Variant(name, label, model.with_priors({name: prior}), Prior.of(prior)) for name, label, prior in tried)
    return [Variant("as given", "", model), *changed]


def _headline(model: Fittable, race: Race, seed: int, interval: float, cores: int = 1) -> Headline:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the row says so
        forecast = model.fit(race, seed=seed, cores=cores, progress=False, pointwise=False).forecast(interval)
    summary, row = forecast.summary(), {}
    for name in ("p_dem", "dem_ev"):
        row[name] = summary[name]
        row |= zip((f"{name}_lo", f"{name}_hi"), summary["intervals"].get(name, ()), strict=False)
    return row | {"converged": not forecast.warning}, forecast.metadata
