"""How much results change when an experiment is repeated with another seed or engine."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from fslib.analysis.names import label
from fslib.analysis.scores import CELL, Scores, need, scores_of
from fslib.book.guidelines import by_pair, winners
from fslib.study.run import load_run


def by_metric(names: Sequence[str], metric: str) -> list[Scores]:
    """These runs' scores, if every one was stored with that metric."""
    runs = [load_run(name) for name in names]
    records = [record for run in runs for record in run.manifest.datasets.values()]
    need(all(metric in record.metrics for record in records), f"those runs have no {label(metric)}")
    return [scores_of(run, metric) for run in runs]


def winner_changes(runs: Sequence[Scores]) -> pd.Series:
    """For each dataset and classifier, the share of pairs of runs that have no winner in common."""
    need(len(runs) > 1, "it needs runs under two or more seeds")
    first, *others = (scores.run.protocol for scores in runs)
    differ_in_seed_alone = all(set(protocol.differences(first)) == {"seed"} for protocol in others)
    need(differ_in_seed_alone, "the runs differ in more than the seed")
    return _winner_changes(runs)


def _winner_changes(runs: Sequence[Scores]) -> pd.Series:
    tables = [by_pair(scores.without_random()) for scores in runs]
    rows = pd.concat(tables, axis=1, join="inner").index
    methods = [method for method in tables[0] if all(method in table for table in tables)]
    need(len(rows) and len(methods) > 1, "the runs share too few datasets and methods")
    won = [winners(table.loc[rows, methods]) for table in tables]
    share_no_winner = [~(first & second).any(axis=1) for first, second in combinations(won, 2)]
    return pd.concat(share_no_winner, axis=1).mean(axis=1)


def rerun_gap(first: Scores, second: Scores) -> pd.Series:
    """How far the cross-validated scores of two runs lie apart, in points, and how often the winner moves."""
    before = first.table.set_index(CELL)["score"]
    after = second.table.set_index(CELL)["score"]
    shift = 100 * (after - before).dropna()
    need(len(shift), "the runs have no result in common")
    return pd.Series(
        {
            "scores unchanged (%)": 100 * (shift.abs() < 1e-9).mean(),
            "mean shift": shift.mean(),
            "mean distance": shift.abs().mean(),
            "largest distance": shift.abs().max(),
            "winner changes (%)": 100 * _winner_changes([first, second]).mean(),
        }
    )
