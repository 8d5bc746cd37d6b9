"""The criterion of ``auto``: forward selection by least squares, with credit only for what beats chance.

``auto.py`` states it as a formula. This module needs no scikit-learn, so ``fslib select`` starts sooner.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import chdtri

from fslib.errors import InputError
from fslib.selectors import target
from fslib.selectors.core.forward import GrowingRidge
from fslib.selectors.core.terms import MAIN, PARTNERS, Terms
from fslib.selectors.ties import best
from fslib.threads import one_thread

TIE_BREAK = 0.05  # the weight of what orders the columns that add nothing now
FALSE_ALARMS = 0.1  # how often noise passes a threshold: among the products, and again among the rest
WORTHWHILE = 0.001  # of the target's variance
MOST_ROWS = 100_000
MOST_COLUMNS_BY_CLASSES = 40_000_000  # for a sparse table; each pair of them takes 112 bytes


class Pick(NamedTuple):
    column: int
    score: float
    credit: float  # what it adds to the earlier picks, beyond chance
    credited: int  # how many columns have had credit at some step


def best_left(scores: np.ndarray, is_left: np.ndarray, varies: np.ndarray) -> int:
    """A constant column scores zero, which noise may fall under. It still comes last."""
    is_eligible = is_left & varies if (is_left & varies).any() else is_left
    return best(np.where(is_eligible, scores, -np.inf))


def forward_picks(
    terms: Terms,
    y: np.ndarray,
    k: int | None,
    weights: np.ndarray | None = None,
    keep: Sequence[int] = (),
    n_partners: int = PARTNERS,
    strictness: float = 1,
    memory: float = 1,
) -> Iterator[Pick]:
    """The columns, best first, for a selection of k of them, or with None of its own size.

    Those in ``keep`` come first. Setting a later option to zero takes that part of the method out. A column
    offers blocks of terms, which ``core/terms.py`` describes. Arrays here are blocks by columns.
    """
    model = _empty_model(terms, y, np.ones(len(y)) if weights is None else weights / weights.mean())
    multiples = strictness * _multiples_of_chance(terms, y)
    chance = terms.by_block(model.noise)  # what each block would gain by luck, as a share of the loss
    threshold = multiples * chance
    most_credit = np.zeros(terms.n_columns)
    is_left = np.ones(terms.n_columns, bool)
    varies = terms.sizes.sum(axis=0) > 0

    for n_picked in range(terms.n_columns):
        gain = terms.by_block(model.gains())
        excess = gain - model.loss * threshold
        excess = np.maximum(excess, 0, out=excess)
        credit = excess.sum(axis=0)
        most_credit = np.maximum(most_credit, credit)
        main_gain = gain[MAIN] - model.loss * chance[MAIN]
        scores = credit + TIE_BREAK * (memory * most_credit + main_gain)

        pick = keep[n_picked] if n_picked < len(keep) else best_left(scores, is_left, varies)
        yield Pick(pick, scores[pick], credit[pick], int(np.count_nonzero(most_credit)))

        # The model takes the pick's main block, and each other block that earned credit.
        is_taken = excess[:, pick] > 0
        is_taken[MAIN] = True
        del gain, excess  # on a wide table, each takes over half a byte a cell
        # A pick without credit may still earn some beside later picks. Only the choice of size asks.
        is_followed = is_left | (most_credit == 0) if k is None else is_left
        model.add(terms.in_blocks(pick, is_taken), np.flatnonzero(is_followed))
        is_left[pick] = False
        if n_picked < n_partners:
            model.offer_products_with(pick)
            threshold = multiples * terms.by_block(model.noise)


def _empty_model(terms: Terms, y: np.ndarray, weights: np.ndarray) -> GrowingRidge:
    """It predicts a regression target, or the one-hot classes, each of which weighs the same."""
    penalty = 10 + len(y) / 20
    if y.dtype.kind == "f":
        return GrowingRidge(terms, y[None], weights, penalty)
    sizes = np.bincount(y, weights)
    classes = np.arange(len(sizes)) if len(sizes) > 2 else np.ones(1)  # of two, either implies the other
    return GrowingRidge(
        terms, 1.0 * (y == classes[:, None]), len(y) / len(sizes) / sizes[y] * weights, penalty
    )


def _multiples_of_chance(terms: Terms, y: np.ndarray) -> np.ndarray:
    """How many times its mean gain by luck a block must pass.

    That gain is about chi-squared. Bonferroni's correction allows for the number of blocks that are tried,
    with the products as a family of their own.
    """
    target_freedom = 1 if y.dtype.kind == "f" else int(y.max())
    n_own_blocks = terms.n_columns + np.count_nonzero(terms.sizes[MAIN + 1 :])

    def multiple(n_terms: Any, n_tried: int) -> np.ndarray:
        freedom = target_freedom * n_terms
        return chdtri(freedom, FALSE_ALARMS / n_tried) / freedom

    sizes = np.maximum(terms.sizes, 1)
    by_size = multiple(np.arange(1, int(sizes.max()) + 1), n_own_blocks)  # a few, as each is slow
    multiples = by_size[sizes - 1]
    multiples[:PARTNERS] = multiple(1, terms.n_columns * PARTNERS)
    return multiples


def _while_useful(picks: Iterator[Pick], width: int, y: np.ndarray) -> Iterator[Pick]:
    # Small classes seldom beat chance, though each pair may need a column to part them.
    n_pairs = 1 if y.dtype.kind == "f" else comb(y.max() + 1, 2)
    for n_taken, pick in enumerate(picks):
        least = min(max(pick.credited, n_pairs), round(2 * width**0.5))
        if pick.credit <= WORTHWHILE and n_taken >= least:
            return
        yield pick


def _sample(y: np.ndarray) -> np.ndarray:
    """MOST_ROWS rows. Those of rare classes are taken first, since all classes weigh the same."""
    draws = np.random.default_rng(0).random(len(y))
    if y.dtype.kind != "f":
        draws *= np.bincount(y)[y]
    return np.sort(np.argpartition(draws, MOST_ROWS)[:MOST_ROWS])


def check_sparse_limit(width: int, n_classes: int) -> None:
    """A dense table needs no limit: with a row for each class, it has that many cells itself."""
    if width * n_classes > MOST_COLUMNS_BY_CLASSES:
        raise InputError(
            f"{width:,} columns times {n_classes} classes is over AutoSelector's limit of "
            f"{MOST_COLUMNS_BY_CLASSES:,}. Drop the rarest columns first, or use CMIM."
        )


def prepared_target(y: np.ndarray) -> np.ndarray:
    """A regression target, with its outliers clipped."""
    return target.standardised(target.fenced(y))


def select_forward(
    X: Any,
    y: np.ndarray,
    k: int | None,
    path_of: Callable[..., Iterator[Pick]],
    weights: np.ndarray | None = None,
) -> list[Pick]:
    """The first k picks on the path, or with None those that are useful."""
    width = X.shape[1]
    if issparse(X):
        check_sparse_limit(width, 1 if y.dtype.kind == "f" else int(y.max()) + 1)
    if len(y) > MOST_ROWS:
        rows = _sample(y)
        X = X[rows]
        y = y[rows]
        weights = None if weights is None else weights[rows]
    with one_thread():  # BLAS's own threads would compete with those of n_jobs
        path = path_of(X, y, k, weights)
        return list(_while_useful(path, width, y) if k is None else islice(path, k))
