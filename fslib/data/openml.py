"""Datasets and the catalogue from OpenML."""

import json
import socket
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from itertools import count
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
from sklearn.datasets import fetch_openml

from fslib.errors import InputError

TIMEOUT = 60.0  # seconds of silence
LISTING = "https://www.openml.org/api/v1/json/data/list/limit/{}/offset/{}"
PAGE = 1000


class Download(NamedTuple):
    frame: pd.DataFrame  # with the target last
    name: str
    warnings: list[str]  # OpenML's, about this dataset


def _give_up_on_silence(*warning: object) -> None:
    """scikit-learn warns as it retries, and would wait out the timeout eight times."""
    error = sys.exception()
    if error and isinstance(getattr(error, "reason", error), TimeoutError):
        raise error


@contextmanager
def _asking(what: str, remedy: str) -> Iterator[None]:
    previous = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT)  # fetch_openml takes no timeout
    try:
        with warnings.catch_warnings(action="always"):
            warnings.showwarning = _give_up_on_silence  # type: ignore[assignment]
            yield
    except (OSError, HTTPException, ValueError, KeyError, EOFError) as error:
        cause = str(error).rstrip(".")
        if "not found" in cause:
            cause += " (OpenML gives the same answer when it is overloaded)"
        raise InputError(
            f"Could not get {what} from OpenML: {cause}. Try again later, or {remedy}."
        ) from error
    finally:
        socket.setdefaulttimeout(previous)


def download(data_id: int, cache: bool = True) -> Download:
    with _asking(f"dataset {data_id}", "give --data-dir a mirror folder, which `fslib fetch` fills afresh"):
        # The default parser fails under pandas 3.1 on a nominal column that holds numbers.
        fetched = fetch_openml(data_id=data_id, as_frame="auto", parser="liac-arff", n_retries=1, cache=cache)
    if len(fetched.target_names) != 1:
        raise InputError(f"OpenML dataset {data_id} has {len(fetched.target_names)} targets; it needs one.")
    # Sparse ARFF arrives as a matrix, and never as a frame.
    values = fetched.data if isinstance(fetched.data, pd.DataFrame) else fetched.data.toarray()
    frame = pd.DataFrame(values, columns=fetched.feature_names)
    for name, levels in (fetched.categories or {}).items():  # a matrix holds their positions
        frame[name] = frame[name].map(dict(enumerate(levels)))
    # What is not declared numeric is no measurement, even where most of it is digits.
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    about = fetched.details
    cautions = [f"OpenML reports a problem: {about[kind]}" for kind in ("error", "warning") if kind in about]
    if about["status"] != "active":
        status = about["status"].replace("_", " ")
        cautions.insert(0, f"This dataset is inactive on OpenML ({status}). Look for a newer version.")
    for caution in cautions:
        warnings.warn(f"Dataset {data_id}: {caution}", stacklevel=2)
    target = pd.Series(fetched.target, name=fetched.target_names[0])
    return Download(pd.concat([frame, target], axis=1), about["name"], cautions)


def listing() -> pd.DataFrame:
    """A row for every active dataset, with ``did``, ``name`` and its qualities."""
    rows = []
    with _asking("the catalogue", "give a catalogue file"):
        for offset in count(0, PAGE):
            try:
                with urlopen(LISTING.format(PAGE, offset)) as response:
                    page = json.load(response)["data"]["dataset"]
            except HTTPError as error:
                if error.code == 412 and b"372" in error.read():  # past the last page
                    break
                raise
            for entry in page:
                qualities = {item["name"]: item.get("value") or None for item in entry.get("quality", [])}
                rows.append({"did": int(entry["did"]), "name": entry["name"], **qualities})
            if len(page) < PAGE:
                break
        return pd.DataFrame(rows).drop_duplicates("did").sort_values("did", ignore_index=True)
