"""What a tree of anyone's draws says beside the shares: its diagnostics and, from `to_pymc`, its polls and ratings."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college.foreign import ForeignDraws
from bayeselo.college.metadata import Metadata
from bayeselo.college.parts import Parts, groups_of
from bayeselo.college.tally import SAMPLE
from bayeselo.data.inputs import Inputs
from bayeselo.data.race import Race
from bayeselo.data.sampling import games, two_party_share
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.gaussian.diagnostics import FEWEST_DRAWS, MIN_ESS, Diagnostics, diagnose
from bayeselo.scale import mean_gaps, observed_gap

PATH_DRAWS = 400
ARVIZ_GROUPS = ("posterior", "prior", "log_", "sample_stats", "observed_data", "constant_data", "ordinary_predictive")
NO_MODEL = (
    "This forecast is made from draws alone, so its chances are plain frequencies without intervals, what-ifs filter "
    "the draws, and it has no chance by date and no account of why each contest stands where it does"
)
NO_POLLS = "It is not known which polls the draws used, so there are no polls and no rating paths"
NO_CHAINS = "The draws have no Markov chains, or very short ones, so they have no diagnostics and count as independent"
PRIOR_DRAWS = "These are draws from a prior, so no poll informs them."
MAX_AUTOCORRELATION_SCORE = 4  # standard errors: 56 independent series exceed it once in 500 times


def describe_draws(
    draws: ForeignDraws, source: object, race: Race, model: str, inputs: Inputs
) -> tuple[Metadata, Parts]:
    """Of the race, only what the draws are known to have used is taken."""
    groups = groups_of(source) if isinstance(source, xr.DataTree) else {}
    diagnostics, count = diagnostics_of(draws, groups), draws.shares[..., 0].size
    as_of, election_day = (f"{day:%Y-%m-%d}" for day in (race.as_of, race.election_day))
    metadata = Metadata(cycle=race.cycle, as_of=as_of, election_day=election_day, names=race.names, model=model)
    metadata = replace(metadata, offices=Metadata.of_race(race, model).offices)
    fit = {name: _storable(group) for name, group in groups.items() if name.startswith(ARVIZ_GROUPS)}
    parts, notes = Parts(fit=fit), [NO_MODEL, *draws.notes, *[NO_CHAINS] * (diagnostics is None)]
    if draws.is_prior:
        metadata = replace(metadata, cautions=(PRIOR_DRAWS,))
    elif _fitted_to(race, groups):
        polls = race.polls.assign(share=two_party_share)
        metadata, parts = Metadata.of_race(race, model), replace(parts, polls=polls, ratings=_ratings(groups, race))
    else:
        notes.append(NO_POLLS)
    distinct = len(np.unique(draws.shares.reshape(count, -1), axis=0))
    few = [f"Every chance is rough, as the number of different draws is only {distinct}."] * (distinct < MIN_ESS)
    return replace(
        metadata,
        sampler=groups.get("posterior", xr.Dataset()).attrs.get("inference_library"),
        notes=(*metadata.notes, *notes),
        cautions=(*metadata.cautions, *few),
        inputs=metadata.inputs | inputs,
        diagnostics=diagnostics,
        warning=diagnostics.warning if diagnostics else None,
    ), parts


def diagnostics_of(draws: ForeignDraws, groups: dict[str, xr.Dataset]) -> Diagnostics | None:
    """Over the shares and the posterior's scalars. What is the same in every draw was fixed, not sampled."""
    varying = np.ptp(draws.shares, axis=(0, 1)) > 0
    if draws.is_prior or not (draws.has_chains and draws.shares.shape[1] >= FEWEST_DRAWS and varying.any()):
        return None
    # ArviZ gives forward draws one `chain`, so outside their tree only their autocorrelation tells them from MCMC's.
    if len(draws.shares) == 1 and "sample_stats" not in groups and not is_autocorrelated(draws.shares[0][:, varying]):
        return None
    posterior, stats = (groups.get(name, xr.Dataset()) for name in ("posterior", "sample_stats"))
    scalars = [each.to_numpy().astype(float) for each in posterior.data_vars.values() if each.dims == SAMPLE]
    scalars = [each for each in scalars if np.ptp(each) > 0 and len(each) == len(draws.shares)]
    return diagnose(scalars, draws.shares[..., varying], int(np.sum(stats.get("diverging", 0))))


def is_autocorrelated(shares: Float[Array, "draw place"]) -> bool:
    """Whether any lag-1 autocorrelation is too high for n independent draws, whose standard error is 1 / √n."""
    deviations = shares - shares.mean(axis=0)
    autocorrelations = (deviations[1:] * deviations[:-1]).sum(axis=0) / (deviations**2).sum(axis=0)  # (place,)
    return bool(autocorrelations.max() * len(shares) ** 0.5 > MAX_AUTOCORRELATION_SCORE)


def require_same_election(source: object, race: Race) -> None:
    """A tree of ours, or from `to_pymc`, says something of what it is."""
    if not isinstance(source, xr.DataTree):
        return
    key = "metadata" if "kind" in source.attrs else "about" if "format_version" in source.attrs else None  # format 1
    saved = json.loads(source.attrs[key]) if key in source.attrs else {}
    if saved.get("model") == "classic" or saved.get("given") or "counties_reporting" in saved:
        raise BayeseloError(
            "This is a saved what-if, election night or classic forecast. Open it with report or load_forecast."
        )
    dated = [node["date"] for name, node in source.children.items() if name == "ratings" or "rating_gap" in node]
    for cycle in {saved.get("cycle", race.cycle), *(int(str(dates.to_numpy()[-1])[:4]) for dates in dated)} - {
        race.cycle
    }:
        raise BayeseloError(f"These draws are of {cycle}, not {race.cycle}.")


def _fitted_to(race: Race, groups: dict[str, xr.Dataset]) -> bool:
    """Whether the draws are from `to_pymc` or from one of our fits, and the race has their polls."""
    data = groups.get("constant_data", xr.Dataset())
    if "poll_age" not in data or race.polls.empty:
        ours = "rating_gap" in groups.get("posterior", ()) or "ratings" in groups
        return ours and "poll_age" not in data and race.polls.empty
    dem, total = games(race.polls)
    # PyMC leaves out of constant_data whichever of these the likelihood observes.
    expected = {"poll_age": race.poll_ages, "poll_gap": observed_gap(dem, total)[0], "poll_size": total}
    if data["poll_age"].size != len(total) or not all(
        np.allclose(data.get(name, each), each) for name, each in expected.items()
    ):
        raise BayeseloError("These draws were fitted to other polls, or on another day. Pass the race that they used.")
    return True


def _storable(group: xr.Dataset) -> xr.Dataset:
    """Coordinates that only pandas has a type for, such as categories, become text."""
    group = group.reset_index([dim for dim in group.dims if isinstance(group.indexes.get(dim), pd.MultiIndex)])
    odd = {
        name: each
        for name, each in group.coords.items()
        if each.dtype == object or not isinstance(each.dtype, np.dtype)
    }
    return group.assign_coords({name: (each.dims, each.to_numpy().astype(str)) for name, each in odd.items()})


def _ratings(groups: dict[str, xr.Dataset], race: Race) -> xr.DataArray | None:
    if "ratings" in groups:
        return groups["ratings"]["gap"]
    if "rating_gap" not in groups.get("posterior", ()):
        return None
    gaps = groups["posterior"]["rating_gap"].transpose(*SAMPLE, "date", "unit")
    gaps = gaps.isel(draw=slice(None, None, max(1, gaps[..., 0, 0].size // PATH_DRAWS)))
    coords = {"chain": gaps["chain"], "draw": gaps["draw"], "date": pd.to_datetime(gaps["date"].to_numpy().astype(str))}
    by_place = mean_gaps(race.map.weights, gaps.to_numpy()).astype(np.float32)
    return xr.DataArray(by_place, {**coords, "place": race.map.places}, (*SAMPLE, "date", "place"), "gap")
