"""Turning a published score into another scoring."""

import warnings
from typing import Any

from similis import _core
from similis.inputs.adapter import as_matrix
from similis.results.warnings import CatalogWarning


def convert(value: float, source: str, target: str, X: Any = None, Y: Any = None) -> float:
    """The value of the measure `target`, given that of `source` on the same inputs.

    Args:
        X, Y: Those inputs. Only a Euclidean scoring needs them, for their sizes.

    Raises:
        ValueError: No conversion exists; the message says why.
    """
    if (X is None) != (Y is None):
        raise ValueError("give both X and Y, or neither")
    inputs = None if X is None else (as_matrix(X, "X"), as_matrix(Y, "Y"))
    result = _core.convert(float(value), source, target, inputs)
    if result.assumption:
        warnings.warn(f"this holds if {result.assumption}", CatalogWarning, stacklevel=2)
    return result.value
