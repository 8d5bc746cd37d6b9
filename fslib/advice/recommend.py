"""Choose columns as ``AutoSelector`` does, and measure that whole act of choosing."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from fslib.advice import METHODS, TOLERANCE, chance
from fslib.advice.choice import Chooser, chooser_for
from fslib.advice.dependence import signs_of_dependence
from fslib.advice.discoveries import single_column_tests
from fslib.advice.frames import table_of
from fslib.advice.interval import intervals, n_tested_units
from fslib.advice.keep import names_to_keep, positions_of
from fslib.advice.result import Advice
from fslib.advice.rows import MIN_ROWS, measurable_rows
from fslib.advice.sparse import able_methods, check_takes_sparse, fullest_columns
from fslib.advice.splitting import Splitting, TooFewRows, precedes
from fslib.advice.trial import SLOW_ROWS
from fslib.data import Table
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError
from fslib.evaluation.fold import quietly_on_one_thread
from fslib.evaluation.methods import Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.resolve import Choices
from fslib.evaluation.splits import Split
from fslib.parallel import workers
from fslib.task_names import UNSUPERVISED

NOTHING_SHOWN = (
    "Nothing is shown to predict the target: the score cannot be told from guessing, so the advised "
    "columns may be noise."
)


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
    tolerance: float = TOLERANCE,
    cv: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    keep: Any = (),
    methods: Choices = METHODS,
    max_rows: int = 10_000,
    random_state: int = 0,
    n_jobs: int = -1,
) -> Advice:
    """Choose columns as ``AutoSelector`` does for this model, and say what that does to its score.

    Parameters
    ----------
    X
        A pandas or Polars DataFrame, an array, or a SciPy sparse matrix or array. It may hold categories and
        missing values. A sparse table of over five million cells stays sparse, and a notice says what
        follows.
    y
        Class labels or numbers. Rows are matched by position, and pandas indexes that disagree are refused.
    model
        A built-in model's name, ``module:Name`` or a scikit-learn estimator. Nested folds fit it up to 700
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
        are copies of a row, unless you give ``cv`` or ``time``.
    tolerance
        How far the score may fall under that of all columns: in the metric's units, or a share of the error
        for "rmse" and "mae".
    cv
        A number of folds, a scikit-learn splitter, or pairs of training and test positions. A splitter also
        splits each of its own training sets, for the choice inside it. Pairs are cut down to those rows.
    time
        A number or a date for each row. Training then always precedes testing, and the intervals and
        permutations keep neighbours together.
    sample_weight
        A weight for each row, for selecting, fitting and scoring. Only their proportions matter.
    keep
        Columns that must stay: names, or positions for an array.
    methods
        The orders to try: built-in names, ``module:Name``, classes or instances, and "model" for the model's
        own. Only "auto" and "model" take ``keep`` and ``sample_weight``.
    max_rows
        A longer table is sampled down to this, with a notice.
    random_state
        Seeds the folds, that sample and the permutations.
    n_jobs
        Worker processes; -1 uses every core.
    """
    table, original = table_of(X, y, groups, task, sample_weight, time)
    advice = advise(
        table,
        model if classifier is None else classifier,
        methods,
        max_rows,
        random_state,
        n_jobs,
        metric,
        max_features,
        tolerance=tolerance,
        splitting=Splitting(cv, np.shape(X)[0]),
        keep=names_to_keep(keep, list(original.values())),
    )
    for warning in advice.warnings:
        warnings.warn(warning, stacklevel=2)
    return replace(
        advice,
        columns=[original[name] for name in advice.columns],
        keep=[original[name] for name in advice.keep],
        stability=advice.stability.rename(original),
        chance=advice.chance.rename(original),
        p_values=advice.p_values.rename(original),
        q_values=advice.q_values.rename(original),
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
    *,
    tolerance: float = TOLERANCE,
    splitting: Splitting | None = None,
    keep: Sequence[str] = (),
) -> Advice:
    """``fslib.recommend``, for a table that ``fslib.load_table`` read. Its warnings can then name lines."""
    _check(table, max_features, max_rows, seed, n_jobs)
    if classifier is None:
        raise InputError("A score needs one model. Name it, or leave it out for the linear one.")
    chooser = chooser_for(
        table,
        classifier,
        metric=metric,
        tolerance=tolerance,
        methods=methods,
        splitting=splitting,
        seed=seed,
        keep=positions_of(table, keep),
        max_features=max_features,
    )
    table, chooser, cautions, notices = _manageable(table, chooser, max_rows, seed)
    outer = chooser.splitting.of(table, seed)
    # Splits that follow the rows' order make that the time, for the intervals and the permutations.
    row_order = np.arange(len(table.y))
    is_series = table.time is None and all(precedes(row_order, split) for split in outer)
    ordered = replace(table, time=row_order) if is_series else table
    cautions = signs_of_dependence(fullest_columns(ordered)) + cautions

    layout = "{l_bar}{bar}| {elapsed} gone"
    n_steps = 1 + len(outer) + chance.SELECTIONS
    with (
        tqdm(
            desc="Trying subsets", total=n_steps, disable=not progress, bar_format=layout, mininterval=1
        ) as bar,
        workers(n_jobs, remedy="Try again with fewer jobs, or fewer rows.", share_arrays=True) as pool,
    ):
        # Choosing again inside each outer fold gives a score that the choice has not seen.
        jobs: list[Any] = [partial(chooser.choose, table)]
        jobs += [partial(_choose_and_test, chooser, table, split) for split in outer]
        final, *tests = pool.in_order(jobs, bar)
        permuted = chance.permuted_tables(ordered, seed)
        blind = pool.in_order(
            [partial(chooser.ranking, other, final.method, final.size) for other in permuted], bar
        )

    tested = [(split, test) for split, test in zip(outer, tests, strict=True) if test]
    if not tested:
        raise InputError(
            "The splits leave too few rows to choose again inside their training sets, which an honest score "
            "needs. Give more rows, groups or splits."
        )
    if len(tested) < len(outer):
        notices.append(f"{len(outer) - len(tested)} of {len(outer)} splits had too few rows to choose on.")
    if final.failures:
        notices.append(
            f"{chooser.models[0].label} could not be fitted on some subsets, so they and the smaller ones "
            f"were passed over. First: {final.failures[0]}"
        )
    chosen = [test.chosen for _, test in tested]
    everything = [test.everything for _, test in tested]
    measure = chooser.rule.metric
    splits = [split for split, _ in tested]
    if n_tested_units(ordered, splits) == 1:
        cautions.append(
            "Only one group or period was tested, so the intervals leave out how much they differ."
        )
    ends, difference_interval = intervals(ordered, splits, chosen, everything, measure, seed)
    if min(measure.sign * end for end in ends) <= measure.sign * measure.score(best_guess(table)):
        cautions.insert(0, NOTHING_SHOWN)
    alone, untested = single_column_tests(ordered, set(final.ranking).union(*final.picks))
    return Advice(
        method=final.method,
        columns=[table.columns[column] for column in final.ranking],
        score=measure.over(chosen),
        interval=ends,
        baseline=measure.over(everything),
        curves=final.curve,
        stability=_shares(final.picks, table),
        notices=[*cautions, *notices, *untested],
        task=table.task,
        metric=measure.name,
        chance=_shares([list(ranking) for ranking in blind], table),
        p_values=alone["p"].rename(None),
        q_values=alone["q"].rename(None),
        warnings=cautions,
        difference=measure.over(chosen) - measure.over(everything),
        difference_interval=difference_interval,
        tolerance=chooser.rule.tolerance,
        keep=[table.columns[column] for column in chooser.keep],
    )


class _Test(NamedTuple):
    chosen: Prediction
    everything: Prediction


def _choose_and_test(chooser: Chooser, table: Table, split: Split) -> _Test | None:
    """None if the training rows are too few to be split again."""
    try:
        choice = chooser.choose(table.only_rows(split.train))
    except TooFewRows:
        return None
    [model] = chooser.models
    trial = chooser.trial(table, split)
    with quietly_on_one_thread():
        return _Test(trial.answer(model, choice.ranking), trial.answer(model, trial.everything))


def best_guess(table: Table) -> Prediction:
    """The answers of a model that sees no column."""
    y = table.y
    if not table.classes:
        mean = np.average(y, weights=table.weights)
        return Prediction(y, np.full(len(y), mean), np.empty(0), weights=table.weights)
    totals = np.bincount(y, table.weights)
    chances = np.tile(totals / totals.sum(), (len(y), 1))
    return Prediction(
        y, np.full(len(y), totals.argmax()), np.bincount(y), chances, True, weights=table.weights
    )


def _shares(picks: list[list[int]], table: Table) -> pd.Series:
    counts = np.bincount(np.concatenate(picks), minlength=len(table.columns))
    return pd.Series(counts / len(picks), table.columns)


def _check(table: Table, max_features: Any, max_rows: Any, seed: Any, n_jobs: int) -> None:
    if table.task == UNSUPERVISED:
        raise InputError(
            "Advice needs a target to score against. Without labels, use `fslib select --task unsupervised`, "
            "or AutoSelector(k, task='unsupervised')."
        )
    if not (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        raise InputError(f"random_state must be a whole number from 0 to 2**32 - 1; got {seed!r}.")
    if not (isinstance(max_rows, Real) and float(max_rows) >= MIN_ROWS):
        raise InputError(f"max_rows must be {MIN_ROWS} or more; got {max_rows!r}.")
    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0. Give 1 or more, or -1 for one a core.")
    if max_features is not None and not (isinstance(max_features, Integral) and int(max_features) > 0):
        raise InputError(f"max_features must be a whole number from 1 up; got {max_features!r}.")
    size = np.abs(table.y).max()
    if not table.classes and size > 1e30:  # a choice clips it, but the score must not
        raise InputError(f"The target reaches {size:.3g}, where models cannot work with it. Rescale it.")


def _manageable(
    table: Table, chooser: Chooser, max_rows: int, seed: int
) -> tuple[Table, Chooser, list[str], list[str]]:
    """The rows and the methods that can be tried fairly and in reasonable time, with warnings and notices."""
    rows = measurable_rows(table, chooser.splitting, max_rows, seed)
    checked = fullest_columns(table)
    cautions = [*table.warnings, *suspicious_columns(checked), *rows.warnings]
    about_cells = [notice for notice in (*table.notices, *outlier_notices(checked)) if notice not in cautions]
    notices = [*rows.notices, *about_cells]

    orders = chooser.orders
    if table.is_sparse:
        check_takes_sparse(chooser.models, table.task)
        orders, differences = able_methods(table, orders)
        notices += differences
    methods = [order for order in orders.values() if isinstance(order, Method)]
    notices += [caveat for method in methods for caveat in method.caveats(len(rows.table.classes))]
    too_wide = [method for method in methods if len(table.columns) > method.max_columns]
    if len(too_wide) < len(orders):
        orders = {name: order for name, order in orders.items() if order not in too_wide}
        notices += [
            f"{method.label} was not tried: it is slow on more than {method.max_columns:,} columns."
            for method in too_wide
        ]
    slow = [method.name for method in methods if method.slow_in_rows and method.name in orders]
    if slow and len(rows.table.y) > SLOW_ROWS:
        notices.append(f"{', '.join(slow)} ranked the columns on a sample of about {SLOW_ROWS:,} rows.")
    return rows.table, replace(chooser, orders=orders), cautions, notices
