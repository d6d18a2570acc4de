"""Writing files so that a failed run leaves the earlier ones whole."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from filelock import FileLock, Timeout

from bayeselo.errors import BayeseloError

type PathLike = str | os.PathLike[str]
type Files = Mapping[str, str | bytes | memoryview]

LOCK, LOCK_SECONDS = ".bayeselo.lock", 60
STAGING_PREFIX = ".bayeselo-staging-"


class Rename(NamedTuple):
    """`backup` is where to keep a copy of any file that is already at `target`."""

    source: Path
    target: Path
    backup: Path | None = None


class Transaction:
    """Renames, in any number of directories, of which all take effect or none does. Get one from `open_transaction`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._staging_roots: dict[Path, Path] = {}
        self._renames: list[Rename] = []

    def stage_files(self, directory: Path, files: Files) -> Path:
        """Lock `directory`, write and sync `files` in a new staging directory within it, and return that."""
        if directory not in self._staging_roots:
            self._cleanup.enter_context(locked(directory))
            for abandoned in directory.glob(f"{STAGING_PREFIX}*"):
                shutil.rmtree(abandoned)
            root = tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=directory, ignore_cleanup_errors=True)
            self._staging_roots[directory] = Path(self._cleanup.enter_context(root))
        root_path = self._staging_roots[directory]
        # It may be renamed into place, so it needs the default mode, which mkdtemp would not give it.
        staging_directory = root_path / str(len(os.listdir(root_path)))
        staging_directory.mkdir()
        for name, content in files.items():
            (staging_directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
            _sync_path(staging_directory / name)
        _sync_path(staging_directory)
        return staging_directory

    def add_replacement(self, staged_file: Path, target: Path) -> None:
        """On commit, put a file from `stage_files` at `target`."""
        self._renames.append(Rename(staged_file, target, staged_file.with_name(f"{staged_file.name}.backup")))

    def add_rename(self, source: Path, target: Path) -> None:
        """On commit, move a file or directory to `target`, where there is nothing yet."""
        self._renames.append(Rename(source, target))

    def commit(self) -> None:
        """Make the renames in order, and sync them. If one fails, undo the others and raise a BayeseloError."""
        completed: list[Rename] = []
        with uninterrupted():
            try:
                for rename in self._renames:
                    if rename.backup and rename.target.exists():
                        shutil.copy2(rename.target, rename.backup)
                    os.replace(rename.source, rename.target)
                    completed.append(rename)
            except OSError as error:
                outcome = _undo_renames(completed)
                path = rename.source if rename.target.parent.parent in self._staging_roots.values() else rename.target
                raise BayeseloError(f"Cannot write {path}: {error.strerror or error}. {outcome}") from error
            for directory in {rename.target.parent for rename in completed}:
                with suppress(OSError):  # some file systems cannot sync a directory, and the files are in place
                    _sync_path(directory)


def _undo_renames(renames: list[Rename]) -> str:
    """Undo `renames`, last first, and return a sentence on the state that this leaves."""
    for position, rename in reversed(list(enumerate(renames))):
        try:
            if rename.backup and rename.backup.exists():
                os.replace(rename.backup, rename.target)
            else:
                os.replace(rename.target, rename.source)
        except OSError:
            names = dict.fromkeys(each.target.name for each in renames[: position + 1])
            listed = ", ".join(name for name in names if not name.startswith("."))
            return f"These are new, and the rest are not: {listed}. Run the command again to finish."
    return "Nothing was replaced."


def _sync_path(path: Path) -> None:
    """Flush a file or a directory to the disk. Windows cannot open a directory, and journals its renames."""
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def open_transaction() -> Iterator[Transaction]:
    """Yield a `Transaction`, and commit it unless the block raises."""
    with ExitStack() as cleanup:
        transaction = Transaction(cleanup)
        yield transaction
        transaction.commit()


def write_files(folder: PathLike, files: Files) -> Path:
    """Write files in a folder that is ours alone, such as a cache. A user's folder goes through `write_result`."""
    target = Path(folder)
    with open_transaction() as transaction:
        staging_directory = transaction.stage_files(target, files)
        for name in files:
            transaction.add_replacement(staging_directory / name, target / name)
    return target


@contextmanager
def locked(target: Path, name: str = LOCK) -> Iterator[None]:
    """Make the folder, and wait for any other run that is writing to it."""
    try:
        target.mkdir(parents=True, exist_ok=True)
        with FileLock(target / name, timeout=LOCK_SECONDS):
            yield
    except Timeout:
        raise BayeseloError(f"Another run is writing to {target}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise BayeseloError(f"Cannot write to {target}: {error.strerror or error}. Nothing was replaced.") from error


@contextmanager
def uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def as_csv(table: pd.DataFrame, warning: str | None = None, **labels: str) -> str:
    """CSV text in which no cell starts a spreadsheet formula.

    A warning becomes the first column, and each label that is not blank a last one, so that a table never travels
    without them.
    """
    safe = table.assign(**{name: text for name, text in labels.items() if text}).rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[column] = safe[column].map(_as_text)
    if warning:
        safe.insert(0, "warning", warning)
    return safe.to_csv(index=False, lineterminator="\n")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
