"""What ``recommend`` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fslib.advice import TOLERANCE


@dataclass(frozen=True, eq=False)
class Advice:
    """What ``recommend`` found.

    `Your data <your-data.html#score-against-size>`__ shows how to read it.

    Attributes
    ----------
    method : str
        Whose order the columns are in: a method, "model" for the model's own, or "none" to keep them all.
    columns : list
        Its picks from all rows, best first: names for a DataFrame, else positions.
    score : float
        What to expect on new rows. The whole choice was made again inside each outer fold, and
        tested on rows that played no part in it.
    interval : tuple of float
        A 95% interval of the score.
    baseline : float
        The score with every column, on the same folds.
    difference : float
        The score less the baseline.
    difference_interval : tuple of float
        Its 95% interval, from the same rows for both. If it holds zero, the two cannot be told apart.
    curves : DataFrame
        The ``score`` and its standard ``error`` for each ``method`` and ``size``, with the other columns of
        ``AutoSelector.curve_``. The choice was made from these, so their best is too hopeful.
    stability : Series
        For each column, the share of folds in which the advised method and size picked it.
    chance : Series
        For each column, how often they pick it when the labels are permuted.
    q_values : Series
        For each column, the least false discovery rate at which ``FDRSelector`` finds it associated with the
        target. Steadiness is no evidence of that: folds share their rows, so they agree on noise too.
    p_values : Series
        From the same test, multiplied by the number of columns. This is stricter: it bounds the chance of
        even one false discovery.
    warnings : list of str
        What may make the advice wrong: identifiers, target leakage, dependent rows, codes for missing values,
        a doubtful task, or a score no better than guessing.
    notices : list of str
        Those, and what was dropped, sampled or assumed.
    task : str
        "classification" or "regression".
    metric : str
        What the scores are.
    tolerance : float
        How far under all columns the choice was allowed to score.
    keep : list
        The columns that had to stay.

    References
    ----------
    Ambroise, C. and McLachlan, G. J. (2002). Selection bias in gene extraction on the basis of microarray
    gene-expression data. *PNAS* 99, 6562–6566.

    Examples
    --------
    >>> import numpy as np
    >>> from fslib import recommend
    >>> X = np.random.default_rng(0).normal(size=(100, 6))
    >>> advice = recommend(X, X[:, 2] - X[:, 4] / 2, methods="anova", n_jobs=1)
    >>> advice  # doctest: +ELLIPSIS
    Advice(method='anova', columns=[2, 4], ...)
    >>> advice.task, advice.metric, round(advice.score, 2)
    ('regression', 'r2', 1.0)
    """

    method: str
    columns: list[Any]
    score: float
    interval: tuple[float, float]
    baseline: float
    curves: pd.DataFrame = field(repr=False)
    stability: pd.Series = field(repr=False)
    notices: list[str] = field(repr=False)
    task: str = "classification"
    metric: str = "balanced_accuracy"
    chance: pd.Series = field(default_factory=pd.Series, repr=False)
    p_values: pd.Series = field(default_factory=pd.Series, repr=False)
    warnings: list[str] = field(default_factory=list, repr=False)
    difference: float = field(default=np.nan, repr=False)
    difference_interval: tuple[float, float] = field(default=(np.nan, np.nan), repr=False)
    tolerance: float = field(default=TOLERANCE, repr=False)
    keep: list[Any] = field(default_factory=list, repr=False)
    q_values: pd.Series = field(default_factory=pd.Series, repr=False)
