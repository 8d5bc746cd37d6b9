"""The command line. The heavier parts of fslib are imported by the command that needs them."""

import logging
import warnings

import click

from fslib import __version__
from fslib.cli import advice, book, datasets, simulation, study
from fslib.errors import command_line, exiting_with_a_message

log = logging.getLogger("fslib")


app = click.Group(
    commands=[
        advice.select,
        advice.report,
        study.run,
        study.verify,
        study.compare,
        simulation.simulate,
        simulation.resample,
        datasets.fetch,
        datasets.catalogue,
        book.build,
        book.params,
        book.notebooks,
    ],
    help="Feature selection: rank your own columns, run a study, build the book.",
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
click.version_option(__version__)(app)


def _report_to_stderr() -> None:
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    warnings.showwarning = lambda message, *_, **__: log.warning("Warning: %s", message)


def main() -> None:
    _report_to_stderr()
    with exiting_with_a_message(), command_line():
        app(prog_name="fslib")
