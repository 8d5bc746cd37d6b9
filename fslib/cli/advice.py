"""Commands for a table of one's own."""

import logging
from pathlib import Path
from typing import Any

import click
from click import argument, option

from fslib.advice import METHODS
from fslib.cli.options import (
    FILE,
    MODEL_HELP,
    PATH,
    categories,
    check_names,
    drop,
    given,
    reading,
    target,
    transpose,
)
from fslib.cli.termination import exiting_in_order
from fslib.errors import InputError, unknown

log = logging.getLogger("fslib")


@click.command()
@argument("file", type=FILE)
@target
@option("--method", default=METHODS[0], help="A method's name, or module:Name.")
@option("-k", type=click.IntRange(1), help="How many. By default the root of the columns, but at least 10.")
@option("--own-size", is_flag=True, help="Let the method choose how many, in place of -k.")
@drop
@categories
@transpose
@reading
def select(file: Path, method: str, k: int | None, own_size: bool, **options: Any) -> None:
    """Print a file's best columns as CSV: rank, feature, score. A FILE of - is standard input."""
    if own_size and k:
        raise InputError("Give -k or --own-size, and not both.")
    check_names([method])
    from fslib.advice.ranking import rank_columns
    from fslib.data.reader import read_table
    from fslib.spreadsheet import to_csv

    table = read_table(file, **options)
    for notice in table.notices:
        log.warning(notice)
    click.echo(to_csv(rank_columns(table, method, k, own_size)).encode(), nl=False)  # UTF-8 in any locale


@click.command()
@argument("file", type=FILE)
@target
@option("--out", type=PATH, required=True, help="Gets html/your-data.html, advice.json and pipeline.py.")
@option("--model", "--classifier", default="linear", help=MODEL_HELP)
@option("--methods", default=",".join(METHODS), help="The methods to try: names or module:Name.")
@option("--metric", help="Such as roc_auc or rmse. By default balanced_accuracy, or r2 for a regression.")
@option("--max-features", type=click.IntRange(1), help="Advise no more columns than this.")
@option("--max-rows", type=click.IntRange(100), default=10_000, help="A longer table is sampled.")
@option("--seed", type=click.IntRange(0, 999_999), default=0, help="Seeds the folds.")
@option("--jobs", "n_jobs", default=-1, help="Worker processes; -1 is one a core.")
@option(
    "--group", metavar="COLUMN", help="Rows with the same value here, such as a patient, stay in one fold."
)
@drop
@categories
@transpose
@reading
def report(file: Path, out: Path, **options: Any) -> None:
    """Advise which of a file's columns to keep, on one page that can be sent alone."""
    from fslib.evaluation.metrics import METRICS
    from fslib.pages.report.folder import write

    check_names(options["methods"], [options["model"]])
    if options["metric"] not in (None, *METRICS):
        raise unknown("metric", options["metric"], METRICS)
    advising = "model", "methods", "metric", "max_features", "max_rows", "seed", "n_jobs"
    asked = {name: options.pop(name) for name in advising}
    with exiting_in_order():
        print(write(file, out, given(options), **asked))
