"""Inputs that keep their cached reductions between calls."""

from typing import Any, Literal

import numpy as np

from similis import _core
from similis._arrays import ExtraAxes, Numbers, as_matrix, as_numbers


class Representation:
    """A samples × features matrix that remembers what measures have derived from it.

    It is accepted wherever an array is, and may be shared between threads.

    Args:
        data: Any array, with samples along its first axis.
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
        self._hold(as_matrix(data, "the input", extra_axes, feature_axis), "features", borrow)

    def _hold(self, numbers: Numbers, kind: str, borrow: bool) -> None:
        self._numbers = numbers if borrow else numbers._replace(array=numbers.array.copy())
        self._kind = kind
        self._input = _core.Input(self._numbers.array, _core.Kind[kind], numbers.bfloat16, True)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._numbers.array.shape

    def __getstate__(self) -> tuple[Numbers, str]:
        return self._numbers, self._kind

    def __setstate__(self, state: tuple[Numbers, str]) -> None:
        self._hold(*state, borrow=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.shape[0]} × {self.shape[1]}, {self._kind}>"


class Precomputed(Representation):
    """A samples × samples matrix, for the measures that need nothing more.

    Args:
        matrix: A symmetric matrix. An RDM may also be the vector of its upper triangle, or
            `RDMs` that hold one.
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
            matrix = matrix.get_vectors()[0]
        numbers = as_numbers(matrix, f"the {kind}")
        if kind == "rdm" and numbers.array.ndim == 1:
            from scipy.spatial.distance import squareform

            numbers, borrow = Numbers(squareform(numbers.decoded().astype(np.float64))), True
        shape = numbers.array.shape
        if len(shape) != 2 or shape[0] != shape[1]:
            raise ValueError(f"a precomputed {kind} must be square, but its shape is {shape}")
        self._hold(numbers, kind, borrow)
