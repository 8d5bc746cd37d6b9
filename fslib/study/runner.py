"""Work out what a folder lacks, have it computed, and store it as it arrives."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from fslib.damage import set_aside
from fslib.data import Source, Table, expand
from fslib.errors import InputError, WorkError
from fslib.study.fold import BASELINE, OK, Fold, folds_of, prepared
from fslib.study.manifest import Manifest, built_ins, changed_data
from fslib.study.plugins import Choices, Plugin, resolve_classifiers, resolve_methods
from fslib.study.protocol import THESIS_CLASSIFIERS, THESIS_METHODS, Protocol, preset
from fslib.study.run import Run, load_run
from fslib.study.store import KEYS, Store
from fslib.study.workers import Finished, Task, workers

log = logging.getLogger("fslib")


def run_study(
    out: str | Path | None = None,
    *,
    protocol: str | Protocol = "corrected",
    settings: Mapping[str, Any] | None = None,
    datasets: str | Iterable[str | int | Path | Source] = "embedded",
    methods: Choices | None = None,
    classifiers: Choices = THESIS_CLASSIFIERS,
    target: str | None = None,
    reading: Mapping[str, Any] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    data_dir: str | Path | None = None,
    progress: bool = True,
    strict: bool = False,
) -> Run:
    """Run every method and classifier on every dataset, doing only what ``out`` lacks or failed at.

    Parameters
    ----------
    out : path or None
        The run's folder. None keeps nothing on disk.
    protocol, settings
        "corrected", "thesis" or a Protocol; and fields to change, such as ``{"bins": 5}``.
    datasets
        OpenML ids, embedded names, paths or suites.
    methods, classifiers
        Built-in names, ``module:Name``, classes or instances; a dict gives them names. The default
        methods are the thesis's eight, with random subsets unless the protocol is "thesis".
    target, reading
        For files: the class column (the last by default), and ``sep``, ``encoding`` or ``decimal``.
    jobs, scheduler
        Local worker processes (-1 for one a core), or the address of a Dask scheduler.
    data_dir
        A mirror folder to look in before OpenML.
    strict
        Raise a RuntimeError, after storing the run, if a dataset, method or classifier has only failures.
    """
    if jobs == 0:
        raise InputError("jobs cannot be 0. Give the number of workers, or -1 for one a core.")
    if methods is None:
        methods = THESIS_METHODS if protocol == "thesis" else (*THESIS_METHODS, "random")
    plan = (preset(protocol) if isinstance(protocol, str) else protocol).changed(settings or {})
    selectors, models = resolve_methods(methods), resolve_classifiers(classifiers)
    tables = [prepared(source.load(data_dir), plan) for source in _sources(datasets, target, reading)]
    _check_keys(tables)
    folds = [fold for table in tables for fold in folds_of(table, plan)]
    for table in tables:
        for notice in table.notices if progress else ():
            log.warning("%s: %s", table.name, notice)

    with TemporaryDirectory() as scratch:
        store = Store(Path(out or scratch))
        with store.locked(), workers(jobs, scheduler, progress) as perform:
            manifest = store.manifest(set_aside) or Manifest(protocol=plan)
            done, picked = _succeeded(store, "results"), _succeeded(store, "selections")
            for rows in done, picked:
                manifest.account_for(rows)
            plugins = {name: each for name, each in (selectors | models).items() if each}
            manifest.admit(plan, tables, plugins, built_ins(plan, selectors, models))
            _check_unrecorded_headers(manifest, folds, picked)
            store.save_manifest(manifest)
            tasks = _selection_tasks(folds, selectors, picked)
            _keep(store, manifest, "selections", perform(tasks, "selecting"))
            selections = store.read("selections").query("method in @selectors")
            for name, plugin in models.items():
                tasks = _scoring_tasks(folds, name, plugin, selections, done)
                _keep(store, manifest, "results", perform(tasks, name))
                store.compact()
            run = load_run(store.folder)
    asked = {
        "dataset": [table.key for table in tables],
        "method": list(selectors),
        "classifier": list(models),
    }
    _report_failures(run.results, asked, strict)
    return run


def _sources(
    datasets: str | Iterable[Any], target: str | None, reading: Mapping[str, Any] | None
) -> list[Source]:
    given = expand(datasets) if isinstance(datasets, str) else list(datasets)
    named = expand(each for each in given if not isinstance(each, Source))
    ready = [each for each in given if isinstance(each, Source)]
    return [*ready, *(Source(name, target, dict(reading or {})) for name in named)]


def _succeeded(store: Store, kind: str) -> pd.DataFrame:
    rows = store.read(kind, set_aside)
    return rows[rows["status"] == OK]


def _check_unrecorded_headers(manifest: Manifest, folds: list[Fold], picked: pd.DataFrame) -> None:
    """Where no hash of a file's headers was recorded, its stored picks show whether they have moved."""
    for fold in folds:
        key = fold.table.key
        if manifest.datasets[key].is_file and not manifest.datasets[key].columns_sha256:
            stored = picked.query(
                "dataset == @key and fold == @fold.number and method not in @manifest.plugins"
            )
            again = fold.select(dict.fromkeys(stored["method"]))
            picks = {(row["method"], row["exponent"]): set(row["columns"]) for row in again}
            if any(set(row.columns) != picks[row.method, row.exponent] for row in stored.itertuples()):
                raise changed_data(key)
    for table in {fold.table for fold in folds}:
        manifest.datasets[table.key].columns_sha256 = table.columns_fingerprint()


def _report_failures(results: pd.DataFrame, asked: dict[str, list[str]], strict: bool) -> None:
    rows = results[results[list(asked)].isin(asked | {"method": [*asked["method"], BASELINE]}).all(axis=1)]
    good = rows["status"] == OK
    if good.all():
        return
    log.warning(
        "%d of %d fits failed; see `status`. The same command tries them again. First: %s",
        (~good).sum(),
        len(rows),
        rows["status"][~good].iloc[0],
    )
    lost = [name for kind, names in asked.items() for name in names if not good[rows[kind] == name].any()]
    if lost and strict:
        raise WorkError(f"Every fit failed for {', '.join(lost)}." if good.any() else "Every fit failed.")


def _check_keys(tables: list[Table]) -> None:
    keys = [table.key for table in tables]
    if not keys:
        raise InputError("Give at least one dataset.")
    for key in {key for key in keys if keys.count(key) > 1}:
        raise InputError(f"Two datasets are called {key!r}. Rename one of the files.")


def _keep(store: Store, manifest: Manifest, kind: str, finished: Finished) -> None:
    for rows, hardware in finished:
        if hardware not in manifest.hardware:
            manifest.hardware.append(hardware)
            store.save_manifest(manifest)
        store.add(kind, rows)


def _cost(fold: Fold, count: int) -> float:
    rows, columns = fold.table.X.shape
    return count * (rows + 200) * (columns + 100)


def _selection_tasks(
    folds: list[Fold], methods: dict[str, Plugin | None], stored: pd.DataFrame
) -> list[Task]:
    done = set(zip(stored["dataset"], stored["fold"], stored["method"], strict=True))
    tasks = []
    for fold in folds:
        if todo := {
            name: each for name, each in methods.items() if (fold.table.key, fold.number, name) not in done
        }:
            tasks.append(Task(partial(fold.select, todo), _cost(fold, len(todo))))
    return tasks


def _scoring_tasks(
    folds: list[Fold], name: str, plugin: Plugin | None, selections: pd.DataFrame, stored: pd.DataFrame
) -> list[Task]:
    key = KEYS["selections"]
    done = set(stored.loc[stored["classifier"] == name, key].itertuples(index=False, name=None))
    by_fold = selections.groupby(["dataset", "fold"])
    tasks = []
    for fold in folds:
        wanted = [fold.baseline(), *by_fold.get_group((fold.table.key, fold.number)).to_dict("records")]
        if todo := [row for row in wanted if tuple(row[field] for field in key) not in done]:
            tasks.append(Task(partial(fold.score, name, plugin, todo), _cost(fold, len(todo))))
    return tasks
