"""Other people's selectors and classifiers, given as ``module:Name`` or as objects."""

import hashlib
import importlib
import inspect
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from fslib.errors import FAILURES, InputError, reason, unknown
from fslib.study.protocol import CLASSIFIERS, PRESETS, SELECTORS

Choices = str | Iterable[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Plugin:
    pickled: bytes  # with its source where that is local, since a worker may not have the file
    source_hash: str

    def build(self, seed: int) -> Any:
        estimator = cloudpickle.loads(self.pickled)
        unseeded = [name for name, value in estimator.get_params().items() if value is None]
        return estimator.set_params(**{name: seed for name in unseeded if name.endswith("random_state")})


def resolve_methods(methods: Choices) -> dict[str, Plugin | None]:
    """Each method by name, with None for a built-in one."""
    return _resolve(methods, "method", SELECTORS, "get_support")


def resolve_classifiers(classifiers: Choices) -> dict[str, Plugin | None]:
    return _resolve(classifiers, "classifier", CLASSIFIERS, "predict")


def build_classifier(classifier: Any, seed: int) -> Any:
    """One classifier, as the corrected protocol has it."""
    [(name, plugin)] = resolve_classifiers([classifier]).items()
    return plugin.build(seed) if plugin else PRESETS["corrected"].classifier(name)


def _resolve(choices: Choices, kind: str, built_in: Collection[str], needs: str) -> dict[str, Plugin | None]:
    if isinstance(choices, str):
        choices = [name.strip() for name in choices.split(",") if name.strip()]
    named = choices.items() if isinstance(choices, Mapping) else [(_name_of(each), each) for each in choices]
    resolved: dict[str, Plugin | None] = {}
    for name, choice in named:
        if isinstance(choice, str) and ":" not in choice:
            if choice not in built_in or name != choice:
                raise unknown(kind, name, [*built_in, "module:Name"])
            resolved[name] = None
        elif name in (*built_in, "none") or name in resolved:
            raise InputError(f"The {kind} name {name!r} is taken. Pass a dict that gives each its own name.")
        else:
            resolved[name] = _plugin(name, choice, kind, needs)
    if not resolved:
        raise InputError(f"Give at least one {kind}: {', '.join(built_in)}, or module:Name.")
    return resolved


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


def _plugin(name: str, choice: Any, kind: str, needs: str) -> Plugin:
    module, choice = _import(choice) if isinstance(choice, str) else (None, choice)
    try:
        if inspect.isclass(choice):
            wraps = inspect.signature(choice).parameters.get("estimator")
            required = wraps is not None and wraps.default is wraps.empty
            choice = choice(*([LogisticRegression(max_iter=1000)] if required else []))
        estimator = clone(choice)
    except FAILURES as error:
        raise InputError(f"{name} is not usable as a scikit-learn {kind}: {reason(error)}") from error
    if not hasattr(estimator, needs):
        raise InputError(f"{name} is not a scikit-learn {kind}: it has no `{needs}`.")
    for loaded_name, loaded in list(sys.modules.items()):
        if inspect.ismodule(loaded) and _is_local(loaded_name, loaded):
            cloudpickle.register_pickle_by_value(loaded)
    return Plugin(cloudpickle.dumps(estimator), _source_hash(estimator, module))


def _is_local(name: str, module: ModuleType) -> bool:
    """Whether the module was imported from the working directory."""
    top, file = Path.cwd() / name.partition(".")[0], Path(vars(module).get("__file__") or "")
    return top.name != "fslib" and (file == Path(f"{top}.py") or file.is_relative_to(top))


def _source_hash(estimator: Any, named_module: ModuleType | None) -> str:
    with config_context(print_changed_only=False):
        settings = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(sorted(estimator.get_params().items())))
    parts = [type(estimator).__qualname__, settings]
    defined_in = sys.modules.get(type(estimator).__module__)
    for module in named_module, defined_in:
        with suppress(OSError, TypeError):
            parts.append(Path(inspect.getfile(module)).read_text("utf-8"))  # type: ignore[arg-type]
    if len(parts) == 2:  # defined in a notebook or at a prompt
        code = [each.__code__ for each in vars(type(estimator)).values() if inspect.isfunction(each)]
        constants = [[value for value in each.co_consts if not inspect.iscode(value)] for each in code]
        parts.append(repr([[(each.co_code, each.co_names) for each in code], constants]))
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
