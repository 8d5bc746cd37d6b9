"""Sums over the polynomials of a column's ranks, which are never written out.

The loops use Newton's basis, which costs a subtraction and a product for each degree:

    1,   (u − z0),   (u − z0)(u − z1),   ...

Its *nodes* z are ranks that occur. Plain powers would lose every digit on a column that is nearly all one
value. A small matrix for each column, its *mixing*, turns sums over that basis into sums over orthonormal
polynomials.

Ranks are whole numbers, which single precision holds exactly, and every sum is in double precision. They are
indexed by ``[tile, column, row of the tile]``, so that a tile of the other operands stays in the nearest
cache.
"""

from typing import Any

import numpy as np

from fslib.selectors.core.jit import compiled, fused
from fslib.selectors.core.lanes import aligned_bytes

DEGREE = 4
FACTORS = 10  # vectors that one pass multiplies a column by
IN_ONE_LOOP = 7  # sums that fit in the registers together
_TILE = 256  # rows


def tiles_for(n_vectors: int, n_rows: int, dtype: type = float) -> np.ndarray:
    """Zeros, in tiles of whole cache lines with little to spare."""
    n_tiles = -(-n_rows // _TILE)
    length = -(-n_rows // (8 * n_tiles)) * 8
    return aligned_bytes(n_tiles, n_vectors, length * np.dtype(dtype).itemsize).view(dtype)


@compiled
def write_tiles(vectors: np.ndarray, tiles: np.ndarray, first: int) -> None:
    """Put the vectors in their tiles, from the place ``first`` on."""
    length = tiles.shape[2]
    for at in range(len(vectors)):
        for tile in range(len(tiles)):
            source = vectors[at, tile * length : (tile + 1) * length]
            target = tiles[tile, first + at]
            for row in range(len(source)):
                target[row] = source[row]


def tiled(vectors: np.ndarray) -> np.ndarray:
    tiles = tiles_for(*vectors.shape)
    write_tiles(vectors, tiles, 0)
    return tiles


def nodes_of(ranks: np.ndarray) -> np.ndarray:
    """For each row of centred ranks: the middle one, and then always that where the basis is largest."""
    columns = np.arange(len(ranks))
    nodes = [ranks[columns, np.abs(ranks).argmin(axis=1)]]
    basis = np.ones_like(ranks)
    for _ in range(1, DEGREE):
        basis *= np.abs(ranks - nodes[-1][:, None])
        nodes.append(ranks[columns, basis.argmax(axis=1)])
    return np.column_stack(nodes)


def newton_basis(u: Any, nodes: Any) -> tuple[Any, Any, Any, Any]:
    """Degrees 1 to 4, at a rank or at an array of them."""
    first = u - nodes[0]
    second = first * (u - nodes[1])
    third = second * (u - nodes[2])
    return first, second, third, third * (u - nodes[3])


_newton_basis = fused(newton_basis)


def mixing_of(moments: np.ndarray, degree: int) -> np.ndarray:
    """Gram-Schmidt, from the mean products of the basis. A column of d values has only d − 1 polynomials.

    Row k of a column's mixing has the coefficients of its polynomial of degree k + 1, over the basis.
    """
    mixing = np.zeros_like(moments)
    for power in range(degree + 1):
        along_lower = np.einsum("ckb,cb->ck", mixing[:, :power], moments[:, power])
        variance = moments[:, power, power] - np.einsum("ck,ck->c", along_lower, along_lower)
        mixing[:, power] = -np.einsum("ck,ckb->cb", along_lower, mixing[:, :power])
        mixing[:, power, power] = 1
        mixing[:, power] /= np.sqrt(np.where(variance > 0, variance, np.inf))[:, None]
    return np.ascontiguousarray(mixing[:, 1:])


@fused
def add_moments(
    ranks: np.ndarray, columns: np.ndarray, nodes: np.ndarray, weights: np.ndarray, moments: np.ndarray
) -> None:
    """For each of the columns, the weighted sums of the products of its basis, as a lower triangle."""
    for tile in range(len(ranks)):
        weight = weights[tile, 0]
        total = weight.sum()
        for column in columns:
            cells = ranks[tile, column]
            z = nodes[column]
            # Many names, here and below, since only a scalar stays in a register.
            s10 = s11 = s20 = s21 = s22 = s30 = s31 = s32 = s33 = s40 = s41 = s42 = s43 = s44 = 0.0
            for row in range(len(cells)):
                b1, b2, b3, b4 = _newton_basis(np.float64(cells[row]), z)
                w = weight[row]
                s10 += w * b1
                s11 += w * b1 * b1
                s20 += w * b2
                s21 += w * b2 * b1
                s22 += w * b2 * b2
                s30 += w * b3
                s31 += w * b3 * b1
                s32 += w * b3 * b2
                s33 += w * b3 * b3
                s40 += w * b4
                s41 += w * b4 * b1
                s42 += w * b4 * b2
                s43 += w * b4 * b3
                s44 += w * b4 * b4
            sums = (total, s10, s11, s20, s21, s22, s30, s31, s32, s33, s40, s41, s42, s43, s44)
            for at, part in enumerate(sums):
                moments[column, at] += part


@fused
def _add_first_sums(
    cells: np.ndarray, z: np.ndarray, vector: np.ndarray, factors: np.ndarray, sums: np.ndarray
) -> None:
    """For one tile of one column: the sums of three products, and of the basis from degree 1 on."""
    s0 = s1 = s2 = b1 = b2 = b3 = b4 = 0.0
    for row in range(len(cells)):
        u = np.float64(cells[row])
        weighted = u * vector[row]
        s0 += weighted * factors[0, row]
        s1 += weighted * factors[1, row]
        s2 += weighted * factors[2, row]
        term = vector[row] * (u - z[0])
        b1 += term
        term *= u - z[1]
        b2 += term
        term *= u - z[2]
        b3 += term
        b4 += term * (u - z[3])
    for at, total in enumerate((s0, s1, s2)):
        sums[at] += total
    for power, total in enumerate((b1, b2, b3, b4)):
        sums[FACTORS + power] += total


@fused
def _add_products(cells: np.ndarray, vector: np.ndarray, factors: np.ndarray, sums: np.ndarray) -> None:
    """The sums of IN_ONE_LOOP products."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = 0.0
    for row in range(len(cells)):
        weighted = cells[row] * vector[row]
        s0 += weighted * factors[0, row]
        s1 += weighted * factors[1, row]
        s2 += weighted * factors[2, row]
        s3 += weighted * factors[3, row]
        s4 += weighted * factors[4, row]
        s5 += weighted * factors[5, row]
        s6 += weighted * factors[6, row]
    for at, total in enumerate((s0, s1, s2, s3, s4, s5, s6)):
        sums[at] += total


@fused
def add_products(
    ranks: np.ndarray, columns: np.ndarray, vector: np.ndarray, factors: np.ndarray, sums: np.ndarray
) -> None:
    """For each of the columns: the vector's dot with its ranks times each of the first factors."""
    for tile in range(len(ranks)):
        for column in columns:
            _add_products(ranks[tile, column], vector[tile, 0], factors[tile], sums[column])


@fused
def add_sums(
    ranks: np.ndarray,
    columns: np.ndarray,
    nodes: np.ndarray,
    vector: np.ndarray,
    factors: np.ndarray,
    n_factors: int,
    sums: np.ndarray,
) -> None:
    """For each of the columns: the vector's dot with its ranks times each factor, and then with its basis."""
    for tile in range(len(ranks)):
        for column in columns:
            cells = ranks[tile, column]
            _add_first_sums(cells, nodes[column], vector[tile, 0], factors[tile], sums[column])
            if n_factors > 3:
                _add_products(cells, vector[tile, 0], factors[tile, 3:], sums[column, 3:])


@fused
def write_polynomial(
    ranks: np.ndarray, column: int, nodes: np.ndarray, mixing: np.ndarray, values: np.ndarray
) -> None:
    """One of a column's polynomials, from its row of the mixing. Both ranks and values are in tiles."""
    for tile in range(len(ranks)):
        cells = ranks[tile, column]
        of_tile = values[tile]
        for row in range(len(cells)):
            b1, b2, b3, b4 = _newton_basis(np.float64(cells[row]), nodes)
            of_tile[row] = mixing[0] + mixing[1] * b1 + mixing[2] * b2 + mixing[3] * b3 + mixing[4] * b4


@fused
def mix(sums: np.ndarray, total: float, mixing: np.ndarray, out: np.ndarray) -> None:
    """From what ``add_sums`` found, and the vector's total, to the sums of the standardised terms."""
    for column in range(len(sums)):
        for at in range(FACTORS):
            out[at, column] = sums[column, at] * mixing[column, 0, 1]
        for power in range(DEGREE):
            mixed = total * mixing[column, power, 0]
            for lower in range(power + 1):
                mixed += sums[column, FACTORS + lower] * mixing[column, power, lower + 1]
            out[FACTORS + power, column] = mixed


@fused
def add_squares(ranks: np.ndarray, columns: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """For each of the columns, the sums of its squared ranks under two sets of weights."""
    for tile in range(len(ranks)):
        weight = weights[tile]
        for column in columns:
            cells = ranks[tile, column]
            first = second = 0.0
            for row in range(len(cells)):
                square = np.float64(cells[row]) ** 2
                first += weight[0, row] * square
                second += weight[1, row] * square
            sums[0, column] += first
            sums[1, column] += second
