"""JSON records, flattened into a table."""

import json
from collections.abc import Callable, Iterator

import pandas as pd

type Record = dict[str, object]

# The column that says which record a row came from, when each record gives several rows.
RECORD = "json_record"


def flatten(content: bytes, is_known: Callable[[str], bool], check_size: Callable[[int, int], None]) -> pd.DataFrame:
    """A row for each record, or for each item of a list inside it, such as a poll's answers."""
    records = _records(json.loads(content, parse_int=str, parse_float=str), is_known)
    while True:
        # Records with keys of their own make a table far larger than the file, so measure before building it.
        check_size(len(records), len({path for record in records for path in _paths(record)}))
        inner = _best_list(records, is_known)
        if inner is None:
            return _with_short_heads(pd.json_normalize(records), is_known)
        rows = sum(len(_items(record.get(inner))) or 1 for record in records)
        check_size(rows, max(map(len, records)))
        records = [
            {**record, RECORD: f"{record[RECORD]}.{at}" if RECORD in record else str(at), inner: None}
            | {f"{inner}.{key}": value for key, value in item.items()}
            for at, record in enumerate(records, start=1)
            for item in _items(record.get(inner)) or [{}]
        ]


def _items(value: object) -> list[Record]:
    return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []


def _records(document: object, is_known: Callable[[str], bool]) -> list[Record]:
    """The document's list of records, which may be wrapped as {"polls": [...]}."""
    if isinstance(document, dict):
        inner, own_heads = _best_list([document], is_known), sum(map(is_known, document))
        if inner and not own_heads:
            document = document[inner]
        elif inner or any(isinstance(value, str) for value in document.values()):
            document = [document]
    if not _items(document):
        raise ValueError("it is not a list of records")
    return _items(document)


def _paths(record: Record, prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def _best_list(records: list[Record], is_known: Callable[[str], bool]) -> str | None:
    """The key of the inner list that has most known heads. A list with none, such as sponsors, is left alone."""
    heads: dict[str, set[str]] = {}
    for record in records:
        for key, value in record.items():
            for item in _items(value):
                heads.setdefault(key, set()).update(item)
    scores = {key: sum(map(is_known, found)) for key, found in heads.items()}
    return max((key for key in scores if scores[key]), key=lambda key: scores[key], default=None)


def _with_short_heads(table: pd.DataFrame, is_known: Callable[[str], bool]) -> pd.DataFrame:
    """Call "polls.answers.pct" by its longest ending that is a known head, unless another column would be too."""
    table = table.dropna(axis=1, how="all")
    short = [next(filter(is_known, _endings(head)), head) for head in table.columns]
    heads = [end if short.count(end) == 1 else head for head, end in zip(table.columns, short, strict=True)]
    return table.set_axis(heads, axis=1)


def _endings(head: str) -> Iterator[str]:
    parts = head.split(".")
    return (".".join(parts[at:]) for at in range(len(parts)))
