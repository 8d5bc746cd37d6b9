"""The contest's answer and aims, on results small enough to work by hand."""

import pandas as pd
import pytest

from fslib.book import contest


def results(entrant, model, gains, width="narrow", kept=40, seconds=1):
    rows = {"family": [f"{width} {at}" for at in range(len(gains))], "gain": gains, "worst": gains}
    fixed = {"width": width, "model": model, "entrant": entrant, "kept": kept, "seconds": seconds}
    return pd.DataFrame(rows | fixed)


def test_a_verdict_needs_its_interval():
    rows = pd.concat(
        [
            results(contest.NAMED, "knn", [2, 3, 2, 3, 2]),
            results(contest.NAMED, "linear", [-2, 3, -2, 3, 2]),
            results(contest.NAMED, "boosting", [-2, -3, -2, -3, -2]),
            results(contest.NAMED, "knn", [9, 1], "wide"),
            results(contest.NAMED, "linear", [9, -1], "wide"),
            results("lasso", "knn", [-50] * 5),
        ]
    )
    answer = contest.answer(rows, 0.05)
    assert list(answer["select?"]) == ["yes", contest.TO_SAVE, "no", "try it", contest.TO_SAVE]
    assert answer.loc[("narrow", "knn"), "mean"] == pytest.approx(2.4)


def test_aims_are_met_and_missed():
    rows = pd.concat(
        [
            results(contest.NAMED, "linear", [-4, 3.2], seconds=3),
            results(contest.DEFAULT, "linear", [-1, 0.2], kept=60),
            results("RFECV", "linear", [0, 0], seconds=4),
        ]
    )
    aims = contest.aims(rows)
    assert list(aims["result"]) == ["-0.40", "50%", "40%", "-0.40", "0%", "60%", "0.75"]
    assert list(aims["met"]) == [False, False, True, True, True, False, True]
