"""The rows of a feed of returns while it is being read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from bayeselo.data.feed_columns import HEADS
from bayeselo.data.sheets import Sheet
from bayeselo.wording import counted

SET_ASIDE, USED, SUPERSEDED = "set aside", "used", "superseded"


def describe_dropped(row_count: int, reason: str) -> list[str]:
    """Return a note, unless `row_count` is 0."""
    return [f"Dropped {counted(row_count, 'row')} of the returns: {reason}"] if row_count else []


@dataclass
class FeedRows:
    """The rows of a sheet that are still in use, and an account of the others."""

    sheet: Sheet
    table: pd.DataFrame
    flagged: list[pd.DataFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    read_keys: set[str | None] = field(default_factory=set)  # the columns that have been interpreted

    def text(self, name: str) -> pd.Series:
        """A known column's cells, or blanks."""
        return self.read_cells(self.sheet.column(HEADS[name]))

    def read_cells(self, key: str | None) -> pd.Series:
        """Return the cells of the column `key` in the rows still in use, or blanks if `key` is None."""
        self.read_keys.add(key)
        return self.sheet.cells.loc[self.table.index, key] if key else pd.Series("", self.table.index, dtype=str)

    def find_keys(self, name: str) -> list[str]:
        """Return the key of every column that has one of a field's names."""
        return [key for spelling in HEADS[name] if (key := self.sheet.column([spelling]))]

    def drop(self, rows: pd.Series, reason: str) -> None:
        """Rows that are no fault of the feed's are counted, and not listed."""
        self.notes += describe_dropped(int(rows.sum()), reason)
        self.table = self.table[~rows]

    def flag(self, reasons: pd.Series, action: str = SET_ASIDE) -> None:
        """Those rows whose reason is not missing."""
        reasons = reasons.dropna()
        self.flagged.append(self.table.loc[reasons.index].assign(action=action, reason=reasons))
        if action == SET_ASIDE:
            self.table = self.table.drop(reasons.index)

    def parse(self, key: str, parser: Callable[[str], object], otherwise: str = "") -> pd.Series:
        """A row that the parser refuses is set aside, unless `otherwise` says what is done with it."""
        text, parsed, problems = self.read_cells(key).astype(object), {}, {}
        for cell in text.unique():
            try:
                parsed[cell] = parser(cell)
            except ValueError as error:
                problems[cell] = f"{cell[:40]!r} under {self.sheet.heads[key]!r} {error}{otherwise}"
        self.flag(text.map(problems), USED if otherwise else SET_ASIDE)
        return text.map(parsed).loc[self.table.index]
