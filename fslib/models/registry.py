"""Every built-in model, defined once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from fslib.models.boosting import boosting
from fslib.models.rare_classes import least_rows
from fslib.task_names import CLASSIFICATION, REGRESSION, UNSUPERVISED

COMPILED, SKLEARN = ENGINES = "compiled", "sklearn"

#: How a table is handed over. Categories are indicators among "numbers", and one column each among "levels".
#: A "raw" table is a DataFrame that keeps its missing values and its categories.
Form = Literal["numbers", "levels", "raw"]


class Setup(NamedTuple):
    """The settings that a model or a method may be built from."""

    seed: int
    on_codes: bool = False  # whether it gets bin codes in place of values
    n_bins: int = 10
    variant: str = "default"
    robust: bool = False  # whether its columns come as quantile codes or normal scores
    class_sizes: tuple[int, ...] = ()  # of the training rows, where its decisions must bring out a rare class


Builders = Mapping[str, Callable[[Setup], Any]]  # for each task that is served, a new estimator


def new(path: str, *arguments: Any, **settings: Any) -> Any:
    """Import it and call it. The registries name classes so, that a wrong name can be refused at once."""
    return resolve_name(path)(*arguments, **settings)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    label: str
    build: Builders
    form: Form = "numbers"
    single_precision: bool = False
    predicts_by_votes: bool = False  # so one call gives both the scores and the prediction
    drift: float = 0  # how far another processor's rounding may move its scores
    revision: int = 1  # raise it when a change alters results, so that runs are not mixed
    decisions_revision: int = 1  # the same, for a change only to what it makes of ``class_sizes``
    source_hash: str | None = None  # of a plug-in
    follows: Builders | None = None  # where ``build`` is compiled: scikit-learn's model, which defines it

    def on(self, engine: str | None) -> "Model":
        return replace(self, build=self.follows) if engine == SKLEARN and self.follows else self


_MODELS = [
    Model(
        "nb",
        "NB",
        {
            CLASSIFICATION: lambda setup: new(
                "sklearn.naive_bayes." + ("MultinomialNB" if setup.on_codes else "GaussianNB")
            )
        },
    ),
    Model(
        "knn",
        "KNN",
        {
            CLASSIFICATION: lambda setup: new(
                "sklearn.neighbors.KNeighborsClassifier", max(least_rows(setup.class_sizes), 5)
            ),
            REGRESSION: lambda _: new("sklearn.neighbors.KNeighborsRegressor"),
        },
        predicts_by_votes=True,
        decisions_revision=2,
    ),
    Model(
        "lda",
        "LDA",
        {CLASSIFICATION: lambda _: new("sklearn.discriminant_analysis.LinearDiscriminantAnalysis")},
    ),
    Model(
        "mlp",
        "MLP",
        {CLASSIFICATION: lambda setup: new("fslib.MLP", random_state=setup.seed)},
        follows={
            CLASSIFICATION: lambda setup: new(
                "sklearn.neural_network.MLPClassifier", alpha=0, random_state=setup.seed
            )
        },
        single_precision=True,
        drift=0.1,
    ),
    Model(
        "tree",
        "tree",
        {
            CLASSIFICATION: lambda setup: new(
                "sklearn.tree.DecisionTreeClassifier",
                min_samples_leaf=least_rows(setup.class_sizes),
                random_state=setup.seed,
            ),
            REGRESSION: lambda setup: new("sklearn.tree.DecisionTreeRegressor", random_state=setup.seed),
        },
        decisions_revision=2,
    ),
    Model(
        "linear",
        "linear model",
        {
            CLASSIFICATION: lambda _: new("sklearn.linear_model.LogisticRegression", max_iter=1000),
            REGRESSION: lambda _: new("sklearn.linear_model.Ridge"),
        },
    ),
    Model(
        "forest",
        "forest",
        {
            CLASSIFICATION: lambda setup: new(
                "sklearn.ensemble.RandomForestClassifier",
                min_samples_leaf=least_rows(setup.class_sizes),
                random_state=setup.seed,
            ),
            REGRESSION: lambda setup: new("sklearn.ensemble.RandomForestRegressor", random_state=setup.seed),
        },
        decisions_revision=2,
    ),
    Model(
        "boosting",
        "boosting",
        {
            CLASSIFICATION: lambda setup: boosting("LGBMClassifier", setup.seed, setup.class_sizes),
            REGRESSION: lambda setup: boosting("LGBMRegressor", setup.seed),
        },
        form="raw",
        decisions_revision=2,
    ),
    Model(
        "kmeans",
        "k-means",
        {UNSUPERVISED: lambda setup: new("sklearn.cluster.KMeans", n_init=1, random_state=setup.seed)},
    ),
    Model("ward", "Ward", {UNSUPERVISED: lambda _: new("sklearn.cluster.AgglomerativeClustering")}),
]
MODELS = {model.name: model for model in _MODELS}
THESIS_MODELS = ("nb", "knn", "lda", "mlp")
