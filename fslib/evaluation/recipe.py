"""The settings that reach a fold's work. A study's protocol adds which folds and sizes there are."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fslib.data import Table
from fslib.evaluation.methods import Method
from fslib.models import Model, Setup

Variant = Literal["default", "skfeature"]
Input = Literal["values", "codes"]


def least_rows(table: Table) -> int:
    """In a smaller leaf or neighbourhood, the rarer of two classes would seldom be seen at all."""
    if len(table.classes) != 2:
        return 1
    rare, common = sorted(np.bincount(table.y))
    return int(min(common / rare, np.sqrt(len(table.y)))) if common >= 10 * rare else 1


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    folds: int = Field(default=10, ge=2)
    seed: int = Field(default=1, ge=0, lt=2**31)
    bins: int = Field(default=10, ge=2, le=255)
    gini_variant: Variant = "default"
    spec_variant: Variant = "default"
    other_variants: Variant = "default"
    bins_from: Literal["training", "all"] = "training"
    selector_input: Input = "values"
    classifier_input: Input = "values"
    class_weights: Literal["none", "balanced", "decisions"] = "none"
    preparation: Literal["plain", "robust"] = "plain"

    def is_robust(self, given: Input) -> bool:
        return self.preparation == "robust" and given == "values"

    def for_method(self, method: Method) -> Self:
        return self.model_copy(update={"preparation": "plain"}) if method.always_plain else self

    def n_bins(self, n_rows: int) -> int:
        return max(min(n_rows // 3, self.bins), 2)

    def variant(self, method: Method) -> str:
        return getattr(self, method.variant_field)

    def build_selector(self, method: Method, task: str, n_rows: int, seed: int) -> Any:
        robust = self.for_method(method).is_robust(self.selector_input)
        return method.build[task](Setup(seed, False, self.n_bins(n_rows), self.variant(method), robust))

    def build_model(self, model: Model, task: str, least_rows: int = 1) -> Any:
        return model.build[task](Setup(self.seed, self.classifier_input == "codes", least_rows=least_rows))
