"""A run's folder. Work arrives as small files under ``parts/``, which compaction merges."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout
from pydantic import ValidationError

from fslib.atomic import write_atomically
from fslib.damage import Damaged, not_now, parsed
from fslib.data.meta import META
from fslib.errors import InputError
from fslib.evaluation.metrics import METRICS
from fslib.parquet import parse_parquet, write_parquet
from fslib.study.manifest import FORMAT_VERSION, Manifest
from fslib.study.sizes import power

OK = "ok"
_WHERE = [
    ("dataset", pa.string()),
    ("fold", pa.int16()),
    ("method", pa.string()),
    ("size", pa.string()),
    ("exponent", pa.float64()),
]
SCHEMAS = {
    "selections": pa.schema(
        [
            *_WHERE,
            ("columns", pa.list_(pa.string())),
            ("select_seconds", pa.float32()),
            ("status", pa.string()),
        ]
    ),
    "results": pa.schema(
        [
            *_WHERE,
            ("classifier", pa.string()),
            ("n_selected", pa.int32()),
            *(dict.fromkeys(METRICS, pa.float64()) | {"roc_auc": pa.float32()}).items(),  # as format 1 has it
            ("confusion", pa.list_(pa.int32())),
            ("moments", pa.list_(pa.float64())),
            ("select_seconds", pa.float32()),
            ("fit_seconds", pa.float32()),
            ("predict_seconds", pa.float32()),
            ("status", pa.string()),
        ]
    ),
}
KEYS = {
    "selections": ["dataset", "fold", "method", "size"],
    "results": ["dataset", "classifier", "fold", "method", "size"],
}
_MANIFESTS = ("manifest.json", "datasets.parquet")
_NAMES = (*_MANIFESTS, "results.parquet", "selections.parquet", "parts")
_CUT_SHORT = re.compile(r"\.(results|selections)-[0-9a-f]{32}\.parquet\.partial")  # by a kill
_REDO = "Repeat the `fslib run` command that made it, to redo that part."

OnDamage = Callable[[Path], None] | None  # None raises


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} is not part of a run that fslib can read, and would be replaced. Move it, or use another "
        "--out."
    )


def _listing(folder: Path) -> list[Path]:
    """Unlike a glob, this does not take a folder that it cannot read for an empty one."""
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise not_now(folder, error) from error


def _sound(paths: list[Path], parse: Callable[[Path, bytes], Any], on_damage: OnDamage) -> list[Any]:
    found = []
    for path in paths:
        try:
            found.append(parsed(path, partial(parse, path), _REDO))
        except Damaged:
            if on_damage is None:
                raise
            on_damage(path)
    return found


def _parse_manifest(path: Path, data: bytes) -> Manifest:
    try:
        fields = json.loads(
            data if path.suffix == ".json" else parse_parquet(data).schema.metadata[b"manifest"]
        )
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path.parent} has format version {fields['format_version']}. Upgrade fslib.")
        return Manifest(**fields)
    except (KeyError, TypeError, ValidationError) as error:
        raise _foreign(path) from error


def _parse_rows(schema: pa.Schema, path: Path, data: bytes) -> pa.Table:
    table = parse_parquet(data)
    if not set(schema.names) - {*METRICS, "size", "moments"} <= set(table.column_names):
        raise _foreign(path)
    if "size" not in table.column_names:  # format 1
        table = table.append_column("size", pa.array(table["exponent"].to_pandas().map(power), pa.string()))
    return table.replace_schema_metadata()


def datasets_frame(manifest: Manifest) -> pd.DataFrame:
    rows = [{"dataset": key, "name": record.name, **record.meta} for key, record in manifest.datasets.items()]
    return (
        pd.DataFrame(rows).reindex(columns=["dataset", "name", *META]).astype({"feature_correlation": float})
    )


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock however its holder ends."""
        self._check_ours()
        lock = FileLock(self.folder / ".lock", blocking=False)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout as error:
            raise InputError(
                f"Another process is running in {self.folder}. Wait, or use another --out."
            ) from error
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror}. Use another --out."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def _check_ours(self) -> None:
        """Refuse, before anything is written, a folder where other files have the names of a run's."""
        if self.manifest(lambda path: None):
            for kind in SCHEMAS:
                self.read(kind, lambda path: None)
            return
        for path in _listing(self.folder):
            if path.name in _NAMES or (path.name == ".lock" and path.stat().st_size):
                raise _foreign(path)

    def manifest(self, on_damage: OnDamage = None) -> Manifest | None:
        """The manifest, or its copy in ``datasets.parquet``; None in a folder that has no run yet."""
        present = _listing(self.folder)
        copies = [self.folder / name for name in _MANIFESTS if self.folder / name in present]
        return next(iter(_sound(copies, _parse_manifest, on_damage)), None)

    def save_manifest(self, manifest: Manifest) -> None:
        text = manifest.model_dump_json(indent=1, by_alias=True) + "\n"
        write_atomically(self.folder / "manifest.json", text.encode())
        datasets = pa.Table.from_pandas(datasets_frame(manifest)).replace_schema_metadata({"manifest": text})
        write_parquet(self.folder / "datasets.parquet", datasets)

    def add(self, kind: str, rows: list[dict[str, Any]]) -> None:
        path = self.folder / "parts" / f"{kind}-{uuid4().hex}.parquet"
        write_parquet(path, pa.Table.from_pylist(rows, SCHEMAS[kind]))

    def _parts(self, kind: str) -> list[Path]:
        name = re.compile(rf"{kind}-[0-9a-f]{{32}}\.parquet")
        return [path for path in _listing(self.folder / "parts") if name.fullmatch(path.name)]

    def read(self, kind: str, on_damage: OnDamage = None) -> pd.DataFrame:
        merged = [path for path in _listing(self.folder) if path.name == f"{kind}.parquet"]
        tables = _sound([*self._parts(kind), *merged], partial(_parse_rows, SCHEMAS[kind]), on_damage)
        # A file may lack a metric that was added later, or hold one that this version does not know.
        rows = pa.concat_tables(
            [SCHEMAS[kind].empty_table(), *tables], promote_options="permissive"
        ).to_pandas()
        # A second try, or a kill during compaction, leaves a row in two files.
        rows = rows.sort_values("status", key=lambda status: status != OK, kind="stable")
        return rows.drop_duplicates(KEYS[kind]).sort_values(KEYS[kind], ignore_index=True)

    def compact(self) -> None:
        parts = [path for kind in SCHEMAS for path in self._parts(kind)]
        if parts:
            for kind, schema in SCHEMAS.items():
                rows = self.read(kind)
                others = pa.Schema.from_pandas(rows.drop(columns=schema.names), preserve_index=False)
                merged = pa.Table.from_pandas(rows, pa.schema([*schema, *others]), preserve_index=False)
                write_parquet(self.folder / f"{kind}.parquet", merged.replace_schema_metadata())
        cut_short = [path for path in _listing(self.folder / "parts") if _CUT_SHORT.fullmatch(path.name)]
        for path in *parts, *cut_short:
            path.unlink()
        with suppress(OSError):  # it stays if it holds anything else
            (self.folder / "parts").rmdir()
