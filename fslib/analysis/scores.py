"""A run's folds, reduced to one score for each dataset, classifier, method and size."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fslib.analysis.names import series
from fslib.data.known import SAME_ROWS, known
from fslib.errors import InputError
from fslib.study.fold import BASELINE, OK
from fslib.study.protocol import CLASSIFIERS, SELECTORS
from fslib.study.run import Run
from fslib.study.scoring import balanced_accuracy

CELL = ["dataset", "classifier", "method", "exponent"]
TIMES = ["select_seconds", "fit_seconds", "predict_seconds"]


class Untestable(Exception):
    """This run cannot answer the question. The message says why, as a clause."""


def need(condition: Any, reason: str) -> None:
    if not condition:
        raise Untestable(reason)


def in_order(names: Any, first: Any) -> list[str]:
    present = set(names)
    return [name for name in first if name in present] + sorted(present - set(first))


@dataclass(frozen=True, eq=False)
class Scores:
    """A complete grid of results.

    ``table`` has a row for each dataset, classifier, method and exponent, with ``score`` and ``baseline``;
    their ``difference`` in points and relative ``change`` in percent (thesis equation 4.2); median
    times with their ``base_`` counterparts; and ``fit_saving`` and ``predict_saving`` (equation 4.1).
    """

    run: Run
    metric: str
    table: pd.DataFrame
    notes: list[str]  # what was left out

    @property
    def datasets(self) -> pd.DataFrame:
        frame = self.run.datasets.set_index("dataset")
        frame = frame[frame.index.isin(self.table["dataset"])]
        return frame.assign(
            task=np.where(frame["n_classes"] > 2, "multiclass", "binary"),
            family=[known()["family"].get(key, key) for key in frame.index],
            stand_in=[known()["role"].get(key) == "stand-in" for key in frame.index],
        )

    @property
    def methods(self) -> list[str]:
        return in_order(self.table["method"].unique(), SELECTORS)

    @property
    def classifiers(self) -> list[str]:
        return in_order(self.table["classifier"].unique(), CLASSIFIERS)

    @property
    def exponents(self) -> list[float]:
        return sorted(self.table["exponent"].unique())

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
        return self.only(method=[method for method in self.methods if method != "random"] or self.methods)

    def without_stand_ins(self) -> "Scores":
        return self.only(dataset=self.datasets.index[~self.datasets["stand_in"]])

    def by_dataset(self, value: str = "difference", pooled: bool = True) -> pd.DataFrame:
        """Datasets by methods, averaged over sizes and classifiers. Pooled, twin datasets count once."""
        wide = self.table.pivot_table(value, "dataset", "method")[self.methods]
        twins = [key for key, other in SAME_ROWS.items() if pooled and other in wide.index]
        return wide.drop(twins, errors="ignore")


def pooled_confusion(rows: pd.DataFrame) -> np.ndarray:
    counts = np.stack(rows["confusion"].to_list()).sum(axis=0)
    return counts.reshape(round(len(counts) ** 0.5), -1)


def _complete(run: Run) -> tuple[pd.DataFrame, list[str]]:
    """The rows of the largest grid in which every method met every classifier on every fold."""
    rows = run.results.sort_values([*CELL, "fold"])
    good = (rows["status"] == OK) & rows[["accuracy", "balanced_accuracy"]].notna().all(axis=1)
    notes = [f"{(~good).sum():,} of {len(rows):,} fits failed or have no score."] if not good.all() else []
    if lost := sorted(set(rows["method"]) - set(rows["method"][good])):
        notes.append(f"Left out for having no result: {', '.join(lost)}.")
    rows = rows[good]
    coverage = rows.groupby("classifier")["method"].nunique()
    if partial := list(coverage.index[coverage < rows["method"].nunique()]):
        notes.append(f"Left out because not every method was run with them: {', '.join(partial)}.")
        rows = rows[~rows["classifier"].isin(partial)]
    per_fold = (rows["method"].nunique() - 1) * len(run.protocol.exponents) + 1
    counts = pd.crosstab(rows["dataset"], rows["classifier"]).reindex(run.datasets["dataset"], fill_value=0)
    done = counts == per_fold * run.protocol.folds
    # Losing a classifier that has hardly begun is better than losing most datasets.
    if begun := list(done.columns[done.sum() < 0.5 * done.sum().max()]):
        notes.append(f"Left out as unfinished on most datasets: {series(begun)}.")
        rows = rows[~rows["classifier"].isin(begun)]
    whole = done.drop(columns=begun).all(axis=1)
    if not whole.all():
        names = run.datasets["name"][~whole.to_numpy()]
        notes.append(f"Left out of every analysis for missing results: {', '.join(names)}.")
    rows = rows[rows["dataset"].isin(whole.index[whole])]
    if rows["method"].nunique() < 2:
        raise InputError(
            " ".join(["No dataset in this run is complete. Finish it with `fslib run`.", *notes])
        )
    return rows, notes


def scores_of(run: Run, metric: str | None = None) -> Scores:
    """Accuracy is the mean over folds. Balanced accuracy comes from counts pooled over them."""
    metric = metric or run.protocol.metric
    rows, notes = _complete(run)
    means = dict.fromkeys(["n_selected", "accuracy", "roc_auc"], "mean")
    table = rows.groupby(CELL).agg({**means, **dict.fromkeys(TIMES, "median")})
    folds, counts = run.protocol.folds, rows["confusion"].to_list()
    pooled = (np.sum(counts[start : start + folds], axis=0) for start in range(0, len(counts), folds))
    if metric == "balanced_accuracy":
        table[metric] = [balanced_accuracy(each.reshape(round(len(each) ** 0.5), -1)) for each in pooled]
    table = table.rename(columns={metric: "score"}).drop(columns="accuracy", errors="ignore").reset_index()
    base = table[table["method"] == BASELINE].set_index(["dataset", "classifier"])[["score", *TIMES[1:]]]
    table = table[table["method"] != BASELINE].join(base.add_prefix("base_"), on=["dataset", "classifier"])
    table = table.rename(columns={"base_score": "baseline"})
    multiclass = table["dataset"].map(run.datasets.set_index("dataset")["n_classes"]) > 2
    table = table.assign(
        task=np.where(multiclass, "multiclass", "binary"),
        difference=100 * (table["score"] - table["baseline"]),
        change=100 * (table["score"] / table["baseline"].where(table["baseline"] > 0) - 1),
        fit_saving=100 * (1 - table["fit_seconds"] / table["base_fit_seconds"]),
        predict_saving=100 * (1 - table["predict_seconds"] / table["base_predict_seconds"]),
    )
    return Scores(run, metric, table.reset_index(drop=True), [*run.left_out, *notes])
