"""The options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click import option

from fslib.advice import TOLERANCE
from fslib.task_names import TASK_NAMES

PATH = click.Path(path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, readable=False, allow_dash=True, path_type=Path)
DATASETS_HELP = "OpenML ids, embedded names, paths or suites, with commas between."
MODEL_HELP = "A model's name, such as linear, knn or boosting, or module:Name."

data_dir = option(
    "--data-dir", type=PATH, envvar="FSLIB_DATA_DIR", help="A mirror folder, tried before OpenML."
)
target = option("--target", required=True, metavar="COLUMN", help="The column to predict.")


def columns(flag: str, meaning: str) -> Callable[..., Any]:
    """A list of names. The reader joins again those that hold a comma."""

    def split(context: Any, parameter: Any, texts: Sequence[str]) -> list[str]:
        return [piece for text in texts for piece in text.split(",") if piece]

    return option(flag, multiple=True, metavar="A,B", callback=split, help=meaning)


drop = columns("--drop", "Columns to leave out.")
categories = columns("--categories", "Columns whose numbers are codes, with no order.")
keep = columns("--keep", "Columns that must stay. Later picks are judged by what they add to these.")
metric = option(
    "--metric", help="Such as roc_auc or rmse. By default balanced_accuracy, or r2 for a regression."
)
tolerance = option(
    "--tolerance",
    type=click.FloatRange(0),
    default=TOLERANCE,
    help="How far the score may fall under that of all columns; for rmse and mae, a share of the error.",
)
transpose = option("--transpose", is_flag=True, help="The file has a column for each sample.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    for name, settings in {
        "--task": {
            "type": click.Choice(TASK_NAMES),
            "help": "What the target holds; by default its values decide. unsupervised selects without it.",
        },
        "--decimal": {
            "type": click.Choice([".", ","]),
            "help": "The decimal mark, where a file leaves it open.",
        },
        "--encoding": {"help": "The encoding of a text file that is neither Unicode nor Western."},
        "--sep": {"help": "The separator of a text file: one character, or 'tab'."},
    }.items():
        command = option(name, **settings)(command)  # type: ignore[arg-type]
    return command


def row_roles(command: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in {
        "--weight": "Each row's weight, in selecting, fitting and scoring.",
        "--time": "Each row's date or number in time. Training then always precedes testing.",
        "--group": "Rows with the same value here, such as a patient, stay in one fold.",
    }.items():
        command = option(name, metavar="COLUMN", help=meaning)(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def check_names(methods: Any = None, models: Any = None, datasets: Any = None) -> None:
    """Refuse a wrong name before the slow imports."""
    from fslib.evaluation.resolve import resolve_methods, resolve_models

    for resolve, names in (resolve_methods, methods), (resolve_models, models):
        if names:
            resolve(names)
    if datasets:
        from fslib.data.load import check_exists, expand

        for name in expand(datasets):
            check_exists(name)
