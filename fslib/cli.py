"""The command line. Each command imports what it needs, so that ``--help`` is quick."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fslib.errors import InputError, WorkError

app = typer.Typer(
    help="Feature selection: run a study, rank your own columns, build the book.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
log = logging.getLogger("fslib")

DataDir = Annotated[
    Path | None, Option(envvar="FSLIB_DATA_DIR", help="A mirror folder, tried before OpenML.")
]
Datasets = Annotated[str, Option(help="OpenML ids, embedded names, paths or suites, with commas between.")]
Sep = Annotated[str | None, Option(help="The separator of a text file: one character, or 'tab'.")]
Encoding = Annotated[str | None, Option(help="The encoding of a text file that is not Unicode or Western.")]
Decimal = Annotated[str | None, Option(help="The decimal mark, '.' or ',', where a file leaves it open.")]


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value}


@app.command()
def run(
    out: Annotated[Path, Option(help="The run's folder. An existing run there is resumed or extended.")],
    protocol: Annotated[str, Option(help="corrected or thesis.")] = "corrected",
    set_: Annotated[
        list[str] | None, Option("--set", metavar="FIELD=VALUE", help="Change the protocol.")
    ] = None,
    datasets: Datasets = "embedded",
    methods: Annotated[str | None, Option(help="Names or module:Name. [default: the thesis's eight]")] = None,
    classifiers: Annotated[str, Option(help="nb, knn, lda, mlp, tree or module:Name.")] = "nb,knn,lda,mlp",
    target: Annotated[str | None, Option(help="The class column of a file. [default: the last]")] = None,
    jobs: Annotated[int, Option(help="Worker processes; -1 is one a core.")] = -1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Send the work to a Dask cluster.")
    ] = None,
    data_dir: DataDir = None,
    sep: Sep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> None:
    """Run every method and classifier on every dataset, and store the results."""
    from fslib.study.runner import run_study

    for setting in set_ or []:
        if "=" not in setting:
            raise InputError(f"--set takes FIELD=VALUE, such as bins=5; got {setting!r}.")
    finished = run_study(
        out,
        protocol=protocol,
        settings=dict(setting.split("=", 1) for setting in set_ or []),
        datasets=datasets,
        methods=methods,
        classifiers=classifiers,
        target=target,
        reading=_given(sep=sep, encoding=encoding, decimal=decimal),
        jobs=jobs,
        scheduler=scheduler,
        data_dir=data_dir,
    )
    print(f"{out}: {len(finished.results):,} results on {len(finished.datasets)} dataset(s).")


@app.command()
def verify(
    run: Annotated[str, Argument(help="A folder, or the name of a recorded run.")],
    data_dir: DataDir = None,
    sample: Annotated[int, Option(min=1, help="How many results to recompute.")] = 40,
    seed: Annotated[int, Option(min=0, help="Which ones.")] = 0,
) -> None:
    """Recompute a sample of a run and compare. Exits 1 if anything differs."""
    from fslib.study.run import load_run
    from fslib.study.verify import verify as check

    verdict = check(load_run(run), data_dir, sample, seed)
    print(
        *verdict.notices,
        *verdict.problems[:20],
        sep="\n",
        end="\n" * bool(verdict.notices or verdict.problems),
    )
    if verdict.problems:
        raise WorkError(f"{run} failed {len(verdict.problems)} check(s).")
    print(f"Every score fits its counts. Recomputed {verdict.recomputed}: no difference on unchanged data.")


@app.command()
def fetch(datasets: Datasets = "published", data_dir: DataDir = None) -> None:
    """Fill a mirror folder from OpenML. Sound files are left alone."""
    from fslib.data import load

    if data_dir is None:
        raise InputError("Name the mirror folder with --data-dir or FSLIB_DATA_DIR.")
    names = load.expand(datasets)
    if private := [name for name in names if not load.is_public(name)]:
        raise InputError(f"Not on OpenML: {', '.join(private)}. Give OpenML ids or a suite.")
    failures = []
    for name in names:
        try:
            log.warning("%s: %s", name, "fetched" if load.fetch(name, data_dir) else "already there")
        except InputError as error:
            failures.append(str(error))
            if len(failures) == 3:  # an outage would cost a timeout for each dataset
                break
    if failures:
        raise InputError("\n".join(failures))


def _report_to_stderr() -> None:
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    warnings.showwarning = lambda message, *_, **__: log.warning("Warning: %s", message)  # type: ignore[assignment]


def main() -> None:
    _report_to_stderr()
    try:
        app(prog_name="fslib")
    except (InputError, WorkError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
