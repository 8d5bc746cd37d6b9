"""The tables and names of a chapter that ranks methods."""

from collections.abc import Mapping

import pandas as pd

from fslib import yardsticks
from fslib.analysis.leaderboard import Board
from fslib.analysis.names import label
from fslib.analysis.scores import Scores
from fslib.book.display import download_table
from fslib.book.downloads import about_datasets
from fslib.book.runs import under
from fslib.data.known import known, sources
from fslib.models import MODELS

#: The names of Boruta and of exhaustive search in the recorded runs, and the labels of auto's reduced forms.
BORUTA = yardsticks.BORUTA
EXHAUSTIVE = yardsticks.EXHAUSTIVE
REDUCED = yardsticks.REDUCED
FORMATS = {"kept (%)": ".0f", "stability": "z.2f", "ms": ",.0f"}


def method_in_words(method: str) -> str:
    """Its label, but so that it is not taken for the model of that name."""
    return f"{label(method)} importance" if method in MODELS else label(method)


def model_in_words(model: str) -> str:
    """Its label, with an article if it needs one."""
    return f"the {label(model)}" if model in ("linear", "forest", "tree") else label(model)


def winner(board: Board) -> str:
    """The method with the best mean rank, in words."""
    return method_in_words(board.gains.columns[0])


def kinds(by_kind: Mapping[str, Scores]) -> pd.DataFrame:
    """How many tables each kind has, and how long and wide they are."""
    rows = {}
    for kind, scores in by_kind.items():
        extremes = scores.datasets[["n_instances", "n_features"]].agg(["min", "max"]).unstack()
        rows[kind] = [len(scores.datasets), *extremes]
    headers = ["tables", "fewest rows", "most rows", "fewest columns", "most columns"]
    return pd.DataFrame.from_dict(rows, "index", columns=headers).rename_axis("kind")


def tables(scores: Scores) -> pd.DataFrame:
    """Each table of a benchmark, with its origin and credit."""
    about = (
        about_datasets(scores)
        .join(sources())
        .sort_values(["kind", "name"], key=lambda names: names.str.lower())
    )
    about = about.rename(columns={"n_instances": "rows", "n_features": "columns"})
    return about.set_index("name")[["kind", "split", "family", "rows", "columns", "origin", "credit"]]


def summary(board: Board) -> pd.DataFrame:
    """A leaderboard's standings, with headers for a page."""
    shown = board.standings.assign(ms=1000 * board.standings["seconds"])
    shown = shown[["rank", "mean", "low", "high", "median", "kept", "stability", "ms"]]
    return shown.rename(columns={"mean": "mean gain", "kept": "kept (%)"})


def offer(boards: Mapping[str, Board], split_by: str, name: str) -> None:
    """Offer several leaderboards as one download."""
    rows = pd.concat({title: summary(board) for title, board in boards.items()}, names=[split_by])
    protocol = under(next(iter(boards.values())).scores)
    download_table(rows, f"the whole leaderboard for each {split_by}. {protocol}", name=name)


def properties(scores: Scores) -> pd.DataFrame:
    """What might tell whether selection pays on a table. These were fixed before that was looked at."""
    about = scores.datasets
    n_categories = pd.to_numeric(known()["categories"]).reindex(about.index)
    found = {
        "rows": about["n_instances"],
        "rows per column": about["n_instances"] / about["n_features"],
        "redundancy": about["feature_correlation"],
        "share of categories": n_categories / about["n_features"],
    }
    return pd.DataFrame(found).astype(float)
