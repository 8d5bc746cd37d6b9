"""A run's folds, reduced to one score for each dataset, classifier, method and size."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fslib.analysis.names import count, series
from fslib.analysis.own_sizes import with_own_sizes
from fslib.data.known import known
from fslib.errors import InputError, unknown
from fslib.evaluation.methods import BASELINE, CHANCE, METHODS
from fslib.evaluation.metrics import METRICS, Metric, pooled
from fslib.evaluation.tasks import TASKS
from fslib.models import MODELS
from fslib.study.run import Run
from fslib.study.sizes import OWN, ascending
from fslib.study.store import OK
from fslib.task_names import REGRESSION, noun_for

PerDataset = TypeVar("PerDataset", pd.Series, pd.DataFrame)
CELL = ["dataset", "classifier", "method", "size"]
TIMES = ["select_seconds", "fit_seconds", "predict_seconds"]


class Untestable(Exception):
    """This run cannot answer the question. The message says why, as a clause."""


def need(condition: Any, reason: str) -> None:
    """Within ``attempt``, give up with this reason unless the condition holds."""
    if not condition:
        raise Untestable(reason)


def in_order(names: Any, first: Any) -> list[str]:
    present = set(names)
    return [name for name in first if name in present] + sorted(present - set(first))


@dataclass(frozen=True, eq=False)
class Scores:
    """A complete grid of results, on the datasets of one task.

    `The statistics chapter <statistics.html#with-the-dataset-as-the-unit>`__ works with one.

    Attributes
    ----------
    table : DataFrame
        A row for each ``dataset``, ``classifier``, ``method`` and ``size``, with the ``score`` and its
        ``baseline`` on all columns. Their ``difference`` is in points, and positive is always a gain; for an
        error in the target's units it is relative. ``change`` is in percent of the baseline. Times are
        medians over folds, with ``base_`` counterparts, and ``fit_saving`` and ``predict_saving`` in percent.
        An MLP has no times where its ``engine`` is not its baseline's.
    datasets : DataFrame
        Each dataset's name, task, meta-features and design cell.
    methods : list of str
        The methods that it has.
    classifiers : list of str
        The models that it has.
    run : Run
        The results of each fold.
    metric : str
        What the scores are.
    notes : list of str
        What was left out, and why.

    References
    ----------
    Njoku, U. F. (2021). *A Study on the Impact of Feature Selection on Data Analysis*.

    Examples
    --------
    >>> from fslib import Scores, load_scores
    >>> scores = load_scores("clustering")
    >>> isinstance(scores, Scores), scores.only(classifier="nb").by_dataset().shape
    (True, (5, 5))
    """

    run: Run
    metric: str
    table: pd.DataFrame
    notes: list[str]

    @property
    def datasets(self) -> pd.DataFrame:
        frame = self.run.datasets.set_index("dataset")
        frame = frame[frame.index.isin(self.table["dataset"].unique())]
        return frame.assign(
            task=_kind_of_target(frame["n_classes"]),
            family=[known()["family"].get(key, key) for key in frame.index],
            stand_in=[known()["role"].get(key) == "stand-in" for key in frame.index],
        )

    @property
    def methods(self) -> list[str]:
        return in_order(self.table["method"].unique(), METHODS)

    @property
    def classifiers(self) -> list[str]:
        return in_order(self.table["classifier"].unique(), MODELS)

    @property
    def exponents(self) -> list[float]:
        return sorted(self.table["exponent"].dropna().unique())

    @property
    def sizes(self) -> list[str]:
        return sorted(self.table["size"].unique(), key=ascending)

    @property
    def engines(self) -> list[str]:
        """What trained its MLPs."""
        return sorted({*self.table["engine"].dropna(), *self.table["base_engine"].dropna()})

    @property
    def share_kept(self) -> pd.Series:
        """For each row of the table, the share of its dataset's columns."""
        return self.table["n_selected"] / self.table["dataset"].map(self.datasets["n_features"])

    @property
    def scored_task(self) -> str:
        return METRICS[self.metric].task

    @property
    def is_regression(self) -> bool:
        return self.scored_task == REGRESSION

    @property
    def tasks(self) -> list[str]:
        return sorted(self.table["task"].unique())

    def only(self, **allowed: Any) -> "Scores":
        """The rows whose columns hold one of the given values."""
        table = self.table
        for column, values in allowed.items():
            table = table[table[column].isin(values if pd.api.types.is_list_like(values) else [values])]
            need(len(table), f"the run has no results for that {column}")
        return replace(self, table=table)

    def without_random(self) -> "Scores":
        """The methods under study. Random subsets are a yardstick, unless there is nothing else."""
        return self.only(method=[method for method in self.methods if method != CHANCE] or self.methods)

    def without_stand_ins(self) -> "Scores":
        return self.only(dataset=self.datasets.index[~self.datasets["stand_in"]])

    def by_dataset(self, value: str = "difference", pooled: bool = True) -> pd.DataFrame:
        """Datasets by methods, averaged over sizes and classifiers. Pooled, it is also ``by_family``.

        ``value`` is a column of ``table``. So that methods meet at equal sizes, their own sizes count only if
        there is no other. ``only(size="own")`` has those.
        """
        rows = self.table if self.sizes == [OWN] else self.table[self.table["size"] != OWN]
        wide = rows.pivot_table(value, "dataset", "method")
        wide = wide[in_order(wide.columns, METHODS)].dropna()
        return self.by_family(wide) if pooled else wide

    def by_family(self, by_dataset: PerDataset) -> PerDataset:
        """The mean of each family of related datasets, which is the unit of every test but the thesis's own.

        It takes a Series or a DataFrame with a row for each dataset. One without a relative keeps its label.
        """
        family = self.datasets["family"][by_dataset.index]
        has_relative = family.duplicated(keep=False)
        unit = family.where(has_relative, family.index.to_series())
        return by_dataset.groupby(unit.rename("dataset")).mean()


def pooled_confusion(rows: pd.DataFrame) -> np.ndarray:
    return pooled(rows["confusion"].to_list())


def _kind_of_target(n_classes: pd.Series) -> np.ndarray:
    return np.select([n_classes > 2, n_classes == 2], ["multiclass", "binary"], REGRESSION)


def _expected(run: Run, rows: pd.DataFrame, datasets: pd.DataFrame) -> list[int]:
    """How many rows each dataset has for a classifier. A method has every size that applies, or its own."""
    selecting = rows[rows["method"] != BASELINE]
    n_own = selecting["method"][selecting["size"] == OWN].nunique()
    n_sized = selecting["method"][selecting["size"] != OWN].nunique()
    return [
        run.protocol.n_folds(length) * (1 + n_own + n_sized * len(run.protocol.ladder(width)))
        for length, width in zip(datasets["n_instances"], datasets["n_features"], strict=True)
    ]


def _scored(run: Run, rows: pd.DataFrame, metric: Metric) -> pd.Series:
    """A mask of the rows whose fit worked, and has the scores that it should."""
    required = [
        other.name for other in TASKS[metric.task].metrics if other.always_defined and _has(run, rows, other)
    ]
    good = (rows["status"] == OK) & rows[required].notna().all(axis=1)
    if not metric.always_defined:  # a fold may lack it, but not all of them
        good &= rows.groupby(CELL)[metric.name].transform("count") > 0
    return good


def _complete(run: Run, datasets: pd.DataFrame, metric: Metric) -> tuple[pd.DataFrame, list[str]]:
    """The rows of the largest grid in which every method met every classifier on every fold."""
    rows = run.results[run.results["dataset"].isin(datasets["dataset"])].sort_values([*CELL, "fold"])
    notes = []
    good = _scored(run, rows, metric)
    if not good.all():
        notes.append(f"{(~good).sum():,} of {len(rows):,} fits failed or have no score.")
    lost = sorted(set(rows["method"]) - set(rows["method"][good]))
    if lost:
        notes.append(f"Left out for having no result: {', '.join(lost)}.")
    rows = rows[good]

    coverage = rows.groupby("classifier")["method"].nunique()
    partial = list(coverage.index[coverage < rows["method"].nunique()])
    if partial:
        notes.append(f"Left out because not every method was run with them: {', '.join(partial)}.")
        rows = rows[~rows["classifier"].isin(partial)]

    counts = pd.crosstab(rows["dataset"], rows["classifier"]).reindex(datasets["dataset"], fill_value=0)
    done = counts.eq(_expected(run, rows, datasets), axis=0)
    # Losing a classifier that has hardly begun is better than losing most datasets.
    begun = list(done.columns[done.sum() < 0.5 * done.sum().max()])
    if begun:
        notes.append(f"Left out as unfinished on most datasets: {series(begun)}.")
        rows = rows[~rows["classifier"].isin(begun)]

    whole = done.drop(columns=begun).all(axis=1)
    if not whole.all():
        names = datasets["name"][~whole.to_numpy()]
        notes.append(f"Left out of every analysis for missing results: {', '.join(names)}.")
    rows = rows[rows["dataset"].isin(whole.index[whole])]

    if rows["method"].nunique() > 1:  # the baseline is one
        return rows, notes
    if not any(map(run.protocol.ladder, datasets["n_features"])):
        raise InputError(
            "No table of this run has more columns than the protocol's smallest size, so nothing was "
            "selected. Run it again with smaller ones, such as --set sizes=1,2,3."
        )
    raise InputError(" ".join(["No dataset in this run is complete. Finish it with `fslib run`.", *notes]))


def _has(run: Run, rows: pd.DataFrame, metric: Metric) -> bool:
    return all(metric.name in run.manifest.datasets[key].metrics for key in rows["dataset"].unique())


def tasks_of(run: Run) -> pd.Series:
    """For each row of ``run.datasets``."""
    return run.datasets["dataset"].map(lambda key: run.manifest.datasets[key].task)


def _scope(run: Run, name: str | None) -> tuple[Metric, pd.DataFrame, list[str]]:
    """The metric, and the datasets of its task."""
    tasks = tasks_of(run)
    if name is not None and name not in METRICS:
        raise unknown("metric", name, METRICS)
    wanted = METRICS[name or run.protocol.metric].task
    present = in_order(tasks, TASKS)
    task = wanted if wanted in present or not present else present[0]
    metric = TASKS[task].metric(name) if name else run.protocol.metric_for(task)
    datasets = run.datasets[tasks == task]
    if not _has(run, datasets, metric):
        raise InputError(
            f"This run was stored without {metric.name}. Use another metric, or run it into a new folder."
        )
    notes = [
        f"Left out {count(number, f'{noun_for(other)} dataset')}; the metric "
        f"{run.protocol.metric_for(other).name} analyses that task."
        for other, number in tasks[tasks != task].value_counts().items()
    ]
    return metric, datasets, notes


def scores_of(run: Run, metric: str | None = None) -> Scores:
    """The scores by the protocol's metric, or another. In a run of several tasks, the metric picks one."""
    run = with_own_sizes(run)
    measure, datasets, others = _scope(run, metric)
    rows, notes = _complete(run, datasets, measure)
    table = _with_baselines(_by_cell(rows, measure))
    change = 100 * measure.sign * (table["score"] / table["baseline"].where(table["baseline"] > 0) - 1)
    in_points = 100 * measure.sign * (table["score"] - table["baseline"])
    table = table.assign(
        task=_kind_of_target(table["dataset"].map(run.datasets.set_index("dataset")["n_classes"])),
        difference=change if measure.in_target_units else in_points,
        change=change,
        fit_saving=100 * (1 - table["fit_seconds"] / table["base_fit_seconds"]),
        predict_saving=100 * (1 - table["predict_seconds"] / table["base_predict_seconds"]),
    )
    return Scores(run, measure.name, table.reset_index(drop=True), [*run.left_out, *others, *notes])


def _by_cell(rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """One row for all the folds of a cell. The rows come sorted by cell."""
    cells = rows.groupby(CELL)
    summaries = {"exponent": "first", "n_selected": "mean", "roc_auc": "mean", "engine": "first"}
    table = cells.agg(summaries | dict.fromkeys(TIMES, "median"))
    # Splitting arrays is far quicker than a frame for each of many thousand cells.
    ends = cells.size().cumsum().to_numpy()[:-1]
    scores = np.split(rows[metric.name].to_numpy(), ends)
    tallies = np.split(rows[TASKS[metric.task].tally].to_numpy(), ends)
    table["score"] = [
        metric.combine(list(values), list(counts)) for values, counts in zip(scores, tallies, strict=True)
    ]
    return table.reset_index()


def _with_baselines(table: pd.DataFrame) -> pd.DataFrame:
    """Each method's row, with the score and the times of all columns beside it."""
    pair = ["dataset", "classifier"]
    model_times = ["fit_seconds", "predict_seconds"]
    is_baseline = table["method"] == BASELINE
    baselines = table[is_baseline].set_index(pair)[["score", "engine", *model_times]].add_prefix("base_")
    table = table[~is_baseline].join(baselines, on=pair).rename(columns={"base_score": "baseline"})
    on_another_engine = table["engine"].notna() & (table["engine"] != table["base_engine"])
    table.loc[on_another_engine, model_times] = np.nan
    return table
