"""How an experiment is run."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from fslib.errors import InputError, unknown
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import CHANCE, METHODS, THESIS_METHODS, Method
from fslib.evaluation.metrics import METRICS, Metric
from fslib.evaluation.tasks import TASKS
from fslib.models.registry import MODELS, SKLEARN
from fslib.study.sizes import OWN, power
from fslib.task_names import CLASSIFICATION, UNSUPERVISED


def _in_words(value: Any) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or "none"
    return str(value)


class Protocol(FoldSettings):
    """Every choice that changes a run's numbers. The defaults are the ``corrected`` protocol.

    `The audit <audit.html#what-each-one-did>`__ shows what each field did to the thesis's results.
    ``run_study`` takes one as its ``protocol``, or the name of a preset: "corrected", "thesis" or "modern".

    Parameters
    ----------
    folds : int
        The parts of each cross-validation.
    seed : int
        Seeds the folds, the methods and the models.
    bins : int
        Equal-width bins for each column; at most a third of the rows.
    gini_variant : "default" or "skfeature"
        Gini as defined, or with skfeature's ceiling of 0.5.
    spec_variant : "default" or "skfeature"
        SPEC as defined, or in skfeature's order and on the test rows too.
    other_variants : "default" or "skfeature"
        ReliefF, RFS and CFS as defined, or as skfeature computes them.
    bins_from : "training" or "all"
        The rows that bin codes are fitted to.
    selector_input : "values" or "codes"
        Whether methods get standardised values, or bin codes.
    classifier_input : "values" or "codes"
        Whether models get values or codes. NB is Gaussian on values, and multinomial on codes.
    class_weights : "none", "balanced" or "decisions"
        How classes are made to count equally: not at all, by the model's weights, or as ``recommend`` does.
    preparation : "plain" or "robust"
        "robust" prepares columns as ``recommend`` does.
    exponents : tuple of float
        Sizes, as powers of the number of columns: 0.5 keeps 10 of 100.
    sizes : tuple of int
        Sizes, as numbers of columns. Each is used where it is below the table's width.
    own_size : bool
        Also record each method that chooses a size at that size.
    repeats : int
        How often a small table is split into folds.
    repeat_under : int
        A table with fewer rows than this is small.
    max_rows : int
        A longer table is sampled down to this. 0 keeps all.
    leaks : "drop" or "keep"
        What happens to the known identifiers and leaking columns of the study's datasets.
    split : "stratified" or "shuffled"
        Stratified folds keep the classes' shares, and keep known groups of rows together.
    metric : str
        The score that analyses use. All are stored.

    References
    ----------
    Njoku, U. F. (2021). *A Study on the Impact of Feature Selection on Data Analysis*.

    Examples
    --------
    >>> from fslib import Protocol
    >>> protocol = Protocol().changed({"folds": 5, "sizes": [5, 10, 20]})
    >>> protocol.ladder(n_features=13)
    {'5': 5, '10': 10}
    """

    model_config = ConfigDict(frozen=True, populate_by_name=True, extra="forbid")

    exponents: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = (0.5, 0.6, 0.7, 0.8, 0.9)
    # Given and stored as "sizes", which is also the name of a released method.
    absolute_sizes: tuple[Annotated[int, Field(ge=1)], ...] = Field(default=(), alias="sizes")
    own_size: bool = False
    repeats: int = Field(default=1, ge=1, le=100)
    repeat_under: int = Field(default=300, ge=0)
    max_rows: int = Field(default=0, ge=0)
    leaks: Literal["drop", "keep"] = "drop"
    split: Literal["stratified", "shuffled"] = "stratified"
    metric: str = "balanced_accuracy"

    @field_validator("exponents", "absolute_sizes", mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("exponents", "absolute_sizes")
    @classmethod
    def _ascending(cls, value: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(value)))

    @field_validator("metric")
    @classmethod
    def _known(cls, value: str) -> str:
        if value not in METRICS:
            raise ValueError(f"it must be one of {', '.join(METRICS)}")
        return value

    @model_validator(mode="after")
    def _has_a_size(self) -> Self:
        if not (self.exponents or self.absolute_sizes or self.own_size):
            raise ValueError("give exponents, sizes or own_size")
        return self

    def fields(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    def changed(self, changes: Mapping[str, Any]) -> "Protocol":
        """A copy with some fields changed. Values may be text, as on a command line.

        Giving ``sizes`` or ``exponents`` alone replaces both.
        """
        for name in changes.keys() - self.fields():
            raise unknown("protocol field", name, self.fields())
        cleared = dict.fromkeys(["sizes", "exponents"], ()) if changes.keys() & {"sizes", "exponents"} else {}
        try:
            return Protocol(**{**self.fields(), **cleared, **changes})
        except ValidationError as error:
            first = error.errors()[0]
            given = f"{first['loc'][0]}={first['input']!r}" if first["loc"] else "The protocol has no size"
            raise InputError(f"{given}: {first['msg'].removeprefix('Value error, ')}.") from error

    def differences(self, other: "Protocol") -> dict[str, Any]:
        """This protocol's value of each field where the other's is not the same."""
        theirs = other.fields()
        return {name: value for name, value in self.fields().items() if theirs[name] != value}

    @property
    def name(self) -> str:
        """The nearest preset, and what was changed from it."""
        preset = min(PRESETS, key=lambda name: len(self.differences(PRESETS[name])))
        changes = ", ".join(
            f"{name}={_in_words(value)}" for name, value in self.differences(PRESETS[preset]).items()
        )
        return f"{preset} with {changes}" if changes else preset

    def sizes(self, n_features: int) -> dict[float, int]:
        return {exponent: round(n_features**exponent) for exponent in self.exponents}

    def ladder(self, n_features: int) -> dict[str, int]:
        """The number of columns for each size that applies to so wide a table."""
        powers = {power(exponent): k for exponent, k in self.sizes(n_features).items()}
        return powers | {str(k): k for k in self.absolute_sizes if k < n_features}

    def sizes_for(self, method: Method, n_features: int, task: str) -> dict[str, int | None]:
        if method.only_own_size:
            return {OWN: None}
        # Without labels, a method that takes a size has no score to choose one by.
        can_choose = method.own_size and not (task == UNSUPERVISED and method.takes_size)
        return {**self.ladder(n_features), **({OWN: None} if self.own_size and can_choose else {})}

    def n_folds(self, n_rows: int) -> int:
        return self.folds * (self.repeats if n_rows < self.repeat_under else 1)

    def metric_for(self, task: str) -> Metric:
        """The protocol's metric, or on the other task that task's default."""
        return TASKS[task].metric(self.metric if METRICS[self.metric].task == task else None)

    def selector(self, method: str, n_rows: int, random_state: int) -> Any:
        selector = self.build_selector(METHODS[method], CLASSIFICATION, n_rows, random_state)
        return (
            selector.set_params(clip_outliers=False) if "clip_outliers" in selector.get_params() else selector
        )

    def classifier(self, name: str) -> Any:
        return self.build_model(MODELS[name].on(SKLEARN), CLASSIFICATION)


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
    "modern": Protocol(
        folds=5,
        repeats=3,
        max_rows=5000,
        exponents=(),
        sizes=(5, 10, 20, 50),
        own_size=True,
        class_weights="balanced",
        preparation="robust",
    ),
}
#: What a preset runs unless it is told otherwise. Without models here, each task has its own.
DEFAULT_METHODS = {
    "thesis": THESIS_METHODS,
    "corrected": (*THESIS_METHODS, CHANCE),
    "modern": ("auto", *THESIS_METHODS, "anova", "l1", "forest", "boosting", "rfe", CHANCE),
}
UNSUPERVISED_METHODS = "auto", "variance", "laplacian", "spec", CHANCE
DEFAULT_MODELS = {"modern": ("linear", "knn", "boosting")}


def preset(name: str) -> Protocol:
    if name not in PRESETS:
        raise unknown("protocol", name, PRESETS)
    return PRESETS[name]


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Turn texts such as "bins=5" into changes for ``Protocol.changed``."""
    changes = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"A setting is FIELD=VALUE, such as bins=5; got {setting!r}.")
        changes[name.strip()] = value
    return changes
