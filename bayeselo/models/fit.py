"""A fitted model."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.forecast import Forecast
from bayeselo.college.joint import JointForecast
from bayeselo.college.metadata import Metadata
from bayeselo.college.mixture import Mixture
from bayeselo.college.offices import Office, offices_of
from bayeselo.college.packing import packed
from bayeselo.college.parts import Parts, Timeline, groups_of
from bayeselo.college.steadying import stratified
from bayeselo.college.tally import labelled, unlabelled
from bayeselo.college.views import POLLS_ALONE, WITH_CORRECTION, WITH_FUNDAMENTALS, views_of
from bayeselo.data.joint_race import JointRace
from bayeselo.data.race import Race
from bayeselo.data.recipes import Preset, Recipe
from bayeselo.data.senate_map import JointMap
from bayeselo.display import as_html, as_text
from bayeselo.electoral_map import ElectoralMap
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.diagnostics import Diagnostics
from bayeselo.gaussian.discounting import DISCOUNTED
from bayeselo.gaussian.now import FinalMoments
from bayeselo.gaussian.posterior import Posterior, condition
from bayeselo.gaussian.thinning import representative
from bayeselo.gaussian.threads import one_blas_thread
from bayeselo.models import bets, explanations, matchups
from bayeselo.models.problem import Problem
from bayeselo.models.samplers import at_draws
from bayeselo.models.seat_outliers import describe_seat_outliers
from bayeselo.models.timeline import chances_by_date, of_office
from bayeselo.scale import to_gap

COMPONENTS, POLLSTERS = 240, "pollster_effect"


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """`idata` is the ArviZ tree, and `forecast()` passes its draws through the race's map."""

    problem: Problem
    sampled: xr.DataTree  # as the sampler left it
    metadata: Metadata
    cores: int
    problem_on: Callable[[Race], Problem] | None  # poses the same model on another day, if it can be
    preset: Preset | None  # how to make that model again

    @cached_property
    def idata(self) -> xr.DataTree:
        """If the sampler drew spare election days, its predictions are stratified by their winner."""
        drawn, tree = self.sampled["predictions"], self.sampled.copy()
        spare = np.tile(~np.isin(drawn["draw"], tree["posterior"]["draw"]), drawn.sizes["chain"])
        if spare.any():
            shares = unlabelled(drawn.to_dataset())
            with one_blas_thread():
                steady = stratified(shares.reshape(len(spare), -1), spare, self._mixtures[WITH_CORRECTION])
            tree["predictions"] = labelled(steady.reshape(shares.shape), self.map).assign_attrs(drawn.attrs)
        return tree

    @property
    def race(self) -> Race:
        return self.problem.race

    @property
    def map(self) -> ElectoralMap:
        return self.race.map

    @property
    def sampler(self) -> str:
        return self.sampled.attrs["sampler"]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return Diagnostics(**json.loads(self.sampled["sample_stats"].attrs["diagnostics"]))

    @property
    def warning(self) -> str | None:
        """Set if the fit failed its diagnostics."""
        return self.diagnostics.warning

    @cached_property
    def shares(self) -> Float[Array, "chain draw place"]:
        """Election-day shares: the contests, then the nation."""
        return unlabelled(self.idata["predictions"].to_dataset())

    @cached_property
    def scales(self) -> dict[str, Float[Array, "chain draw"]]:
        """The draws of each scale that is not fixed."""
        return {name: self.sampled["posterior"][name].to_numpy() for name in self.problem.system.free}

    @cached_property
    def scores(self) -> Float[Array, "draw scale"]:
        """The same as normal scores under their priors, chain after chain."""
        priors, count = self.problem.system.priors, self.sampled["sample_stats"]["lp"].size
        by_scale = [priors[name].score_of(draws.ravel()) for name, draws in self.scales.items()]
        return np.reshape(by_scale, (len(by_scale), count)).T

    @cached_property
    def _final(self) -> Float[Array, "draw unit"]:
        """Election-day gaps, less their prior mean."""
        units = self.shares[..., [self.map.places.index(unit) for unit in self.map.units]]
        return to_gap(units.clip(1e-12, 1 - 1e-12)).reshape(-1, units.shape[-1]) - self.problem.prior_mean

    @cached_property
    def _at_medians(self) -> Posterior:
        medians = {name: np.median(values) for name, values in self.scales.items()}
        return condition(self.problem.design, self.problem.medians | medians)

    @cached_property
    def _representative_draws(self) -> list[int]:
        """The scales of the levels and steps matter most to the result."""
        system, weights = self.problem.system, self.sampled["sample_stats"].get("control_weight")
        if not system.free:
            return [0]
        major = np.isin(
            system.free,
            [name for term in system.levels for name in term.scales] + [each.step.scale for each in system.walks],
        )
        return list(
            representative(self.scores, COMPONENTS, None if weights is None else weights.to_numpy().ravel(), major)
        )

    @cached_property
    def _mixtures(self) -> dict[str, Mixture]:
        """By view, at representative draws of the scales."""
        problem, measures = self.problem, {WITH_FUNDAMENTALS: bets.without_correction}
        measures = (
            {POLLS_ALONE: bets.polls_alone, **measures} if (problem.total_weight >= DISCOUNTED).any() else measures
        )

        def moments(posterior: Posterior) -> list[FinalMoments]:
            return [*(measure(posterior, problem.expected_error) for measure in measures.values()), posterior.final]

        found = at_draws(problem, self.scales, self._representative_draws, moments, self.cores)
        by_view = zip([*measures, WITH_CORRECTION], zip(*found, strict=True), strict=True)
        return {view: Mixture.of(self.map, components, problem.prior_mean) for view, components in by_view}

    def _matchups(self, office: Office) -> xr.Dataset:
        picks = self._representative_draws[: matchups.COMPONENTS]
        posteriors = at_draws(self.problem, self.scales, picks, lambda each: each, self.cores)
        return matchups.by_matchup(self.problem, posteriors, office)

    @cached_property
    def _parts(self) -> list[Parts]:
        """By office. The first has the match-ups, the recipe and all of ArviZ's groups."""
        problem, offices, wholes = self.problem, offices_of(self.map), dict(self._mixtures)
        groups = {name: packed(group) for name, group in groups_of(self.idata).items() if name != "predictions"}
        ratings, whole = groups.pop("ratings")["gap"], wholes.pop(WITH_CORRECTION)
        if not len(problem.offset):  # there is nothing to correct
            wholes[WITH_FUNDAMENTALS] = whole
        prior = problem.shares(self._final - (whole.weight @ whole.mean - problem.prior_mean))
        by_date = Timeline(
            self.problem_on and partial(chances_by_date, self.problem_on, self.race, self.metadata.seed or 0)
        )

        def parts(position: int, office: Office) -> Parts:
            mixture = office.mixture(whole)
            return Parts(
                mixture=mixture,
                ratings=office.ratings(ratings),
                polls=office.polls(explanations.poll_table(problem, self._at_medians, self._final, office)),
                why=pd.DataFrame({"prior": office.own(prior).mean(axis=0)}, pd.Index(office.map.places, name="place")),
                views=views_of({view: office.mixture(each) for view, each in wholes.items()}, mixture),
                timeline=Timeline(partial(of_office, by_date, position) if self.problem_on else None),
                fit={
                    "posterior": groups["posterior"][
                        [name for name in (*self.scales, POLLSTERS) if name in groups["posterior"]]
                    ]
                },
            )

        first, *others = (parts(*each) for each in enumerate(offices))
        pooled = self._matchups(offices[0]) if matchups.has_matchups(problem) else None
        return [replace(first, matchups=pooled, recipe=Recipe.of(self.race, self.preset), fit=groups), *others]

    def forecast(self, interval: float = 0.9) -> Forecast:
        """`interval` is the level of every credible interval. With both offices, it is a `JointForecast`."""
        metadata = replace(self.metadata, sampler=self.sampler, diagnostics=self.diagnostics, warning=self.warning)
        with one_blas_thread():
            decisive = [
                explanations.decisive_polls(self.problem, self._at_medians, self._final, office)
                for office in offices_of(self.map)
            ]
            first = replace(metadata, decisive=decisive[0])
            outlier_cautions = describe_seat_outliers(self.problem)
            if not isinstance(self.race, JointRace):
                first = replace(first, cautions=(*first.cautions, *outlier_cautions))
                return Forecast(self.idata["predictions"].to_dataset(), self.map, first, self._parts[0], interval)
            second = metadata.of_part(self.race.senate, decisive[1])
            second = replace(second, cautions=(*second.cautions, *outlier_cautions))
            described = [(first, self._parts[0]), (second, self._parts[1])]
            assert isinstance(self.map, JointMap)
            return JointForecast.of(self.shares, self.map, described, self._mixtures[WITH_CORRECTION], interval)

    def _lines(self) -> list[str | None]:
        found = self.diagnostics
        checks = f"R-hat at most {found.r_hat_max:.3f}, bulk ESS at least {found.ess_bulk_min:.0f}"
        checks += f", {found.divergences} divergences" if found.pareto_k is None else f", Pareto k {found.pareto_k:.2f}"
        return [self.warning, f"Fit of {self.metadata.model} to {self.race!r} by {self.sampler}", checks]

    def _table(self) -> pd.DataFrame:
        medians = {name: np.median(values) for name, values in self.scales.items()}
        return pd.DataFrame({"prior": self.metadata.priors}).assign(posterior_median=pd.Series(medians, dtype=float))

    def __repr__(self) -> str:
        return as_text([*self._lines(), self._table().round(2).to_string(na_rep="")])

    def _repr_html_(self) -> str:
        return as_html(self._lines(), self._table())
