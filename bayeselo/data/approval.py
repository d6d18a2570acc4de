"""Polls of the president's approval, and the one figure that a forecast takes from them."""

from datetime import date
from functools import partial
from typing import NamedTuple

import pandas as pd

from bayeselo.data import cells, dates
from bayeselo.data.approval_rows import select_overall_rows
from bayeselo.data.history import RELEASED
from bayeselo.data.impossible_rows import ImpossibleRows
from bayeselo.data.inputs import Inputs
from bayeselo.data.layouts import HEADS, SURVEY_WORDS
from bayeselo.data.selection import known_by
from bayeselo.data.sheets import Sheet, Source, read_sheet
from bayeselo.data.unread_columns import refuse_distinguishing_columns
from bayeselo.wording import long_date

APPROVE = ["approve", "approval", "approving", "approve_pct", "yes"]
DISAPPROVE = ["disapprove", "disapproval", "disapproving", "disapprove_pct", "no"]
NET = ["net", "net_approval"]
ENDS = [*HEADS["end_date"], "poll_end_date", *HEADS["dates"]]
ANSWERED = 60, 102  # percent, in a poll that can be right
WINDOW, SPRING, INAUGURATION = pd.Timedelta(days=30), pd.Timedelta(days=91), (1, 20)
FEWEST = 3  # polls, so that one wild row is not their median
# Older polls do not count, but those in COMPARISON_WINDOW can show that a lone new one is mistyped.
COMPARISON_WINDOW, SUSPECT_JUMP, MAX_JUMP = pd.Timedelta(days=200), 20, 40  # the jumps are in points of net approval


class Approval(NamedTuple):
    """Net approval in points, on a day."""

    net: float
    day: pd.Timestamp


class ApprovalFile(NamedTuple):
    """`polls` has the `end_date`, `published`, `pollster` and `net` of each poll in one presidential term."""

    polls: pd.DataFrame
    inputs: Inputs
    notes: list[str]
    cautions: list[str]


def approval_on(polls: pd.DataFrame, as_of: pd.Timestamp, cycle: int) -> Approval | None:
    """The median of the last WINDOW's polls, dated by their middle one. With enough firms, each counts once."""
    recent = _select_recent_polls(polls, as_of, cycle)[0]
    if recent.empty:
        return None
    by_firm = recent.groupby("pollster")["net"].median()
    net = (by_firm if len(by_firm) >= FEWEST else recent["net"]).median()
    return Approval(round(float(net), 1), recent["end_date"].iloc[len(recent) // 2])


def find_approval_cautions(polls: pd.DataFrame, as_of: pd.Timestamp, cycle: int) -> list[str]:
    """Return a sentence for each of the latest polls that jumps, if there are too few recent ones to outvote it."""
    recent, jumps = _select_recent_polls(polls, as_of, cycle)
    cautions = []
    for row, jump in jumps[jumps > SUSPECT_JUMP].items():
        poll = f"the approval poll of {long_date(polls.at[row, 'end_date'])}, at {polls.at[row, 'net']:+g} net"
        outcome = "It is used" if row in recent.index else "It is not used"
        cautions.append(f"Check {poll}: it is {jump:.0f} points from those before it. {outcome}.")
    return cautions


def _select_recent_polls(polls: pd.DataFrame, as_of: pd.Timestamp, cycle: int) -> tuple[pd.DataFrame, pd.Series]:
    """Return the polls that count and, if the last WINDOW has under FEWEST, each one's distance from earlier polls.

    Polls from July count only if there is none from the spring.
    """
    known, july = polls[known_by(polls, as_of)].sort_values("end_date"), pd.Timestamp(cycle, *RELEASED["approval"])
    if known["end_date"].between(july - SPRING, july, inclusive="left").any():
        known = known[known["end_date"] < july]
    ages = known["end_date"].max() - known["end_date"]
    latest, earlier = known[ages <= WINDOW], known[(ages > WINDOW) & (ages <= COMPARISON_WINDOW)].tail(FEWEST)
    if len(latest) >= FEWEST or len(earlier) < 2:
        return latest, pd.Series(dtype=float)
    jumps = (latest["net"] - earlier["net"].median()).abs()
    known = known.drop(index=jumps.index[jumps > MAX_JUMP])
    return known[known["end_date"] >= known["end_date"].max() - WINDOW], jumps


def read_approval(source: Source, cycle: int, date_order: str | None) -> ApprovalFile:
    """Read the national, overall approval of the president who was elected before `cycle`."""
    known_columns = [*APPROVE, *DISAPPROVE, *NET, *ENDS]
    sheet = read_sheet(source, known_columns, "end_date, approve and disapprove", ragged=True)
    impossible_rows = ImpossibleRows(sheet.name, sheet.cells.index.to_series)
    polls, notes = impossible_rows.read_without(sheet, partial(_read_polls, cycle, date_order))
    inputs = Inputs.of_table("approval", source, sheet)
    return ApprovalFile(polls, inputs, [*notes, *impossible_rows.get_notes()], impossible_rows.get_cautions())


def _read_polls(cycle: int, date_order: str | None, sheet: Sheet) -> tuple[pd.DataFrame, list[str]]:
    sheet.reject_overflowing()
    end, published, firm = sheet.require(ENDS), sheet.column(HEADS["published"]), sheet.column(HEADS["pollster"])
    order = date_order or dates.find_order(sheet, [key for key in (end, published) if key], None)

    def last_day(cell: str) -> date | None:
        day = dates.parse_date(dates.split_range(cell)[1], order)
        if day and not 1930 <= day.year <= 2040:
            raise ValueError("needs a possible year")
        return day

    end_dates = sheet.parse(end, last_day).astype("datetime64[ns]")
    sheet.reject(end_dates.isna(), end, "is not a date")
    in_term = end_dates.between(pd.Timestamp(cycle - 3, *INAUGURATION), pd.Timestamp(cycle, 12, 31))
    if not in_term.any():
        sheet.refuse(f"no poll is from the term that began in January {cycle - 3}.")
    sheet, notes, read_keys = select_overall_rows(sheet.only(in_term), cycle)
    read_keys |= {end, published, firm, sheet.column(HEADS["start_date"])}
    refuse_distinguishing_columns(sheet, pd.Series(0, sheet.cells.index), read_keys, "pooled", SURVEY_WORDS)

    firms = sheet.cells[firm].map(cells.firm_key) if firm else pd.Series("", sheet.cells.index)
    polls = pd.DataFrame(
        {
            "end_date": end_dates[sheet.cells.index],
            "published": sheet.parse(published, last_day) if published else None,
            "pollster": firms.where(firms != "", firms.index.astype(str)),
            "net": _net(sheet),
        }
    ).astype({"published": "datetime64[ns]"})
    unsound = polls["net"].isna()
    problem = "and its disapproval are not percents that add up to {} to {}".format(*ANSWERED)
    if unsound.all():
        sheet.refuse_at(unsound, sheet.require(APPROVE), problem)
    if unsound.any():
        left_out = f"left out {unsound.sum()} of its rows, first row {unsound.idxmax()}"
        notes.append(f"{sheet.name}: {left_out}, whose approval {problem}")
    return polls[~unsound], notes


def _net(sheet: Sheet) -> pd.Series:
    if not sheet.column(DISAPPROVE) and (key := sheet.column(NET)):
        net = sheet.parse(key, lambda cell: cells.number(cell.rstrip("% "))).astype(float)
        sheet.reject(~net.between(-100, 100), key, "is not a net approval from −100 to 100")
        if len(net) and net.abs().max() < 1 and net.any():
            sheet.refuse(f"every figure under {sheet.heads[key]!r} is below 1. Give points, such as −12.")
        return net
    keys = sheet.require(APPROVE), sheet.require(DISAPPROVE)
    approve, disapprove = (sheet.parse(key, cells.percent).astype(float) for key in keys)
    points = 100 if (approve + disapprove).median() <= 1.01 else 1
    return (points * (approve - disapprove)).where((points * (approve + disapprove)).between(*ANSWERED))
