"""The kinds of generated table. The same name and number always give the same table."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fslib.data import load_table

ROWS = 100
COLUMNS = 1_000
REAL = 20  # columns with a signal
GENES = "prostate-ge"
Random = np.random.Generator


class Generated(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    is_associated: np.ndarray  # with the target, given the covariate
    covariate: np.ndarray | None = None
    groups: np.ndarray | None = None
    is_cause: np.ndarray | None = None  # where fewer columns matter, given all the others


def _classes(rng: Random, n_rows: int = ROWS, share: float = 0.5) -> np.ndarray:
    return rng.permutation(np.arange(n_rows) < share * n_rows).astype(int)


def _real(rng: Random, width: int = COLUMNS) -> np.ndarray:
    return rng.permutation(width) < REAL


def _shifted(rng: Random, noise: np.ndarray, y: np.ndarray, shift: float) -> Generated:
    is_real = _real(rng, noise.shape[1])
    return Generated(noise + shift * np.outer(y, is_real), y, is_real)


def no_signal(rng: Random) -> Generated:
    return Generated(rng.normal(size=(ROWS, COLUMNS)), _classes(rng), np.zeros(COLUMNS, bool))


def straight(rng: Random, width: int = COLUMNS) -> Generated:
    return _shifted(rng, rng.normal(size=(ROWS, width)), _classes(rng), 0.8)


def skewed(rng: Random) -> Generated:
    table = straight(rng)
    return table._replace(X=np.exp(2 * table.X))


def spread(rng: Random) -> Generated:
    y = _classes(rng)
    is_real = _real(rng)
    return Generated(rng.normal(size=(ROWS, COLUMNS)) * 2 ** np.outer(y, is_real), y, is_real)


def batch(rng: Random) -> Generated:
    y = _classes(rng)
    in_second = np.where(rng.random(ROWS) < 0.75, y, 1 - y)
    is_moved = rng.random(COLUMNS) < 0.3
    noise = rng.normal(size=(ROWS, COLUMNS)) + np.outer(in_second, is_moved * rng.normal(0, 2, COLUMNS))
    return _shifted(rng, noise, y, 1)._replace(covariate=in_second)


def age(rng: Random) -> Generated:
    years = rng.normal(size=2 * ROWS)
    own = rng.normal(size=2 * ROWS)
    effect = years + years**2
    is_real = _real(rng)
    X = rng.normal(size=(2 * ROWS, COLUMNS)) + np.outer(effect, rng.normal(0, 0.5, COLUMNS))
    return Generated(X + 0.3 * np.outer(own, is_real), effect + own, is_real, years)


def visits(rng: Random) -> Generated:
    n_patients = 40
    patient = np.repeat(np.arange(n_patients), rng.integers(1, 7, n_patients))
    noise = rng.normal(size=(n_patients, COLUMNS))[patient] + rng.normal(size=(len(patient), COLUMNS))
    return _shifted(rng, noise, _classes(rng, n_patients)[patient], 1.8)._replace(groups=patient)


def rare_class(rng: Random) -> Generated:
    return _shifted(rng, rng.normal(size=(ROWS, COLUMNS)), _classes(rng, share=0.08), 1.5)


def mutations(rng: Random) -> Generated:
    y = _classes(rng, 2 * ROWS, 0.1)
    is_real = _real(rng)
    chance = rng.uniform(0.005, 0.1, COLUMNS) + 0.3 * np.outer(y, is_real)
    return Generated(1.0 * (rng.random(chance.shape) < chance), y, is_real)


def blocks(rng: Random) -> Generated:
    n_rows = 4 * ROWS
    block = rng.permutation(COLUMNS // 2) // 5
    X = rng.normal(size=(n_rows, block.max() + 1))[:, block] + rng.normal(size=(n_rows, len(block)))
    causes = np.unique(block, return_index=True)[1][:REAL]
    y = X[:, causes].sum(axis=1) + 3 * rng.normal(size=n_rows)
    return Generated(X, y, block < REAL, is_cause=np.isin(np.arange(len(block)), causes))


@cache
def _gene_matrix(data_dir: Path | None) -> np.ndarray:
    return load_table(GENES, data_dir=data_dir).X


def real_genes(rng: Random, data_dir: Path | None) -> Generated:
    matrix = _gene_matrix(data_dir)
    genes = matrix[:, rng.choice(matrix.shape[1], COLUMNS, replace=False)]
    y = _classes(rng, len(genes))
    is_real = _real(rng)
    # Rows trade values so that each gene keeps its own, ties and all.
    for gene in np.flatnonzero(is_real):
        values = np.sort(genes[:, gene])
        genes[np.argsort(0.8 * y + rng.normal(size=len(y))), gene] = values
    return Generated(genes, y, is_real)


class Design(NamedTuple):
    meaning: str
    make: Callable[..., Generated]
    is_linear: bool = False  # whether a linear test's assumptions hold
    needs_data: bool = False


DESIGNS = {
    "no signal": Design("Noise alone.", no_signal),
    "straight": Design("A real column is 0.8 standard deviations higher in one class.", straight, True),
    "wide": Design("The same, among 5,000 columns.", lambda rng: straight(rng, 5 * COLUMNS), True),
    "skewed": Design("The same on a log scale, so that a few values are huge.", skewed),
    "spread": Design("A real column has the same mean in both classes, and twice the spread in one.", spread),
    "batch": Design("A batch holds three quarters of one class, and moves 30% of the columns.", batch, True),
    "age": Design("200 rows. Age moves a regression target and every column, along a curve.", age),
    "visits": Design("40 patients, each with one class and up to six visits.", visits, True),
    "rare class": Design("Eight rows are in one class, with a shift of 1.5.", rare_class, True),
    "mutations": Design("200 rows, 20 of one class. Each column is 0, or rarely 1.", mutations),
    "blocks": Design(
        "400 rows, and 500 columns in correlated blocks of five. One column in each of 20 blocks is a cause.",
        blocks,
        True,
    ),
    "real genes": Design(
        "Genes of Prostate-GE, with random classes. The values of 20 are reordered to go with them.",
        real_genes,
        needs_data=True,
    ),
}


def generate(name: str, number: int, data_dir: Path | None = None) -> Generated:
    design = DESIGNS[name]
    rng = np.random.default_rng([zlib.crc32(name.encode()), number])
    return design.make(rng, data_dir) if design.needs_data else design.make(rng)
