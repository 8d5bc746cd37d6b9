"""The commands that record evidence on false discoveries."""

from pathlib import Path

import click
from click import argument, option

from fslib.cli.options import PATH, data_dir
from fslib.comma_list import names_in
from fslib.errors import InputError, WorkError, listed


@click.command()
@option("--out", type=PATH, required=True, help="The folder of outcomes. What it has is not run again.")
@option("--designs", default="", help="Names, with commas between. By default all.")
@option("--methods", default="fdr,linear", help="Any of fdr, linear, ipss and knockoffs.")
@option("--tables", type=click.IntRange(1), default=200, help="How many of each design.")
@option("--verify", is_flag=True, help="Run stored tables again, and compare. Nothing is written.")
@option("--jobs", type=click.IntRange(1), default=1, help="Worker processes.")
@data_dir
def simulate(
    out: Path, designs: str, methods: str, tables: int, verify: bool, jobs: int, data_dir: Path | None
) -> None:
    """Count true and false discoveries on generated tables, for the chapter false-discoveries."""
    from fslib.simulation import record
    from fslib.simulation.designs import DESIGNS

    asked = _names(designs) or list(DESIGNS), _names(methods), tables, data_dir
    if not verify:
        record.simulate(out, *asked, jobs)
        return
    n_cases, changed = record.differences(out, *asked)
    if not n_cases:
        raise InputError(f"{out} has none of those designs and methods.")
    if changed:
        raise WorkError(f"{len(changed)} of {n_cases} outcomes do not reproduce: {listed(changed)}.")
    print(f"All {n_cases} outcomes reproduce.")


@click.command()
@argument("dataset")
@option("--out", type=PATH, required=True, help="The folder that gets halves.parquet.")
@data_dir
def resample(dataset: str, out: Path, data_dir: Path | None) -> None:
    """Test a dataset's columns on all rows and on random halves, for the chapter false-discoveries."""
    from fslib.data import load_table
    from fslib.simulation.halves import record_halves

    record_halves(load_table(dataset, data_dir=data_dir), out)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(names_in(text)))
