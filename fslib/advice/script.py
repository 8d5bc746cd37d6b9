"""Python that fits the advised model on the advised columns, as it was scored."""

import re
from pathlib import Path
from typing import Any

from fslib.advice.result import Advice
from fslib.data import Table
from fslib.evaluation.fold_settings import sizes_of_classes
from fslib.evaluation.metrics import METRICS
from fslib.models import MODELS, Setup
from fslib.task_names import REGRESSION

_NO_FILE = 'sys.exit("The table came from standard input. Save it, and run: python pipeline.py NEW TRAINING")'

_PIPELINE = """from sklearn.pipeline import make_pipeline
{model_import}

import fslib{more_imports}

numbers = {numbers}
categories = {categories}
pipeline = make_pipeline(
    fslib.Preparation({preparation}),
    {model},
)
"""

_SCRIPT = '''"""Fit the advised model, and print a prediction for each row.

python pipeline.py                        # for the rows that it was fitted to
python pipeline.py NEW                    # for those of another file
python pipeline.py NEW --probabilities    # each class's probability, as CSV
python pipeline.py NEW TRAINING           # if the training file has moved

The columns were chosen on all training rows, so cross-validating on those
would flatter the model.
"""

{imports}from pathlib import Path

{pipeline}

def training_file():
    {find_file}


def fit(path=None):
    global table  # it knows how each column was written
    table = fslib.load_table(path or training_file(), {reading})
    {fit}


def read(path=None, **form):
    return fslib.read_columns(path or training_file(), numbers, categories, like=table, **form)


def predict(path=None):
    return pipeline.predict(read(path))


if __name__ == "__main__":
    main(pipeline, fit, read)
'''


def _listing(names: list[str]) -> str:
    return "[\n" + "".join(f"    {name!r},\n" for name in names) + "]" if names else "[]"


def _arguments(values: dict[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in values.items() if value]


def _model(name: str, task: str, setup: Setup) -> tuple[str, str]:
    """Its import, and the expression that makes it."""
    if name not in MODELS:
        return (
            "from fslib.evaluation.choices import build_model",
            f"build_model({name!r}, {task!r}, {setup.seed})",
        )
    built = MODELS[name].build[task](setup)
    package = re.match(r"sklearn\.\w+|\w+", type(built).__module__)
    return f"from {package and package[0]} import {type(built).__name__}", " ".join(repr(built).split())


def pipeline_code(
    table: Table, advice: Advice, classifier: str, seed: int = 0, more_imports: str = ""
) -> str:
    """Source that defines ``pipeline``, for a DataFrame with the table's column names."""
    advised = set(advice.columns)
    kept = [name for name in table.columns if name in advised]
    decides = METRICS[advice.metric].equal_classes
    setup = Setup(seed, class_sizes=sizes_of_classes(table.without_lone_classes().y) if decides else ())
    model_import, model = _model(classifier, table.task, setup)
    categories = [name for name in kept if name in table.categories]
    options = {
        "raw": classifier in MODELS and MODELS[classifier].form == "raw",
        "task": REGRESSION if table.task == REGRESSION else None,
    }
    columns = ["numbers + categories", "categories=categories"] if categories else ["numbers"]
    return _PIPELINE.format(
        model_import=model_import,
        more_imports=more_imports,
        numbers=_listing([name for name in kept if name not in table.categories]),
        categories=_listing(categories),
        preparation=", ".join([*columns, *_arguments(options)]),
        model=f"fslib.EqualClasses({model})" if decides else model,
    )


def _fit(table: Table) -> str:
    rows = "table" if table.without_lone_classes() is table else "table.without_lone_classes()"
    if table.weights is None:
        return f"return pipeline.fit(*{rows}.to_frame())"
    return f"return fit_to(pipeline, {rows})  # with the rows' weights"


def script(table: Table, advice: Advice, classifier: str, seed: int, file: Path | None) -> str:
    """A program around that, which finds the table's file at this path from its own folder, if it has one."""
    reading = {"target": table.target, **table.reading, "task": table.task}
    helpers = "main" if table.weights is None else "fit_to, main"
    return _SCRIPT.format(
        imports="" if file else "import sys\n",
        pipeline=pipeline_code(
            table, advice, classifier, seed, f"\nfrom fslib.advice.predict import {helpers}"
        ),
        find_file=f"return Path(__file__).resolve().parent / {file.as_posix()!r}" if file else _NO_FILE,
        fit=_fit(table),
        reading=", ".join(_arguments(reading)),
    )
