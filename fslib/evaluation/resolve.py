"""The methods and models that a user asks for, looked up or taken in as plug-ins."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from fslib.comma_list import names_in
from fslib.errors import InputError, unknown
from fslib.evaluation.methods import BASELINE, CHANCE, METHODS, THESIS_METHODS, Method
from fslib.models.registry import MODELS, THESIS_MODELS, Model, new
from fslib.task_names import UNSUPERVISED, noun_for

Choices = str | Iterable[Any] | Mapping[str, Any]
Entry = TypeVar("Entry", Method, Model)
# A plug-in may take the name of a later built-in, as programs written before that one did.
_RESERVED = {
    "method": (*THESIS_METHODS, "laplacian", "clustering", CHANCE, BASELINE),
    "model": (*THESIS_MODELS, "tree", BASELINE),
}


def resolve_methods(methods: Choices) -> dict[str, Method]:
    return _resolve(methods, "method", METHODS)


def resolve_models(models: Choices) -> dict[str, Model]:
    return _resolve(models, "model", MODELS)


def resolve_model(model: Any, task: str) -> Model:
    [found] = resolve_models([model]).values()
    check_serves([found], task)
    return found


def check_serves(makers: Iterable[Method | Model], task: str) -> None:
    """Refuse any of these that cannot do the task."""
    unable = [maker for maker in makers if task not in maker.build]
    if unable:
        registry: Mapping[str, Method | Model] = METHODS if isinstance(unable[0], Method) else MODELS
        valid = ", ".join(name for name, maker in registry.items() if task in maker.build)
        why = ", for lack of labels" if task == UNSUPERVISED else ""
        raise InputError(
            f"{', '.join(maker.name for maker in unable)} cannot do a {noun_for(task)}{why}. "
            f"Use one of {valid}, or another --task."
        )


def _resolve(choices: Choices, kind: str, built_in: dict[str, Entry]) -> dict[str, Entry]:
    if isinstance(choices, str):
        choices = names_in(choices)
    if isinstance(choices, Mapping):
        named = list(choices.items())
    else:
        named = [(_name_of(choice), choice) for choice in choices]
    resolved: dict[str, Entry] = {}
    for name, choice in named:
        is_built_in = isinstance(choice, str) and ":" not in choice
        if is_built_in and (choice not in built_in or name != choice):
            raise unknown(kind, name, [*built_in, "module:Name"])
        if is_built_in and resolved.setdefault(name, built_in[name]) is built_in[name]:
            continue
        if name in _RESERVED[kind] or name in resolved:
            raise InputError(f"The {kind} name {name!r} is taken. Pass a dict that gives each its own name.")
        resolved[name] = new(f"fslib.evaluation.plugins.as_{kind}", name, choice)
    if not resolved:
        raise InputError(f"Give at least one {kind}: {', '.join(built_in)}, or module:Name.")
    return resolved


def _name_of(choice: Any) -> str:
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)
