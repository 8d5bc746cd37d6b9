"""``FDRSelector``'s test on a table that fslib has read, for ``select --fdr`` and for the report."""

import logging
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from fslib.advice.dependence import signs_of_dependence, with_copies_together
from fslib.advice.keep import positions_of
from fslib.advice.sparse import fullest_positions
from fslib.data import Table
from fslib.data.leak_checks import suspicious_columns
from fslib.evaluation.resampling import units_of
from fslib.selectors.association.discoveries import Discoveries, benjamini_hochberg, discover
from fslib.selectors.association.independence import CannotTest

log = logging.getLogger("fslib")


def discoveries_in(table: Table, fdr: float | None = None, adjust: Sequence[int] = ()) -> Discoveries:
    """A series has no independent rows. Its trend is a covariate, and its periods must agree."""
    by_period = table.time is not None and table.groups is None
    groups = units_of(table) if by_period else table.groups
    return discover(table.X, table.is_category, table.y, fdr, adjust, groups, table.time, by_period)


def single_column_tests(table: Table, picked: Collection[int]) -> tuple[pd.DataFrame, list[str]]:
    """Each column's q-value, and its p-value by Bonferroni's correction, with notices.

    The test needs dense columns. So of a sparse table it takes the fullest and the picked, and others get 1.
    """
    width = len(table.columns)
    tested = np.union1d(fullest_positions(table), list(picked)).astype(int)
    p_values = np.ones(width)
    notices = []
    try:
        part = table if len(tested) == width else table.only_columns(tested.tolist())
        p_values[tested] = discoveries_in(part).p_values
    except CannotTest as refusal:
        notices.append(f"No column could be tested on its own, so every q-value is 1. {refusal}")
    tests = {"p": np.minimum(width * p_values, 1), "q": benjamini_hochberg(p_values)}
    return pd.DataFrame(tests, table.columns), notices


def discovery_list(table: Table, fdr: float, adjust: Sequence[str]) -> pd.DataFrame:
    """What ``select --fdr`` prints. Whatever bears on it is logged."""
    covariates = positions_of(table, adjust, "covariate")
    tested = table.without([table.columns[at] for at in covariates])
    notices = [*suspicious_columns(tested), *signs_of_dependence(table, "false discoveries are likely")]
    if table.time is None:
        table, n_copies = with_copies_together(table)
        if n_copies:
            notices.append(f"{n_copies:,} row(s) are copies of others. Each counts once with its original.")
    found = discoveries_in(table, fdr, covariates)

    given = ", given the covariates" if covariates else ""
    summary = (
        f"{len(found.order):,} of {len(tested.columns):,} columns are shown to be associated with the "
        f"target{given}, at a false discovery rate of {fdr:g}."
    )
    for notice in *notices, *found.warnings, summary:
        log.warning(notice)
    return pd.DataFrame(
        {
            "rank": range(1, len(found.order) + 1),
            "feature": [table.columns[at] for at in found.order],
            "p_value": found.p_values[found.order],
            "q_value": found.q_values[found.order],
            "cluster": found.clusters[found.order] + 1,
        }
    )
