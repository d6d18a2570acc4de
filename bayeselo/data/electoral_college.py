"""The Electoral College of one cycle, as an `ElectoralMap`."""

from functools import cache
from itertools import combinations

from bayeselo.data.contests import CONTEST_TABLE, DISTRICTS, NAMES, SPELLINGS, STATE_OF, STATES, UNITS
from bayeselo.data.history import (
    CYCLES,
    History,
    election_day,
    electors,
    neighbouring_states,
    packaged_history,
    unit_demographics,
)
from bayeselo.electoral_map import Edge, ElectoralMap
from bayeselo.gaussian.graph import Graph, nearest_edges

LIKE_STATES = 4
PARTS = {STATE_OF[one]: [other for other in DISTRICTS if STATE_OF[other] == STATE_OF[one]] for one in DISTRICTS}


def electoral_college(cycle: int, record: History) -> ElectoralMap:
    """With the turnout of the election before."""
    turnout = record.known_on(election_day(cycle), cycle).turnout
    return ElectoralMap(
        seats=electors(cycle).to_dict(),
        turnout=dict(zip(UNITS, turnout.tolist(), strict=True)),
        parts=PARTS,
        edges=state_edges(),
        names=NAMES,
        spellings=SPELLINGS,
        tiles=dict(
            zip(CONTEST_TABLE.index, CONTEST_TABLE[["tile_row", "tile_column"]].to_numpy().tolist(), strict=True)
        ),
        office="presidential",
        seat_name="electoral votes",
    )


@cache
def state_graph() -> Graph:
    """The same in every cycle."""
    return electoral_college(CYCLES[-1], packaged_history()).graph


@cache
def state_edges() -> list[Edge]:
    """Each border and each demographic likeness weighs one. Alaska and Hawaii have likenesses only."""
    people = unit_demographics().groupby(STATE_OF).first().loc[STATES]
    pairs = [*neighbouring_states(), *nearest_edges(STATES, people.to_numpy(), LIKE_STATES)]
    pairs += [pair for districts in PARTS.values() for pair in combinations(districts, 2)]
    return [(one, other, 1.0) for one, other in pairs]
