"""Commands that make, check and compare runs."""

import logging
import sys
from pathlib import Path
from typing import Any

import click
from click import argument, option

from fslib.cli.options import (
    DATASETS_HELP,
    PATH,
    categories,
    check_names,
    data_dir,
    given,
    reading,
    transpose,
)
from fslib.comma_list import names_in
from fslib.errors import WorkError
from fslib.models.registry import ENGINES

log = logging.getLogger("fslib")


@click.command()
@option(
    "--out", type=PATH, required=True, help="The run's folder. A run that is there is resumed or extended."
)
@option("--protocol", default="corrected", help="corrected, thesis or modern.")
@option("--set", "settings", multiple=True, metavar="FIELD=VALUE", help="Change a field of the protocol.")
@option("--datasets", default="embedded", help=DATASETS_HELP)
@option("--methods", help="Names or module:Name. By default the protocol's.")
@option("--models", "--classifiers", help="Names or module:Name. By default the protocol's, for each task.")
@option(
    "--engine",
    type=click.Choice(ENGINES),
    help="What trains the MLP. By default the one that the folder began with, or else compiled.",
)
@option("--target", metavar="COLUMN", help="The column of a file to predict. By default the last.")
@option("--jobs", default=-1, help="Worker processes; -1 is one a core.")
@option("--scheduler", metavar="ADDRESS", help="Send the work to a Dask cluster.")
@data_dir
@categories
@transpose
@reading
def run(out: Path, settings: tuple[str, ...], **options: Any) -> None:
    """Run every method and model on every dataset, and store the results."""
    from fslib.study.protocol import parse_settings, preset

    preset(options["protocol"]).changed(parse_settings(settings))
    check_names(options["methods"], options["models"], options["datasets"])
    from fslib.study.runner import run_study

    how_to_read = given(
        {name: options.pop(name) for name in ("sep", "encoding", "decimal", "transpose", "categories")}
    )
    try:
        finished = run_study(
            out, settings=parse_settings(settings), reading=how_to_read, strict=True, **options
        )
    except KeyboardInterrupt:
        log.warning("Interrupted. Finished work is kept: run the same command to go on.")
        sys.exit(130)
    print(f"{out}: {len(finished.results):,} results on {len(finished.datasets)} dataset(s).")


@click.command()
@argument("run")
@option("--sample", type=click.IntRange(1), default=40, help="How many results to recompute.")
@option("--seed", type=click.IntRange(0), default=0, help="Which ones.")
@data_dir
def verify(run: str, **options: Any) -> None:
    """Recompute a sample of a run, given by folder or name. Exits 1 if it does not hold."""
    from fslib.study.recorded import locate

    locate(run)
    from fslib.study.run import load_run
    from fslib.study.verify import verify as check

    verdict = check(load_run(run), **options)
    for line in *verdict.notices, *verdict.problems[:20]:
        print(line)
    if verdict.problems:
        raise WorkError(f"{run} failed {len(verdict.problems)} check(s).")
    other = "other " if verdict.drifts else ""
    print(
        f"Every score that follows from the stored counts fits them. Recomputed {verdict.recomputed}: no "
        f"{other}difference on unchanged data."
    )


@click.command()
@argument("runs", metavar="RUN...", nargs=-1, required=True)
@option("--out", type=PATH, required=True, help="Gets leaderboard.html, and its CSV, LaTeX and PDF files.")
@option("--methods", help="Only these, with commas between. By default all that the runs have.")
@option("--metric", help="Such as roc_auc or rmse. By default the protocol's, for each task.")
@option("--alpha", type=click.FloatRange(1e-6, 0.5), default=0.05, help="The significance level.")
def compare(runs: tuple[str, ...], out: Path, methods: str | None, metric: str | None, alpha: float) -> None:
    """Rank the methods of your runs and recorded ones against each other, with paired tests."""
    from fslib.study.recorded import locate, run_names

    names = [name for text in runs for name in run_names(text)]
    for name in names:
        locate(name)
    from fslib.pages.leaderboard.folder import write

    page, notes = write(names, out, names_in(methods or ""), metric, alpha)
    for note in notes:
        log.warning(note)
    print(page)
