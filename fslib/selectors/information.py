"""Information measures of discrete variables, in bits.

A variable is a sequence of values of any kind. A table stands for the joint variable of its columns.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def _joint_entropy(*variables: ArrayLike) -> float:
    tables = [
        pd.DataFrame(np.asarray(variable, None if hasattr(variable, "dtype") else object))
        for variable in variables
    ]
    lengths = sorted({len(table) for table in tables})
    if len(lengths) > 1 or lengths == [0]:
        raise ValueError(f"The variables need the same length, above zero; got lengths {lengths}.")
    joint = pd.concat(tables, axis=1, ignore_index=True)
    if joint.isna().any(axis=None):
        raise ValueError("A variable has a missing value. Drop it, or make it a category.")
    shares = joint.value_counts(normalize=True).to_numpy()
    return float(shares @ np.log2(1 / shares))


def entropy(x: ArrayLike) -> float:
    """H(X) = -sum p(x) log2 p(x)."""
    return _joint_entropy(x)


def conditional_entropy(x: ArrayLike, given: ArrayLike) -> float:
    """H(X | Z) = H(X, Z) - H(Z)."""
    return max(_joint_entropy(x, given) - entropy(given), 0.0)


def mutual_information(x: ArrayLike, y: ArrayLike) -> float:
    """I(X; Y) = H(X) - H(X | Y)."""
    return max(entropy(x) - conditional_entropy(x, y), 0.0)


def conditional_mutual_information(x: ArrayLike, y: ArrayLike, given: ArrayLike) -> float:
    """I(X; Y | Z) = H(X | Z) - H(X | Y, Z)."""
    given_both = _joint_entropy(x, y, given) - _joint_entropy(y, given)
    return max(conditional_entropy(x, given) - given_both, 0.0)


def symmetric_uncertainty(x: ArrayLike, y: ArrayLike) -> float:
    """SU(X, Y) = 2 I(X; Y) / (H(X) + H(Y)), from 0 to 1; 0 if both are constant."""
    return 2 * mutual_information(x, y) / (entropy(x) + entropy(y) or 1)
