"""Rewriting a poll file's cells so that each row says, in columns of its own, which poll it belongs to."""

from dataclasses import replace

from bayeselo.data.layouts import VOTEHUB
from bayeselo.data.reading import Reading
from bayeselo.wording import counted

SUBJECT = r"^(?P<cycle>\d{4})? ?(?P<state>.*?) ?(?P<party>Democratic|Republican)?$"
DATE_FIELDS = ("start_date", "end_date", "dates")


def split_subject(reading: Reading) -> None:
    """Turn VoteHub's `subject`, such as "2026 Texas" or "2026 Texas Democratic", into cycle, state and stage."""
    if reading.layout is not VOTEHUB:
        return
    parts = reading.text("subject").str.extract(SUBJECT).fillna("")
    parts["stage"] = parts["party"].mask(parts["party"] != "", "primary")
    missing_fields = [name for name in ("cycle", "state", "stage") if not reading.column(name)]
    reading.sheet = reading.sheet.assign_columns(**parts[missing_fields])


def fill_merged_cells(reading: Reading) -> None:
    """A row with neither a firm nor a date continues the poll above it, whose merged cells were copied only once."""
    identity_keys = [key for name in ("pollster", *DATE_FIELDS) if (key := reading.column(name))]
    if not reading.column("pollster") or len(identity_keys) < 2:
        return
    cells = reading.sheet.cells
    is_continuation = (cells[identity_keys] == "").all(axis=1)
    is_continuation &= cells.index.to_series().diff() == 1
    is_continuation &= reading.text("state") == ""
    # Elsewhere than in Wikipedia's tables, only a population of its own shows that the row is not a footer.
    has_population = reading.text("sample_size").str.contains(r"(?i)\b(?:lv|rv|a)\b") | (
        reading.text("population") != ""
    )
    is_continuation &= has_population | (reading.column("pollster") == "poll_source")
    if not is_continuation.any():
        return
    shared_fields = ("state", "sample_size", "population", "published", "mode", "partisan", "office", "cycle")
    filled = cells.copy()
    for key in [*identity_keys, *filter(None, map(reading.column, shared_fields))]:
        filled[key] = cells[key].mask(is_continuation & (cells[key] == "")).ffill()
    reading.sheet = replace(reading.sheet, cells=filled)
    rows = counted(is_continuation.sum(), "row has", "rows have")
    reading.note(f"{rows} no firm or date, first row {is_continuation.idxmax()}; each continues the poll above it")
