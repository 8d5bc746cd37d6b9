import json

import numpy as np
import pytest

from fslib import load_table
from fslib.data import catalogue, expand, meta
from fslib.data.known import LEAKS, known
from fslib.data.published import load_published
from fslib.errors import InputError


def test_meta_features_of_iris():
    table = load_table("iris")
    within = [abs(np.corrcoef(table.X[table.y == c].T)[np.triu_indices(4, 1)]) for c in range(3)]
    found = meta.meta_features(table)
    assert (found["cell"], found["dimensionality"]) == ("1001", 4 / 150)
    assert [found["class_entropy"], found["feature_correlation"]] == pytest.approx(
        [np.log2(3), np.mean(within)]
    )
    assert meta.class_balance([0, 0, 0, 1]) == pytest.approx(0.811278)


def test_suites():
    assert [len(expand(name)) for name in ("embedded", "published", "study", "validation")] == [4, 32, 32, 48]
    assert set(expand("study")) - set(expand("published")) == {"41144", "41143", "480"}
    assert expand("iris, embedded") == ["iris", "wine", "breast-cancer", "digits"]


def test_the_recorded_summary_is_not_shown_under_other_settings():
    with pytest.raises(InputError, match="seed needs the catalogue"):
        catalogue.summary_for("", catalogue.DEFAULTS | {"seed": 5})


def test_every_study_dataset_falls_in_its_published_cell(mirror):
    cells = load_published("datasets").set_index("openml_id")["cell"]
    for key in expand("study"):
        table = load_table(key, mirror)
        assert meta.meta_features(table)["cell"] == cells[known().loc[key, "stands_in_for"] or key]


def test_every_listed_leak_exists(mirror):
    for key in LEAKS.keys() & expand("study,validation"):
        assert set(LEAKS[key]) <= set(load_table(key, mirror).columns)


def test_the_recorded_summary_comes_from_the_catalogue(mirror):
    file = mirror / "catalogue-2020-12.csv.gz"
    if not file.exists():
        pytest.skip("this mirror has no catalogue")
    assert catalogue.summary_for(str(file), catalogue.DEFAULTS) == json.loads(catalogue.SUMMARY.read_bytes())


@pytest.mark.parametrize("key", ["31", "9", "madelon", "188"])
def test_the_known_number_of_categories_is_the_tables(mirror, key):
    assert int(known().loc[key, "categories"]) == len(load_table(key, mirror).categories)
