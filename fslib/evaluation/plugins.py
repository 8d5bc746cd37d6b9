"""Methods and models by name, and other people's, given as ``module:Name`` or as objects."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle
from sklearn.base import clone
from sklearn.feature_selection import chi2, f_classif, f_regression, mutual_info_classif
from sklearn.neural_network import MLPClassifier
from sklearn.utils import get_tags

from fslib.data.table import CLASSIFICATION, REGRESSION
from fslib.errors import FAILURES, InputError, reason, unknown
from fslib.evaluation.methods import BASELINE, CHANCE, METHODS, THESIS_METHODS, Method, traits
from fslib.evaluation.selecting import takes_size
from fslib.evaluation.source_hash import is_local, source_hash
from fslib.models.mlp import MLP
from fslib.models.registry import MODELS, THESIS_MODELS, Builders, Model, Setup
from fslib.selectors import Selector

Choices = str | Iterable[Any] | Mapping[str, Any]
Entry = TypeVar("Entry", Method, Model)
# A plug-in may take the name of a later built-in, as programs written before that one did.
_RESERVED = {
    "method": (*THESIS_METHODS, "laplacian", "clustering", CHANCE, BASELINE),
    "model": (*THESIS_MODELS, "tree", BASELINE),
}


def resolve_methods(methods: Choices) -> dict[str, Method]:
    return _resolve(methods, "method", METHODS, _method)


def resolve_models(models: Choices) -> dict[str, Model]:
    return _resolve(models, "model", MODELS, _model)


def resolve_model(model: Any, task: str) -> Model:
    [found] = resolve_models([model]).values()
    if task not in found.build:
        valid = ", ".join(name for name, each in MODELS.items() if task in each.build)
        raise InputError(f"The model {found.name} cannot do a {task}. Use one of {valid}, or another --task.")
    return found


def build_classifier(classifier: Any, seed: int) -> Any:
    return resolve_model(classifier, CLASSIFICATION).build[CLASSIFICATION](Setup(seed))


def _resolve(
    choices: Choices, kind: str, built_in: dict[str, Entry], plugin: Callable[[str, Any], Entry]
) -> dict[str, Entry]:
    if isinstance(choices, str):
        choices = [name.strip() for name in choices.split(",") if name.strip()]
    named = choices.items() if isinstance(choices, Mapping) else [(_name_of(each), each) for each in choices]
    resolved: dict[str, Entry] = {}
    for name, choice in named:
        if isinstance(choice, str) and ":" not in choice:
            if choice not in built_in or name != choice:
                raise unknown(kind, name, [*built_in, "module:Name"])
            resolved[name] = built_in[name]
        elif name in _RESERVED[kind] or name in resolved:
            raise InputError(f"The {kind} name {name!r} is taken. Pass a dict that gives each its own name.")
        else:
            resolved[name] = plugin(name, choice)
    if not resolved:
        raise InputError(f"Give at least one {kind}: {', '.join(built_in)}, or module:Name.")
    return resolved


def _method(name: str, choice: Any) -> Method:
    by_task, hashed = _instances(name, choice, "selector", "get_support")
    selector, scorer = by_task[CLASSIFICATION], getattr(by_task[REGRESSION], "score_func", None)
    inner = _kind(getattr(by_task[REGRESSION], "estimator", None))
    if inner == "classifier" or scorer in (f_classif, chi2, mutual_info_classif):
        del by_task[REGRESSION]
    sized = takes_size(selector) or isinstance(selector, Selector)
    facts = {"takes_size": sized, "own_size": not sized, "source_hash": hashed, **traits(selector)}
    return Method(name, name, "", "", _builders(by_task), **facts)


def _model(name: str, choice: Any) -> Model:
    by_task, hashed = _instances(name, choice, "model", "predict")
    unfit = {CLASSIFICATION: "regressor", REGRESSION: "classifier"}
    served = {task: each for task, each in by_task.items() if _kind(each) != unfit[task]}
    single = type(by_task[CLASSIFICATION]) in (MLP, MLPClassifier)  # as the built-in one is
    return Model(name, name, _builders(served), single_precision=single, source_hash=hashed)


def _kind(estimator: Any) -> str | None:
    return get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None


def _name_of(choice: Any) -> str:
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)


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


def _instances(name: str, choice: Any, kind: str, needs: str) -> tuple[dict[str, Any], str]:
    """The estimator as each task would use it, and the hash of its source."""
    module, choice = _import(choice) if isinstance(choice, str) else (None, choice)
    try:
        by_task = {
            task: clone(_construct(choice, task) if inspect.isclass(choice) else choice)
            for task in (CLASSIFICATION, REGRESSION)
        }
    except FAILURES as error:
        raise InputError(f"{name} is not usable as a scikit-learn {kind}: {reason(error)}") from error
    if not hasattr(by_task[CLASSIFICATION], needs):
        raise InputError(f"{name} is not a scikit-learn {kind}: it has no `{needs}`.")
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
    return {task: partial(_seeded, cloudpickle.dumps(each)) for task, each in by_task.items()}


def _seeded(pickled: bytes, setup: Setup) -> Any:
    estimator = cloudpickle.loads(pickled)
    unseeded = [name for name, value in estimator.get_params().items() if value is None]
    return estimator.set_params(**{name: setup.seed for name in unseeded if name.endswith("random_state")})
