"""One method's ranking of a table's columns."""

import logging

import numpy as np
import pandas as pd

from fslib.advice.candidates import COSTLY, sample_rows
from fslib.data import Table
from fslib.errors import blaming
from fslib.study.encoding import encode
from fslib.study.plugins import resolve_methods
from fslib.study.protocol import PRESETS
from fslib.study.selecting import fit_to_size

MAX_COSTLY_ROWS = 20_000
log = logging.getLogger("fslib")


def rank_columns(table: Table, method: str, k: int | None) -> pd.DataFrame:
    """The first k picks with their scores. By default k is the root of the columns, but ten or more."""
    width = len(table.columns)
    if k and k > width:
        log.warning("Asked for %d columns of %d: all are ranked.", k, width)
    k = min(k or max(round(width**0.5), 10), width)
    plugin = resolve_methods([method])[method]
    selector = plugin.build(0) if plugin else PRESETS["corrected"].selector(method, 30, 0)
    rows = np.arange(len(table.y))
    if method in COSTLY and len(rows) > MAX_COSTLY_ROWS:
        rows = sample_rows(table.y, rows, MAX_COSTLY_ROWS, 0)
        log.warning("%s is slow on long tables, so it saw a stratified sample of %d rows.", method, len(rows))
    levels = getattr(selector, "n_bins", 10) if getattr(selector, "nominal", False) else None
    data = encode(table, np.ones(len(table.y), bool), max_levels=levels)
    with blaming(method):
        picks = fit_to_size(selector, data.X[rows], table.y[rows], data.source, k)
    if not picks.ordered and np.isnan(picks.scores).all():
        log.warning("%s does not rank what it keeps, so these are in the file's order.", method)
    names = [table.columns[column] for column in picks.columns]
    return pd.DataFrame({"rank": range(1, len(names) + 1), "feature": names, "score": picks.scores})
