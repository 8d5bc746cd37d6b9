"""The contest of selectors at their own size, with each entrant judged by the model that it chose for."""

import numpy as np
import pandas as pd

from fslib.analysis.benchmark import WIDE
from fslib.analysis.names import label
from fslib.analysis.paired import bootstrap_interval, paired_tests
from fslib.analysis.scores import Scores, in_order, need
from fslib.analysis.stability import stability
from fslib.models import MODELS
from fslib.study.sizes import OWN

NAMED = "AutoSelector, model named"
DEFAULT = "AutoSelector, no model"
_CONTEST = "fslib.yardsticks.contest"
# Each entrant's method in the run, for a model.
ENTRANTS = {
    NAMED: f"{_CONTEST}:auto_for_{{}}",
    DEFAULT: "fslib:AutoSelector",
    "RFECV": f"{_CONTEST}:rfecv_for_{{}}",
    "lasso": f"{_CONTEST}:Lasso",
    "Boruta": f"{_CONTEST}:Boruta",
    "auto's formula": "auto",
}
BAD_LOSS = 3  # points
ENOUGH = 5  # tables, for an interval
TO_SAVE = "only to save columns"


def entries(scores: Scores) -> pd.DataFrame:
    """A row for each table, ``model`` and ``entrant``.

    It has the table's ``family`` and ``width``, narrow or wide, the ``gain`` over all columns in points, the
    percentage ``kept``, the ``stability`` of the picks, and the ``seconds`` of one selection.
    """
    scores = scores.only(size=OWN)
    rows = scores.table
    entrant_of = {
        (model, method.format(model)): entrant
        for entrant, method in ENTRANTS.items()
        for model in scores.classifiers
    }
    about = scores.datasets.loc[rows["dataset"]].set_index(rows.index)
    # Keeping every column in every fold is as steady as can be, though the index is then undefined.
    steadiness = stability(scores, OWN).fillna(1).stack()
    found = pd.DataFrame(
        {
            "dataset": rows["dataset"],
            "name": about["name"],
            "family": about["family"],
            "width": (about["n_features"] >= WIDE).map({False: "narrow", True: "wide"}),
            "model": rows["classifier"],
            "entrant": [
                entrant_of.get(pair) for pair in zip(rows["classifier"], rows["method"], strict=True)
            ],
            "gain": rows["difference"],
            "kept": 100 * scores.share_kept,
            "stability": steadiness[list(zip(rows["dataset"], rows["method"], strict=True))].to_numpy(),
            "seconds": rows["select_seconds"],
        }
    )
    return found.dropna(subset="entrant").reset_index(drop=True)


def by_family(rows: pd.DataFrame) -> pd.DataFrame:
    """The same, with related tables as one, and the gain of the ``worst`` of them."""
    case = ["family", "width", "model", "entrant"]
    means = {name: (name, "mean") for name in ("gain", "kept", "stability", "seconds")}
    return rows.groupby(case, as_index=False).agg(**means, worst=("gain", "min"))


def standings(families: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """For each model and entrant: its test against all columns, and what it keeps and costs."""
    need(families["family"].nunique() > 1, "it needs a contest on two unrelated tables or more")
    parts = {}
    for model, rows in families.groupby("model"):
        entrants = [name for name in ENTRANTS if name in set(rows["entrant"])]
        tests = paired_tests(rows.pivot_table("gain", "family", "entrant")[entrants], alpha)
        parts[model] = tests.join(
            rows.groupby("entrant").agg(
                bad=("gain", lambda gains: int(np.sum(gains < -BAD_LOSS))),
                kept=("kept", "median"),
                stability=("stability", "mean"),
                seconds=("seconds", "median"),
            )
        )
    return pd.concat(parts, names=["classifier", "entrant"]).loc[in_order(parts, MODELS)]


def answer(families: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """For each width of table and each model, what ``AutoSelector`` did when it was told the model."""
    named = families[families["entrant"] == NAMED]
    need(len(named), "the run is no contest that has AutoSelector with its model named")
    rows = {}
    for width, of_width in named.groupby("width"):
        for model in in_order(of_width["model"], MODELS):
            cases = of_width[of_width["model"] == model]
            gains = cases["gain"]
            low, high = bootstrap_interval(gains, alpha) if len(cases) >= ENOUGH else (np.nan, np.nan)
            rows[width, model] = {
                "select?": _verdict(gains, low, high),
                "kept": cases["kept"].median(),
                "mean": gains.mean(),
                "low": low,
                "high": high,
                "worst": cases["worst"].min(),
                "tables": len(cases),
            }
    return pd.DataFrame.from_dict(rows, "index").rename_axis(["table", "classifier"])


def in_words(answers: pd.DataFrame) -> pd.DataFrame:
    """``answer``, in few enough columns for a page."""
    rows = []
    for (width, model), row in answers.iterrows():
        interval = "" if np.isnan(row["low"]) else f" ({row['low']:+.1f} to {row['high']:+.1f})"
        rows.append(
            {
                "your table and model": f"{width}, {label(model)}",
                "select?": row["select?"],
                "with AutoSelector": f'model="{model}"',
                "columns kept": f"{row['kept']:.0f}%",
                "mean gain (interval)": f"{row['mean']:+z.1f}{interval}",
                "worst": f"{row['worst']:+z.1f}",
                "tables": row["tables"],
            }
        )
    return pd.DataFrame(rows)


def _verdict(gains: pd.Series, low: float, high: float) -> str:
    if len(gains) < ENOUGH:
        return "try it" if gains.min() > 0 else TO_SAVE
    if low > 0:
        return "yes"
    return "no" if high < 0 else TO_SAVE


def aims(families: pd.DataFrame) -> pd.DataFrame:
    """What we asked of ``AutoSelector`` before the contest, with boosting and the linear model."""
    rows = families[families["model"].isin(["boosting", "linear"])]
    need({NAMED, DEFAULT, "RFECV"} <= set(rows["entrant"]), "the run lacks AutoSelector or RFECV")
    found = []
    for entrant, least in (NAMED, -0.3), (DEFAULT, -0.5):
        ours = rows[rows["entrant"] == entrant]
        how = entrant.partition(", ")[2]
        for model, gain in ours.groupby("model")["gain"].mean().items():
            found.append((f"mean gain of {label(model)}", how, f"≥ {least}", f"{gain:+.2f}", gain >= least))
        bad = np.mean(ours["gain"] < -BAD_LOSS)
        found.append((f"cases that lose over {BAD_LOSS}", how, "≤ 10%", f"{bad:.0%}", bad <= 0.1))
        for width, kept in ours.groupby("width")["kept"].median().items():
            most = 25 if width == "wide" else 50
            found.append((f"kept of a {width} table", how, f"≤ {most}%", f"{kept:.0f}%", kept <= most))
    seconds = rows.pivot_table("seconds", ["model", "family"], "entrant")
    for model, ratio in (seconds[NAMED] / seconds["RFECV"]).groupby("model").median().items():
        found.append((f"time over RFECV's, {label(model)}", "model named", "≤ 1", f"{ratio:.2f}", ratio <= 1))
    return pd.DataFrame(found, columns=["aim", "with", "target", "result", "met"]).set_index("aim")
