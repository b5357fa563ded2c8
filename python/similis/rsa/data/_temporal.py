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
    is_collection,
    labels_of,
    take,
)
from similis.rsa.data._dataset import Dataset, check_is_dataset


class TemporalDataset(Dataset):
    """A `Dataset` with a third axis for time, as in MEG, EEG or recordings of spikes.

    `calc_rdm_movie` gives an RDM for each time point. The methods that select, split and sort a
    `Dataset` work here too.

    Args:
        measurements: An array of observations × channels × time points.
        descriptors: Values that describe the whole, such as the subject, by name.
        obs_descriptors: For each name, such as "stimulus", a value for each observation.
        channel_descriptors: For each name, a value for each channel.
        time_descriptors: For each name, a value for each time point.
        check_dims: Accepted for rsatoolbox's scripts. The lengths are always checked.

    Attributes:
        time_descriptors: What describes each time point. "time" is 0, 1, … unless it was given.

    Raises:
        ValueError: The array does not have three axes, or a descriptor has the wrong length.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.data import TemporalDataset
        >>> data = TemporalDataset(np.ones((6, 3, 4)), time_descriptors={"time": [0, 10, 20, 30]})
        >>> data.subset_time("time", 10, 30).to_dict()["time_descriptors"]
        {'time': [10, 20, 30]}
        >>> data.bin_time("time", [[0, 10], [20, 30]]).time_descriptors["time"].tolist()
        [5.0, 25.0]
        >>> len(data.split_time("time"))
        4
        >>> data.time_as_channels()
        <Dataset: 6 observations × 12 channels>
        >>> data.time_as_observations()
        <Dataset: 24 observations × 3 channels>
        >>> data.convert_to_dataset() == data.time_as_observations()
        True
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
        """The number of time points."""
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
        """Split the time points by a descriptor.

        Args:
            by: One of the `time_descriptors`.

        Returns:
            A dataset for each of its values, in order of first appearance.

        Raises:
            ValueError: There is no such descriptor.
        """
        return list(map(self._times, groups_of(self.time_descriptors, by).values()))

    def subset_time(self, by: str, t_from: float, t_to: float) -> Self:
        """Select a window of time.

        Args:
            by: One of the `time_descriptors`, which holds numbers.
            t_from, t_to: The ends of the window. Both are included.

        Returns:
            A dataset of the time points in it.

        Raises:
            ValueError: There is no such descriptor, or no time point in the window.
        """
        times = self._clock(by)
        inside = np.flatnonzero((times >= t_from) & (times <= t_to))
        if not inside.size:
            span = f"{times.min():g} to {times.max():g}"
            raise ValueError(f"{by!r} runs from {span}, and has no point from {t_from} to {t_to}")
        subset: Self = self._times(inside)
        return subset

    def bin_time(self, by: str, bins: Any) -> Self:
        """Average the measurements within bins of time.

        Args:
            by: One of the `time_descriptors`, which holds numbers.
            bins: For each bin, a list of all its values of that descriptor, not its edges.

        Returns:
            A dataset with a time point for each bin. "time" and `by` become their means, and the
            descriptor "bins" lists each bin's values.

        Raises:
            ValueError: There is no such descriptor, `bins` is no list, or a bin has no time point.
        """
        if not is_collection(bins):
            raise ValueError(f"bins must list each bin's times, as [[0, 1], [2, 3]], not {bins!r}")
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
        descriptors = constant_within(self.time_descriptors, members, by)
        for key in ("time", by):
            descriptors[key] = np.array([self._clock(key)[own].mean() for own in members])
        descriptors["bins"] = [f"[{','.join(f'{t:g}' for t in times[own])}]" for own in members]
        means = [self.measurements[:, :, own].mean(axis=2, dtype=np.float64) for own in members]
        binned: Self = self._with(measurements=np.stack(means, 2), time_descriptors=descriptors)
        return binned

    def time_as_channels(self) -> Dataset:
        """Treat each time point of each channel as a channel, for one RDM of the whole time.

        Returns:
            A `Dataset` whose columns are all time points of the first channel, then those of the
            second, and so on. The time descriptors join those of the channels.
        """
        channels, times = np.indices((self.n_channel, self.n_time)).reshape(2, -1)
        return Dataset(
            self.measurements.reshape(self.n_obs, -1),
            self.descriptors,
            self.obs_descriptors,
            take(self.channel_descriptors, channels) | take(self.time_descriptors, times),
        )

    def time_as_observations(self, by: str = "time") -> Dataset:
        """Treat each time point of each observation as an observation.

        `convert_to_dataset` is another name for this method.

        Args:
            by: The time descriptor that orders the rows.

        Returns:
            A `Dataset` of all observations at the first value of `by`, then at the second, and so
            on. The time descriptors join those of the observations.

        Raises:
            ValueError: There is no such descriptor.
        """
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
    """Make a dataset from the dictionary that its `to_dict` gives.

    Args:
        data_dict: "measurements", "descriptors", "obs_descriptors" and "channel_descriptors".

    Returns:
        A `Dataset`, or a `TemporalDataset` if the dictionary also has "time_descriptors".

    Raises:
        KeyError: One of the four is absent.
        ValueError: Their shapes do not fit each other.

    Examples:
        >>> from similis.rsa.data import Dataset, dataset_from_dict
        >>> dataset_from_dict(Dataset([[1, 2, 3]]).to_dict())
        <Dataset: 1 observations × 3 channels>
    """
    fields = ["measurements", "descriptors", "obs_descriptors", "channel_descriptors"]
    if "time_descriptors" in data_dict:
        return TemporalDataset(*(data_dict[field] for field in [*fields, "time_descriptors"]))
    return Dataset(*(data_dict[field] for field in fields))


def as_any_dataset(dataset: Any) -> Dataset:
    """Either kind, ours or rsatoolbox's."""
    check_is_dataset(dataset)
    return dataset_from_dict(dataset.to_dict())
