"""Prose, tables and figures for a page or a notebook. All text is escaped, so none of it is markup."""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from io import BytesIO
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from pandas.io.formats.style import Styler

from fslib.analysis.names import label
from fslib.analysis.scores import Untestable
from fslib.spreadsheet import to_csv

_FOLDED_ROWS = 40


def _emit(html: str, export: str | None = None) -> None:
    # The class keeps Jupyter from typesetting text between dollar signs.
    wrapped = f'<div class="computed mathjax_ignore tex2jax_ignore">{html}</div>'
    display({"text/html": wrapped}, raw=True, metadata={"export": export} if export else {})


def _embedded(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _link(text: str, name: str, content: str, kind: str) -> str:
    return f'<a href="{_embedded(content.encode(), kind)}" download="{escape(name)}">{escape(text)}</a>'


def say(*sentences: str, export: str | None = None) -> None:
    """A paragraph. With ``export``, the book can also quote it under that key."""
    _emit(f"<p>{escape(' '.join(filter(None, sentences)))}</p>", export)


def bullets(items: list[str]) -> None:
    _emit(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")


def code(source: str) -> None:
    _emit(f'<div class="highlight"><pre tabindex="0">{escape(source).replace(chr(10), "&#10;")}</pre></div>')


def download(text: str, name: str, content: str, kind: str = "text/csv") -> None:
    _emit(f"<p>{_link(text, name, content, kind)}</p>")


def show(figure: Figure, caption: str, alt: str, export: str | None = None) -> None:
    """A figure. The caption says what to see, and the alt text what is drawn."""
    png = BytesIO()
    figure.savefig(png, format="png", dpi=170)
    image = (
        f'<img src="{_embedded(png.getvalue(), "image/png")}" alt="{escape(alt)}" style="max-width: 100%">'
    )
    _emit(f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>", export)


def _cell(value: Any, pattern: str) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return "–"
    if isinstance(value, Real) and pattern == "p":
        return "< 0.001" if float(value) < 0.001 else f"{value:.3f}"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    return format(value, pattern) if isinstance(value, Real) else str(value)


def table(
    frame: pd.DataFrame, caption: str, digits: str = ".2f", formats: Mapping[str, str] | None = None
) -> None:
    """A table with a link to its CSV. A named index is shown, and a column called p holds p-values."""
    frame = frame.reset_index(drop=frame.index.names == [None])
    patterns = {"p": "p", **(formats or {})}
    text, rules = {}, []
    for at, (name, values) in enumerate(frame.items()):
        named = values.map(label) if name in ("method", "classifier") else values
        text[at] = [_cell(value, patterns.get(name, digits)) for value in named]
        side = "right" if values.dtype.kind in "iuf" else "left"
        rules.append({"selector": f".col{at}", "props": f"text-align: {side}"})
        rules += [{"selector": f"td.col{at}", "props": "white-space: nowrap"}] * (side == "right")
    styled = Styler(pd.DataFrame(text), cell_ids=False, escape="html").hide()
    styled.set_table_styles(rules).format_index(lambda at: escape(str(label(frame.columns[at]))), axis=1)
    with pd.option_context("styler.render.max_elements", frame.size + 1):
        grid = f'<div class="scroll" tabindex="0">{styled.to_html()}</div>'
    if len(frame) > _FOLDED_ROWS:
        grid = f"<details><summary>Show {len(frame)} rows</summary>{grid}</details>"
    _emit(
        f"<figure><figcaption>{escape(caption)} "
        f"{_link('CSV', 'table.csv', to_csv(frame), 'text/csv')}</figcaption>{grid}</figure>"
    )


def widget(kind: str, data: Any, export: str | None = None) -> None:
    """Data for one of the site's scripts, which replaces the placeholder text."""
    _emit(
        f'<div class="{kind}" data-json="{escape(json.dumps(data))}">This part is interactive on the '
        "website.</div>",
        export,
    )


def embed_page(html: str, title: str, height: int, export: str) -> None:
    source = _embedded(html.encode(), "text/html")
    _emit(f'<iframe src="{source}" title="{escape(title)}" width="100%" height="{height}"></iframe>', export)


@contextmanager
def attempt(what: str) -> Iterator[None]:
    """Where the run cannot answer, say why and go on."""
    try:
        yield
    except Untestable as reason:
        say(f"{what} cannot be made here: {reason}.")


def check(answer: Any, expected: Any, tolerance: float = 0.005) -> None:
    """Tell a student whether an answer is right."""
    if answer is None:
        say("Not answered yet.")
        return
    numeric = isinstance(answer, Real) and isinstance(expected, Real)
    right = abs(answer - expected) <= tolerance if numeric else np.array_equal(answer, expected)
    say("Correct." if right else "Not right yet. Have another look.")
