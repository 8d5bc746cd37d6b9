"""New rows are read as the training rows were, by pipeline.py and by the pasted pipeline."""

import csv
import io
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fslib import load_table, read_columns
from fslib.advice.script import pipeline_code, script

pytestmark = pytest.mark.filterwarnings("ignore")


def customers(seed, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.integers(1000, 90_000, rows),
            "score": rng.normal(3, 1, rows).round(3),
            "share": rng.integers(15, 90, rows) / 100,
            "member": rng.random(rows) < 0.5,
            "code": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(1, 5, rows)),
            "Größe": np.where(rng.random(rows) < 0.1, None, rng.choice(["average", "groß", "x, y"], rows)),
        }
    )
    total = frame["income"] / 30_000 + frame["score"] + 3 * frame["share"] + frame["member"]
    return frame.assign(y=(total + frame["code"].fillna(0) % 2 + (frame["Größe"] == "groß")).round(2))


def as_shown(frame, decimal):
    """As a spreadsheet exports it: grouped thousands, percentages, TRUE, and codes without a fraction."""
    marks = str.maketrans(".,", ".," if decimal == "." else ",.")
    shown = {
        "income": lambda value: f"{value:,}".translate(marks),
        "share": "{:.0%}".format,
        "member": lambda value: str(value).upper(),
        "code": lambda value: "" if np.isnan(value) else f"{value:.0f}",
    }
    return frame.assign(**{name: frame[name].map(show) for name, show in shown.items()})


def as_arff(frame, path):
    kinds = {"member": "{True,False}", "code": "{1.0,2.0,3.0,4.0}", "Größe": "string"}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    path.write_text(
        f"@relation t\n{header}@data\n{frame.to_csv(index=False, header=False, na_rep='?')}", "utf-8"
    )


SAVERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv.gz": lambda frame, path: frame.to_csv(path),
    "quoted.csv": lambda frame, path: frame.to_csv(path, index=False, quoting=csv.QUOTE_ALL, na_rep="NA"),
    "european.csv": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "shown.csv": lambda frame, path: as_shown(frame, ".").to_csv(path, index=False, encoding="utf-8-sig"),
    "shown-european.csv": lambda frame, path: as_shown(frame, ",").to_csv(
        path, index=False, sep=";", decimal=","
    ),
    "database.tsv": lambda frame, path: frame.astype({"member": int}).to_csv(
        path, index=False, sep="\t", na_rep="\\N"
    ),
    "unicode.txt": lambda frame, path: frame.iloc[:, ::-1].to_csv(
        path, index=False, sep="\t", encoding="utf-16"
    ),
    "table.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "table.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "table.parquet": lambda frame, path: frame.astype({"code": "category"}).to_parquet(path),
    "table.arff": as_arff,
}


def write_script(training, model="linear", **reading):
    table = load_table(training, target="y", **reading)
    advice = SimpleNamespace(columns=table.columns, metric="balanced_accuracy" if table.classes else "r2")
    path = training.with_name("pipeline.py")
    path.write_text(script(table, advice, model, 0, Path(training.name)), "utf-8")
    return path


@settings(max_examples=70)
@given(
    st.sampled_from(list(SAVERS)),
    st.sampled_from(list(SAVERS)),
    st.integers(0, 1000),
    st.sampled_from([1, 2, 30]),
)
def test_predictions_do_not_depend_on_how_either_file_is_saved(tmp_path_factory, first, second, seed, n_new):
    folder = tmp_path_factory.mktemp("formats")
    frame = customers(seed, 80 + n_new)
    new = frame[80:].drop(columns="y")
    SAVERS[first](frame[:80], folder / first)
    program = runpy.run_path(write_script(folder / first, categories=["code"]))
    program["fit"]()
    predictions = []
    for name in first, second:
        SAVERS[name](new, folder / f"new-{name}")
        predictions.append(program["predict"](folder / f"new-{name}"))
    assert len(predictions[0]) == n_new
    np.testing.assert_allclose(*predictions, rtol=1e-9)
    np.testing.assert_allclose(predictions[0], frame["y"][80:], atol=1)


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    """Train on one text, and run pipeline.py on another."""

    def run(training, new, *flags, **reading):
        (tmp_path / "train.csv").write_text(training, "utf-8")
        (tmp_path / "new.csv").write_text(new, "utf-8")
        path = write_script(tmp_path / "train.csv", **reading)
        monkeypatch.setattr("sys.argv", ["pipeline.py", str(tmp_path / "new.csv"), *flags])
        code = 0
        try:
            runpy.run_path(path, run_name="__main__")
        except SystemExit as stopped:
            code = stopped.code
        return subprocess.CompletedProcess(flags, code, *capsys.readouterr())

    return run


SIGNS = "x,kind,y\n" + "".join(f"{n - 19.5},{'ab'[n % 2]},{'hi' if n > 19 else 'lo'}\n" for n in range(40))
GROUPED = "x;rate;y\n" + "".join(
    f"{1 + n // 4}.250;0,{n % 3 + 1};{'hi' if n > 19 else 'lo'}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (GROUPED, "id;x\n1.5;8.500\n2.5;1.200\n", "hi lo"),
        (GROUPED, 'x\n"8,500"\n"1,200"\n', "hi lo"),
        (GROUPED, "x\n8500,5\n1200,5\n", "hi lo"),
        (SIGNS, "x,other\n9,1\n,\n\n-9,1\n,\n", "hi lo lo lo"),
        (SIGNS, 'x\n9\n\n-9\n""\n\n', "hi lo lo lo"),
        (SIGNS, "Exported today\nx,other\nunit: cm,unit: kg\n9,1\n9,2\n-9,3\nSource: us\n", "hi hi lo"),
    ],
)
def test_one_prediction_for_each_row(predict, training, new, expected):
    done = predict(training, new, drop=["rate" if training is GROUPED else "kind"])
    assert done.stdout.split() == expected.split()


def test_a_row_of_units_is_skipped_where_training_had_it_too(predict):
    training = GROUPED.replace("\n", "\neuros;percent;\n", 1)
    assert len(predict(training, training).stdout.split()) == 40


def test_a_mark_gives_way_where_the_values_leave_no_doubt(predict):
    training = "x,y\n" + "".join(f'"{n},512.25",{"hi" if n > 4 else "lo"}\n' for n in range(1, 10)) * 4
    done = predict(training, "x;other\n8.500;3\n1.250;4\n")
    assert done.stdout.split() == ["hi", "lo"] and "read as 8500" in done.stderr


def test_an_unseen_level_is_counted(predict):
    done = predict(SIGNS, "x,kind\n9,c\n-9,c\n9,a\n")
    assert done.stdout.split() == ["hi", "lo", "hi"]
    assert done.stderr == "Warning: Column 'kind' has 2 row(s) with a level that training never saw: 'c'.\n"


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("x,sort\n1,a\n", "Missing column(s): 'kind'"),
        ("x,kind\n1,a\nnot known,b\n", "line 3 has 'not known'"),
        ("x,kind,other\n<LOD,a,<LOD\n1,a,2\n2,b,3\n3,a,4\n", "line 2 has '<LOD'"),
        ("x,kind\n1,a\n2,b\n3,a\nnot measured,\n", "line 5 has 'not measured'"),
        ("x,kind\ninf,a\n", "'x' is infinite in line 2"),
        ("x,kind\n", "no rows"),
    ],
)
def test_a_mistake_gets_one_line(predict, new, message):
    done = predict(SIGNS, new)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and message in done.stderr


def test_a_number_that_nothing_settles_is_refused_until_the_mark_is_given(predict):
    training = "x,y\n" + "".join(f"{n}.5,{'hi' if n > 100 else 'lo'}\n" for n in range(200))
    assert "--decimal" in predict(training, 'x\n"2,500"\n').stderr
    assert predict(training, 'x\n"2,500"\n', "--decimal", ",").stdout == "lo\n"


def test_probabilities(predict):
    shares = pd.read_csv(io.StringIO(predict(SIGNS, "x,kind\n9,a\n-9,b\n", "--probabilities").stdout))
    assert list(shares.idxmax(axis=1)) == ["hi", "lo"] and np.allclose(shares.sum(axis=1), 1)
    assert (
        predict(
            SIGNS.replace("hi", "1.5").replace("lo", "0"), "x\n1\n", "--probabilities", task="regression"
        ).returncode
        == 2
    )


def test_the_pasted_pipeline_follows_its_list_of_categories(tmp_path):
    frame = customers(0, 200)
    frame.to_csv(tmp_path / "a.csv", index=False)
    table = load_table(tmp_path / "a.csv", categories=["code"])
    names = {}
    exec(pipeline_code(table, SimpleNamespace(columns=table.columns, metric="r2"), "linear"), names)
    pipeline = names["pipeline"].fit(frame, frame["y"])
    assert pipeline.score(frame, frame["y"]) > 0.999  # code's effect is no straight line
    np.testing.assert_allclose(pipeline.predict(as_shown(frame, ".")), pipeline.predict(frame))


def test_the_training_header_may_be_in_another_case(tmp_path):
    (tmp_path / "training.csv").write_text("DOSE,Y\n" + "".join(f"{i}%,{i % 2}\n" for i in range(1, 21)))
    (tmp_path / "new.csv").write_text("dose,age\n5%,1\n")
    training = load_table(tmp_path / "training.csv", target="y")
    read = read_columns(tmp_path / "new.csv", ["dose"], like=training)
    assert read["dose"].tolist() == [training.X[4, 0]]
    with pytest.raises(ValueError, match="training column 'age'"):
        read_columns(tmp_path / "new.csv", ["age"], like=training)
