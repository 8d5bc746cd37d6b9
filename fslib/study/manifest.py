"""What a run was made from: protocol, data, plug-ins, software and hardware."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel
from sklearn import config_context
from threadpoolctl import threadpool_info

from fslib import __version__
from fslib.data import Source, Table
from fslib.data.meta import meta_features
from fslib.errors import InputError
from fslib.study.plugins import Plugin
from fslib.study.protocol import CLASSIFIERS, REVISIONS, SELECTORS, Protocol

FORMAT_VERSION = 1


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def versions() -> dict[str, str]:
    packages = "numba", "numpy", "scikit-learn", "scipy"
    kernels = {library["architecture"] for library in threadpool_info() if library.get("architecture")}
    return {
        "python": platform.python_version(),
        "fslib": __version__,
        **{name: version(name) for name in packages},
        "blas": ", ".join(sorted(kernels)),  # each kind of processor gets its own, and they round differently
    }


class DatasetRecord(BaseModel, ser_json_inf_nan="null"):
    name: str
    origin: str  # embedded, mirror, OpenML, or a file's path
    target: str
    reading: dict[str, Any]  # the options that a file was read with
    sha256: str
    columns_sha256: str | None = None  # the first release did not record it
    classes: list[str]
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
            notices=list(table.notices),
            meta=meta_features(table),
        )

    @property
    def is_file(self) -> bool:
        return self.origin not in ("embedded", "mirror", "OpenML")

    def same_data(self, sha256: str, columns_sha256: str | None) -> bool:
        return self.sha256 == sha256 and _may_be_equal(self.columns_sha256, columns_sha256)


class BuiltIn(BaseModel):
    """What a built-in method's or classifier's name stood for. The defaults are the first release's."""

    revision: int = 1
    estimator: str | None = None

    def same_as(self, other: "BuiltIn") -> bool:
        return self.revision == other.revision and _may_be_equal(self.estimator, other.estimator)


def _may_be_equal(first: str | None, second: str | None) -> bool:
    return first is None or second is None or first == second


def built_ins(protocol: Protocol, methods: Iterable[str], classifiers: Iterable[str]) -> dict[str, BuiltIn]:
    """Today's definitions of those among the names that are built in."""
    built = {f"method {name}": protocol.selector(name, 10**6, 0) for name in methods if name in SELECTORS}
    built |= {f"classifier {name}": protocol.classifier(name) for name in classifiers if name in CLASSIFIERS}
    with config_context(print_changed_only=True):
        return {
            name: BuiltIn(revision=REVISIONS.get(name, 1), estimator=" ".join(repr(each).split()))
            for name, each in built.items()
        }


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    protocol: Protocol
    datasets: dict[str, DatasetRecord] = {}
    plugins: dict[str, str] = {}  # name -> source hash
    built_ins: dict[str, BuiltIn] = {}  # by kind and name, such as "method jmi"
    versions: list[dict[str, str]] = []  # one for each environment that added to the run
    hardware: list[str] = []  # each kind of machine that did work

    def source_of(self, key: str) -> Source:
        record = self.datasets[key]
        return Source(record.origin if record.is_file else key, record.target or None, record.reading)

    def account_for(self, rows: pd.DataFrame) -> None:
        """Stored rows of a built-in that has no record were made by the first release."""
        for kind, names in rows.filter(["method", "classifier"]).items():
            for name in sorted(set(names.unique()) - {*self.plugins, "none"}):
                self.built_ins.setdefault(f"{kind} {name}", BuiltIn())

    def made_here(self) -> bool:
        """Whether all of the run was computed with this machine's software and kind of processor."""
        return self.versions == [versions()] and self.hardware == [hardware()]

    def admit(
        self, protocol: Protocol, tables: list[Table], plugins: dict[str, Plugin], built: dict[str, BuiltIn]
    ) -> None:
        """Record new work, or refuse it where it would not be comparable with what is stored."""
        if changes := protocol.differences(self.protocol):
            stored = ", ".join(f"{name}={getattr(self.protocol, name)}" for name in changes)
            raise InputError(
                f"This folder holds a run under a different protocol ({stored}). Use another --out."
            )
        for table in tables:
            if table.key not in self.datasets:
                self.datasets[table.key] = DatasetRecord.of(table)
            elif not self.datasets[table.key].same_data(table.fingerprint(), table.columns_fingerprint()):
                raise changed_data(table.key)
        for name, now in built.items():
            if not self.built_ins.get(name, now).same_as(now):
                raise InputError(f"The {name} has changed in fslib since it was run here. Use another --out.")
            self.built_ins[name] = now
        for name, plugin in plugins.items():
            if self.plugins.setdefault(name, plugin.source_hash) != plugin.source_hash:
                raise InputError(
                    f"The plug-in {name} has been edited since it was run here. Use another --out."
                )
        if versions() not in self.versions:
            self.versions.append(versions())


def changed_data(key: str) -> InputError:
    return InputError(
        f"The data of {key} has changed since it was run here, in values or headers. Use another --out."
    )
