"""Inputs that keep their cached reductions between calls."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis.inputs.adapter import HoldsInputs, as_input
from similis.inputs.arrays import BFLOAT16, decoded
from similis.inputs.axes import ExtraAxes
from similis.inputs.input import Input, Kind, Source, open_matrix
from similis.inputs.labels import Design, Labellings, design_of, labels_among
from similis.inputs.pieces import MemoryShare
from similis.inputs.squares import as_square


class Numbers:
    """What a `Representation` pickled by release 0.1.0 holds its array in."""

    def __new__(cls, array: Any, bfloat16: bool = False) -> Any:
        return array.view(BFLOAT16) if bfloat16 else array


class _KeptSource(Source):
    def __init__(self, matrix: NDArray[Any], kind: Kind) -> None:
        self.matrix, self.kind, self.shape = matrix, kind, matrix.shape
        self.opened = open_matrix(matrix, kind, reused=True)

    def __reduce__(self) -> Any:
        return type(self), (self.matrix, self.kind)

    def read(self, name: str, share: MemoryShare) -> NDArray[Any]:
        return self.matrix


class Representation(HoldsInputs):
    """A samples × features matrix that remembers what measures have derived from it.

    It is accepted wherever an array is, and may be shared between threads.

    Args:
        data: Any input, with samples along its first axis. Labels of its rows are kept.
        borrow: Refer to `data` in place of copying it. It must then never change.
        extra_axes: What becomes of axes beyond the second, such as positions or tokens:
            "flatten" makes them features, "mean" averages over them, "samples" makes them rows.
        feature_axis: The axis that "mean" and "samples" keep as the features.
    """

    def __init__(
        self,
        data: Any,
        *,
        borrow: bool = False,
        extra_axes: ExtraAxes = "flatten",
        feature_axis: int = -1,
    ) -> None:
        given = as_input(data, "data").with_axes(extra_axes, feature_axis)
        matrix = given.read(MemoryShare())
        self._keep(
            matrix if borrow else matrix.copy(), given.source.kind, given.labellings, given.design
        )

    def _keep(
        self,
        matrix: NDArray[Any],
        kind: Kind,
        labellings: Labellings = (),
        design: Design | None = None,
    ) -> None:
        self._source = _KeptSource(matrix, kind)
        self._input = Input("", self._source, id(self._source), labellings, design or {})

    def _inputs(self) -> Mapping[str, Input]:
        return {"": self._input}

    @property
    def shape(self) -> tuple[int, ...]:
        return self._source.shape

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source.matrix, self._source.kind, self._input.labellings, self._input.design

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
