"""Columns that would mislead a selection: identifiers, target leakage, and outliers."""

import re

import numpy as np
import pandas as pd

from fslib.data.missing_codes import may_have_codes, missing_code_warning, missing_codes
from fslib.data.table import Table
from fslib.errors import listed, quoted
from fslib.task_names import UNSUPERVISED

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|row|no|nr|patient|subject|participant)$)|[a-z]I[Dd]$")
_SAMPLE = 2_000
_MOST = 20  # columns that a warning names
_FAR = 50  # times the distance from the median that holds nine values in ten


def _labels(table: Table) -> np.ndarray:
    """The classes, or the tenths of a regression target."""
    return table.y if table.classes else np.searchsorted(np.sort(table.y), table.y) * 10 // len(table.y)


def _sample(labels: np.ndarray) -> np.ndarray:
    """Rows of every class, shuffled, or a file sorted by class would settle ties."""
    rows = np.random.default_rng(0).permutation(len(labels))
    if len(rows) <= _SAMPLE:
        return rows
    return rows[pd.Series(rows).groupby(labels[rows]).cumcount() < _SAMPLE // (labels.max() + 1)]


def _left_to_guess(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The share of errors that remains when each row takes the class of the row before it in a column."""
    changes = np.count_nonzero(np.diff(labels[np.argsort(X, axis=0, kind="stable")], axis=0), axis=0)
    sizes = np.bincount(labels)
    return (changes - np.count_nonzero(sizes) + 1) / max(len(labels) - sizes @ sizes / len(labels), 1)


def _settles_the_target(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether rows that share one of its many values nearly always share their target too."""
    order = np.argsort(values, kind="stable")
    same = np.diff(values[order]) == 0
    differ = np.diff(y[order]) != 0
    by_chance = same.sum() * np.mean(np.diff(y) != 0)
    return len(values) - same.sum() >= 10 and by_chance >= 10 and (same & differ).sum() < 0.05 * by_chance


def counting_columns(table: Table) -> np.ndarray:
    """A mask of the whole numbers that count the rows: all different, and rising or with few left out."""
    X = table.X[: 50 * _SAMPLE]
    counts = (np.round(X[:50]) == X[:50]).all(axis=0) & ~table.is_category & (len(X) >= 10)
    counts &= (np.diff(np.sort(X[:50] / 2, axis=0), axis=0) > 0).all(axis=0)  # the first rows settle most
    for at in np.flatnonzero(counts):
        values = X[:, at]
        dense = values.max() / 2 - values.min() / 2 < len(table.y)
        counts[at] = (values[1:] > values[:-1]).all() or (dense and len(np.unique(values)) == len(values))
    return counts


def _flagged(table: Table) -> dict[str, list[str]]:
    """The names of the columns that are "leaks", "subjects" or "identifiers"."""
    has_target = table.task != UNSUPERVISED
    labels = _labels(table)
    rows = _sample(labels)
    X = table.X[rows]
    counts_rows = counting_columns(table)
    is_coded = ((np.round(X) == X) & (np.abs(X) < 2**63)).all(axis=0) | table.is_category
    leaks = (_left_to_guess(X, labels[rows]) < 0.02) & (X[0] != X).any(axis=0) & (len(X) >= 10) & has_target
    found: dict[str, list[str]] = {"leaks": [], "subjects": [], "identifiers": []}
    for at in np.flatnonzero(is_coded | leaks):
        name = table.columns[at]
        is_named_so = is_coded[at] and _ID_NAME.search(name) and len(np.unique(X[:, at])) > 10
        if counts_rows[at] or is_named_so:
            found["identifiers"].append(name)
        elif has_target and is_coded[at] and not leaks[at] and _settles_the_target(X[:, at], table.y[rows]):
            found["subjects"].append(name)
        if leaks[at]:
            found["leaks"].append(name)
    return found


def _missing_codes(table: Table) -> list[str]:
    sample = slice(None, None, len(table.y) // (10 * _SAMPLE) + 1)
    candidates = ~table.is_category & may_have_codes(np.fmin.reduce(table.X), np.fmax.reduce(table.X))
    findings = []
    for at in np.flatnonzero(candidates):
        found = missing_codes(table.X[sample, at]) and missing_codes(table.X[:, at])  # a sample clears most
        if found:
            findings.append(f"{quoted(table.columns[at])} has {found}")
    return [missing_code_warning(findings)] if findings else []


def suspicious_columns(table: Table) -> list[str]:
    """One warning for each kind, those that most inflate a score first."""
    what = "class" if table.classes else "target"
    warnings = []
    for kind, names in _flagged(table).items():
        subject = ("Each of " if len(names) > 1 else "") + listed(names, _MOST)
        sentences = {
            "leaks": (
                f"{subject} gives the {what} away, which may be target leakage. Drop it unless it is known "
                f"before the {what} is."
            ),
            "subjects": (
                f"Rows with the same {listed(names, _MOST)} have the same {what}. If it names a subject, "
                f"make it the group column. If it is known only after the {what} is, drop it."
            ),
            "identifiers": f"{subject} looks like an identifier. Drop it, or make it the group column.",
        }
        if names:
            warnings.append(sentences[kind])
    return warnings + _missing_codes(table)


def outlier_notices(table: Table) -> list[str]:
    """A notice of the values that lie so far out that they may be slips."""
    columns = np.flatnonzero(~table.is_category)
    extremes = np.array([np.fmin.reduce(table.X), np.fmax.reduce(table.X)])[:, columns]
    sample = pd.DataFrame(table.X[:: len(table.y) // _SAMPLE + 1, columns] / 2)
    centre = sample.median().to_numpy()
    distance = np.abs(sample.to_numpy() - centre)
    ordered = np.sort(np.where(distance > 0, distance, np.nan), axis=0)
    varied = (distance > 0).sum(axis=0)
    reach = ordered[(0.9 * (varied - 1)).astype(int), np.arange(len(columns))]
    away = np.abs(extremes / 2 - centre)
    findings = []
    for at in np.flatnonzero((away.max(axis=0) / _FAR > reach) & (varied >= 10)):
        value = extremes[away[:, at].argmax(), at]
        column = columns[at]
        where = table.where(int((table.X[:, column] == value).argmax()))
        findings.append(f"{quoted(table.columns[column])} has {value:.6g} in {where}")
    notice = (
        f"Outliers, far from their column's other values: {listed(findings, _MOST, str)}. Columns are "
        "ranked by the order of their values, so they do little harm, but check them."
    )
    return [notice] if findings else []
