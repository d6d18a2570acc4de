"""Election night: a saved forecast, updated with the county returns so far."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.forecast import Forecast
from bayeselo.college.joint import JointForecast
from bayeselo.college.mixture import Mixture
from bayeselo.college.parts import Parts
from bayeselo.college.tally import labelled
from bayeselo.counties import history as histories
from bayeselo.counties.bayes import require_divisible
from bayeselo.counties.count import count_table, county_figures, place_figures, unit_turnout
from bayeselo.counties.evidence import Weigher
from bayeselo.counties.fallback import weigh_last_good_counts
from bayeselo.counties.geography import Geography
from bayeselo.counties.link import Link, draw_places, observe_states
from bayeselo.counties.spreads import SPREADS_OF_2024, Spreads
from bayeselo.counties.swings import SwingModel
from bayeselo.data.contests import STATES, require_place
from bayeselo.data.counties import Counties
from bayeselo.data.feed import Feed, read_feed
from bayeselo.data.feed_rows import SET_ASIDE
from bayeselo.data.feed_times import moment_of
from bayeselo.data.inputs import Inputs
from bayeselo.data.returns import Returns, flags_in_words, is_new_count, named_flags, returns_at
from bayeselo.data.sheets import Source
from bayeselo.data.watching import ShrinkGuard, changes
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.threads import one_blas_thread
from bayeselo.output import PathLike
from bayeselo.scale import to_gap
from bayeselo.version import __version__

DRAWS = 10_000
RESTART_FRACTION = 0.5  # of most counties' votes: a stale copy of a watched file keeps more than this


@dataclass(frozen=True)
class _Estimate:
    """At one moment."""

    mixture: Mixture
    shares: Float[Array, "draw place"]
    counties: pd.DataFrame
    quantiles: xr.DataArray
    count: pd.DataFrame
    flagged: pd.DataFrame
    returns: Returns


class ElectionNight:
    """The forecast made before the election, and a county model, kept in memory for one update after another.

    `results` replaces the public county results. `history` is a folder whose saved night this one continues. `state` is
    that of the counties whose rows give none.
    """

    def __init__(
        self,
        forecast: Forecast,
        *,
        results: Source | None = None,
        seed: int = 0,
        history: PathLike | None = None,
        state: str | None = None,
        spreads: Spreads = SPREADS_OF_2024,
    ) -> None:
        if isinstance(forecast, JointForecast):
            cautions = (
                *forecast.president.metadata.cautions,
                "The count updates only the presidency, and not the Senate.",
            )
            forecast = replace(forecast.president, metadata=replace(forecast.president.metadata, cautions=cautions))
        if forecast.condition:
            raise BayeseloError("Start from the forecast made before the election, not from a what-if.")
        require_divisible(forecast)
        if forecast.parts.mixture is None:
            raise BayeseloError("Draws alone cannot be updated with returns. Start from a fit of elo, effects or mrf.")
        self.forecast, self.seed, self.spreads, self._mixture = forecast, seed, spreads, forecast.parts.mixture
        self._state = None if state is None else require_place(state)
        if self._state not in (None, *STATES):
            raise BayeseloError(f"state must be one state, such as NY, not {state!r}.")
        cycle = forecast.metadata.cycle
        self._geography = Geography(cycle, results)
        self._weighers: dict[Counties, Weigher] = {}
        self._origin = hashlib.sha256(forecast.shares.tobytes()).hexdigest()[:16]
        self._history = None if history is None else histories.read_history(history, self._origin, cycle)

    def update(self, returns: Source, at: str | datetime | None = None) -> Forecast:
        """The forecast given all the returns so far: in a file with times, those up to `at`.

        In a file without times, `at` only dates the update, which is otherwise dated as the file is.
        """
        return self._update(self._read_feed(returns), at)[0]

    def watch(self, path: PathLike, tell: Callable[[str], object] = print) -> Iterator[Forecast]:
        """An update now, and each time that the file changes. `tell` hears why a version of it was passed over.

        A county that a version of the file lacks, or gets wrong, keeps its last good count from an earlier version.
        """
        guard = ShrinkGuard(Path(path).name)
        previous: Returns | None = None
        for _ in changes(Path(path), tell):
            try:
                feed = self._read_feed(path)
                has_restarted = guard.check_restart(feed.votes.loc[feed.votes["votes"] > 0, "fips"].nunique())
                counties = returns_at(feed, feed.latest).counties
                if previous and (has_restarted or is_new_count(previous.counties, counties, RESTART_FRACTION)):
                    tell(f"The count in {path} has started again, so its earlier versions no longer count.")
                    previous = None
                updated, previous = self._update(feed, None, previous.get_counts_to_remember() if previous else None)
            except BayeseloError as error:
                tell(f"{error} Waiting for it to change.")
                continue
            yield updated

    def _read_feed(self, returns: Source) -> Feed:
        geography = self._geography
        return read_feed(returns, geography.directory, geography.usual.turnout, self.forecast.names, self._state)

    def _update(
        self, feed: Feed, at: str | datetime | None, remembered_counts: pd.DataFrame | None = None
    ) -> tuple[Forecast, Returns]:
        cycle = self._geography.cycle
        moment = moment_of(at, cycle, feed.latest)
        with one_blas_thread():
            estimate = self._estimate(returns_at(feed, moment, remembered_counts))
            history = self._history and histories.drop_rehearsals(
                self._history, moment, estimate.count, estimate.counties, cycle, is_replay=at is not None
            )
            if feed.has_times:
                for earlier in histories.moments_to_replay(feed.votes["time"], moment, history):
                    history = histories.with_update(history, earlier, self._estimate(returns_at(feed, earlier)).count)
        updates = histories.with_update(history, moment, estimate.count)
        self._history = histories.History(updates, histories.stamp(moment), estimate.counties[["dem", "rep"]])
        return self._as_forecast(estimate, feed, moment, updates), estimate.returns

    def _places(self, model: SwingModel) -> Array:
        return np.array([self.forecast.map.places.index(state) for state in model.states])

    def _weigher(self, counties: Counties) -> Weigher:
        if counties not in self._weighers:
            model = SwingModel(counties)
            self._weighers[counties] = Weigher(
                model, to_gap(self.forecast.shares[:, self._places(model)]), self.spreads
            )
        return self._weighers[counties]

    @cached_property
    def _before(self) -> pd.DataFrame:
        return place_figures(self.forecast.shares, self.forecast.map, self.forecast.interval).add_suffix("_before")

    def _estimate(self, returns: Returns) -> _Estimate:
        weigher = self._weigher(self._geography.counties_for(returns.counties.index))
        model, places = weigher.model, self._places(weigher.model)
        evidence, returns = weigh_last_good_counts(weigher, returns)
        link, map = Link.of(evidence, model), self.forecast.map

        votes = pd.Series(evidence.turnout.expected @ model.in_state, model.states)
        mixture = replace(self._mixture, map=replace(map, turnout=unit_turnout(map, votes)))
        if (reported := (1 - evidence.turnout.out) @ model.in_state > 0).any():
            covariance = link.update.observed[reported][:, reported]
            mixture = observe_states(mixture, places[reported], link.centre[reported], covariance)
        shares = draw_places(mixture, DRAWS, np.random.default_rng(self.seed))

        counties, quantiles = county_figures(model.counties.table, evidence, *link.counties(to_gap(shares[:, places])))
        now = place_figures(shares, map, self.forecast.interval)
        count = count_table(counties, mixture.map).join(now).join(self._before)
        doubts = evidence.flagged[evidence.flagged["action"] != SET_ASIDE]
        flagged = named_flags(pd.concat([returns.flagged, doubts]), self._geography.table)
        return _Estimate(mixture, shares, counties, quantiles, count, flagged, returns)

    def _as_forecast(self, estimate: _Estimate, feed: Feed, moment: pd.Timestamp, updates: pd.DataFrame) -> Forecast:
        before, map = self.forecast.metadata, estimate.mixture.map
        real = ~estimate.counties.index.str.endswith("000")  # a whole state is in the count, and is no county
        parts = Parts(
            mixture=estimate.mixture,
            counties=estimate.counties[real].reset_index(),
            county_quantiles=estimate.quantiles[:, real],
            count=estimate.count.reset_index(),
            flagged=estimate.flagged,
            updates=updates,
        )
        settings = Inputs.given(
            forecast_seed=before.seed, returns_state=self._state, **{histories.ORIGIN: self._origin}
        )
        metadata = replace(
            before,
            counties_reporting=int(estimate.count.at[map.nation, "counties_reporting"]),
            counted_at=histories.stamp(moment),
            effective_draws=DRAWS // 2,  # they come in mirrored pairs
            seed=self.seed,
            version=__version__,
            decisive=None,
            discounted=None,
            what_changed=None,
            notes=(*before.notes, *estimate.returns.notes),
            flagged=flags_in_words(estimate.flagged),
            inputs=self.forecast.inputs | self._geography.inputs | feed.inputs | settings,
        )
        return Forecast(labelled(estimate.shares[None], map), map, metadata, parts, self.forecast.interval)


def election_night(
    forecast: Forecast,
    returns: Source,
    *,
    at: str | datetime | None = None,
    results: Source | None = None,
    seed: int = 0,
    history: PathLike | None = None,
    state: str | None = None,
) -> Forecast:
    """One update of an `ElectionNight`. Always start from the forecast made before the election."""
    return ElectionNight(forecast, results=results, seed=seed, history=history, state=state).update(returns, at)
