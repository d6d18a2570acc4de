"""A forecast in which each state is an independent coin flip, and takes its districts with it."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import ClassVar

import numpy as np

from bayeselo.college import tally
from bayeselo.college.chances import Chance
from bayeselo.college.conditions import DEM_WINS, REP_WINS, Conditions
from bayeselo.college.forecast import Event, Forecast
from bayeselo.college.metadata import Metadata
from bayeselo.college.parts import Parts
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Bool, Float, Int

FLIPS, LEAST_CHANCE = 10_000, 0.002


@dataclass(frozen=True)
class Coins:
    """Each coin's seats and chance for the Democrat, and the coin of each contest."""

    seats: Int[Array, " coin"]
    chance: Float[Array, " coin"]
    of_contest: Int[Array, " contest"]

    @classmethod
    def of(cls, bias: Float[Array, " contest"], map: ElectoralMap, given: Conditions) -> Coins:
        wholes = map.without_parts()
        chance = bias[[map.contests.index(whole) for whole in wholes.contests]]
        for place, span in given.shares.items():
            chance[wholes.contests.index(place)] = span == DEM_WINS
        return cls(wholes.seat_counts, chance, np.array([wholes.contests.index(map.whole_of(c)) for c in map.contests]))

    def totals(self, given: Conditions) -> Float[Array, " total"]:
        """The chance of each total and of the condition on seats together, by convolution."""
        flips = (np.r_[1 - p, np.zeros(count - 1), p] for count, p in zip(self.seats, self.chance, strict=True))
        return reduce(np.convolve, flips) * given.allows(np.arange(self.seats.sum() + 1))

    def chances(self, given: Conditions) -> Float[Array, " contest"]:
        """P(heads | seats) = P(heads) · P(seats | heads) / P(seats)."""
        if given.seats is None:
            return self.chance[self.of_contest]
        forced = np.where(np.eye(len(self.chance), dtype=bool), 1, self.chance)
        if_heads = np.array([replace(self, chance=row).totals(given).sum() for row in forced])
        return (self.chance * if_heads / self.totals(given).sum()).clip(0, 1)[self.of_contest]

    def flip(self, given: Conditions, rng: np.random.Generator) -> Bool[Array, "draw contest"]:
        """By rejection."""
        kept = np.empty((0, len(self.chance)), dtype=bool)
        while len(kept) < FLIPS:
            heads = rng.random((FLIPS, len(self.chance))) < self.chance
            kept = np.vstack([kept, heads[given.allows(heads @ self.seats)]])
        return kept[:FLIPS, self.of_contest]


class CoinForecast(Forecast):
    """Its probabilities are exact, so their intervals have no width.

    A contest's share is its coin's bias in every draw, and `draws` also has `dem_wins`.
    """

    kind: ClassVar[str] = "coins"

    @classmethod
    def flip(
        cls, bias: Float[Array, " contest"], map: ElectoralMap, metadata: Metadata, parts: Parts, interval: float
    ) -> CoinForecast:
        """From each contest's chance for the Democrat."""
        nation = map.weights[-1] @ bias[[map.contests.index(unit) for unit in map.units]]
        draws = tally.labelled(np.tile(np.append(bias, nation), (1, FLIPS, 1)), map)
        wins = Coins.of(bias, map, metadata.given).flip(metadata.given, np.random.default_rng(metadata.seed))[None]
        draws = draws.assign(dem_wins=(draws["dem_share"].dims, wins), dem_ev=(tally.SAMPLE, wins @ map.seat_counts))
        return cls(draws, map, metadata, parts, interval)

    @cached_property
    def _coins(self) -> Coins:
        return Coins.of(self.shares[0, :-1], self.map, self.metadata.given)

    @property
    def wins(self) -> Bool[Array, "draw contest"]:
        return self.draws["dem_wins"].to_numpy()[0]

    @cached_property
    def ev_distribution(self) -> Float[Array, " total"]:
        totals = self._coins.totals(self.metadata.given)
        return totals / totals.sum()

    @cached_property
    def _chances(self) -> dict[str, Array]:
        events = tally.winners(np.arange(self.map.total + 1), self.map)
        chances = {name: self.ev_distribution @ happened for name, happened in events.items()}
        chances["contest_p_dem"] = self._coins.chances(self.metadata.given)
        return {name: np.array([chance] * 3) for name, chance in chances.items()}

    def chance(self, event: Event) -> Chance:
        """The event sees `dem_wins` and `dem_ev`, as the coins have no shares."""

        return super().chance(lambda draws: event(draws[["dem_wins", "dem_ev"]]))

    def _given(self, conditions: Conditions) -> CoinForecast:
        bias, states = self.shares[0, :-1], self.map.without_parts().contests
        if any(place not in states or span not in (DEM_WINS, REP_WINS) for place, span in conditions.shares.items()):
            raise BayeseloError("classic forecasts only who wins each state, so its conditions are D or R for states.")
        of_seats = Coins.of(bias, self.map, conditions).totals(conditions).sum()
        if of_seats < LEAST_CHANCE:
            raise BayeseloError(f"These conditions are too unlikely to answer: their chance is below {LEAST_CHANCE}.")
        heads = dict(zip(self.map.contests, bias, strict=True))
        of_states = [
            heads[state] if span == DEM_WINS else 1 - heads[state] for state, span in conditions.shares.items()
        ]
        chance = float(np.prod(of_states) * of_seats)
        metadata = replace(self.metadata, given=conditions, p_given=chance, inputs=self.inputs)
        return self.flip(bias, self.map, metadata, Parts(), self.interval)
