"""How much the picks change between folds, and the results between seeds or engines."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fslib.analysis.guidelines import by_pair, winners
from fslib.analysis.scores import CELL, Scores, need
from fslib.study.sizes import power


def nogueira(subsets: Sequence[Collection[str]], n_features: int) -> float:
    """1 - (mean variance of being picked) / (its value for random subsets): 1 is stable, 0 is chance."""
    share = pd.Series([column for subset in subsets for column in subset]).value_counts() / len(subsets)
    size = share.sum() / n_features
    variance = len(subsets) / (len(subsets) - 1) * (share * (1 - share)).sum() / n_features
    return float(1 - variance / (size * (1 - size))) if 0 < size < 1 - 1e-12 else np.nan


def _picks(scores: Scores, size: float | str) -> pd.DataFrame:
    rows, size = scores.run.selections, size if isinstance(size, str) else power(size)
    rows = rows[(rows["size"] == size) & rows["dataset"].isin(scores.datasets.index)]
    picks = rows.pivot(index=["dataset", "fold"], columns="method", values="columns")
    return picks[scores.only(size=size).methods].map(frozenset)


def stability(scores: Scores, exponent: float | str) -> pd.DataFrame:
    """Nogueira's index over folds, at an exponent or a size's name: datasets by methods."""
    width = scores.datasets["n_features"]
    by_dataset = _picks(scores, exponent).groupby("dataset")
    return pd.DataFrame(
        {key: {name: nogueira(list(rows[name]), width[key]) for name in rows} for key, rows in by_dataset}
    ).T


def likeness(scores: Scores, exponent: float | str) -> pd.DataFrame:
    """Methods by methods, the overlap of their picks on the same fold: 0 by chance, 1 if the same."""
    picks = _picks(scores, exponent)
    width = picks.index.get_level_values("dataset").map(scores.datasets["n_features"]).to_numpy()
    alike = pd.DataFrame(1.0, list(picks), list(picks))
    for first, second in combinations(picks, 2):
        a, b = picks[first].map(len), picks[second].map(len)
        shared, chance = picks[first].combine(picks[second], frozenset.intersection).map(len), a * b / width
        alike.loc[first, second] = alike.loc[second, first] = (
            (shared - chance) / (np.minimum(a, b) - chance)
        ).mean()
    return alike


def winner_changes(runs: Sequence[Scores]) -> pd.Series:
    """For each dataset and classifier, the share of pairs of runs that have no winner in common."""
    need(len(runs) > 1, "it needs runs under two or more seeds")
    first = runs[0].run.protocol
    need(
        all(set(each.run.protocol.differences(first)) == {"seed"} for each in runs[1:]),
        "the runs differ in more than the seed",
    )
    return _winner_changes(runs)


def _winner_changes(runs: Sequence[Scores]) -> pd.Series:
    tables = [by_pair(each.without_random()) for each in runs]
    rows = pd.concat(tables, axis=1, join="inner").index
    methods = [method for method in tables[0] if all(method in table for table in tables)]
    need(len(rows) and len(methods) > 1, "the runs share too few datasets and methods")
    won = [winners(table.loc[rows, methods]) for table in tables]
    return pd.concat([~(a & b).any(axis=1) for a, b in combinations(won, 2)], axis=1).mean(axis=1)


def rerun_gap(first: Scores, second: Scores) -> pd.Series:
    """How far the cross-validated scores of two runs lie apart, in points, and how often the winner moves."""
    before, after = (each.table.set_index(CELL)["score"] for each in (first, second))
    gap = 100 * (after - before).dropna()
    need(len(gap), "the runs have no result in common")
    return pd.Series(
        {
            "scores unchanged (%)": 100 * (gap.abs() < 1e-9).mean(),
            "mean shift": gap.mean(),
            "mean distance": gap.abs().mean(),
            "largest distance": gap.abs().max(),
            "winner changes (%)": 100 * _winner_changes([first, second]).mean(),
        }
    )
