"""Check a stored run by doing part of it again."""

from dataclasses import dataclass, field
from math import isclose, isnan
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from fslib.errors import InputError
from fslib.evaluation.methods import BASELINE, METHODS
from fslib.evaluation.metrics import METRICS
from fslib.evaluation.resolve import resolve_methods, resolve_models
from fslib.evaluation.tasks import TASKS
from fslib.models import MODELS
from fslib.study.experiment import StudyFold, baseline, folds_of, prepared
from fslib.study.manifest import built_ins
from fslib.study.run import Run, made_by
from fslib.study.store import OK


@dataclass
class Verdict:
    recomputed: int = 0
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    drifts: list[float] = field(default_factory=list)  # of scores from another machine


def _label(row: Any) -> str:
    return f"{row.dataset}, fold {row.fold}, {row.method} at {row.size}, {row.classifier}"


def _counts(confusion: Any) -> list[int]:
    return list(confusion) if isinstance(confusion, list | np.ndarray) else []


def _fits_its_counts(row: Any) -> bool:
    for task in TASKS.values():
        tally = _counts(getattr(row, task.tally))
        for metric in task.metrics:
            if tally and metric.from_tallies:
                stored = getattr(row, metric.name)
                again = metric.from_tallies([tally])
                if not (isclose(again, stored, abs_tol=1e-12) or (isnan(again) and isnan(stored))):
                    return False
    return True


def _scores(result: dict[str, Any], metrics: list[str]) -> np.ndarray:
    return np.array([result.get(name, np.nan) for name in metrics])


def _shape(result: dict[str, Any]) -> tuple[int, int]:
    """The columns that were used, and the rows that were tested."""
    return result["n_selected"], sum(_counts(result.get("confusion")))


def _recompute(fold: StudyFold, row: Any) -> tuple[dict[str, Any], list[str]]:
    if row.method == BASELINE:
        selection = baseline(row.dataset, row.fold)
    else:
        found = fold.selections(resolve_methods([row.method]).values())
        selection = next((picks for picks in found if picks["size"] == row.size), found[0])
    [model] = resolve_models([row.classifier]).values()
    return fold.results(model.on(row.engine), [selection])[0], list(selection["columns"] or [])


def _drift(run: Run, stored: dict[str, Any], fresh: dict[str, Any], metrics: list[str]) -> float | None:
    """The largest difference in a score, if another processor's rounding explains it."""
    model = MODELS.get(stored["classifier"])
    if model is None or not model.drift or run.manifest.made_here():
        return None
    if _shape(stored) != _shape(fresh):
        return None
    steady = [name for name in metrics if METRICS[name].steady]
    if not np.allclose(_scores(stored, steady), _scores(fresh, steady), 0, model.drift, equal_nan=True):
        return None
    return float(np.nanmax(np.abs(_scores(stored, metrics) - _scores(fresh, metrics))))


def _absent_plugins(run: Run) -> dict[str, str]:
    """Those that cannot be loaded here, with the reason."""
    absent = {}
    for column, resolve in ("method", resolve_methods), ("classifier", resolve_models):
        for name in (name for name in run.results[column].unique() if ":" in name):
            try:
                resolve([name])
            except InputError as error:
                absent[name] = str(error)
    return absent


def verify(run: Run, data_dir: str | Path | None = None, sample: int = 40, seed: int = 0) -> Verdict:
    """Check each score that follows from the stored counts, and recompute a sample from the data."""
    rows = run.results[run.results["status"] == OK]
    verdict = Verdict()
    verdict.problems += [
        f"{_label(r)}: the scores do not fit the counts" for r in rows.itertuples() if not _fits_its_counts(r)
    ]
    objects = run.manifest.given_as_objects
    if objects:
        verdict.notices.append(
            f"Not recomputed, since they cannot be imported by name: {', '.join(objects)}."
        )
    used = [METHODS.get(name) for name in rows["method"].unique()]
    today = built_ins(run.protocol, filter(None, [*used, *map(MODELS.get, rows["classifier"].unique())]))
    revised = [name for name, now in today.items() if not run.manifest.built_ins.get(name, now).same_as(now)]
    if revised:
        verdict.notices.append(f"Not recomputed, since fslib has changed them: {', '.join(revised)}.")
    absent = _absent_plugins(run)
    verdict.notices += [f"Not recomputed: the results of {name}. {why}" for name, why in absent.items()]
    rows = rows[~made_by(rows, [*objects, *revised, *absent])]
    if rows.empty:
        advice = verdict.notices or ["Finish it with `fslib run`."]
        raise InputError(" ".join(["The run has no finished result to recompute.", *advice]))
    chosen = rows.sample(min(sample, len(rows)), random_state=seed)
    for key, some_rows in tqdm(chosen.groupby("dataset"), desc="verifying", unit="dataset"):
        _verify_dataset(run, key, some_rows, data_dir, verdict)
    if verdict.drifts:
        drifting = " or ".join(model.label for model in MODELS.values() if model.drift)
        verdict.notices.append(
            f"{len(verdict.drifts)} {drifting} result(s) differ slightly, by at most "
            f"{max(verdict.drifts):.2g} in a score. The run was made with other software or hardware, which "
            "may round differently."
        )
    return verdict


def _verify_dataset(
    run: Run, key: str, rows: pd.DataFrame, data_dir: str | Path | None, verdict: Verdict
) -> None:
    record = run.manifest.datasets[key]
    table = prepared(run.manifest.source_of(key).load(data_dir), run.protocol)
    same_data = record.same_data(table.fingerprint(), table.columns_fingerprint())
    folds = folds_of(table, run.protocol)
    picks = run.selections[run.selections["dataset"] == key].set_index(["fold", "method", "size"])["columns"]
    metrics = [name for name in record.metrics if name in METRICS]
    differences = []
    for row in rows.itertuples():
        fresh, columns = _recompute(folds[row.fold], row)
        verdict.recomputed += 1
        stored = _scores(row._asdict(), metrics)
        again = _scores(fresh, metrics)
        differences.append(abs(stored[0] - again[0]))
        if not same_data:
            continue
        # In the target's own units, only a relative difference means anything.
        slack = [0 if METRICS[name].in_target_units else 1e-6 for name in metrics]
        same_scores = np.isclose(stored, again, rtol=1e-6, atol=slack, equal_nan=True).all()
        same_confusion = _counts(row.confusion) == _counts(fresh.get("confusion"))
        same_counts = same_confusion and row.n_selected == fresh["n_selected"]
        drift = None if same_scores and same_counts else _drift(run, row._asdict(), fresh, metrics)
        # Rounding can swap near ties, and format 1 has some plug-ins' picks in table order.
        arranged = list if run.manifest.made_here() and row.method not in run.manifest.plugins else sorted
        if arranged(columns) != arranged(picks.get((row.fold, row.method, row.size), columns)):
            verdict.problems.append(f"{_label(row)}: other columns were picked")
        elif drift is not None:
            verdict.drifts.append(drift)
        elif not same_scores:
            verdict.problems.append(
                f"{_label(row)}: stored {np.round(stored, 6)}, recomputed {np.round(again, 6)}"
            )
        elif not same_counts:
            verdict.problems.append(f"{_label(row)}: the counts differ")
    if not same_data:
        verdict.notices.append(
            f"The data of {key} differs from the recorded hash. Over {len(differences)} result(s), "
            f"{METRICS[metrics[0]].label} differs by {np.mean(differences):.4f} on average and "
            f"{np.max(differences):.4f} at most."
        )
