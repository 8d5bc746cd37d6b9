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
