"""``auto`` without labels: forward selection toward an embedding of the rows' neighbour graph.

The idea of regressing on that embedding is MCFS's (Cai, Zhang and He, 2010), which uses the lasso.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import issparse

from fslib.data.sparse import for_each_entry, with_values
from fslib.errors import InputError
from fslib.selectors.core.forward import GrowingRidge
from fslib.selectors.core.packing import by_blocks
from fslib.selectors.core.terms import MAIN, Terms
from fslib.selectors.embedding import diffusion_map
from fslib.selectors.forward_selection import best_left
from fslib.selectors.outliers import with_lone_outliers_clipped
from fslib.threads import one_thread

MOST_ROWS = 5_000  # finding neighbours takes time quadratic in rows
# For each row. So strong a penalty leaves a pick's near copies some gain, and clusters show best in several.
PENALTY = 2
NEEDS_A_SIZE = "Without labels there is no score to choose a size by, so give the number of columns."


def unsupervised_order(
    X: Any,
    is_category: np.ndarray,
    k: int | None,
    keep: Sequence[int] = (),
    n_jobs: int | None = None,
    *,
    clip_outliers: bool = False,
) -> dict[int, float]:
    """The first k picks, each with the share of the embedding's variance that it adds beyond chance."""
    n_rows = X.shape[0]
    if k is None:
        raise InputError(NEEDS_A_SIZE)
    if n_rows < 3:
        raise InputError(f"A neighbour graph needs three rows or more; got {n_rows} sample(s).")
    if issparse(X):
        X = X.tocsr()
    if n_rows > MOST_ROWS:
        X = X[np.sort(np.random.default_rng(0).choice(n_rows, MOST_ROWS, replace=False))]
    with one_thread():
        embedding = diffusion_map(_without_slips(X, is_category) if clip_outliers else X, is_category)
        terms = Terms(X.tocsc() if issparse(X) else X, is_category, n_jobs=n_jobs)
        return dict(islice(_picks(terms, embedding, keep), k))


def _without_slips(X: Any, is_category: np.ndarray) -> Any:
    """One mistyped cell would flatten its standardised column, and so take it out of the graph."""
    if not issparse(X):
        return np.where(is_category, X, with_lone_outliers_clipped(X))
    X = X.tocsc()
    [of_zeros], [stored] = by_blocks(
        X, lambda block: with_lone_outliers_clipped(block.values, block.repeats)[None], 1, float
    )
    return with_values(X, stored - for_each_entry(X, of_zeros))  # shifted, so that the zeros stay


def _picks(terms: Terms, embedding: np.ndarray, keep: Sequence[int]) -> Iterator[tuple[int, float]]:
    """Only a column's ranks or levels count, since a clusterer sees no polynomials or products."""
    model = GrowingRidge(terms, embedding, np.ones(terms.n_rows), PENALTY * terms.n_rows)
    chance = terms.by_block(model.noise)[MAIN]
    is_main = np.arange(len(terms.sizes)) == MAIN
    varies = terms.sizes[MAIN] > 0
    is_left = np.ones(terms.n_columns, bool)
    for n_picked in range(terms.n_columns):
        scores = terms.by_block(model.gains())[MAIN] - model.loss * chance
        pick = keep[n_picked] if n_picked < len(keep) else best_left(scores, is_left, varies)
        yield pick, float(scores[pick])
        model.add(terms.in_blocks(pick, is_main), np.flatnonzero(is_left))
        is_left[pick] = False
