"""A model: a prior mean, terms, and priors on their scales."""

from __future__ import annotations  # so that inspect.signature does not need PyMC imported

import warnings
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayeselo.college.metadata import Metadata
from bayeselo.data.history import CYCLES
from bayeselo.data.inputs import Inputs
from bayeselo.data.joint_race import presidency_of, senate_of
from bayeselo.data.polls import AVERAGES_ARE_NOT_POLLS
from bayeselo.data.presidential import load_presidency
from bayeselo.data.race import Race
from bayeselo.data.recipes import Preset
from bayeselo.display import as_html, as_text
from bayeselo.electoral_map import Edge
from bayeselo.errors import BayeseloError, ConvergenceWarning
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.draws import Sampling
from bayeselo.gaussian.priors import Prior, values_at
from bayeselo.gaussian.tails import Tails
from bayeselo.gaussian.terms import Effect, Field, Term, Walk
from bayeselo.gaussian.threads import one_blas_thread
from bayeselo.glossary import MEANINGS
from bayeselo.models import assembly, candidates, scales
from bayeselo.models.explanations import discounted_polls
from bayeselo.models.fit import Fit
from bayeselo.models.nation import describe_figures
from bayeselo.models.problem import NOISE, POLL_TAILS, Problem
from bayeselo.models.samplers import sample_nuts, sampler_for
from bayeselo.models.seat_outliers import add_seat_outliers
from bayeselo.models.terms import PriorMean, calibrated, fundamentals

if TYPE_CHECKING:
    import pymc as pm

type TermSource = Term | Callable[[Race], Term]
type MeanSource = ArrayLike | Callable[[Race], PriorMean | ArrayLike]

MAX_POLLS = 100_000
FELL_BACK = "The collapsed sampler did not mix under these priors, so nuts was used."


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Model:
    """Any mix of Gaussian terms about a prior mean. `be.terms` has those of the presets.

    `prior_mean` is the election-day gaps, by unit, and `terms` are each a `Level`, `Field`, `Walk` or `Effect`. Any of
    them may be a function of the race. `priors` sets any scale's prior by name, with a `Prior` or with a number that
    fixes it. `correction`, from 0 to 1, is how much of the expected polling error to apply. Without `heavy_tails`,
    every poll's noise is normal, and a wild poll counts in full.
    """

    prior_mean: MeanSource
    terms: tuple[TermSource, ...]
    own_priors: Mapping[str, Prior]
    correction: float
    heavy_tails: bool
    name: str
    inputs: Inputs
    preset_options: tuple[bool, list[Edge] | None] | None = None  # `weekly` and `edges`

    def __init__(
        self,
        prior_mean: MeanSource,
        terms: Iterable[TermSource],
        priors: Mapping[str, object] | None = None,
        *,
        correction: float = 1,
        heavy_tails: bool = True,
        name: str = "model",
        inputs: Inputs | None = None,
    ) -> None:
        if not 0 <= correction <= 1:
            raise BayeseloError(f"The correction is from 0 to 1, not {correction}.")
        vars(self).update(
            prior_mean=prior_mean,
            terms=tuple(terms),
            own_priors=scales.checked_priors(priors or {}),
            correction=correction,
            heavy_tails=heavy_tails,
            name=name,
            inputs=inputs or Inputs(),
        )

    @property
    def preset(self) -> Preset | None:
        """If it is a preset with no further terms: all that it takes to make it again."""
        if self.preset_options is None:
            return None
        priors = {
            name: (prior.distribution, prior.transform, {key: float(each) for key, each in prior.parameters.items()})
            for name, prior in self.own_priors.items()
        }
        weekly, edges = self.preset_options
        return Preset(
            name=self.name,
            priors=priors,
            correction=float(self.correction),
            heavy_tails=bool(self.heavy_tails),
            weekly=weekly,
            edges=edges,
        )

    def with_priors(self, priors: Mapping[str, object]) -> Model:
        """The same model, with these priors in the place of its own."""
        changed = copy(self)
        vars(changed)["own_priors"] = scales.checked_priors({**self.own_priors, **priors})
        return changed

    def priors(self, race: Race) -> dict[str, Prior]:
        """Every scale's prior for this race: your own, or else what earlier cycles suggest."""
        return self._priors(race, self._terms(race), self._mean(race))

    def prior_quantiles(self, race: Race) -> dict[str, Float[Array, " 3"]]:
        """Of each scale that the race uses: at the normal scores −1, 0 and 1."""
        return {name: prior.at_score([-1, 0, 1]) for name, prior in self.problem(race).system.priors.items()}

    def problem(self, race: Race) -> Problem:
        """The model posed on a race."""
        if race.rows.averages:
            raise BayeseloError(AVERAGES_ARE_NOT_POLLS)
        if len(race.polls) > MAX_POLLS:
            raise BayeseloError(f"{len(race.polls):,} polls are over the limit of {MAX_POLLS:,}.")
        terms, mean = self._terms(race), self._mean(race)
        priors = self._priors(race, terms, mean) | {f"{assembly.FLOOR}_sd": Prior.of(assembly.FLOOR_SD)}
        terms = [term for term in terms if not assembly.is_empty(term)]
        terms += assembly.floor_for(terms, race.map)
        used = dict.fromkeys([*(name for term in terms for name in term.scales), NOISE])
        for name in (name for name in used if name not in priors):
            raise BayeseloError(f"The scale {name!r} needs a prior: priors={{{name!r}: Prior.around(5)}}.")
        assembly.require_sane_sizes(terms, values_at(priors, {}))
        error = calibrated(race, "expected_error")
        gaps = assembly.prior_gaps(mean.gaps, race.map)
        tails = POLL_TAILS if self.heavy_tails else Tails()
        problem = Problem.of(race, gaps, self.correction * error, terms, {name: priors[name] for name in used}, tails)
        return add_seat_outliers(problem) if self.heavy_tails else problem

    def to_pymc(self, race: Race, field: str = "whitened", likelihood: bool = True) -> pm.Model:
        """A plain `pm.Model`, to change as you like. `Forecast.from_draws` takes its draws.

        With `field="potentials"`, each field is written as potentials over its edges. With `likelihood=False` it stops
        at `poll_mean`, each poll's expected gap, for you to say how the polls scatter about that.
        """
        from bayeselo.models.pymc_model import build  # PyMC is slow to import

        if field not in ("whitened", "potentials"):
            raise BayeseloError(f'field is "whitened" or "potentials", not {field!r}.')
        return build(self.problem(race), field == "potentials", likelihood)

    def fit(
        self,
        race: Race,
        *,
        sampler: str = "collapsed",
        seed: int = 0,
        chains: int = 2,
        draws: int | None = None,
        cores: int = 2,
        progress: bool = True,
        pointwise: bool = True,
        **sample_options: object,
    ) -> Fit:
        """Sample the posterior. `draws` is for each chain; without `pointwise` there is no log likelihood.

        With `sampler="nuts"`, other options, such as `tune` and `target_accept`, go to `pm.sample`.
        """
        sampling = Sampling(chains, draws, seed, cores, progress, pointwise, sample_options)
        sample, metadata = sampler_for(sampler, sampling), self._build_metadata(race)
        try:
            with one_blas_thread():
                problem, pilot = self.problem(race).matched(cores)
                tree = sample(problem, pilot, sampling)
        except np.linalg.LinAlgError as error:
            raise BayeseloError("These priors put the scales too far apart to compute with. Narrow them.") from error
        metadata = replace(
            metadata,
            seed=int(seed),
            discounted=discounted_polls(problem),
            priors={name: repr(prior) for name, prior in problem.system.priors.items()},
            inputs=metadata.inputs | self._inputs(problem) | sampling_inputs(sampling),
        )
        # An effect that was given as an array has a row for each of today's polls, and so fits no other day.
        any_day = not any(isinstance(term, Effect) for term in self.terms)
        fit = Fit(problem, tree, metadata, cores, self.problem if any_day else None, self.preset)
        if fit.warning and sampler == "collapsed" and self.own_priors and draws is None:
            warnings.warn(FELL_BACK, ConvergenceWarning, stacklevel=2)
            metadata = replace(metadata, notes=(*metadata.notes, FELL_BACK))
            fit = replace(fit, sampled=sample_nuts(problem, pilot, sampling), metadata=metadata)
        if fit.warning:
            warnings.warn(fit.warning, ConvergenceWarning, stacklevel=2)
        return fit

    def _build_metadata(self, race: Race) -> Metadata:
        """With `fundamentals` in a presidential year, it says which approval figure is used, or that none is."""
        metadata = Metadata.of_race(race, self.name)
        if self.prior_mean is not fundamentals or presidency_of(race).cycle != race.cycle:
            return metadata
        notes, cautions = describe_figures(presidency_of(race))
        return replace(metadata, notes=(*metadata.notes, *notes), cautions=(*metadata.cautions, *cautions))

    def _terms(self, race: Race) -> list[Term]:
        terms = [assembly.fitted_to(race, term(race) if callable(term) else term) for term in self.terms]
        # No model may take a poll of one candidate for a poll of another.
        if effect := candidates.candidate_effect(race):
            terms.append(effect)
        assembly.require_own_names(terms)
        return terms

    def _mean(self, race: Race) -> PriorMean:
        mean = self.prior_mean(race) if callable(self.prior_mean) else self.prior_mean
        return mean if isinstance(mean, PriorMean) else PriorMean(mean)

    def _priors(self, race: Race, terms: list[Term], mean: PriorMean) -> dict[str, Prior]:
        """An effect with no groups uses no scale, but its prior is not a mistake."""
        declared = [term.scale.categories if isinstance(term, Effect) else term.scales for term in terms]
        names = dict.fromkeys([*(name for each in declared for name in each), NOISE])
        used = {name for term in terms if not assembly.is_empty(term) for name in term.scales}
        steps = [term.step if isinstance(term, Walk) else term for term in terms]
        mixings = [step.mixing for step in steps if isinstance(step, Field) and step.mixing]
        if not senate_of(race):
            names = {name: None for name in names if name not in scales.OF_THE_SENATE or name in used}
        scales.require_known(self.own_priors, names | dict.fromkeys(candidates.SCALES))
        own = scales.checked_priors(self.own_priors, mixings)
        return scales.default_priors(race, names, mixings, mean.national_sd) | own

    def _inputs(self, problem: Problem) -> Inputs:
        if callable(self.prior_mean):
            mean: object = getattr(self.prior_mean, "__name__", "a function")
        else:
            mean = dict(zip(problem.race.map.units, problem.prior_mean.round(2).tolist(), strict=True))
        terms = [term.name for term in problem.system.terms]
        own = Inputs.given(
            prior_mean=mean,
            terms=terms,
            correction=float(self.correction),
            heavy_tails=None if self.heavy_tails else False,
            priors_given=list(self.own_priors),
        )
        return own | self.inputs

    def _description(self) -> tuple[str, pd.DataFrame]:
        """Terms of one's own may need polls, or another map. Then only one's own priors are listed."""
        try:
            priors = self.priors(load_presidency(CYCLES[-1]))
            title = f"{self.name}: priors for {CYCLES[-1]}, in Elo. For another cycle, see .priors(race)."
        except BayeseloError, LookupError:
            priors, title = dict(self.own_priors), f"{self.name}: your own priors, in Elo. For all, see .priors(race)."
        rows = {
            name: (repr(prior), "(yours) " * (name in self.own_priors) + MEANINGS.get(name, ""))
            for name, prior in priors.items()
        }
        return title, pd.DataFrame.from_dict(rows, orient="index", columns=["prior", "meaning"])

    def __repr__(self) -> str:
        title, table = self._description()
        return as_text([title, *(f"  {name:20} {prior:38} {meaning}" for name, prior, meaning in table.itertuples())])

    def _repr_html_(self) -> str:
        title, table = self._description()
        return as_html([title], table)


def sampling_inputs(sampling: Sampling) -> Inputs:
    options = {name: str(value) for name, value in sampling.nuts.items()}
    return Inputs.given(
        chains=int(sampling.chains), draws=sampling.draws and int(sampling.draws), sample_options=options
    )
