"""Reading joint draws of shares from anyone's model."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from bayeselo.college import long_draws
from bayeselo.college.tally import SAMPLE
from bayeselo.data.inputs import Inputs
from bayeselo.data.senate_map import JointMap
from bayeselo.data.sheets import column_key, read_sheet
from bayeselo.electoral_map import ElectoralMap
from bayeselo.errors import BayeseloError
from bayeselo.gaussian.arrays import Array, Float
from bayeselo.output import PathLike

type DrawSource = xr.DataTree | xr.Dataset | xr.DataArray | pd.DataFrame | PathLike

PRIOR_GROUPS = ("prior", "prior_predictive")
GROUPS = ("predictions", "posterior", "posterior_predictive", *PRIOR_GROUPS)
NATIONAL = "national_share"


@dataclass(frozen=True)
class ForeignDraws:
    """`map` has the contests that the draws cover. `notes` say what was assumed.

    `is_prior` is whether they were read from one of a tree's PRIOR_GROUPS.
    """

    map: ElectoralMap
    shares: Float[Array, "chain draw place"]
    has_chains: bool
    notes: list[str]
    is_prior: bool


def open_draws(
    source: DrawSource, map: ElectoralMap, var_name: str
) -> tuple[xr.DataTree | xr.Dataset | xr.DataArray | pd.DataFrame, Inputs]:
    """A file's contents: a tree from netCDF, or else a table."""
    if isinstance(source, pd.DataFrame) and long_draws.has_long_columns([*source.index.names, *source.columns], map):
        return long_draws.pivot_draws(read_sheet(source, (), ""), map, var_name), Inputs()
    if isinstance(source, xr.DataTree | xr.Dataset | xr.DataArray | pd.DataFrame):
        return source, Inputs()
    if not isinstance(source, str | Path):
        raise BayeseloError(
            "Draws need labels: give an ArviZ tree, a DataArray, or a DataFrame with a column for each contest."
        )
    if Path(source).suffix == ".nc":
        try:
            return xr.load_datatree(source, engine="h5netcdf"), Inputs.of_binary("draws", source)
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise BayeseloError(f"Cannot read {source}: it is missing or damaged, or is not netCDF.") from error
    spellings = [*map.places, *(map.name(place) for place in map.places)]
    spellings += [f"{var_name}[{text}]" for text in spellings]
    known_columns = [column_key(text) for text in (*spellings, *long_draws.KNOWN_COLUMNS, var_name)]
    sheet = read_sheet(source, known_columns, ", ".join(map.contests[:3]))
    if long_draws.has_long_columns(sheet.heads.values(), map):
        return long_draws.pivot_draws(sheet, map, var_name), Inputs.of_table("draws", source, sheet)
    columns = {}
    for key, head in sheet.heads.items():
        columns[head] = cells = sheet.cells[sheet.require([key])]
        if _place_of(head, map):
            sheet.reject(cells.str.endswith("%"), key, "is a percent. Give shares from 0 to 1")
            columns[head] = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
            sheet.reject(columns[head].isna(), key, "is missing, or is not a number")
    return pd.DataFrame(columns), Inputs.of_table("draws", source, sheet)


def read_draws(
    source: xr.DataTree | xr.Dataset | xr.DataArray | pd.DataFrame, map: ElectoralMap, var_name: str
) -> ForeignDraws:
    table, chains = _as_table(source, map, var_name)
    places = {column: _place_of(column, map) for column in table.columns}
    for place, count in Counter(filter(None, (places[column] for column in table.columns))).items():
        if count > 1:
            raise BayeseloError(f"The draws have {count} columns that could be {place}. Remove or rename all but one.")
    ignored = [str(column) for column, place in places.items() if not place]
    table = table[[column for column, place in places.items() if place]].rename(columns=places)
    notes = [f"Columns that name no contest are ignored: {', '.join(ignored)[:200]}"] * bool(ignored)

    if map.nation in map.units and map.nation not in table:
        if map.tie_break is not None and not map.casting_party and set(map.contests) <= set(table):
            raise BayeseloError(f"The draws need {NATIONAL}, or a column {map.nation}: it decides the casting vote.")
        map = replace(map, national_units=(), names={**map.names, map.nation: "Mean of the races"})
    if (
        map.parts
        and not isinstance(map, JointMap)
        and not any(part in table for parts in map.parts.values() for part in parts)
    ):
        wholes = " and ".join(map.name(whole) for whole in map.parts)
        notes.append(f"The draws have no districts, so each of {wholes} gives all its {map.seat_name} to its winner")
        map = map.without_parts()
    if missing := [unit for unit in map.units if unit not in table]:
        more = f", and {len(missing) - 8} more" * (len(missing) > 8)
        hint = f" These columns name no contest: {', '.join(ignored)[:200]}." * bool(ignored)
        raise BayeseloError(f"The draws lack {', '.join(missing[:8])}{more}. Every contest needs a share.{hint}")
    table = _checked_shares(table)
    if ties := int((table == 0.5).sum(axis=None)):
        notes.append(f"{ties:,} shares are exactly 0.5, as if rounded, and each goes to the side of a fair coin")
        table = (table + np.random.default_rng(0).uniform(-1e-9, 1e-9, table.shape)).clip(0, 1)
    means = pd.DataFrame(table[map.units].to_numpy() @ map.weights.T, table.index, map.places)
    if derived := [map.name(place) for place in map.places if place not in table]:
        notes.append(f"Not in the draws, and so a mean weighted by the map's turnout: {', '.join(derived)}")
    shares = means.assign(**table).to_numpy().reshape(chains or 1, -1, len(map.places))
    is_prior = isinstance(source, xr.DataTree) and _find_group(source, var_name)[0] in PRIOR_GROUPS
    return ForeignDraws(map, shares, bool(chains), notes, is_prior)


def _place_of(label: object, map: ElectoralMap) -> str | None:
    """Also from "dem_share[PA]", as ArviZ and Stan write it."""
    return map.nation if label == NATIONAL else map.find(str(label).rpartition("[")[2])


def _as_table(
    source: xr.DataTree | xr.Dataset | xr.DataArray | pd.DataFrame, map: ElectoralMap, var_name: str
) -> tuple[pd.DataFrame, int]:
    """A row for each draw, chain after chain; and the number of chains, or 0 if they are not told apart."""
    if isinstance(source, pd.DataFrame):
        return _by_chain(source.reset_index() if any(source.index.names) else source)
    if isinstance(source, xr.DataArray):
        array, national = source, None
    else:
        _, dataset = _find_group(source, var_name)
        array, national = dataset[var_name], dataset.get(NATIONAL)
    named = {dim: _share_of_places(array[dim], map) for dim in reversed(array.dims) if dim not in SAMPLE}
    contest = max(named, key=named.__getitem__, default=None)
    sample = sorted((dim for dim in array.dims if dim != contest), key=lambda dim: dim != "chain")
    if contest is None or not named[contest]:
        raise BayeseloError(f"No dim of the draws has contests for coordinates, such as {', '.join(map.contests[:3])}.")
    if len(sample) != 1 and tuple(sample) != SAMPLE:
        raise BayeseloError(f"The draws need the dims (chain, draw, contest) or (draw, contest), not {array.dims}.")
    values = array.transpose(*sample, contest).to_numpy()
    table = pd.DataFrame(values.reshape(-1, values.shape[-1]), columns=array[contest].to_numpy())
    if national is not None and set(national.dims) == set(sample) and map.nation not in table:
        table[NATIONAL] = national.transpose(*sample).to_numpy().ravel()
    return table, len(values) if len(sample) == 2 else 0


def _share_of_places(labels: xr.DataArray, map: ElectoralMap) -> float:
    """Draws may be numbered as contests are, so the count of such labels would mislead."""
    some = labels.to_numpy()[:200]
    return sum(bool(_place_of(label, map)) for label in some) / max(len(some), 1)


def _find_group(source: xr.DataTree | xr.Dataset, var_name: str) -> tuple[str | None, xr.Dataset]:
    """Return the name and the contents of the first group of `source` that has `var_name`."""
    groups: dict[str | None, xr.Dataset]
    if isinstance(source, xr.Dataset):
        groups = {None: source}
    else:
        groups = {source.name: source.to_dataset()}
        groups |= {name: source[name].to_dataset() for name in GROUPS if name in source.children}
    for name, group in groups.items():
        if var_name in group.data_vars:
            return name, group
    if not any(group.data_vars for group in groups.values()):
        raise BayeseloError(f"The tree has none of the groups {', '.join(GROUPS)}. Pass the group that you mean.")
    names = ", ".join(dict.fromkeys(str(name) for group in groups.values() for name in group.data_vars))[:300]
    raise BayeseloError(f"The draws have no variable {var_name!r}. Name the shares with var_name. They have: {names}.")


def _by_chain(table: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    heads = {column_key(column): column for column in table.columns}
    counters = [heads[name] for name in ("chain", "draw", "iteration", "sim", "simulation", "") if name in heads]
    if "chain" not in heads:
        return table.drop(columns=counters), 0
    lengths = table[heads["chain"]].value_counts(dropna=False)
    if lengths.nunique() > 1:
        raise BayeseloError("The chains differ in length. Cut them to one length, or remove the column chain.")
    return table.sort_values(heads["chain"], kind="stable").drop(columns=counters), len(lengths)


def _checked_shares(table: pd.DataFrame) -> pd.DataFrame:
    shares = table.apply(pd.to_numeric, errors="coerce").astype(float).reset_index(drop=True)
    if shares.empty:
        raise BayeseloError("There are no draws.")
    typical = np.nanmedian(shares.fillna(0.5))
    if 1 < typical <= 100 and shares.min(axis=None) >= 0:
        raise BayeseloError(f"The draws look like percents, with a median of {typical:.3g}. Divide them by 100.")
    if shares.isin([0, 1]).all(axis=None):
        raise BayeseloError("The draws are all 0 or 1, so they are winners. Give the Democrat's two-party shares.")
    faults = {
        "is missing (NaN), or is not a number": shares.isna(),
        "is negative. Give the Democrat's two-party share, not a margin or a gap": shares < 0,
        "is over 1. Give shares from 0 to 1, not percents or votes": shares > 1,
    }
    for fault, cells in faults.items():
        for draw, column in np.argwhere(cells)[:1]:
            raise BayeseloError(f"Draw {draw + 1} of {shares.columns[column]} {fault}.")
    return shares
