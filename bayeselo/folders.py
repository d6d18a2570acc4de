"""Whose files are whose in a user's folder.

A result replaces the files of an earlier result of its kind, and nothing else. A manifest in the folder has the hash
of each file that we wrote, so one that the user has since edited is theirs.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bayeselo.errors import BayeseloError
from bayeselo.output import Files, PathLike, Transaction, open_transaction

type Entry = tuple[str, str, str]  # a kind of result, a file's name, and its SHA-256

MANIFEST = ".bayeselo-files.json"

_PAGE = rb"<!doctype html>.*<p>Made with bayeselo "
_CSV = rb"(warning,)?"
_COUNTIES = _CSV + rb"fips,name,state,latitude,longitude,share,share_lo,share_hi,p_dem"
# How each file of each kind starts. That tells ours in a folder without a manifest: a copy, or one from release 0.1.
RESULTS: dict[str, dict[str, bytes]] = {
    "forecast": {
        "summary.json": rb'\{.*"p_dem": .*"input_hashes": .*"format_version": \d',
        "contests.csv": _CSV + rb"contest,electors,p_dem,[^\n]*gap_lo,gap_hi",
        "senate_contests.csv": _CSV + rb"contest,electors,p_dem,[^\n]*gap_lo,gap_hi",
        "posterior.nc": rb'\x89HDF.*"input_hashes": ',
        "polls_used.csv": _CSV + rb"state,pollster,start_date,[^\n]*,published,([^\n]*,)?share\b",
        "ratings.csv": _CSV + rb"(place,date,gap,gap_lo,gap_hi|state,year,week,dem,rep,p_dem)",
        "electoral_votes.csv": _CSV + rb"dem_ev,rep_ev,p,p_at_least",
        "poll_average.csv": _CSV + rb"place,date,share,polls",
        "pollsters.csv": _CSV + rb"pollster,polls,effect,effect_lo,effect_hi",
        "explanations.csv": _CSV + rb"contest,name,polls,poll_average,share_prior",
        "matchups.csv": _CSV + rb"dem,rep,polls,polled_share,p_dem",
        "counties.csv": _COUNTIES + rb",reporting",
        "count.csv": _CSV + rb"place,counties,counties_reporting,",
        "flagged.csv": _CSV + rb"row,fips,place,action,reason",
        "night_history.csv": _CSV + rb"time,place,p_dem,",
        "report.html": _PAGE,
    },
    "history": {"history.csv": rb"as_of,p_dem,p_dem_lo,[^\n]*,reconstructed"},
    "diff": {
        "changes.csv": _CSV + rb"cause,change\b",
        "contest_changes.csv": _CSV + rb"contest,cause,change,share_change",
        "poll_changes.csv": _CSV + rb"cause,state,pollster,[^\n]*,change\b",
    },
    "county forecast": {
        "counties.csv": _COUNTIES + rb"(?!,reporting)",
        "states.csv": _CSV + rb"state,share,share_lo,share_hi,p_dem",
        "counties.html": _PAGE,
    },
    "comparison": {"comparison.csv": _CSV + rb"model,rank,[^\n]*,pareto_k_high,", "comparison.html": _PAGE},
    "sensitivity": {"sensitivity.csv": _CSV + rb"setting,value,p_dem,[^\n]*,converged", "sensitivity.html": _PAGE},
    "backtest": {
        "scores.csv": _CSV + rb"model,days,cycle,rmse,",
        "states.csv": _CSV + rb"model,days,cycle,state,p_dem,",
        "differences.csv": _CSV + rb"model,baseline,score,difference,",
        "backtest.html": _PAGE,
    },
    "calibration": {
        "calibration.csv": rb"quantity,(1998,)?2000,[^\n]*\n(lean|candidate)_sd,",
        "senate_calibration.csv": rb"quantity,2018,[^\n]*\nseat_error_sd,",  # outdated, so a new run removes it
    },
}


def require_room(
    folder: PathLike, kind: str, sources: Iterable[PathLike] = (), without: Collection[str] = ()
) -> list[Entry]:
    """Refuse if a result would replace one of its `sources`, or a file that no result of its kind wrote.

    It writes every file of its kind but those `without`. Returns the folder's files that are ours.
    """
    target = Path(folder)
    nearest = next(path for path in (target.absolute(), *target.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BayeseloError(f"Cannot write to {target}: {nearest} is not a writable folder.")
    ours, advice = _ours(target), "Move it, or choose another folder."
    writer = {name: written_by for written_by, name, _ in ours}
    inputs = [Path(source) for source in sources if Path(source).exists()]
    for name in RESULTS[kind]:
        path = target / name
        if not os.path.lexists(path) or (name in without and writer.get(name) != kind):
            continue
        if path.exists() and any(path.samefile(source) for source in inputs):
            raise BayeseloError(f"{path} is an input of this run, which would replace it. {advice}")
        if name not in writer:
            raise BayeseloError(f"{path} is in the way: bayeselo did not write it, or it has changed since. {advice}")
        if writer[name] != kind:
            raise BayeseloError(f"{path} is in the way: it is part of a {writer[name]}. {advice}")
    return ours


class Result(NamedTuple):
    """The `files` of one result of a `kind`, to be written in `directory`, and the `sources` that it was made from."""

    directory: Path
    kind: str
    files: Files
    sources: Collection[PathLike] = ()


def write_result(folder: PathLike, kind: str, files: Files, sources: Collection[PathLike] = ()) -> Path:
    """Put a result in the place of the folder's earlier one of that kind, and return the folder."""
    write_results([Result(Path(folder), kind, files, sources)])
    return Path(folder)


def write_results(results: Sequence[Result]) -> None:
    """Write all of the `results`, or none."""
    with open_transaction() as transaction:
        stage_results(transaction, results)


def stage_results(transaction: Transaction, results: Sequence[Result]) -> None:
    """Add to `transaction` the renames that put each of the `results` in the place of the earlier one of its kind."""
    for directory in dict.fromkeys(result.directory for result in results):
        _stage_directory(transaction, directory, [result for result in results if result.directory == directory])


def _stage_directory(transaction: Transaction, directory: Path, results: Sequence[Result]) -> None:
    files = {name: content for result in results for name, content in result.files.items()}
    staging_directory = transaction.stage_files(directory, files)
    earlier: list[Entry] = []
    for result in results:
        omitted_names = RESULTS[result.kind].keys() - result.files.keys()
        # Each call checks one result, and returns the same list: all of the directory's files that are ours.
        earlier = require_room(directory, result.kind, result.sources, omitted_names)
    written = [
        (result.kind, name, file_digest(staging_directory / name)) for result in results for name in result.files
    ]
    kinds = {result.kind for result in results}

    def stage_manifest(entries: list[Entry]) -> None:
        staged = transaction.stage_files(directory, {MANIFEST: json.dumps(entries)})
        transaction.add_replacement(staged / MANIFEST, directory / MANIFEST)

    # Both results are listed meanwhile, so that a run that is killed between two renames can be run again.
    stage_manifest([*earlier, *written])
    for name in files:
        transaction.add_replacement(staging_directory / name, directory / name)
    for kind, name, _ in earlier:
        if kind in kinds and name not in files:
            transaction.add_rename(directory / name, staging_directory / name)
    stage_manifest([*(entry for entry in earlier if entry[0] not in kinds), *written])


def _ours(folder: Path) -> list[Entry]:
    present = [
        (kind, name, file_digest(folder / name))
        for kind, files in RESULTS.items()
        for name in files
        if (folder / name).is_file() and os.access(folder / name, os.R_OK)
    ]
    with suppress(OSError, ValueError, TypeError):
        listed = {tuple(entry) for entry in json.loads((folder / MANIFEST).read_bytes())}
        return [entry for entry in present if entry in listed]
    return [
        (kind, name, digest)
        for kind, name, digest in present
        if re.match(RESULTS[kind][name], (folder / name).read_bytes(), re.DOTALL)
    ]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
