"""Mark students' answers. Each is checked by another route than its solution takes, and none is revealed."""

import re
from collections.abc import Callable
from statistics import harmonic_mean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import f1_score, mutual_info_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import fslib
from fslib.analysis import stability
from fslib.analysis.names import label
from fslib.book import discoveries
from fslib.book.display import say
from fslib.book.examples import eight_rows
from fslib.data.published import load_published
from fslib.errors import unknown


class Key(NamedTuple):
    expected: Callable[[], Any]
    hint: str
    within: float = 0.0051  # two decimals will do


def _holm_rejections() -> int:
    import pingouin

    return pingouin.multicomp([0.010, 0.015, 0.030, 0.040], method="holm")[0].sum()


def _total_saving() -> float:
    rows = fslib.load_run("thesis").results.query("classifier == 'lda' and size in ['all', 'm^0.7']")
    seconds = rows.groupby(["size", "dataset", "method"])["fit_seconds"].median().groupby("size").mean()
    return 1 - seconds["m^0.7"] / seconds["all"]


def _regret_of_rfs() -> float:
    rows = fslib.load_run("thesis").results.query("method != 'none'")
    accuracy = 100 * rows.groupby(["dataset", "classifier", "method"])["accuracy"].mean()
    return (
        accuracy.groupby(["dataset", "classifier"]).max().mean() - accuracy.xs("rfs", level="method").mean()
    )


def _first_ten_pixels() -> float:
    X, y = load_digits(return_X_y=True)
    return cross_val_score(KNeighborsClassifier(), X[:, :10], y).mean()


def _published_range() -> float:
    bars = load_published("accuracy-change")
    return np.ptp(bars.pivot_table("accuracy_change_percent", "method", "task")["multiclass"])


def _term_gain() -> float:
    X, y = eight_rows()
    return stats.pearsonr(np.maximum(X["B"], X["C"]), y).statistic ** 2


def _forced_search() -> float:
    X, y = load_wine(return_X_y=True)
    held = [4]
    for _ in range(2):
        others = [column for column in range(X.shape[1]) if column not in held]
        tried = {new: cross_val_score(GaussianNB(), X[:, [*held, new]], y).mean() for new in others}
        held.append(max(tried, key=tried.__getitem__))
    return max(tried.values())


def _second_merge() -> float:
    fitted = fslib.FeatureClustering(2).fit(*load_iris(return_X_y=True))
    return fitted.scores_[fitted.order_[1]]


def _misses_most() -> str:
    rows = fslib.load_run("modern").results.query("method == 'none' or method == 'cmim' and size == '10'")
    means = rows.pivot_table("balanced_accuracy", ["classifier", "dataset"], "method")
    return (means["cmim"] - means["none"]).groupby("classifier").mean().idxmin()


def _more_for_ten() -> int:
    X, y = load_digits(return_X_y=True)
    ten, two = (
        fslib.AutoSelector(model="linear").fit_transform(X[rows], y[rows]) for rows in (y >= 0, y < 2)
    )
    return ten.shape[1] - two.shape[1]


def _beyond_age() -> str:
    markers, risk = discoveries.clinic()
    age = markers.pop("age")
    return str(markers.corrwith(pd.Series(risk - np.polyval(np.polyfit(age, risk, 1), age))).idxmax())


def _laplacian_of_two_pairs() -> float:
    """The first column makes the pairs."""
    return fslib.LaplacianScore(n_neighbors=1).fit([[0, 1], [0, 3], [99, 5], [99, 7]]).scores_[1]


def _same_grape_unscaled() -> float:
    X, y = load_wine(return_X_y=True)
    nearest = cdist(X, X).argsort(axis=1)[:, 1:11]
    return np.mean(y[nearest] == y[:, None])


def _smallest_size() -> int:
    scores = pd.Series({2: 0.8, 4: 0.88, 8: 0.897, 16: 0.9})
    return int(scores.index[scores >= scores[16] - 0.005].min())


# On noise an honest score is near chance. The margins take other folds, and no leaky score.
KEYS = {
    "theory 1": Key(
        lambda: mutual_info_score([0] * 5 + [1] * 5, [0] * 7 + [1] * 3) / np.log(2),
        "Find the entropy of Y where X is 0 and where X is 1, and take their mean from H(Y). Use base 2.",
    ),
    "theory 2": Key(lambda: 0.85, "Select once, on all the rows, and only then cross-validate.", 0.07),
    "theory 3": Key(
        lambda: 0.5,
        "Does your selector still see the test rows? Put it inside what is cross-validated.",
        0.135,
    ),
    "datasets 1": Key(
        lambda: stats.entropy([75, 20, 5], base=3),
        "Divide the entropy by its largest possible value, with one base for both logarithms.",
    ),
    "datasets 2": Key(
        lambda: fslib.design_cell(10, 64, 1797, 1.0),
        "Give four digits, for the classes, features, instances and balance in that order.",
    ),
    "runtime 1": Key(
        lambda: np.polyfit(np.log([1000, 4000]), np.log([2, 22]), 1)[0],
        "By what factor did the rows grow, and by what factor the time?",
    ),
    "runtime 2": Key(_total_saving, "Add up the seconds first, and only then divide."),
    "statistics 1": Key(
        lambda: stats.ttest_ind_from_stats(1, 6, 100, -4, 15, 120, equal_var=False).statistic,
        "Square the deviations, and mind the sign of the second mean.",
        0.011,
    ),
    "statistics 2": Key(_holm_rejections, "An adjusted p-value is never below the one before it."),
    "guidelines 1": Key(
        lambda: np.mean(np.maximum([90, 70, 80], [89, 69, 88])) - np.mean([90, 70, 80]),
        "Where P is the best, its regret is zero, and not negative.",
    ),
    "guidelines 2": Key(_regret_of_rfs, "Find the best method in each case, and not the best overall."),
    "audit 1": Key(
        lambda: stability.nogueira(["ab", "ab", "ac"], 4), "The column that no fold picks counts too."
    ),
    "audit 2": Key(_first_ten_pixels, "Check that you asked for the variant, and leave cv at its default."),
    "scorecard 1": Key(lambda: harmonic_mean([0.87, 0.29]), "F is the harmonic mean, and not the plain one."),
    "scorecard 2": Key(
        _published_range, "Keep the multiclass rows, and take each method's mean before you subtract.", 0.051
    ),
    "search 1": Key(
        lambda: len(
            fslib.SequentialSearch(GaussianNB(), 3, cv=2)
            .fit(load_wine().data[:, :10], load_wine().target)
            .evaluated_
        ),
        "At each step it tries every column that it does not hold yet.",
    ),
    "search 2": Key(_forced_search, "The forced column is one of the three. Leave cv at its default."),
    "clustering 1": Key(
        lambda: f1_score(
            np.repeat([1, 1, 0, 0], [10, 10, 15, 65]),
            np.repeat([1, 0, 1, 0], [10, 10, 15, 65]),
            average="macro",
        ),
        "Work out F for the sick, and then for the healthy as if they were the ones sought.",
    ),
    "clustering 2": Key(_second_merge, "After one pick, Sb is its relevance, |S| is 1, and Sw is 0."),
    "selection-today 1": Key(
        lambda: stats.f_oneway([1, 3], [5, 7]).statistic,
        "Sum the squares over rows, and not over classes. Then divide by c - 1 and by n - c.",
    ),
    "selection-today 2": Key(_misses_most, "Name one model. Sizes are text, so ask for '10'."),
    "multiclass-loss 1": Key(
        _term_gain, "Weigh each group's squared distance from the overall mean, and divide by the variance."
    ),
    "multiclass-loss 2": Key(_more_for_ten, "Give it no size, count order_ in each fit, and subtract."),
    "false-discoveries 1": Key(
        lambda: np.sum(stats.false_discovery_control([0.03, 0.035, 0.07, 0.075, 0.6]) <= 0.1),
        "Look for the last p-value under its threshold, and not the first one over it.",
    ),
    "false-discoveries 2": Key(_beyond_age, "Name age in adjust, and take the first of order_."),
    "no-labels 1": Key(
        _laplacian_of_two_pairs,
        "Count each edge once. Below the line, take distances from the mean of all four.",
    ),
    "no-labels 2": Key(_same_grape_unscaled, "Leave out scale, and keep ten neighbours."),
    "your-data 1": Key(
        _smallest_size, "Take the tolerance off the score with all columns. Which sizes reach that?"
    ),
    "your-data 2": Key(lambda: 0.5, "Give the advice's score, and not the best point of its curves.", 0.1),
}


def _number(text: str, is_share: bool) -> float:
    """As people write one: 2,67 or 8/3 or 0.4 bits, and a share also as 69.7% or 69.7. Else NaN."""
    text = text.replace("−", "-").replace(",", ".").replace(" ", "")
    found = re.fullmatch(r"([-+]?\d*\.?\d+(?:e-?\d+)?)(?:/([1-9]\d*))?(%?)[a-z]*", text)
    if not found:
        return np.nan
    number = float(found[1]) / float(found[2] or 1)
    is_percentage = is_share and (found[3] or number >= 10)  # a bare 5 is more likely a mistake than 5%
    return number / 100 if is_percentage else number


def _plain_name(text: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", text.casefold()) if word not in ("the", "a", "model"))


def is_right(key: Key, answer: Any) -> bool:
    expected = key.expected()
    text = str(answer).strip().casefold()
    if isinstance(expected, str):
        return _plain_name(text) in (_plain_name(expected), _plain_name(label(expected)))
    return bool(abs(_number(text, is_share=abs(expected) <= 1) - expected) <= key.within)


def mark(exercise: str, answer: Any) -> None:
    """Say whether the answer is right, and if not, give a hint."""
    if exercise not in KEYS:
        raise unknown("exercise", exercise, KEYS)
    if answer is None:
        say("Not answered yet.")
    elif np.size(answer) != 1:
        say("Not right yet. Give one number or one name, and not several.")
    else:
        key = KEYS[exercise]
        say("Correct." if is_right(key, np.ravel(answer)[0]) else f"Not right yet. {key.hint}")
