"""A run over tables of many kinds, with its tasks side by side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fslib.analysis.own_sizes import with_own_sizes
from fslib.analysis.scores import Scores, need, scores_of, tasks_of
from fslib.data.known import in_suite, shaped_auto, split_of
from fslib.errors import InputError
from fslib.study.run import Run
from fslib.study.sizes import OWN
from fslib.task_names import REGRESSION, noun_for

KINDS = "wide", "mixed", "narrow", REGRESSION
WIDE = 500  # columns


def by_task(run: Run) -> list[Scores]:
    """The scores of each task in which some dataset has every method, by the protocol's metric for it."""
    found = []
    refusals = {}
    for task, datasets in run.datasets.groupby(tasks_of(run)):
        try:
            found.append(scores_of(replace(run, datasets=datasets), run.protocol.metric_for(task).name))
        except InputError as refusal:
            refusals[task] = refusal
    if not found:
        raise refusals.popitem()[1]
    left_out = [f"Left out every {noun_for(task)}. {refusal}" for task, refusal in refusals.items()]
    return [replace(scores, notes=[*scores.notes, *left_out]) for scores in found]


def side_by_side(run: Run) -> Scores:
    """One grid, of the methods and models that serve every task. Its table gains a ``kind`` and a ``split``.

    Its ``metric`` is the first task's alone, though each row is in points of its own task's.
    """
    tasks = by_task(run)
    table = pd.concat([scores.table for scores in tasks], ignore_index=True)
    notes = dict.fromkeys(note for scores in tasks for note in scores.notes)
    joined = replace(tasks[0], run=with_own_sizes(run), table=table, notes=list(notes))

    kinds = {key: kind_of(str(key), row) for key, row in joined.datasets.iterrows()}
    splits = {key: split_of(key) for key in kinds}
    table = table.assign(kind=table["dataset"].map(kinds), split=table["dataset"].map(splits))
    methods = set.intersection(*(set(scores.methods) for scores in tasks))
    models = set.intersection(*(set(scores.classifiers) for scores in tasks))
    return replace(joined, table=table).only(method=methods, classifier=models)


def kind_of(key: str, about: pd.Series) -> str:
    if about["task"] == REGRESSION:
        return REGRESSION
    if in_suite(key, "mixed"):
        return "mixed"
    return "wide" if in_suite(key, "wide") or about["n_features"] >= WIDE else "narrow"


def by_kind(scores: Scores) -> dict[str, Scores]:
    """The scores on the tables of each kind: wide, mixed, narrow and regression."""
    return {kind: scores.only(kind=kind) for kind in KINDS if (scores.table["kind"] == kind).any()}


def unseen(scores: Scores) -> Scores:
    """The tables that played no part in the design of ``auto``."""
    keys = [key for key in scores.datasets.index if not shaped_auto(key)]
    need(keys, "auto was developed on all of the run's tables")
    return scores.only(dataset=keys)


def enough_columns(scores: Scores, margin: float) -> pd.Series:
    """For each dataset, the smallest size that loses no more than the margin; infinite if none does."""
    rows = scores.table[scores.table["size"] != OWN]
    curves = rows.groupby(["dataset", "size"])[["n_selected", "difference"]].mean()
    return curves["n_selected"].where(curves["difference"] >= -margin, np.inf).groupby("dataset").min()
