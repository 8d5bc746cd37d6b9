"""How an experiment is run: the protocol, and the built-in methods and classifiers under it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from fslib import selectors
from fslib.errors import InputError, unknown

SELECTORS: dict[str, type[selectors.Selector]] = {
    "gini": selectors.Gini,
    "relieff": selectors.ReliefF,
    "spec": selectors.SPEC,
    "rfs": selectors.RFS,
    "cfs": selectors.CFS,
    "cmim": selectors.CMIM,
    "jmi": selectors.JMI,
    "mrmr": selectors.MRMR,
    "laplacian": selectors.LaplacianScore,
    "clustering": selectors.FeatureClustering,
    "random": selectors.RandomSelector,
}
THESIS_METHODS = tuple(SELECTORS)[:8]
THESIS_CLASSIFIERS = ("nb", "knn", "lda", "mlp")
CLASSIFIERS = (*THESIS_CLASSIFIERS, "tree")
#: Raise an entry, such as "method jmi", from 1 when a change alters its results.
REVISIONS: dict[str, int] = {}

Variant = Literal["default", "skfeature"]
Input = Literal["values", "codes"]


class Protocol(BaseModel):
    """Every choice that changes a run's numbers. The defaults are the ``corrected`` protocol."""

    model_config = ConfigDict(frozen=True)

    folds: int = Field(default=10, ge=2)
    seed: int = Field(default=1, ge=0, lt=2**31)
    bins: int = Field(default=10, ge=2, le=255)
    exponents: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = Field(
        default=(0.5, 0.6, 0.7, 0.8, 0.9), min_length=1
    )
    gini_variant: Variant = "default"
    spec_variant: Variant = "default"
    other_variants: Variant = "default"
    bins_from: Literal["training", "all"] = "training"
    selector_input: Input = "values"
    leaks: Literal["drop", "keep"] = "drop"
    split: Literal["stratified", "shuffled"] = "stratified"
    classifier_input: Input = "values"
    metric: Literal["balanced_accuracy", "accuracy"] = "balanced_accuracy"

    @field_validator("exponents", mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("exponents")
    @classmethod
    def _ascending(cls, value: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(value)))

    def changed(self, changes: Mapping[str, Any]) -> "Protocol":
        """A copy with some fields changed. Values may be text, as on a command line."""
        for name in changes.keys() - Protocol.model_fields:
            raise unknown("protocol field", name, Protocol.model_fields)
        try:
            return Protocol(**{**dict(self), **changes})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0]}={first['input']!r}: {first['msg']}.") from error

    def differences(self, other: "Protocol") -> dict[str, Any]:
        """This protocol's value of each field where the other's is not the same."""
        return {name: value for name, value in self if getattr(other, name) != value}

    @property
    def name(self) -> str:
        """The nearest preset, and what was changed from it."""
        preset = min(PRESETS, key=lambda name: len(self.differences(PRESETS[name])))
        changes = ", ".join(f"{name}={value}" for name, value in self.differences(PRESETS[preset]).items())
        return f"{preset} with {changes}" if changes else preset

    def sizes(self, n_features: int) -> dict[float, int]:
        return {exponent: round(n_features**exponent) for exponent in self.exponents}

    def n_bins(self, n_rows: int) -> int:
        return max(min(n_rows // 3, self.bins), 2)

    def selector(self, method: str, n_rows: int, random_state: int) -> selectors.Selector:
        selector = SELECTORS[method]()
        variant = {"gini": self.gini_variant, "spec": self.spec_variant}.get(method, self.other_variants)
        offered = {"variant": variant, "n_bins": self.n_bins(n_rows), "random_state": random_state}
        return selector.set_params(**{name: offered[name] for name in offered.keys() & selector.get_params()})

    def classifier(self, name: str) -> Any:
        return {
            "nb": MultinomialNB() if self.classifier_input == "codes" else GaussianNB(),
            "knn": KNeighborsClassifier(),
            "lda": LinearDiscriminantAnalysis(),
            "mlp": MLPClassifier(alpha=0, random_state=self.seed),
            "tree": DecisionTreeClassifier(random_state=self.seed),
        }[name]


PRESETS = {
    "corrected": Protocol(),
    "thesis": Protocol(
        gini_variant="skfeature",
        spec_variant="skfeature",
        other_variants="skfeature",
        bins_from="all",
        selector_input="codes",
        leaks="keep",
        split="shuffled",
        classifier_input="codes",
        metric="accuracy",
    ),
}


def preset(name: str) -> Protocol:
    if name not in PRESETS:
        raise unknown("protocol", name, PRESETS)
    return PRESETS[name]


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Turn texts such as "bins=5" into changes for ``Protocol.changed``."""
    changes = {}
    for setting in settings:
        name, equals, changes[name.strip()] = setting.partition("=")
        if not equals:
            raise InputError(f"A setting is FIELD=VALUE, such as bins=5; got {setting!r}.")
    return changes
