"""Run the procedures on the designs, and keep the outcomes in a folder."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from io import BytesIO
from itertools import product
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from fslib import __version__
from fslib.errors import InputError, unknown
from fslib.evaluation.fold import quietly_on_one_thread
from fslib.ownership import Output
from fslib.parallel import workers
from fslib.simulation import FILE, RATES, outcomes_in
from fslib.simulation.designs import DESIGNS, generate
from fslib.simulation.procedures import PROCEDURES

_CASE = ["design", "method", "table"]
_COUNTS = ["selected", "found", "real", "causes_found", "causes"]


def outcome(design: str, method: str, number: int, data_dir: Path | None = None) -> list[dict[str, Any]]:
    """A row for each rate; none if the table is too wide for the procedure."""
    table = generate(design, number, data_dir)
    procedure = PROCEDURES[method]
    width = table.X.shape[1]
    if width > procedure.most_columns:
        return []
    import_module(procedure.package)  # before the clock starts
    with quietly_on_one_thread():
        start = process_time()
        masks = procedure.run(table, number)[:, :width]  # the covariate is neither true nor false
        seconds = process_time() - start
    is_cause = table.is_associated if table.is_cause is None else table.is_cause
    release = __version__ if procedure.package == "fslib" else version(procedure.package)
    return [
        {
            "design": design,
            "method": method,
            "table": number,
            "rate": rate,
            "selected": mask.sum(),
            "found": np.sum(mask & table.is_associated),
            "real": table.is_associated.sum(),
            "causes_found": np.sum(mask & is_cause),
            "causes": is_cause.sum(),
            "seconds": seconds,
            "software": f"{procedure.package} {release}",
        }
        for rate, mask in zip(RATES, masks, strict=True)
    ]


def load_outcomes(folder: str | Path = "") -> pd.DataFrame:
    """What ``fslib simulate`` stored in a folder, by default the book's.

    It adds each table's ``false share`` of its discoveries, which is 0 if there are none, and its ``power``.
    """
    rows = pd.read_parquet(outcomes_in(folder))
    rows["false share"] = (rows["selected"] - rows["found"]) / rows["selected"].clip(lower=1)
    rows["power"] = rows["found"] / rows["real"].where(rows["real"] > 0)
    return rows


def _check(designs: Iterable[str], methods: Iterable[str]) -> None:
    for design in set(designs) - set(DESIGNS):
        raise unknown("design", design, DESIGNS)
    for method in methods:
        if method not in PROCEDURES:
            raise unknown("method", method, PROCEDURES)
        if not find_spec(PROCEDURES[method].package):
            raise InputError(
                f'{method} needs a package. In fslib\'s folder, run: pip install ".[discoveries]"'
            )


def simulate(
    out: Path,
    designs: Sequence[str],
    methods: Sequence[str],
    n_tables: int,
    data_dir: Path | None,
    n_jobs: int,
) -> None:
    """Add what the folder lacks. Each design is saved as it finishes."""
    _check(designs, methods)
    output = Output(out, "simulation")
    output.check([FILE])
    stored = pd.read_parquet(out / FILE).to_dict("records") if (out / FILE).exists() else []
    done = {tuple(row[field] for field in _CASE) for row in stored}
    with workers(n_jobs, remedy="Run the same command with fewer jobs.") as pool:
        for design in designs:
            cases = [case for case in product([design], methods, range(n_tables)) if case not in done]
            with tqdm(desc=design, total=len(cases), disable=not cases) as bar:
                for rows in pool.in_order([partial(outcome, *case, data_dir) for case in cases], bar):
                    stored += rows
            if stored:
                file = BytesIO()
                pd.DataFrame(stored).sort_values([*_CASE, "rate"]).to_parquet(file, index=False)
                output.write({FILE: file.getvalue()}, keep_others=True)


def differences(
    out: Path, designs: Sequence[str], methods: Sequence[str], n_tables: int, data_dir: Path | None
) -> tuple[int, list[str]]:
    """How many stored cases were run again, and those whose counts came out otherwise."""
    _check(designs, methods)
    rows = load_outcomes(out)
    rows = rows[rows["design"].isin(designs) & rows["method"].isin(methods) & (rows["table"] < n_tables)]
    cases = rows.groupby(_CASE)
    changed = [
        f"{design}, table {number}, {method}"
        for (design, method, number), stored in cases
        if not np.array_equal(
            pd.DataFrame(outcome(design, method, number, data_dir))[_COUNTS], stored[_COUNTS]
        )
    ]
    return cases.ngroups, changed
