"""What the book's chapters use besides ``fslib``. It needs the extra ``book``.

Its modules hold what is particular to one chapter or to the two papers, and ``site`` builds the website.
"""

from fslib.lazy import offer

__all__, __getattr__, __dir__ = offer(
    __name__,
    {
        "fslib.book.parameters": """
            Cell Classifier Count Dataset Datasets DecimalMark FactorBins Limit Method Metric Order Outcomes
            OwnDataset Positive Probability Rows RunName SearchWidth Seed Settings Several Steps Strategy Task
            Tolerance SEED_RUNS STEP_RUNS
        """,
        # Putting results on a page
        "fslib.book.display": """
            attempt bullets code download download_table markup say show table when widget
        """,
        "fslib.book.downloads": "download_scores",
        "fslib.book.marking": "mark",
        "fslib.analysis.names": "count label p_text series",
        "fslib.book.runs": """
            about_engines at_powers dataset_names describe of_classes open_benchmark under which_to_believe
        """,
        "fslib.analysis.scores": "need",
        "fslib.errors": "InputError",
        # Tests and leaderboards, which `fslib compare` has too
        "fslib.analysis.paired": """
            against_random against_zero between_tasks equivalence friedman mean_ranks pairwise
        """,
        "fslib.analysis.stability": "likeness stability",
        "fslib.analysis.benchmark": "by_kind enough_columns unseen",
        "fslib.analysis.leaderboard": "Board at_equal_sizes at_own_size",
        "fslib.pages.leaderboard.words": "caution how_it_did who_leads",
        # Advice, which `fslib report` has too
        "fslib.advice.recommend": "advise",
        "fslib.advice.script": "pipeline_code",
        "fslib.pages.report.words": "Wording",
        "fslib.evaluation.choices": "build_model",
    },
)
