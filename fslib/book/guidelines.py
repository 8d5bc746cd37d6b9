"""Which method to use: winners, decision trees fitted to them, and the regret of following a rule."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from fslib.analysis.guideline import ADVISED_EXPONENT, ADVISED_METHOD, Rule, published_rule, tested_range
from fslib.analysis.names import label
from fslib.analysis.scores import Scores, need
from fslib.data.meta import EDGES
from fslib.evaluation.methods import CHANCE

#: The classifiers that the rule of thumb was chosen with, on the corrected run, before any validation.
CHOSEN_WITH = ("nb", "knn", "lda")


def advice_gains(scores: Scores) -> pd.DataFrame:
    """The points that the rule of thumb gains over all features: families of datasets by classifiers."""
    rows = scores.only(method=ADVISED_METHOD, exponent=ADVISED_EXPONENT).table
    gains = rows.pivot(index="dataset", columns="classifier", values="difference")
    return scores.by_family(gains[scores.classifiers])


def by_pair(scores: Scores) -> pd.DataFrame:
    """The difference from no selection, averaged over sizes: (dataset, cell, classifier) by methods."""
    table = scores.table.assign(cell=scores.table["dataset"].map(scores.datasets["cell"].fillna("")))
    return table.pivot_table("difference", ["dataset", "cell", "classifier"], "method")[scores.methods]


def winners(pairs: pd.DataFrame) -> pd.DataFrame:
    """True for every method that is best for its row."""
    return pairs.ge(pairs.max(axis=1) - 1e-9, axis=0)


def fit_trees(pairs: pd.DataFrame) -> dict[tuple[str, str], DecisionTreeClassifier]:
    """A tree for each task digit and classifier, from a cell's other digits to the winner.

    Tied winners share a vote. Where votes tie, the better mean in the cell decides.
    """
    won = winners(pairs)
    cell_rank = pairs.groupby(["cell", "classifier"]).transform("mean").rank(axis=1)
    votes = (won.div(won.sum(axis=1), axis=0) * (1 + 1e-6 * cell_rank)).stack().rename("vote").reset_index()
    trees = {}
    for key, rows in votes[votes["vote"] > 0].groupby([votes["cell"].str[0], "classifier"]):
        digits = [list(map(int, cell[1:])) for cell in rows["cell"]]
        trees[key] = DecisionTreeClassifier(random_state=0).fit(
            digits, rows["method"].to_numpy(str), rows["vote"]
        )
    return trees


def tree_rule(pairs: pd.DataFrame) -> Rule:
    """The method that those trees name for each cell and classifier."""
    corners = list(product((0, 1), repeat=3))
    return {
        (task + "".join(map(str, corner)), classifier): str(method)
        for (task, classifier), tree in fit_trees(pairs).items()
        for corner, method in zip(corners, tree.predict(corners), strict=True)
    }


def agreement(ours: Rule, theirs: Rule) -> dict[str, float]:
    """Entries in common, how many agree, how many would if ours were permuted, and the p-value of that."""
    shared = sorted(ours.keys() & theirs.keys())
    need(shared, "the run has none of the thesis's classifiers")
    first = np.array([ours[key] for key in shared])
    second = np.array([theirs[key] for key in shared])
    permuted = np.random.default_rng(0).permuted(np.tile(first, (9999, 1)), axis=1)
    by_chance = (permuted == second).sum(axis=1)
    same = int((first == second).sum())
    return {
        "entries": len(shared),
        "same": same,
        "chance": by_chance.mean(),
        "p": (1 + (by_chance >= same).sum()) / 10_000,
    }


def _shared_methods(train: pd.DataFrame, test: pd.DataFrame) -> list[str]:
    methods = [method for method in test if method != CHANCE and method in train]
    need(methods, "the runs have no method in common, random subsets aside")
    return methods


def fixed_method(train: pd.DataFrame, test: pd.DataFrame) -> str:
    """The best method on the training rows, among those that the test rows have."""
    return train[_shared_methods(train, test)].mean().idxmax()


def regrets(
    train: pd.DataFrame, test: pd.DataFrame, with_published: bool, fixed: str | None = None
) -> pd.DataFrame:
    """Points lost on each test row against its best method, by rules learnt from the training rows.

    Where a rule has no entry, or names a method that was not run, the fixed method steps in. Unless
    given, that is the best on the training rows.
    """
    methods = _shared_methods(train, test)
    fixed = fixed or fixed_method(train, test)

    def follow(rule: Rule) -> list[float]:
        chosen = [rule.get(key[1:], fixed) for key in test.index]
        return [
            row[name if name in methods else fixed]
            for name, row in zip(chosen, test.to_dict("records"), strict=True)
        ]

    gains = {"published tables": follow(published_rule())} if with_published else {}
    gains |= {"refitted trees": follow(tree_rule(train[methods])), "one fixed method": test[fixed]}
    if CHANCE in test:
        gains["random subsets"] = test[CHANCE]
    return pd.DataFrame({**gains, "no selection": 0.0}, test.index).rsub(test[methods].max(axis=1), axis=0)


def leave_family_out(
    scores: Scores, measure: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """``measure(train, test)`` with each family of related datasets as the test in turn."""
    pairs = by_pair(scores)
    family = pairs.index.get_level_values("dataset").map(scores.datasets["family"])
    need(family.nunique() > 1, "it needs two or more unrelated datasets")
    return pd.concat([measure(pairs[family != name], pairs[family == name]) for name in family.unique()])


def form_data() -> dict[str, Any]:
    """What the site's form needs to answer for any shape of table."""
    published: dict[str, dict[str, str]] = {}
    for (cell, classifier), method in published_rule().items():
        published.setdefault(label(classifier), {})[cell] = label(method)
    return {
        "edges": EDGES,
        "published": published,
        "method": label(ADVISED_METHOD),
        "exponent": ADVISED_EXPONENT,
        "tested": tested_range(),
    }
