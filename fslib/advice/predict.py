"""What a report's ``pipeline.py`` imports. Users keep those files, so ``main`` and ``fit_to`` must stay."""

import sys
import warnings
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from typing import Any

import pandas as pd

from fslib.data import Table
from fslib.errors import InputError, command_line, exiting_with_a_message
from fslib.models.weighted import fit_weighted
from fslib.spreadsheet import to_csv


def _arguments() -> dict[str, Any]:
    parser = ArgumentParser(
        description="Fit the advised model, and print a prediction for each row of a file."
    )
    parser.add_argument(
        "new", nargs="?", metavar="NEW", help="the rows to predict; by default the training file"
    )
    parser.add_argument("training", nargs="?", metavar="TRAINING", help="the training file, if it has moved")
    parser.add_argument("--probabilities", action="store_true", help="print CSV with a column for each class")
    parser.add_argument("--sep", help="NEW's separator: one character, or 'tab'")
    parser.add_argument("--encoding", help="NEW's encoding")
    parser.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="NEW's decimal mark")
    parser.add_argument(
        "--transpose", action=BooleanOptionalAction, help="whether NEW has a column for each sample"
    )
    return {name: value for name, value in vars(parser.parse_args()).items() if value is not None}


def fit_to(pipeline: Any, table: Table) -> Any:
    return fit_weighted(pipeline, *table.to_frame(), table.weights)


def main(pipeline: Any, fit: Callable[..., Any], read: Callable[..., pd.DataFrame]) -> None:
    """A mistake in a file exits 2 with one line. Warnings go to stderr, a line each."""
    form = _arguments()
    new = form.pop("new", None)
    training = form.pop("training", None)
    wants_probabilities = form.pop("probabilities")
    with (
        exiting_with_a_message(),
        command_line(),
        warnings.catch_warnings(record=True, action="default", category=UserWarning) as caught,
    ):
        if wants_probabilities and not hasattr(pipeline, "predict_proba"):
            raise InputError("This model gives no probabilities. Leave out --probabilities.")
        fit(training)
        rows = read(new or training, **form)
        text = _probabilities(pipeline, rows) if wants_probabilities else _predictions(pipeline, rows)
    for warning in caught:
        print("Warning:", *str(warning.message).split(), file=sys.stderr)
    sys.stdout.write(text)


def _predictions(pipeline: Any, rows: pd.DataFrame) -> str:
    """A label of several lines must not look like several predictions."""
    return "".join(" ".join(str(value).splitlines()) + "\n" for value in pipeline.predict(rows))


def _probabilities(pipeline: Any, rows: pd.DataFrame) -> str:
    return to_csv(pd.DataFrame(pipeline.predict_proba(rows), columns=pipeline.classes_))
