"""Call skfeature as the thesis did, for comparison. It is GPL-2.0, and nothing else imports it."""

from unittest.mock import patch

import numpy as np


def skfeature_order(method: str, X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """skfeature's first k picks. Its JMI and mRMR do their work, and then return the wrong columns."""
    from skfeature.function.information_theoretical_based import CMIM, JMI, MRMR
    from skfeature.function.similarity_based import SPEC, reliefF
    from skfeature.function.sparse_learning_based import RFS
    from skfeature.function.statistical_based import CFS, gini_index

    X = X.astype(float)
    if method in ("cmim", "jmi", "mrmr"):
        greedy = {"cmim": CMIM.cmim, "jmi": JMI.jmi, "mrmr": MRMR.mrmr}[method]
        return greedy(X, y, mode="index", n_selected_features=k)
    if method == "spec":
        return SPEC.spec(X, mode="index")[:k]
    if method == "rfs":
        # This release codes the labels as -1 and 1, where the thesis had 0 and 1.
        with patch.object(RFS, "construct_label_matrix_pan", lambda labels: np.eye(labels.max() + 1)[labels]):
            return RFS.rfs(X, y, mode="index", gamma=0.1)[:k]
    order = {"gini": gini_index.gini_index, "relieff": reliefF.reliefF, "cfs": CFS.cfs}[method](
        X, y, mode="index"
    )
    return order[order >= 0][:k]  # its CFS appends -1 once the columns run out
