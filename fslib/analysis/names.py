"""How methods, models and metrics are named and coloured throughout the book."""

from collections.abc import Iterable
from textwrap import wrap
from typing import Any

from fslib.evaluation.methods import BASELINE, METHODS
from fslib.evaluation.metrics import METRICS
from fslib.models import MODELS
from fslib.yardsticks import COLOURS, LABELS

_PLUG_IN_COLOURS = "#CC3311", "#6633CC", "#AA6600"  # three, and four markers: twelve looks


def label(name: Any) -> Any:
    """The book's name for a method, a model or a metric."""
    if name == BASELINE:
        return "all features"
    entry = METHODS.get(name) or MODELS.get(name) or METRICS.get(name)
    return entry.label if entry else LABELS.get(name, name)


def colour(method: str) -> str:
    if method in METHODS:
        return METHODS[method].colour
    if method == BASELINE:
        return "#000000"
    return COLOURS.get(method, _PLUG_IN_COLOURS[sum(method.encode()) % len(_PLUG_IN_COLOURS)])


def marker(method: str) -> str:
    if method in METHODS:
        return METHODS[method].marker
    return "_" if method == BASELINE else "<>8d"[sum(method.encode()) % 4]


def look(method: str, **changes: Any) -> dict[str, Any]:
    """A method's colour, marker and label, as arguments for ``plot``."""
    style = {
        "color": colour(method),
        "marker": marker(method),
        "markersize": 4.5,
        "label": on_a_figure(method),
    }
    return style | changes


def series(names: Iterable[Any], empty: str = "none") -> str:
    """The labels as a phrase: A, B and C."""
    *others, last = [str(label(name)) for name in names] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def literal(text: Any) -> str:
    """Text that Matplotlib will neither typeset nor leave out of a legend."""
    text = str(text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def on_a_figure(method: str) -> str:
    """Its label, in lines short enough for an axis."""
    return literal("\n".join(wrap(str(label(method)), 24)))


def count(number: int, noun: str) -> str:
    """Such as 1 table, or 3 classes."""
    if number != 1:
        noun += "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}"


def p_text(p: float) -> str:
    """A p-value as it reads in a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
