"""From an array with any number of axes to samples × features."""

import math
from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from similis.inputs.arrays import decoded, pieces_of
from similis.inputs.pieces import MemoryShare, Piece, Pieces, tiles

ExtraAxes = Literal["flatten", "mean", "samples"]


def matrix_shape(
    shape: tuple[int, ...], name: str, extra_axes: ExtraAxes = "flatten", feature_axis: int = -1
) -> tuple[int, int]:
    """That of `to_matrix` of such an array."""
    if extra_axes not in get_args(ExtraAxes):
        raise ValueError(f"extra_axes must be one of {get_args(ExtraAxes)}, not {extra_axes!r}")
    if not shape:
        raise ValueError(f"{name} must have a row for each sample, but is a single number")
    if len(shape) <= 2 or extra_axes == "flatten":
        return shape[0], math.prod(shape[1:])
    if feature_axis == 0 or abs(feature_axis) >= len(shape):
        raise ValueError(
            f"{name} has shape {shape} with samples first, "
            f"so the feature axis cannot be {feature_axis}"
        )
    positions = math.prod(side for k, side in enumerate(shape) if k != feature_axis % len(shape))
    return positions if extra_axes == "samples" else shape[0], shape[feature_axis]


def _means(array: NDArray[Any]) -> Pieces:
    """Over all axes between the first and the last."""
    shape, between = (len(array), array.shape[-1]), tuple(range(1, array.ndim - 1))

    def each(entries: int) -> Iterator[Piece]:
        for rows, columns in tiles(shape, entries // max(1, math.prod(array.shape[1:-1]))):
            part = decoded(array[rows, ..., columns])
            yield (rows, columns), part.mean(axis=between, dtype=np.float64)

    return Pieces(shape, each)


def to_matrix(
    array: NDArray[Any], name: str, extra_axes: ExtraAxes, feature_axis: int, share: MemoryShare
) -> NDArray[Any]:
    """A vector is one feature. The result is a view if the layout allows one."""
    shape = matrix_shape(array.shape, name, extra_axes, feature_axis)
    if array.ndim > 2 and extra_axes != "flatten":
        array = np.moveaxis(array, feature_axis, -1)
        if extra_axes == "mean":
            return share.assemble(_means(array))
    try:
        return array.reshape(shape, copy=False)
    except ValueError:
        return share.assemble(pieces_of(array)).reshape(shape)
