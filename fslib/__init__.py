"""Feature selectors for scikit-learn, and the study that compares them."""

from typing import TYPE_CHECKING

from fslib.lazy import offer

if TYPE_CHECKING:
    from fslib.advice.auto_selector import AutoSelector as AutoSelector
    from fslib.selectors import *  # noqa: F403

__version__ = "0.1.0"

__all__, __getattr__, __dir__ = offer(
    __name__,
    {
        "fslib.selectors": """
            CFS CMIM FDRSelector FeatureClustering Gini JMI LaplacianScore MRMR RandomSelector ReliefF RFS
            SequentialSearch SPEC Selector Ranker GreedySelector
            conditional_entropy conditional_mutual_information discretize entropy mutual_information
            symmetric_uncertainty
        """,
        "fslib.advice.auto_selector": "AutoSelector",
        "fslib.models.mlp": "MLP",
        "fslib.models.equal_classes": "EqualClasses",
        "fslib.evaluation.preparation": "Preparation",
        "fslib.study.protocol": "Protocol",
        "fslib.study.run": "Run load_run",
        "fslib.study.runner": "run_study",
        "fslib.data": "load_table",
        "fslib.data.meta": "class_balance design_cell",
        "fslib.data.new_rows": "read_columns",
        "fslib.data.published": "load_published",
        "fslib.advice.recommend": "recommend",
        "fslib.advice.result": "Advice",
        "fslib.analysis.guideline": "guideline",
        "fslib.analysis.load": "load_scores",
        "fslib.analysis.paired": "paired_tests",
        "fslib.analysis.scores": "Scores",
        "fslib.analysis.timings": "load_timings",
    },
)
