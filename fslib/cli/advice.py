"""Commands for a table of one's own."""

import logging
from pathlib import Path
from typing import Any

import click
from click import argument, option

from fslib.advice import METHODS, TOLERANCE
from fslib.cli.options import (
    FILE,
    MODEL_HELP,
    PATH,
    categories,
    check_names,
    columns,
    drop,
    given,
    keep,
    metric,
    reading,
    row_roles,
    target,
    tolerance,
    transpose,
)
from fslib.cli.termination import exiting_in_order
from fslib.errors import InputError, quoted, unknown
from fslib.task_names import UNSUPERVISED

log = logging.getLogger("fslib")


def _check_metric(name: str | None) -> None:
    from fslib.evaluation.metrics import METRICS

    if name not in (None, *METRICS):
        raise unknown("metric", name, METRICS)


@click.command()
@argument("file", type=FILE)
@option("--target", metavar="COLUMN", help="The column to predict. --task unsupervised needs none.")
@option("--method", default="auto", help="A method's name, or module:Name.")
@option("-k", type=click.IntRange(1), help="How many. By default the root of the columns, but at least 10.")
@option(
    "--own-size", is_flag=True, help="Choose how many, in place of -k. auto measures it by cross-validation."
)
@option("--model", help=f"{MODEL_HELP} auto then chooses for that model.")
@metric
@tolerance
@keep
@option(
    "--fdr",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="List the columns that are associated with the target, at this false discovery rate, such as 0.1.",
)
@columns("--adjust", "With --fdr: covariates, such as a batch or age, whose effect is taken out first.")
@row_roles
@drop
@categories
@transpose
@reading
def select(file: Path, fdr: float | None, adjust: list[str], **options: Any) -> None:
    """Print a file's best columns as CSV: rank, feature, score. A FILE of - is standard input.

    With --fdr, it prints rank, feature, p_value, q_value and cluster, which near copies share.
    """
    ranking = "method", "k", "own_size", "keep", "model", "metric", "tolerance"
    asked = {name: options.pop(name) for name in ranking}
    labelled = options["task"] != UNSUPERVISED
    if not labelled:
        _refuse_given("--task unsupervised", ["own_size", "model", "metric", "tolerance", "fdr", "weight"])
    elif options["target"] is None:
        raise InputError("Name the column to predict with --target, or give --task unsupervised.")
    if fdr is None:
        _check_ranking(adjust=adjust, **asked)
    else:
        _refuse_given("--fdr", [*ranking, "weight"], " Name covariates with --adjust.")
    for role in "group", "time":
        if options[role] in adjust:
            raise InputError(f"Give {quoted(options[role])} to --{role} or to --adjust, and not to both.")
    from fslib.data.reader import read_table
    from fslib.spreadsheet import to_csv

    table = read_table(file, labelled=labelled, **options)
    for notice in table.notices:
        log.warning(notice)
    if fdr is None:
        from fslib.advice.ranking import rank_columns

        found = rank_columns(table, **asked)
    else:
        from fslib.advice.discoveries import discovery_list

        found = discovery_list(table, fdr, adjust)
    click.echo(to_csv(found).encode(), nl=False)  # UTF-8 in any locale


def _refuse_given(flag: str, unused: list[str], remedy: str = " Leave it out.") -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        name = str(parameter.name)
        is_given = context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT
        if name in unused and is_given and (name, context.params[name]) != ("method", "fdr"):
            raise InputError(f"{flag} takes no {parameter.opts[0]}.{remedy}")


def _check_ranking(method: str, k: int | None, own_size: bool, adjust: list[str], **asked: Any) -> None:
    if adjust:
        raise InputError("--adjust is for a test of each column. Give --fdr too, such as --fdr 0.1.")
    if own_size and k:
        raise InputError("Give -k or --own-size, and not both.")
    check_names([method], asked["model"] and [asked["model"]])
    _check_metric(asked["metric"])
    if asked["model"] and method != "auto":
        raise InputError(f"Only auto chooses for a model. Leave out --model, or --method {method}.")
    is_measured = method == "auto" and (own_size or asked["model"])
    if not is_measured and (asked["metric"] or asked["tolerance"] != TOLERANCE):
        raise InputError("--metric and --tolerance need auto to measure something. Give --own-size too.")


@click.command()
@argument("file", type=FILE)
@target
@option("--out", type=PATH, required=True, help="Gets html/your-data.html, advice.json and pipeline.py.")
@option("--model", "--classifier", default="linear", help=MODEL_HELP)
@option(
    "--methods",
    default=",".join(METHODS),
    help="The orders to try: names, module:Name, or model for its own.",
)
@metric
@tolerance
@keep
@option("--max-features", type=click.IntRange(1), help="Advise no more columns than this.")
@option("--max-rows", type=click.IntRange(100), default=10_000, help="A longer table is sampled.")
@option("--seed", type=click.IntRange(0, 999_999), default=0, help="Seeds the folds.")
@option("--jobs", "n_jobs", default=-1, help="Worker processes; -1 is one a core.")
@row_roles
@drop
@categories
@transpose
@reading
def report(file: Path, out: Path, **options: Any) -> None:
    """Advise which of a file's columns to keep, on one page that can be sent alone."""
    from fslib.advice.orders import resolve_orders
    from fslib.pages.report.folder import write

    resolve_orders(options["methods"])
    check_names(models=[options["model"]])
    _check_metric(options["metric"])
    advising = "model", "methods", "metric", "tolerance", "keep", "max_features", "max_rows", "seed", "n_jobs"
    asked = {name: options.pop(name) for name in advising}
    with exiting_in_order():
        print(write(file, out, given(options), **asked))
