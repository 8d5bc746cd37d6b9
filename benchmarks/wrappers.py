"""SequentialSearch beside scikit-learn's and mlxtend's selectors, and the time that recommend takes.

python benchmarks/wrappers.py
"""

import time

from common import generated, report, timed
from mlxtend.feature_selection import SequentialFeatureSelector as Mlxtend
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

import fslib


def searches(X, y, k):
    model = GaussianNB()
    for strategy in "forward", "backward", "floating-forward", "floating-backward":
        forward = strategy.endswith("forward")
        floating = strategy.startswith("floating")
        ours = fslib.SequentialSearch(model, k, strategy=strategy)
        peers = {"mlxtend": Mlxtend(model, k, forward=forward, floating=floating)}
        if not floating:
            peers["scikit-learn"] = SequentialFeatureSelector(
                model, n_features_to_select=k, direction=strategy
            )
        seconds = {
            name: timed(lambda each=each: each.fit(X, y), 1)[0]
            for name, each in {"fslib": ours, **peers}.items()
        }
        yield {
            "strategy": strategy,
            "fslib s": seconds["fslib"],
            **{f"{name} / fslib": seconds[name] / seconds["fslib"] for name in peers},
        }


if __name__ == "__main__":
    with threadpool_limits(1):
        report("Search for 6 of 14 columns, 500 rows, CPU seconds", searches(*generated(500, 14), 6))
    seconds, _ = timed(lambda: fslib.recommend(*generated(2_000, 50), "lda"), 0.1, time.perf_counter)
    report("recommend with LDA on 2,000 x 50, all cores, workers started cold", [{"wall seconds": seconds}])
