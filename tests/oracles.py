"""Each method straight from its equation, slowly, sharing no code with fslib."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import log2, sqrt

import numpy as np
from scipy.spatial.distance import cdist


def H(*columns):
    n = len(columns[0])
    return -sum(c / n * log2(c / n) for c in Counter(zip(*columns, strict=True)).values())


def mi(a, b):
    return H(a) + H(b) - H(a, b)


def cmi(a, b, given):
    return H(a, given) + H(b, given) - H(a, b, given) - H(given)


def su(a, b):
    return 2 * mi(a, b) / (H(a) + H(b)) if H(a) + H(b) else 0


def merit(columns, y):
    pairs = sum(su(a, b) for a, b in combinations(columns, 2))
    return sum(su(column, y) for column in columns) / sqrt(len(columns) + 2 * pairs)


def cluster_ratio(f, S, y):
    def to_cluster(f, S):
        return sum(mi(s, f) / H(s) for s in S if H(s))

    within = sum(to_cluster(s, S[:at]) for at, s in enumerate(S))
    return (sum(mi(s, y) for s in S) + mi(f, y)) / (len(S) + within + to_cluster(f, S))


CRITERIA = {
    "CMIM": lambda f, S, y: min(cmi(f, y, s) for s in S) if S else mi(f, y),
    "JMI": lambda f, S, y: sum(cmi(f, y, s) for s in S) if S else mi(f, y),
    "MRMR": lambda f, S, y: mi(f, y) - (np.mean([mi(f, s) for s in S]) if S else 0),
    "CFS": lambda f, S, y: merit([*S, f], y),
    "FeatureClustering": lambda f, S, y: cluster_ratio(f, S, y) if S else mi(f, y),
}


def greedy(name, X, y, k):
    columns, y, order, scores = X.T.tolist(), y.tolist(), [], []
    while len(order) < k:
        left = [at for at in range(len(columns)) if at not in order]
        left = [at for at in left if len(set(columns[at])) > 1] or left
        values = {at: CRITERIA[name](columns[at], [columns[s] for s in order], y) for at in left}
        order.append(next(at for at in left if values[at] >= max(values.values()) - 1e-12))
        scores.append(values[order[-1]])
    return order, scores


def gini(column, y):
    def part(labels):
        return len(labels) / len(y) * (1 - sum((c / len(labels)) ** 2 for c in Counter(labels).values()))

    return min(part(y[column <= value]) + part(y[column > value]) for value in set(column))


def relieff(X, y, k):
    """In exact fractions, so that ties are ties."""
    X = np.array([[Fraction(value) for value in row] for row in X.tolist()])
    X = X / np.array([span or 1 for span in X.max(axis=0) - X.min(axis=0)])
    prior, score = {c: Fraction(size, len(y)) for c, size in Counter(y).items()}, 0
    for i in range(len(X)):
        gaps = abs(X - X[i])
        for c in prior:
            near = sorted((j for j in range(len(X)) if y[j] == c and j != i), key=lambda j: sum(gaps[j]))[:k]
            weight = -1 if c == y[i] else prior[c] / (1 - prior[y[i]])
            score = score + sum(gaps[j] for j in near) * weight * Fraction(1, max(len(near), 1) * len(X))
    return np.array(score, dtype=float)


def variance_left(column, y):
    def part(values):
        return len(values) / len(y) * values.var() if len(values) else 0

    return min(part(y[column <= value]) + part(y[column > value]) for value in set(column)) / y.var()


def rrelieff(X, y, k):
    """With the paper's three running sums, in exact fractions."""
    table = np.array([[Fraction(value) for value in row] for row in np.column_stack([X, y]).tolist()])
    table = table / np.array([span or 1 for span in table.max(axis=0) - table.min(axis=0)])
    m, n_dc, n_da, n_dc_da = len(table), 0, 0, 0
    for i in range(m):
        gaps = abs(table - table[i])
        near = sorted((j for j in range(m) if j != i), key=lambda j: sum(gaps[j, :-1]))[:k]
        for j in near:
            n_dc += gaps[j, -1] / len(near)
            n_da = n_da + gaps[j, :-1] / len(near)
            n_dc_da = n_dc_da + gaps[j, -1] * gaps[j, :-1] / len(near)
    return np.array(n_dc_da / (n_dc or 1) - (n_da - n_dc_da) / (m - n_dc or 1), dtype=float)


def spec(X, W, criterion, clusters):
    root = np.sqrt(W.sum(axis=1))
    values, vectors = np.linalg.eigh(np.eye(len(X)) - W / np.outer(root, root))
    unit = root[:, None] * X / np.linalg.norm(root[:, None] * X, axis=0)
    alpha = (vectors.T @ unit) ** 2
    if criterion == 3:
        return (2 - values[1:clusters]) @ alpha[1:clusters]
    return values @ alpha / (1 - (root @ unit) ** 2 / (root @ root) if criterion == 2 else 1)


def laplacian(X, k):
    squared = cdist(X, X, "sqeuclidean") + np.diag(np.full(len(X), np.inf))
    near = squared <= np.sort(squared, axis=1)[:, [k - 1]]
    W = np.exp(-squared / squared[near].mean()) * (near | near.T)
    centred = X - np.average(X, axis=0, weights=W.sum(axis=1))
    return np.array(
        [(W * np.subtract.outer(f, f) ** 2).sum() / 2 / (W.sum(axis=1) @ f**2) for f in centred.T]
    )
