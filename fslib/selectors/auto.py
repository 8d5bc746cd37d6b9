"""AutoSelector: forward selection by least squares, with credit only for what beats chance."""

from collections.abc import Iterator
from itertools import islice
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import chdtri

from fslib.errors import InputError
from fslib.selectors import target
from fslib.selectors.base import Selector, best
from fslib.selectors.core.forward import GrowingRidge
from fslib.selectors.core.terms import MAIN, PARTNERS, Terms

TIE_BREAK = 0.05  # the weight of what orders the columns that add nothing now
FALSE_ALARMS = 0.1  # the share of tables in which some term of pure noise passes its threshold
WORTHWHILE = 0.001  # of the target's variance
MOST_ROWS = 100_000
MOST_COLUMNS_BY_CLASSES = 40_000_000  # for a sparse table; each pair of them takes 112 bytes


class Pick(NamedTuple):
    column: int
    score: float
    credit: float  # what it adds to the earlier picks, beyond chance
    credited: int  # how many columns have had credit at some step


def forward_picks(
    terms: Terms, y: np.ndarray, n_partners: int = PARTNERS, strictness: float = 1, memory: float = 1
) -> Iterator[Pick]:
    """Every column, best first. Setting an option to zero takes that part of the method out.

    A column offers blocks of terms, which ``core/terms.py`` describes. Arrays here are blocks by columns.
    """
    model = _empty_model(terms, y)
    multiples = strictness * _multiples_of_chance(terms, y)
    chance = terms.by_block(model.noise)  # what each block would gain by luck, as a share of the loss
    threshold = multiples * chance
    most_credit = np.zeros(terms.n_columns)
    is_left = np.ones(terms.n_columns, bool)
    varies = terms.sizes.any(axis=0)

    for n_picked in range(terms.n_columns):
        gain = terms.by_block(model.gains())
        excess = np.maximum(gain - model.loss * threshold, 0)
        credit = excess.sum(axis=0)
        most_credit = np.maximum(most_credit, credit)
        main_gain = gain[MAIN] - model.loss * chance[MAIN]
        scores = credit + TIE_BREAK * (memory * most_credit + main_gain)

        # A constant column scores zero, which noise may fall under. It still comes last.
        is_eligible = is_left & varies if (is_left & varies).any() else is_left
        pick = best(np.where(is_eligible, scores, -np.inf))
        yield Pick(pick, scores[pick], credit[pick], int(np.count_nonzero(most_credit)))

        # The model takes the pick's main block, and each other block that earned credit.
        is_taken = excess[:, pick] > 0
        is_taken[MAIN] = True
        model.add(terms.in_blocks(pick, is_taken), np.flatnonzero(is_left))
        is_left[pick] = False
        if n_picked < n_partners:
            model.offer_products_with(pick)
            threshold = multiples * terms.by_block(model.noise)


def _empty_model(terms: Terms, y: np.ndarray) -> GrowingRidge:
    """It predicts a regression target, or the one-hot classes, each of which weighs the same."""
    penalty = 10 + len(y) / 20
    if y.dtype.kind == "f":
        return GrowingRidge(terms, y[None], np.ones(len(y)), penalty)
    sizes = np.bincount(y)
    classes = np.arange(len(sizes)) if len(sizes) > 2 else np.ones(1)  # of two, either implies the other
    return GrowingRidge(terms, 1.0 * (y == classes[:, None]), len(y) / len(sizes) / sizes[y], penalty)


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


def _check_fits_in_memory(width: int, y: np.ndarray) -> None:
    n_classes = 1 if y.dtype.kind == "f" else int(y.max()) + 1
    if width * n_classes > MOST_COLUMNS_BY_CLASSES:
        raise InputError(
            f"{width:,} columns times {n_classes} classes is over AutoSelector's limit of "
            f"{MOST_COLUMNS_BY_CLASSES:,}. Drop the rarest columns first, or use CMIM."
        )


class AutoSelector(Selector):
    """Forward selection by least squares. It takes a raw DataFrame or a sparse matrix, and chooses its size.

    It grows a ridge regression on the target, or on the one-hot classes, which weigh the same. A column
    offers terms: its ranks or its categories, three polynomials of its ranks, its missing values, and its
    products with each of the first ten picks. A term's gain g is how far it would lower the loss. Its
    threshold b is a gain that noise passes in about one table of ten. The next pick has the largest

        J(X) = credit(X) + (R(X) + G(X)) / 20, where the credit is the sum over X's terms of max(g − b, 0).

    R is the most credit that X had at any step, and G is the gain of its ranks or categories over what noise
    would average. So a near copy of an earlier pick comes before noise. ``scores_`` holds each pick's J,
    as a share of the target's variance.

    It misses columns that matter only together, if none of them matters alone. It reads at most 100,000 rows.

    See `how it works <multiclass-loss.html#how-auto-works>`__, and
    `how it compares <selection-today.html#the-leaderboard>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. With None it goes on while a pick's credit is over 0.001.
        Up to twice the root of the width, it also keeps as many as ever had credit, and one for each pair of
        classes.
    task : "classification", "regression" or None
        As in ``Selector``. A regression target's outliers are clipped.
    n_jobs : int or None
        Threads, for a dense table; -1 uses every core. The picks do not depend on it.

    References
    ----------
    Chen, S., Billings, S. A. and Luo, W. (1989). Orthogonal least squares methods and their application to
    non-linear system identification. *International Journal of Control* 50, 1873–1896.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import AutoSelector
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> list(X.columns[AutoSelector(3).fit(X, y).order_])
    ['flavanoids', 'proline', 'color_intensity']
    """

    ranks_once = False
    _takes_any_column = True

    def __init__(
        self, n_features_to_select: float | None = None, *, task: str | None = None, n_jobs: int | None = None
    ) -> None:
        super().__init__(n_features_to_select, task=task)
        self.n_jobs = n_jobs

    def select(self, X: np.ndarray, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        width = X.shape[1]
        if issparse(X):
            _check_fits_in_memory(width, y)
        if len(y) > MOST_ROWS:
            rows = _sample(y)
            path = self._path(X[rows], y[rows])
        else:
            path = self._path(X, y)
        chooses_size = self.n_features_to_select is None
        picks = list(_while_useful(path, width, y) if chooses_size else islice(path, k))
        order = np.array([pick.column for pick in picks])
        scores = np.full(width, np.nan)
        scores[order] = [pick.score for pick in picks]
        return order, scores

    def _path(self, X: np.ndarray, y: np.ndarray) -> Iterator[Pick]:
        return forward_picks(Terms(X, self._is_category, n_jobs=self.n_jobs), y)

    def _keeps_frames(self) -> bool:
        return True

    def _regression_target(self, y: np.ndarray) -> np.ndarray:
        return target.standardised(target.fenced(y))
