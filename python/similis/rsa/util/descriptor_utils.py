"""Finding values in a descriptor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import matching

__all__ = ["bool_index", "num_index"]


def num_index(descriptor: Any, value: Any) -> NDArray[np.intp]:
    """Find the positions at which a descriptor has a value.

    Args:
        descriptor: A list or an array of labels.
        value: The label to look for, or a list of them.

    Returns:
        The positions that match, in ascending order.

    Raises:
        ValueError: The descriptor holds NaN.

    Examples:
        >>> from similis.rsa.util.descriptor_utils import num_index
        >>> num_index(["cat", "dog", "cat"], "cat").tolist()
        [0, 2]
    """
    return np.unique(np.array(matching({"descriptor": descriptor}, "descriptor", value), np.intp))


def bool_index(descriptor: Any, value: Any) -> NDArray[np.bool_]:
    """Mark the positions at which a descriptor has a value.

    Args:
        descriptor: A list or an array of labels.
        value: The label to look for, or a list of them.

    Returns:
        For each position, whether it matches.

    Raises:
        ValueError: The descriptor holds NaN.

    Examples:
        >>> from similis.rsa.util.descriptor_utils import bool_index
        >>> bool_index([3, 4, 5], [5, 3]).tolist()
        [True, False, True]
    """
    return np.isin(np.arange(len(descriptor)), num_index(descriptor, value))
