"""Moments on election night. One without a time zone is in US Eastern time."""

import math
import re
import warnings
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
from dateutil import parser

from bayeselo.data.dates import SERIAL_EPOCH
from bayeselo.data.history import election_day
from bayeselo.errors import BayeseloError

ZONES = {"E": "New_York", "C": "Chicago", "M": "Denver", "P": "Los_Angeles"}
NAMED_ZONES = {f"{letter}{kind}T": ZoneInfo(f"America/{city}") for letter, city in ZONES.items() for kind in ("", "S")}
EASTERN = NAMED_ZONES["ET"]
LAST_YEAR = 2100
FIRST_HOUR = 17  # of election day, in Eastern time: the first polls close an hour later
UTC_OFFSET = re.compile(r"(?:UTC|GMT) ?([+−-]) ?(\d\d?):?(\d\d)?(?: ?\(.*\))?$", re.IGNORECASE)


def parse_time(cell: str, cycle: int) -> pd.Timestamp:
    """A time of day alone is on election day from FIRST_HOUR, and otherwise on the day after.

    A date such as 6/11 is read the way round that is nearer to the election.
    """
    day = election_day(cycle).to_pydatetime()
    try:
        if re.fullmatch(r"\d{10}(\d{3})?", cell):
            return pd.Timestamp(int(cell[:10]), unit="s", tz="UTC")
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            moment = (pd.Timestamp(SERIAL_EPOCH) + timedelta(float(cell.replace(",", ".")))).round("s")
        elif re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.+Z-]+", cell):
            moment = pd.Timestamp(cell)
        else:
            moment = pd.Timestamp(_in_any_form(cell, day))
        if moment.year < cycle or moment.year > LAST_YEAR:
            raise ValueError
        return moment if moment.tzinfo else pd.Timestamp(moment.to_pydatetime().replace(tzinfo=EASTERN))
    except ValueError, OverflowError:
        raise ValueError(f"is not a time in {cycle} or later") from None


def _in_any_form(cell: str, day: datetime) -> datetime:
    if cell.isdigit():
        raise ValueError
    # dateutil reads "UTC-5" as POSIX does, with the sign reversed.
    cell = UTC_OFFSET.sub(lambda match: f"{match[1].replace('−', '-')}{match[2]:0>2}:{match[3] or '00'}", cell)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        try:
            readings = [parser.parse(cell, default=day, tzinfos=NAMED_ZONES, dayfirst=first) for first in (False, True)]
        except parser.UnknownTimezoneWarning:
            raise ValueError from None
    found = min(readings, key=lambda each: abs(each.replace(tzinfo=None) - day))
    undated = parser.parse(cell, default=day - timedelta(1), ignoretz=True).date() == (day - timedelta(1)).date()
    if not undated:
        return found
    if found.tzinfo is None:
        return found + timedelta(found.hour < FIRST_HOUR)
    start = get_count_start(day.year).to_pydatetime()
    return found + timedelta(math.ceil((start - found) / timedelta(1)))


def get_count_start(cycle: int) -> pd.Timestamp:
    """Return the time before which election night has no returns."""
    return (election_day(cycle) + pd.Timedelta(hours=FIRST_HOUR)).tz_localize(EASTERN)


def moment_of(at: str | datetime | None, cycle: int, otherwise: pd.Timestamp) -> pd.Timestamp:
    """The time that a user asks for."""
    try:
        return otherwise if at is None else parse_time(str(at).strip(), cycle)
    except ValueError as error:
        raise BayeseloError(f"--at {str(at)!r} {error}. Try '9:30 pm', or '{cycle}-11-09T02:30Z'.") from None
