"""The types of the chapters' parameters. The build checks values against them before anything runs."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from fslib.advice import OWN_ORDER
from fslib.advice.orders import resolve_orders
from fslib.data.load import check_exists, expand
from fslib.evaluation.methods import METHODS
from fslib.evaluation.metrics import METRICS
from fslib.evaluation.resolve import resolve_methods, resolve_models
from fslib.models import MODELS
from fslib.simulation import outcomes_in
from fslib.study.protocol import PRESETS, parse_settings
from fslib.study.recorded import locate, recorded_runs, run_names
from fslib.task_names import SUPERVISED


def _checked(check: Callable[[Any], object]) -> AfterValidator:
    def validate(value: object) -> object:
        check(value)
        return value

    return AfterValidator(validate)


STEP_RUNS = ["thesis", *(name for name in recorded_runs() if name.startswith("steps/")), "corrected"]
SEED_RUNS = ["corrected", *(name for name in recorded_runs() if name.startswith("seeds/"))]

Probability = Annotated[float, Field(gt=0, lt=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seed = Annotated[int, Field(ge=0, le=999_999)]
Count = Annotated[int, Field(ge=1)]
Limit = Annotated[int, Field(ge=0)]
Several = Annotated[int, Field(ge=2)]
FactorBins = Annotated[int, Field(ge=2, le=4)]
SearchWidth = Annotated[int, Field(ge=4, le=14)]
Rows = Annotated[int, Field(ge=100)]
Cell = Annotated[str, Field(pattern="^[01][0-3]{3}$", description="four digits, such as 0011")]
Strategy = Literal["quantile", "uniform", "kmeans"]
DecimalMark = Literal["", ".", ","]
Metric = Literal["protocol", *METRICS]  # type: ignore[valid-type]
Task = Literal["", *SUPERVISED]  # type: ignore[valid-type]

RunName = Annotated[
    str,
    _checked(lambda value: [locate(name) for name in run_names(value)]),
    Field(description="a recorded run's name or a folder; several, with commas between, are joined"),
]
Outcomes = Annotated[
    str, _checked(outcomes_in), Field(description="a folder that `fslib simulate` wrote, or nothing")
]
Steps = Annotated[list[RunName], Field(min_length=2)]
Dataset = Annotated[
    str, _checked(check_exists), Field(description="an embedded name, an OpenML id or a path")
]
OwnDataset = Annotated[
    str,
    _checked(lambda value: value and check_exists(value)),
    Field(description="an embedded name, an OpenML id, a path, or nothing"),
]
Datasets = list[
    Annotated[
        str,
        _checked(lambda value: [check_exists(name) for name in expand([value])]),
        Field(description="an embedded name, an OpenML id, a path or a suite"),
    ]
]
Method = Annotated[
    str,
    _checked(lambda value: resolve_methods([value])),
    Field(description=f"{', '.join(METHODS)} or module:Name"),
]
Order = Annotated[
    str,
    _checked(lambda value: resolve_orders([value])),
    Field(description=f"{OWN_ORDER}, {', '.join(METHODS)} or module:Name"),
]
Classifier = Annotated[
    str,
    _checked(lambda value: resolve_models([value])),
    Field(description=f"{', '.join(MODELS)} or module:Name"),
]
Settings = list[
    Annotated[
        str,
        _checked(lambda value: PRESETS["modern"].changed(parse_settings([value]))),
        Field(description=f"FIELD=VALUE, for a field among {', '.join(PRESETS['corrected'].fields())}"),
    ]
]
