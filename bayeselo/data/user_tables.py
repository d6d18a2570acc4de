"""Reading users' tables by state: predictors, and the edges of a graph."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from bayeselo.data import cells
from bayeselo.data.contests import CONTESTS, NATION, STATE_OF, UNITS, require_place
from bayeselo.data.inputs import Inputs
from bayeselo.data.sheets import Source, read_sheet
from bayeselo.electoral_map import Edge

type Predictors = Source | Mapping[str, Mapping[str, float]]
type Edges = Source | Iterable[Sequence[str | float]]


def read_predictors(source: Predictors | None) -> tuple[pd.DataFrame, Inputs]:
    """Standard scores by unit. A district falls back on its state, and a state that is left out is average."""
    if source is None:
        return pd.DataFrame(index=UNITS), Inputs()
    if isinstance(source, Mapping):
        source = pd.DataFrame(source).rename_axis("state")
    sheet = read_sheet(source, ["state", "contest"], "state")
    key = sheet.require(["state", "contest"])
    places = sheet.parse(key, require_place)
    sheet.reject(places.duplicated(), key, "is given twice")
    given = pd.DataFrame({name: sheet.parse(name, cells.number) for name in sheet.heads if name != key}).astype(float)
    if given.columns.empty:
        sheet.refuse("there is no column of predictors beside the states.")
    given = given.set_axis(places)
    table = given.reindex(CONTESTS)
    table = table.loc[UNITS].fillna(table.loc[[STATE_OF[unit] for unit in UNITS]].set_axis(UNITS))
    for name in table.columns[~(table.std() > 0)]:
        sheet.refuse(f"the predictor {name!r} must differ between states.")
    recorded = Inputs.given(predictors={name: column.dropna().to_dict() for name, column in given.items()})
    return ((table - table.mean()) / table.std()).fillna(0), recorded | Inputs.of_table("predictors", source, sheet)


def read_edges(source: Edges) -> tuple[list[Edge], Inputs]:
    """From pairs, (one, other, weight) triples, or a table with the columns `from`, `to` and optionally `weight`."""
    if isinstance(source, Iterable) and not isinstance(source, str | pd.DataFrame):
        source = pd.DataFrame([(*edge, 1)[:3] for edge in source], columns=["from", "to", "weight"])
    sheet = read_sheet(source, ["from", "to", "weight"], "from and to")
    ends = []
    for key in (sheet.require(["from"]), sheet.require(["to"])):
        ends.append(sheet.parse(key, require_place))
        sheet.reject(ends[-1] == NATION, key, "is not a contest")
    weights = pd.Series(1.0, index=sheet.cells.index)
    if weight_key := sheet.column(["weight"]):
        weights = sheet.parse(weight_key, cells.number).astype(float).fillna(1)
        sheet.reject(weights <= 0, weight_key, "is not a positive weight")
    edges = list(zip(ends[0], ends[1], weights, strict=True))
    recorded = Inputs.given(edges=[f"{one} to {other}: {weight:g}" for one, other, weight in edges])
    return edges, recorded | Inputs.of_table("edges", source, sheet)
