"""The test of single columns on the command line, in the report, and in a study."""

import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import fslib
from fslib import FDRSelector

FDR = "--target", "y", "--fdr", 0.01


def clinic(signal=1.5, n_rows=120):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    site = np.where(rng.random(n_rows) < 0.8, y, 1 - y)
    X = pd.DataFrame(rng.normal(size=(n_rows, 12))).add_prefix("g")
    X["g0"] += signal * y
    X["g1"] = X["g0"] + X["g1"] / 4
    X["g2"] += 2 * signal * site
    return X, np.array(["north", "south"])[site], y


def printed(result):
    assert result.returncode == 0, result.stderr
    return pd.read_csv(StringIO(result.stdout), index_col="feature")


@pytest.fixture
def file(tmp_path):
    X, site, y = clinic()
    X.assign(site=site, y=y).to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


@pytest.fixture
def noise_file(tmp_path):
    X, _, y = clinic(signal=0)
    X.assign(y=y).to_csv(tmp_path / "noise.csv", index=False)
    return tmp_path / "noise.csv"


def test_select_prints_the_q_values_of_the_class(cli, file):
    assert set(printed(cli("select", file, *FDR)).index) == {"g0", "g1", "g2", "site"}
    found = printed(cli("select", file, *FDR, "--adjust", "site"))
    X, site, y = clinic()
    expected = FDRSelector(adjust="site").fit(X.assign(site=site), y).q_values_
    assert found["q_value"].to_dict() == pytest.approx({"g0": expected[0], "g1": expected[1]}, rel=1e-4)
    assert list(found["cluster"]) == [1, 1]


@pytest.mark.parametrize("how", [FDR, ("--target", "y", "--method", "fdr", "--own-size")])
def test_an_empty_list_is_an_answer(cli, noise_file, how):
    result = cli("select", noise_file, *how)
    assert printed(result).empty and ("0 of 12 columns" in result.stderr or "no column" in result.stderr)


def test_copies_of_rows_are_no_evidence(cli, noise_file):
    pd.concat([pd.read_csv(noise_file)] * 10).to_csv(noise_file, index=False)
    assert printed(cli("select", noise_file, *FDR)).empty


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ((*FDR, "-k", 3), "takes no -k"),
        ((*FDR, "--keep", "g0"), "takes no --keep"),
        ((*FDR, "--weight", "g0"), "takes no --weight"),
        ((*FDR, "--adjust", "sight"), "covariate 'sight'"),
        ((*FDR, "--adjust", "y"), "is the target"),
        ((*FDR, "--adjust", "site", "--group", "site"), "not to both"),
        ((*FDR, "--group", "site"), "only 2 groups"),
        (("--target", "y", "--adjust", "site"), "Give --fdr too"),
    ],
)
def test_refusals(cli, file, more, message):
    result = cli("select", file, *more)
    assert result.returncode == 2 and message in result.stderr


def test_the_report_has_the_same_test(cli, file, tmp_path):
    assert cli("report", file, "--target", "y", "--out", tmp_path / "out", "--jobs", 1).returncode == 0
    advice = json.loads((tmp_path / "out/advice.json").read_text())
    X, site, y = clinic()
    X = X.assign(site=site)
    selector = FDRSelector().fit(X, y)
    for name in advice["columns"]:
        at = X.columns.get_loc(name)
        assert advice["q_values"][name] == pytest.approx(selector.q_values_[at])
        assert advice["p_values"][name] == pytest.approx(min(13 * selector.p_values_[at], 1))
    assert "at a false discovery rate of 10%" in (tmp_path / "out/html/your-data.html").read_text()


def test_advice_on_too_few_groups_says_that_it_tested_nothing():
    X, _, y = clinic()
    advice = fslib.recommend(X, y, groups=np.arange(120) // 15, n_jobs=1)
    assert advice.columns and (advice.q_values == 1).all() and "only 8 groups" in advice.notices[-1]


@pytest.mark.filterwarnings("ignore:Nothing is shown")
def test_an_order_that_finds_nothing_is_passed_over():
    X, _, y = clinic(signal=0)
    assert fslib.recommend(X, y, methods=[FDRSelector(1e-6)], n_jobs=1).method == "none"


@pytest.mark.parametrize("protocol", ["corrected", "modern"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_study_scores_an_empty_selection_as_guessing(cli, noise_file, tmp_path, protocol, task):
    if task == "regression":
        pd.read_csv(noise_file).assign(y=np.random.default_rng(5).random(120)).to_csv(noise_file, index=False)
    methods = "fdr,fslib:FDRSelector,sklearn.feature_selection:SelectFdr,anova"
    asked = "--datasets", noise_file, "--methods", methods, "--models", "knn,linear", "--jobs", 1
    out = tmp_path / "run"
    assert cli("run", *asked, "--protocol", protocol, "--set", "repeats=1", "--out", out).returncode == 0
    results = fslib.load_run(out).results
    assert (results["status"] == "ok").all()
    assert set(results.query("method == 'fdr'")["size"]) == {"own"}
    empty = results.query("n_selected == 0")
    assert empty["method"].nunique() == 3
    assert (empty["r2"] <= 0).all() if task == "regression" else (empty["balanced_accuracy"] == 0.5).all()
    assert cli("verify", out).returncode == 0
    assert cli("compare", out, "--out", tmp_path / "board").returncode == 0
