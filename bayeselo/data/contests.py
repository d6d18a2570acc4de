"""The states and districts as public files and users name them. The engine reads an `ElectoralMap` instead."""

from pathlib import Path

import pandas as pd

from bayeselo.electoral_map import NATION, spelling_key
from bayeselo.errors import BayeseloError

TABLES = Path(__file__).parent / "tables"


def packaged(name: str) -> pd.DataFrame:
    return pd.read_csv(TABLES / name, dtype={"fips": str})


CONTEST_TABLE = packaged("contests.csv").set_index("contest")
CONTESTS: list[str] = list(CONTEST_TABLE.index)
PLACES = [*CONTESTS, NATION]
NAMES: dict[str, str] = {**CONTEST_TABLE["name"], NATION: "National"}
STATE_OF: dict[str, str] = dict(CONTEST_TABLE["state"])
STATES = [contest for contest in CONTESTS if STATE_OF[contest] == contest]
DISTRICTS = [contest for contest in CONTESTS if STATE_OF[contest] != contest]
# The units do not overlap and cover the country: Maine and Nebraska are there as their districts.
UNITS = [contest for contest in CONTESTS if contest not in {STATE_OF[district] for district in DISTRICTS}]

# The Associated Press's abbreviations, where they are not the postal code with full stops.
_AP = {"ala": "AL", "ariz": "AZ", "ark": "AR", "calif": "CA", "colo": "CO", "conn": "CT", "del": "DE"}
_AP |= {"fla": "FL", "ill": "IL", "ind": "IN", "kan": "KS", "mass": "MA", "mich": "MI", "minn": "MN"}
_AP |= {"miss": "MS", "mont": "MT", "neb": "NE", "nev": "NV", "okla": "OK", "ore": "OR", "tenn": "TN"}
_AP |= {"wash": "WA", "wva": "WV", "wis": "WI", "wyo": "WY"}
SPELLINGS = {
    **_AP,
    **{spelling_key(spelling): place for place in PLACES for spelling in (place, NAMES[place])},
    **{district[0].lower() + district[-1]: district for district in DISTRICTS},
    **dict.fromkeys(["usa", "unitedstates", "nation", "nationwide", "natl", "nat"], NATION),
    "washingtondc": "DC",
}


def find_place(text: str) -> str | None:
    """The code of a state, district or the nation, however it is spelled."""
    return SPELLINGS.get(spelling_key(text))


def require_place(text: str) -> str:
    place = find_place(text)
    if place is None:
        raise BayeseloError(f"{text!r} is not a state. Use a name or a code such as PA, ME-2 or US.")
    return place
