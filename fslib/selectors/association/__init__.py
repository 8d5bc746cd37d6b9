"""The test behind ``FDRSelector``: is a column independent of the target, given the covariates?

``terms`` turns columns into scores, ``covariates`` and ``numbered`` say what is taken out of them,
``correlation`` tests what is left, ``strata`` applies that to groups of rows, and ``independence`` makes one
p-value of it all. ``discoveries`` chooses among the p-values, and ``clumping`` clusters what it chose.
"""

USUAL_RATE = 0.1  # of false discoveries
