"""Other people's methods and models, given as ``module:Name`` or as objects."""

import importlib
import inspect
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
from sklearn.base import clone
from sklearn.feature_selection import (
    chi2,
    f_classif,
    f_regression,
    mutual_info_classif,
    mutual_info_regression,
    r_regression,
)
from sklearn.neural_network import MLPClassifier
from sklearn.utils import get_tags

from fslib.errors import FAILURES, InputError, reason
from fslib.evaluation.methods import Method
from fslib.evaluation.selecting import takes_size
from fslib.evaluation.source_hash import is_local, source_hash
from fslib.models.mlp import MLP
from fslib.models.registry import MODELS, Builders, Model, Setup
from fslib.selectors import CFS, FDRSelector, FeatureClustering, Selector
from fslib.task_names import CLASSIFICATION, REGRESSION, SUPERVISED, UNSUPERVISED

_PREDICTORS = "classifier", "regressor"


def as_method(name: str, choice: Any) -> Method:
    by_task, hashed = _instances(name, choice, "selector", "get_support")
    selector = by_task[CLASSIFICATION]
    if _made_for(by_task[REGRESSION]) == CLASSIFICATION:
        del by_task[REGRESSION]
    if not _needs_labels(selector):
        by_task[UNSUPERVISED] = selector
    sized = takes_size(selector) or isinstance(selector, Selector)
    prepares_itself = isinstance(selector, Selector) and selector.prepares_itself
    return Method(
        name,
        name,
        "",
        "",
        _builders(by_task),
        takes_raw=prepares_itself,
        always_plain=prepares_itself,
        takes_size=sized,
        own_size=not sized or prepares_itself or isinstance(selector, CFS | FeatureClustering),
        only_own_size=isinstance(selector, FDRSelector),
        orders_classes=_made_for(selector) == REGRESSION,
        source_hash=hashed,
    )


def _needs_labels(selector: Any) -> bool:
    if isinstance(selector, Selector):
        selector = clone(selector)
        selector.task = UNSUPERVISED
    says_so = hasattr(selector, "__sklearn_tags__") and get_tags(selector).target_tags.required
    # Many do not say, but then their fit has no default for y.
    y = inspect.signature(selector.fit).parameters.get("y")
    return bool(says_so or _made_for(selector) or (y and y.default is y.empty))


def _made_for(selector: Any) -> str | None:
    """The one task that its score or its inner model suits, if that shows."""
    scorer = getattr(selector, "score_func", None)
    inner = _kind(getattr(selector, "estimator", None))
    if inner == "classifier" or scorer in (f_classif, chi2, mutual_info_classif):
        return CLASSIFICATION
    if inner == "regressor" or scorer in (f_regression, r_regression, mutual_info_regression):
        return REGRESSION
    return None


def as_model(name: str, choice: Any) -> Model:
    by_task, hashed = _instances(name, choice, "model", "predict", "fit_predict")
    if hasattr(by_task[CLASSIFICATION], "fit_predict") and _kind(by_task[CLASSIFICATION]) not in _PREDICTORS:
        return Model(name, name, _builders({UNSUPERVISED: by_task[CLASSIFICATION]}), source_hash=hashed)
    unfit = {CLASSIFICATION: "regressor", REGRESSION: "classifier"}
    served = {task: model for task, model in by_task.items() if _kind(model) != unfit[task]}
    single = type(by_task[CLASSIFICATION]) in (MLP, MLPClassifier)  # as the built-in one is
    return Model(name, name, _builders(served), single_precision=single, source_hash=hashed)


def hash_of(name: str) -> str:
    """Of the settings and source behind ``module:Name``."""
    return _instances(name, name, "estimator", "fit")[1]


def _kind(estimator: Any) -> str | None:
    return get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None


def _import(spec: str) -> tuple[ModuleType, Any]:
    module_name, _, attribute = spec.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
        return module, getattr(module, attribute)
    except FAILURES as error:
        raise InputError(
            f"Could not import {spec}: {reason(error)}. "
            "The module must be installed, or in the working directory."
        ) from error


def _instances(name: str, choice: Any, kind: str, *needs: str) -> tuple[dict[str, Any], str]:
    """The estimator as each task would use it, and the hash of its source."""
    module, choice = _import(choice) if isinstance(choice, str) else (None, choice)
    try:
        by_task = {
            task: clone(_construct(choice, task) if inspect.isclass(choice) else choice)
            for task in SUPERVISED
        }
    except FAILURES as error:
        raise InputError(f"{name} is not usable as a scikit-learn {kind}: {reason(error)}") from error
    if not any(hasattr(by_task[CLASSIFICATION], method) for method in needs):
        raise InputError(f"{name} is not a scikit-learn {kind}: it has no `{needs[0]}`.")
    return by_task, source_hash(by_task[CLASSIFICATION], module)


def _construct(kind: type, task: str) -> Any:
    arguments = inspect.signature(kind).parameters
    if "estimator" in arguments and arguments["estimator"].default is inspect.Parameter.empty:
        return kind(MODELS["linear"].build[task](Setup(0)))
    if task == REGRESSION and "score_func" in arguments and arguments["score_func"].default is f_classif:
        return kind(score_func=f_regression)
    return kind()


def _builders(by_task: dict[str, Any]) -> Builders:
    """Pickled with any source that is local, since a worker may not have the file."""
    for name, module in list(sys.modules.items()):
        if is_local(name, module):
            cloudpickle.register_pickle_by_value(module)
    return {task: partial(_seeded, cloudpickle.dumps(estimator)) for task, estimator in by_task.items()}


def _seeded(pickled: bytes, setup: Setup) -> Any:
    estimator = cloudpickle.loads(pickled)
    unseeded = [name for name, value in estimator.get_params().items() if value is None]
    return estimator.set_params(**{name: setup.seed for name in unseeded if name.endswith("random_state")})
