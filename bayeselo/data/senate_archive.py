"""The public Senate and generic-ballot polls of each past cycle."""

from dataclasses import replace

import pandas as pd

from bayeselo.data.archive import FILES, file_hashes
from bayeselo.data.downloads import fetch
from bayeselo.data.layouts import KNOWN_HEADS
from bayeselo.data.polls import PollRows
from bayeselo.data.seats import Seats
from bayeselo.data.senate_polls import read_senate_rows

SENATE_FILES = dict.fromkeys([2018, 2020, 2022], "senate/538_senate_polls_2018_2022.csv")
SENATE_FILES[2024] = "samples/538_senate_polls_2024.csv"
SENATE_FILES[2026] = "2026/nyt_senate_polls_asof_1103.csv"
GENERIC_BALLOT_FILES = dict.fromkeys([2018, 2020, 2022, 2024], "senate/538_generic_ballot_polls_2018_2024.csv")
GENERIC_BALLOT_FILES[2026] = "2026/nyt_house_and_generic_polls_asof_1103.csv"
LAST_WEEKS_FILE = FILES[2000]
LAST_WEEKS_NOTE = "The public polls of this cycle are of its last three weeks only"


def archived_senate_rows(cycle: int, seats: Seats, generic_ballot: bool = True) -> PollRows:
    """Before 2018 they are of the last three weeks."""
    if cycle not in SENATE_FILES:
        table = pd.read_csv(fetch(LAST_WEEKS_FILE), dtype=str)
        table = table[(table["year"] == str(cycle)) & table["type_detail"].isin(["Sen-G", "Sen-GS", "House-G"])]
        table = table[(table["cand1_party"] != "REP") & (table["cand2_party"] != "DEM")]  # those face an independent
        table = table.assign(special=table["type_detail"] == "Sen-GS")
        generic = table["type_simple"] == "House-G"
        rows = read_senate_rows([table[~generic], *[table[generic]] * generic_ballot], cycle, seats)
        return replace(rows, notes=[LAST_WEEKS_NOTE], hashes=file_hashes(LAST_WEEKS_FILE))
    files = [SENATE_FILES[cycle], *[GENERIC_BALLOT_FILES[cycle]] * generic_ballot]
    tables = [pd.read_csv(fetch(name), dtype=str, usecols=lambda head: head in KNOWN_HEADS) for name in files]
    rows = read_senate_rows([table[table["cycle"] == str(cycle)] for table in tables], cycle, seats)
    notes = [note.replace("the table", "the public polls") for note in rows.notes if "sample size" in note]
    # An impossible poll is counted in `dropped`. A user cannot correct it, so it needs no caution.
    return replace(rows, notes=notes, file_cautions=[], hashes=file_hashes(*files))
