"""The thesis's way of choosing datasets from OpenML's catalogue, summarised without keeping its rows."""

import hashlib
import json
import warnings
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.preprocessing import KBinsDiscretizer

from fslib.data import openml
from fslib.errors import InputError
from fslib.sources import RUNS

SUMMARY = RUNS / "catalogue.json"
DEFAULTS = {"max_features": 1000, "max_instances": 10_000, "max_classes": 19, "bins": 2, "seed": 0}
FACTORS = ("features", "instances", "balance")
_QUALITIES = {
    "NumberOfFeatures": "features",
    "NumberOfInstances": "instances",
    "NumberOfClasses": "classes",
    "NumberOfMissingValues": "missing",
    "NumberOfSymbolicFeatures": "symbolic",
    "MajorityClassSize": "largest",
    "MinorityClassSize": "smallest",
}


def read_catalogue(source: str) -> pd.DataFrame:
    """A CSV file of OpenML's listing, or "openml" for the live one."""
    try:
        read = partial(pd.read_csv, float_precision="round_trip")  # the same digits under every pandas
        listing = openml.listing() if source == "openml" else read(Path(source).expanduser())
        numbers = listing[list(_QUALITIES)].astype(float).rename(columns=_QUALITIES)
        return numbers.assign(
            id=listing["did"], name=listing["name"], entropy=listing.get("ClassEntropy", np.nan)
        )
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise InputError(f"{source} is not a CSV of OpenML's listing: {error}") from error


def _balance(rows: pd.DataFrame) -> pd.Series:
    """Without an entropy, the classes between the largest and the smallest are taken to be equal."""
    others = (rows["classes"] - 2).clip(lower=1)
    middle = (rows["instances"] - rows["largest"] - rows["smallest"]).clip(lower=0) / others
    parts = [entr(size / rows["instances"]) for size in (rows["largest"], rows["smallest"], middle)]
    estimate = (parts[0] + parts[1] + others * parts[2]) / np.log(2)
    return (rows["entropy"].fillna(estimate) / np.log2(rows["classes"])).clip(0, 1)


def eligible(rows: pd.DataFrame, settings: dict[str, int]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The datasets that pass the thesis's filter, and how many are left after each rule."""
    rules = {
        "listed": rows["id"].notna(),
        f"at most {settings['max_features']:,} columns": rows["features"] <= settings["max_features"],
        f"at most {settings['max_instances']:,} rows": rows["instances"] <= settings["max_instances"],
        f"2 to {settings['max_classes']} classes": rows["classes"].between(2, settings["max_classes"])
        & rows["largest"].notna(),
        "no missing values": rows["missing"] == 0,
        "numeric but for one target": rows["symbolic"] == 1,
    }
    passed = pd.DataFrame(rules).cummin(axis=1)
    kept = rows[passed.iloc[:, -1]]
    if len(kept) < 2 * settings["bins"]:
        raise InputError(f"Only {len(kept)} datasets pass the filter. Loosen its limits.")
    return kept.assign(balance=_balance(kept)), {rule: int(count) for rule, count in passed.sum().items()}


def _scheme(rows: pd.DataFrame, strategy: str, log: bool, bins: int, seed: int) -> dict[str, Any]:
    values = rows[list(FACTORS)].copy()
    if log:
        values[["features", "instances"]] = np.log(values[["features", "instances"]])
    binner = KBinsDiscretizer(
        bins, encode="ordinal", strategy=strategy, quantile_method="averaged_inverted_cdf"
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about empty bins, which the summary shows
        codes = pd.DataFrame(binner.fit_transform(values).astype(int), rows.index, FACTORS)
    cell = (rows["classes"] > 2).astype(int).astype(str) + codes.astype(str).sum(axis=1)
    ranges = {
        name: rows[name].groupby(codes[name]).agg(["min", "max", "size"]).to_dict("records")
        for name in FACTORS
    }
    every_cell = ["".join(digits) for digits in product("01", *["".join(map(str, range(bins)))] * 3)]
    rng = np.random.default_rng(seed)
    cells = {name: _cell(rows[cell == name], rng) for name in every_cell}
    return {"strategy": strategy, "log": log, "bins": ranges, "cells": cells}


def _cell(rows: pd.DataFrame, rng: np.random.Generator) -> dict[str, Any]:
    """A cell's counts on an 8 x 8 grid of log sizes, and a pick from each side of its diagonal."""
    if rows.empty:
        return {"count": 0, "picks": []}
    sizes = np.log10(rows[["features", "instances"]].to_numpy())
    low = sizes.min(axis=0) - 0.01
    high = sizes.max(axis=0) + 0.01
    place = (sizes - low) / (high - low)
    above = place[:, 1] > place[:, 0]
    square = (8 * place).astype(int)
    picks = []
    for side, members in ("above", np.flatnonzero(above)), ("below", np.flatnonzero(~above)):
        for at in rng.permutation(members)[:1]:
            picks.append(
                {
                    "side": side,
                    "id": int(rows["id"].iloc[at]),
                    "name": rows["name"].iloc[at],
                    "square": square[at].tolist(),
                }
            )
    grid = np.histogram2d(square[:, 0], square[:, 1], bins=8, range=[(0, 8)] * 2)[0].astype(int).tolist()
    return {
        "count": len(rows),
        "picks": picks,
        "low": low.round(3).tolist(),
        "high": high.round(3).tolist(),
        "grid": grid,
    }


def summarise(rows: pd.DataFrame, settings: dict[str, int]) -> dict[str, Any]:
    kept, funnel = eligible(rows, settings)
    histograms = {}
    for name in "instances", "features", "classes", "balance":
        low = kept[name].min()
        high = kept[name].max()
        edges = {"classes": np.arange(low - 0.5, high + 1), "balance": np.linspace(0, 1, 21)}.get(
            name, np.geomspace(0.99 * max(low, 1), 1.01 * high, 21)
        )
        histograms[name] = {
            "counts": np.histogram(kept[name], edges)[0].tolist(),
            "edges": edges.round(3).tolist(),
        }
    schemes = product(("quantile", "uniform", "kmeans"), (False, True))
    return {
        "sha256": hashlib.sha256(rows.to_csv(index=False).encode()).hexdigest(),
        "settings": settings,
        "funnel": funnel,
        "estimated_balance": int((kept["entropy"].isna() & (kept["classes"] > 2)).sum()),
        "histograms": histograms,
        "schemes": [_scheme(kept, *scheme, settings["bins"], settings["seed"]) for scheme in schemes],
    }


def summary_for(catalogue: str, settings: dict[str, int]) -> dict[str, Any]:
    """The summary of a catalogue; without one, the recorded summary if it was made with these settings."""
    if catalogue:
        return summarise(read_catalogue(catalogue), settings)
    recorded = json.loads(SUMMARY.read_bytes())
    changed = [name for name, value in settings.items() if recorded["settings"][name] != value]
    if changed:
        raise InputError(
            f"Changing {', '.join(changed)} needs the catalogue itself. "
            "Add `-p catalogue openml`, or `-p catalogue FILE` for a CSV of OpenML's listing."
        )
    return recorded
