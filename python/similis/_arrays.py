"""Turns whatever holds numbers into an array that the core reads, copying only if it must."""

import math
import sys
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

ExtraAxes = Literal["flatten", "mean", "samples"]

_READABLE_TYPES = frozenset(map(np.dtype, "?bBhHiIlLqQefd"))


class Numbers(NamedTuple):
    """An array. NumPy has no bfloat16, so that travels as its bits."""

    array: NDArray[Any]
    bfloat16: bool = False

    def decoded(self) -> NDArray[Any]:
        if not self.bfloat16:
            return self.array
        return (self.array.astype(np.uint32) << 16).view(np.float32)


class LabelledArray(np.ndarray[Any, Any]):
    """An array with a label for each row, in `samples`. What is computed from it has none."""

    samples: list[str] | None = None

    @classmethod
    def of(cls, array: NDArray[Any], samples: list[str]) -> "LabelledArray":
        labelled = array.view(cls)
        labelled.samples = samples
        return labelled

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if scalar else np.asarray(array)


def as_numbers(data: Any, name: str) -> Numbers:
    """`name` says in messages which input is meant."""
    if isinstance(data, Numbers):
        return data
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(data, torch.Tensor):
        if data.dtype == torch.bfloat16:
            return Numbers(data.detach().cpu().view(torch.int16).numpy().view(np.uint16), True)
        data = data.numpy(force=True)
    if hasattr(data, "toarray"):
        raise ValueError(f"{name} is a sparse matrix; pass its .toarray()")
    if np.ma.is_masked(data):
        raise ValueError(f"{name} has masked entries; fill them in or drop their rows")
    only_dlpack = hasattr(data, "__dlpack__") and not hasattr(data, "__array__")
    try:
        array = np.from_dlpack(data) if only_dlpack else np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from error
    if array.dtype.name == "bfloat16":
        return Numbers(array.view(np.uint16), True)
    if array.dtype.kind not in "biuf":
        held = type(data).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise ValueError(f"{name} must be an array of real numbers, but is {held}")
    if array.dtype not in _READABLE_TYPES or not array.flags.aligned:
        native = array.dtype.newbyteorder("=")
        array = array.astype(native if native in _READABLE_TYPES else np.float64)
    return Numbers(array)


def as_score(result: Any) -> float:
    """The one number in what a user's function returned, which may be a tensor or in a tuple."""
    if isinstance(result, tuple):
        scalars = [
            part for part in result if getattr(part, "ndim", 0) == 0 and hasattr(part, "__float__")
        ]
        result = scalars[0] if len(scalars) == 1 else result
    if not isinstance(result, tuple) and math.prod(getattr(result, "shape", ())) == 1:
        number = result.item() if hasattr(result, "item") else result
        if hasattr(number, "__float__"):
            return float(number)
    shape = f" of shape {tuple(result.shape)}" if hasattr(result, "shape") else ""
    raise ValueError(f"a measure must return one number, not a {type(result).__name__}{shape}")


def matrix_shape(
    shape: tuple[int, ...], name: str, extra_axes: ExtraAxes = "flatten", feature_axis: int = -1
) -> tuple[int, int]:
    """That of `as_matrix` of such an array."""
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


def as_matrix(
    data: Any, name: str, extra_axes: ExtraAxes = "flatten", feature_axis: int = -1
) -> Numbers:
    """Samples × features. A vector is one feature."""
    numbers = as_numbers(data, name)
    array = numbers.array
    shape = matrix_shape(array.shape, name, extra_axes, feature_axis)
    if array.ndim <= 2 or extra_axes == "flatten":
        return numbers._replace(array=array.reshape(shape))
    if extra_axes == "samples":
        return numbers._replace(array=np.moveaxis(array, feature_axis, -1).reshape(shape))
    array = np.moveaxis(numbers.decoded(), feature_axis, -1)
    return Numbers(array.mean(axis=tuple(range(1, array.ndim - 1)), dtype=np.float64))
