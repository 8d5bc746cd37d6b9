"""Selectors that recorded runs compare against. They are plug-ins, named as a user's own would be."""

BORUTA = "fslib.yardsticks.packages:Boruta"
EXHAUSTIVE = "fslib.yardsticks.exhaustive:BestForLDA"
MCFS = "fslib.yardsticks.unsupervised:MCFS"
NDFS = "fslib.yardsticks.unsupervised:NDFS"

_LABELS_AND_COLOURS = {
    "fslib.yardsticks.parts:no_bends": ("no polynomials", "#BB5566"),
    "fslib.yardsticks.parts:no_products": ("no products", "#4477AA"),
    "fslib.yardsticks.parts:no_bar": ("no threshold", "#CCBB44"),
    "fslib.yardsticks.parts:no_memory": ("no memory", "#9955BB"),
    "fslib.yardsticks.parts:plain": ("none of the four", "#555555"),
    BORUTA: ("Boruta", "#DD2200"),
    "fslib.yardsticks.packages:MRMRSelection": ("mrmr-selection", "#7755EE"),
    EXHAUSTIVE: ("exhaustive search", "#AA5500"),
    "fslib:AutoSelector": ("AutoSelector", "#117733"),
    "fslib.yardsticks.contest:auto_for_linear": ("AutoSelector for linear", "#44AA99"),
    "fslib.yardsticks.contest:auto_for_boosting": ("AutoSelector for boosting", "#999933"),
    "fslib.yardsticks.contest:auto_for_knn": ("AutoSelector for KNN", "#88CCEE"),
    "fslib.yardsticks.contest:rfecv_for_linear": ("RFECV for linear", "#0088EE"),
    "fslib.yardsticks.contest:rfecv_for_boosting": ("RFECV for boosting", "#332288"),
    "fslib.yardsticks.contest:Lasso": ("lasso", "#CC8800"),
    "fslib.yardsticks.contest:Boruta": ("Boruta, 100 rounds", "#CC6677"),
    MCFS: ("MCFS", "#332288"),
    NDFS: ("NDFS", "#33BBEE"),
}
LABELS = {name: label for name, (label, _) in _LABELS_AND_COLOURS.items()}
COLOURS = {name: colour for name, (_, colour) in _LABELS_AND_COLOURS.items()}
REDUCED = {name: label for name, label in LABELS.items() if name.startswith("fslib.yardsticks.parts:")}
