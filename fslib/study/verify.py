"""Check a stored run by doing part of it again."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from fslib.errors import InputError
from fslib.study.fold import BASELINE, OK, Fold, folds_of, prepared
from fslib.study.manifest import built_ins
from fslib.study.plugins import resolve_classifiers, resolve_methods
from fslib.study.run import Run, made_by
from fslib.study.scoring import balanced_accuracy

_SCORES = ["accuracy", "balanced_accuracy", "roc_auc"]
# Processors round differently, and an MLP's training amplifies that. This much is put down to it.
MLP_DRIFT = 0.1


@dataclass
class Verdict:
    recomputed: int = 0
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    drifts: list[float] = field(default_factory=list)  # of MLP scores from another machine


def _label(row: Any) -> str:
    return f"{row.dataset}, fold {row.fold}, {row.method} at {row.exponent}, {row.classifier}"


def _fits_its_counts(row: Any) -> bool:
    counts = np.asarray(row.confusion).reshape(round(len(row.confusion) ** 0.5), -1)
    from_counts = counts.trace() / counts.sum(), balanced_accuracy(counts)
    return all(
        abs(a - b) < 1e-12 for a, b in zip(from_counts, (row.accuracy, row.balanced_accuracy), strict=True)
    )


def _recompute(fold: Fold, row: Any) -> tuple[dict[str, Any], list[str]]:
    if row.method == BASELINE:
        selection = fold.baseline()
    else:
        selection = next(
            s for s in fold.select(resolve_methods([row.method])) if s["exponent"] == row.exponent
        )
    plugin = resolve_classifiers([row.classifier])[row.classifier]
    return fold.score(row.classifier, plugin, [selection])[0], list(selection["columns"])


def _only_drifted(run: Run, row: Any, fresh: dict[str, Any]) -> bool:
    return (
        row.classifier == "mlp"
        and not run.manifest.made_here()
        and (row.n_selected, sum(row.confusion)) == (fresh["n_selected"], sum(fresh.get("confusion", ())))
        and np.allclose(
            [row.accuracy, row.roc_auc], [fresh["accuracy"], fresh["roc_auc"]], 0, MLP_DRIFT, equal_nan=True
        )
    )


def verify(run: Run, data_dir: str | Path | None = None, sample: int = 40, seed: int = 0) -> Verdict:
    """Check every score against its stored counts, and recompute a sample from the data."""
    rows = run.results[run.results["status"] == OK]
    verdict = Verdict()
    verdict.problems += [
        f"{_label(r)}: the scores do not fit the counts" for r in rows.itertuples() if not _fits_its_counts(r)
    ]
    if objects := [name for name in run.manifest.plugins if ":" not in name]:
        verdict.notices.append(
            f"Not recomputed, since they cannot be imported by name: {', '.join(objects)}."
        )
    today = built_ins(run.protocol, rows["method"].unique(), rows["classifier"].unique())
    if revised := [
        name for name, now in today.items() if not run.manifest.built_ins.get(name, now).same_as(now)
    ]:
        verdict.notices.append(f"Not recomputed, since fslib has changed them: {', '.join(revised)}.")
    rows = rows[~made_by(rows, [*objects, *revised])]
    if rows.empty:
        raise InputError("The run has no finished result to recompute. Finish it with `fslib run`.")
    chosen = rows.sample(min(sample, len(rows)), random_state=seed)
    for key, some_rows in tqdm(chosen.groupby("dataset"), desc="verifying", unit="dataset"):
        _verify_dataset(run, key, some_rows, data_dir, verdict)
    if verdict.drifts:
        verdict.notices.append(
            f"{len(verdict.drifts)} MLP result(s) differ slightly, by at most {max(verdict.drifts):.2g} in "
            "a score. The run was made with other software or hardware, which may round differently."
        )
    return verdict


def _verify_dataset(
    run: Run, key: str, rows: pd.DataFrame, data_dir: str | Path | None, verdict: Verdict
) -> None:
    record = run.manifest.datasets[key]
    table = prepared(run.manifest.source_of(key).load(data_dir), run.protocol)
    same_data = record.same_data(table.fingerprint(), table.columns_fingerprint())
    folds = folds_of(table, run.protocol)
    picks = run.selections[run.selections["dataset"] == key].set_index(["fold", "method", "exponent"])[
        "columns"
    ]
    gaps = []
    for row in rows.itertuples():
        fresh, columns = _recompute(folds[row.fold], row)
        verdict.recomputed += 1
        stored, again = (
            [getattr(row, name) for name in _SCORES],
            [fresh.get(name, np.nan) for name in _SCORES],
        )
        gaps.append(abs(stored[0] - again[0]))
        if not same_data:
            continue
        same_scores = np.allclose(stored, again, rtol=0, atol=1e-6, equal_nan=True)
        same_counts = (list(row.confusion), row.n_selected) == (fresh.get("confusion"), fresh["n_selected"])
        # Rounding can swap near ties, and the first release stored some plug-ins' picks in table order.
        arranged = list if run.manifest.made_here() and row.method not in run.manifest.plugins else sorted
        if arranged(columns) != arranged(picks.get((row.fold, row.method, row.exponent), columns)):
            verdict.problems.append(f"{_label(row)}: other columns were picked")
        elif not (same_scores and same_counts) and _only_drifted(run, row, fresh):
            verdict.drifts.append(np.nanmax(np.abs(np.subtract(stored, again))))
        elif not same_scores:
            verdict.problems.append(
                f"{_label(row)}: stored {np.round(stored, 6)}, recomputed {np.round(again, 6)}"
            )
        elif not same_counts:
            verdict.problems.append(f"{_label(row)}: the counts differ")
    if not same_data:
        verdict.notices.append(
            f"The data of {key} differs from the recorded hash. Over {len(gaps)} result(s), accuracy "
            f"differs by {np.mean(gaps):.4f} on average and {np.max(gaps):.4f} at most."
        )
