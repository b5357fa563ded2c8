"""Design and contrast matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["centering", "indicator", "pairwise_contrast"]


def indicator(index_vector: Any, positive: bool = False) -> NDArray[np.float64]:
    """The design matrix of a vector of labels.

    Args:
        index_vector: A label for each observation.
        positive: Whether to leave out the labels that are not above 0.

    Returns:
        Observations × sorted labels, with 1 where an observation has a label.

    Examples:
        >>> from similis.rsa.util.matrix import indicator
        >>> indicator([5, 2, 5]).tolist()
        [[0.0, 1.0], [1.0, 0.0], [0.0, 1.0]]
    """
    labels = np.ravel(index_vector)
    columns = np.unique(labels[labels > 0] if positive else labels)
    return np.asarray(labels[:, None] == columns, np.float64)


def pairwise_contrast(index_vector: Any) -> NDArray[np.float64]:
    """The contrasts between the means of each two labels.

    Args:
        index_vector: A label for each observation.

    Returns:
        Pairs of sorted labels, in the order of an RDM's entries, × observations.

    Examples:
        >>> from similis.rsa.util.matrix import pairwise_contrast
        >>> pairwise_contrast([2, 2, 5]).tolist()
        [[0.5, 0.5, -1.0]]
    """
    design = indicator(index_vector)
    means = (design / design.sum(axis=0)).T
    first, second = np.triu_indices(len(means), 1)
    return np.asarray(means[first] - means[second])


def centering(size: int) -> NDArray[np.float64]:
    r"""The centring matrix, which subtracts from a vector its mean.

    .. math:: H = I - \frac{1}{n} \mathbf{1} \mathbf{1}^\top

    Args:
        size: The length n of the vector, at least 1.

    Returns:
        The n × n matrix H.

    Examples:
        >>> from similis.rsa.util.matrix import centering
        >>> (centering(2) @ [1, 5]).tolist()
        [-2.0, 2.0]
    """
    return np.eye(size) - 1 / size
