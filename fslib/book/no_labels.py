"""The benchmark of selection before clustering, as its chapter uses it."""

import pandas as pd

from fslib import yardsticks
from fslib.analysis.benchmark import unseen
from fslib.analysis.load import load_scores
from fslib.analysis.names import label, series
from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores, need, scores_of
from fslib.book.downloads import about_datasets
from fslib.data.known import SENSORS, in_suite, shaped_auto
from fslib.errors import InputError
from fslib.evaluation.methods import BASELINE, CHANCE
from fslib.study.sizes import OWN
from fslib.task_names import UNSUPERVISED

#: The names of the two published rivals in the recorded run.
MCFS = yardsticks.MCFS
NDFS = yardsticks.NDFS
#: The lead over each rival, in points of NMI with k-means, that we asked of ``auto`` beforehand.
AIMS = {CHANCE: 4, "laplacian": 3}


def open_run(run: str, clusterer: str) -> Scores:
    """An unsupervised run's scores at the given sizes, if it has what the chapter needs."""
    scores = load_scores(run)
    if scores.scored_task != UNSUPERVISED:
        raise InputError(f"{run} is a run with labels. Make one with fslib run --task unsupervised.")
    if clusterer not in scores.classifiers:
        raise InputError(f"{run} lacks the clusterer {clusterer}. It has {', '.join(scores.classifiers)}.")
    if CHANCE not in scores.methods:
        raise InputError(f"{run} lacks the baseline. Extend it with fslib run --methods {CHANCE}.")
    if all(map(shaped_auto, scores.datasets.index)):
        raise InputError(f"auto was designed on every table of {run}. Extend it with others.")
    return scores.only(size=set(scores.sizes) - {OWN})


def gains(scores: Scores, pooled: bool = True) -> pd.DataFrame:
    """``Scores.by_dataset``, with keeping all columns as one more method."""
    return scores.by_dataset(pooled=pooled).assign(**{BASELINE: 0.0})


def _is_wide(scores: Scores) -> pd.Series:
    return about_datasets(scores)["kind"] == "wide"


def wide(scores: Scores) -> Scores:
    """The scores on the tables that the downloads call wide."""
    need(_is_wide(scores).any(), "the run has no wide table")
    return scores.only(dataset=scores.datasets.index[_is_wide(scores)])


def _variations(scores: Scores, clusterer: str) -> dict[str, Scores]:
    """The headline's scores, and then with one thing changed at a time."""
    new = unseen(scores)
    headline = new.only(classifier=clusterer)
    tables = headline.datasets
    design_families = scores.datasets["family"].drop(tables.index)
    subsets = {
        "no relatives of the design tables": ~tables["family"].isin(design_families),
        "only the suite fresh": [in_suite(key, "fresh") for key in tables.index],
        "only wide tables": _is_wide(headline),
    }
    found = {"as above": headline}
    for size in headline.sizes:
        found[f"only {size} columns"] = headline.only(size=size)
    for other in scores.classifiers:
        if other != clusterer:
            found[f"{label(other)} as the clusterer"] = new.only(classifier=other)
    by_ari = scores_of(scores.run, "ari")
    found["ARI as the score"] = by_ari.only(dataset=tables.index, classifier=clusterer, size=scores.sizes)
    for name, is_member in subsets.items():
        if sum(is_member):
            found[name] = headline.only(dataset=tables.index[is_member])
    return found


def checks(scores: Scores, clusterer: str, alpha: float) -> pd.DataFrame:
    """For each ``check`` and ``rival``: ``auto``'s ``mean`` lead, its interval, and how many ``tables``."""
    need({"auto", *AIMS} <= set(scores.methods), f"it needs {series(['auto', *AIMS])}")
    rows = []
    for check, part in _variations(scores, clusterer).items():
        by_family = gains(part)
        for rival in *AIMS, BASELINE:
            lead = by_family["auto"] - by_family[rival]
            rows.append((check, rival, lead.mean(), *bootstrap_interval(lead, alpha), len(lead)))
    columns = ["check", "rival", "mean", "low", "high", "tables"]
    return pd.DataFrame(rows, columns=columns).set_index(["check", "rival"])


def in_words(checked: pd.DataFrame) -> pd.DataFrame:
    """``checks``, with a row for each check and a cell for each rival."""
    rows: dict[str, dict[str, object]] = {}
    for (check, rival), row in checked.iterrows():
        interval = "" if pd.isna(row["low"]) else f" ({row['low']:+z.1f}\xa0to\xa0{row['high']:+z.1f})"
        cells = rows.setdefault(check, {"tables": int(row["tables"])})
        cells[f"over {label(rival)}"] = f"{row['mean']:+z.1f}{interval}"
    return pd.DataFrame.from_dict(rows, "index").rename_axis("check")


def sensors(scores: Scores) -> pd.DataFrame:
    """The sensor tables by methods: the score in points, as a mean over sizes. Design tables get a star."""
    keys = [key for key in SENSORS if key in scores.datasets.index]
    need(keys, "the run has none of the sensor tables")
    of_sensors = scores.only(dataset=keys)
    with_all = 100 * of_sensors.table.groupby("dataset")["baseline"].mean()
    names = {key: of_sensors.datasets["name"][key] + ("*" if shaped_auto(key) else "") for key in keys}
    return gains(of_sensors, pooled=False).add(with_all, axis=0).loc[keys].rename(names).rename_axis("table")
