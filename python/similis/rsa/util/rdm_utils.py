"""Stacks of RDMs as plain arrays, and their conditions by category."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import checked, groups_of, sorted_groups
from similis.rsa.rdm._rdms import as_rdms

__all__ = ["batch_to_matrices", "batch_to_vectors", "category_condition_idxs"]


def batch_to_vectors(x: Any) -> tuple[NDArray[np.float64], int, int]:
    """Turn RDMs of any form into the vectors of their entries above the diagonal.

    Args:
        x: `RDMs`, one vector, a stack of vectors, or a stack of square matrices.

    Returns:
        An array with a row for each RDM, the number of RDMs, and the number of conditions.

    Raises:
        ValueError: The array has none of those shapes.

    Examples:
        >>> from similis.rsa.util.rdm_utils import batch_to_vectors
        >>> batch_to_vectors([[[0, 4], [4, 0]]])
        (array([[4.]]), 1, 2)
    """
    rdms = as_rdms(x)
    return rdms.get_vectors(), rdms.n_rdm, rdms.n_cond


def batch_to_matrices(x: Any) -> tuple[NDArray[np.float64], int, int]:
    """Turn RDMs of any form into square matrices.

    Args:
        x: `RDMs`, one vector, a stack of vectors, or a stack of square matrices.

    Returns:
        An array of RDMs × conditions × conditions, and the numbers of RDMs and of conditions.

    Raises:
        ValueError: The array has none of those shapes.

    Examples:
        >>> from similis.rsa.util.rdm_utils import batch_to_matrices
        >>> batch_to_matrices([1, 2, 3])[0].shape
        (1, 3, 3)
    """
    rdms = as_rdms(x)
    return rdms.get_matrices(), rdms.n_rdm, rdms.n_cond


def category_condition_idxs(rdms: Any, category_selector: Any) -> dict[Any, list[int]]:
    """The positions of the conditions of each category.

    Args:
        rdms: `RDMs`.
        category_selector: A pattern descriptor, or a number for each condition, which gives the
            categories "Category 1" and so on.

    Returns:
        For each category, its positions.

    Raises:
        ValueError: There is no such descriptor, or the numbers are too few or too many.

    Examples:
        >>> from similis.rsa.util.rdm_utils import category_condition_idxs
        >>> category_condition_idxs([1, 2, 3], [1, 2, 1])
        {'Category 1': [0, 2], 'Category 2': [1]}
    """
    data = as_rdms(rdms)
    if isinstance(category_selector, str):
        return groups_of(data.pattern_descriptors, category_selector)
    numbers = checked({"numbers": category_selector}, data.n_cond, "category_selector")
    return {f"Category {k}": members for k, members in sorted_groups(numbers, "numbers").items()}
