"""A forecast: labelled joint draws of every contest, and what an electoral map makes of them."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college import feeds, netcdf, routes, summaries, tally, whatif
from bayeselo.college.chances import Chance, Scenarios, draw_scenarios, with_interval
from bayeselo.college.conditions import Condition, Conditions, party_named
from bayeselo.college.foreign import DrawSource, open_draws, read_draws
from bayeselo.college.foreign_parts import describe_draws, require_same_election
from bayeselo.college.marginals import marginals_of
from bayeselo.college.matchups import matchup_table
from bayeselo.college.metadata import Json, Metadata
from bayeselo.college.parts import NIGHT_FILES, Parts
from bayeselo.college.possible import possible_frequencies, possible_shares, short_of_certain, with_allowed_seats
from bayeselo.college.rating_paths import summarise_paths
from bayeselo.college.views import WITH_CORRECTION, view_figures
from bayeselo.data.averages import plain_averages
from bayeselo.data.inputs import Inputs
from bayeselo.data.race import Race
from bayeselo.data.senate_map import JointMap
from bayeselo.display import as_html, as_text
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError
from bayeselo.folders import Result, write_results
from bayeselo.gaussian.arrays import Array, Bool, Float
from bayeselo.gaussian.threads import one_blas_thread
from bayeselo.intervals import equal_tails, require_level
from bayeselo.output import Files, PathLike, as_csv

type Event = Callable[[xr.Dataset], xr.DataArray]

DRAWS, REPORT, FAILED = "posterior.nc", "report.html", "failed-diagnostics"
FEW_SCENARIOS, MANY_SCENARIOS, FUTURES = 150, 450, 260


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Get one from `fit.forecast()`, `Forecast.from_draws` or `load_forecast`.

    `draws` has `dem_share`, `national_share` and `dem_ev`, by chain and draw. Every interval is at `interval`.
    """

    kind: ClassVar[str] = "shares"

    draws: xr.Dataset
    map: ElectoralMap
    metadata: Metadata
    parts: Parts = field(default_factory=Parts)
    interval: float = 0.9
    saved_in: Path | None = None  # the file that it was loaded from

    def __post_init__(self) -> None:
        require_level(self.interval)

    @staticmethod
    def from_draws(
        draws: DrawSource, race: Race, var_name: str = "dem_share", *, interval: float = 0.9, name: str = "your draws"
    ) -> Forecast:
        """The forecast from any model's joint draws of Democratic two-party shares, each from 0 to 1.

        `draws` is an ArviZ tree with the variable `var_name`, a DataArray, a DataFrame with a column for each contest,
        or a file of one of those. Draws from a changed `to_pymc` model keep their polls and rating paths.
        """
        if isinstance(race.map, JointMap):
            raise BayeseloError("For draws of both offices, use be.JointForecast.from_draws.")
        source, inputs = open_draws(draws, race.map, var_name)
        require_same_election(source, race)
        found = read_draws(source, race.map, var_name)
        metadata, parts = describe_draws(found, source, race, name, inputs)
        return Forecast(tally.labelled(found.shares, found.map), found.map, metadata, parts, interval)

    @property
    def names(self) -> tuple[str, str]:
        return self.metadata.names

    @property
    def warning(self) -> str | None:
        """Set if the fit failed its diagnostics."""
        return self.metadata.warning

    @property
    def condition(self) -> str:
        """For a what-if, its conditions in words."""
        return self._described(in_full=False)

    @property
    def condition_in_full(self) -> str:
        """The same, with the places' names."""
        return self._described(in_full=True)

    def _described(self, in_full: bool) -> str:
        own = self.metadata.given.describe(self.map, self.names, in_full)
        return " and, ".join(filter(None, [own, self.metadata.given_elsewhere]))

    @property
    def _conditions(self) -> Conditions:
        return self.metadata.given

    @property
    def has_intervals(self) -> bool:
        """Whether its chances have them, which takes a model."""
        return self.parts.mixture is not None or self.parts.scenario_chances is not None

    @property
    def inputs(self) -> Inputs:
        """The inputs of a result that is made from this forecast."""
        return self.metadata.inputs | Inputs.of_files(self.saved_in)

    @cached_property
    def shares(self) -> Float[Array, "draw place"]:
        """Democratic two-party shares: the contests, then the nation."""
        return tally.unlabelled(self.draws).reshape(-1, len(self.map.places))

    @property
    def wins(self) -> Bool[Array, "draw contest"]:
        """Whether the Democrat wins each contest."""
        return self.shares[:, :-1] > 0.5

    @cached_property
    def ev_distribution(self) -> Float[Array, " total"]:
        """The chance of each Democratic total, from 0 up."""
        seats = self.map.held[0] + self.wins @ self.map.seat_counts
        return np.bincount(seats, minlength=self.map.total + 1) / len(seats)

    def _draw_scenarios(self, count: int) -> Scenarios | None:
        if self.parts.mixture is None:
            return None
        with one_blas_thread():
            return draw_scenarios(self.parts.mixture, self.metadata.given, count, FUTURES, np.random.default_rng(0))

    @cached_property
    def _scenarios(self) -> Scenarios | None:
        """Few are enough where the main chances have closed forms."""
        return self._many_scenarios if self.metadata.given else self._draw_scenarios(FEW_SCENARIOS)

    @cached_property
    def _many_scenarios(self) -> Scenarios | None:
        return self._draw_scenarios(MANY_SCENARIOS)

    @cached_property
    def _possible(self) -> Float[Array, "possible place"]:
        return possible_shares(self.shares, self.metadata.given, self.map)

    @cached_property
    def _chances(self) -> dict[str, Array]:
        """Along the first axis: each reported event's chance, then any ends of its interval."""
        chances, mixture = tally.frequencies(self.shares, self.map), self.parts.mixture
        if self.parts.scenario_chances is not None:
            by_scenario = {name: self.parts.scenario_chances[name].to_numpy() for name in chances}
        elif self._scenarios is not None:
            by_scenario = tally.probabilities(*self._scenarios, self.map)
        else:
            return {name: chance[None].round(10) for name, chance in chances.items()}
        # Before format 4, a night's draws were not its mixture's own.
        own_draws = self.metadata.counties_reporting is None or self.parts.count is not None
        if mixture and own_draws and not self.metadata.given:
            with one_blas_thread():
                steady = marginals_of(mixture)
            by_scenario |= {"p_dem": steady.p_dem, "p_rep": steady.p_rep}
            by_scenario |= {"contest_p_dem": steady.place_p_dem[:, :-1], "p_popular_dem": steady.place_p_dem[:, -1]}
            unseen = np.ptp(self.wins * 1, axis=0) == 0
            chances["contest_p_dem"][unseen] = by_scenario["contest_p_dem"][:, unseen].mean(axis=0)
        among_possible = possible_frequencies(self._possible, self.metadata.given, self.map)
        return {
            name: short_of_certain(with_interval(chance, by_scenario[name], self.interval), among_possible[name])
            for name, chance in chances.items()
        }

    @cached_property
    def _views(self) -> dict[str, Mapping[str, Array]]:
        if self.parts.views is None:
            return {}
        places = np.column_stack([self._chances["contest_p_dem"], self._chances["p_popular_dem"]])
        share = np.vstack([self.shares.mean(axis=0), equal_tails(self.shares, self.interval)])
        own = {"p_dem": self._chances["p_dem"], "place_p_dem": places, "share": share}
        return view_figures(self.parts.views, own, self.interval)

    @property
    def views(self) -> pd.DataFrame:
        """The headline from the polls alone, if there are any; with the fundamentals; and with the correction."""
        return summaries.view_table(_required(self._views or None, "views: only a fit's own forecast has"), self.map)

    def _monte_carlo_error(self, chance: float) -> float:
        return math.sqrt(chance * (1 - chance) / self.metadata.worth_in_draws(len(self.shares)))

    @cached_property
    def contests(self) -> pd.DataFrame:
        """A row for each contest, indexed by its code."""
        others = {name: figures for name, figures in self._views.items() if name != WITH_CORRECTION}
        return summaries.contest_table(self.shares, self._chances, others, self.map, self.interval)

    def summary(self) -> Json:
        """The headline figures and where they came from, as in `summary.json`."""
        figures = summaries.headline_figures(self.shares, self._chances, self.ev_distribution, self.map, self.interval)
        if "tipping_point" in figures:
            figures["p_dem_monte_carlo_error"] = self._monte_carlo_error(figures["p_dem"])
        if self._views:
            figures["views"] = self.views.to_dict("index")
        warning = {"warning": self.warning} if self.warning else {}
        return warning | figures | self.metadata.to_json() | {"format_version": netcdf.FORMAT_VERSION}

    def chance(self, event: Event) -> Chance:
        """The probability of any event, as a function of `draws`: `chance(lambda d: d.dem_ev >= 350)`."""
        p, interval = float(_happened(event, self.draws).mean()), None
        if (events := self._with_events()) is not None:
            scenarios, futures, possible = events
            found = with_interval(np.array(p), scenarios.chance_of(_happened(event, futures)), self.interval)
            among_possible = _happened(event, possible).mean()
            p, low, high = short_of_certain(found, among_possible).tolist()
            interval = low, high
        return Chance(p, interval, self.interval, self._monte_carlo_error(p))

    def _with_events(self) -> tuple[Scenarios, xr.Dataset, xr.Dataset] | None:
        """The scenarios; and their futures and all possible results, labelled as `draws` are."""
        if (scenarios := self._many_scenarios) is None:
            return None
        possible = with_allowed_seats(self._possible, self.metadata.given, self.map)
        return scenarios, tally.labelled(scenarios.shares, self.map), tally.labelled(possible[None], self.map)

    def given(self, conditions: Mapping[str, Condition] | None = None, /, **by_name: Condition) -> Forecast:
        """The forecast under conditions: `given(FL="R", PA=(0.51, 1.0), ME_2="D", winner="D", dem_ev=(300, 538))`."""
        map = self._whole_map
        return self._given(self._conditions.added(conditions or {}, map).added(by_name, map))

    @property
    def _whole_map(self) -> ElectoralMap:
        """Of all that a what-if may name."""
        return self.map

    def _given(self, conditions: Conditions) -> Forecast:
        metadata, mixture = whatif.as_what_if(self.metadata, self.inputs), self.parts.mixture
        if mixture is None:
            shares, metadata = whatif.by_filtering(self.shares, self.map, metadata, conditions)
        else:
            shares, metadata = whatif.by_drawing(mixture, metadata, conditions)
        return Forecast(
            tally.labelled(shares[None], self.map), self.map, metadata, Parts(mixture=mixture), self.interval
        )

    def paths(self, party: str, count: int = 10) -> pd.DataFrame:
        """The likeliest routes to a majority for "D" or "R": the side's best contests, down to the tipping point.

        A row has the `contests` beyond the `base` that all rows share, their `electors` with the base's, the chance `p`
        that this is the route, and the chance `p_carries_all` of winning all of it, whether or not it is the route.
        """
        if party_named(party) is None or count < 1:
            raise BayeseloError('Ask for one path or more, for "D" or "R".')
        dem = party_named(party) == "D"
        won = self.wins == dem
        found, chances = routes.likeliest_routes(routes.routes_taken(self.shares, won, dem, self.map), count)
        if self._scenarios is not None:
            chances = routes.route_intervals(found, chances, self._scenarios, dem, self.map, self.interval)
        return routes.route_table(found, np.atleast_2d(chances), won, self.map.held[not dem], self.map)

    @property
    def polls(self) -> pd.DataFrame:
        """The polls that counted. From our own fits, each has its implied K."""
        return _required(self.parts.polls, "table of polls")

    @cached_property
    def poll_average(self) -> pd.DataFrame:
        """By place and date: the plain mean of the last four weeks' polls."""
        return plain_averages(self.polls)

    @property
    def pollsters(self) -> pd.DataFrame:
        """How each firm leans against the others, in share. It has no rows if the model has no such effect."""
        effects = self.parts.fit.get("posterior", xr.Dataset()).get("pollster_effect")
        return feeds.pollster_effects(self.polls, effects, self.interval)

    @property
    def explanations(self) -> pd.DataFrame:
        """Why each contest stands where it does."""
        why = _required(self.parts.why, "explanations: only a fit's own forecast has")
        return feeds.explanations(self.contests, self.polls, self.poll_average, why, self.map)

    @property
    def matchups(self) -> pd.DataFrame:
        """If several were pooled, the forecast for each of the most polled."""
        return matchup_table(_required(self.parts.matchups, "match-ups: name several candidates"), self.interval)

    @property
    def counties(self) -> pd.DataFrame:
        """On election night, a row for every county."""
        counties = _required(self.parts.counties, "counties")
        return summaries.county_table(counties, self.parts.county_quantiles, self.interval)

    @property
    def count(self) -> pd.DataFrame:
        """On election night, the votes counted and still out, for each state and the nation."""
        return _required(self.parts.count, "count").set_index("place")

    @property
    def flagged(self) -> pd.DataFrame:
        """On election night, the rows of returns that were set aside, or used with a doubt, and why."""
        return _required(self.parts.flagged, "count")

    @property
    def updates(self) -> pd.DataFrame:
        """On election night, a row for each update so far and each place."""
        return _required(self.parts.updates, "count")

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """Gaps and shares with their intervals, by place and date. From classic, its ratings by state and week."""
        if self.parts.ratings is None:
            return _required(self.parts.weekly_ratings, "rating paths")
        final_shares = pd.DataFrame(self.shares, columns=self.map.places)
        return summarise_paths(self.parts.ratings, final_shares, self.interval)

    def timeline(self) -> pd.DataFrame | None:
        """The Democrat's chance by date: what was published if it is tracked, and otherwise a refit for each date.

        Those take a few seconds the first time, and are then saved with the draws.
        """
        if self.parts.history is not None:
            return summaries.published_timeline(self.parts.history)
        past = self.parts.timeline.get()
        if past is None:
            return None
        rows = [*(with_interval(row.mean(), row, self.interval) for row in past.to_numpy()), self._chances["p_dem"]]
        dates = pd.DatetimeIndex([*past["date"].to_numpy(), self.metadata.as_of], name="date")
        table = pd.DataFrame(rows, dates, ["p_dem", "p_dem_lo", "p_dem_hi"])
        return (
            table.assign(matchup=[*past["matchup"].to_numpy(), " v ".join(self.names)])
            if "matchup" in past.coords
            else table
        )

    def at_interval(self, interval: float) -> Forecast:
        """With every credible interval at another level."""
        return replace(self, interval=interval)

    def with_history(self, history: pd.DataFrame) -> Forecast:
        """With a tracked folder's days as its timeline."""
        return replace(self, parts=replace(self.parts, history=history))

    @property
    def tree(self) -> xr.DataTree:
        """All of it as an ArviZ tree, as in `posterior.nc`. The draws are the group `predictions`."""
        tree = xr.DataTree.from_dict({**self.parts.fit, "predictions": self.draws, **self.parts.to_groups()})
        tree.attrs = {"warning": self.warning} if self.warning else {}
        tree.attrs |= {"kind": self.kind, "interval": self.interval, "map": json.dumps(asdict(self.map))}
        tree.attrs["metadata"] = json.dumps(self.metadata.to_json())
        return tree

    def save(self, folder: PathLike) -> Path:
        """Write the summary, tables and draws, and return the folder that they went to."""
        destination = self.choose_directory(Path(folder))
        write_results(self.build_results(destination, with_page=False))
        return destination

    def report(self, folder: PathLike) -> Path:
        """Save the forecast with its `report.html`, and return the page's path."""
        destination = self.choose_directory(Path(folder))
        write_results(self.build_results(destination, with_page=True))
        return destination / REPORT

    def choose_directory(self, folder: Path) -> Path:
        """A failed fit never replaces an earlier forecast: it goes in a folder beside it."""
        earlier = folder / DRAWS
        in_the_way = folder.name != FAILED and earlier.exists() and earlier.absolute() != self.saved_in
        return folder / FAILED if self.warning and in_the_way else folder

    def build_results(self, directory: Path, with_page: bool) -> list[Result]:
        """Return the files that `save` writes in `directory`, or with `with_page` those that `report` does."""
        pages = {}
        if with_page:
            from bayeselo.report import forecast_page, night_page  # only a page needs the templates

            pages[REPORT] = (forecast_page if self.parts.count is None else night_page).render(self)
        contents: Files = {**self.tables(), **pages, DRAWS: netcdf.encode(self.tree)}
        return [Result(directory, "forecast", contents, self.metadata.inputs.paths)]

    def tables(self, decimals: int | None = None) -> dict[str, str]:
        """The text of `summary.json` and of each CSV file. `decimals` rounds the numbers of the latter."""
        tables = {
            "contests.csv": self.contests.reset_index(),
            "electoral_votes.csv": feeds.electoral_votes(self.ev_distribution),
        }
        if self.parts.polls is not None:
            tables |= {
                "polls_used.csv": self.polls,
                "poll_average.csv": self.poll_average,
                "pollsters.csv": self.pollsters,
            }
        if self.parts.why is not None:
            tables["explanations.csv"] = self.explanations
        if self.parts.matchups is not None:
            tables["matchups.csv"] = self.matchups
        if self.parts.counties is not None:
            tables["counties.csv"] = self.counties.reset_index()
        if self.parts.count is not None:
            tables |= {file: getattr(self.parts, name) for name, file in NIGHT_FILES.items()}
        if self.parts.ratings is not None or self.parts.weekly_ratings is not None:
            tables["ratings.csv"] = self.ratings.reset_index(drop=self.parts.ratings is None)
        if decimals is not None:
            tables = {
                name: table.round(dict.fromkeys(table.select_dtypes("floating"), decimals))
                for name, table in tables.items()
            }
        labels = {"given": self.condition, "caution": " ".join(self.metadata.cautions)}
        files = {name: as_csv(table, self.warning, **labels) for name, table in tables.items()}
        return files | {
            "summary.json": json.dumps(self.summary(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        }

    def __getstate__(self) -> dict[str, object]:
        """Without what is cached, which is larger than the rest."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _lines(self) -> list[str]:
        lines = summaries.headline_lines(self.summary(), self.map, self.condition, self.has_intervals)
        return lines if self.parts.matchups is None else [*lines, *summaries.matchup_lines(self.matchups)]

    def __repr__(self) -> str:
        return as_text(self._lines())

    def _repr_html_(self) -> str:
        closest = self.contests.loc[(self.contests["p_dem"] - 0.5).abs().nsmallest(10).index].set_index("name")
        shown = closest.filter(regex="^(electors|p_dem|share|p_tipping$)").sort_values("share")
        return as_html([*self._lines(), "The closest contests:"], shown)


def _required[T](part: T | None, name: str) -> T:
    if part is None:
        raise BayeseloError(f"This forecast has no {name}.")
    return part


def _happened(event: Event, draws: xr.Dataset) -> Bool[Array, "chain draw"]:
    example = 'such as lambda d: d.dem_share.sel(contest="PA") > 0.5'
    try:
        happened = event(draws)
    except (AttributeError, KeyError) as error:
        raise BayeseloError(
            f"The event asks for what the draws lack: {error}. They have {', '.join(map(str, draws))}."
        ) from error
    if not (isinstance(happened, xr.DataArray) and happened.dtype == bool and set(happened.dims) == set(tally.SAMPLE)):
        raise BayeseloError(f"An event must be true or false in each draw, {example}. Reduce with .all or .any.")
    return happened.transpose(*tally.SAMPLE).to_numpy()
