"""Turning a published score into another scoring."""

import warnings
from typing import Any

from similis import _core
from similis.inputs.adapter import as_matrix
from similis.results.warnings import CatalogWarning


def convert(value: float, source: str, target: str, X: Any = None, Y: Any = None) -> float:
    """Turn a score of one measure into the score of another on the same inputs.

    Use it to set a published number beside your own, such as a CKA score beside an angle. It works
    where one value fixes the other, which is mostly between the scorings of one measure.

    Args:
        value: The score that you have.
        source: The name or the id of the measure that gave it.
        target: The name or the id of the measure that you want.
        X, Y: The inputs that were scored, as samples × features. A Euclidean scoring needs them for
            their sizes. Between `cca` and `shape_metric-alpha=0` they correct for unequal ranks.

    Returns:
        The score of `target`.

    Raises:
        ValueError: No conversion exists, and the message says why. Or a name is invalid, `value`
            is outside the range of `source`, or X or Y is needed and missing.

    Warns:
        CatalogWarning: The result takes the inputs' ranks as equal, since X and Y were not given.

    Examples:
        >>> import similis
        >>> round(similis.convert(0.8, "cka", "cka-distance=angular"), 4)
        0.6435
        >>> disparity = "procrustes-distance=one_minus_squared_score"
        >>> round(similis.convert(0.36, disparity, "procrustes-score"), 4)
        0.8
    """
    if (X is None) != (Y is None):
        raise ValueError("give both X and Y, or neither")
    inputs = None if X is None else (as_matrix(X, "X"), as_matrix(Y, "Y"))
    result = _core.convert(float(value), source, target, inputs)
    if result.assumption:
        warnings.warn(f"this holds if {result.assumption}", CatalogWarning, stacklevel=2)
    return result.value
