"""Commands that fetch datasets and OpenML's catalogue."""

import json
from pathlib import Path

import click
from click import argument, option

from fslib.cli.options import PATH, data_dir
from fslib.errors import InputError


@click.command()
@option("--datasets", default="published", help="OpenML ids, wide tables or suites, with commas between.")
@data_dir
def fetch(datasets: str, data_dir: Path | None) -> None:
    """Download datasets into a mirror folder. Sound files are left alone."""
    from fslib.data import expand
    from fslib.data.mirror import fill_mirror

    if data_dir is None:
        raise InputError("Name the mirror folder with --data-dir or FSLIB_DATA_DIR.")
    fill_mirror(expand(datasets), data_dir)


@click.command()
@argument("source")
@option("--out", type=PATH, required=True, help="The JSON file to write.")
def catalogue(source: str, out: Path) -> None:
    """Summarise a CSV of OpenML's listing, or with 'openml' today's, for the datasets chapter."""
    from fslib.data.catalogue import DEFAULTS, summary_for
    from fslib.ownership import Output

    summary = json.dumps(summary_for(source, DEFAULTS)) + "\n"
    Output(out.parent, "catalogue").write({out.name: summary.encode()}, keep_others=True)
