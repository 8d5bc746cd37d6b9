"""Say what a plan will compute, before it does."""

import logging
from collections import Counter

import pandas as pd

from fslib.evaluation.methods import BASELINE
from fslib.models import Model
from fslib.study.plan import Plan
from fslib.study.sizes import ALL
from fslib.study.store import KEYS

log = logging.getLogger("fslib")


def announce(plan: Plan, models: list[Model], picked: pd.DataFrame, done: pd.DataFrame) -> None:
    """``picked`` and ``done`` are the selections and the results that are stored already."""
    selected = set(picked[["dataset", "fold", "method"]].itertuples(index=False, name=None))
    fitted = set(done[KEYS["results"]].itertuples(index=False, name=None))
    selections = []  # a dataset and a method for each that is lacking
    fits = []  # a dataset and a model
    for key, number, record in plan.places():
        subsets = [(BASELINE, ALL)]
        for name, method in plan.methods.items():
            sizes = plan.sizes(method, record)
            subsets += [(name, size) for size in sizes]
            if sizes and (key, number, name) not in selected:
                selections.append((key, name))
        for model in models:
            if record.task in model.build:
                fits += [
                    (key, model.name)
                    for subset in subsets
                    if (key, model.name, number, *subset) not in fitted
                ]

    parts = []
    for what, lacking in ("selections by", selections), ("fits of", fits):
        counts = Counter(name for _, name in lacking)
        if counts:
            parts.append(f"{counts.total():,} {what} {', '.join(counts)}")
    if parts:
        n_datasets = len({key for key, _ in [*selections, *fits]})
        work = "; ".join(parts)
        log.warning(
            "To run on %d dataset(s), under the protocol %s: %s.", n_datasets, plan.protocol.name, work
        )
