"""Join the runs, and write their comparison among whatever else the folder holds."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fslib.analysis.benchmark import by_task
from fslib.analysis.leaderboard import boards
from fslib.analysis.scores import scores_of
from fslib.errors import InputError, unknown
from fslib.evaluation.methods import BASELINE
from fslib.ownership import Output
from fslib.pages.leaderboard import page, words
from fslib.study.manifest import Manifest
from fslib.study.recorded import locate, recorded_runs
from fslib.study.run import Run, load_run
from fslib.study.store import Store


def write(
    names: Sequence[str], out: Path, methods: Sequence[str], metric: str | None, alpha: float
) -> tuple[Path, list[str]]:
    """Returns the page, and what a reader of it should know."""
    manifests = {name: Store(locate(name)).manifest() for name in names}
    _check_comparable({name: manifest for name, manifest in manifests.items() if manifest})
    with warnings.catch_warnings(action="ignore"):  # they are among the notes
        run = _only(load_run(*names), methods)
    yours = _yours(names, run)
    tasks = [scores_of(run, metric)] if metric else by_task(run)
    tasks = [scores for scores in tasks if set(yours) & set(scores.methods)] or tasks
    found = [board for scores in tasks for board in boards(scores, alpha)]
    notes = list(dict.fromkeys(note for scores in tasks for note in scores.notes))
    if len(run.manifest.hardware) > 1:
        notes.append(f"The times are from different hardware: {'; '.join(run.manifest.hardware)}.")
    Output(out, "compare").write(page.render(found, yours, notes))
    return out / page.PAGE, [*notes, *dict.fromkeys(filter(None, map(words.caution, found)))]


def _check_comparable(manifests: dict[str, Manifest]) -> None:
    (first, ours), *others = manifests.items()
    for name, theirs in others:
        changes = theirs.protocol.differences(ours.protocol)
        if changes:
            raise InputError(
                f"{first} and {name} cannot be compared: their protocols differ in {', '.join(changes)}. Run "
                "your method again with the other's --protocol."
            )


def _only(run: Run, methods: Sequence[str]) -> Run:
    held = _methods(run.results)
    for name in set(methods) - set(held):
        raise unknown("method in these runs", name, held)
    return replace(run, results=run.results[run.results["method"].isin([*(methods or held), BASELINE])])


def _methods(results: pd.DataFrame) -> list[str]:
    return [name for name in results["method"].unique() if name != BASELINE]


def _yours(names: Sequence[str], run: Run) -> list[str]:
    """The methods that the book's runs lack; or with none of those given, the plug-ins."""
    recorded = [Store(locate(name)).read("results") for name in names if name in recorded_runs()]
    theirs = {method for results in recorded for method in _methods(results)}
    held = _methods(run.results)
    return [name for name in held if (name not in theirs if recorded else name in run.manifest.plugins)]
