"""A tracked folder's record: a folder for each day under `days`, and a row for each in `history.csv`."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

import pandas as pd

from bayeselo.campaign.days import read_summary
from bayeselo.college.metadata import Json
from bayeselo.data.reading import PRESIDENT, SENATE
from bayeselo.data.senate import PARTY_NAMES
from bayeselo.folders import Result
from bayeselo.output import Transaction, as_csv

DAYS, REPLACED, HISTORY = "days", "replaced", "history.csv"
FIGURES = ("p_dem", "p_rep", "p_tie", "dem_ev", "national_share")
COLUMNS: dict[str, type] = {"as_of": str}
COLUMNS |= {figure + end: float for figure in FIGURES for end in ("", "_lo", "_hi")}
COLUMNS |= {
    "interval": float,
    "polls": float,
    "cycle": int,
    "model": str,
    "dem": str,
    "rep": str,
    "reconstructed": bool,
}
OF_BOTH_OFFICES = ("senate_p_dem", "senate_dem_seats", "p_both_dem", "p_both_rep")
JOINT_COLUMNS = {figure + end: float for figure in OF_BOTH_OFFICES for end in ("", "_lo", "_hi")}


def day_folder(root: Path, as_of: str) -> Path:
    return root / DAYS / as_of


def read_history(root: Path, pending_summary: Json | None = None) -> pd.DataFrame:
    """A day's folder is the record. If it has been removed, its row in `history.csv` still stands.

    `pending_summary` is that of a day which is about to be added.
    """
    rows = [] if pending_summary is None else [_row(pending_summary)]
    rows += [_row(read_summary(folder)) for folder in (root / DAYS).glob("????-??-??")]
    if (root / HISTORY).exists():
        listed = pd.read_csv(root / HISTORY, keep_default_na=False, na_values="")
        rows += listed.to_dict("records")
    columns = COLUMNS | (JOINT_COLUMNS if any(OF_BOTH_OFFICES[0] in row for row in rows) else {})
    table = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    return table.drop_duplicates("as_of").sort_values("as_of", ignore_index=True)


def offices_tracked(history: pd.DataFrame) -> tuple[str, ...]:
    if OF_BOTH_OFFICES[0] in history:
        return PRESIDENT, SENATE
    return (SENATE,) if (history["dem"] == PARTY_NAMES[0]).any() else (PRESIDENT,)


def build_history_result(root: Path, history: pd.DataFrame) -> Result:
    return Result(root, "history", {HISTORY: as_csv(history.astype({"polls": "Int64"}))})


def _row(summary: Json) -> dict[str, object]:
    ends = {
        figure + end: value
        for figure, interval in summary["intervals"].items()
        for end, value in zip(("_lo", "_hi"), interval, strict=True)
    }
    return {"reconstructed": False} | summary | ends | summary["candidates"]


def stage_day(transaction: Transaction, root: Path, as_of: str, files: Mapping[str, bytes]) -> None:
    """Add a day's folder to `transaction`. What it takes the place of is kept, under `days/replaced`."""
    folder = day_folder(root, as_of)
    if all((folder / name).is_file() and (folder / name).read_bytes() == files[name] for name in files):
        return
    staging_directory = transaction.stage_files(folder.parent, files)
    if folder.exists():
        (folder.parent / REPLACED).mkdir(exist_ok=True)
        names = (folder.parent / REPLACED / f"{as_of}.{number}" for number in count(1))
        transaction.add_rename(folder, next(name for name in names if not name.exists()))
    transaction.add_rename(staging_directory, folder)
