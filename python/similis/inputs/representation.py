"""Inputs that keep their cached reductions between calls."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import HoldsInputs, as_input
from similis.inputs.arrays import BFLOAT16, decoded
from similis.inputs.axes import ExtraAxes
from similis.inputs.headings import role_of
from similis.inputs.input import Input, Kind, Source, open_matrix
from similis.inputs.labels import Design, Labellings, design_of, labels_among
from similis.inputs.pieces import MemoryShare
from similis.inputs.roles import with_roles
from similis.inputs.squares import as_square


class Numbers:
    """What a `Representation` pickled by release 0.1.0 holds its array in."""

    def __new__(cls, array: Any, bfloat16: bool = False) -> Any:
        return array.view(BFLOAT16) if bfloat16 else array


# The shape that a matrix unfolds to, and the axis of the features in it.
_Axes = tuple[tuple[int, ...], int] | None


class _KeptSource(Source):
    """It keeps the core's input, with its cached reductions, for each way of reading its rows."""

    def __init__(self, matrix: NDArray[Any], kind: Kind, axes: _Axes = None) -> None:
        self.matrix, self.kind, self.shape, self.axes = matrix, kind, matrix.shape, axes
        if axes:
            self.unfolded = _KeptSource(np.moveaxis(matrix.reshape(axes[0]), axes[1], -1), kind)
        self._whole = open_matrix(matrix, kind, reused=True) if matrix.ndim == 2 else None
        self._in_runs: dict[str, tuple[Any, _core.Input]] = {}

    def __reduce__(self) -> Any:
        return type(self), (self.matrix, self.kind, self.axes)

    def read(self, name: str, share: MemoryShare) -> NDArray[Any]:
        return self.matrix

    def open(self, given: Input, share: MemoryShare) -> _core.Input:
        if given.runs is None:
            return self._whole if self._whole and given.is_whole else super().open(given, share)
        used = (
            given.runs,
            *(None if k is None else k.tobytes() for k in (given.rows, given.columns)),
        )
        kept = self._in_runs.get(given.runs.design)
        if kept is None or kept[0] != used:
            kept = self._in_runs[given.runs.design] = used, super().open(given, share)
        return kept[1]


def _axes_of(given: Input) -> _Axes:
    if isinstance(given.source, _KeptSource):
        return given.source.axes
    if len(shape := given.source.shape) < 3 or given.extra_axes == "mean":
        return None
    axis = given.feature_axis % len(shape)
    if given.extra_axes == "flatten":
        return shape, axis
    return (*shape[:axis], *shape[axis + 1 :], shape[axis]), -1


def _features_with_roles(given: Input) -> list[str] | None:
    """The columns' names, if a measure of repeats or time must not take one of them for a unit."""
    if not given.features or not any(map(role_of, given.features)):
        return None
    return given.features if given.columns is None else [given.features[k] for k in given.columns]


class Representation(HoldsInputs):
    """A samples × features matrix that remembers what measures have derived from it.

    It is accepted wherever an array is, and may be shared between threads.

    Args:
        data: Any input, with samples along its first axis. Labels of its rows are kept.
        borrow: Refer to `data` in place of copying it. It must then never change.
        extra_axes: What becomes of axes beyond the second, such as positions or tokens:
            "flatten" makes them features, "mean" averages over them, "samples" makes them rows.
            A measure of repeats or time still reads three axes as such, unless they are averaged.
        feature_axis: The axis that "mean", "samples" and those measures take as the features.
        design: For such measures, the "stimulus" of each row, or its "trial" and "step": a value
            for each row, or the name of a column. Columns with those names are found without this.
    """

    def __init__(
        self,
        data: Any,
        *,
        borrow: bool = False,
        extra_axes: ExtraAxes = "flatten",
        feature_axis: int = -1,
        design: Mapping[str, Any] | None = None,
    ) -> None:
        given = as_input(data, "data")
        given = (with_roles(given, design) if design else given).with_axes(extra_axes, feature_axis)
        matrix = given.read(MemoryShare())
        self._keep(
            matrix if borrow else matrix.copy(),
            given.source.kind,
            given.labellings,
            given.design,
            _axes_of(given),
            _features_with_roles(given),
        )

    def _keep(
        self,
        matrix: NDArray[Any],
        kind: Kind,
        labellings: Labellings = (),
        design: Design | None = None,
        axes: _Axes = None,
        features: list[str] | None = None,
    ) -> None:
        self._source = _KeptSource(matrix, kind, axes)
        self._input = Input("", self._source, id(self._source), labellings, design or {}, features)

    def _inputs(self) -> Mapping[str, Input]:
        return {"": self._input}

    @property
    def shape(self) -> tuple[int, ...]:
        return self._source.shape

    def __getstate__(self) -> tuple[Any, ...]:
        source, given = self._source, self._input
        return (
            source.matrix,
            source.kind,
            given.labellings,
            given.design,
            source.axes,
            given.features,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._keep(*state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.shape[0]} × {self.shape[1]}, {self._source.kind}>"


class Precomputed(Representation):
    """A samples × samples matrix, for the measures that need nothing more.

    Args:
        matrix: A symmetric matrix. An RDM may also be the vector of its upper triangle, or
            `RDMs` that hold one. The labels of a frame or of `RDMs` are kept.
        kind: A "kernel" stands for XXᵀ, so `kernel=linear` uses it as it is. An "rdm" holds
            dissimilarities, which `rsa` takes as they are and kernel measures read as squared
            Euclidean distances.
        borrow: Refer to `matrix` in place of copying it. It must then never change.
    """

    def __init__(
        self, matrix: Any, kind: Literal["kernel", "rdm"], *, borrow: bool = False
    ) -> None:
        if kind not in ("kernel", "rdm"):
            raise ValueError(f"kind must be 'kernel' or 'rdm', not {kind!r}")
        if hasattr(matrix, "get_vectors"):
            if len(matrix) != 1:
                raise ValueError(f"an input is one RDM, but these are {len(matrix)}; index them")
            array = np.asarray(matrix.get_vectors()[0])
            labellings = labels_among(design_of(matrix.pattern_descriptors))
        else:
            array, labellings = as_square(matrix, f"the {kind}")
        if kind == "rdm" and array.ndim == 1:
            from scipy.spatial.distance import squareform

            array, borrow = squareform(decoded(array).astype(np.float64)), True
        if array.ndim != 2 or array.shape[0] != array.shape[1]:
            raise ValueError(f"a precomputed {kind} must be square, but its shape is {array.shape}")
        self._keep(array if borrow else array.copy(), kind, labellings)
