"""Footnote marks, which come along when a table is copied from a web page or a paper."""

import re

import pandas as pd

SUPERSCRIPTS = "⁰¹²³⁴-⁹ᵃ-ᵛᶜᶠʰʲˡʳˢⁿ"
# "[LV]" is a population, and other words in brackets may be part of a name.
BRACKETED = r"\[(?![lr]v\])(?:\d{1,4}|[a-z]{1,2}|(?:note|nb|n) ?\w{1,3}|[a-z ]{1,30}(?:needed|link|verification))\]"
# A chart's data, as Datawrapper exports it: a sort key after @@, a link's tags, and a superscript between carets.
CHART_MARKUP = r"@@[^@]*$|</a>|<a [^<>]*>|\^[^^]+\^"
MARK = re.compile(
    rf"{CHART_MARKUP}| ?{BRACKETED}|[†‡]|(?-i:[{SUPERSCRIPTS}])|^\*+|[*§]{{1,4}}(?=$|[\s/(\[])", re.IGNORECASE
)


def unmarked(cell: str) -> str:
    """A cell that is nothing but a mark stays as it is."""
    return MARK.sub("", cell).strip() or cell


def without_marks(text: pd.Series) -> pd.Series:
    marked = text.str.contains(rf"[\[*†‡§^@<{SUPERSCRIPTS}]")
    if not marked.any():
        return text
    return text.mask(marked, text[marked].map(unmarked))
