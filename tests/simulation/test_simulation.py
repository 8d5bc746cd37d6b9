"""A quick part of the simulation of false discoveries, and the record of the whole."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from fslib.simulation import FILE, RATES, RECORDED
from fslib.simulation.designs import DESIGNS, generate
from fslib.simulation.halves import recorded_halves
from fslib.simulation.procedures import PROCEDURES
from fslib.simulation.record import differences, load_outcomes, outcome

NEW_TABLES = range(1000, 1030)  # the record has none of these


@pytest.mark.parametrize("design", sorted({*DESIGNS} - {"wide"}))
def test_the_rate_holds_with_power_on_new_tables(design, request):
    data_dir = request.getfixturevalue("mirror") if DESIGNS[design].needs_data else None
    ours, linear = (
        pd.DataFrame(row for number in NEW_TABLES for row in outcome(design, method, number, data_dir)).query(
            "rate == 0.1"
        )
        for method in ("fdr", "linear")
    )
    false_share = (ours["selected"] - ours["found"]) / ours["selected"].clip(lower=1)
    assert false_share.mean() <= 0.1 + 2 * false_share.sem()
    assert ours["found"].sum() >= 0.3 * ours["real"].sum()
    if DESIGNS[design].is_linear:
        assert ours["found"].sum() >= 0.88 * linear["found"].sum()


def test_the_linear_yardstick_is_least_squares():
    table = generate("batch", 0)
    known = np.column_stack([table.y, table.covariate, np.ones(len(table.y))])
    p_values = [sm.OLS(column, known).fit().pvalues[0] for column in table.X.T]
    expected = stats.false_discovery_control(p_values) <= np.array(RATES)[:, None]
    assert (PROCEDURES["linear"].run(table, 0) == expected).all() and expected.any()


def test_the_record_is_whole_and_reproduces(mirror):
    n_tables = load_outcomes().groupby(["method", "design"])["table"].nunique()
    assert all(n_tables[method].to_dict() == dict.fromkeys(DESIGNS, 200) for method in ("fdr", "linear"))
    assert differences(RECORDED, list(DESIGNS), ["fdr", "linear"], 3, mirror) == (6 * len(DESIGNS), [])


def test_the_recorded_gene_list_reproduces(cli, mirror, tmp_path):
    assert cli("resample", "prostate-ge", "--out", tmp_path, "--data-dir", mirror).returncode == 0
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "halves.parquet"), recorded_halves(), check_like=True
    )


def test_the_command_resumes_and_verifies(cli, tmp_path):
    asked = "simulate", "--out", tmp_path, "--designs", "straight"
    assert cli(*asked, "--tables", 1).returncode == 0
    first = load_outcomes(tmp_path)
    assert cli(*asked, "--tables", 2).returncode == 0
    both = load_outcomes(tmp_path)
    pd.testing.assert_frame_equal(both.query("table == 0").reset_index(drop=True), first)
    assert "All 4 outcomes reproduce" in cli(*asked, "--verify").stdout

    both.assign(found=both["found"] + both["table"]).to_parquet(tmp_path / FILE)
    edited = cli(*asked, "--verify")
    assert edited.returncode == 1 and "2 of 4 outcomes do not reproduce" in edited.stderr
    assert "not as fslib wrote it" in cli(*asked, "--tables", 3).stderr


def test_a_wrong_name_is_refused(cli, tmp_path):
    assert "Did you mean 'straight'" in cli("simulate", "--out", tmp_path, "--designs", "strait").stderr
