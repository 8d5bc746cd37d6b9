"""Choose a method and a size for a table, and measure that whole act of choosing."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import issparse

from fslib.advice.candidates import COSTLY, COSTLY_ROWS, Candidates, Choice, greedy_limit, sample_rows
from fslib.data import Table
from fslib.data.columns import to_table
from fslib.data.sheet import Sheet
from fslib.errors import InputError
from fslib.study.fold import BASELINE, quietly_on_one_thread
from fslib.study.plugins import Choices, build_classifier, resolve_methods
from fslib.study.protocol import THESIS_METHODS
from fslib.study.scoring import balanced_accuracy, confusion_counts
from fslib.study.splits import assign_folds
from fslib.study.workers import following

FOLDS = 5
MIN_ROWS = 15
RFS_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Advice:
    """What ``recommend`` found. Scores are balanced accuracy.

    Attributes
    ----------
    method : str
        The method to use; "none" keeps every column.
    columns : list
        The columns it picks on all rows, best first: names for a DataFrame, else positions.
    score : float
        What to expect on new rows. The whole choice was made again inside each of five folds, and
        tested on rows that played no part in it.
    interval : tuple of float
        A 95% bootstrap interval of the score, over test rows or their groups.
    baseline : float
        The score with every column, on the same folds.
    curves : DataFrame
        The ``score`` and its standard ``error`` for each ``method`` and ``size``. The choice was made
        from these, so their best is too hopeful.
    stability : Series
        For each column, the share of folds in which the advised method and size picked it.
    notices : list of str
        What was dropped, sampled or assumed.
    """

    method: str
    columns: list[Any]
    score: float
    interval: tuple[float, float]
    baseline: float
    curves: pd.DataFrame = field(repr=False)
    stability: pd.Series = field(repr=False)
    notices: list[str] = field(repr=False)


def recommend(
    X: Any,
    y: Any,
    classifier: Any = "lda",
    *,
    groups: Any = None,
    methods: Choices = THESIS_METHODS,
    max_rows: int = 10_000,
    random_state: int = 0,
    n_jobs: int = -1,
) -> Advice:
    """Find the smallest subset that scores within one standard error of the best.

    Parameters
    ----------
    X, y
        A DataFrame or an array, which may hold categories and missing values; and class labels.
    classifier
        "nb", "knn", "lda", "mlp", "tree", ``module:Name`` or a scikit-learn classifier. Nested folds fit it
        about 2,400 times on 64 columns, so give a slow one like "mlp" fewer ``methods`` or ``max_rows``.
    groups
        A label for each row. Rows with the same label are never split between training and test.
    methods
        As in ``run_study``.
    max_rows
        A longer table is sampled down to this, with a notice.
    """
    if issparse(X) or np.ndim(X) != 2:
        raise InputError("X must be a dense table of rows and columns. For a sparse one, call X.toarray().")
    frame = pd.DataFrame(X)
    extras = {"y": y} if groups is None else {"groups": groups, "y": y}
    for name, values in extras.items():
        if np.shape(values) != (len(frame),):
            raise InputError(
                f"{name} needs one value for each of X's {len(frame)} rows; its shape is {np.shape(values)}."
            )
    features, labels = (
        Sheet.from_frame(frame),
        Sheet.from_frame(pd.DataFrame({n: list(v) for n, v in extras.items()})),
    )
    sheet = Sheet([*features.names, *(f"<{name}>" for name in extras)], features.cells + labels.cells)
    table = to_table(sheet, group=None if groups is None else "<groups>")
    advice = advise(table, classifier, methods, max_rows, random_state, n_jobs)
    original = dict(zip(features.names, frame.columns, strict=True))
    return replace(
        advice,
        columns=[original[name] for name in advice.columns],
        stability=advice.stability.rename(original),
    )


def advise(
    table: Table,
    classifier: Any = "lda",
    methods: Choices = THESIS_METHODS,
    max_rows: int = 10_000,
    seed: int = 0,
    n_jobs: int = -1,
) -> Advice:
    """``recommend``, for a Table."""
    model, selectors = build_classifier(classifier, seed), resolve_methods(methods)
    table, notices = _manageable(table, list(selectors), max_rows, seed)
    if len(table.columns) > RFS_COLUMNS and selectors.keys() > {"rfs"}:
        del selectors["rfs"]
        notices.append(f"RFS was not tried: it is slow on more than {RFS_COLUMNS:,} columns.")
    candidates, y = Candidates(table, selectors, model, seed), table.y
    outer = assign_folds(y, FOLDS, seed, groups=table.groups)
    # The choice is made within each outer training set, for the score, and then on all rows.
    scopes = [*(outer != fold for fold in range(FOLDS)), np.ones(len(y), bool)]
    splits = [_splits(table, scope, seed) for scope in scopes]
    with Parallel(n_jobs, **following()) as parallel:
        tried = iter(parallel(delayed(candidates.predict)(*split) for some in splits for split in some))
        trials = [[(y[test], *next(tried)) for _, test in some] for some in splits]
        curves = [_curves(each, len(table.classes)) for each in trials]
        *choices, final = (each.index[_simplest(each)] for each in curves)
        tests = zip(scopes, choices, strict=False)
        tested = parallel(delayed(candidates.predict)(scope, ~scope, choice) for scope, choice in tests)
    chosen, everything = np.empty_like(y), np.empty_like(y)
    for scope, choice, (predicted, _) in zip(scopes, choices, tested, strict=False):
        chosen[~scope], everything[~scope] = predicted[choice], predicted[BASELINE, len(table.columns)]
    with quietly_on_one_thread():
        columns = candidates.select(scopes[-1], final)[final]
    picked = np.concatenate([picks[final] for _, _, picks in trials[-1]]).astype(int)
    return Advice(
        method=final[0],
        columns=[table.columns[column] for column in columns],
        score=balanced_accuracy(confusion_counts(y, chosen, len(table.classes))),
        interval=_interval(table, chosen, seed),
        baseline=balanced_accuracy(confusion_counts(y, everything, len(table.classes))),
        curves=curves[-1].drop_duplicates().reset_index(drop=True),
        stability=pd.Series(
            np.bincount(picked, minlength=len(table.columns)) / len(trials[-1]), table.columns
        ),
        notices=notices,
    )


def _manageable(table: Table, methods: list[str], max_rows: int, seed: int) -> tuple[Table, list[str]]:
    (length, width), notices = table.X.shape, list(table.notices)
    if length < MIN_ROWS or np.sort(np.bincount(table.y))[-2] < 3:
        raise InputError(f"Advice needs at least {MIN_ROWS} rows, and two classes of three rows or more.")
    rows = sample_rows(table.y, np.arange(length), max_rows, seed)
    if len(rows) < length:
        notices.append(f"Used a stratified sample of {len(rows):,} of the {length:,} rows.")
        groups = None if table.groups is None else table.groups[rows]
        table = replace(table, X=table.X[rows], y=table.y[rows], groups=groups)
    if len(rows) > COSTLY_ROWS and (costly := [method for method in methods if method in COSTLY]):
        notices.append(f"{', '.join(costly)} ranked the columns on a sample of about {COSTLY_ROWS:,} rows.")
    if greedy_limit(width) < width:
        notices.append(f"The greedy methods were tried up to {greedy_limit(width)} columns.")
    return table, notices


def _splits(table: Table, scope: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    groups = None if table.groups is None else table.groups[scope]
    n_folds = FOLDS if groups is None else min(FOLDS, len(np.unique(groups)))
    fold = np.full(len(scope), -1)
    fold[scope] = assign_folds(table.y[scope], n_folds, seed + 1, groups=groups)
    return [(scope & (fold != number), fold == number) for number in np.unique(fold[scope])]


def _curves(trials: list[Any], n_classes: int) -> pd.DataFrame:
    """A row for each choice. Its size is the mean number of columns that it really kept."""
    rows = [
        (
            choice,
            choice[0],
            len(picks[choice]),
            balanced_accuracy(confusion_counts(truth, predicted, n_classes)),
        )
        for truth, predictions, picks in trials
        for choice, predicted in predictions.items()
    ]
    folds = pd.DataFrame(rows, columns=["choice", "method", "size", "score"]).groupby("choice", sort=False)
    curves = folds.agg(
        method=("method", "first"), size=("size", "mean"), score=("score", "mean"), error=("score", "sem")
    )
    return curves.round({"size": 0}).astype({"size": int})


def _simplest(curves: pd.DataFrame) -> int:
    curves = curves.reset_index(drop=True)
    best = curves.loc[curves["score"].idxmax()]
    close = curves[curves["score"] >= best["score"] - best["error"] - 1e-12]
    return close.sort_values(["size", "score"], ascending=[True, False], kind="stable").index[0]


def one_standard_error(curves: pd.DataFrame) -> Choice:
    """The smallest size within one standard error of the best score, and the best method there."""
    choice = curves.iloc[_simplest(curves)]
    return choice["method"], int(choice["size"])


def _interval(table: Table, predicted: np.ndarray, seed: int) -> tuple[float, float]:
    y, rng = table.y, np.random.default_rng(seed)
    units = np.arange(len(y)) if table.groups is None else np.unique(table.groups, return_inverse=True)[1]
    scores = []
    for _ in range(1000):
        weights = rng.exponential(size=units.max() + 1)[units]  # unlike resampling, this never loses a class
        scores.append(np.mean(np.bincount(y, weights * (predicted == y)) / np.bincount(y, weights)))
    low, high = np.quantile(scores, [0.025, 0.975])
    return float(low), float(high)
