"""A run's folder. Work arrives as small files under ``parts/``, which compaction merges."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from fslib.atomic import write_atomically
from fslib.errors import InputError
from fslib.study.manifest import FORMAT_VERSION, Manifest

_WHERE = [("dataset", pa.string()), ("fold", pa.int16()), ("method", pa.string()), ("exponent", pa.float64())]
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
            ("accuracy", pa.float64()),
            ("balanced_accuracy", pa.float64()),
            ("confusion", pa.list_(pa.int32())),
            ("roc_auc", pa.float32()),
            ("select_seconds", pa.float32()),
            ("fit_seconds", pa.float32()),
            ("predict_seconds", pa.float32()),
            ("status", pa.string()),
        ]
    ),
}
KEYS = {
    "selections": ["dataset", "fold", "method", "exponent"],
    "results": ["dataset", "classifier", "fold", "method", "exponent"],
}
_DAMAGE = (OSError, ValueError, KeyError, TypeError, pa.ArrowException)

OnDamage = Callable[[Path], None]


def _refuse(path: Path) -> None:
    raise InputError(f"{path} is damaged. Repeat the `fslib run` command that made it, to redo that part.")


def _write_parquet(path: Path, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", compression_level=12, write_page_checksum=True)
    write_atomically(path, sink.getvalue().to_pybytes())


def _read_parquet(path: Path) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(use_threads=False)


def datasets_frame(manifest: Manifest) -> pd.DataFrame:
    rows = [{"dataset": key, "name": record.name, **record.meta} for key, record in manifest.datasets.items()]
    return pd.DataFrame(rows).astype({"feature_correlation": float})


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock however its holder ends."""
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

    def manifest(self, on_damage: OnDamage = _refuse) -> Manifest | None:
        """The manifest, or its copy in ``datasets.parquet``; None in a folder that has no run yet."""
        copies: dict[str, Callable[[Path], bytes]] = {
            "manifest.json": Path.read_bytes,
            "datasets.parquet": lambda path: _read_parquet(path).schema.metadata[b"manifest"],
        }
        found = []
        for name, read in copies.items():
            try:
                if (self.folder / name).exists():
                    found.append(self._parse(read(self.folder / name)))
            except InputError:
                raise
            except _DAMAGE:
                on_damage(self.folder / name)
        if not found and any(self._files(kind) for kind in SCHEMAS):
            raise InputError(f"{self.folder} has results but no sound manifest.json. Use another --out.")
        return found[0] if found else None

    def _parse(self, text: bytes) -> Manifest:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.folder} has format version {fields['format_version']}. Upgrade fslib.")
        return Manifest(**fields)

    def save_manifest(self, manifest: Manifest) -> None:
        text = manifest.model_dump_json(indent=1) + "\n"
        write_atomically(self.folder / "manifest.json", text.encode())
        datasets = pa.Table.from_pandas(datasets_frame(manifest)).replace_schema_metadata({"manifest": text})
        _write_parquet(self.folder / "datasets.parquet", datasets)

    def add(self, kind: str, rows: list[dict[str, Any]]) -> None:
        path = self.folder / "parts" / f"{kind}-{uuid4().hex}.parquet"
        _write_parquet(path, pa.Table.from_pylist(rows, SCHEMAS[kind]))

    def _files(self, kind: str) -> list[Path]:
        return [*self.folder.glob(f"{kind}.parquet"), *sorted(self.folder.glob(f"parts/{kind}-*.parquet"))]

    def read(self, kind: str, on_damage: OnDamage = _refuse) -> pd.DataFrame:
        tables = [SCHEMAS[kind].empty_table()]
        for path in self._files(kind):
            try:
                tables.append(_read_parquet(path).select(SCHEMAS[kind].names).cast(SCHEMAS[kind]))
            except _DAMAGE:
                on_damage(path)
        # A kill during compaction leaves rows in two files.
        rows = pa.concat_tables(tables).to_pandas().drop_duplicates(KEYS[kind])
        return rows.sort_values(KEYS[kind], ignore_index=True)

    def compact(self) -> None:
        if (self.folder / "parts").exists():
            for kind, schema in SCHEMAS.items():
                merged = pa.Table.from_pandas(self.read(kind), schema, preserve_index=False)
                _write_parquet(self.folder / f"{kind}.parquet", merged.replace_schema_metadata())
            shutil.rmtree(self.folder / "parts")
