"""Filling the page templates. Everything is escaped unless it is marked as our own markup."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bayeselo import wording
from bayeselo.report import palette
from bayeselo.report.chart import Mark
from bayeselo.version import __version__

WORDS = "between capitalised chance_range counted joined lead_range level listed long_date margin percent"


@dataclass(frozen=True)
class Page:
    """What heads a page, and goes with every chart or table that is saved from it."""

    title: str
    date: str  # in words, such as "As of 7 November 2016"
    source: str = "bayeselo"
    warning: str | None = None  # a fit failed
    condition: str = ""  # of a what-if
    cautions: Sequence[str] = ()
    credits: Sequence[str] = ()  # sentences for the footer


def render_page(template: str, page: Page, **context: object) -> str:
    """The template extends `layout.html`."""
    return _templates().get_template(template).render(page=page, contents=[], **context)


@cache
def _templates() -> Environment:
    loader = PackageLoader("bayeselo.report")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters |= {name: getattr(wording, name) for name in WORDS.split()}
    pages.globals |= {"version": __version__, "palette": palette}
    pages.policies["json.dumps_function"] = _as_json
    pages.policies["json.dumps_kwargs"] = {}
    return pages


def _as_json(value: object) -> str:
    return json.dumps(_plain(value), separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def _plain(value: object) -> object:
    """As JSON has it. A mark says which kind it is, arrays are rounded, and what is missing is null."""
    if is_dataclass(value):
        return _plain(vars(value) | ({"kind": type(value).__name__} if isinstance(value, Mark) else {}))
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        array = np.asarray(value)
        if array.dtype.kind != "f":
            return array.tolist()
        return np.where(np.isfinite(array), array.astype(float).round(5).astype(object), np.array(None)).tolist()
    if isinstance(value, list | tuple | range):
        return [each if isinstance(each, str) else _plain(each) for each in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
