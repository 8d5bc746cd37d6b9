"""Files as people save them."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fslib.data import grid
from fslib.data.reader import read_table
from fslib.errors import InputError

FRAME = pd.DataFrame(
    {
        "length, cm": [1.5, 2.25, -3.0, 1234.5, 0.125, 6.0],
        "größe": [1.0, np.nan, 3.0, 4.0, 5.0, 6.0],
        "colour": ["red", "blue", "red", "green", "blue", "red"],
        "Class": ["None", "NA", "None", "NA", "None", "NA"],
    }
)
CLEAN, EUROPEAN = FRAME.to_csv(index=False), FRAME.to_csv(index=False, sep=";", decimal=",")
FORMS = {
    "clean.csv": CLEAN.encode(),
    "european.csv": EUROPEAN.encode("cp1252"),
    "thousands.csv": EUROPEAN.replace("1234,5", "1.234,5").encode(),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "utf16.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "spaces.txt": FRAME.to_csv(index=False, sep=" ", na_rep="NA").encode(),
    "sep.csv": f"sep=;\n{EUROPEAN}".encode(),
    "titles.csv": f"Class list for spring,,,\nExported on Monday\n\n{CLEAN}".encode(),
    "gaps.csv": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "padded.csv": EUROPEAN.replace(";", " ; ").encode(),
    "trailing.csv": CLEAN.replace("\n", ",\n").encode(),
    "index.csv": FRAME.to_csv().encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "table.parquet": FRAME.to_parquet(),
    "table.arff": (
        "@relation t\n@attribute 'length, cm' numeric\n@attribute größe real\n@attribute colour "
        "{red,green,blue}\n"
        "@attribute Class {None,NA}\n@data\n" + FRAME.to_csv(index=False, header=False, na_rep="?")
    ).encode(),
}


def assert_is_the_frame(table):
    assert table.columns == ("length, cm", "größe", "colour")
    assert_array_equal(table.X[:, :2], FRAME.iloc[:, :2])
    assert [table.categories["colour"][int(code)] for code in table.X[:, 2]] == list(FRAME["colour"])
    assert [table.classes[code] for code in table.y] == list(FRAME["Class"])


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, target="y", name="a.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, target, **options)

    return write_and_read


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("target", ["CLASS", None])
def test_every_form_gives_the_same_table(read, name, target):
    assert_is_the_frame(read(FORMS[name], target, name))


def test_excel_with_a_cover_sheet_and_a_title(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["notes"]}).to_excel(book, sheet_name="cover")
        FRAME.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    assert_is_the_frame(read_table(tmp_path / "a.xlsx", "class"))


def test_another_code_page_takes_an_option(read):
    assert read("длина,y\n1,a\n2,b\n".encode("cp1251"), encoding="cp1251").columns == ("длина",)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=9))
def test_floats_come_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("floats") / "a.csv"
    pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2}).to_csv(path, index=False)
    assert list(read_table(path, "y").X[:, 0]) == values


def test_what_is_left_out_is_named(read):
    rows = [f"{n},2024-01-{n + 1:02},note {n} here,{n % 2 == 0},,{'ab'[n % 2] * (n > 0)}" for n in range(24)]
    table = read("x,day,note,flag,blank,y\n" + "\n".join(rows))
    assert (table.columns, table.classes, len(table.y)) == (("x", "flag"), ("a", "b"), 23)
    for words in (
        "no label, first line 2",
        "dates or times: 'day'",
        "free text or identifiers: 'note'",
        "empty: 'blank'",
    ):
        assert words in " ".join(table.notices)


def test_thousands_follow_the_other_columns(read):
    assert read("a;b;y\n1.234;0,5;p\n2.500;1,5;q\n").X[0].tolist() == [1234, 0.5]


def test_an_ambiguous_number_follows_the_option(read):
    text = "x;y\n1,234;a\n2,500;b\n"
    assert (read(text, decimal=",").X[0, 0], read(text, decimal=".").X[0, 0]) == (1.234, 1234)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,yy\n1,a\n2,b\n", "Did you mean 'yy'"),
        ("x,y\n1,a\n2,a\n", "one class"),
        ("x,y\n" + "".join(f"{n},id{n}\n" for n in range(30)), "like an identifier"),
        ("x,y\n1,a\n2,b,3\n", "Line 3 is ragged"),
        ("x,z,y\n1,2,a\n2,b\n3,4,b\n", "Line 3 is ragged"),
        ("x,x,y\n1,2,a\n2,3,b\n", "Duplicate headers: 'x'"),
        ("x,y\n1,a\nx,y\n2,b\n", "repeats the header"),
        ("x;y\n1,234;a\n2,500;b\n", "--decimal"),
        ("x,y\n1,a\ninf,b\n", "infinite in line 3"),
        ("x,y\n" + "".join(f"{n},{n % 2}\n" for n in range(9)) + "1O,1\n", "line 11 has '1O'"),
        ("x,y\n1,a\n2,b\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_unusable_files_exit_2_with_the_cause(cli, tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = cli("select", tmp_path / "a.csv", "--target", "y")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "a.csv" in result.stderr


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.arff", "a.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(read, name):
    with pytest.raises(InputError, match="cannot be read"):
        read(CLEAN, name=name)


def test_a_file_without_a_header_is_refused(read):
    with pytest.raises(InputError, match="looks like data"):
        read("5.1,3.5,a\n4.9,3.0,b\n4.7,3.2,a\n", None)


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="past the limit"):
        read(CLEAN, "class")


@pytest.mark.parametrize("method", ["jmi", "gini", "relieff", "rfs"])
def test_categories_have_no_order_and_formulas_stay_text(cli, tmp_path, method):
    rng = np.random.default_rng(0)
    level = rng.integers(0, 4, 200)
    outputs = []
    for names in "abcd", "cadb":
        columns = {"weak": level % 2 + np.sin(np.arange(200)) * 3, "=1+1": np.array(list(names))[level]}
        pd.DataFrame({**columns, "y": level % 2}).to_csv(tmp_path / "a.csv", index=False)
        outputs.append(cli("select", tmp_path / "a.csv", "--target", "y", "--method", method).stdout)
    assert outputs[0] == outputs[1]
    assert [row[:2] for row in csv.reader(io.StringIO(outputs[0]))] == [
        ["rank", "feature"],
        ["1", "'=1+1"],
        ["2", "weak"],
    ]
