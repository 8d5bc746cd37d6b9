"""The tasks. ``fslib.data.target`` reads their targets, and a method or model says which it serves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fslib.data import Table
from fslib.errors import InputError, unknown
from fslib.evaluation import scoring
from fslib.evaluation.metrics import METRICS, Metric, Prediction
from fslib.models.registry import THESIS_MODELS
from fslib.task_names import CLASSIFICATION, REGRESSION, UNSUPERVISED, noun_for


@dataclass(frozen=True)
class Task:
    name: str
    default_metric: str
    default_models: tuple[str, ...]  # of a study
    strata: Callable[[np.ndarray], np.ndarray]  # what folds and samples keep in proportion
    predict: Callable[..., Prediction]
    tally: str  # the column of a run that holds each fold's tally

    @property
    def metrics(self) -> list[Metric]:
        return [metric for metric in METRICS.values() if metric.task == self.name]

    def metric(self, name: str | None) -> Metric:
        if name is not None and name not in METRICS:
            raise unknown("metric", name, METRICS)
        metric = METRICS[name or self.default_metric]
        if metric.task != self.name:
            valid = ", ".join(other.name for other in self.metrics)
            raise InputError(
                f"{name} cannot score a {noun_for(self.name)}. Use one of {valid}, or another --task."
            )
        return metric


_TASKS = [
    Task(
        CLASSIFICATION,
        "balanced_accuracy",
        THESIS_MODELS,
        strata=lambda y: y,
        predict=scoring.classify,
        tally="confusion",
    ),
    Task(
        REGRESSION,
        "r2",
        ("knn", "tree", "linear"),
        strata=lambda y: np.zeros(len(y), np.intp),
        predict=scoring.regress,
        tally="moments",
    ),
    Task(
        UNSUPERVISED,
        "nmi",
        ("kmeans", "ward"),
        strata=lambda y: np.zeros(len(y), np.intp),  # not even the samples may follow the labels
        predict=scoring.cluster,
        tally="confusion",
    ),
]
TASKS = {task.name: task for task in _TASKS}


def task_of(table: Table) -> Task:
    return TASKS[table.task]


def strata_of(table: Table) -> np.ndarray:
    return task_of(table).strata(table.y)
