"""A run's scores as one tidy file, with all that it takes to recompute the book's findings."""

import pandas as pd

from fslib.analysis.benchmark import by_task, kind_of
from fslib.analysis.scores import TIMES, Scores, tasks_of
from fslib.book.display import download
from fslib.data.known import split_of
from fslib.spreadsheet import to_csv

_ABOUT = ["name", "family", "kind", "split", "cell", "n_instances", "n_features", "n_classes"]
_MEASURES = ["size", "n_selected", "score", "baseline", "difference", "change"]
_SECONDS = [*TIMES, "base_fit_seconds", "base_predict_seconds"]


def about_datasets(scores: Scores) -> pd.DataFrame:
    datasets = scores.datasets
    kinds = [kind_of(str(key), row) for key, row in datasets.iterrows()]
    return datasets.assign(kind=kinds, split=datasets.index.map(split_of))[_ABOUT]


def tidy(scores: Scores) -> pd.DataFrame:
    """A row for each dataset, classifier, method and size."""
    rows = scores.table.join(about_datasets(scores), on="dataset", lsuffix="_of_row")
    rows = rows.assign(protocol=scores.run.protocol.name, metric=scores.metric)
    return rows[
        ["protocol", "metric", "dataset", *_ABOUT, "task", "classifier", "method", *_MEASURES, *_SECONDS]
    ]


def each_task(scores: Scores) -> list[Scores]:
    """These scores; or, of a run that has several tasks, each task's by its own metric."""
    return by_task(scores.run) if tasks_of(scores.run).nunique() > 1 else [scores]


def as_csv(scores: Scores) -> str:
    return to_csv(pd.concat(map(tidy, each_task(scores))), digits=10)


def download_scores(name: str, scores: Scores, what: str = "the scores behind this chapter") -> None:
    """Offer a run's scores as NAME.csv, with a row for each dataset, classifier, method and size."""
    download(f"Download {what}, as {name}.csv.", f"{name}.csv", as_csv(scores))
