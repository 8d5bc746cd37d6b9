"""OpenML, played by a loopback server."""

import gzip
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import arff
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.io import savemat
from sklearn.datasets import _openml

from fslib import load_table
from fslib.data import catalogue, openml, wide
from fslib.errors import InputError

HEAD = (
    "@relation t\n@attribute id numeric\n@attribute a numeric\n@attribute pixel {0,5,10}\n@attribute "
    "class {1,2}\n@data\n"
)
DENSE = (HEAD + "1,0.5,0,1\n2,1.5,10,2\n3,2.5,5,1\n").encode()
SPARSE = (HEAD + "{0 1,1 0.5,3 1}\n{0 2,1 1.5,3 2}\n{0 3,2 5,3 1}\n").encode()


def dataset(base, data_id, text=DENSE, **description):
    kinds = {
        name: "nominal" if isinstance(kind, list) else kind.lower()
        for name, kind in arff.loads(text.decode().partition("@data")[0] + "@data")["attributes"]
    }
    features = [
        {
            "index": str(at),
            "name": name,
            "data_type": kind,
            "is_target": str(name == "class").lower(),
            "is_ignore": "false",
            "is_row_identifier": str(name == "id").lower(),
            "number_of_missing_values": "0",
        }
        for at, (name, kind) in enumerate(kinds.items())
    ]
    described = {
        "id": str(data_id),
        "name": f"toy{data_id}",
        "version": "1",
        "status": "active",
        "format": "ARFF",
        "description": "",
    }
    described |= {
        "url": f"{base}/file/{data_id}",
        "md5_checksum": hashlib.md5(text).hexdigest(),
        **description,
    }
    return {
        f"/data/{data_id}": (200, {"data_set_description": described}),
        f"/features/{data_id}": (200, {"data_features": {"feature": features}}),
        f"/qualities/{data_id}": (
            200,
            {"data_qualities": {"quality": [{"name": "NumberOfInstances", "value": "3"}]}},
        ),
        f"/file/{data_id}": (200, text),
    }


@pytest.fixture
def server(monkeypatch, tmp_path):
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            status, body = httpd.routes.get(self.path, (412, {"error": {"code": "372"}}))
            if status is None:
                finished.wait(5)
                return
            self.send_response(status)
            if status == 302:
                self.send_header("Location", body)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *args):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.base = f"http://127.0.0.1:{httpd.server_port}"
    httpd.routes, httpd.asked = dataset(httpd.base, 7), []
    for name, path in {
        "_DATA_INFO": "data",
        "_DATA_FEATURES": "features",
        "_DATA_QUALITIES": "qualities",
    }.items():
        monkeypatch.setattr(_openml, name, f"{httpd.base}/{path}/{{}}")
    monkeypatch.setattr(openml, "LISTING", httpd.base + "/list/{}/{}")
    monkeypatch.setattr(wide, "SOURCE", httpd.base + "/wide/")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between retries
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    finished.set()
    httpd.shutdown()
    httpd.server_close()


def test_download_through_a_redirect(server):
    server.routes |= {"/moved": server.routes["/file/7"], "/file/7": (302, "/moved")}
    table = load_table(7)
    assert (table.name, table.columns, table.categories) == (
        "toy7",
        ("a", "pixel"),
        {"pixel": ("0", "10", "5")},
    )
    assert (table.X.tolist(), table.y.tolist()) == ([[0.5, 0], [1.5, 1], [2.5, 2]], [0, 1, 0])


def test_sparse_arff(server):
    server.routes = dataset(server.base, 7, SPARSE, format="Sparse_ARFF")
    assert load_table(7).X.tolist() == [[0.5, 0], [1.5, 0], [0, 1]]


@pytest.mark.parametrize(
    ("path", "response", "cause"),
    [
        ("/data/7", (412, b""), "overloaded"),
        ("/data/7", (503, b"<html>down</html>"), "503"),
        ("/data/7", (200, b"<html>maintenance</html>"), "Expecting value"),
        ("/features/7", (504, b""), "504"),
        ("/file/7", (404, b""), "404"),
        ("/file/7", (200, DENSE[:-9]), "md5"),
    ],
)
def test_failures_exit_2_and_write_nothing(server, cli, tmp_path, path, response, cause):
    server.routes[path] = response
    result = cli("fetch", "--datasets", "7", "--data-dir", tmp_path / "mirror")
    assert result.returncode == 2
    assert cause in result.stderr and "dataset 7" in result.stderr
    assert not list(tmp_path.glob("mirror/*"))


@pytest.mark.parametrize("path", ["/data/7", "/features/7", "/qualities/7", "/file/7"])
def test_a_silent_server_is_waited_for_once(server, monkeypatch, path):
    server.routes[path] = (None, b"")
    monkeypatch.setattr(openml, "TIMEOUT", 1)
    with pytest.raises(InputError, match="timed out"):
        load_table(7)
    assert server.asked.count(path) == 1


def test_a_deactivated_dataset_says_so_from_the_mirror_too(server, cli, tmp_path):
    load_table(7)  # and so cached while it was active
    server.routes = dataset(server.base, 7, status="deactivated", warning="Two columns are swapped.")
    with pytest.warns(UserWarning, match="deactivated|swapped"):
        cli("fetch", "--datasets", "7", "--data-dir", tmp_path)
    notices = " ".join(load_table(7, tmp_path).notices)
    assert "deactivated" in notices and "swapped" in notices


def test_a_mirror_keeps_the_kinds_of_columns(server, cli, tmp_path):
    head = (
        "@relation t\n@attribute deck {1,2,3}\n@attribute ticket string\n@attribute class {no,yes}\n@data\n"
    )
    rows = [f"{at % 3 + 1},{'PC' * (at % 9 == 0)}{at},{['no', 'yes'][at % 2]}\n" for at in range(40)]
    server.routes = dataset(server.base, 7, "".join([head, *rows]).encode())
    fetch = "fetch", "--datasets", "7", "--data-dir", tmp_path
    assert "fetched" in cli(*fetch).stderr and "already there" in cli(*fetch).stderr
    table = load_table(7, tmp_path)
    assert (table.name, table.categories) == ("toy7", {"deck": ("1", "2", "3")})
    assert table.fingerprint() == load_table(7).fingerprint() and "'ticket'" in table.notices[0]


@pytest.mark.parametrize("damage", ["parquet", "gzip", "text"])
def test_fetch_mends_a_mirror_and_keeps_the_damaged_file(server, cli, tmp_path, damage):
    text = b"a,class\n0.5,1\n1.5,2\n2.5,1\n"
    fetch = "fetch", "--datasets", "7", "--data-dir", tmp_path
    file = tmp_path / ("7.parquet" if damage == "parquet" else "7.csv.gz")
    cli(*fetch) if damage == "parquet" else file.write_bytes(gzip.compress(text))
    assert "already there" in cli(*fetch).stderr and load_table(7, tmp_path).X[:, 0].sum() == 4.5
    cut = gzip.compress(text[:-4]) if damage == "text" else file.read_bytes()[: file.stat().st_size // 2]
    file.write_bytes(cut)
    refused = cli("run", "--datasets", "7", "--data-dir", tmp_path, "--out", tmp_path / "run")
    assert refused.returncode == 2 and file.name in refused.stderr and "fslib fetch" in refused.stderr
    assert (
        cli(*fetch).returncode == 0 and load_table(7, tmp_path).fingerprint() == load_table(7).fingerprint()
    )
    assert [path.read_bytes() for path in tmp_path.glob("*damaged*")] == [cut]


def test_fetch_run_join_and_build(server, mirror, cli, tmp_path, monkeypatch):
    keys = "1061", "841", "480"  # the last has nominal columns of digits, which were recorded as numbers
    for key in keys:
        frame = pd.read_csv(mirror / f"{key}.csv.gz", dtype=str)
        frame = frame.set_axis([*frame.columns[:-1], "class"], axis=1)
        nominal = [name for name in frame if name == "class" or (key == "480" and frame[name].nunique() < 20)]
        kinds = [(name, list(np.unique(frame[name])) if name in nominal else "NUMERIC") for name in frame]
        text = arff.dumps({"relation": key, "attributes": kinds, "data": frame.to_numpy().tolist()})
        server.routes |= dataset(server.base, key, text.replace("@DATA", "@data").encode())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FSLIB_DATA_DIR", "copy")
    for command in (
        f"fetch --datasets {','.join(keys)}",
        f"run --datasets {','.join(keys)} --methods laplacian --classifiers nb --jobs 1 --out mine",
        "build statistics -p run corrected,mine --out book",
    ):
        assert cli(*command.split()).returncode == 0
    page = BeautifulSoup((tmp_path / "book/html/statistics.html").read_text(), "html.parser")
    assert "3 datasets" in page.text and {"Laplacian score", "JMI"} <= {td.text for td in page.select("td")}


def test_a_wide_table_is_fetched_only_if_its_hash_is_right(server, cli, tmp_path, monkeypatch):
    savemat(
        tmp_path / "orl.mat", {"X": np.arange(12, dtype=np.uint8).reshape(4, 3), "Y": [[1], [2], [1], [2]]}
    )
    data = (tmp_path / "orl.mat").read_bytes()
    (tmp_path / "wide.csv").write_text(f"dataset,file,sha256\norl,ORL.mat,{hashlib.sha256(data).hexdigest()}")
    monkeypatch.setattr(wide, "FILES", tmp_path / "wide.csv")
    fetch = "fetch", "--datasets", "orl", "--data-dir", tmp_path / "mirror"
    for response, cause in ((200, data[:-1]), "SHA256"), ((404, b""), "404"):
        server.routes["/wide/ORL.mat"] = response
        refused = cli(*fetch)
        assert refused.returncode == 2 and cause in refused.stderr and not (tmp_path / "mirror").exists()
    server.routes["/wide/ORL.mat"] = (200, data)
    assert cli(*fetch).returncode == 0
    table = load_table("orl", tmp_path / "mirror")
    assert (table.X[-1].tolist(), table.classes) == ([9, 10, 11], ("1", "2"))


def test_a_fetched_wide_table_equals_the_mirrors(server, mirror, cli, tmp_path):
    server.routes["/wide/lung_small.mat"] = (200, (mirror / "lung_small.mat").read_bytes())
    assert cli("fetch", "--datasets", "lung-small", "--data-dir", tmp_path).returncode == 0
    ours, theirs = (load_table("lung-small", folder) for folder in (tmp_path, mirror))
    assert (ours.fingerprint(), ours.columns) == (theirs.fingerprint(), theirs.columns)


def test_multiple_features_is_joined_from_six(server):
    for data_id in 12, 14, 16, 18, 20, 22:
        server.routes |= dataset(server.base, data_id)
    assert load_table("multiple-features").columns[::11] == ("toy12_a", "toy22_pixel")
    with pytest.raises(InputError, match="datamicroarray"):
        load_table("colon")


def test_the_listing_is_read_to_its_end(server, monkeypatch):
    def entry(number):
        values = [5 * number, 100 * number, 2, 0, 1, 75 * number, 25 * number]
        qualities = [
            {"name": name, "value": str(value)}
            for name, value in zip(catalogue._QUALITIES, values, strict=True)
        ]
        return {"did": number, "name": f"d{number}", "quality": qualities if number < 6 else []}

    monkeypatch.setattr(openml, "PAGE", 3)
    server.routes = {
        f"/list/3/{at}": (200, {"data": {"dataset": list(map(entry, page))}})
        for at, page in {0: (4, 1, 6), 3: (2, 5, 3)}.items()
    }
    rows, funnel = catalogue.eligible(
        catalogue.read_catalogue("openml"), catalogue.DEFAULTS | {"max_instances": 400}
    )
    assert list(funnel.values()) == [6, 5, 4, 4, 4, 4]
    assert list(rows["balance"]) == pytest.approx([0.811278] * 4)
    server.routes["/list/3/3"] = (412, {"error": {"code": "107"}})  # overload is not the end
    with pytest.raises(InputError, match="catalogue"):
        catalogue.read_catalogue("openml")
