"""AutoSelector: forward selection by least squares, with credit only for what beats chance."""

from collections.abc import Iterator
from itertools import islice
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtri

from fslib.selectors import target
from fslib.selectors.base import Selector, best
from fslib.selectors.core.forward import GrowingRidge, Offers
from fslib.selectors.core.terms import Terms, terms_of

PARTNERS = 10  # the first picks, whose products with each column are tried
RESERVE = 0.05  # the weight of what orders the columns that add nothing now
WORTHWHILE = 0.001  # of the target's variance
MOST_ROWS = 100_000


class Pick(NamedTuple):
    column: int
    score: float
    credit: float  # what it adds to the earlier picks, beyond chance
    credited: int  # how many columns have had credit at some step


def _bar(freedom: Any, tries: int) -> np.ndarray:
    """The multiple of its mean that noise passes once in ten tables, with so many tries in each."""
    distinct, where = np.unique(freedom, return_inverse=True)
    return (chdtri(distinct, 0.1 / tries) / distinct)[where]


def _model_of(y: np.ndarray) -> tuple[GrowingRidge, int]:
    """The empty model, and the target's degrees of freedom. Every class weighs the same."""
    penalty = 10 + len(y) / 20
    if y.dtype.kind == "f":
        return GrowingRidge(y[:, None], np.ones(len(y)), penalty), 1
    sizes = np.bincount(y)
    indicators = 1.0 * (y[:, None] == np.arange(len(sizes) == 2, len(sizes)))
    return GrowingRidge(indicators, len(y) / len(sizes) / sizes[y], penalty), len(sizes) - 1


def forward_picks(
    terms: Terms, y: np.ndarray, most_partners: int = PARTNERS, strictness: float = 1, memory: float = 1
) -> Iterator[Pick]:
    """Every column, best first. Setting an option to zero takes that part of the method out."""
    model, freedom = _model_of(y)
    cells, block, owner = terms
    width = owner.max() + 1
    partners = np.empty(0, int)
    alone = Offers(model, cells)
    products = Offers(model, cells[:width])
    alone.extend(np.ones(len(y)))
    bar = _bar(freedom * np.bincount(block), len(owner))
    product_bar = _bar(freedom, width * PARTNERS)
    record = np.zeros(width)
    left = np.ones(width, bool)
    varies = np.zeros(width, bool)
    varies[owner[block[cells.any(axis=1)]]] = True
    while left.any():
        gain = np.bincount(block, alone.gains()[0])
        chance = np.bincount(block, alone.chance()[0])
        excess = np.maximum(gain - strictness * bar * chance, 0)
        together = np.maximum(products.gains() - strictness * product_bar * products.chance(), 0)
        credit = np.bincount(owner, excess) + together.sum(axis=0)
        record = np.maximum(record, credit)
        scores = credit + RESERVE * (memory * record + (gain - chance)[:width])
        pick = best(np.where(left & varies if (left & varies).any() else left, scores, -np.inf))
        yield Pick(pick, scores[pick], credit[pick], int(np.count_nonzero(record)))
        left[pick] = False
        earned = (block == pick) | ((owner == pick) & (excess > 0))[block]
        paired = cells[pick] * cells[partners[together[:, pick] > 0]]
        model.add(np.vstack([cells[earned], paired]), alone, products)
        if len(partners) < most_partners:
            partners = np.append(partners, pick)
            products.extend(cells[pick])


def _while_useful(picks: Iterator[Pick], width: int, y: np.ndarray) -> Iterator[Pick]:
    # Small classes seldom beat chance, though each pair may need a column to part them.
    pairs = 1 if y.dtype.kind == "f" else comb(y.max() + 1, 2)
    for taken, pick in enumerate(picks):
        if pick.credit <= WORTHWHILE and taken >= min(max(pick.credited, pairs), round(2 * width**0.5)):
            return
        yield pick


def _sample(y: np.ndarray) -> np.ndarray | slice:
    """Rows of rare classes are taken first, since all classes weigh the same."""
    if len(y) <= MOST_ROWS:
        return slice(None)
    draws = np.random.default_rng(0).random(len(y)) * (1 if y.dtype.kind == "f" else np.bincount(y)[y])
    return np.sort(np.argpartition(draws, MOST_ROWS)[:MOST_ROWS])


class AutoSelector(Selector):
    """Forward selection by least squares. It takes a raw DataFrame, and chooses its own size.

    It grows a ridge regression on the target, or on indicators of the classes, which weigh the same. A column
    offers terms: its ranks or its categories, three bends of its ranks, its missing values, and its products
    with each of the first ten picks. A term's gain g is how far it would lower the loss. Its bar b is a gain
    that noise passes in about one table of ten. The next pick has the largest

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

    def select(self, X: np.ndarray, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        rows = _sample(y)
        width = X.shape[1]
        path = self._path(X[rows], y[rows])
        picks = list(_while_useful(path, width, y) if self.n_features_to_select is None else islice(path, k))
        order = np.array([pick.column for pick in picks])
        scores = np.full(width, np.nan)
        scores[order] = [pick.score for pick in picks]
        return order, scores

    def _path(self, X: np.ndarray, y: np.ndarray) -> Iterator[Pick]:
        return forward_picks(terms_of(X, self._is_category), y)

    def _keeps_frames(self) -> bool:
        return True

    def _regression_target(self, y: np.ndarray) -> np.ndarray:
        return target.standardised(target.fenced(y))
