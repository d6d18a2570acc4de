"""Which election a set of poll files is about, when the user does not say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

from bayeselo.data import dates, periods
from bayeselo.data.history import CYCLES, election_day
from bayeselo.data.names import surname_of
from bayeselo.data.nominees import packaged_slates
from bayeselo.data.reading import Reading
from bayeselo.data.screening import stated_cycles, summaries
from bayeselo.data.sheets import column_key
from bayeselo.data.slates import ANY, Slate
from bayeselo.errors import BayeseloError

# Files often run on a little after their election, and those rows do not make them the next one's.
AFTERMATH = timedelta(days=60)
NEARLY_ALL = 0.9


def find_cycle(readings: Sequence[Reading], given: Mapping[str, list[str]], date_order: str | None) -> int:
    """The one cycle that fits every file's cycle column, dates and nominees."""
    possible, clues = set(CYCLES), []
    for reading in readings:
        found = {"cycle column": _by_column(reading), "dates": _by_dates(reading, date_order)}
        # Someone who names a candidate may well want a match-up that never happened.
        if not (any(given.values()) and any(found.values())):
            found["nominees"] = _by_nominees(reading, given, also_replaced=any(found.values()))
        for clue, cycles in found.items():
            if cycles:
                possible &= cycles
                clues.append(f"{' or '.join(map(str, sorted(cycles)))} by the {clue} of {reading.sheet.name}")
    if len(possible) == 1:
        return possible.pop()
    cause = f"It is {', and '.join(clues)}" if clues else "No date's year and no pair of nominees shows it"
    raise BayeseloError(f"Which election are these polls for? {cause}. Pass --cycle.")


def _by_column(reading: Reading) -> set[int]:
    stated = set(stated_cycles(reading).unique())
    return {cycle for cycle in CYCLES if str(cycle) in stated}


def _by_dates(reading: Reading, date_order: str | None) -> set[int]:
    polls = Reading(reading.sheet.only(~summaries(reading)), reading.layout)
    order = date_order or periods.find_order(polls)
    elections = {cycle: election_day(cycle).date() for cycle in (CYCLES[0] - 4, *CYCLES)}
    rows: Counter[int] = Counter()
    aftermath = set()
    for cell, count in polls.sheet.cells[periods.end_column(polls)].value_counts().items():
        with suppress(ValueError):  # reported with its row, when the file is read
            ends = [dates.parse_date(end, order) for end in dates.split_range(cell)]
            day = max(end for end in ends if end)
            for cycle in CYCLES:
                if elections[cycle - 4] + AFTERMATH < day <= elections[cycle]:
                    rows[cycle] += count
                elif elections[cycle - 4] < day <= elections[cycle]:
                    aftermath.add(cycle)
    return {cycle for cycle, count in rows.items() if count >= NEARLY_ALL * rows.total()} or set(rows) or aftermath


def _by_nominees(reading: Reading, given: Mapping[str, list[str]], also_replaced: bool) -> set[int]:
    fields = ("candidate", "dem_name", "rep_name", "matchup")
    labels = [*reading.sheet.heads, *(cell for name in fields for cell in reading.text(name).unique())]
    words = {word for label in labels for word in column_key(label).split("_")}
    words |= {"".join(pair) for label in labels for pair in pairwise(column_key(label).split("_"))}  # McCain

    def fits(slate: Slate, chosen: list[str]) -> bool:
        known = {surname_of(name) for name in slate.names if also_replaced or name == slate.nominee}
        return not known.isdisjoint(map(surname_of, chosen) if chosen and ANY not in chosen else words)

    return {cycle for cycle in CYCLES if all(map(fits, packaged_slates(cycle), given.values(), strict=True))}
