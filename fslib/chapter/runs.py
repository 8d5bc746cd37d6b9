"""The run that a chapter's parameters ask for: stored if there is one, else made now."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from fslib.analysis.names import count, label, series
from fslib.analysis.scores import Scores, scores_of
from fslib.data import Source, expand
from fslib.errors import InputError, NotApplicable
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS
from fslib.evaluation.plugins import resolve_methods, resolve_models
from fslib.study.experiment import prepared
from fslib.study.manifest import built_ins
from fslib.study.protocol import Protocol, parse_settings
from fslib.study.run import Run, load_run, run_names
from fslib.study.runner import run_study

LIVE_RUNS = Path("_build/runs")


def open_scores(
    run: str,
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    settings: Sequence[str] | Mapping[str, Any] = (),
    metric: str = "protocol",
) -> Scores:
    """An empty list means all that the run has. Anything it lacks is run, under ``_build/runs``."""
    stored = load_run(*run_names(run))
    protocol = stored.protocol.changed(
        settings if isinstance(settings, Mapping) else parse_settings(settings)
    )
    origins = {record.origin: key for key, record in stored.manifest.datasets.items() if record.is_file}
    keys = [origins.get(str(Path(name).expanduser().resolve()), name) for name in expand(datasets)]
    asked = {"dataset": list(dict.fromkeys(keys)), "method": list(methods), "classifier": list(classifiers)}
    held = {name: [each for each in stored.results[name].unique() if each != BASELINE] for name in asked}
    wanted = {name: asked[name] or held[name] for name in asked}
    if protocol != stored.protocol or any(set(wanted[name]) - set(held[name]) for name in asked):
        asked_for = {*wanted["method"], *wanted["classifier"]}
        if objects := [name for name in stored.manifest.plugins if ":" not in name and name in asked_for]:
            raise InputError(
                f"{', '.join(objects)} was given to run_study as an object, so only that can run it again."
            )
        sources = [
            stored.manifest.source_of(key) if key in stored.manifest.datasets else Source(key)
            for key in wanted["dataset"]
        ]
        folder = LIVE_RUNS / _identity(protocol, sources, wanted["method"], wanted["classifier"])
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):  # chapters run side by side, and share the work
            fresh = run_study(
                folder,
                protocol=protocol,
                datasets=sources,
                methods=wanted["method"],
                classifiers=wanted["classifier"],
                progress=False,
            )
        stored = replace(fresh, left_out=_edited_files(stored))
    else:
        stored = _part(stored, wanted)
    return scores_of(stored, None if metric == "protocol" else metric)


def _edited_files(run: Run) -> list[str]:
    """A notice for each, or a change of data would pass for the effect of a parameter."""
    files = {
        key: each
        for key, each in run.manifest.datasets.items()
        if each.is_file and Path(each.origin).exists()
    }
    tables = (prepared(run.manifest.source_of(key).load(), run.protocol) for key in files)
    return [
        f"The data of {table.name} has changed since the run that this repeats."
        for table in tables
        if not files[table.key].same_data(table.fingerprint(), table.columns_fingerprint())
    ]


def _identity(protocol: Protocol, sources: list[Source], methods: list[str], classifiers: list[str]) -> str:
    """A name that changes with the request, and with any file, plug-in or built-in behind it."""
    stamps = [Path(each.name).stat().st_mtime_ns for each in sources if Path(each.name).is_file()]
    makers: list[Any] = [*resolve_methods(methods).values(), *resolve_models(classifiers).values()]
    code = [(each.name, each.source_hash) for each in makers], built_ins(protocol, makers)
    return hashlib.sha256(repr((protocol, sources, stamps, code)).encode()).hexdigest()[:12]


def _part(run: Run, wanted: dict[str, list[str]]) -> Run:
    rows = run.results[list(wanted)].isin({**wanted, "method": [*wanted["method"], BASELINE]}).all(axis=1)
    unfinished = ~run.datasets["dataset"].isin(run.results["dataset"])
    return replace(
        run,
        results=run.results[rows],
        datasets=run.datasets[run.datasets["dataset"].isin(wanted["dataset"]) | unfinished],
    )


def at_powers(scores: Scores) -> Scores:
    """For a chapter that follows the thesis's sizes."""
    if not scores.exponents:
        raise NotApplicable(
            "This chapter follows the thesis, whose sizes are powers of the number of columns, and this run "
            "has none. The statistics chapter analyses any run."
        )
    return scores.only(exponent=scores.exponents)


def of_classes(scores: Scores) -> Scores:
    """For a chapter about the papers' own results."""
    if scores.is_regression:
        raise NotApplicable(
            "This chapter is about published results on classes, and was given a regression run. The "
            "statistics and audit chapters analyse a regression."
        )
    return at_powers(scores)


def describe(scores: Scores) -> str:
    """What the results on a page rest on."""
    datasets, manifest = scores.datasets, scores.run.manifest
    tasks = series(
        f"{number} {task}" for task, number in datasets["task"].value_counts().sort_index().items()
    )
    sentences = [
        f"These results use the protocol “{scores.run.protocol.name}”, scored by {label(scores.metric)} over "
        f"{manifest.protocol.folds} folds: {count(len(datasets), 'dataset')} ({tasks}), "
        f"{count(len(scores.methods), 'method')}, and {series(scores.classifiers)}."
    ]
    if scores.is_regression:
        sentences.append(
            "This is a regression run. The thesis studied classes, so its findings are not tested here."
        )
    if (metric := METRICS[scores.metric]).sign < 0:
        point = "a percent of the error with all features" if metric.in_target_units else "a hundredth"
        sentences.append(f"A gain is a fall in {metric.label}, and a point is {point}.")
    if datasets["stand_in"].any():
        sentences.append(
            "They include stand-ins for datasets of the thesis: "
            f"{series(datasets['name'][datasets['stand_in']])}."
        )
    if len(manifest.hardware) > 1:
        sentences.append(
            f"Timings come from different hardware, and are not comparable: {'; '.join(manifest.hardware)}."
        )
    return " ".join([*sentences, *scores.notes])


def dataset_names(scores: Scores) -> dict[str, str]:
    """Names to show: with the id where two share a name, and a dagger on a stand-in."""
    datasets = scores.datasets
    twice = datasets["name"].duplicated(keep=False)
    return {
        key: row["name"] + (f" ({key})" if twice[key] else "") + (" †" if row["stand_in"] else "")
        for key, row in datasets.iterrows()
    }
