"""What to do with one table: a quick ranking, a measured size, or advice by nested cross-validation."""

OWN_ORDER = "model"  # among the methods, it stands for the model's own order of the columns
METHODS = ("auto", OWN_ORDER)  # what a choice tries by default
TOLERANCE = 0.005
