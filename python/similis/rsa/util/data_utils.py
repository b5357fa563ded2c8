"""The distinct values of a descriptor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import first_values

__all__ = ["get_unique_unsorted"]


def get_unique_unsorted(array: Any) -> NDArray[Any]:
    """The distinct values of an array, in the order that the splits of a dataset have.

    Args:
        array: Labels, in any shape.

    Returns:
        Each value once, in order of first appearance.

    Raises:
        ValueError: A value is NaN.

    Examples:
        >>> from similis.rsa.util.data_utils import get_unique_unsorted
        >>> get_unique_unsorted([7, 2, 7, 5]).tolist()
        [7, 2, 5]
    """
    return first_values({"array": np.ravel(array)}, "array")
