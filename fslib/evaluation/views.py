"""What a method or a model sees of a fold. Each view has a name, and learns only from given rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import MaxAbsScaler

from fslib.data import Table
from fslib.evaluation.encoding import Encoded, as_it_is, encode
from fslib.evaluation.fold_settings import Preparation
from fslib.evaluation.model_input import ModelInput
from fslib.evaluation.rank_encoding import as_codes, as_scores
from fslib.models import Form
from fslib.selectors.ties import stretched
from fslib.task_names import UNSUPERVISED


class View(NamedTuple):
    make: Callable[[Table, np.ndarray, int], Encoded]  # from the table, a mask of its rows, and the most bins
    by_rank: bool = False  # then it holds only those rows, as ranks say nothing of others


def _standardised(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    view = encode(table, rows)
    if table.task != UNSUPERVISED:
        return view
    # Clusterers and neighbour graphs go by distances, which often tie in a table of categories or counts.
    return Encoded(stretched(view.X), view.source)


def _standardised_with_levels(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return encode(table, rows, max_levels=bins)


def _bin_codes(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return encode(table, rows, bins=bins)


def _bin_codes_with_levels(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return encode(table, rows, bins=bins, max_levels=bins)


def _raw(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return as_it_is(table, rows)


def _quantile_codes(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return as_codes(table if rows.all() else table.only_rows(rows), bins)


def _rank_scores(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return as_scores(table if rows.all() else table.only_rows(rows))


def _model_input(table: Table, rows: np.ndarray) -> ModelInput:
    return ModelInput(table.X[rows], table.is_category, None if table.classes else table.y[rows])


def _clipped(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return _model_input(table, rows).numbers(table.X)


def _centred_raw(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return _model_input(table, rows).raw(table.X)


def _stored(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    return Encoded(table.X, np.arange(len(table.columns)))


def _scaled(table: Table, rows: np.ndarray, bins: int) -> Encoded:
    """Centring would fill a sparse table in. A missing value becomes its commonest value, zero."""
    X = table.X.copy()
    np.nan_to_num(X.data, copy=False)
    return Encoded(MaxAbsScaler().fit(X[rows]).transform(X), np.arange(len(table.columns)))


VIEWS = {
    "bin codes": View(_bin_codes),
    "bin codes with levels": View(_bin_codes_with_levels),
    "standardised": View(_standardised),
    "standardised with levels": View(_standardised_with_levels),
    "raw": View(_raw),
    "quantile codes": View(_quantile_codes, by_rank=True),
    "rank scores": View(_rank_scores, by_rank=True),
    "clipped": View(_clipped),
    "centred raw": View(_centred_raw),
    "stored": View(_stored),
    "scaled": View(_scaled),
}
#: The view's name, by the protocol's preparation and the form in which a method takes a table.
FOR_METHODS: dict[Preparation, dict[Form, str]] = {
    "codes": {"numbers": "bin codes", "levels": "bin codes with levels", "raw": "bin codes"},
    "plain": {"numbers": "standardised", "levels": "standardised with levels", "raw": "raw"},
    "robust": {"numbers": "rank scores", "levels": "quantile codes", "raw": "rank scores"},
    "sparse": {"numbers": "scaled", "levels": "quantile codes", "raw": "stored"},
}
FOR_MODELS: dict[Preparation, dict[Form, str]] = FOR_METHODS | {
    "robust": {"numbers": "clipped", "raw": "centred raw"},
    "sparse": {"numbers": "scaled", "raw": "scaled"},
}
