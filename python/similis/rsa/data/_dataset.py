"""Observations × channels, with their descriptors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.adapter import as_input, may_have_labels
from similis.inputs.arrays import as_array
from similis.inputs.input import Input
from similis.inputs.labels import is_text
from similis.inputs.pieces import MemoryShare
from similis.rsa._descriptors import Positions, checked, groups_of, matching, sorted_groups, take
from similis.rsa._stored import Stored


def descriptors_of(given: Input) -> dict[str, Any]:
    """What is known of an input's rows, with their labels also under "label"."""
    design = {k: v.astype(str) if is_text(v) else v for k, v in given.design.items()}
    return design | ({} if given.samples is None or "label" in design else {"label": given.samples})


class Dataset(Stored):
    """Measurements with a row for each observation and a column for each channel.

    `descriptors` describe the whole; the other two hold a value for each row and each column.
    Without `obs_descriptors`, the index and the text columns of a data frame become those.
    """

    def __init__(
        self,
        measurements: Any,
        descriptors: Mapping[str, Any] | None = None,
        obs_descriptors: Mapping[str, Any] | None = None,
        channel_descriptors: Mapping[str, Any] | None = None,
    ) -> None:
        if may_have_labels(measurements):
            given = as_input(measurements, "measurements")
            measurements = given.source.read("measurements", MemoryShare())
            obs_descriptors = descriptors_of(given) if obs_descriptors is None else obs_descriptors
        self.measurements = as_array(measurements, "measurements")
        if self.measurements.ndim != 2:
            shape = self.measurements.shape
            raise ValueError(f"measurements must be observations × channels, not of shape {shape}")
        self.descriptors = dict(descriptors or {})
        self.obs_descriptors = checked(obs_descriptors, self.n_obs, "obs_descriptors")
        self.channel_descriptors = checked(
            channel_descriptors, self.n_channel, "channel_descriptors"
        )

    @property
    def n_obs(self) -> int:
        return int(self.measurements.shape[0])

    @property
    def n_channel(self) -> int:
        return int(self.measurements.shape[1])

    def __repr__(self) -> str:
        return f"<Dataset: {self.n_obs} observations × {self.n_channel} channels>"

    def get_measurements(self) -> NDArray[Any]:
        return self.measurements.copy()

    def to_dict(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in _FIELDS} | {"type": "Dataset"}

    def _rows(self, rows: Positions, more: Mapping[str, Any]) -> "Dataset":
        observations = take(self.obs_descriptors, rows)
        descriptors = {**self.descriptors, **more}
        return Dataset(self.measurements[rows], descriptors, observations, self.channel_descriptors)

    def _columns(self, columns: Positions, more: Mapping[str, Any]) -> "Dataset":
        channels = take(self.channel_descriptors, columns)
        descriptors = {**self.descriptors, **more}
        return Dataset(self.measurements[:, columns], descriptors, self.obs_descriptors, channels)

    def subset_obs(self, by: str, value: Any) -> "Dataset":
        """The observations whose descriptor `by` is `value`, or among them, in stored order."""
        return self._rows(sorted(set(matching(self.obs_descriptors, by, value))), {})

    def subset_channel(self, by: str, value: Any) -> "Dataset":
        """The channels whose descriptor `by` is `value`, or among them, in stored order."""
        return self._columns(sorted(set(matching(self.channel_descriptors, by, value))), {})

    def split_obs(self, by: str) -> list["Dataset"]:
        """A dataset for each value of `by`, in order of first appearance."""
        groups = groups_of(self.obs_descriptors, by)
        return [self._rows(rows, {by: label}) for label, rows in groups.items()]

    def split_channel(self, by: str) -> list["Dataset"]:
        """A dataset for each value of `by`, in order of first appearance."""
        groups = groups_of(self.channel_descriptors, by)
        return [self._columns(columns, {by: label}) for label, columns in groups.items()]

    def sort_by(self, by: str) -> None:
        """Sort the observations in place; equal ones keep their order."""
        order = np.concatenate(list(sorted_groups(self.obs_descriptors, by).values()))
        self.measurements = self.measurements[order]
        self.obs_descriptors = take(self.obs_descriptors, order)


_FIELDS = ("measurements", "descriptors", "obs_descriptors", "channel_descriptors")


def dataset_from_dict(data_dict: Mapping[str, Any]) -> Dataset:
    """The inverse of `Dataset.to_dict`."""
    return Dataset(*(data_dict[field] for field in _FIELDS))


def as_dataset(dataset: Any) -> Dataset:
    """Also takes rsatoolbox's own class."""
    if not hasattr(dataset, "measurements"):
        raise ValueError(f"expected a Dataset, not {type(dataset).__name__}; use Dataset(array)")
    return Dataset(*(getattr(dataset, field) for field in _FIELDS))
