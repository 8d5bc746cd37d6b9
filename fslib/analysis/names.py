"""How methods and classifiers are named and coloured throughout the book."""

from collections.abc import Iterable
from typing import Any

# Paul Tol's colour-blind-safe muted scheme. A marker tells them apart in grey too.
METHODS = {
    "gini": ("Gini", "#999933", "v"),
    "relieff": ("ReliefF", "#44AA99", "^"),
    "spec": ("SPEC", "#CC6677", "X"),
    "rfs": ("RFS", "#882255", "P"),
    "cfs": ("CFS", "#117733", "s"),
    "cmim": ("CMIM", "#88CCEE", "D"),
    "jmi": ("JMI", "#332288", "o"),
    "mrmr": ("mRMR", "#AA4499", "p"),
    "laplacian": ("Laplacian score", "#DDCC77", "h"),
    "clustering": ("feature clustering", "#EE7733", "*"),
    "random": ("random", "#888888", "."),
    "none": ("all features", "#000000", "_"),
}
_OTHERS = {"nb": "NB", "knn": "KNN", "lda": "LDA", "mlp": "MLP", "balanced_accuracy": "balanced accuracy"}


def label(name: Any) -> Any:
    return METHODS[name][0] if name in METHODS else _OTHERS.get(name, name)


def colour(method: str) -> str:
    return METHODS[method][1] if method in METHODS else "#CC3311"


def marker(method: str) -> str:
    return METHODS[method][2] if method in METHODS else "<>8d"[sum(method.encode()) % 4]


def series(names: Iterable[Any], empty: str = "none") -> str:
    """The labels as a phrase: A, B and C."""
    *others, last = [str(label(name)) for name in names] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def literal(text: Any) -> str:
    """Text that Matplotlib will neither typeset nor leave out of a legend."""
    text = str(text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
