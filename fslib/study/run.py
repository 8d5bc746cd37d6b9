"""Open stored runs."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from fslib.errors import InputError
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.source_hash import same_source
from fslib.study.manifest import Manifest
from fslib.study.protocol import Protocol
from fslib.study.recorded import locate
from fslib.study.store import KEYS, Store, datasets_frame


@dataclass(frozen=True, eq=False)
class Run:
    """A stored run.

    `The statistics chapter <statistics.html#with-the-dataset-as-the-unit>`__ analyses one.

    Attributes
    ----------
    results : DataFrame
        A row for each dataset, fold, method, size and model (the column ``classifier``), with a column for
        each metric. ``size`` is a power such as "m^0.5", whose ``exponent`` is given too, a number such as
        "10", or "own". The baseline is the method "none" at the size "all" and exponent 1. ``confusion`` is
        the matrix of true by predicted class, row after row. For a regression, ``moments`` holds the test
        rows' number, their target's mean and variance, and the mean squared error. ``engine`` says what
        trained an MLP.
    selections : DataFrame
        The ``columns`` picked for each dataset, fold, method and size, best first.
    datasets : DataFrame
        Each dataset's meta-features and design cell. A regression has no classes.
    left_out : list of str
        What could not be joined, and why.

    References
    ----------
    Njoku, U. F. (2021). *A Study on the Impact of Feature Selection on Data Analysis*.

    Examples
    --------
    >>> from fslib import load_run
    >>> run = load_run("clustering")
    >>> run
    <Run: corrected, 5 datasets, 2600 results>
    >>> sorted(run.results["classifier"].unique())
    ['nb', 'tree']
    """

    manifest: Manifest
    results: pd.DataFrame = field(repr=False)
    selections: pd.DataFrame = field(repr=False)
    datasets: pd.DataFrame = field(repr=False)
    left_out: list[str]

    @property
    def protocol(self) -> Protocol:
        return self.manifest.protocol

    def __repr__(self) -> str:
        return f"<Run: {self.protocol.name}, {len(self.datasets)} datasets, {len(self.results)} results>"


def asked_for(results: pd.DataFrame, wanted: dict[str, list[str]]) -> pd.DataFrame:
    """The rows with a wanted value in each of these columns, and their baselines."""
    return results[results[list(wanted)].isin(wanted | {"method": [*wanted["method"], BASELINE]}).all(axis=1)]


def made_by(rows: pd.DataFrame, names: list[str]) -> pd.Series:
    """A mask of the rows of these plug-ins, or built-ins such as "method jmi"."""
    makers = rows.filter(["method", "classifier"])
    return makers.isin({kind: [name.removeprefix(f"{kind} ") for name in names] for kind in makers}).any(
        axis=1
    )


def _defined_otherwise(joined: Manifest, other: Manifest) -> tuple[list[str], list[str]]:
    """The other run's plug-ins and built-ins whose names mean something else here. The rest are added."""
    plugins = set(joined.plugins)
    built_in = {name.partition(" ")[2] for name in joined.built_ins}
    code = [
        name
        for name, new in other.plugins.items()
        if name in built_in - plugins
        or not same_source(*sorted([joined.plugins.setdefault(name, new), new], key=len))
    ]
    revised = [
        name
        for name, new in other.built_ins.items()
        if name.partition(" ")[2] in plugins - built_in
        or not joined.built_ins.setdefault(name, new).same_as(new)
    ]
    return code, revised


def load_run(*runs: str | Path) -> Run:
    """Open a run by its folder, or a recorded one by its name.

    Several are joined where they agree with the first on protocol, data and plug-ins. What does not
    is left out with a warning. Where two hold the same row, the earlier one's is kept.
    """
    if not runs:
        raise InputError("load_run needs a folder, or the name of a recorded run.")
    stores = [Store(locate(run)) for run in runs]
    manifests = list(filter(None, (store.manifest() for store in stores)))
    joined = manifests[0]
    left_out = []
    parts: dict[str, list[pd.DataFrame]] = {kind: [] for kind in KEYS}
    for run, store, manifest in zip(runs, stores, manifests, strict=True):
        changes = manifest.protocol.differences(joined.protocol)
        if changes:
            left_out.append(f"Left out all of {run}: its protocol differs in {', '.join(changes)}.")
            continue
        rows = {kind: store.read(kind) for kind in KEYS}
        manifest.account_for(rows["results"])
        rows["results"]["engine"] = manifest.uses_engine(rows["results"]).map({True: manifest.engine})
        data = [
            key
            for key, new in manifest.datasets.items()
            if not joined.datasets.setdefault(key, new).same_data(new.sha256, new.columns_sha256)
        ]
        for key in manifest.datasets.keys() - data:
            shared = manifest.datasets[key].metrics
            joined.datasets[key].metrics = [name for name in joined.datasets[key].metrics if name in shared]
        code, revised = _defined_otherwise(joined, manifest)
        left_out += [f"Left out dataset {key} of {run}: its values or headers differ." for key in data]
        left_out += [f"Left out {name} of {run}: its source differs." for name in code]
        left_out += [f"Left out the {name} of {run}: fslib defined it otherwise." for name in revised]
        joined.hardware += [machine for machine in manifest.hardware if machine not in joined.hardware]
        joined.versions += [software for software in manifest.versions if software not in joined.versions]
        for kind, frame in rows.items():
            parts[kind].append(frame[~frame["dataset"].isin(data) & ~made_by(frame, [*code, *revised])])
    for notice in left_out:
        warnings.warn(notice, stacklevel=2)
    whole = {kind: pd.concat(parts[kind]).drop_duplicates(KEYS[kind], ignore_index=True) for kind in KEYS}
    return Run(joined, whole["results"], whole["selections"], datasets_frame(joined), left_out)
