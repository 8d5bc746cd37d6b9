"""FDRSelector: its p-values against other libraries', its error rate, and what it takes and refuses."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.utils.estimator_checks import check_estimator
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.multitest import multipletests

from fslib import FDRSelector
from fslib.errors import InputError
from fslib.selectors.association.correlation import tail_corrected
from fslib.selectors.association.discoveries import benjamini_hochberg
from fslib.selectors.association.independence import SHIFT, SPREAD, weighted_sidak

HALVES = np.arange(100) % 2


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def scores(values):
    return stats.norm.ppf((stats.rankdata(values) - 0.5) / len(values))


def found(X, y, groups=None, **options):
    return set(FDRSelector(0.01, **options).fit(X, y, groups).order_.tolist())


def p_value(column, y, covariate=None, groups=None, share=SHIFT):
    """Of the test for a shift, where that is the one that decides."""
    X = pd.DataFrame({"x": column, **({} if covariate is None else {"z": covariate})})
    p = FDRSelector(adjust=list(X)[1:]).fit(X, y, groups).p_values_[0]
    return -np.expm1(share * np.log1p(-p))


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_a_shift_is_the_anova_of_normal_scores(n_classes):
    y = np.arange(100) % n_classes
    x = np.exp(noise(100) + y / n_classes * 2)
    expected = stats.f_oneway(*(scores(x)[y == code] for code in range(n_classes))).pvalue
    assert p_value(x, y) == pytest.approx(expected, rel=1e-6)


def test_with_a_regression_target_it_is_their_correlation():
    x, other = noise(2, 100)
    y = x + 2 * other
    assert p_value(x, y) == pytest.approx(stats.pearsonr(scores(x), scores(y)).pvalue, rel=1e-6)


def test_a_spread_is_the_anova_of_their_absolute_values():
    x = noise(100) * (1 + 2 * HALVES)
    distances = np.abs(scores(x))
    expected = stats.f_oneway(distances[HALVES == 0], distances[HALVES == 1]).pvalue
    assert p_value(x, HALVES, share=SPREAD) == pytest.approx(expected, rel=1e-6)


def test_with_a_balanced_batch_it_is_least_squares():
    batch = np.arange(100) // 50
    x = noise(100) + HALVES + 2 * batch
    expected = sm.OLS(scores(x), np.column_stack([HALVES, batch, np.ones(100)])).fit().pvalues[0]
    assert p_value(x, HALVES, batch) == pytest.approx(expected, rel=1e-6)


def test_a_category_against_classes_is_never_bolder_than_pillais_trace():
    y = np.arange(600) % 3
    level = np.where(noise(600) > 1, y, np.random.default_rng(1).integers(4, size=600))
    design = np.column_stack([np.ones(600), np.eye(3)[y][:, 1:]])
    test = MANOVA(np.eye(4)[level][:, 1:], design).mv_test([("class", np.eye(3)[1:])])
    expected = float(test.results["class"]["stat"].loc["Pillai's trace", "Pr > F"])
    assert expected <= p_value(pd.Categorical(level), y, share=1) <= expected**0.85


def test_patients_count_by_their_means():
    patient = np.arange(120) // 3
    sick = np.arange(40) % 2
    x = (noise(40) + 1.5 * sick)[patient] + noise(120, seed=1)
    means = scores(x).reshape(40, 3).mean(axis=1)
    expected = stats.ttest_ind(means[sick == 0], means[sick == 1]).pvalue
    assert p_value(x, sick[patient], groups=patient) == pytest.approx(expected, rel=0.02)


def test_pairs_get_the_paired_t_test():
    pair = np.arange(100) // 2
    x = 3 * noise(50)[pair] + noise(100, seed=1) + HALVES
    expected = stats.ttest_rel(*scores(x).reshape(50, 2).T).pvalue
    assert p_value(x, HALVES, groups=pair) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("carriers", "both"), [(1, 1), (2, 2), (4, 3), (10, 4), (20, 5)])
def test_a_rare_value_in_a_rare_class_is_near_fishers_exact_test(carriers, both):
    y = np.arange(100) < 5
    x = np.zeros(100)
    x[5 - both : 5 - both + carriers] = 1
    exact = stats.fisher_exact(pd.crosstab(x, y)).pvalue
    assert stats.pearsonr(x, y).pvalue < exact / 50  # which is why it is corrected
    assert exact / 2 < p_value(x, y, share=1) < 20 * exact


def test_the_correction_is_a_poisson_likelihood_ratio():
    expected, seen = 0.25, 4
    z = (seen - expected) / expected**0.5
    ratio = 2 * (stats.poisson.logpmf(seen, seen) - stats.poisson.logpmf(seen, expected))
    assert tail_corrected(np.array(z), expected**-0.5, 1 / expected) == pytest.approx(ratio)
    assert tail_corrected(np.array(z), 0, 0) == z**2


@given(st.lists(st.sampled_from([0.0, 0.01, 1.0]) | st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_against_statsmodels(p_values):
    assert benjamini_hochberg(np.array(p_values)) == pytest.approx(
        multipletests(p_values, method="fdr_bh")[1]
    )


def test_joined_tests_are_uniform_whichever_are_made():
    p_values = np.random.default_rng(0).random((3, 20_000))
    p_values[2, ::2] = np.nan
    assert stats.kstest(weighted_sidak(p_values, np.array([0.8, 0.15, 0.3])), "uniform").pvalue > 0.01


def noisy_batch_has_the_mixed_classes(rng):
    batch = np.arange(120) % 2
    y = np.where(rng.random(120) < 0.5, 2 * batch, 1)
    return np.column_stack([batch, rng.normal(size=(120, 2000)) * (1 + 4 * batch[:, None])]), y, [0], None


def numbered_sites(rng):
    site = np.arange(200) % 40
    y = rng.random(200) < rng.random(40)[site]
    return (
        np.column_stack([site, rng.normal(size=(200, 2000)) + 2 * rng.normal(size=(40, 2000))[site]]),
        y,
        [0],
        None,
    )


def two_covariates_that_interact(rng):
    known = rng.integers(2, size=(200, 2))
    differ = known[:, 0] != known[:, 1]
    y = rng.random(200) < 0.2 + 0.6 * differ
    return np.column_stack([known, rng.normal(size=(200, 2000)) + differ[:, None]]), y, [0, 1], None


def a_curve_in_three_covariates(rng):
    known = rng.normal(size=(400, 3))
    effect = np.exp(known.sum(axis=1))
    X = np.outer(effect, rng.normal(size=1000)) + rng.normal(size=(400, 1000))
    return np.column_stack([known, X]), effect + rng.normal(size=400), [0, 1, 2], None


def a_target_that_is_nearly_a_sum(rng):
    known = rng.normal(size=(300, 2))
    X = 1.4 * known.sum(axis=1, keepdims=True) + rng.normal(size=(300, 1000))
    return np.column_stack([known, X]), known.sum(axis=1) + 0.3 * rng.normal(size=300), [0, 1], None


def ten_rows_of_numbers(rng):
    return rng.normal(size=(10, 4000)), rng.normal(size=10), [], None


def drifting_visits(rng):
    walks = rng.normal(size=(20, 10, 2001)).cumsum(axis=1).reshape(200, -1)
    return walks[:, 1:], walks[:, 0], [], np.arange(200) // 10


def the_sick_come_once(rng):
    sick = np.arange(40) < 10
    patient = np.repeat(np.arange(40), np.where(sick, 1, 6))
    return rng.normal(size=(len(patient), 2000)), sick[patient], [], patient


def counts_and_rare_classes(rng):
    return rng.poisson(0.1, (100, 2000)), np.searchsorted([3, 8, 30], np.arange(100), "right"), [], None


def five_rows_a_class(rng):
    return rng.normal(size=(10, 2000)), np.arange(10) % 2, [], None


@pytest.mark.parametrize(
    "make",
    [
        noisy_batch_has_the_mixed_classes,
        numbered_sites,
        two_covariates_that_interact,
        a_curve_in_three_covariates,
        a_target_that_is_nearly_a_sum,
        ten_rows_of_numbers,
        drifting_visits,
        the_sick_come_once,
        counts_and_rare_classes,
        five_rows_a_class,
    ],
)
@pytest.mark.filterwarnings("ignore:With so few rows")
def test_small_p_values_are_as_rare_as_they_say(make):
    rng = np.random.default_rng(0)
    tables = [make(rng) for _ in range(4)]
    p_values = np.concatenate([FDRSelector(adjust=z).fit(X, y, g).p_values_ for X, y, z, g in tables])
    assert np.mean(p_values < 0.004) < 0.007


def mixed_table():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = pd.DataFrame(rng.normal(size=(300, 20))).add_prefix("noise ")
    X["shift"] = np.where(rng.random(300) < 0.2, np.nan, rng.normal(y))
    X["spread"] = rng.normal(0, 1 + y)
    X["missing"] = np.where(rng.random(300) < 0.1 + 0.4 * y, np.nan, rng.normal(size=300))
    X["colour"] = np.where(rng.random(300) < 0.4 * y, "red", rng.choice(["red", "green", "blue"], 300))
    X["shape"] = rng.choice(["round", "square", None], 300)
    X["constant"] = 1.0
    X["empty"] = np.nan
    return X, y


def test_each_kind_of_signal_is_found():
    X, y = mixed_table()
    selector = FDRSelector(0.01).fit(X, y)
    assert list(selector.transform(X)) == ["shift", "spread", "missing", "colour"]
    assert list(selector.p_values_[-2:]) == [1, 1]
    assert (np.diff(selector.p_values_[selector.order_]) > 0).all()


def test_a_curve_and_a_changing_spread_of_the_target_are_found():
    X = noise(300, 10)
    assert found(X, X[:, 3] ** 2 + noise(300, seed=1)) == {3}
    assert found(X, np.exp(X[:, 5]) * noise(300, seed=2)) == {5}


@given(st.integers(0, 1000))
def test_neither_units_nor_an_outlier_nor_the_order_of_rows_matter(seed):
    X = noise(40, 6, seed=seed)
    y = X[:, 0] + X[:, 1] + noise(40, seed=seed + 1)
    expected = FDRSelector(adjust=[0]).fit(X, y).p_values_
    changed = np.where(X.max(axis=0) == X, 1e12, np.exp(X))
    changed[:, 0] = 1000 * X[:, 0] + 7  # a covariate also counts as a straight line
    rows = np.argsort(y)
    assert FDRSelector(adjust=[0]).fit(changed[rows], y[rows] ** 3).p_values_ == pytest.approx(
        expected, nan_ok=True
    )


def test_a_sparse_table_gives_what_its_dense_copy_does():
    X = np.random.default_rng(0).poisson(0.3 + np.outer(HALVES, np.arange(30) < 3))
    selector = FDRSelector(adjust=[5]).fit(sparse.coo_array(X), HALVES)
    assert selector.p_values_ == pytest.approx(FDRSelector(adjust=[5]).fit(X, HALVES).p_values_, nan_ok=True)
    assert sparse.issparse(selector.transform(sparse.csr_array(X))) and {0, 1, 2} <= set(selector.order_)


def batched():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    batch = np.where(rng.random(200) < 0.8, y, 1 - y)
    X = pd.DataFrame(rng.normal(size=(200, 30)) + 3 * np.outer(batch, np.arange(30) < 10)).add_prefix("g")
    return X.assign(g29=X["g29"] + 1.5 * y, batch=np.array(["May", "June"], object)[batch]), y


def test_a_batchs_markers_go_and_the_batch_is_no_discovery():
    X, y = batched()
    assert found(X, y) == {*range(10), 29, 30}
    selector = FDRSelector(0.01, adjust="batch").fit(X, y)
    assert list(selector.get_feature_names_out()) == ["g29"] and np.isnan(selector.q_values_[30])
    assert selector.q_values_[:30] == pytest.approx(stats.false_discovery_control(selector.p_values_[:30]))


def test_rows_of_unknown_batch_are_left_out():
    X, y = batched()
    X.loc[:79, "batch"] = None
    with pytest.warns(UserWarning, match="80 row.s. lack a covariate"):
        assert found(X, y, adjust=["batch"]) == {29}


def test_numbered_pairs_are_read_as_named_ones_and_ages_as_a_curve():
    number = np.arange(100) // 2
    X = pd.DataFrame(3 * noise(50, 20)[number] + noise(100, 20, seed=1)).add_prefix("g")
    as_named = FDRSelector(adjust="z").fit(X.assign(z=pd.Categorical(number)), HALVES).p_values_
    assert FDRSelector(adjust="z").fit(X.assign(z=number), HALVES).p_values_[:20] == pytest.approx(
        as_named[:20]
    )

    patient = np.arange(160) // 8
    age = np.random.default_rng(0).integers(40, 70, 20)[patient]
    X = np.column_stack([age, noise(160, 5) + np.outer(patient % 2, [3, 0, 0, 0, 0])])
    assert found(X, patient % 2, patient, adjust=[0]) == {1}


def test_a_missing_visit_is_like_the_patients_others():
    patient = np.arange(160) // 4
    y = np.arange(160) % 2
    x = 5 * noise(40)[patient] + noise(160, seed=1) + y
    x[np.random.default_rng(0).random(160) < 0.2] = np.nan
    assert p_value(x, y, groups=patient) < 0.001


def test_forty_equally_common_levels():
    level = np.arange(800) % 40
    assert p_value(pd.Categorical(level), level % 2, share=1) < 1e-9


def test_too_few_rows_for_so_many_columns_are_pointed_out():
    y = np.arange(10) % 2
    with pytest.warns(UserWarning, match="no p-value can be under 0.004"):
        assert not found(noise(10, 1000) + np.outer(10 * y, np.arange(1000) < 20), y)
    with pytest.raises(InputError, match="only 8 rows"):
        found(noise(8, 3), y[:8])


def test_a_target_that_is_a_formula_of_the_covariates_is_refused():
    weight, height, other = np.exp(noise(3, 300) / [[5], [15], [1]])
    with pytest.raises(InputError, match="determine the target"):
        found(np.column_stack([weight, height, other]), weight / height**2, adjust=[0, 1])


def test_probes_of_one_gene_are_one_cluster():
    genes = noise(100, 3) + 2 * HALVES[:, None]
    probes = np.repeat(genes, [20, 5, 1], axis=1) * np.resize([1, -1], 26) + 0.4 * noise(100, 26, seed=1)
    selector = FDRSelector(0.01).fit(np.hstack([probes, noise(100, 10, seed=2)]), HALVES)
    assert list(pd.factorize(selector.clusters_[:26])[0]) == [0] * 20 + [1] * 5 + [2]
    assert set(selector.clusters_[26:]) == {-1} and selector.clusters_[selector.order_[0]] == 0


def test_a_renamed_category_is_a_near_copy():
    X, y = mixed_table()
    X["hue"] = X["colour"].map({"red": "b", "green": "a", "blue": "c"})
    clusters = pd.Series(FDRSelector(0.01).fit(X, y).clusters_, X.columns)
    assert clusters["hue"] == clusters["colour"] != clusters["shift"]


def test_where_p_values_round_to_zero_the_strongest_comes_first():
    X = noise(20_000, 3)
    selector = FDRSelector().fit(X, X @ [2, 4, 3])
    assert not selector.p_values_.any() and list(selector.order_) == [1, 2, 0]


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("columns", [["noise 0", "noise 1"], ["noise 0", "shape"]])
def test_an_empty_selection_is_an_answer(columns, output):
    X, y = mixed_table()
    selector = FDRSelector(0.01).set_output(transform=output)
    kept = selector.fit_transform(X[columns], y)
    assert kept.shape[1] == 0 and (output == "polars" or len(kept) == 300)
    assert not len(selector.get_feature_names_out()) and not selector.get_support().any()


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({"adjust": ["ward"]}, None, "covariates determine the target"),
        ({"adjust": ["dose"]}, None, "covariates determine the target"),
        ({"adjust": ["wart"]}, None, "Did you mean 'ward'"),
        ({"adjust": [1.5]}, None, "names or the positions"),
        ({"fdr": 10}, None, "between 0 and 1"),
        ({"fdr": "0.1"}, None, "between 0 and 1"),
        ({}, np.arange(100) % 9, "only 9 groups"),
        ({"adjust": [0, 1, 2]}, None, "none is left to test"),
        (
            {},
            np.minimum(np.arange(100) // 10, 9) + (np.arange(100) > 89) * np.arange(100),
            "9 groups of several",
        ),
        ({}, np.arange(99), "one value for each"),
    ],
)
def test_refusals(options, groups, message):
    ward = np.array(list("ABCD"))[np.arange(100) % 4]
    X = pd.DataFrame({"x": noise(100), "ward": ward, "dose": HALVES + np.linspace(0, 0.99, 100)})
    with pytest.raises(InputError, match=message):
        FDRSelector(**options).fit(X, HALVES, groups)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(FDRSelector())


@pytest.mark.parametrize("seed", range(5))
def test_columns_with_equal_evidence_are_listed_in_table_order(seed):
    """Shuffling a column within each class changes its p-value only by rounding."""
    rng = np.random.default_rng(seed)
    column = noise(50, 2, seed=seed) + [0, 1.5]
    X = np.column_stack([rng.permuted(column, axis=0).ravel() for _ in range(30)])
    fitted = FDRSelector().fit(X, HALVES)
    assert fitted.order_.tolist() == list(range(30))
    assert len(set(fitted.p_values_)) == 1
