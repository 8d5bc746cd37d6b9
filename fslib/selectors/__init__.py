"""Feature selectors for scikit-learn, one method a file."""

from typing import TYPE_CHECKING

from fslib.lazy import offer

if TYPE_CHECKING:
    from fslib.selectors.base import Ranker, Selector
    from fslib.selectors.baseline import RandomSelector
    from fslib.selectors.cfs import CFS
    from fslib.selectors.clustering import FeatureClustering
    from fslib.selectors.cmim import CMIM
    from fslib.selectors.core.binning import discretize
    from fslib.selectors.fdr import FDRSelector
    from fslib.selectors.gini import Gini
    from fslib.selectors.greedy import GreedySelector
    from fslib.selectors.information import (
        conditional_entropy,
        conditional_mutual_information,
        entropy,
        mutual_information,
        symmetric_uncertainty,
    )
    from fslib.selectors.jmi import JMI
    from fslib.selectors.laplacian import LaplacianScore
    from fslib.selectors.mrmr import MRMR
    from fslib.selectors.relieff import ReliefF
    from fslib.selectors.rfs import RFS
    from fslib.selectors.search import SequentialSearch
    from fslib.selectors.spec import SPEC

__all__, __getattr__, __dir__ = offer(
    __name__,
    {
        "fslib.selectors.base": "Ranker Selector",
        "fslib.selectors.baseline": "RandomSelector",
        "fslib.selectors.cfs": "CFS",
        "fslib.selectors.clustering": "FeatureClustering",
        "fslib.selectors.cmim": "CMIM",
        "fslib.selectors.core.binning": "discretize",
        "fslib.selectors.fdr": "FDRSelector",
        "fslib.selectors.gini": "Gini",
        "fslib.selectors.greedy": "GreedySelector",
        "fslib.selectors.information": """
            conditional_entropy conditional_mutual_information entropy mutual_information
            symmetric_uncertainty
        """,
        "fslib.selectors.jmi": "JMI",
        "fslib.selectors.laplacian": "LaplacianScore",
        "fslib.selectors.mrmr": "MRMR",
        "fslib.selectors.relieff": "ReliefF",
        "fslib.selectors.rfs": "RFS",
        "fslib.selectors.search": "SequentialSearch",
        "fslib.selectors.spec": "SPEC",
    },
)
