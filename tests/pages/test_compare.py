"""``fslib compare``, against sums made from the stored folds and SciPy's tests."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import SelectKBest, VarianceThreshold

import fslib
from fslib.analysis.benchmark import by_task
from fslib.analysis.critical_difference import critical_difference
from fslib.analysis.leaderboard import boards, datasets_needed
from fslib.pages.leaderboard.tables import as_latex, costs, worded

ODD = "=<b>my_&%</b>"


def page_of(folder):
    return BeautifulSoup((folder / "leaderboard.html").read_text(), "html.parser")


@pytest.fixture(scope="module")
def board():
    return boards(fslib.load_scores("thesis", classifiers=["nb", "lda"]))[0]


@pytest.fixture(scope="module")
def gains_from_folds(board):
    rows = fslib.load_run("thesis").results.query("classifier in ['nb', 'lda']")
    means = 100 * rows.groupby(["dataset", "method"])["accuracy"].mean().unstack()
    gains = means.drop(columns="none").sub(means["none"], axis=0)
    return gains.groupby(board.scores.datasets["family"]).mean()


def test_relatives_count_once(board, gains_from_folds):
    assert len(board.gains) < len(board.scores.datasets)
    by_family = board.gains.rename(index=board.scores.datasets["family"]).sort_index()
    pd.testing.assert_frame_equal(by_family, gains_from_folds[board.gains.columns], check_names=False)
    ranks = stats.rankdata(-gains_from_folds[board.standings.index].round(9), axis=1).mean(axis=0)
    assert board.standings["rank"].tolist() == pytest.approx(sorted(ranks))
    assert board.by_model().mean(axis=1).tolist() == pytest.approx(board.standings["mean"].tolist())


def test_one_method_against_the_rest_is_its_own_family(board, gains_from_folds):
    lead = gains_from_folds["jmi"] - gains_from_folds["spec"]
    p, k = stats.wilcoxon(lead, method="exact").pvalue, board.gains.shape[1]
    tests = board.against_the_rest("jmi")
    assert tests["p"].idxmin() == "spec" and tests.loc["spec", "verdict"] == "better"
    assert tests.loc["spec", "p"] == pytest.approx((k - 1) * p, rel=0.2)  # SciPy's is inexact with ties
    assert tests.loc["spec", "mean"] == pytest.approx(lead.mean())
    assert len(board.pairs) == k * (k - 1) // 2 and board.pairs.loc[("jmi", "spec"), "p"] > tests["p"].min()


@given(st.integers(1, 12), st.sampled_from([0.001, 0.05, 0.125, 0.5]))
def test_the_datasets_needed_are_the_fewest_that_can_pass(n_tests, alpha):
    def passes(n):
        return n_tests * stats.wilcoxon(np.arange(1, n + 1), method="exact").pvalue < alpha

    needed = datasets_needed(n_tests, alpha)
    assert passes(needed) and not passes(needed - 1)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    asked = {"protocol": "modern", "settings": {"sizes": "2,3", "repeats": 1}, "jobs": 1}
    methods = {"cfs": "cfs", "anova": "anova", ODD: SelectKBest(lambda X, y: X.var(axis=0))}
    fslib.run_study(folder, datasets="wine,iris,diabetes", methods=methods, models="linear", **asked)
    return folder


def test_each_task_and_kind_of_size_has_a_board(cli, mixed, tmp_path):
    done = cli("compare", mixed, "--out", tmp_path)
    assert done.stdout == f"{tmp_path / 'leaderboard.html'}\n" and "too few datasets" in done.stderr
    page = page_of(tmp_path)
    links = {link["href"] for link in page.select("a")}
    assert links | {"leaderboard.html"} == {path.name for path in tmp_path.glob("[!.]*")}
    for task in "classification", "regression":
        equal, own = (pd.read_csv(tmp_path / f"{task}{kind}-leaderboard.csv") for kind in ("", "-own-size"))
        assert set(equal["method"]) == {"cfs", "anova", f"'{ODD}"} and list(own["method"]) == ["cfs"]
        assert set(equal["verdict"]) == {"too few to tell"}
    assert equal["kept"].tolist() == [25] * 3  # 2 and 3 of the 10 columns of diabetes
    assert f"{ODD} is number" in page.text and not page.select("b") and str(mixed) not in str(page)
    figure = (tmp_path / "classification-critical-difference.pdf").read_bytes()
    assert figure.startswith(b"%PDF") and b"/Type3" not in figure


def test_one_bar_joins_methods_that_too_few_datasets_cannot_part():
    [few] = boards(fslib.load_scores("clustering"))
    [ax] = critical_difference(few.standings["rank"], few.pairs).axes
    [bar] = [line.get_xdata() for line in ax.lines if line.get_linewidth() == 3]
    assert (min(bar), max(bar)) == (few.standings["rank"].min(), few.standings["rank"].max())


def test_names_stay_text_in_latex():
    written = as_latex(pd.DataFrame({"method": [ODD], "a_b": ["−1"]}))
    plain = re.sub(r"\\ragged\w+ |\\allowbreak\{\}| \\tabularnewline", "", written)
    assert r"method & a\_b" in plain
    assert r"=\textless{}b\textgreater{}my\_\&\%\textless{}/b\textgreater{} & $-$1" in plain


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_latex_tables_fit_an_article(board, tmp_path):
    long_names = {"jmi": "my_package.selectors.experimental:WeightedMultiSURF", "cfs": ODD}
    frames = board.standings, board.pairs.head(12), board.by_model()
    tables = [worded(frame.rename(index=long_names)) for frame in frames] + [costs(board.standings)]
    body = "\n\n".join(r"\noindent" + as_latex(table) for table in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + body + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log


def test_only_its_own_files_are_replaced(cli, mixed, tmp_path, contents):
    (tmp_path / "paper.tex").write_text("mine")
    narrow = "compare", mixed, "--out", tmp_path, "--methods", "anova"
    assert cli(*narrow, "--metric", "accuracy").returncode == 0
    assert cli(*narrow, "--metric", "r2").returncode == 0
    assert (tmp_path / "paper.tex").read_text() == "mine" and not list(tmp_path.glob("classification*"))
    (tmp_path / "regression-leaderboard.tex").write_text("edited")
    before, refused = contents(tmp_path), cli(*narrow)
    assert refused.returncode == 2 and "regression-leaderboard.tex" in refused.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no run at"),
        (["clustering", "thesis"], "protocols differ in"),
        (["clustering", "--methods", "jmi"], "mrmr"),
        (["clustering", "--metric", "nope"], "roc_auc"),
        (["clustering", "--metric", "r2"], "r2"),
    ],
)
def test_a_mistake_writes_nothing(cli, tmp_path, arguments, cause):
    refused = cli("compare", *arguments, "--out", tmp_path / "out")
    assert refused.returncode == 2 and cause in refused.stderr and not (tmp_path / "out").exists()


def test_a_task_that_is_left_out_is_named():
    run = fslib.run_study(datasets="iris,diabetes", methods="gini", models="knn", jobs=1, progress=False)
    kept = run.results[(run.results["dataset"] == "iris") | (run.results["fold"] > 0)]
    [scores] = by_task(replace(run, results=kept))
    assert scores.notes[0].startswith("Left out every regression.")


class Stubborn(SelectKBest):
    """It takes a size, and keeps nine columns whatever that is."""

    def _get_support_mask(self):
        return np.arange(self.n_features_in_) < 9


@pytest.mark.parametrize("protocol", ["corrected", "modern"])
def test_a_plug_in_that_ignores_the_size_is_ranked_at_its_own(cli, tmp_path, protocol):
    methods = {"gini": "gini", "stubborn": Stubborn(), "varying": VarianceThreshold(), "best": SelectKBest()}
    asked = {
        "datasets": "wine,breast-cancer",
        "models": "nb",
        "settings": {"folds": 2, "repeats": 1},
        "jobs": 1,
    }
    fslib.run_study(tmp_path / "run", protocol=protocol, methods=methods, **asked)
    assert cli("compare", tmp_path / "run", "--out", tmp_path).returncode == 0
    for board, expected in (
        ("classification", {"gini", "best"}),
        ("classification-own-size", {"stubborn", "varying"}),
    ):
        assert set(pd.read_csv(tmp_path / f"{board}-datasets.csv").columns[3:]) == expected
