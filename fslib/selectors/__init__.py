"""Feature selectors for scikit-learn, one method a file."""

from fslib.selectors.auto import AutoSelector
from fslib.selectors.base import Ranker, Selector
from fslib.selectors.baseline import RandomSelector
from fslib.selectors.cfs import CFS
from fslib.selectors.clustering import FeatureClustering
from fslib.selectors.cmim import CMIM
from fslib.selectors.core.binning import discretize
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

__all__ = [
    "CFS", "CMIM", "JMI", "MRMR", "RFS", "SPEC", "AutoSelector", "FeatureClustering", "Gini",
    "GreedySelector", "LaplacianScore", "RandomSelector", "Ranker", "ReliefF", "Selector", "SequentialSearch",
    "conditional_entropy",
    "conditional_mutual_information", "discretize", "entropy", "mutual_information", "symmetric_uncertainty",
]  # fmt: skip
