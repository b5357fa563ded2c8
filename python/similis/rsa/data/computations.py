"""Averaging the observations of a dataset."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import first_values, groups_of
from similis.rsa.data._temporal import as_any_dataset

__all__ = ["average_dataset", "average_dataset_by"]


def average_dataset(dataset: Any) -> NDArray[np.float64]:
    """The mean of all observations.

    Args:
        dataset: A `Dataset` or a `TemporalDataset`.

    Returns:
        One value for each channel, or channels × time points.

    Raises:
        ValueError: It is no dataset.

    Examples:
        >>> from similis.rsa.data import Dataset, average_dataset
        >>> average_dataset(Dataset([[1, 2], [3, 6]])).tolist()
        [2.0, 4.0]
    """
    return np.asarray(as_any_dataset(dataset).measurements.mean(axis=0, dtype=np.float64))


def average_dataset_by(dataset: Any, by: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The mean observation for each value of a descriptor.

    Args:
        dataset: A `Dataset` or a `TemporalDataset`.
        by: A descriptor of the observations.

    Returns:
        The means, the values in order of first appearance, and how many observations each has.

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> from similis.rsa.data import Dataset, average_dataset_by
        >>> data = Dataset([[1], [5], [3]], obs_descriptors={"stimulus": ["dog", "cat", "dog"]})
        >>> [part.tolist() for part in average_dataset_by(data, "stimulus")]
        [[[2.0], [5.0]], ['dog', 'cat'], [2, 1]]
    """
    data = as_any_dataset(dataset)
    groups = list(groups_of(data.obs_descriptors, by).values())
    means = np.stack([data.measurements[rows].mean(axis=0, dtype=np.float64) for rows in groups])
    return means, first_values(data.obs_descriptors, by), np.array(list(map(len, groups)))
