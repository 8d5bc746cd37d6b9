"""How much a real table's discoveries change with its rows."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from fslib.advice.discoveries import discoveries_in
from fslib.advice.keep import positions_of
from fslib.data import Table
from fslib.evaluation.resampling import units_of
from fslib.evaluation.splits import cross_validation
from fslib.evaluation.tasks import strata_of
from fslib.ownership import Output
from fslib.simulation import RECORDED

FILE = "halves.parquet"
SPLITS = 10


def tested_on_halves(table: Table, adjust: Sequence[str] = ()) -> pd.DataFrame:
    """Each column's ``p``, ``q`` and ``cluster`` from all rows, best first, and its q-value in halves.

    ``half 0`` and ``half 1`` share no row or group, nor do ``half 2`` and ``half 3``, and so on. A bootstrap
    would repeat rows, which the test takes for independent evidence.
    """
    covariates = positions_of(table, adjust, "covariate")
    whole = discoveries_in(table, 1, covariates)
    found = {"p": whole.p_values, "q": whole.q_values, "cluster": whole.clusters}
    for seed in range(SPLITS):
        for at, split in enumerate(cross_validation(strata_of(table), 2, seed, groups=units_of(table))):
            half = discoveries_in(table.only_rows(split.train), None, covariates)
            found[f"half {2 * seed + at}"] = half.q_values.astype(np.float32)
    tests = pd.DataFrame(found, pd.Index(table.columns, name="column")).iloc[whole.order]
    tests.attrs = {"name": table.name, "rows": len(table.y)}
    return tests


def record_halves(table: Table, out: Path) -> None:
    file = BytesIO()
    tested_on_halves(table).to_parquet(file, compression="zstd")
    Output(out, "simulation").write({FILE: file.getvalue()}, keep_others=True)


def recorded_halves() -> pd.DataFrame:
    """``tested_on_halves`` for Prostate-GE, whose values are not in the book."""
    return pd.read_parquet(RECORDED / FILE)
