"""Merging datasets."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from similis.rsa._descriptors import is_collection, same
from similis.rsa.data._temporal import as_any_dataset, dataset_from_dict

__all__ = ["merge_datasets", "merge_subsets"]


def _as_column(values: list[Any]) -> Any:
    """An array, unless that would turn numbers into text or nest sequences."""
    is_text = {isinstance(value, str) for value in values}
    return values if len(is_text) > 1 or any(map(is_collection, values)) else np.array(values)


def _shared_axis(parts: list[dict[str, Any]], field: str) -> dict[str, Any]:
    """The descriptors of the channels, or of time, that all parts have."""
    first = parts[0][field]
    shared = {key: first[key] for key in first if all(key in part[field] for part in parts)}
    for k, part in enumerate(parts):
        if unlike := [key for key in shared if not same(part[field][key], first[key])]:
            raise ValueError(f"{field}[{unlike[0]!r}] differs between datasets 0 and {k}")
    return shared


def merge_datasets(sets: Iterable[Any]) -> Any:
    """Join the observations of several datasets, which have the same channels and time points.

    Args:
        sets: Datasets of one kind.

    Returns:
        A dataset of that kind, with the descriptors that all have. One that describes each whole
        dataset, but differs between them, becomes a descriptor of the observations.

    Raises:
        ValueError: There is no dataset, or their channels or time points differ.

    Examples:
        >>> from similis.rsa.data import Dataset, merge_datasets
        >>> runs = [Dataset([[1.0, 2.0]], {"run": run, "subject": "BE"}) for run in (1, 2)]
        >>> merged = merge_datasets(runs)
        >>> merged.descriptors, merged.obs_descriptors["run"].tolist()
        ({'subject': 'BE'}, [1, 2])
    """
    parts = [as_any_dataset(dataset).to_dict() for dataset in sets]
    if not parts:
        raise ValueError("there are no datasets to merge")
    if len(shapes := dict.fromkeys(part["measurements"].shape[1:] for part in parts)) > 1:
        raise ValueError(f"observations of different shapes cannot be merged: {list(shapes)}")
    merged: dict[str, Any] = {
        field: _shared_axis(parts, field)
        for field in ("channel_descriptors", "time_descriptors")
        if field in parts[0]
    }
    merged["descriptors"] = {
        key: value
        for key, value in parts[0]["descriptors"].items()
        if all(key in p["descriptors"] and same(p["descriptors"][key], value) for p in parts)
    }
    columns = [
        {
            key: [value] * len(part["measurements"])
            for key, value in part["descriptors"].items()
            if key not in merged["descriptors"]
        }
        | part["obs_descriptors"]
        for part in parts
    ]
    merged["obs_descriptors"] = {
        key: _as_column([value for own in columns for value in own[key]])
        for key in columns[0]
        if all(key in own for own in columns)
    }
    measurements = np.concatenate([part["measurements"] for part in parts])
    return dataset_from_dict({**merged, "measurements": measurements})


def merge_subsets(dataset_list: Iterable[Any]) -> Any:
    """Join the observations of several datasets. It is the older name of `merge_datasets`.

    Args:
        dataset_list: Datasets of one kind, with the same channels and time points.

    Returns:
        One dataset of that kind.

    Raises:
        ValueError: There is no dataset, or their channels or time points differ.

    Examples:
        >>> from similis.rsa.data.dataset import Dataset, merge_subsets
        >>> merge_subsets([Dataset([[1.0, 2.0]])] * 3).n_obs
        3
    """
    return merge_datasets(dataset_list)
