"""What a plan will compute, and about how long that takes here."""

import logging
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from fslib.evaluation.methods import BASELINE, CHANCE, METHODS, Method
from fslib.models import Model
from fslib.study.experiment import StudyFold, baseline
from fslib.study.plan import Plan
from fslib.study.sizes import ALL
from fslib.study.store import KEYS
from fslib.study.workers import Finished, Job

log = logging.getLogger("fslib")
_OVERHEAD = 0.003  # seconds around each fit, for encoding, scoring and storing

Work = dict[Method | Model, Counter[str]]  # how many fits each lacks on each dataset


def announce(
    plan: Plan,
    models: list[Model],
    picked: pd.DataFrame,
    done: pd.DataFrame,
    perform: Callable[..., Finished],
    n_workers: int,
) -> None:
    """Say it. The time comes from one fold of a typical dataset, scaled by the tables' sizes."""
    if not (work := _lacking(plan, models, picked, done)):
        return
    datasets = dict.fromkeys(key for counts in work.values() for key in counts)
    parts = [
        f"{sum(work[each].total() for each in makers):,} {what} {', '.join(each.name for each in makers)}"
        for kind, what in ((Method, "selections by"), (Model, "fits of"))
        if (makers := [each for each in work if isinstance(each, kind)])
    ]
    log.warning(
        "To run on %d dataset(s), under the protocol %s: %s.",
        len(datasets),
        plan.protocol.name,
        "; ".join(parts),
    )
    probes = [_probe(plan, maker, counts) for maker, counts in work.items()]
    seconds = sum(each for each, _ in perform(probes, "timing a sample", progress=False)) / n_workers
    log.warning("That should take %s.", duration(seconds))


def duration(seconds: float) -> str:
    if seconds < 45:
        return "under a minute"
    number, unit = (seconds / 60, "minute") if seconds < 5400 else (seconds / 3600, "hour")
    return f"about {round(number)} {unit}{'s' * (round(number) > 1)}"


def _lacking(plan: Plan, models: list[Model], picked: pd.DataFrame, done: pd.DataFrame) -> Work:
    selected = set(picked[["dataset", "fold", "method"]].itertuples(index=False, name=None))
    fitted = set(done[KEYS["results"]].itertuples(index=False, name=None))
    makers: list[Method | Model] = [*plan.methods.values(), *models]
    work: Work = {maker: Counter() for maker in makers}
    for key, number, record in plan.places():
        subsets = [(BASELINE, ALL)]
        for name, method in plan.methods.items():
            if sizes := plan.sizes(method, record):
                work[method][key] += (key, number, name) not in selected
                subsets += [(name, size) for size in sizes]
        for model in (each for each in models if record.task in each.build):
            work[model][key] += sum((key, model.name, number, *each) not in fitted for each in subsets)
    return {maker: +counts for maker, counts in work.items() if counts.total()}


def _probe(plan: Plan, maker: Method | Model, counts: Counter[str]) -> Job:
    """A job that gives the seconds of all of these fits. Half of their cost is in smaller tables than its."""
    keys = sorted(counts, key=plan.cost)
    costs = np.cumsum([counts[key] * plan.cost(key) for key in keys])
    typical = keys[np.searchsorted(costs, costs[-1] / 2)]
    repeats = costs[-1] / plan.cost(typical)
    return Job(lambda: partial(_seconds, plan.folds_of(typical)[0], maker, repeats), 1)


def _seconds(fold: StudyFold, maker: Method | Model, repeats: float) -> float:
    if isinstance(maker, Method):  # sizes that came from one fit have its time
        return repeats * (
            np.nansum(list({row["select_seconds"] for row in fold.selections([maker])})) + _OVERHEAD
        )
    rows = fold.results(maker, fold.selections([METHODS[CHANCE]])[::2] or [baseline(fold.table.key, 0)])
    return repeats * (
        np.mean([row.get("fit_seconds", 0) + row.get("predict_seconds", 0) for row in rows]) + _OVERHEAD
    )
