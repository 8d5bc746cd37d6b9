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
from fslib.study.fold import BASELINE
from fslib.study.manifest import built_ins
from fslib.study.plugins import resolve_classifiers, resolve_methods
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
        sources = [
            stored.manifest.source_of(key) if key in stored.manifest.datasets else Source(key)
            for key in wanted["dataset"]
        ]
        folder = LIVE_RUNS / _identity(protocol, sources, wanted["method"], wanted["classifier"])
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):  # chapters run side by side, and share the work
            stored = run_study(
                folder,
                protocol=protocol,
                datasets=sources,
                methods=wanted["method"],
                classifiers=wanted["classifier"],
                progress=False,
            )
    else:
        stored = _part(stored, wanted)
    return scores_of(stored, None if metric == "protocol" else metric)


def _identity(protocol: Protocol, sources: list[Source], methods: list[str], classifiers: list[str]) -> str:
    """A name that changes with the request, and with any file, plug-in or built-in behind it."""
    stamps = [Path(each.name).stat().st_mtime_ns for each in sources if Path(each.name).is_file()]
    makers = resolve_methods(methods) | resolve_classifiers(classifiers)
    code = [each.source_hash for each in makers.values() if each], built_ins(protocol, methods, classifiers)
    return hashlib.sha256(repr((protocol, sources, stamps, list(makers), code)).encode()).hexdigest()[:12]


def _part(run: Run, wanted: dict[str, list[str]]) -> Run:
    rows = run.results[list(wanted)].isin({**wanted, "method": [*wanted["method"], BASELINE]}).all(axis=1)
    unfinished = ~run.datasets["dataset"].isin(run.results["dataset"])
    return replace(
        run,
        results=run.results[rows],
        datasets=run.datasets[run.datasets["dataset"].isin(wanted["dataset"]) | unfinished],
    )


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
