"""How results look in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def as_html(lines: Iterable[str | None], table: pd.DataFrame | None = None) -> str:
    """Lines of text, the first in bold, above a table. All of it is escaped."""
    first, *rest = (escape(line.strip()) for line in lines if line)
    text = "<br>".join([f"<b>{first}</b>", *rest])
    rows = "" if table is None else table.to_html(float_format="{:.3f}".format, na_rep="", max_rows=60, border=0)
    # These classes keep a name with dollar signs from being typeset as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{text}</p>{rows}</div>'


def as_text(lines: Iterable[str | None]) -> str:
    return "\n".join(line for line in lines if line)
