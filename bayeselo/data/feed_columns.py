"""What the columns of a feed of returns hold: whose votes they are, and how much is counted."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from bayeselo.data import cells, county_tables
from bayeselo.data.cells import fold_text
from bayeselo.data.matchups import PARTIES, surname_of
from bayeselo.data.sheets import Sheet, column_key

_VAGUE_COUNTED = ["reporting", "reported", "counted", "in", "complete"]  # of votes, or perhaps of precincts
_VOTES_COUNTED = ["expected_vote", "expected_votes", "expected", "vote_in", "votes_in", "votes_counted"]
_VOTES_COUNTED += ["est_votes_counted", "estimated_votes_counted"]


def _add_percent_words(words: list[str]) -> list[str]:
    return [name for word in words for name in (f"pct_{word}", f"percent_{word}", f"{word}_pct", f"{word}_percent")]


HEADS = {
    "fips": [*county_tables.HEADS["fips"], "fips5", "combined_fips", "county_fips_code", "geographic_unit_fips"],
    "state": ["state_po", "state", "state_name", "state_abbr", "state_postal", "postal_code", "state_code", "st"],
    "county": ["county", "county_name", "name", "parish", "locality", "jurisdiction", "place", "reporting_unit_name"],
    "level": ["level", "reporting_unit_level", "geo_level", "geography_level", "geographic_unit_type", "unit_type"],
    "town": [
        "town",
        "town_name",
        "township",
        "municipality",
        "city",
        "jurisdiction",
        "jurisdiction_name",
        "locality",
        "place",
        "reporting_unit_name",
    ],
    "precinct": [
        "precinct",
        "precinct_name",
        "precinct_id",
        "precinct_code",
        "precinct_number",
        "ward",
        "polling_place",
    ],
    "mode": ["mode", "vote_type", "vote_mode", "vote_method", "voting_method", "method", "ballot_type"],
    "candidate": ["candidate", "candidate_name", "last_name", "lname", "last", "choice"],
    "party": ["party", "party_simplified", "party_detailed", "candidate_party"],
    "votes": ["candidate_votes", "votes", "vote_count", "total_votes", "count"],
    "office": ["office", "office_name", "race", "contest"],
    "cycle": county_tables.HEADS["cycle"],
    "time": ["time", "timestamp", "datetime", "as_of"],
    "reporting": [
        "eevp",
        "fraction_counted",
        *_add_percent_words(_VOTES_COUNTED),
        *_VAGUE_COUNTED,
        *_add_percent_words(_VAGUE_COUNTED),
    ],
    "precincts": ["precincts_reporting", "precincts_reporting_pct", "pct_precincts_reporting", "precincts_reported"],
    "precinct_total": ["precincts", "precincts_total", "total_precincts", "precinct_count"],
}
PARTY_WORDS = {
    "dem": {"d", "dem", "dems", "democrat", "democrats", "democratic", "dfl"},
    "rep": {"r", "rep", "reps", "republican", "republicans", "gop"},
}
NOT_VOTES = {"pct", "per", "percent", "percentage", "share", "margin", "lead", "diff", "change", "swing", "baseline"}
NOT_VOTES |= {"previous", "prev", "prior", "last", "name", "candidate", "electors", "ev", "senate", "house", "governor"}
WAYS_OF_VOTING = {"absentee", "mail", "early", "advance", "day", "person", "provisional", "overseas", "machine"}
MIN_CONSISTENT_FRACTION = 0.95  # of rows, so that one wrong row does not change what a column means
MOST_REPORTING = 1.5  # a feed's expected vote is an estimate, so a count can pass it


def party_of(label: str, nominees: Sequence[str]) -> str:
    """ "dem" or "rep" for "Harris", "Trump (R)" or "votes_gop", and otherwise blank. A surname outranks a party."""
    words = fold_text(column_key(label)).split("_")
    surnames = {party: surname_of(name) for party, name in zip(PARTIES, nominees, strict=True)}
    # The New York Times adds the initial, as in trumpd.
    spelled = {party: {surname_of(name) + name[:1].casefold()} for party, name in zip(PARTIES, nominees, strict=True)}
    named = [party for party in PARTIES if not {surnames[party], *spelled[party]}.isdisjoint(words)]
    initials_only = {"d", "r"} if len(set(words) - {"votes", "vote"}) > 1 else set()
    tagged = {"D": "dem", "R": "rep"}.get(cells.party_in(label))
    found = named or [
        party for party in PARTIES if party == tagged or (PARTY_WORDS[party] - initials_only) & set(words)
    ]
    return found[0] if len(found) == 1 else ""


def vote_columns(sheet: Sheet, nominees: Sequence[str], cycle: int) -> dict[str, list[str]]:
    """For each party, the columns that add up to its votes: none, one, or one for each way of voting."""
    found = {}
    for party in PARTIES:
        words = {
            key: set(key.split("_"))
            for key, head in sheet.heads.items()
            if party_of(head, nominees) == party and "%" not in head and not _of_another_year(head, cycle)
        }
        words = {key: each for key, each in words.items() if not each & NOT_VOTES}
        totals = [key for key, each in words.items() if not each & WAYS_OF_VOTING]
        if plain := sheet.column(county_tables.HEADS[party]):
            totals = [plain]
        elif len(totals) > 1:
            totals = [key for key in totals if words[key] & {"votes", "total"}] or totals
        if len(totals) > 1:
            heads = " and ".join(repr(sheet.heads[key]) for key in totals)
            sheet.refuse(f"{heads} could each be the {PARTIES[party]}'s votes. Head the right one {party}.")
        found[party] = [sheet.require([key]) for key in totals or words]
    return found


def _of_another_year(head: str, cycle: int) -> bool:
    return any(int(year) != cycle for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", head))


def counts_precincts(sheet: Sheet, key: str) -> bool:
    """Whether the column `key` holds the number of precincts that have reported, out of another column's total."""
    total_key = sheet.column(HEADS["precinct_total"])
    if total_key is None or key not in _VAGUE_COUNTED or "%" in sheet.heads[key]:
        return False
    reported, total = (pd.to_numeric(sheet.cells[each], errors="coerce") for each in (key, total_key))
    is_filled = reported.notna() & total.notna()
    is_count = (reported % 1 == 0) & (reported <= total)
    return bool(is_filled.any() and is_count[is_filled].mean() >= MIN_CONSISTENT_FRACTION)


def figure_counted(cell: str) -> float:
    """The number in "0.5", "65", "65%" or ">95% in"."""
    if cell.casefold() in {"all", "complete", "final"}:
        return math.inf
    value = cells.number(re.sub(r"^[<>~≈] ?|\+? ?%?\+?(?: in)?$", "", cell))
    if value < 0:
        raise ValueError("is negative")
    return value


def fractions_counted(text: pd.Series, figures: pd.Series, head: str, by_turnout: pd.Series) -> pd.Series:
    """From 0 up. `by_turnout` is each row's rough fraction, from its county's votes and last turnout.

    A figure without a sign is a fraction, unless the head or a larger figure suggests percents, and turnout agrees.
    """
    signed, stated = text.str.contains("%"), figures.replace(math.inf, math.nan)
    bare = stated[~signed & (stated > 0)]
    headed = bool(re.search("%|pct|percent|eevp", head.casefold()))
    fitting = [(bare / unit / by_turnout).between(0.2, 5).sum() for unit in (1, 100)]
    large = bare > MOST_REPORTING
    percents = (headed or large.any()) and (fitting[1], large.mean()) > (fitting[0], 0.5)
    return (stated / (signed | percents).map({True: 100, False: 1})).mask(figures == math.inf, 1.0)
