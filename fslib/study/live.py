"""The run that ``load_scores`` is asked for: what is stored, and the rest computed now."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from fslib.data import Source, expand
from fslib.errors import InputError
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS
from fslib.hashing import digest, digest_of_files, digest_of_fslib
from fslib.study.experiment import prepared
from fslib.study.protocol import Protocol, parse_settings
from fslib.study.recorded import locate, run_names
from fslib.study.run import Run, asked_for, load_run
from fslib.study.runner import run_study
from fslib.task_names import UNSUPERVISED

#: The environment variable that tells the chapters of a build where its live runs are.
LIVE_RUNS = "FSLIB_LIVE_RUNS"

Wanted = dict[str, list[str]]  # the names in each of the columns dataset, method and classifier


def run_for(
    run: str,
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    settings: Sequence[str] | Mapping[str, Any] = (),
    *,
    metric: str | None,
    root: Path,
    progress: bool,
) -> Run:
    """An empty list means all that the run has. What it lacks is computed in a folder under ``root``."""
    names = run_names(run)
    stored = load_run(*names)
    changes = settings if isinstance(settings, Mapping) else parse_settings(settings)
    protocol = stored.protocol.changed(changes)
    asked = {
        "dataset": _keys(stored, expand(datasets)),
        "method": _names(methods),
        "classifier": _names(classifiers),
    }
    held = {kind: [name for name in stored.results[kind].unique() if name != BASELINE] for kind in asked}
    wanted = {kind: asked[kind] or held[kind] for kind in asked}
    new = {kind: [name for name in wanted[kind] if name not in held[kind]] for kind in asked}
    if protocol == stored.protocol and not any(new.values()):
        return _part(stored, wanted)

    wanted["dataset"] = asked["dataset"] or _of_the_task(stored, wanted["dataset"], metric)
    is_reusable = protocol == stored.protocol and _has(stored, metric)
    beside = names if is_reusable else []
    folder = root / _identity(protocol, beside, _sources(stored, wanted["dataset"]), wanted)

    # To add a dataset, the stored ones need not be at hand.
    adds_only_datasets = is_reusable and not (new["method"] or new["classifier"])
    to_run = wanted | {"dataset": new["dataset"]} if adds_only_datasets else wanted
    whole = _complete(folder, stored, protocol, to_run, beside, progress)
    no_longer_joins = set(whole.left_out) - set(stored.left_out)  # such as a plug-in that was edited
    if adds_only_datasets and no_longer_joins:
        whole = _complete(folder, stored, protocol, wanted, beside, progress)
    wanted["dataset"] = _keys(whole, wanted["dataset"])
    return _part(replace(whole, left_out=[*whole.left_out, *_edited_files(stored)]), wanted)


def digest_of_named(name: str) -> str:
    """Of what a text names: a file, a plug-in, or a run with the files and plug-ins behind it. Else empty."""
    path = Path(name).expanduser()
    with suppress(OSError, ValueError, KeyError):  # whoever reads it will report that
        if path.is_file():
            return digest(path.resolve(), digest_of_files([path]))
        if (path / "manifest.json").is_file():
            manifest = json.loads((path / "manifest.json").read_bytes())
            behind = [*manifest["plugins"], *(record["origin"] for record in manifest["datasets"].values())]
            own = [path / "manifest.json", *path.glob("*.parquet"), *path.glob("parts/*")]
            return digest(digest_of_files(own), *map(digest_of_named, behind))
    if re.fullmatch(r"[\w.]+:\w+", name):
        from fslib.evaluation.plugins import hash_of

        with suppress(InputError):
            return hash_of(name)
    return ""


def _names(given: Sequence[str]) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else list(given)


def _keys(run: Run, datasets: Sequence[str]) -> list[str]:
    """With the run's own name for each file that it holds."""
    by_path = {record.origin: key for key, record in run.manifest.datasets.items() if record.is_file}
    return list(dict.fromkeys(by_path.get(str(Path(name).expanduser().resolve()), name) for name in datasets))


def _of_the_task(run: Run, keys: list[str], metric: str | None) -> list[str]:
    """Those that the metric will analyse. Work on the others would be wasted, or refused."""
    task = METRICS[metric if metric in METRICS else run.protocol.metric].task
    return [key for key in keys if run.manifest.datasets[key].task == task] or keys


def _has(run: Run, metric: str | None) -> bool:
    return metric not in METRICS or any(metric in record.metrics for record in run.manifest.datasets.values())


def _sources(stored: Run, keys: list[str]) -> list[Source]:
    """A new table's values decide its task. They cannot ask for no labels, so an unsupervised run does."""
    records = stored.manifest.datasets
    is_unsupervised = all(record.task == UNSUPERVISED for record in records.values())
    reading = {"task": UNSUPERVISED} if is_unsupervised else {}
    return [stored.manifest.source_of(key) if key in records else Source(key, None, reading) for key in keys]


def _complete(
    folder: Path, stored: Run, protocol: Protocol, wanted: Wanted, beside: list[str], progress: bool
) -> Run:
    makers = {*wanted["method"], *wanted["classifier"]}
    objects = [name for name in stored.manifest.given_as_objects if name in makers]
    if objects:
        raise InputError(
            f"{', '.join(objects)} was given to run_study as an object, so only that can run it again."
        )
    with FileLock(f"{folder}.lock"):  # chapters run side by side, and share the work
        return run_study(
            folder,
            protocol=protocol,
            datasets=_sources(stored, wanted["dataset"]),
            methods=wanted["method"],
            models=wanted["classifier"],
            beside=beside,
            progress=progress,
            forecast=progress,
        )


def _identity(protocol: Protocol, beside: list[str], sources: list[Source], wanted: Wanted) -> str:
    """Requests share a folder, and so their work, while the same code and files are behind them."""
    files = [(source, digest_of_named(source.name)) for source in sources]
    plugins = [(name, digest_of_named(name)) for name in (*wanted["method"], *wanted["classifier"])]
    users_own = [(what, hashed) for what, hashed in [*files, *plugins] if hashed]
    runs = [locate(name).resolve() for name in beside]
    return digest(repr(protocol), runs, users_own, digest_of_fslib())[:16]


def _edited_files(run: Run) -> list[str]:
    """A notice for each, or a change of data would pass for the effect of a parameter."""
    files = {
        key: record
        for key, record in run.manifest.datasets.items()
        if record.is_file and Path(record.origin).exists()
    }
    tables = (prepared(run.manifest.source_of(key).load(), run.protocol) for key in files)
    return [
        f"The data of {table.name} has changed since the run that this repeats."
        for table in tables
        if not files[table.key].same_data(table.fingerprint(), table.columns_fingerprint())
    ]


def _part(run: Run, wanted: Wanted) -> Run:
    unfinished = ~run.datasets["dataset"].isin(run.results["dataset"].unique())
    return replace(
        run,
        results=asked_for(run.results, wanted),
        datasets=run.datasets[run.datasets["dataset"].isin(wanted["dataset"]) | unfinished],
    )
