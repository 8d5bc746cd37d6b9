"""The command line. Each command imports what it needs, so that ``--help`` is quick."""

import json
import logging
import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from fslib.errors import InputError, WorkError
from fslib.sources import ROOT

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
Target = Annotated[str, Option(help="The class column.")]
Drop = Annotated[str, Option(help="Columns to leave out, with commas between.")]
Sep = Annotated[str | None, Option(help="The separator of a text file: one character, or 'tab'.")]
Encoding = Annotated[str | None, Option(help="The encoding of a text file that is not Unicode or Western.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark, '.' or ',', where a file leaves it open.")]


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
    from fslib.study.protocol import parse_settings
    from fslib.study.runner import run_study

    finished = run_study(
        out,
        protocol=protocol,
        settings=parse_settings(set_ or []),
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


@app.command()
def catalogue(
    source: Annotated[str, Argument(help="A CSV of OpenML's dataset listing, or 'openml' for today's.")],
    out: Annotated[Path, Option(help="The JSON file to write.")],
) -> None:
    """Summarise OpenML's catalogue for the datasets chapter."""
    from fslib.atomic import write_atomically
    from fslib.data.catalogue import DEFAULTS, summary_for

    write_atomically(out, json.dumps(summary_for(source, DEFAULTS)).encode() + b"\n")


@app.command()
def select(
    file: Path,
    target: Target,
    method: Annotated[str, Option(help="A method's name, or module:Name.")] = "mrmr",
    k: Annotated[int | None, Option("-k", min=1, help="How many. [default: sqrt(columns), at least 10]")] = None,
    drop: Drop = "",
    sep: Sep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> None:
    """Print a file's best columns as CSV: rank, feature, score."""
    from fslib.advice.ranking import rank_columns
    from fslib.data.reader import read_table
    from fslib.spreadsheet import to_csv

    dropped = [name for name in drop.split(",") if name]
    table = read_table(file, target, drop=dropped, sep=sep, encoding=encoding, decimal=decimal)
    for notice in table.notices:
        log.warning(notice)
    print(to_csv(rank_columns(table, method, k)), end="")


@app.command()
def report(
    file: Path,
    target: Target,
    out: Annotated[Path, Option(help="Gets html/your-data.html and advice.json.")],
    classifier: Annotated[str, Option(help="nb, knn, lda, mlp, tree or module:Name.")] = "lda",
    drop: Drop = "",
    group: Annotated[str, Option(help="A column whose rows must stay in one fold, such as a patient.")] = "",
    sep: Sep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> None:
    """Advise on a file: build the your-data chapter on it."""
    from fslib.atomic import write_atomically
    from fslib.publish.site import build as build_site

    values = _given(classifier=classifier, drop=drop, group=group, sep=sep, encoding=encoding, decimal=decimal)
    # As a path, even if the file is called 61 or wine.
    data = str(file) if file.suffix or file.is_absolute() else f"./{file}"
    site = build_site(ROOT, out, ["your-data"], {"data": data, "target": target, **values}).parent
    write_atomically(out / "advice.json", next(site.glob("files/your-data-*.json")).read_bytes())
    print(site / "your-data.html")


@app.command()
def build(
    chapters: Annotated[list[str] | None, Argument(help="Chapters to build. [default: all]")] = None,
    parameter: Annotated[
        list[str] | None,
        Option("-p", "--parameter", click_type=(str, str), metavar="NAME VALUE", help="See `fslib params`."),
    ] = None,
    file: Annotated[Path | None, Option("-f", "--file", help="A YAML file of parameters; -p wins.")] = None,
    out: Annotated[Path, Option(help="The site goes in its html folder.")] = Path("_build"),
    solutions: Annotated[bool, Option(help="Show the exercises' solutions.")] = True,
) -> None:
    """Run the chapters and build the site."""
    from fslib.publish.chapters import read_values
    from fslib.publish.site import build as build_site

    values = (read_values(file) if file else {}) | {name: value for name, value in parameter or []}
    print(build_site(ROOT, out, chapters or [], values, solutions))


@app.command()
def params(chapter: Annotated[str | None, Argument(help="One chapter. [default: all]")] = None) -> None:
    """List the chapters' parameters."""
    from fslib.publish.chapters import find_chapters

    for each in find_chapters(ROOT, [chapter] if chapter else []):
        print(each.name)
        for name, parameter in each.parameters.items():
            print(f"  {name} = {parameter.default!r}: {parameter.meaning}\n      {parameter.allowed}")


@app.command()
def notebooks(
    out: Annotated[Path, Option(help="The folder to write them in.")],
    solutions: Annotated[bool, Option("--solutions", help="Write the teacher's copy.")] = False,
) -> None:
    """Write the chapters as .ipynb files for a class."""
    from fslib.publish.chapters import find_chapters
    from fslib.publish.course import write_notebooks

    write_notebooks(find_chapters(ROOT), out, solutions)
    print(out)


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
