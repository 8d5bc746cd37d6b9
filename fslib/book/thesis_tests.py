"""The thesis's own tests, as it ran them. They treat results on one dataset as independent."""

from typing import Any

import numpy as np
import pandas as pd
import pingouin
from scipy import stats

from fslib.analysis.scores import Scores, need


def points(scores: Scores) -> pd.DataFrame:
    """The relative change, as a fraction, for each dataset, method and classifier: its mean over sizes."""
    keys = ["task", "dataset", "method", "classifier"]
    return (scores.without_random().table.groupby(keys)["change"].mean() / 100).dropna().reset_index()


def z_of(summary: pd.DataFrame) -> float:
    """From the ``mean``, ``deviation`` and ``count`` of two groups."""
    error = np.sqrt((summary["deviation"] ** 2 / summary["count"]).sum())
    return float((summary["mean"].iloc[0] - summary["mean"].iloc[1]) / error)


def z_test(scores: Scores) -> tuple[pd.DataFrame, float, float]:
    """Binary against multiclass: each task's summary, Z, and the two-sided p."""
    need(not scores.is_regression, "the thesis's test is about classes, and this run is a regression")
    summary = points(scores).groupby("task")["change"].agg(mean="mean", deviation="std", count="size")
    need(len(summary) == 2, "the run has only one task")
    need(summary["count"].min() > 1 and summary["deviation"].max() > 0, "the results do not vary")
    return summary, z_of(summary), float(2 * stats.norm.sf(abs(z_of(summary))))


def _task_points(scores: Scores, task: str) -> pd.DataFrame:
    need(task in scores.tasks, f"the run has no {task} dataset")
    data = points(scores.only(task=task))
    need(
        data[["dataset", "method", "classifier"]].nunique().min() > 1,
        "it needs two or more datasets, methods and classifiers",
    )
    need(data.groupby(["method", "classifier"])["change"].std().max() > 0, "the results do not vary")
    return data


def anova(scores: Scores, task: str) -> pd.DataFrame:
    """Method by classifier: ``df``, ``residual_df``, ``F``, ``p`` and partial ``eta2`` for each effect."""
    table = pingouin.anova(_task_points(scores, task), dv="change", between=["method", "classifier"])
    effects = table.iloc[:3].set_axis(["method", "classifier", "interaction"])
    columns = {"df": effects["DF"].astype(int), "residual_df": int(table["DF"].iloc[3]), "F": effects["F"]}
    return pd.DataFrame({**columns, "p": effects["p_unc"], "eta2": effects["np2"]})


def anova_without_each(scores: Scores, task: str) -> pd.DataFrame:
    """Each effect's F, with a row for each classifier that is left out."""
    need(len(scores.classifiers) > 2, "it needs three or more classifiers")
    others = {name: set(scores.classifiers) - {name} for name in scores.classifiers}
    return pd.DataFrame(
        {name: anova(scores.only(classifier=kept), task)["F"] for name, kept in others.items()}
    ).T


def assumptions(scores: Scores, task: str) -> dict[str, Any]:
    """Shapiro-Wilk's and Levene's p, and the share of the residual variance that the dataset explains."""
    data = _task_points(scores, task)
    cells = data.groupby(["method", "classifier"])["change"]
    residual = data["change"] - cells.transform("mean")
    return {
        "normal_p": stats.shapiro(residual).pvalue,
        # With two values a cell, both are equally far from its median.
        "equal_variance_p": stats.levene(*(cell for _, cell in cells)).pvalue
        if cells.size().min() > 2
        else np.nan,
        "dataset_share": residual.groupby(data["dataset"]).transform("mean").var() / residual.var(),
    }
