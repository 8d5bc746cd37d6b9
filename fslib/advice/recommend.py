"""Choose a method and a size for a table, and measure that whole act of choosing."""

import warnings
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from fslib.advice import METHODS, permutation_test
from fslib.advice.candidates import SLOW_ROWS, Candidates
from fslib.advice.dependence import class_sizes, signs_of_dependence, with_copies_together
from fslib.advice.frames import table_of
from fslib.advice.interval import intervals
from fslib.advice.size_rule import decide
from fslib.advice.sparse import able_methods, fullest_columns
from fslib.data import Table
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError, listed, quoted
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import Method
from fslib.evaluation.metrics import Prediction, balanced_size
from fslib.evaluation.resolve import Choices, check_serves, resolve_methods, resolve_model
from fslib.evaluation.splits import Split, cross_validation, sample_rows
from fslib.evaluation.tasks import strata_of, task_of
from fslib.models import Model
from fslib.parallel import workers

FOLDS = 5
MIN_ROWS = 15
MAX_REPEATS = 5
LARGE = 200_000  # cells, from which the choices that are made only for the score use three folds
NOTHING_SHOWN = (
    "Nothing is shown to predict the target: the score cannot be told from guessing, so the advised "
    "columns may be noise."
)


@dataclass(frozen=True, eq=False)
class Advice:
    """What ``recommend`` found, by the one-standard-error rule.

    `Your data <your-data.html#score-against-size>`__ shows how to read it.

    Attributes
    ----------
    method : str
        The method to use; "none" keeps every column.
    columns : list
        The columns that it picks most steadily over the folds, best first: names for a DataFrame, else
        positions.
    score : float
        What to expect on new rows. The whole choice was made again inside each of five folds, and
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
        The ``score`` and its standard ``error`` for each ``method`` and ``size``. The choice was made
        from these, so their best is too hopeful.
    stability : Series
        For each column, the share of folds in which the advised method and size picked it.
    chance : Series
        For each column, how often they pick it when the labels are permuted.
    p_values : Series
        For each column, how often permuted labels make some column tell as much about the target on its own.
        Steadiness is no evidence: folds share their rows, so they agree on noise too.
    warnings : list of str
        What may make the advice wrong: identifiers, target leakage, dependent rows, codes for missing values,
        a doubtful task, or a score no better than guessing.
    notices : list of str
        Those, and what was dropped, sampled or assumed.
    task : str
        "classification" or "regression".
    metric : str
        What the scores are.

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
    chance: pd.Series = field(default_factory=pd.Series, repr=False)
    p_values: pd.Series = field(default_factory=pd.Series, repr=False)
    warnings: list[str] = field(default_factory=list, repr=False)
    difference: float = field(default=np.nan, repr=False)
    difference_interval: tuple[float, float] = field(default=(np.nan, np.nan), repr=False)


def recommend(
    X: Any,
    y: Any,
    model: Any = "linear",
    task: str | None = None,
    metric: str | None = None,
    max_features: int | None = None,
    *,
    classifier: Any = None,
    groups: Any = None,
    methods: Choices = METHODS,
    max_rows: int = 10_000,
    random_state: int = 0,
    n_jobs: int = -1,
) -> Advice:
    """Find about the smallest subset that scores within one standard error of the best.

    Parameters
    ----------
    X
        A pandas or Polars DataFrame, an array, or a SciPy sparse matrix or array. It may hold categories and
        missing values. A sparse table of over five million cells stays sparse, and a notice says what
        follows.
    y
        Class labels or numbers. Rows are matched by position, and pandas indexes that disagree are refused.
    model
        A built-in model's name, ``module:Name`` or a scikit-learn estimator. Nested folds fit it up to 2,000
        times, so give a slow one fewer ``methods`` or ``max_rows``.
    classifier
        Another name for ``model``.
    task
        "classification" or "regression". By default y decides, and a notice says so if it could be either.
    metric
        By default "balanced_accuracy" for classes, and "r2" for numbers. Under balanced accuracy the model
        decides as ``EqualClasses`` does.
    max_features
        Advise no more columns than this.
    groups
        A label for each row. Rows with the same label are never split between training and test. Nor
        are copies of a row.
    methods
        The methods to try: built-in names, ``module:Name``, classes or instances.
    max_rows
        A longer table is sampled down to this, with a notice.
    random_state
        Seeds the folds, that sample and the permutations.
    n_jobs
        Worker processes; -1 uses every core.
    """
    table, original = table_of(X, y, groups, task)
    model = model if classifier is None else classifier
    advice = advise(table, model, methods, max_rows, random_state, n_jobs, metric, max_features)
    for warning in advice.warnings:
        warnings.warn(warning, stacklevel=2)
    return replace(
        advice,
        columns=[original[name] for name in advice.columns],
        stability=advice.stability.rename(original),
        chance=advice.chance.rename(original),
        p_values=advice.p_values.rename(original),
    )


def advise(
    table: Table,
    classifier: Any = "linear",
    methods: Choices | None = None,
    max_rows: int = 10_000,
    seed: int = 0,
    n_jobs: int = -1,
    metric: str | None = None,
    max_features: int | None = None,
    progress: bool = False,
) -> Advice:
    """``fslib.recommend``, for a table that ``fslib.load_table`` read. Its warnings can then name lines."""
    model = resolve_model(classifier, table.task)
    measure = task_of(table).metric(metric)
    _check(table, max_features, max_rows, seed, n_jobs)
    selectors = resolve_methods(METHODS if methods is None else methods)
    table, selectors, cautions, notices = _manageable(table, selectors, model, max_rows, seed)
    weights: Any = "decisions" if measure.equal_classes else "none"
    settings = FoldSettings(seed=seed % 2**31, preparation="robust", class_weights=weights)
    candidates = Candidates(table, selectors, model, settings, max_features or len(table.columns))

    # Choosing again inside each outer fold gives a score that the choice has not seen.
    outer = _splits(table, seed, FOLDS)
    n_inner = FOLDS if table.X.size < LARGE else 3
    inner_splits = [_splits(table, seed + 1, n_inner, within=split.train) for split in outer]
    final_splits = [_splits(table, seed + 1 + 1_000_003 * repeat, FOLDS) for repeat in range(_repeats(table))]
    repeats = [*inner_splits, *final_splits]

    n_jobs_in_all = sum(map(len, repeats)) + len(outer) + permutation_test.SELECTIONS
    layout = "{l_bar}{bar}| {elapsed} gone"
    with (
        tqdm(
            desc="Trying subsets", total=n_jobs_in_all, disable=not progress, bar_format=layout, mininterval=1
        ) as bar,
        workers(n_jobs, remedy="Try again with fewer jobs, or fewer rows.", share_arrays=True) as pool,
    ):
        # All splits go to the workers together, which keeps them all busy.
        done = iter(pool.in_order([partial(candidates.trial, split) for split in chain(*repeats)], bar))
        trials = [list(islice(done, len(splits))) for splits in repeats]
        inner = [decide([repeat], measure) for repeat in trials[: len(outer)]]
        final = decide(trials[len(outer) :], measure)
        tests = [
            partial(candidates.test, split, made.choice, made.columns)
            for split, made in zip(outer, inner, strict=True)
        ]
        tested = pool.in_order(tests, bar)
        permuted = permutation_test.permuted_tables(table, seed)
        blind = pool.in_order([partial(candidates.picks_on, other, final.choice) for other in permuted], bar)

    everything = [trial.answers[candidates.everything] for trial in tested]
    chosen = [
        trial.answers.get(made.choice, trial.answers[candidates.everything])
        for trial, made in zip(tested, inner, strict=True)
    ]
    failures = {choice: why for trial in chain(*trials, tested) for choice, why in trial.failures.items()}
    if failures:
        notices.append(
            f"{model.label} could not be fitted on {len(failures)} of the methods' subsets, so they were "
            f"passed over. First: {next(iter(failures.values()))}"
        )
    ends, difference_interval = intervals(table, outer, chosen, everything, measure, seed)
    if min(measure.sign * end for end in ends) <= measure.sign * measure.score(best_guess(table)):
        cautions.insert(0, NOTHING_SHOWN)
    return Advice(
        method=final.choice[0],
        columns=[table.columns[column] for column in final.columns],
        score=measure.over(chosen),
        interval=ends,
        baseline=measure.over(everything),
        curves=final.curves.drop_duplicates().reset_index(drop=True),
        stability=_shares(final.picks, table),
        notices=[*cautions, *notices],
        task=table.task,
        metric=measure.name,
        chance=_shares(blind, table),
        p_values=pd.Series(permutation_test.p_values(table, seed), table.columns),
        warnings=cautions,
        difference=measure.over(chosen) - measure.over(everything),
        difference_interval=difference_interval,
    )


def best_guess(table: Table) -> Prediction:
    """The answers of a model that sees no column."""
    y = table.y
    if not table.classes:
        return Prediction(y, np.full(len(y), y.mean()), np.empty(0))
    sizes = np.bincount(y)
    return Prediction(y, np.full(len(y), sizes.argmax()), sizes, np.tile(sizes / len(y), (len(y), 1)), True)


def _shares(picks: list[list[int]], table: Table) -> pd.Series:
    counts = np.bincount(np.concatenate(picks), minlength=len(table.columns))
    return pd.Series(counts / len(picks), table.columns)


def _check(table: Table, max_features: Any, max_rows: Any, seed: Any, n_jobs: int) -> None:
    if not (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        raise InputError(f"random_state must be a whole number from 0 to 2**32 - 1; got {seed!r}.")
    if not (isinstance(max_rows, Real) and float(max_rows) >= MIN_ROWS):
        raise InputError(f"max_rows must be {MIN_ROWS} or more; got {max_rows!r}.")
    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0. Give 1 or more, or -1 for one a core.")
    if max_features is not None and not (isinstance(max_features, Integral) and int(max_features) > 0):
        raise InputError(f"max_features must be a whole number from 1 up; got {max_features!r}.")
    if len(table.y) < MIN_ROWS or (table.classes and np.sort(np.bincount(table.y))[-2] < 3):
        classes = ", and two classes of three rows or more" if table.classes else ""
        raise InputError(" ".join([f"Advice needs at least {MIN_ROWS} rows{classes}.", *table.notices]))
    size = np.abs(table.y).max()
    if not table.classes and not 1e-30 < size < 1e30:
        raise InputError(f"The target reaches {size:.3g}, where models cannot work with it. Rescale it.")


def _manageable(
    table: Table, methods: dict[str, Method], model: Model, max_rows: int, seed: int
) -> tuple[Table, dict[str, Method], list[str], list[str]]:
    """The rows and the methods that can be tried fairly and in reasonable time, with warnings and notices."""
    width = len(table.columns)
    checked = fullest_columns(table)
    cautions = [*table.warnings, *suspicious_columns(checked)]
    notices = [notice for notice in (*table.notices, *outlier_notices(checked)) if notice not in cautions]
    table, lone = _without_lone_classes(table)
    cautions += lone
    length = len(table.y)
    if length > max_rows:
        table = table.only_rows(sample_rows(strata_of(table), np.arange(length), max_rows, seed))
        notices.insert(0, f"Used a sample of {len(table.y):,} of the {length:,} rows.")
    table, copies = with_copies_together(table)
    notices += copies
    cautions = signs_of_dependence(fullest_columns(table)) + cautions
    check_serves(methods.values(), table.task)
    if table.is_sparse:
        methods, differences = able_methods(table, methods, model)
        notices += differences
    notices += [caveat for method in methods.values() for caveat in method.caveats(len(table.classes))]
    kept = {name: method for name, method in methods.items() if width <= method.max_columns} or methods
    for method in (method for name, method in methods.items() if name not in kept):
        notices.append(
            f"{method.label} was not tried: it is slow on more than {method.max_columns:,} columns."
        )
    slow = [name for name, method in kept.items() if method.slow_in_rows]
    if slow and len(table.y) > SLOW_ROWS:
        notices.append(f"{', '.join(slow)} ranked the columns on a sample of about {SLOW_ROWS:,} rows.")
    return table, kept, cautions, notices


def _without_lone_classes(table: Table) -> tuple[Table, list[str]]:
    """One mistyped label would otherwise count for as much as a whole class."""
    rest = table.without_lone_classes()
    lone = [
        f"{quoted(name)} ({table.where(int(np.argmax(table.y == code)))})"
        for code, name in enumerate(table.classes)
        if name not in rest.classes
    ]
    warning = (
        f"Classes of one or two rows cannot be both learnt and tested, so the advice leaves them out: "
        f"{listed(lone, shown=str)}. Correct any that is mistyped, and fit the model without the others."
    )
    return rest, [warning] if lone else []


def _repeats(table: Table) -> int:
    """More on a small table, or with a rare class, where one split into folds would decide the answer."""
    size = balanced_size(class_sizes(table)) if table.classes else len(table.y)
    # A wide table's curve is flat over many sizes, so it gets twice as many where that is cheap.
    is_wide = len(table.y) < len(table.columns) and table.X.size < LARGE
    return int(np.clip(1500 // size, 1, MAX_REPEATS * (1 + is_wide)))


def _splits(table: Table, seed: int, n_folds: int, within: np.ndarray | None = None) -> list[Split]:
    if table.groups is not None and within is not None:
        n_folds = min(n_folds, len(np.unique(table.groups[within])))
    splits = cross_validation(strata_of(table), n_folds, seed % 2**32, groups=table.groups, within=within)
    return [split for split in splits if split.test.any()]  # stratifying groups can leave a fold empty
