"""Files as people save them."""

import csv
import gzip
import io
import subprocess
import sys
import tracemalloc
import unicodedata

import numpy as np
import pandas as pd
import pytest
from forms import CLEAN, FORMS, FRAME
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fslib.data import delimited, grid, load_table
from fslib.data.leak_checks import suspicious_columns
from fslib.data.new_rows import read_columns
from fslib.data.reader import read_table
from fslib.errors import InputError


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


def rows_of(*columns, header="x,y"):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"


@pytest.mark.parametrize("mark", ["NA", "?", "\\N"])
def test_a_mark_among_numbered_classes_is_no_label(read, mark):
    table = read(rows_of(range(5), [0, mark, 1, 0, 1]))
    assert table.classes == ("0", "1") and "no label, first line 3" in table.notices[0]
    assert f"Taken as classes: '{mark}'" in read(rows_of(range(6), ["a", mark, "b"] * 2)).notices[0]


def test_codes_that_are_equal_as_numbers_stay_apart(read):
    assert read(rows_of(range(12), ["1.1", "1.10", "2", "2.0"] * 3)).classes == ("1.1", "1.10", "2")


@pytest.mark.parametrize(
    "summary",
    [lambda a, b: f"all,{a.sum()},{b.sum()},5", lambda a, b: f"Average,{a.mean():.2f},{b.mean():.2f},0.5"],
)
def test_a_summary_row_is_dropped(read, summary):
    a, b = np.random.default_rng(0).integers(1, 99, (2, 10))
    text = rows_of(["total", "average"] * 5, a, b, [0, 1] * 5, header="cover,a,b,y").replace("total", "full")
    assert len(read(text).y) == 10
    table = read(text.replace("average", "fair") + summary(a, b))
    assert table.classes == ("0", "1") and "of totals, first line 12" in table.notices[0]


@pytest.mark.parametrize("quoted", [[2], [2, 3], [2, 7]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stray_quote_is_refused_by_line(read, quoted, order):
    towns = ['"' * (row in quoted) + "Ayr" for row in range(10)]
    with pytest.raises(InputError, match="quote on line 4"):
        read(rows_of(*[towns, range(10), [0, 1] * 5][::order], header=",".join("txy"[::order])))


def test_a_cell_of_two_lines_moves_the_line_numbers(read):
    with pytest.raises(InputError, match="infinite in line 5"):
        read('note,x,y\n"two\nlines",1,a\n\nok,inf,b\n')


@pytest.mark.parametrize("target", [None, "y", "yes"])
def test_a_first_row_of_numbers_and_words_is_no_header(read, target):
    with pytest.raises(InputError, match="Line 1 looks like data"):
        read("1.3,-0.4,1.0,Bude,yes\n2.0,-0.7,0.7,Ayr,no\n0.1,0.2,0.9,Ayr,no\n", target)


def test_years_are_a_header(read):
    assert read("site,2019,2020,2021,2022,y\na,1,2,3,4,p\nb,2,3,4,5,q\n", None).columns[1] == "2019"


@pytest.mark.parametrize("place", [0, 70])
def test_a_table_on_its_side(read, place):
    frame = pd.DataFrame(np.random.default_rng(0).random((8, 70))).add_prefix("g").rename("S{}".format)
    frame.insert(place, "y", ["ill", "well"] * 4)
    with pytest.raises(InputError, match="on its side"):
        read(frame.T.to_csv(index_label="gene"))
    table = read(frame.T.to_csv(index_label="gene"), transpose=True)
    assert_array_equal(table.X, frame.drop(columns="y"))
    assert table.classes == ("ill", "well")


def test_words_and_codes_are_neither_dates_nor_numbers(read):
    tickets = [f"PC {n}" if n % 5 == 0 else 1000 + n for n in range(30)]
    columns = ["Junior 1", "Marketing 2"] * 15, ["May 1", "June 2"] * 15, tickets, [0, 1] * 15
    table = read(rows_of(*columns, header="grade,day,ticket,y"))
    assert table.columns == ("grade",) and "identifiers: 'ticket'" in " ".join(table.notices)


def test_declared_categories_and_names_with_commas(read):
    table = read(CLEAN, "class", drop=["length", " cm", "colour"], categories=["größe"])
    assert table.categories == {"größe": ("1.0", "3.0", "4.0", "5.0", "6.0")} and len(table.columns) == 1


@pytest.mark.parametrize(
    ("drop", "left"), [(["a", "b"], ["a,b"]), (['"a', 'b"'], ["a", "b"]), (["a,b"], ["a", "b"])]
)
def test_a_name_whose_parts_are_columns_too(read, drop, left):
    table = read('a,b,"a,b",y\n' + "1,2,3,x\n4,5,7,z\n" * 5, "y", drop=drop)
    assert list(table.columns) == left


def test_a_word_far_down_a_column_of_digits(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 1)
    table = read(rows_of(["01", "02"] * 2000 + ["x"], [0, 1] * 2000 + [0]))
    assert table.categories == {"x": ("01", "02", "x")}


def test_a_small_file_needs_little_memory(read):
    tracemalloc.start()
    read(gzip.compress(CLEAN.encode()), "class", "a.csv.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e7


def test_standard_input():
    command = [sys.executable, "-m", "fslib", "select", "-", "--target", "y"]
    piped = subprocess.run(command, input=b"x,z,y\n1,1,a\n1,2,b\n", capture_output=True, check=True)
    assert piped.stdout.splitlines()[1].startswith(b"1,z,")


def test_rows_to_predict_may_have_one_column_and_none_goes_unnoticed(tmp_path):
    (tmp_path / "one.csv").write_text("a\n1.5\n2.5\n3.5\n")
    assert list(read_columns(tmp_path / "one.csv", ["a"])["a"]) == [1.5, 2.5, 3.5]
    (tmp_path / "two.csv").write_text("a,b\n" + "3,1\n4,9\n" * 4 + "28,40\n")
    with pytest.warns(UserWarning, match="total"):
        assert len(read_columns(tmp_path / "two.csv", ["a", "b"])) == 9
    with pytest.raises(InputError, match="at least one column"):
        read_columns(tmp_path / "two.csv")


def test_a_misspelt_option_is_refused():
    with pytest.raises(InputError, match="drops"):
        load_table("wine", drops=["alcohol"])


def measurements(rows=60):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(2), columns=[*"abc"])
    return frame.assign(y=np.where(frame["a"] > 0, "Yes", "No"))


@given(
    st.integers(0, 10_000), st.sampled_from(["average", "total", "Mean", "sum", "min"]), st.integers(8, 300)
)
def test_a_level_that_reads_like_a_total_costs_no_row(tmp_path_factory, seed, word, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"grade": rng.choice([word, "good", "poor"], rows), "age": rng.integers(20, 70, rows)}
    )
    frame = frame.assign(
        smoker=rng.integers(0, 2, rows), male=rng.integers(0, 2, rows), y=np.arange(rows) % 2
    )
    frame.to_csv(path := tmp_path_factory.mktemp("totals") / "a.csv", index=False)
    assert len(read_table(path, "y").y) == rows


def test_subtotals_go_and_a_label_alone_is_only_noted(read):
    frame = pd.DataFrame(
        {"site": ["east"] * 5 + ["west"] * 5, "a": range(1, 11), "b": range(30, 40), "y": [0, 1] * 5}
    )
    blocks = [
        f"{rows.to_csv(index=False, header=False)}Subtotal,{rows.a.sum()},{rows.b.sum()},1\n"
        for _, rows in frame.groupby("site")
    ]
    text = "site,a,b,y\n" + "".join(blocks)
    assert list(read(text + "Total,55,345,1\n").X[:, 1]) == list(range(1, 11))
    kept = read(frame.to_csv(index=False) + "Total,7,31,1\n")
    assert len(kept.y) == 11 and "Kept 1 row(s) labelled like a summary, first line 12" in kept.notices[0]


@pytest.mark.parametrize(
    ("above", "under_header", "below"),
    [
        ("".join(f"# setting {n}: on\n" for n in range(120)), "", ""),
        ("Target,y\nExported,today\n", "", ""),
        ("", "cm,cm,kg,\n", ""),
        ("", "How tall?,How old?,How heavy?,Would you?\n{id: 1},{id: 2},{id: 3},{id: 4}\n", ""),
        ("", "", "(60 rows affected)\n"),
        ("", "", "\nGenerated,2024-01-01\nPage 1 of 1\n"),
        ("", "", "Source: our survey,,,\n"),
        ("", "", ",,,\nRecords,sixty,by hand,checked\n"),
    ],
)
def test_lines_that_are_not_data_are_skipped_with_a_notice(read, above, under_header, below):
    frame = measurements()
    table = read(f"{above}a,b,c,y\n{under_header}{frame.to_csv(index=False, header=False)}{below}")
    assert_array_equal(table.X, frame[[*"abc"]])
    assert table.classes == ("No", "Yes") and table.notices[0].startswith("Skipped")


def test_a_last_row_that_was_cut_short_is_no_footnote(read):
    with pytest.raises(InputError, match="Line 62 is ragged"):
        read(measurements().to_csv(index=False) + "0.5,1")


def test_values_beyond_a_detection_limit(read):
    frame = measurements(200)
    table = read(frame.assign(a=frame["a"].astype(str).mask(frame["a"] < 0.5, "<0.5")).to_csv(index=False))
    assert_array_equal(table.X[:, 0], frame["a"].clip(0.5))
    assert "in 'a', where line 2 has '<0.5'" in table.notices[0]
    with pytest.raises(InputError, match="line 2 has 'ND'"):
        read(frame.assign(a=frame["a"].astype(str).mask(frame["a"] < 0.5, "ND")).to_csv(index=False))
    assert "a" in read(frame.assign(a=["<1", "1", "2", ">2"] * 50).to_csv(index=False)).categories


@pytest.mark.parametrize("column", ["a", "y"])
@pytest.mark.parametrize(
    ("code", "rows"), [(-999, 30), (9999, 1), (-999.9, 5), (-1, 9), (-200, 9), (999, 120)]
)
def test_a_code_for_a_missing_value_is_named(read, column, code, rows):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(18, 90, (200, 2)).round(1), columns=["a", "y"])
    assert not suspicious_columns(read(frame.to_csv(index=False)))
    frame.loc[: rows - 1, column] = code
    table = read(frame.to_csv(index=False))
    assert f"{column!r} has {code} in {rows} row(s)" in " ".join(
        [*table.warnings, *suspicious_columns(table)]
    )


def test_so_is_one_among_classes(read):
    assert "'y' has -999 in 10 row(s)" in read(rows_of(range(30), [0, 1, -999] * 10)).warnings[0]


def test_a_first_row_is_data_if_its_levels_come_again_anywhere(read):
    usual = "New York,red,p\nLos Angeles,blue,q\n" * 30
    assert len(read("a,b,y\nSan Diego,green,r\n" + usual + "San Diego,green,r\n" * 30 + usual).y) == 151


@pytest.mark.parametrize("slip", ["yes", "YES", "Yse", "Yess", "no", "Ys"])
def test_a_mistyped_label_is_refused_by_line(read, slip):
    frame = measurements()
    frame.loc[7, "y"] = slip
    with pytest.raises(InputError, match=f"{slip!r} in 1 row.*line 9"):
        read(frame.to_csv(index=False))
    assert "line 9" in read(frame.to_csv(index=False), task="classification").warnings[0]


@pytest.mark.parametrize(
    "labels", [("stage I", "stage II", "stage III"), ("c1", "c2", "c10"), ("stable", "better", "unstable")]
)
def test_a_rare_class_is_no_slip(read, labels):
    assert len(read(rows_of(range(61), [*labels[:2]] * 30 + [labels[2]])).classes) == 3


def test_an_encoding_other_than_utf_8_is_named(read):
    assert "windows-1252" in read(CLEAN.encode("cp1252"), "class").notices[0]
    assert "utf-16" in read(CLEAN.encode("utf-16"), "class").notices[0]
    assert "Read the text" not in str(read(CLEAN.encode("utf-8-sig"), "class").notices)


def test_run_takes_a_table_on_its_side_and_categories(cli, tmp_path):
    frame = measurements().assign(b=np.arange(60) % 3).rename("S{}".format)
    frame.T.to_csv(tmp_path / "side.csv", index_label="gene")
    study = "--methods", "gini", "--models", "nb", "--jobs", 1, "--set", "folds=2", "--target", "y"
    done = cli(
        "run",
        "--datasets",
        tmp_path / "side.csv",
        "--out",
        tmp_path / "run",
        *study,
        "--transpose",
        "--categories",
        "b",
    )
    assert done.returncode == 0 and "categories: 'b'" in done.stderr
    assert "no difference" in cli("verify", tmp_path / "run").stdout


def test_a_level_is_one_however_it_was_typed(read):
    towns = [
        "São Paulo",
        unicodedata.normalize("NFD", "São Paulo"),
        "São\u00a0Paulo",
        "SÃO PAULO",
        "são paulo.",
        "Ayr",
    ]
    table = read(rows_of(towns * 4, ["AA", "Aa", "aa"] * 8, [0, 1] * 12, header="town,genotype,y"))
    assert [len(levels) for levels in table.categories.values()] == [2, 3]
    assert "'SÃO PAULO' in 'town'" in table.notices[0]
