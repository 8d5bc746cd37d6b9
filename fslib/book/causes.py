"""Generated tables whose causes are known, and how many of them each method finds."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from fslib.advice.frames import table_of
from fslib.evaluation.fold import Fold, quietly_on_one_thread
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.resolve import resolve_methods

CAUSES = 4
NO_CAUSE = "no cause"


class Design(NamedTuple):
    meaning: str
    signal: Callable[..., np.ndarray]
    rows: int = 500
    columns: int = 100
    copies: int = 0  # of each cause


def _sum(*causes: np.ndarray) -> np.ndarray:
    return np.sum(causes, axis=0)


DESIGNS = {
    "straight": Design("a + b + c + d", _sum),
    "curved": Design("a² + b² + c² + d²", lambda *causes: _sum(*np.square(causes))),
    "partners": Design("a + b + ac + bd", lambda a, b, c, d: a + b + a * c + b * d),
    "pairs": Design("ab + cd", lambda a, b, c, d: a * b + c * d),
    "look-alikes": Design("a + b + c + d, with five noisy copies of each", _sum, copies=5),
    "few rows": Design("a + b + c + d", _sum, rows=100, columns=1000),
    NO_CAUSE: Design("noise alone", lambda a, *_: 0 * a),
}


def designs() -> pd.DataFrame:
    """Each kind of generated table, with its signal and shape."""
    rows = {name: [design.meaning, design.rows, design.columns] for name, design in DESIGNS.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=["signal", "rows", "columns"]).rename_axis("table")


def generated(name: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns, a mask of the causes, and the class: whether signal plus noise is over its median."""
    design = DESIGNS[name]
    X = rng.normal(size=(design.rows, design.columns))
    copies = np.arange(CAUSES, CAUSES * (1 + design.copies))
    X[:, copies] = X[:, copies % CAUSES] + X[:, copies] / 2
    outcome = design.signal(*X.T[:CAUSES]) + rng.normal(size=design.rows) / 2
    order = rng.permutation(design.columns)  # or a tie would go to the causes
    return X[:, order], (order < CAUSES) & (name != NO_CAUSE), 1 * (outcome > np.median(outcome))


def recovery(methods: Iterable[str], repeats: int, seed: int) -> pd.DataFrame:
    """The causes ``found`` and the ``false`` picks, at four columns or at the method's ``own`` size."""
    chosen = resolve_methods(methods)
    rng = np.random.default_rng(seed)
    rows = []
    for name, repeat in product(DESIGNS, range(repeats)):
        X, is_cause, y = generated(name, rng)
        every = np.ones(len(y), bool)
        fold = Fold(
            table_of(X, y, None, None)[0], FoldSettings(preparation="robust"), every, ~every, seed + repeat
        )
        for method in chosen.values():
            sizes: list[int | None] = []
            if method.takes_size and name != NO_CAUSE:
                sizes.append(CAUSES)
            if method.own_size:
                sizes.append(None)
            with quietly_on_one_thread():
                found = fold.select(method, sizes)
            for size, picks in found.items():
                hits = is_cause[picks.columns].sum()
                rows.append((name, method.name, size is None, hits, len(picks.columns) - hits))
    return pd.DataFrame(rows, columns=["table", "method", "own", "found", "false"])


def means(found: pd.DataFrame, value: str) -> pd.DataFrame:
    """Methods by tables, in the order that they were tried."""
    return found.pivot_table(value, "method", "table", sort=False).rename_axis(columns=None)
