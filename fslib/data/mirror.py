"""Public datasets: from a mirror folder that has them, or else from where they are published."""

import csv
import gzip
import io
import json
import logging
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from fslib.damage import Damaged, parsed, set_aside
from fslib.data import delimited, openml, wide
from fslib.data.columns import to_table
from fslib.data.known import in_suite, is_public, known, known_task
from fslib.data.sheet import Sheet
from fslib.data.table import Table
from fslib.errors import InputError
from fslib.parquet import parse_parquet, write_parquet

log = logging.getLogger("fslib")
_MFEAT_PARTS = (12, 14, 16, 18, 20, 22)


def public_table(key: str, data_dir: str | Path | None, **roles: Any) -> Table:
    mirror = data_dir or os.environ.get("FSLIB_DATA_DIR")
    if mirror and not Path(mirror).expanduser().is_dir():
        raise InputError(f"The mirror folder {mirror} does not exist. Fill it with `fslib fetch`.")
    path = _file_in(Path(mirror), key) if mirror else None
    sheet, name = _read(path) if path else _unpack(_download(key))
    if in_suite(key, "published", "study", "validation", "clustering"):
        # The recorded runs read these from text, where a nominal column of digits is a number.
        sheet = sheet.decoded(range(len(sheet.cells)))
    try:
        table = to_table(sheet, decimal=".", **{"task": known_task(key), **roles})
    except InputError as error:
        raise InputError(f"Dataset {key}: {error}") from error
    name = known()["name"].get(key, name or key)
    return replace(
        table,
        key=key,
        name=name,
        origin="mirror" if path else _home_of(key),
    )


def _file_in(mirror: Path, key: str) -> Path | None:
    paths = (mirror.expanduser() / f"{key}.{kind}" for kind in ("parquet", "csv.gz"))
    return next((path for path in paths if path.exists()), None)


def _read(path: Path) -> tuple[Sheet, str]:
    """The columns in a mirror's file, and the dataset's name if the file has it."""
    return parsed(path, partial(_parse, path), "Replace it with `fslib fetch`.")


def _parse(path: Path, data: bytes) -> tuple[Sheet, str]:
    if path.suffix == ".parquet":
        return _unpack(parse_parquet(data))
    text = gzip.decompress(data).decode("utf-8-sig")
    if not text.endswith("\n"):
        raise EOFError("The last line is cut short.")
    target = next(csv.reader(io.StringIO(text.partition("\n")[0])), [""])[-1]
    try:
        return delimited.read(text.encode(), [target], [","]), ""
    except InputError as error:  # such as a ragged row, which no sound copy has
        raise ValueError(error) from error


def _unpack(stored: pa.Table) -> tuple[Sheet, str]:
    about = json.loads((stored.schema.metadata or {}).get(b"fslib", "{}"))
    return replace(Sheet.from_arrow(stored), notices=about.get("warnings", [])), about.get("name", "")


def _download(key: str, cache: bool = True) -> pa.Table:
    if key == "colon":
        raise InputError(
            "OpenML has no copy of colon. It is the data of Alon et al. (1999), `alon` in the R package "
            "datamicroarray. Save it in the mirror folder as colon.csv.gz, with the class last."
        )
    if key == "multiple-features":
        parts = [openml.download(data_id, cache) for data_id in _MFEAT_PARTS]
        features = [part.frame.iloc[:, :-1].add_prefix(f"{part.name}_") for part in parts]
        frame = pd.concat([*features, parts[0].frame.iloc[:, -1]], axis=1)
        name = key
        warnings = [warning for part in parts for warning in part.warnings]
    elif in_suite(key, "wide"):
        frame = wide.download(key)
        name = key
        warnings = []
    else:
        frame, name, warnings = openml.download(int(key), cache)
    about = json.dumps({"name": name, "warnings": warnings})
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata({"fslib": about})


def _home_of(key: str) -> str:
    return "GitHub" if in_suite(key, "wide") else "OpenML"


def fill_mirror(names: list[str], mirror: Path) -> None:
    """Download whatever the mirror lacks, or has damaged."""
    private = [name for name in names if not is_public(name)]
    if private:
        raise InputError(
            f"Nothing to fetch for {', '.join(private)}. Give OpenML ids, wide tables or a suite."
        )
    failures = []
    for name in names:
        try:
            log.warning("%s: %s", name, "fetched" if _fetch(name, mirror) else "already there")
        except InputError as error:
            failures.append(str(error))
            if len(failures) == 3:  # an outage would cost a timeout for each dataset
                break
    if failures:
        raise InputError("\n".join(failures))


def _fetch(key: str, mirror: Path) -> bool:
    path = _file_in(mirror, key)
    if path:
        with suppress(Damaged):
            _read(path)
            return False
    stored = _download(key, cache=False)  # scikit-learn's cache never expires, and would hide a deactivation
    if path:
        set_aside(path)
    write_parquet(mirror.expanduser() / f"{key}.parquet", stored)
    return True
