"""Small tables made for teaching, and every term of a greedy method's choices on them."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fslib.analysis.scores import need
from fslib.data import Table
from fslib.errors import InputError
from fslib.evaluation.encoding import encode
from fslib.evaluation.methods import METHODS
from fslib.evaluation.splits import sample_rows
from fslib.models import Setup
from fslib.selectors import CFS, CMIM, JMI, MRMR, Gini, conditional_mutual_information, mutual_information


def eight_rows() -> tuple[pd.DataFrame, np.ndarray]:
    """The class is A and (B or C). "copy" repeats A."""
    a, b, c = np.array(list(product((0, 1), repeat=3))).T
    return pd.DataFrame({"A": a, "copy": a, "B": b, "C": c}), a & (b | c)


def xor_with_a_hint() -> tuple[pd.DataFrame, np.ndarray]:
    """The class is A xor B. "hint" equals the class in six rows of eight, and "copy" repeats it."""
    a, b, c = np.array(list(product((0, 1), repeat=3))).T
    hint = (a ^ b) ^ (a & c)
    return pd.DataFrame({"A": a, "B": b, "hint": hint, "copy": hint}), a ^ b


def hidden_pair(rows: int, noise: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Two columns whose signs give the class only together, two weak ones, and noise."""
    rng = np.random.default_rng(seed)
    pair = rng.uniform(-1, 1, (rows, 2))
    y = (pair.prod(axis=1) > 0).astype(int)
    values = np.column_stack([pair, rng.normal(size=(rows, 2)) + y[:, None], rng.normal(size=(rows, noise))])
    return pd.DataFrame(
        values, columns=["pair 1", "pair 2", "weak 1", "weak 2", *(f"noise {i + 1}" for i in range(noise))]
    ), y


def terms(method: str, X: pd.DataFrame, y: np.ndarray, picks: list[str]) -> pd.DataFrame:
    """For each column not yet picked, the terms of its criterion and their result J."""
    rest = X.drop(columns=picks)
    relevance = rest.apply(mutual_information, y=y)
    if not picks:
        return pd.DataFrame({"I(X;Y)": relevance, "J": relevance})
    if method == "mRMR":
        overlap = pd.DataFrame({f"I(X;{pick})": rest.apply(mutual_information, y=X[pick]) for pick in picks})
        return pd.concat([relevance.rename("I(X;Y)"), overlap], axis=1).assign(
            J=relevance - overlap.mean(axis=1)
        )
    gains = pd.DataFrame(
        {f"I(Y;X|{pick})": rest.apply(conditional_mutual_information, y=y, given=X[pick]) for pick in picks}
    )
    return gains.assign(J=gains.min(axis=1) if method == "CMIM" else gains.sum(axis=1))


def stepper_data() -> dict[str, Any]:
    """Each table with each method's steps. The picks are the selectors' own."""
    data = {}
    for title, (X, y) in {
        "a duplicate column": eight_rows(),
        "XOR and a duplicate": xor_with_a_hint(),
    }.items():
        methods = {}
        for name, kind in {"mRMR": MRMR, "JMI": JMI, "CMIM": CMIM}.items():
            order = list(X.columns[kind(X.shape[1] - 1).fit(X, y).order_])
            tables = [terms(name, X, y, order[:at]).round(3) for at in range(len(order))]
            methods[name] = [
                {"pick": pick, **step.to_dict("split")} for pick, step in zip(order, tables, strict=True)
            ]
        data[title] = {"table": X.assign(Y=y).to_dict("split"), "methods": methods}
    return data


def trap(seed: int, rows: int = 600) -> tuple[pd.DataFrame, np.ndarray]:
    """Two columns whose sum gives the class, a decoy that beats either alone, and noise."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    signal = y + 0.3 * rng.normal(size=rows)
    disturbance = rng.normal(size=rows)
    noise = rng.normal(size=(3, rows))
    columns = {"plus": signal + disturbance, "minus": signal - disturbance, "decoy": signal + 0.7 * noise[0]}
    return pd.DataFrame({**columns, "noise 1": noise[1], "noise 2": noise[2]}), y


def search_table(table: Table, width: int, seed: int, rows: int = 600) -> tuple[pd.DataFrame, np.ndarray]:
    """A part of a table small enough to search: the first numeric columns that vary, standardised."""
    if not table.classes:
        raise InputError(f"This example is about classes, and {table.name} is a regression. Choose another.")
    kept = np.flatnonzero(np.bincount(table.y)[table.y] >= 8)  # so that each class reaches every fold
    kept = sample_rows(table.y, kept, rows, seed)
    encoded = encode(table.without(table.categories), np.ones(len(table.y), bool))
    X = pd.DataFrame(encoded.X[kept], columns=table.without(table.categories).columns)
    X = X.loc[:, X.nunique() > 1].iloc[:, :width]
    if X.shape[1] < 2 or len(set(table.y[kept])) < 2:
        raise InputError(f"{table.name} needs two numeric columns, and two classes of eight rows or more.")
    return X, table.y[kept]


def small_samples(y: np.ndarray, repeats: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training rows, a fifth of each class but at least four, and the other rows."""
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        members = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
        train = np.concatenate([rows[: max(len(rows) // 5, 4)] for rows in members])
        yield train, np.setdiff1d(np.arange(len(y)), train)


def bin_agreement(table: Table) -> pd.DataFrame:
    """Numbers of bins by methods: the rank correlation of the columns' places with those at ten bins."""
    X = encode(table, np.ones(len(table.y), bool), max_levels=10).X[:, :200]
    agreement = {}
    for name, kind in {"gini": Gini, "cfs": CFS, "cmim": CMIM, "jmi": JMI, "mrmr": MRMR}.items():
        fits = {n: kind(X.shape[1], n_bins=n).fit(X, table.y) for n in (2, 3, 5, 10, 20, 40, 80)}
        agreement[name] = pd.DataFrame({n: fit.order_.argsort() for n, fit in fits.items()}).corr()[10]
    return pd.DataFrame(agreement)


def anchor_agreement(table: Table, draws: int = 10) -> pd.DataFrame:
    """For each method, number of ``anchors`` and ``seed``: how near the ranking is to the exact one.

    ``overlap`` is the percentage of the exact best quarter that is found, and ``correlation`` Spearman's.
    """
    counts = [n for n in (25, 50, 100, 200, 400, 800) if n < len(table.y)]
    need(counts and len(table.columns) > 3, "it needs over 25 rows, and four columns")
    X = encode(table, np.ones(len(table.y), bool)).X
    rows = []
    for name in "relieff", "spec", "laplacian":
        selector = METHODS[name].build[table.task](Setup(0)).set_params(n_features_to_select=0.25)
        selector.task = table.task
        picks = selector.fit(X, table.y).order_
        scores = pd.Series(selector.scores_)
        for n, seed in product(counts, range(draws)):
            selector.set_params(n_anchors=n, random_state=seed).fit(X, table.y)
            overlap = 100 * np.isin(picks, selector.order_).mean()
            rows.append((name, n, seed, overlap, scores.corr(pd.Series(selector.scores_), "spearman")))
    return pd.DataFrame(rows, columns=["method", "anchors", "seed", "overlap", "correlation"])
