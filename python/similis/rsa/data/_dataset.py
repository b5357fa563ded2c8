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

    `descriptors` describe the whole; the other two hold a value for each row and each column.
    Without `obs_descriptors`, the index and the text columns of a data frame become those.
    `check_dims` is rsatoolbox's; the lengths are always checked.
    """

    _AXES: tuple[str, ...] = ("observations", "channels")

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
        return int(self.measurements.shape[0])

    @property
    def n_channel(self) -> int:
        return int(self.measurements.shape[1])

    def __repr__(self) -> str:
        axes = zip(self.measurements.shape, self._AXES, strict=True)
        return f"<{type(self).__name__}: {' × '.join(f'{size} {axis}' for size, axis in axes)}>"

    def get_measurements(self) -> NDArray[Any]:
        return self.measurements.copy()

    def to_dict(self) -> dict[str, Any]:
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
        """The observations whose descriptor `by` is `value`, or among them, in stored order."""
        return self._rows(sorted(set(matching(self.obs_descriptors, by, value))), {})

    def subset_channel(self, by: str, value: Any) -> Self:
        """The channels whose descriptor `by` is `value`, or among them, in stored order."""
        return self._columns(sorted(set(matching(self.channel_descriptors, by, value))), {})

    def split_obs(self, by: str) -> list[Self]:
        """A dataset for each value of `by`, in order of first appearance."""
        groups = groups_of(self.obs_descriptors, by)
        return [self._rows(rows, {by: label}) for label, rows in groups.items()]

    def split_channel(self, by: str) -> list[Self]:
        """A dataset for each value of `by`, in order of first appearance."""
        groups = groups_of(self.channel_descriptors, by)
        return [self._columns(columns, {by: label}) for label, columns in groups.items()]

    def sort_by(self, by: str) -> None:
        """Sort the observations in place; equal ones keep their order."""
        order = np.concatenate(list(sorted_groups(self.obs_descriptors, by).values()))
        self.measurements = self.measurements[order]
        self.obs_descriptors = take(self.obs_descriptors, order)

    def get_measurements_tensor(self, by: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """The measurements as values of `by` × channels × repeats, and those values."""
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
        """The observations of the descriptor's 1st, 3rd, … value, and those of its 2nd, 4th, …"""
        return self._alternate([0] * self.n_obs, obs_desc)

    def nested_odd_even_split(self, l1_obs_desc: str, l2_obs_desc: str) -> tuple[Self, Self]:
        """`odd_even_split` by the second descriptor, within each value of the first."""
        return self._alternate(numbers_of(self.obs_descriptors, l1_obs_desc), l2_obs_desc)

    def to_df(self, channel_descriptor: str | None = None) -> pd.DataFrame:
        """A row for each observation: its channels, its descriptors, and those of the whole.

        The channels are named by `channel_descriptor`, or else by their first descriptor.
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
        """A dataset from a data frame with a row for each observation.

        Args:
            df: Each column that is no channel describes the observations or, if it has one value
                throughout, the whole.
            channels: The columns that hold measurements; by default those of floating point.
            channel_descriptor: The descriptor that takes their names; "name" by default.
        """
        names = list(df.select_dtypes("floating").columns if channels is None else channels)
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


def as_dataset(dataset: Any) -> Dataset:
    """Also takes rsatoolbox's own class."""
    if not hasattr(dataset, "measurements"):
        raise ValueError(f"expected a Dataset, not {type(dataset).__name__}; use Dataset(array)")
    if hasattr(dataset, "time_descriptors") and np.ndim(dataset.measurements) == 3:
        raise ValueError(
            "this dataset has a time axis; use calc_rdm_movie for an RDM at each time point, or "
            "remove the axis with time_as_channels() or time_as_observations()"
        )
    return Dataset(*(getattr(dataset, field) for field in _FIELDS))
