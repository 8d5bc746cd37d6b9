"""OpenML, played by a loopback server."""

import gzip
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sklearn.datasets import _openml

from fslib import load_table
from fslib.data import catalogue, openml
from fslib.errors import InputError

HEAD = (
    "@relation t\n@attribute id numeric\n@attribute a numeric\n@attribute pixel {0,5,10}\n@attribute "
    "class {1,2}\n@data\n"
)
DENSE = (HEAD + "1,0.5,0,1\n2,1.5,10,2\n3,2.5,5,1\n").encode()
SPARSE = (HEAD + "{0 1,1 0.5,3 1}\n{0 2,1 1.5,3 2}\n{0 3,2 5,3 1}\n").encode()


def dataset(base, data_id, arff=DENSE, **description):
    kinds = {"id": "numeric", "a": "numeric", "pixel": "nominal", "class": "nominal"}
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
        "md5_checksum": hashlib.md5(arff).hexdigest(),
        **description,
    }
    return {
        f"/data/{data_id}": (200, {"data_set_description": described}),
        f"/features/{data_id}": (200, {"data_features": {"feature": features}}),
        f"/qualities/{data_id}": (
            200,
            {"data_qualities": {"quality": [{"name": "NumberOfInstances", "value": "3"}]}},
        ),
        f"/file/{data_id}": (200, arff),
    }


@pytest.fixture
def server(monkeypatch, tmp_path):
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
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
    httpd.routes = dataset(httpd.base, 7)
    for name, path in {
        "_DATA_INFO": "data",
        "_DATA_FEATURES": "features",
        "_DATA_QUALITIES": "qualities",
    }.items():
        monkeypatch.setattr(_openml, name, f"{httpd.base}/{path}/{{}}")
    monkeypatch.setattr(openml, "LISTING", httpd.base + "/list/{}/{}")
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
    assert (table.name, table.columns, table.categories) == ("toy7", ("a", "pixel"), {})
    assert (table.X.tolist(), table.y.tolist()) == ([[0.5, 0], [1.5, 10], [2.5, 5]], [0, 1, 0])


def test_sparse_arff(server):
    server.routes = dataset(server.base, 7, SPARSE, format="Sparse_ARFF")
    assert load_table(7).X.tolist() == [[0.5, 0], [1.5, 0], [0, 5]]


@pytest.mark.parametrize(
    ("path", "response", "cause"),
    [
        ("/data/7", (412, b""), "overloaded"),
        ("/data/7", (503, b"<html>down</html>"), "503"),
        ("/data/7", (200, b"<html>maintenance</html>"), "Expecting value"),
        ("/features/7", (504, b""), "504"),
        ("/file/7", (404, b""), "404"),
        ("/file/7", (200, DENSE[:-9]), "md5"),
        ("/data/7", (None, b""), "timed out"),
    ],
)
def test_failures_exit_2_and_write_nothing(server, cli, tmp_path, monkeypatch, path, response, cause):
    server.routes[path] = response
    if response[0] is None:
        monkeypatch.setattr(openml, "TIMEOUT", 0.2)
    result = cli("fetch", "--datasets", "7", "--data-dir", tmp_path / "mirror")
    assert result.returncode == 2
    assert cause in result.stderr and "dataset 7" in result.stderr
    assert not list(tmp_path.glob("mirror/*"))


@pytest.mark.parametrize("recompressed", [False, True])
def test_fetch_fills_and_mends_a_mirror(server, cli, tmp_path, recompressed):
    fetch = "fetch", "--datasets", "7", "--data-dir", tmp_path
    assert cli(*fetch).returncode == 0
    assert load_table(7, tmp_path).fingerprint() == load_table(7).fingerprint()
    assert "already there" in cli(*fetch).stderr
    file = tmp_path / "7.csv.gz"
    whole = file.read_bytes()
    file.write_bytes(gzip.compress(gzip.decompress(whole)[:-4]) if recompressed else whole[: len(whole) // 2])
    refused = cli("run", "--datasets", "7", "--data-dir", tmp_path, "--out", tmp_path / "run")
    assert refused.returncode == 2 and "7.csv.gz" in refused.stderr and "fslib fetch" in refused.stderr
    assert cli(*fetch).returncode == 0 and file.read_bytes() == whole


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
