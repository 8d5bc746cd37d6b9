"""Check a request, have what its folder lacks computed, and store it as it arrives."""

import logging
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import pandas as pd

from fslib.damage import set_aside
from fslib.data import Source, expand
from fslib.errors import InputError, WorkError, quoted, unknown
from fslib.evaluation.methods import Method
from fslib.evaluation.resolve import Choices, check_serves, resolve_methods, resolve_models
from fslib.evaluation.tasks import TASKS
from fslib.models.registry import ENGINES, MODELS, Model
from fslib.parallel import workers
from fslib.study.announce import announce
from fslib.study.experiment import folds_of, prepared
from fslib.study.jobs import Finished, perform
from fslib.study.manifest import DatasetRecord, Manifest, built_ins
from fslib.study.plan import Plan
from fslib.study.protocol import DEFAULT_METHODS, DEFAULT_MODELS, UNSUPERVISED_METHODS, Protocol, preset
from fslib.study.run import Run, asked_for, load_run
from fslib.study.store import KEYS, OK, Store
from fslib.study.table_cache import TableCache
from fslib.task_names import UNSUPERVISED, noun_for

log = logging.getLogger("fslib")
_RESUME = "Finished work is kept: run the same command to go on."


def run_study(
    out: str | Path | None = None,
    *,
    protocol: str | Protocol = "corrected",
    settings: Mapping[str, Any] | None = None,
    datasets: str | Iterable[str | int | Path | Source] = "embedded",
    methods: Choices | None = None,
    models: Choices | None = None,
    classifiers: Choices | None = None,
    task: str | None = None,
    engine: str | None = None,
    target: str | None = None,
    reading: Mapping[str, Any] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    data_dir: str | Path | None = None,
    beside: Sequence[str | Path] = (),
    progress: bool = True,
    forecast: bool = False,
    strict: bool = False,
) -> Run:
    """Run every method and model on every dataset, doing only what ``out`` lacks or failed at.

    Parameters
    ----------
    out : path or None
        The run's folder. None keeps nothing on disk.
    protocol
        "corrected", "thesis", "modern" or a ``Protocol``.
    settings
        Its fields to change, such as ``{"bins": 5}``.
    datasets
        OpenML ids, embedded names, paths or suites.
    methods
        Built-in names, ``module:Name``, classes or instances; a dict gives them names. By default the
        protocol's. One that cannot serve a dataset's task is absent there.
    models
        The models that judge each subset, given in the same ways.
    classifiers
        Another name for ``models``.
    task
        "classification" or "regression"; by default each dataset's target decides. Or "unsupervised", where
        a clusterer judges each subset, and only the metric sees the target's classes.
    engine
        What trains the MLP: "compiled" or "sklearn". By default the one that ``out`` began with, or else
        "compiled".
    target
        For files: the column to predict. By default the last.
    reading
        For files: the options of ``load_table``, such as ``{"sep": ";"}``.
    jobs
        Local worker processes; -1 uses every core.
    scheduler
        The address of a Dask scheduler, to use its workers instead.
    data_dir
        A mirror folder to look in before OpenML.
    beside
        Other runs. What they hold is not computed again, and the result is joined with them.
    progress
        Show a progress bar.
    forecast
        Before the work, say what it is. The progress bar estimates the time left.
    strict
        Raise a RuntimeError, after storing the run, if a dataset, method or model has only failures.
    """
    if jobs == 0:
        raise InputError("jobs cannot be 0. Give the number of workers, or -1 for one a core.")
    if engine not in (None, *ENGINES):
        raise unknown("engine", engine, ENGINES)
    if models is not None and classifiers is not None:
        raise InputError("models and classifiers are two names for one thing. Give only one.")
    rules = (preset(protocol) if isinstance(protocol, str) else protocol).changed(settings or {})
    preset_name = protocol if isinstance(protocol, str) else "corrected"
    if methods is None:
        methods = UNSUPERVISED_METHODS if task == UNSUPERVISED else DEFAULT_METHODS[preset_name]
    selectors = resolve_methods(methods)
    usual_models = None if task == UNSUPERVISED else DEFAULT_MODELS.get(preset_name)
    if models is None:
        models = usual_models if classifiers is None else classifiers
    judges = {} if models is None else resolve_models(models)
    if task == UNSUPERVISED:  # it is the task of every dataset, so these would be absent throughout
        check_serves(selectors.values(), task)
        check_serves(judges.values(), task)
    beside = [beside] if isinstance(beside, str | Path) else beside
    how_to_read = dict(reading or {})
    if task:
        how_to_read["task"] = task
    sources = _sources(datasets, target, how_to_read)

    with TemporaryDirectory() as scratch, TemporaryFile() as tables:
        store = Store(Path(out or scratch))
        cache = TableCache(tables)
        records = _cache_tables(sources, data_dir, rules, store.manifest(lambda path: None), cache)
        tasks = dict.fromkeys(record.task for record in records.values())
        notices = _check_tasks(list(tasks), selectors, judges, rules, "metric" in (settings or {}))
        judges = judges or _default_models(tasks)
        if progress:
            for notice in [*notices, *_notices_about(records, selectors)]:
                log.warning(notice)

        with store.locked(), workers(jobs, scheduler, remedy=_RESUME) as pool:
            plan = Plan(rules, records, cache, selectors)
            manifest = _admitted(store, plan, judges, engine)
            on_engine = [model.on(manifest.engine) for model in judges.values()]
            known = _joined(store, beside)
            picked = _successful(known.selections)
            done = _successful(known.results)
            if forecast:
                announce(plan, on_engine, picked, done)

            _keep(store, manifest, "selections", perform(pool, plan.selecting(picked), "selecting", progress))
            selections = pd.concat([picked, store.read("selections")]).drop_duplicates(KEYS["selections"])
            for model in on_engine:
                fits = plan.scoring(model, selections, done)
                _keep(store, manifest, "results", perform(pool, fits, model.name, progress))
                store.compact()
            run = _joined(store, beside)

    asked = {"dataset": list(records), "method": list(selectors), "classifier": list(judges)}
    _report_failures(run.results, asked, strict)
    return run


def _notices_about(records: dict[str, DatasetRecord], methods: dict[str, Method]) -> list[str]:
    of_tables = [f"{record.name}: {notice}" for record in records.values() for notice in record.notices]
    most_classes = max(len(record.classes) for record in records.values())
    return of_tables + [caveat for method in methods.values() for caveat in method.caveats(most_classes)]


def _cache_tables(
    sources: list[Source],
    data_dir: str | Path | None,
    rules: Protocol,
    stored: Manifest | None,
    cache: TableCache,
) -> dict[str, DatasetRecord]:
    """Read the tables one at a time, so that a mistake in any of them comes before the work."""
    records = {}
    earlier = stored.datasets if stored else {}
    for source in sources:
        table = source.load(data_dir)
        was_another_task = table.key in earlier and earlier[table.key].task != table.task
        if was_another_task and "task" not in source.reading:  # a folder stays on the task that it began with
            table = replace(source, reading=source.reading | {"task": earlier[table.key].task}).load(data_dir)
        if table.key in records:
            raise InputError(f"Two datasets are called {quoted(table.key)}. Rename one of the files.")
        table = prepared(table, rules)
        folds_of(table, rules)  # which refuses a table that has too few rows or groups
        records[table.key] = DatasetRecord.of(table)
        cache.put(table)
    if not records:
        raise InputError("Give at least one dataset.")
    return records


def _default_models(tasks: Iterable[str]) -> dict[str, Model]:
    """Each task's own, for that task alone."""
    served: dict[str, dict[str, Any]] = {}
    for task in tasks:
        for name in TASKS[task].default_models:
            served.setdefault(name, {})[task] = MODELS[name].build[task]
    return {name: replace(MODELS[name], build=build) for name, build in served.items()}


def _check_tasks(
    tasks: list[str],
    methods: dict[str, Method],
    models: dict[str, Model],
    rules: Protocol,
    named_metric: bool,
) -> list[str]:
    """Refuse a task that nothing can serve, and give a notice for whatever is absent from one."""
    if named_metric and len(tasks) == 1:
        TASKS[tasks[0]].metric(rules.metric)
    built_ins(rules, [*methods.values(), *models.values()])  # a library may be missing
    notices = []
    for task in tasks:
        for makers in methods, models:
            absent = [name for name, maker in makers.items() if task not in maker.build]
            if absent and len(absent) == len(makers):
                check_serves(makers.values(), task)
            if absent:
                notices.append(
                    f"Left out of each {noun_for(task)}, which they cannot do: {', '.join(absent)}."
                )
    return notices


def _admitted(store: Store, plan: Plan, models: dict[str, Model], engine: str | None) -> Manifest:
    """The folder's manifest, with this work in it, unless the two would not be comparable."""
    manifest = store.manifest(set_aside) or Manifest(protocol=plan.protocol)
    done = _successful(store.read("results", set_aside))
    picked = _successful(store.read("selections", set_aside))
    for rows in done, picked:
        manifest.account_for(rows)
    manifest.admit(plan.protocol, plan.datasets, [*plan.methods.values(), *models.values()])
    manifest.settle_engine(engine, models.values())
    plan.check_by_picks(manifest, picked)
    store.save_manifest(manifest)
    return manifest


def _joined(store: Store, beside: Sequence[str | Path]) -> Run:
    with warnings.catch_warnings(action="ignore"):  # what does not join is in left_out
        return load_run(store.folder, *beside)


def _sources(datasets: Any, target: str | None, reading: Mapping[str, Any]) -> list[Source]:
    several = [datasets] if isinstance(datasets, int | Path | Source) else datasets
    given = expand(several) if isinstance(several, str) else list(several)
    named = expand(name for name in given if not isinstance(name, Source))
    ready = [source for source in given if isinstance(source, Source)]
    return [*ready, *(Source(name, target, dict(reading)) for name in named)]


def _successful(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["status"] == OK]


def _report_failures(results: pd.DataFrame, asked: dict[str, list[str]], strict: bool) -> None:
    rows = asked_for(results, asked)
    good = rows["status"] == OK
    if good.all():
        return
    log.warning(
        "%d of %d fits failed; see `status`. The same command tries them again. First: %s",
        (~good).sum(),
        len(rows),
        rows["status"][~good].iloc[0],
    )
    lost = [name for kind in asked for name, fits in good.groupby(rows[kind]) if not fits.any()]
    if lost and strict:
        raise WorkError(f"Every fit failed for {', '.join(lost)}." if good.any() else "Every fit failed.")


def _keep(store: Store, manifest: Manifest, kind: str, finished: Finished) -> None:
    for rows, hardware in finished:
        if hardware not in manifest.hardware:
            manifest.hardware.append(hardware)
            store.save_manifest(manifest)
        store.add(kind, rows)
