"""Each metric, model and method in one plain sentence, for a reader who has only the report."""

METRICS = {
    "accuracy": "the share of rows whose class is predicted correctly.",
    "balanced_accuracy": (
        "the share of each class that is predicted correctly, averaged over the classes. 1 is perfect."
    ),
    "roc_auc": (
        "how often a row of a class is rated above a row outside it. 1 is perfect, and guessing gives 0.5."
    ),
    "average_precision": (
        "how pure the rows rated highest for a class are, averaged over cut-offs. 1 is perfect."
    ),
    "log_loss": "a penalty for giving the true class a low probability. Smaller is better, and 0 is perfect.",
    "r2": (
        "the share of the target's variance that is explained. 1 is perfect, and guessing the mean gives 0."
    ),
    "rmse": "the root of the mean squared error, in the target's units. Smaller is better.",
    "mae": "the mean absolute error, in the target's units. Smaller is better.",
}
MODELS = {
    "linear": (
        "a weighted sum of the columns: logistic regression for classes, and ridge regression for numbers."
    ),
    "knn": "nearest neighbours, which predicts from the rows most like the new one.",
    "tree": "a decision tree, which predicts by a series of yes-or-no questions.",
    "forest": "a random forest, the average of many decision trees.",
    "boosting": "LightGBM, which grows decision trees in turn, each on the errors of those before.",
    "nb": "naive Bayes, which takes the columns to be independent within a class.",
    "lda": "linear discriminant analysis, which parts the classes by straight boundaries.",
    "mlp": "a small neural network.",
}
OWN_ORDER = "comes from fitting it again and again, and dropping the columns that it relies on least."
_JMI = "adds the column that tells most about the target beside each earlier pick, summed over them."
METHODS = {
    "auto": "adds columns one at a time, each for what it explains of the target beyond the earlier picks.",
    "cmim": (
        "adds the column that still tells most about the target beside whichever earlier pick is most like "
        "it."
    ),
    "jmi": _JMI,
    "plain-jmi": _JMI,
    "mrmr": "adds the column that tells most about the target, less what it shares with the earlier picks.",
    "cfs": "looks for columns that go with the target, and not with each other.",
    "clustering": (
        "merges columns into a group, each for what it tells of the target against its overlap with the "
        "group."
    ),
    "relieff": "favours columns that differ between similar rows whose targets differ.",
    "gini": "ranks each column by how well its best single cut parts the targets.",
    "anova": "ranks each column by how far its mean moves with the target.",
    "fdr": "ranks each column by the evidence that it is associated with the target.",
    "rfs": "ranks the columns by their weights in a linear model that is charged for each column it uses.",
    "l1": "ranks the columns by their weights in a linear model that is charged for large weights.",
    "rfe": "fits a linear model again and again, dropping the columns with the smallest weights.",
    "forest": "ranks the columns by how much a random forest relies on them.",
    "boosting": "ranks the columns by how much boosted trees rely on them.",
    "variance": "favours the columns that vary most in their own units, without looking at the target.",
    "spec": "favours columns on which similar rows agree, without looking at the target.",
    "laplacian": "favours columns on which neighbouring rows agree, without looking at the target.",
    "random": "picks columns blindly, as a yardstick.",
}
