"""When each poll in a file was in the field, and when it was published."""

import re
from contextlib import suppress
from datetime import date, timedelta

import pandas as pd

from bayeselo.data import dates, years
from bayeselo.data.history import election_day
from bayeselo.data.reading import YEARS_APART, Reading
from bayeselo.wording import counted

DAY = "datetime64[ns]"
# No poll in the public files from 2000 to 2024 took over 60 days.
LONG_FIELD_DAYS, MOST_FIELD_DAYS = 60, 180


def find_order(reading: Reading) -> str:
    keys = [key for name in ("start_date", "end_date", "dates", "published") if (key := reading.column(name))]
    return dates.find_order(reading.sheet, keys, reading.layout.date_order)


def end_column(reading: Reading) -> str:
    return reading.column("end_date") or reading.column("dates") or reading.layout.require(reading.sheet, "end_date")


def find_horizon(reading: Reading, cycle: int) -> date:
    """The latest day that a date without a year can mean. A list's own averages show when it was saved."""
    latest = min(election_day(cycle).date(), date.today())
    if not reading.layout.newest_first:
        return latest
    averages = reading.text("dates")[_find_averages(reading)]
    with suppress(ValueError):
        ends = [dates.parse_date(dates.split_range(cell)[1], "mdy") for cell in averages]
        saved = max(years.latest_before(end, latest) for end in ends if end)
        return min(latest, saved + years.SORTING_SLACK)
    return latest


def number_lists(reading: Reading) -> pd.Series:
    """Return a number for each row, which rises at each of its state's averages: those start newest-first lists."""
    return _find_averages(reading).groupby(reading.text("state")).cumsum()


def _find_averages(reading: Reading) -> pd.Series:
    return reading.text("pollster").str.contains("average|avg", case=False)


def read_periods(
    reading: Reading, cycle: int, order: str, horizon: date, lists: pd.Series, field_days: pd.Series
) -> pd.DataFrame:
    """`start_date`, `end_date` and `published`. Rows from outside the cycle are dropped from the reading.

    `lists` has a label for each row, which is equal within one newest-first list.
    """
    sheet, end_key, published_key = reading.sheet, end_column(reading), reading.column("published")
    start_key = reading.column("start_date") or reading.column("dates") or end_key

    def read(key: str, end: int) -> pd.Series:
        return sheet.parse(key, lambda cell: dates.parse_date(dates.split_range(cell)[end], order))

    _reject_months(reading, end_key, cycle)
    ends = read(end_key, 1)
    sheet.reject(ends.isna(), end_key, "is not a date")
    starts = read(start_key, 0)
    ends = pd.Series(list(map(_end_after, starts, ends, strict=True)), index=ends.index, dtype=object)
    guessed = ends.map(lambda end: end.year == dates.NO_YEAR).astype(bool)
    if guessed.any():
        _reject_odd_years(reading, ends[~guessed], end_key)
        ends = years.YearFinder(horizon, reading.layout.newest_first).complete(ends, lists)
        rule = (
            "counted back down each state's list from" if reading.layout.newest_first else "taken as the latest up to"
        )
        reading.note(f"the year is missing from {counted(guessed.sum(), 'date')}; it is {rule} {horizon}")
    published = read(published_key, 1) if published_key else pd.Series(None, index=ends.index, dtype=object)
    found = pd.DataFrame({"start_date": list(map(_start_before, starts, ends, strict=True)), "end_date": ends})
    found["published"] = published
    for name, key in (("start_date", start_key), ("end_date", end_key), ("published", published_key or end_key)):
        _reject_odd_years(reading, found[name], key)
    found = found.astype(DAY)
    if start_key == end_key:
        counted_back = found["end_date"] - pd.to_timedelta(field_days - 1, unit="D")
        found["start_date"] = counted_back.fillna(found["start_date"])

    _check_lengths(reading, found, start_key)
    if reading.layout.newest_first and guessed.any():
        problem = "is out of order, which would put the rows below it a year back. Correct it, or give it its year"
        sheet.reject(years.out_of_order(ends, guessed, lists), end_key, problem)
    _drop_outside(reading, found["end_date"], guessed, cycle)
    return found


def _end_after(start: date | None, end: date) -> date:
    """An end without a year takes it from a start that has one."""
    if start and start.year != dates.NO_YEAR and end.year == dates.NO_YEAR and start.year < date.max.year:
        return years.latest_before(end, start + timedelta(days=364))
    return end


def _start_before(start: date | None, end: date) -> date:
    return years.latest_before(start, end) if start and start.year == dates.NO_YEAR < end.year else start or end


def _reject_months(reading: Reading, key: str, cycle: int) -> None:
    """A spreadsheet shows both 16 August and August 2016 as Aug-16."""
    possible = "|".join(f"{year % 100:02}" for year in range(cycle - 2, cycle + 1))
    column = reading.sheet.cells[key]
    if all(re.fullmatch(rf"[A-Za-z]+-({possible})", cell) for cell in column.unique()):
        reading.sheet.refuse_at(column != "", key, "could be a day or a whole month. Write dates as 2028-03-14")


def _reject_odd_years(reading: Reading, days: pd.Series, key: str) -> None:
    odd = days.map(lambda day: isinstance(day, date) and not 1990 <= day.year <= 2040)
    reading.sheet.reject(odd.astype(bool), key, "does not have a possible year")


def _check_lengths(reading: Reading, found: pd.DataFrame, key: str) -> None:
    days = (found["end_date"] - found["start_date"]).dt.days
    reading.sheet.reject(days < 0, key, "starts after the poll ends")
    if (days > MOST_FIELD_DAYS).any():
        starts, ends = (found[name].dt.strftime("%Y-%m-%d") for name in ("start_date", "end_date"))
        problems = "makes the poll run from " + starts + " to " + ends + f", over {MOST_FIELD_DAYS} days"
        reading.sheet.reject(days > MOST_FIELD_DAYS, key, problems + ". Correct the mistyped date")
    if (long := days > LONG_FIELD_DAYS).any():
        first = f"first in row {long.idxmax()}"
        reading.note(
            f"the field period is over {LONG_FIELD_DAYS} days in {counted(long.sum(), 'row')}, {first}; check the dates"
        )


def _drop_outside(reading: Reading, ends: pd.Series, guessed: pd.Series, cycle: int) -> None:
    last = cycle - YEARS_APART[reading.office]
    late, early = ends > election_day(cycle), ends <= election_day(last)
    if late.all() or (late.any() and guessed.any()):
        advice = "Check --cycle, or give every date its year" if guessed.any() else "Check --cycle"
        reading.sheet.refuse(f"{late.sum()} of its {len(late)} rows ended after the {cycle} election. {advice}.")
    if reading.layout.newest_first and (early & guessed).any():
        problem = f"falls before the {last} election when years are counted back down the list"
        reading.sheet.refuse_at(early, end_column(reading), f"{problem}. Sort it newest first, or correct the date")
    reading.drop(late, f"ended after the {cycle} election")
    reading.drop_earlier_generic_ballot(early & (ends > election_day(last - 2)))
    reading.drop(early, f"ended before the {last} election")
