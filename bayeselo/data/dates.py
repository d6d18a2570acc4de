"""Poll dates as people type them: any spelling, serial numbers, ranges, and ranges without a year."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

import pandas as pd
from dateutil import parser

from bayeselo.data.sheets import Sheet, is_blank
from bayeselo.errors import BayeseloError

ORDERS = ("mdy", "dmy")
ORDER_ADVICE = "Pass --date-order mdy or dmy, or write dates as 2028-03-14"
MIN_IMPLAUSIBLE_MONTHS = 3  # for a field period
NO_YEAR = 4  # a leap year, so that 29 February parses
SERIAL_EPOCH = date(1899, 12, 30)
NUMERIC = r"(\d{1,2})[/.-](\d{1,2})(?:(?:[/.-]|, ?(?=\d{4}))(\d{4}|\d{2}))?\.?(?:,? \d+:\d+.*)?"
ISO = r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[T ]\d+:.*)?"
# Dashes that are inside one date: 16-Aug-12, 16-Aug, Aug-16, 8-16.
DASHED = r"\d{1,2}-\w{1,9}-\d{2,4}|\d{1,2}-[A-Za-z]+|(?:[A-Za-z]+\.?|\d{1,2})-\d{1,2}(?:,? \d{4})?"


def split_range(cell: str) -> tuple[str, str]:
    """The two ends of "9/7 - 9/26", "Oct 3-5", "3-5 Oct" or "10/3-5". One date is both ends."""
    if re.fullmatch(ISO, cell) or re.fullmatch(DASHED, cell):
        return cell, cell
    ends = re.split(r" - | ?[–—] ?| to ", cell)
    ends = ends if len(ends) == 2 else [end.strip() for end in cell.split("-")]
    if len(ends) != 2:
        return cell, cell
    start, end = ends
    if start.isdigit() and len(start) <= 2:
        start = re.sub(r"^\d+", start, end)
    elif re.fullmatch(r"\d{1,2}(,? \d{4})?", end):
        end = re.sub(r"\d+$", "", start) + end.replace(",", "").replace(" ", "/" if "/" in start else " ")
    return start, end


def parse_date(cell: str, order: str) -> date | None:
    """The date in a cell, in the year NO_YEAR if it gives none."""
    if is_blank(cell):
        return None
    try:
        if found := re.fullmatch(ISO, cell) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", cell):
            return date(*map(int, found.groups()))
        if found := re.fullmatch(r"\$?([3-5]\d,?\d{3})(\.\d*)?", cell):
            return SERIAL_EPOCH + timedelta(int(found[1].replace(",", "")))
        if found := re.fullmatch(NUMERIC, cell):
            month, day = (found[1], found[2]) if order == "mdy" else (found[2], found[1])
            year = NO_YEAR if not found[3] else int(found[3]) + 2000 * (len(found[3]) == 2)
            return date(year, int(month), int(day))
        # Two defaults show whether the cell itself gave the month and the day.
        one, other = (
            parser.parse(cell, default=datetime(NO_YEAR, number, number), ignoretz=True).date() for number in (1, 3)
        )
        if one == other and re.search("[A-Za-z]{3}", cell):
            return one
    except ValueError, OverflowError:
        pass
    raise ValueError("is not a possible date")


def parse_as_of(day: str | date) -> pd.Timestamp:
    """A date given as an option, where no other dates can show which way round it is."""
    with suppress(ValueError):
        readings = set()
        for order in ORDERS:
            with suppress(ValueError):
                readings.add(parse_date(str(day), order))
        (only,) = readings
        if only and only.year != NO_YEAR:
            return pd.Timestamp(only)
    raise BayeseloError(f"{day!r} is not a date, or could be more than one. Write it as 2016-10-01.")


def checked_order(order: str | None) -> str | None:
    if order not in (None, *ORDERS):
        raise BayeseloError(f"The date order is mdy or dmy, not {order!r}.")
    return order


def find_order(sheet: Sheet, keys: Sequence[str], usual: str | None) -> str:
    """Whether the month or the day comes first, from the dates that can be read only one way."""
    fields = [
        (int(found[1]), int(found[2]), key, cell)
        for key in keys
        for cell in sheet.cells[key].unique()
        for end in split_range(cell)
        if (found := re.fullmatch(NUMERIC, end))
    ]
    votes = {"mdy": sum(a <= 12 < b for a, b, *_ in fields), "dmy": sum(b <= 12 < a for a, b, *_ in fields)}
    if votes["mdy"] != votes["dmy"]:
        order = max(votes, key=lambda order: votes[order])
        _reject_lone_witness(sheet, fields, order)
        return order  # dates the other way round then fail by row
    if usual is None and (usual := _find_order_from_ranges(sheet, keys)) is None:
        for first, second, key, cell in fields:
            if first != second and min(first, second) <= 12:
                sheet.refuse_at(sheet.cells[key] == cell, key, f"could be month/day or day/month. {ORDER_ADVICE}")
    return usual or "mdy"


def _find_order_from_ranges(sheet: Sheet, keys: Sequence[str]) -> str | None:
    """A field period such as 9/5 - 9/8 is four days and not three months. Return None unless all such agree."""
    orders = set()
    for cell in {cell for key in keys for cell in sheet.cells[key].unique()}:
        start, end = (re.fullmatch(NUMERIC, text) for text in split_range(cell))
        if start and end:
            first_step, second_step = (int(end[group]) - int(start[group]) for group in (1, 2))
            if first_step == 0 and second_step >= MIN_IMPLAUSIBLE_MONTHS:
                orders.add("mdy")
            if second_step == 0 and first_step >= MIN_IMPLAUSIBLE_MONTHS:
                orders.add("dmy")
    return orders.pop() if len(orders) == 1 else None


def _reject_lone_witness(sheet: Sheet, fields: list[tuple[int, int, str, str]], order: str) -> None:
    """One mistyped date must not turn the rest round, scattering a month's polls over the year."""
    witnesses = [(key, cell) for first, second, key, cell in fields if max(first, second) > 12]
    either = [(first, second) if order == "mdy" else (second, first) for first, second, *_ in fields]
    months, days = ({pair[side] for pair in either if max(pair) <= 12} for side in (0, 1))
    if len({cell for _, cell in witnesses}) == 1 and len(months) > 2 * len(days):
        key, cell = witnesses[0]
        sheet.refuse_at(
            sheet.cells[key] == cell, key, f"is the only date that shows the order is {order}. {ORDER_ADVICE}"
        )
