"""A study's MLP fits on both engines: a random sample of the recorded ones. Exits 1 under the target.

python benchmarks/mlp.py    # needs the study's data
"""

import sys

import pandas as pd
from common import report

from fslib import load_run
from fslib.models.registry import COMPILED, ENGINES, MODELS, SKLEARN
from fslib.study.experiment import baseline, folds_of, prepared

FITS = 100
TARGET = 8


def seconds_by_dataset(name):
    run = load_run(name)
    rows = []
    picks = run.selections.assign(subset=run.selections["columns"].map(frozenset))
    everything = [baseline(*place) for place in picks.groupby(["dataset", "fold"]).groups]
    fits = pd.concat([picks, pd.DataFrame(everything)]).drop_duplicates(["dataset", "fold", "subset"])
    for key, sample in fits.sample(FITS, random_state=0).groupby("dataset"):
        folds = folds_of(prepared(run.manifest.source_of(key).load(), run.protocol), run.protocol)
        for selection in sample.to_dict("records"):
            for engine in ENGINES:
                [row] = folds[selection["fold"]].results(MODELS["mlp"].on(engine), [selection])
                rows.append((key, engine, row["fit_seconds"] + row["predict_seconds"]))
    return pd.DataFrame(rows, columns=["dataset", "engine", "s"]).pivot_table("s", "dataset", "engine", "sum")


def compare(name):
    seconds = seconds_by_dataset(name)
    total = seconds.sum()
    ratios = seconds[SKLEARN] / seconds[COMPILED]
    ratio = total[SKLEARN] / total[COMPILED]
    return {"run": name, **total, "ratio": ratio, "least by dataset": ratios.min(), "most": ratios.max()}


if __name__ == "__main__":
    rows = [compare(name) for name in ("thesis", "corrected")]
    report(f"CPU seconds for {FITS} MLP fits", rows)
    sys.exit(min(row["ratio"] for row in rows) < TARGET)
