"""What there is to predict, if anything. ``fslib.evaluation.tasks`` says how each is split and scored."""

CLASSIFICATION, REGRESSION = SUPERVISED = "classification", "regression"
UNSUPERVISED = "unsupervised"
TASK_NAMES = *SUPERVISED, UNSUPERVISED


def noun_for(task: str) -> str:
    """What to call one such problem in a message."""
    return "clustering" if task == UNSUPERVISED else task
