"""Prose, tables and figures for a page or a notebook. All text is escaped, so none of it is markup."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from io import BytesIO
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from pandas.io.formats.style import Styler

from fslib.analysis.names import label
from fslib.analysis.scores import Untestable
from fslib.pages.writer import embedded
from fslib.spreadsheet import to_csv

_MOST_ROWS_SHOWN = 40  # a longer table is folded
_HEADERS = {"low": "interval from", "high": "to"}


def _emit(html: str, export: str | None = None) -> None:
    # The class keeps Jupyter from typesetting text between dollar signs.
    wrapped = f'<div class="computed mathjax_ignore tex2jax_ignore">{html}</div>'
    display({"text/html": wrapped}, raw=True, metadata={"export": export} if export else {})


def _unmet(passage: str) -> None:
    display({"text/plain": ""}, raw=True, metadata={"unmet": passage})


def link(text: str, name: str, content: str, kind: str) -> str:
    return f'<a href="{embedded(content.encode(), kind)}" download="{escape(name)}">{escape(text)}</a>'


def say(*sentences: str, export: str | None = None) -> None:
    """A paragraph. With ``export``, the book can also quote it under that key."""
    text = " ".join(filter(None, sentences))
    if text or export:
        _emit(f"<p>{escape(text)}</p>", export)


def when(holds: Any, finding: str, otherwise: str = "") -> str:
    """A finding in the author's words, if its condition holds. At the defaults, the build insists on that."""
    if not holds:
        _unmet(finding)
    return finding if holds else otherwise


def bullets(items: list[str]) -> None:
    """A list."""
    _emit(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")


def code(source: str) -> None:
    """Source code, shown and not run."""
    _emit(f'<div class="highlight"><pre tabindex="0">{escape(source).replace(chr(10), "&#10;")}</pre></div>')


def download(text: str, name: str, content: str, kind: str = "text/csv") -> None:
    """A link to a file of this content."""
    _emit(f"<p>{link(text, name, content, kind)}</p>")


def show(figure: Figure, caption: str, alt: str, *, name: str, export: str | None = None) -> None:
    """A figure, called fig-NAME in the text. The caption says what to see, and ``alt`` what is drawn."""
    png = BytesIO()
    figure.savefig(png, format="png", dpi=170)
    plt.close(figure)
    image = f'<img src="{embedded(png.getvalue(), "image/png")}" alt="{escape(alt)}" style="max-width: 100%">'
    _emit(f'<figure id="fig-{name}">{image}<figcaption>{escape(caption)}</figcaption></figure>', export)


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


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(drop=frame.index.names == [None])


def table(
    frame: pd.DataFrame,
    caption: str,
    digits: str = ".2f",
    formats: Mapping[str, str] | None = None,
    *,
    name: str,
    data: pd.DataFrame | None = None,
    export: str | None = None,
) -> None:
    """A table, which the text calls table-NAME. A named index is shown, and columns p and q hold p-values.

    It links to NAME.csv, which holds ``data`` where the cells that are shown join several values.
    """
    frame = _with_index(frame).rename(columns=_HEADERS)
    patterns = {"p": "p", "q": "p", **(formats or {})}
    text = {}
    rules = []
    for at, (header, values) in enumerate(frame.items()):
        named = values.map(label) if header in ("method", "classifier") else values
        text[at] = [_cell(value, patterns.get(header, digits)) for value in named]
        if values.dtype.kind in "iuf":
            rules.append({"selector": f".col{at}", "props": "text-align: right"})
            rules.append({"selector": f"td.col{at}", "props": "white-space: nowrap"})
        else:
            rules.append({"selector": f".col{at}", "props": "text-align: left"})
    styled = Styler(pd.DataFrame(text), uuid=name, cell_ids=False, escape="html").hide()
    styled.set_table_styles(rules).format_index(lambda at: escape(str(label(frame.columns[at]))), axis=1)
    with pd.option_context("styler.render.max_elements", frame.size + 1):
        grid = f'<div class="scroll" tabindex="0">{styled.to_html()}</div>'
    stored = to_csv(frame if data is None else _with_index(data))
    grid += f'<p class="download">{link(f"Download {name}.csv", f"{name}.csv", stored, "text/csv")}</p>'
    if len(frame) > _MOST_ROWS_SHOWN and not export:
        grid = f"<details><summary>Show the table</summary>{grid}</details>"
    _emit(f'<figure id="table-{name}"><figcaption>{escape(caption)}</figcaption>{grid}</figure>', export)


def download_table(frame: pd.DataFrame, what: str, *, name: str) -> None:
    """Offer a table that the text does not discuss, as NAME.csv. ``what`` says what it holds."""
    file = link(f"Download {name}.csv", f"{name}.csv", to_csv(_with_index(frame)), "text/csv")
    _emit(f'<p class="download">{file}: {escape(what)}</p>')


def widget(kind: str, data: Any) -> None:
    """Data for one of the site's scripts, which replaces the placeholder text."""
    _emit(
        f'<div class="{kind}" data-json="{escape(json.dumps(data))}">This part is interactive on the '
        "website.</div>"
    )


def markup(html: str, export: str) -> None:
    """HTML that fslib made, for a page of the site."""
    _emit(html, export)


@contextmanager
def attempt(what: str) -> Iterator[None]:
    """Where the run cannot answer, say why and go on."""
    try:
        yield
    except Untestable as reason:
        excuse = f"{what} cannot be made here: {reason}."
        _unmet(excuse)
        say(excuse)
