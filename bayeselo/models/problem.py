"""A model posed on a race, as a Gaussian system: polls on the gap scale, measured from their prior mean."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bayeselo.college.mixture import Mixture
from bayeselo.data.race import Race
from bayeselo.data.sampling import gaps_and_variances
from bayeselo.gaussian.arrays import Array, Float, Values
from bayeselo.gaussian.design import Design, design_of
from bayeselo.gaussian.diagnostics import Diagnostics, diagnose
from bayeselo.gaussian.discounting import LEAST_VARIANCE, Discounting, Discounts
from bayeselo.gaussian.draws import Draws
from bayeselo.gaussian.laplace import Peak, around_peak, laplace
from bayeselo.gaussian.posterior import Predictions, values_by_point
from bayeselo.gaussian.priors import Prior, values_at
from bayeselo.gaussian.system import System
from bayeselo.gaussian.tails import Tails
from bayeselo.gaussian.terms import Term
from bayeselo.gaussian.threads import threads
from bayeselo.scale import ELO_PER_POINT, linearise, mean_gaps, to_share

NOISE = "poll_noise_sd"
# Most polls are sound, one in fifteen is off by another three points of share, and one in 200 could say anything.
POLL_TAILS = Tails(chances=(0.93, 0.065, 0.005), extra_sds=(0.0, 3 * ELO_PER_POINT, 300.0))
SHORTEST_WALK = 0.01  # weeks: on election day itself
MOST_PEAKS, SAME_PEAK = 5, 0.1  # until the polls' weights change by no more than this, in root mean square


@dataclass(frozen=True, eq=False)
class Problem:
    """The system's variances are the polls' sampling variances, plus whatever discounts a surprising poll."""

    race: Race
    prior_mean: Float[Array, " unit"]  # election-day gaps
    expected_error: Float[Array, " unit"]  # what polls are expected to add to them
    offset: Float[Array, " poll"]  # each poll's prior mean
    sampling_variance: Float[Array, " poll"]
    tails: Tails
    weight: Float[Array, " poll"]  # what each counts for, against the same poll under normal tails
    design: Design
    race_weight: Float[Array, " poll"] | float = 1.0  # a further factor, for the only firm in an outlying race

    @classmethod
    def of(
        cls,
        race: Race,
        prior_mean: Array,
        expected_error: Array,
        terms: list[Term],
        priors: dict[str, Prior],
        tails: Tails,
    ) -> Problem:
        """A poll of a place with parts is linearised at the prior mean."""
        centres, slopes = linearise(race.map.weights, prior_mean + expected_error)
        place, (gap, variance) = (
            pd.Index(race.map.places).get_indexer(race.polls["state"]),
            gaps_and_variances(race.polls),
        )
        system = System(
            terms=terms,
            priors=priors,
            nodes=race.map.units,
            places=slopes,
            value=gap - centres[place],
            variance=variance,
            place=place,
            age=race.poll_ages,
            ahead=max(race.weeks_left, SHORTEST_WALK),
            noise=NOISE,
        )
        return cls(
            race, prior_mean, expected_error, centres[place], variance, tails, np.ones(len(gap)), design_of(system)
        )

    @property
    def system(self) -> System:
        return self.design.system

    @property
    def total_weight(self) -> Float[Array, " poll"]:
        return self.weight * self.race_weight

    @cached_property
    def medians(self) -> dict[str, Array]:
        """Every scale at its prior median."""
        return values_at(self.system.priors, {})

    def with_system(self, system: System) -> Problem:
        """With other values, variances or priors, and the same terms."""
        return replace(self, design=replace(self.design, system=system))

    def if_sound(self, left_out: Predictions) -> Predictions:
        """Each poll given the others, without its own discount."""
        discount = (self.system.variance - self.sampling_variance).astype(left_out.variance.dtype)
        return Predictions(left_out.mean, np.maximum(left_out.variance - discount, LEAST_VARIANCE))

    def matched_at(self, values: Values) -> Problem:
        """With each poll given the normal variance that matches its heavy tails, at these scales."""
        start = Discounts(self.weight, self.system.variance - self.sampling_variance)
        discounting = Discounting(self.design, values, self.sampling_variance, self.tails)
        found = discounting.judged(start)
        variance, correction = self.sampling_variance + found.variance, discounting.tail_correction(found)
        return replace(
            self.with_system(replace(self.system, variance=variance, tail_correction=correction)), weight=found.weight
        )

    def matched(self, cores: int) -> tuple[Problem, Peak]:
        """The same, at the peak of the scales' posterior; and that peak. A wild poll makes each move the other."""
        with threads(cores) as pool:
            return self.matched_from(None, pool)

    def matched_from(self, start: Mapping[str, Array] | None, pool: Executor) -> tuple[Problem, Peak]:
        """`start` has the (centre, width) of any scale that is roughly known."""
        known = {name: centre for name, (centre, _) in (start or {}).items() if name in self.system.free}
        problem = self.matched_at(values_at(self.system.priors, known))
        for _ in range(MOST_PEAKS):
            peak, before = laplace(problem.design, pool, start), problem.weight
            problem = problem.matched_at(next(values_by_point(self.system, peak.centre[None])))
            start = peak.by_name(self.system.free)
            if ((problem.weight - before) ** 2).sum() <= SAME_PEAK**2 * min(len(before), 100):
                break
        return problem, peak

    def mixture_around(self, peak: Peak, count: int, rng: np.random.Generator, pool: Executor) -> Mixture:
        """A rough posterior of election day, with no sampler."""
        components = around_peak(self.design, peak, lambda posterior: posterior.final, count, rng, pool)
        return Mixture.of(self.race.map, components, self.prior_mean)

    def shares(self, final: Float[Array, "... unit"]) -> Float[Array, "... place"]:
        """Every place's share, from the system's final values."""
        return to_share(self.prior_mean + final) @ self.race.map.weights.T

    def gaps(self, deviation: Float[Array, "... unit"]) -> Float[Array, "... place"]:
        return mean_gaps(self.race.map.weights, np.clip(self.prior_mean + deviation, -5000, 5000))

    def diagnose(self, draws: Draws) -> Diagnostics:
        return diagnose(draws.scales.values(), self.shares(draws.final), int(np.sum(draws.stats.get("diverging", 0))))
