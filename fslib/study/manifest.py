"""What a run was made from: protocol, data, plug-ins, software and hardware."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from threadpoolctl import threadpool_info

from fslib import __version__
from fslib.data import Table
from fslib.data.meta import meta_features
from fslib.errors import InputError
from fslib.study.plugins import Plugin
from fslib.study.protocol import Protocol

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
    classes: list[str]
    notices: list[str]
    meta: dict[str, Any]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    protocol: Protocol
    datasets: dict[str, DatasetRecord] = {}
    plugins: dict[str, str] = {}  # name -> source hash
    versions: list[dict[str, str]] = []  # one for each environment that added to the run
    hardware: list[str] = []  # each kind of machine that did work

    def source_of(self, key: str) -> str:
        """What to give ``load_table`` for a dataset of this run."""
        origin = self.datasets[key].origin
        return key if origin in ("embedded", "mirror", "OpenML") else origin

    def made_here(self) -> bool:
        """Whether all of the run was computed with this machine's software and kind of processor."""
        return self.versions == [versions()] and self.hardware == [hardware()]

    def admit(self, protocol: Protocol, tables: list[Table], plugins: dict[str, Plugin]) -> None:
        """Record new work, or refuse it where it would not be comparable with what is stored."""
        if changes := protocol.differences(self.protocol):
            stored = ", ".join(f"{name}={getattr(self.protocol, name)}" for name in changes)
            raise InputError(
                f"This folder holds a run under a different protocol ({stored}). Use another --out."
            )
        for table in tables:
            if table.key not in self.datasets:
                self.datasets[table.key] = DatasetRecord(
                    name=table.name,
                    origin=table.origin,
                    target=table.target,
                    reading=table.reading,
                    sha256=table.fingerprint(),
                    classes=list(table.classes),
                    notices=list(table.notices),
                    meta=meta_features(table),
                )
            elif self.datasets[table.key].sha256 != table.fingerprint():
                raise InputError(
                    f"The data of {table.key} has changed since it was run here. Use another --out."
                )
        for name, plugin in plugins.items():
            if self.plugins.setdefault(name, plugin.source_hash) != plugin.source_hash:
                raise InputError(
                    f"The plug-in {name} has been edited since it was run here. Use another --out."
                )
        if versions() not in self.versions:
            self.versions.append(versions())
