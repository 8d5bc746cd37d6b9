"""The orders of the columns that a user asks a choice to try."""

from collections.abc import Mapping

from fslib.advice import OWN_ORDER
from fslib.comma_list import names_in
from fslib.evaluation.methods import Method
from fslib.evaluation.resolve import Choices, resolve_methods


def resolve_orders(methods: Choices) -> tuple[dict[str, Method], bool]:
    """The methods among them, and whether the model's own order is."""
    if isinstance(methods, Mapping):
        return resolve_methods(methods), False
    asked = names_in(methods) if isinstance(methods, str) else list(methods)
    others = [method for method in asked if method != OWN_ORDER]
    wants_own_order = OWN_ORDER in asked
    return (resolve_methods(others) if others or not wants_own_order else {}), wants_own_order
