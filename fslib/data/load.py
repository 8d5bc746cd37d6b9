"""A dataset's name -> its Table, from wherever it is."""

import csv
import gzip
import logging
import os
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import datasets as embedded

from fslib.atomic import write_atomically
from fslib.data import openml
from fslib.data.columns import to_table
from fslib.data.known import EMBEDDED, known, suites
from fslib.data.reader import read_table
from fslib.data.sheet import Sheet
from fslib.data.table import Table
from fslib.errors import InputError

log = logging.getLogger("fslib")
_MFEAT_PARTS = (12, 14, 16, 18, 20, 22)
_JOINED_OR_ELSEWHERE = ("multiple-features", "colon")


def expand(datasets: str | Iterable[str | int | Path]) -> list[str]:
    """Replace each suite by its members, and drop repeats. Text is split at commas."""
    if isinstance(datasets, str):
        datasets = [datasets] if Path(datasets[:255]).is_file() else datasets.split(",")
    names = [str(name).strip() for name in datasets]
    return list(dict.fromkeys(member for name in names if name for member in suites().get(name, [name])))


def is_public(dataset: str) -> bool:
    """Whether a mirror may hold it."""
    return dataset.isdecimal() or dataset in _JOINED_OR_ELSEWHERE


def check_exists(dataset: str) -> None:
    if not (dataset in EMBEDDED or is_public(dataset) or Path(dataset).expanduser().is_file()):
        raise InputError(
            f"There is no file or dataset {dataset!r}. Give a path, an OpenML id, an embedded set "
            f"({', '.join(EMBEDDED)}) or, for a study, a suite ({', '.join(suites())})."
        )


def mirror_folder(data_dir: str | Path | None) -> Path | None:
    folder = data_dir or os.environ.get("FSLIB_DATA_DIR")
    return Path(folder).expanduser() if folder else None


def load_table(
    dataset: str | int | Path, data_dir: str | Path | None = None, target: str | None = None, **reading: Any
) -> Table:
    """Load an OpenML id, an embedded name or a file. ``target`` and ``reading`` are for ``read_table``."""
    key = str(dataset)
    check_exists(key)
    if key in EMBEDDED:
        bunch = getattr(embedded, f"load_{key.replace('-', '_')}")(as_frame=True)
        table = to_table(
            Sheet.from_frame(bunch.frame), drop=reading.get("drop", ()), group=reading.get("group")
        )
        return replace(
            table, classes=tuple(map(str, bunch.target_names)), key=key, name=key, origin="embedded"
        )
    if is_public(key):
        return _public_table(key, mirror_folder(data_dir))
    return replace(read_table(Path(key).expanduser(), target, **reading), reading=reading)


def _public_table(key: str, mirror: Path | None) -> Table:
    if mirror and not mirror.is_dir():
        raise InputError(f"The mirror folder {mirror} does not exist. Fill it with `fslib fetch`.")
    if mirror and (mirror / f"{key}.csv.gz").exists():
        table, name, origin = _read_mirror(mirror / f"{key}.csv.gz"), key, "mirror"
    else:
        frame, name = _download(key)
        table, origin = to_table(Sheet.from_frame(frame)), "OpenML"
    return replace(table, key=key, name=known()["name"].get(key, name), origin=origin)


def _read_mirror(path: Path) -> Table:
    try:
        text = gzip.decompress(path.read_bytes())
        if not text.endswith(b"\n"):
            raise EOFError("its last line is cut short")
        header = next(csv.reader([text.partition(b"\n")[0].decode()]))
        return read_table(path, header[-1], sep=",", encoding="utf-8", decimal=".")
    except (OSError, EOFError, zlib.error, ValueError, IndexError) as error:
        raise InputError(
            f"The mirror file {path} is damaged ({error}). Replace it with `fslib fetch`."
        ) from error


def _download(key: str) -> tuple[pd.DataFrame, str]:
    if key == "colon":
        raise InputError(
            "OpenML has no copy of colon. It is the data of Alon et al. (1999), `alon` in the R package "
            "datamicroarray. Save it in the mirror folder as colon.csv.gz, with the class last."
        )
    if key != "multiple-features":
        return openml.download(int(key))
    parts = [openml.download(data_id) for data_id in _MFEAT_PARTS]
    features = [frame.iloc[:, :-1].add_prefix(f"{name}_") for frame, name in parts]
    return pd.concat([*features, parts[0][0].iloc[:, -1]], axis=1), key


def fill_mirror(datasets: str, mirror: Path) -> None:
    """Download whatever the mirror lacks, or has damaged."""
    names = expand(datasets)
    if private := [name for name in names if not is_public(name)]:
        raise InputError(f"Not on OpenML: {', '.join(private)}. Give OpenML ids or a suite.")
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


def _fetch(dataset: str, mirror: Path) -> bool:
    path = mirror / f"{dataset}.csv.gz"
    try:
        _read_mirror(path)
    except InputError:
        frame, _ = _download(dataset)
        write_atomically(path, gzip.compress(frame.to_csv(index=False).encode(), mtime=0))
        return True
    return False
