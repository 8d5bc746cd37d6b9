"""From one protocol to another, a field at a time."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores, need, scores_of

STEP_NAMES = {
    "gini_variant": "Gini without its ceiling",
    "spec_variant": "SPEC in the right order",
    "other_variants": "ReliefF, RFS and CFS as published",
    "bins_from": "bins from training rows",
    "leaks": "leaking columns dropped",
    "split": "stratified, grouped folds",
    "selector_input": "selectors see values",
    "classifier_input": "classifiers see values",
    "metric": "balanced accuracy",
}
#: The steps that mend an artefact. The others are choices.
REPAIRS = [STEP_NAMES[field] for field in ("gini_variant", "spec_variant", "bins_from", "leaks", "split")]


def waterfall(path: Sequence[Scores], alpha: float = 0.05) -> pd.DataFrame:
    """The mean relative change by task at each stage, and its paired ``shift`` from the stage before.

    ``points`` is that shift in percentage points.
    Only what all stages share is used. A last stage that also changes the metric is split in two.
    """
    stages = list(path)
    if path[-1].metric != path[-2].metric:
        stages.insert(-1, scores_of(path[-1].run, path[-2].metric))
    shared = {
        column: set.intersection(*(set(stage.table[column]) for stage in stages))
        for column in ("dataset", "classifier", "method")
    }
    need(all(shared.values()), "the runs have no dataset, classifier and method in common")
    means = [
        stage.only(**shared).table.groupby(["task", "dataset"])[["change", "difference"]].mean()
        for stage in stages
    ]

    steps = ["start", *(_what_changed(*pair) for pair in pairwise(stages))]
    shifts = [means[0], *(after - before for before, after in pairwise(means))]
    rows = []
    for step, levels, moved in zip(steps, means, shifts, strict=True):
        for task in levels.index.unique("task"):
            level = levels.loc[task, "change"]
            shift = moved.loc[task, "change"]
            row = {"step": step, "task": task, "level": level.mean()}
            row["level_low"], row["level_high"] = bootstrap_interval(level, alpha)
            row["shift"] = shift.mean()
            row["median shift"] = shift.median()
            row["low"], row["high"] = bootstrap_interval(shift, alpha)
            row["points"] = moved.loc[task, "difference"].mean()
            rows.append(row)
    return pd.DataFrame(rows)


def _what_changed(before: Scores, after: Scores) -> str:
    earlier = before.run.protocol.fields() | {"metric": before.metric}
    later = after.run.protocol.fields() | {"metric": after.metric}
    changed = [STEP_NAMES.get(field, field) for field in later if later[field] != earlier[field]]
    return "; ".join(changed) or "no change"


def method_repairs(path: Sequence[Scores], classifiers: list[str]) -> pd.DataFrame:
    """By method and task: the mean change ``before`` and ``after`` a step that changes only that method."""
    found = {}
    for before, after in pairwise(path):
        changed = list(after.run.protocol.differences(before.run.protocol))
        for method in before.methods:
            if changed == [f"{method}_variant"] and method in after.methods:
                tables = (
                    stage.only(method=method, classifier=classifiers).table for stage in (before, after)
                )
                means = [table.groupby("task")["change"].mean() for table in tables]
                found[method] = pd.concat(means, axis=1, keys=["before", "after"], join="inner")
    need(found, "no step repairs Gini or SPEC")
    return pd.concat(found, names=["method"])
