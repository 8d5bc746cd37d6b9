"""What a report says besides the advice: suspicious columns, similar datasets, and code to paste."""

import json
import re
from importlib import import_module

import numpy as np
import pandas as pd

from fslib.advice import JSON_FIELDS
from fslib.advice.recommend import Advice
from fslib.data import Table
from fslib.data.meta import class_balance
from fslib.evaluation.metrics import Prediction
from fslib.models import MODELS, Setup
from fslib.selectors.core.binning import quantile_codes

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|row|no|nr)$)|[a-z]I[Dd]$")


def _left_to_guess(values: np.ndarray, y: np.ndarray) -> float:
    """The share of errors that remains when each row takes the class of the row before it in this column."""
    shuffled = np.random.default_rng(0).permutation(len(y))  # or a file sorted by class would settle ties
    labels = y[shuffled[np.argsort(values[shuffled], kind="stable")]]
    by_chance = len(y) * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    return max(np.count_nonzero(np.diff(labels)) - y.max(), 0) / by_chance


def suspicious_columns(table: Table) -> list[str]:
    """A warning for each column that looks like an identifier, or that all but gives the target."""
    warnings, y = [], table.y if table.classes else quantile_codes(table.y, 10)
    for name, values in zip(table.columns, table.X.T, strict=True):
        if name not in table.categories and np.all(values == np.round(values)):
            distinct = len(np.unique(values))
            counts_up = distinct == len(values) and (
                np.ptp(values) < 2 * distinct or np.all(np.diff(values) > 0)
            )
            if counts_up or (_ID_NAME.search(name) and distinct > 10):
                warnings.append(f"{name!r} looks like an identifier. Drop it, or make it the group column.")
        if _left_to_guess(values, y) < 0.02:
            what = "class" if table.classes else "target"
            warnings.append(
                f"{name!r} gives the {what} away. Drop it unless it is known before the {what} is."
            )
    return warnings


def best_guess(table: Table) -> Prediction:
    """The answers of a model that sees no column."""
    y = table.y
    if not table.classes:
        return Prediction(y, np.full(len(y), y.mean()), np.empty(0))
    sizes = np.bincount(y)
    return Prediction(y, np.full(len(y), sizes.argmax()), sizes, np.tile(sizes / len(y), (len(y), 1)), True)


def similar_datasets(table: Table, datasets: pd.DataFrame, count: int = 3) -> pd.DataFrame:
    """The nearest of a run's datasets, by standardised log shape and class balance."""
    sizes = ["n_instances", "n_features", "n_classes"]
    theirs = np.column_stack([np.log(datasets[sizes]), datasets["class_balance"]])
    ours = [*np.log([*table.X.shape, len(table.classes)]), class_balance(table.y)]
    spread = theirs.std(axis=0)
    distance = np.linalg.norm((theirs - ours) / np.where(spread > 0, spread, 1), axis=1)
    return datasets.assign(distance=distance).nsmallest(count, "distance")


def _listing(names: list[str]) -> str:
    return "[\n" + "".join(f"    {name!r},\n" for name in names) + "]" if names else "[]"


_RAW_PIPELINE = """from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
{}

numbers = {}
categories = {}


def chosen(frame):
    kept = frame[numbers + categories].astype(dict.fromkeys(categories, "category"))
    return kept.set_axis(range(kept.shape[1]), axis=1)  # LightGBM refuses some names


pipeline = make_pipeline(FunctionTransformer(chosen), {})
"""


def pipeline_code(table: Table, advice: Advice, classifier: str) -> str:
    """Source that defines ``pipeline``, for a DataFrame with the table's column names."""
    numbers = [name for name in advice.columns if name not in table.categories]
    categories = [name for name in advice.columns if name in table.categories]
    if ":" in classifier:
        module, _, name = classifier.partition(":")
        imported = getattr(import_module(module), name)
        model_import, model = (
            f"from {module} import {name}",
            f"{name}()" if isinstance(imported, type) else name,
        )
    else:
        built = MODELS[classifier].build[table.task](Setup(0))
        package = re.match(r"sklearn\.\w+|\w+", type(built).__module__)
        model_import, model = (
            f"from {package and package[0]} import {type(built).__name__}",
            " ".join(repr(built).split()),
        )
        if MODELS[classifier].form == "raw":
            return _RAW_PIPELINE.format(model_import, _listing(numbers), _listing(categories), model)
    return f"""from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
{model_import}

numbers = {_listing(numbers)}
categories = {_listing(categories)}
scaled = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
indicators = make_pipeline(
    SimpleImputer(strategy="most_frequent"),
    OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False),
)
pipeline = make_pipeline(
    make_column_transformer((scaled, numbers), (indicators, categories)),
    {model},
)
"""


def as_json(advice: Advice, classifier: str, warnings: list[str]) -> str:
    fields = {name: getattr(advice, name) for name in ("task", "metric", *JSON_FIELDS, "notices")}
    return json.dumps({"classifier": classifier, **fields, "warnings": warnings}, indent=2) + "\n"
