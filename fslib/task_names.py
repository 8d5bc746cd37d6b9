"""What there is to predict. ``fslib.evaluation.tasks`` says how each is split and scored."""

CLASSIFICATION, REGRESSION = TASK_NAMES = "classification", "regression"
