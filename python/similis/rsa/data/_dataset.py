"""Observations × channels, with their descriptors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from similis.inputs.adapter import as_input, may_have_labels
from similis.inputs.arrays import as_array
from similis.inputs.input import Input
from similis.inputs.labels import is_text
from similis.inputs.pieces import MemoryShare
from similis.rsa._descriptors import (
    Positions,
    checked,
    first_values,
    groups_of,
    labels_of,
    matching,
    numbers_of,
    sorted_groups,
    take,
)
from similis.rsa._stored import Stored

if TYPE_CHECKING:
    import pandas as pd


def descriptors_of(given: Input) -> dict[str, Any]:
    """What is known of an input's rows, with their labels also under "label"."""
    design = {k: v.astype(str) if is_text(v) else v for k, v in given.design.items()}
    return design | ({} if given.samples is None or "label" in design else {"label": given.samples})


class Dataset(Stored):
    """Measurements with a row for each observation and a column for each channel.

    An observation is one measured pattern, such as the response to a stimulus in one run. A channel
    is a voxel, a sensor or a neuron. Descriptors are named labels that say what each one is.
    `calc_rdm` turns a dataset into an RDM.

    Args:
        measurements: An array or a data frame of observations × channels.
        descriptors: Values that describe the whole, such as the subject, by name.
        obs_descriptors: For each name, such as "stimulus" or "run", a value for each row. By
            default, the index and the text columns of a data frame.
        channel_descriptors: For each name, a value for each column.
        check_dims: Accepted for rsatoolbox's scripts. The lengths are always checked.

    Attributes:
        measurements: The array, which is not copied if it need not be.
        descriptors: What describes the whole.
        obs_descriptors: What describes each row.
        channel_descriptors: What describes each column.

    Raises:
        ValueError: The measurements are no matrix of numbers, or a descriptor has the wrong length.

    Examples:
        >>> from similis.rsa.data import Dataset
        >>> data = Dataset(
        ...     [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]],
        ...     obs_descriptors={"stimulus": ["dog", "cat", "dog", "cat"], "run": [1, 1, 2, 2]},
        ...     channel_descriptors={"area": ["V1", "IT"]},
        ... )
        >>> data.subset_obs("stimulus", "cat").subset_channel("area", "IT").get_measurements()
        array([[4.],
               [8.]])
        >>> [part.descriptors for part in data.split_obs("run") + data.split_channel("area")]
        [{'run': 1}, {'run': 2}, {'area': 'V1'}, {'area': 'IT'}]
        >>> [half.obs_descriptors["run"] for half in data.odd_even_split("run")]
        [[1, 1], [2, 2]]
        >>> data.nested_odd_even_split("run", "stimulus")[0].obs_descriptors
        {'stimulus': ['dog', 'dog'], 'run': [1, 2]}
        >>> data.get_measurements_tensor("stimulus")[0][0]  # the dog's channels × repeats
        array([[1., 5.],
               [2., 6.]])
        >>> Dataset.from_df(data.to_df(), channel_descriptor="area") == data
        True
        >>> data.sort_by("stimulus")
        >>> data.to_dict()["obs_descriptors"]["stimulus"]
        ['cat', 'cat', 'dog', 'dog']
    """

    _AXES: tuple[str, ...] = ("observations", "channels")
    measurements: NDArray[Any]
    descriptors: dict[str, Any]
    obs_descriptors: dict[str, Any]
    channel_descriptors: dict[str, Any]

    def __init__(
        self,
        measurements: Any,
        descriptors: Mapping[str, Any] | None = None,
        obs_descriptors: Mapping[str, Any] | None = None,
        channel_descriptors: Mapping[str, Any] | None = None,
        check_dims: bool = True,
    ) -> None:
        if may_have_labels(measurements):
            given = as_input(measurements, "measurements")
            measurements = given.source.read("measurements", MemoryShare())
            obs_descriptors = descriptors_of(given) if obs_descriptors is None else obs_descriptors
        self._fill(measurements, descriptors, obs_descriptors, channel_descriptors)

    def _fill(
        self, measurements: Any, descriptors: Any, obs_descriptors: Any, channel_descriptors: Any
    ) -> None:
        self.measurements = as_array(measurements, "measurements")
        if self.measurements.ndim != len(self._AXES):
            shape = self.measurements.shape
            raise ValueError(f"measurements must be {' × '.join(self._AXES)}, not of shape {shape}")
        self.descriptors = dict(descriptors or {})
        self.obs_descriptors = checked(obs_descriptors, self.n_obs, "obs_descriptors")
        self.channel_descriptors = checked(
            channel_descriptors, self.n_channel, "channel_descriptors"
        )

    @property
    def n_obs(self) -> int:
        """The number of observations."""
        return int(self.measurements.shape[0])

    @property
    def n_channel(self) -> int:
        """The number of channels."""
        return int(self.measurements.shape[1])

    def __repr__(self) -> str:
        axes = zip(self.measurements.shape, self._AXES, strict=True)
        return f"<{type(self).__name__}: {' × '.join(f'{size} {axis}' for size, axis in axes)}>"

    def get_measurements(self) -> NDArray[Any]:
        """The measurements, safe to change.

        Returns:
            A copy of `measurements`.
        """
        return self.measurements.copy()

    def to_dict(self) -> dict[str, Any]:
        """The fields, from which `dataset_from_dict` makes the dataset again.

        Returns:
            The attributes by name, not copied, and the class's name as "type".
        """
        return {field: getattr(self, field) for field in _FIELDS} | {"type": "Dataset"}

    def _with(self, **changes: Any) -> Any:
        return Dataset(**{field: getattr(self, field) for field in _FIELDS} | changes)

    def _rows(self, rows: Positions, more: Mapping[str, Any]) -> Self:
        subset: Self = self._with(
            measurements=self.measurements[rows],
            descriptors={**self.descriptors, **more},
            obs_descriptors=take(self.obs_descriptors, rows),
        )
        return subset

    def _columns(self, columns: Positions, more: Mapping[str, Any]) -> Self:
        subset: Self = self._with(
            measurements=self.measurements[:, columns],
            descriptors={**self.descriptors, **more},
            channel_descriptors=take(self.channel_descriptors, columns),
        )
        return subset

    def subset_obs(self, by: str, value: Any) -> Self:
        """Select observations by a descriptor.

        Args:
            by: One of the `obs_descriptors`.
            value: The value to keep, or a list of them.

        Returns:
            A dataset of the rows that match, in stored order. There may be none.

        Raises:
            ValueError: There is no such descriptor.
        """
        return self._rows(sorted(set(matching(self.obs_descriptors, by, value))), {})

    def subset_channel(self, by: str, value: Any) -> Self:
        """Select channels by a descriptor.

        Args:
            by: One of the `channel_descriptors`.
            value: The value to keep, or a list of them.

        Returns:
            A dataset of the columns that match, in stored order. There may be none.

        Raises:
            ValueError: There is no such descriptor.
        """
        return self._columns(sorted(set(matching(self.channel_descriptors, by, value))), {})

    def split_obs(self, by: str) -> list[Self]:
        """Split the observations by a descriptor, such as the session.

        Args:
            by: One of the `obs_descriptors`.

        Returns:
            A dataset for each value, in order of first appearance, with it among its `descriptors`.

        Raises:
            ValueError: There is no such descriptor.
        """
        groups = groups_of(self.obs_descriptors, by)
        return [self._rows(rows, {by: label}) for label, rows in groups.items()]

    def split_channel(self, by: str) -> list[Self]:
        """Split the channels by a descriptor, such as the brain area.

        Args:
            by: One of the `channel_descriptors`.

        Returns:
            A dataset for each value, in order of first appearance, with it among its `descriptors`.

        Raises:
            ValueError: There is no such descriptor.
        """
        groups = groups_of(self.channel_descriptors, by)
        return [self._columns(columns, {by: label}) for label, columns in groups.items()]

    def sort_by(self, by: str) -> None:
        """Sort the observations in place. Equal ones keep their order.

        Args:
            by: One of the `obs_descriptors`.

        Raises:
            ValueError: There is no such descriptor, or its values cannot be sorted.
        """
        order = np.concatenate(list(sorted_groups(self.obs_descriptors, by).values()))
        self.measurements = self.measurements[order]
        self.obs_descriptors = take(self.obs_descriptors, order)

    def get_measurements_tensor(self, by: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """Arrange the measurements with an axis for the repeats of each condition.

        Args:
            by: The observation descriptor that names the conditions.

        Returns:
            An array of conditions × channels × repeats, and the conditions, as they first appear.

        Raises:
            ValueError: There is no such descriptor, or the numbers of repeats differ.
        """
        groups = list(groups_of(self.obs_descriptors, by).values())
        if len(sizes := sorted(set(map(len, groups)))) > 1:
            raise ValueError(f"each value of {by!r} needs as many observations, not {sizes}")
        return self.measurements[groups].swapaxes(1, 2), first_values(self.obs_descriptors, by)

    def _alternate(self, outer: Sequence[int], by: str) -> tuple[Self, Self]:
        """Within each outer group, the values of `by` go to the two halves in turn."""
        nested: dict[int, dict[int, list[int]]] = {}
        for row, inner in enumerate(numbers_of(self.obs_descriptors, by)):
            nested.setdefault(outer[row], {}).setdefault(inner, []).append(row)
        odd, even = (
            [row for own in nested.values() for rows in [*own.values()][half::2] for row in rows]
            for half in (0, 1)
        )
        if not even:
            raise ValueError(f"{by!r} needs two values to be split into odd and even")
        return self._rows(odd, {}), self._rows(even, {})

    def odd_even_split(self, obs_desc: str) -> tuple[Self, Self]:
        """Split the observations into two halves, such as the odd and the even runs.

        Args:
            obs_desc: The descriptor whose values, as they first appear, go to each half in turn.

        Returns:
            The observations of its 1st, 3rd, … value, and those of its 2nd, 4th, … value.

        Raises:
            ValueError: There is no such descriptor, or it has only one value.
        """
        return self._alternate([0] * self.n_obs, obs_desc)

    def nested_odd_even_split(self, l1_obs_desc: str, l2_obs_desc: str) -> tuple[Self, Self]:
        """Do `odd_even_split` within each group of observations, and join the halves.

        Args:
            l1_obs_desc: The descriptor that names the groups, such as the session.
            l2_obs_desc: The descriptor to split by within each, such as the run.

        Returns:
            The odd half and the even half.

        Raises:
            ValueError: A descriptor does not exist, or no group has two values of the second.
        """
        return self._alternate(numbers_of(self.obs_descriptors, l1_obs_desc), l2_obs_desc)

    def to_df(self, channel_descriptor: str | None = None) -> pd.DataFrame:
        """The dataset as a data frame. It needs pandas.

        Args:
            channel_descriptor: The descriptor that names the channels' columns. By default, the
                first one.

        Returns:
            A row for each observation, with its channels, its descriptors and those of the whole.

        Raises:
            ValueError: There is no such descriptor, a channel has the name of a descriptor, or the
                dataset has a time axis.
        """
        import pandas as pd

        plain = as_dataset(self)
        by = channel_descriptor or next(iter(self.channel_descriptors), None)
        names = None if by is None else labels_of(self.channel_descriptors, by)
        frame = pd.DataFrame(plain.measurements, columns=names)
        whole = {key: [value] * self.n_obs for key, value in self.descriptors.items()}
        extra = self.obs_descriptors | {k: whole[k] for k in whole if k not in self.obs_descriptors}
        if clashes := [key for key in extra if key in frame.columns]:
            raise ValueError(f"{clashes[0]!r} names both a channel and a descriptor")
        described = pd.DataFrame({key: list(values) for key, values in extra.items()})
        return pd.concat([frame, described], axis=1)

    @staticmethod
    def from_df(
        df: pd.DataFrame,
        channels: Sequence[Any] | None = None,
        channel_descriptor: str | None = None,
    ) -> Dataset:
        """Make a dataset from a data frame with a row for each observation.

        Args:
            df: Each column that is no channel describes the observations or, if it has one value
                throughout, the whole.
            channels: The columns that hold measurements. By default, all of floating point, so list
                them if a descriptor such as an onset is of floating point too.
            channel_descriptor: The descriptor that takes their names; "name" by default.

        Returns:
            The dataset, in float64.

        Raises:
            ValueError: A channel is not in the frame, or no column is of floating point.
        """
        floating = [name for name, dtype in df.dtypes.items() if dtype.kind == "f"]
        names = floating if channels is None else list(channels)
        if not names:
            raise ValueError("no column is of floating point; name the measurements with channels=")
        if absent := [name for name in names if name not in df.columns]:
            raise ValueError(f"the frame has no column {absent[0]!r}")
        others = {key: df[key].tolist() for key in df.columns if key not in names}
        whole = {k: v[0] for k, v in others.items() if len(set(labels_of(others, k))) == 1}
        return Dataset(
            df[names].to_numpy(np.float64, na_value=np.nan),
            whole,
            {key: values for key, values in others.items() if key not in whole},
            {channel_descriptor or "name": names},
        )


_FIELDS = ("measurements", "descriptors", "obs_descriptors", "channel_descriptors")


def check_is_dataset(dataset: Any) -> None:
    if not hasattr(dataset, "measurements"):
        raise ValueError(f"expected a Dataset, not {type(dataset).__name__}; use Dataset(array)")


def as_dataset(dataset: Any) -> Dataset:
    """Also takes rsatoolbox's own class."""
    check_is_dataset(dataset)
    if hasattr(dataset, "time_descriptors") and np.ndim(dataset.measurements) == 3:
        raise ValueError(
            "this dataset has a time axis; use calc_rdm_movie for an RDM at each time point, or "
            "remove the axis with time_as_channels() or time_as_observations()"
        )
    return Dataset(*(getattr(dataset, field) for field in _FIELDS))
