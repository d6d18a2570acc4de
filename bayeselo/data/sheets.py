"""Tables as people save them, read into text cells that remember their rows."""

import csv
import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import NoReturn

import charset_normalizer
import pandas as pd

from bayeselo.data.footnotes import unmarked, without_marks
from bayeselo.data.records import RECORD, flatten
from bayeselo.errors import BayeseloError
from bayeselo.output import PathLike

type Source = PathLike | pd.DataFrame
type Rows = Iterable[Iterable[object]]

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 400_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_REJECTED_ROWS = 10_001  # more than can be set aside, so that describing the rest would only waste time
HEADER_WITHIN = 30
TOO_MANY_CELLS = "more cells than the header. Is a comma unquoted?"
BLANKS = {"", "na", "n/a", "nan", "nat", "<na>", "none", "null", "#n/a", "-", "--", "–", "—", "."}


def column_key(head: object) -> str:
    """A column head in lower case, with single underscores between its words."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", str(head)).casefold()).strip("_")


class RowError(BayeseloError):
    """Some rows are impossible. The message names the first, and `problems` describes each, by row number."""

    def __init__(self, message: str, problems: Mapping[int, str] | None = None) -> None:
        super().__init__(message)
        self.problems = dict(problems or {})


@dataclass(frozen=True)
class Sheet:
    """`cells` is text, indexed by row number in the file, under the `column_key` of each of the `heads`."""

    name: str
    sha256: str
    cells: pd.DataFrame
    heads: dict[str, str]
    repeated: frozenset[str] = field(default_factory=frozenset)
    notes: int = 0
    overflowing: tuple[int, ...] = ()  # the rows with more cells than the header, if those were allowed

    def column(self, spellings: Iterable[str]) -> str | None:
        """The first of the spellings that heads a column."""
        found = {key.replace("_", ""): key for key in self.cells.columns}
        key = next((found[plain] for name in spellings if (plain := name.replace("_", "")) in found), None)
        if key in self.repeated:
            self.refuse(f"two columns are headed {self.heads[key]!r}. Remove or rename one.")
        return key

    def require(self, spellings: list[str]) -> str:
        key = self.column(spellings)
        if key is None:
            self.refuse(f"there is no {spellings[0]} column. The columns are: {', '.join(self.heads.values())[:300]}.")
        return key

    def only(self, rows: pd.Series) -> Sheet:
        return replace(self, cells=self.cells[rows])

    def assign_columns(self, **columns: pd.Series) -> Sheet:
        """Return a copy with these columns of text added or replaced, by key."""
        return replace(self, cells=self.cells.assign(**columns), heads={key: key for key in columns} | self.heads)

    def parse(self, key: str, parser: Callable[[str], object]) -> pd.Series:
        """Parse each distinct cell once. A ValueError from the parser is reported with its row and column."""
        parsed, problems = {}, {}
        for cell in self.cells[key].unique():
            try:
                parsed[cell] = parser(cell)
            except ValueError as error:
                problems[cell] = str(error)
        if problems:
            self.reject(self.cells[key].isin(list(problems)), key, self.cells[key].map(problems))
        return pd.Series([parsed[cell] for cell in self.cells[key].tolist()], index=self.cells.index, dtype=object)

    def reject(self, bad: pd.Series, key: str, problem: str | pd.Series) -> None:
        """Raise a RowError if any row is `bad`. `problem` completes "'cell' ...", and may differ by row."""
        rows = bad.index[bad.to_numpy(bool)].unique()
        if rows.empty:
            return
        problems = pd.Series(problem, rows)
        described = {row: f"{self.describe_cell(row, key)} {problems[row]}" for row in rows[:MAX_REJECTED_ROWS]}
        raise RowError(f"{self.name}, {described[rows[0]]}.", described)

    def refuse_at(self, evidence: pd.Series, key: str, problem: str) -> None:
        """Refuse the whole file if any row is `evidence` of a fault that setting the row aside would not remove."""
        if evidence.any():
            raise BayeseloError(f"{self.name}, {self.describe_cell(evidence.idxmax(), key)} {problem}.")

    def reject_overflowing(self) -> None:
        """Raise a RowError if any row has more cells than the header."""
        problems = {row: f"row {row}: {TOO_MANY_CELLS}" for row in self.cells.index.intersection(self.overflowing)}
        if problems:
            raise RowError(f"{self.name}, {next(iter(problems.values()))}", problems)

    def describe_row(self, row: int) -> str:
        """Return "row 5", or in a JSON file "record 5"."""
        return f"record {self.cells.at[row, RECORD]}" if RECORD in self.heads else f"row {row}"

    def describe_cell(self, row: int, key: str) -> str:
        """Return the cell's row, column and text."""
        return f"{self.describe_row(row)}, column {self.heads[key]!r}: {self.cells.at[row, key][:60]!r}"

    def refuse(self, problem: str) -> NoReturn:
        raise BayeseloError(f"{self.name}: {problem}")


def read_sheet(source: Source, known_heads: Collection[str], example: str, ragged: bool = False) -> Sheet:
    """Read CSV, TSV, xlsx, parquet, JSON or a DataFrame. The header is the early row with most known heads.

    A row with more cells than the header is refused, unless `ragged`.
    """
    if isinstance(source, pd.DataFrame):
        frame = source.reset_index() if any(source.index.names) else source
        digest = hashlib.sha256(frame.to_csv(index=False).encode()).hexdigest()
        return _sheet("the table", digest, list(frame.columns), frame, first_row=1)
    path = Path(source)
    with _reading(path):
        _limit(path.name, path.stat().st_size, MAX_BYTES, "bytes")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        _limit(path.name, len(content), MAX_BYTES, "bytes")
        digest = hashlib.sha256(content).hexdigest()
        if path.suffix.lower() == ".parquet":
            frame = _parquet(path.name, content)
            return _sheet(path.name, digest, list(frame.columns), frame, first_row=1)
        known = {head.replace("_", "") for head in known_heads}
        if path.suffix.lower() == ".json":
            frame = flatten(content, lambda head: _plain(head) in known, partial(_check_size, path.name))
            return _sheet(path.name, digest, list(frame.columns), frame, first_row=1)
        grids = _worksheets(path.name, content) if path.suffix.lower() in (".xlsx", ".xlsm") else _splits(content)
        header_row, heads, rows = _find_header(path.name, grids, known, example)
        body, width = [], 1
        for row in rows:
            body.append(tuple(islice(row, MAX_COLUMNS + 1)))
            width = max(width, len(body[-1]))
            _check_size(path.name, len(body), width)
        columns = pd.DataFrame(dict(enumerate(zip_longest(*body))), dtype=object)
        return _sheet(path.name, digest, heads, columns, first_row=header_row + 1, ragged=ragged)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except BayeseloError:
        raise
    except OSError as error:
        raise BayeseloError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, KeyError, SyntaxError, RecursionError, csv.Error, zipfile.BadZipFile) as error:
        raise BayeseloError(f"{path.name} is damaged, or is not CSV, TSV, xlsx, parquet or JSON: {error}.") from error


def _limit(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise BayeseloError(f"{name} is over the limit of {limit:,} {unit}.")


def _check_size(name: str, rows: int, columns: int) -> None:
    _limit(name, rows, MAX_ROWS, "rows")
    _limit(name, columns, MAX_COLUMNS, "columns")
    _limit(name, rows * columns, MAX_CELLS, "cells")


def _parquet(name: str, content: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    _check_size(name, file.metadata.num_rows, file.metadata.num_columns)
    return file.read().to_pandas(ignore_metadata=True)


def _worksheets(name: str, content: bytes) -> dict[str, Rows]:
    import openpyxl

    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    _limit(name, unpacked, MAX_UNPACKED_BYTES, "bytes unpacked")
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for worksheet in book.worksheets:
        worksheet.reset_dimensions()  # some programs save a wrong size, which would cut rows off
    return {worksheet.title: worksheet.iter_rows(values_only=True) for worksheet in book.worksheets}


def _splits(content: bytes) -> dict[str, Rows]:
    matches = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # They are ranked by how much they look like a language, which can put cp1252 above valid UTF-8.
    text = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if text is None:
        raise ValueError("it is not UTF-8, UTF-16 or Windows text")
    lines = io.StringIO(str(text), newline="").readlines()
    return {mark: csv.reader(lines, delimiter=mark, skipinitialspace=True) for mark in ",;\t|"}


def _plain(head: object) -> str:
    return column_key(unmarked(str(head))).replace("_", "")


def _find_header(name: str, grids: dict[str, Rows], known: set[str], example: str) -> tuple[int, list[object], Rows]:
    """The best header among the ways to split a text, or among a workbook's sheets; and the rows below it."""
    candidates = []
    for label, grid in grids.items():
        rows = iter(grid)
        top = [list(islice(row, MAX_COLUMNS + 1)) for row in islice(rows, HEADER_WITHIN)]
        scores = [len({_plain(cell) for cell in row} & known) for row in top]
        if any(scores):
            candidates.append((max(scores), label, scores.index(max(scores)), top, rows))
    if not candidates:
        raise BayeseloError(f"{name}: it is empty, or none of its first {HEADER_WITHIN} rows has heads like {example}.")
    score, _, header, top, rest = max(candidates, key=lambda candidate: candidate[0])
    rivals = [label for rival, label, *_ in candidates if rival == score]
    if len(rivals) > 1 and score > 1:
        raise BayeseloError(f"{name}: the sheets {', '.join(rivals)} each hold a table. Save each as its own file.")
    return header + 1, top[header], (row for part in (top[header + 1 :], rest) for row in part)


def _sheet(
    name: str, digest: str, heads: list[object], body: pd.DataFrame, first_row: int, ragged: bool = False
) -> Sheet:
    _check_size(name, len(body), max(len(heads), body.shape[1]))
    body = body.set_axis(range(body.shape[1]), axis=1).reindex(columns=range(max(len(heads), body.shape[1])))
    cells = pd.DataFrame({column: _text(body[column]) for column in body}).set_axis(
        range(first_row, first_row + len(body))
    )
    filled = (cells != "").sum(axis=1)
    overflow = (cells.iloc[:, len(heads) :] != "").any(axis=1)
    if overflow.any() and not ragged:
        raise BayeseloError(f"{name}, row {overflow.idxmax()}: {TOO_MANY_CELLS}")

    shown = _text(pd.Series(heads, dtype=object))
    # Marks that tell two heads apart, as in age and age², are no footnotes.
    labels = shown.mask(shown.duplicated(keep=False), pd.Series(heads, dtype=object).astype(str).fillna("")).tolist()
    keys = pd.Index([column_key(label) for label in labels])
    cells = cells.iloc[:, : len(heads)]
    header_again = (cells == shown.tolist()).all(axis=1)
    remark = (filled == 1) & (len(heads) > 2) & cells[0].str.contains(r"[^\W\d].*[\s:]|^#|^```")
    remark |= cells[0].str.fullmatch("(?:grand )?totals?:?", case=False)
    kept = cells[(filled > 0) & ~header_again & ~remark].set_axis(keys, axis=1)
    usable = ~keys.duplicated() & (keys != "")
    named = dict(zip(keys[usable], pd.Index(labels)[usable], strict=True))
    notes = int((header_again | remark).sum())
    repeated = frozenset(keys[keys.duplicated()])
    return Sheet(name, digest, kept.loc[:, usable], named, repeated, notes, tuple(cells.index[overflow]))


def _text(column: pd.Series) -> pd.Series:
    text = without_marks(column.astype(str).fillna(""))  # first, or normalising would turn 820¹ into 8201
    text = text.where(text.str.isascii(), text[~text.str.isascii()].str.normalize("NFKC"))
    text = text.str.replace("[\\s\u200b\ufeff]+", " ", regex=True).str.strip()
    # Undo the apostrophe that keeps our own CSV cells from being formulas.
    return text.str.replace(r"^'([=+@-])", r"\1", regex=True)


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS
