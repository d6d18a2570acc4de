"""Which county a row of returns belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from bayeselo.data.contests import NATION, STATES, find_place
from bayeselo.data.counties import MERGED, RENAMED, STATE_OF_FIPS, UNDIVIDED, codes_in, whole_state
from bayeselo.data.county_tables import county_code
from bayeselo.data.sheets import is_blank

# Kansas City runs its own count, and the Jackson County of past results includes it.
JACKSON, KANSAS_CITY, KANSAS_CITY_CODES = "29095", "kansascity", {"29380", "2938000"}
MIT_KANSAS_CITY = "36000"  # in the MIT Election Lab's files. Elsewhere it is all of New York.
TOTAL = re.compile(
    r"(?:(?:grand|state|statewide|county|national)[ _])?totals?(?: votes)?:?|statewide|all(?: \w+)?", re.I
)
KINDS = r"(?:county|co|parish|borough|planningregion|region)$"


class Place(NamedTuple):
    """`piece` tells apart areas that add up to one county, and `town` the named parts of a piece.

    Either is "total" for a row that is all of them. A county's bare name is no `town`, as it may be either.
    """

    fips: str
    piece: str = ""
    town: str = ""


class TotalRow(ValueError):
    """The row sums others."""


def name_key(name: str) -> str:
    """The same for "St. Mary's" and "SAINT MARYS"."""
    words = re.sub(r"\bsainte?\b|\bste\b", "st", unicodedata.normalize("NFKD", name).casefold().replace("&", "and"))
    return re.sub(r"[^a-z0-9]", "", re.sub(r"^(city|county) of (.+)", r"\2 \1", words))


class Directory:
    """`table` has the name and state of every county that a row may be of."""

    def __init__(self, table: pd.DataFrame, cycle: int) -> None:
        self.cycle, self.codes = cycle, set(table.index)
        self.states = set(table["state"].unique())
        single = table.loc[table["state"].isin(UNDIVIDED), "state"].drop_duplicates(keep=False)
        self.undivided = dict(zip(single, single.index, strict=True))
        self.named: dict[str, list[str]] = defaultdict(list)
        self.full_names = dict(zip(table.index.tolist(), map(name_key, table["name"].tolist()), strict=True))
        for fips, key in self.full_names.items():
            for spelling in {key, re.sub(f"{KINDS}|city$", "", key)}:
                self.named[spelling].append(fips)
        changed = pd.Series([*RENAMED, *MERGED, *(new for new, _ in RENAMED.values())])
        self.recoded = dict(zip(changed, codes_in(cycle, changed), strict=True))

    def find(self, code: str, state_name: str, name: str, others: Collection[tuple[str | None, str]]) -> Place:
        """Raises a ValueError that says why not. `others` has the (state, name key) of every row in the file."""
        if not state_name and (found := re.fullmatch(r"(.+), ?(.+)", name)) and find_place(found[2]):
            name, state_name = found.groups()
        state = find_place(state_name) or STATE_OF_FIPS.get(state_name.zfill(2))
        is_named = name_key(name) == KANSAS_CITY and state in ("MO", None)
        if code in KANSAS_CITY_CODES or (is_named and (is_blank(code) or code in (JACKSON, MIT_KANSAS_CITY))):
            return Place(JACKSON, KANSAS_CITY)
        if is_blank(code):
            return self._by_name(state, name, others)
        fips = _full_code(code, state)
        if fips is None:
            raise TotalRow
        own_state = STATE_OF_FIPS[fips[:2]]
        if state in STATES and state != own_state:
            raise ValueError(f"its FIPS code is in {own_state}, but its state is {state}")
        piece = re.sub(KINDS, "", name_key(name))
        if own_state in self.undivided:
            # DC's one code is also that of its first ward in some files.
            is_whole = fips.endswith("000") or (fips == self.undivided[own_state] and not re.search(r"\d", name))
            return Place(self.undivided[own_state], "total" if is_whole else fips + piece)
        if fips.endswith("000"):
            raise TotalRow
        if own_state not in self.states:
            raise ValueError(f"{own_state} has no earlier county results")
        if (county := self.recoded.get(fips, fips)) not in self.codes:
            raise ValueError(f"{fips} is not a county of {self.cycle}")
        if county != fips:  # it has since merged
            return Place(county, fips, piece)
        if re.fullmatch(r"\d{9,10}", code):  # a town's code, or with 00000 its county's
            return Place(county, town="" if code.endswith("00000") else code.lstrip("0"))
        if county in self.named.get(piece, ()):
            return Place(county, town="" if piece == name_key(name) else "total")
        return Place(county, town=piece)

    def infer_state(self, names: Collection[str]) -> str | None:
        """Return the state that has a county for all the known `names`, if two or more are in that state alone."""
        candidates = [{STATE_OF_FIPS[fips[:2]] for fips in self._match_name(name_key(name))} for name in names]
        candidates = [states for states in candidates if states]
        if sum(len(states) == 1 for states in candidates) < 2:
            return None
        return next(iter(set.intersection(*candidates)), None)

    def _match_name(self, key: str) -> list[str]:
        return self.named.get(key) or self.named.get(re.sub(KINDS, "", key), [])

    def _by_name(self, state: str | None, name: str, others: Collection[tuple[str | None, str]]) -> Place:
        key = name_key(name)
        is_total = not key or bool(TOTAL.fullmatch(name)) or (state is not None and find_place(name) == state)
        if state in self.undivided:
            return Place(self.undivided[state], "total" if is_total else key)
        found = [fips for fips in self._match_name(key) if state in (None, STATE_OF_FIPS[fips[:2]])]
        if len(found) > 1:  # "Baltimore" is the county in a file that also has "Baltimore City"
            found = [fips for fips in found if (state, self.full_names[fips]) not in others] or found
        if len(found) == 1:
            return Place(found[0])
        if found:
            raise ValueError("more than one county has that name. Give its FIPS code or its state, or pass --state")
        if (is_total and (key or state)) or find_place(name) == NATION:
            raise TotalRow
        raise ValueError(f"no county{f' of {state}' if state else ''} has that name" if key else "it names no county")


def _full_code(cell: str, state: str | None) -> str | None:
    """Five digits, also from a town's ten, a Census GEO_ID, or a state's own two or three. None is the nation."""
    if cell.strip("0") == "" or find_place(cell) == NATION or TOTAL.fullmatch(cell):
        return None
    if found := re.fullmatch(r"0500000US(\d{5})|(\d{4,5})\d{5}", cell):
        cell = found[1] or found[2]
    elif re.fullmatch(r"\d{1,3}", cell):
        cell = whole_state(state)[:2] + cell.zfill(3) if state in STATES and state else cell + "000"
    try:
        return county_code(cell)
    except ValueError as error:
        raise ValueError(f"{cell[:20]!r} {error}") from None
