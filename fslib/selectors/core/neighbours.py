"""Exact nearest neighbours in every class by Manhattan distance, without a distance matrix.

A byte copy of the table gives a lower bound on each distance, at a small part of the cost.
Only a row whose bound could beat the current k-th neighbour is measured exactly.
"""

import numpy as np

from fslib.selectors.core.jit import compiled, in_parts
from fslib.selectors.core.lanes import BUNCH, LANES, aligned_bytes, byte_distances

_QUERIES = 24  # rows searched together, so that a candidate is read from memory once for all
_TIE = 1e-7  # in 255ths of the widest column: far above rounding error, far below a real gap


@compiled
def _to_bytes(X: np.ndarray, rough: np.ndarray, error: np.ndarray) -> None:
    for row in range(len(X)):
        total = 0.0
        for column in range(X.shape[1]):
            code = np.int32(X[row, column] + 0.5)
            rough[row, column] = code
            total += abs(X[row, column] - code)
        error[row] = total


@compiled
def _offer(X: np.ndarray, query: int, row: int, distances: np.ndarray, nearest: np.ndarray) -> None:
    """Insert the row among the query's neighbours, behind any that it ties with."""
    distance = 0.0
    for column in range(X.shape[1]):
        distance += abs(X[query, column] - X[row, column])
    place = len(nearest)
    while place > 0 and distance < distances[place - 1] - _TIE:
        place -= 1
        if place + 1 < len(nearest):
            distances[place + 1] = distances[place]
            nearest[place + 1] = nearest[place]
    if place < len(nearest):
        distances[place] = distance
        nearest[place] = row


@compiled
def _search(
    X: np.ndarray,
    rough: np.ndarray,
    error: np.ndarray,
    members: np.ndarray,
    start: int,
    stop: int,
    reach: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
) -> None:
    for tile in range(start, stop, _QUERIES):
        for row in members:
            for first in range(tile, min(tile + _QUERIES, stop), BUNCH):
                for offset, distance in enumerate(byte_distances(rough, first, row)):
                    query = np.uintp(first + offset)
                    if distance - error[row] < reach[query] and query != row:
                        _offer(X, query, row, distances[query], nearest[query])
                        reach[query] = distances[query, -1] + error[query]


def nearest_in_each_class(X: np.ndarray, y: np.ndarray, k: int, n_jobs: int | None, n: int) -> np.ndarray:
    """Of the first n rows, by ``[class, row, rank]``; -1 where a class runs out. Ties go to the lower row."""
    X = np.subtract(X, X.min(axis=0), dtype=float, order="C")
    X *= 255 / (X.max() or 1)
    rough = aligned_bytes(len(X) + BUNCH, -(-X.shape[1] // LANES) * LANES)
    error = np.empty(len(X))
    _to_bytes(X, rough, error)
    nearest = np.full((y.max() + 1, n, k), -1, np.int32)

    def search(start: int, stop: int) -> None:
        for label, found in enumerate(nearest):
            distances = np.full(found.shape, np.inf)
            reach = np.full(len(rough), -np.inf)  # the last bunch may run past the stop
            reach[start:stop] = np.inf
            _search(X, rough, error, np.flatnonzero(y == label), start, stop, reach, distances, found)

    in_parts(search, n, n_jobs)
    return nearest


@compiled
def add_differences(X: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, total: np.ndarray) -> None:
    """Add ``weights[row] * |X[row] - X[neighbour]|`` to the total, for every row and neighbour."""
    for row in range(len(neighbours)):
        weight = weights[row]
        for other in neighbours[row]:
            if other >= 0:
                for column in range(X.shape[1]):
                    total[column] += weight * abs(X[row, column] - X[other, column])
