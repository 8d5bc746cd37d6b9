"""Choose a method and a size for a table, and measure that whole act of choosing."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import issparse

from fslib.advice.candidates import SLOW_ROWS, Candidates, Choice, Trial
from fslib.advice.interval import interval
from fslib.data import Table
from fslib.data.columns import to_table
from fslib.data.sheet import Sheet
from fslib.errors import InputError
from fslib.evaluation.choices import Choices, check_serves, resolve_methods, resolve_model
from fslib.evaluation.following import following
from fslib.evaluation.methods import THESIS_METHODS, Method
from fslib.evaluation.metrics import Metric
from fslib.evaluation.recipe import Recipe
from fslib.evaluation.splits import assign_folds, sample_rows
from fslib.evaluation.tasks import strata_of, task_of

FOLDS = 5
MIN_ROWS = 15


@dataclass(frozen=True, eq=False)
class Advice:
    """What ``recommend`` found, by the one-standard-error rule.

    `Your data <your-data.html#score-against-size>`__ shows how to read it.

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
    task, metric : str
        What was predicted, and what the scores are.

    References
    ----------
    Breiman, L., Friedman, J., Olshen, R. and Stone, C. (1984). *Classification and Regression Trees*.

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


def recommend(
    X: Any,
    y: Any,
    model: Any = "linear",
    task: str | None = None,
    metric: str | None = None,
    *,
    classifier: Any = None,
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
        A pandas or Polars DataFrame or an array, which may hold categories and missing values; and class
        labels or numbers.
    model
        A built-in model's name, ``module:Name`` or a scikit-learn estimator. Nested folds fit it about 2,400
        times on 64 columns, so give a slow one fewer ``methods`` or ``max_rows``. ``classifier`` is another
        name for this argument.
    task
        "classification" or "regression". By default y decides, and a notice says so if it could be either.
    metric
        By default "balanced_accuracy" for classes, and "r2" for numbers.
    groups
        A label for each row. Rows with the same label are never split between training and test.
    methods
        As in ``run_study``.
    max_rows
        A longer table is sampled down to this, with a notice.
    """
    if issparse(X) or np.ndim(X) != 2:
        raise InputError("X must be a dense table of rows and columns. For a sparse one, call X.toarray().")
    frame = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)
    extras = {"y": y} if groups is None else {"groups": groups, "y": y}
    for name, values in extras.items():
        if np.shape(values) != (len(frame),):
            raise InputError(
                f"{name} needs one value for each of X's {len(frame)} rows; its shape is {np.shape(values)}."
            )
    features, labels = (
        Sheet.from_frame(frame),
        Sheet.from_frame(pd.DataFrame({n: _column(v) for n, v in extras.items()})),
    )
    sheet = Sheet([*features.names, *(f"<{name}>" for name in extras)], features.cells + labels.cells)
    table = to_table(sheet, group=None if groups is None else "<groups>", task=task)
    advice = advise(
        table, model if classifier is None else classifier, methods, max_rows, random_state, n_jobs, metric
    )
    original = dict(zip(features.names, frame.columns, strict=True))
    return replace(
        advice,
        columns=[original[name] for name in advice.columns],
        stability=advice.stability.rename(original),
    )


def _column(values: Any) -> Any:
    """Without its index. Categories stay so, since they are classes even if they are numbers."""
    return (
        values.array
        if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype) and hasattr(values, "array")
        else list(values)
    )


def advise(
    table: Table,
    classifier: Any = "linear",
    methods: Choices = THESIS_METHODS,
    max_rows: int = 10_000,
    seed: int = 0,
    n_jobs: int = -1,
    metric: str | None = None,
) -> Advice:
    """``recommend``, for a Table."""
    model, measure = resolve_model(classifier, table.task), task_of(table).metric(metric)
    table, selectors, notices = _manageable(table, resolve_methods(methods), max_rows, seed)
    candidates = Candidates(table, selectors, model, Recipe(seed=seed % 2**31))
    outer = assign_folds(strata_of(table), FOLDS, seed, groups=table.groups)
    # The choice is made within each outer training set, for the score, and then on all rows.
    scopes = [*(outer != fold for fold in np.unique(outer)), np.ones(len(outer), bool)]
    splits = [_splits(table, scope, seed) for scope in scopes]
    with Parallel(n_jobs, **following()) as parallel:
        tried = iter(parallel(delayed(candidates.trial)(*split) for some in splits for split in some))
        trials = [[next(tried) for _ in some] for some in splits]
        curves = [_curves(each, measure) for each in trials]
        *choices, final = (each.index[_simplest(each, measure.sign)] for each in curves)
        tests = zip(scopes, choices, strict=False)
        tested = parallel(delayed(candidates.trial)(scope, ~scope, choice) for scope, choice in tests)
    everything = [trial.answers[candidates.everything] for trial in tested]
    chosen = [
        t.answers.get(choice, whole) for t, choice, whole in zip(tested, choices, everything, strict=True)
    ]
    if failures := {c: why for each in [*trials, tested] for t in each for c, why in t.failures.items()}:
        notices.append(
            f"{model.label} could not be fitted on {len(failures)} of the methods' subsets, so they were "
            f"passed over. First: {next(iter(failures.values()))}"
        )
    picked = np.concatenate([trial.picks[final] for trial in trials[-1]])
    return Advice(
        method=final[0],
        columns=[table.columns[column] for column in candidates.columns(final)],
        score=measure.over(chosen),
        interval=interval(table, outer, chosen, measure, seed),
        baseline=measure.over(everything),
        curves=curves[-1].drop_duplicates().reset_index(drop=True),
        stability=pd.Series(
            np.bincount(picked, minlength=len(table.columns)) / len(trials[-1]), table.columns
        ),
        notices=notices,
        task=table.task,
        metric=measure.name,
    )


def _manageable(
    table: Table, methods: dict[str, Method], max_rows: int, seed: int
) -> tuple[Table, dict[str, Method], list[str]]:
    """The rows and the methods that can be tried in reasonable time, with a notice for the rest."""
    (length, width), notices = table.X.shape, list(table.notices)
    if length < MIN_ROWS or (table.classes and np.sort(np.bincount(table.y))[-2] < 3):
        classes = ", and two classes of three rows or more" if table.classes else ""
        raise InputError(" ".join([f"Advice needs at least {MIN_ROWS} rows{classes}.", *notices]))
    if length > max_rows:
        table = table.only_rows(sample_rows(strata_of(table), np.arange(length), max_rows, seed))
        notices.append(f"Used a sample of {len(table.y):,} of the {length:,} rows.")
    check_serves(methods.values(), table.task)
    notices += [caveat for method in methods.values() for caveat in method.caveats(len(table.classes))]
    kept = {name: method for name, method in methods.items() if width <= method.max_columns} or methods
    for method in (method for name, method in methods.items() if name not in kept):
        notices.append(
            f"{method.label} was not tried: it is slow on more than {method.max_columns:,} columns."
        )
    if len(table.y) > SLOW_ROWS and (slow := [name for name, method in kept.items() if method.slow_in_rows]):
        notices.append(f"{', '.join(slow)} ranked the columns on a sample of about {SLOW_ROWS:,} rows.")
    if (limit := min(method.max_picks(width) for method in kept.values())) < width:
        notices.append(f"The greedy methods were tried up to {limit} columns.")
    return table, kept, notices


def _splits(table: Table, scope: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    groups = None if table.groups is None else table.groups[scope]
    n_folds = FOLDS if groups is None else min(FOLDS, len(np.unique(groups)))
    fold = np.full(len(scope), -1)
    fold[scope] = assign_folds(strata_of(table)[scope], n_folds, seed + 1, groups=groups)
    return [(scope & (fold != number), fold == number) for number in np.unique(fold[scope])]


def _curves(trials: list[Trial], metric: Metric) -> pd.DataFrame:
    """A row for each choice that always worked. Its size is the mean number of columns that it kept."""
    failed = {choice for trial in trials for choice in trial.failures}
    rows = {}
    for choice in (each for each in trials[0].answers if each not in failed):
        folds, size = (
            [each.answers[choice] for each in trials],
            np.mean([len(each.picks[choice]) for each in trials]),
        )
        rows[choice] = choice[0], size, metric.over(folds), metric.error(folds)
    curves = pd.DataFrame(
        rows.values(), pd.Index(rows, tupleize_cols=False), ["method", "size", "score", "error"]
    )
    if curves["score"].isna().all():
        raise InputError(
            f"No fold has a {metric.label}: the model lacks the scores that it needs, or the folds are too "
            "small. Use another metric or model."
        )
    return curves.round({"size": 0}).astype({"size": int}).fillna({"error": 0})


def _simplest(curves: pd.DataFrame, sign: int) -> int:
    curves = curves.reset_index(drop=True).assign(score=lambda rows: sign * rows["score"])
    best = curves.loc[curves["score"].idxmax()]
    close = curves[curves["score"] >= best["score"] - best["error"] - 1e-12 * abs(best["score"])]
    return close.sort_values(["size", "score"], ascending=[True, False], kind="stable").index[0]


def one_standard_error(curves: pd.DataFrame, sign: int = 1) -> Choice:
    """The smallest size within one standard error of the best score, and the best method there.

    ``sign`` is -1 where a smaller score is better.
    """
    choice = curves.iloc[_simplest(curves, sign)]
    return choice["method"], int(choice["size"])
