"""A poll file while it is being read."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field, replace

import pandas as pd

from bayeselo.data.layouts import Layout
from bayeselo.data.sheets import Sheet
from bayeselo.data.slates import Slate

PRESIDENT, SENATE = "president", "senate"
YEARS_APART = {PRESIDENT: 4, SENATE: 2}
EARLIER_GENERIC_BALLOT = "the generic ballot of the election before"


class OutdatedFileError(Exception):
    """No row is left of a file that had the generic ballot of the election before. `dropped` counts its rows."""

    def __init__(self, dropped: Counter[str]) -> None:
        super().__init__(dropped)
        self.dropped = dropped


def describe_dropped(dropped: Counter[str]) -> str:
    """Return each reason with its count of rows, from the most common."""
    return "; ".join(f"{reason}: {row_count}" for reason, row_count in dropped.most_common())


@dataclass
class Reading:
    """The rows still in play, the count of those dropped by reason, and what was assumed."""

    sheet: Sheet
    layout: Layout
    office: str = PRESIDENT
    slates: dict[str, Slate] = field(default_factory=dict)  # by party: whose shares are wanted
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # Fields whose column was settled by what its cells hold. None means that the file lacks the field.
    by_content: dict[str, str | None] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)  # between two copies of a poll in this file
    generic_ballot_rows: pd.Index = field(default_factory=lambda: pd.Index([]))

    def copy_with(self, sheet: Sheet) -> Reading:
        """Return a reading of `sheet` that goes on from this one, and can be abandoned without changing it."""
        copies = {name: copy(getattr(self, name)) for name in ("dropped", "notes", "by_content", "conflicts")}
        return replace(self, sheet=sheet, **copies)

    def column(self, name: str) -> str | None:
        return self.by_content[name] if name in self.by_content else self.layout.column(self.sheet, name)

    def text(self, name: str) -> pd.Series:
        """A field's cells, or blanks if the file lacks it."""
        key = self.column(name)
        return self.sheet.cells[key] if key else pd.Series("", index=self.sheet.cells.index, dtype=str)

    def note(self, assumed: str) -> None:
        self.notes.append(f"In {self.sheet.name}, {assumed}")

    def drop_earlier_generic_ballot(self, is_of_earlier_cycle: pd.Series) -> None:
        """Drop the generic-ballot rows among these. A publisher's file keeps them long after their election."""
        is_generic_ballot = is_of_earlier_cycle.index.isin(self.generic_ballot_rows)
        self.drop(is_of_earlier_cycle & is_generic_ballot, EARLIER_GENERIC_BALLOT)

    def drop(self, rows: pd.Series, reason: str) -> None:
        rows = rows.reindex(self.sheet.cells.index).astype(bool)
        if rows.any():
            self.dropped[reason] += int(rows.sum())
            self.sheet = self.sheet.only(~rows)
        if self.sheet.cells.empty and self.dropped[EARLIER_GENERIC_BALLOT]:
            raise OutdatedFileError(self.dropped)
        if self.sheet.cells.empty:
            kind = "presidential" if self.office == PRESIDENT else "Senate"
            self.sheet.refuse(f"no row is a usable {kind} poll ({describe_dropped(self.dropped)}).")
