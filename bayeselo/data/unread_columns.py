"""Refusing to combine rows that differ in a column which no reader understands.

Every reader calls `refuse_distinguishing_columns` before it sums rows, averages them or drops them as repeats.
"""

import re
from collections.abc import Collection

import pandas as pd

from bayeselo.data.sheets import BLANKS, Sheet

# Words in the names of columns that never say who or what was measured: identifiers, links, notes and timestamps.
ANNOTATION_WORDS = {"id", "ids", "uuid", "guid", "key", "index", "row", "record", "unnamed"}
ANNOTATION_WORDS |= {"url", "urls", "link", "links", "href", "source", "citation", "file"}
ANNOTATION_WORDS |= {"note", "notes", "comment", "comments", "remark", "remarks"}
ANNOTATION_WORDS |= {"time", "timestamp", "date", "startdate", "enddate", "day", "week", "month", "quarter", "period"}
ANNOTATION_WORDS |= {"updated", "lastupdated", "modified", "created", "fetched"}
# Words that outrank those, and show that a column's numbers are categories. Other numbers are taken for measurements.
CATEGORY_WORDS = {"group", "subgroup", "segment", "round", "district", "level", "scenario", "test", "issue", "topic"}
MEASUREMENT = re.compile(r"[<>~±+−-]? ?[\d.,:/ ]*\d[\d.,:/ ]*(?:e[+-]?\d+)?%?(?: \(?(?:lv|rv|a|v)\)?)?")


def refuse_distinguishing_columns(
    sheet: Sheet,
    groups: pd.Series,
    read_keys: Collection[str | None],
    operation: str,
    harmless_words: Collection[str] = (),
    required_words: Collection[str] | None = None,
) -> None:
    """Raise a BayeseloError if two rows of one group differ in a categorical column that was not read.

    Args:
        sheet: The table that the rows are from.
        groups: By row number, a label that is equal for the rows that are about to be combined.
        read_keys: The keys of the columns that the caller has interpreted.
        operation: How the rows would be combined, such as "averaged".
        harmless_words: Words, beyond ANNOTATION_WORDS, that mark a column's name as not distinguishing.
        required_words: If given, only a column with one of these in its name is checked.
    """
    groups = groups[groups.duplicated(keep=False)]
    if groups.empty:
        return
    for key, column_name in sheet.heads.items():
        words = set(key.split("_"))
        is_category = not words.isdisjoint(CATEGORY_WORDS)
        is_harmless = not is_category and not words.isdisjoint({*ANNOTATION_WORDS, *harmless_words})
        if key in read_keys or is_harmless or (required_words and words.isdisjoint(required_words)):
            continue
        cells = sheet.cells.loc[groups.index, key]
        values = cells.str.casefold()
        values = values.mask(values.isin(BLANKS), "")
        categories = [value for value in values.unique() if value]
        if not is_category and _are_measurements(categories):
            continue
        differs = (values != values.groupby(groups.to_numpy()).transform("first")).to_numpy()
        if differs.any():
            second = int(differs.argmax())
            first = int((groups == groups.iloc[second]).to_numpy().argmax())
            rows = " and ".join(sheet.describe_row(groups.index[position]) for position in (first, second))
            examples = " and ".join(repr(cells.iloc[position][:40]) for position in (first, second))
            sheet.refuse(
                f"{rows} would be {operation}, but they differ in the column {column_name!r} ({examples}). "
                "Keep only the rows that you mean, or remove that column if it makes no difference."
            )


def _are_measurements(values: list[str]) -> bool:
    """Whether at least half of `values` are numbers. That includes an empty list."""
    return 2 * sum(bool(MEASUREMENT.fullmatch(value)) for value in values) >= len(values)
