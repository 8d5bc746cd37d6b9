"""However a run is stopped, it resumes to the scores of an undisturbed one."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

from fslib import load_run, parallel, run_study
from fslib.errors import InputError
from fslib.study.store import Store

pytestmark = pytest.mark.xdist_group("durability")
ASKED = ["--datasets", "wine,iris", "--methods", "jmi,relieff,random", "--classifiers", "nb,tree"]


def scores(folder):
    results = load_run(folder).results
    return results.drop(columns=list(results.filter(like="seconds"))).assign(
        confusion=results["confusion"].map(tuple)
    )


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    run_study(folder, datasets=ASKED[1], methods=ASKED[3], classifiers=ASKED[5], jobs=1, progress=False)
    return folder


@pytest.fixture
def copy(undisturbed, tmp_path):
    return shutil.copytree(undisturbed, tmp_path / "run")


def start(folder, *options, **popen):
    """A driver, caught when its first work has been stored."""
    command = [sys.executable, "-m", "fslib", "run", "--out", folder, *options]
    # A background job ignores SIGINT, and a child would inherit that. A handler is not inherited.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, **popen)
    signal.signal(signal.SIGINT, previous)
    while not any(folder.glob("parts/*.parquet")):
        assert driver.poll() is None, driver.stderr.read()
        time.sleep(0.005)
    return driver


@pytest.mark.parametrize("how", ["kill", "ctrl-c", "worker"])
def test_stopping_and_resuming(how, undisturbed, tmp_path, cli):
    driver = start(tmp_path, *ASKED, "--jobs", "2")
    children = psutil.Process(driver.pid).children()
    if how == "kill":
        driver.kill()
    elif how == "ctrl-c":
        os.killpg(driver.pid, signal.SIGINT)
    else:
        next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
    messages = driver.communicate(timeout=60)[1]  # this also waits for the workers, which hold the pipe
    assert driver.returncode == {"kill": -9, "ctrl-c": 130, "worker": 1}[how]
    assert how == "kill" or ("same command" in messages and "Traceback" not in messages)
    kept = Store(tmp_path).read("selections")
    assert cli("run", "--out", tmp_path, *ASKED, "--jobs", "1").returncode == 0
    pd.testing.assert_frame_equal(scores(tmp_path), scores(undisturbed))
    timed = ["dataset", "fold", "method", "exponent", "select_seconds"]
    assert len(kept[timed].merge(load_run(tmp_path).selections[timed])) == len(kept) > 0
    assert not (tmp_path / "parts").exists()


@pytest.mark.parametrize("writes", [1, 9, 45, 46])  # in the manifest, in the parts, and in compaction
def test_a_full_disk(writes, undisturbed, tmp_path, cli, monkeypatch):
    room = iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        stopped = cli("run", "--out", tmp_path, *ASKED, "--jobs", "1")
    assert stopped.returncode == 1 and "No space left" in stopped.stderr
    assert "left" in cli("run", "--out", tmp_path, *ASKED, "--jobs", "1").stderr
    pd.testing.assert_frame_equal(scores(tmp_path), scores(undisturbed))


@pytest.mark.parametrize(
    "name", ["results.parquet", "selections.parquet", "datasets.parquet", "manifest.json"]
)
def test_a_damaged_file_is_named_and_redone(name, undisturbed, copy, cli):
    data = (copy / name).read_bytes()
    (copy / name).write_bytes(data[:20] + bytes(255 - byte for byte in data[20:300]) + data[300:])
    with pytest.raises(InputError, match=name):
        load_run(copy)
    assert f"{name} is damaged" in cli("run", "--out", copy, *ASKED, "--jobs", "1").stderr
    pd.testing.assert_frame_equal(scores(copy), scores(undisturbed))


def test_a_second_process_is_refused(copy):
    with Store(copy).locked():
        second = subprocess.run(
            [sys.executable, "-m", "fslib", "run", "--out", copy, *ASKED], capture_output=True, text=True
        )
    assert second.returncode == 2 and "Another process" in second.stderr


def test_a_folder_can_be_extended_every_way(undisturbed, tmp_path, cli):
    cli(
        "run",
        "--out",
        tmp_path,
        "--datasets",
        "iris",
        "--methods",
        "random",
        "--classifiers",
        "tree",
        "--jobs",
        "1",
    )
    first = load_run(tmp_path).results[["dataset", "fold", "method", "exponent", "fit_seconds"]]
    cli("run", "--out", tmp_path, *ASKED, "--jobs", "1")
    pd.testing.assert_frame_equal(scores(tmp_path), scores(undisturbed))
    assert len(first.merge(load_run(tmp_path).results.query("classifier == 'tree'"))) == len(first)


def test_other_protocols_and_changed_data_are_refused(copy, tmp_path, cli):
    assert "different protocol (bins=10)" in cli("run", "--out", copy, *ASKED, "--set", "bins=5").stderr
    pd.DataFrame({"x": range(20), "y": [0, 1] * 10}).to_csv(tmp_path / "wine.csv", index=False)
    changed = cli("run", "--out", copy, "--datasets", tmp_path / "wine.csv")
    assert changed.returncode == 2 and "wine has changed" in changed.stderr


@pytest.mark.parametrize("column", [None, "accuracy", "roc_auc", "confusion"])
def test_verify_fails_on_an_altered_score(column, copy, cli):
    results = pd.read_parquet(copy / "results.parquet")
    if column == "confusion":  # a forgery that is consistent with itself
        results["confusion"] = results["confusion"] * 2
    elif column:
        results[column] -= 0.01
    results.to_parquet(copy / "results.parquet")
    assert cli("verify", copy, "--sample", "5").returncode == (1 if column else 0)


@pytest.mark.parametrize(
    ("classifier", "elsewhere", "shift", "passes"),
    [
        ("mlp", True, 0.01, True),
        ("mlp", True, 0.3, False),
        ("mlp", False, 0.01, False),
        ("nb", True, 0.01, False),
    ],
)
def test_only_an_mlp_from_elsewhere_may_drift(classifier, elsewhere, shift, passes, tmp_path, cli):
    small = {"settings": {"folds": 2, "exponents": [0.5]}, "datasets": "iris", "methods": "gini"}
    run_study(tmp_path, **small, classifiers=classifier, jobs=1, progress=False)
    results = pd.read_parquet(tmp_path / "results.parquet")
    results.assign(roc_auc=results["roc_auc"] - shift).to_parquet(tmp_path / "results.parquet")
    if elsewhere:
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        manifest["versions"][0]["blas"] = "another kernel"
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    verified = cli("verify", tmp_path, "--sample", "2")
    notice = f"2 MLP result(s) differ slightly, by at most {shift} in"
    assert (verified.returncode == 0, notice in verified.stdout) == (passes, passes)


def test_verify_measures_changed_data(tmp_path, cli):
    table = pd.DataFrame({"a": range(40), "b": [1, 5, 2, 7] * 10, "y": [0] * 20 + [1] * 20})
    table.to_csv(tmp_path / "t.csv", index=False)
    cli(
        "run",
        "--out",
        tmp_path / "run",
        "--datasets",
        tmp_path / "t.csv",
        "--methods",
        "gini",
        "--classifiers",
        "nb",
        "--jobs",
        "1",
    )
    (table * [1.0001, 1, 1]).to_csv(tmp_path / "t.csv", index=False)
    assert "differs from the recorded hash" in cli("verify", tmp_path / "run", "--sample", "3").stdout


def test_a_newer_format_is_refused(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    with pytest.raises(InputError, match="Upgrade fslib"):
        load_run(copy)


def test_a_cluster_that_loses_a_worker(undisturbed, tmp_path):
    from distributed import LocalCluster

    # The plug-in exists only in the driver's folder, which the workers cannot import from.
    (tmp_path / "far.py").write_text("from fslib import JMI\n\nclass Far(JMI):\n    pass\n")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, local_directory=tmp_path / "scratch", **options
    ) as cluster:
        asked = [*ASKED[:3], f"{ASKED[3]},far:Far", *ASKED[4:], "--scheduler", cluster.scheduler_address]
        driver = start(tmp_path / "run", *asked, cwd=tmp_path)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        messages = driver.communicate(timeout=240)[1]
    assert driver.returncode == 0, messages
    remote = scores(tmp_path / "run")
    pd.testing.assert_frame_equal(
        remote.query("method != 'far:Far'").reset_index(drop=True), scores(undisturbed)
    )
    assert list(remote.query("method == 'far:Far'")["accuracy"]) == list(
        remote.query("method == 'jmi'")["accuracy"]
    )


def test_an_unreachable_scheduler(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli(
            "run", "--out", tmp_path, *ASKED, "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        )
    assert result.returncode == 2 and "No Dask scheduler answers" in result.stderr


def test_a_part_that_a_kill_cut_short_is_cleared(copy, cli):
    (copy / "parts").mkdir()
    for name in f".results-{'0' * 32}.parquet.partial", ".mine.partial":
        (copy / "parts" / name).write_bytes(b"PAR1")
    assert cli("run", "--out", copy, *ASKED, "--jobs", "1").returncode == 0
    assert [path.name for path in (copy / "parts").iterdir()] == [".mine.partial"]
