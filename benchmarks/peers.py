"""fslib beside its peers: one thread, CPU seconds, whole warm fits. Exits 1 on a missed target.

python benchmarks/peers.py [skfeature] [praznik] [fast-select]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import binned, generated, report, selector_of, timed
from threadpoolctl import threadpool_limits

import fslib
from fslib.data import load_table
from fslib.study.reference import skfeature_order

SKFEATURE_TARGETS = {
    "cfs": 5000, "cmim": 1000, "mrmr": 1000, "rfs": 300, "relieff": 150, "spec": 50, "gini": 15,
}  # fmt: skip


def compare(data, selector, X, y, peer_seconds, peer_picks, target):
    """``peer_picks`` are those that must agree; none where the definitions differ."""
    selector.fit(X, y)
    seconds, _ = timed(lambda: selector.fit(X, y))
    agree = list(selector.order_[: len(peer_picks)]) == list(peer_picks)
    return {
        "data": data,
        "method": type(selector).__name__,
        "peer s": peer_seconds,
        "fslib s": seconds,
        "ratio": peer_seconds / seconds,
        "target": target,
        "picks compared": len(peer_picks),
        "ok": agree and peer_seconds / seconds >= target,
    }


def large_tables():
    table = load_table("41972")
    yield "41972", table.X, table.y, 128
    yield "10,000 x 1,000", *generated(10_000, 1_000), 100


def skfeature():
    table = load_table("995")
    X = binned(table.X)
    y = table.y
    k = 22
    for method, target in SKFEATURE_TARGETS.items():
        seconds, picks = timed(partial(skfeature_order, method, X, y, k))
        selector = selector_of(method, k)
        if "variant" in selector.get_params():
            selector.set_params(variant="skfeature")
        # skfeature's mRMR does the work and then returns the wrong thing; praznik checks ours.
        yield compare("995", selector, X, y, seconds, [] if method == "mrmr" else picks, target)


def praznik():
    for name, values, y, k in large_tables():
        X = binned(values)  # the two libraries put a value on an edge in different bins
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table"
            np.column_stack([X, y]).T.tofile(path)
            command = ["Rscript", Path(__file__).with_name("praznik.R"), path, str(len(X)), str(k)]
            lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        for method, seconds, *picks in map(str.split, lines):
            # praznik's CMIM also takes I(X; Y) into the minimum.
            same = [int(pick) for pick in (picks[:1] if method == "CMIM" else picks)]
            target = 5 if method == "CMIM" else 3
            yield compare(name, getattr(fslib, method)(k), X, y, float(seconds), same, target)


def fast_select():
    import fast_select as peer

    for name, X, y, k in large_tables():
        cfs = peer.CFS(n_jobs=1, backend="cpu")
        relieff = peer.ReliefF(k, discrete_limit=1, n_neighbors=5, n_jobs=1, backend="cpu")
        for theirs, ours, target in (cfs, fslib.CFS(k), 10), (relieff, fslib.ReliefF(k), 2):
            theirs.fit(X[::10, :130], y[::10])
            seconds, _ = timed(partial(theirs.fit, X, y), budget=5)
            # Its CFS is another search. Its ReliefF works in single precision, so near ties may swap.
            same = np.argsort(-theirs.feature_importances_)[:10] if theirs is relieff else []
            yield compare(name, ours, X, y, seconds, same, target)


if __name__ == "__main__":
    peers = {"skfeature": skfeature, "praznik": praznik, "fast-select": fast_select}
    passed = True
    with threadpool_limits(1):
        for name in sys.argv[1:] or peers:
            rows = list(peers[name]())
            report(name, rows)
            passed &= all(row["ok"] for row in rows)
    sys.exit(not passed)
