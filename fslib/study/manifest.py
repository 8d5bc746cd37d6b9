"""What a run was made from: protocol, data, plug-ins, software and hardware."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from llvmlite.binding import get_host_cpu_name
from pydantic import BaseModel, field_validator
from sklearn import config_context
from threadpoolctl import threadpool_info

from fslib import __version__
from fslib.data import Source, Table
from fslib.data.meta import meta_features
from fslib.errors import InputError
from fslib.evaluation.methods import BASELINE, Method
from fslib.evaluation.source_hash import BY_SETTINGS, same_source
from fslib.evaluation.tasks import task_of
from fslib.models.registry import COMPILED, MODELS, SKLEARN, Model
from fslib.study.protocol import Protocol
from fslib.task_names import CLASSIFICATION, REGRESSION, UNSUPERVISED

FORMAT_VERSION = 2
_RENAMED = {"AutoSelector()": "ForwardSelector()"}  # the same method, as stored runs may name its class


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def versions() -> dict[str, str]:
    packages = "lightgbm", "numba", "numpy", "scikit-learn", "scipy"
    kernels = {library["architecture"] for library in threadpool_info() if library.get("architecture")}
    return {
        "python": platform.python_version(),
        "fslib": __version__,
        **{name: version(name) for name in packages},
        # Each kind of processor gets its own code from both, and they round differently.
        "blas": ", ".join(sorted(kernels)),
        "llvm": get_host_cpu_name(),
    }


class DatasetRecord(BaseModel, ser_json_inf_nan="null"):
    name: str
    origin: str  # embedded, mirror, OpenML, GitHub, or a file's path
    target: str
    reading: dict[str, Any]  # the options that a file was read with
    sha256: str
    columns_sha256: str | None = None  # format 1 lacks it
    classes: list[str]  # none for a regression
    metrics: list[str] = ["accuracy", "balanced_accuracy", "roc_auc"]  # that all its rows have
    notices: list[str]
    meta: dict[str, Any]

    @classmethod
    def of(cls, table: Table) -> "DatasetRecord":
        return cls(
            name=table.name,
            origin=table.origin,
            target=table.target,
            reading=table.reading,
            sha256=table.fingerprint(),
            columns_sha256=table.columns_fingerprint(),
            classes=list(table.classes),
            metrics=[metric.name for metric in task_of(table).metrics],
            notices=list(table.notices),
            meta=meta_features(table),
        )

    @property
    def task(self) -> str:
        if self.reading.get("task") == UNSUPERVISED:
            return UNSUPERVISED
        return CLASSIFICATION if self.classes else REGRESSION

    @property
    def is_file(self) -> bool:
        return self.origin not in ("embedded", "mirror", "OpenML", "GitHub")

    def same_data(self, sha256: str, columns_sha256: str | None) -> bool:
        headers = {self.columns_sha256, columns_sha256} - {None}
        return self.sha256 == sha256 and len(headers) < 2


class BuiltIn(BaseModel):
    """What a built-in method's or model's name stood for. The defaults are those of format 1."""

    revision: int = 1
    estimators: dict[str, str] = {}  # by task

    @field_validator("estimators")
    @classmethod
    def _by_todays_names(cls, estimators: dict[str, str]) -> dict[str, str]:
        return {task: _RENAMED.get(text, text) for task, text in estimators.items()}

    def same_as(self, other: "BuiltIn") -> bool:
        shared = self.estimators.keys() & other.estimators.keys()
        return self.revision == other.revision and all(
            self.estimators[t] == other.estimators[t] for t in shared
        )


def _kind(maker: Method | Model) -> str:
    """Its column in a run's results."""
    return "method" if isinstance(maker, Method) else "classifier"


def built_ins(protocol: Protocol, makers: Iterable[Method | Model]) -> dict[str, BuiltIn]:
    """Today's definitions of those that are built in."""

    def described(maker: Method | Model, task: str) -> str:
        if isinstance(maker, Method):
            return " ".join(repr(protocol.build_selector(maker, task, 10**6, 0)).split())
        return " ".join(repr(protocol.build_model(maker.on(SKLEARN), task)).split())

    with config_context(print_changed_only=True):
        return {
            f"{_kind(maker)} {maker.name}": BuiltIn(
                revision=protocol.revision_of(maker),
                estimators={task: described(maker, task) for task in maker.build},
            )
            for maker in makers
            if not maker.source_hash
        }


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    protocol: Protocol
    datasets: dict[str, DatasetRecord] = {}
    plugins: dict[str, str] = {}  # name -> source hash
    built_ins: dict[str, BuiltIn] = {}  # by kind and name, such as "method jmi"
    versions: list[dict[str, str]] = []  # one for each environment that added to the run
    hardware: list[str] = []  # each kind of machine that did work
    engine: str | None = None  # once one was asked for, or a model that has two was run

    @property
    def given_as_objects(self) -> list[str]:
        """The plug-ins that have no name to import them by."""
        return [name for name in self.plugins if ":" not in name]

    def source_of(self, key: str) -> Source:
        record = self.datasets[key]
        reading = record.reading | {"task": record.task}
        return Source(record.origin if record.is_file else key, record.target or None, reading)

    def account_for(self, rows: pd.DataFrame) -> None:
        """Stored rows of a built-in that has no record were made under format 1."""
        for kind, names in rows.filter(["method", "classifier"]).items():
            for name in sorted(set(names.unique()) - {*self.plugins, BASELINE}):
                self.built_ins.setdefault(f"{kind} {name}", BuiltIn())
        if "classifier" in rows and self.uses_engine(rows).any():
            self.engine = self.engine or SKLEARN

    def uses_engine(self, results: pd.DataFrame) -> pd.Series:
        names = [name for name, model in MODELS.items() if model.follows and name not in self.plugins]
        return results["classifier"].isin(names)

    def settle_engine(self, asked: str | None, models: Iterable[Model]) -> None:
        """A folder stays on the engine that it began with."""
        if asked and self.engine not in (None, asked):
            raise InputError(
                f"This folder began on the engine {self.engine}. Leave out --engine, or use another --out."
            )
        default = COMPILED if any(model.follows for model in models) else None
        self.engine = self.engine or asked or default

    def made_here(self) -> bool:
        """Whether all of the run was computed with this machine's software and kind of processor."""
        return self.versions == [versions()] and self.hardware == [hardware()]

    def admit(
        self, protocol: Protocol, datasets: dict[str, DatasetRecord], makers: list[Method | Model]
    ) -> None:
        """Record new work, or refuse it where it would not be comparable with what is stored."""
        changes = protocol.differences(self.protocol)
        if changes:
            stored = ", ".join(f"{name}={self.protocol.fields()[name]}" for name in changes)
            raise InputError(
                f"This folder holds a run under a different protocol ({stored}). Use another --out."
            )
        for key, new in datasets.items():
            if not self.datasets.setdefault(key, new).same_data(new.sha256, new.columns_sha256):
                raise InputError(
                    f"The data of {key} has changed since it was run here, in its values, headers, groups or "
                    "task. Use another --out."
                )
        for maker in makers:
            was_built_in = f"{_kind(maker)} {maker.name}" in self.built_ins
            was_plugin = maker.name in self.plugins and not was_built_in
            was_the_other_kind = was_built_in if maker.source_hash else was_plugin
            if was_the_other_kind:
                raise InputError(f"In this folder, {maker.name} is the name of another. Use another --out.")
        for name, now in built_ins(protocol, makers).items():
            if not self.built_ins.get(name, now).same_as(now):
                raise InputError(f"The {name} has changed in fslib since it was run here. Use another --out.")
            self.built_ins[name] = now
        for name, now_hashed in ((maker.name, maker.source_hash) for maker in makers if maker.source_hash):
            stored_hash = self.plugins.get(name, now_hashed)
            if same_source(stored_hash, now_hashed):
                self.plugins[name] = now_hashed
            elif stored_hash.startswith(BY_SETTINGS) or not now_hashed.startswith(BY_SETTINGS):
                # Format 1's hash of one of fslib's own classes is left to ``Plan.check_by_picks``.
                raise InputError(
                    f"The plug-in {name} has been edited since it was run here. Use another --out."
                )
        self.format_version = FORMAT_VERSION
        if versions() not in self.versions:
            self.versions.append(versions())
