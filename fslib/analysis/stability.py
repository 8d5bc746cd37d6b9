"""How much the picks change between folds, and between methods."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fslib.analysis.scores import Scores
from fslib.study.sizes import power


def nogueira(subsets: Sequence[Collection[str]], n_features: int) -> float:
    """1 - (mean variance of being picked) / (its value for random subsets): 1 is stable, 0 is chance."""
    share = pd.Series([column for subset in subsets for column in subset]).value_counts() / len(subsets)
    size = share.sum() / n_features
    variance = len(subsets) / (len(subsets) - 1) * (share * (1 - share)).sum() / n_features
    return float(1 - variance / (size * (1 - size))) if 0 < size < 1 - 1e-12 else np.nan


def _picks(scores: Scores, size: float | str) -> pd.DataFrame:
    if not isinstance(size, str):
        size = power(size)
    rows = scores.run.selections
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
        n_first = picks[first].map(len)
        n_second = picks[second].map(len)
        shared = picks[first].combine(picks[second], frozenset.intersection).map(len)
        by_chance = n_first * n_second / width
        overlap = (shared - by_chance) / (np.minimum(n_first, n_second) - by_chance)
        alike.loc[first, second] = alike.loc[second, first] = overlap.mean()
    return alike
