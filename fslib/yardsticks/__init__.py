"""Selectors that recorded runs compare against. They are plug-ins, named as a user's own would be."""

BORUTA = "fslib.yardsticks.packages:Boruta"
EXHAUSTIVE = "fslib.yardsticks.exhaustive:BestForLDA"
REDUCED = {
    "fslib.yardsticks.parts:no_bends": "no polynomials",
    "fslib.yardsticks.parts:no_products": "no products",
    "fslib.yardsticks.parts:no_bar": "no threshold",
    "fslib.yardsticks.parts:no_memory": "no memory",
    "fslib.yardsticks.parts:plain": "none of the four",
}
LABELS = REDUCED | {
    BORUTA: "Boruta",
    "fslib.yardsticks.packages:MRMRSelection": "mrmr-selection",
    EXHAUSTIVE: "exhaustive search",
}
_PARTS = "#BB5566", "#4477AA", "#CCBB44", "#9955BB", "#555555"
COLOURS = dict(zip(LABELS, [*_PARTS, "#DD2200", "#7755EE", "#AA5500"], strict=True))

_ENTRANTS = {
    "fslib:AutoSelector": ("AutoSelector", "#117733"),
    "fslib.yardsticks.contest:auto_for_linear": ("AutoSelector for linear", "#44AA99"),
    "fslib.yardsticks.contest:auto_for_boosting": ("AutoSelector for boosting", "#999933"),
    "fslib.yardsticks.contest:auto_for_knn": ("AutoSelector for KNN", "#88CCEE"),
    "fslib.yardsticks.contest:rfecv_for_linear": ("RFECV for linear", "#0088EE"),
    "fslib.yardsticks.contest:rfecv_for_boosting": ("RFECV for boosting", "#332288"),
    "fslib.yardsticks.contest:Lasso": ("lasso", "#CC8800"),
    "fslib.yardsticks.contest:Boruta": ("Boruta, 100 rounds", "#CC6677"),
}
MCFS = "fslib.yardsticks.unsupervised:MCFS"
NDFS = "fslib.yardsticks.unsupervised:NDFS"
_ENTRANTS |= {MCFS: ("MCFS", "#332288"), NDFS: ("NDFS", "#33BBEE")}
LABELS |= {name: label for name, (label, _) in _ENTRANTS.items()}
COLOURS |= {name: colour for name, (_, colour) in _ENTRANTS.items()}
