"""A forecast of both offices from one posterior: the presidency's forecast, with the Senate's in the same draws."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college import summaries, tally, whatif
from bayeselo.college.chances import Scenarios, draw_scenarios, with_interval
from bayeselo.college.conditions import Conditions
from bayeselo.college.forecast import FEW_SCENARIOS, FUTURES, MANY_SCENARIOS, Forecast
from bayeselo.college.foreign import DrawSource, open_draws, read_draws
from bayeselo.college.foreign_parts import describe_draws, require_same_election
from bayeselo.college.joint_conditions import JointConditions
from bayeselo.college.metadata import Json, Metadata
from bayeselo.college.mixture import Mixture
from bayeselo.college.offices import Office, offices_of
from bayeselo.college.parts import Parts
from bayeselo.college.possible import possible_shares, short_of_certain, with_allowed_seats
from bayeselo.college.tally import winners
from bayeselo.data.race import Race
from bayeselo.data.reading import SENATE
from bayeselo.data.senate import PARTY_NAMES
from bayeselo.data.senate_map import JointMap
from bayeselo.electoral_map import ElectoralMap
from bayeselo.folders import Result
from bayeselo.gaussian.arrays import Array, Bool, Float
from bayeselo.gaussian.threads import one_blas_thread

SENATE_FIGURES = ("p_dem", "p_rep", "dem_seats", "rep_seats")
WHERE = ("for president, ", "in the Senate, ")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class JointForecast(Forecast):
    """Its tables are the presidency's, and `senate` is the Senate's forecast. Its summary has the chances of both.

    `draws` also has `senate_share`, by `seat`, with `dem_seats` and `dem_control`. In `given`, a Senate race is named
    as `senate_OH`, and `senate`, `president` and `both` each take the party that wins.
    """

    kind: ClassVar[str] = "both"

    senate: Forecast
    both: Mixture | None = None  # over the joint map

    @classmethod
    def of(
        cls,
        shares: Float[Array, "chain draw place"],
        map: JointMap,
        described: list[tuple[Metadata, Parts]],
        both: Mixture | None,
        interval: float,
    ) -> JointForecast:
        """From shares on the joint map, and what each office has beside them."""
        (metadata, parts), (senate_metadata, senate_parts) = described
        own = tally.labelled(offices_of(map)[1].own(shares), map.senate)
        senate = Forecast(own, map.senate, senate_metadata, senate_parts, interval)
        return cls(joint_draws(shares, map), map.president, metadata, parts, interval, senate=senate, both=both)

    @staticmethod
    def from_draws(
        draws: DrawSource, race: Race, var_name: str = "dem_share", *, interval: float = 0.9, name: str = "your draws"
    ) -> Forecast:
        """As `Forecast.from_draws`, with a Senate race's column named as senate:OH."""
        if not isinstance(map := race.map, JointMap):
            return Forecast.from_draws(draws, race, var_name, interval=interval, name=name)
        source, inputs = open_draws(draws, map, var_name)
        require_same_election(source, race)
        found = read_draws(source, map, var_name)
        metadata, parts = describe_draws(found, source, race, name, inputs)
        senate = replace(metadata, names=PARTY_NAMES, offices=(SENATE,))
        return JointForecast.of(
            found.shares, map, [(metadata, Parts(fit=parts.fit)), (senate, Parts())], None, interval
        )

    @property
    def president(self) -> Forecast:
        """The presidency alone."""
        draws, metadata = self.draws[["dem_share", "national_share", "dem_ev"]], replace(self.metadata, offices=None)
        return Forecast(draws, self.map, metadata, self.parts, self.interval, self.saved_in)

    @cached_property
    def _whole_map(self) -> JointMap:
        return JointMap.of(self.map, self.senate.map)

    @cached_property
    def _joint_shares(self) -> Float[Array, "draw place"]:
        return np.hstack([self.shares[:, :-1], self.senate.shares[:, :-1], self.shares[:, -1:]])

    @property
    def _conditions(self) -> JointConditions:
        return JointConditions.of(self.metadata.given, self.senate.metadata.given, self._whole_map)

    @cached_property
    def _joint_scenarios(self) -> Scenarios | None:
        return None if self.both is None else _scenarios_of(self.both, self._conditions)

    def _with_events(self) -> tuple[Scenarios, xr.Dataset, xr.Dataset] | None:
        if (scenarios := self._joint_scenarios) is None:
            return None
        map, given = self._whole_map, self._conditions
        possible = with_allowed_seats(possible_shares(self._joint_shares, given, map), given, map)
        return scenarios, joint_draws(scenarios.shares, map), joint_draws(possible[None], map)

    @cached_property
    def _chances_of_both(self) -> dict[str, Array]:
        """Each chance, then any ends of its interval."""
        happened, found = _outcomes(self.draws, self.map), self._with_events()
        if found is None:
            return {name: np.array([each.mean()]) for name, each in happened.items()}
        scenarios = found[0]
        futures, possible = (_outcomes(each, self.map) for each in found[1:])
        return {
            name: short_of_certain(
                with_interval(each.mean(), scenarios.chance_of(futures[name]), self.interval), possible[name].mean()
            )
            for name, each in happened.items()
        }

    def summary(self) -> Json:
        """The presidency's, with `p_both_dem`, `p_both_rep`, `p_divided`, and the Senate's headline figures."""
        own, senate = super().summary(), self.senate.summary()
        figures = {f"senate_{name}": [senate[name], *senate["intervals"].get(name, ())] for name in SENATE_FIGURES}
        figures |= {name: values.tolist() for name, values in self._chances_of_both.items()}
        for party in ("dem", "rep"):
            # In no scenario is taking both likelier than taking one, though each figure has scenarios of its own.
            presidency = [own[f"p_{party}"], *own["intervals"].get(f"p_{party}", ())]
            bounds = zip(figures[f"p_both_{party}"], presidency, figures[f"senate_p_{party}"], strict=True)
            figures[f"p_both_{party}"] = [min(each) for each in bounds]
        intervals = own["intervals"] | {name: values[1:] for name, values in figures.items() if values[1:]}
        return own | {name: values[0] for name, values in figures.items()} | {"intervals": intervals}

    def _given(self, conditions: Conditions) -> Forecast:
        assert isinstance(conditions, JointConditions)
        map, each_office, scenarios = self._whole_map, (self, self.senate), None
        if self.both is None:
            shares, found = whatif.by_filtering(self._joint_shares, map, self.metadata, conditions)
        else:
            shares, found = whatif.by_drawing(self.both, self.metadata, conditions)
            scenarios = _scenarios_of(self.both, conditions)
        words = [
            where + given.describe(forecast.map, forecast.names, in_full=True) if given else None
            for where, given, forecast in zip(WHERE, conditions.by_office, each_office, strict=True)
        ]
        described = []
        for office, forecast, given, elsewhere in zip(
            offices_of(map), each_office, conditions.by_office, words[::-1], strict=True
        ):
            metadata = replace(
                whatif.as_what_if(forecast.metadata, self.inputs),
                given=given,
                given_elsewhere=elsewhere,
                p_given=found.p_given,
                effective_draws=found.effective_draws,
                effective_scale_draws=found.effective_scale_draws,
            )
            described.append((metadata, Parts(scenario_chances=_chances_in(office, scenarios))))
        result = JointForecast.of(shares[None], map, described, self.both, self.interval)
        vars(result)["_joint_scenarios"] = scenarios
        return result

    def at_interval(self, interval: float) -> JointForecast:
        return replace(self, interval=interval, senate=self.senate.at_interval(interval))

    def with_history(self, history: pd.DataFrame) -> JointForecast:
        own = history[["as_of", "reconstructed"]].assign(dem=self.senate.names[0], rep=self.senate.names[1])
        own = own.join(history.filter(like="senate_p_dem").rename(columns=lambda name: name.removeprefix("senate_")))
        return replace(self, parts=replace(self.parts, history=history), senate=self.senate.with_history(own))

    @property
    def tree(self) -> xr.DataTree:
        """As for any forecast, with the Senate's own tree under `senate`."""
        tree = super().tree
        tree[SENATE] = self.senate.tree
        if self.both:
            tree["both"] = self.both.to_dataset()
        return tree

    def tables(self, decimals: int | None = None) -> dict[str, str]:
        return super().tables(decimals) | {"senate_contests.csv": self.senate.tables(decimals)["contests.csv"]}

    def build_results(self, directory: Path, with_page: bool) -> list[Result]:
        return [*super().build_results(directory, with_page), *self.senate.build_results(directory / SENATE, with_page)]

    def _lines(self) -> list[str]:
        return [*super()._lines(), *summaries.both_lines(self.summary(), self.senate.names)]


def joint_draws(shares: Float[Array, "chain draw place"], map: JointMap) -> xr.Dataset:
    president, senate = (tally.labelled(office.own(shares), office.map) for office in offices_of(map))
    renamed = senate[["dem_share", "dem_seats", "dem_control"]].rename(dem_share="senate_share", contest="seat")
    return president.merge(renamed)


def _outcomes(draws: xr.Dataset, map: ElectoralMap) -> dict[str, Bool[Array, "chain draw"]]:
    """A tied Electoral College is nobody's."""
    presidency, senate = winners(draws["dem_ev"].to_numpy(), map), draws["dem_control"].to_numpy()
    dem, rep = presidency["p_dem"], presidency["p_rep"]
    return {"p_both_dem": dem & senate, "p_both_rep": rep & ~senate, "p_divided": (dem & ~senate) | (rep & senate)}


def _scenarios_of(both: Mixture, given: JointConditions) -> Scenarios:
    with one_blas_thread():
        return draw_scenarios(
            both, given, MANY_SCENARIOS if given else FEW_SCENARIOS, FUTURES, np.random.default_rng(0)
        )


def _chances_in(office: Office, scenarios: Scenarios | None) -> xr.Dataset | None:
    if scenarios is None:
        return None
    chances = tally.probabilities(office.own(scenarios.shares), scenarios.weights, office.map)
    return xr.Dataset({name: (("scenario", "contest")[: each.ndim], each) for name, each in chances.items()})
