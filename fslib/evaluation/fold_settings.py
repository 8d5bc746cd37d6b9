"""The settings that reach a fold's work. A study's protocol adds which folds and sizes there are."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fslib.evaluation.methods import Method
from fslib.models import Model, Setup

Variant = Literal["default", "skfeature"]
Input = Literal["values", "codes"]
#: "codes" is the thesis's: equal-width bins in place of values. A sparse table has its own.
Preparation = Literal["codes", "plain", "robust", "sparse"]


def sizes_of_classes(y: np.ndarray) -> tuple[int, ...]:
    """Of those that occur."""
    return tuple(np.unique(y, return_counts=True)[1].tolist())


class FoldSettings(BaseModel):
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

    def method_preparation(self, method: Method) -> Preparation:
        if self.selector_input == "codes":
            return "codes"
        return "plain" if method.always_plain else self.preparation

    def model_preparation(self) -> Preparation:
        return "codes" if self.classifier_input == "codes" else self.preparation

    def n_bins(self, n_rows: int) -> int:
        return max(min(n_rows // 3, self.bins), 2)

    def variant(self, method: Method) -> str:
        return getattr(self, method.variant_field)

    def build_selector(self, method: Method, task: str, n_rows: int, seed: int) -> Any:
        robust = self.method_preparation(method) == "robust"
        return method.build[task](Setup(seed, False, self.n_bins(n_rows), self.variant(method), robust))

    def build_model(self, model: Model, task: str, class_sizes: tuple[int, ...] = ()) -> Any:
        return model.build[task](Setup(self.seed, self.classifier_input == "codes", class_sizes=class_sizes))

    def revision_of(self, maker: Method | Model) -> int:
        """Results are comparable only while this stays the same."""
        if isinstance(maker, Model) and self.class_weights == "decisions":
            return maker.revision + maker.decisions_revision - 1
        return maker.revision
