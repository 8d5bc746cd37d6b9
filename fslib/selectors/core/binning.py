"""Equal-width bins for columns, as byte codes in blocks of LANES, and quantile bins for a target."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_scalar, column_or_1d

from fslib.selectors.checks import check_integer
from fslib.selectors.core.jit import compiled
from fslib.selectors.core.lanes import LANES, aligned_bytes

MAX_BINS = 255
_TILE = 8  # rows read together, so that row-major and column-major input both stay in cache


@compiled
def _widen(X: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    last = len(X) - 1
    for row in range(0, len(X), 4):
        a, b, c, d = X[row], X[min(row + 1, last)], X[min(row + 2, last)], X[min(row + 3, last)]
        for at in range(len(low)):
            low[at] = min(low[at], a[at], b[at], c[at], d[at])
            high[at] = max(high[at], a[at], b[at], c[at], d[at])


@compiled
def _write_codes(
    X: np.ndarray, low: np.ndarray, scale: np.ndarray, nudge: np.ndarray, top: float, blocks: np.ndarray
) -> None:
    for tile in range(0, len(X), _TILE):
        for block in range(len(blocks)):
            span = slice(block * LANES, (block + 1) * LANES)
            lows = low[span]
            scales = scale[span]
            nudges = nudge[span]
            for row in range(tile, min(tile + _TILE, len(X))):
                values = X[row][span]
                codes = blocks[block, row]
                for lane in range(len(values)):
                    position = (values[lane] - lows[lane]) * scales[lane] + nudges[lane]
                    codes[lane] = np.int32(position if position < top else top)


def column_ranges(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value, in one pass."""
    low = X[0].astype(float)
    high = low.copy()
    _widen(X, low, high)
    return low, high


def bin_blocks(X: np.ndarray, n_bins: int) -> np.ndarray:
    """Codes indexed by ``[column // LANES, row, column % LANES]``. Bytes are taken to be codes already."""
    blocks = aligned_bytes(-(-X.shape[1] // LANES), len(X), LANES)
    if X.dtype == np.uint8:
        for block, first in zip(blocks, range(0, X.shape[1], LANES), strict=True):
            block[:, : X.shape[1] - first] = X[:, first : first + LANES]
        return blocks
    low, high = column_ranges(X)
    with np.errstate(over="ignore"):
        scale = np.divide(n_bins, high - low, out=np.zeros_like(low), where=high > low)
        if not np.isfinite([scale, high - low]).all():
            raise ValueError("A column's range is too wide or too narrow for floating point. Rescale it.")
    # 0.3 is stored a little under three tenths. The nudge is that rounding error, in bins.
    nudge = np.minimum(4 * np.finfo(X.dtype).eps * np.maximum(-low, high) * scale, 1e-3)
    _write_codes(X, low, scale, nudge, n_bins - 1.0, blocks)
    return blocks


def discretize(X: np.ndarray, n_bins: int = 10) -> np.ndarray:
    """The bin of every value, as the counting selectors see it. A value on an edge goes up."""
    check_scalar(n_bins, "n_bins", Integral, min_val=2, max_val=MAX_BINS)
    X = check_array(X, dtype=[np.float64, np.float32])
    return np.hstack(list(bin_blocks(X, n_bins)))[:, : X.shape[1]]


def quantile_codes(y: ArrayLike, n_bins: int) -> np.ndarray:
    """Codes 0, 1, 2, ... for up to ``n_bins`` bins of y with about equally many rows, none empty.

    Equal values go together to the bin that holds the middle of their run in sorted order. The first
    and last runs have their middles at least half the rows apart, so a y that varies gets two bins or more.
    """
    check_integer("n_bins", n_bins, 2)
    y = column_or_1d(check_array(y, ensure_2d=False, input_name="y"))
    _, run, lengths = np.unique(y, return_inverse=True, return_counts=True)
    bins = (2 * lengths.cumsum() - lengths) * int(n_bins) // (2 * len(run))
    return np.unique(bins, return_inverse=True)[1][run]
