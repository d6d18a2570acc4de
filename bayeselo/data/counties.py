"""County results, borders and covariates, on the geography of one cycle."""

import io
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from bayeselo.data import connecticut
from bayeselo.data.contests import CONTEST_TABLE, NAMES, STATES
from bayeselo.data.downloads import fetch, parsed_once
from bayeselo.data.history import packaged_history
from bayeselo.errors import BayeseloError

STATE_OF_FIPS = dict(zip(CONTEST_TABLE.loc[STATES, "fips"], STATES, strict=True))
# old code: (new code, the first election under it)
RENAMED = {"12025": ("12086", 2000), "46113": ("46102", 2016)}
MERGED = {"51780": ("51083", 1996), "51560": ("51005", 2004), "51515": ("51019", 2016)}
NEW_NAMES = {"46102": "Oglala Lakota County"}  # since the gazetteer
# Feeds give these by districts or wards, of which they have so many. Past results have neither.
UNDIVIDED = {"AK": 40, "DC": 8}
FIRST_CYCLE = 1960
# Since 1968 no county of over 10,000 votes has grown much more than fivefold from one election to the next.
MOST_GROWTH, SMALL_COUNTY_VOTES = 10, 10_000
DEMOGRAPHICS = ["black_pct", "hispanic_pct", "foreignborn_pct", "lesscollege_pct", "lesscollege_whites_pct"]
DEMOGRAPHICS += ["age65andolder_pct", "age29andunder_pct", "median_hh_inc", "rural_pct"]


def whole_state(state: str) -> str:
    """The code that stands for all of a state."""
    return f"{CONTEST_TABLE.at[state, 'fips']}000"


def codes_in(cycle: int, fips: pd.Series) -> pd.Series:
    """County codes as they were in one cycle."""
    changes = {old: new for old, (new, year) in (RENAMED | MERGED).items() if year <= cycle}
    return fips.replace(changes | {new: old for old, (new, year) in RENAMED.items() if year > cycle})


@cache
def public_results() -> pd.DataFrame:
    """cycle, fips, name, dem, rep. Alaska does not count votes by county."""
    name = "results/algara_amlani_county_1868_2020.Rdata"

    def parse() -> pd.DataFrame:
        import rdata

        with warnings.catch_warnings(action="ignore"):  # about date columns that we do not use
            rows = rdata.read_rda(fetch(name))["pres_elections_release"]
        columns = ["election_year", "fips", "county_name", "democratic_raw_votes", "republican_raw_votes"]
        rows = rows[columns].set_axis(["cycle", "fips", "name", "dem", "rep"], axis=1).dropna()
        rows = rows.astype({"cycle": int, "fips": str, "name": str}).query("cycle >= @FIRST_CYCLE")
        return rows.assign(name=rows["name"].str.title()).reset_index(drop=True)

    latest = pd.read_csv(fetch("results/tonmcg_county_2024.csv"), dtype={"county_fips": str})
    latest = latest.rename(
        columns={"county_fips": "fips", "county_name": "name", "votes_dem": "dem", "votes_gop": "rep"}
    )
    # The source invents codes for Alaska's districts and for DC's wards.
    latest.loc[latest["fips"].str.startswith("11"), ["fips", "name"]] = "11001", "District of Columbia"
    latest = (
        latest[~latest["fips"].str.startswith("02")].groupby(["fips", "name"], as_index=False)[["dem", "rep"]].sum()
    )
    return pd.concat([parsed_once(name, parse), latest.assign(cycle=2024)], ignore_index=True)


@dataclass(frozen=True, eq=False)
class Counties:
    """The counties of `cycle`, and their votes in earlier cycles only, as (cycle, county) tables."""

    cycle: int
    table: pd.DataFrame  # by fips: name, state, latitude, longitude
    dem: pd.DataFrame
    votes: pd.DataFrame
    state_votes: pd.Series  # at the last election, counting counties that have since gone

    def within(self, state: str) -> Counties:
        mine = self.table.index[self.table["state"] == state]
        return Counties(self.cycle, self.table.loc[mine], self.dem[mine], self.votes[mine], self.state_votes)

    def with_whole_states(self) -> Counties:
        """Alaska, which has no county results, becomes one county with the statewide results."""
        bare = {state: whole_state(state) for state in UNDIVIDED if state not in set(self.table["state"])}
        table = pd.DataFrame({"name": [NAMES[state] for state in bare], "state": list(bare)}, list(bare.values()))
        history = packaged_history()
        votes = history.votes.reindex(index=self.votes.index, columns=list(bare))
        dem, state_votes = (votes * history.shares).reindex_like(votes), pd.concat([self.state_votes, votes.iloc[-1]])
        return Counties(
            self.cycle,
            pd.concat([self.table, table]).rename_axis("fips"),
            self.dem.join(dem.rename(columns=bare)),
            self.votes.join(votes.rename(columns=bare)),
            state_votes[~state_votes.index.duplicated()],
        )

    @property
    def turnout(self) -> pd.Series:
        """Votes at the last election. New counties share those of the counties that have gone, or count as typical."""
        last, state = self.votes.iloc[-1], self.table["state"]
        spare = (state.map(self.state_votes) - last.groupby(state).transform("sum")) / last.isna().groupby(
            state
        ).transform("sum")
        return last.fillna(np.fmax(spare, last.groupby(state).transform("median"))).clip(lower=1)

    def borders(self) -> list[tuple[str, str]]:
        """Each border once. A county without any is joined to the nearest in its state."""
        pairs = _adjacency().apply(lambda codes: codes_in(self.cycle, codes))
        listed = pairs.apply(self.table.index.get_indexer) >= 0
        pairs = pairs[listed.all(axis=1) & (pairs["one"] != pairs["other"])]
        found = {(min(pair), max(pair)) for pair in zip(pairs["one"].tolist(), pairs["other"].tolist(), strict=True)}
        spots = self.table[["latitude", "longitude"]]
        for alone in self.table.index.difference(pairs["one"].unique()):
            others = spots[self.table["state"] == self.table.at[alone, "state"]].drop(alone)
            if len(others):
                nearest = ((others - spots.loc[alone]) ** 2).sum(axis=1).idxmin()
                found.add((min(alone, nearest), max(alone, nearest)))
        return sorted(found)

    def demographics(self) -> pd.DataFrame:
        """From the American Community Survey of 2012 to 2016. Missing for a county that it lacks."""
        table = pd.read_csv(fetch("fundamentals/medsl_election-context-2018.csv"), usecols=["fips", *DEMOGRAPHICS])
        return self.align(table.assign(fips=table["fips"].astype(str).str.zfill(5)))

    def align(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with a `fips` column, as a row for each county. A merged county keeps the survivor's row."""
        table = table.assign(fips=codes_in(self.cycle, table["fips"]), absorbed=table["fips"].isin(MERGED))
        rows = table.sort_values("absorbed").drop_duplicates("fips").drop(columns="absorbed")
        return rows.set_index("fips").reindex(self.table.index)


@cache
def _adjacency() -> pd.DataFrame:
    text = io.StringIO(fetch("geo/county_adjacency_2010.txt").read_text("latin-1"))
    return (
        pd.read_csv(text, sep="\t", header=None, usecols=[1, 3], dtype=str).ffill().set_axis(["one", "other"], axis=1)
    )


def _require_believable_turnout(votes: pd.DataFrame) -> None:
    """The last election's votes weigh the counties, so a slip in one would decide its state's share."""
    last, before = votes.iloc[-1], votes.iloc[:-1].max()
    if len(wild := last.index[(last > MOST_GROWTH * before) & (last > SMALL_COUNTY_VOTES)]):
        raise BayeseloError(
            f"County {wild[0]} has {last[wild[0]]:,.0f} votes in {votes.index[-1]}, but at most "
            f"{before[wild[0]]:,.0f} in earlier elections. Check that row of --results."
        )


def load_counties(cycle: int, results: pd.DataFrame | None = None, ct_regions: bool | None = None) -> Counties:
    """From the public results, or from a table like them. Of `cycle` itself, only the list of counties is read.

    Connecticut is by planning region if `ct_regions`, which by default it is once the results are.
    """
    public, results = results is None, public_results() if results is None else results
    results = results[results["cycle"] <= cycle]
    by_region = results["fips"].isin(connecticut.REGIONS["fips"]).any() if ct_regions is None else ct_regions
    results = connecticut.redrawn(results, by_region)
    results = results.assign(fips=codes_in(cycle, results["fips"]), votes=results["dem"] + results["rep"])
    results = results.assign(state=results["fips"].str[:2].map(STATE_OF_FIPS))
    past = results[(results["cycle"] < cycle) & (results["votes"] > 0)]  # no votes is no result, not a tie
    if cycle - 4 not in set(past["cycle"]):
        raise BayeseloError(f"A county forecast of {cycle} needs the county results of {cycle - 4}.")
    last = past[past["cycle"] == cycle - 4]
    listed = results[results["cycle"] == results.groupby("state")["cycle"].transform("max")]
    if not public:  # a user's short list is a part of the count, unless new counties have taken the others' place
        redrawn = listed.loc[~listed["fips"].isin(last["fips"]), "state"]
        listed = pd.concat([listed, last[~last["state"].isin(redrawn) & ~last["fips"].isin(listed["fips"])]])
    listed = listed[listed["state"].isin(last["state"])].sort_values("votes").drop_duplicates("fips", keep="last")
    table = listed.set_index("fips")[["name", "state"]].sort_index()
    totals = past.groupby(["cycle", "fips"])[["dem", "votes"]].sum().astype(float)
    years = range(past["cycle"].min(), cycle, 4)
    dem, votes = (totals[name].unstack().reindex(index=years, columns=table.index) for name in ("dem", "votes"))
    _require_believable_turnout(votes)
    counties = Counties(cycle, table, dem, votes, last.groupby("state")["votes"].sum())

    places = pd.read_csv(fetch("geo/county_gazetteer_2010.txt"), sep="\t", encoding="latin-1", dtype={"GEOID": str})
    places = places.iloc[:, [1, 3, -2, -1]].set_axis(["fips", "name", "latitude", "longitude"], axis=1)
    centres = places.groupby(places["fips"].str[:2])[["latitude", "longitude"]].mean()
    places = counties.align(pd.concat([places, connecticut.REGIONS]))
    table["name"] = places["name"].fillna(table["name"])
    table["name"] = table["name"].mask(table.index.isin(NEW_NAMES), table.index.map(NEW_NAMES))
    for axis in ("latitude", "longitude"):  # a county that neither lists is put in the middle of its state
        table[axis] = places[axis].fillna(table.index.to_series().str[:2].map(centres[axis]))
    return counties
