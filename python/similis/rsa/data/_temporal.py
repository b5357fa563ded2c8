"""Observations × channels × time points."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from similis.rsa._descriptors import (
    Positions,
    as_float64,
    checked,
    constant_within,
    groups_of,
    labels_of,
    take,
)
from similis.rsa.data._dataset import Dataset


class TemporalDataset(Dataset):
    """A `Dataset` with a third axis, time. `rdm.calc_rdm_movie` gives an RDM for each time point.

    Args:
        measurements: Observations × channels × time points.
        descriptors, obs_descriptors, channel_descriptors, check_dims: As in `Dataset`.
        time_descriptors: A value for each time point. "time" is 0, 1, … unless it is given.

    Raises:
        ValueError: The array has not three axes, or a descriptor has the wrong length.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.data import TemporalDataset
        >>> data = TemporalDataset(np.ones((6, 3, 4)), time_descriptors={"time": [0, 10, 20, 30]})
        >>> data.subset_time("time", 10, 30).n_time
        3
        >>> data.bin_time("time", [[0, 10], [20, 30]]).time_descriptors["time"].tolist()
        [5.0, 25.0]
    """

    _AXES = ("observations", "channels", "time points")

    def __init__(
        self,
        measurements: Any,
        descriptors: Mapping[str, Any] | None = None,
        obs_descriptors: Mapping[str, Any] | None = None,
        channel_descriptors: Mapping[str, Any] | None = None,
        time_descriptors: Mapping[str, Any] | None = None,
        check_dims: bool = True,
    ) -> None:
        self._fill(measurements, descriptors, obs_descriptors, channel_descriptors)
        self.time_descriptors = checked(time_descriptors, self.n_time, "time_descriptors")
        self.time_descriptors.setdefault("time", np.arange(self.n_time))

    @property
    def n_time(self) -> int:
        return int(self.measurements.shape[2])

    def to_dict(self) -> dict[str, Any]:
        own = {"time_descriptors": self.time_descriptors, "type": "TemporalDataset"}
        return super().to_dict() | own

    def _with(self, **changes: Any) -> Any:
        fields = self.to_dict() | changes
        del fields["type"]
        return TemporalDataset(**fields)

    def _times(self, positions: Positions) -> Any:
        return self._with(
            measurements=self.measurements[:, :, positions],
            time_descriptors=take(self.time_descriptors, positions),
        )

    def _clock(self, by: str) -> Any:
        return as_float64(labels_of(self.time_descriptors, by), f"time descriptor {by!r}")

    def split_time(self, by: str) -> list[Self]:
        """A dataset for each value of the time descriptor `by`, in order of first appearance."""
        return list(map(self._times, groups_of(self.time_descriptors, by).values()))

    def subset_time(self, by: str, t_from: float, t_to: float) -> Self:
        """The time points whose `by` lies from `t_from` to `t_to`, both included."""
        times = self._clock(by)
        inside = np.flatnonzero((times >= t_from) & (times <= t_to))
        if not inside.size:
            span = f"{times.min():g} to {times.max():g}"
            raise ValueError(f"{by!r} runs from {span}, and has no point from {t_from} to {t_to}")
        subset: Self = self._times(inside)
        return subset

    def bin_time(self, by: str, bins: Any) -> Self:
        """The mean within each bin, which is a list of values of the time descriptor `by`.

        "time" and `by` become their means, and "bins" lists each bin's values.
        """
        times = self._clock(by)
        slack = 1e-12 * np.abs(times).max()  # 0.1 + 0.2 stands for 0.3
        members = []
        for values in bins:
            gaps = np.abs(times[:, None] - as_float64(np.ravel(values), "a bin"))
            members.append(np.flatnonzero((gaps <= slack).any(axis=1)))
            if not members[-1].size:
                raise ValueError(f"the bin {values} holds no value of the time descriptor {by!r}")
        if not members:
            raise ValueError("there are no bins")
        descriptors = constant_within(self.time_descriptors, members)
        for key in ("time", by):
            descriptors[key] = np.array([self._clock(key)[own].mean() for own in members])
        descriptors["bins"] = [f"[{','.join(f'{t:g}' for t in times[own])}]" for own in members]
        means = [self.measurements[:, :, own].mean(axis=2, dtype=np.float64) for own in members]
        binned: Self = self._with(measurements=np.stack(means, 2), time_descriptors=descriptors)
        return binned

    def time_as_channels(self) -> Dataset:
        """A plain dataset whose channels are all time points of the first, then of the second, …"""
        channels, times = np.indices((self.n_channel, self.n_time)).reshape(2, -1)
        return Dataset(
            self.measurements.reshape(self.n_obs, -1),
            self.descriptors,
            self.obs_descriptors,
            take(self.channel_descriptors, channels) | take(self.time_descriptors, times),
        )

    def time_as_observations(self, by: str = "time") -> Dataset:
        """A plain dataset of all observations at the first value of `by`, then at the second, …"""
        order = np.concatenate(list(groups_of(self.time_descriptors, by).values()))
        times, rows = order.repeat(self.n_obs), np.tile(np.arange(self.n_obs), self.n_time)
        return Dataset(
            self.measurements[rows, :, times],
            self.descriptors,
            take(self.obs_descriptors, rows) | take(self.time_descriptors, times),
            self.channel_descriptors,
        )

    convert_to_dataset = time_as_observations


def dataset_from_dict(data_dict: Mapping[str, Any]) -> Dataset:
    """The inverse of `to_dict`, for either kind of dataset."""
    fields = ["measurements", "descriptors", "obs_descriptors", "channel_descriptors"]
    if "time_descriptors" in data_dict:
        return TemporalDataset(*(data_dict[field] for field in [*fields, "time_descriptors"]))
    return Dataset(*(data_dict[field] for field in fields))


def as_any_dataset(dataset: Any) -> Dataset:
    """Either kind, ours or rsatoolbox's."""
    if not hasattr(dataset, "measurements"):
        raise ValueError(f"expected a Dataset, not {type(dataset).__name__}; use Dataset(array)")
    return dataset_from_dict(dataset.to_dict())
